//! Tasks that may still be running, and the cells that each has touched.
//!
//! A task runs when it is made. Until something waits for it, nothing that does not depend on it may touch
//! what it wrote, or write what it read.

use std::collections::BTreeSet;

use offuzz_grammar::{VarId, Word};

use super::{Ran, require};
use crate::Rule;

/// An object's number and a cell of it.
pub(super) type Key = (usize, usize);
pub(super) type Dependence = (VarId, Word);

/// By object and cell, whether it was written. `None` if it was not even read.
#[derive(Clone, Default)]
struct Footprint(Vec<Vec<Option<bool>>>);

impl Footprint {
    fn wrote(&self, (object, cell): Key) -> Option<bool> {
        *self.0.get(object)?.get(cell)?
    }

    fn add(&mut self, (object, cell): Key, writes: bool) {
        let known = grown_to(grown_to(&mut self.0, object), cell);
        *known = (*known).max(Some(writes));
    }
}

fn grown_to<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if list.len() <= index {
        list.resize_with((index + 1).next_power_of_two(), T::default);
    }
    &mut list[index]
}

#[derive(Clone, Default)]
struct Task {
    touched: Footprint,
    dependences: Vec<Dependence>,
    /// The earlier siblings that it waits for, directly or not.
    predecessors: BTreeSet<usize>,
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
const UNORDERED: &[Word] = &[Word::In, Word::Inoutset, Word::Mutexinoutset];

impl Tasks {
    pub(super) fn are_idle(&self) -> bool {
        self.made.is_empty() && self.running.is_empty()
    }

    pub(super) fn note(&mut self, key: Key, writes: bool) -> Ran {
        for (number, task) in self.made.iter().enumerate().filter(|(_, task)| !task.is_finished) {
            let conflicts = task.touched.wrote(key).is_some_and(|wrote| wrote || writes);
            require(
                !conflicts || self.running.iter().any(|own| own.predecessors.contains(&number)),
                Rule::Race,
            )?;
        }
        for task in self.running.iter_mut().filter(|task| key.0 < task.own_objects) {
            task.touched.add(key, writes);
        }
        Ok(())
    }

    fn predecessors(&self, dependences: &[Dependence]) -> BTreeSet<usize> {
        let orders = |&(variable, kind): &Dependence| {
            dependences
                .iter()
                .any(|&(own, how)| own == variable && (how != kind || !UNORDERED.contains(&kind)))
        };
        let direct =
            (self.siblings..self.made.len()).filter(|&task| self.made[task].dependences.iter().any(orders));
        direct.flat_map(|task| self.made[task].predecessors.iter().copied().chain([task])).collect()
    }

    pub(super) fn begin(&mut self, dependences: Vec<Dependence>, own_objects: usize) {
        let predecessors = self.predecessors(&dependences);
        self.running.push(Task { dependences, predecessors, own_objects, ..Task::default() });
    }

    pub(super) fn end(&mut self) {
        self.made.extend(self.running.pop());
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
