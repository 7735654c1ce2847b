//! A toolchain as discovery or the configuration describes it, before any of it is tested.

mod models;
mod presets;

use std::collections::BTreeMap;

use offuzz_grammar::{Language, Version};
use offuzz_oracle::{Family, Memory};
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use crate::device::Device;
use crate::gpu::Installation;
use crate::preset::Choice;
use crate::process::Environment;
use crate::resources::Limits;
use crate::setup::Setup;
pub(crate) use models::openacc_flags;

/// Prints as the flag: `-O2`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, VariantArray,
)]
#[strum(prefix = "-")]
pub enum OptLevel {
    #[serde(rename = "-O0")]
    O0,
    #[serde(rename = "-O1")]
    O1,
    #[serde(rename = "-O2")]
    O2,
    #[serde(rename = "-O3")]
    O3,
}

/// How to learn which versions of a model a toolchain takes.
#[derive(Clone, Debug)]
pub(crate) enum Versions {
    /// All up to the `_OPENMP` or `_OPENACC` that it defines.
    UpToDefined,
    /// Each for which `-fopenmp-version` sets `_OPENMP`.
    ByLlvmFlag,
    Listed(BTreeMap<Version, Option<String>>),
}

#[derive(Clone, Debug)]
pub(crate) struct Toolchain {
    pub(crate) name: String,
    /// The compiler and its flags.
    pub(crate) commands: BTreeMap<Language, Vec<String>>,
    /// The flags that switch OpenACC on, if they are configured. Once it is narrowed, it has them just if it is for OpenACC.
    pub(crate) openacc: Option<Vec<String>>,
    /// Whether the configuration gives its commands, and not a preset or discovery.
    pub(crate) lists_compilers: bool,
    /// Its flags are not yet in the commands.
    pub(crate) preset: Option<Choice>,
    pub(crate) family: Option<Family>,
    /// `None` leaves it to the flags, and where they name none to the canary.
    pub(crate) device: Option<Device>,
    pub(crate) arch: Option<String>,
    /// What the canary must show.
    pub(crate) memory: Option<Memory>,
    /// Whether some storage may be shared with the host, though the canary's is not.
    pub(crate) may_share_memory: bool,
    pub(crate) setup: Setup,
    pub(crate) environment: Environment,
    pub(crate) opt_levels: Vec<OptLevel>,
    pub(crate) limits: Limits,
    pub(crate) versions: Versions,
}

impl Toolchain {
    pub(crate) fn installation(&self) -> Installation<'_> {
        let compilers = self.commands.values().map(|command| command[0].as_str()).collect();
        Installation { setup: &self.setup, compilers }
    }

    pub(crate) fn new(name: String, commands: BTreeMap<Language, Vec<String>>) -> Self {
        Toolchain {
            name,
            commands,
            openacc: None,
            lists_compilers: false,
            preset: None,
            family: None,
            device: None,
            arch: None,
            memory: None,
            may_share_memory: false,
            setup: Setup::default(),
            environment: Environment::new(),
            opt_levels: OptLevel::VARIANTS.to_vec(),
            limits: Limits::default(),
            versions: Versions::UpToDefined,
        }
    }
}
