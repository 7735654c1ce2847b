//! `offuzz run`.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use clap::builder::RangedU64ValueParser;

use super::toolchains::{library_notices, test_toolchains};
use crate::display::Terminal;
use crate::options::{CaseFlags, ToolchainFlags, TriageFlags, WorkFlags, WorkerFlags};
use crate::signals::Signals;
use crate::terminal::print_summary;
use offuzz_campaign::scheduler::within_allocation;
use offuzz_campaign::store::{Folder, Store};
use offuzz_campaign::terminal::note;
use offuzz_campaign::{FuzzingPlan, Plan, Selection, TriagePlan};
use offuzz_report::Summary;

const LARGEST_BATCH: u64 = 1024;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The campaign's folder: a new or empty one, or one to go on with
    #[arg(long, value_name = "DIR", default_value = "campaign")]
    out: PathBuf,
    /// Stop when the campaign has finished this many cases, earlier runs included
    #[arg(long, value_name = "N")]
    cases: Option<u64>,
    #[command(flatten)]
    work: WorkFlags,
    /// Cases a build [default: follows each variant's costs]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::from(1..=LARGEST_BATCH))]
    batch: Option<usize>,
    #[command(flatten)]
    selection: CaseFlags,
    #[command(flatten)]
    toolchains: ToolchainFlags,
    #[command(flatten)]
    worker: WorkerFlags,
    #[command(flatten)]
    triage: TriageFlags,
    /// The most of --jobs and of the GPUs that triage takes while there are cases to try. Up to that, its share of --jobs follows its backlog
    #[arg(long, value_name = "PERCENT", default_value = "75", value_parser = percent)]
    triage_share: f64,
    /// Store failures, and leave them for `offuzz triage`
    #[arg(long, conflicts_with_all = ["triage_share", "reduce_time"])]
    no_triage: bool,
}

pub(crate) async fn run(mut args: Args) -> Result<()> {
    args.work.time = within_allocation(args.work.time);
    let (started, WorkFlags { time, jobs }) = (Instant::now(), args.work);
    let mut signals = Signals::catch()?;

    // Testing toolchains takes a while, so whatever else is wrong is said first.
    if !Folder::new(args.out.clone()).is_campaign() {
        args.selection.select_freely()?.request()?;
    }
    let known = args.triage.known_drafts()?;
    let store = signals.guard(Store::claim(Folder::new(args.out.clone()), args.worker.worker()?)).await?;
    let stored = store.folder().selection()?;
    if let Some(stored) = &stored {
        args.selection.agree_with(stored, &args.out)?;
    }

    let toolchains = args.toolchains.choice();
    let languages = stored.as_ref().map_or_else(|| args.selection.languages(), Selection::languages);
    let models = stored.as_ref().map_or_else(|| args.selection.models(), |stored| Ok(stored.models()))?;
    let variants =
        signals.guard(test_toolchains(&toolchains, &languages, &models, args.work)).await?.variants;
    for notice in signals.guard(async { Ok(library_notices(&variants).await) }).await? {
        note(&format!("Warning: {notice}"));
    }
    let selection = match stored {
        Some(stored) => stored,
        None => args.selection.select(|language, model| {
            let fitting = variants.iter().filter(|variant| variant.is_for(language, model));
            fitting.flat_map(|variant| variant.versions.keys()).max().copied()
        })?,
    };
    selection.request()?;
    let selection = signals.guard(store.begin(selection)).await?;
    args.selection.agree_with(&selection, &args.out)?;
    store.carry_in(&known)?;

    let fuzzing = Some(FuzzingPlan { cases: args.cases, batch: args.batch });
    let triage = TriagePlan { largest_share: args.triage_share, reduce_time: args.triage.reduce_time };
    let triage = (!args.no_triage).then_some(triage);
    let plan = Plan { started, time, jobs, fuzzing, triage, uses_shipped_findings: !args.triage.fresh };
    let (store, display) = (Rc::new(store), Box::new(Terminal::new(plan)?));
    let tally =
        offuzz_campaign::run(&store, &selection, &toolchains, variants, plan, display, signals.received())
            .await?;
    print_summary(&Summary::new(&tally, store.folder())?)
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let whole = text.trim_end_matches('%').parse::<u8>().ok().filter(|whole| (1..=100).contains(whole));
    whole
        .map(|whole| f64::from(whole) / 100.0)
        .ok_or("give a whole number from 1 to 100; for none, --no-triage")
}
