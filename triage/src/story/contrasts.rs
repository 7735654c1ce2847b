//! The controls that pass, in words that follow "the same compiler passes it".

use offuzz_oracle::Outcome;

use crate::features::option_name;
use crate::{Change, CheckedCase, Control};

const MOST_CONTRASTS: usize = 3;

pub(super) fn of(reduced: &CheckedCase, passing: &[&Control], outcome: Outcome) -> Vec<String> {
    let is_telling = |control: &&&Control| match control.change {
        // Without a clause, other values are expected, and a compiler that ignores the clause gives them too.
        Change::ClauseDropped if outcome == Outcome::WrongAnswer => control.checked.agrees_with(reduced),
        // The other model may not have what is refused.
        Change::OtherModel => outcome != Outcome::Rejected,
        change => change.is_told_by_label(),
    };
    passing.iter().filter(is_telling).take(MOST_CONTRASTS).map(|control| wording(reduced, control)).collect()
}

fn wording(reduced: &CheckedCase, control: &Control) -> String {
    let label = control.label.as_str();
    let label =
        label.rsplit_once(" (").filter(|(_, count)| count.len() == 2).map_or(label, |(label, _)| label);
    let dropped = label.strip_prefix("without ").and_then(|rest| rest.rsplit_once(" on "));
    let name_before = |ending| label.strip_suffix(ending).unwrap_or(label);
    match (control.change, dropped) {
        (Change::ClauseDropped, Some((clause, _))) if clause.starts_with("when(") => {
            "without the `metadirective`".into()
        }
        (Change::ClauseDropped, Some((clause, directive))) => format!("without `{clause}` on `{directive}`"),
        (Change::Split, _) => {
            format!("with `{}` as separate directives", name_before(" split into separate directives"))
        }
        (Change::Compound, _) => format!("with `{}` as one directive", name_before(" as one directive")),
        (Change::OptionDropped, _) => {
            let dropped = reduced.case.building.options.difference(&control.checked.case.building.options);
            format!("without {}", Vec::from_iter(dropped.map(|&option| option_name(option))).join(" and "))
        }
        (Change::External, _) => "without `static`".into(),
        (Change::OtherConstruct, _) => {
            format!(
                "with `{}`",
                label.trim_start_matches("with ").replace(" in place of ", "` in place of `")
            )
        }
        (Change::OtherLanguage | Change::OtherModel, _) => format!("when written {label}"),
        (Change::OnHost, _) => "on the host, with a false `if` clause".into(),
        _ => label.replace("without simd", "without `simd`"),
    }
}
