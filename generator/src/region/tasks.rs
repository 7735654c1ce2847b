//! Reductions that tasks take part in.

use offuzz_grammar::{Clause, ClauseKind as Kind, Leaf, Reduction, Sharing, Stmt, VarId};

use super::construct::standalone;
use super::loops::Header;
use crate::builder::Builder;
use crate::choosing::Choosing;
use crate::config;
use crate::scope::Team;

impl Builder<'_> {
    pub(super) fn may_make_tasks(&self) -> bool {
        self.may_open(Leaf::Task) && self.scope.executions() <= config::PARALLEL_REGIONS
    }

    /// A taskgroup whose tasks do nothing but contribute, so that none needs to wait for another.
    pub(super) fn task_reduction(&mut self, block: &mut Vec<Stmt>) -> bool {
        let Some(op) = self.operator(Kind::InReduction) else { return false };
        let group = self.opening(&[Leaf::Taskgroup], |b, group| {
            b.list_any(group, Sharing::TaskReduction(op));
            let Some((_, variable)) = group.sharing().next() else { return };
            b.fill_in(group, Vec::new(), |b, _| {
                let room = b.few_trips();
                let header = b.header(room, true, None);
                if b.dice.one_in(3) {
                    vec![b.joining(Leaf::Taskloop, vec![header], op, variable, &[])]
                } else {
                    b.loop_nest(vec![header], |b| vec![b.joining(Leaf::Task, Vec::new(), op, variable, &[])])
                }
            });
        });
        let is_built = !group.body.is_empty();
        block.extend(is_built.then_some(Stmt::Omp(group)));
        is_built
    }

    /// Tasks that contribute to a reduction around them.
    fn joining(
        &mut self,
        leaf: Leaf,
        loops: Vec<Header>,
        op: Reduction,
        variable: VarId,
        carried: &[VarId],
    ) -> Stmt {
        Stmt::Omp(self.opening(&[leaf], |b, task| {
            task.clauses.push(Clause::sharing_as(Sharing::InReduction(op)).on([variable]));
            b.fill_in(task, loops, |b, _| {
                let mut body = Vec::new();
                b.contribute(variable, carried, &mut body);
                body
            });
        }))
    }

    /// Perhaps leaves a contribution to a task, if the reduction has the `task` modifier.
    pub(super) fn contribute_by_task(
        &mut self,
        op: Reduction,
        variable: VarId,
        carried: &[VarId],
        block: &mut Vec<Stmt>,
    ) -> bool {
        let is_at_home = self
            .scope
            .private(variable)
            .is_some_and(|private| private.takes_tasks && private.home == self.scope.teams.len());
        let is_direct = !self.scope.teams.last().is_some_and(Team::replicates) && self.may_open(Leaf::Task);
        let delegates = is_at_home && is_direct && !self.dice.one_in(4);
        if delegates {
            block.extend([
                self.joining(Leaf::Task, Vec::new(), op, variable, carried),
                standalone(Leaf::Taskwait),
            ]);
        }
        delegates
    }
}
