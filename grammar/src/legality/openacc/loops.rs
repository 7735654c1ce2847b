//! The levels of loops and routines (§2.9, §2.15.1), the reductions that span loops (§2.9.11), and `cache` (§2.10).

use crate::legality::{Checked, Checker, Restriction, require};
use crate::openacc::{AccKind, AccLeaf, LEVELS, Partition};
use crate::{
    BinaryOp, Clause, Construct, Expr, Language, Leaf, Node, Procedure, Role, Stmt, Storage, Subject,
    SyntaxForm, VarId, Version,
};

/// What the constructs and the calls around a statement leave to it.
struct Mode {
    /// The coarsest level that a loop may still take.
    free_level: usize,
    /// Whether an independent loop is around it.
    is_partitioned: bool,
    /// Whether several gangs may all run it.
    is_redundant: bool,
}

impl<'a> Checker<'a> {
    /// `own` is the statement itself, if that is a combined construct.
    fn mode(&self, own: Option<&Construct>) -> Mode {
        let (mut free_level, mut is_partitioned, mut has_gangs, mut compute) = (0, false, false, None);
        for outer in &self.constructs {
            if outer.outermost() == Leaf::Target {
                (has_gangs, compute) = (!outer.has_one_gang(), outer.acc_leaf());
            }
            if outer.is_acc_loop() {
                free_level = outer.levels().last().map_or(free_level, |finest| finest + 1);
                is_partitioned |= outer.partition(compute) == Partition::Independent;
            } else if outer.signature.is_some() && !outer.is_for_host() {
                (free_level, compute) = (free_level.max(outer.levels().next().unwrap_or(LEVELS.len())), None);
            }
        }
        has_gangs |= own.is_some_and(|it| it.outermost() == Leaf::Target && !it.has_one_gang());
        Mode {
            free_level: free_level.max(is_partitioned.into()),
            is_partitioned,
            is_redundant: has_gangs && !is_partitioned,
        }
    }

    pub(super) fn acc_loop(&self, nest: &Construct) -> Checked {
        let case = self.case;
        require(nest.is_rectangular(), Restriction::LoopForm)?;
        self.associated_loops(nest)?;
        require(nest.loops().all(|it| case[it.variable].role == Role::Counter), Restriction::Role)?;
        let (mode, compute) = (self.mode(Some(nest)), self.own_compute(nest));
        let partition = nest.partition(compute.and_then(Construct::acc_leaf));
        let is_bare = nest.levels().next().is_none() && partition != Partition::Sequential;
        // Every implementation gives a bare loop to the gangs. Only from 3.1 is that so for one with a finer level.
        let implies_gang = compute.is_some() && (is_bare || case.version >= Version::Acc3_1);
        let is_clear = match partition {
            _ if is_bare && compute.is_none() => {
                (1..LEVELS.len()).contains(&mode.free_level) && !mode.is_redundant
            }
            Partition::Independent if mode.is_redundant => nest.has_acc(AccKind::Gang) || implies_gang,
            // Whether gangs divide it would decide how often it runs.
            Partition::Automatic => !mode.is_redundant,
            _ => true,
        };
        let is_in_routine = compute.is_some() || self.procedure().is_some_and(|it| it.acc_leaf().is_some());
        require(
            is_clear && is_in_routine && nest.levels().all(|level| level >= mode.free_level),
            Restriction::Level,
        )?;
        // In a routine, the variable of a plain Fortran loop is one for all threads (§2.6.1).
        let shares_counter = self.language == Language::Fortran
            && compute.is_none()
            && partition != Partition::Sequential
            && has_plain_loop(nest.inner_body());
        require(!shares_counter, Restriction::SharedCounter)?;

        let may_be_gangs = !mode.is_partitioned
            && (nest.has_acc(AccKind::Gang)
                || partition == Partition::Independent && (is_bare || mode.is_redundant));
        let has_copies = |it: &Construct| it.is_acc_loop() && !it.loop_part(Leaf::Loop).privates.is_empty();
        require(!(may_be_gangs && self.constructs.iter().any(|it| has_copies(it))), Restriction::Level)?;
        self.spanning_reductions(nest, compute, may_be_gangs)
    }

    fn spanning_reductions(
        &self,
        nest: &Construct,
        compute: Option<&Construct>,
        may_be_gangs: bool,
    ) -> Checked {
        let outer = self.visible_regions().find(|it| it.is_acc_loop());
        let operator =
            |it: &Construct, id| it.listing(AccKind::Reduction.into(), id).and_then(|it| it.operator());
        let is_declared_in = |it: &Construct, id: VarId| Stmt::locals_in(&it.body).contains(&id);
        let reductions =
            compute.into_iter().flat_map(Construct::gang_clauses).filter(|it| it.operator().is_some());
        let mut spanning = reductions.flat_map(Clause::listed).filter(|id| nest.named().contains(id));
        require(spanning.all(|id| outer.is_none_or(|it| it.shares(id))), Restriction::NestedReduction)?;
        for (_, id) in nest.loop_part(Leaf::Loop).privates.into_iter().filter(|(it, _)| it.writes_back()) {
            let is_passed_on = match (outer, compute) {
                (Some(outer), _)
                    if outer.has_acc(AccKind::Firstprivate)
                        && outer.listing(AccKind::Firstprivate.into(), id).is_some() =>
                {
                    false
                }
                (Some(outer), _) => outer.shares(id) || is_declared_in(outer, id),
                // What each gang has summed up for itself depends on the schedule.
                (None, Some(compute)) if may_be_gangs => {
                    let has_own = compute.gang_clauses().any(|it| it.lists(id) && it.operator().is_none());
                    !has_own && !is_declared_in(compute, id)
                }
                (None, Some(_)) => true,
                (None, None) => !may_be_gangs && self.case.dummy(id).is_none(),
            };
            let owner = self.visible_regions().find(|it| it.shares(id));
            let is_alike =
                owner.and_then(|it| operator(it, id)).is_none_or(|op| Some(op) == operator(nest, id));
            require(
                is_passed_on && is_alike && self.is_kept_from_loops(nest, id),
                Restriction::NestedReduction,
            )?;
        }
        Ok(())
    }

    /// Whether each loop in this one that names the variable has a copy of it, and no routine with loops gets it.
    fn is_kept_from_loops(&self, nest: &Construct, variable: VarId) -> bool {
        fn is_kept(checker: &Checker, block: &[Stmt], variable: VarId) -> bool {
            let has_loops = |it: Procedure| checker.case.reaches(it.body(), |stmt| stmt.is(Leaf::Loop));
            block.iter().all(|stmt| match stmt {
                Stmt::Omp(inner) if inner.is_acc_loop() => {
                    inner.shares(variable) || !inner.named().contains(&variable)
                }
                Stmt::Call(call) if call.objects().any(|item| item.place.variable == variable) => {
                    !checker.case.callees(stmt).into_iter().any(has_loops)
                }
                _ => stmt.blocks().into_iter().all(|inner| is_kept(checker, inner, variable)),
            })
        }
        is_kept(self, &nest.body, variable)
    }

    pub(in crate::legality) fn acc_call_site(&self, callee: Procedure) -> Checked {
        let (mode, routine) = (self.mode(None), callee.construct);
        require(!routine.is_for_host() && self.outer() != Some(Leaf::Atomic), Restriction::Nesting)?;
        let Some(level) = routine.levels().next() else { return Ok(()) };
        // A compiler may give a loop with no level any that is free, and `kernels` may do so with a plain loop too.
        let is_open =
            |it: &&Construct| it.is_acc_loop() && it.levels().next().is_none() && !it.has_acc(AccKind::Seq);
        let is_in_kernels = self.target().is_some_and(|it| it.acc_leaf() == Some(AccLeaf::Kernels));
        let is_clear = !self.constructs.iter().any(is_open) && (!is_in_kernels || mode.is_partitioned);
        require(level >= mode.free_level && is_clear && !callee.is_recursive(), Restriction::Level)
    }

    /// A routine is compiled for the device even if only the host calls it.
    pub(super) fn routine_calls(&self, routine: Procedure) -> Checked {
        let (case, level_of) = (self.case, |it: &Construct| it.levels().next().unwrap_or(LEVELS.len()));
        if routine.construct.is_for_host() {
            return Ok(());
        }
        let is_in_a_kernel = |callee: &Construct| {
            let is_callee = |stmt: &Stmt| stmt.as_construct().is_some_and(|it| std::ptr::eq(it, callee));
            case.constructs()
                .any(|(_, it)| it.outermost() == Leaf::Target && case.reaches(&it.body, is_callee))
        };
        let is_barred = |stmt: &Stmt| {
            stmt.as_construct().filter(|it| it.signature.is_some()).is_some_and(|callee| {
                let lacks_directive = routine.construct.acc_leaf().is_some() && callee.acc_leaf().is_none();
                level_of(callee) < level_of(routine.construct) || lacks_directive && !is_in_a_kernel(callee)
            })
        };
        // A linked variable exists on the device only for a kernel that lists it (§2.15.2).
        let is_linked = |id: VarId| case[id].storage == Storage::Link;
        let has_link = case.globals_reached(routine.body()).into_iter().any(is_linked);
        require(!has_link || is_in_a_kernel(routine.construct), Restriction::Storage)?;
        let has_level = routine.construct.levels().next().is_some();
        require(!has_level || !routine.is_function(), Restriction::Level)?;
        require(!case.reaches(routine.body(), is_barred), Restriction::Level)
    }

    pub(super) fn cache(&self, cache: &Construct) -> Checked {
        let is_all_of =
            |nest: &crate::Loop| matches!(&nest.body[..], [Stmt::Omp(only)] if std::ptr::eq(only, cache));
        let parent = self.constructs.last().filter(|parent| parent.is_acc_loop());
        let nest = parent.and_then(|parent| parent.loops().last()).filter(|nest| is_all_of(nest));
        require(nest.is_some() && !self.mode(None).is_redundant, Restriction::Nesting)?;
        let is_counter =
            |expr: &Expr| expr.place().is_some_and(|it| self.case[it.variable].role == Role::Counter);
        let is_start = |shift: &Expr| match &shift.node {
            Node::Binary(BinaryOp::Add | BinaryOp::Subtract, sides) => {
                is_counter(&sides[0]) && sides[1].as_constant().is_some()
            }
            _ => is_counter(shift),
        };
        let mut triplets = cache.items().flat_map(|item| &item.section);
        let is_simple = triplets.all(|it| it.count.as_constant().is_some() && it.shift.iter().all(is_start));
        require(is_simple, Restriction::Section)
    }
}

/// Whether the block has a loop with a variable of its own and no directive.
fn has_plain_loop(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match stmt {
        Stmt::Loop(_) => true,
        Stmt::Omp(inner) => has_plain_loop(inner.inner_body()),
        // A constructor's implied loop and `do concurrent` scope their own.
        Stmt::Spelled(spelled) if spelled.syntax_form.subject() == Subject::Array => {
            spelled.syntax_form == SyntaxForm::DoConcurrent
        }
        _ => stmt.blocks().into_iter().any(has_plain_loop),
    })
}
