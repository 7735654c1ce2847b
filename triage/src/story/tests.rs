//! Titles, pages and exports of the project's findings.

use std::fs;
use std::path::{Path, PathBuf};

use offuzz_oracle::Stage;

use crate::control::short_diff;
use crate::vocabulary::standard;
use crate::{Draft, Export, Finding, Writeup};

fn folders() -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../findings")).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect()
}

fn folder(hash: &str) -> PathBuf {
    folders().into_iter().find(|path| path.to_string_lossy().ends_with(hash)).unwrap()
}

/// With the title that offuzz words, in place of the reviewed one.
fn retitled(folder: &Path) -> Finding {
    let mut finding = Finding::read(folder).unwrap();
    finding.rule();
    finding
}

/// `UPDATE_FINDINGS=1 cargo test -p offuzz-triage --lib pages` writes them anew.
#[test]
fn the_stored_stories_and_pages_are_those_that_offuzz_writes() {
    for folder in folders() {
        let mut draft = Draft::read(&folder).unwrap();
        draft.finding.story = Some(draft.finding.work_out_story(&draft.program));
        for (name, text) in draft.reports() {
            if std::env::var_os("UPDATE_FINDINGS").is_some() {
                fs::write(folder.join(&name), &text).unwrap();
            }
            assert_eq!(fs::read_to_string(folder.join(name)).unwrap(), text);
        }
    }
}

#[test]
fn a_title_is_short_and_has_no_placeholder() {
    for folder in folders() {
        for title in [Finding::read(&folder).unwrap().title, retitled(&folder).title] {
            let mut words = title.split(|sign: char| !sign.is_alphanumeric());
            assert!(
                title.chars().count() <= 100 && !words.any(|word| ["NAME", "N"].contains(&word)),
                "{title}"
            );
            assert!(!title.contains("...") && !title.contains("directives"), "{title}");
        }
    }
}

#[test]
fn a_title_names_a_feature_only_if_a_control_without_it_passes() {
    let mut draft = Draft::read(&folder("353306a3")).unwrap();
    let subject = "`lastprivate` on `target teams distribute`";
    let subjects = |draft: &Draft| draft.finding.work_out_story(&draft.program).subjects;
    assert_eq!(subjects(&draft)[0], format!("{subject} with an implicit map"));
    draft.finding.controls.retain(|control| !control.change.contains("explicit maps"));
    assert_eq!(subjects(&draft)[0], subject);
}

#[test]
fn a_wrong_value_is_explained_by_the_rules_that_decide_it() {
    let page = Writeup::read(&folder("353306a3")).unwrap().page;
    let account = page.split("\n### ").next().unwrap();
    for phrase in [
        "- `lastprivate(x)` assigns the original the value from the last iteration",
        "`lastprivate` implies `map(tofrom)` ([OpenMP 5.0 §2.19.7](https://www.openmp.org/spec-html/5.0/openmpsu109.html))",
    ] {
        assert!(account.contains(phrase), "{phrase} in {account}");
    }
}

#[test]
fn the_command_of_a_failed_build_runs_nothing_and_gcc_s_sets_no_variable_of_llvm_s() {
    for finding in folders().iter().map(|folder| Finding::read(folder).unwrap()) {
        let commands = finding.short_commands();
        assert_eq!(commands.contains("./program"), !finding.fails_to_build(), "{commands}");
        assert!(!(commands.contains("gcc-") && commands.contains("KMP_")), "{commands}");
    }
}

#[test]
fn no_comment_that_an_export_adds_is_too_long_for_fortran() {
    for writeup in folders().iter().map(|folder| Writeup::read(folder).unwrap()) {
        let exported = writeup.export(Export::Source);
        let is_one_file = offuzz_grammar::listing::split(&writeup.source).is_none();
        assert!(exported.ends_with(&writeup.source) || !is_one_file, "{exported}");
        let comments = Vec::from_iter(exported.lines().filter(|line| !writeup.source.contains(line)));
        assert!(
            !comments.is_empty() && comments.iter().all(|line| line.chars().count() <= 132),
            "{exported}"
        );
    }
}

#[test]
fn a_ticket_accuses_only_as_far_as_its_verdict_does_and_only_in_its_tracker_s_words() {
    let fields = |hash| {
        let ticket = Writeup::read(&folder(hash)).unwrap().export(Export::Gcc);
        ticket.split_once("\n\n").unwrap().0.to_owned()
    };
    let [crash, feature, stack, intel] = ["999aa185", "a0cbfa05", "76f836c4", "0868a9c3"].map(fields);
    assert!(
        crash.contains("[OpenMP] ICE on 'lastprivate'") && crash.contains("ice-on-valid-code"),
        "{crash}"
    );
    assert!(feature.contains("Keywords: openmp\n") && feature.contains("Severity: enhancement"), "{feature}");
    assert!(stack.contains("Keywords: openmp\n") && stack.contains("\nDo not file as it is: "), "{stack}");
    assert!(intel.starts_with("Summary: ") && intel.lines().count() == 1, "{intel}");

    let mut fork = Writeup::read(&folder("3c10b3fb")).unwrap();
    assert!(fork.export(Export::Llvm).contains("github.com/llvm/llvm-project"));
    fork.finding.scope.compiler = "AMD clang version 22.0.0git".into();
    assert!(fork.export(Export::Llvm).contains("github.com/ROCm/llvm-project"));
}

#[test]
fn what_a_kernel_takes_in_unasked_is_explained_as_what_it_is() {
    for folder in folders() {
        let draft = Draft::read(&folder).unwrap();
        let case = &draft.program.checked.case;
        for reason in draft.finding.work_out_story(&draft.program).reasons {
            let Some((name, rest)) = reason.text.split_once("` is a") else { continue };
            let variable = case.variables.iter().find(|it| name == format!("`{}", it.name));
            assert!(
                variable.is_none_or(|it| rest.starts_with("n array") != it.ty.dimensions().is_empty()),
                "{reason}"
            );
        }
    }
}

#[test]
fn a_page_says_when_it_cites_another_version_than_the_program_s() {
    for writeup in folders().iter().map(|folder| Writeup::read(folder).unwrap()) {
        let (finding, ticket) = (&writeup.finding, writeup.export(Export::Llvm));
        let version = finding.version.to_string();
        let cites_another =
            finding.reasons().iter().flat_map(|it| &it.section).any(|it| !it.starts_with(&version));
        assert_eq!(
            ticket.contains(&format!("their counterparts in {}.", standard(finding.version))),
            cites_another,
            "{ticket}"
        );
    }
}

#[test]
fn stored_omissions_that_do_not_fit_the_program_are_ignored() {
    let mut draft = Draft::read(&folder("353306a3")).unwrap();
    let stored = serde_json::json!([{ "statement": 99, "clause": 9, "effect": "fails_alike" }]);
    let story = draft.finding.work_out_story(&draft.program);
    draft.finding.story.as_mut().unwrap().omissions = serde_json::from_value(stored).unwrap();
    assert_eq!(draft.finding.work_out_story(&draft.program), story);
}

#[test]
fn a_title_names_static_if_the_function_builds_without_it() {
    let Draft { mut finding, program, .. } = Draft::read(&folder("be049bd1")).unwrap();
    let mut cure =
        finding.controls.iter().find(|it| it.file.is_some() && it.showing.always_passes()).unwrap().clone();
    cure.change = crate::controls::WITHOUT_STATIC.into();
    finding.controls.push(cure);
    let story = finding.work_out_story(&program);
    assert!(story.subjects[0].starts_with("`indirect` on a `static` function"), "{story:?}");
    assert!(story.contrasts.contains(&"without `static`".into()), "{story:?}");
}

#[test]
fn a_title_keeps_the_feature_that_the_failure_needs() {
    for (hash, feature) in [
        ("c6650c9c", "a capture by reference"),
        ("583038f4", "a recursive derived type"),
        ("441f0807", "a reference in a clause"),
        ("573618df", "`begin metadirective`"),
        ("816beb9b", "invalid PTX"),
    ] {
        let title = retitled(&folder(hash)).title;
        assert!(title.contains(feature), "{title}");
    }
}

#[test]
fn a_control_that_takes_out_a_feature_is_told_by_its_lines_or_not_at_all() {
    let Draft { mut finding, program, .. } = Draft::read(&folder("441f0807")).unwrap();
    let label = "without `std::array`";
    assert_eq!(finding.cure(), None);
    assert!(!finding.contrasts().contains(&label.into()));

    let changed = program.source.replace("std::array<int, 1> a;", "int a[1];");
    let control = finding.controls.iter_mut().find(|control| control.change == label).unwrap();
    control.diff = short_diff(&program.source, &changed);
    finding.story = Some(finding.work_out_story(&program));
    let page = finding.page(&program.source);
    assert!(page.contains("compiles it after this change:") && page.contains("\n+  int a[1];\n"), "{page}");
    assert_eq!(short_diff(&program.source, ""), None);
}

#[test]
fn a_short_program_that_is_partly_reduced_is_described_with_caution() {
    let Draft { mut finding, program, .. } = Draft::read(&folder("063e99c1")).unwrap();
    finding.reduction = crate::Progress::CutShort;
    let mut title = |lines| {
        finding.program.lines = lines;
        finding.story = Some(finding.work_out_story(&program));
        finding.rule();
        finding.title.clone()
    };
    assert_eq!(
        title(9),
        "g++ 16 crashes on code using `target` with a closure in `map` (in install_var_field)"
    );
    assert!(title(90).contains("a program that is not fully reduced"));
}

#[test]
fn a_title_names_no_type_that_the_program_spells_otherwise() {
    let Draft { finding, program, .. } = Draft::read(&folder("fcbf0b26")).unwrap();
    let features = crate::features::features(finding.narrow_trigger().unwrap(), &program.checked.case);
    let logical = features.iter().find(|feature| feature.name.contains("`logical`")).unwrap();
    assert!(logical.is_implied);
}

/// The title of a stored finding with other subjects, none of them exact.
fn title_with(hash: &str, subjects: &[&str]) -> String {
    let mut finding = Finding::read(&folder(hash)).unwrap();
    let story = finding.story.as_mut().unwrap();
    story.subjects = subjects.iter().map(|it| it.to_string()).collect();
    story.too_wide = story.subjects.clone();
    finding.rule();
    finding.title
}

#[test]
fn a_title_that_is_too_long_gives_up_its_subject_whole() {
    let long = "`a` with a very long feature ".repeat(4);
    assert_eq!(title_with("353306a3", &[&long, "`b`"]), "clang 21 gives wrong values using `b`");
    assert_eq!(title_with("353306a3", &[&long]), "clang 21 gives wrong values in a valid program");
}

#[test]
fn a_refusal_is_blamed_on_an_untested_clause_only_beside_a_message_that_names_it() {
    let reason = ": 'x' appears more than once in map clauses";
    assert_eq!(title_with("22726785", &["`map`"]), format!("gcc 16 rejects `map`{reason}"));
    assert_eq!(title_with("22726785", &["`if`"]), format!("gcc 16 rejects code using `if`{reason}"));
}

#[test]
fn a_release_is_known_to_fail_only_if_this_program_failed_on_it() {
    let mut finding = Finding::read(&folder("999aa185")).unwrap();
    let known = finding.known_versions(&Default::default());
    let mut other = finding.triggers[0].clone();
    other.scope.compiler = "gcc-9 9.5.0".into();
    finding.triggers.push(other);
    assert_eq!(finding.known_versions(&Default::default()), known);
}

#[test]
fn a_trial_at_another_level_than_the_ticket_s_says_so() {
    let mut finding = Finding::read(&folder("999aa185")).unwrap();
    let mut crash = finding.controls.iter().find(|it| it.showing.shows()).unwrap().clone();
    (crash.change, crash.scope.language) = ("in C++".into(), offuzz_grammar::Language::Cxx);
    (crash.showing.failed_alike, finding.short_command) = (0, None);
    let mut line = |level: String| {
        crash.showing.trial.level = level;
        Finding { controls: vec![crash.clone()], ..finding.clone() }.other_languages().next().unwrap()
    };
    assert!(line(finding.level.to_string()).ends_with(" crashes on a version in C++."));
    assert!(line("-Os".into()).ends_with(" crashes on a version in C++ at `-Os`."));
}

#[test]
fn levels_that_were_tried_on_a_device_are_not_claimed_for_a_command_without_one() {
    let mut finding = Finding::read(&folder("999aa185")).unwrap();
    let mut levels = |is_on_host| {
        let (commands, message) = Default::default();
        finding.short_command = Some(crate::finding::ShortCommand { commands, message, is_on_host });
        finding.comparisons(&Default::default()).remove(0)
    };
    assert!(levels(false).starts_with("It fails at `-O1`"));
    assert!(levels(true).starts_with("With offloading, it fails at `-O1`"));
}

#[test]
fn a_refusal_is_stated_without_reserve_only_beside_its_message() {
    for finding in folders().iter().map(|folder| retitled(folder)) {
        let is_bare = finding.title.contains(" rejects `") && !finding.title.contains(": ");
        assert!(!is_bare && !finding.title.contains(" at -O0"), "{}", finding.title);
    }
}

#[test]
fn a_spelling_that_6_0_has_removed_is_not_cited_from_6_0() {
    let reasons = folders().into_iter().flat_map(|folder| Finding::read(&folder).unwrap().reasons());
    let old = Vec::from_iter(reasons.filter(|reason| reason.text.contains("`uses_allocators(pool(")));
    assert!(!old.is_empty() && old.iter().all(|it| it.section.as_deref() == Some("5.2 §6.8")), "{old:?}");
}

#[test]
fn a_witness_of_a_failed_link_or_run_is_told_with_its_device() {
    let findings = folders().into_iter().map(|folder| Finding::read(&folder).unwrap());
    let lines = Vec::from_iter(
        findings.filter(|it| it.failure.stage != Stage::Compile).flat_map(|it| it.other_families()),
    );
    let lines =
        Vec::from_iter(lines.iter().filter(|line| line.contains(" builds it") || line.contains(" runs it")));
    let names_device = |line: &&String| line.contains(" it for ") || line.contains(" it on ");
    assert!(!lines.is_empty() && lines.iter().all(names_device), "{lines:#?}");
}

#[test]
fn a_failed_build_names_the_gpu_of_its_command() {
    for finding in folders().iter().map(|folder| Finding::read(folder).unwrap()) {
        let is_for_nvptx = finding.fails_to_build() && finding.short_commands().contains("-foffload=nvptx");
        assert_eq!(finding.page("").contains(", offloading to nvptx."), is_for_nvptx, "{}", finding.title);
    }
}

#[test]
fn a_compound_directive_is_not_cited_from_the_section_of_its_last_part() {
    for finding in folders().iter().map(|folder| Finding::read(folder).unwrap()) {
        let of_compound =
            finding.reasons().into_iter().filter(|it| it.text.contains(" simd`, and the program"));
        for reason in of_compound.filter(|it| !it.text.contains("`declare simd`")) {
            assert_ne!(reason.section.as_deref(), Some("5.2 §10.4"), "{reason}");
        }
    }
}

#[test]
fn a_missing_feature_has_the_manual_s_name_if_that_is_of_one_feature() {
    let title = |hash| retitled(&folder(hash)).title;
    assert_eq!(
        title("ea7790a3"),
        "gfortran 16 does not support `target update` of a section that is not contiguous"
    );
    assert_eq!(title("5e9427ad"), "gcc 16 does not support mappers on `target update`");
    assert!(title("dba1e5e3").contains("`parallel loop`"));
}
