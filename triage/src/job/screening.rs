//! Finds a directory and a GPU on which a failure comes back, and whether every build there shows it.

use offuzz_oracle::{Failure, Outcome};
use offuzz_runner::{Executor, OptLevel, SCRATCH_PREFIX, Variant};

use super::{Conclusion, Step};
use crate::showing::{Effort, Showing};
use crate::test_program::TestProgram;
use crate::{CheckedCase, Examiner, Form, Tester};

pub(super) const STEADY: Effort = Effort { builds: 1, runs: 3 };
pub(super) const PATIENT: Effort = Effort { builds: 1, runs: 20 };
/// For other directories, other variants, and a case without its known triggers.
pub(super) const RUNS_BESIDE_A_STEADY_FAILURE: u32 = 2;
/// A failure of one build in five escapes so many one time in fifteen.
pub(super) const REBUILDS: u32 = 12;
/// Each try of these is dear.
const FEW_REBUILDS: u32 = 3;

pub(super) struct Screened {
    /// Held to one directory and one GPU.
    pub variant: Variant,
    pub program: TestProgram,
    /// `None` if the failure never came back.
    pub effort: Option<Effort>,
    pub is_erratic: bool,
    pub doubts_directory: bool,
}

impl Effort {
    pub(super) fn for_screening(self) -> Effort {
        Effort {
            runs: if self.runs <= STEADY.runs { RUNS_BESIDE_A_STEADY_FAILURE } else { self.runs },
            ..self
        }
    }
}

pub(super) async fn screen(
    variant: &Variant,
    executor: &Executor,
    level: OptLevel,
    recorded: TestProgram,
    failure: &Failure,
) -> Step<Screened> {
    let rounds = if failure.outcome == Outcome::Timeout { FEW_REBUILDS } else { REBUILDS };
    let alone = Form::procedure(&recorded.checked.case);
    let alone = recorded.form.has_other_cases().then(|| TestProgram::new(recorded.checked.clone(), alone));
    let mut on_gpu = variant.on_one_gpu();
    for round in 0..rounds {
        let variant = on_gpu.in_one_folder(SCRATCH_PREFIX);
        on_gpu = on_gpu.on_next_gpu().unwrap_or(on_gpu);
        let tester = Tester::new(executor, &variant, level);
        let effort = if round == 0 { STEADY } else { PATIENT };
        let in_exact_batch = Some(&recorded).filter(|_| alone.is_none() || round < FEW_REBUILDS);
        for program in alone.iter().chain(in_exact_batch) {
            let first = program.show(tester, failure, effort).await;
            unhindered(&first)?;
            if !first.shows() {
                continue;
            }
            // A build that fails in every run beside one that passes in every run is no matter of timing.
            let mut is_erratic = false;
            for _ in
                (0..1 + round.min(1)).filter(|_| first.passed == 0 && failure.outcome != Outcome::Timeout)
            {
                is_erratic = is_erratic || program.show_once(tester, failure, effort).await.always_passes();
            }
            let effort = Some(Effort { builds: if is_erratic { REBUILDS } else { 1 }, ..STEADY });
            return Ok(Screened {
                program: program.clone(),
                variant,
                effort,
                is_erratic,
                doubts_directory: round > 0,
            });
        }
    }
    let variant = on_gpu.in_one_folder(SCRATCH_PREFIX);
    Ok(Screened { variant, program: recorded, effort: None, is_erratic: true, doubts_directory: false })
}

/// A full disk during triage says nothing of the failure in hand.
pub(super) fn unhindered(showing: &Showing) -> Step<()> {
    showing.hindrance().map_or(Ok(()), |failure| Err(Conclusion::Postponed(failure.key.clone())))
}

/// Asks each question up to `builds` times, until a build shows some failure.
pub(super) struct Rebuilding<'a> {
    pub tester: Tester<'a>,
    pub builds: u32,
}

impl Rebuilding<'_> {
    async fn insist<T, Answer: Future<Output = T>>(
        &self,
        ask: impl Fn() -> Answer,
        shows: fn(&T) -> bool,
    ) -> T {
        let mut answer = ask().await;
        for _ in 1..self.builds {
            if shows(&answer) {
                break;
            }
            answer = ask().await;
        }
        answer
    }
}

impl Examiner for Rebuilding<'_> {
    fn takes(&self, version: offuzz_grammar::Version) -> bool {
        self.tester.takes(version)
    }

    fn has_dear_runs(&self) -> bool {
        self.tester.has_dear_runs()
    }

    async fn batch(&self, cases: &[&CheckedCase], runs: u32) -> Vec<Vec<Failure>> {
        self.insist(|| self.tester.batch(cases, runs), |all| all.iter().any(|failures| !failures.is_empty()))
            .await
    }

    async fn standalone(&self, case: &CheckedCase, runs: u32) -> Vec<Failure> {
        self.insist(|| self.tester.standalone(case, runs), |failures| !failures.is_empty()).await
    }

    async fn in_exact_batch(&self, cases: &[&CheckedCase], position: usize, runs: u32) -> Vec<Failure> {
        self.insist(|| self.tester.in_exact_batch(cases, position, runs), |failures| !failures.is_empty())
            .await
    }
}
