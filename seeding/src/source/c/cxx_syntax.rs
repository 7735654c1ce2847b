//! Finds the parts of C++'s functions and lambdas in tree-sitter's tree.

use tree_sitter::Node;

use crate::source::walk::{child, children, fields};

pub(super) fn is_callable(node: &Node) -> bool {
    matches!(node.kind(), "function_definition" | "lambda_expression")
}

pub(super) fn is_template(function: Node) -> bool {
    function.parent().is_some_and(|outer| outer.kind() == "template_declaration")
}

pub(super) fn is_reference(variable: Node) -> bool {
    let declarators = fields(variable, "declarator").into_iter();
    declarators
        .flat_map(|it| below(it, "reference_declarator"))
        .any(|it| child(it, "structured_binding_declarator").is_none())
}

/// The one that has the parameters.
pub(super) fn declarator(callable: Node) -> Option<Node> {
    let inner = |outer: &Node<'_>| outer.kind().ends_with("function_declarator");
    std::iter::successors(callable.child_by_field_name("declarator"), |outer| {
        outer.child_by_field_name("declarator").or_else(|| outer.named_child(0))
    })
    .find(inner)
}

pub(super) fn parameters(callable: Node) -> Vec<Node> {
    declarator(callable).into_iter().flat_map(|it| fields(it, "parameters")).flat_map(children).collect()
}

/// The plain names that the statement calls.
pub(super) fn callees(statement: Node) -> Vec<Node> {
    let named = below(statement, "call_expression").into_iter().flat_map(|call| fields(call, "function"));
    named.filter(|callee| callee.kind() == "identifier").collect()
}

/// The nodes of this kind, at any depth.
pub(super) fn below<'t>(top: Node<'t>, kind: &str) -> Vec<Node<'t>> {
    let (mut found, mut waiting) = (Vec::new(), vec![top]);
    while let Some(node) = waiting.pop() {
        found.extend((node.kind() == kind).then_some(node));
        waiting.extend(children(node));
    }
    found
}

pub(super) fn text<'c>(code: &'c str, node: Node) -> &'c str {
    code.get(node.byte_range()).unwrap_or_default()
}

pub(super) fn ancestors(node: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(node.parent(), Node::parent)
}

pub(super) fn has_keyword(code: &str, declaration: Node, keyword: &str) -> bool {
    declaration.children(&mut declaration.walk()).any(|part| text(code, part) == keyword)
}
