//! `offuzz compare`.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use offuzz_campaign::store::{Damage, readable, write_whole};
use offuzz_campaign::terminal::note;
use offuzz_campaign::{StoredFinding, ToolchainChoice};
use offuzz_report::Comparison;
use offuzz_runner::{Executor, Variant};
use offuzz_triage::{Compared, KnownVersions, Recheck};

use super::trying::TryFlags;
use crate::options::KnownFlags;
use crate::terminal::{print, print_json};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The toolchain that you have
    old: String,
    /// The toolchain that is to take its place
    new: String,
    /// A campaign, a folder of findings or one finding, in place of the findings that offuzz ships with
    dir: Option<PathBuf>,
    #[command(flatten)]
    known: KnownFlags,
    /// Toolchains, in place of those found on PATH [default: ./offuzz.toml, if it exists]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    trying: TryFlags,
    /// First run a campaign on both for this long, and compare its findings too
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration, help_heading = "New cases")]
    time: Option<Duration>,
    /// Steer that campaign, as for `offuzz run`. May be repeated
    #[arg(long, value_name = "PATH", requires = "time", help_heading = "New cases")]
    seeds: Vec<PathBuf>,
    /// That campaign's folder: a new or empty one, or one to go on with [default: compare-OLD-NEW]
    #[arg(long, value_name = "DIR", requires = "time", help_heading = "New cases")]
    out: Option<PathBuf>,
}

pub(crate) async fn compare(args: Args) -> Result<ExitCode> {
    ensure!(
        args.old != args.new,
        "OLD and NEW are one toolchain; name two of those that `offuzz toolchains` lists"
    );
    let names = [args.old.clone(), args.new.clone()];
    let toolchains = ToolchainChoice { config: args.config.clone(), toolchain: names.to_vec() };
    let mut paths = Vec::from_iter(args.dir.iter().chain(&args.known.known).cloned());
    let mut findings = StoredFinding::all(&paths, args.dir.is_none())?;
    if let Some(time) = args.time {
        paths.push(args.look_for_more(time, &paths).await?);
        findings = StoredFinding::all(&paths, args.dir.is_none())?;
    }
    let mut damaged = Vec::new();
    findings.retain(|stored| stored.known.is_of_compiler());
    let subjects = readable(
        findings.iter().map(|stored| stored.recheck().map(|recheck| (stored, recheck))),
        &mut damaged,
    );
    damaged.iter().for_each(Damage::warn);
    ensure!(!subjects.is_empty(), "there is no finding to compare them on; leave DIR out, or give --time");

    let try_one =
        async |(stored, recheck): &(&StoredFinding, Recheck), variants: &[Variant], executor: &Executor| {
            let of = |name| {
                variants.iter().find(|it| {
                    it.toolchain == name && it.is_for(recheck.finding.language(), recheck.finding.model())
                })
            };
            let compared = recheck.compare(of(&*args.old), of(&*args.new), executor).await;
            if let Some(Err(error)) = stored.folder().map(|folder| record(folder, &compared)) {
                note(&format!("warning: the result is not stored for tickets: {error:#}"));
            }
            compared
        };
    let needed = subjects.iter().map(|(_, recheck)| (recheck.finding.language(), recheck.finding.model()));
    let (compared, _) = args.trying.try_each(&toolchains, needed, &subjects, try_one, |_| None).await?;
    let comparison = Comparison::new(names, compared);
    if args.trying.json {
        print_json(&comparison)?
    } else {
        print(&comparison.text())?
    }
    ensure!(comparison.has_tried_any(), "no finding could be tried on both; see `offuzz toolchains`");
    Ok(ExitCode::from(u8::from(!comparison.regressions.is_empty())))
}

fn record(folder: &std::path::Path, compared: &Compared) -> Result<()> {
    let mut versions = KnownVersions::read(folder)?;
    versions.add(compared);
    if versions.known_to_fail.is_empty() {
        return Ok(());
    }
    let path = KnownVersions::path_in(folder);
    write_whole(&path, &(serde_json::to_string_pretty(&versions)? + "\n"))
        .with_context(|| format!("cannot write to {}", path.display()))
}

impl Args {
    /// Returns the campaign's folder. It is a process of its own, so that its summary stays off the page.
    async fn look_for_more(&self, time: Duration, known: &[PathBuf]) -> Result<PathBuf> {
        let out = self.out.clone().unwrap_or_else(|| format!("compare-{}-{}", self.old, self.new).into());
        let mut run = tokio::process::Command::new(std::env::current_exe()?);
        run.args([
            "run",
            &format!("--toolchain={},{}", self.old, self.new),
            &format!("--jobs={}", self.trying.jobs),
        ]);
        run.arg(format!("--time={}", humantime::format_duration(time)));
        for (flag, paths) in [
            ("--out=", &[out.clone()][..]),
            ("--config=", self.config.as_slice()),
            ("--seeds=", &self.seeds),
            ("--known=", known),
        ] {
            run.args(
                paths.iter().map(|path| {
                    [flag.as_ref(), path.as_os_str()].into_iter().collect::<std::ffi::OsString>()
                }),
            );
        }
        let status = crate::signals::Signals::catch()?
            .guard(async { Ok(run.stdout(io::stderr()).kill_on_drop(true).status().await?) })
            .await?;
        ensure!(status.success(), "the campaign for new cases has stopped, as it says above");
        Ok(out)
    }
}
