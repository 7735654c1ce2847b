//! Checks of a finished draft that only some workers can make, as they need a compiler, device or node.

use std::sync::Arc;

use anyhow::Result;
use offuzz_runner::{Check, Executor, Variant};
use offuzz_triage::{Draft, Finding, Signature};
use strum::VariantArray;

use super::Triage;
use crate::health::HealthCheck;
use crate::index::{Index, Origin};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct FollowUp {
    pub kind: Kind,
    pub finding: Signature,
    pub variant: usize,
    /// Such checks wait for the GPU for long, and must not take the places of jobs that only build.
    pub needs_gpu: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub(super) enum Kind {
    /// A trigger belongs to one compiler version, so another gets it only if it fails on the finding's program.
    Recheck,
    /// A failure may be the fault of the node that drafted it.
    Confirm,
    /// A draft may be from before the tests of whose fault it is.
    Judge,
}

type Amendment = Box<dyn FnOnce(&mut Finding) + Send>;

/// With the check of the variant's health that must pass before it counts.
type Checked = (Amendment, Check);

impl FollowUp {
    pub(super) fn new(kind: Kind, finding: &Finding, variants: &[Variant], variant: usize) -> FollowUp {
        let needs_gpu = !finding.fails_to_build() && variants[variant].gpu.is_some();
        FollowUp { kind, finding: finding.signature.clone(), variant, needs_gpu }
    }

    pub(super) fn all_due(index: &Index, variants: &[Variant]) -> Vec<FollowUp> {
        let mut due = Vec::new();
        for entry in index.entries().all() {
            // A shipped finding is tried only when a failure matches it, and only a draft's verdict is shown.
            let kinds = match entry.origin {
                Origin::Shipped => &[],
                Origin::CarriedIn => &[Kind::Recheck, Kind::Confirm][..],
                Origin::Drafted => Kind::VARIANTS,
            };
            for (place, variant) in variants.iter().enumerate() {
                let kinds = kinds.iter().filter(|kind| kind.is_due(&entry.finding, variant));
                due.extend(kinds.map(|&kind| FollowUp::new(kind, &entry.finding, variants, place)));
            }
        }
        due
    }
}

impl Kind {
    fn is_due(self, finding: &Finding, variant: &Variant) -> bool {
        match self {
            Kind::Recheck => finding.is_untried_on(variant),
            Kind::Confirm => finding.awaits_another_node(variant),
            Kind::Judge => finding.awaits_judgement(variant),
        }
    }

    /// `None` leaves it to another worker, or a later run.
    async fn check(
        self,
        draft: &Draft,
        variant: &Variant,
        healthy: &[Variant],
        job: &Executor,
    ) -> Option<Checked> {
        Some(match self {
            Kind::Recheck => {
                let cell = draft.try_on(variant, job).await;
                let check = if cell.has_failed() { Check::Build } else { Check::Version };
                (Box::new(|finding| finding.add_cell(cell)), check)
            }
            Kind::Confirm => {
                let trial = draft.confirm_here(variant, job).await?;
                (Box::new(|finding| finding.add_node_trial(trial)), Check::Build)
            }
            Kind::Judge => {
                let judgement = draft.judge_again(variant, healthy, job).await?;
                (Box::new(|finding| finding.add_judgement(judgement)), Check::Build)
            }
        })
    }
}

impl Triage<'_> {
    /// False if the variant paused meanwhile.
    pub(super) async fn follow_up(&self, follow_up: &FollowUp, job: Arc<Executor>) -> Result<bool> {
        let FollowUp { kind, ref finding, variant: place, .. } = *follow_up;
        let is_due = |finding: &Finding| kind.is_due(finding, &self.context.variants[place]);
        let Some(draft) = self.context.index.borrow().draft(finding).filter(|draft| is_due(&draft.finding))
        else {
            return Ok(true);
        };
        let healthy = (0..self.context.variants.len()).filter(|&other| self.health.is_healthy(other));
        let healthy = Vec::from_iter(healthy.map(|other| self.context.variants[other].clone()));
        let (health, variant) = (self.health.clone(), self.context.variants[place].clone());
        let checked = self.on_a_thread(async move || {
            let work = async move { kind.check(&draft, &variant, &healthy, &job).await };
            let checks = |checked: &Option<Checked>| {
                vec![HealthCheck::fresh(place, checked.as_ref().map_or(Check::Build, |(_, check)| *check))]
            };
            health.guard(&[place], work, checks).await
        });
        let amendment = match checked.await {
            Some(None) => return Ok(false),
            Some(Some(Some((amendment, _)))) => amendment,
            None | Some(Some(None)) => return Ok(true),
        };
        let lock = self.lock_findings().await?;
        let amend = |finding: &mut Finding| {
            // Another job may have been quicker.
            if is_due(finding) {
                amendment(finding);
            }
        };
        self.context.index.borrow_mut().amend(&lock, finding, amend).map(|()| true)
    }
}
