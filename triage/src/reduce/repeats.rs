//! One build and several runs, for the reducer.

use offuzz_grammar::Batch;
use offuzz_oracle::Failure;

use super::{CheckedCase, Examiner};
use crate::{Subject, Tester};

impl Examiner for Tester<'_> {
    fn takes(&self, version: offuzz_grammar::Version) -> bool {
        self.variant.takes(version)
    }

    fn has_dear_runs(&self) -> bool {
        self.variant.gpu.is_some()
    }

    async fn batch(&self, cases: &[&CheckedCase], runs: u32) -> Vec<Vec<Failure>> {
        let subjects: Vec<_> = cases.iter().map(|case| case.subject()).collect();
        if runs > 1
            && let Ok(failures) = self.repeat_batch(&subjects, runs).await
        {
            return failures;
        }
        // A case that spoils the build is traced, and the others get the rest of their runs without it.
        let mut failures: Vec<Vec<_>> = self
            .try_batch(&subjects)
            .await
            .into_iter()
            .map(|tried| tried.trial.failure.into_iter().collect())
            .collect();
        let ran = |&at: &usize| failures[at].iter().all(|failure| failure.stage == offuzz_oracle::Stage::Run);
        let built: Vec<_> = (0..cases.len()).filter(ran).collect();
        let again: Vec<_> = built.iter().map(|&at| subjects[at]).collect();
        if runs > 1
            && !again.is_empty()
            && let Ok(more) = self.repeat_batch(&again, runs - 1).await
        {
            built.into_iter().zip(more).for_each(|(at, more)| failures[at].extend(more));
        }
        failures
    }

    async fn standalone(&self, case: &CheckedCase, runs: u32) -> Vec<Failure> {
        let executable = match self.build(&case.case.program(case.language, &[]), case.case.flags()).await {
            Ok(executable) => executable,
            Err(unbuilt) => return vec![unbuilt.failure],
        };
        let mut failures = Vec::new();
        for _ in (0..runs).filter(|_| self.can_run(case.subject())) {
            failures.extend(self.judge(case.subject(), self.run(&executable).await).failure);
        }
        failures
    }

    async fn in_exact_batch(&self, cases: &[&CheckedCase], position: usize, runs: u32) -> Vec<Failure> {
        let subjects: Vec<_> = cases.iter().map(|case| case.subject()).collect();
        match self.repeat_batch(&subjects, runs).await {
            Ok(mut failures) => failures.swap_remove(position),
            Err(unbuilt) => vec![unbuilt],
        }
    }
}

impl Tester<'_> {
    /// Each case's failures, or that of the build.
    async fn repeat_batch(&self, subjects: &[Subject<'_>], runs: u32) -> Result<Vec<Vec<Failure>>, Failure> {
        let cases: Vec<_> = subjects.iter().map(|subject| subject.case).collect();
        let source = Batch::new(&cases, self.variant.language).source;
        let executable = self.build(&source, cases[0].flags()).await.map_err(|unbuilt| unbuilt.failure)?;
        let runnable: Vec<usize> = (0..subjects.len()).filter(|&at| self.can_run(subjects[at])).collect();
        let mut failures = vec![Vec::new(); subjects.len()];
        for _ in (0..runs).filter(|_| !runnable.is_empty()) {
            let mut run = self.run_batch(&executable, runnable.clone()).await;
            // A failure at the program's exit is traced by giving each case a process of its own.
            let mut at_exit = Vec::new();
            if run.untraced.is_some() {
                for &at in &runnable {
                    let alone = self.run_batch(&executable, [at]).await;
                    at_exit.extend(alone.untraced.map(|failure| (at, failure)));
                }
            }
            for &at in &runnable {
                let seen = run.cases.remove(&at).and_then(|output| self.judge(subjects[at], output).failure);
                let late =
                    at_exit.iter().find(|(culprit, _)| *culprit == at).map(|(_, failure)| failure.clone());
                failures[at].extend(seen.or(late));
            }
        }
        Ok(failures)
    }
}
