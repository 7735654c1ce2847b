//! How one program fared on every variant.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use offuzz_grammar::{Language, Model};
use offuzz_oracle::{Cause, Outcome, Trial};
use offuzz_runner::Variant;
use offuzz_triage::{Checked, GivenProgram, Signature};
use serde::Serialize;

use crate::terminal::Tone;
use offuzz_campaign::text::{grid, indented, joined};

const SHARED_MEMORY: &str = "It is wrong just where host and device share memory. If the program needs them apart, \
                             open it with the comment `evidence: copy_mode_only`.";

#[derive(Serialize)]
pub(super) struct ProgramResults {
    pub(super) file: String,
    language: Language,
    model: Model,
    expected: Option<String>,
    pub(super) failed: bool,
    pub(super) disagree: bool,
    pub(super) results: Vec<Cell>,
    pub(super) untried: Vec<Untried>,
    #[serde(skip)]
    may_need_copies: bool,
}

#[derive(Serialize)]
pub(super) struct Cell {
    #[serde(flatten)]
    pub(super) checked: Checked,
    /// The findings that its failure probably is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) known: Option<Vec<Signature>>,
    /// Where variants disagree, those that printed the same have one number.
    output_group: Option<usize>,
}

#[derive(PartialEq, Serialize)]
pub(super) struct Untried {
    pub(super) toolchain: String,
    pub(super) reason: String,
}

impl ProgramResults {
    pub(super) fn new<'a>(
        file: &Path,
        program: &GivenProgram,
        tried: impl Iterator<Item = (&'a Variant, Result<Checked, String>)>,
        explain: impl Fn(&Variant, &Checked) -> Option<Vec<Signature>>,
    ) -> ProgramResults {
        let (mut results, mut known, mut untried) = (Vec::new(), Vec::new(), Vec::new());
        for (variant, result) in tried {
            match result {
                Ok(checked) => {
                    known.push(explain(variant, &checked));
                    results.push(checked);
                }
                Err(reason) => untried.push(Untried { toolchain: variant.toolchain.clone(), reason }),
            }
        }
        untried.dedup();
        let answers: BTreeSet<_> = results.iter().filter_map(|checked| checked.answer.clone()).collect();
        let disagree = answers.len() > 1;
        let cell = |(checked, known): (Checked, _)| {
            let group = answers.iter().position(|answer| Some(answer) == checked.answer.as_ref());
            Cell { checked, known, output_group: group.filter(|_| disagree).map(|place| place + 1) }
        };
        ProgramResults {
            file: file.display().to_string(),
            language: program.language,
            model: program.model(),
            expected: program.expected().map(String::from),
            failed: results.iter().any(|checked| checked.trial.failure.is_some()),
            may_need_copies: program.may_need_copies(&results),
            disagree,
            results: results.into_iter().zip(known).map(cell).collect(),
            untried,
        }
    }

    pub(super) fn is_untried(&self) -> bool {
        self.results.is_empty()
    }

    pub(super) fn is_skipped(&self) -> bool {
        !self.failed && self.results.iter().any(|cell| cell.checked.skipped)
    }

    pub(super) fn needs_details(&self) -> bool {
        let admits = |cell: &Cell| cell.trial().admission().is_some();
        self.failed || self.disagree || self.is_untried() || self.results.iter().any(admits)
    }

    pub(super) fn text(&self) -> String {
        let mut parts = Vec::from_iter(self.expected.iter().map(|line| format!("Expected: {line}")));
        if !self.is_untried() {
            parts.push(self.matrix());
        } else if self.untried.is_empty() {
            parts.push(format!(
                "Not tried: no usable toolchain has a compiler for {} with {}",
                self.language,
                self.model.title()
            ));
        }
        parts.extend(
            self.untried
                .iter()
                .map(|untried| format!("Not tried on {}: {}", untried.toolchain, untried.reason)),
        );
        parts.extend(self.messages());
        let mut known = BTreeMap::<_, BTreeSet<_>>::new();
        for cell in &self.results {
            for finding in cell.known.iter().flatten() {
                known.entry(finding).or_default().insert(&cell.trial().toolchain);
            }
        }
        parts.extend(known.iter().map(|(finding, toolchains)| {
            format!("\nOn {} this is probably the known finding {finding}.", joined(toolchains, ", "))
        }));
        parts.extend(self.may_need_copies.then(|| format!("\n{SHARED_MEMORY}")));
        format!("{}\n{}", Tone::Heading.paint(&self.file), indented(&parts.join("\n")))
    }

    /// A row for each toolchain, and a column for each level.
    fn matrix(&self) -> String {
        let levels: BTreeSet<_> = self.results.iter().map(|cell| &cell.trial().level).collect();
        let heads = ["TOOLCHAIN", "PLACEMENT", "MEMORY"].map(String::from).into_iter();
        let heads = heads.chain(levels.iter().map(ToString::to_string)).collect();
        let rows = self.results.chunk_by(|a, b| a.trial().toolchain == b.trial().toolchain).map(|cells| {
            let Trial { toolchain, placement, memory, .. } = cells[0].trial();
            let at = |level: &&String| cells.iter().find(|cell| cell.trial().level == **level);
            let words = levels.iter().map(at).map(|cell| cell.map(Cell::word).unwrap_or_default());
            [toolchain.clone(), placement.to_string(), memory.to_string()].into_iter().chain(words).collect()
        });
        grid(heads, rows)
    }

    /// Variants that said the same share an entry.
    fn messages(&self) -> impl Iterator<Item = String> {
        let mut entries: Vec<((String, &str), Vec<String>)> = Vec::new();
        for cell in &self.results {
            let Trial { toolchain, level, failure, diagnostics, .. } = cell.trial();
            let said = match (failure, cell.output_group) {
                (Some(failure), _) if failure.cause == Cause::Unimplemented => Some((
                    format!("{} at the {} stage, for a missing feature,", failure.outcome, failure.stage),
                    failure.message.as_str(),
                )),
                (Some(failure), _) => Some((
                    format!("{} at the {} stage", failure.outcome, failure.stage),
                    failure.message.as_str(),
                )),
                (None, Some(group)) => Some((format!("output {group}"), cell.checked.output.as_str())),
                (None, None) => None,
            };
            let diagnostics =
                diagnostics.as_ref().filter(|printed| failure.is_some() || printed.admission.is_some());
            let printed = diagnostics
                .map(|printed| ("The build exits with 0, and prints".into(), printed.text.as_str()));
            for said in said.into_iter().chain(printed) {
                let name = format!("{toolchain} {level}");
                match entries.iter_mut().find(|entry| entry.0 == said) {
                    Some((_, names)) => names.push(name),
                    None => entries.push((said, vec![name])),
                }
            }
        }
        let entry =
            |((what, text), names)| format!("\n{what} on {}:\n{}", joined(names, ", "), indented(text));
        entries.into_iter().map(entry)
    }
}

/// A row for each program, and a column for each toolchain.
pub(super) fn table(programs: &[ProgramResults]) -> String {
    let cells = || programs.iter().flat_map(|program| &program.results);
    let toolchains = BTreeSet::from_iter(cells().map(|cell| &cell.trial().toolchain));
    let row = |program: &ProgramResults| {
        let on = |toolchain: &&String| {
            let cells = program.results.iter().filter(|cell| cell.trial().toolchain == **toolchain);
            let mut words = Vec::from_iter(cells.map(Cell::word));
            words.dedup();
            if words.is_empty() { "-".into() } else { words.join(", ") }
        };
        [program.file.clone()].into_iter().chain(toolchains.iter().map(on)).collect()
    };
    grid(
        ["PROGRAM".into()].into_iter().chain(toolchains.iter().map(ToString::to_string)).collect(),
        programs.iter().map(row),
    )
}

impl Cell {
    fn trial(&self) -> &Trial {
        &self.checked.trial
    }

    fn word(&self) -> String {
        match (self.output_group, self.trial().outcome) {
            (Some(group), _) => Tone::Doubtful.paint(format!("disagrees: output {group}")),
            (None, Outcome::Pass) => Tone::Good.paint(Outcome::Pass),
            (None, Outcome::Built) if self.checked.skipped => "skipped".into(),
            (None, Outcome::Built) => Outcome::Built.to_string(),
            (None, outcome) => Tone::Bad.paint(outcome),
        }
    }
}
