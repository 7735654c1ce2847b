//! What `check`, `recheck` and `compare` share: each tries some programs on some toolchains.

use std::collections::BTreeSet;
use std::pin::pin;

use anyhow::Result;
use futures_util::{StreamExt, stream};
use offuzz_campaign::ToolchainChoice;
use offuzz_grammar::{Language, Model};
use offuzz_runner::{Executor, Survey, Unusable, Variant};

use super::toolchains::test_toolchains;
use crate::options::{WorkFlags, cores, jobs_parser};
use crate::signals::Signals;
use crate::terminal::print;

/// The subjects that are begun for each job. A compiler that hangs on one then holds up only the printing of the others.
const LOOK_AHEAD: usize = 64;

#[derive(clap::Args)]
pub(super) struct TryFlags {
    /// Builds at once
    #[arg(long, value_name = "N", default_value_t = cores(), value_parser = jobs_parser())]
    pub(super) jobs: usize,
    /// Print one JSON value
    #[arg(long)]
    pub(super) json: bool,
}

impl TryFlags {
    /// Keeps the subjects' order. Without `--json`, the `text` of a result is printed as soon as it is whole.
    /// Also returns the toolchains that could not be used.
    pub(super) async fn try_each<Subject, Tried>(
        &self,
        toolchains: &ToolchainChoice,
        needed: impl Iterator<Item = (Language, Model)>,
        subjects: impl IntoIterator<Item = Subject>,
        try_one: impl AsyncFn(Subject, &[Variant], &Executor) -> Tried,
        text: impl Fn(&Tried) -> Option<String>,
    ) -> Result<(Vec<Tried>, Vec<Unusable>)> {
        let (languages, models): (BTreeSet<_>, BTreeSet<_>) = needed.unzip();
        let work = async {
            let Survey { variants, unusable, .. } = test_toolchains(
                toolchains,
                &Vec::from_iter(languages),
                &Vec::from_iter(models),
                WorkFlags { time: None, jobs: self.jobs },
            )
            .await?;
            let executor = Executor::new(self.jobs);
            let pending = stream::iter(subjects).map(|subject| try_one(subject, &variants, &executor));
            let (mut pending, mut results) = (pin!(pending.buffered(self.jobs * LOOK_AHEAD)), Vec::new());
            while let Some(tried) = pending.next().await {
                if let Some(text) = text(&tried).filter(|_| !self.json) {
                    print(&text)?;
                }
                results.push(tried);
            }
            Ok((results, unusable))
        };
        Signals::catch()?.guard(work).await
    }
}
