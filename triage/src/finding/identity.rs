//! When two failures are one defect.

use std::sync::LazyLock;

use offuzz_grammar::{Atom, Case, Pattern};
use offuzz_oracle::{Cause, Failure, Outcome, Stage};
use offuzz_runner::Variant;
use regex::Regex;

use super::{Finding, Learnt};
use crate::FailureRecord;
use crate::manuals::is_one_feature;
use crate::scope::Scope;
use crate::trigger::{Cure, Likeness, Needs, resemble};

/// A build that died or hung and named no place, a parser that lost its way, or something that was not built for the
/// device. Many defects share such a key.
static VAGUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^[^|]*(?:(?i:segmentation|signal|abort|stack dump|limit reached|exit status|could not parse|failed to (?:match|translate)|out of memory|unclassifiable|syntax error|directive does not match|referenced in offloaded code)|^expected (?:'\W|[^'])|SIG[A-Z]+)[^|]*(?:\| gimplify_expr)?$",
    )
    .unwrap()
});

/// What a runtime says of any kernel that went wrong. Its other messages complain of one particular thing.
static KERNEL_FAULT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"illegal|misaligned|launch failure|Failure to|exit status|no RESULT").unwrap()
});

/// What is known of a failure so far.
pub(crate) struct Mark<'a> {
    pub scope: &'a Scope,
    pub failure: &'a Failure,
    pub trigger: Option<&'a Pattern>,
    pub is_fully_reduced: bool,
    /// Builds of one program differ, or it never failed again. Little can be learnt from such a failure.
    pub is_erratic: bool,
}

impl Finding {
    /// Whether a finding that was drafted at the same time is of this one's defect. If so, gives its trigger.
    pub fn same_defect_in(&self, other: &Finding) -> Option<Option<Box<Learnt>>> {
        let first = other.trigger.as_ref().and(other.triggers.first());
        let mark = Mark {
            scope: &other.scope,
            failure: &other.failure,
            trigger: first.map(|learnt| &learnt.pattern),
            is_fully_reduced: other.narrow_trigger().is_some(),
            is_erratic: other.confirmation.varies_by_build,
        };
        (self.covers(&mark) || self.lacks_feature_of(other))
            .then(|| first.map(|it| self.adopted(it, &other.failure)))
    }

    /// A trigger that was learnt from this failure, as the finding keeps it.
    pub(crate) fn adopted(&self, learnt: &Learnt, failure: &Failure) -> Box<Learnt> {
        let is_other_build = failure.stage != Stage::Run && !self.has_message_of(failure);
        Box::new(Learnt { key: is_other_build.then(|| failure.key.clone()), ..learnt.clone() })
    }

    /// Whether one entry of a compiler's manual explains why it builds neither program.
    fn lacks_feature_of(&self, other: &Finding) -> bool {
        let [limit, other_limit] = [self, other].map(|finding| {
            let limit =
                finding.attribution.as_ref()?.stated_limit.as_ref().filter(|_| finding.fails_to_build())?;
            Some((&limit.feature, &limit.source, finding.scope.language.base()))
        });
        limit == other_limit && limit.is_some_and(|(feature, ..)| is_one_feature(feature))
    }

    /// Whether the failure could be this one's, and its case holds a trigger.
    pub fn is_suspect_in(&self, failure: &Failure, case: &Case, variant: &Variant) -> bool {
        self.may_explain(failure)
            && self.triggers_on(variant).iter().any(|trigger| trigger.holds(case, variant.language))
    }

    /// Whether the variant has not been given its program, and fails as if it had the defect.
    pub fn is_worth_trying_for(&self, failure: &FailureRecord, variant: &Variant) -> bool {
        let holds_trigger =
            || self.triggers.iter().any(|learnt| learnt.pattern.holds(&failure.case, failure.language));
        self.may_explain(failure.failure())
            && self.is_untried_on(variant)
            && !self.shows_on(variant)
            && (self.fails_to_build() || holds_trigger())
    }

    /// Whether the failure could be this one's, going by its stage and message alone.
    pub fn may_explain(&self, failure: &Failure) -> bool {
        let is_plain_run =
            |either: &Failure| either.stage == Stage::Run && either.cause != Cause::Environment;
        is_plain_run(&self.failure) && is_plain_run(failure)
            || self.has_message_of(failure)
            || self.triggers.iter().any(|learnt| learnt.key.as_ref() == Some(&failure.key))
    }

    fn has_message_of(&self, failure: &Failure) -> bool {
        (self.failure.outcome, &self.failure.key) == (failure.outcome, &failure.key)
    }

    /// `None` unless both programs are fully reduced.
    fn triggers_beside<'a>(&'a self, mark: &Mark<'a>) -> Option<[&'a Pattern; 2]> {
        Some([self.narrow_trigger()?, mark.trigger.filter(|_| mark.is_fully_reduced)?])
    }

    fn needs_beside(&self, mark: &Mark) -> Option<[Needs; 2]> {
        self.triggers_beside(mark).map(|both| both.map(|it| Needs::of(it, self.failure.stage)))
    }

    fn likeness_to(&self, mark: &Mark) -> Likeness {
        self.needs_beside(mark).map_or(Likeness::Unknown, |[one, other]| one.likeness(&other))
    }

    /// Whether the two fail in the same way, and have something telling in common. Then each may need more besides.
    fn shares_symptom_with(&self, mark: &Mark) -> bool {
        let is_alike = self.failure.is_like(mark.failure) && self.model() == mark.scope.model;
        let Some([needs, other]) = is_alike.then(|| self.needs_beside(mark)).flatten() else { return false };
        let is_complaint =
            self.failure.outcome == Outcome::RunError && !KERNEL_FAULT.is_match(&self.failure.key);
        match self.failure.stage {
            Stage::Run if is_complaint && needs.nests_with(&other) => true,
            Stage::Run => {
                self.has_front_end_of(mark)
                    && (needs.shares_modifier_with(&other) && needs.nests_with(&other)
                        || needs.differs_only_in_modifiers_from(&other))
            }
            _ => needs.shares_modifier_with(&other),
        }
    }

    /// Whether the message alone makes it likely that the failure is of this defect.
    pub fn is_named_by(&self, failure: &Failure, variant: &Variant) -> bool {
        self.has_message_of(failure)
            && names_its_fault(failure)
            && !is_check(failure)
            && self.shows_on(variant)
    }

    /// Whether the two fail with one message, and that names a single fault.
    fn shares_message_with(&self, mark: &Mark) -> bool {
        if !self.has_message_of(mark.failure) || !names_its_fault(mark.failure) {
            return false;
        }
        // One assertion may catch a fault that needs C++, and another that does not.
        let needs_cxx = |trigger: &Pattern| trigger.atoms().into_iter().any(Atom::is_only_in_cxx);
        let differs_in_language = self.failure.outcome == Outcome::Ice
            && self.triggers_beside(mark).is_some_and(|[one, other]| needs_cxx(one) != needs_cxx(other));
        // The two models share much of a compiler, but many of its checks are there twice.
        let least = match self.model() == mark.scope.model {
            true if is_check(&self.failure) => Likeness::Unknown,
            true => Likeness::Disjoint,
            false if self.has_front_end_of(mark) => Likeness::Overlapping,
            false => Likeness::Near,
        };
        !differs_in_language && self.likeness_to(mark) >= least
    }

    fn has_front_end_of(&self, mark: &Mark) -> bool {
        mark.scope.language.base() == self.scope.language.base()
    }

    /// Whether the edit that cures this finding's program cures the other too, whatever their messages.
    fn shares_cure_with(&self, mark: &Mark) -> bool {
        let (failure, other) = (&self.failure, mark.failure);
        let Some([cure, other_cure]) =
            self.triggers_beside(mark).map(|both| both.map(|it| Cure::of(it, failure.stage)))
        else {
            return false;
        };
        let (has_same_front_end, is_same_model) =
            (self.has_front_end_of(mark), self.model() == mark.scope.model);
        let is_near = |may_differ: bool| {
            self.likeness_to(mark) >= if may_differ { Likeness::Near } else { Likeness::Equal }
        };
        let are_named_crashes =
            [failure, other].iter().all(|each| each.outcome == Outcome::Ice && names_its_fault(each));
        let fail_alike = match (failure.stage, &cure) {
            // These are a matter of the back end, which the languages and the models share.
            (Stage::Run, Some(Cure::WidenInteger | Cure::DropInnerSimd)) => true,
            (Stage::Run, Some(_)) => has_same_front_end && is_same_model && failure.outcome == other.outcome,
            // Wrong code may print a wrong value in one program, and crash or hang in the next.
            (Stage::Run, None) => has_same_front_end && is_near(is_same_model),
            _ if self.has_message_of(other) => cure.is_some() || is_near(true),
            // Two checks that a compiler trips over are two defects.
            _ if are_named_crashes || cure == Some(Cure::DropMetadirective) => false,
            _ => {
                let is_of_one_front_end =
                    failure.outcome == Outcome::Rejected && failure.cause != Cause::Unimplemented;
                failure.outcome == other.outcome
                    && (has_same_front_end || !is_of_one_front_end)
                    && (cure.is_some() || is_near(false))
            }
        };
        cure == other_cure
            && (failure.stage == Stage::Run, failure.cause) == (other.stage == Stage::Run, other.cause)
            && fail_alike
    }

    pub(crate) fn covers(&self, mark: &Mark) -> bool {
        if [&self.failure, mark.failure].iter().all(|failure| failure.cause == Cause::Environment) {
            return self.failure.key == mark.failure.key;
        }
        if self.scope.always_falls_back(&self.failure) {
            return mark.scope.always_falls_back(mark.failure)
                && self.scope.toolchain == mark.scope.toolchain;
        }
        let both_erratic = mark.is_erratic
            && self.confirmation.varies_by_build
            && self.scope.is_kin(mark.scope)
            && (&self.scope.toolchain, self.failure.outcome) == (&mark.scope.toolchain, mark.failure.outcome);
        // Where this finding's program passes, a like trigger belongs to another defect.
        let by_trigger = mark.trigger.is_some_and(|trigger| {
            let mut learnt = self.triggers.iter().filter(|learnt| learnt.scope.model == mark.scope.model);
            (self.shows_in(mark.scope) || self.may_explain(mark.failure) && self.is_untried_in(mark.scope))
                && learnt.any(|learnt| resemble(&learnt.pattern, trigger))
        });
        // A compiler may stumble over one feature in several words, miss several symbols, or crash below other frames.
        let both_unbuilt = [&self.failure, mark.failure].iter().all(|failure| {
            matches!(failure.outcome, Outcome::Rejected | Outcome::Ice)
                && (failure.outcome, failure.stage) == (mark.failure.outcome, mark.failure.stage)
                && failure.cause != Cause::Environment
        });
        let passes_there = self.was_tried_in(mark.scope) && !self.shows_in(mark.scope);
        self.scope.has_family_of(mark.scope)
            && (self.may_explain(mark.failure) && (both_erratic || by_trigger)
                || both_unbuilt && by_trigger
                || self.shares_message_with(mark)
                || !passes_there && (self.shares_cure_with(mark) || self.shares_symptom_with(mark)))
    }
}

/// One check of a front end may be wrong about several clauses, each for a reason of its own.
fn is_check(failure: &Failure) -> bool {
    (failure.outcome, failure.stage) == (Outcome::Rejected, Stage::Compile)
        && failure.cause != Cause::Unimplemented
}

/// Of a run's messages, only a runtime's assertion does.
fn names_its_fault(failure: &Failure) -> bool {
    match failure.stage {
        Stage::Run => failure.key.starts_with("Assertion failure at "),
        _ => !VAGUE.is_match(&failure.key),
    }
}
