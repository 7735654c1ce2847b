//! Findings and throughput over time, and each variant's figures.

use anyhow::Result;
use askama::Template;
use offuzz_oracle::Category;
use strum::VariantArray;

use crate::figure::Figure;
use crate::plot::Plot;
use crate::{CATEGORY_HEADS, Entry, Frame, Report};
use offuzz_campaign::store::{Exercised, Figures, Moment, Tally};
use offuzz_campaign::text::grouped;
use offuzz_campaign::{Counts, VariantOverview, outcomes_text};

/// Throughput is averaged over a stretch, since cases finish a batch at a time.
const STRETCHES: f64 = 60.0;
const SHORTEST_STRETCH: f64 = 30.0;

#[derive(Template)]
#[template(path = "progress.html")]
struct Progress<'a> {
    frame: Frame<'a>,
    plots: [Plot; 3],
    /// Findings of which the log does not say when they were drafted.
    undated: usize,
    heads: Vec<&'static str>,
    variants: Vec<Row>,
    /// Those of all variants together.
    totals: Vec<Figure>,
    tally: &'a Tally,
}

struct Row {
    overview: VariantOverview,
    defects: Plot,
    /// One for each of the page's `heads`.
    numbers: Vec<Figure>,
    name: String,
}

impl Report {
    pub(crate) fn progress(&self, tally: &Tally) -> Result<String> {
        let overviews = VariantOverview::of_each(tally, self.entries.iter().map(Entry::finding));
        let (exercised, by_variant) = tally.coverage.exercised();
        let variants = overviews.into_iter().zip(by_variant).map(|(overview, exercised)| {
            let name = overview.identity.name();
            let points = steps(overview.defect_seconds.clone(), overview.counts.each()[0] as usize, tally);
            let numbers = numbers(&overview.figures, overview.counts, &exercised, Some(&name));
            Row { numbers, defects: Plot::new("Defects", &points), name, overview }
        });
        let totals = numbers(&tally.total, self.counts(), &exercised, None);
        let plots = [
            Plot::new("Defects", &self.count_over_time(Category::Defect, tally)),
            Plot::new("Missing features", &self.count_over_time(Category::MissingFeature, tally)),
            Plot::new("Runs an hour", &throughput(&tally.calendar.timeline())),
        ];
        let undated = self.entries.iter().filter(|entry| entry.drafted.is_none()).count();
        let heads = [&["Runs", "Failed"][..], &CATEGORY_HEADS, &["Atoms", "Atom pairs"]].concat();
        Ok(Progress {
            frame: self.frame("Progress"),
            plots,
            undated,
            heads,
            variants: variants.collect(),
            totals,
            tally,
        }
        .render()?)
    }

    fn count_over_time(&self, category: Category, tally: &Tally) -> Vec<(f64, f64)> {
        let entries: Vec<&Entry> = self.entries.iter().filter(|entry| entry.category() == category).collect();
        steps(
            entries.iter().filter_map(|entry| Some(entry.drafted.as_ref()?.seconds)).collect(),
            entries.len(),
            tally,
        )
    }
}

/// One row of the table of variants.
fn numbers(figures: &Figures, counts: Counts, exercised: &Exercised, variant: Option<&str>) -> Vec<Figure> {
    let findings = Category::VARIANTS.iter().zip(counts.each()).map(|(category, count)| match variant {
        Some(variant) => Figure::of_findings(count, &[("category", category), ("variant", &variant)]),
        None => Figure::of_findings(count, &[("category", category)]),
    });
    let atoms = [exercised.atoms, exercised.atom_pairs].map(|count| Figure::plain(count as u64));
    [figures.runs, figures.failed()].map(Figure::plain).into_iter().chain(findings).chain(atoms).collect()
}

/// Rises by one at each of the times, up to `total`.
fn steps(mut times: Vec<f64>, total: usize, tally: &Tally) -> Vec<(f64, f64)> {
    times.sort_by(f64::total_cmp);
    let undated = total - times.len();
    let steps = times.iter().zip(undated..).flat_map(|(&time, count)| [(time, count), (time, count + 1)]);
    let points = [(0.0, undated)].into_iter().chain(steps).chain([(tally.seconds, total)]);
    points.map(|(time, count)| (time, count as f64)).collect()
}

/// Level over each stretch. The last takes in a rest that is too short for one of its own.
fn throughput(timeline: &[Moment]) -> Vec<(f64, f64)> {
    let Some(&last) = timeline.last() else { return Vec::new() };
    let stretch = (last.seconds / STRETCHES).max(SHORTEST_STRETCH);
    let mut ends = vec![Moment::default()];
    for &moment in timeline.iter().filter(|moment| moment.seconds + stretch <= last.seconds) {
        if moment.seconds >= ends[ends.len() - 1].seconds + stretch {
            ends.push(moment);
        }
    }
    ends.push(last);
    let level = |pair: &[Moment]| {
        let rate =
            (pair[1].runs - pair[0].runs) as f64 * 3600.0 / (pair[1].seconds - pair[0].seconds).max(1.0);
        [(pair[0].seconds, rate), (pair[1].seconds, rate)]
    };
    ends.windows(2).flat_map(level).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn throughput_is_averaged_over_stretches() {
        let timeline = [(10.0, 0), (30.0, 30), (40.0, 30), (70.0, 40), (90.0, 60)];
        let plotted = throughput(&timeline.map(|(seconds, runs)| Moment { seconds, runs }));
        assert_eq!(plotted, [(0.0, 3600.0), (30.0, 3600.0), (30.0, 1800.0), (90.0, 1800.0)]);
    }
}
