//! Cases for a request that has seeds: each case draws one [`WantedPattern`], and is grown towards it or
//! mutated from its finding's case.

mod counterparts;
mod directed;
mod openacc;
mod stored;
mod wanted;

use std::borrow::Cow;

use offuzz_grammar::{Atom, Case, Model, Pattern};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::config::{self, Percent};
use crate::constraints::{Constraints, InLanguage, Task};
use crate::dice::Dice;
use crate::generated::Generated;
use crate::mutation::{mutant, readied};
use crate::patterns::holds;
pub use wanted::{Wanted, WantedPattern};

/// The other cases of a finding are grown anew towards the pattern of its case.
const MUTANTS: Percent = 75;
const TRIES_AT_MUTANT: u32 = 20;
/// When the finding's case holds an avoided pattern. Only a change that takes it out is kept, so a try costs more.
const TRIES_AT_AVOIDED_PARENT: u32 = 1;
/// How far apart in one buffer the choices of two trees begin. It is odd, so that they share no number.
const STRIDE: usize = 1021;
const STRIDES: usize = 32;

/// A [`WantedPattern`], as far as a request allows it.
#[derive(Clone, Debug)]
pub(crate) struct Allowed {
    weight: u32,
    /// One for each language and model that it gives cases in.
    plans: Vec<Plan>,
}

#[derive(Clone, Debug)]
struct Plan {
    part: InLanguage,
    pattern: Pattern,
    /// The case to mutate.
    parent: Option<Case>,
}

/// The random bytes of one seed.
struct Bytes {
    stream: ChaCha8Rng,
    buffer: Vec<u8>,
}

impl Bytes {
    fn dice(&mut self) -> Dice<'_> {
        self.many_dice().next().expect("the buffer is not empty")
    }

    fn many_dice(&mut self) -> impl Iterator<Item = Dice<'_>> {
        self.stream.fill_bytes(&mut self.buffer);
        (0..STRIDES).map(|index| Dice::new(&self.buffer[index * STRIDE..]))
    }
}

pub(crate) fn is_allowed(constraints: &Constraints, part: &InLanguage, atom: Atom) -> bool {
    atom.exists_by(part.newest, part.language) && !constraints.excluded.contains(&atom)
}

impl Allowed {
    /// `None` if the request allows nothing that the pattern holds.
    pub(crate) fn new(
        constraints: &Constraints,
        parts: &[InLanguage],
        entry: &WantedPattern,
    ) -> Option<Allowed> {
        let plan = |part: &InLanguage| {
            let mut pattern = entry.wanted.pattern(part.language, part.newest.model());
            pattern.retain_atoms(|atom| is_allowed(constraints, part, atom));
            let parent = match &entry.wanted {
                Wanted::Finding { case, .. } => readied(case, part.language, part.newest),
                Wanted::Atoms { .. } | Wanted::Pattern { .. } => None,
            };
            Plan { part: part.clone(), pattern, parent }
        };
        // A seed serves another model or language only if the request lacks its own.
        let (model, language) = (entry.wanted.model(), entry.wanted.language());
        let parts = preferring(parts.iter().collect(), |part| Some(part.newest.model()) == model);
        let parts = preferring(parts, |part| Some(part.language) == language);
        let mut plans: Vec<_> = parts.into_iter().map(plan).collect();
        let most = plans.iter().map(|plan| plan.pattern.full_score()).max().filter(|&most| most > 0)?;
        plans.retain(|plan| plan.pattern.full_score() == most);
        (entry.weight > 0).then_some(Allowed { weight: entry.weight, plans })
    }

    pub(crate) fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.plans.iter().flat_map(|plan| plan.pattern.atoms())
    }
}

/// The parts that suit, or all if none does.
fn preferring(mut parts: Vec<&InLanguage>, suits: impl Fn(&InLanguage) -> bool) -> Vec<&InLanguage> {
    if parts.iter().any(|part| suits(part)) {
        parts.retain(|part| suits(part));
    }
    parts
}

/// The plan that a seed draws. `stream` is that of its random numbers.
fn plan<'a>(wanted_patterns: &'a [Allowed], seed: u64, stream: &mut ChaCha8Rng) -> &'a Plan {
    let drawn = stream.next_u64() % wanted_patterns.iter().map(|entry| u64::from(entry.weight)).sum::<u64>();
    let mut passed = 0;
    let entry = wanted_patterns.iter().find(|entry| {
        passed += u64::from(entry.weight);
        drawn < passed
    });
    let plans = &entry.expect("less than the sum of the weights was drawn").plans;
    &plans[(seed % plans.len() as u64) as usize]
}

pub(crate) fn part_of(wanted_patterns: &[Allowed], seed: u64) -> &InLanguage {
    &plan(wanted_patterns, seed, &mut ChaCha8Rng::seed_from_u64(seed)).part
}

/// `None` also if this stream leads to another language or model than the seed has.
pub(crate) fn generate(
    constraints: &Constraints,
    wanted_patterns: &[Allowed],
    seed: u64,
    mut stream: ChaCha8Rng,
) -> Option<Generated> {
    let Plan { part, pattern, parent } = plan(wanted_patterns, seed, &mut stream);
    let own = part_of(wanted_patterns, seed);
    (part.language == own.language && part.newest == own.newest).then_some(())?;

    // A profile may take an older version than the request does, and exclude more atoms.
    let (language, newest, mut pattern) = (part.language, constraints.newest_in(part), pattern.clone());
    pattern.retain_atoms(|atom| atom.is_known_by(newest));
    if pattern.full_score() == 0 {
        return constraints.generate_in(part, seed, stream);
    }
    pattern.retain_atoms(|atom| !constraints.excluded.contains(&atom));
    let parent = parent.as_ref().and_then(|case| match case.version > newest {
        true => readied(case, language, newest).map(Cow::Owned),
        false => Some(Cow::Borrowed(case)),
    });

    let mut bytes = Bytes { stream, buffer: vec![0; config::RANDOM_BYTES + STRIDES * STRIDE] };
    let mut dice = bytes.dice();
    let required = dice.any(&constraints.wanted_in(part))?;
    let task = Task { constraints, newest, required };
    let mutated = parent.as_ref().filter(|_| dice.chance(MUTANTS)).and_then(|parent| {
        let is_avoided = !constraints.steering.allows(parent, &parent.body, language);
        (1..=if is_avoided { TRIES_AT_AVOIDED_PARENT } else { TRIES_AT_MUTANT }).find_map(|tries| {
            let (case, expectation) = mutant(&task, parent, language, bytes.many_dice())?;
            holds(&case.atoms(language), required).then_some((case, expectation, tries))
        })
    });
    let (case, expectation, attempts) = mutated.or_else(|| match newest.model() {
        Model::OpenMp => directed::grow(&task, pattern, &mut bytes),
        Model::OpenAcc => openacc::grow(&task, part, &pattern, &mut bytes),
    })?;
    Some(Generated { seed, language, case, expectation, attempts })
}
