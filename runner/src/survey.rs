//! From a machine or a configuration file to tested variants.

mod missing_gpus;
mod writing;

use std::path::Path;
use std::{env, fmt};

use futures_util::{StreamExt, stream};
use offuzz_grammar::{Language, Model};
use offuzz_oracle::{Family, Memory, Placement};
use serde::Serialize;
use strum::VariantArray;

use crate::compiler::{Banner, locate};
use crate::config::{self, ConfigError};
use crate::discovery::{self, Candidate, Unusable};
use crate::gpu::{Gpu, Inventory};
use crate::target::builds_for_intel_gpu;
use crate::toolchain::Toolchain;
use crate::variant::Variant;
use crate::{canary, resources, scratch};

#[derive(Clone, Debug, Serialize)]
pub struct Survey {
    pub gpus: Vec<Gpu>,
    pub variants: Vec<Variant>,
    pub unusable: Vec<Unusable>,
    pub skipped: Vec<Skipped>,
    /// What the user should know before relying on the variants.
    pub notices: Vec<String>,
    /// Why no work should start, though there are variants.
    pub refusal: Option<String>,
}

/// A discovered toolchain that is tried only when asked for by name.
#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    pub toolchain: String,
    pub reason: &'static str,
}

#[derive(Debug, thiserror::Error)]
pub enum SurveyError {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error("no toolchain is named `{name}`; {}", Known(known))]
    UnknownToolchain { name: String, known: Vec<String> },
    #[error("cannot make a scratch folder: {0}; set TMPDIR to a writable folder")]
    NoScratch(std::io::Error),
}

struct Known<'a>(&'a [String]);

impl fmt::Display for Known<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            [] => write!(
                out,
                "there is no GCC, LLVM or ifx on PATH; install one, or describe yours in offuzz.toml"
            ),
            names => write!(out, "choose from {}", names.join(", ")),
        }
    }
}

/// Tests the toolchains of `config`, or without one those on `PATH`, `jobs` at a time. If `only` names
/// any, no others are tried, and of each only these languages and models, if there are any.
pub async fn survey(
    config: Option<&Path>,
    only: &[String],
    languages: &[Language],
    models: &[Model],
    jobs: usize,
) -> Result<Survey, SurveyError> {
    scratch::empty().map_err(SurveyError::NoScratch)?;
    let jobs = jobs.max(1);
    let is_tested = |language: &Language| languages.is_empty() || languages.contains(language);
    let tested_models =
        Vec::from_iter(Model::VARIANTS.iter().copied().filter(|it| models.is_empty() || models.contains(it)));
    let wanted = |name: &str| only.is_empty() || only.iter().any(|chosen| chosen == name);
    let mut configured = config.map(|path| config::read(path, wanted)).transpose()?;
    let used = configured.iter_mut().flatten().filter(|toolchain| wanted(&toolchain.name));
    stream::iter(used).for_each_concurrent(jobs, |toolchain| toolchain.setup.carry_out()).await;
    let inventory =
        Inventory::take(&Vec::from_iter(configured.iter().flatten().map(Toolchain::installation))).await;
    let gpus = inventory.gpus.clone();
    let (mut candidates, mut unusable) = match configured {
        Some(toolchains) => {
            let candidates =
                toolchains.into_iter().map(|toolchain| Candidate { toolchain, skipped_because: None });
            (candidates.collect(), Vec::new())
        }
        None => discovery::discover(&gpus, jobs).await,
    };
    require_known(only, candidates.iter().map(|candidate| &candidate.toolchain))?;
    unusable.retain(|unrecognised| {
        wanted(&unrecognised.toolchain)
            && is_tested(&unrecognised.language)
            && tested_models.contains(&unrecognised.model)
    });
    for Candidate { toolchain, .. } in &mut candidates {
        toolchain.setup.set_for_node(&inventory.environment);
        toolchain.add_sibling(languages.contains(&Language::Cxx));
    }

    let mut skipped = Vec::new();
    let mut tests = Vec::new();
    for Candidate { toolchain, skipped_because } in &candidates {
        match *skipped_because {
            _ if !wanted(&toolchain.name) => {}
            Some(reason) if only.is_empty() => {
                skipped.push(Skipped { toolchain: toolchain.name.clone(), reason })
            }
            _ => {
                let languages = toolchain.commands.keys().copied().filter(is_tested);
                for &model in &tested_models {
                    tests.extend(languages.clone().map(|language| (toolchain, language, model)));
                }
            }
        }
    }
    let test = async |(toolchain, language, model): (&Toolchain, Language, Model)| {
        let toolchain = toolchain.narrowed(language, model, models.contains(&model)).await?;
        let tested = test_toolchain(&toolchain, language, model, &gpus).await;
        Some(tested.map_err(|reason| Unusable { toolchain: toolchain.name, language, model, reason }))
    };
    let mut variants = Vec::new();
    let results = stream::iter(tests).map(&test).buffered(jobs).collect::<Vec<_>>().await;
    for tested in results.into_iter().flatten() {
        match tested {
            Ok(variant) => variants.push(variant),
            // A missing module or compiler is told once for both models.
            Err(failed) if unusable.iter().any(|told| failed.repeats(told)) => {}
            Err(failed) => unusable.push(failed),
        }
    }
    let mut survey =
        Survey { gpus, variants, unusable, skipped, notices: resources::notices(), refusal: None };
    let toolchains = candidates.iter().map(|candidate| &candidate.toolchain);
    let configured = toolchains.filter(|toolchain| config.is_some() && wanted(&toolchain.name));
    survey.note_missing_gpus(&inventory, &Vec::from_iter(configured));
    Ok(survey)
}

/// Finds the mistakes in a configuration that can be found on a machine without its compilers.
pub fn check_config(path: &Path, only: &[String]) -> Result<(), SurveyError> {
    require_known(only, &config::read(path, |_| false)?)
}

fn require_known<'a>(
    only: &[String],
    toolchains: impl IntoIterator<Item = &'a Toolchain>,
) -> Result<(), SurveyError> {
    let known: Vec<String> = toolchains.into_iter().map(|toolchain| toolchain.name.clone()).collect();
    match only.iter().find(|name| !known.contains(name)) {
        Some(name) => Err(SurveyError::UnknownToolchain { name: name.clone(), known }),
        None => Ok(()),
    }
}

async fn test_toolchain(
    toolchain: &Toolchain,
    language: Language,
    model: Model,
    gpus: &[Gpu],
) -> Result<Variant, String> {
    let Toolchain { setup, environment, .. } = toolchain;
    setup.failure.clone().map_or(Ok(()), Err)?;
    let compiler = &toolchain.commands[&language][0];
    if locate(compiler, setup, environment).is_none() {
        return Err(format!(
            "the compiler `{compiler}` was not found; give its `modules` or `prefix`, or name the compilers to \
             use in `c`, `cxx` and `fortran`"
        ));
    }
    let toolchain = match &toolchain.preset {
        Some(preset) => &preset.apply(toolchain, language, gpus).await?,
        None => toolchain,
    };
    require_fitting_folder(toolchain, language).await?;
    let gpus: Vec<Gpu> = gpus.iter().map(|gpu| gpu.clone().under(environment)).collect();
    let mut variant = canary::test(toolchain, language, model, &gpus).await?;
    if builds_for_intel_gpu(&variant.command)
        && !matches!(variant.placement, Placement::Host | Placement::BuildOnly)
    {
        variant.gpu = Some(Gpu::intel());
    }
    let is_managed =
        |flag: &String| flag.starts_with("-gpu=") && flag.contains("managed") && !flag.contains("nomanaged");
    if toolchain.may_share_memory || variant.command.iter().any(is_managed) {
        variant.memory = Memory::Unified;
    }
    Ok(variant)
}

/// Cray's compiler fails on a hyphen in the path of its build folder, and would be blamed for it.
async fn require_fitting_folder(toolchain: &Toolchain, language: Language) -> Result<(), String> {
    let Toolchain { commands, setup, environment, family, .. } = toolchain;
    let spellings = [std::path::absolute(env::temp_dir()), env::temp_dir().canonicalize()];
    let Some(folder) = spellings.into_iter().flatten().find(|path| path.to_string_lossy().contains('-'))
    else {
        return Ok(());
    };
    match family.unwrap_or(Banner::of(&commands[&language], setup, environment).await.family()) {
        Family::Cray => Err(format!(
            "Cray's compiler fails on a hyphen in the path of its build folder, {}; set TMPDIR to a folder \
             without one",
            folder.display()
        )),
        _ => Ok(()),
    }
}
