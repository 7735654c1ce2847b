//! Some trials of one program, summed up with regard to one failure.

use offuzz_oracle::{Cause, Failure, Stage, Trial};
use serde::{Deserialize, Serialize};

use crate::Tester;
use crate::privacy::public_trial;
use crate::test_program::TestProgram;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Showing {
    /// One that failed alike, or else one that failed, or else the first.
    pub trial: Trial,
    /// Runs, or builds where nothing ran.
    pub tries: u32,
    pub failed_alike: u32,
    /// How many got past the failure's stage. The rest failed in another way, or could not be run.
    pub passed: u32,
}

/// What it takes to bring a failure out.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Effort {
    /// At most, until one shows it.
    pub builds: u32,
    /// Of each build.
    pub runs: u32,
}

impl Showing {
    /// `failure` is as a finding states it, without this machine's folders.
    pub(crate) fn of(trials: &[Trial], failure: &Failure) -> Showing {
        let trials: Vec<Trial> = trials.iter().map(public_trial).collect();
        let is_alike = |trial: &&Trial| trial.failure.as_ref().is_some_and(|seen| seen.is_like(failure));
        let failed = trials.iter().find(is_alike).or(trials.iter().find(|trial| trial.failure.is_some()));
        Showing {
            trial: failed.unwrap_or(&trials[0]).clone(),
            tries: trials.len() as u32,
            failed_alike: trials.iter().filter(is_alike).count() as u32,
            passed: trials.iter().filter(|trial| trial.gets_past(failure.stage)).count() as u32,
        }
    }

    pub(crate) fn shows(&self) -> bool {
        self.failed_alike > 0
    }

    pub(crate) fn always_passes(&self) -> bool {
        self.passed == self.tries
    }

    /// Whether it always passes, and the compiler did not say that it ignored something.
    pub(crate) fn passes_unreservedly(&self) -> bool {
        self.always_passes() && self.trial.admission().is_none()
    }

    /// What the machine did that kept the program from showing anything.
    pub(crate) fn hindrance(&self) -> Option<&Failure> {
        self.trial.failure.as_ref().filter(|failure| failure.cause == Cause::Environment && !self.shows())
    }

    pub(crate) fn and(self, other: Showing) -> Showing {
        let rank = |showing: &Showing| (showing.shows(), showing.trial.failure.is_some());
        Showing {
            tries: self.tries + other.tries,
            failed_alike: self.failed_alike + other.failed_alike,
            passed: self.passed + other.passed,
            trial: if rank(&other) > rank(&self) { other.trial } else { self.trial },
        }
    }
}

impl Effort {
    pub(crate) fn one_build(self) -> Effort {
        Effort { builds: 1, ..self }
    }
}

impl TestProgram {
    /// Makes all the runs of a build, to learn how often it fails.
    pub(crate) async fn show(&self, tester: Tester<'_>, failure: &Failure, effort: Effort) -> Showing {
        self.repeat(tester, failure, effort, None).await
    }

    /// Ends with the first run that shows the failure. A GPU starts only about seven programs a second.
    pub(crate) async fn show_once(&self, tester: Tester<'_>, failure: &Failure, effort: Effort) -> Showing {
        self.repeat(tester, failure, effort, Some(failure)).await
    }

    async fn repeat(
        &self,
        tester: Tester<'_>,
        failure: &Failure,
        effort: Effort,
        sought: Option<&Failure>,
    ) -> Showing {
        let runs = if failure.stage == Stage::Run { effort.runs } else { 1 };
        let mut showing = Showing::of(&self.try_on(tester, runs, sought).await, failure);
        for _ in 1..effort.builds {
            if showing.shows() {
                break;
            }
            showing = showing.and(Showing::of(&self.try_on(tester, runs, sought).await, failure));
        }
        showing
    }
}
