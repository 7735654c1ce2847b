//! A tested toolchain in one language and one directive model.

mod build_times;
mod command;
mod described;
mod public;
mod reporting;
mod sanitizers;
mod script;
mod settings;
mod smoke_tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use offuzz_grammar::{Language, Model, Version};
use offuzz_oracle::{Family, Memory, Placement, Stage};
use serde::{Serialize, Serializer};

use crate::device::Device;
use crate::gpu::{Gpu, Vendor};
use crate::process::Environment;
use crate::resources::Limits;
use crate::scratch;
use crate::setup::Setup;
use crate::toolchain::OptLevel;
pub use script::{Script, exported_variables, public_commands};
pub use settings::Setting;
pub(crate) use smoke_tests::LIBRARY_COUNT;
use smoke_tests::SmokeTests;

/// A short time limit is the full one divided by this.
pub(crate) const SHORT_LIMIT_DIVISOR: u32 = 5;

/// Variables that choose whether to offload at all.
const PLACEMENT_VARIABLES: [&str; 2] = ["OMP_TARGET_OFFLOAD", "ACC_DEVICE_TYPE"];

/// Host threads wait asleep, since spinning on busy cores starves the thread that they wait for.
const EVERYWHERE: &[(&str, &str)] = &[("OMP_WAIT_POLICY", "passive"), ("KMP_WARNINGS", "0")];

/// Several teams of several threads however few cores there are. libomp otherwise gives a league no more
/// threads in all than there are cores. A GPU's own defaults are larger, and stay.
const ON_PROCESSOR: &[(&str, &str)] = &[
    ("OMP_NUM_THREADS", "4"),
    ("OMP_NUM_TEAMS", "3"),
    ("OMP_TEAMS_THREAD_LIMIT", "4"),
    ("KMP_TEAMS_THREAD_LIMIT", "32"),
];

/// The driver starts one program at a time, and spends most of that on its eight queues. Two still let streams overlap.
const ON_NVIDIA: &[(&str, &str)] = &[("CUDA_DEVICE_MAX_CONNECTIONS", "2")];

#[derive(Clone, Debug, Serialize)]
pub struct Variant {
    pub toolchain: String,
    pub language: Language,
    pub family: Family,
    /// The line of `--version` that names it, as it may be published.
    pub compiler: String,
    /// The compiler and its flags.
    pub command: Vec<String>,
    /// `None` if neither the flags nor the configuration name one.
    pub device: Option<Device>,
    pub arch: Option<String>,
    pub gpu: Option<Gpu>,
    /// In most versions; see [`Variant::placement_in`].
    pub placement: Placement,
    /// The versions in which its device, unlike in the others, claims to be the host.
    pub claims_host_in: BTreeSet<Version>,
    /// As measured. As configured if it only builds, or if it may share more than the canary can show.
    pub memory: Memory,
    /// Ascending, and never empty.
    pub opt_levels: Vec<OptLevel>,
    /// The versions that it takes, each with the flag that selects it. Never empty, and all of one model.
    #[serde(flatten, serialize_with = "with_model")]
    pub versions: BTreeMap<Version, Option<String>>,
    /// The newest version that the compiler claims, if it is given newer cases all the same. There only a crash of the compiler
    /// is a defect.
    pub claimed: Option<Version>,
    pub limits: Limits,
    #[serde(flatten)]
    pub setup: Setup,
    /// As configured, for builds and runs alike.
    pub environment: BTreeMap<String, String>,
    /// The name of the folder that every build uses, one at a time. `None` gives each a new one.
    #[serde(skip)]
    pub folder: Option<String>,
    /// The user's file that the source was read from.
    #[serde(skip)]
    pub original: Option<PathBuf>,
    /// Whether a case of a batch times out after only a part of its time; see [`Variant::with_short_time_limit`].
    #[serde(skip)]
    pub has_short_time_limit: bool,
    /// Whether it leaves out the link of a program of one file.
    #[serde(skip)]
    pub(crate) is_compile_only: bool,
    /// Those of the variables by which offuzz tunes the runtime that its programs go without.
    #[serde(skip)]
    pub(crate) untuned: Vec<String>,
    /// What the build of its canary printed.
    #[serde(skip)]
    pub(crate) usual_output: String,
    #[serde(skip)]
    pub(crate) smoke_tests: Arc<SmokeTests>,
    #[serde(skip)]
    pub(crate) build_times: Arc<build_times::BuildTimes>,
}

impl Variant {
    pub fn model(&self) -> Model {
        self.versions.keys().next().expect("a variant has at least one").model()
    }

    pub fn name(&self) -> String {
        variant_name(&self.toolchain, self.language, self.model())
    }

    /// Whether it is given programs in this language and model.
    pub fn is_for(&self, language: Language, model: Model) -> bool {
        (self.language, self.model()) == (language, model)
    }

    pub fn takes(&self, version: Version) -> bool {
        self.versions.contains_key(&version)
    }

    /// The one of its versions that is nearest to OpenMP 5.2, which compilers are most used with. Of OpenACC, its oldest.
    pub fn usual_version(&self) -> Version {
        self.nearest_version(Version::V5_2)
    }

    /// The newest of its versions up to `wanted`, or else its oldest.
    pub fn nearest_version(&self, wanted: Version) -> Version {
        nearest(self.versions.keys().copied(), wanted)
    }

    /// The highest of its levels up to `wanted`, or else its lowest.
    pub fn nearest_level(&self, wanted: OptLevel) -> OptLevel {
        nearest(self.opt_levels.iter().copied(), wanted)
    }

    /// The placement to judge a program of this version by.
    pub fn placement_in(&self, version: Version) -> Placement {
        if self.claims_host_in.contains(&version) { Placement::DeviceClaimingHost } else { self.placement }
    }

    /// The same, but building in one folder, whose name is `prefix` and six random letters.
    pub fn in_one_folder(&self, prefix: &str) -> Variant {
        Variant { folder: Some(scratch::name(prefix)), ..self.clone() }
    }

    /// Likewise in a folder whose name differs from this one only in its random letters.
    pub fn in_folder_like(&self, name: &str) -> Variant {
        self.in_one_folder(&scratch::prefix(name))
    }

    /// The same for a user's file: it keeps its extension, finds the files that it includes, and gets C's
    /// mathematics library.
    pub fn for_file(&self, path: &Path) -> Variant {
        Variant { original: Some(path.into()), smoke_tests: Arc::default(), ..self.clone() }
    }

    /// The same with a user's flags after its own.
    pub fn with_flags(&self, flags: &[String]) -> Variant {
        Variant { command: [&self.command, flags].concat(), ..self.clone() }
    }

    /// The same, but stopping after this stage. What it builds is not to be run, unless that is `Run`.
    pub fn as_far_as(&self, stage: Stage) -> Variant {
        let mut shorter = self.clone();
        shorter.is_compile_only |= stage == Stage::Compile;
        if stage != Stage::Run {
            shorter.placement = Placement::BuildOnly;
        }
        shorter
    }

    /// The same, but a case of a batch gets only a fifth of its time, and no second start. A timeout must be confirmed.
    pub fn with_short_time_limit(&self) -> Variant {
        let mut variant = Variant { has_short_time_limit: true, ..self.clone() };
        // On a GPU, every first start is that short.
        if self.gpu.is_none() {
            variant.limits.run_time /= SHORT_LIMIT_DIVISOR;
        }
        variant
    }

    /// The same, but running every program on one of its GPUs.
    pub fn on_one_gpu(&self) -> Variant {
        Variant { gpu: self.gpu.as_ref().map(Gpu::held), ..self.clone() }
    }

    /// For a variant that is on one GPU, the same on the next that works.
    pub fn on_next_gpu(&self) -> Option<Variant> {
        let next = self.gpu.as_ref().filter(|_| self.placement != Placement::FallsBack)?.next()?;
        Some(Variant { gpu: Some(next), ..self.clone() })
    }

    pub(crate) fn run_environment(&self) -> Environment {
        let vendor = self.gpu.as_ref().map(|gpu| gpu.vendor);
        let mut settings = Vec::from_iter(self.placement_setting(vendor));
        if self.model() == Model::OpenMp {
            settings.extend(EVERYWHERE);
            settings.extend(ON_PROCESSOR.iter().filter(|_| vendor.is_none()));
        }
        settings.extend(ON_NVIDIA.iter().filter(|_| vendor == Some(Vendor::Nvidia)));
        settings.retain(|(name, _)| !self.untuned.iter().any(|left_out| left_out == name));
        let defaults = settings.into_iter().map(|(name, value)| (name.into(), value.into()));
        defaults.chain(self.environment.clone()).collect()
    }

    /// It keeps a program for a device from falling back in silence, and one for the host from finding a GPU.
    fn placement_setting(&self, vendor: Option<Vendor>) -> Option<(&'static str, &'static str)> {
        let [offload, device_type] = PLACEMENT_VARIABLES;
        match (self.model(), self.device, vendor) {
            (Model::OpenMp, Some(Device::Host), _) => Some((offload, "disabled")),
            (Model::OpenMp, None, _) if self.placement == Placement::Host => Some((offload, "default")),
            (Model::OpenMp, ..) => Some((offload, "mandatory")),
            // Each implementation names its device types itself, and CCE's are not known.
            (Model::OpenAcc, ..) if self.family == Family::Cray => None,
            (Model::OpenAcc, Some(Device::Host), _) => Some((device_type, "host")),
            (Model::OpenAcc, _, Some(Vendor::Nvidia)) => Some((device_type, "nvidia")),
            (Model::OpenAcc, _, Some(Vendor::Amd)) => Some((device_type, "radeon")),
            (Model::OpenAcc, _, None | Some(Vendor::Intel)) => None,
        }
    }
}

/// As a sentence names it: `gcc-16-nvptx for fortran with OpenACC`. OpenMP goes without saying.
pub fn variant_name(toolchain: &str, language: Language, model: Model) -> String {
    match model {
        Model::OpenMp => format!("{toolchain} for {language}"),
        Model::OpenAcc => format!("{toolchain} for {language} with {}", model.title()),
    }
}

/// Writes the keys `model` and `versions`.
fn with_model<S: Serializer>(
    versions: &BTreeMap<Version, Option<String>>,
    out: S,
) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Keys<'a> {
        model: Option<Model>,
        versions: &'a BTreeMap<Version, Option<String>>,
    }
    Keys { model: versions.keys().next().map(|version| version.model()), versions }.serialize(out)
}

/// The last of the ascending `choices` up to `wanted`, or else the first.
fn nearest<T: Ord>(choices: impl Iterator<Item = T>, wanted: T) -> T {
    choices.reduce(|best, next| if next <= wanted { next } else { best }).expect("a variant has at least one")
}
