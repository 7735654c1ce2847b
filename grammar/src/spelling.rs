//! The compound and the split spelling of one construct (OpenMP 5.2 §17.2, §17.3).

use crate::{
    Case, Clause, ClauseKind, Construct, DIRECTIVES, Item, Leaf, MapType, Part, Sharing, Stmt, VarId, Version,
};

impl Construct {
    /// One construct nested in another, with the `map` and `shared` clauses that were implied.
    /// `None` for a single leaf or a composite construct.
    pub fn split(&self, case: &Case) -> Option<Construct> {
        if self.acc_leaf().is_some() {
            return self.acc_split(case);
        }
        let parts = self.written_parts(case);
        let composite = parts.iter().position(|part| part.leaf.takes_loop()).unwrap_or(parts.len());
        let (single, composite) = parts.split_at(composite);
        let pieces = single.chunks(1).chain(Some(composite).filter(|parts| !parts.is_empty()));
        let nest = |inner, outer| Construct { body: vec![Stmt::Omp(inner)], ..outer };
        let split = pieces.rev().map(|parts| self.piece(parts, case.version)).reduce(nest)?;
        (split.leaves != self.leaves).then_some(split)
    }

    fn piece(&self, parts: &[Part], version: Version) -> Construct {
        let leaves: Vec<Leaf> = parts.iter().map(|part| part.leaf).collect();
        let privatises = |item| parts.iter().any(|part| part.privates.contains(&item));
        let mut clauses = self.clauses.clone();
        clauses.retain_mut(|clause| {
            parts.iter().any(|part| part.clauses.contains(&&*clause))
                && match clause.attribute() {
                    Some(Sharing::Shared) => true,
                    Some(sharing) => clause.retain_listed(|v| privatises((sharing, v))),
                    None if clause.kind == ClauseKind::Allocate => {
                        clause.retain_listed(|v| parts.iter().any(|part| part.privatises(v)))
                    }
                    None => true,
                }
        });
        if let [part] = parts {
            if !part.implied_maps.is_empty() {
                let items = part.implied_maps.iter().map(|&variable| self.result_item(variable));
                clauses.push(Clause::new(ClauseKind::Map).with(MapType::Tofrom).on(items));
            }
            let passed_on = self.sharing().filter(|&(sharing, variable)| {
                !matches!(sharing, Sharing::Shared | Sharing::Private) && !part.privatises(variable)
            });
            let mut shared: Vec<_> = passed_on.map(|(_, variable)| variable).collect();
            shared.sort();
            shared.dedup();
            if ClauseKind::Shared.goes_on(part.leaf, version) && !shared.is_empty() {
                clauses.push(Clause::new(ClauseKind::Shared).on(shared));
            }
        }
        Construct::new(&leaves, clauses, self.body.clone())
    }

    /// The variable, or the section of it that a reduction lists.
    fn result_item(&self, variable: VarId) -> Item {
        let reductions = self.clauses.iter().filter(|clause| clause.operator().is_some());
        let item = reductions.flat_map(|clause| &clause.items).find(|item| item.place.variable == variable);
        item.cloned().unwrap_or(variable.into())
    }

    /// One directive for this construct and the one that is its whole block, if there is such a directive.
    /// It may mean something else.
    pub fn merged(&self) -> Option<Construct> {
        if self.acc_leaf().is_some() {
            return self.acc_merged();
        }
        let [Stmt::Omp(inner)] = &self.body[..] else { return None };
        (!self.has(ClauseKind::When) && !inner.has(ClauseKind::When)).then_some(())?;
        let leaves = [&self.leaves[..], &inner.leaves].concat();
        DIRECTIVES.contains(&&leaves[..]).then_some(())?;
        let mut clauses: Vec<Clause> = Vec::new();
        for clause in &self.clauses {
            let mut clause = clause.clone();
            let stays = match clause.kind {
                _ if clause.attribute().is_some() => clause.retain_listed(|variable| !inner.shares(variable)),
                kind => kind.has_list() || kind == ClauseKind::If || !inner.has(kind),
            };
            clauses.extend(stays.then(|| self.naming_its_leaf(clause)));
        }
        clauses.extend(inner.clauses.iter().map(|clause| inner.naming_its_leaf(clause.clone())));
        Some(Construct::new(&leaves, clauses, inner.body.clone()))
    }

    /// An `if` clause without a directive name would reach the other construct's leaves too.
    fn naming_its_leaf(&self, clause: Clause) -> Clause {
        let is_unnamed = clause.kind == ClauseKind::If && clause.directive().is_none();
        let leaf = self.leaves.iter().copied().find(|&leaf| ClauseKind::If.goes_on(leaf, Version::V5_2));
        clause.with_any(leaf.filter(|_| is_unnamed))
    }
}
