//! What failures of one kind have in common.

use std::fmt;

use offuzz_grammar::{Language, Model};
use offuzz_oracle::{Stage, Trial};
use serde::{Deserialize, Serialize};

use crate::hash::short_hash;

/// Reads `llvm-22-cpu-c-wrong-answer-1f2e3d4c`, and names folders. In OpenACC, `acc` follows the language.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Signature(String);

impl Signature {
    /// `None` for a trial that did not fail.
    pub fn of(trial: &Trial, language: Language, model: Model) -> Option<Signature> {
        let failure = trial.failure.as_ref()?;
        let owner = match failure.stage {
            // A message tells build failures apart, and one compiler gives it for every device.
            Stage::Compile | Stage::Link => trial.family.to_string(),
            Stage::Run => trial.toolchain.clone(),
        };
        let outcome = failure.outcome.to_string().replace('_', "-");
        let hash = short_hash(&format!("{}\n{}\n{}", trial.compiler, failure.stage, failure.key));
        Some(Signature(format!("{owner}-{}-{outcome}-{hash}", dialect(language, model))))
    }
}

/// Reads `c`, or `c-acc` for OpenACC.
pub(crate) fn dialect(language: Language, model: Model) -> String {
    match model {
        Model::OpenMp => language.key().into(),
        Model::OpenAcc => format!("{}-{}", language.key(), model.sentinel()),
    }
}

/// From the name of a stored failure's folder.
impl From<String> for Signature {
    fn from(name: String) -> Self {
        Signature(name)
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}
