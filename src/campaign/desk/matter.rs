//! A stored failure that can be triaged here, in hand and while it waits.

use offuzz_oracle::{Outcome, Stage};
use offuzz_runner::Variant;
use offuzz_triage::{Sighting, Signature};

use super::library::{Library, Rough};
use crate::campaign::job::Standing;
use crate::campaign::packed::Packed;

pub(super) struct Matter {
    pub(super) sighting: Sighting,
    /// An index into the campaign's variants.
    pub(super) variant: usize,
    /// The draft that it goes on with.
    pub(super) replaces: Option<Rough>,
}

/// Only what decides its turn stays unpacked.
pub(super) struct Waiting {
    sighting: Packed<Sighting>,
    pub(super) variant: usize,
    pub(super) replaces: Option<Rough>,
    pub(super) signature: Signature,
    pub(super) name: String,
    pub(super) stage: Stage,
    pub(super) outcome: Outcome,
    pub(super) standing: Standing,
}

fn standing(sighting: &Sighting, variant: &Variant, library: &Library) -> Standing {
    library.standing(&sighting.signature, sighting.failure(), &sighting.case, variant)
}

impl Waiting {
    pub(super) fn new(
        Matter { sighting, variant, replaces }: Matter,
        variants: &[Variant],
        library: &Library,
    ) -> Self {
        Waiting {
            sighting: Packed::new(&sighting),
            variant,
            replaces,
            name: sighting.name(),
            stage: sighting.failure().stage,
            outcome: sighting.trial.outcome,
            standing: standing(&sighting, &variants[variant], library),
            signature: sighting.signature,
        }
    }

    pub(super) fn reconsider(&mut self, variants: &[Variant], library: &Library) {
        if self.standing == Standing::Unexplained {
            self.standing = standing(&self.sighting.unpack(), &variants[self.variant], library);
        }
    }

    pub(super) fn take_up(self) -> Matter {
        Matter { sighting: self.sighting.unpack(), variant: self.variant, replaces: self.replaces }
    }
}
