//! Atoms are computed from the tree.

use offuzz_grammar::Language::{self, C, Fortran};
use offuzz_grammar::Leaf::*;
use offuzz_grammar::MapType::To;
use offuzz_grammar::Scalar::I32;
use offuzz_grammar::Sharing::Private;
use offuzz_grammar::build::*;
use offuzz_grammar::{Atom, Case, Direction, Model, Reduction, Stmt, Version};

/// The ids of a statement over an array, a scalar and two counters.
fn ids(language: Language, statement: impl Fn([Var; 4]) -> Stmt) -> Vec<String> {
    let mut case = Case::new(Version::V5_2);
    let variables = [case.array("a", I32, &[8]), case.scalar("x", I32), case.counter("i"), case.counter("j")];
    case.body = vec![statement(variables)];
    case.check(language).unwrap();
    let mut ids: Vec<_> = case.atoms(language).iter().map(Atom::to_string).collect();
    ids.sort();
    ids
}

#[test]
fn a_directive_is_named_in_its_language_and_a_clause_with_its_modifiers() {
    let kernel = |[a, x, i, _]: [Var; 4]| {
        let clauses = [reduce(Reduction::Max, x), map_always(To, a.section(0..2)), only_if(Target, 1)];
        omp([Target, Parallel, For], clauses, [each(i, 0..2, [])])
    };
    let expected = [
        "form.omp.map_implicit",
        "form.omp.map_section",
        "omp.clause.if",
        "omp.clause.if.directive_name",
        "omp.clause.map",
        "omp.clause.map.always",
        "omp.clause.map.to",
        "omp.clause.reduction",
        "omp.clause.reduction.max",
    ];
    assert_eq!(ids(C, kernel), [&expected[..], &["omp.directive.target_parallel_for"]].concat());
    assert_eq!(ids(Fortran, kernel), [&expected[..], &["omp.directive.target_parallel_do"]].concat());
}

#[test]
fn an_unlisted_array_is_mapped_implicitly_and_a_scalar_is_not() {
    let target = "omp.directive.target";
    assert_eq!(ids(C, |[a, ..]| omp([Target], [], [set(a.at(0), 1)])), ["form.omp.map_implicit", target]);
    assert_eq!(ids(C, |[_, x, ..]| omp([Target], [], [set(x, 1)])), [target]);
    assert_eq!(
        ids(C, |[a, ..]| omp([Target], [share(Private, a)], [set(a.at(0), 1)])),
        ["base.device.private_array", "omp.clause.private", target]
    );
}

#[test]
fn only_a_stride_above_one_is_strided() {
    let with = |stride| ids(C, |[a, ..]| update(Direction::To, a.strided(0, 2, stride)));
    assert_eq!(with(1), ["omp.clause.to", "omp.directive.target_update"]);
    assert_eq!(with(2), ["form.omp.target_update_strided", "omp.clause.to", "omp.directive.target_update"]);
}

#[test]
fn an_associated_loop_is_not_a_sequential_one() {
    let around_parallel = |leaves: &[_]| {
        let ids = ids(C, |[_, _, i, _]| omp(leaves, [], [each(i, 0..2, [omp([Parallel], [], [])])]));
        ids.contains(&"base.device.parallel_in_seq_loop".to_owned())
    };
    assert!(around_parallel(&[Target, Teams]));
    assert!(!around_parallel(&[Target, Teams, Distribute]));
}

#[test]
fn the_private_clause_that_fortran_needs_for_a_counter_counts() {
    let kernel = |[_, _, i, j]: [Var; 4]| omp([Target, Simd], [], [each(i, 0..2, [each(j, 0..2, [])])]);
    assert_eq!(ids(C, kernel), ["omp.directive.target_simd"]);
    assert_eq!(ids(Fortran, kernel), ["omp.clause.private", "omp.directive.target_simd"]);
}

/// A misspelt id would show up here as one more.
#[test]
fn ids_are_the_catalogs_but_for_these() {
    let of_openmp = Atom::all().filter(|atom| atom.since_in(Model::OpenMp).is_some());
    let ids = of_openmp.map(|atom| atom.to_string()).filter(|id| !Atom::catalog().any(|known| known == id));
    insta::assert_snapshot!(Vec::from_iter(ids).join("\n"));
}

#[test]
fn openacc_has_these_ids_of_its_own() {
    let own = Atom::all().filter(|atom| atom.since_in(Model::OpenMp).is_none());
    insta::assert_snapshot!(Vec::from_iter(own.map(|atom| atom.to_string())).join("\n"));
}
