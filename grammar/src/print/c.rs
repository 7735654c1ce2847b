//! Statements in C.

use super::c_scope::speller;
use super::{
    Text, c_device_memory, c_expr, c_objects, c_procedures, c_syntax_forms, cxx_calls, cxx_closures,
    cxx_statements, is_on_host, openacc,
};
use crate::{
    Atomic, BinaryOp, Case, ClauseKind, Construct, Expr, Language, Leaf, Loop, Node, Place, Reduction, Role,
    Stmt, SyntaxForm,
};

pub(super) fn block(text: &mut Text, case: &Case, block: &[Stmt]) {
    for stmt in block {
        statement(text, case, stmt);
    }
}

fn statement(text: &mut Text, case: &Case, stmt: &Stmt) {
    match stmt {
        Stmt::Assign { place, value } => {
            text.line(&format!("{} = {};", c_expr::place(case, place), c_expr::assigned(case, value)))
        }
        Stmt::Object { place, action } => text.line(&c_objects::statement(case, place, action)),
        Stmt::Spelled(spelled) => c_syntax_forms::statement(text, case, spelled),
        Stmt::Accumulate { place, op, value } => text.line(&accumulation(case, place, *op, value)),
        Stmt::If { condition, then, otherwise } => {
            text.line(&format!("if ({}) {{", c_expr::value(case, condition)));
            text.indented(|text| block(text, case, then));
            if !otherwise.is_empty() {
                text.line("} else {");
                text.indented(|text| block(text, case, otherwise));
            }
            text.line("}");
        }
        Stmt::Loop(nest) if cxx_statements::range_for(text, case, nest) => {}
        Stmt::Loop(nest) => {
            let braces = match &nest.body[..] {
                [Stmt::Object { place, .. }] => case[place.variable].has(SyntaxForm::StdVector),
                [Stmt::Assign { .. } | Stmt::Accumulate { .. } | Stmt::Call(_) | Stmt::Loop(_)] => false,
                _ => true,
            };
            text.line(&format!(
                "for ({}){}",
                loop_parts(case, nest).join("; "),
                if braces { " {" } else { "" }
            ));
            text.indented(|text| block(text, case, &nest.body));
            if braces {
                text.line("}");
            }
        }
        Stmt::Omp(inner) if inner.acc_leaf().is_some() => {
            openacc::construct(text, speller(case), inner, block)
        }
        Stmt::Omp(target) if cxx_closures::around_target(text, case, target) => {}
        Stmt::Omp(inner) => construct(text, case, inner),
        Stmt::Call(call) if case.building.is_cxx => cxx_calls::call(text, case, call),
        Stmt::Call(call) => text.line(&c_procedures::call(case, call)),
        Stmt::Probe(flag) => text.line(&format!(
            "{} = {} ? 1 : 0;",
            c_expr::place(case, &(*flag).into()),
            is_on_host(case.model())
        )),
        Stmt::Observe(_) if text.checks.is_some() => text.next_check(),
        Stmt::Observe(place) if case[place.variable].role == Role::HostFlag => {
            text.line(&format!("observe_flag(\"{0}\", {0});", case.label(place.variable)));
        }
        Stmt::Observe(place) => c_objects::observe(text, case, place),
    }
}

pub(super) fn construct(text: &mut Text, case: &Case, construct: &Construct) {
    let chain = Vec::from_iter(std::iter::successors(Some(construct), |outer| enclosed(case, outer)));
    let innermost = chain[chain.len() - 1];
    if let Some(attribute) = cxx_statements::attribute(case, &chain) {
        text.line(&attribute);
        return block_of(text, case, innermost);
    }
    chain[..chain.len() - 1].iter().for_each(|outer| text.directive(&speller(case).chosen(outer)));
    match (innermost.innermost(), speller(case).doacross(innermost)) {
        (Leaf::Requires, _) => {}
        (Leaf::Buffer, _) => c_device_memory::buffer(text, case, innermost),
        (_, Some([wait, post])) => {
            text.directive(&wait);
            block(text, case, &innermost.body);
            text.directive(&post);
        }
        _ => {
            text.directive(&speller(case).chosen(innermost));
            block_of(text, case, innermost);
        }
    }
}

/// The construct whose directive follows this one's with no brace between them.
fn enclosed<'c>(case: &Case, outer: &'c Construct) -> Option<&'c Construct> {
    let [Stmt::Omp(only)] = &outer.body[..] else { return None };
    let has_braces =
        only.body.is_empty() || only.has(ClauseKind::When) || !case.host_closures(only).is_empty();
    let is_directive =
        !matches!(outer.innermost(), Leaf::Sections | Leaf::Buffer) && !outer.has(ClauseKind::Doacross);
    (outer.innermost().takes_loop() || is_directive && !has_braces).then_some(only)
}

fn block_of(text: &mut Text, case: &Case, construct: &Construct) {
    let (leaf, body) = (construct.innermost(), &construct.body);
    let is_bare = body.len() == 1 && matches!(leaf, Leaf::Atomic | Leaf::Dispatch)
        || text.checks.is_some() && needs_no_braces(case, body);
    let inside = |text: &mut Text| match construct.atomic().filter(|_| construct.has(ClauseKind::Compare)) {
        Some((place, Atomic::Update(op, value))) => extreme(text, case, body, (place, op, value)),
        _ => block(text, case, body),
    };
    if leaf.takes_loop() || leaf.is_standalone() {
        inside(text);
    } else if is_bare {
        text.indented(inside);
    } else {
        text.braced("", "", inside);
    }
}

/// The block of an `atomic compare` that keeps a maximum or a minimum.
fn extreme(text: &mut Text, case: &Case, body: &[Stmt], (place, op, value): (&Place, Reduction, &Expr)) {
    for stmt in body {
        if matches!(stmt, Stmt::Accumulate { .. }) {
            let (target, value) = (c_expr::place(case, place), c_expr::bound(case, value));
            let order = if op == Reduction::Max { '<' } else { '>' };
            text.line(&format!("if ({target} {order} {value}) {{ {target} = {value}; }}"));
        } else {
            statement(text, case, stmt);
        }
    }
}

fn accumulation(case: &Case, place: &Place, op: Reduction, value: &Expr) -> String {
    use Reduction::*;
    let target = c_expr::place(case, place);
    match op {
        Plus | Minus | Times | Iand | Ior | Ieor => {
            format!("{target} {}= {};", c_expr::symbol(op.operator()), c_expr::value(case, value))
        }
        And | Or | Eqv | Neqv | Max | Min => {
            let new = Expr::binary(op.operator(), Expr::load(value.scalar, place.clone()), value.clone());
            format!("{target} = {};", c_expr::assigned(case, &new))
        }
    }
}

/// Its start, its test and its step.
pub(super) fn loop_parts(case: &Case, nest: &Loop) -> [String; 3] {
    let variable = &case[nest.variable];
    let name = &variable.name;
    let declaration = match variable.role {
        Role::Counter => format!("{} ", case.type_name(&variable.ty, variable.encoding, Language::C)),
        Role::Data | Role::HostFlag | Role::Mapped => String::new(),
    };
    let reads_better_open = match &nest.last.node {
        Node::Constant(last) => *last < nest.last.scalar.limit(),
        Node::Binary(BinaryOp::Subtract, operands) => operands[1].as_constant() == Some(1),
        _ => false,
    };
    let test = match nest.step > 0 {
        true if reads_better_open => format!("< {}", c_expr::bound(case, &nest.last.clone().offset(1))),
        true => format!("<= {}", c_expr::bound(case, &nest.last)),
        false => format!(">= {}", c_expr::bound(case, &nest.last)),
    };
    let advance = match nest.step {
        1 => "++".to_owned(),
        -1 => "--".to_owned(),
        step if step > 0 => format!(" += {step}"),
        step => format!(" -= {}", -step),
    };
    let start = format!("{declaration}{name} = {}", c_expr::value(case, &nest.first));
    [start, format!("{name} {test}"), format!("{name}{advance}")]
}

fn needs_no_braces(case: &Case, block: &[Stmt]) -> bool {
    match block {
        [call @ Stmt::Call(_)] => !case.callees(call).iter().any(|callee| callee.signature.is_inline()),
        _ => {
            matches!(block, [Stmt::Assign { .. } | Stmt::Accumulate { .. } | Stmt::Probe(_) | Stmt::Loop(_)])
        }
    }
}
