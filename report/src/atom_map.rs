//! Atoms by variant: which pass, which fail, and which were not tried.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use askama::Template;
use offuzz_generator::atom_table;
use offuzz_grammar::{Atom, Language};
use serde_json::json;

use crate::list::{self, Item};
use crate::{Frame, Report};
use offuzz_campaign::is_atom_of;
use offuzz_campaign::store::{AtomRuns, Identity, Tally};
use offuzz_campaign::text::grouped;

/// From this share of failed runs on, a cell has the stronger colour.
const MOSTLY: f64 = 0.5;
/// In a long campaign every atom has been in a failing case, so only a share this many times the variant's
/// own stands out.
const UNUSUAL: f64 = 1.5;

#[derive(Template)]
#[template(path = "atoms.html")]
struct AtomMap<'a> {
    frame: Frame<'a>,
    variants: Vec<&'a Identity>,
    rows: Vec<Row>,
    /// The atoms that were in some case.
    exercised: usize,
}

struct Row {
    id: String,
    description: String,
    /// Those with the atom in their trigger.
    findings: usize,
    cells: Vec<Cell>,
}

struct Cell {
    /// What the filter calls it.
    state: &'static str,
    tone: &'static str,
    text: String,
    /// The counts in full.
    hint: String,
}

impl Report {
    pub(crate) fn atom_files(&self, tally: &Tally) -> Result<[(String, String); 2]> {
        let (all, by_variant) = tally.coverage.exercised();
        let generated =
            atom_table().into_iter().filter(|atom| atom.generated && Atom::from_id(&atom.id).is_some());
        let mut atoms: BTreeMap<String, (Vec<Language>, String)> =
            generated.map(|atom| (atom.id, (atom.languages, atom.description))).collect();
        // Another release may have logged others.
        all.by_atom.into_keys().for_each(|id| _ = atoms.entry(id).or_default());
        let mut findings: BTreeMap<String, usize> = BTreeMap::new();
        for id in self.entries.iter().flat_map(|entry| entry.finding().trigger_atoms()) {
            *findings.entry(id).or_default() += 1;
        }

        let variants: Vec<_> = tally.variants.iter().map(|(identity, _)| identity).collect();
        let usual =
            tally.variants.iter().map(|(_, figures)| figures.failed() as f64 / figures.runs.max(1) as f64);
        let columns: Vec<_> = by_variant.into_iter().zip(usual).collect();
        let row = |(id, (languages, description)): (String, (Vec<Language>, String))| {
            // The log has one id for a form that both models have.
            let shared =
                Atom::from_id(&id).filter(|_| id.starts_with("form.acc.")).map(|atom| atom.to_string());
            let cells = variants.iter().zip(&columns).map(|(variant, (exercised, usual))| {
                let is_of_model = is_atom_of(variant.model, &id);
                match exercised.by_atom.get(shared.as_ref().filter(|_| is_of_model).unwrap_or(&id)) {
                    Some(runs) => Cell::tried(*runs, *usual),
                    None if is_of_model && languages.contains(&variant.language) => {
                        Cell::empty("untried", "untried")
                    }
                    None => Cell::empty("n/a", "none"),
                }
            });
            Row {
                cells: cells.collect(),
                findings: findings.get(&id).copied().unwrap_or_default(),
                id,
                description,
            }
        };
        let rows = Vec::from_iter(atoms.into_iter().map(row));
        let script = list::script(rows.iter().map(Row::item))?;
        let page = AtomMap { frame: self.frame("Atoms"), variants, rows, exercised: all.atoms }.render()?;
        Ok([("atoms.html".into(), page), ("atoms.js".into(), script)])
    }
}

impl Row {
    fn item(&self) -> Item {
        let states = BTreeSet::from_iter(self.cells.iter().map(|cell| cell.state));
        Item {
            name: self.id.clone(),
            facets: [("state", states.into_iter().map(String::from).collect())].into(),
            ranks: json!({"atom": self.id, "findings": self.findings}),
            details: vec![self.description.clone()],
        }
    }
}

impl Cell {
    /// `usual` is the share of all the variant's runs that failed.
    fn tried(AtomRuns { passed, built, failed }: AtomRuns, usual: f64) -> Cell {
        let all = passed + built + failed;
        let (state, tone, text) = match (passed, failed) {
            (0, 0) => ("built", "plain", format!("{} built", grouped(built))),
            (_, 0) => ("passes", "good", format!("{} pass", grouped(passed))),
            _ => {
                let tone = match failed as f64 / all as f64 {
                    MOSTLY.. => "bad",
                    share if share > UNUSUAL * usual => "warn",
                    _ => "usual",
                };
                ("fails", tone, format!("{} of {} fail", grouped(failed), grouped(all)))
            }
        };
        Cell { state, tone, text, hint: format!("{passed} passed, {built} only built, {failed} failed") }
    }

    fn empty(state: &'static str, tone: &'static str) -> Cell {
        Cell { state, tone, text: state.into(), hint: String::new() }
    }
}
