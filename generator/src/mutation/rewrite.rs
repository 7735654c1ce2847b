//! Any of the generator's rewrites as a mutation, so that a new one needs no second form here.

use offuzz_grammar::{Atom, Case, Model, Role, VarId};
use offuzz_oracle::{Evidence, Expectation, interpret};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Mutator;
use crate::builder::{Builder, Datum};
use crate::config;
use crate::dice::Dice;
use crate::features::Features;
use crate::rewrites::REWRITES;
use crate::rewrites::comes_by_rewrite;

impl Mutator<'_> {
    /// Brings in an atom that the case lacks: a structure, a function, a block, a task. Only in OpenMP.
    pub(super) fn rewrite(&mut self, case: &mut Case) -> Option<()> {
        (case.model() == Model::OpenMp).then_some(())?;
        case.close();
        let (language, version, held) = (self.language, case.version, case.atoms(self.language));
        let excluded = &self.task.constraints.excluded;
        // Grafting brings clauses.
        let is_new = |atom: &Atom| {
            atom.clause().is_none()
                && comes_by_rewrite(*atom)
                && !held.contains(atom)
                && !excluded.contains(atom)
        };
        let options = Atom::all().filter(is_new).filter(|atom| atom.exists_at(version, language));
        let wanted = [self.dice.any(&Vec::from_iter(options))?];
        let expectation = interpret(case, language).ok()?;

        let mut bytes = vec![0; config::RANDOM_BYTES / 8];
        ChaCha8Rng::seed_from_u64(self.dice.between(0..=u32::MAX.into()) as u64).fill_bytes(&mut bytes);
        let mut dice = Dice::new(&bytes);
        let steering = &self.task.constraints.steering;
        let features = Features::draw(&mut dice, &wanted, excluded, steering, language, version);
        let mut builder = Builder::new(dice, features, language, version);
        (builder.style.variety, builder.style.drifts) = (0, expectation.evidence != Evidence::Construct);
        let datum = || Datum { estimate: Default::default(), copies: Default::default(), unobserved: false };
        let of_procedures = Vec::from_iter(case.definitions().flat_map(|it| it.signature.variables()));
        let is_datum = |id: &VarId| {
            case[*id].role == Role::Data
                && !of_procedures.contains(id)
                && !case.holds_procedures(&case[*id].ty)
        };
        builder.data = case.ids().filter(is_datum).map(|id| (id, datum())).collect();
        builder.host_flag = case.ids().find(|&id| case[id].role == Role::HostFlag)?;
        builder.case = case.clone();
        let has = |case: &Case, _: &Expectation, atom: Atom| case.atoms(language).contains(&atom);
        builder.rewrite(REWRITES, expectation, &has, self.task.constraints);
        *case = builder.case;
        Some(())
    }
}
