//! What a directive takes from C++'s declarations in its file: classes, references, containers, templates and namespaces.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use offuzz_grammar::{Atom, AtomSet, Form, SyntaxForm};
use tree_sitter::Node;

use super::cxx_syntax::{
    ancestors, below, declarator, has_keyword, is_callable, is_reference, is_template, parameters, text,
};
use crate::source::held;
use crate::source::walk::{child, children, fields};

/// A directive's names are followed through so many declarations.
const MOST_DECLARATIONS: usize = 60;
const VARIABLES: [&str; 3] = ["declaration", "field_declaration", "parameter_declaration"];
const CLASSES: [&str; 2] = ["class_specifier", "struct_specifier"];
const OTHERS: [&str; 2] = ["function_definition", "alias_declaration"];

/// With the offsets of the function that it is local to.
type Declaration<'t> = (Node<'t>, Option<Range<usize>>);

pub(super) struct Declarations<'t> {
    code: &'t str,
    /// The declarations of each name, in order.
    by_name: HashMap<&'t str, Vec<Declaration<'t>>>,
    /// For a pointer, an expression such as `cells.data()` that it is assigned.
    containers: HashMap<&'t str, Node<'t>>,
}

impl<'t> Declarations<'t> {
    pub(super) fn of(code: &'t str, root: Node<'t>) -> Self {
        let (mut by_name, mut waiting) = (HashMap::<_, Vec<_>>::new(), vec![(root, None)]);
        let mut containers = HashMap::new();
        while let Some((node, function)) = waiting.pop() {
            let kind = node.kind();
            if let ("assignment_expression", &[pointer, value]) = (kind, &children(node)[..])
                && text(code, value).ends_with(".data()")
            {
                containers.insert(text(code, pointer), value);
            }
            let is_defined_class = CLASSES.contains(&kind) && node.child_by_field_name("body").is_some();
            let is_prototype = VARIABLES.contains(&kind) && declarator(node).is_some();
            if is_defined_class || OTHERS.contains(&kind) || VARIABLES.contains(&kind) && !is_prototype {
                for name in [fields(node, "name"), fields(node, "declarator")].concat() {
                    let declared = by_name.entry(text(code, innermost_name(name))).or_default();
                    declared.push((node, function.clone()));
                }
            }
            let function =
                if is_callable(&node) || is_prototype { Some(node.byte_range()) } else { function };
            waiting.extend(children(node).into_iter().rev().map(|inner| (inner, function.clone())));
        }
        Declarations { code, by_name, containers }
    }

    /// Of a directive at this offset, with the names in its clauses and its block.
    pub(super) fn atoms_of(&self, listed: &[&str], block: Option<Node<'t>>, offset: usize) -> AtomSet {
        let mut waiting = Vec::from_iter(listed.iter().filter_map(|name| self.find(name, offset)));
        let lists_member =
            listed.contains(&"this") || waiting.iter().any(|it| it.kind() == "field_declaration");
        let lists_reference = waiting.iter().any(|&it| is_reference(it));
        let forms = held([(lists_member, Form::ThisInClause), (lists_reference, Form::ReferenceInClause)]);
        let (mut atoms, mut seen) = (AtomSet::from_iter(forms.map(Atom::Form)), HashSet::new());
        // The device runs the destructor of an object that the block declares.
        let locals = block.into_iter().flat_map(|block| below(block, "declaration"));
        let is_object =
            |local: &Node| !is_reference(*local) && below(*local, "pointer_declarator").is_empty();
        let mut classes =
            locals.filter(is_object).filter_map(|it| self.class_named(it.child_by_field_name("type")?));
        if classes.any(|class| self.class(class).contains(&SyntaxForm::Destructor.into())) {
            atoms.extend([SyntaxForm::FunctionObject, SyntaxForm::InDestructor].map(Atom::from));
        }
        // Inside a method, the kernel uses the method's class.
        let class = block.and_then(|block| ancestors(block).find(|it| CLASSES.contains(&it.kind())));
        waiting.extend(class.into_iter().chain(block));
        while let Some(node) = waiting.pop().filter(|_| seen.len() < MOST_DECLARATIONS) {
            if seen.insert(node.id()) {
                atoms.extend(self.declared_by(node).into_iter().chain(self.used_in(node)));
                let names = ["identifier", "type_identifier"].into_iter().flat_map(|kind| below(node, kind));
                for name in names {
                    waiting.extend(self.find(text(self.code, name), name.start_byte()));
                    waiting.extend(self.containers.get(text(self.code, name)));
                }
            }
        }
        atoms
    }

    /// The latest local declaration before the offset, or else one that is not local.
    fn find(&self, name: &str, offset: usize) -> Option<Node<'t>> {
        let declared = self.by_name.get(name)?;
        let earlier = &declared[..declared.partition_point(|(node, _)| node.start_byte() <= offset)];
        let local =
            earlier.iter().rfind(|(_, function)| function.as_ref().is_some_and(|it| it.contains(&offset)));
        local.or_else(|| declared.iter().find(|(_, function)| function.is_none())).map(|&(node, _)| node)
    }

    fn declared_by(&self, node: Node<'t>) -> Vec<Atom> {
        match node.kind() {
            kind if VARIABLES.contains(&kind) => self.variable(node),
            kind if CLASSES.contains(&kind) => self.class(node),
            "function_definition" => function(node),
            _ => Vec::new(),
        }
    }

    fn variable(&self, variable: Node<'t>) -> Vec<Atom> {
        let (code, is_member) = (self.code, variable.kind() == "field_declaration");
        let is_global = !is_member && !ancestors(variable).any(|it| is_callable(&it));
        let values = fields(variable, "declarator").into_iter().flat_map(|it| fields(it, "value"));
        let is_closure = values.into_iter().any(|value| value.kind() == "lambda_expression");
        let class = fields(variable, "type").into_iter().find_map(|it| self.class_named(it));
        let is_constructed =
            class.is_some_and(|class| self.class(class).contains(&Form::MemberInitialiser.into()));
        let syntax_forms = held([
            (variable.kind() == "declaration" && is_reference(variable), SyntaxForm::ReferenceVariables),
            (has_keyword(code, variable, "constexpr"), SyntaxForm::ConstexprVariable),
            (is_member && has_keyword(code, variable, "static"), SyntaxForm::StaticMember),
            (is_global && is_in_namespace(variable), SyntaxForm::VariableInNamespace),
            (is_closure, SyntaxForm::NamedClosure),
            (!is_closure && child(variable, "placeholder_type_specifier").is_some(), SyntaxForm::Deduced),
        ]);
        let forms = held([
            (is_member && is_reference(variable), Form::ReferenceMember),
            (is_global && is_constructed, Form::GlobalObject),
        ]);
        syntax_forms.map(Atom::from).chain(forms.map(Atom::from)).collect()
    }

    fn class(&self, class: Node<'t>) -> Vec<Atom> {
        let code = self.code;
        let class_name = fields(class, "name").first().map_or("", |&name| text(code, name));
        let members = Vec::from_iter(fields(class, "body").into_iter().flat_map(children));
        let named = |name: &str| {
            let has_name = |member: &&Node| {
                declarator(**member).is_some_and(|it| text(code, innermost_name(it)).replace(' ', "") == name)
            };
            Vec::from_iter(members.iter().filter(has_name).copied())
        };
        let (constructors, destructors) = (named(class_name), named(&format!("~{class_name}")));
        let copies =
            |it: &Node| matches!(parameters(*it)[..], [only] if text(code, only).contains(class_name));
        let works = |it: &Node| fields(*it, "body").iter().any(|body| body.named_child_count() > 0);
        let takes_values = |it: &&Node| !copies(it) && !parameters(**it).is_empty();
        let initialises = |member: &Node| {
            member.child_by_field_name("default_value").is_some()
                || child(*member, "field_initializer_list").is_some()
        };
        let syntax_forms = held([
            (constructors.iter().any(|&it| parameters(it).is_empty()), SyntaxForm::UserConstructor),
            (constructors.iter().any(copies), SyntaxForm::CopyConstructor),
            (constructors.iter().filter(takes_values).any(works), SyntaxForm::InConstructor),
            (!destructors.is_empty(), SyntaxForm::Destructor),
            (destructors.iter().any(works), SyntaxForm::InDestructor),
            (!named("operator+=").is_empty(), SyntaxForm::CompoundAssignment),
            (!named("operator()").is_empty(), SyntaxForm::FunctionObject),
            (members.iter().any(|&member| has_keyword(code, member, "virtual")), SyntaxForm::Virtual),
            (is_template(class), SyntaxForm::ClassTemplate),
        ]);
        let forms = held([(members.iter().any(initialises), Form::MemberInitialiser)]);
        syntax_forms.map(Atom::from).chain(forms.map(Atom::from)).collect()
    }

    /// What the expressions and types in any piece of code show.
    fn used_in(&self, node: Node<'t>) -> impl Iterator<Item = Atom> {
        let code = self.code;
        let qualified = Vec::from_iter(
            below(node, "qualified_identifier")
                .into_iter()
                .filter_map(|name| text(code, name).strip_prefix("std::")?.split(['<', ':']).next()),
        );
        let has = |name| qualified.contains(&name);
        let made = below(node, "new_expression").into_iter().flat_map(|it| fields(it, "type"));
        let makes_object = made.into_iter().any(|ty| self.class_named(ty).is_some());
        let syntax_forms = held([
            (has("array"), SyntaxForm::StdArray),
            (has("vector"), SyntaxForm::StdVector),
            (has("span"), SyntaxForm::StdSpan),
            (has("pair"), SyntaxForm::StdPair),
            (has("min") || has("max") || has("abs"), SyntaxForm::StdAlgorithm),
            (makes_object, SyntaxForm::ObjectOnHeap),
            (!below(node, "structured_binding_declarator").is_empty(), SyntaxForm::StructuredBinding),
        ]);
        Vec::from_iter(syntax_forms.map(Atom::from)).into_iter()
    }

    fn class_named(&self, ty: Node<'t>) -> Option<Node<'t>> {
        let declaration = self.find(text(self.code, innermost_name(ty)), ty.start_byte())?;
        CLASSES.contains(&declaration.kind()).then_some(declaration)
    }
}

pub(super) fn function(function: Node) -> Vec<Atom> {
    let list = function
        .parent()
        .filter(|_| is_template(function))
        .and_then(|it| it.child_by_field_name("parameters"));
    let has_parameter = |kind| list.is_some_and(|list| child(list, kind).is_some());
    let syntax_forms = held([
        (is_in_namespace(function), SyntaxForm::FunctionInNamespace),
        (has_parameter("parameter_declaration"), SyntaxForm::TemplateArgument),
        (has_parameter("type_parameter_declaration"), SyntaxForm::Deduced),
    ]);
    syntax_forms.map(Atom::from).collect()
}

/// Without the pointers, bounds, parameters, values and scopes around it.
fn innermost_name(declarator: Node) -> Node {
    fn inner<'t>(outer: &Node<'t>) -> Option<Node<'t>> {
        let is_unlabelled = matches!(outer.kind(), "reference_declarator" | "parenthesized_declarator");
        let labelled = outer.child_by_field_name("declarator").or_else(|| outer.child_by_field_name("name"));
        labelled.or_else(|| outer.named_child(0).filter(|_| is_unlabelled))
    }
    std::iter::successors(Some(declarator), inner).last().unwrap_or(declarator)
}

fn is_in_namespace(declaration: Node) -> bool {
    ancestors(declaration).any(|outer| outer.kind() == "namespace_definition")
}
