//! How the iterations of a `loop` construct are divided (§2.9).

use super::{AccKind, AccLeaf};
use crate::{Case, Clause, ClauseKind, Construct, Leaf, Part, Stmt};

/// From the coarsest to the finest.
pub const LEVELS: [AccKind; 3] = [AccKind::Gang, AccKind::Worker, AccKind::Vector];
/// How many of each level a compute construct starts.
pub const LAUNCH_SIZES: [AccKind; 3] = [AccKind::NumGangs, AccKind::NumWorkers, AccKind::VectorLength];

impl Clause {
    /// Whether it only says who runs a loop or a routine.
    pub fn is_partition(&self) -> bool {
        use AccKind::{Auto, Independent, Seq};
        self.acc_kind().is_some_and(|kind| LEVELS.contains(&kind) || matches!(kind, Seq | Independent | Auto))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Partition {
    Sequential,
    /// The compiler may run them at once only where that changes nothing.
    Automatic,
    Independent,
}

impl Construct {
    /// Of a loop whose compute construct, if it has one, begins with this leaf.
    pub fn partition(&self, compute: Option<AccLeaf>) -> Partition {
        if self.has_acc(AccKind::Seq) {
            Partition::Sequential
        } else if self.has_acc(AccKind::Auto)
            || compute == Some(AccLeaf::Kernels) && !self.has_acc(AccKind::Independent)
        {
            Partition::Automatic
        } else {
            Partition::Independent
        }
    }

    /// The levels that a loop or a routine names, as places in [`LEVELS`].
    pub fn levels(&self) -> impl Iterator<Item = usize> {
        (0..LEVELS.len()).filter(|&level| self.has_acc(LEVELS[level]))
    }

    /// The loop's own clauses, as a leaf of the core that makes its private copies.
    pub fn loop_part(&self, leaf: Leaf) -> Part<'_> {
        let is_loops =
            |clause: &&Clause| matches!(clause.acc_kind(), Some(AccKind::Private | AccKind::Reduction));
        let clauses = Vec::from_iter(self.clauses.iter().filter(is_loops));
        let privates = clauses.iter().flat_map(|clause| clause.sharing()).collect();
        Part { leaf, clauses, privates, implied_maps: Vec::new() }
    }

    /// The loop of a combined construct, as a construct of its own inside the compute construct (§2.11).
    pub fn acc_split(&self, case: &Case) -> Option<Construct> {
        let [compute, Leaf::Acc(AccLeaf::Loop)] = self.leaves[..] else { return None };
        (!self.has_acc(AccKind::DeviceType)).then_some(())?;
        let (inner, mut outer): (Vec<_>, Vec<_>) = (self.clauses.iter().cloned())
            .partition(|clause| clause.kind.goes_on(Leaf::Acc(AccLeaf::Loop), case.version));
        let reduced = inner.iter().filter(|clause| clause.operator().is_some()).flat_map(|it| &it.items);
        let copied = Vec::from_iter(reduced.filter(|item| !self.maps(item.place.variable)).cloned());
        outer.extend((!copied.is_empty()).then(|| AccKind::Copy.clause().on(copied)));
        Some(Construct::new(&[compute], outer, vec![AccLeaf::Loop.stmt(inner, self.body.clone())]))
    }

    /// The other way round. It may mean something else.
    pub fn acc_merged(&self) -> Option<Construct> {
        let ([compute], [Stmt::Omp(inner)]) = (&self.leaves[..], &self.body[..]) else { return None };
        (self.outermost() == Leaf::Target && inner.acc_leaf() == Some(AccLeaf::Loop)).then_some(())?;
        let is_repeated = |clause: &&Clause| {
            clause.kind.core() == ClauseKind::Reduction
                && clause.listed().all(|variable| inner.shares(variable))
        };
        let clauses = self.clauses.iter().filter(|clause| !is_repeated(clause)).chain(&inner.clauses);
        Some(Construct::new(&[*compute, inner.leaves[0]], clauses.cloned().collect(), inner.body.clone()))
    }
}
