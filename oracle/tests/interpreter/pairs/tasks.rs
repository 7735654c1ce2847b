//! Tasks on the device, and their reductions.

use offuzz_grammar::Sharing::{InReduction, TaskReduction};

use super::Side;
use crate::program::*;

fn grouped(body: impl Into<Vec<Stmt>>) -> Program {
    on_device([bare(Taskgroup, body)])
}

fn summed(body: impl Into<Vec<Stmt>>) -> Program {
    on_device([omp([Taskgroup], [share(TaskReduction(Plus), X)], body)])
}

fn taskloop(clauses: Vec<Clause>, body: impl Into<Vec<Stmt>>) -> Stmt {
    omp_all([Taskloop], [vec![says(Kind::Default, Keyword::Shared)], clauses].concat(), body)
}

pub(super) fn task_outlives_its_target(side: Side) -> Program {
    on_device([vec![task([], [set(X, 1)])], side.cure(bare(Taskwait, []))].concat())
}

pub(super) fn taskwait_leaves_a_grandchild(side: Side) -> Program {
    let child = [vec![task([], [set(X, 1)])], side.cure(bare(Taskwait, []))].concat();
    on_device([task([], child), bare(Taskwait, [])])
}

pub(super) fn siblings_write_one_cell(side: Side) -> Program {
    grouped([task([], [set(X, 1)]), task([], [set(side.pick(X, N), 2)])])
}

pub(super) fn read_before_taskwait(side: Side) -> Program {
    grouped([vec![task([], [set(X, 1)])], side.cure(bare(Taskwait, [])), vec![set(T, X)]].concat())
}

pub(super) fn two_in_dependences_order_nothing(side: Side) -> Program {
    let writer = task([depend(side.pick(Keyword::In, Keyword::Out), X)], [set(X, 1)]);
    grouped([writer, task([depend(Keyword::In, X)], [set(T, X)])])
}

pub(super) fn mutexinoutset_fixes_no_order(side: Side) -> Program {
    let kind = side.pick(Keyword::Mutexinoutset, Keyword::Inout);
    grouped([1, 2].map(|value| task([depend(kind, X)], [set(X, value)])))
}

pub(super) fn firstprivate_is_read_before_the_dependence_is_met(side: Side) -> Program {
    let reader = task([depend(Keyword::In, X), share(side.pick(Firstprivate, Shared), X)], [set(T, X)]);
    grouped([task([depend(Keyword::Out, X)], [set(X, 1)]), reader])
}

pub(super) fn every_thread_makes_the_task(side: Side) -> Program {
    let made = bare(Taskgroup, [task([], [set(X, 1)])]);
    threads([side.pick(made.clone(), bare(Single, [made]))])
}

pub(super) fn taskloop_without_reduction(side: Side) -> Program {
    on_device([taskloop(side.cure(reduce(Plus, X)), [add(X, I)])])
}

pub(super) fn read_after_taskloop_nogroup(side: Side) -> Program {
    grouped([taskloop(side.flaw(clause(Kind::Nogroup)), [set(A.at(I), 1)]), set(X, A.at(0))])
}

pub(super) fn no_grain(side: Side) -> Program {
    on_device([taskloop(vec![limit(Kind::Grainsize, N - side.pick(2, 1))], [])])
}

pub(super) fn nogroup_with_reduction(side: Side) -> Program {
    on_device([taskloop([vec![reduce(Plus, X)], side.flaw(clause(Kind::Nogroup))].concat(), [])])
}

pub(super) fn in_reduction_with_another_operator(side: Side) -> Program {
    summed([task([share(InReduction(side.pick(Max, Plus)), X)], [])])
}

pub(super) fn in_reduction_without_the_task_modifier(side: Side) -> Program {
    let joining = bare(Single, [task([share(InReduction(Plus), X)], [add(X, 1)]), bare(Taskwait, [])]);
    program([omp([Target, Parallel], [reduce(Plus, X).with_any(side.cure(Keyword::Task))], [joining])])
}

pub(super) fn task_contributes_without_in_reduction(side: Side) -> Program {
    summed([task(side.cure(share(InReduction(Plus), X)), [add(X, 1)])])
}

pub(super) fn task_that_never_runs_names_a_threads_copy(side: Side) -> Program {
    let store = set(side.pick(X, N), 1);
    iterations([reduce(Plus, X)], [when(equal(I, -1), [bare(Taskgroup, [task([], [store])])])])
}

pub(super) fn task_contributes_to_a_threads_copy(side: Side) -> Program {
    let contribution = side.pick(task([], [add(X, I)]), add(X, I));
    iterations([reduce(Plus, X)], [bare(Taskgroup, [contribution])])
}
