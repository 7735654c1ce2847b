//! `offuzz check`.

mod junit;
mod results;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use futures_util::future::join_all;
use offuzz_campaign::store::{check_writable, write_whole};
use offuzz_campaign::terminal::note;
use offuzz_campaign::text::counted;
use offuzz_runner::{Executor, OptLevel, Variant};
use offuzz_seeding::{BuildFlags, Sources};
use offuzz_triage::{Checked, GivenProgram, KnownFinding, Suite, programs_in};
use regex::Regex;
use serde_json::json;
use strum::VariantArray;

use super::trying::TryFlags;
use crate::options::{KnownFlags, PreprocessorFlags, ToolchainFlags, VersionFlags, level};
use crate::terminal::{print, print_json};
use results::ProgramResults;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Programs in C, C++ or Fortran: each a file, a folder with a build.sh, or a folder of such programs
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Optimisation levels, such as O0,O3 [default: O2, or that of an exported finding]
    #[arg(long, value_name = "LEVEL,...", value_delimiter = ',', allow_hyphen_values = true, value_parser = level)]
    opt: Vec<OptLevel>,
    #[command(flatten)]
    version: VersionFlags,
    #[command(flatten)]
    preprocessor: PreprocessorFlags,
    #[command(flatten)]
    known: KnownFlags,
    /// Also write the results as JUnit XML, a suite for each toolchain
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    trying: TryFlags,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    toolchains: ToolchainFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "What a test prints")]
struct SuiteFlags {
    /// A test fails unless it prints a line that matches this
    #[arg(long, value_name = "REGEX")]
    pass_pattern: Option<Regex>,
    /// A test that prints such a line, or exits with 77, is skipped [default: test skipped]
    #[arg(long, value_name = "REGEX")]
    skip_pattern: Option<Regex>,
    /// A test that prints such a line has run on the host [default: test passed on the host]
    #[arg(long, value_name = "REGEX")]
    host_pattern: Option<Regex>,
}

/// What every program is tried with.
struct Setting<'a> {
    levels: &'a [OptLevel],
    flags: Vec<String>,
    known: Vec<KnownFinding>,
}

pub(crate) async fn check(args: Args) -> Result<ExitCode> {
    let programs = args.programs()?;
    let setting =
        Setting { levels: &args.opt, flags: args.preprocessor.words()?, known: args.known.findings()? };
    let unwritable = |path: &Path| format!("cannot write to {}; give --junit another file", path.display());
    if let Some(path) = &args.junit {
        check_writable(path).with_context(|| unwritable(path))?;
    }
    let try_one =
        async |(file, program): &(PathBuf, GivenProgram), variants: &[Variant], executor: &Executor| {
            setting.try_program(file, program, variants, executor).await
        };
    // The table at the end has all that there is to say of the others.
    let text = |results: &ProgramResults| {
        (programs.len() == 1 || results.needs_details()).then(|| results.text() + "\n")
    };
    let needed = programs.iter().map(|(_, program)| (program.language, program.model()));
    let (all_results, _) =
        args.trying.try_each(&args.toolchains.choice(), needed, &programs, try_one, text).await?;
    if let Some(path) = &args.junit {
        write_whole(path, &junit::text(&all_results)?).with_context(|| unwritable(path))?;
    }

    let count =
        |holds: fn(&ProgramResults) -> bool| all_results.iter().filter(|results| holds(results)).count();
    let (failed, disagree) = (count(|results| results.failed), count(|results| results.disagree));
    let (skipped, untried) = (count(ProgramResults::is_skipped), count(ProgramResults::is_untried));
    if args.trying.json {
        print_json(
            &json!({"failed": failed, "disagree": disagree, "skipped": skipped, "untried": untried, "programs": all_results}),
        )?;
    } else {
        let table = if all_results.len() > 1 { results::table(&all_results) + "\n\n" } else { String::new() };
        let programs = counted(all_results.len() as u64, "program");
        print(&format!(
            "{table}{programs}: {failed} failed, {disagree} with output that differs, {skipped} skipped, {untried} not tried."
        ))?;
    }
    ensure!(
        untried < all_results.len(),
        "no usable toolchain takes that language and version; see `offuzz toolchains`, or give --openmp or --openacc"
    );
    Ok(ExitCode::from(u8::from(failed > 0)))
}

impl Args {
    /// A file that was only found in a folder does not stop the others.
    fn programs(&self) -> Result<Vec<(PathBuf, GivenProgram)>> {
        let (SuiteFlags { pass_pattern, skip_pattern, host_pattern }, usual) =
            (&self.suite, Suite::default());
        let suite = Suite {
            demands_pass: pass_pattern.is_some(),
            pass: pass_pattern.clone().unwrap_or(usual.pass),
            skip: skip_pattern.clone().unwrap_or(usual.skip),
            host: host_pattern.clone().unwrap_or(usual.host),
        };
        let mut programs = Vec::new();
        for named in &self.files {
            for path in programs_in(named)? {
                match GivenProgram::read(&path) {
                    Ok(mut program) => {
                        (program.version, program.suite) =
                            (self.version.given().or(program.version), suite.clone());
                        programs.push((path, program));
                    }
                    Err(error) if path == *named => return Err(error.into()),
                    Err(error) => note(&format!("warning: {error}")),
                }
            }
        }
        ensure!(!programs.is_empty(), "none of those programs can be read");
        Ok(programs)
    }
}

impl Setting<'_> {
    /// Without levels, at the program's own.
    async fn try_program(
        &self,
        file: &Path,
        program: &GivenProgram,
        variants: &[Variant],
        executor: &Executor,
    ) -> ProgramResults {
        let mut cells: Vec<(&Variant, OptLevel)> = Vec::new();
        for variant in variants.iter().filter(|variant| variant.is_for(program.language, program.model())) {
            let levels = OptLevel::VARIANTS.iter().copied().filter(|level| match self.levels.is_empty() {
                true => *level == program.level_on(variant),
                false => self.levels.contains(level),
            });
            cells.extend(levels.map(|level| (variant, level)));
        }
        let attempt = async |&(variant, level): &(&Variant, OptLevel)| {
            let mut tried = program.try_on(&variant.with_flags(&self.flags), level, executor, 1).await;
            tried.iter_mut().for_each(|checked| program.name_itself_in(checked));
            tried
        };
        let tried = join_all(cells.iter().map(attempt)).await;
        let flags = (!self.flags.is_empty()).then(|| BuildFlags::among(&self.flags, Path::new("")));
        let sources = std::cell::LazyCell::new(|| Sources::read(&[file.into()], flags).ok());
        let known = |variant: &Variant, checked: &Checked| {
            let failure = checked.trial.failure.as_ref()?;
            Some(KnownFinding::explaining(&self.known, failure, variant, sources.as_ref()))
        };
        ProgramResults::new(file, program, cells.iter().map(|cell| cell.0).zip(tried), known)
    }
}
