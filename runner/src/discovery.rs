//! The toolchains that the compilers on `PATH` could make.

use std::collections::{BTreeMap, BTreeSet};

use offuzz_grammar::{Language, Model};
use offuzz_oracle::Family;
use serde::Serialize;

use crate::compiler::{self, Compiler};
use crate::device::Device;
use crate::gpu::Gpu;
use crate::preset::{Arch, INTEL_CPU_FLAGS, MemoryMode, gcc, llvm};
use crate::toolchain::{Toolchain, Versions};
use crate::variant::variant_name;

// What is built for when the machine has no such GPU.
const NVIDIA_ARCH: &str = "sm_90";
const LLVM_AMD_ARCH: &str = "gfx942";
const GCC_AMD_ARCH: &str = "gfx90a";

/// A toolchain that failed its canary in one language and model.
#[derive(Clone, Debug, Serialize)]
pub struct Unusable {
    pub toolchain: String,
    pub language: Language,
    pub model: Model,
    /// One line, and below it what the compiler or program printed.
    pub reason: String,
}

impl Unusable {
    pub fn name(&self) -> String {
        variant_name(&self.toolchain, self.language, self.model)
    }

    pub(crate) fn repeats(&self, other: &Unusable) -> bool {
        (&self.toolchain, self.language, &self.reason) == (&other.toolchain, other.language, &other.reason)
    }
}

pub(crate) struct Candidate {
    pub(crate) toolchain: Toolchain,
    /// Why it is used only when asked for by name.
    pub(crate) skipped_because: Option<&'static str>,
}

/// The C and Fortran compilers of one release.
struct Suite {
    /// `gcc`, `llvm`, `amd` or `ifx`.
    brand: &'static str,
    release: String,
    /// What its toolchains' names start with.
    stem: String,
    compilers: BTreeMap<Language, Compiler>,
}

/// The candidates, and the commands that look like compilers but do not answer like one.
pub(crate) async fn discover(gpus: &[Gpu], jobs: usize) -> (Vec<Candidate>, Vec<Unusable>) {
    let (suites, unrecognised) = pair(compiler::on_path(jobs).await);
    let mut toolchains = Vec::new();
    let mut plain_gccs = Vec::new();
    for suite in &suites {
        match suite.any().banner.family() {
            Family::Gcc => {
                let offloading = suite.offloading_gcc_toolchains(gpus).await;
                if offloading.is_empty() {
                    plain_gccs.push(suite.gcc_toolchain("host", Device::Host, &Arch::Host));
                }
                toolchains.extend(offloading);
            }
            Family::Llvm => toolchains.extend(suite.llvm_toolchains(gpus).await),
            _ => toolchains.push(suite.toolchain("cpu", Device::Cpu, |_| INTEL_CPU_FLAGS.split(' '))),
        }
    }

    let a_gcc_offloads = toolchains.iter().any(|toolchain| toolchain.family == Some(Family::Gcc));
    let candidate = |toolchain: Toolchain, otherwise| {
        let skipped_because = match toolchain.device {
            _ if gpus.is_empty() => otherwise,
            Some(Device::Host) => Some("it runs on the host, and there is a GPU"),
            Some(device @ (Device::Nvidia | Device::Amd)) if device.among(gpus).next().is_none() => {
                Some("it builds for a GPU of another vendor")
            }
            _ => otherwise,
        };
        Candidate { toolchain, skipped_because }
    };
    let redundant = a_gcc_offloads.then_some("it has no offload compiler, and another GCC has");
    let mut candidates: Vec<_> = toolchains.into_iter().map(|toolchain| candidate(toolchain, None)).collect();
    candidates.extend(plain_gccs.into_iter().map(|toolchain| candidate(toolchain, redundant)));
    candidates.sort_by(|a, b| a.toolchain.name.cmp(&b.toolchain.name));
    (candidates, unrecognised)
}

fn pair(compilers: Vec<Compiler>) -> (Vec<Suite>, Vec<Unusable>) {
    let mut suites: Vec<Suite> = Vec::new();
    let mut unrecognised = Vec::new();
    for compiler in compilers {
        let line = compiler.banner.version_line();
        let (brand, release) = match (compiler.banner.family(), compiler.banner.release()) {
            (Family::Gcc, Some(release)) => ("gcc", release),
            (Family::Llvm, Some(release)) if compiler.banner.is_amd() => ("amd", release),
            (Family::Llvm, Some(release)) => ("llvm", release),
            (Family::Intel, Some(release)) => ("ifx", release),
            _ => {
                let reason =
                    format!("`--version` names no known compiler ({line:?}); describe it in offuzz.toml");
                unrecognised.push(Unusable {
                    toolchain: compiler.command,
                    language: compiler.language,
                    model: Model::OpenMp,
                    reason,
                });
                continue;
            }
        };
        if let Some(suite) =
            suites.iter_mut().find(|suite| (suite.brand, &*suite.release) == (brand, release))
        {
            suite.compilers.entry(compiler.language).or_insert(compiler);
            continue;
        }
        let short =
            if brand == "ifx" { brand.into() } else { format!("{brand}-{}", compiler.banner.major()) };
        let stem =
            if suites.iter().any(|suite| suite.stem == short) { format!("{brand}-{release}") } else { short };
        let release = release.to_owned();
        suites.push(Suite { brand, release, stem, compilers: [(compiler.language, compiler)].into() });
    }
    (suites, unrecognised)
}

/// The architectures of the vendor's GPUs here, or else `otherwise`.
fn archs<'a>(device: Device, gpus: &'a [Gpu], otherwise: &'a str) -> BTreeSet<&'a str> {
    let present: BTreeSet<&str> = device.among(gpus).map(|gpu| gpu.arch.as_str()).collect();
    if present.is_empty() { [otherwise].into() } else { present }
}

impl Suite {
    fn any(&self) -> &Compiler {
        self.compilers.values().next().expect("a suite starts with one compiler")
    }

    fn toolchain<Flags>(&self, suffix: &str, device: Device, flags: impl Fn(Language) -> Flags) -> Toolchain
    where
        Flags: IntoIterator<Item: Into<String>>,
    {
        let commands = self.compilers.iter().map(|(&language, compiler)| {
            let flags = flags(language).into_iter().map(Into::into);
            (language, std::iter::once(compiler.command.clone()).chain(flags).collect())
        });
        let mut toolchain = Toolchain::new(format!("{}-{suffix}", self.stem), commands.collect());
        toolchain.environment.extend((device == Device::Amd).then(|| MemoryMode::Copy.xnack()));
        Toolchain { family: Some(self.any().banner.family()), device: Some(device), ..toolchain }
    }

    fn gcc_toolchain(&self, suffix: &str, device: Device, arch: &Arch) -> Toolchain {
        self.toolchain(suffix, device, |language| gcc::flags(&self.any().banner, language, arch))
    }

    async fn offloading_gcc_toolchains(&self, gpus: &[Gpu]) -> Vec<Toolchain> {
        let mut toolchains = Vec::new();
        if self.gcc_offloads_to(gcc::NVIDIA_TARGET).await {
            let device = Device::Nvidia.among(gpus).next().map_or(Device::Host, |_| Device::Nvidia);
            toolchains.push(self.gcc_toolchain("nvptx", device, &Arch::Nvidia(NVIDIA_ARCH.into())));
        }
        if self.gcc_offloads_to(gcc::AMD_TARGET).await {
            let archs = archs(Device::Amd, gpus, GCC_AMD_ARCH).into_iter();
            toolchains
                .extend(archs.map(|arch| self.gcc_toolchain(arch, Device::Amd, &Arch::Amd(arch.into()))));
        }
        toolchains
    }

    /// GCC's own list of targets also names those whose compiler is not installed.
    async fn gcc_offloads_to(&self, target: &str) -> bool {
        self.any().print(&format!("-print-prog-name=accel/{target}/mkoffload")).await.starts_with('/')
    }

    async fn llvm_toolchains(&self, gpus: &[Gpu]) -> Vec<Toolchain> {
        let resources = self.any().print(llvm::PRINT_RESOURCES).await;
        let toolchain = |device, arch: Arch| {
            let flags = |_| llvm::flags(&self.any().banner, &resources, &arch, gpus);
            let suffix = arch.to_string().replace('_', "");
            Toolchain { versions: Versions::ByLlvmFlag, ..self.toolchain(&suffix, device, flags) }
        };

        // flang cannot link a target region for the CPU device, so it gets the host in its place.
        let mut cpu = toolchain(Device::Cpu, Arch::Cpu);
        cpu.commands.remove(&Language::Fortran);
        let mut host = toolchain(Device::Host, Arch::Host);
        host.commands.remove(&Language::C);

        let mut toolchains = vec![cpu, host];
        for (device, otherwise) in [(Device::Nvidia, NVIDIA_ARCH), (Device::Amd, LLVM_AMD_ARCH)] {
            let archs = archs(device, gpus, otherwise).into_iter().filter_map(Arch::named);
            toolchains.extend(archs.map(|arch| toolchain(device, arch)));
        }
        toolchains.retain(|toolchain| !toolchain.commands.is_empty());
        toolchains
    }
}
