//! Batches on gcc-12's host fallback, behind scripts that plant a failure in the cases marked for it.

use offuzz_grammar::Leaf::Target;
use offuzz_grammar::MapType::{To, Tofrom};
use offuzz_grammar::build::*;
use offuzz_grammar::{Case, Language, MapType, Scalar, Version};
use offuzz_oracle::Outcome::{self, *};
use offuzz_oracle::interpret;
use offuzz_runner::{Executor, OptLevel, survey};
use offuzz_triage::{Subject, Tester, Tried};

/// Its kernel is `x = VALUE;`, which a script can find.
fn case(map_type: MapType, value: i64) -> Case {
    let mut case = Case::new(Version::V4_5);
    let x = case.scalar("x", Scalar::I32);
    case.body = vec![set(x, 0), omp([Target], [map(map_type, x)], [set(x, value)]), observe(x)];
    case
}

/// The trials, and how many builds they took.
async fn try_batch(script: &str, cases: &[Case]) -> (Vec<Tried>, usize) {
    let folder = tempfile::tempdir().unwrap();
    let [wrapper, builds, config] = ["cc", "cc.builds", "offuzz.toml"].map(|name| folder.path().join(name));
    let script = format!(
        "if grep -qs checksum program.c; then echo >>\"$0.builds\"\n{script}\nfi\nexec gcc-12 \"$@\""
    );
    std::fs::write(&wrapper, script).unwrap();
    let toolchain =
        format!("[[toolchain]]\nname = 'gcc'\nc = ['sh', {wrapper:?}, '-fopenmp', '-foffload=disable']");
    std::fs::write(&config, toolchain).unwrap();
    let variant = survey(Some(&config), &[], &[], &[], 1).await.unwrap().variants.remove(0);

    let expectations: Vec<_> = cases.iter().map(|case| interpret(case, Language::C).unwrap()).collect();
    let subjects = cases.iter().zip(&expectations).map(|(case, expectation)| Subject {
        case,
        expectation,
        is_doubtful: *case == doubtful_case(),
    });
    let executor = Executor::new(1);
    let tried = Tester::new(&executor, &variant, OptLevel::O0).try_batch(&subjects.collect::<Vec<_>>()).await;
    assert!(!offuzz_runner::Cost::so_far().compilers.is_zero());
    (tried, std::fs::read_to_string(builds).unwrap().len())
}

fn doubtful_case() -> Case {
    case(Tofrom, 999)
}

fn four_cases() -> [Case; 4] {
    [101, 102, 103, 104].map(|value| case(Tofrom, value))
}

fn outcomes(tried: &[Tried]) -> Vec<Outcome> {
    tried.iter().map(|tried| tried.trial.outcome).collect()
}

#[tokio::test]
async fn a_case_that_needs_separate_memory_is_only_built() {
    let (tried, builds) = try_batch("", &[case(Tofrom, 1), case(To, 2), case(Tofrom, 3)]).await;
    assert_eq!((outcomes(&tried), builds), (vec![Pass, Built, Pass], 1));
}

#[tokio::test]
async fn a_crash_and_a_wrong_answer_cost_no_rebuild() {
    let script = "sed -i 's/x = 102;/__builtin_abort();/; s/x = 104;/x = 5;/' program.c";
    let (tried, builds) = try_batch(script, &four_cases()).await;
    assert_eq!((outcomes(&tried), builds), (vec![Pass, Crash, Pass, WrongAnswer], 1));
    assert_eq!(tried[3].in_batch.first, 2, "its process began after the crash");
}

#[tokio::test]
async fn each_rejected_case_gets_its_own_message() {
    let script = "sed -i 's/x = 101;/x = unheard;/; s/x = 103;/x = unseen;/' program.c";
    let (tried, builds) = try_batch(script, &four_cases()).await;
    assert_eq!((outcomes(&tried), builds), (vec![Rejected, Pass, Rejected, Pass], 4));
    assert!(tried[2].trial.failure.as_ref().unwrap().key.contains("unseen"));
}

#[tokio::test]
async fn a_crash_that_names_no_line_is_found_by_halving() {
    let (tried, builds) = try_batch("grep -q 'x = 103;' program.c && kill -SEGV $$", &four_cases()).await;
    assert_eq!((outcomes(&tried), builds), (vec![Pass, Pass, Ice, Pass], 5));
}

#[tokio::test]
async fn in_a_larger_batch_the_other_cases_stay_in_one_program() {
    let cases: Vec<_> = (101..=112).map(|value| case(Tofrom, value)).collect();
    // Probes get their time from the failed build's, so that must be long enough for a busy machine.
    let script = "if grep -q -e 'x = 103;' -e 'x = 110;' program.c; then
        case $* in *' -c '*) ;; *) (ulimit -t 1; while :; do :; done) ;; esac; kill -SEGV $$; fi";
    let (tried, _) = try_batch(script, &cases).await;
    let sound: Vec<_> = (0..12).filter(|index| ![2, 9].contains(index)).collect();
    for (index, Tried { trial, in_batch, .. }) in tried.into_iter().enumerate() {
        let expected = if sound.contains(&index) { (Pass, sound.clone()) } else { (Ice, vec![index]) };
        assert_eq!((trial.outcome, in_batch.members), expected);
    }
}

#[tokio::test]
async fn a_program_that_fails_at_exit_is_traced_to_its_case() {
    let script = "grep -q 'x = 102;' program.c &&
        echo '__attribute__((destructor)) void end(void) { __builtin_abort(); }' >>program.c";
    assert_eq!(outcomes(&try_batch(script, &four_cases()).await.0), [Pass, Crash, Pass, Pass]);
}

#[tokio::test]
async fn cases_that_fail_only_together_are_not_lost() {
    let script = "grep -q 'x = 101;' program.c && grep -q 'x = 104;' program.c && kill -SEGV $$";
    let (tried, _) = try_batch(script, &four_cases()).await;
    assert_eq!(outcomes(&tried), [Pass, Pass, Pass, Ice]);
    assert_eq!(tried[3].in_batch.members, [0, 1, 2, 3]);

    let cases: Vec<_> = [101, 1, 2, 3, 4, 104].map(|value| case(Tofrom, value)).into();
    assert_eq!(outcomes(&try_batch(script, &cases).await.0), [Pass, Pass, Pass, Pass, Pass, Ice]);
}

#[tokio::test]
async fn a_failed_link_is_first_laid_to_the_doubtful_case() {
    let script = "grep -q 'x = 999;' program.c && { echo \"ld: undefined reference to 'f'\" >&2; exit 1; }";
    let cases = [&four_cases()[..], &[doubtful_case()], &four_cases()].concat();
    let (tried, builds) = try_batch(script, &cases).await;
    assert_eq!((&outcomes(&tried)[3..6], builds), (&[Pass, Outcome::Rejected, Pass][..], 3));
}
