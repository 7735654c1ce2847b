//! Faults planted in clang-22 are caught, and are not laid at the door of the compiler without them.

use crate::rig::{Draft, Rig, on_source};

/// clang-22 has defects of its own, so not every case passes without the fault.
const MOST_CANDIDATES: usize = 12;
const GENERATED_AT_ONCE: u64 = 30;

fn wrong_answer(edit: &str, atom: &str, suits: impl Fn(&str) -> bool) -> Draft {
    planted_by(&on_source(edit), atom, suits)
}

/// Among the cases whose program `suits`, finds one that fails on clang-22 only after a script has tampered with its
/// source, and triages it.
fn planted_by(script: &str, atom: &str, suits: impl Fn(&str) -> bool) -> Draft {
    let flags = format!("--openmp 5.0 --atoms {atom} --exclude build.*,form.omp.section_computed_start");
    let suitable_seeds = |first: u64| {
        let rig = Rig::new();
        rig.offuzz(&format!("generate --out . --lang c --seed {first} --cases {GENERATED_AT_ONCE} {flags}"));
        let seeds = first..first + GENERATED_AT_ONCE;
        Vec::from_iter(seeds.filter(|seed| suits(&rig.read(&format!("c-{seed}.c")))))
    };
    let campaign = |seed| {
        let rig = Rig::new().with_wrapped_clang("planted", script).with_wrapped_clang("sound", "");
        rig.offuzz(&format!("run --out out --seed {seed} --cases 1 {flags} --no-triage"));
        rig
    };
    let is_telling = |rig: &Rig| {
        let cases = rig.logged_cases();
        let has = |variant: u64, outcome: &str| {
            cases.iter().any(|case| case["runs"][0][0] == variant && case["runs"][0][2] == outcome)
        };
        has(0, "wrong_answer") && has(1, "pass")
    };
    let candidates =
        (0..40).flat_map(|round| suitable_seeds(round * GENERATED_AT_ONCE)).take(MOST_CANDIDATES);
    let rig = candidates.map(campaign).find(is_telling).expect("no case shows the fault");
    rig.offuzz("triage out");

    let caught = rig.only_draft();
    assert_eq!((caught.field("toolchain"), caught.field("outcome")), ("planted", "wrong_answer"));
    let last = atom.rsplit('+').next().unwrap();
    assert!(caught.result["atoms"].as_array().unwrap().contains(&last.into()), "{}", caught.page());
    assert!(caught.page().contains("behaves incorrectly (planted); correct (sound)"), "{}", caught.page());
    assert!(caught.result["program"]["lines"].as_u64().unwrap() <= 25, "{}", caught.page());
    assert!(caught.has_passing_control(), "{}", caught.page());

    assert!(caught.reproduced_result().ends_with("check=fail"));
    rig.wrapper("planted", "", "clang-22");
    assert_eq!(caught.reproduced_result(), caught.field("expected"));
    caught
}

#[test]
fn tofrom_turned_into_to() {
    let draft = wrong_answer("s/tofrom:/to:/g", "omp.clause.map.tofrom", |_| true);
    assert!(draft.field("trigger").contains("map(tofrom)"), "{}", draft.field("trigger"));
}

#[test]
fn firstprivate_turned_into_private() {
    // A task's counters are firstprivate too, and would show the fault in another way.
    let draft = wrong_answer("s/firstprivate/private/g", "omp.clause.firstprivate", |program| {
        !program.contains("task")
    });
    assert!(draft.field("trigger").starts_with("firstprivate"), "{}", draft.field("trigger"));
}

#[test]
fn stride_of_an_update_ignored() {
    // clang-22 gets few strided updates right: those of one dimension, without an offset or a computed length.
    let is_plain = |section: &str| {
        let parts = Vec::from_iter(section.split(']').next().unwrap().split(':'));
        parts.len() != 3 || parts[0] == "0" && parts[1].parse::<u32>().is_ok()
    };
    let has_plain_strides = |program: &str| {
        program.split('[').skip(1).all(is_plain)
            && !program.lines().any(|line| line.contains("update") && line.contains("]["))
    };
    let draft = wrong_answer(
        r"s/(\[[0-9]+:[^]:]+):[0-9]+\]/\1]/g",
        "form.omp.target_update_strided",
        has_plain_strides,
    );
    assert!(draft.field("trigger").contains("strided section"), "{}", draft.field("trigger"));
}

/// Inside such a construct, which ends where the indentation does, only team 0 contributes.
const FIRST_TEAM_ONLY: &str = r#"perl -0pi -e '
  s/\\\n\s*//g;
  s{^( *)(\#pragma omp target teams distribute (?!parallel|simd).*reduction\(\+: (\w+).*\n.*\n)((?:\1 .*\n)*)}{
    my ($head, $sum, $body) = ($1 . $2, $3, $4);
    $body =~ s/^( *)($sum\b.* \+= )/$1if (omp_get_team_num() == 0) $2/gm;
    $head . $body
  }gme' program.c
set -- -include omp.h "$@""#;

#[test]
fn a_reduction_keeps_one_teams_part() {
    let atoms = "pair.omp.directive.target_teams_distribute+omp.clause.reduction.plus";
    let draft = planted_by(FIRST_TEAM_ONLY, atoms, |_| true);
    let trigger = draft.field("trigger");
    assert!(trigger.contains("reduction") && trigger.contains("teams distribute"), "{trigger}");
}

#[test]
fn offloading_switched_off() {
    let planted =
        r#"for word; do shift; case $word in -fopenmp-targets=*) ;; *) set -- "$@" "$word" ;; esac; done"#;
    let rig = Rig::new().with_wrapped_clang("planted", planted).with_wrapped_clang("sound", "");
    rig.offuzz("run --out out --cases 16 --jobs 1 --batch 4 --openmp 4.5 --no-triage");
    let planted = rig.json("status out")["variants"][0].take();
    assert!(planted["runs"].as_u64() < Some(16), "once seen, it gets no more cases");
    assert!(planted["activity"].as_str().unwrap().contains("it offloads nothing"), "{planted:#}");
    rig.keep_failures("fell-back-to-host");
    rig.offuzz("triage out");

    let draft = rig.only_draft();
    assert_eq!(
        draft.fields(["toolchain", "outcome", "verdict"]),
        ["planted", "fell_back_to_host", "environment"]
    );
    assert!(draft.field("title").ends_with("runs every offloaded region on the host"));
    assert!(draft.reproduced_result().contains("ran_on_host=1"));
}
