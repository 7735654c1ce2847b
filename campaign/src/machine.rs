//! What a variant's loop asks of compilers and devices. Its tests have a machine without any.

use offuzz_generator::Generated;
use offuzz_grammar::BuildOption;
use offuzz_oracle::Failure;
use offuzz_runner::{Check, Executor, OptLevel, Variant};
use offuzz_triage::{FailureRecord, Subject, Tester, Tried};

use crate::health::{HealthCheck, HealthMonitor};

/// Cases of one version of a model, for one program.
pub(crate) struct Batch<'a> {
    pub variant: usize,
    pub level: OptLevel,
    pub cases: Vec<&'a Generated>,
    /// Whether its one case is the main program.
    pub is_standalone: bool,
    /// Whether a case that seems to hang gets its whole time. If not, the machine may cut it short.
    pub has_full_time_limit: bool,
    /// For each case, whether it holds an atom that the variant has never built.
    pub doubtful: Vec<bool>,
}

pub(crate) trait Machine {
    fn is_healthy(&self, variant: usize) -> bool;

    async fn takes_option(&self, variant: usize, option: BuildOption) -> bool;

    /// Answers in the order of the cases. `None` if the machine has failed meanwhile.
    async fn execute(&self, job: Executor, batch: &Batch) -> Option<Vec<Tried>>;

    /// Tries a failure without the rest of its batch, and on the other variants of its language and model.
    async fn examine(&self, job: Executor, variant: usize, case: &Generated, failure: &mut FailureRecord);
}

pub(crate) struct RealMachine<'a> {
    pub variants: &'a [Variant],
    pub health: &'a HealthMonitor,
}

impl Machine for RealMachine<'_> {
    fn is_healthy(&self, variant: usize) -> bool {
        self.health.is_healthy(variant)
    }

    async fn takes_option(&self, variant: usize, option: BuildOption) -> bool {
        self.variants[variant].takes_option(option).await
    }

    async fn execute(&self, job: Executor, batch: &Batch<'_>) -> Option<Vec<Tried>> {
        let Batch { variant, level, ref cases, is_standalone, has_full_time_limit, ref doubtful } = *batch;
        // The other cases and the variant's steering should not wait for the GPU's slow queue.
        let tested = &self.variants[variant];
        let with_short_limit =
            (!has_full_time_limit && tested.gpu.is_some()).then(|| tested.with_short_time_limit());
        let subjects =
            cases.iter().zip(doubtful).map(|(&case, &is_doubtful)| Subject { is_doubtful, ..case.into() });
        // It owns the job, so that no core is held while canaries are awaited.
        let work = async move {
            let tester = Tester::new(&job, with_short_limit.as_ref().unwrap_or(tested), level);
            match is_standalone {
                true => vec![tester.try_program(cases[0].into(), &cases[0].program()).await],
                false => tester.try_batch(&Vec::from_iter(subjects)).await,
            }
        };
        let checks = |tried: &Vec<Tried>| {
            let unconfirmed = tried.iter().filter(|tried| !tried.is_followed_by_success);
            let mut checks =
                self.health.checks_after(variant, unconfirmed.flat_map(|tried| &tried.trial.failure));
            checks.extend(failures(tried).next().map(|_| HealthCheck::fresh(variant, Check::Version)));
            checks
        };
        let tried = self.health.guard(&[variant], work, checks).await?;
        self.health.note_confirmed(variant, failures(&tried));
        Some(tried)
    }

    async fn examine(&self, job: Executor, variant: usize, case: &Generated, failure: &mut FailureRecord) {
        failure.isolate(case, Tester::new(&job, &self.variants[variant], failure.level)).await;
        for (place, other) in self.variants.iter().enumerate() {
            if place == variant || other.language != case.language || !other.takes(case.case.version) {
                continue;
            }
            // It disagrees if it gets past the failing stage.
            let other = &other.as_far_as(failure.failure().stage);
            let other = &if other.gpu.is_some() { other.with_short_time_limit() } else { other.clone() };
            // Optimising one large case for a GPU can cost LLVM as much as a batch costs GCC.
            let tester = Tester::new(&job, other, other.nearest_level(OptLevel::O0));
            let work = async { tester.try_batch(&[case.into()]).await.remove(0) };
            let checks = |tried: &Tried| self.health.checks_after(place, tried.trial.failure.iter());
            let tried = self.health.guard(&[place], work, checks).await;
            failure.others.extend(tried.filter(|tried| !tried.was_cut_short).map(|tried| tried.trial));
        }
    }
}

fn failures(tried: &[Tried]) -> impl Iterator<Item = &Failure> {
    tried.iter().flat_map(|tried| &tried.trial.failure)
}
