//! C's functions, and their calls.

use super::c_scope::{self, speller};
use super::{Text, c, c_expr, cxx_procedures, names};
use crate::openacc::AccKind;
use crate::{
    Actual, Call, Case, Dummy, Expr, Item, Language, Leaf, Passing, Procedure, Stmt, SyntaxForm, Type,
    Version,
};

/// The type of the pointers to procedures. Structures may hold such, and be their arguments.
pub(super) fn define_pointer_type(text: &mut Text, case: &Case) {
    let Some(&model) = case.pointed_procedures().first() else {
        let mut types = case
            .variables
            .iter()
            .map(|variable| &variable.ty)
            .chain(case.structures.iter().flat_map(|it| &it.fields).map(|it| &it.ty));
        if types.any(|ty| ty.scalar() == Some(crate::Scalar::Procedure)) {
            text.line(&format!("typedef void (*{})(void);", names::pointer_type(case)));
        }
        return;
    };
    let mut types = model.signature.dummies.iter().filter_map(|dummy| case[dummy.variable].ty.structure());
    types.by_ref().for_each(|id| text.line(&format!("{} type{};", case[id].keyword(), case[id].number)));
    text.line(&format!("typedef {};", head(case, model, &format!("(*{})", names::pointer_type(case)))));
}

fn head(case: &Case, procedure: Procedure, name: &str) -> String {
    let signature = procedure.signature;
    let result = result_type(case, procedure);
    if case.building.is_cxx {
        return format!("{result} {name}({})", cxx_procedures::parameters(case, procedure));
    }
    let spelled = |dummy| match parameter(case, dummy) {
        plain if signature.has(SyntaxForm::Restrict) && case.shares_storage(dummy) => {
            restricted(&plain, &case[dummy.variable].name)
        }
        plain => plain,
    };
    let parameters = Vec::from_iter(signature.dummies.iter().map(spelled)).join(", ");
    format!("{result} {name}({})", if parameters.is_empty() { "void" } else { &parameters })
}

pub(super) fn result_type(case: &Case, procedure: Procedure) -> String {
    procedure.signature.result.map_or("void".into(), |id| case.c_type(case[id].ty.element()))
}

fn parameter(case: &Case, dummy: &Dummy) -> String {
    let variable = &case[dummy.variable];
    match (dummy.passing, variable.ty.dimensions()) {
        (Passing::Adjustable(extent), [_, inner @ ..]) => {
            let name = format!("{}[{}]", variable.name, case[extent].name);
            c_scope::declared(
                case,
                &name,
                &Type::array(variable.ty.picked().clone(), inner),
                variable.encoding,
            )
        }
        _ => c_scope::declaration(case, dummy.variable),
    }
}

/// The qualifier goes after the star before the name, or else into the first brackets.
fn restricted(parameter: &str, name: &str) -> String {
    match parameter.rsplit_once(&format!("*{name}")) {
        Some((before, after)) => format!("{before}*restrict {name}{after}"),
        None => parameter.replacen('[', "[restrict ", 1),
    }
}

/// The prototype that other files see, with its directives.
pub(super) fn declare(text: &mut Text, case: &Case, procedure: Procedure) {
    speller(case).with_its_base(procedure, |procedure, directives| {
        let prototype = format!("{};", head(case, procedure, &names::procedure(procedure)));
        let (opening, closing) = availability(case, procedure);
        opening.iter().chain(directives).for_each(|it| text.directive(it));
        text.line(&prototype);
        closing.iter().for_each(|it| text.directive(it));
    });
}

pub(super) fn define(text: &mut Text, case: &Case, procedure: Procedure) {
    let is_exported = case.is_exported(procedure.id());
    speller(case).with_its_base(procedure, |variant, directives| {
        let linkage = if is_exported || variant.signature.has(SyntaxForm::External) { "" } else { "static " };
        let head = cxx_procedures::specifiers(case, variant, linkage)
            + &head(case, variant, &names::procedure(variant));
        // The header has said all but what must stand at each declaration.
        let (opening, mut closing) = Some(availability(case, variant))
            .filter(|it| !is_exported || it.0.is_some() && it.1.is_some())
            .unwrap_or_default();
        let directives =
            directives.iter().filter(|_| !is_exported || procedure.signature.selector().is_none());
        // OpenACC wants a definition to come after its directive.
        let comes_first = variant.is_recursive() || variant.construct.acc_leaf().is_some();
        if let Some(listing) = closing.take_if(|_| opening.is_none() && comes_first) {
            text.line(&format!("{head};"));
            text.directive(&listing);
        }
        opening.iter().chain(directives).for_each(|it| text.directive(it));
        if !cxx_procedures::define_in_class(text, case, variant) {
            text.braced(&head, "", |text| body(text, case, variant));
        }
        closing.iter().for_each(|it| text.directive(it));
        text.blank();
    });
}

/// The `declare target` or `routine` directives before and after the procedure.
fn availability(case: &Case, procedure: Procedure) -> (Option<String>, Option<String>) {
    let (construct, directive) = (procedure.construct, speller(case).declare_target(procedure));
    let delimited = |directive| (Some(directive), Some("end declare target".into()));
    match construct.outermost() {
        // The `routine` of such a method stands in its class.
        _ if procedure.signature.has(SyntaxForm::Method) && case.is_exported(procedure.id()) => (None, None),
        _ if construct.has_acc(AccKind::Named) => (None, Some(directive)),
        _ if construct.acc_leaf().is_some() => (Some(directive), None),
        Leaf::BeginDeclareTarget => delimited(directive),
        Leaf::DeclareTarget if !construct.clauses.is_empty() => (None, Some(directive)),
        // 5.2 deprecates the pair that has no `begin`.
        Leaf::DeclareTarget if case.version < Version::V5_2 => delimited(directive),
        Leaf::DeclareTarget => (None, Some(format!("{directive}({})", names::procedure(procedure)))),
        _ => (None, None),
    }
}

pub(super) fn body(text: &mut Text, case: &Case, procedure: Procedure) {
    let signature = procedure.signature;
    cxx_procedures::bind_members(text, case, procedure);
    if let ([Stmt::Assign { place, value }], Some(result), []) =
        (procedure.body(), signature.result, &signature.locals[..])
        && place.variable == result
        && !value.reads_variable(result)
    {
        return text.line(&format!("return {};", c_expr::value(case, value)));
    }
    signature.locals.iter().chain(&signature.result).for_each(|&id| c_scope::define(text, case, id, None));
    c::block(text, case, procedure.body());
    signature.result.iter().for_each(|&id| text.line(&format!("return {};", case[id].name)));
}

pub(super) fn call(case: &Case, call: &Call) -> String {
    let dummies = &case.candidates(&call.callee)[0].signature.dummies;
    let arguments = dummies.iter().zip(&call.actuals).map(|(dummy, actual)| argument(case, dummy, actual));
    format!("{}({});", c_expr::value(case, &call.callee), Vec::from_iter(arguments).join(", "))
}

pub(super) fn argument(case: &Case, dummy: &Dummy, actual: &Actual) -> String {
    match actual {
        Actual::Value(value) => c_expr::value(case, value),
        Actual::Object(item) if case.shares_storage(dummy) && dummy.passing != Passing::LvalueReference => {
            address(case, item)
        }
        Actual::Object(item) => c_expr::place(case, &item.place),
        Actual::Absent => unreachable!("the case is legal in C"),
    }
}

/// Of the first row of a section.
fn address(case: &Case, item: &Item) -> String {
    let mut starts = item
        .section
        .iter()
        .zip(case.open_dimensions(&item.place))
        .map(|(it, dimension)| (it, it.start(dimension.lower)));
    let mut text = c_expr::address(case, &item.place);
    for (triplet, start) in starts.by_ref() {
        if !triplet.is_subscript() {
            return if start.as_constant() == Some(0) {
                text
            } else {
                format!("&{text}[{}]", c_expr::value(case, &start))
            };
        }
        text += &format!("[{}]", c_expr::value(case, &start));
    }
    text
}

/// `operands` are the function and its arguments.
pub(super) fn function_call(case: &Case, operands: &[Expr]) -> String {
    let arguments = case.function_arguments(
        operands,
        |id, members| format!("({}){{{members}}}", case.structure_name(id, Language::C)),
        c_expr::value,
    );
    format!("{}({arguments})", c_expr::value(case, &operands[0]))
}
