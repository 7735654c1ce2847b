//! The directive models that flags ask for without `--model`.

use offuzz_campaign::is_atom_of;
use offuzz_generator::{WantedPattern, matching_ids};
use offuzz_grammar::Model;
use strum::VariantArray;

/// Those that have an atom, or both of a pair, that the pattern of `--atoms` names.
pub(super) fn having(pattern: &str) -> Vec<Model> {
    let has = |model: &Model| {
        let mut parts = pattern.strip_prefix("pair.").unwrap_or(pattern).split('+');
        parts.all(|part| matching_ids(part).is_ok_and(|ids| ids.iter().any(|id| is_atom_of(*model, id))))
    };
    Model::VARIANTS.iter().copied().filter(has).collect()
}

/// Empty if the patterns leave the choice open.
pub(super) fn implied_by_atoms(patterns: &[String]) -> Vec<Model> {
    let each = Vec::from_iter(patterns.iter().map(|pattern| having(pattern)));
    let has_some = |model: &Model| each.iter().any(|models| models.contains(model));
    let models = Vec::from_iter(Model::VARIANTS.iter().copied().filter(has_some));
    let needs_openacc = each.iter().any(|models| *models == [Model::OpenAcc]);
    if needs_openacc || models.len() == 1 { models } else { Vec::new() }
}

pub(super) fn is_openacc_seeded(seeded: &[WantedPattern]) -> bool {
    seeded.iter().flat_map(|entry| entry.wanted.atoms()).any(|atom| atom.since_in(Model::OpenMp).is_none())
}
