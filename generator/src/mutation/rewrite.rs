//! Any of the generator's rewrites as a mutation, so that a new one needs no second form here.

use offuzz_grammar::{Atom, Case, Model, Role, VarId};
use offuzz_oracle::{Evidence, Expectation, interpret};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Mutator;
use crate::config;
use crate::dice::Dice;
use crate::features::Features;
use crate::rewriter::Rewriter;
use crate::rewrites::{REWRITES, comes_by_rewrite};
use crate::style::Style;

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
        let drifts = expectation.evidence != Evidence::Construct;
        let style = Style { variety: 0, drifts, ..Style::draw(&mut dice, &features, language) };
        let of_procedures = Vec::from_iter(case.definitions().flat_map(|it| it.signature.variables()));
        let is_datum = |id: &VarId| {
            case[*id].role == Role::Data
                && !of_procedures.contains(id)
                && !case.holds_procedures(&case[*id].ty)
        };
        let data = case.ids().filter(is_datum).collect();
        let mut rewriter = Rewriter { dice, features, language, style, case: case.clone(), data };
        let has = |case: &Case, _: &Expectation, atom: Atom| case.atoms(language).contains(&atom);
        rewriter.rewrite(REWRITES, expectation, &has, self.task.constraints);
        *case = rewriter.case;
        Some(())
    }
}
