//! `offuzz toolchains`.

use std::io;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures_util::future::join_all;
use offuzz_campaign::ToolchainChoice;
use offuzz_grammar::{Language, Model};
use offuzz_runner::{Survey, Variant};
use strum::VariantArray;
use tokio::time::timeout;

use crate::display;
use crate::options::{ToolchainFlags, WorkFlags, cores, jobs_parser, one_of};
use crate::signals::Signals;
use crate::terminal::{print, print_json};
use offuzz_campaign::terminal::{note, width_of};
use offuzz_campaign::text::{joined, table_within, wrapped};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Builds at once
    #[arg(long, value_name = "N", default_value_t = cores(), value_parser = jobs_parser())]
    jobs: usize,
    /// Only these directive models: openmp, openacc
    #[arg(long, value_name = "MODEL,...", value_delimiter = ',', value_parser = one_of(Model::VARIANTS))]
    model: Vec<Model>,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    toolchains: ToolchainFlags,
}

pub(crate) async fn list(args: Args) -> Result<()> {
    let with_libraries = async {
        let mut survey = args.toolchains.choice().survey(&[], &args.model, args.jobs).await?;
        survey.notices.extend(library_notices(&survey.variants).await);
        Ok(survey)
    };
    let survey = Signals::catch()?.guard(with_libraries).await?;
    if args.json {
        print_json(&survey)?;
    } else if !survey.variants.is_empty() {
        let skipped = survey.skipped.iter();
        let skipped = skipped.map(|skipped| format!("Skipped {}: {}", skipped.toolchain, skipped.reason));
        print(&joined(
            [describe(&survey, width_of(io::stdout()).unwrap_or(usize::MAX))].into_iter().chain(skipped),
            "\n",
        ))?;
    }
    warn(&survey);
    require_openacc(&survey, &args.model)?;
    require_usable(&survey)
}

/// A survey that work can start from.
pub(super) async fn test_toolchains(
    toolchains: &ToolchainChoice,
    languages: &[Language],
    models: &[Model],
    work: WorkFlags,
) -> Result<Survey> {
    note("Testing the toolchains with a test program each");
    let late =
        "the time ran out while the toolchains were tested; give more --time, or name fewer with --toolchain";
    let survey = timeout(work.time.unwrap_or(Duration::MAX), toolchains.survey(languages, models, work.jobs))
        .await
        .ok()
        .context(late)??;
    if !survey.variants.is_empty() {
        note(&describe(&survey, display::width()));
    }
    warn(&survey);
    require_openacc(&survey, models)?;
    let lacks_language = !languages.is_empty() && survey.variants.is_empty() && survey.unusable.is_empty();
    ensure!(
        !lacks_language,
        "no usable toolchain has a compiler for {}; see `offuzz toolchains`, or choose other programs or another --lang",
        joined(languages, ", ")
    );
    require_usable(&survey)?;
    survey.refusal.clone().map_or(Ok(survey), |reason| bail!(reason))
}

pub(super) async fn library_notices(variants: &[Variant]) -> Vec<String> {
    join_all(variants.iter().map(Variant::library_notice)).await.into_iter().flatten().collect()
}

pub(super) fn warn(survey: &Survey) {
    for notice in &survey.notices {
        note(&wrapped(&format!("Warning: {}", notice.replace('\n', "\n    ")), display::width()));
    }
}

/// For a survey in these models.
fn require_openacc(survey: &Survey, models: &[Model]) -> Result<()> {
    ensure!(
        models != [Model::OpenAcc] || !survey.variants.is_empty() || !survey.unusable.is_empty(),
        "none of these toolchains has OpenACC in the languages asked for; choose one of GCC, NVHPC or CCE, or give \
         yours the key `openacc` in offuzz.toml"
    );
    Ok(())
}

fn require_usable(survey: &Survey) -> Result<()> {
    if survey.variants.is_empty() {
        let advice =
            "To add one, install GCC, LLVM or ifx with OpenMP offloading and put it on PATH, or describe \
                      yours in the offuzz.toml that `offuzz init` writes"
                .to_owned();
        let lines =
            ["there is no usable compiler".to_owned()].into_iter().chain(unusable(survey)).chain([advice]);
        bail!(joined(lines, "\n"));
    }
    Ok(())
}

/// The variants, the GPUs, and what is wrong with the other toolchains.
fn describe(survey: &Survey, width: usize) -> String {
    let heads = ["TOOLCHAIN", "LANGUAGE", "MODEL", "PLACEMENT", "MEMORY", "VERSIONS", "COMPILER"];
    let gpus = survey.gpus.iter().map(|gpu| format!("GPU: {} ({})", gpu.name, gpu.arch));
    let variants = table_within(width, heads, survey.variants.iter().map(row));
    joined([variants].into_iter().chain(gpus).chain(unusable(survey).map(|text| wrapped(&text, width))), "\n")
}

fn row(variant: &Variant) -> [String; 7] {
    [
        variant.toolchain.clone(),
        variant.language.to_string(),
        variant.model().to_string(),
        variant.placement.to_string(),
        variant.memory.to_string(),
        joined(variant.versions.keys(), ","),
        variant.compiler.clone(),
    ]
}

fn unusable(survey: &Survey) -> impl Iterator<Item = String> {
    survey.unusable.iter().map(|unusable| {
        let reason = unusable.reason.replace('\n', "\n    ");
        format!("Cannot use {}: {reason}", unusable.name())
    })
}
