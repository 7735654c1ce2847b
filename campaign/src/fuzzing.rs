//! Runs a loop for each variant. They share the seeds of their language and model, and wait for each other only at the end.

mod batch_plan;
mod options;
mod seeds;
mod supply;
#[cfg(test)]
mod tests;
mod variant_loop;

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use futures_util::future::try_join_all;
use offuzz_runner::{Executor, Weights};
use tokio::time::sleep;

use crate::Selection;
use crate::context::{Context, POLL_INTERVAL};
use crate::machine::Machine;
use crate::selection::warn_of_wrapping;
use crate::text::joined;
use seeds::SeedShare;
use supply::Generator;
use variant_loop::VariantLoop;

/// When the others have done their seeds, a paused variant has this long to resume and do its seeds.
const WAIT_FOR_PAUSED: Duration = Duration::from_secs(15);

pub(crate) struct Fuzzing<'a, M> {
    context: &'a Context,
    machine: &'a M,
    seeds: SeedShare,
    generator: Rc<Generator>,
    /// One for each variant, or none in a run that only triages.
    loops: Vec<VariantLoop<'a, M>>,
    is_over: Cell<bool>,
}

impl<'a, M: Machine> Fuzzing<'a, M> {
    pub(crate) fn new(
        context: &'a Context,
        machine: &'a M,
        executor: &Executor,
        selection: &Selection,
    ) -> Result<Self> {
        let generator = Rc::new(Generator::new(selection, context.plan.jobs)?);
        let places = (0..context.variants.len()).filter(|_| context.plan.fuzzing.is_some());
        let loops = places
            .map(|place| VariantLoop::new(context, machine, place, executor.new_share(), generator.clone()));
        let (loops, seeds) = (loops.collect(), SeedShare::new(selection, context.store.worker()));
        Ok(Fuzzing { context, machine, seeds, generator, loops, is_over: false.into() })
    }

    /// Each round deals out as many seeds as cases are missing. There is another if some gave no case, or were void.
    pub(crate) async fn run(&self) -> Result<()> {
        while let missing @ 1.. = self.missing_cases() {
            let running = Vec::from_iter(self.loops.iter().filter(|each| each.reason_to_stop().is_none()));
            if running.is_empty() {
                let mut reasons = Vec::from_iter(self.loops.iter().flat_map(VariantLoop::reason_to_stop));
                reasons.dedup();
                bail!(
                    "{}; loosen --atoms or --exclude, or add a toolchain for the languages, models and versions asked for",
                    joined(reasons, "; ")
                );
            }
            // The cases that are missing do not wait for a variant that is paused.
            let is_dealt_to =
                |each: &&&VariantLoop<M>| self.context.plan.cases().is_none() || self.is_healthy(each);
            let served =
                Vec::from_iter(running.iter().filter(is_dealt_to).map(|each| each.language_and_model()));
            if !running.iter().any(|each| self.is_healthy(each)) {
                sleep(POLL_INTERVAL).await;
                continue;
            }
            let done = self.context.journal.borrow().tally().seeds.clone();
            let seeds = self.seeds.all().filter(|&seed| !done.contains(seed));
            let seeds = seeds.map(|seed| (seed, self.generator.language_and_model_of(seed)));
            let seeds = seeds.filter(|(_, kind)| served.contains(kind)).take(missing as usize);
            let rounds = running.iter().map(|each| {
                let seeds = seeds.clone().filter(|(_, kind)| *kind == each.language_and_model());
                each.run(
                    seeds.map(|(seed, _)| seed).inspect(|&seed| warn_of_wrapping(self.seeds.first, seed)),
                )
            });
            let only_paused_ones_are_left = async {
                let mut last_busy = Instant::now();
                while last_busy.elapsed() < WAIT_FOR_PAUSED {
                    sleep(POLL_INTERVAL).await;
                    if running.iter().any(|each| self.is_busy(each.place)) {
                        last_busy = Instant::now();
                    }
                }
            };
            tokio::select! {
                biased;
                done = try_join_all(rounds) => drop(done?),
                () = only_paused_ones_are_left => {}
            }
        }
        self.is_over.set(true);
        Ok(())
    }

    pub(crate) fn is_over(&self) -> bool {
        self.is_over.get()
    }

    pub(crate) fn is_busy(&self, variant: usize) -> bool {
        self.loops.get(variant).is_some_and(|each| each.has_work() && self.is_healthy(each))
    }

    /// Returns their sums over the variants that want cores, and over those of them that have a GPU.
    pub(crate) fn renew_weights(&self) -> Weights {
        let mut sums = Weights { cores: 0.0, gpus: 0.0 };
        for each in self.loops.iter().filter(|each| self.is_busy(each.place)) {
            let weight = each.renew_weight();
            sums.cores += weight;
            sums.gpus += if self.context.variants[each.place].gpu.is_some() { weight } else { 0.0 };
        }
        sums
    }

    pub(crate) fn activity(&self, variant: usize) -> String {
        self.loops.get(variant).map_or("not fuzzing, as the run only triages".into(), VariantLoop::activity)
    }

    fn is_healthy(&self, each: &VariantLoop<M>) -> bool {
        self.machine.is_healthy(each.place)
    }

    fn missing_cases(&self) -> u64 {
        let Some(plan) = self.context.plan.fuzzing else { return 0 };
        plan.cases
            .map_or(u64::MAX, |total| self.seeds.missing_cases(total, self.context.journal.borrow().tally()))
    }
}
