//! Keeps a variant's batches as small as its compiler needs them to be cheap.
//!
//! Most compilers take less time for each case in a larger batch. LLVM's optimiser for GPUs does not: it may take
//! minutes for eight cases that take seconds each.

use std::collections::BTreeMap;
use std::time::Duration;

use offuzz_runner::OptLevel;

/// So many cases are the fewest whose cost can give a level its first limit.
const TELLING: usize = 4;
/// Of cases that are slow together, one is mostly slow alone too.
const SMALLEST: usize = 2;
/// A batch that costs this share of its cases' own builds may be doubled. Others grow by one case.
const BARGAIN: f64 = 2.0 / 3.0;
/// After a batch that cost more than those, a level builds for so many times the loss before its batches grow.
const PENANCE: f64 = 20.0;
/// The cost of one case is that of about so many of the latest.
const MEMORY: u32 = 50;

/// A build that gave a program.
#[derive(Clone, Copy)]
pub(super) struct Price {
    pub(super) cases: usize,
    pub(super) cpu: Duration,
}

pub(super) struct Pricing {
    /// The limit until a level has shown what its batches cost.
    first: Option<usize>,
    /// The mean CPU seconds of a build of one case.
    alone: f64,
    built_alone: u32,
    levels: BTreeMap<OptLevel, Level>,
}

struct Level {
    limit: Option<usize>,
    /// CPU seconds of builds until the limit may rise.
    penance: f64,
}

impl Pricing {
    pub(super) fn new(is_for_gpu: bool) -> Pricing {
        Pricing { first: is_for_gpu.then_some(SMALLEST), alone: 0.0, built_alone: 0, levels: BTreeMap::new() }
    }

    /// The most cases for a build at this level.
    pub(super) fn limit(&self, level: OptLevel) -> usize {
        self.levels.get(&level).map_or(self.first, |own| own.limit).unwrap_or(usize::MAX)
    }

    pub(super) fn record(&mut self, level: OptLevel, Price { cases, cpu }: Price) {
        let cpu = cpu.as_secs_f64();
        let own = self.levels.entry(level).or_insert(Level { limit: self.first, penance: 0.0 });
        own.penance = (own.penance - cpu).max(0.0);
        if cases == 1 {
            self.built_alone = (self.built_alone + 1).min(MEMORY);
            self.alone += (cpu - self.alone) / f64::from(self.built_alone);
        }
        if cases == 1 || self.built_alone == 0 {
            return;
        }
        let apart = self.alone * cases as f64;
        // A batch far below the limit says little about that, and its cost is mostly chance.
        if cpu > apart && cases >= own.limit.map_or(TELLING, |limit| limit.div_ceil(2)) {
            own.limit = Some(own.limit.unwrap_or(cases).min(cases / 2).max(SMALLEST));
            own.penance += PENANCE * (cpu - apart);
        } else if cpu <= apart && own.penance == 0.0 {
            let grown = if cpu <= BARGAIN * apart { 2 * cases } else { cases + 1 };
            own.limit = own.limit.map(|limit| limit.max(grown));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The CPU seconds for each case of many batches, which have at most 32 cases.
    fn mean_cost(pricing: &mut Pricing, level: OptLevel, seconds: fn(f64) -> f64) -> f64 {
        let price = |cases: usize| Price { cases, cpu: Duration::from_secs_f64(seconds(cases as f64)) };
        pricing.record(level, price(1));
        let (mut cases, mut cpu) = (0, Duration::ZERO);
        for _ in 0..200 {
            let batch = price(pricing.limit(level).min(32));
            pricing.record(level, batch);
            (cases, cpu) = (cases + batch.cases, cpu + batch.cpu);
        }
        cpu.as_secs_f64() / cases as f64
    }

    #[test]
    fn batches_grow_only_at_the_levels_where_that_pays() {
        let mut pricing = Pricing::new(true);
        let linear = mean_cost(&mut pricing, OptLevel::O0, |cases| 0.8 + 0.2 * cases);
        let cubic = mean_cost(&mut pricing, OptLevel::O2, |cases| 0.9 + 0.1 * cases.powi(3));
        assert!(linear < 0.23 && pricing.limit(OptLevel::O0) >= 32, "{linear}");
        assert!(cubic < 1.0 && pricing.limit(OptLevel::O2) <= 3, "{cubic}");
        pricing.record(OptLevel::O0, Price { cases: 3, cpu: Duration::from_secs(4) });
        assert!(pricing.limit(OptLevel::O0) >= 32);
    }

    #[test]
    fn a_processor_has_no_limit_until_a_batch_costs_too_much() {
        let mut pricing = Pricing::new(false);
        for (cases, seconds, limit) in
            [(1, 1, usize::MAX), (3, 4, usize::MAX), (9, 5, usize::MAX), (12, 20, 6)]
        {
            pricing.record(OptLevel::O2, Price { cases, cpu: Duration::from_secs(seconds) });
            assert_eq!(pricing.limit(OptLevel::O2), limit);
        }
    }
}
