//! A variant as its toolchain describes it, before the canary has shown what it does.

use std::collections::BTreeSet;

use offuzz_grammar::{Language, Model};
use offuzz_oracle::{Family, Memory, Placement};
use strum::VariantArray;

use super::Variant;
use crate::compiler::Banner;
use crate::device::Device;
use crate::gpu::Gpu;
use crate::privacy::public_text;
use crate::target::Target;
use crate::toolchain::{OptLevel, Toolchain};

impl Variant {
    /// One for the host with no command, which takes every version of OpenMP.
    pub fn blank(toolchain: &str, language: Language) -> Variant {
        Variant {
            toolchain: toolchain.into(),
            language,
            family: Family::Unknown,
            compiler: String::new(),
            command: Vec::new(),
            device: None,
            arch: None,
            gpu: None,
            placement: Placement::Host,
            claims_host_in: BTreeSet::new(),
            memory: Memory::Unified,
            opt_levels: OptLevel::VARIANTS.to_vec(),
            versions: Model::OpenMp.versions().iter().map(|&version| (version, None)).collect(),
            claimed: None,
            limits: Default::default(),
            setup: Default::default(),
            environment: Default::default(),
            folder: None,
            original: None,
            has_short_time_limit: false,
            is_compile_only: false,
            untuned: Vec::new(),
            usual_output: String::new(),
            smoke_tests: Default::default(),
            build_times: Default::default(),
        }
    }

    pub(crate) async fn as_described(toolchain: &Toolchain, language: Language, gpus: &[Gpu]) -> Variant {
        let mut command = toolchain.command(language);
        let banner = Banner::of(&command, &toolchain.setup, &toolchain.environment).await;
        let family = toolchain.family.unwrap_or(banner.family());
        // Intel's default is inexact, and expected results are exact.
        if family == Family::Intel && !command.iter().any(|flag| flag.contains("fp-model")) {
            command.push("-fp-model=precise".into());
        }
        let target = Target::of(toolchain, &command[1..], family, gpus);
        let mut variant = Variant {
            family,
            command,
            placement: match target.device {
                _ if target.is_absent() => Placement::BuildOnly,
                None | Some(Device::Host) => Placement::Host,
                Some(_) => Placement::Device,
            },
            memory: toolchain.memory.unwrap_or(Memory::Copy),
            device: target.device,
            arch: target.arch,
            gpu: target.gpu,
            opt_levels: toolchain.opt_levels.clone(),
            versions: Default::default(),
            limits: toolchain.limits,
            setup: toolchain.setup.clone(),
            environment: toolchain.environment.clone(),
            ..Variant::blank(&toolchain.name, language)
        };
        variant.compiler = variant.public_version(&banner);
        variant
    }

    pub(crate) fn public_version(&self, banner: &Banner) -> String {
        let mut line = banner.version_line().to_owned();
        self.conceal(&mut line);
        public_text(&line)
    }
}
