//! The list of findings.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use askama::Template;
use offuzz_campaign::text::duration;
use offuzz_oracle::{Category, Outcome};
use offuzz_triage::ReviewState;
use serde_json::json;
use strum::VariantArray;

use crate::entry::Entry;
use crate::figure::Figure;
use crate::list::{self, Item};
use crate::{CATEGORY_HEADS, Frame, Report};

/// The filter's name, its label, and a finding's values.
type Facet = (&'static str, &'static str, fn(&Entry) -> Vec<String>);

const FACETS: [Facet; 9] = [
    ("category", "Category", |entry| vec![entry.category().to_string()]),
    ("compiler", "Compiler", |entry| entry.finding().compilers()),
    ("variant", "Variant", Entry::variants),
    ("language", "Language", |entry| vec![entry.finding().language().to_string()]),
    ("model", "Model", |entry| vec![entry.finding().model().to_string()]),
    ("outcome", "Outcome", |entry| vec![entry.outcome().to_string()]),
    ("verdict", "Verdict", |entry| vec![entry.finding().verdict.to_string()]),
    ("review", "Review", |entry| vec![entry.state().to_string()]),
    ("atom", "Atom in the trigger", |entry| entry.finding().trigger_atoms()),
];

#[derive(Template)]
#[template(path = "index.html")]
struct Index<'a> {
    frame: Frame<'a>,
    tiles: Vec<(&'static str, Figure)>,
    /// Each with its name, label and choices.
    filters: Vec<(&'static str, &'static str, BTreeSet<String>)>,
}

impl Report {
    pub(crate) fn index(&self) -> Result<String> {
        let filter =
            |(name, label, values): Facet| (name, label, self.entries.iter().flat_map(values).collect());
        let filters = FACETS.map(filter).into();
        Ok(Index { frame: self.frame("Findings"), tiles: self.tiles(), filters }.render()?)
    }

    pub(crate) fn findings_script(&self) -> Result<String> {
        list::script(self.entries.iter().map(item))
    }

    fn tiles(&self) -> Vec<(&'static str, Figure)> {
        let count = |holds: fn(&&Entry) -> bool| self.entries.iter().filter(holds).count() as u64;
        let categories = Category::VARIANTS.iter().zip(self.counts().each());
        let categories =
            categories.map(|(category, count)| Figure::of_findings(count, &[("category", category)]));
        let mut tiles = Vec::from_iter(CATEGORY_HEADS.into_iter().zip(categories));

        let wrong =
            count(|entry| (entry.category(), entry.outcome()) == (Category::Defect, Outcome::WrongAnswer));
        let wrong = Figure::of_findings(
            wrong,
            &[("category", &Category::Defect), ("outcome", &Outcome::WrongAnswer)],
        );
        tiles.insert(1, ("Of them wrong answers", wrong));
        let unreviewed = count(|entry| entry.state() == ReviewState::Unreviewed);
        tiles.push(("Unreviewed", Figure::of_findings(unreviewed, &[("review", &ReviewState::Unreviewed)])));
        if let Some(tally) = &self.tally {
            tiles.extend([
                ("Known findings met", Figure::new(self.known.len() as u64, "#known")),
                ("Signatures to triage", Figure::new(self.waiting.len() as u64, "progress.html#waiting")),
                ("Cases", Figure::plain(tally.cases)),
                ("Runs", Figure::new(tally.total.runs, "progress.html#runs")),
                ("Time", Figure { text: duration(tally.seconds), link: None }),
            ]);
        }
        tiles
    }
}

fn item(entry: &Entry) -> Item {
    let (finding, review) = (entry.finding(), &entry.writeup.review);
    let texts =
        [&finding.failure.message, &finding.failure.key].into_iter().chain(&review.note).chain(&review.link);
    Item {
        name: entry.name.clone(),
        facets: BTreeMap::from(FACETS.map(|(name, _, values)| (name, values(entry)))),
        ranks: json!({
            "title": entry.writeup.title.replace('`', ""),
            "compiler": finding.compilers().join(", "),
            "language": finding.language().to_string(),
            "outcome": entry.mildness(),
            "verdict": entry.doubt(),
            "review": entry.state().to_string(),
            "runs": entry.failures,
            "drafted": entry.date(),
        }),
        details: texts.flat_map(|text| text.lines()).map(|line| line.trim().into()).collect(),
    }
}
