//! When two findings are one defect, on the project's own findings.

use std::fs;
use std::path::Path;

use offuzz_runner::Variant;
use offuzz_triage::Finding;
use serde_json::{Value, json};

const FINDINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../findings");

fn edited(name: &str, edits: &[(&str, &str)]) -> Finding {
    let mut text = fs::read_to_string(Path::new(FINDINGS).join(name).join("result.json")).unwrap();
    for (old, new) in edits {
        assert!(text.contains(old), "{old}");
        text = text.replace(old, new);
    }
    serde_json::from_str(&text).unwrap()
}

#[test]
fn refusals_with_other_words_and_clauses_are_one_defect_if_one_edit_cures_them() {
    let name = "llvm-c-rejected-safelen-directive-name-a4e6cef9";
    let other_clause =
        [("omp.clause.safelen", "omp.clause.collapse"), ("use of undeclared identifier", "no such name")];
    let is_same = |more: &[(&str, &str)]| {
        edited(name, &[]).same_defect_in(&edited(name, &[&other_clause, more].concat())).is_some()
    };
    assert!(is_same(&[]));
    assert!(
        !is_same(&[(r#""language": "c""#, r#""language": "fortran""#)]),
        "each language has its own front end"
    );
    assert!(
        !is_same(&[(r#""complete""#, r#""time_limit""#)]),
        "a partly reduced program may need another cure"
    );
}

#[test]
fn refusals_that_one_entry_of_a_manual_explains_are_one_missing_feature() {
    let lacking = |name: &str, feature: &str| {
        let mut finding = serde_json::to_value(edited(name, &[])).unwrap();
        finding["attribution"]["stated_limit"] = json!({"feature": feature, "source": "the manual"});
        serde_json::from_value::<Finding>(finding).unwrap()
    };
    let is_same = |feature, other_feature| {
        let other = lacking("gcc-c-ice-complex-1abb75dd", other_feature);
        lacking("gcc-c-rejected-unsigned-index-c4c57f4b", feature).same_defect_in(&other).is_some()
    };
    let whole_version = "the syntax that is new in OpenMP 6.0";
    assert!(is_same("mappers", "mappers"));
    assert!(!is_same("mappers", "`uses_allocators`") && !is_same(whole_version, whole_version));
}

#[test]
fn distinct_defects_stay_apart() {
    let findings = fs::read_dir(FINDINGS).unwrap().flat_map(|entry| Finding::read(&entry.unwrap().path()));
    let findings = Vec::from_iter(findings);
    assert!(findings.len() > 80);
    let mut merged = Vec::new();
    for (place, finding) in findings.iter().enumerate() {
        let alike = findings[..place].iter().filter(|other| finding.same_defect_in(other).is_some());
        merged.extend(alike.map(|other| format!("{} and {}", finding.signature, other.signature)));
    }
    assert_eq!(merged, [""; 0]);
}

/// A failed run of one of the findings, as if it had reduced to these sites.
fn run_with(language: &str, outcome: &str, sites: Value) -> Finding {
    let text =
        fs::read_to_string(Path::new(FINDINGS).join("llvm-c-timeout-to-bf9d44c0/result.json")).unwrap();
    let mut finding: Value = serde_json::from_str(&text).unwrap();
    for (key, value) in [("language", language), ("outcome", outcome), ("reduction", "complete")] {
        finding[key] = value.into();
    }
    finding["triggers"][0]["pattern"] = json!({"language": language, "sites": sites});
    serde_json::from_value(finding).unwrap()
}

#[test]
fn failed_runs_with_one_cure_are_one_defect_however_they_fail() {
    let nest = |outer: &[&str], inner: &[&str]| json!([{"directives": {"with": outer}, "inner": [{"directives": {"with": inner}}]}]);
    let section = |directive: &str, clause: &str, rank: usize| {
        let item = json!([[{"atom": format!("omp.clause.{clause}")}], ["section"], [{"rank": rank}]]);
        json!([{"directives": {"with": [directive]}, "items": [item]}])
    };
    let in_distribute = || nest(&["teams", "distribute"], &["parallel"]);
    for (first, language, outcome, second, is_same) in [
        (nest(&["for", "simd"], &["simd"]), "fortran", "timeout", nest(&["simd"], &["simd"]), true),
        (section("update", "from", 2), "c", "run_error", section("update", "to", 2), true),
        (section("target", "map", 2), "c", "run_error", section("update", "to", 2), false),
        (section("update", "from", 2), "fortran", "run_error", section("update", "to", 2), false),
        (section("update", "from", 2), "c", "run_error", section("update", "to", 1), false),
        (in_distribute(), "c", "wrong_answer", nest(&["distribute"], &["parallel", "for"]), true),
        (in_distribute(), "c", "run_error", nest(&["distribute"], &["parallel", "for"]), false),
        (in_distribute(), "c", "wrong_answer", nest(&["teams"], &["parallel"]), false),
    ] {
        let (old, new) = (run_with("c", "wrong_answer", first), run_with(language, outcome, second.clone()));
        assert_eq!(old.same_defect_in(&new).is_some(), is_same, "{language} {outcome} {second}");
    }
}

#[test]
fn what_only_surrounds_the_needed_clauses_makes_no_other_defect() {
    let with = |language, atoms: &[&str]| {
        let item = Vec::from_iter(atoms.iter().map(|atom| json!([{"atom": atom}])));
        run_with(language, "crash", json!([{"directives": {"with": ["target"]}, "items": [item]}]))
    };
    let needed = ["omp.clause.firstprivate", "base.device.pointer_component"];
    for (language, more, is_same) in [
        ("c", "form.omp.map_member", true),
        ("c", "base.device.linked_list", true),
        ("c", "omp.clause.allocate", false),
        ("fortran", "form.omp.map_member", false),
    ] {
        let new = with(language, &[&needed[..], &[more]].concat());
        assert_eq!(with("c", &needed).same_defect_in(&new).is_some(), is_same, "{language} {more}");
    }
    assert!(
        with("c", &needed[..1]).same_defect_in(&with("c", &needed)).is_none(),
        "one clause tells too little"
    );
}

#[test]
fn one_check_of_a_front_end_is_one_defect_in_both_models() {
    let name = "gcc-fortran-rejected-capture-bfacfd35";
    let in_openacc = |more: &[(&str, &str)]| {
        let edits = [
            (r#""family":"#, r#""model": "openacc", "family":"#),
            ("omp.clause.capture", "acc.clause.capture"),
        ];
        edited(name, &[&edits, more].concat())
    };
    assert!(edited(name, &[]).same_defect_in(&in_openacc(&[])).is_some());
    let of_another_check =
        in_openacc(&[("acc.clause.capture", "acc.clause.read"), ("must be scalar", "is bad")]);
    assert!(edited(name, &[]).same_defect_in(&of_another_check).is_none());
}

#[test]
fn a_runtimes_assertion_names_one_defect_in_every_language() {
    let name = "llvm-c-run-error-task-0e9d277c";
    let in_fortran = (r#""language": "c""#, r#""language": "fortran""#);
    let is_same = |edits: &[(&str, &str)]| edited(name, &[]).same_defect_in(&edited(name, edits)).is_some();
    assert!(is_same(&[in_fortran]));
    assert!(!is_same(&[in_fortran, ("t_nproc", "t_serialized")]));
}

#[test]
fn a_finding_explains_later_failures_with_the_message_of_one_that_it_has_absorbed() {
    let name = "llvm-c-rejected-safelen-directive-name-a4e6cef9";
    let mut finding = edited(name, &[]);
    let other = edited(
        name,
        &[("omp.clause.safelen", "omp.clause.collapse"), ("use of undeclared identifier", "no such name")],
    );
    assert!(!finding.may_explain(&other.failure));
    let learnt = finding.same_defect_in(&other).unwrap();
    finding.absorb(&other.signature, learnt);
    assert!(finding.may_explain(&other.failure));
}

#[test]
fn a_message_alone_points_to_a_finding_only_if_it_names_a_fault_of_that_compiler() {
    let is_named = |name: &str, compiler: Option<&str>| {
        let finding = edited(name, &[]);
        let seen = serde_json::to_value(&finding).unwrap();
        let mut variant = Variant::blank("any", finding.language());
        let keys = ["compiler", "family", "arch", "placement", "memory"].map(|key| seen[key].clone());
        (variant.compiler, variant.family, variant.arch, variant.placement, variant.memory) =
            serde_json::from_value(keys.to_vec().into()).unwrap();
        variant.compiler = compiler.map_or(variant.compiler, String::from);
        assert_eq!(finding.shows_on(&variant), compiler.is_none());
        finding.is_named_by(&finding.failure, &variant)
    };
    let assertion = "gcc-c-ice-complex-1abb75dd";
    assert!(is_named(assertion, None) && !is_named(assertion, Some("gcc 99.1.0")));
    assert!(!is_named("gcc-c-ice-when-gpu-c00b6377", None), "many defects end in a segmentation fault");
    assert!(!is_named("llvm-c-rejected-sizes-f67367f7", None), "a check may be wrong for several reasons");
}

#[test]
fn runs_that_fail_alike_and_need_one_modifier_are_one_defect() {
    let with = |outcome, ids: &[&str]| {
        let facts = Vec::from_iter(ids.iter().map(|id| json!({"atom": format!("omp.clause.{id}")})));
        run_with("c", outcome, json!([{"directives": {"with": ["for"]}, "facts": facts}]))
    };
    let dynamic = with("wrong_answer", &["schedule", "schedule.dynamic"]);
    for (outcome, ids, is_same) in [
        ("wrong_answer", &["schedule", "schedule.guided"][..], true),
        ("wrong_answer", &["schedule", "schedule.dynamic", "collapse"], true),
        ("wrong_answer", &["schedule", "schedule.guided", "collapse"], false),
        ("crash", &["schedule", "schedule.guided"], false),
    ] {
        assert_eq!(dynamic.same_defect_in(&with(outcome, ids)).is_some(), is_same, "{outcome} {ids:?}");
    }
}

#[test]
fn a_runtimes_complaint_joins_programs_of_which_one_needs_more_but_a_kernels_fault_does_not() {
    let failing = |key: &str, language, clauses: &[&str]| {
        let facts = Vec::from_iter(clauses.iter().map(|id| json!({"atom": format!("omp.clause.{id}")})));
        let mut finding =
            run_with(language, "run_error", json!([{"directives": {"with": ["for"]}, "facts": facts}]));
        finding.failure.key = key.into();
        finding
    };
    let is_same =
        |key| failing(key, "c", &[]).same_defect_in(&failing(key, "fortran", &["collapse"])).is_some();
    assert!(
        is_same("libgomp: the object is already mapped") && !is_same("libgomp: an illegal memory access")
    );
}
