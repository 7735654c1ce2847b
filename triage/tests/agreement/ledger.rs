//! Seeded cases of one language, and how each has fared on the panel so far.

use std::collections::BTreeMap;

use offuzz_generator::{Generated, Request};
use offuzz_grammar::{Language, Version};
use offuzz_oracle::{Outcome, Stage, Trial};
use offuzz_triage::CheckedCase;

use crate::panel::Panel;

pub(crate) struct Entry {
    pub(crate) id: String,
    pub(crate) checked: CheckedCase,
    pub(crate) trials: Vec<Trial>,
}

pub(crate) struct Ledger(pub(crate) Vec<Entry>);

/// `AGREEMENT_SEEDS=3,62` tries only those, to trace what a long run has left.
fn seeds() -> Box<dyn Iterator<Item = u64>> {
    match std::env::var("AGREEMENT_SEEDS") {
        Ok(list) => Box::new(Vec::from_iter(list.split(',').map(|seed| seed.parse().unwrap())).into_iter()),
        Err(_) => Box::new(0..),
    }
}

impl Entry {
    pub(crate) fn is_right(&self) -> bool {
        self.trials.iter().any(|trial| trial.outcome == Outcome::Pass)
    }

    pub(crate) fn trial_on(&self, name: &str) -> Option<&Trial> {
        self.trials.iter().find(|trial| trial.toolchain == name)
    }

    pub(crate) fn fails_on(&self, name: &str, is_stage: impl Fn(Stage) -> bool) -> bool {
        self.trial_on(name)
            .and_then(|trial| trial.failure.as_ref())
            .is_some_and(|failure| is_stage(failure.stage))
    }
}

impl Ledger {
    /// What `offuzz generate --lang LANGUAGE --openmp 5.2 --cases COUNT` writes.
    pub(crate) fn new(language: Language, count: u64) -> Ledger {
        Ledger::of(language, Version::V5_2, count, |_| true)
    }

    /// The first so many cases that are wanted.
    pub(crate) fn of(
        language: Language,
        newest: Version,
        count: u64,
        is_wanted: fn(&Generated) -> bool,
    ) -> Ledger {
        let request = Request::new([(language, newest)], &[], &[]).unwrap();
        let cases =
            seeds().map(|seed| request.generate(seed).unwrap()).filter(is_wanted).take(count as usize);
        Ledger(cases.map(|it| Entry { id: it.id(), checked: (&it).into(), trials: Vec::new() }).collect())
    }

    /// Tries the chosen cases on a toolchain, and prints how they fared.
    pub(crate) async fn consult(&mut self, panel: &Panel, name: &str, chosen: impl Fn(&Entry) -> bool) {
        let entries: Vec<&mut Entry> = self.0.iter_mut().filter(|entry| chosen(entry)).collect();
        let trials = panel.try_on(name, &Vec::from_iter(entries.iter().map(|entry| &entry.checked))).await;
        println!("{name}: {} cases", entries.len());
        let mut fates = BTreeMap::<String, Vec<String>>::new();
        for (entry, trial) in entries.into_iter().zip(trials) {
            let key = trial.failure.as_ref().map_or("", |failure| &failure.key);
            fates.entry(format!("{} {key}", trial.outcome)).or_default().push(entry.id.clone());
            entry.trials.push(trial);
        }
        fates.iter().for_each(|(fate, ids)| {
            println!("{:6} {fate} ({})", ids.len(), ids[..ids.len().min(5)].join(" "))
        });
    }
}
