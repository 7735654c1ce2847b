//! Reduces a failing case on its tree. Every candidate is interpreted again, so it is legal and has an
//! expected result of its own.

mod checked_case;
pub(crate) mod edit_kind;
pub(crate) mod editable_case;
mod examiner;
mod other_cases;
pub(crate) mod passes;
mod probe;
mod repeats;
mod search;
pub(crate) mod size;
mod slices;

use std::time::Duration;

use offuzz_grammar::{Case, Housing};
use offuzz_oracle::{Failure, Outcome, Stage};
use tokio::time::{Instant, timeout_at};

pub use checked_case::CheckedCase;
pub use examiner::{Examiner, Layout, Symptom};
use search::Search;

/// The runs that show whether a failure is steady, and then whether it shows at all.
const FIRST_RUNS: [u32; 2] = [4, 40];
/// A candidate that fails as often as the original gets enough runs to fail about this many times.
const EXPECTED_FAILURES: u32 = 6;

/// Whether a candidate must not be used: it holds a known trigger that the original does not, say.
pub type Forbidden<'a> = dyn Fn(&Case) -> bool + Sync + 'a;

/// A failing case, as it was found.
pub struct Reduction<'a> {
    pub original: CheckedCase,
    pub failure: Failure,
    /// The cases before and after it in its batch. They are used only if it does not fail alone.
    pub before: Vec<CheckedCase>,
    pub after: Vec<CheckedCase>,
    pub forbidden: &'a Forbidden<'a>,
    /// For the search. The few builds that first bring the failure out and last confirm it are always made.
    pub time: Duration,
}

#[derive(Clone, Debug)]
pub struct Reduced {
    /// The case for a finding. It measures `ran_on_host` unless that hides the failure.
    pub checked: CheckedCase,
    /// The same without a host flag that was added: all that the failure needs, to learn a trigger from.
    pub core: CheckedCase,
    /// The failure as `checked` shows it, and the layout that the search used.
    pub symptom: Symptom,
    /// Where a program of its own must have the case's body. `None` if it fails only among other cases.
    pub housing: Option<Housing>,
    /// Whether the search came to its end within the time limit.
    pub complete: bool,
}

impl Reduction<'_> {
    /// `None` if the failure does not show again.
    pub async fn run(self, examiner: &impl Examiner) -> Option<Reduced> {
        let deadline = Instant::now() + self.time;
        let mut symptom = self.bring_out(examiner).await?;
        let mut start = self.original.clone();
        if let Ok(Some(fused)) = timeout_at(deadline, self.shrink_batch(examiner, &mut symptom)).await {
            (start, symptom.layout) = (fused, Layout::Batch);
        }
        // A compiler may carry state from one procedure to the next, so that a candidate fails only through the
        // others of its build. The second search gives each a build of its own.
        let apart = (symptom.layout == Layout::Batch).then(|| Symptom {
            layout: Layout::Between { before: vec![], after: vec![] },
            ..symptom.clone()
        });
        for symptom in [&symptom].into_iter().chain(&apart) {
            let mut search = Search::new(examiner, symptom, self.forbidden, start.clone());
            let complete = timeout_at(deadline, search.run()).await.is_ok();
            let best = search.best().tidied();
            let mut symptom = symptom.clone();
            let others = Box::pin(other_cases::reduce(examiner, &mut symptom, &best, self.forbidden));
            let complete = timeout_at(deadline, others).await == Ok(true) && complete;
            if let Some(reduced) = self.confirm(examiner, &symptom, best, complete).await {
                return Some(reduced);
            }
        }
        // The best failed only by a rare chance.
        let housing = housing(&symptom.layout);
        Some(Reduced { checked: start.clone(), core: start, symptom, housing, complete: false })
    }

    /// Finds the cheapest layout in which the failure shows, and the runs that it takes.
    async fn bring_out(&self, examiner: &impl Examiner) -> Option<Symptom> {
        let in_batch = Layout::Between { before: self.before.clone(), after: self.after.clone() };
        let has_other_cases = !self.before.is_empty() || !self.after.is_empty();
        let layouts: Vec<_> = [Layout::Batch, Layout::Standalone]
            .into_iter()
            .chain(has_other_cases.then_some(in_batch))
            .collect();
        for &runs in self.first_runs() {
            for layout in &layouts {
                let symptom = Symptom {
                    failure: self.failure.clone(),
                    layout: layout.clone(),
                    runs,
                    in_flag: self.original.has_wrong_flag(&self.failure),
                    clauses: None,
                };
                if let Some((failure, rate)) = symptom.measure(examiner, &self.original).await {
                    let for_flaky = (EXPECTED_FAILURES * runs).div_ceil(rate.failed).min(2 * FIRST_RUNS[1]);
                    // A run that dies costs the rest of its batch another start.
                    let is_cheap = failure.outcome == Outcome::WrongAnswer && !examiner.has_dear_runs();
                    let for_steady = if is_cheap { 2 } else { 1 };
                    let runs = if rate.is_steady() { runs.min(for_steady) } else { for_flaky };
                    let clauses = self.original.clauses_behind(&failure);
                    return Some(Symptom { failure, runs, clauses, ..symptom });
                }
            }
        }
        None
    }

    /// A build is not repeated, and nor is a run that uses up its time limit.
    fn first_runs(&self) -> &'static [u32] {
        if self.failure.stage != Stage::Run || self.failure.outcome == Outcome::Timeout {
            &[1]
        } else {
            &FIRST_RUNS
        }
    }

    /// Drops what the failure does not need of the rest of the batch. Returns one case that does the work of all that
    /// are left, if that fails too.
    async fn shrink_batch(&self, examiner: &impl Examiner, symptom: &mut Symptom) -> Option<CheckedCase> {
        let mut length = self.before.len().max(self.after.len());
        while length > 0 {
            for side in [1, 0] {
                let mut start = 0;
                loop {
                    let mut fewer = symptom.clone();
                    let Layout::Between { before, after } = &mut fewer.layout else { return None };
                    let cases = if side == 0 { before } else { after };
                    if start >= cases.len() {
                        break;
                    }
                    cases.drain(start..cases.len().min(start + length));
                    if fewer.shown_by(examiner, &[&self.original]).await == [Some(true)] {
                        *symptom = fewer;
                    } else {
                        start += length;
                    }
                }
            }
            length /= 2;
        }
        let Layout::Between { before, after } = &symptom.layout else { return None };
        let cases = before.iter().chain([&self.original]).chain(after).map(|member| &member.case);
        let fused = CheckedCase::fused(cases, self.original.language)?;
        let alone = Symptom { layout: Layout::Batch, clauses: None, ..symptom.clone() };
        let (failure, _) =
            alone.measure(examiner, &fused).await.filter(|_| !(self.forbidden)(&fused.case))?;
        (symptom.clauses, symptom.failure) = (fused.clauses_behind(&failure), failure);
        Some(fused)
    }

    /// Sees the result fail in a program of its own, with a host flag if the failure allows one.
    async fn confirm(
        &self,
        examiner: &impl Examiner,
        symptom: &Symptom,
        core: CheckedCase,
        complete: bool,
    ) -> Option<Reduced> {
        let mut forms = probe::measuring(&core);
        forms.retain(|form| !(self.forbidden)(&form.case));
        forms.push(core.clone());
        let mut layouts = vec![Layout::Standalone, symptom.layout.clone()];
        layouts.dedup();
        for layout in layouts {
            let last = Symptom { layout, ..symptom.clone() };
            for form in &forms {
                if let Some((failure, _)) = last.measure(examiner, form).await {
                    let checked = oldest(examiner, &last, form).await;
                    let symptom = Symptom { failure, ..symptom.clone() };
                    return Some(Reduced {
                        checked,
                        core,
                        symptom,
                        housing: housing(&last.layout),
                        complete,
                    });
                }
            }
        }
        None
    }
}

/// The same in the oldest version in which it is legal and still fails, so that older compilers can be tried.
async fn oldest(examiner: &impl Examiner, symptom: &Symptom, checked: &CheckedCase) -> CheckedCase {
    let is_alone = housing(&symptom.layout).is_some() && symptom.failure.outcome != Outcome::Timeout;
    let older =
        checked.in_older_versions().into_iter().filter(|it| is_alone && examiner.takes(it.case.version));
    for older in older {
        let failure = symptom.measure(examiner, &older).await;
        if failure.is_some_and(|(failure, _)| {
            failure.key == symptom.failure.key || failure.outcome == Outcome::WrongAnswer
        }) {
            return older;
        }
    }
    checked.clone()
}

fn housing(layout: &Layout) -> Option<Housing> {
    match layout {
        Layout::Batch => Some(Housing::Procedure),
        Layout::Standalone => Some(Housing::Main),
        Layout::Between { before, after } => {
            (before.is_empty() && after.is_empty()).then_some(Housing::Procedure)
        }
    }
}
