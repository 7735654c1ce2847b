//! A finding's program on today's toolchains. It can do without a tree, so findings of any release will do.

use std::path::Path;

use offuzz_grammar::{Model, Version};
use offuzz_oracle::{Cause, Memory, OtherCause, Outcome, Placement, Recurrence, Stage, Trial, Verdict};
use offuzz_runner::{Canary, Check, Device, Executor, Health, Setting, Variant, steers_runtime};
use serde::Serialize;
use strum::{Display, VariantArray};

use crate::check::Demand;
use crate::privacy::public_trial;
use crate::scope::Scope;
use crate::vocabulary::standard;
use crate::{Draft, Finding, GivenProgram, ReadError};

/// A failure that comes and goes gets at least so many builds, and runs of each, before it counts as fixed.
const PATIENCE: (u32, u32) = (4, 20);

pub struct Recheck {
    pub finding: Finding,
    program: GivenProgram,
    /// The versions in which its program is legal, and has this result, the oldest first.
    versions: Vec<Version>,
}

/// The later ones outweigh the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Fate {
    Untried,
    Fixed,
    /// It fails in another way.
    Changed,
    StillFailing,
}

#[derive(Debug, Serialize)]
pub struct Rechecked {
    pub toolchain: String,
    pub compiler: String,
    pub state: Fate,
    /// What happened, in a line.
    pub detail: String,
    pub trial: Option<Trial>,
    /// Whether it is untried through a fault of the machine.
    #[serde(skip)]
    pub is_hindered: bool,
}

/// As much of a variant as decides whether a defect could show on it.
#[derive(PartialEq)]
struct Ground {
    built_for: Option<Device>,
    /// For a failure of a run: whether on a device, and with which memory.
    runs: Option<(bool, Memory)>,
    /// AMD's LLVM has code of its own.
    is_amd_build: bool,
}

impl Recheck {
    pub fn read(folder: &Path) -> Result<Recheck, ReadError> {
        let finding = Finding::read(folder)?;
        let program = GivenProgram::read(&folder.join(finding.file()))?;
        Ok(Recheck::new(finding, program, Draft::read(folder).ok()))
    }

    pub fn of_draft(draft: Draft) -> Result<Recheck, ReadError> {
        let program = GivenProgram::of_text(Path::new(&draft.finding.file()), draft.program.source.clone())?;
        Ok(Recheck::new(draft.finding.clone(), program, Some(draft)))
    }

    /// Without the draft's tree, only the finding's own version is known to be legal.
    fn new(finding: Finding, mut program: GivenProgram, draft: Option<Draft>) -> Recheck {
        let older = draft.map(|draft| draft.program.checked.in_older_versions()).unwrap_or_default();
        let versions = older.iter().map(|checked| checked.case.version).chain([finding.version]).collect();
        (program.version, program.evidence) = (Some(finding.version), Some(finding.evidence));
        program.options = finding.program.options.clone();
        program.cases = finding.program.range.map(|(first, last)| first.min(last)..=last);
        // Only a program that prints a checksum has it in its header.
        if program.expected().is_none() && !finding.expected.is_empty() {
            program.demand = match finding.scope.placement {
                Placement::Host | Placement::DeviceClaimingHost => Demand::Values(finding.expected.clone()),
                _ => Demand::Line(finding.expected.clone()),
            };
        }
        Recheck { finding, program, versions }
    }

    /// Those of its family on a like device, or else on any. Not those that were seen to be free of it.
    pub fn variants<'a>(&self, variants: &'a [Variant]) -> Vec<&'a Variant> {
        let finding = &self.finding;
        let could_have_it = |variant: &&Variant| {
            let scope = Scope::from(*variant);
            let was_free = finding.scopes().all(|shown| *shown != scope)
                && finding.matrix.iter().any(|cell| cell.scope == scope);
            scope.language == finding.scope.language
                && (scope.family, scope.model) == (finding.scope.family, finding.model())
                && !was_free
        };
        let (like, unlike): (Vec<_>, _) =
            variants.iter().filter(could_have_it).partition(|variant| self.is_like(variant));
        if like.is_empty() { unlike } else { like }
    }

    /// What it takes, for a finding that has no variants.
    pub fn needs(&self) -> String {
        let Scope { family, language, toolchain, .. } = &self.finding.scope;
        let model = if self.finding.model() == Model::OpenAcc { " with OpenACC" } else { "" };
        format!("it needs a {language} toolchain of the {family} family{model}, such as {toolchain}")
    }

    pub async fn on(&self, variant: &Variant, executor: &Executor) -> Rechecked {
        let (toolchain, compiler) = (variant.toolchain.clone(), variant.compiler.clone());
        let untried = |detail, trial, is_hindered| Rechecked {
            toolchain,
            compiler,
            state: Fate::Untried,
            detail,
            trial,
            is_hindered,
        };
        let trial = match self.try_fairly(variant, executor).await {
            Ok(trial) => trial,
            Err(reason) => return untried(reason, None, false),
        };
        if let Some(reason) = self.lacking_version(variant, &trial) {
            return untried(reason, None, false);
        }
        let (state, detail) = self.judge(&trial, variant);
        let failure = trial.failure.as_ref();
        // A sick GPU fails every program, and a lost licence every build.
        if failure.is_some_and(|seen| seen.stage == Stage::Run || state == Fate::Changed)
            && let Health::Failing(reason) = Canary::new(variant).check(Check::Run).await
        {
            let reason = reason.lines().next().unwrap_or_default().trim_end_matches(':');
            return untried(format!("{detail}, but {reason}"), Some(trial), true);
        }
        let is_hindered =
            state == Fate::Untried && failure.is_some_and(|seen| seen.cause == Cause::Environment);
        Rechecked { state, ..untried(detail, Some(trial), is_hindered) }
    }

    /// A variable such as `OMP_THREAD_LIMIT` can hide a defect, so a pass is repeated without those that are new.
    async fn try_fairly(&self, variant: &Variant, executor: &Executor) -> Result<Trial, String> {
        let trial = self.try_on(variant, executor).await?;
        let (now, then) = (variant.public().variables(), self.finding.variables());
        let mut new = variant.optional_settings();
        new.retain(|setting| matches!(setting, Setting::Variable(name) if now.get(name) != then.get(name)));
        if trial.failure.is_some() || new.is_empty() || self.finding.verdict == Verdict::Environment {
            return Ok(trial);
        }
        let plainer = self.try_on(&variant.without(&new), executor).await?;
        Ok(if plainer.failure.as_ref().is_some_and(|seen| seen.is_like(&self.finding.failure)) {
            plainer
        } else {
            trial
        })
    }

    /// With the effort that it took to bring the failure out. A compiler that claims only an older version gets
    /// the program all the same.
    pub(crate) async fn try_on(&self, variant: &Variant, executor: &Executor) -> Result<Trial, String> {
        let Finding { confirmation, level, version, .. } = &self.finding;
        if variant.model() != version.model() {
            return Err(format!("it does not take {}", version.model().title()));
        }
        let version = variant.nearest_version(*version);
        let program = GivenProgram { version: Some(version), ..self.program.clone() };
        let least = if confirmation.recurrence == Recurrence::Sometimes { PATIENCE } else { (1, 1) };
        let (builds, runs) = (confirmation.effort.builds.max(least.0), confirmation.effort.runs.max(least.1));
        let variant = match confirmation.recurrence {
            Recurrence::InSomeDirectories => variant.in_folder_like(&confirmation.directory),
            _ => variant.clone(),
        };
        let mut trial = program.try_on(&variant, *level, executor, runs).await?.trial;
        for _ in 1..builds {
            if trial.failure.is_none() {
                trial = program.try_on(&variant, *level, executor, runs).await?.trial;
            }
        }
        Ok(public_trial(&trial))
    }

    /// Why the variant cannot be blamed for this trial, if it fails and the variant claims no version that the program is legal in.
    pub(crate) fn lacking_version(&self, variant: &Variant, trial: &Trial) -> Option<String> {
        let nearest = variant.nearest_version(self.finding.version);
        let is_fair =
            self.versions.contains(&variant.claimed.map_or(nearest, |claimed| claimed.min(nearest)));
        (!is_fair && trial.failure.is_some() && trial.outcome != Outcome::Ice)
            .then(|| format!("it does not take {}, which the program needs", standard(self.versions[0])))
    }

    fn judge(&self, trial: &Trial, variant: &Variant) -> (Fate, String) {
        let happened = happened(trial);
        let fate = match &trial.failure {
            Some(failure) if failure.is_like(&self.finding.failure) => Fate::StillFailing,
            Some(failure) if failure.cause == Cause::Environment => Fate::Untried,
            None if !trial.gets_past(self.finding.failure.stage) => Fate::Untried,
            _ if !self.is_like(variant) => {
                return (Fate::Untried, format!("its device or compiler is of another kind; {happened}"));
            }
            Some(_) => Fate::Changed,
            None if trial.admission().is_some() => Fate::Changed,
            None => match self.lacking_setting(variant) {
                Some(setting) => {
                    return (
                        Fate::Untried,
                        format!("{setting} is not as it was for the failure; {happened}"),
                    );
                }
                None => Fate::Fixed,
            },
        };
        (fate, happened)
    }

    /// The flags or variables that the failure needs, if the variant has none of them. Where that was not tested, it
    /// may need any variable of a runtime that it was seen with.
    fn lacking_setting(&self, variant: &Variant) -> Option<String> {
        let (now, then) = (variant.public().variables(), self.finding.variables());
        let Some(attribution) = &self.finding.attribution else {
            let is_changed = |name: &&String| steers_runtime(name) && now.get(*name) != then.get(*name);
            return then.keys().find(is_changed).cloned();
        };
        let (cause, test) = attribution.other_cause()?;
        let mut settings = variant.optional_settings().into_iter().map(|setting| setting.to_string());
        let has_one = settings.any(|name| test.settings.contains(&name) && now.get(&name) == then.get(&name));
        (cause == OtherCause::Setting && !has_one).then(|| test.settings.join(" or "))
    }

    /// A pass on the host says nothing of a defect on a GPU, nor a pass on one architecture of another.
    fn is_like(&self, variant: &Variant) -> bool {
        let (finding, scope) = (&self.finding, Scope::from(variant));
        let cells = finding.matrix.iter().filter(|cell| finding.is_shown_in(cell));
        let others = cells.filter_map(|cell| Some((&cell.scope, cell.commands.as_ref()?)));
        let here = self.ground(&scope, &variant.command.join(" "));
        // GCC builds alike for every NVIDIA GPU, and names an architecture only where it finds one.
        let is_same_arch = |there: &Scope| {
            there.arch.as_ref().zip(scope.arch.as_ref()).is_none_or(|(there, here)| there == here)
        };
        let mut shown = [(&finding.scope, &finding.commands)].into_iter().chain(others);
        shown.any(|(there, commands)| self.ground(there, commands) == here && is_same_arch(there))
    }

    fn ground(&self, scope: &Scope, commands: &str) -> Ground {
        let on_device = matches!(scope.placement, Placement::Device | Placement::DeviceClaimingHost);
        let flags: Vec<_> = commands.split_whitespace().map(String::from).collect();
        Ground {
            built_for: Device::named_by(&flags).filter(|&device| device != Device::Host),
            runs: (!self.finding.fails_to_build()).then_some((on_device, scope.memory)),
            is_amd_build: scope.compiler.starts_with("AMD"),
        }
    }
}

pub(crate) fn happened(trial: &Trial) -> String {
    match &trial.failure {
        Some(failure) => format!("{} at the {} stage: {}", failure.outcome, failure.stage, failure.key),
        None if trial.admission().is_some() => {
            format!("builds, but says {}", trial.admission().unwrap_or_default())
        }
        None if trial.outcome == Outcome::Built => "builds, and cannot be run here".into(),
        None => "passes".into(),
    }
}
