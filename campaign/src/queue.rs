//! Which failures are stored, and which is triaged next. Their cases stay on the disk until then.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use anyhow::Result;
use offuzz_oracle::{Outcome, Stage, Trial};
use offuzz_runner::Variant;
use offuzz_triage::{FailureRecord, Finding, Signature};

use crate::WaitingSignature;
use crate::index::{Familiarity, Index, PartlyReduced};
use crate::store::{Damage, Folder, Tally};
use crate::text::joined;

/// Later failures of a signature are only counted, since storing one costs several builds.
const WAITING_PER_SIGNATURE: usize = 3;
/// In other failures. Every try of a hang takes its whole time limit, and a failure that did not come back without the
/// rest of its batch takes hundreds of runs.
const COST_OF_A_HARD_FAILURE: u64 = 5;

pub(crate) struct Queue {
    campaign: Folder,
    variants: Rc<[Variant]>,
    /// Oldest first.
    failures: Vec<QueuedFailure>,
    states: BTreeMap<Signature, SignatureState>,
    /// The toolchains of stored failures that no variant here can retry.
    absent: BTreeSet<String>,
    /// Why stored failures could not be read. Another version's trees may differ.
    unreadable: BTreeSet<Damage>,
}

#[derive(Clone)]
pub(crate) struct QueuedFailure {
    pub signature: Signature,
    pub name: String,
    pub variant: usize,
    /// The draft whose reduction it goes on with.
    pub replaces: Option<PartlyReduced>,
    pub needs_gpu: bool,
    pub void_tries: u32,
    pub is_hang: bool,
    needs_batch: bool,
    /// Of its source. A short program is quick to reduce.
    bytes: usize,
    familiarity: Familiarity,
}

/// A place in the queue, held while a failure is made ready to be stored.
#[derive(Clone, Default)]
pub(crate) struct Reservation(Rc<()>);

#[derive(Default)]
struct SignatureState {
    reservations: Reservation,
    /// By name, those that are stored and not yet settled.
    stored: HashMap<String, Trial>,
    /// Those that this run cannot triage.
    postponed: HashSet<String>,
    settled: usize,
    /// Failures since the last that was stored.
    passed_over: usize,
}

impl Queue {
    pub(crate) fn read(campaign: &Folder, variants: Rc<[Variant]>, index: &Index) -> Result<Self> {
        let (failures, states, absent, unreadable) = Default::default();
        let mut queue = Queue { campaign: campaign.clone(), variants, failures, states, absent, unreadable };
        campaign.signatures()?.iter().for_each(|signature| queue.refresh(signature, index));
        Ok(queue)
    }

    /// Takes in what other workers have stored and settled.
    pub(crate) fn refresh(&mut self, signature: &Signature, index: &Index) {
        let (settled, waiting): (Vec<_>, Vec<_>) = match self.campaign.failures_of(signature) {
            Ok(stored) => stored.into_iter().partition(|stored| stored.is_settled()),
            Err(damage) => {
                self.unreadable.insert(damage);
                return;
            }
        };
        let names: HashSet<String> = waiting.iter().map(|stored| stored.name()).collect();
        self.failures.retain(|queued| {
            queued.signature != *signature || queued.replaces.is_some() || names.contains(&queued.name)
        });
        let state = self.state(signature);
        let settled_elsewhere = state.stored.extract_if(|name, _| !names.contains(name)).count();
        state.settled = settled.len().max(state.settled + settled_elsewhere);
        for stored in waiting {
            let (state, name) = (self.state(signature), stored.name());
            if state.stored.contains_key(&name) || state.postponed.contains(&name) {
                continue;
            }
            match stored.read() {
                Ok(failure) if self.queued(&failure).is_some() => self.add(&failure, index),
                Ok(_) => _ = self.state(signature).postponed.insert(name),
                Err(_) if stored.is_removed() => {}
                Err(damage) => {
                    self.state(signature).postponed.insert(name);
                    self.unreadable.insert(damage);
                }
            }
        }
    }

    /// Says which failures must wait for another run.
    pub(crate) fn notices(&self) -> Vec<String> {
        let absent = (!self.absent.is_empty()).then(|| {
            let toolchains = joined(&self.absent, ", ");
            format!("Failures on {toolchains} stay waiting: they need the same compiler and device as when they failed")
        });
        let unreadable = self.unreadable.iter().map(|reason| format!("A failure stays waiting: {reason}"));
        absent.into_iter().chain(unreadable).collect()
    }

    /// `None` if the failure is not worth storing. One that seems to be known is not, while its variant has a
    /// backlog of unexplained ones.
    pub(crate) fn reserve(
        &mut self,
        signature: &Signature,
        variant: usize,
        familiarity: Familiarity,
        index: &Index,
    ) -> Option<Reservation> {
        let comes_first =
            |queued: &QueuedFailure| queued.variant == variant && queued.familiarity < familiarity;
        if self.failures.iter().filter(|queued| comes_first(queued)).count() > WAITING_PER_SIGNATURE {
            return None;
        }
        if self.state(signature).wants(familiarity) {
            self.refresh(signature, index);
        }
        let state = self.state(signature);
        let reservation = state.wants(familiarity).then(|| state.reservations.clone());
        state.passed_over = if reservation.is_some() { 0 } else { state.passed_over + 1 };
        reservation
    }

    /// For a failure that is stored.
    pub(crate) fn add(&mut self, failure: &FailureRecord, index: &Index) {
        let (signature, name) = (&failure.signature, failure.name());
        if self.state(signature).stored.insert(name, failure.trial.clone()).is_none()
            && let Some(queued) = self.queued(failure)
        {
            let familiarity = index.familiarity(
                signature,
                failure.failure(),
                &failure.case,
                &self.variants[queued.variant],
            );
            self.failures.push(QueuedFailure { familiarity, ..queued });
        }
    }

    /// Those that were stored before the finding was known, and whose message names its fault, step back.
    pub(crate) fn presume(&mut self, finding: &Finding) {
        for queued in &mut self.failures {
            let trial = self.states.get(&queued.signature).and_then(|state| state.stored.get(&queued.name));
            let failure = trial.and_then(|trial| trial.failure.as_ref());
            if failure.is_some_and(|failure| finding.is_named_by(failure, &self.variants[queued.variant])) {
                queued.familiarity = queued.familiarity.max(Familiarity::Presumed);
            }
        }
    }

    pub(crate) fn resume(&mut self, failure: &FailureRecord, draft: PartlyReduced) {
        if self.failures.iter().all(|queued| queued.replaces.as_ref() != Some(&draft)) {
            let queued = self.queued(failure).map(|queued| QueuedFailure { replaces: Some(draft), ..queued });
            self.failures.extend(queued);
        }
    }

    /// The most promising of those for which `is_free` gives the number of jobs that may be at work on
    /// the same defect.
    pub(crate) fn best(
        &self,
        tally: &Tally,
        is_free: impl Fn(&QueuedFailure) -> Option<usize>,
    ) -> Option<&QueuedFailure> {
        let ranked = self.failures.iter().rev().filter_map(|queued| {
            let settled = self.states.get(&queued.signature).map_or(0, |state| state.settled);
            let is_hard = queued.is_hang || queued.needs_batch;
            // A signature that goes on failing after its triage has more causes, and their triggers save the most runs.
            let cost = (settled as u64 + 1) * if is_hard { COST_OF_A_HARD_FAILURE } else { 1 };
            let runs = tally.failures.get(&queued.signature).map_or(1, |&runs| runs);
            let worth = Reverse(100 * runs / cost);
            let jobs = is_free(queued)?;
            Some(((queued.replaces.is_none(), queued.familiarity, jobs, worth, queued.bytes), queued))
        });
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, queued)| queued)
    }

    pub(crate) fn with_signature(&self, signature: &Signature) -> Vec<QueuedFailure> {
        self.failures
            .iter()
            .filter(|queued| queued.signature == *signature && queued.replaces.is_none())
            .cloned()
            .collect()
    }

    /// False if another worker has settled it.
    pub(crate) fn take(&mut self, taken: &QueuedFailure) -> bool {
        let is_meant = |queued: &mut QueuedFailure| {
            (&queued.signature, &queued.name, &queued.replaces)
                == (&taken.signature, &taken.name, &taken.replaces)
        };
        self.failures.extract_if(.., is_meant).count() > 0
    }

    pub(crate) fn put_back(&mut self, queued: QueuedFailure) {
        self.failures.push(QueuedFailure { void_tries: queued.void_tries + 1, ..queued });
    }

    /// It stays on the disk for a later run, and makes room for another of its signature.
    pub(crate) fn postpone(&mut self, queued: &QueuedFailure) {
        self.settle(queued);
        self.state(&queued.signature).postponed.insert(queued.name.clone());
    }

    pub(crate) fn settle(&mut self, queued: &QueuedFailure) {
        let state = self.state(&queued.signature);
        state.stored.remove(&queued.name);
        state.settled += 1;
    }

    /// Whether none is left to take up. Those that were put off until a later run do not count.
    pub(crate) fn is_drained(&self) -> bool {
        self.failures.is_empty()
    }

    /// As `status` and the report count them: also those that a job is working on.
    pub(crate) fn waiting_signatures(&self) -> usize {
        self.states.values().filter(|state| !state.stored.is_empty()).count()
    }

    /// The signatures that wait with a failure which no finding explains, and that triage has seldom looked at.
    pub(crate) fn new_kinds(&self) -> usize {
        let is_new = |signature: &&Signature| {
            self.states.get(signature).is_none_or(|state| state.settled < WAITING_PER_SIGNATURE)
        };
        let unexplained =
            self.failures.iter().filter(|queued| queued.familiarity == Familiarity::Unexplained);
        HashSet::<_>::from_iter(unexplained.map(|queued| &queued.signature).filter(is_new)).len()
    }

    pub(crate) fn waiting(&self, tally: &Tally) -> Vec<WaitingSignature> {
        let stored = self
            .states
            .iter()
            .flat_map(|(signature, state)| state.stored.values().map(move |trial| (signature, trial)));
        WaitingSignature::of_each(tally, stored)
    }

    /// `None` if no variant here can retry it.
    fn queued(&mut self, failure: &FailureRecord) -> Option<QueuedFailure> {
        let Some(variant) = self.variants.iter().position(|variant| failure.can_be_retried_on(variant))
        else {
            self.absent.insert(failure.trial.toolchain.clone());
            return None;
        };
        Some(QueuedFailure {
            signature: failure.signature.clone(),
            name: failure.name(),
            variant,
            replaces: None,
            needs_gpu: failure.failure().stage == Stage::Run && self.variants[variant].gpu.is_some(),
            void_tries: 0,
            is_hang: failure.trial.outcome == Outcome::Timeout,
            needs_batch: failure.form.has_other_cases(),
            bytes: failure.source.len(),
            familiarity: Familiarity::Unexplained,
        })
    }

    fn state(&mut self, signature: &Signature) -> &mut SignatureState {
        self.states.entry(signature.clone()).or_default()
    }
}

impl SignatureState {
    fn waiting(&self) -> usize {
        Rc::strong_count(&self.reservations.0) - 1 + self.stored.len()
    }

    /// The more often a signature was settled, the fewer of its failures are checked.
    fn wants(&self, familiarity: Familiarity) -> bool {
        match familiarity {
            Familiarity::Unexplained => {
                self.waiting() < WAITING_PER_SIGNATURE
                    && self.passed_over + WAITING_PER_SIGNATURE >= self.settled
            }
            Familiarity::Presumed => self.waiting() == 0 && self.passed_over >= self.settled,
            Familiarity::Known => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each signature has a name, its failed runs, its triaged failures, and whether it is a hang.
    fn first_of(signatures: &[(&str, u64, usize, bool)]) -> String {
        let (failures, states, absent, unreadable) = Default::default();
        let (campaign, variants) = (Folder::new("none".into()), Rc::from([]));
        let (mut queue, mut tally) =
            (Queue { campaign, variants, failures, states, absent, unreadable }, Tally::default());
        for &(name, runs, settled, is_hang) in signatures {
            let signature = Signature::from(name.to_owned());
            queue.state(&signature).settled = settled;
            tally.failures.insert(signature.clone(), runs);
            queue.failures.push(QueuedFailure {
                signature,
                name: name.into(),
                variant: 0,
                replaces: None,
                needs_gpu: true,
                void_tries: 0,
                is_hang,
                needs_batch: false,
                bytes: 0,
                familiarity: Familiarity::Unexplained,
            });
        }
        queue.best(&tally, |_| Some(0)).expect("some wait").name.clone()
    }

    #[test]
    fn a_signature_that_keeps_failing_is_not_left_behind_rare_ones() {
        assert_eq!(first_of(&[("rare", 2, 0, false), ("common", 130, 1, false)]), "common");
        assert_eq!(first_of(&[("rare", 2, 0, false), ("much triaged", 12, 11, false)]), "rare");
        assert_eq!(first_of(&[("rare", 2, 0, false), ("hang", 5, 0, true)]), "rare");
    }
}
