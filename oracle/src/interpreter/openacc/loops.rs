//! `loop` (§2.9) and `cache` (§2.10). Gangs are the core's teams, and workers and vector lanes alike are its lanes.

use offuzz_grammar::openacc::{AccKind, LEVELS, Partition};
use offuzz_grammar::{Construct, Leaf, Sharing};

use crate::Rule;
use crate::interpreter::forks::ForkKind;
use crate::interpreter::memory::{Binding, Frame};
use crate::interpreter::teams::Leaves;
use crate::interpreter::{Machine, Ran, require};

impl<'c> Machine<'c> {
    /// A loop that all gangs meet, each for itself or to divide it.
    pub(in crate::interpreter) fn loop_of_gangs(&mut self, nest: &'c Construct, league: &[Frame]) -> Ran {
        if nest.has_acc(AccKind::Seq) {
            return match nest.loop_part(Leaf::Loop).privates.is_empty() {
                true => self.in_lockstep(&nest.body, league),
                false => self.each_member(league, |machine, frame| machine.acc_loop(nest, frame)).map(drop),
            };
        }
        self.uniform(league, |machine, frame| machine.require_sizes(nest, frame))?;
        let mut parts = vec![nest.loop_part(Leaf::Distribute)];
        if nest.levels().eq([0]) {
            // The gang has its copy of what is reduced already.
            parts[0].privates.retain(|&(sharing, _)| sharing == Sharing::Private);
        } else {
            parts[0].privates.clear();
            parts.push(nest.loop_part(Leaf::Simd));
        }
        self.divide(Leaves { construct: nest, parts: &parts }, league, None)
    }

    /// A loop that one gang, worker or lane meets.
    pub(super) fn acc_loop(&mut self, nest: &'c Construct, frame: &Frame) -> Ran {
        self.require_sizes(nest, frame)?;
        let compute =
            self.openacc.compute.filter(|&(_, depth)| depth == self.nested_calls).map(|(leaf, _)| leaf);
        let may_run_at_once = match nest.partition(compute) {
            Partition::Sequential => false,
            // Atomics are no dependence to a compiler, and before 2.5 a level made a loop independent. Tiles reorder it.
            Partition::Automatic => {
                nest.levels().next().is_some()
                    || nest.has_acc(AccKind::Tile)
                    || self.case.reaches(&nest.body, |stmt| stmt.is(Leaf::Atomic))
            }
            Partition::Independent => true,
        };
        match may_run_at_once {
            true => self.enter(Leaves { construct: nest, parts: &[nest.loop_part(Leaf::Simd)] }, frame, None),
            false => self.in_order(nest, frame),
        }
    }

    fn require_sizes(&mut self, nest: &'c Construct, frame: &Frame) -> Ran {
        let mut levels = LEVELS.into_iter().filter_map(|level| nest.acc_clause(level));
        levels.try_for_each(|level| self.positive(level.argument.as_ref(), frame).map(drop))
    }

    /// No iteration may count on what another has left in a private copy.
    fn in_order(&mut self, nest: &'c Construct, outer: &Frame) -> Ran {
        let (mut reductions, mut privates) = (nest.loop_part(Leaf::Loop), nest.loop_part(Leaf::Loop));
        reductions.privates.retain(|(sharing, _)| sharing.writes_back());
        privates.privates.retain(|(sharing, _)| !sharing.writes_back());
        let (space, before) = (self.space(nest, outer)?, self.memory.private_count());
        self.memory.forks.open(ForkKind::Alone);
        let frame = self.privatise(&reductions, outer)?;
        for logical in 0..space.count {
            self.count_iteration()?;
            let (mark, own) = (self.memory.private_count(), self.privatise(&privates, &frame)?);
            self.set_loop_variables(&space, logical, &own)?;
            self.block(nest.inner_body(), &own)?;
            self.memory.free_privates(mark);
        }
        self.memory.forks.close();
        self.combine(&reductions, &[frame], outer)?;
        self.memory.free_privates(before);
        Ok(())
    }

    /// The rest of the iteration may touch only the listed part of each array.
    pub(super) fn cache(&mut self, cache: &'c Construct, outer: &Frame) -> Ran {
        let mut frame = outer.clone();
        for item in cache.items() {
            let variable = item.place.variable;
            require(!outer[variable].is_absent(), Rule::Absent)?;
            let at = self.dereference(self.root(variable, outer))?;
            require(self.memory.reduction(at.binding.object).is_none(), Rule::ReductionMisuse)?;
            let [run] = &self.runs(&at, &item.section, outer)?[..] else { return Err(Rule::Discontiguous) };
            let Binding { first, end, .. } = self.in_reach(&at, run.clone())?;
            // An implementation may fetch all of it, and write all of it back.
            let writes = self.case.written_by(&cache.body).contains(&variable);
            self.memory.effort.spend(end - first)?;
            for cell in (first..end).map(|cell| (at.binding.object, cell)) {
                self.memory.fetch(cell, writes)?;
            }
            frame[variable] = self.memory.point_like(at.binding, Binding { first, end, ..at.binding })?;
        }
        self.block(&cache.body, &frame)
    }
}
