//! A summary for a terminal. Commands to paste have lines of their own, which are never wrapped.

use std::collections::BTreeSet;

use offuzz_campaign::store::{CpuSeconds, Damage, Figures};
use offuzz_campaign::text::{counted, duration, indented, joined, percent, quoted, table_within, wrapped};
use offuzz_campaign::{Counts, outcomes_text};
use offuzz_oracle::Category;
use offuzz_triage::{Progress, ReviewState};
use strum::VariantArray;

use super::{Draft, Summary, VariantFigures};
use crate::known::MetFinding;
use crate::tables::{progress_table, waiting_table};

/// The text names only the most frequent of the signatures that wait.
const WAITING_SHOWN: usize = 8;

impl Summary {
    /// The conclusion comes last, since that is what stays on the screen.
    pub fn text(&self, width: usize) -> String {
        let paragraphs = [
            Some(wrapped(&self.totals_text(), width)),
            Some(self.variants_table(width)),
            Some(self.progress_text(width)),
            waiting_table(&self.waiting, WAITING_SHOWN, width),
            self.met_text().map(|text| wrapped(&text, width)),
            self.drafts_text().map(|text| wrapped(&text, width)),
            self.damage_text().map(|text| wrapped(&text, width)),
            Some(self.conclusion(width)),
        ];
        joined(paragraphs.into_iter().flatten(), "\n\n")
    }

    fn totals_text(&self) -> String {
        let (CpuSeconds { compilers, programs, offuzz }, total) = (self.cpu_seconds, &self.total);
        format!(
            "{} and {} in {}; toolchains disagreed on {}.\n\
             Runs: {} passed, {} failed, {} only built (no answer was checked).\n\
             Exercised: {} and {}.\n\
             CPU seconds: compilers {compilers:.1}, programs {programs:.1}, offuzz {offuzz:.1}.",
            counted(self.cases, "case"),
            counted(total.runs, "run"),
            duration(self.seconds),
            counted(self.disagreements, "case"),
            total.passed(),
            total.failed(),
            total.only_built(),
            counted(self.exercised.atoms as u64, "atom"),
            counted(self.exercised.atom_pairs as u64, "atom pair"),
        )
    }

    fn variants_table(&self, width: usize) -> String {
        let rows = self.variants.iter().map(|VariantFigures { overview, exercised }| {
            let (identity, Figures { runs, outcomes, known, .. }) = (&overview.identity, &overview.figures);
            [
                identity.toolchain.clone(),
                identity.language.to_string(),
                identity.model.to_string(),
                exercised.atoms.to_string(),
                exercised.atom_pairs.to_string(),
                runs.to_string(),
                percent(*known, *runs),
                outcomes_text(outcomes),
            ]
        });
        table_within(
            width,
            ["TOOLCHAIN", "LANGUAGE", "MODEL", "ATOMS", "PAIRS", "RUNS", "KNOWN", "OUTCOMES"],
            rows,
        )
    }

    /// A worker that was killed has not logged its end, so the time of the last record goes with the table.
    fn progress_text(&self, width: usize) -> String {
        let overviews = self.variants.iter().map(|variant| &variant.overview);
        let time = overviews.clone().flat_map(|overview| &overview.activity_time).max();
        let minutes = self.seconds.max(1.0) / 60.0;
        progress_table(overviews.map(|overview| (overview, overview.figures.runs as f64 / minutes)), width)
            + &time.map(|time| format!("\nAs of {time}.")).unwrap_or_default()
    }

    fn met_text(&self) -> Option<String> {
        let entry = |MetFinding { title, signature, category, failures, link, .. }: &MetFinding| {
            let link = link.as_ref().map(|link| format!("\n  {link}")).unwrap_or_default();
            format!("{title}\n  {signature}\n  {category}, {}{link}", counted(*failures, "run"))
        };
        let entries = indented(&joined(self.known_met.iter().map(entry), "\n"));
        (!self.known_met.is_empty())
            .then(|| format!("Met {}:\n{entries}", counted(self.known_met.len() as u64, "known finding")))
    }

    fn drafts_text(&self) -> Option<String> {
        let groups = Category::VARIANTS.iter().filter_map(|&category| {
            let entries = self.drafts.iter().filter(|draft| draft.category == category).map(Draft::text);
            let entries = Vec::from_iter(entries);
            let heading = counted(entries.len() as u64, &format!("new {category}"));
            (!entries.is_empty()).then(|| format!("{heading}:\n{}", indented(&entries.join("\n"))))
        });
        (!self.drafts.is_empty()).then(|| joined(groups, "\n\n"))
    }

    fn damage_text(&self) -> Option<String> {
        let lines = self.damaged.iter().map(|Damage { path, reason }| format!("{path}: {reason}"));
        let lines = indented(&joined(lines, "\n"));
        (!self.damaged.is_empty())
            .then(|| format!("What cannot be read is missing from these figures:\n{lines}"))
    }

    fn conclusion(&self, width: usize) -> String {
        let (folder, mut lines) = (quoted(&self.folder), Vec::new());
        if !self.known_met.is_empty() {
            let counts = Counts::from_iter(self.known_met.iter().map(|met| met.verdict));
            lines.push(wrapped(&format!("Already known: {counts}."), width));
        }
        if let avoided @ 1.. = self.known_avoided() {
            lines.push(format!("Cases avoid the triggers of {}.", counted(avoided, "known finding")));
        }
        let besides = match self.carried_in {
            0 => String::new(),
            count => format!(" besides the {count} already known"),
        };
        lines.push(match self.drafts.is_empty() {
            true if self.carried_in == 0 && !self.known_met.is_empty() => "No new findings.".into(),
            true => format!("No findings{besides}."),
            false => format!(
                "{}\nRead {}/*/finding.md",
                wrapped(&format!("Drafted{besides}: {}.", self.counts), width),
                quoted(&self.folder.join("findings"))
            ),
        });
        if !self.drafts.is_empty() || !self.known_met.is_empty() {
            lines.push(format!("Browse them after `offuzz report {folder}`."));
        }
        if let Some(left) = self.work_left() {
            lines.push(wrapped(&format!("Left: {left}."), width));
            lines.push(format!("Go on with `offuzz triage {folder}`."));
        }
        lines.join("\n")
    }

    /// They are why a campaign meets few of the findings that its compilers have.
    fn known_avoided(&self) -> u64 {
        let patterns = self.variants.iter().flat_map(|variant| &variant.overview.avoided);
        let mut findings = BTreeSet::from_iter(patterns.flat_map(|pattern| &pattern.finding));
        self.drafts.iter().for_each(|draft| _ = findings.remove(&draft.signature));
        findings.len() as u64
    }

    fn work_left(&self) -> Option<String> {
        let unmarked = self.drafts.iter().filter(|draft| draft.review.state == ReviewState::Unreviewed);
        let cut_short = unmarked.filter(|draft| draft.reduction == Progress::CutShort).count();
        let left = [
            (self.waiting.len(), "failure signature", "to triage"),
            (cut_short, "draft", "to reduce further"),
        ];
        let left = left.into_iter().filter(|(count, ..)| *count > 0);
        let left = left.map(|(count, noun, work)| format!("{} {work}", counted(count as u64, noun)));
        left.reduce(|first, second| format!("{first} and {second}"))
    }
}

impl Draft {
    fn text(&self) -> String {
        let Draft { signature, title, verdict, toolchains, failures, review, .. } = self;
        let mark = (review.state != ReviewState::Unreviewed).then(|| format!("; marked {}", review.state));
        let nearness =
            self.nearness.map(|share| format!("\n  the seeds have {:.0}% of its trigger", 100.0 * share));
        format!(
            "{title}\n  {signature}\n  {verdict}, {} on {}{}{}",
            counted(*failures, "run"),
            toolchains.join(", "),
            mark.unwrap_or_default(),
            nearness.unwrap_or_default()
        )
    }
}
