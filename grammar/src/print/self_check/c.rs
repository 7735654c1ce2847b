//! Self-checking programs in C.

use super::plan::{Check, Flag, MustBe, Plan, observed};
use super::{Housing, Snapshot, nested};
use crate::print::files::{Files, Part};
use crate::print::{Text, c_expr, c_files, c_scope, cxx_library, main_block};
use crate::{BinaryOp, Case, DIGEST_FACTOR, DIGEST_MODULUS, Encoding, Expr, Language, Scalar, VarId};

/// Each header, with the words that need it.
const HEADERS: &[(&str, &[&str])] = &[
    ("complex.h", &["complex", "creal", "cimag", "conj", "* I"]),
    ("math.h", &["trunc", "round", "floor", "ceil"]),
    ("omp.h", &["omp_"]),
    ("openacc.h", &["acc_"]),
    ("stdbool.h", &["bool", "true", "false"]),
    ("stdint.h", &["8_t", "16_t", "32_t", "64_t"]),
    ("stdio.h", &["printf"]),
    ("stdlib.h", &["malloc", "free"]),
];

pub(super) fn program(files: &mut Files, case: &Case, snapshots: &[Snapshot], housing: Housing) {
    let plan = Plan::new(case, snapshots, |ty, value| ty.cells() == 1 || value.as_constant() == Some(0));
    // What it includes depends on all the rest.
    let mut rest = Files::new(files.language, &[case], Text::new(files.language, case.model()));
    definitions(&mut rest, case, &plan, housing);
    let (code, text) = (rest.code(), c_files::common_text(files, &[case]));
    let needed = HEADERS.iter().filter(|(_, words)| words.iter().any(|word| code.contains(word)));
    let mut headers = Vec::from_iter(needed.map(|&(header, _)| header));
    if case.building.is_cxx {
        headers.retain(|header| !matches!(*header, "complex.h" | "math.h" | "stdbool.h"));
        headers.splice(..0, cxx_library::headers(&[case]));
    }
    for header in headers {
        text.line(&format!("#include <{header}>"));
    }
    for line in include_str!("../support/common.h").lines() {
        let name = line.strip_prefix("#define ").and_then(|rest| rest.split_inclusive('(').next());
        if name.is_some_and(|name| code.contains(name)) {
            text.line(line);
        }
    }
    text.blank();
    definitions(files, case, &plan, housing);
}

fn definitions(files: &mut Files, case: &Case, plan: &Plan, housing: Housing) {
    let common = files.text(if case.building.files.is_empty() { Part::Main } else { Part::Header });
    c_scope::speller(case).requires().iter().for_each(|requires| common.directive(requires));
    c_files::file_scope(files, case);
    let code = files.main();
    code.line(if housing == Housing::Main { "int main(void) {" } else { "static void test(void) {" });
    code.indented(|code| body(code, plan));
    code.line("}");
    if housing == Housing::Procedure {
        code.verbatim("\nint main(void) {\n  test();\n}");
    }
}

fn body(text: &mut Text, plan: &Plan) {
    let case = &plan.case;
    declarations(text, plan);
    c_scope::set_up(text, case);
    text.checks = Some(plan.written(check));
    main_block(text, case, Language::C);
    plan.digests().flat_map(|digest| check(case, &digest)).for_each(|line| text.line(&line));

    let (flag, flag_argument) = match plan.flag {
        Flag::Unmeasured if !case.observes() => return,
        Flag::Unmeasured => ("", String::new()),
        Flag::Itself(flag) => (" ran_on_host=%d", format!(", {}", case[flag].name)),
        Flag::Gathered => (" ran_on_host=%d", ", ran_on_host".to_owned()),
    };
    let (verdict, argument) =
        if plan.compares() { ("%s", ", wrong ? \"fail\" : \"pass\"") } else { ("pass", "") };
    text.line(&format!("printf(\"RESULT{flag} check={verdict}\\n\"{flag_argument}{argument});"));
}

fn declarations(text: &mut Text, plan: &Plan) {
    let case = &plan.case;
    let mut declared: Vec<(Scalar, String)> = Vec::new();
    for id in c_scope::bare_variables(case) {
        declared.push((case[id].ty.element(), c_scope::declarator(case, id) + &initialiser(plan, id)));
    }
    declared.extend((plan.flag == Flag::Gathered).then(|| (Scalar::I32, "ran_on_host = 0".to_owned())));
    declared.extend(plan.compares().then(|| (Scalar::I32, "wrong = 0".to_owned())));
    declared.sort_by_key(|(scalar, _)| *scalar);
    for alike in declared.chunk_by(|left, right| left.0 == right.0) {
        let names: Vec<_> = alike.iter().map(|(_, name)| name.as_str()).collect();
        text.line(&format!("{} {};", case.c_type(alike[0].0), names.join(", ")));
    }
}

fn initialiser(plan: &Plan, id: VarId) -> String {
    let ty = &plan.case[id].ty;
    let filled = plan.initial.iter().filter(|(variable, _)| *variable == id).map(|(_, value)| value.clone());
    let listed = plan.tables.iter().filter(|(variable, _)| *variable == id).flat_map(|(_, cells)| cells);
    let values = filled.chain(listed.map(|&cell| Expr::constant(ty.element(), cell)));
    c_scope::initialiser(&plan.case, ty, values)
}

fn check(case: &Case, check: &Check) -> Vec<String> {
    match check {
        Check::Nothing => Vec::new(),
        Check::Compare { actual, counters, expected } => {
            let place = observed(actual, counters);
            let format = match actual.scalar {
                Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::Bool | Scalar::Procedure => "%d",
                Scalar::U8 | Scalar::U16 | Scalar::U32 => "%u",
                Scalar::I64 => "%lld",
                Scalar::U64 => "%llu",
                Scalar::F32 | Scalar::F64 => "%.17g",
                Scalar::C32 | Scalar::C64 => "%.17g%+.17gi",
            };
            let value = |expr: &Expr| {
                let text = c_expr::value(case, expr);
                let cast = match expr.scalar {
                    Scalar::C32 | Scalar::C64 if case.building.is_cxx => {
                        return format!("std::real({text}), std::imag({text})");
                    }
                    Scalar::C32 | Scalar::C64 => return format!("creal({text}), cimag({text})"),
                    Scalar::I64 => "(long long)",
                    Scalar::U64 => "(unsigned long long)",
                    _ if expr == actual && case.encoding_of(&place) == Some(Encoding::LongDouble) => {
                        "(double)"
                    }
                    _ => return text,
                };
                if text.contains('?') { format!("{cast}({text})") } else { format!("{cast}{text}") }
            };
            let (wanted, argument) = match expected.as_constant().filter(|_| !actual.scalar.is_complex()) {
                Some(constant) if actual.scalar.is_real() => (crate::print::decimal(constant), String::new()),
                Some(constant) if actual.scalar.is_unsigned() => {
                    ((constant as u64).to_string(), String::new())
                }
                Some(constant) => (constant.to_string(), String::new()),
                None => (format.to_owned(), format!(", {}", value(expected))),
            };
            let subscripts =
                actual.children()[place.subscripts.len()..].iter().zip(case.open_dimensions(&place));
            let indices: String = subscripts
                .map(|(subscript, each)| {
                    format!(", {}", c_expr::value(case, &subscript.clone().offset(-each.lower)))
                })
                .collect();
            let picks = [c_expr::subscripts(case, &place), vec!["%d".into(); counters.len()]].concat();
            let label = case.designator(&place, Language::C, &picks).replace(" % ", " %% ");
            let test = format!("if ({})", c_expr::binary(case, BinaryOp::NotEqual, actual, expected).text);
            let report = format!(
                "wrong = printf(\"{label} = {format}, expected {wanted}\\n\"{indices}, {}{argument});",
                value(actual)
            );
            nested(loops(case, actual, counters).chain([test, report]))
        }
        Check::Digest { actual, counters, sum, .. } => {
            let (sum, cell) = (&case[*sum].name, c_expr::factor(case, &actual.clone().digested()));
            let fold =
                format!("{sum} = ({sum} * {DIGEST_FACTOR} + {cell} % {DIGEST_MODULUS}) % {DIGEST_MODULUS};");
            nested(loops(case, actual, counters).chain([fold]))
        }
        &Check::Flag { variable, gathered, must_be } => {
            let name = &case[variable].name;
            let gather = format!("if ({name} != 0 && ran_on_host != -1) ran_on_host = {name} == 1 ? 1 : -1;");
            let compare = match must_be {
                MustBe::Anything => Vec::new(),
                MustBe::Set => nested([
                    format!("if ({name} != 0 && {name} != 1)"),
                    format!("wrong = printf(\"{name} = %d, expected 0\\n\", {name});"),
                ]),
                MustBe::Exactly(value) => self::check(case, &Check::of_flag(variable, value)),
            };
            gathered.then_some(gather).into_iter().chain(compare).collect()
        }
    }
}

fn loops(case: &Case, actual: &Expr, counters: &[VarId]) -> impl Iterator<Item = String> {
    counters.iter().zip(case.open_dimensions(&observed(actual, counters))).map(|(&counter, dimension)| {
        let name = &case[counter].name;
        format!("for (int {name} = {}; {name} < {}; {name}++)", dimension.lower, dimension.upper() + 1)
    })
}
