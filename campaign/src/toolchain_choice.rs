//! Which toolchains a command uses.

use std::path::{self, Path, PathBuf};

use anyhow::Result;
use offuzz_grammar::{Language, Model};
use offuzz_runner::{Survey, check_config, survey};
use serde::{Deserialize, Serialize};

pub const DEFAULT_CONFIG: &str = "offuzz.toml";

/// `--config` and `--toolchain`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ToolchainChoice {
    pub config: Option<PathBuf>,
    pub toolchain: Vec<String>,
}

impl ToolchainChoice {
    pub async fn survey(&self, languages: &[Language], models: &[Model], jobs: usize) -> Result<Survey> {
        Ok(survey(self.config(), &self.toolchain, languages, models, jobs).await?)
    }

    /// Whether the user has chosen the toolchains, and not discovery.
    pub fn are_chosen(&self) -> bool {
        self.config().is_some() || !self.toolchain.is_empty()
    }

    /// As far as that needs no compiler.
    pub fn check(&self) -> Result<()> {
        Ok(self.config().map_or(Ok(()), |path| check_config(path, &self.toolchain))?)
    }

    /// An earlier run's flags stand in for those left out, unless its configuration is gone.
    pub fn or(self, earlier: ToolchainChoice) -> ToolchainChoice {
        if self.config.is_some() || earlier.config.as_ref().is_some_and(|path| !path.exists()) {
            return self;
        }
        let toolchain = if self.toolchain.is_empty() { earlier.toolchain } else { self.toolchain };
        ToolchainChoice { config: earlier.config, toolchain }
    }

    /// The same choice from any working folder.
    pub(crate) fn anchored(&self) -> ToolchainChoice {
        let config = self.config().and_then(|path| path::absolute(path).ok());
        ToolchainChoice { config: config.filter(|path| path.to_str().is_some()), ..self.clone() }
    }

    fn config(&self) -> Option<&Path> {
        self.config.as_deref().or(Some(Path::new(DEFAULT_CONFIG)).filter(|path| path.exists()))
    }
}
