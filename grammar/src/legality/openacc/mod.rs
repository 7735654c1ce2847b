//! OpenACC's restrictions. Where its text is unclear, or versions differ on what it means, the form is refused.

mod clauses;
mod compute;
mod loops;

use super::{Checked, Checker, Restriction, require};
use crate::openacc::{AccKind, AccLeaf};
use crate::{Construct, Indirection, Leaf, Model, Procedure, Role, Stmt, Storage, SyntaxForm, Version};

/// Whether a `routine` directive can stand before a procedure that has no plain name.
pub(super) fn may_precede(routine: Procedure) -> bool {
    let is_in_class =
        [SyntaxForm::FunctionObject, SyntaxForm::StaticMethod].iter().any(|&it| routine.signature.has(it));
    !routine.construct.has_acc(AccKind::Named) && !routine.signature.is_inline() && !is_in_class
}

impl<'a> Checker<'a> {
    pub(super) fn acc_construct(&self, construct: &Construct) -> Checked {
        let leaf = construct.acc_leaf().ok_or(Restriction::Directive)?;
        require(self.acc_nests(leaf, construct), Restriction::Nesting)?;
        self.acc_clauses(construct)?;
        let case = self.case;
        // No version says what a clause, or the lack of one, makes of `this` or of a capture.
        let is_member = |id| case.is_this(id) || case.dummy(id).is_some_and(|dummy| dummy.is_captured);
        let may_name_members =
            self.in_target() && construct.items().all(|item| !is_member(item.place.variable));
        require(may_name_members || !construct.named().into_iter().any(is_member), Restriction::Reference)?;
        if leaf.is_compute() {
            self.compute_construct(construct)?;
        }
        if construct.is_acc_loop() {
            self.acc_loop(construct)?;
        }
        match leaf {
            AccLeaf::Atomic => self.acc_atomic(construct),
            AccLeaf::Cache => self.cache(construct),
            _ => Ok(()),
        }
    }

    fn acc_nests(&self, leaf: AccLeaf, construct: &Construct) -> bool {
        let is_all_of = |block: &[Stmt]| matches!(block, [Stmt::Omp(only)] if std::ptr::eq(only, construct));
        match leaf {
            AccLeaf::Loop | AccLeaf::Cache | AccLeaf::Atomic => self.in_target(),
            AccLeaf::Declare => {
                self.constructs.last().is_some_and(|it| it.is_for_host() && is_all_of(&it.body))
            }
            _ => !self.in_target(),
        }
    }

    /// The variable must be aligned to its size (§2.12), which a complex one need not be.
    fn acc_atomic(&self, atomic: &Construct) -> Checked {
        let scalar = atomic.atomic().and_then(|(place, _)| self.case.scalar_of(place));
        require(scalar.is_some_and(|it| !it.is_complex()), Restriction::Block)?;
        self.block_form(atomic)
    }

    /// The data regions that the statement at hand can see, innermost first (§2.6.2).
    fn visible_regions(&self) -> impl Iterator<Item = &'a Construct> {
        self.constructs.iter().rev().copied().take_while(|outer| outer.signature.is_none())
    }

    /// What holds of a whole case, if it is one of OpenACC.
    pub(super) fn acc_features(&self) -> Checked {
        let (case, version) = (self.case, self.case.version);
        if case.model() != Model::OpenAcc {
            return Ok(());
        }
        let has_atoms = case.atoms(self.language).into_iter().all(|atom| self.has_atom(atom));
        require(has_atoms && case.mappers.is_empty(), Restriction::Unspecified)?;
        let locals = case.locals();
        for (id, variable) in case.ids().zip(&case.variables) {
            let is_declarable = match variable.storage {
                Storage::Local | Storage::To | Storage::Link | Storage::Constant | Storage::Enumerator => {
                    true
                }
                Storage::Sized => !locals.contains(&id),
                // `create` leaves the device's copy undefined.
                Storage::Declared | Storage::Common => variable.initial.is_empty(),
                _ => false,
            };
            // An implicit copy of a pointer to pointers, or a list item through one, is not described.
            let has_rows = variable.ty.picked().indirection() == Some(Indirection::CPointer);
            require(is_declarable && !has_rows && variable.role != Role::Mapped, Restriction::Unspecified)?;
        }
        // Nothing says that a device runs constructors or destructors.
        let are_plain = case
            .structures
            .iter()
            .all(|it| it.is_aggregate() && it.fields.iter().all(|it| it.initial.is_none()));
        require(are_plain, Restriction::Unspecified)?;
        for procedure in case.definitions() {
            let signature = procedure.signature;
            let is_sayable = match procedure.construct.leaves[..] {
                // Its body would see the data regions around its call.
                [Leaf::HostCall] => !signature.is_inline() && !signature.has_closure(),
                [Leaf::Call] if signature.is_inline() => true,
                [Leaf::Call] => version >= Version::Acc3_3,
                // Only 3.3 has the directive among a class's members, where other files would see it.
                _ if signature.has(SyntaxForm::Method) => {
                    version >= Version::Acc3_3 || !case.is_exported(procedure.id())
                }
                _ => true,
            };
            require(is_sayable && signature.directives.is_empty(), Restriction::Unspecified)?;
            self.routine_calls(procedure)?;
        }
        Ok(())
    }
}
