//! The sequence of cases that a selection gives. It is the same on any number of threads.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Once;

use anyhow::{Context, Result};
use offuzz_generator::{Generated, Request, WantedPattern};
use offuzz_grammar::{Atom, Language, Model, Version};
use offuzz_triage::Finding;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::terminal::note;

/// Seeds for each thread at a time.
const CHUNK: usize = 8;
/// So many seeds in a row without a case mean that there is none.
pub(crate) const MOST_SEEDS_WITHOUT_CASE: usize = 500;

/// All that decides which case a seed gives.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    pub seed: u64,
    /// The languages, each with the newest version of OpenMP to use. Empty if there are no cases in OpenMP.
    pub newest: BTreeMap<Language, Version>,
    #[serde(default)]
    pub newest_openacc: BTreeMap<Language, Version>,
    /// `--openmp` and `--openacc` as given; the newest versions already obey them.
    pub openmp: Option<Version>,
    #[serde(default)]
    pub openacc: Option<Version>,
    pub atoms: Vec<String>,
    pub exclude: Vec<String>,
    /// `--seeds` as given.
    #[serde(default)]
    pub seeds: Vec<String>,
    /// What was read from them, so that a campaign goes on when the files are gone.
    #[serde(default, rename = "aims")]
    pub wanted_patterns: Vec<WantedPattern>,
}

impl Selection {
    /// Each language with its newest version, once for each model.
    pub fn newest_versions(&self) -> impl Iterator<Item = (Language, Version)> {
        self.newest.iter().chain(&self.newest_openacc).map(|(&language, &version)| (language, version))
    }

    /// The languages to test toolchains in.
    pub fn languages(&self) -> Vec<Language> {
        languages_to_test(self.newest_versions().map(|(language, _)| language))
    }

    pub fn models(&self) -> Vec<Model> {
        Vec::from_iter(BTreeSet::from_iter(self.newest_versions().map(|(_, version)| version.model())))
    }

    /// Of the atoms that a finding needs, the largest share that one wanted pattern has. `None` for a campaign without seeds.
    pub fn nearness(&self) -> Option<impl Fn(&Finding) -> f64 + use<>> {
        let seeded = BTreeSet::from_iter(self.wanted_patterns.iter().map(|entry| entry.wanted.atoms()));
        (!seeded.is_empty()).then_some(move |finding: &Finding| {
            let needed = finding.needed_atoms();
            let held = seeded.iter().map(|atoms| needed.intersection(atoms).count()).max().unwrap_or(0);
            held as f64 / needed.len().max(1) as f64
        })
    }

    pub fn request(&self) -> Result<Request> {
        Ok(Request::new(self.newest_versions(), &self.atoms, &self.exclude)?
            .directed_at(&self.wanted_patterns)?)
    }

    /// The cases of all seeds, in their order.
    pub fn cases(&self, threads: usize) -> Result<impl Iterator<Item = Result<Generated>> + use<>> {
        let (request, first) = (self.request()?, self.seed);
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        let mut seeds = (0..).map(move |offset| first.wrapping_add(offset));
        let chunks = std::iter::repeat_with(move || {
            let chunk: Vec<u64> = seeds.by_ref().take(CHUNK * threads).collect();
            pool.install(|| {
                chunk.into_par_iter().map(|seed| (seed, request.generate(seed).ok())).collect::<Vec<_>>()
            })
        });
        let mut made = chunks.flatten().inspect(move |&(seed, _)| warn_of_wrapping(first, seed));
        Ok(std::iter::repeat_with(move || {
            made.by_ref().take(MOST_SEEDS_WITHOUT_CASE).find_map(|(_, case)| case).with_context(|| {
                format!("{MOST_SEEDS_WITHOUT_CASE} seeds in a row gave no case to use; loosen --atoms or --exclude")
            })
        }))
    }
}

/// Those that a campaign in these languages has a use for. Triage tries a failure of C++ in C too. None stands for all
/// that each toolchain has.
pub fn languages_to_test(languages: impl Iterator<Item = Language>) -> Vec<Language> {
    let tested = BTreeSet::from_iter(languages.flat_map(|language| [language, language.base()]));
    if tested.len() == Language::VARIANTS.len() { Vec::new() } else { Vec::from_iter(tested) }
}

/// Whether programs of the model can hold the atom, or the pair, that has this id.
pub fn is_atom_of(model: Model, id: &str) -> bool {
    id.strip_prefix("pair.").unwrap_or(id).split('+').all(|id| {
        // A form that both models have goes by either name in OpenACC.
        Atom::from_id(id).is_some_and(|atom| atom.since_in(model).is_some())
            && (model == Model::OpenAcc || !id.starts_with("form.acc."))
    })
}

/// Says so once, when a seed that is used comes before the first.
pub(crate) fn warn_of_wrapping(first: u64, seed: u64) {
    static WARNING: Once = Once::new();
    if seed < first {
        WARNING.call_once(|| {
            note(&format!("warning: the last seed is {}, so the seeds go on from 0", u64::MAX))
        });
    }
}
