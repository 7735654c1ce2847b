//! A control is a reduced case with one change. If it passes, the failure depends on what was changed.

use offuzz_runner::OptLevel;
use serde::{Deserialize, Serialize};
use similar::{ChangeTag, TextDiff};
use strum::Display;

use crate::CheckedCase;
use crate::scope::Scope;
use crate::showing::Showing;

const MOST_CHANGED_LINES: usize = 10;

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

impl Change {
    /// Whether its label tells all that is changed. To take out a feature or to merge files changes more besides.
    pub(crate) fn is_told_by_label(self) -> bool {
        !matches!(self, Change::FeatureOut | Change::TriggerOut | Change::OneFile)
    }
}

/// `None` if it is too long for a ticket's first screen.
pub(crate) fn short_diff(program: &str, control: &str) -> Option<String> {
    let diff = TextDiff::from_lines(program, control);
    let changed = diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal).count();
    (1..=MOST_CHANGED_LINES).contains(&changed).then(|| diff.unified_diff().context_radius(1).to_string())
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
    /// The lines in which it differs from the finding's program, if it passes and they are few.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    #[serde(flatten)]
    pub showing: Showing,
}
