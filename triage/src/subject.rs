//! The directives, clauses and features that a failure needs, as the program spells them.

mod part;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use offuzz_grammar::openacc::AccKind;
use offuzz_grammar::pattern::{Fact, ItemShape};
use offuzz_grammar::{Atom, Case, Clause, ClauseKind, Construct, Form, Keyword, Leaf, Pattern, Stmt};

use crate::features::{Feature, features, has};
use crate::omission::Effect;
use crate::openacc::is_unwritten;
use crate::vocabulary::{Vocabulary, leaves_of, name_of, only_moves_data};
use crate::{Change, CheckedCase, Control};
pub(crate) use part::{Part, Tried};

/// A longer clause is only named.
const LONGEST_QUOTED_CLAUSE: usize = 36;

/// How much a wording tells.
#[derive(Clone, Copy)]
struct Detail {
    features: usize,
    /// The construct around it, or next to it.
    has_setting: bool,
    may_quote: bool,
    /// The directive that its clauses stand on.
    has_directive: bool,
}

/// The first feature is never given up: without it a title would blame what works in most programs.
const DETAILS: [Detail; 6] = {
    let full = Detail { features: 2, has_setting: true, may_quote: true, has_directive: true };
    let short = Detail { features: 1, has_setting: false, ..full };
    [
        full,
        Detail { has_setting: false, ..full },
        Detail { features: 1, ..full },
        short,
        Detail { may_quote: false, ..short },
        Detail { may_quote: false, has_directive: false, ..short },
    ]
};

pub(crate) struct Subject<'a> {
    pub checked: &'a CheckedCase,
    /// The one that tells most comes first.
    pub parts: Vec<Part<'a>>,
    pub features: Vec<Feature>,
    /// The numbers of the constructs that the failure was seen to do without.
    needless: Vec<usize>,
    /// Whether the failure is gone when the functions with `indirect` are not `static`.
    needs_static: bool,
    /// Whether the message says that it is about a loop's variable.
    is_about_counter: bool,
}

/// What a failure needs, in words for a title.
pub(crate) struct Wording {
    pub text: String,
    /// Whether the text also covers uses that may work.
    pub is_too_wide: bool,
}

impl<'a> Subject<'a> {
    pub(crate) fn of(checked: &'a CheckedCase, trigger: &Pattern, message: &str, tried: &Tried) -> Self {
        let numbers = checked.case.constructs().map(|(number, _)| number);
        let needless =
            Vec::from_iter(numbers.filter(|&it| tried.effect(it, None) == Some(Effect::FailsAlike)));
        let mut parts: Vec<Part> = Vec::new();
        // The most particular first, lest a plainer one take its construct.
        let mut sites = trigger.all_sites();
        sites.sort_by_key(|site| {
            Reverse(site.facts.len() + site.items.iter().flat_map(ItemShape::facts).count())
        });
        for site in sites {
            let unused = |number| parts.iter().all(|part| part.statements.start != number);
            let fitting = checked.case.constructs().find(|&(number, construct)| {
                unused(number)
                    && !needless.contains(&number)
                    && site.directives.admit(&construct.leaves)
                    && site.fits_on_any_directive(&checked.case, construct, checked.language)
            });
            parts.extend(
                fitting.map(|(number, construct)| Part::new(checked, Some(site), number, construct, tried)),
            );
        }
        let sentinel = format!("{} ", checked.case.model().sentinel());
        // The last line of a message quotes the source, and so names every clause.
        let complaints =
            Vec::from_iter(message.lines().filter(|line| !line.contains(&sentinel)).map(str::to_lowercase));
        let is_named = |clause: &Clause| {
            let mut words =
                complaints.iter().flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'));
            // These names are also common words.
            use ClauseKind::{At, DeclareTo, From, If, To};
            !matches!(clause.kind.core(), At | DeclareTo | From | If | To)
                && words.any(|word| word == clause.kind.name())
        };
        let has_sites = !parts.is_empty();
        for (number, construct) in checked.case.constructs() {
            if needless.contains(&number) || parts.iter().any(|part| part.statements.start == number) {
                continue;
            }
            let part = Part::new(checked, None, number, construct, tried);
            // The message may set a clause against one on a construct that the trigger does without.
            let is_absent = |clause: &&Clause| {
                !part.needless.contains(clause) && parts.iter().all(|part| !part.construct.has(clause.kind))
            };
            let is_needed = match tried.effect(number, None) {
                Some(Effect::Builds) => true,
                Some(Effect::FailsOtherwise) => construct.outermost() == Leaf::Target,
                Some(Effect::FailsAlike) | None => false,
            };
            if is_needed || has_sites && construct.clauses.iter().filter(is_absent).any(is_named) {
                parts.push(part);
            }
        }
        let is_unproven = |part: &Part| {
            tried.effect(part.statements.start, None) != Some(Effect::Builds)
                && !part.is_quoted_in(message, checked)
                && part.only_completes(checked)
        };
        if parts.iter().any(|part| part.is_directive() && !is_unproven(part)) {
            parts.retain(|part| !is_unproven(part));
        }
        for part in &mut parts {
            // A clause that the message names counts, even if the trigger does without it.
            let is_new = |clause: &&Clause| {
                !part.needless.contains(clause)
                    && !is_unwritten(part.construct, clause)
                    && part.clauses.iter().all(|known| known.kind != clause.kind)
            };
            let named = part.construct.clauses.iter().filter(is_new).find(|it| is_named(it));
            part.clauses.extend(named);
            part.clauses
                .sort_by_key(|clause| (is_plain_map(clause), !is_named(clause), clause.is_partition()));
            // A legal program may need these, whether or not the failure does.
            let leaf = part.construct.outermost();
            let is_incidental = |clause: &Clause| match clause.kind {
                ClauseKind::Bind => true,
                ClauseKind::Acc(AccKind::Seq) => true,
                ClauseKind::DeclareTo | ClauseKind::Enter => part.clauses.len() > 1,
                _ => leaf.transforms_loops() || matches!(leaf, Leaf::Assume | Leaf::Error),
            };
            let first = part.clauses.iter().position(|clause| !is_incidental(clause));
            let is_told = |(place, clause): &(usize, &&Clause)| {
                Some(*place) == first || is_named(clause) || part.needed.contains(clause)
            };
            part.told =
                part.clauses.iter().enumerate().filter(is_told).map(|(_, clause)| *clause).take(2).collect();
        }
        let features = features(trigger, &checked.case);
        parts.sort_by_key(|part| {
            let has_feature = features.first().is_some_and(|feature| part.facts.contains(&feature.fact));
            let weight = part
                .clauses
                .first()
                .map(|first| (!is_plain_map(first), is_named(first), !first.is_partition()));
            let is_kernel = part.construct.outermost() == Leaf::Target;
            let place = (part.is_directive(), part.is_quoted_in(message, checked), part.is_in_trigger);
            Reverse((place, weight, has_feature, is_kernel && weight.is_some(), part.statements.start))
        });
        Subject {
            checked,
            parts,
            features,
            needless,
            needs_static: tried.passing.iter().any(|control| control.change == Change::External),
            is_about_counter: complaints.iter().any(|line| line.contains("iteration variable")),
        }
    }

    /// Whether the case has its directives, each with its kinds of clause.
    fn stands_in(&self, case: &Case) -> bool {
        self.parts.iter().filter(|part| part.is_directive()).all(|part| {
            case.constructs().any(|(_, other)| {
                leaves_of(other) == part.leaves && part.clauses.iter().all(|clause| other.has(clause.kind))
            })
        })
    }

    /// Whether the control, if it passes, shows that the failure needs the feature.
    pub(crate) fn is_control_for(&self, feature: &Feature, control: &Control) -> bool {
        !matches!(
            control.change,
            Change::OtherLanguage | Change::OtherModel | Change::TriggerOut | Change::ClauseDropped
        ) && self.lacks_only(&control.checked.case, feature)
    }

    /// Whether the case lacks the feature, but has the directives and as much work.
    pub(crate) fn lacks_only(&self, case: &Case, feature: &Feature) -> bool {
        let work = |case: &Case| {
            let regions = case.constructs().filter(|(_, construct)| construct.outermost() == Leaf::Target);
            let works =
                regions.into_iter().any(|(_, it)| case.reaches(&it.body, |stmt| stmt.as_store().is_some()));
            [works, case.observes(), !case.body.is_empty()]
        };
        // Much else takes an implicit map away too, so only a clause may do it.
        let is_implicit = [Fact::Atom(Form::ImplicitMap.into()), Fact::Unlisted].contains(&feature.fact);
        !has(case, feature.fact)
            && (!is_implicit || without_clauses(case) == without_clauses(&self.checked.case))
            && self.stands_in(case)
            && work(case).into_iter().zip(work(&self.checked.case)).all(|(now, before)| now || !before)
    }

    /// From the fullest to the shortest. A feature is named only if one of the passing controls lacks it.
    pub(crate) fn wordings(&self, passing: &[&Control], is_refusal: bool) -> Vec<Wording> {
        let (mut backed, mut unspent) = (Vec::new(), passing.to_vec());
        for feature in self.features.iter().filter(|feature| !feature.is_implied) {
            let before = unspent.len();
            unspent.retain(|control| !self.is_control_for(feature, control));
            backed.extend((unspent.len() < before).then_some(feature));
        }
        // Without a directive, the feature is all that the reducer has left.
        if backed.is_empty() && !self.parts.iter().any(Part::is_directive) {
            backed.extend(self.features.first());
        }
        let mut wordings: Vec<Wording> = Vec::new();
        for detail in DETAILS {
            let text = self.wording(&backed[..backed.len().min(detail.features)], detail);
            // A compiler that refuses one use of a clause does not refuse the clause.
            let is_too_wide = !detail.has_directive || is_refusal && self.leaves_out_something(&text);
            if wordings.last().is_none_or(|last| text.len() < last.text.len()) && !text.is_empty() {
                wordings.push(Wording { text, is_too_wide });
            }
        }
        wordings
    }

    /// Whether the failure may need a feature or a construct that the wording does not name.
    fn leaves_out_something(&self, wording: &str) -> bool {
        let is_told = |feature: &Feature| wording.contains(&feature.name) || wording.contains('(');
        let is_left_out = |(number, construct): (usize, &Construct)| {
            let is_any = |part: &Part| part.is_any_directive && part.statements.start == number;
            let is_accounted_for = wording.contains(&name_of(construct, self.checked.language))
                || self.parts.iter().any(is_any)
                || self.needless.contains(&number)
                || self.is_static(construct)
                || leaves_of(construct) == [Vocabulary::of(self.checked.case.model()).kernel]
                || matches!(leaves_of(construct), [Leaf::Call | Leaf::HostCall | Leaf::Buffer]);
            !is_accounted_for
        };
        !self.features.is_empty() && !self.features.iter().any(is_told)
            || self.checked.case.constructs().any(is_left_out)
            || wording.starts_with("`metadirective`")
    }

    fn is_static(&self, construct: &Construct) -> bool {
        self.needs_static && construct.has(ClauseKind::Indirect)
    }

    fn wording(&self, features: &[&Feature], detail: Detail) -> String {
        let Detail { has_setting, may_quote, has_directive, .. } = detail;
        let mut names = Vec::from_iter(features.iter().map(|feature| feature.name.as_str()));
        let Some(first) = self.parts.first().filter(|part| part.is_directive()) else {
            // The names of C++'s features say where they are.
            let is_placed = features.iter().all(|it| it.fact.atom().is_some_and(Atom::is_only_in_cxx));
            let place = if self.parts.is_empty() || is_placed { "" } else { " in a procedure" };
            return names.join(" and ") + place;
        };
        // Nothing shows that it matters what the selected directive works on.
        let is_selected = |part: &&Part| part.clauses.iter().any(|clause| clause.kind == ClauseKind::When);
        if let Some(selected) = self.parts.iter().find(is_selected) {
            let is_dynamic = features.iter().any(|feature| feature.fact == Fact::ComputedArgument);
            return match is_dynamic {
                true => "`metadirective` with a non-constant argument".into(),
                false if has_directive => {
                    format!("a `metadirective` that selects {}", self.directive_name(selected))
                }
                false => "`metadirective`".into(),
            };
        }
        // Alone, a clause such as `read` would say nothing.
        let has_directive = has_directive || !first.told.iter().all(|clause| clause.kind.has_list());
        let is_item = |feature: &&Feature| feature.is_item && first.facts.contains(&feature.fact);
        let has_list = matches!(first.told[..], [only] if only.kind.has_list());
        let item = features.iter().position(is_item).filter(|_| has_list).map(|place| names.remove(place));
        let clause =
            |clause: &&Clause| self.clause_name(first, clause, may_quote && item.is_none(), features);
        let clauses = Vec::from_iter(first.told.iter().map(clause)).join(" and ");
        let directive = match first.is_orphaned {
            _ if self.is_static(first.construct) => "a `static` function".into(),
            true => format!("an orphaned {}", self.directive_name(first)),
            false => self.directive_name(first),
        };
        let is_counter = |variable| first.construct.loops().any(|nest| nest.variable == variable);
        let mut text = match item {
            _ if clauses.is_empty() => directive.clone(),
            Some(item) => format!("{clauses} of {item}"),
            None if self.is_about_counter
                && first.told.last().is_some_and(|clause| clause.listed().any(is_counter)) =>
            {
                format!("{clauses} of the loop variable")
            }
            None => clauses,
        };
        if !first.told.is_empty()
            && (has_directive && !first.is_any_directive || self.is_static(first.construct))
        {
            text += &format!(" on {directive}");
        }
        let is_region = |part: &Part| part.is_directive() && part.construct.signature.is_none();
        let is_setting = |part: &&Part| is_region(part) && part.procedure == first.procedure;
        if let Some(other) = self.parts.get(1).filter(|_| has_setting && is_region(first)).filter(is_setting)
        {
            let relation = match () {
                _ if other.statements.contains(&first.statements.start) => "inside",
                _ if first.statements.contains(&other.statements.start) => "around",
                _ if other.statements.start < first.statements.start => "after",
                _ => "before",
            };
            // Two of one name differ by their clauses.
            let name = match other.told.first().filter(|_| other.leaves == first.leaves) {
                Some(clause) => format!("another with `{}`", clause.kind.name()),
                None => self.directive_name(other),
            };
            text += &format!(" {relation} {name}");
        } else if let Some(other) =
            self.parts.get(1).filter(|part| has_setting && part.leaves == [Leaf::Dispatch])
        {
            text += &format!(" under {}", self.directive_name(other));
        }
        let is_kernel_around = |part: &Part| {
            part.construct.outermost() == Leaf::Target && part.statements.contains(&first.statements.start)
        };
        if let Some(kernel) = self.parts[1..].iter().find(|part| has_directive && is_kernel_around(part)) {
            let name = kernel.leaves[0].name(self.checked.language);
            if !text.contains(&format!("`{name}")) {
                text += &format!(" inside `{name}`");
            }
        }
        if names.is_empty() { text } else { format!("{text} with {}", names.join(" and ")) }
    }

    pub(crate) fn directive_name(&self, part: &Part) -> String {
        format!("`{}`", name_of(part.construct, self.checked.language))
    }

    pub(crate) fn clause_text(&self, clause: &Clause) -> String {
        self.checked.case.clause_text(clause, self.checked.language)
    }

    /// A clause is quoted whole if its modifiers matter, or if its items do and no feature says how.
    fn clause_name(&self, part: &Part, clause: &Clause, may_quote: bool, features: &[&Feature]) -> String {
        let is_modifier = |atom: &Atom| {
            atom.clause() == Some(clause.kind) && !matches!(atom, Atom::Clause(_) | Atom::MapType(_))
        };
        let modifiers = Vec::from_iter(part.facts.iter().filter_map(|fact| fact.atom()).filter(is_modifier));
        let is_intricate = clause.has(Keyword::Declared)
            || clause.items.iter().any(|item| !item.section.is_empty() || !item.place.is_variable());
        let says_more = !modifiers.is_empty() || is_intricate && features.is_empty();
        // An older version may call the clause otherwise, as with `depend` for `doacross`.
        let text = self.clause_text(clause);
        let name = text.split('(').next().unwrap_or_default();
        let words = modifiers
            .iter()
            .filter_map(|atom| if let Atom::Keyword(_, word) = atom { Some(word.name()) } else { None });
        let words = Vec::from_iter(words.filter(|word| text.contains(word)));
        match clause.kind {
            ClauseKind::Match => "`match`".into(),
            _ if may_quote && says_more && text.len() <= LONGEST_QUOTED_CLAUSE => format!("`{text}`"),
            _ if words.is_empty() => format!("`{name}`"),
            _ => format!("`{name}({})`", words.join(", ")),
        }
    }
}

fn is_plain_map(clause: &Clause) -> bool {
    clause.is(ClauseKind::Map) && only_moves_data(clause.kind)
}

fn without_clauses(case: &Case) -> Case {
    let mut bare = case.clone();
    bare.walk_mut(&mut |stmt| {
        if let Stmt::Omp(construct) = stmt {
            construct.clauses.clear();
        }
    });
    bare.tidied()
}
