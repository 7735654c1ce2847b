//! Self-checking programs in Fortran.

use super::plan::{Check, Flag, MustBe, Plan, observed};
use super::{Housing, Snapshot, nested};
use crate::print::files::Files;
use crate::print::{Text, fortran_procedures, fortran_scope, main_block};
use crate::print::{fortran_expr, fortran_modules};
use crate::{BinaryOp, Case, DIGEST_FACTOR, DIGEST_MODULUS, Expr, Language, Node, Role, Scalar, Type, VarId};

const PRINT: &str = "print '(*(g0,1x))'";

pub(super) fn program(files: &mut Files, case: &Case, snapshots: &[Snapshot], housing: Housing) {
    let plan = Plan::new(case, snapshots, |_, _| true);
    fortran_modules::requirements(files, &[case]);
    let modules = fortran_modules::define(files, case, "shared");
    let text = files.main();
    text.line(if housing == Housing::Main { "program main" } else { "subroutine test()" });
    text.indented(|text| fortran_scope::scope(text, case, &modules, &body(&plan)));
    fortran_procedures::contained(text, case, None);
    if housing == Housing::Procedure {
        text.verbatim("end subroutine\n\nprogram main\n  call test()");
    }
    text.line("end program");
}

fn body(plan: &Plan) -> String {
    let case = &plan.case;
    let mut code = Text::new(Language::Fortran, case.model());
    code.checks = Some(plan.written(check));
    fortran_scope::set_up(&mut code, case);
    for (variable, value) in &plan.initial {
        code.line(&format!("{} = {}", case[*variable].name, fortran_expr::value(case, value)));
    }
    for (table, cells) in &plan.tables {
        code.line(&format!("{} = {}", case[*table].name, constructor(case, *table, cells)));
    }
    main_block(&mut code, case, Language::Fortran);
    plan.digests().flat_map(|digest| check(case, &digest)).for_each(|line| code.line(&line));

    let start = match plan.flag {
        Flag::Unmeasured => "'RESULT".into(),
        Flag::Itself(flag) => format!("'RESULT ran_on_host=', {}, '", case[flag].name),
        Flag::Gathered => "'RESULT ran_on_host=', ran_on_host, '".into(),
    };
    let verdict = if plan.compares() { "', check" } else { "pass'" };
    if case.observes() {
        code.line(&format!("print '(*(g0))', {start} check={verdict}"));
    }
    let code = code.finish();

    // Whole-array statements leave some counters unused.
    let (mut declared, mut text) = (case.clone(), Text::new(Language::Fortran, case.model()));
    let mut used: Vec<_> =
        case.ids().filter(|&id| fortran_scope::keywords(&code).any(|word| word == case[id].name)).collect();
    if plan.flag == Flag::Gathered {
        used.push(declared.declare("ran_on_host = 0", Type::Scalar(Scalar::I32), Role::Data));
    }
    fortran_scope::declare_in_unit(&mut text, &declared, used.into_iter());
    if plan.compares() {
        text.line("character(4) :: check = 'pass'");
    }
    text.finish() + &code
}

fn constructor(case: &Case, table: VarId, cells: &[i64]) -> String {
    let ty = &case[table].ty;
    let value = |&cell: &i64| fortran_expr::value(case, &Expr::constant(ty.element(), cell));
    let values = cells.iter().map(value).collect::<Vec<_>>().join(", ");
    let list =
        if ty.element() == Scalar::I64 { format!("[integer(8) :: {values}]") } else { format!("[{values}]") };
    if ty.dimensions().len() == 1 { list } else { format!("reshape({list}, shape({}))", case[table].name) }
}

fn check(case: &Case, check: &Check) -> Vec<String> {
    let value = |expr| fortran_expr::value(case, expr);
    match check {
        Check::Nothing => Vec::new(),
        Check::Compare { actual, counters, expected } => {
            let place = observed(actual, counters);
            let name = case.designator(&place.member(), Language::Fortran, &[]);
            let cells: i64 = case.open_dimensions(&place).iter().map(|each| each.extent).product();
            let differs = if actual.scalar == Scalar::Bool { BinaryOp::Neqv } else { BinaryOp::NotEqual };
            let is_whole = matches!(expected.node, Node::Constant(_) | Node::Load(_))
                && expected.children().len()
                    == counters.len() * usize::from(expected.as_constant().is_none());
            // A short array reads better side by side with its expected values.
            if is_whole && cells <= 16 && case.is_whole_array(&place) {
                let [actual, expected] = [actual, expected].map(|expr| without_subscripts(expr, counters));
                let test = fortran_expr::binary(case, differs, &actual, &expected).text;
                let test = if counters.is_empty() { test } else { format!("any({test})") };
                let [seen, wanted] = [&actual, &expected].map(|expr| fortran_expr::value(case, expr));
                return reported(&test, &format!("'{name}:', {seen}, 'expected', {wanted}"));
            }
            let test = fortran_expr::binary(case, differs, actual, expected).text;
            // No string holds a blank, where a long line might be continued.
            let indices: Vec<_> = counters.iter().rev().map(|&id| case[id].name.as_str()).collect();
            let label = if indices.is_empty() {
                format!("'{name}:'")
            } else {
                format!("'{name}(', {}, '):'", indices.join(", ',', "))
            };
            let report = format!("{label}, {}, 'expected', {}", value(actual), value(expected));
            looped(case, actual, counters, reported(&test, &report))
        }
        Check::Digest { actual, counters, sum, .. } => {
            let (sum, cell) = (&case[*sum].name, fortran_expr::value(case, &actual.clone().digested()));
            let modulus = format!("{DIGEST_MODULUS}_8");
            let fold = format!("{sum} = mod({sum} * {DIGEST_FACTOR} + mod({cell}, {modulus}), {modulus})");
            looped(case, actual, counters, vec![fold])
        }
        &Check::Flag { variable, gathered, must_be } => {
            let name = &case[variable].name;
            let gather =
                format!("if ({name} /= 0 .and. ran_on_host /= -1) ran_on_host = merge(1, -1, {name} == 1)");
            let compare = match must_be {
                MustBe::Anything => Vec::new(),
                MustBe::Set => reported(
                    &format!("{name} /= 0 .and. {name} /= 1"),
                    &format!("'{name}:', {name}, 'expected', 0"),
                ),
                MustBe::Exactly(value) => self::check(case, &Check::of_flag(variable, value)),
            };
            gathered.then_some(gather).into_iter().chain(compare).collect()
        }
    }
}

fn without_subscripts(expr: &Expr, counters: &[VarId]) -> Expr {
    match &expr.node {
        Node::Load(_) => Expr::load(expr.scalar, observed(expr, counters)),
        _ => expr.clone(),
    }
}

fn reported(test: &str, report: &str) -> Vec<String> {
    vec![
        format!("if ({test}) then"),
        format!("  {PRINT}, {report}"),
        "  check = 'fail'".into(),
        "end if".into(),
    ]
}

fn looped(case: &Case, actual: &Expr, counters: &[VarId], body: Vec<String>) -> Vec<String> {
    let dimensions = counters.iter().zip(case.open_dimensions(&observed(actual, counters)));
    let heads =
        dimensions.map(|(&id, each)| format!("do {} = {}, {}", case[id].name, each.lower, each.upper()));
    let body = body.into_iter().map(|line| "  ".repeat(counters.len()) + &line);
    let ends = nested(counters.iter().map(|_| "end do".to_owned())).into_iter().rev();
    nested(heads).into_iter().chain(body).chain(ends).collect()
}
