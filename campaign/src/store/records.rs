//! The records of a log, and how they are read: one JSON object a line. A line counts once its newline is there.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Result, anyhow};
use offuzz_grammar::{Language, Model, Pattern};
use offuzz_oracle::{Memory, Outcome, Placement};
use offuzz_runner::{OptLevel, Variant, variant_name};
use offuzz_triage::Signature;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::AtomBits;
use crate::ToolchainChoice;

const BLOCK_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Record {
    /// A run began. The cases that follow name its variants and atoms by their place.
    Start {
        time: String,
        generator: String,
        flags: ToolchainChoice,
        variants: Vec<Identity>,
        #[serde(default)]
        atoms: Vec<String>,
    },
    /// A variant has tried its case for this seed. Format 1 has the runs of all variants in one record, and those that
    /// the case was `held` back from.
    Case {
        seed: u64,
        runs: Vec<Run>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        held: Vec<usize>,
        #[serde(default, skip_serializing_if = "AtomBits::is_empty")]
        atoms: AtomBits,
        /// The number of the variant's profile that the case was generated for.
        #[serde(default)]
        profile: u32,
        /// Whether it failed, was stored, and got further on another variant.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        disagrees: bool,
    },
    /// A variant's profile has changed. Its patterns are numbered, and spelled out only when they are `added`.
    Profile {
        variant: usize,
        number: u32,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        added: BTreeMap<u32, LoggedPattern>,
        /// Each pattern's number, and the percentage of cases that may hold it all the same.
        avoided: Vec<(u32, u32)>,
        favoured: AtomBits,
        /// The percentage of cases that have few kernels.
        #[serde(default)]
        small: u32,
    },
    /// Seeds that gave a variant no case that it takes, or whose batch was void too often.
    Skipped { seeds: Vec<u64> },
    /// Time used since the run's last such record, and the findings that came in it, each with its date.
    Spent {
        seconds: f64,
        cpu_seconds: CpuSeconds,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        drafted: BTreeMap<Signature, String>,
        /// What each variant is doing.
        #[serde(default)]
        activities: Vec<String>,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LoggedPattern {
    pub text: String,
    /// `None` for a provisional pattern.
    pub finding: Option<Signature>,
    /// It is not read back, so a later release need not know its atoms.
    #[serde(skip_deserializing)]
    pattern: Option<Pattern>,
}

/// A variant, as far as it decides a result.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Identity {
    pub toolchain: String,
    pub language: Language,
    #[serde(default)]
    pub model: Model,
    pub compiler: String,
    driver: Option<String>,
    arch: Option<String>,
    placement: Placement,
    memory: Memory,
}

/// One case on one variant. It is a list, not an object, because a log holds millions.
#[derive(Serialize, Deserialize)]
pub(crate) struct Run(
    pub usize,
    pub OptLevel,
    pub Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")] pub Option<Signature>,
    /// Whether it looked like a finding that the campaign knew.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bool,
);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct CpuSeconds {
    pub compilers: f64,
    pub programs: f64,
    #[serde(rename = "own")]
    pub offuzz: f64,
}

impl LoggedPattern {
    pub(crate) fn new(pattern: &Pattern, finding: Option<Signature>) -> LoggedPattern {
        LoggedPattern { text: pattern.to_string(), finding, pattern: Some(pattern.clone()) }
    }
}

impl Identity {
    pub fn name(&self) -> String {
        variant_name(&self.toolchain, self.language, self.model)
    }
}

impl From<&Variant> for Identity {
    fn from(variant: &Variant) -> Self {
        Identity {
            toolchain: variant.toolchain.clone(),
            language: variant.language,
            model: variant.model(),
            compiler: variant.compiler.clone(),
            driver: variant.gpu.as_ref().and_then(|gpu| gpu.driver.clone()),
            arch: variant.arch.clone(),
            placement: variant.placement,
            memory: variant.memory,
        }
    }
}

/// Gives `take` each whole line from a byte on, with its record unless it is damaged. Returns the bytes after
/// the last newline.
pub(super) fn read(path: &Path, from: u64, mut take: impl FnMut(&[u8], Option<Record>)) -> Result<Vec<u8>> {
    let unreadable = |error: io::Error| anyhow!(error).context(format!("cannot read {}", path.display()));
    let mut file = File::open(path).map_err(unreadable)?;
    file.seek(SeekFrom::Start(from)).map_err(unreadable)?;
    let mut block = Vec::new();
    loop {
        let rest = block.len();
        if (&file).take(BLOCK_BYTES).read_to_end(&mut block).map_err(unreadable)? == 0 {
            return Ok(block);
        }
        let mut whole = 0;
        let ends = memchr::memchr_iter(b'\n', &block[rest..]).map(|newline| rest + newline + 1);
        let lines: Vec<_> = ends.map(|end| &block[std::mem::replace(&mut whole, end)..end]).collect();
        // Parsing is most of the work, so all cores share it.
        let records: Vec<_> = lines.par_iter().map(|line| parse(line)).collect();
        lines.into_iter().zip(records).for_each(|(line, record)| take(line, record));
        block.drain(..whole);
    }
}

fn parse(line: &[u8]) -> Option<Record> {
    serde_json::from_str(str::from_utf8(line).ok()?).ok()
}

/// The whole records within a damaged line, as when zeros have replaced a newline.
pub(super) fn salvage(line: &[u8]) -> impl Iterator<Item = Record> {
    let record_at = |start| serde_json::Deserializer::from_slice(&line[start..]).into_iter().next()?.ok();
    memchr::memmem::find_iter(line, b"{\"").filter_map(record_at)
}
