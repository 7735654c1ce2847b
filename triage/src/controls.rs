//! Makes the controls of a reduced case.

use offuzz_grammar::build::only_if;
use offuzz_grammar::{
    Building, Case, Clause, ClauseKind, Construct, Language, Leaf, Pattern, Role, Stmt, SyntaxForm,
};
use offuzz_oracle::Outcome;
use strum::VariantArray;

use crate::feature_controls::feature_controls;
use crate::openacc::controls::{in_other_model, keep_on_host};
use crate::openacc::is_unwritten;
use crate::openacc::probes::other_computes;
use crate::reduce::passes::constructs::is_map_of_result;
use crate::rewrites::Rewrite;
use crate::vocabulary::Vocabulary;
use crate::{Change, CheckedCase, Control};

pub(crate) const WITHOUT_STATIC: &str = "without static";

/// Every control that is legal and can show something of a failure with this outcome, in the order of [`Change`].
pub fn controls(reduced: &CheckedCase, trigger: Option<&Pattern>, outcome: Outcome) -> Vec<Control> {
    let (case, language) = (&reduced.case, reduced.language);
    let mut controls: Vec<Control> = Vec::new();
    let mut add = |change, label: String, checked: Option<CheckedCase>| {
        let earlier = controls.iter().filter(|other| other.label.starts_with(&label)).count();
        let label = if earlier == 0 { label } else { format!("{label} ({})", earlier + 1) };
        controls.extend(checked.map(|checked| Control { change, label, checked }));
    };
    for (number, stmt) in case.statements().into_iter().enumerate() {
        let Stmt::Omp(construct) = stmt else { continue };
        let name = |construct: &Construct| Leaf::directive_name(&construct.leaves, language);
        let replaced_by = |new: Construct| {
            let mut changed = case.clone();
            changed.edit(number, |stmt| *stmt = Stmt::Omp(new));
            reduced.changed_to(changed)
        };
        for (index, clause) in
            construct.clauses.iter().enumerate().filter(|(_, clause)| !carries_flag(case, clause))
        {
            // The map that would be implied has defects of its own.
            if clause.listed().any(|variable| is_map_of_result(construct, clause, variable))
                || is_unwritten(construct, clause)
            {
                continue;
            }
            let mut fewer = construct.clone();
            fewer.clauses.remove(index);
            let label = format!("without {} on {}", case.clause_text(clause, language), name(construct));
            add(Change::ClauseDropped, label, replaced_by(fewer));
        }
        let respelled = |new| replaced_by(new).filter(|changed| changed.agrees_with(reduced));
        if let Some(split) = construct.split(case) {
            add(
                Change::Split,
                format!("{} split into separate directives", name(construct)),
                respelled(split),
            );
        }
        if let Some(merged) = construct.merged() {
            add(Change::Compound, format!("{} as one directive", name(&merged)), respelled(merged));
        }
        for (checked, other) in other_computes(reduced, number).into_iter().take(1) {
            let label = format!("with {} in place of {}", name(&other), name(construct));
            add(Change::OtherConstruct, label, Some(checked));
        }
    }
    for rewrite in Rewrite::all_of(case.model()) {
        let rewritten =
            rewrite.applied_to(case).filter(|case| trigger.is_none_or(|it| !it.holds(case, language)));
        let rewritten = rewritten.and_then(|case| reduced.changed_to(case));
        add(Change::Rewrite, rewrite.label.into(), rewritten.filter(|it| it.agrees_with(reduced)));
    }
    let fails_to_build = matches!(outcome, Outcome::Ice | Outcome::Rejected);
    let external = with_external_linkage(case, language).filter(|_| fails_to_build);
    add(Change::External, WITHOUT_STATIC.into(), external.and_then(|case| reduced.changed_to(case)));
    let Building { files, options, .. } = &case.building;
    let built_as = |building| reduced.changed_to(Case { building, ..case.clone() });
    if !files.is_empty() {
        add(
            Change::OneFile,
            "in one file".into(),
            built_as(Building { files: Vec::new(), main_is_archived: false, ..case.building.clone() }),
        );
    }
    for option in options {
        let mut fewer = case.building.clone();
        fewer.options.remove(option);
        add(Change::OptionDropped, format!("without the build option {option}"), built_as(fewer));
    }
    // C stands for C++ beside Fortran.
    let is_near = |other: Language| other != language && (other != Language::Cxx || language == Language::C);
    for other in Language::VARIANTS.iter().copied().filter(|&other| is_near(other)) {
        add(
            Change::OtherLanguage,
            format!("in {}", other.title()),
            CheckedCase::new(case.clone(), other).ok(),
        );
    }
    if let Some(translated) = in_other_model(reduced) {
        add(Change::OtherModel, format!("in {}", translated.case.model().title()), Some(translated));
    }
    let on_host =
        Some(on_host(case)).filter(|changed| changed != case).and_then(|changed| reduced.changed_to(changed));
    // The compiler builds the device's code all the same.
    add(Change::OnHost, "on the host, by a false if clause".into(), on_host.filter(|_| !fails_to_build));
    let must_observe = outcome == Outcome::WrongAnswer && observes_kernels(reduced);
    let is_usable = |changed: &CheckedCase| !must_observe || observes_kernels(changed);
    controls.retain(|control| is_usable(&control.checked));
    controls
        .extend(trigger.map(|it| feature_controls(reduced, it, &controls, is_usable)).unwrap_or_default());
    let without = trigger
        .and_then(|trigger| reduced.without(trigger))
        .filter(|cured| cured != reduced && is_usable(cured));
    if let Some(checked) = without.filter(|cured| controls.iter().all(|other| other.checked != *cured)) {
        controls.push(Control {
            change: Change::TriggerOut,
            label: "without what the failure needs".into(),
            checked,
        });
    }
    controls.sort_by_key(|control| control.change);
    controls
}

/// Whether its values depend on what its kernels compute. If not, a compiler that skips them would pass.
fn observes_kernels(checked: &CheckedCase) -> bool {
    let (mut idle, kernel) = (checked.case.clone(), Vocabulary::of(checked.case.model()).kernel);
    idle.walk_mut(&mut |stmt| {
        let is_idle = match stmt {
            Stmt::Omp(construct) => construct.outermost() == Leaf::Target,
            Stmt::Observe(place) => checked.case[place.variable].role == Role::HostFlag,
            _ => false,
        };
        if is_idle {
            *stmt = Stmt::Omp(Construct::new(&[kernel], Vec::new(), Vec::new()));
        }
    });
    let values = |of: &CheckedCase| {
        let observations = of.expectation.observations.iter();
        Vec::from_iter(
            observations.filter(|seen| of.case[seen.variable].role != Role::HostFlag).map(|seen| seen.value),
        )
    };
    !CheckedCase::new(idle, checked.language).is_ok_and(|idle| values(&idle) == values(checked))
}

pub(crate) fn carries_flag(case: &Case, clause: &Clause) -> bool {
    clause.listed().next().is_some() && clause.listed().all(|variable| case[variable].role == Role::HostFlag)
}

/// `None` unless a function with `indirect` is printed as `static`.
fn with_external_linkage(case: &Case, language: Language) -> Option<Case> {
    let mut changed = case.clone();
    changed.walk_mut(&mut |stmt| {
        if let Stmt::Omp(construct) = stmt
            && construct.has(ClauseKind::Indirect)
            && let Some(signature) = construct.signature.as_mut()
        {
            signature.syntax_forms.insert(SyntaxForm::External);
        }
    });
    (changed != *case && changed.program(language, &[]) != case.program(language, &[])).then_some(changed)
}

fn on_host(case: &Case) -> Case {
    let mut changed = case.clone();
    changed.walk_mut(&mut |stmt| {
        let Stmt::Omp(construct) = stmt else { return };
        let leaf = construct.outermost();
        if leaf != Leaf::Target && !leaf.moves_data_only() {
            return;
        }
        if construct.acc_leaf().is_some() {
            return keep_on_host(construct);
        }
        // An `if` without a directive name goes on applying to the threads.
        let threads = construct.leaves.contains(&Leaf::Parallel).then_some(Leaf::Parallel);
        let (conditions, others): (Vec<_>, _) =
            construct.clauses.drain(..).partition(|clause| clause.kind == ClauseKind::If);
        let named = conditions
            .into_iter()
            .map(|clause| if clause.directive().is_none() { clause.with_any(threads) } else { clause });
        construct.clauses = others;
        construct
            .clauses
            .extend(named.filter(|clause| clause.directive().is_some_and(|named| named != leaf)));
        construct.clauses.push(only_if(leaf, 0));
    });
    changed
}
