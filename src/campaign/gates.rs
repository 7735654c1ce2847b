//! Which variants get a case. The generator's threads ask too, since most of a case's cost is in interpreting it.

use std::sync::{Arc, Mutex, MutexGuard};

use offuzz_grammar::{Case, Language};
use offuzz_runner::Variant;
use offuzz_triage::Finding;

use super::gate::{Applicant, Gate};

pub(super) struct Gates {
    variants: Arc<[Variant]>,
    entrances: Vec<Mutex<Entrance>>,
}

#[derive(Default)]
pub(super) struct Entrance {
    pub(super) gate: Gate,
    /// Its variant offloads nothing, and a case has shown that. More would show only the same.
    pub(super) is_spent: bool,
    pub(super) is_paused: bool,
}

impl Gates {
    pub(super) fn new(variants: Arc<[Variant]>) -> Gates {
        Gates { entrances: variants.iter().map(|_| Mutex::default()).collect(), variants }
    }

    pub(super) fn of(&self, variant: usize) -> MutexGuard<'_, Entrance> {
        self.entrances[variant].lock().unwrap()
    }

    pub(super) fn heed(&self, findings: &[Finding]) {
        for (place, variant) in self.variants.iter().enumerate() {
            self.of(place).gate.heed(findings, variant);
        }
    }

    /// The variants that take the case's language and version.
    pub(super) fn able(&self, case: &Case, language: Language) -> impl Iterator<Item = usize> {
        let takes = move |own: &Variant| own.language == language && own.takes(case.version);
        (0..self.variants.len()).filter(move |&place| takes(&self.variants[place]))
    }

    /// Those of them that do not pause. A spent variant gets only the cases that no other takes.
    pub(super) fn takers(&self, case: &Case, language: Language) -> Vec<usize> {
        let (spent, sound): (Vec<_>, Vec<_>) =
            self.able(case, language).partition(|&place| self.of(place).is_spent);
        let mut takers = if sound.is_empty() { spent } else { sound };
        takers.retain(|&place| !self.of(place).is_paused);
        takers
    }

    /// Holds back a case that is not yet interpreted, if each taker would at every level. Returns those, or none.
    pub(super) fn screen(&self, seed: u64, case: &Case, language: Language) -> Vec<usize> {
        let applicant = Applicant { seed, case, language, atoms: &case.atoms(language) };
        let takers = self.takers(case, language);
        // In the order of their places, so that no two threads wait for each other.
        let mut entrances: Vec<_> = takers.iter().map(|&place| self.of(place)).collect();
        let refuses = |(&place, own): (&usize, &MutexGuard<Entrance>)| {
            self.variants[place].opt_levels.iter().all(|&level| own.gate.refuses(applicant, level))
        };
        if !takers.iter().zip(&entrances).all(refuses) {
            return Vec::new();
        }
        entrances.iter_mut().for_each(|own| own.gate.count(true));
        takers
    }
}

#[cfg(test)]
mod tests {
    use offuzz_generator::Request;
    use offuzz_grammar::{ClauseKind, Version};
    use offuzz_oracle::Outcome;
    use offuzz_runner::{OptLevel, survey};

    use super::*;
    use crate::campaign::candidate::Candidate;
    use crate::campaign::gate::tests::trial;

    #[tokio::test]
    async fn a_draft_is_held_back_only_if_no_variant_would_try_it() {
        let config = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(
            &config,
            "[[toolchain]]\nname = 'gcc'\nc = ['gcc-12', '-fopenmp', '-foffload=disable']",
        )
        .unwrap();
        let variant = survey(Some(config.path()), &[], 1).await.unwrap().variants.remove(0);
        let gates = Gates::new([variant.clone(), variant].into());
        let request = Request::new([(Language::C, Version::V4_5)].into(), &[], &[]).unwrap();
        let cases: Vec<Candidate> = (0..60).map(|seed| request.generate(seed).unwrap().into()).collect();
        let is_doomed = |case: &Candidate| case.atoms.contains(&ClauseKind::Reduction.into());
        let teach = |place| {
            for case in &cases {
                let outcome = if is_doomed(case) { Outcome::Ice } else { Outcome::Pass };
                gates.of(place).gate.record(case, OptLevel::O2, &trial(outcome));
            }
        };
        let assert_held_from = |places: &[usize]| {
            let screened = cases.iter().map(|own| (own, gates.screen(own.seed, &own.case, own.language)));
            let held: Vec<_> = screened.filter(|(_, held)| !held.is_empty()).collect();
            assert_eq!(held.is_empty(), places.is_empty());
            assert!(held.iter().all(|(case, held)| is_doomed(case) && held == places));
        };

        teach(0);
        assert_held_from(&[]);
        gates.of(1).is_paused = true;
        assert_held_from(&[0]);
        gates.of(1).is_paused = false;
        teach(1);
        assert_held_from(&[0, 1]);
    }
}
