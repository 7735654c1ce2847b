//! Moves expressions into functions, and calls those from further places.

use offuzz_grammar::{
    BinaryOp, Case, Expr, Form, Intent, Language, Node, Passing, ProcedureId, Role, Scalar, Stmt, SyntaxForm,
    UnaryOp, Version,
};

use crate::choosing::Choosing;
use crate::config;
use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    /// Some part of a stored value becomes a function's result.
    pub(crate) fn function(&mut self, case: &mut Case) -> Option<()> {
        let number = self.any_on_device(case, |stmt| stmt.as_store().is_some())?;
        let store = case.statements()[number];
        let operations = store.expressions().into_iter().enumerate();
        let operations =
            operations.filter(|(_, expr)| !matches!(expr.node, Node::Constant(_) | Node::Load(_)));
        let index = self.dice.weighted(&Vec::from_iter(
            operations.map(|(nth, expr)| (nth, expr.children().len().pow(2) as u32)),
        ))?;
        let value = store.expressions()[index].clone();
        let is_stored = store.as_store().is_some_and(|(_, stored)| *stored == value);

        let (directive, as_structure) =
            (self.device_directive(false)?, self.uses(Form::StructByValue, config::PROCEDURE_FORM));
        let mut call = case.outline_expression(directive, value, as_structure);
        let Node::Call(operands) = &mut call.node else { return None };
        let id = operands[0].as_procedure()?;
        if self.uses(Form::ProcedureLocal, config::FUNCTION_LOCAL) {
            self.through_local(case, id);
        }
        if self.uses(Form::Recursion, config::PROCEDURE_FORM) {
            operands.insert(1, case.make_recursive(id, self.dice.between(1..=config::DEEPEST_RECURSION))?);
            // Another value might not do as a subscript.
            if is_stored {
                self.add_at_each_level(case, id);
            }
        }
        self.declare_function(case, id);
        case.edit(number, |stmt| *stmt.expression_mut(index).expect("it is one of its expressions") = call);
        Some(())
    }

    pub(super) fn declare_function(&mut self, case: &mut Case, id: ProcedureId) {
        let kinds = [SyntaxForm::Pure, SyntaxForm::Elemental, SyntaxForm::Generic, SyntaxForm::Internal];
        let kind =
            self.dice.weighted(&kinds.map(|syntax_form| (syntax_form, self.features.weight(syntax_form))));
        let syntax_forms = kind
            .map(|syntax_form| (syntax_form, config::KIND_OF_FUNCTION))
            .into_iter()
            .chain([(SyntaxForm::External, config::EXTERNAL)]);
        let syntax_forms =
            Vec::from_iter(syntax_forms.filter(|&(syntax_form, percent)| self.uses(syntax_form, percent)));
        let (version, signature) = (case.version, case.procedure_mut(id).0);
        signature.syntax_forms.extend(syntax_forms.into_iter().map(|(syntax_form, _)| syntax_form));
        let is_pure = signature.has(SyntaxForm::Pure) || signature.has(SyntaxForm::Elemental);
        for dummy in &mut signature.dummies {
            if self.language == Language::Fortran && !self.dice.chance(config::BY_VALUE) {
                (dummy.passing, dummy.intent) = (Passing::Reference, Some(Intent::In));
            } else if self.language == Language::Fortran
                && (is_pure && version == Version::V4_5 || self.dice.flip())
            {
                dummy.intent = Some(Intent::In);
            }
        }
    }

    /// The function works out a part of its result first.
    fn through_local(&mut self, case: &mut Case, id: ProcedureId) -> Option<()> {
        let mut store = case.procedure_mut(id).1.pop()?;
        let operations =
            store.expressions().into_iter().enumerate().skip(1).filter(|(_, it)| it.children().len() > 1);
        let part = self
            .dice
            .any(&Vec::from_iter(operations.map(|(nth, _)| nth)))
            .and_then(|nth| store.expression_mut(nth));
        if let Some(part) = part {
            let local = case.declare_another('t', part.scalar.into(), Role::Data);
            let value = std::mem::replace(part, Expr::load(part.scalar, local.into()));
            let (signature, body) = case.procedure_mut(id);
            signature.locals.push(local);
            body.push(Stmt::Assign { place: local.into(), value });
        }
        case.procedure_mut(id).1.push(store);
        Some(())
    }

    /// Each level of a recursion does something with the result of the next, so that it cannot become a loop.
    fn add_at_each_level(&mut self, case: &mut Case, id: ProcedureId) -> Option<()> {
        let depth = Expr::load(Scalar::I32, case.procedure(id)?.signature.dummies[0].variable.into());
        let Stmt::If { then, .. } = &mut case.procedure_mut(id).1[0] else { return None };
        let Stmt::Assign { value, .. } = &mut then[0] else { return None };
        *value = self.combined(value.clone(), depth);
        Some(())
    }

    /// `value` changed by a small integer.
    pub(crate) fn combined(&mut self, value: Expr, integer: Expr) -> Expr {
        match value.scalar {
            Scalar::Bool if integer.as_constant().is_some() => Expr::unary(UnaryOp::Not, value),
            Scalar::Bool => Expr::binary(BinaryOp::Neqv, value, integer.with(BinaryOp::Greater, 1)),
            scalar => {
                let constant = integer.as_constant().map(|it| Expr::constant(scalar, it * scalar.one()));
                Expr::binary(
                    self.dice.pick(&[BinaryOp::Add, BinaryOp::Subtract]),
                    value,
                    constant.unwrap_or(integer.to(scalar)),
                )
            }
        }
    }

    /// A stored value goes through a function that there is already, on the device or on the host.
    pub(crate) fn reuse_function(&mut self, case: &mut Case) -> Option<()> {
        let function = self
            .dice
            .any(&Vec::from_iter(case.definitions().filter(|it| it.is_function() && !it.is_recursive())))?;
        let (id, scalar) = (function.id(), case[function.signature.result?].ty.element());
        let wanted = Vec::from_iter(
            function.signature.dummies.iter().flat_map(|it| case.scalars_of(it.variable)).map(|it| it.scalar),
        );
        let converts = |from: Scalar, to: Scalar| from == to || from.is_numeric() && to.is_numeric();
        let suits = |stmt: &Stmt| matches!(stmt, Stmt::Assign { value, .. } if value.as_constant().is_none() && converts(scalar, value.scalar));
        let in_body = case.statements().into_iter().take(case.body.iter().map(Stmt::size).sum());
        let anywhere =
            Vec::from_iter(in_body.enumerate().filter(|(_, stmt)| suits(stmt)).map(|(number, _)| number));
        let number =
            if self.dice.one_in(5) { self.dice.any(&anywhere)? } else { self.any_on_device(case, suits)? };
        case.edit(number, |stmt| {
            let Stmt::Assign { value, .. } = stmt else { return };
            let mut old = Some(value.clone());
            let arguments =
                wanted.iter().map(|&wanted| match old.take_if(|old| converts(old.scalar, wanted)) {
                    Some(old) => old.to(wanted),
                    None => Expr::constant(
                        wanted,
                        if wanted.is_numeric() { self.dice.between(1..=4) * wanted.one() } else { 1 },
                    ),
                });
            let call = Expr::call(scalar, id.constant(), Vec::from_iter(arguments));
            // An old value that it cannot take would be lost.
            if old.is_none() {
                *value = call.to(value.scalar);
            }
        });
        Some(())
    }
}
