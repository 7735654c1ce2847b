//! A finding's program builds, passes where the values are right, and names those that are not.

use offuzz_grammar::build::*;
use offuzz_grammar::{Case, Housing, Language, Scalar, Version};
use offuzz_oracle::{Evidence, snapshots};
use offuzz_runner::{Executor, OptLevel, Variant};
use offuzz_triage::{CheckedCase, Examiner, Tester};

use crate::real::variant;

async fn host_compiler(language: Language) -> Variant {
    let keys = match language {
        Language::C | Language::Cxx => {
            "c = ['gcc-12', '-fopenmp', '-foffload=disable', '-Werror=format', '-Werror=implicit-function-declaration']"
        }
        Language::Fortran => "fortran = ['gfortran-12', '-fopenmp', '-foffload=disable', '-std=f2018']",
    };
    variant(keys, "").await.0
}

async fn output(variant: &Variant, program: &str) -> Vec<String> {
    let built = variant.build(program, OptLevel::O0, Version::V4_5).await.result;
    built.unwrap_or_else(|unbuilt| panic!("{program}\n{}", unbuilt.failure.message)).run().await.output.lines
}

/// One observation for each way of checking: a scalar, a table, a constant, a formula, a digest, a repeat.
fn every_check(scalar: Scalar) -> Case {
    let mut case = Case::new(Version::V4_5);
    let (x, i, j) = (case.scalar("x", scalar), case.counter("i"), case.counter("j"));
    let [a, b, c, d] = [("a", &[2, 3][..]), ("b", &[40]), ("c", &[100]), ("d", &[100])]
        .map(|(name, extents)| case.array(name, scalar, extents));
    let from = |value: offuzz_grammar::Expr| {
        if scalar.is_numeric() { value.to(scalar) } else { apply(value, offuzz_grammar::BinaryOp::Less, 2) }
    };
    case.body = vec![
        set(x, 1),
        each(i, 0..2, [each(j, 0..3, [set(a.at(i).at(j), from(i * 3 + j))])]),
        each(i, 0..40, [set(b.at(i), 1)]),
        each(i, 0..100, [set(c.at(i), from(i.into())), set(d.at(i), from(i % 7))]),
    ];
    case.body.extend([x, a, b, c, d].map(observe));
    case.body.push(each(i, 1..4, [set(a.at(0).at(0), from(i.into())), observe(a)]));
    case
}

#[tokio::test]
async fn each_kind_of_check_passes_and_can_fail() {
    for language in [Language::C, Language::Fortran] {
        let variant = host_compiler(language).await;
        for (scalar, housing) in [
            (Scalar::I32, Housing::Main),
            (Scalar::I64, Housing::Procedure),
            (Scalar::F32, Housing::Main),
            (Scalar::Bool, Housing::Main),
        ] {
            let case = every_check(scalar);
            let mut expected = snapshots(&case).unwrap();
            let right = case.self_checking_program(language, housing, &expected, &[]);
            assert_eq!(output(&variant, &right).await, ["RESULT check=pass"], "{right}");

            for cell in expected.iter_mut().map(|snapshot| snapshot.cells.last_mut().unwrap()) {
                *cell = if *cell == 0 { scalar.one() } else { 0 };
            }
            let lines =
                output(&variant, &case.self_checking_program(language, housing, &expected, &[])).await;
            let names: String = lines.iter().filter_map(|line| line.chars().next()).collect();
            assert!(names.len() == 7 && "xabcd".chars().all(|name| names.contains(name)), "{lines:?}");
            assert_eq!(lines[6], "RESULT check=fail");
        }
    }
}

#[tokio::test]
async fn whole_generated_cases_check_themselves() {
    for language in [Language::C, Language::Fortran] {
        let variant = host_compiler(language).await;
        let request = offuzz_generator::Request::new([(language, Version::V4_5)], &[], &[]).unwrap();
        let cases = (0..).filter_map(|seed| request.generate(seed).ok());
        let mut checked = 0;
        for drawn in cases.filter(|drawn| drawn.expectation.evidence == Evidence::Construct).take(5) {
            let drawn = CheckedCase { case: drawn.case, language, expectation: drawn.expectation };
            // The compiler has defects of its own.
            if !Tester::new(&Executor::new(1), &variant, OptLevel::O0).standalone(&drawn, 1).await.is_empty()
            {
                continue;
            }
            checked += 1;
            let program = drawn.self_checking_program(Housing::Main, &[]);
            assert_eq!(
                output(&variant, &program).await,
                [drawn.passing_line(variant.placement)],
                "{program}"
            );
        }
        assert!(checked >= 2);
    }
}
