//! Measures the reducer on a real compiler: finds failing cases, reduces each, and learns its trigger.
//!
//!     cargo run --release --example reduce -- TOOLCHAIN LANGUAGE FIRST_SEED CASES [CONFIG]

use std::error::Error;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use offuzz_generator::Request;
use offuzz_grammar::{Case, Housing, Language, Pattern};
use offuzz_oracle::Failure;
use offuzz_runner::{Cost, Executor};
use offuzz_triage::{CheckedCase, Examiner, Reduction, Tester, resemble};

const TIME: Duration = Duration::from_secs(300);

/// Counts the questions, each of which takes at least one build.
struct Counting<'a>(Tester<'a>, AtomicUsize);

impl Examiner for Counting<'_> {
    async fn batch(&self, cases: &[&CheckedCase], runs: u32) -> Vec<Vec<Failure>> {
        self.1.fetch_add(1, Relaxed);
        let start = Instant::now();
        let failures = self.0.batch(cases, runs).await;
        let statements: usize = cases.iter().map(|checked| checked.case.statements().len()).sum();
        let failing = failures.iter().filter(|seen| !seen.is_empty()).count();
        eprintln!(
            "{failing} of {} cases fail; {statements} statements, {:.1?}",
            cases.len(),
            start.elapsed()
        );
        failures
    }

    async fn standalone(&self, case: &CheckedCase, runs: u32) -> Vec<Failure> {
        self.1.fetch_add(1, Relaxed);
        self.0.standalone(case, runs).await
    }

    async fn in_exact_batch(&self, cases: &[&CheckedCase], position: usize, runs: u32) -> Vec<Failure> {
        self.1.fetch_add(1, Relaxed);
        self.0.in_exact_batch(cases, position, runs).await
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [toolchain, language, first, cases, config @ ..] = &arguments[..] else {
        return Err("give TOOLCHAIN LANGUAGE FIRST_SEED CASES [CONFIG]".into());
    };
    let (language, first, cases): (Language, u64, u64) = (language.parse()?, first.parse()?, cases.parse()?);
    let survey = offuzz_runner::survey(
        config.first().map(Path::new),
        std::slice::from_ref(toolchain),
        &[],
        &[offuzz_grammar::Model::OpenMp],
        1,
    )
    .await?;
    let variant = survey
        .variants
        .iter()
        .find(|variant| variant.language == language)
        .ok_or("the toolchain is unusable")?;
    let (&newest, _) = variant.versions.last_key_value().expect("a variant takes some version");
    let request = Request::new([(language, newest)], &[], &[])?;
    let executor = Executor::new(1);
    let examiner =
        Counting(Tester::new(&executor, variant, variant.opt_levels[variant.opt_levels.len() - 1]), 0.into());

    let mut known: Vec<Pattern> = Vec::new();
    for generated in (first..first + cases).filter_map(|seed| request.generate(seed).ok()) {
        let (id, lines) = (generated.id(), generated.program().lines().count());
        let original = CheckedCase { case: generated.case, language, expectation: generated.expectation };
        let take_out = |left: CheckedCase, trigger: &Pattern| left.without(trigger);
        let Some(original) = known.iter().try_fold(original, take_out) else { continue };
        let Some(failure) = examiner.batch(&[&original], 1).await.remove(0).pop() else { continue };
        println!("== {id}, {lines} lines: {}, {}", failure.outcome, failure.key);

        let (start, cost) = (Instant::now(), Cost::so_far());
        examiner.1.store(0, Relaxed);
        let forbidden = |case: &Case| known.iter().any(|trigger| trigger.holds(case, language));
        let reduction =
            Reduction { original, failure, before: vec![], after: vec![], forbidden: &forbidden, time: TIME };
        let Some(reduced) = reduction.run(&examiner).await else {
            println!("It did not fail again.");
            continue;
        };
        let program =
            reduced.checked.self_checking_program(reduced.housing.unwrap_or(Housing::Procedure), &[]);
        println!(
            "{program}-- {} lines, {} questions, {:.0?}, {:.0?} of it in compilers; complete: {}",
            program.lines().count(),
            examiner.1.load(Relaxed),
            start.elapsed(),
            Cost::so_far().compilers - cost.compilers,
            reduced.complete,
        );
        let trigger = reduced.core.learn_trigger(&examiner, &reduced.symptom, TIME).await;
        println!(
            "-- trigger: {trigger}; seen before: {}",
            known.iter().any(|other| resemble(other, &trigger))
        );
        known.push(trigger);
    }
    Ok(())
}
