//! OpenACC's cases: their reduction, triggers, controls and translations.

use std::fs;

use offuzz_generator::Request;
use offuzz_grammar::build::{accumulate, each, observe, omp, set};
use offuzz_grammar::openacc::{AccKind, AccLeaf};
use offuzz_grammar::{Case, Construct, Language, Leaf, Model, Reduction, Scalar, Stmt, Version};
use offuzz_oracle::{Failure, Outcome};
use offuzz_runner::{Executor, OptLevel, survey};
use offuzz_triage::{Change, CheckedCase, Examiner, GivenProgram, Tester, controls};

use crate::faults::*;
use crate::samples::text;

type Fault = fn(&CheckedCase, &Setting) -> Option<Failure>;

fn crashes_on(checked: &CheckedCase, wanted: impl Fn(&Construct) -> bool) -> Option<Failure> {
    has(&checked.case, wanted).then(|| failure(Outcome::Ice, "in lower"))
}

/// A queued sum in `kernels`, of an array that a runtime routine has copied.
fn medley(language: Language) -> CheckedCase {
    let mut case = Case::new(Version::Acc3_3);
    let (a, sum, i) = (case.array("a", Scalar::I32, &[40]), case.scalar("s", Scalar::I32), case.counter("i"));
    let clauses = vec![
        AccKind::Independent.clause(),
        AccKind::Gang.clause(),
        AccKind::Vector.clause(),
        AccKind::Reduction.clause().with(Reduction::Plus).on([sum]),
        AccKind::Present.clause().on([a]),
        AccKind::Async.clause(),
    ];
    let nest = each(i, 0..40, [accumulate(sum, Reduction::Plus, a.at(i))]);
    case.body = vec![
        each(i, 0..40, [set(a.at(i), i + 1)]),
        set(sum, 5),
        AccLeaf::EnterData.stmt([AccKind::Copyin.clause().on([a]), AccKind::RuntimeCall.clause()], []),
        omp([Leaf::Acc(AccLeaf::Kernels), Leaf::Acc(AccLeaf::Loop)], clauses, [nest]),
        AccLeaf::Wait.stmt([], []),
        AccLeaf::ExitData.stmt([AccKind::Delete.clause().on([a])], []),
        observe(sum),
    ];
    CheckedCase::new(case, language).unwrap()
}

#[tokio::test(start_paused = true)]
async fn only_what_the_failure_needs_is_left_in_the_oldest_version() {
    let rows: [(Fault, &str); 4] = [
        (|it, _| crashes_on(it, reduces), "reduction"),
        (|it, _| crashes_on(it, |it| it.has_acc(AccKind::Vector)), "vector"),
        (|it, _| crashes_on(it, |it| it.acc_leaf() == Some(AccLeaf::Kernels)), "kernels"),
        (|it, _| crashes_on(it, |it| it.has_acc(AccKind::Present)), "present"),
    ];
    for (fault, needed) in rows {
        let compiler = faulty(fault);
        let reduced = reduce(&compiler, &medley(Language::C)).await.unwrap();
        let program = text(&reduced.core);
        assert_eq!(reduced.checked.case.version, Version::Acc2_6, "{program}");
        assert!(!["async", "wait", "acc_copyin", "gang"].iter().any(|it| program.contains(it)), "{program}");
        assert_eq!(program.contains("kernels"), needed == "kernels", "{program}");
        assert!(reduced.checked.expectation.measures_device(&reduced.checked.case));
        let trigger = reduced.core.learn_trigger(&compiler, &reduced.symptom, PLENTY).await;
        assert!(trigger.text_in(Model::OpenAcc).contains(needed), "{trigger}\n{program}");
        let cured = medley(Language::C).without(&trigger).expect("the trigger can be taken out");
        assert!(compiler.failure(&cured).is_none(), "{trigger}\n{}", text(&cured));
    }
}

#[tokio::test(start_paused = true)]
async fn generated_cases_end_short_with_triggers_in_their_own_words() {
    let faults: [(Fault, &str); 3] = [
        (|it, _| crashes_on(it, |it| it.has_acc(AccKind::Worker)), "acc.clause.worker"),
        (|it, _| crashes_on(it, |it| it.has_acc(AccKind::Finalize)), "acc.clause.finalize"),
        (|it, _| crashes_on(it, |it| it.acc_leaf() == Some(AccLeaf::Routine)), "acc.directive.routine"),
    ];
    for (fault, atom) in faults {
        for language in [Language::C, Language::Fortran] {
            let request = Request::new([(language, Version::Acc3_3)], &[atom.into()], &[]).unwrap();
            let original = CheckedCase::from(&(0..100).find_map(|seed| request.generate(seed).ok()).unwrap());
            let compiler = faulty(fault);
            let reduced = reduce(&compiler, &original).await.unwrap();
            let program = text(&reduced.core);
            assert!(reduced.complete && program.lines().count() <= 40, "{program}");
            assert_eq!(reduced.checked.case.version, Version::Acc2_6, "{program}");
            let trigger = reduced.core.learn_trigger(&compiler, &reduced.symptom, PLENTY).await;
            let controls = controls(&reduced.checked, Some(&trigger), Outcome::Ice);
            let labels = Vec::from_iter(controls.iter().map(|it| it.label.as_str())).join("; ");
            let words = format!("{}; {labels}", trigger.text_in(Model::OpenAcc));
            assert!(!words.contains("map") && !words.contains("target"), "{words}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_refusal_of_device_type_has_one_trigger_whatever_follows_it() {
    let mut case = medley(Language::C).case;
    let Stmt::Omp(kernel) = &mut case.body[3] else { unreachable!() };
    kernel.clauses.insert(kernel.clauses.len() - 1, AccKind::DeviceType.clause());
    let compiler = faulty(|tried, _| {
        has(&tried.case, |it| it.has_acc(AccKind::DeviceType)).then(|| failure(Outcome::Rejected, "no"))
    });
    let reduced = reduce(&compiler, &CheckedCase::new(case, Language::C).unwrap()).await.unwrap();
    let trigger = reduced.core.learn_trigger(&compiler, &reduced.symptom, PLENTY).await;
    assert_eq!(trigger.to_string(), "device_type on any directive");
}

#[test]
fn a_program_has_a_control_in_the_other_model() {
    let translated = |checked: &CheckedCase| {
        let all = controls(checked, None, Outcome::WrongAnswer);
        all.into_iter().find(|it| it.change == Change::OtherModel).expect("it can be translated")
    };
    for language in [Language::C, Language::Fortran] {
        let mut case = medley(language).case;
        case.walk_mut(&mut |stmt| match stmt {
            Stmt::Omp(kernel) if kernel.is_acc_loop() => kernel.leaves[0] = Leaf::Acc(AccLeaf::Parallel),
            _ => {}
        });
        let in_openmp = translated(&CheckedCase::new(case, language).unwrap());
        assert_eq!(in_openmp.label, "in OpenMP");
        assert!(text(&in_openmp.checked).contains("omp target teams distribute simd"));
        let back = translated(&in_openmp.checked);
        assert_eq!((&back.label[..], back.checked.case.version), ("in OpenACC", Version::Acc2_6));
    }
}

#[test]
fn a_given_program_s_model_is_that_of_its_header_or_of_its_directives() {
    let folder = tempfile::tempdir().unwrap();
    let model_of = |name: &str, source: &str| {
        fs::write(folder.path().join(name), source).unwrap();
        GivenProgram::read(&folder.path().join(name)).map(|program| program.model()).ok()
    };
    assert_eq!(model_of("a.c", "  # pragma acc serial\n"), Some(Model::OpenAcc));
    assert_eq!(model_of("a.f90", "!$ACC kernels\n"), Some(Model::OpenAcc));
    assert_eq!(model_of("a.c", "#pragma acc serial\n#pragma omp target\n"), Some(Model::OpenMp));
    assert_eq!(model_of("a.c", "// openacc: 2.7\n#pragma omp target\n"), Some(Model::OpenAcc));
    assert_eq!(model_of("a.c", "// openmp: 2.7\nint x;\n"), None);
    assert_eq!(model_of("a.c", "// openacc: 5.0\nint x;\n"), None);
}

#[tokio::test]
async fn a_fault_planted_in_gcc_becomes_a_short_program_that_shows_it() {
    let folder = tempfile::tempdir().unwrap();
    let (config, wrapper) = (folder.path().join("offuzz.toml"), folder.path().join("wrapper"));
    let script = "[ -f program.c ] && sed -i '/reduction/s/ copy([a-z]*)//; s/ reduction(+: / private(/' program.c\nexec gcc-16 \"$@\"";
    fs::write(&wrapper, script).unwrap();
    let command = format!("c = ['sh', {wrapper:?}, '-fopenacc', '-foffload=disable']");
    fs::write(&config, format!("[[toolchain]]\nname = 'tested'\n{command}")).unwrap();
    let mut survey = survey(Some(&config), &[], &[], &[Model::OpenAcc], 1).await.unwrap();
    let variant = survey.variants.pop().unwrap_or_else(|| panic!("{:#?}", survey.unusable));
    let executor = Executor::new(1);
    let tester = Tester::new(&executor, &variant, OptLevel::O0);

    let original = medley(Language::C);
    let failure = tester.batch(&[&original], 1).await.remove(0).pop().unwrap();
    let reduced = reduction(&original, failure).run(&tester).await.unwrap();
    let program = text(&reduced.core);
    assert!(program.contains("reduction(+: x)") && program.lines().count() <= 25, "{program}");
    assert_eq!(reduced.checked.case.version, Version::Acc2_6);
}
