//! The findings that offuzz ships with, on the real compilers that have those defects.

use serde_json::Value;

use crate::rig::{Rig, entries, text};

const FINDING: &str = "llvm-c-rejected-num-teams-lower-bound";
const LOWER_BOUND: &str = "--atoms omp.clause.num_teams.lower_bound --exclude build.*";

/// Returns the status.
fn run_with_shipped_findings(rig: &Rig, flags: &str) -> Value {
    let output = rig.command_as_typed(&format!("run --out out {flags}")).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    rig.json("status out")
}

fn mentions(list: &Value, name: &str) -> bool {
    list.to_string().contains(name)
}

#[test]
fn one_of_the_same_version_is_avoided_at_once_and_named_when_it_is_met() {
    // The cases change with the shipped findings, and some may meet another one first.
    let (rig, flags) = (Rig::new().with_wrapped_clang("clang", ""), &format!("--cases 4 {LOWER_BOUND}"));
    let status = run_with_shipped_findings(&rig, &format!("{flags} --reduce-time 0s"));
    assert!(
        mentions(&status["known_met"], FINDING) && !mentions(&status["drafts"], "num_teams"),
        "{status:#}"
    );
    assert!(status["variants"][0]["avoided"].as_array().unwrap().len() > 5 && status["carried_in"] == 0);
    let text = rig.offuzz("status out");
    let met = format!("\nMet {} known finding", status["known_met"].as_array().unwrap().len());
    let phrases = [&met, FINDING, "Already known: ", "Cases avoid the triggers of "];
    assert!(phrases.iter().all(|phrase| text.contains(phrase)), "{text}");
    assert_eq!(
        rig.read("out/progress.log").matches(&format!("\n    {FINDING}")).count(),
        1,
        "it is announced once"
    );
    rig.offuzz("report out");
    assert!(
        entries(&rig.path("out/report/known")).iter().any(|page| page.to_string_lossy().contains(FINDING))
    );

    rig.offuzz(&format!("run --out fresh --no-triage {flags}"));
    let status = rig.json("status fresh");
    assert!(status["known"] == 0 && !mentions(&status["variants"][0]["avoided"], "llvm-c-"), "{status:#}");
}

#[test]
fn one_of_another_version_is_tried_when_a_failure_matches_it() {
    let rig = Rig::new().with_wrapped_clang("clang", "");
    let newer = "case $* in *--version) echo 'clang version 99.1.0' ;; esac\nexec";
    rig.write("clang", &rig.read("clang").replace("exec", newer));
    let status = run_with_shipped_findings(&rig, &format!("--cases 2 {LOWER_BOUND} --reduce-time 0s"));
    assert!(
        mentions(&status["known_met"], FINDING) && !mentions(&status["drafts"], "num_teams"),
        "{status:#}"
    );
    let tried = entries(&rig.path("out/shipped")).len();
    assert!((1..=3).contains(&tried), "{tried}");

    let avoided = run_with_shipped_findings(&rig, "--cases 3 --no-triage")["variants"][0]["avoided"].take();
    assert!(mentions(&avoided, FINDING) && avoided.as_array().unwrap().len() <= 5, "{avoided:#}");
}
