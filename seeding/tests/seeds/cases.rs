//! The cases that seeds give.

use std::collections::BTreeSet;
use std::fs;

use offuzz_generator::{Generated, Request, Wanted, WantedPattern};
use offuzz_grammar::build::{accumulate, each, observe, omp, reduce, set};
use offuzz_grammar::{
    Case, ClauseKind, Construct, Indirection, Keyword, Language, Leaf, Reduction, Scalar, Version,
};
use offuzz_oracle::interpret;
use offuzz_seeding::Seeds;

use crate::{atoms, cases, read};

fn count(cases: &[Generated], suits: impl Fn(&Construct) -> bool) -> usize {
    cases
        .iter()
        .filter(|generated| generated.case.constructs().any(|(_, construct)| suits(construct)))
        .count()
}

#[test]
fn cases_follow_the_weights_and_each_holds_an_entry() {
    let seeds = read("a.txt", "omp.clause.hint 9\nomp.clause.safelen+omp.clause.reduction.max 1").unwrap();
    let held: Vec<_> = cases(&seeds.wanted_patterns, 40).iter().map(atoms).collect();
    let (hinted, others): (Vec<_>, Vec<_>) = held.iter().partition(|ids| ids.contains("omp.clause.hint"));
    assert!((30..40).contains(&hinted.len()), "{}", hinted.len());
    assert!(
        others
            .iter()
            .all(|ids| ids.contains("omp.clause.safelen") && ids.contains("omp.clause.reduction.max"))
    );
}

#[test]
fn what_stands_together_in_a_source_stands_together_in_its_cases() {
    let source =
        "!$omp target teams\n!$omp distribute simd lastprivate(x) simdlen(4) dist_schedule(static, 2)\n";
    let cases = cases(&read("a.f90", source).unwrap().wanted_patterns, 20);
    let is_inner = |construct: &Construct| {
        construct.leaves == [Leaf::Distribute, Leaf::Simd]
            && construct.has(ClauseKind::Lastprivate)
            && construct.has(ClauseKind::Simdlen)
            && construct.says(ClauseKind::DistSchedule, Keyword::Static)
    };
    assert!(count(&cases, is_inner) >= 14, "{}", count(&cases, is_inner));
    assert!(cases.iter().all(|generated| generated.language == Language::Fortran));
}

#[test]
fn a_clause_lists_the_kind_of_variable_that_it_lists_in_the_source() {
    let source =
        "void f(double *v, int n) {\n#pragma omp target teams distribute reduction(+: v[1:n])\nfor (;;);\n}";
    let is_alike = |Generated { case, .. }: &&Generated| {
        let clauses = case.constructs().flat_map(|(_, construct)| &construct.clauses);
        clauses.filter(|clause| clause.kind == ClauseKind::Reduction).flat_map(|clause| &clause.items).any(
            |item| {
                let variable = &case[item.place.variable];
                variable.ty.indirection() == Some(Indirection::CPointer)
                    && variable.ty.scalar().is_some_and(Scalar::is_real)
                    && item.section.iter().any(|triplet| triplet.count.as_constant().is_none())
            },
        )
    };
    let alike = cases(&read("a.c", source).unwrap().wanted_patterns, 20).iter().filter(is_alike).count();
    assert!(alike >= 10, "{alike}");
}

#[test]
fn mutants_gain_and_lose_records_encodings_and_syntax_forms() {
    let parents =
        read("a.txt", "base.device.pure+base.device.nested_type\nbase.device.where\nomp.clause.collapse");
    let (mut gained, mut lost) = (BTreeSet::new(), BTreeSet::new());
    for parent in cases(&parents.unwrap().wanted_patterns, 10) {
        let mut case = parent.case.tidied();
        case.variables[0].name = "z99".into();
        let entry = WantedPattern { weight: 1, wanted: Wanted::Finding { language: parent.language, case } };
        for mutant in cases(&[entry], 16).iter().filter(|generated| generated.case.variables[0].name == "z99")
        {
            gained.extend(&atoms(mutant) - &atoms(&parent));
            lost.extend(&atoms(&parent) - &atoms(mutant));
        }
    }
    let of_base = |ids: &BTreeSet<String>| ids.iter().filter(|id| id.starts_with("base.")).count();
    assert!(of_base(&gained) >= 15 && gained.contains("base.device.derived_scalar"), "{gained:?}");
    assert!(of_base(&lost) >= 3, "{lost:?}");
}

#[test]
fn a_combination_that_cannot_be_met_gives_its_largest_part() {
    // 6.0 brings `storage` and drops `master`.
    let list =
        "omp.clause.map.storage + omp.clause.proc_bind.master + omp.clause.collapse + omp.clause.self_maps";
    for held in cases(&read("a.txt", list).unwrap().wanted_patterns, 4).iter().map(atoms) {
        assert!(held.contains("omp.clause.collapse"), "{held:?}");
    }
}

#[test]
fn flags_still_hold_and_a_source_serves_the_other_language() {
    let seeds = read("a.f90", "!$omp target parallel do collapse(2) order(concurrent) if(x)\n").unwrap();
    let [wanted, excluded] = ["omp.directive.atomic", "omp.clause.if"].map(|id| [id.to_owned()]);
    let request = Request::new([(Language::C, Version::V4_5)], &wanted, &excluded).unwrap();
    let ruled_out = ["omp.clause.if", "omp.clause.order", "omp.clause.order.concurrent"];
    assert_eq!(request.rules_out(&seeds.wanted_patterns), ruled_out.into());
    let request = request.directed_at(&seeds.wanted_patterns).unwrap();
    for held in (0..6).map(|seed| atoms(&request.generate(seed).unwrap())) {
        assert!(held.contains(&wanted[0]) && !held.contains(&excluded[0]), "{held:?}");
        assert!(held.contains("omp.directive.target_parallel_for"), "{held:?}");
    }
}

#[test]
fn a_finding_gives_legal_neighbours_of_its_case() {
    let mut case = Case::new(Version::V5_2);
    let (sum, i) = (case.scalar("t7", Scalar::I32), case.counter("i"));
    let kernel = [each(i, 0..4, [accumulate(sum, Reduction::Plus, i)])];
    let leaves = [Leaf::Target, Leaf::Teams, Leaf::Distribute];
    case.body = vec![set(sum, 3), omp(leaves, [reduce(Reduction::Plus, sum)], kernel), observe(sum)];
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("case.json"), serde_json::to_string(&case).unwrap()).unwrap();
    fs::write(folder.path().join("result.json"), r#"{"language": "c"}"#).unwrap();

    let mut mutants = cases(&Seeds::read(&[folder.path().into()]).unwrap().wanted_patterns, 80);
    mutants.retain(|generated| generated.case.variables[0].name == "t7");
    for mutant in &mutants {
        assert_eq!(interpret(&mutant.case, Language::C).as_ref(), Ok(&mutant.expectation));
        assert!(mutant.expectation.measures_device(&mutant.case));
    }
    let distinct: BTreeSet<_> =
        mutants.iter().map(|generated| generated.case.program(Language::C, &[])).collect();
    let reached: BTreeSet<_> = mutants.iter().flat_map(atoms).collect();
    assert!(distinct.len() > 45 && reached.len() > 30, "{} {}", distinct.len(), reached.len());
    assert!(
        count(&mutants, |construct| construct.leaves == leaves && construct.has(ClauseKind::Reduction)) > 15
    );

    case.variables.clear();
    fs::write(folder.path().join("case.json"), serde_json::to_string(&case).unwrap()).unwrap();
    assert!(
        Seeds::read(&[folder.path().into()]).unwrap_err().to_string().contains("case.json: the case uses")
    );
}
