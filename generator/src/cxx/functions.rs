//! Member functions, templates, reference variables, and the other ways to write a procedure that hold no closure.

use offuzz_grammar::{
    Actual, BuildOption, Case, Dummy, Expr, Form, Indirection, Passing, Procedure, ProcedureId, Role, Scalar,
    Stmt, SyntaxForm, Type, VarId,
};

use super::{Availability, is_called_once, make_unnamed};
use crate::choosing::Choosing;
use crate::config;
use crate::procedures::Side;
use crate::rewriter::Rewriter;

pub(crate) const PLAIN_FUNCTIONS: &[SyntaxForm] =
    &[SyntaxForm::StaticMethod, SyntaxForm::FunctionInNamespace, SyntaxForm::ConstexprFunction];

impl Rewriter<'_> {
    /// A procedure that gets a structure becomes a member of it.
    pub(crate) fn method(&mut self, case: &mut Case) -> Option<()> {
        (!case.structures.is_empty()).then_some(())?;
        let object = |case: &Case, it: Procedure| {
            let mut dummies = it.signature.dummies.iter().take(if it.is_function() { 1 } else { usize::MAX });
            dummies.position(|dummy| matches!(case[dummy.variable].ty.target(), Type::Structure(_)))
        };
        let wants_kernel =
            self.features.favours(Form::TargetInMethod) || self.features.favours(Form::ThisInClause);
        let side = if wants_kernel { Side::Host } else { self.either_side() };
        let id = self.plain_procedure(case, side, |case, it| object(case, it).is_some())?;
        let (nth, is_function) =
            case.procedure(id).and_then(|it| Some((object(case, it)?, it.is_function())))?;
        make_unnamed(case, id, Availability::Implicit);
        let signature = case.procedure_mut(id).0;
        signature.dummies[..=nth].rotate_right(1);
        signature.dummies[0].passing = if is_function { Passing::Value } else { Passing::LvalueReference };
        signature.syntax_forms.insert(SyntaxForm::Method);
        signature.syntax_forms.extend(self.detail(SyntaxForm::CallOperator));
        let this = signature.dummies[0].variable;
        case.variables[this.0].ty = case[this].ty.target().clone();
        case.variables[this.0].syntax_forms.extend(self.detail(SyntaxForm::ExplicitThis));
        edit_calls(case, id, |actuals| actuals[..=nth].rotate_right(1));
        if !is_function && self.uses(Form::CapturedThis, config::CXX_DETAIL) {
            let mut changed = case.clone();
            if self.capture_this(&mut changed, this).is_some() && changed.check(self.language).is_ok() {
                *case = changed;
            }
        }
        Some(())
    }

    pub(crate) fn reference_variables(&mut self, case: &mut Case) -> Option<()> {
        let (syntax_form, side) =
            (self.cxx_syntax_form(&[SyntaxForm::ReferenceVariables])?, self.either_side());
        let id =
            self.plain_procedure(case, side, |case, it| is_called_once(case, it) && !it.is_function())?;
        make_unnamed(case, id, Availability::Implicit);
        case.procedure_mut(id).0.syntax_forms.insert(syntax_form);
        if self.uses(SyntaxForm::Deduced, config::CXX_DETAIL) {
            self.deduce_types(case, id);
        }
        Some(())
    }

    /// The constructs in a template are checked and lowered again for each instance.
    pub(crate) fn template(&mut self, case: &mut Case) -> Option<()> {
        let members = case.definitions().filter(|it| {
            it.signature.has(SyntaxForm::Method) || it.signature.has(SyntaxForm::FunctionObject)
        });
        if let Some(member) =
            self.dice.any(&Vec::from_iter(members.map(Procedure::id))).filter(|_| self.dice.one_in(4))
        {
            return self.deduce_types(case, member);
        }
        let side = self.either_side();
        let id = self.plain_procedure(case, side, |_, _| true)?;
        make_unnamed(case, id, self.availability());
        let has_constant = self.uses(SyntaxForm::TemplateArgument, config::CXX_DETAIL)
            && self.take_constant(case, id).is_some();
        self.deduce_types(case, id).or(has_constant.then_some(()))
    }

    /// `None` if no parameter's type is deduced.
    pub(super) fn deduce_types(&mut self, case: &mut Case, id: ProcedureId) -> Option<()> {
        let signature = case.procedure(id)?.signature;
        let is_free = |it: &&Dummy| {
            !it.is_captured
                && signature.object() != Some(it.variable)
                && case[it.variable].syntax_forms.is_empty()
        };
        let mut deduced =
            Vec::from_iter(signature.dummies.iter().filter(is_free).map(|dummy| dummy.variable));
        deduced.retain(|_| !self.features.excludes(SyntaxForm::Deduced) && self.dice.chance(config::DEDUCED));
        deduced.iter().for_each(|id| _ = case.variables[id.0].syntax_forms.insert(SyntaxForm::Deduced));
        deduced.first().map(drop)
    }

    /// A literal of the subroutine becomes a parameter of its template.
    fn take_constant(&mut self, case: &mut Case, id: ProcedureId) -> Option<()> {
        let procedure = case.procedure(id).filter(|&it| is_called_once(case, it) && !it.is_function())?;
        let mut literals = Vec::new();
        procedure.stmt.walk(&mut |stmt| {
            literals.extend(
                stmt.expressions()
                    .into_iter()
                    .filter(|it| it.scalar == Scalar::I32 && it.as_constant().is_some()),
            )
        });
        let literal = self.dice.any(&literals)?.clone();
        let parameter = case.declare_another('n', Scalar::I32.into(), Role::Data);
        case.variables[parameter.0].syntax_forms.insert(SyntaxForm::TemplateArgument);
        let (signature, body) = case.procedure_mut(id);
        signature.dummies.push(Dummy::new(parameter, Passing::Value));
        let mut replace = |expr: &mut Expr| {
            if *expr == literal {
                *expr = Expr::load(Scalar::I32, parameter.into());
            }
        };
        body.iter_mut().for_each(|stmt| stmt.walk_mut(&mut |stmt| stmt.rewrite_exprs(&mut replace)));
        edit_calls(case, id, |actuals| actuals.push(Actual::Value(literal.clone())));
        Some(())
    }

    pub(crate) fn qualify_function(&mut self, case: &mut Case) -> Option<()> {
        let (syntax_form, availability) = (self.cxx_syntax_form(PLAIN_FUNCTIONS)?, self.availability());
        let suitable =
            case.definitions().filter(|it| it.is_function() || syntax_form != SyntaxForm::ConstexprFunction);
        let procedures = Vec::from_iter(suitable.map(Procedure::id));
        self.try_on(case, procedures, |case, id| {
            if syntax_form == SyntaxForm::StaticMethod {
                make_unnamed(case, id, availability);
            }
            case.procedure_mut(id).0.syntax_forms.insert(syntax_form);
        })
    }

    /// A procedure sees a structure through structured bindings, or an array through a span.
    pub(crate) fn view_argument(&mut self, case: &mut Case) -> Option<()> {
        let syntax_form = self.cxx_syntax_form(&[SyntaxForm::StructuredBinding, SyntaxForm::StdSpan])?;
        if syntax_form == SyntaxForm::StdSpan {
            self.plain_procedure(case, Side::Device, |_, _| true);
        }
        let suits = |&id: &VarId| match syntax_form {
            SyntaxForm::StdSpan => case[id].ty.dimensions().len() == 1,
            _ => matches!(case[id].ty, Type::Structure(_)),
        };
        let owned = case
            .definitions()
            .flat_map(|it| it.signature.dummies.iter().enumerate().map(move |(nth, _)| (it, nth)));
        let dummies = owned
            .filter(|(it, nth)| suits(&it.signature.dummies[*nth].variable))
            .map(|(it, nth)| (it.id(), nth));
        let dummies = Vec::from_iter(dummies);
        self.try_on(case, dummies, |case, (id, nth)| {
            let dummy = &mut case.procedure_mut(id).0.dummies[nth];
            let variable = dummy.variable;
            if syntax_form == SyntaxForm::StdSpan {
                dummy.passing = Passing::Value;
                case.variables[variable.0].ty =
                    case[variable].ty.target().clone().behind(Indirection::CPointer);
                case.building.options.insert(BuildOption::Cxx20);
            }
            case.variables[variable.0].syntax_forms.insert(syntax_form);
        })
    }

    pub(super) fn availability(&mut self) -> Availability {
        if self.dice.one_in(3) { Availability::Delimited } else { Availability::Implicit }
    }

    pub(super) fn detail(&mut self, syntax_form: SyntaxForm) -> Option<SyntaxForm> {
        self.uses(syntax_form, config::CXX_DETAIL).then_some(syntax_form)
    }
}

fn edit_calls(case: &mut Case, id: ProcedureId, change: impl Fn(&mut Vec<Actual>)) {
    case.walk_mut(&mut |stmt| match stmt {
        Stmt::Call(call) if call.callee == id.constant() => change(&mut call.actuals),
        _ => {}
    });
}
