//! OpenACC as seeds.

use std::collections::BTreeSet;

use offuzz_generator::{Generated, Request, Wanted, WantedPattern};
use offuzz_grammar::Language::{self, C, Cxx, Fortran};
use offuzz_grammar::Version::{self, Acc3_3, V5_2};
use offuzz_grammar::pattern::{Outline, Site};
use offuzz_grammar::{Atom, Model, Pattern};
use offuzz_oracle::interpret;
use offuzz_seeding::{Protections, Sources};

use crate::sources::read_back;
use crate::{atoms, ids, read};

const KERNEL: &str = "subroutine s(a, t)\nreal :: a(8, 8), t\n\
                      !$acc parallel loop gang vector collapse(2) copyin(a) reduction(max: t) vector_length(32)\n\
                      do i = 1, 8\ndo j = 1, 8\nt = max(t, a(i, j))\nend do\nend do\nend\n";
const BOTH: &str = "void f(double *a, int n) {\n#ifdef _OPENACC\n#pragma acc kernels loop copy(a[1:n])\n#else\n\
                    #pragma omp target teams loop map(a[1:n])\n#endif\nfor (int i = 1; i <= n; i++) {\n\
                    #ifdef _OPENACC\n#pragma acc atomic\n#else\n#pragma omp atomic\n#endif\na[1] += i;\n}\n}\n";

fn cases(parts: &[(Language, Version)], wanted_patterns: &[WantedPattern], count: u64) -> Vec<Generated> {
    let request = Request::new(parts.to_vec(), &[], &[]).unwrap().directed_at(wanted_patterns).unwrap();
    (0..count).map(|seed| request.generate(seed).unwrap()).collect()
}

fn assert_reads(name: &str, source: &str, lines: &[&str]) {
    let seeds = read(name, source).unwrap();
    assert_eq!(seeds.warnings, [""; 0]);
    lines.iter().for_each(|line| assert!(seeds.report.contains(line), "{line} in {}", seeds.report));
}

#[test]
fn a_generated_program_reads_as_the_directives_and_clauses_of_its_tree() {
    let mut wrong = Vec::new();
    for generated in cases(&[C, Cxx, Fortran].map(|language| (language, Acc3_3)), &[], 36) {
        let seeds = read_back(&generated);
        let (read, held) = (ids(&seeds), atoms(&generated));
        // The printers add `seq` to a routine and `declare copyin` to a constant, and call `acc_update_self` for `host`.
        let respelled =
            ["acc.clause.seq", "form.acc.declare_copyin", "acc.clause.host", "form.acc.update_self"];
        let is_wrong =
            |id: &&String| id.contains("acc.") && !respelled.contains(&&id[..]) || id.starts_with("omp.");
        let is_added = |id: &&String| *id == "acc.directive.declare" && !held.contains(*id);
        let differing = read.symmetric_difference(&held).filter(is_wrong).filter(|id| !is_added(id));
        let signed = Vec::from_iter(differing.map(|id| (held.contains(id), id)));
        if !signed.is_empty() || !seeds.warnings.is_empty() {
            wrong.push(format!("{}: {signed:?} {:?}", generated.id(), seeds.warnings));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_directive_reads_alike_however_it_was_written() {
    let clean = read("a.f90", "!$acc enter data present_or_copyin(a) async(2)\n").unwrap().wanted_patterns;
    for (name, source) in [
        ("a.f90", "!$ACC ENTERDATA &\n!$ACC& PCOPYIN(A), ASYNC(2)\n"),
        ("a.f", "C$ACC ENTER DATA\nC$ACC+ PCOPYIN(A) ASYNC(2)\n"),
        ("a.inc", "!$acc enter data pcopyin(a) async(2)\n"),
    ] {
        assert_eq!(read(name, source).unwrap().wanted_patterns, clean, "{source}");
    }
    assert_reads(
        "a.c",
        "#define WAIT _Pragma(\"acc wait\")\nvoid f() { WAIT }\n",
        &["1 OpenACC directive in"],
    );
}

#[test]
fn each_model_of_a_source_has_its_own_nests() {
    let lines =
        ["2 OpenMP and 2 OpenACC directives", "kernels_loop + copy + ", "target_teams_loop + map.tofrom + "];
    assert_reads("a.c", BOTH, &lines);
    let wanted_patterns = read("a.c", BOTH).unwrap().wanted_patterns;
    let models = BTreeSet::from_iter(wanted_patterns.iter().map(|entry| entry.wanted.model()));
    assert_eq!(models, [Some(Model::OpenMp), Some(Model::OpenAcc)].into());
    for entry in wanted_patterns {
        let Wanted::Pattern { pattern } = entry.wanted else { panic!("{entry:?}") };
        assert_eq!((pattern.sites[0].inner.len(), pattern.sites[0].items.len()), (1, 1), "{pattern}");
    }
}

#[test]
fn a_trigger_is_found_only_in_the_directives_of_its_model() {
    let sources = Sources::of_text("a.c".as_ref(), BOTH, Default::default()).unwrap();
    let sites = vec![Site::of_atoms(Atom::from_id("form.acc.map_section"))];
    let pattern = Pattern { sites, ..Pattern::of_atoms(C, [].into()) };
    let lines = |model| Vec::from_iter(sources.places_of(&pattern, model).into_iter().map(|it| it.line));
    assert_eq!((lines(Model::OpenAcc), lines(Model::OpenMp)), (vec![3], vec![5]));
}

#[test]
fn a_runtime_call_reads_as_its_directive() {
    let source = "void *acc_create(void *, size_t);\nvoid f(double *a, int q) {\n\
                  acc_copyout_finalize_async((void *)a, 8, q);\nacc_memcpy_to_device_async(a, a, 8, q);\n}\n";
    let lines =
        ["exit_data + async.async_argument + copyout + finalize + runtime_routine", "acc.runtime.memcpy: "];
    assert_reads("a.c", source, &lines);
    assert!(!ids(&read("a.c", source).unwrap()).contains("acc.clause.create"));
}

#[test]
fn declare_is_storage_in_a_module_and_a_region_in_a_procedure() {
    let source = "module m\nreal :: g(4)\n!$acc declare create(g)\ncontains\nsubroutine s(a)\nreal :: a(4)\n\
                  !$acc declare copy(a)\n!$acc serial\na(1) = g(1)\n!$acc end serial\nend subroutine\nend\n";
    assert_reads(
        "a.f90",
        source,
        &["declare + copy + target_in_procedure > serial + module_variable + declare_create"],
    );
}

#[test]
fn what_is_not_generated_is_known_and_what_is_unknown_is_named() {
    let source = "!$acc init device_type(nvidia) device_num(0)\n!$acc wait(devnum: 1: queues: 2)\n\
                  !$acc data copy(a) async(1)\n!$acc parallel loop gang(dim: 2) num_gangs(2, 2) collapse(force: 2)\n";
    let omitted =
        ["directive.init: ", "wait.devnum: ", "async.on_data: ", "gang.dim: ", "dimensions: ", "force: "];
    assert_reads("a.f90", source, &omitted);
    let warnings = read("a.c", "#pragma acc paralel\n#pragma acc loop vektor\n").unwrap().warnings;
    assert!(warnings[0].ends_with("`parallel`") && warnings[1].ends_with("`vector`"), "{warnings:?}");
}

#[test]
fn cases_are_in_the_model_of_their_source_and_hold_most_of_it() {
    let wanted_patterns = read("a.f90", KERNEL).unwrap().wanted_patterns;
    let Wanted::Pattern { pattern } = &wanted_patterns[0].wanted else { panic!("{wanted_patterns:?}") };
    let cases = cases(&[(C, Acc3_3), (Fortran, V5_2), (Fortran, Acc3_3)], &wanted_patterns, 6);
    assert!(cases.iter().all(|it| (it.language, it.case.model()) == (Fortran, Model::OpenAcc)));
    let score: usize = cases.iter().map(|it| pattern.score(&Outline::of(&it.case, Fortran))).sum();
    assert!(4 * score >= 3 * cases.len() * pattern.full_score(), "{score} of 6 * {}", pattern.full_score());
}

#[test]
fn a_source_steers_a_request_that_has_only_the_other_model() {
    let count = |source, version, wanted: [&str; 2]| {
        let cases = cases(&[(Fortran, version)], &read("a.f90", source).unwrap().wanted_patterns, 4);
        cases.iter().map(atoms).filter(|held| wanted.iter().all(|id| held.contains(*id))).count()
    };
    let wanted = ["omp.directive.target_teams_distribute_parallel_do", "omp.clause.reduction.max"];
    assert!(count(KERNEL, V5_2, wanted) >= 3);
    let source = "!$omp target teams distribute reduction(min: t)\n";
    assert!(count(source, Acc3_3, ["acc.directive.parallel_loop", "acc.clause.reduction.min"]) >= 3);
}

#[test]
fn a_list_names_atoms_of_openacc() {
    let seeds = read("a.txt", "acc.clause.no_create + form.acc.map_section\n").unwrap();
    for held in cases(&[(C, V5_2), (C, Acc3_3)], &seeds.wanted_patterns, 3).iter().map(atoms) {
        assert!(held.contains("acc.clause.no_create") && held.contains("form.omp.map_section"), "{held:?}");
    }
}

#[test]
fn the_mutants_of_a_finding_stay_in_openacc() {
    let mut mutants = 0;
    for parent in cases(&[(C, Acc3_3), (Fortran, Acc3_3)], &[], 4) {
        let (language, mut case) = (parent.language, parent.case.tidied());
        case.variables[0].name = "z99".into();
        let entry = [WantedPattern { weight: 1, wanted: Wanted::Finding { language, case } }];
        for new in cases(&[(language, V5_2), (language, Acc3_3)], &entry, 4) {
            assert_eq!(interpret(&new.case, language).as_ref(), Ok(&new.expectation));
            let foreign = new.case.atoms(language).into_iter().find(|atom| !atom.is_known_by(Acc3_3));
            assert_eq!(foreign, None, "{}", new.program());
            mutants += usize::from(new.case.variables[0].name == "z99");
        }
        assert_eq!(cases(&[(language, V5_2)], &entry, 1)[0].case.model(), Model::OpenMp);
    }
    assert!(mutants >= 6, "{mutants}");
}

#[test]
fn an_edit_may_not_make_a_sequential_loop_parallel() {
    let original =
        "void f() {\nint s;\n#pragma acc parallel loop seq copy(s)\nfor (int i = 0; i < 4; i++) s += i;\n}\n";
    let of =
        |text: &str| Protections::of(&Sources::of_text("a.c".as_ref(), text, Default::default()).unwrap());
    assert!(!of(&original.replace(" seq", "")).keeps_sharing_of(&of(original)));
}
