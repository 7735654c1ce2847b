//! Teams, threads and SIMD lanes, and how they meet constructs together.
//!
//! The teams of a league, the lanes of a `simd` loop and the tasks of a `taskloop` are each run like a team of
//! threads, and called a team here: one frame for each member.

use offuzz_grammar::openacc::AccKind;
use offuzz_grammar::{Call, Case, ClauseKind, Construct, Keyword, Leaf, Part, ProcedureId, Stmt};

use super::chunk::Chunk;
use super::forks::ForkKind;
use super::memory::{Frame, ObjectId};
use super::{LaunchSize, Machine, Ran, require};
use crate::Rule;

/// Enough members for any two accesses to meet; more would only take longer.
pub(super) const SEVERAL: i64 = 2;

/// The leaves of a construct that are yet to be entered.
#[derive(Clone, Copy)]
pub(super) struct Leaves<'c, 'p> {
    pub construct: &'c Construct,
    pub parts: &'p [Part<'c>],
}

impl<'c, 'p> Leaves<'c, 'p> {
    pub(super) fn inner(self) -> Leaves<'c, 'p> {
        Leaves { parts: &self.parts[1..], ..self }
    }
}

impl<'c> Machine<'c> {
    /// Enters the next leaf as the one logical thread that encounters it.
    pub(super) fn enter(
        &mut self,
        leaves: Leaves<'c, '_>,
        frame: &Frame,
        chunk: Option<Chunk<'c, '_>>,
    ) -> Ran {
        let construct = leaves.construct;
        let Some(part) = leaves.parts.first() else { return self.block(&construct.body, frame) };
        let (privates, launch) = (self.memory.private_count(), self.launch);
        match part.leaf {
            Leaf::Target => self.target(leaves, frame),
            Leaf::TargetData | Leaf::EnterData | Leaf::ExitData | Leaf::Update | Leaf::Buffer => {
                self.move_data(leaves, frame)
            }
            Leaf::Parallel if !launch.in_target => self.host_parallel(leaves, frame),
            Leaf::Teams | Leaf::Parallel => self.fork(leaves, frame, chunk),
            Leaf::Simd | Leaf::Taskloop => self.lanes(leaves, frame, chunk),
            Leaf::Task | Leaf::Taskgroup => self.task(leaves, frame),
            Leaf::Atomic => self.atomic(construct, frame),
            Leaf::Critical => self.critical(construct, frame),
            Leaf::Ordered => self.ordered(construct, frame),
            Leaf::Call | Leaf::DeclareTarget | Leaf::BeginDeclareTarget | Leaf::HostCall => {
                unreachable!("a call runs its body")
            }
            Leaf::Error => require(construct.says(ClauseKind::Severity, Keyword::Warning), Rule::Fatal),
            Leaf::Cancel => {
                self.condition(part, frame).and_then(|cancels| require(!cancels, Rule::Assertion))
            }
            Leaf::Taskwait | Leaf::Requires | Leaf::Flush | Leaf::Taskyield | Leaf::Nothing => Ok(()),
            Leaf::CancellationPoint => Ok(()),
            Leaf::Assume | Leaf::Dispatch => self.block(&construct.body, frame),
            Leaf::Unroll | Leaf::Reverse | Leaf::Interchange | Leaf::Fuse => {
                self.transformed(construct, frame)
            }
            Leaf::Tile | Leaf::Stripe => unreachable!("its part is that of a simd loop"),
            Leaf::DeclareSimd | Leaf::DeclareVariant => unreachable!("it is no statement"),
            Leaf::Distribute
            | Leaf::For
            | Leaf::Sections
            | Leaf::Single
            | Leaf::Masked
            | Leaf::Master
            | Leaf::Scope
            | Leaf::Workdistribute
            | Leaf::Barrier => {
                unreachable!("its team enters it together")
            }
            Leaf::Loop | Leaf::Section | Leaf::Scan => unreachable!("the construct around it runs it"),
            Leaf::Acc(_) => unreachable!("it is lowered to other leaves"),
        }?;
        self.memory.free_privates(privates);
        self.launch = launch;
        Ok(())
    }

    pub(super) fn members(&self, most: i64) -> usize {
        if self.launch_size == LaunchSize::One { 1 } else { most.min(SEVERAL) as usize }
    }

    fn fork(&mut self, leaves: Leaves<'c, '_>, frame: &Frame, chunk: Option<Chunk<'c, '_>>) -> Ran {
        let part = &leaves.parts[0];
        let most = self.most_members(part, frame)?;
        if part.leaf == Leaf::Parallel {
            self.launch.group.get_or_insert(self.memory.forks.depth());
        }
        if part.leaf == Leaf::Teams && most > 1 {
            self.launch.objects_before_teams = self.memory.private_count();
        }
        self.memory.forks.open(if most == 1 { ForkKind::Alone } else { ForkKind::Team });
        let outer = vec![frame; self.members(most)];
        let team = self.each_member(&outer, |machine, frame| machine.privatise(part, frame))?;
        match leaves.inner().parts {
            [] => self.in_lockstep(&leaves.construct.body, &team)?,
            _ => self.divide(leaves.inner(), &team, chunk)?,
        }
        self.memory.forks.close();
        self.combine(part, &team, frame)
    }

    /// A task may share its private variables only with the threads and tasks inside it (§1.4.1), and compilers
    /// do give each team a copy of the target's. So no team may build on what another has written there.
    /// Plain accesses of that kind are races. This is for those that would be in order on mapped storage.
    pub(super) fn require_one_copy_for_all_teams(&self, object: ObjectId) -> Ran {
        let is_the_targets = self.memory.is_private(object) && object.0 < self.launch.objects_before_teams;
        require(!is_the_targets, Rule::PrivateAcrossTeams)
    }

    /// A false condition on `simd` only states a preference, so the lanes stay.
    fn lanes(&mut self, leaves: Leaves<'c, '_>, frame: &Frame, chunk: Option<Chunk<'c, '_>>) -> Ran {
        let part = &leaves.parts[0];
        self.condition(part, frame)?;
        if part.leaf == Leaf::Taskloop {
            self.launch.enter_task(self.memory.private_count());
            self.launch.group.get_or_insert(self.memory.forks.depth());
        }
        self.memory.forks.open(ForkKind::Team);
        self.divide(leaves, &vec![frame.clone(); self.members(SEVERAL)], chunk)?;
        self.memory.forks.close();
        Ok(())
    }

    /// Runs `run` for each member, as logical threads that are concurrent with all the team has done since its
    /// last barrier.
    pub(super) fn each_member<M, T>(
        &mut self,
        team: &[M],
        mut run: impl FnMut(&mut Self, &M) -> Ran<T>,
    ) -> Ran<Vec<T>> {
        let results = team.iter().map(|member| {
            self.next_member(team);
            self.joined(|machine| run(machine, member))
        });
        results.collect()
    }

    pub(super) fn next_member<M>(&mut self, team: &[M]) {
        if team.len() > 1 {
            self.memory.forks.next_logical_thread();
        }
    }

    /// A value that decides whether worksharing is reached, and so must be the same for every member.
    pub(super) fn uniform<T: PartialEq>(
        &mut self,
        team: &[Frame],
        value: impl FnMut(&mut Self, &Frame) -> Ran<T>,
    ) -> Ran<T> {
        let mut values = self.each_member(team, value)?;
        require(values.iter().all(|value| *value == values[0]), Rule::LaunchSizeDependence)?;
        Ok(values.swap_remove(0))
    }

    /// Takes the whole team from one collective construct to the next, so that all arrive together.
    pub(super) fn in_lockstep(&mut self, block: &'c [Stmt], team: &[Frame]) -> Ran {
        self.memory.effort.spend_on_reading(block)?;
        let case = self.case;
        let is_collective = |stmt: &Stmt| is_collective(case, stmt, &mut Vec::new());
        for run in block.chunk_by(|first, second| !is_collective(first) && !is_collective(second)) {
            match run {
                [only] if is_collective(only) => {
                    self.blaming(only, |machine| machine.together(only, team))?
                }
                _ => drop(self.each_member(team, |machine, frame| machine.block(run, frame))?),
            }
        }
        Ok(())
    }

    fn together(&mut self, stmt: &'c Stmt, team: &[Frame]) -> Ran {
        if let Stmt::Omp(construct) = stmt {
            self.memory.effort.spend_on_construct(construct, self.case.variables.len())?;
        }
        match stmt {
            Stmt::Call(call) => self.call_together(call, team),
            Stmt::Omp(nest) if nest.is_acc_loop() => self.loop_of_gangs(nest, team),
            Stmt::Omp(construct) => {
                self.each_member(team, |machine, frame| machine.assertions(construct, frame))?;
                let parts = &construct.parts(self.case);
                match construct.outermost() {
                    Leaf::Barrier => {}
                    Leaf::Scope => self.scope(Leaves { construct, parts }, team)?,
                    _ => self.divide(Leaves { construct, parts }, team, None)?,
                }
                if construct.ends_with_barrier() {
                    self.memory.forks.barrier();
                }
                Ok(())
            }
            Stmt::If { condition, then, otherwise } => {
                let holds = self.uniform(team, |machine, frame| machine.eval(condition, frame))? != 0;
                self.in_lockstep(if holds { then } else { otherwise }, team)
            }
            Stmt::Loop(nest) => {
                let trips = self.uniform(team, |machine, frame| machine.trips(nest, frame))?;
                self.repeat(trips, |machine| machine.in_lockstep(&nest.body, team))?;
                // C tests the bound once more, after the body's last barrier.
                self.uniform(team, |machine, frame| machine.eval(&nest.last, frame)).map(drop)
            }
            Stmt::Spelled(transparent) => self.in_lockstep(&transparent.body, team),
            Stmt::Assign { .. }
            | Stmt::Accumulate { .. }
            | Stmt::Object { .. }
            | Stmt::Probe(_)
            | Stmt::Observe(_) => {
                unreachable!("it holds no construct")
            }
        }
    }

    /// Every thread runs the block, with copies of its own.
    fn scope(&mut self, leaves: Leaves<'c, '_>, team: &[Frame]) -> Ran {
        let (part, privates) = (&leaves.parts[0], self.memory.private_count());
        let frames = self.each_member(team, |machine, frame| machine.privatise(part, frame))?;
        self.in_lockstep(&leaves.construct.body, &frames)?;
        self.next_member(team);
        self.combine(part, &frames, &team[0])?;
        self.memory.free_privates(privates);
        Ok(())
    }

    fn call_together(&mut self, call: &'c Call, team: &[Frame]) -> Ran {
        let id = self
            .uniform(team, |machine, frame| machine.callee(&call.callee, frame).map(|callee| callee.id()))?;
        let procedure = self.case.procedure(id).expect("it was found");
        self.in_procedure(|machine| {
            let activations =
                machine.each_member(team, |machine, frame| machine.activate(procedure, call, frame))?;
            let frames = Vec::from_iter(activations.iter().map(|activation| activation.frame.clone()));
            machine.in_lockstep(procedure.body(), &frames)?;
            machine.each_member(&activations, Self::deactivate).map(drop)
        })
    }
}

/// Whether the statement is, holds or calls a construct that binds to the team which runs it.
fn is_collective(case: &Case, stmt: &Stmt, seen: &mut Vec<ProcedureId>) -> bool {
    match stmt {
        Stmt::Omp(construct) if !construct.has_acc(AccKind::Seq) => construct.is_collective(),
        Stmt::Call(call) => case.candidates(&call.callee).into_iter().any(|callee| {
            let is_new = !seen.contains(&callee.id());
            seen.push(callee.id());
            is_new && callee.body().iter().any(|inner| is_collective(case, inner, seen))
        }),
        _ => stmt.blocks().into_iter().flatten().any(|inner| is_collective(case, inner, seen)),
    }
}
