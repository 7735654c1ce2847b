//! What the reducer asks of a compiler, and what counts as the same failure.

use std::collections::BTreeSet;

use offuzz_oracle::{Failure, Outcome, Stage};

use super::CheckedCase;

/// Builds and runs cases. [`crate::Tester`] is the one that has a compiler.
pub trait Examiner: Sync {
    fn takes(&self, _: offuzz_grammar::Version) -> bool {
        true
    }

    /// Whether a run costs about as much as a build, as it does on a GPU.
    fn has_dear_runs(&self) -> bool {
        false
    }

    /// For each case, as a procedure of one program: the failures of `runs` runs, or the one of its build.
    fn batch(&self, cases: &[&CheckedCase], runs: u32) -> impl Future<Output = Vec<Vec<Failure>>> + Send;

    /// Likewise for one case as the body of a main program.
    fn standalone(&self, case: &CheckedCase, runs: u32) -> impl Future<Output = Vec<Failure>> + Send;

    /// Likewise for the case at `position` of exactly this batch.
    fn in_exact_batch(
        &self,
        cases: &[&CheckedCase],
        position: usize,
        runs: u32,
    ) -> impl Future<Output = Vec<Failure>> + Send;
}

/// The kind of program in which a failure shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    /// As a procedure, whatever other cases the program has.
    Batch,
    Standalone,
    /// As a procedure between these cases.
    Between {
        before: Vec<CheckedCase>,
        after: Vec<CheckedCase>,
    },
}

/// How often a failure showed.
#[derive(Clone, Copy)]
pub(super) struct Rate {
    pub failed: u32,
    pub runs: u32,
}

/// A failure, and how to bring it out.
#[derive(Clone, Debug)]
pub struct Symptom {
    pub failure: Failure,
    pub layout: Layout,
    /// The runs that each candidate gets.
    pub runs: u32,
    /// Whether it began as a wrong host flag. A wrong value may not become one: that makes a poorer program.
    pub(super) in_flag: bool,
    /// The clauses that the wrong value passed through at first. One that comes by others may be another defect's.
    pub(super) clauses: Option<BTreeSet<&'static str>>,
}

impl Rate {
    pub(super) fn is_steady(self) -> bool {
        self.failed == self.runs
    }
}

impl Symptom {
    /// For each case, how each run failed, in whatever way.
    async fn failures(&self, examiner: &impl Examiner, cases: &[&CheckedCase]) -> Vec<Vec<Failure>> {
        let mut answers = Vec::new();
        match &self.layout {
            _ if cases.is_empty() => {}
            Layout::Batch => answers = examiner.batch(cases, self.runs).await,
            Layout::Standalone => {
                for case in cases {
                    answers.push(examiner.standalone(case, self.runs).await);
                }
            }
            Layout::Between { before, after } => {
                for &case in cases {
                    let all: Vec<_> = before.iter().chain([case]).chain(after).collect();
                    answers.push(examiner.in_exact_batch(&all, before.len(), self.runs).await);
                }
            }
        }
        answers
    }

    fn is_same_failure(&self, case: &CheckedCase, failure: &Failure) -> bool {
        let clauses = self.clauses.as_ref().zip(case.clauses_behind(failure));
        self.failure.is_like(failure)
            && clauses.is_none_or(|(first, now)| now.is_subset(first))
            && (self.in_flag || !case.has_wrong_flag(failure))
    }

    /// How the case fails and how often, if it ever does so in the same way.
    pub(super) async fn measure(
        &self,
        examiner: &impl Examiner,
        case: &CheckedCase,
    ) -> Option<(Failure, Rate)> {
        let mut failures = self.failures(examiner, &[case]).await.pop()?;
        failures.retain(|failure| self.is_same_failure(case, failure));
        let rate = Rate { failed: failures.len() as u32, runs: self.runs };
        Some((failures.pop()?, rate))
    }

    /// Whether each case still fails. `None` if it fails in another way, or just once in several runs:
    /// following such cases would lead to ever rarer failures.
    pub(crate) async fn shown_by(
        &self,
        examiner: &impl Examiner,
        cases: &[&CheckedCase],
    ) -> Vec<Option<bool>> {
        let answer = |(failures, case): (&Vec<Failure>, &&CheckedCase)| {
            let alike = failures.iter().filter(|failure| self.is_same_failure(case, failure)).count();
            let fails = alike >= self.runs.min(2) as usize;
            (fails || failures.is_empty()).then_some(fails)
        };
        self.failures(examiner, cases).await.iter().zip(cases).map(answer).collect()
    }

    /// Whether a candidate that still fails costs as much as a build of its own.
    pub(crate) fn is_dear(&self) -> bool {
        self.failure.stage != Stage::Run || self.failure.outcome == Outcome::Timeout
    }
}
