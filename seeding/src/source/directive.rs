//! What a directive lists, and which statements belong to it.

use offuzz_grammar::openacc::AccLeaf;
use offuzz_grammar::{ClauseKind as Kind, Language, Leaf};

use super::directive_names::METADIRECTIVE;
use super::syntax::{Clause, Directive};
use super::tokens::is_name;

/// What belongs to a directive.
pub(super) enum Extent {
    Nothing,
    Statement,
    UntilEnd,
}

impl Directive {
    /// Whether its first leaf is this one, or plays its part.
    pub(super) fn is(&self, leaf: Leaf) -> bool {
        self.leaves.first().is_some_and(|own| *own == leaf || own.core() == leaf)
    }

    /// Whether it holds for the rest of the block that it stands in.
    pub(super) fn takes_rest(&self) -> bool {
        matches!(self.leaves, [Leaf::Acc(AccLeaf::Cache | AccLeaf::Declare)])
    }

    pub(super) fn takes_loop(&self) -> bool {
        self.leaves.last().is_some_and(|leaf| leaf.takes_loop())
    }

    pub(super) fn declares_target(&self) -> bool {
        matches!(self.leaves, [Leaf::DeclareTarget | Leaf::BeginDeclareTarget | Leaf::Acc(AccLeaf::Routine)])
    }

    /// The names of variables and procedures in its lists.
    pub(super) fn listed(&self) -> impl Iterator<Item = &str> {
        let items = self.clauses.iter().flat_map(|clause| &clause.items).filter_map(|item| item.expr.root());
        self.argument.iter().map(String::as_str).filter(|token| is_name(token)).chain(items)
    }

    pub(super) fn clause(&self, kind: Kind) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.is(kind))
    }

    pub(super) fn extent(&self, language: Language) -> Extent {
        match (self.leaves, language) {
            ([Leaf::BeginDeclareTarget], _) => Extent::UntilEnd,
            ([Leaf::DeclareTarget], Language::C) if self.listed().next().is_none() => Extent::UntilEnd,
            ([Leaf::Acc(AccLeaf::Routine)], Language::C) if self.argument.is_empty() => Extent::Statement,
            _ if self.takes_rest() => Extent::Nothing,
            // What Fortran's `section` holds counts for the construct around it.
            ([], _) | ([Leaf::Section], Language::Fortran) => Extent::Nothing,
            ([Leaf::Ordered], _) if self.clause(Kind::Doacross).is_some() => Extent::Nothing,
            ([first, ..], _) if first.is_standalone() || first.is_procedure() => Extent::Nothing,
            (_, Language::C) | ([Leaf::Atomic | Leaf::Acc(AccLeaf::Atomic) | Leaf::Dispatch], _) => {
                Extent::Statement
            }
            _ if self.takes_loop() => Extent::Statement,
            _ => Extent::UntilEnd,
        }
    }

    pub(super) fn ends(&self, begun: &Directive) -> bool {
        let are_both = |holds: fn(&Directive) -> bool| holds(self) && holds(begun);
        self.is_end
            && (self.leaves == begun.leaves
                || are_both(Directive::declares_target)
                || are_both(|it| it.ids.contains(&METADIRECTIVE)))
    }

    /// Whether the one that follows it is its alternative under some macro.
    pub(super) fn excludes(&self, next: &Directive) -> bool {
        let transforms = next.leaves.first().is_some_and(|leaf| leaf.transforms_loops());
        let is_in_other_branch = self.branch.zip(next.branch).is_some_and(|(one, other)| one.excludes(other));
        !next.is_end && (is_in_other_branch || self.takes_loop() && next.takes_loop() && !transforms)
    }
}
