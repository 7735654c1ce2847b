//! Which versions of a model a compiler takes. The preprocessor tells, so no device is needed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use offuzz_grammar::{Language, Model, Version};
use regex::Regex;

use crate::toolchain::Versions;
use crate::variant::Variant;
use crate::{messages, scratch};

static ANSWER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"offuzz_open(?:mp|acc) *= *(\d+)").unwrap());

/// Each version with the flag that selects it, or why there is none.
pub(crate) async fn measure(
    variant: &Variant,
    model: Model,
    how: &Versions,
) -> Result<BTreeMap<Version, Option<String>>, String> {
    let mut versions = BTreeMap::new();
    match how {
        Versions::Listed(listed) => return Ok(listed.clone()),
        Versions::ByLlvmFlag => {
            for &version in model.versions() {
                let flag = format!("-fopenmp-version={}", version.to_string().replace('.', ""));
                // clang takes any number in silence, and keeps its default for one that it does not know.
                if defined(variant, model, Some(&flag)).await == Ok(version.date()) {
                    versions.insert(version, Some(flag));
                }
            }
        }
        Versions::UpToDefined => {}
    }
    if versions.is_empty() {
        let date = defined(variant, model, None).await?;
        versions.extend(
            model.versions().iter().filter(|version| version.date() <= date).map(|&version| (version, None)),
        );
        if versions.is_empty() {
            let (name, title, oldest) = (macro_of(model), model.title(), model.versions()[0]);
            let remedy = match model {
                Model::OpenMp => "add a flag such as -fopenmp-version=52, or list `versions`",
                Model::OpenAcc => "list `versions` to test it all the same, or set `openacc = []`",
            };
            return Err(format!(
                "it defines {name} as {date}, which is older than {title} {oldest}; {remedy}"
            ));
        }
    }
    Ok(versions)
}

fn macro_of(model: Model) -> String {
    format!("_{}", model.title().to_uppercase())
}

async fn defined(variant: &Variant, model: Model, flag: Option<&str>) -> Result<u32, String> {
    let file = match variant.language {
        Language::C => "version.c",
        Language::Cxx => "version.cpp",
        Language::Fortran => "version.F90",
    };
    let probe = format!("offuzz_{model} = {}\n", macro_of(model));
    let folder = scratch::holding(None, &[(file, &probe)])
        .map_err(|error| format!("{error}; set TMPDIR to a writable folder"))?;
    let mut words = variant.command.clone();
    words.extend(flag.into_iter().chain(["-E", file]).map(String::from));
    let finished = variant.compile(&words, folder.path()).await;
    if let Some(failure) = messages::build_failure(&finished, folder.path()) {
        return Err(format!("it cannot preprocess a one-line file:\n{}", failure.message));
    }
    let date = ANSWER.captures(&finished.stdout).and_then(|answer| answer[1].parse().ok());
    date.ok_or_else(|| {
        format!("it does not define {}; add its {} flag, such as -f{model}", macro_of(model), model.title())
    })
}
