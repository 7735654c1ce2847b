//! Draws among the features that a case may use, by their weights.

use offuzz_grammar::{Atom, Clause, ClauseKind, Keyword};

use crate::builder::Builder;
use crate::config::{self, Percent};

impl Builder<'_> {
    /// Whether the case's version and language have the atom.
    pub(crate) fn has(&self, atom: impl Into<Atom>) -> bool {
        let atom = atom.into();
        // The base language of a tree that is yet to be translated is that of its translation.
        let translation = self.features.steering.translation.filter(|_| matches!(atom, Atom::SyntaxForm(_)));
        atom.exists_at(translation.unwrap_or(self.case.version), self.language)
    }

    /// The weight of something that holds all these atoms: 0 if the case may not have one of them.
    pub(crate) fn weight_of_all(&self, atoms: &[Atom]) -> u32 {
        let weight = |&atom: &Atom| match self.features.weight(atom) {
            _ if !self.has(atom) || self.features.excludes(atom) => 0,
            weight => weight.max(1),
        };
        atoms.iter().map(weight).fold(1, u32::saturating_mul).min(config::WANTED_WEIGHT.pow(4))
    }

    /// Whether to use an optional feature here.
    pub(crate) fn uses(&mut self, atom: impl Into<Atom>, percent: Percent) -> bool {
        let atom = atom.into();
        let percent = if self.features.favours(atom) { percent.max(config::WANTED) } else { percent };
        self.features.allows(atom) && self.dice.chance(percent)
    }

    /// The same of a feature that few programs use, and so a plain case does not.
    pub(crate) fn ventures(&mut self, atom: impl Into<Atom>, percent: Percent) -> bool {
        self.uses(atom, percent * self.style.variety / 100)
    }

    /// The weight of a production that yields such a feature.
    pub(crate) fn venture_weight(&self, atom: Atom, weight: u32) -> u32 {
        match self.features.weight(atom) {
            1 => (weight * self.style.variety).div_ceil(100),
            factor => weight * factor,
        }
    }

    /// One of `options`, where one is needed: from outside the swarm if the swarm has none.
    pub(crate) fn needs<T: Copy>(&mut self, options: &[(T, u32)], atom: impl Fn(T) -> Atom) -> Option<T> {
        let features = &self.features;
        let scaled = |scale: &dyn Fn(Atom) -> u32| -> Vec<_> {
            options.iter().map(|&(option, weight)| (option, weight * scale(atom(option)))).collect()
        };
        self.dice
            .weighted(&scaled(&|atom| features.weight(atom)))
            .or_else(|| self.dice.weighted(&scaled(&|atom| (!features.excludes(atom)).into())))
    }

    /// One of these keywords that the clause takes in this version and language.
    pub(crate) fn keyword_among(
        &mut self,
        kind: ClauseKind,
        keywords: impl IntoIterator<Item = Keyword>,
    ) -> Option<Keyword> {
        let taken =
            keywords.into_iter().filter(|&keyword| kind.takes(keyword, self.case.version, self.language));
        self.needs(&taken.map(|keyword| (keyword, 1)).collect::<Vec<_>>(), |keyword| {
            Atom::Keyword(kind, keyword)
        })
    }

    /// The clause with this keyword, or one that can stand in its place.
    pub(crate) fn worded(&mut self, kind: ClauseKind, keyword: Keyword) -> Option<Clause> {
        Some(Clause::new(kind).with(self.keyword_among(kind, kind.rivals(keyword))?))
    }

    /// The clause, perhaps with one of these keywords too.
    pub(crate) fn perhaps(&mut self, clause: Clause, keywords: &[Keyword], percent: Percent) -> Clause {
        let keyword = self.keyword_among(clause.kind, keywords.iter().copied());
        let keyword = keyword.filter(|&keyword| self.uses(Atom::Keyword(clause.kind, keyword), percent));
        clause.with_any(keyword)
    }
}
