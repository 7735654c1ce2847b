use std::path::Path;

use offuzz_grammar::build::*;
use offuzz_grammar::{
    Case, Clause, ClauseKind, Keyword, Language, Leaf, Leaf::*, MapType::Tofrom, Pattern, Scalar::I32,
    Sharing, Stmt, Version,
};
use offuzz_oracle::{Cause, Failure, Family, Memory, Outcome, Placement, Stage};

use super::{ENTRIES, major_release, stated_limit};
use crate::scope::Scope;
use crate::{CheckedCase, Draft};

/// A failure of a reduced case, which a test varies.
#[derive(Clone)]
struct Example {
    scope: Scope,
    failure: Failure,
    case: Case,
    trigger: Option<Pattern>,
}

impl Example {
    fn published(folder: &str) -> Example {
        let findings = Path::new(env!("CARGO_MANIFEST_DIR")).join("../findings");
        Example::read(&findings.join(folder))
    }

    fn read(folder: &Path) -> Example {
        let Draft { finding, program, .. } = Draft::read(folder).unwrap();
        let trigger = finding.triggers.first().map(|learnt| learnt.pattern.clone());
        Example { scope: finding.scope, failure: finding.failure, case: program.checked.case, trigger }
    }

    /// A refusal to build `body` for a GPU. `body` is given a scalar, an array and a loop counter.
    fn refused(
        (family, compiler): (Family, &str),
        language: Language,
        body: impl Fn(Var, Var, Var) -> Vec<Stmt>,
    ) -> Example {
        let mut case = Case::new(Version::V5_0);
        let (x, a, i) = (case.scalar("x", I32), case.array("a", I32, &[4]), case.counter("i"));
        case.body =
            [vec![set(x, 1), each(i, 0..4, [set(a.at(i), 0)])], body(x, a, i), vec![observe(x)]].concat();
        let trigger = CheckedCase::new(case.clone(), language).unwrap().as_trigger();
        let scope = Scope {
            claimed: None,
            model: case.model(),
            toolchain: "gpu".into(),
            language,
            compiler: compiler.into(),
            family,
            arch: Some("sm_90".into()),
            placement: Placement::Device,
            memory: Memory::Copy,
        };
        let failure = Failure {
            outcome: Outcome::Rejected,
            stage: Stage::Compile,
            cause: Cause::Unstated,
            key: "refused".into(),
            message: String::new(),
        };
        Example { scope, failure, case, trigger: Some(trigger) }
    }

    fn with(&self, change: impl FnOnce(&mut Example)) -> Example {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }

    fn by(&self, compiler: &str) -> Example {
        self.with(|changed| changed.scope.compiler = compiler.into())
    }

    fn ending_in(&self, outcome: Outcome, stage: Stage) -> Example {
        self.with(|changed| (changed.failure.outcome, changed.failure.stage) = (outcome, stage))
    }

    fn answering_wrongly(&self) -> Example {
        self.ending_in(Outcome::WrongAnswer, Stage::Run)
    }

    fn feature(&self) -> Option<&'static str> {
        let limit = stated_limit(&self.scope, &self.failure, &self.case, self.trigger.as_ref());
        limit.map(|limit| limit.feature.as_str())
    }
}

const NVHPC: (Family, &str) = (Family::Nvhpc, "nvfortran 25.11-0 64-bit target on x86-64 Linux -tp znver4");
const CCE: (Family, &str) = (Family::Cray, "Cray Fortran : Version 21.0.3");

fn kernel(leaves: &[Leaf], clauses: impl Into<Vec<Clause>>, x: Var, body: impl Into<Vec<Stmt>>) -> Stmt {
    omp(leaves, [vec![map(Tofrom, x)], clauses.into()].concat(), body)
}

/// Reading the files fails on an id that names no atom, an unknown key or a bad pattern.
#[test]
fn every_row_names_atoms_that_exist_and_releases_whose_manual_states_it() {
    assert!(ENTRIES.len() > 80);
    for entry in ENTRIES.iter() {
        assert!(!entry.stated_in.is_empty(), "{}", entry.limit.feature);
    }
    let misspelt = "feature = ''\nsection = ''\natoms = ['omp.clause.mapp']";
    let error = toml::from_str::<super::Row>(misspelt).err().unwrap();
    assert_eq!(error.message(), "no atom has the id omp.clause.mapp");
}

#[test]
fn of_the_published_findings_only_missing_features_are_explained() {
    let findings = Path::new(env!("CARGO_MANIFEST_DIR")).join("../findings");
    let mut explained = Vec::new();
    for entry in std::fs::read_dir(findings).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() && Example::read(&entry.path()).feature().is_some() {
            explained.push(entry.file_name().into_string().unwrap());
        }
    }
    explained.sort();
    assert_eq!(
        explained,
        [
            "gcc-c-rejected-derived-scalar-5e9427ad",
            "gcc-c-rejected-target-update-strided-a0cbfa05",
            "gcc-fortran-rejected-derived-scalar-9edf55f7",
            "gcc-fortran-rejected-target-a60f7dee",
            "gcc-fortran-rejected-target-update-strided-ea7790a3",
            "intel-fortran-rejected-compare-2d204ab4",
            "llvm-c-rejected-num-teams-lower-bound-5f48760c",
            "llvm-c-rejected-safelen-directive-name-a4e6cef9",
            "llvm-fortran-rejected-num-teams-lower-bound-7cdcdace",
            "llvm-fortran-rejected-parallel-loop-dba1e5e3",
            "llvm-fortran-rejected-uses-allocators-e2d5f998",
        ]
    );
}

#[test]
fn a_limit_gives_its_document_releases_and_section() {
    let Example { scope, failure, case, trigger } =
        Example::published("gcc-c-rejected-target-update-strided-a0cbfa05");
    let limit = stated_limit(&scope, &failure, &case, trigger.as_ref()).unwrap();
    assert_eq!(limit.feature, "strides in array sections");
    assert_eq!(
        limit.source,
        "GCC's libgomp manual (releases 12 to 16), OpenMP Implementation Status, 5.0: \
         https://gcc.gnu.org/onlinedocs/libgomp/"
    );
}

#[test]
fn another_failure_of_a_program_with_the_feature_is_not_explained() {
    let stride = Example::published("gcc-c-rejected-target-update-strided-a0cbfa05");
    let other_trigger = Example::published("gcc-c-rejected-target-22726785").trigger;
    assert_eq!(stride.ending_in(Outcome::Ice, Stage::Compile).feature(), None);
    assert_eq!(stride.answering_wrongly().feature(), None);
    assert_eq!(
        stride.with(|other| other.failure.key = "invalid controlling predicate".into()).feature(),
        None
    );
    assert_eq!(stride.with(|other| other.failure.cause = Cause::Environment).feature(), None);
    assert_eq!(stride.with(|other| other.trigger = other_trigger).feature(), None);
    assert_eq!(stride.with(|other| other.scope.family = Family::Unknown).feature(), None);
}

#[test]
fn an_unreduced_case_is_explained_only_by_a_row_that_knows_the_message() {
    let unreduced = |example: Example| example.with(|changed| changed.trigger = None).feature();
    assert!(unreduced(Example::published("gcc-c-rejected-target-update-strided-a0cbfa05")).is_some());
    let critical = Example::refused(NVHPC, Language::C, |x, _, _| {
        vec![kernel(&[Target], [], x, [omp([Critical], [], [set(x, 2)])])]
    });
    assert_eq!(critical.feature(), Some("`critical` on a GPU"));
    assert_eq!(unreduced(critical), None);
}

#[test]
fn releases_are_read_from_each_vendors_version_line() {
    for (line, release) in [
        ("gcc-16 (Debian 16.2.0-4) 16.2.0", Some(16)),
        ("GNU Fortran (crosstool-NG 1.25.0) 12.2.0", Some(12)),
        ("Debian clang version 22.1.8 (1~deb12u1)", Some(22)),
        ("AMD AFAR drop #7.0 flang version 22.0.0git (https://github.com/ROCm/llvm-project.git 1)", Some(22)),
        ("ifx (IFX) 2026.2.0 20261001", Some(2026)),
        (NVHPC.1, Some(25)),
        (CCE.1, Some(21)),
        ("a wrapper", None),
    ] {
        assert_eq!(major_release(line), release, "{line}");
    }
}

#[test]
fn a_row_ends_with_the_release_that_gains_the_feature() {
    let iterator = Example::published("llvm-c-rejected-target-a486887d");
    assert!(iterator.by("clang version 19.1.7").feature().is_some());
    assert!(iterator.by("clang version 21.1.8").feature().is_some());
    assert_eq!(iterator.by("clang version 22.1.8").feature(), None);
    assert_eq!(iterator.by("clang version 30.1.0").feature(), None);
}

#[test]
fn amds_flang_is_held_to_its_own_manual() {
    let declared = Example::refused((Family::Llvm, ""), Language::Fortran, |x, _, _| {
        let clause = reduce(offuzz_grammar::Reduction::Plus, x);
        vec![kernel(&[Target, Teams], [clause.with(Keyword::Declared)], x, [])]
    });
    let declared = declared.with(|it| it.failure.key = "Invalid reduction identifier".into());
    assert_eq!(declared.by("flang version 22.1.8").feature(), Some("`declare reduction`"));
    assert_eq!(declared.by("AMD flang version 22.0.0git").feature(), None);
}

#[test]
fn beyond_the_manuals_editions_only_failed_builds_are_explained() {
    let lastprivate = Example::refused(NVHPC, Language::Fortran, |x, _, i| {
        let body = [each(i, 0..4, [set(x, i)])];
        vec![kernel(&[Target, Teams, Distribute], [share(Sharing::Lastprivate, x)], x, body)]
    });
    assert_eq!(lastprivate.answering_wrongly().feature(), Some("`lastprivate` on `distribute`"));
    for unread in ["nvfortran 23.7-0", "nvfortran 27.1-0"] {
        assert!(lastprivate.by(unread).feature().is_some());
        assert_eq!(lastprivate.by(unread).answering_wrongly().feature(), None);
    }
}

#[test]
fn nvhpc_lacks_if_only_on_a_parallel_on_a_gpu() {
    let conditional = |leaf| {
        Example::refused(NVHPC, Language::C, |x, a, i| {
            let body = [each(i, 0..4, [set(a.at(i), i)])];
            vec![kernel(&[Target, Parallel, For], [only_if(leaf, 1)], x, body)]
        })
    };
    assert_eq!(conditional(Parallel).feature(), Some("`if` on a `parallel` on a GPU"));
    assert_eq!(conditional(Target).feature(), None);
    assert_eq!(conditional(Parallel).answering_wrongly().feature(), None);
    let on_host = conditional(Parallel)
        .with(|other| (other.scope.arch, other.scope.placement) = (None, Placement::Host));
    assert_eq!(on_host.feature(), None);
}

#[test]
fn cce_lacks_critical_on_a_gpu_only_in_fortran() {
    let critical = |language| {
        Example::refused(CCE, language, |x, _, _| {
            vec![kernel(&[Target], [], x, [omp([Critical], [], [set(x, 2)])])]
        })
    };
    assert!(critical(Language::Fortran).feature().is_some());
    assert_eq!(critical(Language::C).feature(), None);
}

#[test]
fn cce_lacks_tasks_only_in_a_target_region() {
    let inside = Example::refused(CCE, Language::C, |x, _, _| {
        let task = omp([Task], [share(Sharing::Shared, x)], [set(x, 2)]);
        vec![kernel(&[Target], [], x, [task, omp([Taskwait], [], [])])]
    });
    let outside = Example::refused(CCE, Language::C, |x, _, _| {
        vec![kernel(&[Target], [clause(ClauseKind::Nowait)], x, [set(x, 2)]), omp([Taskwait], [], [])]
    });
    assert!(inside.feature().is_some());
    assert_eq!(outside.feature(), None);
}

#[test]
fn cce_leaves_deferred_maps_unspecified_only_for_one_variable() {
    let deferred = |both_map_x: bool| {
        let example = Example::refused(CCE, Language::Fortran, |x, a, _| {
            let clauses =
                || [clause(ClauseKind::Nowait), clause(ClauseKind::Depend).with(Keyword::Inout).on([x])];
            let second = if both_map_x { (x, set(x, 3)) } else { (a, set(a.at(0), 3)) };
            vec![
                kernel(&[Target], clauses(), x, [set(x, 2)]),
                kernel(&[Target], clauses(), second.0, [second.1]),
                omp([Taskwait], [], []),
            ]
        });
        example.answering_wrongly().feature()
    };
    assert_eq!(deferred(true), Some("concurrent maps of one variable with `nowait`"));
    assert_eq!(deferred(false), None);
}

#[test]
fn a_trigger_that_names_a_leaf_is_found_in_a_combined_directive() {
    let combined = Example::refused(NVHPC, Language::C, |x, _, _| {
        let sections = omp([Parallel, Sections], [], [omp([Section], [], [set(x, 2)])]);
        vec![kernel(&[Target], [], x, [sections])]
    });
    let leaf = serde_json::json!({"language": "c", "sites": [{"directives": {"with": ["sections"]}}]});
    let widened = combined.with(|changed| changed.trigger = serde_json::from_value(leaf).unwrap());
    assert_eq!(widened.feature(), Some("`sections` on a GPU"));
}

#[test]
fn a_default_mapper_is_as_missing_as_a_named_one() {
    let named = Example::published("gcc-fortran-rejected-derived-scalar-9edf55f7");
    let declares =
        r#"{"language": "fortran", "sites": [], "declares": [[{"atom": "omp.directive.declare_mapper"}]]}"#;
    let default = named.with(|changed| changed.trigger = serde_json::from_str(declares).ok());
    assert!(default.trigger.is_some() && named.feature().is_some());
    assert_eq!(default.feature(), named.feature());
}
