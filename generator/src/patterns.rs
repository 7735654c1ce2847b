//! Atom ids as users type them: with wildcards, and in pairs.

use crate::omissions;
use std::sync::LazyLock;

use offuzz_grammar::{Atom, AtomSet, ClauseKind, Form, Language, Model};
use thiserror::Error;
use wildmatch::WildMatchPattern;

/// Atoms that one case holds together: one, or a pair.
pub(crate) type Combination = Vec<Atom>;

#[derive(Debug, Error)]
pub enum RequestError {
    #[error("unknown atom `{id}`; the nearest is `{nearest}`, and `offuzz atoms` lists all")]
    UnknownAtom { id: String, nearest: String },
    #[error("`{0}` is known, but offuzz does not generate it; `offuzz atoms` shows what it does")]
    NotGenerated(String),
    #[error("no atom of --atoms exists in {0} and escapes --exclude; change --atoms, --exclude or --lang")]
    NothingWanted(String),
    #[error(
        "no {0} case meets both --atoms and --exclude; exclude less (every case needs a target and a map)"
    )]
    Unsatisfiable(String),
    #[error(
        "nothing that --seeds asks for is generated in these languages, models and versions and escapes \
         --exclude; change --seeds, --lang, --model, --openmp or --exclude"
    )]
    NothingSeeded,
}

/// Every combination that `pattern` stands for. There is none if it names only ids that are not generated.
pub(crate) fn expand(pattern: &str) -> Result<Vec<Combination>, RequestError> {
    if let Some((first, second)) = pattern.strip_prefix("pair.").and_then(|pair| pair.split_once('+')) {
        let (first, second) = (expand(first)?, expand(second)?);
        return Ok(first.iter().flat_map(|a| second.iter().map(move |b| [&a[..], b].concat())).collect());
    }
    Ok(matching_ids(pattern)?.into_iter().filter_map(combination).collect())
}

/// The known ids that match, generated or not. There is at least one.
pub fn matching_ids(pattern: &str) -> Result<Vec<&'static str>, RequestError> {
    static IDS: LazyLock<Vec<String>> = LazyLock::new(known_ids);
    static IN_OPENACC: LazyLock<Vec<Option<String>>> =
        LazyLock::new(|| IDS.iter().map(|id| id_in_openacc(id)).collect());
    let matcher = WildMatchPattern::<'*', '\0'>::new(pattern);
    let matches =
        |&(id, other): &(&String, &Option<String>)| other.iter().chain([id]).any(|id| matcher.matches(id));
    let matching: Vec<_> = IDS.iter().zip(&*IN_OPENACC).filter(matches).map(|(id, _)| id.as_str()).collect();
    if matching.is_empty() {
        // People leave out the first words of an id.
        let distance = |id: &&String| {
            let tails = id.match_indices('.').map(|(dot, _)| &id[dot + 1..]).chain([id.as_str()]);
            // Of two that are as near, OpenMP's is the default.
            (tails.map(|tail| strsim::levenshtein(tail, pattern)).min(), id.starts_with("acc."), id.len())
        };
        let nearest = IDS.iter().min_by_key(distance).expect("there are atoms");
        return Err(RequestError::UnknownAtom { id: pattern.to_owned(), nearest: nearest.clone() });
    }
    Ok(matching)
}

/// The other id of a form that both models have.
pub(crate) fn id_in_openacc(id: &str) -> Option<String> {
    let atom = Atom::from_id(id)
        .filter(|atom| id.starts_with("form.omp.") && atom.since_in(Model::OpenAcc).is_some())?;
    Some(atom.id_in(Model::OpenAcc))
}

/// The atoms behind an id, if all of them are generated.
pub(crate) fn combination(id: &str) -> Option<Combination> {
    id.strip_prefix("pair.").unwrap_or(id).split('+').map(Atom::from_id).collect()
}

/// The catalog's ids, offuzz's own, and those of the standard's other directives and clauses, sorted.
pub(crate) fn known_ids() -> Vec<String> {
    let mut ids: Vec<_> = Atom::all()
        .map(|atom| atom.to_string())
        .chain(Atom::catalog().chain(Atom::parts()).chain(omissions::ids()).map(String::from))
        .collect();
    ids.sort();
    ids.dedup();
    ids
}

/// Whether the language has the atoms, and in one construct. A `std::complex` can be in no reduction.
pub(crate) fn exist_together(atoms: &[Atom], language: Language) -> bool {
    let reduces = atoms.iter().any(|atom| atom.clause().map(ClauseKind::core) == Some(ClauseKind::Reduction));
    atoms.iter().all(|atom| atom.exists_in(language))
        && !(language == Language::Cxx && reduces && atoms.contains(&Form::Complex.into()))
}

pub(crate) fn holds(atoms: &AtomSet, combination: &[Atom]) -> bool {
    combination.iter().all(|atom| atoms.contains(atom))
}
