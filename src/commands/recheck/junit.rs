//! A recheck as JUnit XML. A fixed finding is a test that passes.

use std::collections::BTreeMap;

use anyhow::Result;
use offuzz_runner::{Unusable, public_text};
use offuzz_triage::{Fate, Rechecked};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::Entry;
use offuzz_campaign::store::Damage;

/// For the findings that no toolchain got. A toolchain's name has no space.
const NO_TOOLCHAIN: &str = "no toolchain";
const DAMAGED: &str = "damaged files";

pub(super) fn text(entries: &[Entry], damaged: &[Damage], broken: &[Unusable]) -> Result<String> {
    let mut suites: BTreeMap<&str, TestSuite> = BTreeMap::new();
    for entry in entries {
        let results = entry.results.iter().map(|result| (result.toolchain.as_str(), status(result)));
        for (toolchain, status) in results.chain(entry.reason.iter().map(|why| (NO_TOOLCHAIN, skipped(why))))
        {
            let mut case = TestCase::new(entry.signature.to_string(), status);
            case.set_classname(toolchain).set_system_out(&entry.title);
            suites.entry(toolchain).or_insert_with(|| TestSuite::new(toolchain)).add_test_case(case);
        }
    }
    let damaged = damaged.iter().map(|Damage { path, reason }| (DAMAGED, TestCase::new(path, error(reason))));
    let broken = broken.iter().map(|Unusable { toolchain, language, model, reason }| {
        let name = format!("its test program in {language} with {}", model.title());
        (toolchain.as_str(), TestCase::new(name, error(&public_text(reason))))
    });
    for (suite, case) in damaged.chain(broken) {
        suites.entry(suite).or_insert_with(|| TestSuite::new(suite)).add_test_case(case);
    }
    Ok(Report::new("offuzz recheck").add_test_suites(suites.into_values()).to_string()?)
}

fn status(Rechecked { state, detail, trial, compiler, is_hindered, .. }: &Rechecked) -> TestCaseStatus {
    match state {
        Fate::Fixed => TestCaseStatus::success(),
        Fate::Untried if *is_hindered => error(detail),
        Fate::Untried => skipped(detail),
        Fate::Changed | Fate::StillFailing => {
            let failure = trial.as_ref().and_then(|trial| trial.failure.as_ref());
            let message = failure.map_or("", |failure| &failure.message);
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status
                .set_type(state.to_string())
                .set_message(detail)
                .set_description(format!("{compiler}\n{message}"));
            status
        }
    }
}

fn error(reason: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(reason);
    status
}

fn skipped(reason: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_message(reason);
    status
}
