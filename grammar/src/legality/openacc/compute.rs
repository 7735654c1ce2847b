//! What a compute construct may take in unasked (§2.6.2), and where it may use a reduction's result (§2.9.11).

use crate::legality::{Checked, Checker, Restriction, require};
use crate::openacc::{AccKind, AccLeaf, Partition};
use crate::{
    Case, Clause, Construct, Indirection, Intent, Keyword, Leaf, Mention, Stmt, Storage, SyntaxForm, VarId,
    Version,
};

impl Checker<'_> {
    pub(super) fn compute_construct(&self, compute: &Construct) -> Checked {
        let (case, is_kernels) = (self.case, compute.acc_leaf() == Some(AccLeaf::Kernels));
        let default = compute.visible_default(self.visible_regions());
        let is_visible = |id| {
            compute.data_item(id).is_some() || self.visible_regions().any(|it| it.data_item(id).is_some())
        };
        let in_parts = compute.named().into_iter().filter(|&id| compute.maps(id));
        for variable in compute.implicit(case).into_iter().chain(in_parts) {
            if !is_visible(variable) && !case[variable].storage.is_always_present() {
                require(default != Some(Keyword::None), Restriction::Unlisted)?;
                require(self.has_clear_attribute(compute, variable), Restriction::Storage)?;
            }
        }
        // No clause can list the counter of a loop on the host, and `kernels` copies it back.
        let may_read_counters = default != Some(Keyword::None) && !(is_kernels && compute.is_deferred());
        require(may_read_counters || case.outer_counters(compute).is_empty(), Restriction::Unlisted)?;

        // Only from 2.7 does a reduction imply a copy. One on an inner loop never does for a scalar, but in `kernels`.
        let implies_copy = |id| match compute.shares(id) {
            true => case.version >= Version::Acc2_7,
            false => !compute.copies_scalar_in(case, id),
        };
        let own = compute.gang_clauses().filter(|clause| clause.operator().is_some());
        let shared = compute.shared_reductions();
        for id in own.flat_map(Clause::listed).chain(shared.iter().map(|(_, item)| item.place.variable)) {
            let is_listed = compute.data_item(id).is_some() || !compute.shares(id) && is_visible(id);
            require(is_listed || implies_copy(id), Restriction::Unlisted)?;
        }
        for (clause, item) in &shared {
            let variable = item.place.variable;
            let mut others = shared.iter().filter(|(_, other)| other.place.variable == variable);
            let is_alike =
                others.all(|(other, listed)| (other.operator(), listed) == (clause.operator(), item));
            let is_hidden = compute.is_acc_loop() && compute.shares(variable)
                || is_only_in_its_loops(&compute.body, variable);
            require(is_alike && is_hidden, Restriction::NestedReduction)?;
        }
        // It is not said which gangs of which kernel share such a variable, or run such a loop.
        let is_unclear = match is_kernels {
            true => SyntaxForm::Block,
            false => SyntaxForm::DoConcurrent,
        };
        let is_spelled = |stmt: &Stmt| matches!(stmt, Stmt::Spelled(it) if it.syntax_form == is_unclear);
        let is_clear =
            compute.acc_leaf() == Some(AccLeaf::Serial) || !case.reaches(&compute.body, is_spelled);
        require(is_clear, Restriction::Unspecified)?;
        let keeps_order = || keeps_order(case, compute.inner_body(), compute.is_acc_loop());
        require(!is_kernels || keeps_order(), Restriction::Level)
    }

    /// By the letter a C pointer is a scalar, which no compiler takes it for. Before 3.1 it is unclear what a Fortran
    /// scalar is that is a string, a pointer or allocatable.
    fn has_clear_attribute(&self, compute: &Construct, variable: VarId) -> bool {
        let (case, ty) = (self.case, &self.case[variable].ty);
        let is_doubtful = ty.indirection() == Some(Indirection::CPointer)
            || ty.target().is_scalar() && case.category(variable) != Keyword::Scalar;
        let is_read_only = case.dummy(variable).is_some_and(|dummy| dummy.intent == Some(Intent::In));
        !is_doubtful
            && case[variable].storage != Storage::Link
            && self.may_take_unasked(compute, variable)
            && (!is_read_only || compute.copies_scalar_in(case, variable))
    }

    /// The compute construct that holds this one in the same procedure, or is this one.
    pub(super) fn own_compute<'s>(&'s self, construct: &'s Construct) -> Option<&'s Construct> {
        let mut around = [construct].into_iter().chain(self.visible_regions());
        around.find(|it| it.acc_leaf().is_some_and(AccLeaf::is_compute))
    }
}

/// `kernels` orders only its loop nests, so gangs do not wait for each other inside one (§2.5.3). And it may run a
/// plain loop at once whose only dependences are atomic (§2.9.6).
fn keeps_order(case: &Case, block: &[Stmt], is_in_loop: bool) -> bool {
    block.iter().all(|stmt| match stmt {
        Stmt::Omp(nest) if nest.is_acc_loop() => {
            let may_be_gangs = nest.levels().next().is_none_or(|level| level == 0)
                && nest.partition(Some(AccLeaf::Kernels)) == Partition::Independent;
            !(is_in_loop && may_be_gangs) && keeps_order(case, nest.inner_body(), true)
        }
        Stmt::Loop(nest) => {
            !case.reaches(&nest.body, |it| it.is(Leaf::Atomic)) && keeps_order(case, &nest.body, true)
        }
        _ => stmt.blocks().into_iter().all(|inner| keeps_order(case, inner, is_in_loop)),
    })
}

/// Whether the block names the variable only inside loops that have a copy of it.
fn is_only_in_its_loops(block: &[Stmt], variable: VarId) -> bool {
    block.iter().all(|stmt| {
        let mut is_named = false;
        stmt.own_mentions(&mut |id, _: Mention| is_named |= id == variable);
        let has_copy =
            |it: &Construct| it.is_acc_loop() && it.shares(variable) && !it.has_acc(AccKind::Firstprivate);
        stmt.as_construct().is_some_and(has_copy)
            || !is_named && stmt.blocks().into_iter().all(|inner| is_only_in_its_loops(inner, variable))
    })
}
