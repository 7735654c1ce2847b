//! `offuzz recheck`.

mod junit;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use futures_util::future::join_all;
use offuzz_oracle::Category;
use offuzz_runner::{Executor, Unusable, Variant};
use offuzz_triage::{Fate, Recheck, Rechecked, Review, ReviewState, Signature};
use serde::Serialize;
use serde_json::json;
use strum::VariantArray;

use super::trying::TryFlags;
use crate::terminal::{Tone, print, print_json};
use offuzz_campaign::store::{Damage, check_writable, finding_folders, readable, write_whole};
use offuzz_campaign::text::{counted, indented, joined};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A campaign, a folder of findings, or one finding
    dir: PathBuf,
    /// Also write the results as JUnit XML, a suite for each toolchain
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    trying: TryFlags,
    #[command(flatten)]
    toolchains: crate::options::ToolchainFlags,
}

struct Subject {
    folder: PathBuf,
    recheck: Recheck,
    review: Review,
}

#[derive(Serialize)]
struct Entry {
    signature: Signature,
    title: String,
    category: Category,
    folder: String,
    /// The worst of its results.
    state: Fate,
    /// Why there are no results.
    reason: Option<String>,
    results: Vec<Rechecked>,
}

pub(crate) async fn recheck(args: Args) -> Result<ExitCode> {
    let (mut subjects, mut damaged) = (Vec::new(), Vec::new());
    for folder in finding_folders(&args.dir, "name")? {
        let review = readable([Review::read(&folder)], &mut damaged).pop().unwrap_or_default();
        let recheck = readable([Recheck::read(&folder)], &mut damaged).pop();
        subjects.extend(recheck.map(|recheck| Subject { folder, recheck, review }));
    }
    damaged.iter().for_each(Damage::warn);
    // The work may take an hour, so a wrong path is refused first.
    let unwritable = |path: &Path| format!("cannot write to {}; give --junit another file", path.display());
    if let Some(path) = &args.junit {
        check_writable(path).with_context(|| unwritable(path))?;
    }

    let toolchains = args.toolchains.choice();
    let needed = subjects.iter().map(|it| (it.recheck.finding.language(), it.recheck.finding.model()));
    let text = |entry: &Entry| Some(entry.text());
    let (entries, mut broken) =
        args.trying.try_each(&toolchains, needed, &subjects, Subject::try_on, text).await?;
    // Discovery tries much that nobody meant to use.
    let is_missed = |unusable: &Unusable, (subject, entry): (&Subject, &Entry)| {
        let could_serve = subject.recheck.finding.language() == unusable.language && !subject.is_dismissed();
        could_serve && (toolchains.are_chosen() || entry.state == Fate::Untried)
    };
    broken.retain(|unusable| subjects.iter().zip(&entries).any(|pair| is_missed(unusable, pair)));
    if let Some(path) = &args.junit {
        write_whole(path, &junit::text(&entries, &damaged, &broken)?).with_context(|| unwritable(path))?;
    }
    let counts = states(entries.iter());
    let by_category: BTreeMap<_, _> = (entries.iter().map(|entry| entry.category))
        .map(|category| (category, states(entries.iter().filter(|entry| entry.category == category))))
        .collect();
    let mut by_toolchain = BTreeMap::<_, BTreeMap<_, _>>::new();
    for Rechecked { toolchain, state, .. } in entries.iter().flat_map(|entry| &entry.results) {
        let counts = by_toolchain.entry(toolchain).or_insert_with(|| states([].iter()));
        *counts.entry(*state).or_default() += 1;
    }
    if args.trying.json {
        print_json(
            &json!({"states": counts, "by_category": by_category, "by_toolchain": by_toolchain, "findings": entries, "damaged": damaged}),
        )?;
    } else {
        let categories =
            by_category.iter().map(|(category, counts)| indented(&line(counts, &category.to_string())));
        let toolchains =
            by_toolchain.iter().map(|(name, counts)| format!("On {name}, {}", line(counts, "finding")));
        print(&joined(toolchains.chain([line(&counts, "finding")]).chain(categories), "\n"))?;
    }
    ensure!(
        damaged.is_empty(),
        "the recheck is incomplete, as it could not read {}; mend that, or move the finding away",
        joined(damaged.iter().map(|damage| &damage.path), ", ")
    );
    ensure!(
        subjects.iter().all(Subject::is_dismissed) || counts[&Fate::Untried] < entries.len(),
        "no finding could be tried here; give --config a toolchain of the family and device that showed them"
    );
    let has_failed = counts[&Fate::Changed] + counts[&Fate::StillFailing] > 0;
    let hindered = entries.iter().flat_map(|entry| &entry.results).filter(|result| result.is_hindered);
    let at_fault =
        BTreeSet::from_iter(hindered.map(|it| &it.toolchain).chain(broken.iter().map(|it| &it.toolchain)));
    ensure!(
        has_failed || at_fault.is_empty(),
        "the recheck is incomplete, as {} did not work; mend that, or name the others with --toolchain",
        joined(at_fault, ", ")
    );
    Ok(ExitCode::from(u8::from(has_failed)))
}

fn states<'a>(entries: impl Iterator<Item = &'a Entry> + Clone) -> BTreeMap<Fate, usize> {
    let count = |&fate: &Fate| (fate, entries.clone().filter(|entry| entry.state == fate).count());
    Fate::VARIANTS.iter().map(count).collect()
}

fn line(states: &BTreeMap<Fate, usize>, noun: &str) -> String {
    let counts = states.iter().rev().map(|(&fate, count)| format!("{count} {}", words(fate)));
    format!("{}: {}.", counted(states.values().sum::<usize>() as u64, noun), joined(counts, ", "))
}

impl Subject {
    fn is_dismissed(&self) -> bool {
        self.review.state == ReviewState::NotABug
    }

    async fn try_on(&self, variants: &[Variant], executor: &Executor) -> Entry {
        let Subject { folder, recheck, .. } = self;
        let (variants, reason) = match self.is_dismissed() {
            true => (Vec::new(), "it is marked not-a-bug".into()),
            false => (recheck.variants(variants), recheck.needs()),
        };
        let results = join_all(variants.iter().map(|variant| recheck.on(variant, executor))).await;
        Entry {
            signature: recheck.finding.signature.clone(),
            title: recheck.finding.title.clone(),
            category: recheck.finding.verdict.category(),
            folder: folder.display().to_string(),
            state: results.iter().map(|result| result.state).max().unwrap_or(Fate::Untried),
            reason: results.is_empty().then_some(reason),
            results,
        }
    }
}

impl Entry {
    fn text(&self) -> String {
        let results = self.results.iter().map(|Rechecked { toolchain, state, detail, .. }| {
            format!("{toolchain}: {} ({detail})", words(*state))
        });
        let lines = joined([self.title.clone()].into_iter().chain(self.reason.clone()).chain(results), "\n");
        let state = match self.state {
            Fate::Untried => words(self.state),
            Fate::Fixed => Tone::Good.paint(words(self.state)),
            Fate::Changed => Tone::Doubtful.paint(words(self.state)),
            Fate::StillFailing => Tone::Bad.paint(words(self.state)),
        };
        format!("{state}: {}\n{}\n", self.folder, indented(&lines))
    }
}

fn words(fate: Fate) -> String {
    fate.to_string().replace('_', " ")
}
