//! The variants' loops, on a machine that has no compilers.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use offuzz_generator::Generated;
use offuzz_grammar::{Atom, BuildOption, ClauseKind, Language, Model, Version};
use offuzz_oracle::{Cause, Failure, Outcome, Stage, Trial};
use offuzz_runner::Variant;
use offuzz_triage::{BatchPlace, FailureRecord, Finding, Tried};

use super::*;
use crate::journal::Journal;
use crate::machine::Batch;
use crate::shipped::Shipped;
use crate::store::{Folder, Store, Tally};
use crate::{Display, FuzzingPlan, Plan, Snapshot, ToolchainChoice, Worker};

const ALONE: Worker = Worker { rank: 0, count: 1 };

#[derive(Default)]
struct FakeMachine {
    /// Cases with this atom crash the compiler of the first variant.
    crashes_on: Option<Atom>,
    /// Cases with this atom hang, and are cut short unless the batch is patient. The first is only slow.
    hangs_on: Option<Atom>,
    slow_seed: Cell<Option<u64>>,
    /// The first variant's batches never end.
    is_stuck: bool,
    /// The first variant fails so many times while it executes this seed, and is then paused for two looks.
    fails_at: Cell<(u32, u64)>,
    paused_looks: Cell<u32>,
    /// Each with its variant.
    batches: RefCell<Vec<(usize, Vec<Generated>)>>,
}

struct NoDisplay;

impl Display for NoDisplay {
    fn say(&self, _: &str) {}

    fn is_live(&self) -> bool {
        false
    }

    fn show(&self, _: Snapshot) {}
}

fn planted(outcome: Outcome, stage: Stage) -> Failure {
    Failure { outcome, stage, cause: Cause::Unstated, key: "planted".into(), message: String::new() }
}

impl FakeMachine {
    fn trial(&self, variant: usize, case: &Generated) -> Trial {
        let crashes = variant == 0
            && self.crashes_on.is_some_and(|atom| case.case.atoms(case.language).contains(&atom));
        let outcome = if crashes { Outcome::Ice } else { Outcome::Pass };
        let Variant { toolchain, compiler, family, arch, placement, memory, .. } =
            Variant::blank("a", case.language);
        let (level, failure) = ("-O2".into(), crashes.then(|| planted(outcome, Stage::Compile)));
        Trial {
            toolchain,
            compiler,
            family,
            arch,
            placement,
            memory,
            level,
            outcome,
            failure,
            result: None,
            diagnostics: None,
        }
    }

    fn cases_of(&self, variant: usize) -> Vec<Generated> {
        self.batches
            .borrow()
            .iter()
            .filter(|batch| batch.0 == variant)
            .flat_map(|batch| batch.1.clone())
            .collect()
    }
}

impl Machine for FakeMachine {
    fn is_healthy(&self, variant: usize) -> bool {
        variant != 0 || self.paused_looks.replace(self.paused_looks.get().saturating_sub(1)) == 0
    }

    async fn takes_option(&self, _: usize, _: BuildOption) -> bool {
        true
    }

    async fn execute(&self, _core: Executor, batch: &Batch<'_>) -> Option<Vec<Tried>> {
        self.batches.borrow_mut().push((batch.variant, batch.cases.iter().copied().cloned().collect()));
        if batch.variant == 0 && self.is_stuck {
            std::future::pending::<()>().await;
        }
        let (times, seed) = self.fails_at.get();
        if batch.variant == 0 && times > 0 && batch.cases.iter().any(|case| case.seed == seed) {
            self.fails_at.set((times - 1, seed));
            self.paused_looks.set(2);
            return None;
        }
        let (members, cpu) = (Vec::from_iter(0..batch.cases.len()), 0.8 + 0.2 * batch.cases.len() as f64);
        let tried = |&position: &usize| {
            let (case, mut trial) = (batch.cases[position], self.trial(batch.variant, batch.cases[position]));
            let is_slow = self.hangs_on.is_some_and(|atom| case.case.atoms(case.language).contains(&atom));
            self.slow_seed.set(self.slow_seed.get().or(is_slow.then_some(case.seed)));
            if is_slow && !(batch.has_full_time_limit && self.slow_seed.get() == Some(case.seed)) {
                (trial.outcome, trial.failure) =
                    (Outcome::Timeout, Some(planted(Outcome::Timeout, Stage::Run)));
            }
            let in_batch = BatchPlace { members: members.clone(), position, first: 0 };
            Tried {
                trial,
                in_batch,
                cpu: Some(Duration::from_secs_f64(cpu)),
                was_cut_short: is_slow && !batch.has_full_time_limit,
                is_followed_by_success: false,
            }
        };
        Some(members.iter().map(tried).collect())
    }

    async fn examine(&self, _core: Executor, _: usize, case: &Generated, failure: &mut FailureRecord) {
        failure.others.push(self.trial(1, case));
    }
}

struct Setup {
    variants: Vec<Variant>,
    languages: &'static [Language],
    worker: Worker,
    uses_shipped_findings: bool,
}

struct Finished {
    tally: Tally,
    activities: Vec<String>,
    stored: usize,
}

impl Setup {
    fn in_c(names: &[&str]) -> Setup {
        let variants = names.iter().map(|name| Variant::blank(name, Language::C)).collect();
        Setup { variants, languages: &[Language::C], worker: ALONE, uses_shipped_findings: false }
    }

    /// Ends also once the campaign has so many cases, though some variant has not tried them.
    async fn fuzz(self, machine: &FakeMachine, cases: u64) -> Finished {
        let Setup { variants, languages, worker, uses_shipped_findings } = self;
        let folder = tempfile::tempdir().unwrap();
        let store = Rc::new(Store::claim(Folder::new(folder.path().into()), worker).await.unwrap());
        let newest = languages.iter().map(|&language| (language, Version::V5_2)).collect();
        let selection = Selection { newest, ..Selection::default() };
        let selection = store.begin(selection).await.unwrap();
        let fuzzing = Some(FuzzingPlan { cases: Some(cases), batch: None });
        let plan = Plan {
            started: Instant::now(),
            time: None,
            jobs: 4,
            fuzzing,
            triage: None,
            uses_shipped_findings,
        };
        let mut journal = Journal::open(&store, plan, Box::new(NoDisplay)).unwrap();
        journal.start(&ToolchainChoice::default(), &variants).unwrap();

        let context =
            Context::open(store.clone(), plan, variants.into(), ToolchainChoice::default(), journal).unwrap();
        let fuzzing = Fuzzing::new(&context, machine, &Executor::new(64), &selection).unwrap();
        let mut run = std::pin::pin!(fuzzing.run());
        while !machine.is_stuck || context.journal.borrow().tally().cases < cases {
            if let Ok(ended) = tokio::time::timeout(POLL_INTERVAL, &mut run).await {
                ended.unwrap();
                break;
            }
        }
        let activities = (0..context.variants.len()).map(|variant| fuzzing.activity(variant)).collect();
        Finished {
            tally: store.folder().tally().unwrap(),
            activities,
            stored: stored_failures(store.folder()),
        }
    }
}

fn runs(tally: &Tally) -> Vec<u64> {
    tally.variants.iter().map(|(_, figures)| figures.runs).collect()
}

fn stored_failures(campaign: &Folder) -> usize {
    campaign
        .signatures()
        .unwrap()
        .iter()
        .map(|signature| campaign.failures_of(signature).unwrap().len())
        .sum()
}

#[tokio::test]
async fn a_stuck_variant_holds_up_no_other_and_says_why_it_has_no_cases() {
    let mut setup = Setup::in_c(&["stuck", "quick"]);
    setup.variants.push(Variant::blank("idle", Language::Fortran));
    let Finished { tally, activities, .. } =
        setup.fuzz(&FakeMachine { is_stuck: true, ..Default::default() }, 30).await;
    assert_eq!(runs(&tally), [0, 30, 0]);
    assert!(activities[0].starts_with("trying 4 batches, the oldest for"), "{activities:?}");
    assert_eq!(activities[2], "stopped, as the campaign has no cases in fortran with OpenMP");
}

#[tokio::test]
async fn a_frequent_failure_is_steered_around_on_its_own_variant_and_no_case_is_lost() {
    let atom = Atom::Clause(ClauseKind::Firstprivate);
    let machine = FakeMachine { crashes_on: Some(atom), ..Default::default() };
    let Finished { tally, stored, .. } = Setup::in_c(&["faulty", "sound"]).fuzz(&machine, 200).await;
    assert_eq!(
        (runs(&tally), tally.total.held_back, stored, tally.disagreements()),
        (vec![200, 200], 0, 3, 3)
    );

    let late_holders = |variant| {
        let cases = machine.cases_of(variant).into_iter().filter(|case| case.seed >= 100);
        cases.filter(|case| case.case.atoms(Language::C).contains(&atom)).count()
    };
    assert!(
        late_holders(1) >= 20 && late_holders(0) <= late_holders(1) / 4,
        "{}, {}",
        late_holders(0),
        late_holders(1)
    );
    let [faulty, sound] = [0, 1].map(|variant| &tally.states[variant].avoided.value);
    assert!(
        faulty.len() == 1
            && faulty[0].text == atom.to_string()
            && faulty[0].finding.is_none()
            && sound.is_empty()
    );
}

#[tokio::test]
async fn a_case_that_was_cut_short_gets_its_whole_time_and_counts_once() {
    let atom = Atom::Clause(ClauseKind::Firstprivate);
    let machine = FakeMachine { hangs_on: Some(atom), ..Default::default() };
    let Finished { tally, .. } = Setup::in_c(&["hanging"]).fuzz(&machine, 100).await;
    let mut holders = machine.cases_of(0);
    holders.retain(|case| case.case.atoms(Language::C).contains(&atom));
    let seeds = BTreeSet::from_iter(holders.iter().map(|case| case.seed));
    assert!(seeds.len() >= 3 && holders.len() >= 2 * seeds.len(), "each is tried again: {seeds:?}");
    assert_eq!((runs(&tally), tally.total.outcomes[&Outcome::Timeout]), (vec![100], seeds.len() as u64 - 1));
}

#[tokio::test]
async fn batches_grow_and_hold_only_cases_that_can_share_a_program() {
    let machine = FakeMachine::default();
    Setup::in_c(&["sound"]).fuzz(&machine, 200).await;
    let batches = machine.batches.borrow();
    assert!(batches[0].1.len() == 1 && batches.iter().any(|(_, cases)| cases.len() >= 16));
    for (_, cases) in batches.iter() {
        let first = &cases[0].case;
        assert!(cases.iter().all(
            |case| (case.case.version, case.case.requirements()) == (first.version, first.requirements())
        ));
    }
}

#[tokio::test]
async fn the_seeds_of_a_void_batch_are_tried_again() {
    let machine = FakeMachine { fails_at: (1, 5).into(), ..Default::default() };
    let Finished { tally, .. } = Setup::in_c(&["shaky"]).fuzz(&machine, 20).await;
    assert!(machine.cases_of(0).len() > 20);
    assert_eq!((Vec::from_iter(tally.finished.iter()), runs(&tally)), (Vec::from_iter(0..20), vec![20]));
}

#[tokio::test]
async fn a_case_that_makes_the_machine_fail_is_given_up() {
    let machine = FakeMachine { fails_at: (u32::MAX, 0).into(), ..Default::default() };
    let Finished { tally, .. } = Setup::in_c(&["shaky"]).fuzz(&machine, 1).await;
    assert_eq!((Vec::from_iter(tally.finished.iter()), machine.cases_of(0).len()), (vec![1], 4));
}

#[tokio::test]
async fn a_short_pause_after_the_others_have_finished_costs_a_variant_no_seed() {
    let machine = FakeMachine { paused_looks: 30.into(), ..Default::default() };
    let Finished { tally, .. } = Setup::in_c(&["paused", "quick"]).fuzz(&machine, 4).await;
    assert_eq!((runs(&tally), machine.batches.borrow()[0].0), (vec![4, 4], 1));
}

#[tokio::test]
async fn each_of_two_workers_has_seeds_of_both_languages() {
    let variants = [Language::C, Language::Fortran].map(|language| Variant::blank("both", language)).into();
    let worker = Worker { rank: 1, count: 2 };
    let setup = Setup { variants, languages: &[Language::C, Language::Fortran], worker, ..Setup::in_c(&[]) };
    let Finished { tally, .. } = setup.fuzz(&FakeMachine::default(), 8).await;
    assert_eq!((Vec::from_iter(tally.finished.iter()), runs(&tally)), (vec![2, 3, 6, 7], vec![2, 2]));
}

#[tokio::test]
async fn shipped_triggers_hold_at_once_for_their_compiler_version_only() {
    let is_plain = |finding: &Finding| (finding.language(), finding.model()) == (Language::C, Model::OpenMp);
    let shipped = Shipped::all().map(Shipped::finding).find(is_plain).unwrap();
    let seen = serde_json::to_value(&shipped).unwrap();
    let field = |key: &str| seen[key].clone();
    let mut same = Variant::blank("same", Language::C);
    same.compiler = format!("{} (another packager)", field("compiler").as_str().unwrap());
    let keys = ["family", "arch", "placement", "memory"].map(field);
    (same.family, same.arch, same.placement, same.memory) =
        serde_json::from_value(keys.to_vec().into()).unwrap();
    let mut newer = same.clone();
    (newer.toolchain, newer.compiler) = ("newer".into(), "a newer one".into());
    for uses_shipped_findings in [true, false] {
        let setup =
            Setup { variants: vec![same.clone(), newer.clone()], uses_shipped_findings, ..Setup::in_c(&[]) };
        let Finished { tally, .. } = setup.fuzz(&FakeMachine::default(), 2).await;
        let avoided = |variant: usize| {
            BTreeSet::from_iter(
                tally.states[variant].avoided.value.iter().map(|pattern| pattern.finding.clone().unwrap()),
            )
        };
        assert_eq!((avoided(0).contains(&shipped.signature), avoided(1).len()), (uses_shipped_findings, 0));
    }
}
