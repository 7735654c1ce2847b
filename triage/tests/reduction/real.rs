//! On clang-22's CPU device, behind a wrapper that plants a fault.

use std::fs;

use offuzz_grammar::Language;
use offuzz_runner::{Executor, OptLevel, Variant, survey};
use offuzz_triage::{Examiner, Tester};
use tempfile::TempDir;

use crate::faults::{PLENTY, reduction};
use crate::samples::{medley, text};

/// `keys` is the rest of a toolchain's table. `$FOLDER` in it holds `wrapper`.
pub(crate) async fn variant(keys: &str, wrapper: &str) -> (Variant, TempDir) {
    let folder = TempDir::new().unwrap();
    let (config, keys) =
        (folder.path().join("offuzz.toml"), keys.replace("$FOLDER", folder.path().to_str().unwrap()));
    fs::write(folder.path().join("wrapper"), wrapper).unwrap();
    fs::write(&config, format!("[[toolchain]]\nname = 'tested'\n{keys}")).unwrap();
    let mut survey = survey(Some(&config), &[], &[], &[], 1).await.unwrap();
    (survey.variants.pop().unwrap_or_else(|| panic!("{:#?}", survey.unusable)), folder)
}

#[tokio::test]
async fn a_planted_fault_becomes_a_short_program_that_shows_it() {
    let keys = "c = ['sh', '$FOLDER/wrapper', '-fopenmp', '-fopenmp-targets=x86_64-pc-linux-gnu', '-Wl,-rpath,/usr/lib/llvm-22/lib']";
    let wrapper = "[ -f program.c ] && sed -i 's/ reduction(+: / firstprivate(/; /firstprivate/s/map(tofrom: [a-z]*)//' program.c\nexec clang-22 \"$@\"";
    let (variant, _folder) = variant(keys, wrapper).await;
    let executor = Executor::new(1);
    let tester = Tester::new(&executor, &variant, OptLevel::O0);

    let mut original = medley(Language::C);
    let is_update = |stmt: &offuzz_grammar::Stmt| matches!(stmt, offuzz_grammar::Stmt::Omp(construct) if construct.outermost().is_standalone());
    let update = original.case.statements().into_iter().position(is_update).unwrap();
    original.case.splice(update, |_| Vec::new());
    let own_kernel = original
        .case
        .body
        .iter()
        .position(|stmt| matches!(stmt, offuzz_grammar::Stmt::Omp(construct) if construct.depth() == 2));
    original.case.body.remove(own_kernel.unwrap());
    let original = offuzz_triage::CheckedCase::new(original.case, Language::C).unwrap();

    let failure = tester.batch(&[&original], 1).await.remove(0).pop().unwrap();
    let reduced = reduction(&original, failure).run(&tester).await.unwrap();
    let program = text(&reduced.checked);
    assert!(program.contains("reduction(+: x)") && program.lines().count() <= 25, "{program}");

    let built = variant.build(&program, OptLevel::O0, original.case.version).await.result.unwrap();
    let lines = built.run().await.output.lines;
    assert!(lines[0].starts_with("x = ") && lines[1] == "RESULT ran_on_host=0 check=fail", "{lines:?}");
    let trigger = reduced.core.learn_trigger(&tester, &reduced.symptom, PLENTY).await;
    assert_eq!(trigger.to_string(), "reduction(+) on any directive");
}
