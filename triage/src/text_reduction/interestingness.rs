//! The test of each candidate: the same failure, a witness that still passes, and clean sanitizers.

use offuzz_oracle::{Cause, Failure, Memory, Outcome, Placement, Stage};
use offuzz_runner::{Executor, OptLevel, Variant};
use offuzz_seeding::{BuildFlags, Protections, Sources};

use super::ReductionError;
use crate::check::Demand;
use crate::{Checked, GivenProgram};

/// What a sanitizer, or one of gfortran's checks, prints.
const REPORTS: [&str; 3] = ["Sanitizer", "runtime error", "Fortran runtime"];
/// Of the failing build, for a failure that comes and goes.
const RUNS: u32 = 3;

pub struct Interestingness<'a> {
    executor: &'a Executor,
    /// With no expected line, which would not hold for a part of it.
    pub(super) program: GivenProgram,
    pub(super) failing: Tester,
    pub(super) failure: Failure,
    /// Whether the failure is only that its output differs from the witness's.
    pub(super) compares_output: bool,
    pub(super) witness: Option<Tester>,
    /// With the outcome that it gives the original, which may need a device with memory of its own.
    sanitizer: Option<(Tester, Outcome)>,
    /// For a failure of a run.
    protections: Option<Protections>,
    build_flags: BuildFlags,
}

#[derive(Clone)]
pub(super) struct Tester {
    pub variant: Variant,
    pub level: OptLevel,
}

impl<'a> Interestingness<'a> {
    /// Tries the original, and chooses the witness and the sanitizers among `others`. `flags` are the user's `-I` and `-D`.
    pub async fn new(
        original: &GivenProgram,
        failing: &Variant,
        others: &[Variant],
        flags: &[String],
        executor: &'a Executor,
    ) -> Result<Interestingness<'a>, ReductionError> {
        let unfit = |text: String| Err(ReductionError::Unfit(text));
        if offuzz_grammar::listing::split(&original.source).is_some() {
            return unfit("it is a folder, and only one file can be reduced; join its sources".into());
        }
        let tester = |variant: &Variant, level| Tester { variant: variant.with_flags(flags), level };
        let level = original.level_on(failing);
        let first = tester(failing, level).attempt(original, executor, RUNS).await;
        let first = first.ok_or_else(|| {
            let model = original.model();
            ReductionError::Unfit(format!(
                "the toolchain does not take its {} version; give --{model}",
                model.title()
            ))
        })?;
        let failure = first.trial.failure.clone();
        if let Some(failure) = failure.as_ref().filter(|failure| failure.cause == Cause::Environment) {
            return unfit(format!(
                "it fails through the machine, and not the compiler:\n{}",
                failure.message
            ));
        }
        let stage = failure.as_ref().map_or(Stage::Run, |failure| failure.stage);

        let mut sanitizer = None;
        for checker in
            others.iter().chain([failing]).filter_map(Variant::sanitized).map(|it| tester(&it, OptLevel::O1))
        {
            let Some(checked) = checker.attempt(&unlabelled(original), executor, 1).await else { continue };
            if let Some(report) = sanitizer_report(&checked) {
                return unfit(format!(
                    "the program has a fault of its own; {} reports:\n{report}",
                    checker.variant.toolchain
                ));
            }
            if checked.trial.gets_past(Stage::Link) {
                sanitizer = Some((checker, checked.trial.outcome));
                break;
            }
        }

        // The best witness has a device like the failing one, and is another compiler.
        let mut candidates =
            Vec::from_iter(others.iter().map(|other| tester(other, other.nearest_level(level))));
        candidates.extend((level != OptLevel::O0).then(|| tester(failing, OptLevel::O0)));
        candidates.retain(|it| stage != Stage::Run || it.variant.placement != Placement::BuildOnly);
        candidates.sort_by_key(|it| {
            (
                stage == Stage::Run && it.variant.memory != failing.memory,
                it.variant.placement == Placement::BuildOnly,
                it.variant.family == failing.family,
            )
        });
        // Where no other compiler has the feature, its own build for the host may still be right.
        candidates.extend(sanitizer.iter().map(|(checker, _)| checker.clone()));
        let mut witness = None;
        for candidate in candidates {
            let Some(checked) = candidate.attempt(&unlabelled(original), executor, 1).await else { continue };
            let differs = failure.is_some() || checked.answer.is_some() && checked.answer != first.answer;
            if is_right(&checked, stage) && differs {
                witness = Some(candidate);
                break;
            }
        }
        let name = &failing.toolchain;
        match (&failure, &witness) {
            (None, None) => {
                return unfit(format!(
                    "it does not fail on {name} at {level}; see `offuzz check --opt O0,O2,O3`"
                ));
            }
            (Some(failure), None) if failure.outcome != Outcome::Ice => {
                return unfit(format!(
                    "no other toolchain, nor {name} at -O0, gets it right, so nothing shows that the program is valid; name one \
                     that does with --witness"
                ));
            }
            _ => {}
        }
        let compares_output = failure
            .as_ref()
            .is_none_or(|it| it.outcome == Outcome::WrongAnswer && original.expected().is_some());
        let differing = || Failure {
            outcome: Outcome::WrongAnswer,
            stage,
            cause: Cause::Unstated,
            key: String::new(),
            message: first.output.clone(),
        };
        let mut test = Interestingness {
            executor,
            program: GivenProgram { demand: Demand::NoComplaint, ..original.clone() },
            failing: tester(failing, level),
            failure: failure.unwrap_or_else(differing),
            compares_output,
            witness,
            sanitizer,
            protections: None,
            build_flags: BuildFlags::among(flags, std::path::Path::new("")),
        };
        test.protections = test.protections_of(&original.source).filter(|_| stage == Stage::Run);
        if test.judge(&original.source).await.is_none() {
            return unfit("its failure does not come back each time, or its output does not show it; make it steady first".into());
        }
        Ok(test)
    }

    pub fn source(&self) -> &str {
        &self.program.source
    }

    /// What a candidate must keep, a line each.
    pub fn conditions(&self) -> Vec<String> {
        let Failure { outcome, stage, key, .. } = &self.failure;
        let key = if *outcome == Outcome::WrongAnswer { String::new() } else { format!(": {key}") };
        let lines = [
            Some(format!("{outcome} at the {stage} stage on {}{key}", self.failing.name())),
            Some(self.witness.as_ref().map_or("no witness, since no toolchain builds it".into(), |it| {
                format!("right on {}", it.name())
            })),
            Some(
                self.sanitizer
                    .as_ref()
                    .map_or("no sanitizers, since no GCC or clang builds it".into(), |(it, _)| {
                        format!("clean on {}", it.variant.toolchain)
                    }),
            ),
            self.protections.as_ref().map(|_| "the clauses of each variable that is still used".into()),
            self.keeps_transfers()
                .then(|| "its transfers, since the witness shares memory with the host".into()),
        ];
        lines.into_iter().flatten().collect()
    }

    fn keeps_transfers(&self) -> bool {
        let has_copies = |tester: &Tester| tester.variant.memory == Memory::Copy;
        self.protections.is_some()
            && has_copies(&self.failing)
            && !self.witness.as_ref().is_some_and(has_copies)
    }

    fn protections_of(&self, source: &str) -> Option<Protections> {
        let path = self.program.path.as_ref()?;
        Some(Protections::of(&Sources::of_text(path, source, self.build_flags.clone()).ok()?))
    }

    /// If the candidate keeps all that it must: its trials on the failing toolchain and on the witness. The cheapest
    /// tests come first.
    pub(super) async fn judge(&self, source: &str) -> Option<(Checked, Option<Checked>)> {
        if let Some(original) = &self.protections {
            let kept = self.protections_of(source)?;
            (kept.keeps_sharing_of(original)
                && (!self.keeps_transfers() || kept.keeps_transfers_of(original)))
            .then_some(())?;
        }
        let program = GivenProgram { source: source.into(), ..self.program.clone() };
        if let Some((checker, outcome)) = &self.sanitizer {
            let checked = checker.attempt(&unlabelled(&program), self.executor, 1).await?;
            let is_as_good = [*outcome, Outcome::Pass].contains(&checked.trial.outcome);
            (is_as_good && sanitizer_report(&checked).is_none()).then_some(())?;
        }
        let failed = self.failing.attempt(&program, self.executor, RUNS).await?;
        let fails_alike = failed.trial.failure.as_ref().is_some_and(|failure| failure.is_like(&self.failure));
        (fails_alike || self.compares_output && failed.answer.is_some()).then_some(())?;
        let Some(witness) = &self.witness else { return Some((failed, None)) };
        let passed = witness.attempt(&unlabelled(&program), self.executor, RUNS).await?;
        let differs = fails_alike || passed.answer.is_some() && passed.answer != failed.answer;
        (is_right(&passed, self.failure.stage) && differs).then_some((failed, Some(passed)))
    }
}

impl Tester {
    pub(super) fn name(&self) -> String {
        format!("{} {}", self.variant.toolchain, self.level)
    }

    async fn attempt(&self, program: &GivenProgram, executor: &Executor, runs: u32) -> Option<Checked> {
        program.try_on(&self.variant, self.level, executor, runs).await.ok()
    }
}

/// Other toolchains get it whatever version they claim.
fn unlabelled(program: &GivenProgram) -> GivenProgram {
    GivenProgram { version: None, ..program.clone() }
}

fn is_right(checked: &Checked, stage: Stage) -> bool {
    checked.trial.failure.is_none() && checked.trial.gets_past(stage) && checked.trial.admission().is_none()
}

fn sanitizer_report(checked: &Checked) -> Option<&str> {
    let failure = checked.trial.failure.as_ref().filter(|failure| failure.stage == Stage::Run)?;
    REPORTS.iter().any(|report| failure.message.contains(report)).then_some(&failure.message)
}
