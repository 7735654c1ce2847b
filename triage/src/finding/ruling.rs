//! A finding's verdict, witnesses and title, from all that is stored of it.

use offuzz_grammar::Pattern;
use offuzz_oracle::{Circumstances, Diagnostics, OtherCause, Trial, rule_on};

use super::Finding;
use crate::Progress;

impl Finding {
    /// To be called whenever the evidence has changed.
    pub(crate) fn rule(&mut self) {
        let mut trials =
            self.matrix.iter().flat_map(|cell| &cell.showing).map(|showing| showing.trial.clone());
        let Some(first) = trials.next() else { return };
        let (failure, diagnostics) = (Some(self.failure.clone()), self.diagnostics().cloned());
        let accused = Trial { outcome: self.failure.outcome, failure, diagnostics, ..first };
        let attribution = self.attribution.clone().unwrap_or_default();
        let open_limit = attribution.untested_limit.as_ref().map(|_| OtherCause::Untested);
        let circumstances = Circumstances {
            language: self.scope.language,
            evidence: self.evidence,
            recurrence: self.confirmation.recurrence,
            other_cause: attribution.other_cause().map(|(cause, _)| cause).or(open_limit),
            is_stated_limit: attribution.stated_limit.is_some(),
            is_beyond_claim: self.scope.claimed.is_some_and(|claimed| self.version > claimed),
            concerns_transfer: attribution.concerns_transfer,
        };
        let ruling = rule_on(&accused, &Vec::from_iter(trials), circumstances).expect("it failed");
        (self.verdict, self.rule, self.reason) = (ruling.verdict, ruling.rule.into(), ruling.reason.into());
        self.witnesses = ruling.witnesses;
        if let Some(story) = &self.story {
            self.title = self.worded_title(story);
        }
    }

    /// What the compiler printed though it built the program. A flag may have silenced it in all but a test.
    pub(crate) fn diagnostics(&self) -> Option<&Diagnostics> {
        let tests =
            self.attribution.iter().flat_map(|attribution| &attribution.tests).map(|test| &test.showing);
        let showings = self
            .matrix
            .iter()
            .take(1)
            .flat_map(|entry| &entry.showing)
            .chain(tests.filter(|entry| entry.shows()));
        showings.flat_map(|entry| &entry.trial.diagnostics).min_by_key(|entry| entry.admission.is_none())
    }

    /// Its own trigger, if reduction came to its end.
    pub(crate) fn narrow_trigger(&self) -> Option<&Pattern> {
        let is_narrow = self.trigger.is_some() && self.reduction == Progress::Complete;
        self.triggers.first().filter(|_| is_narrow).map(|learnt| &learnt.pattern)
    }
}
