//! Statements in free-form Fortran.

use super::fortran_expr;
use super::fortran_scope::speller;
use super::{Text, fortran_calls, fortran_objects, fortran_syntax_forms, is_on_host, openacc, step_suffix};
use crate::{Case, Construct, Expr, Leaf, Loop, Place, Reduction, Role, Stmt};

pub(super) fn block(text: &mut Text, case: &Case, block: &[Stmt]) {
    for stmt in block {
        statement(text, case, stmt);
    }
}

fn statement(text: &mut Text, case: &Case, stmt: &Stmt) {
    let value = |expr| fortran_expr::value(case, expr);
    match stmt {
        Stmt::Assign { place, value } => text.line(&format!(
            "{} = {}",
            fortran_expr::place(case, place),
            fortran_expr::encoded(case, place, value)
        )),
        Stmt::Object { place, action } => text.line(&fortran_objects::statement(case, place, action)),
        Stmt::Accumulate { place, op, value } => text.line(&accumulation(case, place, *op, value)),
        Stmt::Spelled(spelled) => fortran_syntax_forms::statement(text, case, spelled),
        Stmt::If { condition, then, otherwise } => {
            text.line(&format!("if ({}) then", value(condition)));
            text.indented(|text| block(text, case, then));
            if !otherwise.is_empty() {
                text.line("else");
                text.indented(|text| block(text, case, otherwise));
            }
            text.line("end if");
        }
        Stmt::Loop(nest) => {
            text.line(&loop_header(case, nest));
            text.indented(|text| block(text, case, &nest.body));
            text.line("end do");
        }
        Stmt::Omp(inner) if inner.acc_leaf().is_some() => {
            openacc::construct(text, speller(case), inner, block)
        }
        Stmt::Omp(directive) => construct(text, case, directive),
        Stmt::Call(call) => text.line(&fortran_calls::call(case, call)),
        Stmt::Probe(flag) => {
            text.line(&format!("{} = merge(1, 0, {})", case[*flag].name, is_on_host(case.model())))
        }
        Stmt::Observe(_) if text.checks.is_some() => text.next_check(),
        Stmt::Observe(place) if case[place.variable].role == Role::HostFlag => {
            text.line(&format!("call observe_flag('{0}', {0})", case[place.variable].name))
        }
        Stmt::Observe(place) => text.line(&fortran_objects::observe(case, place)),
    }
}

pub(super) fn loop_header(case: &Case, nest: &Loop) -> String {
    let [first, last] = [&nest.first, &nest.last].map(|bound| fortran_expr::value(case, bound));
    let step = step_suffix(", ", nest.step);
    format!("do {} = {first}, {last}{step}", case[nest.variable].name)
}

fn accumulation(case: &Case, place: &Place, op: Reduction, value: &Expr) -> String {
    let new = Expr::binary(op.operator(), Expr::load(value.scalar, place.clone()), value.clone());
    format!("{} = {}", fortran_expr::place(case, place), fortran_expr::encoded(case, place, &new))
}

fn construct(text: &mut Text, case: &Case, construct: &Construct) {
    let (leaf, body, speller) = (construct.innermost(), &construct.body, speller(case));
    if leaf == Leaf::Requires {
        return;
    }
    if let Some([wait, post]) = speller.doacross(construct) {
        text.directive(&wait);
        block(text, case, body);
        return text.directive(&post);
    }
    text.directive(&speller.chosen(construct));
    if leaf.takes_loop() {
        block(text, case, body);
    } else {
        text.indented(|text| {
            // From 5.1 a `block` at the start would be taken for the construct's whole block.
            if matches!(&body[..], [Stmt::Spelled(first), _, ..] if first.local.is_some()) {
                text.line("continue");
            }
            block(text, case, body);
        });
    }
    let needs_end = match leaf {
        Leaf::Section | Leaf::Dispatch => false,
        Leaf::Atomic => body.len() > 1,
        _ if leaf.takes_loop() => speller.ends_with_nowait(construct),
        _ => !leaf.is_standalone(),
    };
    if needs_end {
        text.directive(&speller.end(construct));
    }
}
