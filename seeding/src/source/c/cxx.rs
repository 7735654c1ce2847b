//! What only C++ has: lambdas, templates and member functions, around a directive or in its block.

use offuzz_grammar::{Atom, ClauseKind, Form, Leaf, SyntaxForm};
use tree_sitter::Node;

use super::cxx_declarations::{self, Declarations};
use super::cxx_syntax::{
    below, callees, declarator, has_keyword, is_callable, is_reference, is_template, parameters, text,
};
use crate::source::held;
use crate::source::walk::{Walk, child, children, fields};
use crate::vocabulary::id_of;

/// Closures are followed to so many calls of one function.
const MOST_CALLS: usize = 20;

/// Gives each directive that offloads the atoms of the function or the lambda that it stands in, of the closures
/// that the host makes for it, and of the declarations that it uses.
pub(super) fn describe_directives(walk: &mut Walk, root: Node) {
    let code = walk.code;
    let offloads = |leaves: &[Leaf]| {
        leaves.first().is_some_and(|&leaf| leaf.core() == Leaf::Target || leaf.moves_data_only())
    };
    let (mut calls, mut declarations) = (None, None);
    for (offset, directive) in walk.directives.iter_mut().filter(|(_, it)| offloads(it.leaves)) {
        let start = *offset + code.get(*offset..).map_or(0, |rest| rest.len() - rest.trim_start().len());
        let around = std::iter::successors(root.descendant_for_byte_range(start, start + 1), Node::parent);
        let statement = around.clone().take_while(|node| node.start_byte() == start).last();
        let Some(holder) =
            around.clone().filter(|&it| Some(it) != statement && it.start_byte() < start).find(is_callable)
        else {
            continue;
        };
        let mut atoms = match holder.kind() {
            "lambda_expression" => [lambda_atoms(code, holder), vec![Form::TargetInLambda.into()]].concat(),
            _ => [function_atoms(code, holder), cxx_declarations::function(holder)].concat(),
        };
        atoms.extend(atoms.contains(&SyntaxForm::Method.into()).then_some(Atom::Form(Form::TargetInMethod)));
        let mut items = directive.clauses.iter().flat_map(|clause| &clause.items);
        let names_this = items.any(|item| item.text == "*this" || item.text.starts_with("this->"));
        atoms.extend(names_this.then_some(Atom::from(SyntaxForm::ExplicitThis)));
        directive.ids_of_holder.extend(atoms.drain(..).filter_map(id_of));
        for callee in statement.filter(|_| directive.is(Leaf::Target)).into_iter().flat_map(callees) {
            let name = text(code, callee);
            let calls = calls.get_or_insert_with(|| below(root, "call_expression"));
            let Some(closure) = host_closure(code, holder, name, start, calls) else { continue };
            let listing = (directive.clauses.iter())
                .find(|clause| clause.items.iter().any(|item| item.expr.root() == Some(name)));
            atoms.extend(closure);
            atoms.extend(listing.map(|clause| match clause.kind {
                Some(ClauseKind::Firstprivate) => Atom::from(SyntaxForm::FirstprivateClosure),
                _ => SyntaxForm::MappedClosure.into(),
            }));
        }
        let block = statement.filter(|_| directive.is(Leaf::Target));
        let declarations = declarations.get_or_insert_with(|| Declarations::of(code, root));
        atoms.extend(declarations.atoms_of(&Vec::from_iter(directive.listed()), block, start));
        directive.ids.extend(atoms.into_iter().filter_map(id_of));
    }
}

/// The atoms of the closure that has this name at the directive, if the function gets it or has made it.
fn host_closure(
    code: &str,
    function: Node,
    name: &str,
    directive: usize,
    calls: &[Node],
) -> Option<Vec<Atom>> {
    let declares = |node: &Node| {
        let declarator = fields(*node, "declarator").into_iter().next();
        declarator.is_some_and(|it| text(code, it).trim_start_matches(['&', ' ']) == name)
            && node.start_byte() < directive
    };
    let made =
        below(function, "init_declarator").into_iter().filter(declares).flat_map(|it| fields(it, "value"));
    let mut lambdas = Vec::from_iter(made.filter(|value| value.kind() == "lambda_expression"));
    let is_passed = is_template(function) && parameters(function).iter().any(declares);
    if is_passed {
        let own_name = declarator(function).into_iter().flat_map(|it| fields(it, "declarator")).next()?;
        let calls_it = |call: &&Node| {
            fields(**call, "function").iter().any(|&it| text(code, it).contains(text(code, own_name)))
        };
        let arguments =
            calls.iter().filter(calls_it).take(MOST_CALLS).flat_map(|&it| fields(it, "arguments"));
        lambdas
            .extend(arguments.flat_map(children).filter(|argument| argument.kind() == "lambda_expression"));
    }
    let atoms = lambdas.iter().flat_map(|&lambda| lambda_atoms(code, lambda));
    let syntax_forms =
        held([(true, SyntaxForm::HostClosure), (is_passed, SyntaxForm::Forall)]).map(Atom::SyntaxForm);
    (is_passed || !lambdas.is_empty()).then(|| atoms.chain(syntax_forms).collect())
}

pub(super) fn lambda_atoms(code: &str, lambda: Node) -> Vec<Atom> {
    let list = fields(lambda, "captures").first().map_or("", |&it| text(code, it));
    let captures =
        Vec::from_iter(list.trim_matches(['[', ']']).split(',').map(str::trim).filter(|it| !it.is_empty()));
    let has = |wanted: fn(&str) -> bool| captures.iter().any(|capture| wanted(capture));
    let is_copied = has(|it| !it.starts_with('&') && it != "this");
    let is_generic = parameters(lambda).iter().any(|&it| child(it, "placeholder_type_specifier").is_some());
    let forms = held([
        (is_copied, Form::CaptureByCopy),
        // What a kernel's closure copies and then subscripts is a pointer, as a rule.
        (
            is_copied && !has(|it| it == "&") && !below(lambda, "subscript_expression").is_empty()
                || has(|it| it.replace(' ', "").contains("=&")),
            Form::CapturedPointer,
        ),
        (has(|it| it.starts_with('&')), Form::CaptureByReference),
        (has(|it| it.trim_start_matches('*') == "this"), Form::CapturedThis),
        (is_generic, Form::GenericLambda),
    ]);
    let syntax_forms = held([
        (true, SyntaxForm::Lambda),
        (has(|it| matches!(it, "=" | "&")), SyntaxForm::DefaultCapture),
        (is_generic, SyntaxForm::Deduced),
    ]);
    syntax_forms.map(Atom::SyntaxForm).chain(forms.map(Atom::Form)).collect()
}

pub(super) fn function_atoms(code: &str, function: Node) -> Vec<Atom> {
    let name = declarator(function).into_iter().flat_map(|it| fields(it, "declarator")).next();
    let is_in_class = std::iter::successors(function.parent(), Node::parent)
        .take(2)
        .any(|it| it.kind() == "field_declaration_list");
    let has_keyword = |keyword| has_keyword(code, function, keyword);
    let is_method =
        is_in_class && !has_keyword("static") || name.is_some_and(|it| it.kind() == "qualified_identifier");
    let has_reference = parameters(function).iter().any(|&it| is_reference(it));
    let spelling = name.map_or("", |it| text(code, it));
    let is_untyped =
        is_method && function.child_by_field_name("type").is_none() && !spelling.contains("operator");
    let syntax_forms = held([
        (is_method, SyntaxForm::Method),
        (is_method && text(code, function).contains("this->"), SyntaxForm::ExplicitThis),
        (spelling.contains("operator"), SyntaxForm::CallOperator),
        (is_untyped, SyntaxForm::FunctionObject),
        (is_untyped && !spelling.contains('~'), SyntaxForm::InConstructor),
        (is_untyped && spelling.contains('~'), SyntaxForm::InDestructor),
        (is_in_class && has_keyword("static"), SyntaxForm::StaticMethod),
        (has_keyword("constexpr"), SyntaxForm::ConstexprFunction),
    ]);
    let forms = held([(is_template(function), Form::Template), (has_reference, Form::Reference)]);
    syntax_forms.map(Atom::SyntaxForm).chain(forms.map(Atom::Form)).collect()
}
