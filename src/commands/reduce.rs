//! `offuzz reduce`.

use std::cell::Cell;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use offuzz_campaign::ToolchainChoice;
use offuzz_campaign::store::{check_writable, write_whole};
use offuzz_campaign::terminal::note;
use offuzz_campaign::text::{counted, duration, indented, quoted};
use offuzz_runner::{Executor, OptLevel};
use offuzz_triage::{Cvise, Export, GivenProgram, Interestingness, ReducedProgram, ask_reducer};

use super::toolchains::test_toolchains;
use crate::options::{PreprocessorFlags, VersionFlags, WorkFlags, level};
use crate::signals::Signals;
use crate::terminal::print;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The failing program, in C, C++ or Fortran. It is never changed
    file: PathBuf,
    /// The toolchain that it fails on
    #[arg(long, value_name = "NAME")]
    toolchain: String,
    /// Where the smaller program goes. It always holds the smallest so far
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Toolchains that get it right [default: any]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    witness: Vec<String>,
    /// The optimisation level that it fails at [default: O2]
    #[arg(long, value_name = "LEVEL", allow_hyphen_values = true, value_parser = level)]
    opt: Option<OptLevel>,
    #[command(flatten)]
    version: VersionFlags,
    #[command(flatten)]
    preprocessor: PreprocessorFlags,
    /// Toolchains, in place of those found on PATH [default: ./offuzz.toml, if it exists]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    work: WorkFlags,
}

/// What C-Vise's test script runs.
#[derive(clap::Args)]
pub(crate) struct TestArgs {
    folder: PathBuf,
}

pub(crate) fn test(args: TestArgs) -> Result<ExitCode> {
    Ok(ExitCode::from(u8::from(!ask_reducer(&args.folder)?)))
}

pub(crate) async fn reduce(args: Args) -> Result<()> {
    let (started, mut signals) = (Instant::now(), Signals::catch()?);
    let mut program = GivenProgram::read(&args.file)?;
    (program.version, program.level) = (args.version.given().or(program.version), args.opt.or(program.level));
    let identity = |path: &Path| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
    ensure!(
        identity(&args.out) != identity(&args.file),
        "--out names the program itself, which is never changed; give another file"
    );
    let unwritable = || format!("cannot write to {}; give --out another file", args.out.display());
    check_writable(&args.out).with_context(unwritable)?;
    let flags = args.preprocessor.words()?;
    Cvise::is_installed()?;

    let only = if args.witness.is_empty() {
        Vec::new()
    } else {
        [&args.witness[..], std::slice::from_ref(&args.toolchain)].concat()
    };
    let toolchains = ToolchainChoice { config: args.config.clone(), toolchain: only };
    let variants = signals
        .guard(test_toolchains(&toolchains, &[program.language], &[program.model()], args.work))
        .await?
        .variants;
    let (failing, others): (Vec<_>, Vec<_>) =
        variants.into_iter().partition(|variant| variant.toolchain == args.toolchain);
    let failing = failing.first().with_context(|| {
        format!(
            "no usable toolchain for {} is named `{}`; choose from those above",
            program.language, args.toolchain
        )
    })?;
    let executor = Executor::new(args.work.jobs);
    let test = async { Ok(Interestingness::new(&program, failing, &others, &flags, &executor).await?) };
    let test = signals.guard(test).await.with_context(|| format!("cannot reduce {}", args.file.display()))?;
    note(&format!("Each smaller program must keep:\n{}", indented(&test.conditions().join("\n"))));

    let last_note = Cell::new(started);
    let on_progress = |reduced: &ReducedProgram, candidates: usize| {
        // The last write, below, tells of a failure.
        write_whole(&args.out, &reduced.export(Export::Source)).ok();
        if last_note.get().elapsed() >= PROGRESS_INTERVAL {
            last_note.set(Instant::now());
            let (lines, time) =
                (counted(reduced.lines() as u64, "line"), duration(started.elapsed().as_secs_f64()));
            note(&format!("{lines} after {} and {time}", counted(candidates as u64, "candidate")));
        }
    };
    let cvise = Cvise::new(&test, args.work.jobs, &on_progress);
    let left = args.work.time.map_or(Duration::MAX, |time| time.saturating_sub(started.elapsed()));
    let ending = tokio::select! {
        done = tokio::time::timeout(left, cvise.run()) => done.map_or(Ok(" The time ran out."), |done| done.map(|()| ""))?,
        () = signals.received() => " It was interrupted.",
    };
    let reduced =
        cvise.best().context("it stopped before the first candidate was tried; give more --time")?;
    write_whole(&args.out, &reduced.export(Export::Source)).with_context(unwritable)?;
    print(&format!(
        "Reduced {} to {}, below a comment that tells the failure.{ending}\nRead it, and make a ticket with `offuzz export {} --as gcc` or `--as llvm`.",
        counted(test.source().lines().count() as u64, "line"),
        reduced.lines(),
        quoted(&args.out)
    ))
}
