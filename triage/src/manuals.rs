//! The limits that compilers' manuals state. A failure that one explains is a missing feature, not a defect.
//!
//! Each file in `manuals/` holds the facts of one manual. [`Manual`] and [`Row`] define its keys.

mod row;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use offuzz_grammar::{Case, Language, Model, Pattern};
use offuzz_oracle::{Cause, Failure, Family, Stage};
use regex::Regex;
use serde::Deserialize;

use crate::scope::{Scope, without_remarks};
use row::{KeyRegex, Row};

const FILES: &[&str] = &[
    include_str!("manuals/afar.toml"),
    include_str!("manuals/cce.toml"),
    include_str!("manuals/clang.toml"),
    include_str!("manuals/flang.toml"),
    include_str!("manuals/gcc.toml"),
    include_str!("manuals/gcc_openacc.toml"),
    include_str!("manuals/ifx.toml"),
    include_str!("manuals/nvhpc.toml"),
];

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let parse = |text: &&str| toml::from_str::<Manual>(text).unwrap_or_else(|error| panic!("{error}"));
    FILES.iter().map(parse).flat_map(Manual::into_entries).collect()
});

#[derive(Debug)]
pub(crate) struct StatedLimit {
    /// What the compiler lacks, as a noun phrase.
    pub feature: String,
    /// The document, the releases whose editions state the limit, the section and the document's address.
    pub source: String,
}

/// The limit that explains a failure. `trigger` is `None` if `case` is not fully reduced.
pub(crate) fn stated_limit(
    scope: &Scope,
    failure: &Failure,
    case: &Case,
    trigger: Option<&Pattern>,
) -> Option<&'static StatedLimit> {
    let (compiler, release) = (Compiler::of(scope)?, major_release(&scope.compiler)?);
    let explains = |entry: &&Entry| {
        (entry.compiler, entry.model) == (compiler, case.model())
            && entry.covers(release, failure)
            && entry.row.explains(scope, failure, case, trigger)
    };
    ENTRIES.iter().find(explains).filter(|_| failure.cause != Cause::Environment).map(|entry| &entry.limit)
}

/// Whether a limit is one feature, and not all that some version has brought.
pub(crate) fn is_one_feature(feature: &str) -> bool {
    ENTRIES.iter().any(|entry| entry.limit.feature == feature && entry.row.introduced_since.is_none())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Compiler {
    /// AMD's flang, whose manual differs from upstream's. AMD's clang counts as clang.
    AmdFlang,
    Cce,
    Clang,
    Flang,
    Gcc,
    Ifx,
    Nvhpc,
}

impl Compiler {
    fn of(scope: &Scope) -> Option<Compiler> {
        match (scope.family, scope.language) {
            (Family::Cray, _) => Some(Compiler::Cce),
            (Family::Gcc, _) => Some(Compiler::Gcc),
            (Family::Nvhpc, _) => Some(Compiler::Nvhpc),
            (Family::Llvm, Language::C | Language::Cxx) => Some(Compiler::Clang),
            (Family::Llvm, Language::Fortran) if scope.compiler.starts_with("AMD") => {
                Some(Compiler::AmdFlang)
            }
            (Family::Llvm, Language::Fortran) => Some(Compiler::Flang),
            (Family::Intel, Language::Fortran) => Some(Compiler::Ifx),
            (Family::Intel, Language::C | Language::Cxx) | (Family::Unknown, _) => None,
        }
    }
}

/// For AMD's builds it is LLVM's release: the drop's own number follows a `#`.
fn major_release(version_line: &str) -> Option<u32> {
    static RELEASE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\s(\d+)\.\d").unwrap());
    RELEASE.captures(&without_remarks(version_line))?[1].parse().ok()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manual {
    compiler: Compiler,
    /// Its rows explain only the programs of this model.
    #[serde(default)]
    model: Model,
    document: String,
    url: String,
    /// The first and the last major release whose edition the rows were taken from.
    editions: [u32; 2],
    /// The `key` of each row that gives none.
    key: Option<KeyRegex>,
    #[serde(rename = "limit")]
    rows: Vec<Row>,
}

impl Manual {
    fn into_entries(self) -> impl Iterator<Item = Entry> {
        let Manual { compiler, model, document, url, editions: [oldest, newest], key, rows } = self;
        rows.into_iter().map(move |mut row| {
            row.key = row.key.or_else(|| key.clone());
            let (first, last) = (row.first_release.unwrap_or(oldest), row.last_release.unwrap_or(newest));
            let releases = if first == last {
                format!("release {first}")
            } else {
                format!("releases {first} to {last}")
            };
            let source = format!("{document} ({releases}), {}: {url}", row.section);
            let limit = StatedLimit { feature: row.feature.clone(), source };
            Entry { compiler, model, stated_in: first..=last, row, limit }
        })
    }
}

struct Entry {
    compiler: Compiler,
    model: Model,
    stated_in: RangeInclusive<u32>,
    row: Row,
    limit: StatedLimit,
}

impl Entry {
    /// Beyond the manual's editions a row explains only failed builds. A compiler that refuses the feature
    /// still lacks it, but one that builds it may have gained it, and got it wrong.
    fn covers(&self, release: u32, failure: &Failure) -> bool {
        let open_range = self.row.first_release.unwrap_or(0)..=self.row.last_release.unwrap_or(u32::MAX);
        self.stated_in.contains(&release) || failure.stage != Stage::Run && open_range.contains(&release)
    }
}
