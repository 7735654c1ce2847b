//! What only C++ has, as whole programs.

use offuzz_grammar::Language::Cxx;
use offuzz_grammar::Leaf::*;
use offuzz_grammar::MapType::Tofrom;
use offuzz_grammar::Passing::{LvalueReference, Value};
use offuzz_grammar::Scalar::I32;
use offuzz_grammar::SyntaxForm::*;
use offuzz_grammar::build::*;
use offuzz_grammar::{
    Actual, Case, Construct, Dummy, Field, Leaf, Passing, ProcedureId, Signature, Stmt, Structure,
    SyntaxForm, Version, from_json,
};

/// The program without the helpers that every program has.
fn printed(case: &Case) -> String {
    case.check(Cxx).unwrap();
    assert_eq!(from_json::<Case>(&serde_json::to_string(case).unwrap()).unwrap(), *case);
    let empty = Case::new(case.version).program(Cxx, &[]);
    Vec::from_iter(case.program(Cxx, &[]).split("\n\n").filter(|part| !empty.contains(part))).join("\n\n")
}

fn define(
    case: &mut Case,
    leaf: Leaf,
    syntax_forms: &[SyntaxForm],
    dummies: &[Dummy],
    body: Stmt,
) -> ProcedureId {
    let syntax_forms = syntax_forms.iter().copied().collect();
    let signature = Signature { syntax_forms, dummies: dummies.to_vec(), ..Signature::default() };
    case.add_procedure(Construct::new(&[leaf], Vec::new(), vec![body]), signature)
}

fn captured(variable: Var, passing: Passing) -> Dummy {
    Dummy { is_captured: true, ..Dummy::new(variable.id, passing) }
}

/// A closure from the host that scales one element, in a parallel loop.
fn scaling(syntax_forms: &[SyntaxForm]) -> Case {
    let mut case = Case::new(Version::V5_2);
    let (a, x, i) = (case.array("a", I32, &[4]), case.scalar("x", I32), case.counter("i"));
    let (row, factor, k) = (case.array("r", I32, &[4]), case.scalar("f", I32), case.scalar("k", I32));
    let dummies = [captured(row, LvalueReference), captured(factor, Value), Dummy::new(k.id, Value)];
    let scale = define(&mut case, Call, syntax_forms, &dummies, set(row.at(k), factor * k));
    let each = call(scale, [object(a), Actual::Value(x.into()), Actual::Value(i.into())]);
    let kernel = omp([Target, Teams, Distribute, Parallel, For], [], [up_to(i, 0, 3, [each])]);
    case.body = vec![omp([TargetData], [map(Tofrom, a)], [kernel])];
    case
}

#[test]
fn a_lambda_from_the_host_is_made_before_its_kernel() {
    insta::assert_snapshot!(printed(&scaling(&[Lambda, HostClosure])));
}

#[test]
fn a_portability_layer_takes_the_lambda() {
    insta::assert_snapshot!(printed(&scaling(&[Lambda, HostClosure, Forall])));
}

#[test]
fn a_method_maps_the_members_of_its_object() {
    let mut case = Case::new(Version::V5_2);
    let ty = case.define(Structure::of([Field { initial: Some(7), ..Field::of(I32) }, Field::of(I32)]));
    let (s, this) = (case.object("s", ty.clone()), case.object("t", ty));
    let kernel = omp(
        [Target],
        [map(Tofrom, this.field(0)), map(Tofrom, this.field(1))],
        [set(this.field(1), this.field(0))],
    );
    let step = define(&mut case, HostCall, &[Method], &[Dummy::new(this.id, LvalueReference)], kernel);
    case.body = vec![call(step, [object(s)])];
    insta::assert_snapshot!(printed(&case));
}

#[test]
fn a_clause_in_a_lambda_is_quoted_with_the_names_that_the_program_has() {
    let mut case = Case::new(Version::V5_2);
    let (a, row) = (case.array("a", I32, &[4]), case.array("r", I32, &[4]));
    let kernel = omp([Target], [map(Tofrom, row)], [set(row.at(0), 1)]);
    let lambda = define(&mut case, HostCall, &[Lambda], &[captured(row, LvalueReference)], kernel);
    case.body = vec![call(lambda, [object(a)])];
    assert_eq!(case.clause_text(&map(Tofrom, row), Cxx), "map(tofrom: a)");
    assert!(printed(&case).contains("map(tofrom: a)"));
}
