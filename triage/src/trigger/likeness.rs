//! What two triggers have in common.

use std::collections::BTreeSet;

use offuzz_grammar::openacc::AccLeaf;
use offuzz_grammar::pattern::{Fact, ItemShape, Site};
use offuzz_grammar::{Atom, AtomSet, ClauseKind, DIRECTIVES, Form, Leaf, Pattern, Scalar};
use offuzz_oracle::Stage;

use crate::vocabulary::only_moves_data;

/// The most particular edit that cures a fully reduced program. Nothing in such a program can be left out, so any
/// edit to what its trigger names is a cure, but most are cures of many defects. In order of how much they tell:
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Cure {
    /// Leave out the directive's name, whichever clause has it as a modifier.
    DropDirectiveName,
    /// Use integers of four bytes or more for an atomic update, or for a reduction, which ends in one.
    WidenInteger,
    /// Leave out a `simd` construct inside another.
    DropInnerSimd,
    /// Write the directive that a metadirective selects. It cures many defects, which differ in their messages.
    DropMetadirective,
    /// Leave out one of these modifiers, kinds of data or statements.
    DropFeature(AtomSet),
    /// Leave out one of these clauses, or one of these leaves of a directive.
    DropClause(AtomSet, BTreeSet<Leaf>),
    /// Move a whole array in place of a section, whichever way. The facts are its rank, whether its length is
    /// computed, and whether it is mapped or updated.
    MoveWholeArray(Vec<Fact>),
    /// Leave out a construct that begins with the second leaf, from one that ends with the first.
    DropInnerConstruct(Leaf, Leaf),
}

impl Cure {
    /// `None` if the trigger names nothing particular. For a build, a message tells more than nesting or sections do.
    pub(crate) fn of(trigger: &Pattern, stage: Stage) -> Option<Cure> {
        let (sites, atoms) = (trigger.all_sites(), trigger.atoms());
        let items = || sites.iter().flat_map(|site| &site.items);
        let is_narrow = |fact: &Fact| matches!(fact, Fact::Element(Scalar::I8 | Scalar::I16));
        let features: AtomSet = atoms.iter().copied().filter(|&atom| is_feature(atom)).collect();
        let clauses: AtomSet = atoms.iter().copied().filter(|&atom| is_telling_clause(atom)).collect();
        let updates_atomically = atoms
            .iter()
            .any(|atom| matches!(atom, Atom::Clause(kind) if kind.core() == ClauseKind::Reduction))
            || sites
                .iter()
                .any(|site| matches!(site.directives.with[..], [leaf] if leaf.core() == Leaf::Atomic));
        let leaves = sites.iter().flat_map(|site| &site.directives.with).copied();
        let has_simd = |site: &Site| site.directives.with.contains(&Leaf::Simd);
        let section = items().find(|item| item.facts().any(|fact| fact == Fact::Section));
        if atoms.iter().any(|atom| matches!(atom, Atom::DirectiveName(kind) if *kind != ClauseKind::If)) {
            Some(Cure::DropDirectiveName)
        } else if updates_atomically
            && items().flat_map(|item| &item.0).any(|choice| choice.iter().all(is_narrow))
        {
            Some(Cure::WidenInteger)
        } else if stage == Stage::Run
            && sites.iter().any(|site| has_simd(site) && site.inner.iter().any(has_simd))
        {
            Some(Cure::DropInnerSimd)
        } else if stage == Stage::Compile && atoms.contains(&Atom::Clause(ClauseKind::When)) {
            Some(Cure::DropMetadirective)
        } else if !features.is_empty() {
            Some(Cure::DropFeature(features))
        } else if !clauses.is_empty() {
            // The reducer puts `serial` wherever any compute construct would do.
            let is_telling = |leaf: &Leaf| !leaf.moves_data_only() && *leaf != Leaf::Acc(AccLeaf::Serial);
            Some(Cure::DropClause(clauses, leaves.filter(is_telling).collect()))
        } else if stage != Stage::Run {
            None
        } else if let Some(section) = section {
            let tells = |fact: &Fact| {
                matches!(
                    fact,
                    Fact::Rank(2..) | Fact::ComputedLength | Fact::Atom(Atom::Clause(ClauseKind::Map))
                )
            };
            let in_core = |fact| match fact {
                Fact::Atom(Atom::Clause(kind)) => Fact::clause(kind.core()),
                _ => fact,
            };
            let mut facts = Vec::from_iter(section.facts().map(in_core).filter(tells));
            facts.dedup();
            Some(Cure::MoveWholeArray(facts))
        } else {
            let [outer, inner] = sites[..] else { return None };
            let leaves = outer.directives.with.last().zip(inner.directives.with.first());
            leaves
                .filter(|_| !outer.inner.is_empty())
                .map(|(&outer, &inner)| Cure::DropInnerConstruct(outer, inner))
        }
    }
}

fn is_feature(atom: Atom) -> bool {
    match atom {
        Atom::Form(form) => form != Form::ImplicitMap,
        Atom::Keyword(..) | Atom::SyntaxForm(_) => true,
        _ => false,
    }
}

/// Clauses that only move data are in nearly every program.
fn is_telling_clause(atom: Atom) -> bool {
    matches!(atom, Atom::Clause(kind) if !only_moves_data(kind))
}

/// Whether the same things survive two reductions, in whichever languages, and one program could hold both triggers
/// at the same places.
pub fn resemble(one: &Pattern, other: &Pattern) -> bool {
    let mut sites = [one.all_sites(), other.all_sites()];
    // Probes cannot exchange every directive, and one unusual item tells more than where it stands.
    let is_particular = sites.iter().all(|sites| sites.iter().any(|site| has_unusual_item(site)));
    for sites in sites.iter_mut().filter(|_| is_particular) {
        sites.retain(|site| !site.items.is_empty() || !site.facts.is_empty());
    }
    let shape = |site: &Site| -> Vec<Fact> {
        site.facts.iter().copied().filter(|fact| !matches!(fact, Fact::Trips(_))).collect()
    };
    one.declares == other.declares
        && pair_off(&sites[0], &sites[1], |left, right| {
            let is_bare = left.items.is_empty() && left.facts.is_empty();
            let admits_both =
                |leaves: &&[Leaf]| left.directives.admit(leaves) && right.directives.admit(leaves);
            (is_particular || DIRECTIVES.iter().any(admits_both))
                && (!is_bare || left.directives.with == right.directives.with)
                && pair_off(&shape(left), &shape(right), PartialEq::eq)
                && pair_off(&left.items, &right.items, |left, right| {
                    overlaps(left, right) && overlaps(right, left)
                })
        })
}

/// Whether each needs some clause, and they need none in common.
pub(crate) fn need_other_clauses(one: &Pattern, other: &Pattern) -> bool {
    let is_telling = |&atom: &Atom| {
        is_telling_clause(atom) || matches!(atom, Atom::Form(Form::MapTwice | Form::DeclareReduction))
    };
    let [one, other] =
        [one, other].map(|trigger| AtomSet::from_iter(trigger.atoms().into_iter().filter(is_telling)));
    !one.is_empty() && !other.is_empty() && one.is_disjoint(&other)
}

/// Whether a reduction's operator or a modifier proved to matter.
fn has_unusual_item(site: &Site) -> bool {
    let mut facts = site.items.iter().flat_map(ItemShape::facts);
    facts.any(|fact| matches!(fact, Fact::Atom(Atom::Operator(..) | Atom::Keyword(..))))
}

/// Whether `other` asks for each clause and modifier that `shape` does, and does not ask for another type, operator
/// or map type. An update's direction is no difference.
fn overlaps(shape: &ItemShape, other: &ItemShape) -> bool {
    let undirected = |fact| match fact {
        Fact::Atom(Atom::Clause(ClauseKind::From)) => Fact::clause(ClauseKind::To),
        Fact::Atom(Atom::Keyword(ClauseKind::From, keyword)) => {
            Fact::Atom(Atom::Keyword(ClauseKind::To, keyword))
        }
        _ => fact,
    };
    shape.0.iter().all(|choice| {
        let speaks_of_it = other.facts().any(|fact| fact.topic() == choice[0].topic());
        other.facts().any(|fact| choice.iter().any(|&asked| undirected(asked) == undirected(fact)))
            || choice[0].topic().is_some() && !speaks_of_it
    })
}

/// Whether each element of either list is like one of the other.
fn pair_off<T>(left: &[T], right: &[T], alike: impl Fn(&T, &T) -> bool) -> bool {
    left.iter().all(|one| right.iter().any(|other| alike(one, other)))
        && right.iter().all(|other| left.iter().any(|one| alike(one, other)))
}
