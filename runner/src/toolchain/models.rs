//! Which directive models a toolchain is tested in, and its command for OpenACC.

use offuzz_grammar::{Language, Model};
use offuzz_oracle::Family;

use super::{Toolchain, Versions};
use crate::compiler::Banner;
use crate::offload_flags::{flags_of, model_of};

/// Those that switch OpenACC on, in the families that implement it.
pub(crate) fn openacc_flags(family: Family, language: Language) -> &'static [&'static str] {
    match (family, language) {
        (Family::Gcc, _) => &["-fopenacc"],
        (Family::Nvhpc, _) => &["-acc=gpu"],
        (Family::Cray, Language::Fortran) => &["-h", "acc"],
        (Family::Cray | Family::Llvm | Family::Intel | Family::Unknown, _) => &[],
    }
}

impl Toolchain {
    /// The toolchain for one language and model, unless it is not to be tested in them. A command that the configuration
    /// lists for OpenMP serves OpenACC too only if that `is_asked_for`.
    pub(crate) async fn narrowed(
        &self,
        language: Language,
        model: Model,
        is_asked_for: bool,
    ) -> Option<Toolchain> {
        let command = &self.commands[&language];
        let names = |model| flags_of(command).any(|flag| model_of(flag) == Some(model));
        let openacc = match model {
            Model::OpenMp if names(Model::OpenAcc) && !names(Model::OpenMp) && self.preset.is_none() => {
                return None;
            }
            Model::OpenMp => None,
            Model::OpenAcc if names(Model::OpenAcc) && self.openacc.is_none() => Some(Vec::new()),
            Model::OpenAcc => {
                Some(self.flags_for_openacc(language, is_asked_for).await.filter(|it| !it.is_empty())?)
            }
        };
        let mut narrowed = Toolchain { openacc, ..self.clone() };
        if let Versions::Listed(listed) = &mut narrowed.versions {
            listed.retain(|version, _| version.model() == model);
            if listed.is_empty() {
                narrowed.versions = Versions::UpToDefined;
            }
        }
        Some(narrowed)
    }

    async fn flags_for_openacc(&self, language: Language, is_asked_for: bool) -> Option<Vec<String>> {
        let family = match &self.preset {
            _ if self.openacc.is_some() => return self.openacc.clone(),
            Some(choice) => choice.preset.family(),
            None if self.lists_compilers && !is_asked_for => return None,
            None => match self.family {
                Some(family) => family,
                None => Banner::of(&self.commands[&language], &self.setup, &self.environment).await.family(),
            },
        };
        Some(openacc_flags(family, language).iter().map(|&flag| flag.into()).collect())
    }

    /// For a narrowed toolchain. OpenACC's flags take the place of OpenMP's, or else come last.
    pub(crate) fn command(&self, language: Language) -> Vec<String> {
        let command = &self.commands[&language];
        let Some(openacc) = &self.openacc else { return command.clone() };
        let is_of_openmp = |flag: &&[String]| model_of(flag) == Some(Model::OpenMp);
        let before = flags_of(command).take_while(|flag| !is_of_openmp(flag));
        let after =
            flags_of(command).skip_while(|flag| !is_of_openmp(flag)).filter(|flag| !is_of_openmp(flag));
        before.chain([&openacc[..]]).chain(after).flatten().cloned().collect()
    }
}
