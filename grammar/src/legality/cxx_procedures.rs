//! The ways in which C++ may write a procedure, but for what is particular to closures.

use super::{Checked, Checker, Restriction, require};
use crate::{
    Actual, ClauseKind, Dummy, Expr, Language, Leaf, Mention, Node, Passing, Procedure, Stmt, Storage,
    SyntaxForm, Type, UnaryOp, VarId, Version, mentions,
};

/// A procedure is at most one of these.
const KINDS: [SyntaxForm; 6] = [
    SyntaxForm::Lambda,
    SyntaxForm::FunctionObject,
    SyntaxForm::Method,
    SyntaxForm::StaticMethod,
    SyntaxForm::ReferenceVariables,
    SyntaxForm::FunctionInNamespace,
];

impl Checker<'_> {
    pub(super) fn cxx_procedure(&self, procedure: Procedure) -> Checked {
        let (case, signature) = (self.case, procedure.signature);
        require(
            signature.has_closure() || !signature.dummies.iter().any(|it| it.is_captured),
            Restriction::Closure,
        )?;
        if self.language != Language::Cxx {
            return Ok(());
        }
        let has_its_base = |syntax_form: &SyntaxForm| {
            syntax_form.refines().is_empty() || syntax_form.refines().iter().any(|&it| signature.has(it))
        };
        let kinds = KINDS.into_iter().filter(|&kind| signature.has(kind)).count();
        require(kinds <= 1 && signature.syntax_forms.iter().all(has_its_base), Restriction::SyntaxForm)?;
        require(self.is_plain_function(procedure) || self.may_be_unnamed(procedure), Restriction::Procedure)?;
        let may_pass = |it: &Dummy| self.may_pass_class(procedure.is_function(), it.variable, it.passing);
        require(signature.dummies.iter().all(may_pass), Restriction::Class)?;
        require(
            signature.dummies.iter().all(|dummy| self.is_used_as_declared(procedure, dummy)),
            Restriction::SyntaxForm,
        )?;
        require(!case.is_template(procedure) || self.may_be_template(procedure), Restriction::Template)?;
        let may_be_method = || signature.object().is_some_and(|this| self.may_be_method(procedure, this));
        require(!signature.has(SyntaxForm::Method) || may_be_method(), Restriction::Class)?;
        require(
            !signature.has(SyntaxForm::ConstexprFunction) || self.may_be_constexpr(procedure),
            Restriction::SyntaxForm,
        )?;
        let is_called_once = || case.call_count(procedure.id()) == 1 && !procedure.is_recursive();
        require(
            !(signature.is_inline() || signature.has(SyntaxForm::HostClosure)) || is_called_once(),
            Restriction::Closure,
        )?;
        // A variable that is declared in a region is private there, even if it is a reference.
        let has_clauses = |stmt: &Stmt| stmt.as_construct().is_some_and(|it| it.outermost() != Leaf::Atomic);
        let may_be_block = || {
            !procedure.is_function()
                && (procedure.construct.is_for_host() || !Stmt::any_in(procedure.body(), has_clauses))
        };
        require(!signature.has(SyntaxForm::ReferenceVariables) || may_be_block(), Restriction::Reference)?;
        if signature.has_closure() { self.closure(procedure) } else { Ok(()) }
    }

    pub(super) fn is_plain_function(&self, procedure: Procedure) -> bool {
        let is_other =
            |&kind: &SyntaxForm| kind != SyntaxForm::FunctionInNamespace && procedure.signature.has(kind);
        !KINDS.iter().any(is_other) && !self.case.is_template(procedure)
    }

    /// No directive can list it, no pointer can lead to it, and each of its instances would have its own static variables.
    fn may_be_unnamed(&self, procedure: Procedure) -> bool {
        let (case, signature, construct) = (self.case, procedure.signature, procedure.construct);
        let is_delimited = match construct.outermost() {
            Leaf::DeclareTarget => construct.clauses.is_empty() && case.version < Version::V5_2,
            leaf => leaf == Leaf::BeginDeclareTarget,
        };
        let may_be_declared = match construct.outermost() {
            // No call names the function that overrides, so nothing would bring it to the device.
            Leaf::Call => !signature.has(SyntaxForm::Virtual),
            Leaf::HostCall => true,
            _ if construct.acc_leaf().is_some() => super::openacc::may_precede(procedure),
            _ => is_delimited && !signature.is_inline() && !signature.has(SyntaxForm::Method),
        };
        may_be_declared
            && signature.directives.is_empty()
            && !construct.has(ClauseKind::Indirect)
            && !signature.has(SyntaxForm::External)
            && Stmt::locals_in(procedure.body()).into_iter().all(|id| case[id].storage != Storage::Saved)
    }

    /// A template's constant, a span and a structured binding are no variables of their types.
    fn is_used_as_declared(&self, procedure: Procedure, dummy: &Dummy) -> bool {
        let (case, id, body) = (self.case, dummy.variable, procedure.body());
        let is_handed_on = |stmt: &Stmt| match stmt {
            Stmt::Omp(_) => true,
            Stmt::Object { place, .. } => place.variable == id,
            _ => {
                let mut objects = stmt.as_call().into_iter().flat_map(|call| call.objects());
                objects.any(|item| item.place.variable == id)
                    || case.callees(stmt).iter().any(|it| it.signature.is_inline())
            }
        };
        if case[id].has(SyntaxForm::StdSpan) || case[id].has(SyntaxForm::StructuredBinding) {
            let is_named =
                procedure.construct.has(ClauseKind::Indirect) || !procedure.signature.directives.is_empty();
            return !Stmt::any_in(body, is_handed_on) && !is_named;
        }
        let mut is_only_read = true;
        if case[id].has(SyntaxForm::TemplateArgument) {
            mentions(body, &mut |named, how| is_only_read &= named != id || how == Mention::Read);
        }
        is_only_read
    }

    fn may_be_template(&self, procedure: Procedure) -> bool {
        let (case, signature) = (self.case, procedure.signature);
        let pairs = signature.dummies.iter().zip(case.first_actuals(procedure));
        let constants =
            Vec::from_iter(pairs.filter(|(it, _)| case[it.variable].has(SyntaxForm::TemplateArgument)));
        let takes_constants = match &constants[..] {
            [] => true,
            [(dummy, Actual::Value(value))] => {
                dummy.passing == Passing::Value
                    && value.as_constant().is_some()
                    && case.call_count(procedure.id()) == 1
                    && !procedure.is_recursive()
                    && !(signature.has_closure()
                        || signature.has(SyntaxForm::Method)
                        || signature.is_inline())
            }
            _ => false,
        };
        takes_constants && !signature.has(SyntaxForm::Virtual)
    }

    /// Its class declares it, and so must come after the other structures that it takes.
    fn may_be_method(&self, method: Procedure, this: VarId) -> bool {
        let (case, signature) = (self.case, method.signature);
        let Type::Structure(class) = case[this].ty else { return false };
        let passing = if method.is_function() { Passing::Value } else { Passing::LvalueReference };
        let is_other_operator = |other: Procedure| {
            other.id() != method.id()
                && other.signature.has(SyntaxForm::CallOperator)
                && other.signature.object().is_some_and(|it| case[it].ty == case[this].ty)
        };
        signature.dummies[0].passing == passing
            && !(method.is_function() && case.written_by(method.body()).contains(&this))
            && signature.dummies.iter().all(|it| case[it.variable].ty.structure().is_none_or(|id| id <= class))
            // Other files would see it declared, and not on the device.
            && (method.construct.is_for_host() || case.building.files.is_empty())
            && !(signature.has(SyntaxForm::CallOperator) && case.definitions().any(is_other_operator))
    }

    /// C++17 wants every variable of such a function initialised, and has few functions that it may call.
    fn may_be_constexpr(&self, function: Procedure) -> bool {
        let (case, signature) = (self.case, function.signature);
        let calls = |expr: &Expr| match expr.node {
            Node::Unary(UnaryOp::Abs, _) => case.building.syntax_forms.contains(&SyntaxForm::StdAlgorithm),
            Node::Unary(op, _) if op.rounds() => true,
            _ => matches!(expr.node, Node::Call(_)) || expr.scalar.is_complex(),
        };
        let is_expression = matches!(function.body(), [Stmt::Assign { place, value }]
            if Some(place.variable) == signature.result && !value.reads_variable(place.variable) && !value.any(calls));
        is_expression
            && signature.locals.is_empty()
            && signature.directives.is_empty()
            && case.globals_reached(function.body()).is_empty()
            && signature.dummies.iter().all(|dummy| case[dummy.variable].ty.is_scalar())
            && !(signature.has_closure() || signature.has(SyntaxForm::External))
    }

    /// Only a `std::array` or a capture by name copies an array.
    pub(super) fn may_copy_array(&self, procedure: Procedure, dummy: &Dummy) -> bool {
        let (case, id) = (self.case, dummy.variable);
        let is_array = self.language == Language::Cxx && case[id].ty.is_flat() && self.fits_a_stack(id);
        is_array
            && (case.is_std_array(id) || case.captured_by_name(procedure).iter().any(|(it, _)| *it == id))
    }
}
