//! `offuzz triage`.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Context, Result};

use super::toolchains::test_toolchains;
use crate::display::Terminal;
use crate::options::{ToolchainFlags, TriageFlags, WorkFlags, WorkerFlags};
use crate::signals::Signals;
use crate::terminal::print_summary;
use offuzz_campaign::scheduler::within_allocation;
use offuzz_campaign::store::{Folder, Store};
use offuzz_campaign::{Plan, TriagePlan};
use offuzz_report::Summary;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The campaign's folder
    dir: PathBuf,
    #[command(flatten)]
    work: WorkFlags,
    #[command(flatten)]
    triage: TriageFlags,
    #[command(flatten)]
    toolchains: ToolchainFlags,
    #[command(flatten)]
    worker: WorkerFlags,
}

pub(crate) async fn triage(mut args: Args) -> Result<()> {
    args.work.time = within_allocation(args.work.time);
    let (started, WorkFlags { time, jobs }) = (Instant::now(), args.work);
    let mut signals = Signals::catch()?;
    let known = args.triage.known_drafts()?;
    let store = signals.guard(Store::claim(Folder::of_campaign(args.dir)?, args.worker.worker()?)).await?;
    let selection = store.folder().selection()?.context("the campaign has gone")?;
    let toolchains = args.toolchains.choice().or(store.folder().tally()?.toolchain_flags);

    let variants = signals
        .guard(test_toolchains(&toolchains, &selection.languages(), &selection.models(), args.work))
        .await?
        .variants;
    store.carry_in(&known)?;
    let triage = Some(TriagePlan { largest_share: 1.0, reduce_time: args.triage.reduce_time });
    let plan = Plan { started, time, jobs, fuzzing: None, triage, uses_shipped_findings: !args.triage.fresh };
    let (store, display) = (Rc::new(store), Box::new(Terminal::new(plan)?));
    let tally =
        offuzz_campaign::run(&store, &selection, &toolchains, variants, plan, display, signals.received())
            .await?;
    print_summary(&Summary::new(&tally, store.folder())?)
}
