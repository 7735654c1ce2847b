//! OpenACC beside OpenMP: the flags that choose it, its variants, and campaigns in it.

use serde_json::{Value, json};

use crate::rig::{CRASH, HOST, IS_CASE, Rig, entries, programs};

const QUICK: &str = "--out out --lang c --exclude build.several_files";

fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

#[test]
fn flags_choose_the_models_of_generated_programs() {
    let rig = Rig::new();
    for (number, (flags, expected)) in [
        ("--seed 0", ["openmp", "openmp"]),
        ("--model openacc", ["openacc", "openacc"]),
        ("--model openmp,openacc", ["openmp", "openacc"]),
        ("--openacc 2.6", ["openacc: 2.6", "openacc: 2.6"]),
        ("--atoms acc.clause.gang", ["openacc", "openacc"]),
        ("--atoms acc.clause.gang,omp.clause.num_teams", ["openmp", "openacc"]),
    ]
    .into_iter()
    .enumerate()
    {
        rig.offuzz(&format!("generate --out {number} --lang c --cases 2 {flags}"));
        for (program, header) in programs(&rig.path(&number.to_string())).values().zip(expected) {
            assert!(program.contains(&format!("\n// {header}")), "{flags}: {program}");
        }
    }
    rig.refuses("generate --out no --model openmp --atoms acc.*", &["add openacc to --model"]);
    rig.refuses("generate --out no --openacc 5.2", &["choose from 2.6"]);
    let ids = rig.offuzz("atoms --model openacc reduction");
    assert!(ids.contains("acc.clause.reduction") && !ids.contains("omp.clause"), "{ids}");
}

#[test]
fn a_toolchain_has_a_variant_for_each_model_that_it_is_given_flags_for() {
    let rig = Rig::new()
        .with("preset", "preset = 'gcc'\narch = 'host'\nfortran = ['gfortran-12']")
        .with("off", "preset = 'gcc'\narch = 'host'\nc = ['gcc-12']\nopenacc = []")
        .with("listed", &format!("c = ['gcc-12', {HOST}]"))
        .with("only", "c = ['gcc-12', '-fopenacc', '-foffload=disable']\nversions = { '2.7' = '' }");
    let survey = rig.json("toolchains");
    let variants = &survey["variants"];
    assert_eq!(survey["unusable"], json!([]));
    assert_eq!(column(variants, "toolchain"), ["preset", "preset", "off", "listed", "only"]);
    assert_eq!(column(variants, "model"), ["openmp", "openacc", "openmp", "openmp", "openacc"]);
    assert_eq!([&variants[1]["claimed"], &variants[1]["placement"]], ["2.6", "host"]);
    assert!(variants[1]["versions"].get("3.3").is_some());
    assert_eq!(variants[4]["versions"], json!({"2.7": null}));

    let asked = rig.json("toolchains --model openacc --toolchain listed");
    assert_eq!(asked["variants"][0]["command"], json!(["gcc-12", "-fopenacc", "-foffload=disable"]));
    rig.refuses("run --model openacc --toolchain off", &["the key `openacc`"]);
}

#[test]
fn the_caller_s_device_type_does_not_reach_a_program() {
    let rig = Rig::new().with("gcc", &format!("c = ['gcc-12', {HOST}]"));
    rig.write(
        "type.c",
        "#include <stdlib.h>\n#include <string.h>\n\
         int main(void) { return strcmp(getenv(\"ACC_DEVICE_TYPE\"), \"host\") || getenv(\"ACC_DEVICE_NUM\"); }",
    );
    rig.shell("ACC_DEVICE_TYPE=nvidia ACC_DEVICE_NUM=7 offuzz check type.c --openacc 2.6");
}

#[test]
fn a_campaign_keeps_its_models_apart_and_goes_on_with_both() {
    let rig = Rig::new().with_configured_gcc(
        "planted",
        &format!("if {IS_CASE}; then {CRASH}; fi"),
        "",
        "openacc = ['-fopenacc']",
    );
    rig.offuzz(&format!("run {QUICK} --cases 2 --no-triage"));
    rig.offuzz("run --out out --cases 4 --no-triage");
    let status = rig.json("status out");
    assert_eq!(column(&status["variants"], "model"), ["openmp", "openacc"]);
    for (variant, foreign) in status["variants"].as_array().unwrap().iter().zip(["acc.", "omp."]) {
        assert_eq!(variant["runs"], 2);
        assert!(!variant["by_atom"].as_object().unwrap().keys().any(|id| id.starts_with(foreign)));
    }
    assert_eq!(entries(&rig.path("out/failures")).len(), 2, "one message gives a signature in each model");
    rig.refuses("run --out out --model openacc", &["began with --model openacc,openmp"]);
    rig.offuzz("report out");
    assert!(rig.read("out/report/progress.html").contains("planted for c with OpenACC"));
}

#[test]
fn a_failure_in_openacc_is_drafted_and_rechecked_with_its_flags() {
    let rig = Rig::new()
        .with_wrapped_gcc("planted", &format!("if grep -q 'acc update' program.c; then {CRASH}; fi"));
    rig.offuzz(&format!("run {QUICK} --cases 1 --atoms acc.directive.update --reduce-time 1s"));
    assert_eq!(column(&rig.json("status out")["variants"], "model"), ["openacc"]);
    let draft = rig.only_draft();
    assert!(draft.field("reproduce").contains("-fopenacc") && !draft.field("reproduce").contains("-fopenmp"));
    assert_eq!(rig.failing_json("recheck out")["states"]["still_failing"], 1);
}
