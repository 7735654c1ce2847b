//! OpenACC, as whole programs.

use offuzz_grammar::Language::{C, Fortran};
use offuzz_grammar::Reduction::Plus;
use offuzz_grammar::Scalar::I32;
use offuzz_grammar::build::*;
use offuzz_grammar::openacc::AccKind::{self, *};
use offuzz_grammar::openacc::{AccLeaf, from_openmp};
use offuzz_grammar::{Case, Clause, Dummy, Expr, Item, Keyword, Leaf, MapType, Passing, Signature, Version};

/// In C and in Fortran, without the helpers that every program has.
fn printed(case: &Case) -> String {
    let in_language = |language| {
        case.check(language).unwrap();
        let empty = Case::new(case.version).program(language, &[]);
        let is_own = |paragraph: &&str| !empty.contains(paragraph);
        Vec::from_iter(case.program(language, &[]).split("\n\n").filter(is_own)).join("\n\n")
    };
    [C, Fortran].map(in_language).join("\n")
}

fn of(kind: AccKind, item: impl Into<Item>) -> Clause {
    kind.clause().on([item])
}

#[test]
fn levels_queues_and_a_routine() {
    let mut case = Case::new(Version::Acc3_3);
    let (a, row, sum) = (case.array("a", I32, &[3, 4]), case.array("u", I32, &[4]), case.scalar("s", I32));
    let (i, j) = (case.counter("i"), case.counter("j"));
    let lanes = AccLeaf::Loop.stmt([Vector.clause()], [each(j, 0..4, [set(row.at(j), j)])]);
    let signature =
        Signature { dummies: vec![Dummy::new(row.id, Passing::Reference)], ..Signature::default() };
    let fill = case.add_procedure(AccLeaf::Routine.construct([Vector.clause()], [lanes]), signature);
    let ith_row =
        Item { section: vec![offuzz_grammar::Triplet::subscript(i.into())], ..a.into() }.by(0, 4, 1);
    let queue = Async.clause().given(Expr::constant(I32, 1));
    let clauses = [Gang.clause(), of(Reduction, sum).with(Plus), queue];
    let rows = each(i, 0..3, [call(fill, [object(ith_row)]), accumulate(sum, Plus, i)]);
    let kernel = omp([Leaf::Acc(AccLeaf::Parallel), Leaf::Acc(AccLeaf::Loop)], clauses, [rows]);
    let wait = AccLeaf::Wait.stmt([Wait.clause().listing_numbers([1]).with(Keyword::Queues)], []);
    case.body =
        vec![set(sum, 0), AccLeaf::Data.stmt([of(Copyout, a), of(Copy, sum)], [kernel, wait]), observe(a)];
    insta::assert_snapshot!(printed(&case));
}

#[test]
fn data_moved_by_routines() {
    let mut case = Case::new(Version::Acc2_6);
    let (a, i) = (case.array("a", I32, &[8]), case.counter("i"));
    let called = |leaf: AccLeaf, clause| leaf.stmt([clause, RuntimeCall.clause()], []);
    case.body = vec![
        each(i, 0..8, [set(a.at(i), i)]),
        called(AccLeaf::EnterData, of(Copyin, a)),
        AccLeaf::Serial.stmt([of(Present, a)], [set(a.at(3), 0)]),
        called(AccLeaf::Update, of(UpdateSelf, a.section(2..5))),
        called(AccLeaf::ExitData, of(Delete, a)),
        observe(a),
    ];
    insta::assert_snapshot!(printed(&case));
}

#[test]
fn a_translation_copies_whole_rows() {
    let mut case = Case::new(Version::V5_0);
    let (a, i) = (case.array("a", I32, &[3, 4]), case.counter("i"));
    let leaves = [Leaf::Target, Leaf::Teams, Leaf::Distribute, Leaf::Parallel, Leaf::For];
    let part_of_a_row = map(MapType::From, a.section(1..2).by(0, 2, 1));
    case.body = vec![omp(leaves, [part_of_a_row], [each(i, 0..2, [set(a.at(1).at(i), i)])])];
    let translated = from_openmp(&case, Version::Acc2_6, C).unwrap();
    assert!(printed(&translated).contains("#pragma acc parallel loop gang vector copy(a[1:1][0:4])"));
}
