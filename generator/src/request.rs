//! From a request and a seed to a case that the interpreter has accepted.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use offuzz_grammar::{Atom, AtomSet, Case, Language, Version};
use offuzz_oracle::{Expectation, Load, Placement, load, why_inert};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use thiserror::Error;

use crate::builder::Builder;
use crate::dice::Dice;
use crate::features::Features;
use crate::patterns::{Combination, RequestError, expand};
use crate::repair::repair;
use crate::revisions::is_revised_in;
use crate::seeded::{self, Aim, Goal};
use crate::{VERSION, config};

/// What to generate. With a seed it fixes a case.
#[derive(Clone, Debug)]
pub struct Request {
    languages: Vec<InLanguage>,
    excluded: AtomSet,
    excluded_pairs: Vec<Combination>,
    /// Empty without seeds.
    goals: Vec<Goal>,
}

#[derive(Clone, Debug)]
pub(crate) struct InLanguage {
    pub language: Language,
    pub newest: Version,
    /// A case holds at least one of these. The empty combination stands for any case.
    pub wanted: Vec<Combination>,
}

#[derive(Clone, Debug)]
pub struct Generated {
    pub seed: u64,
    pub language: Language,
    pub case: Case,
    pub expectation: Expectation,
    /// 1 if no attempt was thrown away.
    pub attempts: u32,
}

/// Whether a draft of a case is of no use to the caller.
pub(crate) type Shuns<'f> = &'f mut dyn FnMut(&Case, Language) -> bool;

pub(crate) struct Shunned;

#[derive(Clone, Copy, Debug, Error)]
#[error("seed {0} gives no case that meets the request")]
pub struct Barren(pub u64);

impl Request {
    /// `newest` has the languages to draw, each with the newest OpenMP version to use. A language that
    /// has none of `atoms` is left out.
    pub fn new(
        newest: BTreeMap<Language, Version>,
        atoms: &[String],
        exclude: &[String],
    ) -> Result<Request, RequestError> {
        let mut wanted = if atoms.is_empty() { vec![Combination::new()] } else { Vec::new() };
        for pattern in atoms {
            let combinations = expand(pattern)?;
            if combinations.is_empty() {
                return Err(RequestError::NotGenerated(pattern.clone()));
            }
            wanted.extend(combinations);
        }
        let banned = exclude.iter().map(|pattern| expand(pattern)).collect::<Result<Vec<_>, _>>()?.concat();
        let (single, excluded_pairs): (Vec<_>, _) = banned.into_iter().partition(|atoms| atoms.len() == 1);
        let mut request = Request {
            languages: Vec::new(),
            excluded: single.into_iter().flatten().collect(),
            excluded_pairs,
            goals: Vec::new(),
        };

        for (&language, &newest) in &newest {
            let possible = |atoms: &&Combination| {
                atoms.iter().all(|atom| atom.exists_in(language) && atom.since() <= newest)
                    && request.admits(&atoms.iter().copied().collect())
            };
            let wanted: Vec<_> = wanted.iter().filter(possible).cloned().collect();
            if !wanted.is_empty() {
                request.languages.push(InLanguage { language, newest, wanted });
            }
        }
        if request.languages.is_empty() {
            let asked: Vec<_> =
                newest.iter().map(|(language, newest)| format!("{language} up to OpenMP {newest}")).collect();
            return Err(RequestError::NothingWanted(asked.join(" or ")));
        }
        match request.languages.iter().find(|part| request.generate_in(part, 0, &mut |_, _| false).is_none())
        {
            Some(part) => Err(RequestError::Unsatisfiable(part.language.to_string())),
            None => Ok(request),
        }
    }

    /// The request whose every case also pursues one of the aims, if there are any.
    pub fn aimed_at(self, aims: &[Aim]) -> Result<Request, RequestError> {
        let goals: Vec<_> = aims.iter().filter_map(|aim| Goal::new(&self, &self.languages, aim)).collect();
        if goals.is_empty() && !aims.is_empty() {
            return Err(RequestError::NothingSeeded);
        }
        Ok(Request { goals, ..self })
    }

    /// The generated atoms of the aims that its languages, versions or exclusions rule out.
    pub fn rules_out<'a>(&self, aims: &'a [Aim]) -> BTreeSet<&'a str> {
        let ids = aims.iter().flat_map(|aim| aim.ids().into_iter().map(move |id| (aim, id)));
        let is_allowed =
            |aim, id| self.languages.iter().any(|part| seeded::resolve(self, part, aim, id).is_some());
        ids.filter(|&(aim, id)| Atom::from_id(id).is_some() && !is_allowed(aim, id))
            .map(|(_, id)| id)
            .collect()
    }

    /// Without aims, seeds take the languages in turn.
    pub fn generate(&self, seed: u64) -> Result<Generated, Barren> {
        self.generate_unless(seed, |_, _| false).ok_or(Barren(seed))
    }

    /// The same case, or none. `shuns` may see drafts of it before they are interpreted, and give the seed up.
    /// It sees none where atoms or aims are wanted, as the interpreter guides those cases from the start.
    pub fn generate_unless(
        &self,
        seed: u64,
        mut shuns: impl FnMut(&Case, Language) -> bool,
    ) -> Option<Generated> {
        if !self.goals.is_empty() {
            return seeded::generate(self, &self.goals, seed);
        }
        self.generate_in(&self.languages[(seed % self.languages.len() as u64) as usize], seed, &mut shuns)
    }

    fn generate_in(&self, part: &InLanguage, seed: u64, shuns: Shuns) -> Option<Generated> {
        let mut stream = ChaCha8Rng::seed_from_u64(seed);
        let mut bytes = vec![0; config::RANDOM_BYTES];
        for attempts in 1..=config::ATTEMPTS {
            stream.fill_bytes(&mut bytes);
            let Some(mut builder) = self.grow(part, Dice::new(&bytes)) else { continue };
            let hasty = builder.revise_in_haste(self, shuns).ok()?;
            let demands_load = attempts <= config::ATTEMPTS_AT_LOAD;
            if let Some(expectation) = hasty.or_else(|| self.revise_with_care(&mut builder, demands_load)) {
                return Some(Generated {
                    seed,
                    language: part.language,
                    case: builder.case,
                    expectation,
                    attempts,
                });
            }
        }
        None
    }

    /// `None` if the case has an excluded atom, or lacks a wanted one that no revision brings.
    fn grow<'a>(&'a self, part: &'a InLanguage, mut dice: Dice<'a>) -> Option<Builder<'a>> {
        let (language, wanted) = (part.language, &part.wanted[dice.below(part.wanted.len())]);
        let drawn = dice.weighted(config::VERSIONS)?.min(part.newest);
        let version = wanted.iter().map(|atom| atom.since()).fold(drawn, Version::max);
        let features = Features::draw(&mut dice, wanted, &self.excluded, language, version);
        let mut builder = Builder::new(dice, features, language, version);
        builder.build();
        let grown = LazyCell::new(|| builder.case.atoms(language));
        let is_fit = wanted.iter().all(|&atom| is_revised_in(atom) || grown.contains(&atom))
            && self.admits_lazily(&grown);
        is_fit.then_some(builder)
    }

    /// Interprets the case as it grew, and after each revision.
    fn revise_with_care(&self, builder: &mut Builder, demands_load: bool) -> Option<Expectation> {
        let (language, wanted) = (builder.language, builder.features.wanted);
        let expectation =
            repair(&mut builder.case, language).ok().filter(|own| own.measures_device(&builder.case))?;
        let serves = |case: &Case, expectation: &Expectation, atom: Atom| {
            case.atoms(language).contains(&atom)
                && (!demands_load || bears_load(case, language, expectation, atom))
        };
        let expectation = builder.revise(expectation, &serves, self);
        wanted.iter().all(|&atom| serves(&builder.case, &expectation, atom)).then_some(expectation)
    }

    pub(crate) fn excluded(&self) -> &AtomSet {
        &self.excluded
    }

    /// Spares the walk for a case's atoms where nothing is excluded.
    pub(crate) fn admits_lazily(&self, atoms: &LazyCell<AtomSet, impl FnOnce() -> AtomSet>) -> bool {
        self.excluded.is_empty() && self.excluded_pairs.is_empty() || self.admits(atoms)
    }

    pub(crate) fn admits(&self, atoms: &AtomSet) -> bool {
        atoms.is_disjoint(&self.excluded) && !self.excluded_pairs.iter().any(|pair| holds(atoms, pair))
    }
}

/// An atom that can have no effect bears all that it can.
pub(crate) fn bears_load(case: &Case, language: Language, expectation: &Expectation, atom: Atom) -> bool {
    why_inert(atom, language).is_some() || load(case, language, expectation, atom) > Load::None
}

pub(crate) fn holds(atoms: &AtomSet, combination: &[Atom]) -> bool {
    combination.iter().all(|atom| atoms.contains(atom))
}

impl Generated {
    pub fn id(&self) -> String {
        format!("{}-{}", self.language, self.seed)
    }

    /// The standalone program, with its header.
    pub fn program(&self) -> String {
        let mut atoms: Vec<_> = self.case.atoms(self.language).iter().map(Atom::to_string).collect();
        atoms.sort();
        let header = [
            ("id", self.id()),
            ("generator", format!("offuzz {VERSION}, seed {}", self.seed)),
            ("atoms", atoms.join(", ")),
            ("evidence", self.expectation.evidence.to_string()),
            ("openmp", self.case.version.to_string()),
            ("expected", self.expectation.result_line(&self.case, Placement::Device)),
        ];
        self.case.program(self.language, &header)
    }
}
