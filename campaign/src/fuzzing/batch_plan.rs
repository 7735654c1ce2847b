//! The optimisation level of a variant's next batch, and how many cases it gets.
//!
//! Levels get equal shares of the time, so a cheap one gets more cases, but one whose programs often fail gets less. A
//! batch shares the fixed cost of a build and a start. Two things work against a large one. A case that crashes the
//! compiler costs the others another build. And LLVM's optimiser for GPUs may take a minute for three cases that take
//! seconds each.

use offuzz_oracle::{Outcome, Stage};
use offuzz_runner::OptLevel;
use offuzz_triage::Tried;

use crate::steering::spoils_batch;

/// Small batches show results early, and lose little when a short run is stopped.
const FIRST_SIZE: usize = 4;
/// Past this, the fixed cost is a small share.
const LARGEST_SIZE: usize = 48;
/// In cases. It holds until the costs are measured, and where chance has made a case alone seem cheap.
const LEAST_FIXED_COST: f64 = 4.0;
/// Of a batch's cost.
const LEAST_FURTHER_SHARE: f64 = 0.1;
/// Batches that cost more than their cases would alone may waste this share of a level's time.
const WASTE_ALLOWED: f64 = 0.1;
/// The part of a batch's cost that is lost if a case crashes the front end. A failed link loses all of it.
const LOSS_BY_EARLY_CRASH: f64 = 0.25;
/// A level's share of the time is its rate of passing runs to this power,
const SHARE_EXPONENT: i32 = 3;
/// or at least this.
const LEAST_SHARE: f64 = 0.1;
/// The means are over about so many of the latest cases.
const AVERAGED_OVER: f64 = 300.0;

pub(super) struct BatchPlan {
    levels: Vec<Level>,
    /// For each case, the part of its batch's cost that it loses.
    loss_rate: Mean,
}

/// Costs are CPU seconds of building and running, with what a start on a GPU is worth.
struct Level {
    level: OptLevel,
    /// Estimated as each batch begins.
    spent: f64,
    /// Until the cost of a case alone is known, one of every few batches has only one.
    batches: usize,
    cost_alone: Mean,
    /// Of each case of a batch but the first.
    further_cost: Mean,
    /// Of the cases that were run.
    pass_rate: Mean,
    /// It doubles, and is halved when a batch costs more than its cases would alone.
    limit: usize,
    /// The excess of such batches. The limit grows again once later batches have made up for it.
    waste: f64,
}

#[derive(Default)]
struct Mean {
    value: Option<f64>,
    samples: f64,
}

impl Mean {
    fn add(&mut self, sample: f64, times: usize) {
        self.samples = (self.samples + times as f64).min(AVERAGED_OVER);
        let old = self.value.unwrap_or(sample);
        self.value = Some(old + (sample - old) * (times as f64 / self.samples).min(1.0));
    }
}

impl BatchPlan {
    /// The first batch has the level at `first`, counted round and round.
    pub(super) fn new(levels: &[OptLevel], first: usize) -> BatchPlan {
        let new = |&level| {
            let (spent, batches, cost_alone, further_cost, pass_rate, waste) = Default::default();
            Level { level, spent, batches, cost_alone, further_cost, pass_rate, limit: FIRST_SIZE, waste }
        };
        let mut levels = Vec::from_iter(levels.iter().map(new));
        let first = first % levels.len();
        levels.rotate_left(first);
        BatchPlan { levels, loss_rate: Mean::default() }
    }

    pub(super) fn next(&self) -> (OptLevel, usize) {
        let next = self.levels.iter().min_by(|one, other| one.spent.total_cmp(&other.spent));
        let Level { level, batches, cost_alone, further_cost, limit, .. } =
            next.expect("a variant has a level");
        if cost_alone.value.is_none() && batches.is_multiple_of(FIRST_SIZE) {
            return (*level, 1);
        }
        // With n cases, each pays 1/n of the fixed cost, and n times the rate for being built again. This is the least sum.
        let rate = self.loss_rate.value.unwrap_or_default();
        let measured = cost_alone.value.zip(further_cost.value).map(|(alone, further)| alone / further - 1.0);
        let fixed_cost = measured.unwrap_or_default().clamp(LEAST_FIXED_COST, LARGEST_SIZE as f64);
        let cheapest = (fixed_cost * (1.0 - rate) / rate).sqrt().round() as usize;
        (*level, cheapest.clamp(1, *limit))
    }

    pub(super) fn note_start(&mut self, level: OptLevel, cases: usize) {
        let Level { spent, batches, cost_alone, further_cost, pass_rate, .. } = self.at(level);
        *batches += 1;
        let alone = cost_alone.value.unwrap_or(1.0);
        let share = pass_rate.value.map_or(1.0, |rate| rate.powi(SHARE_EXPONENT).max(LEAST_SHARE));
        *spent += (alone + cases.saturating_sub(1) as f64 * further_cost.value.unwrap_or(alone)) / share;
    }

    /// Not for a failure that was foreseen, whose case was built alone.
    pub(super) fn note_outcome(&mut self, level: OptLevel, tried: &Tried) {
        if tried.trial.gets_past(Stage::Link) {
            self.at(level).pass_rate.add(f64::from(tried.trial.failure.is_none()), 1);
        }
        let loss = match tried.trial.failure.as_ref().map(|failure| (failure.stage, failure.outcome)) {
            Some((Stage::Compile, Outcome::Ice)) => LOSS_BY_EARLY_CRASH,
            Some((stage, outcome)) if spoils_batch(stage, outcome) => 1.0,
            _ => 0.0,
        };
        self.loss_rate.add(loss, 1);
    }

    /// For a program that was built, and did not hang.
    pub(super) fn note_cost(&mut self, level: OptLevel, cases: usize, cost: f64) {
        let Level { cost_alone, further_cost, limit, waste, .. } = self.at(level);
        let excess = cost_alone.value.filter(|_| cases > 1).map_or(0.0, |alone| cost - alone * cases as f64);
        match (cases - 1, cost_alone.value) {
            (0, _) => cost_alone.add(cost, 1),
            // A case that was tried alone may have been an expensive one.
            (further, Some(alone)) => {
                further_cost.add((cost - alone).max(cost * LEAST_FURTHER_SHARE) / further as f64, further)
            }
            (_, None) => {}
        }
        // The cost of a batch far below the limit is mostly chance.
        if excess > 0.0 && 2 * cases > *limit {
            (*limit, *waste) = ((cases.min(*limit) / 2).max(1), *waste + excess);
        } else if *waste > 0.0 {
            *waste -= cost * WASTE_ALLOWED;
        } else {
            *limit = (2 * cases).clamp(*limit, LARGEST_SIZE);
        }
    }

    fn at(&mut self, level: OptLevel) -> &mut Level {
        self.levels.iter_mut().find(|each| each.level == level).expect("it is one of the variant's levels")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use OptLevel::{O0, O2};

    use super::*;

    /// For each level, the cases and the CPU seconds of many batches.
    fn totals(plan: &mut BatchPlan, cost: fn(OptLevel, f64) -> f64) -> BTreeMap<OptLevel, (f64, f64)> {
        let mut totals = BTreeMap::<_, (f64, f64)>::new();
        for _ in 0..2000 {
            let (level, cases) = plan.next();
            plan.note_start(level, cases);
            plan.note_cost(level, cases, cost(level, cases as f64));
            let total = totals.entry(level).or_default();
            *total = (total.0 + cases as f64, total.1 + cost(level, cases as f64));
        }
        totals
    }

    #[test]
    fn levels_get_equal_time_and_batches_grow_only_where_that_pays() {
        let cost =
            |level, cases: f64| if level == O0 { 0.8 + 0.2 * cases } else { 0.5 + 0.5 * cases.powi(3) };
        let totals = totals(&mut BatchPlan::new(&[O0, O2], 1), cost);
        let [(linear_cases, linear), (cubic_cases, cubic)] = [totals[&O0], totals[&O2]];
        assert!((0.9..1.1).contains(&(linear / cubic)), "{totals:?}");
        assert!(linear / linear_cases < 0.23 && cubic / cubic_cases < 1.15, "{totals:?}");
    }

    #[test]
    fn an_expensive_batch_halves_the_limit_only_if_it_is_near_it() {
        let mut plan = BatchPlan::new(&[O0], 0);
        totals(&mut plan, |_, cases| 0.8 + 0.2 * cases);
        plan.note_cost(O0, 2, 100.0);
        assert_eq!(plan.next().1, LARGEST_SIZE);
        plan.note_cost(O0, LARGEST_SIZE, 100.0);
        assert_eq!(plan.next().1, LARGEST_SIZE / 2);
    }

    #[test]
    fn a_level_whose_runs_mostly_fail_keeps_a_small_share() {
        let mut plan = BatchPlan::new(&[O0, O2], 0);
        plan.at(O2).pass_rate.add(0.2, 100);
        let totals = totals(&mut plan, |_, cases| 0.8 + 0.2 * cases);
        assert!((0.09..0.11).contains(&(totals[&O2].1 / totals[&O0].1)), "{totals:?}");
    }

    #[test]
    fn a_slow_link_makes_batches_larger() {
        let size = |cost| {
            let mut plan = BatchPlan::new(&[O0], 0);
            totals(&mut plan, cost);
            plan.loss_rate.add(0.05, 1);
            plan.next().1
        };
        assert_eq!([size(|_, cases| 0.4 + 0.2 * cases), size(|_, cases| 5.0 + 0.2 * cases)], [9, 22]);
    }

    #[test]
    fn failed_links_keep_batches_small_for_as_long_as_they_come() {
        let mut plan = BatchPlan::new(&[O0], 0);
        totals(&mut plan, |_, cases| 0.8 + 0.2 * cases);
        for (one_in, sizes) in
            [(50, 12..=15), (5, 4..=4), (1, 1..=1), (usize::MAX, LARGEST_SIZE..=LARGEST_SIZE)]
        {
            (1..=3000).for_each(|case| plan.loss_rate.add(f64::from(case % one_in == 0), 1));
            assert!(sizes.contains(&plan.next().1), "{one_in}: {:?}", plan.next());
        }
    }
}
