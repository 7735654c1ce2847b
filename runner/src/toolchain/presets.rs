//! Adds a preset's flags and variables to a toolchain.

use offuzz_grammar::Language;
use offuzz_oracle::Family;

use super::{Toolchain, Versions};
use crate::compiler::{Banner, ask_compiler};
use crate::gpu::Gpu;
use crate::preset::{Arch, Choice, INTEL_CPU_FLAGS, MemoryMode, Preset, gcc, llvm};

impl Preset {
    fn versions(self, language: Language) -> Versions {
        match (self, language) {
            (Preset::Afar | Preset::Llvm, _) | (Preset::Cce, Language::C | Language::Cxx) => {
                Versions::ByLlvmFlag
            }
            _ => Versions::UpToDefined,
        }
    }
}

impl Choice {
    /// The toolchain with the preset's flags after its compiler, for one language.
    pub(crate) async fn apply(
        &self,
        toolchain: &Toolchain,
        language: Language,
        gpus: &[Gpu],
    ) -> Result<Toolchain, String> {
        let preset = self.preset;
        let Some(arch) = self.arch_among(gpus) else {
            return Err(format!("no GPU for the preset `{preset}` is listed here; {}", preset.archs()));
        };
        self.lacks_mode(&arch).map_or(Ok(()), Err)?;

        let mut command = toolchain.commands[&language].clone();
        let banner = Banner::of(&command[..1], &toolchain.setup, &toolchain.environment).await;
        // Cray's `ftn` is whichever compiler the PrgEnv module chose.
        if toolchain.family.is_none() && ![Family::Unknown, preset.family()].contains(&banner.family()) {
            return Err(format!(
                "`{}` is {:?}, which is no compiler of the preset `{preset}`; correct its `modules` or `preset`, \
                 or set `family` if the preset's flags do suit it",
                command[0],
                banner.version_line()
            ));
        }
        command.splice(1..1, self.flags(toolchain, language, &banner, &arch, gpus).await);
        let mut applied = Toolchain { commands: [(language, command)].into(), ..toolchain.clone() };
        applied.family = toolchain.family.or(Some(preset.family()));
        applied.device = toolchain.device.or(arch.device());
        applied.arch = (!matches!(arch, Arch::Cpu | Arch::Host)).then(|| arch.to_string());
        if toolchain.openacc.is_none() && !matches!(toolchain.versions, Versions::Listed(_)) {
            applied.versions = preset.versions(language);
        }
        if matches!(arch, Arch::Amd(_)) {
            applied.environment.extend([self.mode.xnack()]);
            // XNACK is enough for CCE only where memory is physically shared, as on the MI300A.
            if (preset, self.mode) == (Preset::Cce, MemoryMode::Unified) {
                applied.environment.insert("CRAY_ACC_USE_UNIFIED_MEM".into(), "1".into());
            }
            applied.environment.extend(toolchain.environment.clone());
        }
        Ok(applied)
    }

    async fn flags(
        &self,
        toolchain: &Toolchain,
        language: Language,
        banner: &Banner,
        arch: &Arch,
        gpus: &[Gpu],
    ) -> Vec<String> {
        let Toolchain { setup, environment, .. } = toolchain;
        let compiler = &toolchain.commands[&language][..1];
        let flags = match (self.preset, language, arch) {
            (Preset::Gcc, ..) => return gcc::flags(banner, language, arch),
            (Preset::Llvm, ..) => {
                let resources = ask_compiler(compiler, llvm::PRINT_RESOURCES, setup, environment).await;
                let is_forced = self.mode == MemoryMode::Unified && matches!(arch, Arch::Nvidia(_));
                let mut flags = llvm::flags(banner, &resources.stdout, arch, gpus);
                flags.extend(is_forced.then(|| "-fopenmp-force-usm".into()));
                return flags;
            }
            (Preset::Afar, ..) => format!("-fopenmp --offload-arch={arch}"),
            // ftn takes the architecture from the craype-accel module.
            (Preset::Cce, Language::Fortran, _) => "-fopenmp".into(),
            (Preset::Cce, _, Arch::Amd(_)) => format!(
                "-fopenmp -fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target=amdgcn-amd-amdhsa -march={arch}"
            ),
            (Preset::Cce, ..) => format!("-fopenmp -fopenmp-targets=nvptx64 -Xopenmp-target -march={arch}"),
            (Preset::Nvhpc, ..) => {
                let mode =
                    if self.mode == MemoryMode::Copy { "separate".into() } else { self.mode.to_string() };
                format!("-mp=gpu -gpu={} -gpu=mem:{mode}", arch.to_string().replace("sm_", "cc"))
            }
            (Preset::Intel, _, Arch::Cpu) => INTEL_CPU_FLAGS.into(),
            (Preset::Intel, ..) => "-fiopenmp -fopenmp-targets=spir64".into(),
        };
        flags.split(' ').map(String::from).collect()
    }
}
