//! Tasks, deferred target constructs, and the host's threads.

use offuzz_grammar::{ClauseKind, Construct, Keyword, Leaf, Part, Sharing, Stmt};

use super::footprints::Dependence;
use super::forks::ForkKind;
use super::memory::Frame;
use super::teams::Leaves;
use super::{Machine, Ran, require};
use crate::Rule;

fn dependences(construct: &Construct) -> Vec<Dependence> {
    let clauses = construct.clauses.iter().filter(|clause| clause.kind == ClauseKind::Depend);
    let typed = clauses.filter_map(|clause| {
        Some((clause, clause.kind.rivals(Keyword::In).find(|&keyword| clause.has(keyword))?))
    });
    typed.flat_map(|(clause, kind)| clause.listed().map(move |variable| (variable, kind))).collect()
}

impl<'c> Machine<'c> {
    /// Runs code whose tasks must not outlive it.
    pub(super) fn joined<T>(&mut self, run: impl FnOnce(&mut Self) -> Ran<T>) -> Ran<T> {
        let outer = self.memory.tasks.enter();
        let result = run(self)?;
        self.memory.tasks.leave(outer).map(|()| result)
    }

    fn deferred(&mut self, dependences: Vec<Dependence>, run: impl FnOnce(&mut Self) -> Ran) -> Ran {
        self.memory.tasks.begin(dependences, self.memory.private_count());
        self.joined(run)?;
        self.memory.tasks.end(&mut self.memory.effort)
    }

    /// Runs a construct that one logical thread meets, now or as a task.
    pub(super) fn construct(&mut self, construct: &'c Construct, frame: &Frame) -> Ran {
        self.memory.effort.spend_on_construct(construct, self.case.variables.len())?;
        if let Some(leaf) = construct.acc_leaf() {
            return self.acc_construct(leaf, construct, frame);
        }
        self.assertions(construct, frame)?;
        let parts = construct.parts(self.case);
        let (leaves, dependences) = (Leaves { construct, parts: &parts }, dependences(construct));
        self.memory.effort.spend(self.memory.tasks.steps_to_order(dependences.len()))?;
        for &(variable, _) in &dependences {
            if self.launch.in_target
                || self.case[variable].ty.indirection().is_some() && frame[variable].pointer.is_none()
            {
                // It only takes an address, which no running task can change.
                let tasks = std::mem::take(&mut self.memory.tasks);
                let named = self.whole(variable, frame)?;
                // Sibling tasks may not name storage that overlaps in part.
                let is_part = self.case.dummy(variable).is_some()
                    && named.end - named.first < self.memory.size(named.object);
                require(!is_part, Rule::OtherBounds)?;
                self.memory.tasks = tasks;
            }
        }
        if construct.is_deferred() || !dependences.is_empty() {
            self.capture(construct, &parts[0], frame)?;
        }
        match construct.outermost() {
            _ if construct.is_deferred() => {
                return self.deferred(dependences, |machine| machine.enter(leaves, frame, None));
            }
            Leaf::Taskwait if dependences.is_empty() => self.memory.tasks.wait_for_all(),
            _ => self.memory.tasks.wait_for(&dependences),
        }
        self.joined(|machine| machine.enter(leaves, frame, None))
    }

    /// Arguments and firstprivate values are read before any dependence is met. They are read again when the
    /// task runs, so nothing may change them in between.
    fn capture(&mut self, construct: &'c Construct, part: &Part, frame: &Frame) -> Ran {
        for expr in construct.clauses.iter().flat_map(|clause| clause.exprs()) {
            self.eval(expr, frame)?;
        }
        let copied = part.privates.iter().filter(|(sharing, _)| *sharing == Sharing::Firstprivate);
        let mut copied: Vec<_> = copied.map(|&(_, variable)| variable).collect();
        if part.leaf == Leaf::Target {
            copied.extend(
                construct.implicit(self.case).into_iter().filter(|&v| self.is_passed_by_value(construct, v)),
            );
        }
        let privates = self.memory.private_count();
        copied.into_iter().try_for_each(|variable| self.firstprivate(variable, frame, true).map(drop))?;
        self.memory.free_privates(privates);
        Ok(())
    }

    /// `task` and `taskgroup`, each of which runs its block once with its own copies.
    pub(super) fn task(&mut self, leaves: Leaves<'c, '_>, outer: &Frame) -> Ran {
        let part = &leaves.parts[0];
        self.condition(part, outer)?;
        let launch = self.launch;
        if part.leaf == Leaf::Task {
            self.launch.enter_task(self.memory.private_count());
        }
        self.memory.forks.open(ForkKind::Alone);
        let frame = self.privatise(part, outer)?;
        self.block(&leaves.construct.body, &frame)?;
        if part.leaf == Leaf::Taskgroup {
            self.memory.tasks.wait_for_all();
        }
        self.memory.forks.close();
        self.launch = launch;
        self.combine(part, &[frame], outer)
    }

    /// Each block that some host thread runs counts as a task, which the next barrier waits for.
    pub(super) fn host_parallel(&mut self, leaves: Leaves<'c, '_>, frame: &Frame) -> Ran {
        let construct = leaves.construct;
        self.most_members(&leaves.parts[0], frame)?;
        self.condition(&leaves.parts[0], frame)?;
        self.host_threads(&construct.body, frame)?;
        self.memory.tasks.wait_for_all();
        Ok(())
    }

    fn host_threads(&mut self, block: &'c [Stmt], frame: &Frame) -> Ran {
        for construct in block.iter().filter_map(Stmt::as_construct) {
            self.memory.effort.spend_on_construct(construct, self.case.variables.len())?;
            self.assertions(construct, frame)?;
            let waits = construct.ends_with_barrier();
            if construct.outermost() == Leaf::Sections {
                self.host_threads(&construct.body, frame)?;
            } else {
                let parts = construct.parts(self.case);
                self.deferred(Vec::new(), |machine| {
                    if machine.passes_filter(&parts[0], std::slice::from_ref(frame))? {
                        machine.block(&construct.body, frame)?;
                    }
                    if waits {
                        machine.memory.tasks.wait_for_all();
                    }
                    Ok(())
                })?;
            }
            if waits {
                self.memory.tasks.wait_for_all();
            }
        }
        Ok(())
    }
}
