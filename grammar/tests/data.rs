//! Structures, pointers and mappers, as whole programs.

use offuzz_grammar::Indirection::{self, Allocatable, CPointer, FortranPointer};
use offuzz_grammar::Language::{self, C, Fortran};
use offuzz_grammar::Leaf::*;
use offuzz_grammar::MapType::{To, Tofrom};
use offuzz_grammar::Scalar::*;
use offuzz_grammar::build::*;
use offuzz_grammar::{
    Action, Batch, Case, ClauseKind, Field, Item, Keyword, Mapper, Reduction, Role, Stmt, Structure,
    SyntaxForm, Type, Version,
};

fn behind(indirection: Indirection, target: Type) -> Type {
    Type::Indirect(indirection, Box::new(target))
}

/// The program without the helpers that every program has.
fn printed(case: &Case, language: Language) -> String {
    case.check(language).unwrap();
    let empty = Case::new(case.version).program(language, &[]);
    let is_own = |paragraph: &&str| !empty.contains(paragraph);
    Vec::from_iter(case.program(language, &[]).split("\n\n").filter(is_own)).join("\n\n")
}

/// An array of structures, each with a grid behind a component, and a mapper where that is a pointer.
fn grids(indirection: Indirection) -> Case {
    let mut case = Case::new(Version::V5_2);
    let grid = behind(indirection, array_of(I32, &[3, 2]));
    let holder = case.define(Structure::of([Field::of(I32), Field::padding(I8), Field::of(grid)]));
    let (q, i, j) = (case.object("q", array_of(holder.clone(), &[2])), case.counter("i"), case.counter("j"));
    if indirection != Allocatable {
        let r = Var::new(case.declare("r", holder, Role::Mapped), I32);
        let rows = Item::from(r.field(2)).by(0, r.field(0), 1).by(0, 2, 1);
        case.mappers.push(Mapper {
            name: None,
            variable: r.id,
            clauses: vec![map(To, r), map(Tofrom, rows)],
        });
    }
    let fill = each(j, 0..3, [set(q.at(i).field(2).at(j).at(1), i + j)]);
    case.body = vec![
        each(i, 0..2, [set(q.at(i).field(0), 3), Stmt::allocate(q.at(i).field(2))]),
        omp([Target, Parallel, For], [map(Tofrom, q)], [each(i, 0..2, [fill])]),
        observe(q.at(1).field(2)),
        each(i, 0..2, [Stmt::free(q.at(i).field(2))]),
    ];
    case
}

#[test]
fn pointer_members_in_an_array() {
    insta::assert_snapshot!(printed(&grids(CPointer), C));
}

#[test]
fn pointer_components_in_an_array() {
    insta::assert_snapshot!(printed(&grids(FortranPointer), Fortran));
}

#[test]
fn allocatable_components_in_an_array() {
    insta::assert_snapshot!(printed(&grids(Allocatable), Fortran));
}

#[test]
fn a_structure_behind_a_pointer_is_mapped_as_a_section_of_one() {
    let mut case = Case::new(Version::V5_2);
    let inner = case.define(Structure::of([Field::of(behind(CPointer, array_of(I32, &[4])))]));
    let outer = case.define(Structure::of([Field::of(inner)]));
    let a = case.object("a", behind(CPointer, outer));
    let data = || a.field(0).field(0);
    let kernel = omp([Target], [map(To, a), map(Tofrom, data())], [set(data().at(1), 7)]);
    case.body = vec![Stmt::allocate(a), Stmt::allocate(data()), kernel, Stmt::free(data()), Stmt::free(a)];
    insta::assert_snapshot!(printed(&case, C));
}

#[test]
fn what_a_fortran_pointer_points_to_is_a_target() {
    let mut case = Case::new(Version::V5_2);
    let row = || array_of(I32, &[4]);
    let (old, new) =
        (case.object("a1", behind(Allocatable, row())), case.object("a2", behind(Allocatable, row())));
    let (a, p) = (case.array("a", I32, &[8]), case.object("p", behind(FortranPointer, row())));
    let bounds = Action::Allocate(vec![[-2, 5].map(|bound| bound.typed(I32))]);
    case.body = vec![
        Stmt::point(p, a.section(2..6)),
        Stmt::Object { place: old.into(), action: bounds },
        Stmt::Object { place: new.into(), action: Action::Move(old.into()) },
    ];
    insta::assert_snapshot!(printed(&case, Fortran));
}

#[test]
fn the_types_of_a_batch_have_names_of_their_own() {
    let case = grids(CPointer);
    let source = Batch::new(&[&case, &case], C).source;
    let definitions = Vec::from_iter(source.lines().filter(|line| line.starts_with("struct ")));
    assert!(definitions.len() == 2 && definitions[0] != definitions[1], "{definitions:?}");
}

#[test]
fn a_computed_start_counts_from_the_arrays_first_row_in_c() {
    let mut case = Case::new(Version::V5_2);
    let rows = [offuzz_grammar::Dimension { lower: 1, extent: 8 }];
    let (a, i) = (case.object("a", Type::array(I32, &rows)), case.counter("i"));
    let chunk = a.strided(2, 4.typed(I32) - i, 1).shifted(i * 2);
    case.body = vec![each(i, 0..2, [update(offuzz_grammar::Direction::To, chunk)])];
    insta::assert_snapshot!([C, Fortran].map(|language| printed(&case, language)).concat());
}

#[test]
fn the_routines_that_manage_device_memory() {
    use SyntaxForm::{AsynchronousCopy, MappedPointer, RectangularCopy, StagedCopy};
    let buffered = |extents: &[i64], syntax_forms: &[SyntaxForm]| {
        let mut case = Case::new(Version::V5_1);
        let p = case.object("p", behind(CPointer, array_of(I32, extents)));
        case.variables[p.id.0].syntax_forms.extend(syntax_forms);
        let kernel = omp([Target], [clause(ClauseKind::IsDevicePtr).on([p])], []);
        case.body = vec![Stmt::allocate(p), omp([Buffer], [map(Tofrom, p)], [kernel]), Stmt::free(p)];
        case
    };
    let ways = [&[StagedCopy][..], &[RectangularCopy, AsynchronousCopy, StagedCopy], &[MappedPointer]];
    insta::assert_snapshot!(ways.map(|syntax_forms| printed(&buffered(&[3, 4], syntax_forms), C)).join("\n"));
    assert!(buffered(&[2, 2, 2, 2], &[StagedCopy]).check(C).is_ok());
    assert!(buffered(&[2, 2, 2, 2], &[RectangularCopy]).check(C).is_err());
}

#[test]
fn a_module_declares_the_reductions_of_a_type_that_has_operators() {
    let mut case = Case::new(Version::V4_5);
    let ty = case.define(Structure::of([Field::of(I32)]));
    case.structures[0].syntax_forms.insert(SyntaxForm::DefinedOperator);
    let (x, y, i) = (case.object("x", ty.clone()), case.object("y", ty), case.counter("i"));
    let items = [(Reduction::Plus, x), (Reduction::Max, y)];
    let clauses = items.map(|(op, item)| reduce(op, item).with(Keyword::Declared));
    let body = each(i, 0..4, items.map(|(op, item)| accumulate(item.field(0), op, i)));
    case.body = vec![omp([Target], [], [omp([Parallel, For], clauses, [body])])];
    insta::assert_snapshot!(printed(&case, Fortran));
}
