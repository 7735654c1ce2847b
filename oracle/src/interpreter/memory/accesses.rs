//! Reads and writes, each checked against the accesses that may happen at the same time.

use super::{Cell, Content, Location, Memory, Object, ObjectId};
use crate::Rule;
use crate::interpreter::forks::Forks;
use crate::interpreter::locks::{Action, Guard, Guarded};
use crate::interpreter::{Ran, require};

impl Object {
    /// Whether a plain read or write of the cell may be simultaneous with the present access.
    #[inline(always)]
    fn meets_plain(&self, index: usize, forks: &Forks) -> bool {
        let cell = &self.cells[index];
        [cell.written, cell.read, cell.last_read].into_iter().any(|time| forks.races(time, self.depth))
    }

    #[inline(always)]
    fn meets_guarded(&self, index: usize, forks: &Forks) -> bool {
        let earlier = self.guarded.get(index).and_then(Option::as_ref);
        earlier.is_some_and(|earlier| forks.races_before(earlier.time, self.depth, usize::MAX))
    }
}

impl Memory {
    /// Initialises a private copy. An undefined or stale original matters only once the copy is read.
    pub(in crate::interpreter) fn copy_in(
        &mut self,
        (original, first): Location,
        private: ObjectId,
        noted: bool,
    ) -> Ran {
        for index in 0..self.objects[private.0].cells.len() {
            let before = self.objects[original.0].cells[first + index];
            let Cell { value, content, stale, .. } = self.note_read((original, first + index))?;
            if !noted {
                self.objects[original.0].cells[first + index] = before;
            }
            self.objects[private.0].cells[index] = Cell { value, content, stale, ..Cell::default() };
        }
        Ok(())
    }

    /// Reads one cell and writes another, whether or not the value is defined.
    pub(in crate::interpreter) fn copy_cell(&mut self, from: Location, to: Location) -> Ran {
        let Cell { value, content, stale, .. } = self.note_read(from)?;
        self.write(to, value)?;
        let cell = &mut self.objects[to.0.0].cells[to.1];
        (cell.content, cell.stale) = (content, stale);
        Ok(())
    }

    /// Notes a read, and perhaps a write of the same value, whether or not that is defined.
    pub(in crate::interpreter) fn fetch(&mut self, cell: Location, writes_back: bool) -> Ran {
        self.note_read(cell)?;
        if writes_back { self.note_write(cell) } else { Ok(()) }
    }

    /// Of the host's cell. Where memory is shared, nothing is zeroed.
    pub(in crate::interpreter) fn zero_on_device(&mut self, (host, index): Location) {
        self.objects[host.on_device().0].cells[index] =
            Cell { content: Content::Set, stale: true, ..Cell::default() };
    }

    /// Writes no value.
    pub(in crate::interpreter) fn undefine(&mut self, cell: Location) -> Ran {
        self.write(cell, 0)?;
        self.objects[cell.0.0].cells[cell.1].content = Content::Unset;
        Ok(())
    }

    #[inline(always)]
    pub(in crate::interpreter) fn read(&mut self, cell: Location) -> Ran<i64> {
        let cell = self.note_read(cell)?;
        self.read_stale |= cell.stale;
        cell.defined()
    }

    /// A read by a construct that will also write the cell, and keeps the two apart itself.
    pub(in crate::interpreter) fn glance(&mut self, (object, index): Location) -> Ran<i64> {
        let before = self.objects[object.0].cells[index];
        let value = self.read((object, index))?;
        self.objects[object.0].cells[index] = before;
        Ok(value)
    }

    /// The value, for an access that [`Self::guard`] notes.
    pub(in crate::interpreter) fn value(&mut self, (object, index): Location) -> Ran<i64> {
        let cell = self.objects[object.0].cells[index];
        require(self.objects[object.0].tallies.is_none(), Rule::ReductionMisuse)?;
        self.read_stale |= cell.stale;
        cell.defined()
    }

    pub(in crate::interpreter) fn require_defined(&self, object: ObjectId) -> Ran {
        self.objects[object.0].cells.iter().try_for_each(|cell| cell.defined().map(drop))
    }

    /// Whether the present iteration or chunk has written this cell of its loop's private copy.
    pub(in crate::interpreter) fn written_by_this_logical_thread(&self, (id, index): Location) -> bool {
        let object = &self.objects[id.0];
        self.forks
            .loop_over(object.depth)
            .is_some_and(|turns| object.cells[index].written >= turns.logical_thread_start)
    }

    #[inline(always)]
    fn note_read(&mut self, (id, index): Location) -> Ran<Cell> {
        self.note_for_tasks((id, index), false)?;
        let (object, forks) = (&mut self.objects[id.0], &self.forks);
        require(object.tallies.is_none(), Rule::ReductionMisuse)?;
        require(!object.meets_guarded(index, forks), Rule::Race)?;
        let cell = &mut object.cells[index];
        require(!forks.races(cell.written, object.depth), Rule::Race)?;
        if let Some(turns) = forks.loop_over(object.depth) {
            require(!turns.in_earlier_logical_thread(cell.written), Rule::ScheduleDependence)?;
            if cell.written < turns.start && cell.read_on_entry < turns.start {
                cell.read_on_entry = forks.now();
            }
        }
        // A reader that is concurrent now stays so for at least as long as this one would, but for `safelen`.
        if !forks.races(cell.read, object.depth) {
            cell.read = if forks.races(cell.last_read, object.depth) { cell.last_read } else { forks.now() };
        }
        cell.last_read = forks.now();
        Ok(*cell)
    }

    pub(in crate::interpreter) fn write(&mut self, cell: Location, value: i64) -> Ran {
        require(self.reduction(cell.0).is_none(), Rule::ReductionMisuse)?;
        self.note_write(cell)?;
        self.set(cell, value);
        Ok(())
    }

    /// Changes the value, for an access that is noted already.
    pub(in crate::interpreter) fn set(&mut self, (id, index): Location, value: i64) {
        let object = &mut self.objects[id.0];
        let cell = &mut object.cells[index];
        (cell.value, cell.content, cell.stale) = (value, Content::Set, false);
        if let Some(side) = object.side {
            self.objects[side.0].cells[index].stale = true;
        }
    }

    pub(in crate::interpreter) fn spoil(&mut self, (object, index): Location) {
        self.objects[object.0].cells[index].content = Content::LeftByLoop;
    }

    #[inline(always)]
    pub(in crate::interpreter) fn note_write(&mut self, (id, index): Location) -> Ran {
        self.note_for_tasks((id, index), true)?;
        let (object, forks) = (&mut self.objects[id.0], &self.forks);
        require(!object.meets_plain(index, forks) && !object.meets_guarded(index, forks), Rule::Race)?;
        object.guarded.get_mut(index).map(Option::take);
        let (cell, turns) = (&mut object.cells[index], forks.loop_over(object.depth));
        require(
            !turns.is_some_and(|turns| turns.in_earlier_logical_thread(cell.read_on_entry)),
            Rule::ScheduleDependence,
        )?;
        cell.written = forks.now();
        Ok(())
    }

    /// Notes a guarded access. Those that may meet it must have the same guard, and commute with it.
    pub(in crate::interpreter) fn guard(
        &mut self,
        (id, index): Location,
        guard: Guard,
        action: Action,
    ) -> Ran<&mut Guarded> {
        self.note_for_tasks((id, index), true)?;
        let is_own = self.forks.loop_over(self.depth(id)).is_none()
            || self.written_by_this_logical_thread((id, index));
        require(is_own, Rule::ScheduleDependence)?;
        let (object, forks) = (&mut self.objects[id.0], &self.forks);
        require(!object.meets_plain(index, forks), Rule::Race)?;
        let may_meet = object.meets_guarded(index, forks);
        object.guarded.resize(object.cells.len(), None);
        let fresh = Guarded { time: forks.now(), guard, action, tally: None };
        let earlier = object.guarded[index].get_or_insert(fresh);
        let is_alike = (earlier.guard, earlier.action) == (guard, action);
        if may_meet {
            require(is_alike && !forks.races_before(earlier.time, object.depth, guard.within), Rule::Race)?;
        } else {
            if !is_alike {
                // Later logical threads may still meet the access that is forgotten here.
                let cell = &mut object.cells[index];
                cell.written = cell.written.max(earlier.time);
            }
            *earlier = Guarded { tally: earlier.tally.filter(|_| is_alike), ..fresh };
        }
        Ok(earlier)
    }

    /// Ends the innermost fork, a loop. What it wrote in its team's private copies is of no further use.
    pub(in crate::interpreter) fn close_loop(&mut self) {
        let depth = self.forks.depth() - 1;
        let start = self.forks.loop_over(depth).expect("the innermost fork is a loop").start;
        for object in self.objects.iter_mut().rev().take_while(|object| object.depth == depth) {
            self.effort.add(1 + object.cells.len());
            for cell in object.cells.iter_mut().filter(|cell| cell.written >= start) {
                cell.content = Content::LeftByLoop;
            }
        }
        self.forks.close();
    }
}
