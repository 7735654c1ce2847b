//! Work-arounds: the controls that keep the meaning of any program, and that cured a finding's.

use offuzz_grammar::openacc::AccKind;
use offuzz_grammar::{ClauseKind as Kind, Model};

use crate::Finding;
use crate::controls::WITHOUT_STATIC;
use crate::rewrites::Rewrite;

/// Clauses that no program's result may depend on, unless it asks the runtime how it was launched.
const HINTS: &[Kind] = &[
    Kind::Aligned,
    Kind::Collapse,
    Kind::DistSchedule,
    Kind::Grainsize,
    Kind::Mergeable,
    Kind::Nontemporal,
    Kind::Nowait,
    Kind::NumTasks,
    Kind::NumTeams,
    Kind::NumThreads,
    Kind::Order,
    Kind::Priority,
    Kind::ProcBind,
    Kind::Schedule,
    Kind::Simdlen,
    Kind::ThreadLimit,
    Kind::Untied,
    Kind::Acc(AccKind::NumWorkers),
    Kind::Acc(AccKind::Tile),
    Kind::Acc(AccKind::VectorLength),
];

/// In words for a user. Changes to the source come before those to the build.
pub(crate) fn of(finding: &Finding) -> Vec<String> {
    let cures = finding.controls.iter().filter(|control| {
        let showing = &control.showing;
        showing.passes_unreservedly() && showing.trial.failure.is_none()
    });
    let (levels, others): (Vec<_>, Vec<_>) =
        cures.map(|control| &control.change[..]).partition(|it| it.starts_with("at -O"));
    let mut advice = Vec::from_iter(others.into_iter().filter_map(|label| advice(label, finding.model())));
    advice.dedup();
    let levels = Vec::from_iter(levels.iter().map(|label| label.trim_start_matches("at ")));
    advice.extend((!levels.is_empty()).then(|| format!("build with {}", levels.join(" or "))));
    advice
}

/// For a control's label.
fn advice(label: &str, model: Model) -> Option<String> {
    let label = label.strip_suffix(')').and_then(|rest| Some(rest.rsplit_once(" (")?.0)).unwrap_or(label);
    let dropped = label.strip_prefix("without ").and_then(|rest| rest.split(['(', ' ']).next());
    if let Some(rewrite) = Rewrite::all_of(model).iter().find(|rewrite| rewrite.label == label) {
        Some(rewrite.advice.into())
    } else if let Some(hint) = HINTS.iter().find(|hint| Some(hint.name()) == dropped) {
        Some(format!("leave the {} clause out", hint.name()))
    } else if let Some(name) = label.strip_suffix(" split into separate directives") {
        Some(format!("split {name} into separate directives"))
    } else if let Some(name) = label.strip_suffix(" as one directive") {
        Some(format!("write {name} as one directive"))
    } else if label == WITHOUT_STATIC {
        Some("define the functions that have indirect without static".into())
    } else if label == "in one file" {
        Some("put the code that it needs in one file".into())
    } else {
        label
            .starts_with("without the build option")
            .then(|| format!("build {label}").replace("the build option", "the option"))
    }
}
