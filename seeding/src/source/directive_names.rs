//! The names of directives, and the words that they are made of.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use crate::vocabulary::{self, DIRECTIVE, Id, names_after};

/// By their names without blanks, which Fortran may leave out.
pub(super) static NAMES: LazyLock<HashMap<String, Id>> = LazyLock::new(|| {
    let id = |name| vocabulary::known(&format!("{DIRECTIVE}{name}"));
    names_after(DIRECTIVE).filter_map(|name| Some((name.replace('_', ""), id(name)?))).collect()
});
pub(super) static WORDS_OF_NAMES: LazyLock<HashSet<&str>> =
    LazyLock::new(|| names_after(DIRECTIVE).flat_map(|name| name.split('_')).collect());
pub(super) const DECLARE_REDUCTION: Id = "omp.directive.declare_reduction";
pub(super) const ALLOCATE: Id = "omp.directive.allocate";
pub(super) const DECLARE_MAPPER: Id = "omp.directive.declare_mapper";
pub(super) const METADIRECTIVE: Id = "omp.directive.metadirective";

pub(super) fn is_word_of_name(word: &str) -> bool {
    WORDS_OF_NAMES.contains(word)
}
