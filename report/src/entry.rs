//! One finding, with what the campaign adds to it.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use offuzz_grammar::Language;
use offuzz_oracle::{Category, Outcome, Verdict};
use offuzz_runner::variant_name;
use offuzz_triage::{Finding, ReviewState, Signature, Writeup};
use rayon::prelude::*;
use strum::VariantArray;

use offuzz_campaign::store::{Damage, Drafted, Folder, Tally, readable};

pub(crate) struct Entry {
    pub(crate) writeup: Writeup,
    /// Of its folder in the report.
    pub(crate) name: String,
    /// Of its folder in the campaign.
    pub(crate) path: String,
    /// Runs that failed with a signature that was traced to it.
    pub(crate) failures: u64,
    pub(crate) drafted: Option<Drafted>,
}

impl Entry {
    /// Defects first. In each category those nearest to the seeds lead, then wrong answers, and among equals
    /// the surest and the most frequent.
    pub(crate) fn all(
        within: &Path,
        folders: &[PathBuf],
        tally: Option<&Tally>,
        damaged: &mut Vec<Damage>,
    ) -> Vec<Entry> {
        let writeups: Vec<_> = folders.par_iter().map(|folder| Writeup::read(folder)).collect();
        let writeups = readable(writeups, damaged);
        let entry = |mut writeup: Writeup| {
            damaged.extend(writeup.unreadable.drain(..).map(Damage::from));
            let (signature, folder) = (&writeup.finding.signature, &writeup.folder);
            Entry {
                name: signature.to_string(),
                path: Path::new(".")
                    .join(folder.strip_prefix(within).unwrap_or(folder))
                    .display()
                    .to_string(),
                failures: tally.map_or(0, |tally| tally.failures_of(&writeup.finding)),
                drafted: tally.and_then(|tally| tally.drafted.get(signature)).cloned(),
                writeup,
            }
        };
        let mut entries: Vec<_> = writeups.into_iter().map(entry).collect();
        let nearness = Folder::new(within.into()).selection().ok().flatten().and_then(|it| it.nearness());
        entries.sort_by_cached_key(|entry| {
            let nearness = nearness.as_ref().map(|of| of(entry.finding()).to_bits());
            (
                entry.category(),
                Reverse(nearness),
                entry.outcome(),
                entry.is_dismissed(),
                entry.doubt(),
                Reverse(entry.failures),
            )
        });
        // A reviewer may have copied a folder. No signature has an underscore.
        let mut uses = HashMap::new();
        for entry in &mut entries {
            let count = uses.entry(entry.name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                entry.name += &format!("_{count}");
            }
        }
        entries
    }

    pub(crate) fn finding(&self) -> &Finding {
        &self.writeup.finding
    }

    /// Those of the failures that were traced to it.
    pub(crate) fn signatures(&self) -> &[Signature] {
        &self.finding().failure_signatures
    }

    /// Those that show it.
    pub(crate) fn variants(&self) -> Vec<String> {
        let (toolchains, model) = (self.finding().toolchains().into_iter(), self.finding().model());
        let pairs =
            toolchains.flat_map(|toolchain| Language::VARIANTS.iter().map(move |&it| (toolchain, it)));
        let showing =
            pairs.filter(|&(toolchain, language)| self.finding().is_shown_by(toolchain, language, model));
        showing.map(|(toolchain, language)| variant_name(toolchain, language, model)).collect()
    }

    pub(crate) fn outcome(&self) -> Outcome {
        self.finding().failure.outcome
    }

    pub(crate) fn category(&self) -> Category {
        self.finding().verdict.category()
    }

    pub(crate) fn state(&self) -> ReviewState {
        self.writeup.review.state
    }

    pub(crate) fn is_dismissed(&self) -> bool {
        matches!(self.state(), ReviewState::Duplicate | ReviewState::NotABug)
    }

    /// Least for a wrong answer, and most for a refusal.
    pub(crate) fn mildness(&self) -> u8 {
        self.outcome() as u8
    }

    /// How far the verdict is from blaming the compiler.
    pub(crate) fn doubt(&self) -> u8 {
        match self.finding().verdict {
            Verdict::CompilerBug => 0,
            Verdict::CopyModeFailure => 1,
            Verdict::UnifiedMemoryFailure => 2,
            Verdict::ArchSpecific => 3,
            Verdict::NeedsHuman => 4,
            Verdict::Flaky => 5,
            Verdict::Unsupported => 6,
            Verdict::OurBug => 7,
            Verdict::Environment => 8,
        }
    }

    /// The class that colours its outcome.
    pub(crate) fn tone(&self) -> &'static str {
        match self.outcome() {
            Outcome::WrongAnswer | Outcome::FellBackToHost => "bad",
            Outcome::Rejected => "other",
            _ => "warn",
        }
    }

    /// Empty if the log does not tell.
    pub(crate) fn date(&self) -> String {
        self.drafted.as_ref().map(|drafted| crate::minute(&drafted.time)).unwrap_or_default()
    }
}
