//! Drafts that a better one may replace.

use anyhow::Result;
use offuzz_oracle::Stage;
use offuzz_runner::Variant;
use offuzz_triage::{FailureRecord, Finding, Progress, Signature};

use super::{Entry, Index, Origin};
use crate::store::FindingsLock;

/// A draft, as far as it was reduced.
#[derive(Clone, PartialEq)]
pub(crate) struct PartlyReduced {
    pub signature: Signature,
    reduction: Progress,
}

fn is_partly_reduced(finding: &Finding) -> bool {
    matches!(finding.reduction, Progress::CutShort | Progress::TimeLimit)
}

impl Index {
    /// The drafts whose reduction a run's end cut short, each with the failure to go on from.
    pub(crate) fn cut_short(&self) -> Vec<(PartlyReduced, FailureRecord)> {
        self.resumable(|finding| finding.reduction == Progress::CutShort)
    }

    /// The drafts that may be of the same defect as a fully reduced one: those that are partly reduced, and failed
    /// runs that its simpler trigger would have explained had it come first.
    pub(crate) fn superseded_by(
        &self,
        new: &Finding,
        variants: &[Variant],
    ) -> Vec<(PartlyReduced, FailureRecord)> {
        let is_open = |old: &Finding| {
            let are_runs = [old, new].iter().all(|finding| finding.failure.stage == Stage::Run);
            is_partly_reduced(old)
                || are_runs && old.reduction == Progress::Complete && new.is_shorter_than(old)
        };
        let is_related = |old: &Finding| {
            new.may_explain(&old.failure)
                && new.language().base() == old.language().base()
                && new.model() == old.model()
        };
        let mut older =
            self.resumable(|old| new.reduction == Progress::Complete && is_related(old) && is_open(old));
        older.retain(|(_, failure)| {
            let variant = variants.iter().find(|variant| failure.can_be_retried_on(variant));
            variant.is_some_and(|variant| new.is_suspect_in(failure.failure(), &failure.case, variant))
        });
        older
    }

    /// The failure that the draft was made from, with the draft's program. `None` once another worker has gone on with
    /// it, or a person has begun on it.
    pub(crate) fn failure_to_resume(&self, draft: &PartlyReduced) -> Option<FailureRecord> {
        let Entry { finding, folder, .. } =
            self.entry(&draft.signature).filter(|entry| entry.finding.reduction == draft.reduction)?;
        let draft = self.draft(&draft.signature).filter(|draft| draft.is_untouched_in(&folder))?;
        Some(
            draft.resume(
                self.campaign
                    .failure(finding.failure_signatures.first()?, &finding.source_failure)
                    .read()
                    .ok()?,
            ),
        )
    }

    /// A person may have begun on it meanwhile, and then it stays.
    pub(crate) fn withdraw(&mut self, lock: &FindingsLock, signature: &Signature) -> Result<()> {
        let Some(Entry { folder, .. }) = self.entry(signature) else { return Ok(()) };
        if self.draft(signature).is_some_and(|draft| draft.is_untouched_in(&folder)) {
            lock.remove(&folder)?;
            self.forget(signature);
        }
        Ok(())
    }

    /// A finished draft that is gone stays in the index: a reviewer has moved it, and does not want it again.
    pub(super) fn forget_replaced_drafts(&mut self) {
        for Entry { finding, origin, folder } in self.entries.all() {
            if origin == Origin::Drafted && is_partly_reduced(&finding) && !self.stamps.contains_key(&folder)
            {
                self.forget(&finding.signature);
            }
        }
    }

    fn forget(&mut self, signature: &Signature) {
        self.entries.0.write().unwrap().remove(signature);
        self.revision += 1;
    }

    fn resumable(&self, is_wanted: impl Fn(&Finding) -> bool) -> Vec<(PartlyReduced, FailureRecord)> {
        let wanted = self.drafted_here().into_iter().filter(|finding| is_wanted(finding));
        let drafts = wanted.map(|finding| PartlyReduced {
            signature: finding.signature.clone(),
            reduction: finding.reduction,
        });
        drafts.filter_map(|draft| self.failure_to_resume(&draft).map(|failure| (draft, failure))).collect()
    }
}
