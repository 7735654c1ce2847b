//! Cases to reduce.

use offuzz_generator::Request;
use offuzz_grammar::Leaf::*;
use offuzz_grammar::build::*;
use offuzz_grammar::{Case, Direction, Language, MapType, Reduction, Scalar, Sharing, Stmt, Version};
use offuzz_triage::CheckedCase;

/// Cases of both languages, by seed, that hold one of these atoms.
pub(crate) fn generated(atoms: &[&str]) -> impl Iterator<Item = CheckedCase> + use<> {
    let newest = [(Language::C, Version::V5_2), (Language::Fortran, Version::V5_2)];
    let request = Request::new(newest, &atoms.iter().map(|&id| id.into()).collect::<Vec<_>>(), &[]).unwrap();
    let cases = (0..2000).filter_map(move |seed| request.generate(seed).ok());
    cases.map(|drawn| CheckedCase {
        case: drawn.case,
        language: drawn.language,
        expectation: drawn.expectation,
    })
}

/// Three kernels and a strided update.
pub(crate) fn medley(language: Language) -> CheckedCase {
    let mut case = Case::new(Version::V5_2);
    let (a, b) = (case.array("a1", Scalar::I64, &[300]), case.array("a2", Scalar::F64, &[6, 20]));
    let (sum, scale) = (case.scalar("s1", Scalar::I64), case.scalar("s2", Scalar::F64));
    let (flag, i, j) = (case.host_flag(), case.counter("p"), case.counter("q"));
    let wide = |value: offuzz_grammar::Expr| value.to(Scalar::I64);
    case.body = vec![
        each(i, 0..300, [set(a.at(i), wide(i * 3) - 40)]),
        each(i, 0..6, [each(j, 0..20, [set(b.at(i).at(j), (i + j).to(Scalar::F64))])]),
        set(sum, 1234),
        set(scale, 2.5),
        set(flag, -1),
        omp([Target], [map(MapType::Tofrom, flag)], [Stmt::Probe(flag.id)]),
        observe(flag),
        omp(
            [Target, Teams, Distribute, Parallel, For],
            [collapse(2), share(Sharing::Firstprivate, scale), map(MapType::Tofrom, b)],
            [each(i, 0..6, [each(j, 0..20, [set(b.at(i).at(j), b.at(i).at(j) * scale + 1.0)])])],
        ),
        observe(b),
        omp(
            [TargetData],
            [map(MapType::To, a)],
            [
                omp([Target, Parallel, For, Simd], [], [each(i, 0..300, [set(a.at(i), a.at(i) + 7)])]),
                update(Direction::From, a.strided(30, 50, 3)),
                omp(
                    [Target, Teams, Distribute],
                    [reduce(Reduction::Plus, sum), map(MapType::Tofrom, sum)],
                    [each(i, 10..290, [accumulate(sum, Reduction::Plus, a.at(i) * 2)])],
                ),
            ],
        ),
        observe(a),
        observe(sum),
    ];
    CheckedCase::new(case, language).unwrap()
}

/// The reduction starts from a value that `sections` sets on the device.
pub(crate) fn set_in_sections() -> CheckedCase {
    let mut case = Case::new(Version::V5_2);
    let (x, flag, i) = (case.scalar("x", Scalar::I32), case.host_flag(), case.counter("i"));
    let start = omp([Sections], [], [omp([Section], [], [set(x, -3)])]);
    let raise = omp([For], [reduce(Reduction::Max, x)], [each(i, 0..2, [accumulate(x, Reduction::Max, i)])]);
    case.body = vec![
        set(flag, -1),
        omp([Target], [map(MapType::Tofrom, flag)], [Stmt::Probe(flag.id)]),
        observe(flag),
        omp([Target, Parallel], [map(MapType::From, x)], [start, raise]),
        observe(x),
    ];
    CheckedCase::new(case, Language::C).unwrap()
}

pub(crate) fn text(checked: &CheckedCase) -> String {
    checked.self_checking_program(offuzz_grammar::Housing::Main, &[])
}

pub(crate) fn has_atom(checked: &CheckedCase, id: &str) -> bool {
    checked.case.atoms(checked.language).iter().any(|atom| atom.to_string() == id)
}
