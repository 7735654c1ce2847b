use offuzz_grammar::Leaf::*;
use offuzz_grammar::build::*;
use offuzz_grammar::{Case, Clause, ClauseKind, Language, MapType, Reduction, Scalar, Version};
use offuzz_oracle::{Outcome, Placement};
use offuzz_triage::{Change, CheckedCase, controls};

use crate::samples::{generated, medley, text};

fn sum(leaves: &[offuzz_grammar::Leaf], op: Reduction, scalar: Scalar, language: Language) -> CheckedCase {
    let mut case = Case::new(Version::V5_2);
    let (x, i) = (case.scalar("x", scalar), case.counter("i"));
    let clauses = [reduce(op, x), limit(ClauseKind::NumThreads, 2)];
    case.body = vec![set(x, 1), omp(leaves, clauses, [each(i, 0..4, [accumulate(x, op, 1)])]), observe(x)];
    CheckedCase::new(case, language).unwrap()
}

#[test]
fn each_is_one_legal_change() {
    let reduced = sum(&[Target, Teams, Distribute, Parallel, For], Reduction::Plus, Scalar::I32, Language::C);
    let controls = controls(&reduced, None, Outcome::Crash);
    // Without its reduction the loop would race.
    assert_eq!(
        controls.iter().map(|control| control.label.as_str()).collect::<Vec<_>>(),
        [
            "with explicit maps of the results",
            "target teams distribute parallel for split into separate directives",
            "in C++",
            "in Fortran",
            "in OpenACC",
            "on the host, by a false if clause",
            "without num_threads(2) on target teams distribute parallel for",
        ]
    );
    let split = text(&controls[1].checked);
    let directives: Vec<_> =
        split.lines().filter_map(|line| line.trim().strip_prefix("#pragma omp ")).collect();
    assert_eq!(
        directives,
        [
            "target map(tofrom: x)",
            "teams reduction(+: x)",
            "distribute parallel for reduction(+: x) num_threads(2)"
        ]
    );
}

#[test]
fn a_feature_of_one_language_has_no_control_in_the_other() {
    let reduced = sum(&[Target, Parallel, For], Reduction::Eqv, Scalar::Bool, Language::Fortran);
    assert!(
        controls(&reduced, None, Outcome::Crash)
            .iter()
            .all(|control| control.change != Change::OtherLanguage)
    );
}

#[test]
fn the_host_control_expects_the_host() {
    let on_host = controls(&medley(Language::C), None, Outcome::Crash)
        .into_iter()
        .find(|control| control.change == Change::OnHost)
        .unwrap();
    assert_eq!(on_host.checked.passing_line(Placement::Device), "RESULT ran_on_host=1 check=pass");
}

#[test]
fn every_combined_construct_splits_and_keeps_its_meaning() {
    let mut compounds = 0;
    for drawn in generated(&[]).take(30) {
        // Some compounds may stand where their leaves may not, such as `parallel for` under `order(concurrent)`.
        let splits = |&(number, construct): &(usize, &offuzz_grammar::Construct)| {
            construct.split(&drawn.case).is_some_and(|split| {
                let mut case = drawn.case.clone();
                case.edit_construct(number, |construct| *construct = split);
                case.check(drawn.language).is_ok()
            })
        };
        let controls = controls(&drawn, None, Outcome::Crash);
        let count = |change| controls.iter().filter(|control| control.change == change).count();
        assert_eq!(count(Change::Split), drawn.case.constructs().filter(splits).count(), "{}", text(&drawn));
        compounds += count(Change::Compound);
    }
    assert!(compounds > 0);
}

#[test]
fn a_control_that_only_expects_the_initial_value_is_left_out_for_a_wrong_answer() {
    let mut case = Case::new(Version::V5_2);
    let x = case.scalar("x", Scalar::I32);
    case.body = vec![set(x, 1), omp([Target], [map(MapType::Tofrom, x)], [set(x, 2)]), observe(x)];
    let reduced = CheckedCase::new(case, Language::C).unwrap();
    let drops = |outcome| {
        controls(&reduced, None, outcome).iter().any(|control| control.change == Change::ClauseDropped)
    };
    assert!(drops(Outcome::Crash) && !drops(Outcome::WrongAnswer));
}

#[test]
fn no_control_leaves_the_map_of_a_result_to_the_compiler() {
    let mut case = sum(&[Target, Parallel, For], Reduction::Plus, Scalar::I32, Language::C).case;
    let x = case.ids().next().unwrap();
    case.edit_construct(1, |construct| {
        construct.clauses.push(Clause::new(ClauseKind::Map).with(MapType::Tofrom).on([x]))
    });
    let controls = controls(&CheckedCase::new(case, Language::C).unwrap(), None, Outcome::WrongAnswer);
    let dropped = controls.iter().filter(|control| control.change == Change::ClauseDropped);
    assert_eq!(
        Vec::from_iter(dropped.map(|control| &control.label)),
        ["without num_threads(2) on target parallel for"]
    );
}
