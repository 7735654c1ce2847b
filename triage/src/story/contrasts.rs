//! The controls that pass, in words that follow "the same compiler passes it".

use std::collections::BTreeSet;

use offuzz_oracle::Outcome;

use crate::features::option_name;
use crate::vocabulary::listed;
use crate::{Change, CheckedCase, Control};

const MOST_CONTRASTS: usize = 3;

pub(super) fn of(reduced: &CheckedCase, passing: &[&Control], outcome: Outcome) -> Vec<String> {
    let is_telling = |control: &&&Control| match control.change {
        // The `depobj` directives go with the clause.
        Change::ClauseDropped if control.label.starts_with("without depend(depobj") => false,
        // Without a clause, other values are expected, and a compiler that ignores the clause gives them too.
        Change::ClauseDropped if outcome == Outcome::WrongAnswer => control.checked.agrees_with(reduced),
        // A translation may lack the very clause that fails, and another language has another compiler.
        Change::OtherModel | Change::OtherLanguage => false,
        // These may have to spell out what was implied, which can be the very cure.
        Change::Split | Change::Compound | Change::OtherConstruct => {
            clauses(&control.checked).is_subset(&clauses(reduced))
        }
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
        (Change::ClauseDropped, Some((clause, directive))) if clause.starts_with("when(") => {
            format!("with the selected `{directive}` in place of the `metadirective`")
        }
        (Change::ClauseDropped, Some((clause, directive))) => format!("without `{clause}` on `{directive}`"),
        (Change::Split, _) => {
            format!("with `{}` as separate directives", name_before(" split into separate directives"))
        }
        (Change::Compound, _) => format!("with `{}` as one directive", name_before(" as one directive")),
        (Change::OptionDropped, _) => {
            let dropped = reduced.case.building.options.difference(&control.checked.case.building.options);
            format!("without {}", listed(&Vec::from_iter(dropped.map(|&option| option_name(option).into()))))
        }
        (Change::External, _) => "without `static`".into(),
        (Change::OtherConstruct, _) => {
            format!(
                "with `{}`",
                label.trim_start_matches("with ").replace(" in place of ", "` in place of `")
            )
        }
        (Change::OnHost, _) => "on the host, with a false `if` clause".into(),
        _ => label.replace("without simd", "without `simd`"),
    }
}

fn clauses(checked: &CheckedCase) -> BTreeSet<String> {
    let clauses = checked.case.constructs().flat_map(|(_, construct)| &construct.clauses);
    clauses.map(|clause| checked.case.clause_text(clause, checked.language)).collect()
}

#[test]
fn a_split_that_adds_a_clause_is_not_told_as_a_mere_split() {
    use offuzz_grammar::Leaf::{For, Parallel, Target};
    use offuzz_grammar::build::{each, omp, set, share};
    use offuzz_grammar::{Case, Language, Scalar, Sharing, Version};
    let is_told = |sharing| {
        let mut case = Case::new(Version::V5_2);
        let (x, i) = (case.scalar("x", Scalar::I32), case.counter("i"));
        case.body = vec![omp([Target, Parallel, For], [share(sharing, x)], [each(i, 0..1, [set(x, 1)])])];
        let reduced = CheckedCase::new(case, Language::C).unwrap();
        let controls = crate::controls(&reduced, None, Outcome::Ice);
        let split = controls.iter().find(|control| control.change == Change::Split).unwrap();
        !of(&reduced, &[split], Outcome::Ice).is_empty()
    };
    // `lastprivate` implies a map only on the combined directive.
    assert!(is_told(Sharing::Private) && !is_told(Sharing::Lastprivate));
}
