//! Draws among the features that a case may use, by their weights.

use offuzz_grammar::{Atom, Clause, ClauseKind, Construct, Item, Keyword, Language, Reduction, Version};
use strum::VariantArray;

use crate::config::{self, Percent};
use crate::dice::Dice;
use crate::features::Features;

pub(crate) trait Choosing<'a> {
    fn dice(&mut self) -> &mut Dice<'a>;
    fn features(&self) -> &Features<'a>;
    fn language(&self) -> Language;
    fn version(&self) -> Version;

    /// Whether the case's version and language have the atom.
    fn has(&self, atom: impl Into<Atom>) -> bool {
        let atom = atom.into();
        // The base language of a tree that is yet to be translated is that of its translation.
        let translation =
            self.features().steering.translation.filter(|_| matches!(atom, Atom::SyntaxForm(_)));
        atom.exists_at(translation.unwrap_or(self.version()), self.language())
    }

    /// The weight of something that holds all these atoms: 0 if the case may not have one of them.
    fn weight_of_all(&self, atoms: &[Atom]) -> u32 {
        let weight = |&atom: &Atom| match self.features().weight(atom) {
            _ if !self.has(atom) || self.features().excludes(atom) => 0,
            weight => weight.max(1),
        };
        atoms.iter().map(weight).fold(1, u32::saturating_mul).min(config::WANTED_WEIGHT.pow(4))
    }

    /// Whether to use an optional feature here.
    fn uses(&mut self, atom: impl Into<Atom>, percent: Percent) -> bool {
        let atom = atom.into();
        let percent = if self.features().favours(atom) { percent.max(config::WANTED) } else { percent };
        self.features().allows(atom) && self.dice().chance(percent)
    }

    /// One of `options`, where one is needed: from outside the swarm if the swarm has none.
    fn needs<T: Copy>(&mut self, options: &[(T, u32)], atom: impl Fn(T) -> Atom) -> Option<T> {
        let scaled = |scale: &dyn Fn(Atom) -> u32| {
            Vec::from_iter(options.iter().map(|&(option, weight)| (option, weight * scale(atom(option)))))
        };
        let in_swarm = scaled(&|atom| self.features().weight(atom));
        self.dice().weighted(&in_swarm).or_else(|| {
            let allowed = scaled(&|atom| (!self.features().excludes(atom)).into());
            self.dice().weighted(&allowed)
        })
    }

    /// One of these keywords that the clause takes in this version and language.
    fn keyword_among(
        &mut self,
        kind: ClauseKind,
        keywords: impl IntoIterator<Item = Keyword>,
    ) -> Option<Keyword> {
        let taken =
            keywords.into_iter().filter(|&keyword| kind.takes(keyword, self.version(), self.language()));
        self.needs(&taken.map(|keyword| (keyword, 1)).collect::<Vec<_>>(), |keyword| {
            Atom::Keyword(kind, keyword)
        })
    }

    /// The clause with this keyword, or one that can stand in its place.
    fn worded(&mut self, kind: ClauseKind, keyword: Keyword) -> Option<Clause> {
        Some(Clause::new(kind).with(self.keyword_among(kind, kind.rivals(keyword))?))
    }

    /// The clause, perhaps with one of these keywords too.
    fn perhaps(&mut self, clause: Clause, keywords: &[Keyword], percent: Percent) -> Clause {
        let keyword = self.keyword_among(clause.kind, keywords.iter().copied());
        let keyword = keyword.filter(|&keyword| self.uses(Atom::Keyword(clause.kind, keyword), percent));
        clause.with_any(keyword)
    }

    fn operator(&mut self, kind: ClauseKind) -> Option<Reduction> {
        let exists =
            |op: &&Reduction| op.exists_in(self.version()) && op.identifier(self.language()).is_some();
        let ops = Reduction::VARIANTS
            .iter()
            .filter(exists)
            .map(|&op| (op, if op == Reduction::Plus { 3 } else { 1 }));
        self.needs(&ops.collect::<Vec<_>>(), |op| Atom::Operator(kind, op))
    }

    /// Adds the item to a clause like this one, or gives it one of its own.
    fn add_item(&mut self, construct: &mut Construct, clause: Clause, item: Item) {
        let joins = !self.dice().one_in(5);
        let is_alike =
            |other: &&mut Clause| joins && (other.kind, &other.modifiers) == (clause.kind, &clause.modifiers);
        match construct.clauses.iter_mut().find(is_alike) {
            Some(alike) => alike.items.push(item),
            None => construct.clauses.push(clause.on([item])),
        }
    }
}
