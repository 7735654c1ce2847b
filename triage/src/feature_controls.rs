//! The controls that each lack one feature that is neither a directive nor a clause.

use offuzz_grammar::Pattern;

use crate::features::has;
use crate::reduce::editable_case::EditableCase;
use crate::reduce::passes::{PASSES, constructs};
use crate::subject::{Subject, Tried};
use crate::{Change, CheckedCase, Control};

/// Each costs a build.
const MOST_CONTROLS: usize = 3;

/// For each feature that none of `others` lacks, the case that is most like this one and lacks it. The directives and
/// clauses that the failure needs stay, since any program passes without those.
pub(crate) fn feature_controls(
    reduced: &CheckedCase,
    trigger: &Pattern,
    others: &[Control],
    is_usable: impl Fn(&CheckedCase) -> bool,
) -> Vec<Control> {
    let subject = Subject::of(reduced, trigger, "", &Tried::default());
    let editable = EditableCase::new(reduced.case.clone(), reduced.language);
    let edits =
        PASSES.iter().flat_map(|pass| (pass.edits)(&editable)).chain(constructs::explicit_maps(&editable));
    let edited = Vec::from_iter(edits.filter_map(|edit| editable.edited([&edit])));
    let mut controls: Vec<Control> = Vec::new();
    for feature in subject.features.iter().filter(|feature| !feature.is_implied) {
        let is_covered = others.iter().chain(&controls).any(|other| subject.is_control_for(feature, other));
        if is_covered || controls.len() == MOST_CONTROLS {
            continue;
        }
        let lacking = edited.iter().filter(|edited| !has(&edited.closed(), feature.fact));
        let legal = lacking.filter_map(|edited| edited.clone().settle());
        let fit = legal.filter(|it| {
            subject.lacks_only(&it.case, feature) && it.holds_wherever(reduced) && is_usable(it)
        });
        controls.extend(fit.max_by_key(CheckedCase::size).map(|checked| Control {
            change: Change::FeatureOut,
            label: format!("without {}", feature.name),
            checked: checked.tidied(),
        }));
    }
    controls
}
