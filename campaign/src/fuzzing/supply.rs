//! Generates one variant's cases, and gathers those that can share a program.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, Result};
use offuzz_generator::{Generated, Profile, Request};
use offuzz_grammar::pattern::Outline;
use offuzz_grammar::{Atom, AtomSet, Form, Language, Model, Pattern};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::oneshot;

use crate::Selection;

/// One thread generates enough for many more builds than this, and holds on to the memory of its largest case.
const JOBS_PER_THREAD: usize = 4;
/// So many seeds show whether a language has any in a model.
const SEEDS_SAMPLED: u64 = 10_000;
/// A case of a rare version or `requires` waits for others like it while so many batches' worth are generated.
const LONGEST_WAIT_IN_BATCHES: u64 = 8;

pub(super) struct Generator {
    request: Arc<Request>,
    threads: ThreadPool,
}

pub(super) struct SteeredCase {
    pub generated: Generated,
    pub atoms: AtomSet,
    /// The number under which its profile was logged.
    pub profile: u32,
}

/// Cases that wait for a batch, oldest first, each with the count of those that came before it.
#[derive(Default)]
pub(super) struct WaitingCases {
    waiting: VecDeque<(SteeredCase, u64)>,
    added: u64,
}

impl Generator {
    pub(super) fn new(selection: &Selection, jobs: usize) -> Result<Generator> {
        let threads =
            ThreadPoolBuilder::new().num_threads(jobs.div_ceil(JOBS_PER_THREAD)).panic_handler(|_| {});
        Ok(Generator { request: selection.request()?.into(), threads: threads.build()? })
    }

    pub(super) fn language_and_model_of(&self, seed: u64) -> (Language, Model) {
        self.request.language_and_model_of(seed)
    }

    pub(super) fn excludes(&self, atom: Atom) -> bool {
        self.request.excluded().contains(&atom)
    }

    pub(super) fn has_cases_in(&self, language: Language, model: Model) -> bool {
        (0..SEEDS_SAMPLED).any(|seed| self.language_and_model_of(seed) == (language, model))
    }

    /// For each seed its case, if it gives one.
    pub(super) async fn generate(
        &self,
        profile: Profile,
        number: u32,
        seeds: Vec<u64>,
    ) -> Result<Vec<Option<SteeredCase>>> {
        let ((sender, cases), request) = (oneshot::channel(), self.request.clone());
        self.threads.spawn(move || {
            let generate = |seed| {
                let generated = request.generate_for(&profile, seed).ok()?;
                Some(SteeredCase {
                    atoms: generated.case.atoms(generated.language),
                    generated,
                    profile: number,
                })
            };
            sender.send(seeds.into_par_iter().map(generate).collect()).ok();
        });
        cases.await.context("the generator failed; report the message above as a bug in offuzz")
    }
}

impl SteeredCase {
    /// A build pays for C++'s library once, however many of its cases use that.
    fn has_slow_headers(&self) -> bool {
        let is_of_library =
            |atom: &Atom| matches!(atom, Atom::SyntaxForm(syntax_form) if syntax_form.is_of_library());
        self.generated.language == Language::Cxx
            && (self.atoms.contains(&Form::Complex.into()) || self.atoms.iter().any(is_of_library))
    }
}

impl WaitingCases {
    pub(super) fn add(&mut self, case: SteeredCase) {
        self.waiting.push_back((case, self.added));
        self.added += 1;
    }

    /// Takes out the cases that hold one of the patterns, and returns their seeds.
    pub(super) fn remove_holders(&mut self, patterns: &[Arc<Pattern>]) -> Vec<u64> {
        let mut seeds = Vec::new();
        self.waiting.retain(|(SteeredCase { generated, .. }, _)| {
            let outline = Outline::of(&generated.case, generated.language);
            let holds = patterns.iter().any(|pattern| pattern.matches(&outline));
            seeds.extend(holds.then_some(generated.seed));
            !holds
        });
        seeds
    }

    /// A full batch, or a smaller one whose first case has waited long. `is_last` if no more cases will come.
    pub(super) fn take(&mut self, size: usize, is_last: bool) -> Option<Vec<SteeredCase>> {
        let are_alike = |one: &SteeredCase, other: &SteeredCase| {
            let [first, second] = [one, other].map(|case| &case.generated.case);
            first.version == second.version
                && first.requirements() == second.requirements()
                && one.has_slow_headers() == other.has_slow_headers()
        };
        let places = self.waiting.iter().find_map(|(first, number)| {
            let alike = (0..self.waiting.len()).filter(|&place| are_alike(first, &self.waiting[place].0));
            let places = Vec::from_iter(alike.take(size));
            let has_waited_long = self.added - number > LONGEST_WAIT_IN_BATCHES * size as u64;
            (places.len() == size || has_waited_long || is_last).then_some(places)
        })?;
        let removed =
            places.into_iter().enumerate().filter_map(|(gone, place)| self.waiting.remove(place - gone));
        Some(removed.map(|(case, _)| case).collect())
    }
}
