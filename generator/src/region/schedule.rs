//! The clauses that say how a loop's iterations are dealt out.

use offuzz_grammar::{
    Atom, BinaryOp, Clause, ClauseKind as Kind, Construct, Expr, Identity, Keyword, Leaf, Scalar, Version,
};

use super::loops::Header;
use crate::builder::Builder;
use crate::choosing::Choosing;
use crate::config::{self, Percent};

impl Builder<'_> {
    /// Whether to give the construct a clause that it takes, and that few programs use.
    pub(super) fn adds(&mut self, construct: &Construct, kind: Kind, percent: Percent) -> bool {
        kind.goes_on_any(&construct.leaves, self.case.version) && self.ventures(kind, percent)
    }

    pub(super) fn bind_clause(&mut self, construct: &mut Construct) {
        let outer = match construct.leaves[..] {
            [Leaf::Loop] => self.scope.position.leaf.filter(|_| self.may_divide()),
            [.., outer, Leaf::Loop] => Some(outer),
            _ => return,
        };
        let keyword = match outer {
            Some(Leaf::Teams) => Keyword::Teams,
            Some(Leaf::Parallel) => Keyword::Parallel,
            _ => Keyword::Thread,
        };
        if (keyword == Keyword::Thread && construct.leaves.len() == 1) || self.uses(Kind::Bind, 50) {
            construct.clauses.push(Clause::new(Kind::Bind).with(keyword));
        }
    }

    pub(super) fn loop_clauses(&mut self, construct: &mut Construct, loops: &[Header]) {
        let has = |leaf| construct.leaves.contains(&leaf);
        let (is_simd, is_distributed) = (has(Leaf::Simd), has(Leaf::Distribute));
        let takes_tasks = construct.says(Kind::Reduction, Keyword::Task);
        let waits = construct.ends_with_barrier();
        if waits && !takes_tasks && self.adds(construct, Kind::Nowait, config::NOWAIT) {
            construct.clauses.push(Clause::new(Kind::Nowait));
        }
        if construct.leaves.len() == 1
            && !construct.has(Kind::Reduction)
            && self.adds(construct, Kind::Nogroup, config::NOWAIT)
        {
            construct.clauses.push(Clause::new(Kind::Nogroup));
        }
        let is_rectangular = !self.scope.position.is_slanted;
        let may_order = is_rectangular
            && !is_simd
            && !is_distributed
            && !construct.has(Kind::Linear)
            && !self.scope.position.is_concurrent;
        if may_order && self.adds(construct, Kind::Ordered, config::LOOP_CLAUSE) {
            let may_cross = matches!(loops, [only] if only.is_counted(&self.case));
            let depth = (may_cross && self.uses(Atom::Number(Kind::Ordered), 40)).then_some(1);
            construct.clauses.push(Clause::new(Kind::Ordered).with_any(depth));
        } else if self.adds(construct, Kind::Safelen, config::LOOP_CLAUSE) {
            construct.clauses.push(Clause::new(Kind::Safelen).with(self.dice.pick(config::LANES)));
        } else if self.measured && !takes_tasks && self.adds(construct, Kind::Order, config::LOOP_CLAUSE) {
            let order = Clause::new(Kind::Order).with(Keyword::Concurrent);
            construct.clauses.push(self.perhaps(order, &[Keyword::Reproducible, Keyword::Unconstrained], 50));
        }
        if self.adds(construct, Kind::Simdlen, config::LOOP_CLAUSE) {
            let safe = construct.clause(Kind::Safelen).and_then(Clause::number).unwrap_or(i64::MAX);
            construct.clauses.push(Clause::new(Kind::Simdlen).with(self.dice.pick(config::LANES).min(safe)));
        }
        if is_rectangular {
            let size = self
                .needs(&[(Kind::Grainsize, 1), (Kind::NumTasks, 1)], Atom::Clause)
                .unwrap_or(Kind::Grainsize);
            if self.adds(construct, size, 2 * config::SCHEDULE) {
                let argument = self.chunk_size();
                construct.clauses.push(Clause::new(size).given(argument));
            }
            self.schedules(construct, loops);
        }
    }

    fn chunk_size(&mut self) -> Expr {
        let size = self.dice.pick(config::CHUNK_SIZES);
        self.known(size)
    }

    fn schedules(&mut self, construct: &mut Construct, loops: &[Header]) {
        for (kind, identity) in
            [(Kind::DistSchedule, Identity::TeamOwns), (Kind::Schedule, Identity::ThreadOwns)]
        {
            if !(kind.goes_on_any(&construct.leaves, self.case.version) && self.uses(kind, config::SCHEDULE))
            {
                continue;
            }
            let Some(mut clause) = self.worded(kind, Keyword::Static) else { continue };
            let is_dynamic = clause.has(Keyword::Dynamic) || clause.has(Keyword::Guided);
            if (is_dynamic || clause.has(Keyword::Static)) && self.uses(Atom::Argument(kind), 70) {
                clause = clause.given(self.chunk_size());
            }
            if kind == Kind::Schedule {
                let may_skip =
                    !construct.has(Kind::Ordered) && (is_dynamic || self.case.version >= Version::V5_0);
                clause = self.perhaps(
                    clause,
                    &[Keyword::Monotonic, Keyword::Nonmonotonic][..1 + usize::from(may_skip)],
                    20,
                );
                clause = self.perhaps(clause, &[Keyword::Simd], 10);
            }
            let is_placed =
                clause.keywords().all(|keyword| matches!(keyword, Keyword::Static | Keyword::Monotonic))
                    && !construct.leaves.contains(&Leaf::Simd)
                    && (kind == Kind::DistSchedule || !construct.leaves.contains(&Leaf::Distribute));
            if let (Some(size), [only], true) = (&clause.argument, loops, is_placed) {
                let operands =
                    vec![self.logical_iteration(only), Expr::constant(Scalar::I32, self.value_of(size))];
                self.expect_identity(construct, identity, operands);
            }
            construct.clauses.push(clause);
        }
    }

    fn logical_iteration(&self, header: &Header) -> Expr {
        let index = header.index;
        let distance = self.load(index.variable).offset(-index.first);
        if index.step == 1 { distance } else { distance.with(BinaryOp::Divide, index.step) }.to(Scalar::I32)
    }
}
