//! Fortran's declarations: variables, types, procedures and interfaces.

use std::collections::HashMap;

use offuzz_grammar::{Atom, Form, Scalar, SyntaxForm};
use tree_sitter::Node;

use super::{expression, expressions, inner};
use crate::source::syntax::{Attribute, Expr, Procedure, Record, Step, Type, Variable};
use crate::source::walk::{Walk, child, children, fields};

const ATTRIBUTES: &[(&str, Attribute)] = &[
    ("allocatable", Attribute::Allocatable),
    ("common", Attribute::Common),
    ("contiguous", Attribute::Contiguous),
    ("enumerator", Attribute::Constant),
    ("enumerator", Attribute::Enumerator),
    ("intent", Attribute::Intent),
    ("optional", Attribute::Optional),
    ("parameter", Attribute::Constant),
    ("pointer", Attribute::Pointer),
    ("class", Attribute::Polymorphic),
    ("save", Attribute::Saved),
    ("value", Attribute::Value),
];
const PREFIXES: [(&str, Atom); 3] = [
    ("elemental", Atom::SyntaxForm(SyntaxForm::Elemental)),
    ("pure", Atom::SyntaxForm(SyntaxForm::Pure)),
    ("recursive", Atom::Form(Form::Recursion)),
];

/// One declaration for each name, where several statements give it its attributes.
pub(super) fn merged(steps: Vec<Step>) -> Vec<Step> {
    let (mut merged, mut places) = (Vec::new(), HashMap::new());
    let opened = |step| match step {
        Step::Group(steps) if !steps.is_empty() && steps.iter().all(|it| matches!(it, Step::Declare(_))) => {
            steps
        }
        step => vec![step],
    };
    for step in steps.into_iter().flat_map(opened) {
        let place = match &step {
            Step::Declare(new) => *places.entry(new.name.clone()).or_insert(merged.len()),
            _ => merged.len(),
        };
        match (merged.get_mut(place), step) {
            (Some(Step::Declare(old)), Step::Declare(new)) => {
                old.attributes.extend(new.attributes);
                old.value = old.value.take().or(new.value);
                if old.bounds.is_empty() {
                    old.bounds = new.bounds;
                }
                if matches!(old.ty, Type::Unknown) {
                    old.ty = new.ty;
                }
            }
            (_, step) => merged.push(step),
        }
    }
    merged
}

pub(super) fn declaration(walk: &mut Walk, node: Node) -> Step {
    Step::Group(variables(walk, node).into_iter().map(Step::Declare).collect())
}

fn variables(walk: &mut Walk, node: Node) -> Vec<Variable> {
    let mut base = Variable::default();
    let qualifiers = children(node).into_iter().filter(|it| it.kind() == "type_qualifier");
    for said in qualifiers.chain([node]) {
        let text = walk.text(said);
        base.attributes
            .extend(ATTRIBUTES.iter().filter(|(word, _)| text.starts_with(word)).map(|&(_, it)| it));
        if let Some(bounds) = child(said, "argument_list") {
            base.bounds = expressions(walk, children(bounds));
        }
    }
    base.ty = node.child_by_field_name("type").map_or(Type::Unknown, |ty| type_of(walk, ty));
    let declarators = match node.kind() {
        "common_statement" => children(node).into_iter().flat_map(children).collect(),
        "save_statement" | "parameter_statement" => children(node),
        _ => fields(node, "declarator"),
    };
    declarators.into_iter().filter_map(|declarator| declared(walk, declarator, base.clone())).collect()
}

fn declared(walk: &mut Walk, node: Node, mut variable: Variable) -> Option<Variable> {
    match (node.kind(), &children(node)[..]) {
        ("identifier", _) => return Some(Variable { name: walk.text(node).into(), ..variable }),
        ("sized_declarator", &[_, size, ..]) => variable.bounds = expressions(walk, children(size)),
        ("init_declarator" | "parameter_assignment", &[.., value]) => {
            variable.value = Some(expression(walk, value));
            variable.attributes.insert(Attribute::Saved);
        }
        _ => {}
    }
    declared(walk, node.named_child(0)?, variable)
}

fn type_of(walk: &mut Walk, node: Node) -> Type {
    let text = walk.text(node);
    let kind =
        node.child_by_field_name("kind").and_then(|kind| kind.named_child(0)).map(|it| expression(walk, it));
    let word = text.split(|sign: char| !sign.is_alphabetic()).next().unwrap_or_default();
    match word {
        "type" | "class" => Type::Named(walk.field_text(node, "name").into()),
        "character" => Type::Character,
        "procedure" => Type::Scalar(Scalar::Procedure, None),
        "integer" => Type::Scalar(Scalar::I32, kind),
        "logical" => Type::Scalar(Scalar::Bool, None),
        "real" => Type::Scalar(Scalar::F32, kind),
        // `complex*16` counts the bytes of both parts.
        "complex" if text.contains('*') => {
            Type::Scalar(if text.ends_with('8') { Scalar::C32 } else { Scalar::C64 }, None)
        }
        "complex" => Type::Scalar(Scalar::C32, kind),
        _ if text.ends_with("complex") => Type::Scalar(Scalar::C64, None),
        _ if text.starts_with("double") => Type::Scalar(Scalar::F64, None),
        _ => Type::Unknown,
    }
}

pub(super) fn procedure(walk: &mut Walk, node: Node) -> Step {
    let first = node.named_child(0).unwrap_or(node);
    let parts = children(first);
    let prefixes = PREFIXES.iter().filter(|(word, _)| parts.iter().any(|part| walk.text(*part) == *word));
    let features = prefixes
        .map(|&(_, atom)| atom)
        .chain((node.kind() == "function").then_some(Form::Function.into()))
        .chain(child(first, "language_binding").map(|_| SyntaxForm::BindC.into()));
    let arguments = fields(first, "parameters").into_iter().flat_map(children);
    let index = walk.unit.procedures.len();
    let procedure = Procedure {
        name: child(first, "name").map_or("", |name| walk.text(name)).into(),
        arguments: arguments.map(|argument| walk.text(argument).into()).collect(),
        features: features.collect(),
        ..Procedure::default()
    };
    walk.unit.procedures.push(procedure);
    walk.unit.procedures[index].body = inner(walk, node);
    for internal in walk.unit.procedures[index + 1..]
        .iter_mut()
        .filter(|it| !it.features.contains(&SyntaxForm::Generic.into()))
    {
        internal.host = Some(index);
        internal.features.push(SyntaxForm::Internal.into());
    }
    Step::Define(index)
}

/// A generic name becomes a procedure that calls each of its own. Of the interface bodies only directives are kept.
pub(super) fn interface(walk: &mut Walk, node: Node) -> Step {
    let mut body = Vec::new();
    for part in children(node) {
        let names = fields(part, "declarator")
            .into_iter()
            .chain(part.named_child(0).and_then(|it| child(it, "name")));
        let call = |name| Step::Evaluate(Expr::Call(Expr::Name(walk.text(name).into()).into(), Vec::new()));
        body.extend(names.map(call));
    }
    if let Some(name) = node.named_child(0).and_then(|first| child(first, "name")) {
        let (name, features) = (walk.text(name).into(), vec![SyntaxForm::Generic.into()]);
        walk.unit.procedures.push(Procedure { name, features, body, ..Procedure::default() });
    }
    Step::Block(walk.steps(Vec::new(), node.end_byte(), |_, _| None))
}

pub(super) fn derived_type(walk: &mut Walk, node: Node) -> Option<Step> {
    let first = child(node, "derived_type_statement")?;
    let base = first.child_by_field_name("base").and_then(|base| base.named_child(0));
    let mut record = Record {
        base: base.map(|base| walk.text(base).into()),
        offset: node.start_byte(),
        ..Record::default()
    };
    for part in children(node).into_iter().filter(|part| part.kind() == "variable_declaration") {
        record.fields.extend(variables(walk, part));
    }
    for statement in child(node, "derived_type_procedures").map(children).unwrap_or_default() {
        let syntax_form = if walk.text(statement).contains("nopass") {
            SyntaxForm::BoundNopass
        } else {
            SyntaxForm::BoundPass
        };
        for binding in fields(statement, "declarator") {
            let names = Vec::from_iter(walk.text(binding).split("=>").map(str::trim));
            walk.unit.bindings.insert(names[0].into(), (names[names.len() - 1].into(), syntax_form.into()));
        }
    }
    walk.unit.records.insert(walk.text(child(first, "type_name")?).into(), record);
    None
}
