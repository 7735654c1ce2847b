//! A worker's share of the seeds, and of `--cases`. Workers agree on both without communicating.

use crate::store::Tally;
use crate::{Selection, Worker};

pub(super) struct SeedShare {
    pub first: u64,
    /// Seeds take the languages and models in turn, so they are dealt out in blocks that hold one of each.
    block: u64,
    worker: Worker,
}

impl SeedShare {
    pub(super) fn new(selection: &Selection, worker: Worker) -> SeedShare {
        SeedShare { first: selection.seed, block: selection.newest_versions().count() as u64, worker }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = u64> + Clone + use<> {
        let SeedShare { first, block, worker } = *self;
        let blocks = (u64::from(worker.rank)..).step_by(worker.count as usize);
        blocks
            .flat_map(move |number| number * block..(number + 1) * block)
            .map(move |offset| first.wrapping_add(offset))
    }

    /// The cases that this worker must add for the campaign to have `total`.
    pub(super) fn missing_cases(&self, total: u64, tally: &Tally) -> u64 {
        let mut finished = vec![0; self.worker.count as usize];
        for seed in tally.finished.iter() {
            finished[(seed.wrapping_sub(self.first) / self.block % u64::from(self.worker.count)) as usize] +=
                1;
        }
        missing(total, &finished, self.worker.rank as usize)
    }
}

/// The workers with the fewest cases all get the same goal, the level. It stays the same while they work
/// towards it, so it does not matter when a worker looks.
fn missing(total: u64, finished: &[u64], rank: usize) -> u64 {
    let filled_to = |level: u64| finished.iter().map(|&count| u128::from(count.max(level))).sum::<u128>();
    let level = (0..u64::BITS).rev().fold(0, |level, bit| {
        if filled_to(level | 1 << bit) <= total.into() { level | 1 << bit } else { level }
    });
    let spare = u128::from(total).saturating_sub(filled_to(level));
    let before = finished[..rank].iter().filter(|&&count| count <= level).count();
    (level + u64::from((before as u128) < spare)).saturating_sub(finished[rank])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_add_up_whenever_each_worker_looks() {
        for code in 0..6_u64.pow(3) {
            let start = [code % 6, code / 6 % 6, code / 36];
            for total in 0..20 {
                let goals = [0, 1, 2].map(|rank| start[rank] + missing(total, &start, rank));
                assert_eq!(goals.iter().sum::<u64>(), total.max(start.iter().sum()));
                let mut finished = start;
                for step in 0..60 {
                    let worker = ((step + total) * (code + 1) / 5 % 3) as usize;
                    finished[worker] = goals[worker].min(finished[worker] + 1);
                    assert_eq!([0, 1, 2].map(|rank| finished[rank] + missing(total, &finished, rank)), goals);
                }
            }
        }
        assert_eq!(missing(u64::MAX, &[7], 0), u64::MAX - 7);
    }
}
