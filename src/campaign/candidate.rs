//! A case on its way through a campaign.

use std::cell::OnceCell;
use std::ops::Deref;

use offuzz_generator::Generated;
use offuzz_grammar::{AtomSet, Case};

use super::gate::Applicant;
use super::packed::Packed;

/// Its atoms are worked out once, for every variant's gate and for the log.
pub(super) struct Candidate {
    generated: Generated,
    pub(super) atoms: AtomSet,
    packed: OnceCell<Packed<Case>>,
}

impl Candidate {
    pub(super) fn applicant(&self) -> Applicant<'_> {
        Applicant { seed: self.seed, case: &self.case, language: self.language, atoms: &self.atoms }
    }

    pub(super) fn packed(&self) -> Packed<Case> {
        self.packed.get_or_init(|| Packed::new(&self.case)).clone()
    }
}

impl From<Generated> for Candidate {
    fn from(generated: Generated) -> Self {
        Candidate { atoms: generated.case.atoms(generated.language), generated, packed: OnceCell::new() }
    }
}

impl Deref for Candidate {
    type Target = Generated;

    fn deref(&self) -> &Generated {
        &self.generated
    }
}
