//! What is read from seeds, and which cases come of it.

mod cases;
mod lists;
mod near;
mod openacc;
mod sources;
mod stored;

use std::collections::BTreeSet;
use std::fs;

use offuzz_generator::{Generated, Request, WantedPattern};
use offuzz_grammar::{Language, Version};
use offuzz_seeding::Seeds;
use tempfile::TempDir;

/// Reads a file of this name and content. An error is its message.
fn read(name: &str, content: impl AsRef<[u8]>) -> Result<Seeds, String> {
    let folder = TempDir::with_prefix("seeds é ").unwrap();
    fs::write(folder.path().join(name), content).unwrap();
    Seeds::read(&[folder.path().join(name)]).map_err(|mistakes| mistakes.to_string())
}

fn ids(seeds: &Seeds) -> BTreeSet<String> {
    seeds.wanted_patterns.iter().flat_map(|entry| entry.wanted.atoms()).map(|atom| atom.to_string()).collect()
}

fn request(wanted_patterns: &[WantedPattern]) -> Request {
    let newest = [Language::C, Language::Fortran].map(|language| (language, Version::V6_0));
    Request::new(newest, &[], &[]).unwrap().directed_at(wanted_patterns).unwrap()
}

fn cases(wanted_patterns: &[WantedPattern], count: u64) -> Vec<Generated> {
    let request = request(wanted_patterns);
    (0..count).map(|seed| request.generate(seed).unwrap()).collect()
}

fn atoms(generated: &Generated) -> BTreeSet<String> {
    generated.case.atoms(generated.language).iter().map(ToString::to_string).collect()
}
