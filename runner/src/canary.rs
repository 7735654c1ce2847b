//! Tests a toolchain in one language and model by building and running a small program.
//!
//! The program uses only `map(to:)` and `map(from:)`, or `copyin` and `copyout`: a compiler that gets anything else wrong must pass
//! here, so that a campaign can find its defect.

mod health;

use std::collections::BTreeSet;

use offuzz_grammar::{Language, Model, Version};
use offuzz_oracle::{Memory, Placement};

use crate::device::Device;
use crate::executable::Executable;
use crate::gpu::Gpu;
use crate::toolchain::{OptLevel, Toolchain, Versions};
use crate::variant::Variant;
use crate::versions;
pub use health::{Canary, Check, Health};

const CLAIMS_HOST: &str = "RESULT ran_on_host=1 separate=1";
const ON_DEVICE: [&str; 2] = ["RESULT ran_on_host=0 separate=1", "RESULT ran_on_host=0 separate=0"];

/// The variant, or why it cannot be used.
pub(crate) async fn test(
    toolchain: &Toolchain,
    language: Language,
    model: Model,
    gpus: &[Gpu],
) -> Result<Variant, String> {
    let mut variant = Variant::as_described(toolchain, language, gpus).await;
    variant.versions = versions::measure(&variant, model, &toolchain.versions).await?;
    if matches!(toolchain.versions, Versions::UpToDefined) {
        go_beyond_claim(&mut variant);
    }

    let usual = variant.usual_version();
    let executable = build(&variant, usual).await?;
    variant.usual_output = executable.diagnostics.clone().map(|printed| printed.text).unwrap_or_default();
    let Some(printed) = last_line(&variant, &executable).await? else { return Ok(variant) };

    let names_device = variant.device.is_some_and(|device| device != Device::Host);
    (variant.placement, variant.memory) = match printed.as_str() {
        "RESULT ran_on_host=0 separate=1" => (Placement::Device, Memory::Copy),
        "RESULT ran_on_host=0 separate=0" => (Placement::Device, Memory::Unified),
        CLAIMS_HOST => (Placement::DeviceClaimingHost, Memory::Copy),
        "RESULT ran_on_host=1 separate=0" if names_device => (Placement::FallsBack, Memory::Unified),
        "RESULT ran_on_host=1 separate=0" => (Placement::Host, Memory::Unified),
        other => return Err(format!("its test program printed {other:?}, so even a plain transfer fails")),
    };
    if let Some(configured) = toolchain.memory
        && configured != variant.memory
        && variant.placement != Placement::FallsBack
    {
        return Err(contradiction(configured, &variant));
    }
    if variant.device.is_none() && variant.placement == Placement::Device {
        // A wrapper or the compiler's defaults chose the device, and it may well be the GPU.
        variant.gpu = gpus.first().cloned();
    }
    if variant.placement == Placement::Device && variant.device.and_then(Device::vendor).is_none() {
        variant.claims_host_in = versions_claiming_host(&variant, usual).await;
    }
    Ok(variant)
}

/// Adds the versions of which compilers implement much without claiming them.
fn go_beyond_claim(variant: &mut Variant) {
    let newest = match (variant.model(), variant.language) {
        // 4.5 knows only C++98, but the compilers that claim no more take lambdas and the rest.
        (Model::OpenMp, Language::Cxx) => Version::V5_0,
        (Model::OpenMp, Language::C | Language::Fortran) => return,
        (Model::OpenAcc, _) => Model::OpenAcc.newest(),
    };
    if !variant.takes(newest) {
        let claimed = variant.nearest_version(newest);
        let beyond =
            newest.model().versions().iter().filter(|&&version| claimed < version && version <= newest);
        variant.versions.extend(beyond.map(|&version| (version, None)));
        variant.claimed = Some(claimed);
    }
}

/// The canary's last line, or `None` if the variant only builds.
async fn result(variant: &Variant, version: Version) -> Result<Option<String>, String> {
    last_line(variant, &build(variant, version).await?).await
}

pub(crate) fn source(variant: &Variant) -> &'static str {
    match (variant.model(), variant.language) {
        (Model::OpenMp, Language::C | Language::Cxx) => include_str!("canary/openmp.c"),
        (Model::OpenMp, Language::Fortran) => include_str!("canary/openmp.f90"),
        (Model::OpenAcc, Language::C | Language::Cxx) => include_str!("canary/openacc.c"),
        (Model::OpenAcc, Language::Fortran) => include_str!("canary/openacc.f90"),
    }
}

async fn build(variant: &Variant, version: Version) -> Result<Executable, String> {
    let level = variant.nearest_level(OptLevel::O2);
    let built = variant.build(source(variant), level, version).await.result;
    built.map_err(|error| format!("its test program does not build:\n{}", error.failure.message))
}

async fn last_line(variant: &Variant, executable: &Executable) -> Result<Option<String>, String> {
    if variant.placement == Placement::BuildOnly {
        return Ok(None);
    }
    let mut output = executable.run_on_each_gpu(&ON_DEVICE).await;
    match output.failure {
        Some(failure) => Err(format!("its test program does not run:\n{}", failure.message)),
        None => Ok(Some(output.lines.pop().unwrap_or_default())),
    }
}

/// On the CPU device, LLVM's `omp_is_initial_device()` is right only through a `declare variant` that its
/// header has from OpenMP 5.0 on. So the oldest versions are tested too, until one gives the right answer.
async fn versions_claiming_host(variant: &Variant, tested: Version) -> BTreeSet<Version> {
    let mut claiming = BTreeSet::new();
    for (&version, flag) in variant.versions.range(..tested) {
        if *flag == variant.versions[&tested]
            || result(variant, version).await != Ok(Some(CLAIMS_HOST.into()))
        {
            break;
        }
        claiming.insert(version);
    }
    claiming
}

fn contradiction(configured: Memory, variant: &Variant) -> String {
    let seen = match (variant.placement, variant.memory) {
        (Placement::Host, _) => "regions run on the host and share its memory",
        (_, Memory::Unified) => "host and device share memory",
        (_, Memory::Copy) => "the device has memory of its own",
    };
    format!(
        "it is configured with memory = \"{configured}\", but its test program shows that {seen}; \
         set memory = \"{}\", or correct its flags and `env`",
        variant.memory
    )
}
