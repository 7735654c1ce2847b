//! Calls in C++. One may also make a closure or an object, or be a block.

use super::cxx_procedures::{declaration, is_parameter};
use super::{Text, c_expr, c_procedures, cxx_closures, cxx_library, names};
use crate::{Actual, Call, Case, Dummy, Expr, Language, Procedure, SyntaxForm, Type};

/// A call, with the text of each of its arguments.
pub(super) struct Written<'c> {
    pub case: &'c Case,
    pub procedure: Procedure<'c>,
    callee: String,
    arguments: Vec<String>,
}

impl<'c> Written<'c> {
    pub(super) fn of(case: &'c Case, call: &Call) -> Written<'c> {
        let procedure = case.candidates(&call.callee)[0];
        let argument = |(dummy, actual): (&Dummy, &Actual)| match (actual, &case[dummy.variable]) {
            (Actual::Value(value), _) => self::value(case, procedure, dummy, value),
            (_, variable) if variable.has(SyntaxForm::StdSpan) => {
                let span = cxx_library::container(case, dummy.variable).unwrap_or_default();
                format!("{span}({}, {})", c_procedures::argument(case, dummy, actual), variable.ty.cells())
            }
            _ => c_procedures::argument(case, dummy, actual),
        };
        let arguments = procedure.signature.dummies.iter().zip(&call.actuals).map(argument).collect();
        Written { case, procedure, callee: c_expr::value(case, &call.callee), arguments }
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = (&Dummy, &str)> {
        self.procedure.signature.dummies.iter().zip(self.arguments.iter().map(String::as_str))
    }

    fn list(&self, wanted: impl Fn(&Dummy) -> bool) -> String {
        Vec::from_iter(self.pairs().filter(|(dummy, _)| wanted(dummy)).map(|(_, text)| text)).join(", ")
    }

    fn parameters(&self) -> String {
        self.list(|dummy| is_parameter(self.case, self.procedure, dummy))
    }

    /// What makes a function object, after its type.
    pub(super) fn braces(&self) -> String {
        let is_constructor = self.procedure.signature.has(SyntaxForm::InConstructor);
        format!("{{{}}}", self.list(|dummy| dummy.is_captured || is_constructor))
    }

    /// Of a call that is one expression, and holds no lambda. A macro's argument may have a comma only in parentheses.
    fn expression(&self) -> String {
        let (signature, name) = (self.procedure.signature, &self.callee);
        let guarded = |text: String| if self.procedure.is_function() { format!("({text})") } else { text };
        let constants = self.list(|dummy| self.case[dummy.variable].has(SyntaxForm::TemplateArgument));
        let callee = match signature {
            _ if signature.has(SyntaxForm::HostClosure) => names::closure(self.procedure),
            _ if signature.has(SyntaxForm::FunctionObject) => guarded(name.clone() + &self.braces()),
            _ if signature.has(SyntaxForm::Method) => {
                match (self.arguments[0].strip_prefix('*'), signature.has(SyntaxForm::CallOperator)) {
                    (Some(pointer), true) => format!("(*{pointer})"),
                    (Some(pointer), false) => format!("{pointer}->{name}"),
                    (None, true) => guarded(self.arguments[0].clone()),
                    (None, false) => format!("{}.{name}", guarded(self.arguments[0].clone())),
                }
            }
            _ if constants.is_empty() => name.clone(),
            _ => format!("{name}<{constants}>"),
        };
        format!("{callee}({})", self.parameters())
    }
}

/// Braces refuse to narrow a value, and a deduced type is the argument's.
fn value(case: &Case, procedure: Procedure, dummy: &Dummy, value: &Expr) -> String {
    let is_exact = dummy.is_captured
        || case[dummy.variable].has(SyntaxForm::Deduced)
        || procedure.signature.has(SyntaxForm::InConstructor);
    if is_exact { c_expr::exactly(case, value) } else { c_expr::value(case, value) }
}

pub(super) fn call(text: &mut Text, case: &Case, call: &Call) {
    let written = Written::of(case, call);
    let (procedure, name, parameters) = (written.procedure, &written.callee, written.parameters());
    let has = |syntax_form| procedure.signature.has(syntax_form);
    match procedure {
        _ if has(SyntaxForm::HostClosure) => text.line(&(written.expression() + ";")),
        _ if has(SyntaxForm::NamedClosure) => text.braced("", "", |text| {
            cxx_closures::lambda(text, &written, &format!("auto {name} = "), ";");
            text.line(&format!("{name}({parameters});"));
        }),
        _ if has(SyntaxForm::Lambda) => cxx_closures::lambda(text, &written, "", &format!("({parameters});")),
        _ if has(SyntaxForm::ReferenceVariables) => text.braced("", "", |text| {
            for (dummy, argument) in written.pairs() {
                text.line(&format!("{} = {argument};", declaration(case, procedure, dummy)));
            }
            c_procedures::body(text, case, procedure);
        }),
        _ if [
            SyntaxForm::Virtual,
            SyntaxForm::ObjectOnHeap,
            SyntaxForm::InConstructor,
            SyntaxForm::InDestructor,
        ]
        .into_iter()
        .any(has) =>
        {
            text.braced("", "", |text| through_object(text, &written))
        }
        _ => text.line(&(written.expression() + ";")),
    }
}

/// Makes a function object, calls it unless its constructor or its destructor does the work, and ends it.
fn through_object(text: &mut Text, written: &Written) {
    let has = |syntax_form| written.procedure.signature.has(syntax_form);
    let (name, braces, parameters) = (&written.callee, written.braces(), written.parameters());
    if !has(SyntaxForm::ObjectOnHeap) {
        text.line(&format!("{name} object{braces};"));
        if has(SyntaxForm::Virtual) {
            text.line(&format!("{name}_base &base = object;"));
            text.line(&format!("base.run({parameters});"));
        }
        return;
    }
    let declared = if has(SyntaxForm::Virtual) { "_base" } else { "" };
    text.line(&format!("{name}{declared} *object = new {name}{braces};"));
    if has(SyntaxForm::Virtual) {
        text.line(&format!("object->run({parameters});"));
    } else if !has(SyntaxForm::InConstructor) && !has(SyntaxForm::InDestructor) {
        text.line(&format!("(*object)({parameters});"));
    }
    text.line("delete object;");
}

/// `operands` are the function, and each scalar of its arguments.
pub(super) fn function_call(case: &Case, operands: &[Expr]) -> String {
    let (procedure, mut values) = (case.candidates(&operands[0])[0], operands[1..].iter());
    let argument = |dummy: &Dummy| {
        let mut taken = values.by_ref().take(case.scalars_of(dummy.variable).len());
        match case[dummy.variable].ty {
            Type::Structure(id) => {
                let members = Vec::from_iter(taken.map(|member| c_expr::exactly(case, member)));
                format!("{}{{{}}}", case.structure_name(id, Language::C), members.join(", "))
            }
            _ => value(case, procedure, dummy, taken.next().expect("the call has its arguments")),
        }
    };
    let arguments = procedure.signature.dummies.iter().map(argument).collect();
    let written = Written { case, procedure, callee: c_expr::value(case, &operands[0]), arguments };
    if !procedure.signature.has(SyntaxForm::Lambda) {
        return written.expression();
    }
    let mut text = Text::new(Language::Cxx, case.model());
    cxx_closures::lambda(&mut text, &written, "(", &format!(")({})", written.parameters()));
    Vec::from_iter(text.as_str().lines().map(str::trim)).join(" ")
}
