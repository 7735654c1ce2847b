//! A control is a reduced case with one change. If it passes, the failure depends on what was changed.

use offuzz_runner::OptLevel;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::CheckedCase;
use crate::scope::Scope;
use crate::showing::Showing;

/// In the order of how much they tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Change {
    /// Without one feature that is no clause, such as a pointer member.
    FeatureOut,
    TriggerOut,
    /// One that keeps the meaning of any program.
    Rewrite,
    /// With external linkage for the functions that have `indirect`.
    External,
    OneFile,
    OptionDropped,
    Split,
    Compound,
    /// With another of OpenACC's compute constructs.
    OtherConstruct,
    /// To be built with the toolchain's compiler for that language.
    OtherLanguage,
    /// To be built with the toolchain's variant for that model.
    OtherModel,
    OnHost,
    ClauseDropped,
}

#[derive(Clone, Debug)]
pub struct Control {
    pub change: Change,
    /// A few words, unlike those of the case's other controls: `without reduction(+: x) on target teams`.
    pub label: String,
    /// With an expected result of its own. It holds in every memory mode that the reduced case holds in.
    pub checked: CheckedCase,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TriedControl {
    pub change: String,
    /// `None` where only the level is changed.
    pub file: Option<String>,
    pub level: OptLevel,
    pub scope: Scope,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_only_compiled: bool,
    #[serde(flatten)]
    pub showing: Showing,
}
