//! Which OpenMP versions a compiler takes. The preprocessor tells, so no device is needed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use offuzz_grammar::Language;
use offuzz_grammar::Version;
use regex::Regex;

use crate::toolchain::Versions;
use crate::variant::Variant;
use crate::{messages, scratch};

const PROBE: &str = "offuzz_openmp = _OPENMP\n";
static ANSWER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"offuzz_openmp *= *(\d+)").unwrap());

/// Each version with the flag that selects it, or why there is none.
pub(crate) async fn measure(
    variant: &Variant,
    how: &Versions,
) -> Result<BTreeMap<Version, Option<String>>, String> {
    let mut versions = BTreeMap::new();
    match how {
        Versions::Listed(listed) => return Ok(listed.clone()),
        Versions::ByLlvmFlag => {
            for &version in offuzz_grammar::Model::OpenMp.versions() {
                let flag = format!("-fopenmp-version={}", version.to_string().replace('.', ""));
                // clang takes any number in silence, and keeps its default for one that it does not know.
                if defined(variant, Some(&flag)).await == Ok(version.date()) {
                    versions.insert(version, Some(flag));
                }
            }
        }
        Versions::UpToDefined => {}
    }
    if versions.is_empty() {
        let date = defined(variant, None).await?;
        versions.extend(
            offuzz_grammar::Model::OpenMp
                .versions()
                .iter()
                .filter(|version| version.date() <= date)
                .map(|&version| (version, None)),
        );
        if versions.is_empty() {
            return Err(format!(
                "it defines _OPENMP as {date}, which is older than OpenMP 4.5; add a flag such as \
                 -fopenmp-version=52, or list `versions`"
            ));
        }
    }
    Ok(versions)
}

async fn defined(variant: &Variant, flag: Option<&str>) -> Result<u32, String> {
    let file = match variant.language {
        Language::C => "version.c",
        Language::Cxx => "version.cpp",
        Language::Fortran => "version.F90",
    };
    let folder = scratch::holding(None, &[(file, PROBE)])
        .map_err(|error| format!("{error}; set TMPDIR to a writable folder"))?;
    let mut words = variant.command.clone();
    words.extend(flag.into_iter().chain(["-E", file]).map(String::from));
    let finished = variant.compile(&words, folder.path()).await;
    if let Some(failure) = messages::build_failure(&finished, folder.path()) {
        return Err(format!("it cannot preprocess a one-line file:\n{}", failure.message));
    }
    let date = ANSWER.captures(&finished.stdout).and_then(|answer| answer[1].parse().ok());
    date.ok_or_else(|| "it does not define _OPENMP; add its OpenMP flag, such as -fopenmp".into())
}
