//! A directive of a source, with all that is known of it.

use std::collections::{BTreeSet, HashSet};
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use offuzz_grammar::pattern::{Fact, ItemShape, Site};
use offuzz_grammar::{Atom, AtomSet, ClauseKind as Kind, Form, Language, Leaf, Model};

use super::scope::ProcedureId;
use crate::vocabulary::{self, Id, id_of};

#[derive(Clone)]
pub(crate) struct Construct {
    pub path: Arc<Path>,
    pub line: usize,
    /// Empty if the grammar has none for it.
    pub leaves: &'static [Leaf],
    pub model: Model,
    /// Those of its directive and its clauses, also where they are not generated.
    pub(super) ids: BTreeSet<Id>,
    /// Those of the C++ function or lambda that it stands in.
    pub(super) ids_of_holder: Vec<Id>,
    /// Of its clauses and its loops.
    pub(super) facts: HashSet<Fact>,
    pub(super) code: Code,
    pub operands: Vec<Operand>,
    pub inner: Vec<Construct>,
    pub is_on_device: bool,
    /// Whether it stands in a procedure, and so also inside the constructs that call that.
    pub is_orphaned: bool,
}

/// What a block has in it, without the constructs inside. It counts only on the device.
#[derive(Clone, Default)]
pub(super) struct Code {
    pub facts: HashSet<Fact>,
    pub calls: BTreeSet<ProcedureId>,
}

/// The definition of a structure or a derived type, with the forms that a variable of it has.
pub(crate) struct DefinedType {
    pub path: Arc<Path>,
    pub line: usize,
    pub forms: Vec<Form>,
}

/// A variable that a construct lists or uses.
#[derive(Clone, Default)]
pub(crate) struct Operand {
    pub name: String,
    /// Empty for one that no clause lists, unless a target construct takes it in.
    pub facts: Vec<Fact>,
    /// `None` stands for the store of `atomic`.
    pub(super) clauses: Vec<Option<Kind>>,
    /// Each clause that lists it, with its modifiers and the item as it is written.
    pub listings: BTreeSet<String>,
    pub is_used: bool,
    /// Whether it is used outside the constructs inside.
    pub is_used_directly: bool,
    pub is_written: bool,
}

impl Construct {
    /// Whether it has the fact itself, or the procedure that it stands in has.
    pub(crate) fn has(&self, fact: Fact) -> bool {
        self.has_itself(fact)
            || fact.atom().and_then(id_of).is_some_and(|id| self.ids_of_holder.contains(&id))
    }

    /// Code inside it counts too.
    pub(crate) fn has_itself(&self, fact: Fact) -> bool {
        let fact = if let Fact::Uses(atom) = fact { Fact::Atom(atom) } else { fact };
        self.facts.contains(&fact)
            || fact.atom().and_then(id_of).is_some_and(|id| self.ids.contains(id))
            || self.uses(fact)
    }

    fn uses(&self, fact: Fact) -> bool {
        self.is_on_device && self.code.facts.contains(&fact)
            || self.inner.iter().any(|inner| inner.uses(fact))
    }

    /// Whether its first leaf is this one, or plays its part.
    pub(crate) fn is(&self, leaf: Leaf) -> bool {
        self.leaves.first().is_some_and(|own| own.core() == leaf)
    }

    pub(crate) fn makes_calls(&self) -> bool {
        !self.code.calls.is_empty()
    }

    pub(crate) fn calls_undeclared_procedure(&self) -> bool {
        self.code.facts.contains(&Fact::Atom(Atom::directive(&[Leaf::Call], Language::C)))
    }

    pub(crate) fn moves_data(&self) -> bool {
        self.leaves.first().is_some_and(|leaf| leaf.moves_data_only())
    }

    /// Itself, then those inside it.
    pub(crate) fn flattened(&self) -> Vec<&Construct> {
        [self].into_iter().chain(self.inner.iter().flat_map(Construct::flattened)).collect()
    }

    fn features(&self) -> AtomSet {
        let code = self.code.facts.iter().filter(|_| self.is_on_device);
        self.facts.iter().chain(code).filter_map(|fact| fact.atom()).collect()
    }

    /// Those of its atoms, without the constructs inside it.
    pub(crate) fn ids(&self) -> BTreeSet<Id> {
        let written = self.ids.iter().chain(&self.ids_of_holder).copied();
        self.features().into_iter().filter_map(id_of).chain(written).collect()
    }

    /// What a seeded case should have. Sites are equal whatever the order of their clauses, and what a block repeats, it
    /// has once.
    pub(crate) fn site(&self) -> Site {
        let mut items = distinct(self.operands.iter().flat_map(Operand::wanted).collect());
        items.sort_by_cached_key(|item| format!("{item:?}"));
        let atoms: BTreeSet<Atom> = vocabulary::atoms(&self.ids()).into_iter().collect();
        Site {
            items,
            inner: distinct(self.inner.iter().map(Construct::site).collect()),
            ..Site::of_atoms(atoms)
        }
    }
}

impl Operand {
    fn wanted(&self) -> impl Iterator<Item = ItemShape> {
        let shape = |&clause: &Option<Kind>| {
            let mut facts = self.facts.clone();
            // What is only moved is moved alike, whatever it holds.
            if matches!(clause.map(Kind::core), Some(Kind::Map | Kind::To | Kind::From)) {
                facts.retain(|fact| !matches!(fact, Fact::Scalar | Fact::Rank(1) | Fact::Real));
            }
            ItemShape::wanted(clause, &facts)
        };
        self.clauses
            .iter()
            .filter(|&&it| it != Some(Kind::Depend))
            .map(shape)
            .filter(|shape| shape.0.len() > 1)
    }
}

/// The first of each, in their order.
fn distinct<T: Hash + Eq>(values: Vec<T>) -> Vec<T> {
    let mut seen = HashSet::new();
    let is_first: Vec<_> = values.iter().map(|value| values.len() == 1 || seen.insert(value)).collect();
    values.into_iter().zip(is_first).filter_map(|(value, is_first)| is_first.then_some(value)).collect()
}
