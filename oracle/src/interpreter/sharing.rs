//! Private copies: how they start, and what comes back from them (OpenMP 5.2 §5.3, §5.4).

use offuzz_grammar::{Clause, ClauseKind, Keyword, Part, Sharing, SyntaxForm, Type, VarId};

use super::memory::{Binding, Frame};
use super::tally::{Contributors, Tallies};
use super::{Machine, Ran, require};
use crate::Rule;

fn listing<'c>(part: &Part<'c>, sharing: Sharing, variable: VarId) -> Option<&'c Clause> {
    part.clauses.iter().copied().find(|clause| clause.is(sharing.kind()) && clause.lists(variable))
}

impl<'c> Machine<'c> {
    /// The data environment of one team, thread, lane or task that enters `part` from `outer`.
    pub(super) fn privatise(&mut self, part: &Part<'c>, outer: &Frame) -> Ran<Frame> {
        let mut frame = outer.clone();
        for variable in
            part.clauses.iter().filter(|it| it.kind == ClauseKind::Aligned).flat_map(|it| it.listed())
        {
            self.storage(variable, outer)?;
        }
        for &(sharing, variable) in &part.privates {
            self.require_privatisable(sharing, variable, outer)?;
            let also = |other| part.privates.contains(&(other, variable));
            frame[variable] = match sharing {
                // The copy back waits for every copy in, so those two do not race.
                Sharing::Firstprivate => {
                    let copy = self.firstprivate(variable, outer, !also(Sharing::Lastprivate))?;
                    self.memory.require_defined(copy.object)?;
                    copy
                }
                Sharing::Lastprivate if also(Sharing::Firstprivate) => continue,
                Sharing::Private | Sharing::Lastprivate | Sharing::Linear => self.private(variable, outer)?,
                Sharing::Reduction(op) | Sharing::InReduction(op) | Sharing::TaskReduction(op) => {
                    let clause = listing(part, sharing, variable).expect("a reduction is listed");
                    let item = clause
                        .items
                        .iter()
                        .find(|item| item.place.variable == variable)
                        .expect("it is listed");
                    let contributors = match sharing {
                        Sharing::TaskReduction(_) => Contributors::Tasks,
                        _ if clause.has(Keyword::Task) => Contributors::OwnerAndTasks,
                        _ => Contributors::Owner,
                    };
                    let original = self.dereference(self.root(variable, outer))?;
                    require(self.bounds(&original) == original.ty.dimensions(), Rule::OtherBounds)?;
                    let [run] = &self.runs(&original, &item.section, outer)?[..] else {
                        return Err(Rule::Discontiguous);
                    };
                    let (cells, size) = (
                        self.memory.layouts.size(original.ty),
                        self.memory.layouts.size(original.ty.picked()),
                    );
                    let copy = self.memory.new_private(cells, Some(Tallies::new(op, contributors, cells)))?;
                    self.memory
                        .point_like(original.binding, Binding::new(copy, run.start * size..run.end * size))?
                }
                Sharing::Shared => continue,
            };
        }
        Ok(frame)
    }

    /// An optional argument must be present, and an array contiguous (6.0 §7.4). Results go back only to an object of their own.
    pub(super) fn require_privatisable(&mut self, sharing: Sharing, variable: VarId, outer: &Frame) -> Ran {
        if self.case.dummy(variable).is_none() || sharing == Sharing::Shared {
            return Ok(());
        }
        require(!outer[variable].is_absent(), Rule::Absent)?;
        let at = self.dereference(self.root(variable, outer))?;
        require(
            at.ty.dimensions().is_empty() || !self.unmappable.contains(&at.binding.object),
            Rule::CopiedArgument,
        )?;
        let is_whole =
            at.binding.origin == 0 && self.memory.size(at.binding.object) == self.memory.layouts.size(at.ty);
        require(
            self.bounds(&at) == at.ty.dimensions() && (is_whole || !sharing.writes_back()),
            Rule::OtherBounds,
        )
    }

    /// A variable that begins its life here.
    pub(super) fn fresh(&mut self, variable: VarId) -> Ran<Binding> {
        let object = self.memory.allocate_private(&self.case[variable].ty, 1)?;
        Ok(Binding::new(object, 0..self.memory.size(object)))
    }

    /// The copy of an allocatable is allocated as its original is.
    fn private(&mut self, variable: VarId, outer: &Frame) -> Ran<Binding> {
        let Type::Indirect(_, target) = &self.case[variable].ty else { return self.fresh(variable) };
        let (original, object) = (self.whole(variable, outer)?, self.memory.allocate_private(target, 1)?);
        self.memory.point_like(original, Binding::new(object, 0..self.memory.size(object)))
    }

    pub(super) fn firstprivate(&mut self, variable: VarId, outer: &Frame, may_race: bool) -> Ran<Binding> {
        let (original, private) = (self.whole(variable, outer)?, self.private(variable, outer)?);
        self.memory.copy_in((original.object, original.origin as usize), private.object, may_race)?;
        // A copy constructor reads each member.
        let classes = self.case.structures_in(&self.case[variable].ty);
        if self.case[variable].ty.indirection().is_none()
            && classes.iter().any(|&id| self.case[id].has(SyntaxForm::CopyConstructor))
        {
            self.memory.require_defined(private.object)?;
        }
        Ok(private)
    }

    /// Copies back from `frame`, at the end of the sequentially last iteration (§5.4.5).
    pub(super) fn copy_last(&mut self, part: &Part, frame: &Frame, outer: &Frame) -> Ran {
        for &(sharing, variable) in &part.privates {
            let is_conditional =
                listing(part, sharing, variable).is_some_and(|clause| clause.has(Keyword::Conditional));
            if !matches!(sharing, Sharing::Lastprivate | Sharing::Linear) || is_conditional {
                continue;
            }
            let (original, padding) = (
                self.whole(variable, outer)?.object,
                self.memory.layouts.presets(self.case[variable].ty.target(), 1),
            );
            for index in (0..self.memory.size(original)).filter(|index| padding.binary_search(index).is_err())
            {
                let private = (frame[variable].object, index);
                require(self.memory.written_by_this_logical_thread(private), Rule::UnspecifiedLastprivate)?;
                let value = self.memory.read(private)?;
                self.memory.write((original, index), value)?;
            }
        }
        Ok(())
    }

    pub(super) fn combine(&mut self, part: &Part, frames: &[Frame], outer: &Frame) -> Ran {
        let mut reductions = part.privates.iter().filter(|(sharing, _)| sharing.operator().is_some());
        reductions.try_for_each(|&(sharing, variable)| self.reduce(variable, sharing, frames, outer))
    }
}
