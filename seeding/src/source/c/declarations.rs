//! The declarations of C and C++: variables, types and functions.

use offuzz_grammar::{Form, Scalar, SyntaxForm};
use tree_sitter::Node;

use super::cxx_syntax::has_keyword;
use super::preprocessor::{COMPLEX_DOUBLE, COMPLEX_FLOAT};
use super::{attachment, body, expression, inner};
use crate::source::syntax::{Attribute, Expr, Procedure, Record, Step, Type, Variable, in_scope};
use crate::source::walk::{Walk, child, children, fields};

/// The declarations of a statement, after the directives and definitions inside its type.
pub(super) fn declaration(walk: &mut Walk, node: Node) -> Step {
    let mut steps = Vec::new();
    let base = specified(walk, node, &mut steps);
    let mut declarators = fields(node, "declarator");
    if node.kind() == "alias_declaration" {
        declarators = fields(node, "name");
    }
    for declarator in declarators {
        let Some(mut variable) = declared(walk, declarator, base.clone()) else { continue };
        let has_width = declarator.next_named_sibling().is_some_and(|next| next.kind() == "bitfield_clause");
        variable.attributes.extend(has_width.then_some(Attribute::Bitfield));
        if matches!(node.kind(), "type_definition" | "alias_declaration") {
            // `typedef struct s s` would lead to itself.
            if !matches!(&variable.ty, Type::Named(name) if *name == variable.name) {
                walk.unit.aliases.insert(variable.name.clone(), variable);
            }
            continue;
        }
        let assignment = variable
            .value
            .clone()
            .map(|it| Expr::Assign([Expr::Name(variable.name.clone()), it].into(), false));
        steps.push(Step::Declare(variable));
        steps.extend(assignment.as_ref().and_then(attachment));
    }
    Step::Group(steps)
}

pub(super) fn function(walk: &mut Walk, node: Node) -> Step {
    let mut declarators = std::iter::successors(node.child_by_field_name("declarator"), |outer| {
        outer.child_by_field_name("declarator").or_else(|| outer.named_child(0))
    });
    let Some(declarator) = declarators.find(|it| it.kind() == "function_declarator") else {
        return Step::Group(body(walk, node));
    };
    let path = Vec::from_iter(walk.field_text(declarator, "declarator").split("::").map(plain_name));
    let variables = parameters(walk, declarator);
    let is_static = children(node).iter().any(|word| matches!(walk.text(*word), "static" | "inline"));
    let features = [
        (walk.field_text(node, "type") != "void").then_some(Form::Function.into()),
        (!is_static).then_some(SyntaxForm::External.into()),
    ];
    let procedure = Procedure {
        name: path[path.len() - 1].into(),
        owner: path.iter().nth_back(1).map(|owner| owner.to_string()),
        host: None,
        arguments: variables.iter().map(|variable| variable.name.clone()).collect(),
        features: features.into_iter().flatten().chain(super::cxx::function_atoms(walk.code, node)).collect(),
        body: variables.into_iter().map(Step::Declare).chain(body(walk, node)).collect(),
    };
    walk.unit.procedures.push(procedure);
    Step::Define(walk.unit.procedures.len() - 1)
}

pub(super) fn parameters(walk: &mut Walk, function: Node) -> Vec<Variable> {
    let declarations = fields(function, "parameters").into_iter().flat_map(children);
    let parameter = |node: Node| {
        let base = specified(walk, node, &mut Vec::new());
        let mut variable = declared(walk, node.child_by_field_name("declarator")?, base)?;
        let is_by_value =
            variable.pointers + variable.bounds.len() == 0 && !variable.has(Attribute::Reference);
        variable.attributes.remove(&Attribute::Constant);
        variable.attributes.extend(is_by_value.then_some(Attribute::Value));
        Some(variable)
    };
    declarations.filter_map(parameter).collect()
}

/// Without a template's arguments.
fn plain_name(name: &str) -> &str {
    name.split('<').next().unwrap_or(name).trim()
}

/// What a declaration says before its declarators. `steps` gets what the definition of a type holds besides members.
fn specified(walk: &mut Walk, node: Node, steps: &mut Vec<Step>) -> Variable {
    let mut variable = Variable::default();
    for word in children(node)
        .into_iter()
        .filter(|it| it.kind().ends_with("_qualifier") || it.kind().starts_with("storage"))
    {
        variable.attributes.extend(match walk.text(word) {
            "const" | "constexpr" => Some(Attribute::Constant),
            "static" | "extern" => Some(Attribute::Saved),
            _ => None,
        });
    }
    let ty = if node.kind().ends_with("_specifier") { Some(node) } else { node.child_by_field_name("type") };
    variable.ty = ty.map_or(Type::Unknown, |ty| type_of(walk, ty, steps));
    variable
}

fn type_of(walk: &mut Walk, node: Node, steps: &mut Vec<Step>) -> Type {
    let text = walk.text(node);
    match node.kind() {
        "struct_specifier" | "union_specifier" | "class_specifier" => Type::Named(record(walk, node, steps)),
        "enum_specifier" => {
            for (enumerator, number) in fields(node, "body").into_iter().flat_map(children).zip(0..) {
                let given = enumerator.child_by_field_name("value").map(|value| expression(walk, value));
                steps.push(Step::Declare(Variable {
                    name: walk.field_text(enumerator, "name").into(),
                    attributes: [Attribute::Constant, Attribute::Enumerator].into(),
                    value: given.or(Some(Expr::Number(number))),
                    ..Variable::default()
                }));
            }
            Type::Scalar(Scalar::I32, None)
        }
        "type_descriptor" => {
            node.child_by_field_name("type").map_or(Type::Unknown, |ty| type_of(walk, ty, steps))
        }
        "placeholder_type_specifier" => Type::Unknown,
        _ if plain_name(text).ends_with("complex") => {
            Type::Scalar(if text.contains("float") { Scalar::C32 } else { Scalar::C64 }, None)
        }
        _ => {
            let name = plain_name(text).rsplit("::").next().unwrap_or_default();
            built_in(name).unwrap_or(Type::Named(name.into()))
        }
    }
}

fn built_in(name: &str) -> Option<Type> {
    let says = |word| name.split_whitespace().any(|it| it == word);
    let signed = match name.trim_start_matches('u') {
        _ if says("long") && says("double") => return Some(Type::LongDouble),
        "float" => Scalar::F32,
        "double" => Scalar::F64,
        COMPLEX_FLOAT => Scalar::C32,
        COMPLEX_DOUBLE => Scalar::C64,
        "bool" | "_Bool" => Scalar::Bool,
        "int8_t" => Scalar::I8,
        "int16_t" => Scalar::I16,
        "int32_t" => Scalar::I32,
        "int64_t" | "size_t" | "ptrdiff_t" | "intptr_t" => Scalar::I64,
        _ if says("char") => Scalar::I8,
        _ if says("short") => Scalar::I16,
        _ if says("long") => Scalar::I64,
        _ if says("int") || says("unsigned") || says("signed") => Scalar::I32,
        _ => return None,
    };
    let is_unsigned = says("unsigned") || name.starts_with("uint") || name == "size_t";
    Some(Type::Scalar(signed.counterpart().filter(|_| is_unsigned).unwrap_or(signed), None))
}

/// Returns its name.
fn record(walk: &mut Walk, node: Node, steps: &mut Vec<Step>) -> String {
    let name = match plain_name(walk.field_text(node, "name")) {
        "" => format!("the type at {}", node.start_byte()),
        name => name.into(),
    };
    let Some(members) = node.child_by_field_name("body") else { return name };
    let has_initialiser = children(members).into_iter().any(|member| {
        member.child_by_field_name("default_value").is_some() && !has_keyword(walk.code, member, "static")
    });
    let members = inner(walk, members);
    let base = child(node, "base_class_clause").and_then(|bases| children(bases).pop());
    let base = base.map(|base| plain_name(walk.text(base)).into());
    let mut record = Record {
        base,
        is_union: node.kind() == "union_specifier",
        has_initialiser,
        offset: node.start_byte(),
        ..Record::default()
    };
    for step in in_scope(&members) {
        match step {
            Step::Declare(field) => record.fields.push(field.clone()),
            Step::Define(index) => _ = walk.unit.procedures[*index].owner.get_or_insert(name.clone()),
            _ => {}
        }
    }
    // Its methods and directives count where it stands, but its members are no variables there.
    steps.push(Step::Block(members));
    walk.unit.records.insert(name.clone(), record);
    name
}

/// `None` for a function.
fn declared(walk: &mut Walk, mut node: Node, mut variable: Variable) -> Option<Variable> {
    let mut is_function = false;
    while node.kind().ends_with("_declarator") {
        match node.kind() {
            "init_declarator" => {
                variable.value = node.child_by_field_name("value").map(|it| expression(walk, it))
            }
            "array_declarator" => {
                let size = node.child_by_field_name("size").map(|it| expression(walk, it));
                variable.bounds.insert(0, size.unwrap_or(Expr::Number(0)));
            }
            "function_declarator" => is_function = true,
            "pointer_declarator" if is_function => {
                (is_function, variable.pointers, variable.ty) =
                    (false, 0, Type::Scalar(Scalar::Procedure, None));
            }
            "pointer_declarator" => variable.pointers += 1,
            "reference_declarator" => _ = variable.attributes.insert(Attribute::Reference),
            _ => {}
        }
        if children(node)
            .iter()
            .any(|word| word.kind() == "type_qualifier" && walk.text(*word).contains("restrict"))
        {
            variable.attributes.insert(Attribute::Restrict);
        }
        node = node.child_by_field_name("declarator").or_else(|| children(node).pop())?;
    }
    if variable.pointers > 0 {
        variable.attributes.remove(&Attribute::Constant);
    }
    variable.name = walk.text(node).into();
    (!is_function).then_some(variable)
}
