//! `declare mapper`, and the clauses that invoke one.

use super::Side;
use crate::objects::*;
use crate::program::*;

pub(super) fn mapper_before_5_0(side: Side) -> Program {
    structures([]).mapper(None, PAIR, |r| [map(Tofrom, r)]).version(side.pick(V4_5, V5_0))
}

pub(super) fn two_default_mappers(side: Side) -> Program {
    let whole = |r: Var| [map(Tofrom, r)];
    structures([]).mapper(None, PAIR, whole).mapper(side.pick(None, Some(1)), PAIR, whole)
}

pub(super) fn mapper_lists_another_variable(side: Side) -> Program {
    structures([]).mapper(Some(1), PAIR, |r| [vec![map(Tofrom, r)], side.flaw(map(Tofrom, A))].concat())
}

pub(super) fn mapper_that_releases(side: Side) -> Program {
    structures([]).mapper(None, PAIR, |r| [map(side.pick(Release, Alloc), r)])
}

pub(super) fn default_mapper_leaves_a_member_out(side: Side) -> Program {
    structures([]).mapper(side.pick(None, Some(1)), PAIR, |r| [map(Tofrom, r.field(LEFT))])
}

pub(super) fn mapper_is_silent_on_an_allocatable(side: Side) -> Program {
    dynamic(Allocatable, [])
        .mapper(None, Q, |r| [vec![map(Tofrom, r)], side.cure(map(Tofrom, r.field(DATA)))].concat())
}

pub(super) fn mapper_reads_a_local(side: Side) -> Program {
    structures([]).mapper(Some(1), PAIR, |r| [map(To, part(r.field(LEFT), 0, side.either(N, 2)))])
}

pub(super) fn mapper_of_an_array(side: Side) -> Program {
    structures([mapping([by_mapper(map(To, side.pick(A, PAIR)))])])
        .mapper(Some(1), PAIR, |r| [map(Tofrom, r)])
}

pub(super) fn element_that_the_mapper_leaves_out(side: Side) -> Program {
    structures([raise(PAIR.field(LEFT), [by_mapper(map(Tofrom, PAIR))])])
        .mapper(Some(1), PAIR, |r| [map(Tofrom, part(r.field(LEFT), 0, side.pick(3, 4)))])
}

pub(super) fn structure_copied_where_only_its_member_is_mapped(side: Side) -> Program {
    let mapped = side.pick(by_mapper(map(Tofrom, BOX)), map(Tofrom, BOX));
    let kernel = omp_all([Target, Parallel, For], [mapped, share(Lastprivate, BOX)], [set(BOX.field(0), I)]);
    structures([kernel]).mapper(Some(1), BOX, |r| [map(Tofrom, r.field(0))])
}

pub(super) fn target_beside_a_structure_whose_mapper_lists_it(side: Side) -> Program {
    let program = dynamic(CPointer, [raise(data(), [map(To, Q), map(Tofrom, data())])]);
    if let Side::Illegal = side { program.deep_mapper() } else { program }
}

pub(super) fn defaultmap_of_a_type_with_a_mapper(side: Side) -> Program {
    dynamic(CPointer, [raise(data(), side.flaw(defaultmap(Keyword::Tofrom, Keyword::Aggregate)))])
        .deep_mapper()
}

pub(super) fn length_in_a_mapper_past_the_end(side: Side) -> Program {
    dynamic(CPointer, [set(Q.field(LENGTH), side.pick(5, 4)), mapping([map(To, Q)])]).deep_mapper()
}

pub(super) fn mapper_lists_only_what_a_member_points_to(side: Side) -> Program {
    dynamic(CPointer, []).mapper(Some(1), Q, |r| {
        [side.cure(map(Tofrom, r)), vec![map(Tofrom, part(r.field(DATA), 0, 4))]].concat()
    })
}

pub(super) fn always_through_a_mapper_before_6_0(side: Side) -> Program {
    structures([mapping([map(To, PAIR).with(offuzz_grammar::Keyword::Always)])])
        .mapper(None, PAIR, |r| [map(Tofrom, r)])
        .version(side.pick(V5_2, V6_0))
}

pub(super) fn mapper_named_for_a_whole_array_before_6_0(side: Side) -> Program {
    dynamic(CPointer, [mapping([by_mapper(map(To, QS))])])
        .mapper(Some(1), Q, |r| [map(Tofrom, r)])
        .version(side.pick(V5_2, V6_0))
}
