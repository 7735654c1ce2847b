//! Lambdas and function objects: what they may capture, and where they may be made (6.0 §7.9.6, §15.8).

use super::{Checked, Checker, Restriction, require};
use crate::{
    Actual, ClauseKind as Kind, Construct, Dummy, Keyword, Leaf, Passing, Procedure, Role, Stmt, SyntaxForm,
    VarId, Version, mentions,
};

impl Checker<'_> {
    pub(super) fn closure(&self, procedure: Procedure) -> Checked {
        use SyntaxForm::*;
        let (case, signature) = (self.case, procedure.signature);
        let captured = Vec::from_iter(signature.dummies.iter().filter(|dummy| dummy.is_captured));
        let count = |syntax_forms: &[SyntaxForm]| {
            syntax_forms.iter().filter(|&&syntax_form| signature.has(syntax_form)).count()
        };
        let is_member =
            |it: &&Dummy| it.passing.keeps_type() && !case.holds_procedures(&case[it.variable].ty);
        let is_formed = captured.iter().all(is_member)
            && count(&[Virtual, InConstructor, InDestructor, HostClosure]) <= 1
            && count(&[ObjectOnHeap, HostClosure, NamedClosure]) <= 1
            && count(&[MappedClosure, FirstprivateClosure]) <= 1
            // Only the host is sure to have `operator new`.
            && (!signature.has(ObjectOnHeap) || procedure.construct.is_for_host())
            && (!signature.has(InConstructor) || captured.is_empty())
            && (!signature.has(InDestructor) || captured.len() == signature.dummies.len())
            && (!procedure.is_function()
                || count(&[Virtual, InConstructor, InDestructor, HostClosure, ObjectOnHeap, NamedClosure])
                    == 0);
        require(is_formed, Restriction::Closure)?;
        // A function object's members are those of `this`. What a clause does to a lambda's capture is clear only for a map.
        let is_captured = |id: VarId| captured.iter().any(|dummy| dummy.variable == id);
        let is_unclear = |construct: &Construct| {
            let copies_unasked =
                construct.has(Kind::Default) || construct.has(Kind::Defaultmap) || construct.makes_tasks();
            let mut clauses = construct.clauses.iter().filter(|clause| clause.transfers().is_empty());
            construct.named().into_iter().any(is_captured)
                && (signature.has(FunctionObject) && construct.outermost() != Leaf::Atomic
                    || copies_unasked
                    || clauses.any(|clause| clause.listed().any(is_captured)))
        };
        let has_unclear = Stmt::any_in(procedure.body(), |stmt| stmt.as_construct().is_some_and(is_unclear));
        let names_member = |stmt: &Stmt| {
            stmt.as_construct()
                .is_some_and(|it| captured.iter().any(|dummy| self.maps_closure_member(it, dummy)))
        };
        require(!has_unclear && !Stmt::any_in(procedure.body(), names_member), Restriction::Closure)
    }

    /// A lambda's copy is a member of its closure, which a kernel may map as it maps `*this`. The object of a method around
    /// the lambda is yet another `this`.
    fn maps_closure_member(&self, construct: &Construct, capture: &Dummy) -> bool {
        let (case, id, is_kernel) = (self.case, capture.variable, construct.outermost() == Leaf::Target);
        if case.stands_for_this(id) {
            return is_kernel && construct.named().contains(&id)
                || construct.clauses.iter().any(|it| it.lists(id));
        }
        let is_listed = construct.clauses.iter().any(|it| it.lists(id));
        !case.shares_storage(capture)
            && (is_listed || is_kernel && case.written_by(&construct.body).contains(&id))
    }

    pub(super) fn uses_of_closures(&self, stmt: &Stmt) -> Checked {
        for callee in self.case.callees(stmt) {
            let is_written_in =
                |it: &&&Construct| it.signature.as_ref().is_none_or(|signature| signature.is_inline());
            // The body of a lambda is in the constructs around it, and so are the globals that it names.
            let names_globals = || !self.case.globals_reached(callee.body()).is_empty();
            let is_placed =
                self.constructs.iter().rev().take_while(is_written_in).all(|outer| match outer.outermost() {
                    Leaf::Dispatch => self.is_plain_function(callee),
                    _ if !callee.signature.is_inline() => true,
                    // `atomic compare` has its expression twice.
                    Leaf::Atomic => false,
                    _ => !(outer.has(Kind::Default) || outer.has(Kind::Defaultmap)) || !names_globals(),
                });
            // Between a pair of `declare target` directives, a lambda may capture only what a directive lists (6.0 §9.9.2).
            let is_delimited = self.constructs.iter().rfind(|it| !is_written_in(it)).is_some_and(|it| {
                it.outermost() == Leaf::BeginDeclareTarget
                    || it.outermost() == Leaf::DeclareTarget
                        && it.clauses.is_empty()
                        && self.case.version < Version::V5_2
            });
            let captures = callee.signature.has(SyntaxForm::Lambda)
                && callee.signature.dummies.iter().any(|it| it.is_captured);
            require(is_placed && !(is_delimited && captures), Restriction::Closure)?;
            if callee.signature.has(SyntaxForm::HostClosure) {
                self.host_closure(callee, stmt)?;
            }
        }
        Ok(())
    }

    fn host_closure(&self, closure: Procedure, call: &Stmt) -> Checked {
        let (case, signature) = (self.case, closure.signature);
        let target = self.target().ok_or(Restriction::Closure)?;
        let mut around = self.constructs.iter().skip_while(|&&it| !std::ptr::eq(it, target));
        let would_list_it = |it: &&Construct| {
            it.signature.is_some()
                || [Kind::Default, Kind::Defaultmap, Kind::When].iter().any(|&kind| it.has(kind))
        };
        // All threads share the one closure, which ends with the construct's statement.
        require(
            !around.any(would_list_it) && !target.is_deferred() && !case.is_mutable(closure),
            Restriction::Closure,
        )?;
        let actuals = &call.as_call().ok_or(Restriction::Closure)?.actuals;
        for (dummy, actual) in signature.dummies.iter().zip(actuals).filter(|(dummy, _)| dummy.is_captured) {
            require(self.may_capture_on_host(target, dummy, actual), Restriction::Closure)?;
            // Only a lambda's closure that is mapped has its pointers and references attached.
            let is_attached =
                signature.has(SyntaxForm::Lambda) && !signature.has(SyntaxForm::FirstprivateClosure);
            require(is_attached || !case.shares_storage(dummy), Restriction::Closure)?;
        }
        require(
            !signature.has(SyntaxForm::Forall) || self.may_leave_for_template(target),
            Restriction::Closure,
        )
    }

    /// The construct may name the variable in no other place, so that only the capture says what it stands for.
    fn may_capture_on_host(&self, target: &Construct, dummy: &Dummy, actual: &Actual) -> bool {
        let case = self.case;
        let Some(source) = actual.whole_variable() else { return false };
        let mut count = 0;
        mentions(&[Stmt::Omp(target.clone())], &mut |id, _| count += usize::from(id == source));
        let is_pointer = dummy.passing == Passing::Value && case.shares_storage(dummy);
        count == 1
            && case[source].storage.is_local()
            && !case.has_default_mapper(&case[source].ty)
            && (is_pointer || case[source].ty == case[dummy.variable].ty)
    }

    /// Whether the construct means the same in a function of its own that gets all else it names as arguments.
    fn may_leave_for_template(&self, target: &Construct) -> bool {
        let (case, captures) = (self.case, self.case.host_captures(target));
        let needs_scope = |it: &Construct| {
            [
                Kind::Depend,
                Kind::UsesAllocators,
                Kind::Allocate,
                Kind::InReduction,
                Kind::HasDeviceAddr,
                Kind::Linear,
            ]
            .into_iter()
            .any(|kind| it.has(kind))
                || it.says(Kind::Lastprivate, Keyword::Conditional)
        };
        let (mut calls, mut is_movable) = (0, true);
        Stmt::Omp(target.clone()).walk(&mut |stmt| {
            calls += case.callees(stmt).len();
            is_movable &= !stmt.as_construct().is_some_and(needs_scope)
                && stmt.as_loop().is_none_or(|nest| case[nest.variable].role == Role::Counter);
        });
        let may_be_passed = |id: VarId| {
            let is_plain = case[id].storage.is_local()
                && case[id].syntax_forms.is_empty()
                && case
                    .dummy(id)
                    .is_none_or(|it| !it.is_captured && !case.is_this(id) && !case.is_std_array(id))
                && !self.is_passed_by_address(id);
            is_plain || case[id].storage.is_global() || captures.iter().any(|capture| capture.source == id)
        };
        calls == 1 && is_movable && target.named().into_iter().all(may_be_passed)
    }
}
