//! Each variant's activity and new defects, as the live display, `status` and the report show them.

use offuzz_oracle::Category;
use offuzz_triage::Finding;
use serde::Serialize;

use crate::Counts;
use crate::store::{AvoidedPattern, Figures, Identity, Tally, VariantState};
use crate::text::{duration, joined};

/// New defects are counted for so many equal stretches of the campaign's time.
const STRETCHES: usize = 5;

#[derive(Serialize)]
pub struct VariantOverview {
    #[serde(flatten)]
    pub identity: Identity,
    #[serde(flatten)]
    pub figures: Figures,
    /// Of the campaign's findings that show on it.
    #[serde(flatten)]
    pub counts: Counts,
    /// When each of those defects was drafted, in the campaign's time and in order.
    pub defect_seconds: Vec<f64>,
    pub seconds_since_last_defect: Option<f64>,
    /// `None` if no log says.
    pub activity: Option<String>,
    /// When that was logged, in RFC 3339.
    pub activity_time: Option<String>,
    pub avoided: Vec<AvoidedPattern>,
    #[serde(skip)]
    campaign_seconds: f64,
}

impl VariantOverview {
    /// In the order of the tally's variants.
    pub fn of_each<'a>(tally: &Tally, findings: impl Iterator<Item = &'a Finding>) -> Vec<VariantOverview> {
        let findings = Vec::from_iter(findings);
        let overview = |((identity, figures), state): (&(Identity, Figures), &VariantState)| {
            let shown = findings.iter().filter(|finding| {
                finding.is_shown_by(&identity.toolchain, identity.language, identity.model)
            });
            let defects = shown.clone().filter(|finding| finding.verdict.category() == Category::Defect);
            let mut defect_seconds: Vec<f64> =
                defects.filter_map(|finding| Some(tally.drafted.get(&finding.signature)?.seconds)).collect();
            defect_seconds.sort_by(f64::total_cmp);
            VariantOverview {
                identity: identity.clone(),
                figures: figures.clone(),
                counts: shown.map(|finding| finding.verdict).collect(),
                seconds_since_last_defect: defect_seconds.last().map(|last| (tally.seconds - last).round()),
                defect_seconds,
                activity: state.activity.value.clone(),
                activity_time: state.activity.value.as_ref().map(|_| state.activity.time()),
                avoided: state.avoided.value.clone(),
                campaign_seconds: tally.seconds,
            }
        };
        tally.variants.iter().zip(&tally.states).map(overview).collect()
    }

    pub fn activity_text(&self) -> &str {
        self.activity.as_deref().unwrap_or("not recorded")
    }

    /// `9 4 2 0 1`: the new defects in each fifth of the campaign's time.
    pub fn defects_over_time(&self) -> String {
        let mut counts = [0; STRETCHES];
        for seconds in &self.defect_seconds {
            counts[((seconds / self.campaign_seconds * STRETCHES as f64) as usize).min(STRETCHES - 1)] += 1;
        }
        joined(counts, " ")
    }

    pub fn last_defect_text(&self) -> String {
        self.seconds_since_last_defect.map_or("none".into(), |seconds| duration(seconds) + " ago")
    }

    /// `12 known, 3 provisional`.
    pub fn avoided_text(&self) -> String {
        let triggers = self.avoided.iter().filter(|pattern| pattern.finding.is_some()).count();
        match (triggers, self.avoided.len() - triggers) {
            (0, 0) => "nothing".into(),
            (triggers, provisional) => format!("{triggers} known, {provisional} provisional"),
        }
    }
}
