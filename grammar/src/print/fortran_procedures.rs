//! The definitions of Fortran's subroutines and functions.

use super::fortran_expr::{self, subscripted};
use super::fortran_scope::{self, scope, speller};
use super::{Text, fortran, names};
use crate::{
    Case, Dummy, Expr, Intent, Language, Passing, Procedure, ProcedureId, Role, Stmt, SyntaxForm, VarId,
};

/// The last part of a procedure or, for `None`, of the unit that holds the case's body.
pub(super) fn contained(text: &mut Text, case: &Case, host: Option<ProcedureId>) {
    let is_inside =
        |it: &Procedure| case.callers(it.id()).iter().all(|caller| caller.map(Procedure::id) == host);
    let internal = case.definitions().filter(|it| it.signature.has(SyntaxForm::Internal)).filter(is_inside);
    for (nth, procedure) in internal.enumerate() {
        if nth == 0 {
            text.line("contains");
        }
        text.indented(|text| define(text, case, procedure, ""));
    }
}

/// A generic name for the function, and for another that takes no argument and is never called.
pub(super) fn overload(module: &mut Text, text: &mut Text, case: &Case, function: Procedure) {
    let name = names::procedure(function);
    module.verbatim(&format!("interface any_{name}\n  module procedure {name}_none, {name}\nend interface"));
    let zero = Expr::constant(case[function.signature.result.expect("it is a function")].ty.element(), 0);
    text.line(&format!("{} function {name}_none()", fortran_expr::type_name(zero.scalar)));
    text.indented(|text| text.line(&format!("{name}_none = {}", fortran_expr::value(case, &zero))));
    text.line("end function");
}

/// Its interface goes to a module's specification part, and its body to a submodule.
pub(super) fn define_apart(module: &mut Text, submodule: &mut Text, case: &Case, procedure: Procedure) {
    module.line("interface");
    module.indented(|text| write(text, case, procedure, "module ", &[], false));
    module.line("end interface");
    define(submodule, case, procedure, "module ");
}

pub(super) fn define(text: &mut Text, case: &Case, procedure: Procedure, prefix: &str) {
    speller(case)
        .with_its_base(procedure, |variant, directives| write(text, case, variant, prefix, directives, true));
}

fn write(
    text: &mut Text,
    case: &Case,
    procedure: Procedure,
    prefix: &str,
    directives: &[String],
    has_body: bool,
) {
    let signature = procedure.signature;
    let dummies = &signature.dummies[usize::from(signature.has(SyntaxForm::BoundNopass))..];
    let mut code = Text::new(Language::Fortran, case.model());
    let declarations = Vec::from_iter(dummies.iter().map(|dummy| declaration(case, dummy)));
    for alike in declarations.chunk_by(|left, right| left.0 == right.0) {
        let names = Vec::from_iter(alike.iter().map(|(_, name)| name.as_str()));
        code.line(&format!("{} :: {}", alike[0].0, names.join(", ")));
    }
    let locals =
        signature.locals.iter().copied().chain(counters(case, procedure.body())).filter(|_| has_body);
    fortran_scope::declare(&mut code, case, locals.chain(signature.result));
    if !procedure.construct.is_for_host() {
        code.directive(&speller(case).declare_target(procedure));
    }
    directives.iter().for_each(|directive| code.directive(directive));
    let body = if has_body { procedure.body() } else { &[] };
    fortran_scope::declare_reductions(&mut code, case, body);
    fortran::block(&mut code, case, body);
    let prefixes = [
        (prefix, true),
        ("recursive ", procedure.is_recursive()),
        ("pure ", signature.has(SyntaxForm::Pure)),
        ("elemental ", signature.has(SyntaxForm::Elemental)),
    ];
    let prefix: String = prefixes.iter().filter(|(_, holds)| *holds).map(|(word, _)| *word).collect();
    let kind = if procedure.is_function() { "function" } else { "subroutine" };
    let list = Vec::from_iter(dummies.iter().map(|dummy| case[dummy.variable].name.as_str())).join(", ");
    let result = signature.result.map(|id| format!(" result({})", case[id].name)).unwrap_or_default();
    let binding = if signature.has(SyntaxForm::BindC) { " bind(c)" } else { "" };
    text.line(&format!("{prefix}{kind} {}({list}){result}{binding}", names::procedure(procedure)));
    text.indented(|text| scope(text, case, &[], &code.finish()));
    if has_body {
        contained(text, case, Some(procedure.id()));
    }
    text.line(&format!("end {kind}"));
}

fn counters(case: &Case, body: &[Stmt]) -> Vec<VarId> {
    let mut counters = Vec::new();
    crate::mentions(body, &mut |id, _| counters.extend((case[id].role == Role::Counter).then_some(id)));
    counters.sort();
    counters.dedup();
    counters
}

/// The type with its attributes, and the name with its bounds.
fn declaration(case: &Case, dummy: &Dummy) -> (String, String) {
    let variable = &case[dummy.variable];
    let (mut attributes, mut name) =
        fortran_scope::declared(case, &variable.name, &variable.ty, variable.encoding);
    if dummy.passing.has_free_extents() {
        let usual = fortran_scope::bounds(variable.ty.dimensions());
        let bounds = variable.ty.dimensions().iter().zip(Vec::from_iter(usual)).enumerate().map(
            |(nth, (dimension, usual))| {
                let lower =
                    if dimension.lower == 1 { String::new() } else { format!("{}:", dimension.lower) };
                match dummy.passing {
                    Passing::Adjustable(extent) if nth == 0 => {
                        let extent = Expr::load(case[extent].ty.element(), extent.into());
                        lower + &fortran_expr::value(case, &extent.offset(dimension.lower - 1))
                    }
                    Passing::AssumedSize if nth == 0 => lower + "*",
                    passing if !passing.assumes_shape() => usual,
                    _ if lower.is_empty() => ":".into(),
                    _ => lower,
                }
            },
        );
        name = subscripted(&variable.name, bounds);
    }
    if let (Passing::Polymorphic, Some(id)) = (dummy.passing, variable.ty.structure()) {
        attributes = format!("class({})", case.structure_name(id, Language::Fortran));
    }
    let more = [
        (", value", dummy.passing == Passing::Value),
        (", contiguous", dummy.passing == Passing::Contiguous),
        (", intent(in)", dummy.intent == Some(Intent::In)),
        (", intent(out)", dummy.intent == Some(Intent::Out)),
        (", intent(inout)", dummy.intent == Some(Intent::Inout)),
        (", optional", dummy.is_optional),
    ];
    attributes.extend(more.iter().filter(|(_, holds)| *holds).map(|(attribute, _)| *attribute));
    (attributes, name)
}
