//! What OpenACC's directives compute and move.

use offuzz_oracle::Evidence::CopyModeOnly;

use crate::acc_program::*;
use crate::objects::*;
use crate::program::*;

const RAISED: [i64; 4] = [100, 101, 102, 103];
const UNCHANGED: [i64; 4] = [0, 1, 2, 3];

#[test]
fn only_the_last_reference_copies_out() {
    acc([raising(A, [of(Copy, A)])]).leaves(A, &RAISED);
    let kept = acc([Data.stmt([of(Copyin, A)], [raising(A, [of(Copy, A)])])]).leaves(A, &UNCHANGED);
    assert_eq!(kept, CopyModeOnly);
}

#[test]
fn exit_data_drops_no_reference_of_a_region() {
    let inside = [raising(A, []), leaving([of(Copyout, A), AccKind::Finalize.clause()])];
    acc([entering([of(Copyin, A)]), Data.stmt([of(Present, A)], inside)]).leaves(A, &UNCHANGED);
}

#[test]
fn finalize_drops_all_dynamic_references() {
    let run = |exits: Vec<Stmt>| {
        acc([vec![entering([of(Copyin, A)]), entering([of(Create, A)]), raising(A, [])], exits].concat())
    };
    run(vec![leaving([of(Copyout, A), AccKind::Finalize.clause()])]).leaves(A, &RAISED);
    run(vec![leaving([of(Copyout, A)]), leaving([of(AccKind::Delete, A)])]).leaves(A, &UNCHANGED);
}

#[test]
fn an_update_moves_its_section_and_skips_what_is_absent_if_told() {
    let back = updating([
        of(AccKind::UpdateSelf, A.section(1..3)),
        of(AccKind::Host, B),
        AccKind::IfPresent.clause(),
    ]);
    acc([Data.stmt([of(Copyin, A)], [raising(A, []), back])]).leaves(A, &[0, 101, 102, 3]);
}

#[test]
fn a_scalar_is_firstprivate_but_in_kernels_or_under_a_visible_clause() {
    acc([Serial.stmt([], [set(X, 9)])]).leaves(X, &[5]);
    acc([Kernels.stmt([], [set(X, 9)])]).leaves(X, &[9]);
    acc([Data.stmt([of(Copy, X)], [Serial.stmt([], [set(X, 9)])])]).leaves(X, &[9]);
}

#[test]
fn zero_clears_only_fresh_storage() {
    let zeroed = || raising(A, [of(Copyout, A).with(Keyword::Zero)]);
    acc([zeroed()]).leaves(A, &[100; 4]);
    acc([Data.stmt([of(Copy, A)], [zeroed()])]).leaves(A, &RAISED);
}

#[test]
fn a_reduction_spans_the_levels_that_repeat_it() {
    let inner = over(J, [Vector.clause(), summing(X)], [add(X, J)]);
    acc([parallel_loop([Gang.clause(), summing(X)], [inner])]).leaves(X, &[29]);
}

#[test]
fn kernels_keeps_the_order_of_a_loop_that_is_not_independent() {
    acc([looping(Kernels, [], [add(X, X), set(A.at(I), X)])]).leaves(A, &[10, 20, 40, 80]);
}

#[test]
fn a_queue_keeps_its_order_and_a_wait_joins_two() {
    let copied = |clauses: Vec<Clause>| parallel_loop(clauses, [set(B.at(I), A.at(I))]);
    for second in [vec![given(Async, 1)], vec![given(Async, 2), after(1)]] {
        let work = [raising(A, [given(Async, 1)]), copied(second), wait([])];
        acc([Data.stmt([of(Copyin, A), of(Copyout, B)], work)]).leaves(B, &RAISED);
    }
}

#[test]
fn a_member_is_attached_when_its_target_follows_its_structure() {
    for pointer in [CPointer, FortranPointer, Allocatable] {
        let region = Data.stmt([of(Copyin, Q), of(Copy, part(data(), 0, 4))], [raising(data(), [])]);
        dynamic(pointer, [region]).version(Acc3_3).leaves(data(), &RAISED);
    }
}
