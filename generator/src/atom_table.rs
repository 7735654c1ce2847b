//! What can be asked for.

use std::collections::BTreeMap;

use crate::descriptions::description;
use offuzz_grammar::{Atom, Language, Model, Version};
use serde::Serialize;
use strum::VariantArray;
use wildmatch::WildMatchPattern;

use crate::omissions::reason;
use crate::patterns::{combination, exist_together, id_in_openacc, known_ids};

#[derive(Clone, Debug, Serialize)]
pub struct AtomEntry {
    pub id: String,
    /// Its other id, if it is a form that both models have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id_in_openacc: Option<String>,
    pub description: String,
    /// The languages in which it is generated.
    pub languages: Vec<Language>,
    pub generated: bool,
    /// The models in which it is generated, each with the oldest version.
    pub models: BTreeMap<Model, Version>,
    /// The oldest version in which it is generated. That is one of OpenMP if both models have it.
    pub since: Option<Version>,
    /// The version and section of the specification that defines it.
    pub section: Option<&'static str>,
    /// Why it is not generated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
}

impl AtomEntry {
    /// Whether its id or its description holds the word, in any case. `*` stands for any text, and a space for `_`.
    pub fn mentions(&self, word: &str) -> bool {
        let plain = |text: &str| text.trim().to_lowercase().replace(' ', "_");
        let pattern = WildMatchPattern::<'*', '\0'>::new(&format!("*{}*", plain(word)));
        [&self.id, &self.description]
            .into_iter()
            .chain(&self.id_in_openacc)
            .any(|text| pattern.matches(&plain(text)))
    }
}

/// The catalog's atoms, the standard's other directives and clauses, and offuzz's own, in the order of their ids.
pub fn atom_table() -> Vec<AtomEntry> {
    known_ids().into_iter().map(entry).collect()
}

fn entry(id: String) -> AtomEntry {
    let atoms = combination(&id).unwrap_or_default();
    let generated = !atoms.is_empty();
    let exists_in = |language: &Language| generated && exist_together(&atoms, *language);
    let since_in = |&model: &Model| {
        let versions = atoms.iter().map(|atom| atom.since_in(model)).collect::<Option<Vec<_>>>()?;
        Some((model, versions.into_iter().max()?))
    };
    AtomEntry {
        id_in_openacc: id_in_openacc(&id),
        models: Model::VARIANTS.iter().filter_map(since_in).collect(),
        languages: Language::VARIANTS.iter().copied().filter(exists_in).collect(),
        description: description(&id).unwrap_or_default(),
        generated,
        since: atoms.iter().map(|atom| atom.since()).max(),
        section: if let ([atom], false) = (&atoms[..], Atom::parts().any(|part| part == id)) {
            atom.section()
        } else {
            None
        },
        reason: reason(&id).filter(|_| !generated),
        id,
    }
}
