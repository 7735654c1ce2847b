//! Flags that several commands share.

mod models;
mod selection;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use clap::builder::RangedU64ValueParser;
use offuzz_campaign::{StoredFinding, ToolchainChoice, Worker};
use offuzz_grammar::{Model, Version};
use offuzz_seeding::BuildFlags;
use offuzz_triage::{Draft, KnownFinding};

use offuzz_campaign::scheduler::rank_and_tasks;
use offuzz_campaign::store::drafts_at;
use offuzz_campaign::text::joined;
pub(crate) use selection::CaseFlags;

const MOST_JOBS: u64 = 4096;
const MOST_WORKERS: i64 = 100_000;

#[derive(Args, Clone, Copy)]
pub(crate) struct WorkFlags {
    /// Stop after this long, such as 90s, 10m or 2h
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub(crate) time: Option<Duration>,
    /// Builds at once
    #[arg(long, value_name = "N", default_value_t = cores(), value_parser = jobs_parser())]
    pub(crate) jobs: usize,
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Several workers on one campaign")]
pub(crate) struct WorkerFlags {
    /// This worker's number, from 0 [default: that of srun or flux run, else 0]
    #[arg(long, value_name = "R", requires = "workers")]
    rank: Option<u32>,
    /// How many workers share the campaign's folder, as a rule one on each node
    #[arg(long, value_name = "N", requires = "rank", value_parser = clap::value_parser!(u32).range(1..=MOST_WORKERS))]
    workers: Option<u32>,
}

#[derive(Args)]
#[command(next_help_heading = "Triage")]
pub(crate) struct TriageFlags {
    /// A campaign, a folder of findings or one finding. These are not drafted again, and cases avoid
    /// their triggers
    #[arg(long, value_name = "PATH")]
    known: Vec<PathBuf>,
    /// Do not use the findings that offuzz ships with
    #[arg(long)]
    pub(crate) fresh: bool,
    /// The time limit of one reduction
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = humantime::parse_duration)]
    pub(crate) reduce_time: Duration,
}

#[derive(Args)]
#[command(next_help_heading = "Which toolchains")]
pub(crate) struct ToolchainFlags {
    /// Toolchains, in place of those found on PATH [default: ./offuzz.toml, if it exists]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Only these
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    toolchain: Vec<String>,
}

#[derive(Args)]
pub(crate) struct KnownFlags {
    /// More findings than those that offuzz ships with: a campaign, a folder of findings or one finding
    #[arg(long, value_name = "PATH")]
    pub(crate) known: Vec<PathBuf>,
}

#[derive(Args)]
pub(crate) struct PreprocessorFlags {
    /// Look for headers and modules in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    define: Vec<String>,
}

#[derive(Args)]
pub(crate) struct VersionFlags {
    /// Build as this OpenMP version [default: that of the `openmp:` header, or the nearest to 5.2]
    #[arg(long, value_name = "VERSION", value_parser = one_of(Model::OpenMp.versions()))]
    openmp: Option<Version>,
    /// Build as this OpenACC version, and not as OpenMP [default: that of the `openacc:` header]
    #[arg(long, value_name = "VERSION", conflicts_with = "openmp", value_parser = one_of(Model::OpenAcc.versions()))]
    openacc: Option<Version>,
}

impl VersionFlags {
    pub(crate) fn given(&self) -> Option<Version> {
        self.openmp.or(self.openacc)
    }
}

impl KnownFlags {
    pub(crate) fn findings(&self) -> Result<Vec<KnownFinding>> {
        Ok(StoredFinding::all(&self.known, true)?.into_iter().map(|stored| stored.known).collect())
    }
}

impl PreprocessorFlags {
    /// For a compiler that runs in another folder.
    pub(crate) fn words(&self) -> Result<Vec<String>> {
        let mut words = Vec::new();
        for folder in &self.include {
            ensure!(folder.is_dir(), "-I names {}, which is no folder", folder.display());
            words.push(format!("-I{}", std::path::absolute(folder)?.display()));
        }
        Ok(words.into_iter().chain(self.define.iter().map(|definition| format!("-D{definition}"))).collect())
    }

    /// `None` if there are none.
    pub(crate) fn build_flags(&self) -> Result<Option<BuildFlags>> {
        let words = self.words()?;
        Ok((!words.is_empty()).then(|| BuildFlags::among(&words, Path::new(""))))
    }
}

impl WorkerFlags {
    pub(crate) fn worker(self) -> Result<Worker> {
        let given = self.rank.zip(self.workers);
        let (rank, count) = if given.is_some() { given } else { rank_and_tasks()? }.unwrap_or((0, 1));
        ensure!(
            rank < count,
            "ranks count from 0, so with --workers {count} the highest --rank is {}",
            count - 1
        );
        Ok(Worker { rank, count })
    }
}

impl TriageFlags {
    pub(crate) fn known_drafts(&self) -> Result<Vec<Draft>> {
        Ok(self.known.iter().map(|path| drafts_at(path)).collect::<Result<Vec<_>>>()?.concat())
    }
}

impl ToolchainFlags {
    pub(crate) fn choice(&self) -> ToolchainChoice {
        ToolchainChoice { config: self.config.clone(), toolchain: self.toolchain.clone() }
    }
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

pub(crate) fn jobs_parser() -> RangedU64ValueParser<usize> {
    (1..=MOST_JOBS).into()
}

pub(crate) fn one_of<T: Copy + ToString>(
    choices: &'static [T],
) -> impl Fn(&str) -> Result<T, String> + Clone {
    move |word| {
        let chosen = choices.iter().find(|choice| choice.to_string().eq_ignore_ascii_case(word));
        chosen.copied().ok_or_else(|| format!("choose from {}", joined(choices.iter().copied(), ", ")))
    }
}

pub(crate) fn level(word: &str) -> Result<offuzz_runner::OptLevel, String> {
    one_of(strum::VariantArray::VARIANTS)(&format!("-O{}", word.trim_start_matches(['-', 'O', 'o'])))
}
