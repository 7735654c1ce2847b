//! One triage job: from a stored failure to its finding.

use std::sync::Arc;

use anyhow::Result;
use offuzz_oracle::Stage;
use offuzz_runner::{Check, Executor};
use offuzz_triage::{Conclusion, Draft, FailureRecord, Finding, Progress, Signature, TriageJob};

use super::Triage;
use super::follow_up::{FollowUp, Kind};
use crate::context::Context;
use crate::health::HealthCheck;
use crate::index::{Entry, Origin};
use crate::queue::QueuedFailure;
use crate::store::FindingsLock;

/// Stands where a settled failure names its finding.
const ILLEGAL_PROGRAM: &str = "illegal-program";

impl Triage<'_> {
    /// False if it is to be done again.
    pub(super) async fn triage(&self, queued: &QueuedFailure, job: Arc<Executor>) -> Result<bool> {
        let Context { store, index, .. } = self.context;
        let failure = match &queued.replaces {
            Some(draft) => index.borrow().failure_to_resume(draft),
            None => {
                let stored = store.folder().failure(&queued.signature, &queued.name).read();
                stored.map_err(|damage| self.postpone(queued, &damage.to_string())).ok()
            }
        };
        let Some(failure) = failure.map(Arc::new) else { return Ok(true) };

        let variant = &self.context.variants[queued.variant];
        if !self
            .recheck(queued.variant, &job, |finding| finding.is_worth_trying_for(&failure, variant))
            .await?
        {
            return Ok(false);
        }
        let Some(conclusion) = self.conclude(queued, failure.clone(), job.clone()).await else {
            return Ok(false);
        };
        // Only the reduced program may show which finding of another release this is.
        let variants = &self.context.variants;
        if let Conclusion::New(draft) = &conclusion
            && let Some(place) = variants.iter().position(|it| draft.finding.was_drafted_on(it))
        {
            let is_like = |old: &Finding| {
                !old.shows_on(&variants[place]) && old.same_defect_in(&draft.finding).is_some()
            };
            if !self.recheck(place, &job, is_like).await? {
                return Ok(false);
            }
        }
        self.file(&self.lock_findings().await?, queued, &failure, conclusion)
    }

    /// Gives the variant the programs of these findings, where it has not had them. False if it paused meanwhile.
    async fn recheck(
        &self,
        variant: usize,
        job: &Arc<Executor>,
        is_meant: impl Fn(&Finding) -> bool,
    ) -> Result<bool> {
        let findings = self.context.index.borrow().findings();
        for finding in findings.iter().filter(|finding| is_meant(finding)) {
            let follow_up = FollowUp::new(Kind::Recheck, finding, &self.context.variants, variant);
            if !self.follow_up(&follow_up, job.clone()).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `None` if a variant that is consulted for the draft fails meanwhile. Paused variants are not consulted.
    async fn conclude(
        &self,
        queued: &QueuedFailure,
        failure: Arc<FailureRecord>,
        job: Arc<Executor>,
    ) -> Option<Conclusion> {
        let (plan, failing) = (self.context.plan, &self.context.variants[queued.variant]);
        let is_consulted = |&place: &usize| {
            let other = &self.context.variants[place];
            let is_related =
                other.is_for(failing.language, failing.model()) || other.toolchain == failing.toolchain;
            place != queued.variant && is_related && self.health.is_healthy(place)
        };
        let for_controls = self.context.variants_for_controls().await;
        let mut places = Vec::from_iter(
            [queued.variant].into_iter().chain((0..self.context.variants.len()).filter(is_consulted)),
        );
        places.sort_by_key(|&place| self.context.variants[place].model() != failing.model());
        let for_controls = for_controls.iter().filter(|other| other.toolchain == failing.toolchain);
        let consulted = places.iter().map(|&place| &self.context.variants[place]);
        let variants = Vec::from_iter(consulted.chain(for_controls).cloned());
        let (health, entries) = (self.health.clone(), self.context.index.borrow().entries().clone());
        // A draft would explain its own failure.
        let replaced = queued.replaces.as_ref().map(|draft| draft.signature.clone());
        let reduce_time = plan.triage.expect("the run triages").reduce_time;
        let deadline = plan.time.and_then(|time| plan.started.checked_add(time));

        let concluded = self.on_a_thread(async move || {
            let (record, variant, variants) = (&*failure, &variants[0], &variants[..]);
            let known = &|| entries.relevant_to(variant, replaced.as_ref());
            let work = async move {
                TriageJob { record, variant, variants, executor: &job, known, reduce_time, deadline }
                    .run()
                    .await
            };
            let checks = |conclusion: &Conclusion| match conclusion {
                // A variant that passed the draft's program has shown that it works.
                Conclusion::New(draft) => (places.iter().zip(variants))
                    .filter(|&(&place, variant)| place == places[0] || draft.finding.has_failed_on(variant))
                    .map(|(&place, _)| HealthCheck::fresh(place, Check::Build))
                    .collect(),
                Conclusion::Known(..) if record.failure().stage == Stage::Run => {
                    vec![HealthCheck::fresh(places[0], Check::Run)]
                }
                // The compiler has just got further without the trigger.
                Conclusion::Known(_, None) => vec![HealthCheck::fresh(places[0], Check::Version)],
                _ => vec![HealthCheck::fresh(places[0], Check::Build)],
            };
            health.guard(&places, work, checks).await
        });
        let panicked = "triage failed; report the message above as a bug in offuzz";
        concluded.await.unwrap_or_else(|| Some(Conclusion::Postponed(panicked.into())))
    }

    /// False if the failure was traced to a draft that has been replaced since.
    fn file(
        &self,
        lock: &FindingsLock,
        queued: &QueuedFailure,
        failure: &FailureRecord,
        conclusion: Conclusion,
    ) -> Result<bool> {
        let Context { store, index, queue, .. } = self.context;
        let replaced = queued.replaces.as_ref().and_then(|draft| index.borrow().entry(&draft.signature));
        let replaced = replaced.map(|entry| entry.finding);
        // What was traced to a draft passes to the finding that replaces it.
        let inherit = |finding: &mut Finding| {
            replaced
                .iter()
                .flat_map(|old| &old.failure_signatures)
                .for_each(|signature| finding.absorb(signature, None));
        };
        let withdraw =
            || replaced.iter().try_for_each(|old| index.borrow_mut().withdraw(lock, &old.signature));
        let finding = match self.unless_drafted_meanwhile(queued, conclusion) {
            Conclusion::Postponed(reason) => {
                self.postpone(queued, &reason);
                return Ok(true);
            }
            Conclusion::Illegal(reason) => {
                self.context.announce(&format!("Passed over {}, whose case is {reason}", queued.name));
                queue.borrow_mut().settle(queued);
                return store.settle(failure, &ILLEGAL_PROGRAM.to_owned().into(), true).map(|()| true);
            }
            Conclusion::Known(finding, _) if index.borrow().entry(&finding).is_none() => return Ok(false),
            Conclusion::Known(finding, trigger) => {
                self.announce_if_first_met(&finding);
                index.borrow_mut().amend(lock, &finding, |finding| {
                    finding.absorb(&queued.signature, trigger);
                    inherit(finding);
                })?;
                withdraw()?;
                finding
            }
            Conclusion::New(mut draft) => match &replaced {
                // The failure did not come back for the reducer, so the older draft tells more.
                Some(old) if draft.finding.reduction == Progress::None => old.signature.clone(),
                _ => {
                    inherit(&mut draft.finding);
                    store.unsettle(failure);
                    withdraw()?;
                    self.publish(lock, *draft, replaced.as_ref().map(|old| &old.signature))?
                }
            },
        };
        queue.borrow_mut().settle(queued);
        let is_source =
            index.borrow().entry(&finding).is_some_and(|entry| entry.finding.source_failure == queued.name);
        store.settle(failure, &finding, is_source)?;
        self.settle_repeats(queued, &finding).map(|()| true)
    }

    /// Failed builds with this message and the finding's trigger are no longer stored, so those that were need no job.
    fn settle_repeats(&self, triaged: &QueuedFailure, finding: &Signature) -> Result<()> {
        let Context { store, index, queue, .. } = self.context;
        let Some(entry) = index.borrow().entry(finding).filter(|entry| entry.finding.fails_to_build()) else {
            return Ok(());
        };
        let repeats = queue.borrow().with_signature(&triaged.signature);
        for queued in repeats {
            let Ok(failure) = store.folder().failure(&queued.signature, &queued.name).read() else {
                continue;
            };
            if entry.finding.is_suspect_in(
                failure.failure(),
                &failure.case,
                &self.context.variants[queued.variant],
            ) {
                queue.borrow_mut().take(&queued);
                queue.borrow_mut().settle(&queued);
                store.settle(&failure, finding, false)?;
            }
        }
        Ok(())
    }

    fn announce_if_first_met(&self, signature: &Signature) {
        let Context { journal, index, .. } = self.context;
        let Some(Entry { finding, origin, .. }) = index.borrow().entry(signature) else { return };
        if origin != Origin::Drafted && journal.borrow().tally().failures_of(&finding) == 0 {
            let category = finding.verdict.category();
            self.context.announce(&format!("Known {category}: {}\n  {signature}", finding.title));
        }
    }

    pub(super) fn postpone(&self, queued: &QueuedFailure, reason: &str) {
        self.context.announce(&format!("Left {} for a later triage: {reason}", queued.name));
        self.context.queue.borrow_mut().postpone(queued);
    }

    /// Two jobs or workers may have worked on one defect at the same time.
    fn unless_drafted_meanwhile(&self, queued: &QueuedFailure, conclusion: Conclusion) -> Conclusion {
        let Conclusion::New(draft) = &conclusion else { return conclusion };
        let replaced = queued.replaces.as_ref().map(|draft| &draft.signature);
        let findings = self
            .context
            .index
            .borrow()
            .entries()
            .relevant_to(&self.context.variants[queued.variant], replaced);
        let known = |old: &Arc<Finding>| {
            Some(Conclusion::Known(old.signature.clone(), old.same_defect_in(&draft.finding)?))
        };
        findings.iter().find_map(known).unwrap_or(conclusion)
    }

    fn publish(&self, lock: &FindingsLock, draft: Draft, replaced: Option<&Signature>) -> Result<Signature> {
        let Context { journal, index, queue, .. } = self.context;
        let folder = index.borrow_mut().add(lock, &draft)?;
        for (superseded, failure) in index.borrow().superseded_by(&draft.finding, &self.context.variants) {
            queue.borrow_mut().resume(&failure, superseded);
        }
        queue.borrow_mut().presume(&draft.finding);
        let Finding { title, verdict, signature, .. } = draft.finding;
        let (what, category) =
            (if replaced.is_some() { "Further reduced" } else { "New" }, verdict.category());
        self.context.announce(&format!("{what} {category} ({verdict}): {title}\n  {}", folder.display()));
        journal.borrow_mut().note_finding(&signature, replaced).map(|()| signature)
    }
}
