//! Packs cases into jobs.
//!
//! Cases of one language and version gather into a cohort, which all their variants then get at about the
//! same time, each in batches of its own size. So few cases are ever half done.

use std::collections::{BTreeMap, VecDeque};
use std::num::NonZero;
use std::rc::Rc;

use offuzz_grammar::{Language, Version};
use offuzz_oracle::{Outcome, Placement};
use offuzz_runner::{Device, OptLevel, Variant};

use super::candidate::Candidate;
use super::gates::Gates;
use super::job::{Attempt, Build, Fates, Job};
use super::pricing::Pricing;
use super::sizing::{Sizing, spoils_batch};

/// One seed in so many is built standalone. A prime keeps it out of step with whatever else seeds decide.
const STANDALONE_EVERY: u64 = 61;
const FIRST_STANDALONE: u64 = 16;

pub(super) struct Schedule<'a> {
    lanes: Vec<Lane<'a>>,
    gates: &'a Gates,
    fixed_size: Option<usize>,
    /// By language, version and takers.
    gathering: BTreeMap<(Language, Version, Vec<usize>), Vec<Rc<Candidate>>>,
    ready: VecDeque<Job>,
}

struct Lane<'a> {
    variant: &'a Variant,
    sizing: Sizing,
    pricing: Pricing,
    /// Counts its jobs, to rotate the levels.
    turn: usize,
}

impl<'a> Schedule<'a> {
    /// `turn` differs between the runs of a campaign, so that short ones do not all use the same level.
    pub(super) fn new(
        variants: &'a [Variant],
        gates: &'a Gates,
        fixed_size: Option<usize>,
        turn: usize,
    ) -> Self {
        let lanes = variants.iter().zip(turn..);
        let lanes = lanes.map(|(variant, turn)| Lane {
            variant,
            sizing: Sizing::default(),
            pricing: Pricing::new(matches!(variant.device, Some(Device::Nvidia | Device::Amd))),
            turn,
        });
        Schedule {
            lanes: lanes.collect(),
            gates,
            fixed_size,
            gathering: BTreeMap::new(),
            ready: VecDeque::new(),
        }
    }

    /// It has no takers if they all pause.
    pub(super) fn admit(&mut self, candidate: Rc<Candidate>) -> Fates {
        let takers = self.gates.takers(&candidate.case, candidate.language);
        let fates = Fates {
            candidate: candidate.clone(),
            takers: takers.len(),
            attempts: Vec::new(),
            held: Vec::new(),
        };
        if takers.is_empty() || candidate.seed % STANDALONE_EVERY == FIRST_STANDALONE {
            for taker in takers {
                self.enqueue(taker, Build::Standalone, vec![candidate.clone()]);
            }
            return fates;
        }
        let full = takers.iter().map(|&taker| self.size(taker)).max().unwrap_or_default();
        let cohort =
            self.gathering.entry((candidate.language, candidate.case.version, takers.clone())).or_default();
        cohort.push(candidate);
        if cohort.len() >= full {
            let cohort = std::mem::take(cohort);
            self.release(&cohort, &takers);
        }
        fates
    }

    /// No more cases will come, so the cohorts go as they are.
    pub(super) fn flush(&mut self) {
        for ((.., takers), cohort) in std::mem::take(&mut self.gathering) {
            if !cohort.is_empty() {
                self.release(&cohort, &takers);
            }
        }
    }

    /// The jobs that are ready to start.
    pub(super) fn waiting(&self) -> usize {
        self.ready.len()
    }

    /// A job, and the seeds that were held back from it. The gate acts this late, when it knows most.
    pub(super) fn next_job(&mut self) -> Option<(Job, Vec<u64>)> {
        let mut job = self.ready.pop_front()?;
        let (variant, level, mut held) = (job.variant, job.level, Vec::new());
        if job.build == Build::Apart {
            return Some((job, held));
        }
        let gate = &mut self.gates.of(variant).gate;
        let limit = self.fixed_size.unwrap_or(self.lanes[variant].pricing.limit(level));
        let has_company = job.cases.len() > 1;
        let mut rest = std::mem::take(&mut job.cases).into_iter();
        while job.cases.len() < limit
            && let Some(candidate) = rest.next()
        {
            if gate.holds_back(&candidate, level) {
                held.push(candidate.seed);
            } else if has_company && gate.expects_spoiling(&candidate, level) {
                self.ready.push_front(Job { variant, level, build: Build::Apart, cases: vec![candidate] });
            } else {
                job.cases.push(candidate);
            }
        }
        if rest.len() > 0 {
            self.ready.push_front(Job { variant, level, build: job.build, cases: rest.collect() });
        }
        Some((job, held))
    }

    pub(super) fn set_paused(&mut self, variant: usize, is_paused: bool) {
        self.gates.of(variant).is_paused = is_paused;
        // Later cases have other takers, and would never fill these cohorts.
        self.flush();
    }

    pub(super) fn learn(&mut self, attempt: &Attempt) {
        let (lane, mut entrance) = (&mut self.lanes[attempt.variant], self.gates.of(attempt.variant));
        entrance.gate.record(&attempt.candidate, attempt.level, &attempt.trial);
        attempt.price.inspect(|&price| lane.pricing.record(attempt.level, price));
        if attempt.build != Build::Apart {
            lane.sizing.record(
                attempt.trial.failure.as_ref().is_some_and(|own| spoils_batch(own.stage, own.outcome)),
            );
        }
        entrance.is_spent |= lane.variant.placement == Placement::FallsBack
            && attempt.trial.outcome == Outcome::FellBackToHost;
    }

    fn size(&self, variant: usize) -> usize {
        let held_share = self.gates.of(variant).gate.held_from_jobs();
        self.fixed_size.unwrap_or_else(|| self.lanes[variant].sizing.size(held_share))
    }

    fn release(&mut self, cohort: &[Rc<Candidate>], takers: &[usize]) {
        let (lone, batched): (Vec<_>, Vec<_>) = cohort.iter().cloned().partition(|own| is_lone(own, cohort));
        for &taker in takers {
            lone.iter().for_each(|own| self.enqueue(taker, Build::Standalone, vec![own.clone()]));
            let Some(batches) = NonZero::new(batched.len().div_ceil(self.size(taker))) else { continue };
            for batch in batched.chunks(batched.len().div_ceil(batches.get())) {
                self.enqueue(taker, Build::Batch, batch.into());
            }
        }
    }

    fn enqueue(&mut self, variant: usize, build: Build, cases: Vec<Rc<Candidate>>) {
        let level = self.lanes[variant].next_level();
        self.ready.push_back(Job { variant, level, build, cases });
    }
}

/// A `requires` directive that no other case has costs a build anyway, which may as well be a standalone one.
fn is_lone(candidate: &Candidate, cohort: &[Rc<Candidate>]) -> bool {
    let required = candidate.case.requirements();
    !required.is_empty() && cohort.iter().filter(|own| own.case.requirements() == required).count() == 1
}

impl Lane<'_> {
    fn next_level(&mut self) -> OptLevel {
        self.turn += 1;
        self.variant.opt_levels[self.turn % self.variant.opt_levels.len()]
    }
}
