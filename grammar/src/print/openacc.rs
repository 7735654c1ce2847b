//! OpenACC's directives and runtime routines, in every language.

use super::directive::Speller;
use super::{Text, c_expr, names};
use crate::openacc::{AccKind, AccLeaf};
use crate::{Case, Clause, Construct, Expr, Item, Keyword, Leaf, Place, Procedure, Stmt, Storage, Type};

/// Prints the construct. `block` prints statements in the language.
pub(super) fn construct(
    text: &mut Text,
    speller: Speller,
    construct: &Construct,
    block: fn(&mut Text, &Case, &[Stmt]),
) {
    if let Some(routine) = construct.runtime_routine() {
        return text.line(&speller.runtime_call(&routine, construct));
    }
    text.directive(&speller.acc_directive(construct));
    let (leaf, body) = (construct.innermost(), &construct.body);
    let inside = |text: &mut Text| block(text, speller.case, body);
    let has_no_block = leaf.takes_loop()
        || leaf.is_standalone()
        || matches!(construct.acc_leaf(), Some(AccLeaf::Cache | AccLeaf::Declare));
    if has_no_block {
        inside(text);
    } else if leaf == Leaf::Atomic && body.len() == 1 {
        text.indented(inside);
    } else if speller.language.is_like_c() {
        text.braced("", "", inside);
    } else {
        text.indented(|text| {
            // From 3.1 a `block` at the start would be taken for the construct's whole block.
            if matches!(&body[..], [Stmt::Spelled(first), _, ..] if first.local.is_some()) {
                text.line("continue");
            }
            inside(text);
        });
        text.directive(&format!("end {}", Leaf::directive_name(&construct.leaves, speller.language)));
    }
}

impl Speller<'_> {
    pub(super) fn acc_directive(self, construct: &Construct) -> String {
        let mut clauses = Vec::from_iter(&construct.clauses);
        let mut name = Leaf::directive_name(&construct.leaves, self.language);
        // These lists belong to the directive's name.
        if let Some(own) = clauses.iter().position(|clause| clause.kind.name() == name) {
            name = self.acc_clause(clauses.remove(own));
        }
        clauses.into_iter().fold(name, |text, clause| format!("{text} {}", self.acc_clause(clause)))
    }

    pub(super) fn acc_clause(self, clause: &Clause) -> String {
        let (name, kind) = (clause.kind.name(), clause.acc_kind());
        let value = |expr: &Expr| self.case.expr_text(expr, self.language);
        let number = |number: i64| {
            if number == 0 && kind == Some(AccKind::Tile) { "*".into() } else { number.to_string() }
        };
        let is_of_target = !matches!(kind, Some(AccKind::UseDevice | AccKind::Deviceptr));
        let mut operands = Vec::from_iter(clause.items.iter().map(|item| self.item(item, is_of_target)));
        operands.extend(clause.argument.iter().map(value));
        operands.extend(clause.numbers().chain(clause.number()).map(number));
        let keyword = clause.keywords().next();
        let modifier = match (kind, keyword) {
            (Some(AccKind::Default), Some(keyword)) => return format!("{name}({})", keyword.name()),
            (Some(AccKind::DeviceType), _) => return format!("{name}(*)"),
            (_, Some(Keyword::Static)) if operands.is_empty() => return format!("{name}(static: *)"),
            (_, Some(Keyword::PresentOr)) => return format!("present_or_{name}({})", operands.join(", ")),
            (_, Some(keyword)) => Some(keyword.name()),
            (_, None) => clause.operator().and_then(|op| op.identifier(self.language)),
        };
        match modifier {
            _ if operands.is_empty() => name.into(),
            Some(modifier) => format!("{name}({modifier}: {})", operands.join(", ")),
            None => format!("{name}({})", operands.join(", ")),
        }
    }

    pub(super) fn routine(self, routine: Procedure) -> String {
        let is_named = routine.construct.has_acc(AccKind::Named);
        let name = if is_named { format!("({})", names::procedure(routine)) } else { String::new() };
        let level = routine.construct.clauses.iter().find(|clause| clause.acc_kind() != Some(AccKind::Named));
        format!("routine{name} {}", level.map_or("seq", |level| level.kind.name()))
    }

    /// The call that does what a stand-alone directive does (§3.2).
    fn runtime_call(self, routine: &str, construct: &Construct) -> String {
        let is_c = self.language.is_like_c();
        let queue = |text: String| if is_c { text } else { format!("int({text}, acc_handle_kind)") };
        let mut arguments =
            construct.items().next().map(|item| self.data_arguments(item)).unwrap_or_default();
        let awaited = construct.acc_clause(AccKind::Wait).and_then(|wait| wait.numbers().next());
        arguments.extend(awaited.map(|it| queue(it.to_string())));
        if let Some(clause) = construct.acc_clause(AccKind::Async) {
            let given = clause.argument.as_ref().map(|it| queue(self.case.expr_text(it, self.language)));
            arguments.push(given.unwrap_or("acc_async_noval".into()));
        }
        let call = format!("{routine}({})", arguments.join(", "));
        if is_c { call + ";" } else { format!("call {call}") }
    }

    /// Fortran passes the item, and C its address and its size.
    fn data_arguments(self, item: &Item) -> Vec<String> {
        let case = self.case;
        if !self.language.is_like_c() {
            return vec![self.item(item, true)];
        }
        if item.is_pointer {
            return vec![format!("(void **)&{}", c_expr::object(case, &item.place))];
        }
        let section = case.spelled_out(item).section;
        if section.is_empty() {
            let address = c_expr::address(case, &item.place);
            let is_pointer = case.type_of(&item.place).and_then(Type::indirection).is_some();
            let object = if is_pointer { format!("*{address}") } else { c_expr::object(case, &item.place) };
            return vec![address, format!("sizeof({object})")];
        }
        let subscripts = item.place.subscripts.iter().cloned().chain(section.iter().map(|it| it.start(0)));
        let first = c_expr::object(case, &Place { subscripts: subscripts.collect(), ..item.place.clone() });
        let counts = section.iter().map(|triplet| c_expr::factor(case, &triplet.count) + " * ");
        vec![format!("&{first}"), format!("{}sizeof({first})", counts.collect::<String>())]
    }
}

/// The directive of a variable at file or module scope. `name` may be a common block's.
pub(super) fn declare(storage: Storage, name: &str) -> String {
    let clause = match storage {
        Storage::Declared | Storage::Common => "create",
        Storage::Link => "link",
        _ => "copyin",
    };
    format!("declare {clause}({name})")
}
