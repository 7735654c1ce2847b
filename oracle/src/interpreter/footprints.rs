//! Tasks that may still be running, and the cells that each has touched.
//!
//! A task runs when it is made. Until something waits for it, nothing that does not depend on it may touch
//! what it wrote, or write what it read.

use std::collections::BTreeSet;

use offuzz_grammar::{Keyword, VarId};

use super::effort::Effort;
use super::{Ran, require};
use crate::Rule;
use crate::limits::MOST_FOOTPRINT_BYTES;

/// An object's number and a cell of it.
pub(super) type Key = (usize, usize);
pub(super) type Dependence = (VarId, Keyword);

/// By object and cell, whether it was written. `None` if it was not even read.
#[derive(Clone, Default)]
struct Footprint {
    cells: Vec<Vec<Option<bool>>>,
    bytes: usize,
}

impl Footprint {
    fn wrote(&self, (object, cell): Key) -> Option<bool> {
        *self.cells.get(object)?.get(cell)?
    }

    fn add(&mut self, (object, cell): Key, writes: bool) {
        let known = grown_to(grown_to(&mut self.cells, object, &mut self.bytes), cell, &mut self.bytes);
        *known = (*known).max(Some(writes));
    }
}

fn grown_to<'l, T: Default>(list: &'l mut Vec<T>, index: usize, bytes: &mut usize) -> &'l mut T {
    if list.len() <= index {
        let length = (index + 1).next_power_of_two();
        *bytes += (length - list.len()) * size_of::<T>();
        list.resize_with(length, T::default);
    }
    &mut list[index]
}

#[derive(Clone, Default)]
struct Task {
    touched: Footprint,
    dependences: Vec<Dependence>,
    /// The earlier siblings that it waits for, directly or not.
    predecessors: BTreeSet<usize>,
    /// OpenACC's activity queue that it is in.
    queue: Option<i64>,
    /// The objects from this number on are its own.
    own_objects: usize,
    is_finished: bool,
}

#[derive(Clone, Default)]
pub(super) struct Tasks {
    made: Vec<Task>,
    /// Those from here on are siblings of one made now.
    siblings: usize,
    running: Vec<Task>,
}

/// Two dependences of these kinds on one variable do not order their tasks.
const UNORDERED: &[Keyword] = &[Keyword::In, Keyword::Inoutset, Keyword::Mutexinoutset];

impl Tasks {
    pub(super) fn are_idle(&self) -> bool {
        self.made.is_empty() && self.running.is_empty()
    }

    /// Whether nothing but the code at hand can be running.
    pub(super) fn are_finished(&self) -> bool {
        self.made.iter().all(|task| task.is_finished)
    }

    pub(super) fn note(&mut self, key: Key, writes: bool, effort: &mut Effort) -> Ran {
        effort.spend(self.made.len() + self.running.len())?;
        for (number, task) in self.made.iter().enumerate().filter(|(_, task)| !task.is_finished) {
            let conflicts = task.touched.wrote(key).is_some_and(|wrote| wrote || writes);
            require(
                !conflicts || self.running.iter().any(|task| task.predecessors.contains(&number)),
                Rule::Race,
            )?;
        }
        for task in self.running.iter_mut().filter(|task| key.0 < task.own_objects) {
            task.touched.add(key, writes);
        }
        Ok(())
    }

    /// The most steps that it takes to find the tasks that so many dependences wait for.
    pub(super) fn steps_to_order(&self, dependences: usize) -> usize {
        let siblings = self.made[self.siblings..].iter();
        siblings.map(|task| 1 + dependences * task.dependences.len() + 8 * task.predecessors.len()).sum()
    }

    fn predecessors(&self, dependences: &[Dependence]) -> BTreeSet<usize> {
        let orders = |&(variable, kind): &Dependence| {
            dependences
                .iter()
                .any(|&(other, how)| other == variable && (how != kind || !UNORDERED.contains(&kind)))
        };
        let direct =
            (self.siblings..self.made.len()).filter(|&task| self.made[task].dependences.iter().any(orders));
        direct.flat_map(|task| self.made[task].predecessors.iter().copied().chain([task])).collect()
    }

    pub(super) fn begin(&mut self, dependences: Vec<Dependence>, own_objects: usize) {
        let predecessors = self.predecessors(&dependences);
        self.running.push(Task { dependences, predecessors, own_objects, ..Task::default() });
    }

    /// The tasks in these queues, and those that they wait for.
    fn in_queues(&self, is_wanted: impl Fn(i64) -> bool) -> BTreeSet<usize> {
        let queued = self.made.iter().enumerate().filter(|(_, task)| task.queue.is_some_and(&is_wanted));
        queued.flat_map(|(number, task)| task.predecessors.iter().copied().chain([number])).collect()
    }

    /// Begins a task that comes after all of its own queue, and of the awaited ones.
    pub(super) fn enqueue(&mut self, queue: i64, is_awaited: impl Fn(i64) -> bool, own_objects: usize) {
        let predecessors = self.in_queues(|other| other == queue || is_awaited(other));
        self.running.push(Task { queue: Some(queue), predecessors, own_objects, ..Task::default() });
    }

    pub(super) fn finish_queues(&mut self, is_awaited: impl Fn(i64) -> bool) {
        self.in_queues(is_awaited).into_iter().for_each(|task| self.made[task].is_finished = true);
    }

    pub(super) fn end(&mut self, effort: &mut Effort) -> Ran {
        let task = self.running.pop().expect("it has begun");
        effort.spend(self.made.len() + task.touched.bytes / 32)?;
        self.made.push(task);
        require(
            self.made.iter().map(|task| task.touched.bytes).sum::<usize>() <= MOST_FOOTPRINT_BYTES,
            Rule::TooLong,
        )
    }

    pub(super) fn wait_for(&mut self, dependences: &[Dependence]) {
        self.predecessors(dependences).into_iter().for_each(|task| self.made[task].is_finished = true);
    }

    pub(super) fn wait_for_all(&mut self) {
        self.made.truncate(self.siblings);
    }

    /// Begins a block whose tasks must all be waited for inside it. Returns what [`Self::leave`] needs.
    pub(super) fn enter(&mut self) -> usize {
        std::mem::replace(&mut self.siblings, self.made.len())
    }

    pub(super) fn leave(&mut self, outer: usize) -> Ran {
        require(self.made[self.siblings..].iter().all(|task| task.is_finished), Rule::Unjoined)?;
        self.wait_for_all();
        self.siblings = outer;
        Ok(())
    }
}
