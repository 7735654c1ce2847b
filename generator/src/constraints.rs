//! What a request and a profile allow one case to hold.

use std::sync::Arc;

use offuzz_grammar::{Atom, AtomSet, Case, Language, Version};
use offuzz_oracle::Expectation;

use crate::patterns::{Combination, holds};
use crate::repair::repair;
use crate::steering::Steering;

#[derive(Clone, Debug)]
pub(crate) struct Constraints {
    pub excluded: AtomSet,
    pub excluded_pairs: Arc<[Combination]>,
    /// Of the one case at hand. Its atoms are in `excluded` too.
    pub steering: Steering,
    pub attempts: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct InLanguage {
    pub language: Language,
    pub newest: Version,
    /// A case holds at least one of these. The empty combination stands for any case.
    pub wanted: Vec<Combination>,
}

/// What the flags ask of one case.
pub(crate) struct Task<'a> {
    pub constraints: &'a Constraints,
    pub newest: Version,
    pub required: &'a [Atom],
}

impl Constraints {
    pub(crate) fn newest_in(&self, part: &InLanguage) -> Version {
        self.steering.newest.map_or(part.newest, |newest| newest.min(part.newest))
    }

    /// The combinations of `--atoms` that the profile's version allows.
    pub(crate) fn wanted_in<'a>(&self, part: &'a InLanguage) -> Vec<&'a [Atom]> {
        let is_possible = |wanted: &&Combination| {
            wanted.iter().all(|atom| atom.exists_by(self.newest_in(part), part.language))
        };
        part.wanted.iter().filter(is_possible).map(Vec::as_slice).collect()
    }

    /// Whether it has no excluded atom and no avoided pattern.
    pub(crate) fn admits_case(&self, case: &Case, language: Language) -> bool {
        // What is excluded from a tree that is yet to be translated shows in its translation.
        let excludes_nothing =
            self.excluded.is_empty() && self.excluded_pairs.is_empty() || self.steering.translation.is_some();
        self.steering.allows(case, &case.body, language)
            && (excludes_nothing || self.admits(&case.atoms(language)))
    }

    pub(crate) fn admits(&self, atoms: &AtomSet) -> bool {
        atoms.is_disjoint(&self.excluded) && !self.excluded_pairs.iter().any(|pair| holds(atoms, pair))
    }
}

impl Task<'_> {
    /// Repairs a changed case. `None` if it is illegal, or is no longer one that a campaign can use.
    pub(crate) fn accept(&self, case: &mut Case, language: Language) -> Option<Expectation> {
        let expectation = repair(case, language).ok()?;
        (expectation.measures_device(case) && self.constraints.admits_case(case, language))
            .then_some(expectation)
    }

    /// The same for a change towards a pattern, which must keep the required atoms and the kind of evidence.
    pub(crate) fn accept_fitted(
        &self,
        case: &mut Case,
        language: Language,
        before: &Expectation,
    ) -> Option<Expectation> {
        let expectation = self.accept(case, language).filter(|new| new.evidence == before.evidence)?;
        (self.required.is_empty() || holds(&case.atoms(language), self.required)).then_some(expectation)
    }
}
