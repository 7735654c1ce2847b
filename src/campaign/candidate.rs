//! A case on its way through a campaign.

use std::cell::OnceCell;
use std::ops::Deref;
use std::sync::Arc;

use lz4_flex::block::{compress_prepend_size, decompress_size_prepended};
use offuzz_generator::Generated;
use offuzz_grammar::{AtomSet, Case, Language};

use super::gate::Applicant;

/// Its atoms are worked out once, for every variant's gate and for the log.
pub(super) struct Candidate {
    generated: Generated,
    pub(super) atoms: AtomSet,
    packed: OnceCell<Packed>,
}

/// A case in a fraction of the memory, for the thousands that gates remember.
#[derive(Clone)]
pub(super) struct Packed(Arc<[u8]>);

impl Candidate {
    pub(super) fn applicant(&self) -> Applicant<'_> {
        Applicant { seed: self.seed, case: &self.case, language: self.language, atoms: &self.atoms }
    }

    pub(super) fn packed(&self) -> Packed {
        let pack = || {
            let json = serde_json::to_vec(&(&self.case, self.language)).expect("a case is plain data");
            Packed(compress_prepend_size(&json).into())
        };
        self.packed.get_or_init(pack).clone()
    }
}

impl Packed {
    /// `None` for a case that is nested too deeply to be read.
    pub(super) fn unpack(&self) -> Option<(Case, Language)> {
        serde_json::from_slice(&decompress_size_prepended(&self.0).ok()?).ok()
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

#[cfg(test)]
mod tests {
    use offuzz_generator::Request;
    use offuzz_grammar::Version;

    use super::*;

    #[test]
    fn a_packed_case_comes_back_whole() {
        let newest = [(Language::C, Version::V6_0), (Language::Fortran, Version::V6_0)];
        let request = Request::new(newest.into(), &[], &[]).unwrap();
        for seed in 0..40 {
            let candidate = Candidate::from(request.generate(seed).unwrap());
            assert_eq!(candidate.packed().unpack(), Some((candidate.case.clone(), candidate.language)));
        }
    }
}
