//! Rounds of candidates, each round one build.
//!
//! Every edit has a doubt: the chance that it cures the failure. A candidate takes edits until it is as
//! likely to pass as to fail. If it passes, the doubt of each rises, so they are next tried in smaller
//! groups; an edit that cures the failure alone is not tried again. The edits of all the candidates that
//! still fail are put together, and the next round builds on that while it tests it.

use std::collections::{HashMap, HashSet};

use offuzz_oracle::Outcome;

use super::edit_kind::{EditKind, StmtId};
use super::editable_case::{Edit, EditableCase};
use super::examiner::{Examiner, Layout, Symptom};
use super::passes::PASSES;
use super::size::size;
use super::slices::slices;
use super::{CheckedCase, Forbidden};

/// The most candidates in one build, and the size of them all. A build's fixed cost is that of some ten small
/// cases, and a few large ones cost as much.
const WIDTH: usize = 24;
const BULK: u64 = 500_000;
/// A candidate that dies costs those after it another start.
const DEATHS_IN_A_ROUND: f64 = 4.0;
/// The doubt of an edit that cured an earlier, larger case.
const ONCE_NEEDED: f64 = 0.95;

#[derive(Clone)]
struct Candidate {
    editable: EditableCase,
    checked: CheckedCase,
    size: u64,
    starts_defined: bool,
    /// What made it from the round's base, each with its doubt.
    edits: Vec<(Edit, f64)>,
}

pub(super) struct Search<'a, E> {
    examiner: &'a E,
    symptom: &'a Symptom,
    forbidden: &'a Forbidden<'a>,
    best: Candidate,
    doubts: HashMap<EditKind, f64>,
    /// The programs that did not fail.
    cured: HashSet<String>,
}

impl Candidate {
    fn survival(&self) -> f64 {
        self.edits.iter().map(|(_, doubt)| 1.0 - doubt).product()
    }

    /// All that the compiler gets.
    fn text(&self) -> String {
        let CheckedCase { case, language, .. } = &self.checked;
        format!("{:?}\n{}", case.flags(), case.tidied().program(*language, &[]))
    }

    fn as_base(&self) -> Candidate {
        Candidate { edits: Vec::new(), ..self.clone() }
    }
}

impl<'a, E: Examiner> Search<'a, E> {
    pub(super) fn new(
        examiner: &'a E,
        symptom: &'a Symptom,
        forbidden: &'a Forbidden<'a>,
        checked: CheckedCase,
    ) -> Self {
        let best = Candidate {
            editable: EditableCase::new(checked.case.clone(), checked.language),
            size: checked.size(),
            starts_defined: checked.starts_defined(),
            checked,
            edits: Vec::new(),
        };
        Search { examiner, symptom, forbidden, best, doubts: HashMap::new(), cured: HashSet::new() }
    }

    /// The smallest case seen to fail so far. [`Self::run`] may be dropped at any point.
    pub(super) fn best(&self) -> &CheckedCase {
        &self.best.checked
    }

    pub(super) async fn run(&mut self) {
        self.open().await;
        loop {
            let before = self.best.size;
            self.descend().await;
            if self.best.size == before {
                return;
            }
            self.doubts.values_mut().for_each(|doubt| *doubt = doubt.min(ONCE_NEEDED));
        }
    }

    async fn open(&mut self) {
        let observations = &self.best.checked.expectation.observations;
        let wrong = self.symptom.failure.wrong_observation().and_then(|index| observations.get(index));
        let mut candidates = Vec::new();
        for edits in slices(&self.best.editable, wrong.map(|seen| StmtId(seen.statement))) {
            let stepwise = || self.chain(&self.best, edits.iter().map(|edit| (edit.clone(), 0.0))).pop();
            candidates.extend(self.after(&self.best, &edits).or_else(stepwise));
        }
        self.take_smallest(candidates).await;
    }

    /// The smallest of the candidates that still fails becomes the best.
    async fn take_smallest(&mut self, mut candidates: Vec<Candidate>) {
        candidates.sort_by_key(|candidate| candidate.size);
        candidates.dedup_by(|left, right| left.checked == right.checked);
        let mut rest = &candidates[..];
        while !rest.is_empty() {
            let fit = (1..rest.len()).find(|&count| self.symptom.is_dear() || self.is_full(&rest[..count]));
            let some;
            (some, rest) = rest.split_at(fit.unwrap_or(rest.len()));
            if let Some(index) = self.examine(some).await.iter().position(|&fails| fails) {
                self.best = some[index].as_base();
                return;
            }
        }
    }

    async fn descend(&mut self) {
        let (mut harmless, mut barren_rounds) = (Vec::new(), 0);
        loop {
            let chain = self.chain(&self.best, harmless.drain(..));
            let base = chain.last().unwrap_or(&self.best).as_base();
            let mut candidates = self.plan(&base, barren_rounds);
            candidates.extend(chain.last().map(Candidate::as_base));
            if candidates.is_empty() {
                return;
            }
            let fails = self.examine(&candidates).await;
            let (mut failing, cured): (Vec<_>, Vec<_>) =
                candidates.into_iter().zip(fails).partition(|each| each.1);
            if failing.is_empty() && !chain.is_empty() {
                // The edits do not all go together, so this round says nothing of those on top of them.
                let every = chain.len().div_ceil(WIDTH);
                self.take_smallest(chain.into_iter().step_by(every).collect()).await;
                continue;
            }
            cured.iter().for_each(|(candidate, _)| self.blame(candidate));
            failing.sort_by_key(|(candidate, _)| candidate.size);
            barren_rounds = if failing.is_empty() { barren_rounds + 1 } else { 0 };
            let mut failing = failing.into_iter().map(|(candidate, _)| candidate);
            if let Some(smallest) = failing.next() {
                self.best = smallest.as_base();
            }
            harmless.extend(failing.flat_map(|candidate| candidate.edits));
        }
    }

    async fn examine(&mut self, candidates: &[Candidate]) -> Vec<bool> {
        let tidy: Vec<_> = candidates.iter().map(|candidate| candidate.checked.tidied()).collect();
        let answers = self.symptom.shown_by(self.examiner, &tidy.iter().collect::<Vec<_>>()).await;
        let fails: Vec<_> = answers.into_iter().map(|answer| answer == Some(true)).collect();
        self.cured.extend(candidates.iter().zip(&fails).filter(|each| !each.1).map(|each| each.0.text()));
        fails
    }

    /// Whether one build has no room for another candidate.
    fn is_full(&self, candidates: &[Candidate]) -> bool {
        let most = if self.symptom.layout == Layout::Batch { WIDTH } else { 1 };
        candidates.len() >= most || candidates.iter().map(|candidate| candidate.size).sum::<u64>() >= BULK
    }

    /// Bayes' rule, given that one of the candidate's edits cures the failure.
    fn blame(&mut self, cured: &Candidate) {
        for (edit, doubt) in &cured.edits {
            let doubt = if cured.edits.len() == 1 { 1.0 } else { doubt / (1.0 - cured.survival()) };
            self.doubts.insert(edit.kind.clone(), doubt);
        }
    }

    fn plan(&mut self, base: &Candidate, barren_rounds: i32) -> Vec<Candidate> {
        let mut seen = HashSet::new();
        let mut pool: Vec<(Edit, f64)> = Vec::new();
        for pass in PASSES {
            for edit in (pass.edits)(&base.editable).into_iter().filter(|edit| seen.insert(edit.kind.clone()))
            {
                let doubt = self.doubts.get(&edit.kind).copied().unwrap_or(pass.doubt);
                pool.extend((doubt < 1.0).then_some((edit, doubt)));
            }
        }
        pool.sort_by_key(|(_, doubt)| *doubt >= ONCE_NEEDED);

        // How many candidates may be expected to fail. One that spoils the build takes two more builds to trace.
        let mut allowance = match self.symptom.failure.outcome {
            _ if self.symptom.is_dear() => 0.5,
            Outcome::Crash | Outcome::RunError => DEATHS_IN_A_ROUND * 2_f64.powi(barren_rounds),
            _ => f64::INFINITY,
        };
        let (mut candidates, mut texts) = (Vec::new(), HashSet::new());
        while !pool.is_empty() && !self.is_full(&candidates) {
            let candidate = self.group(base, &mut pool);
            if candidate.edits.is_empty() {
                continue;
            }
            let text = candidate.text();
            if self.cured.contains(&text) {
                self.blame(&candidate);
                pool.extend(
                    candidate
                        .edits
                        .iter()
                        .map(|(edit, _)| (edit.clone(), self.doubts[&edit.kind]))
                        .filter(|each| each.1 < 1.0),
                );
            } else if texts.insert(text) {
                allowance -= candidate.survival();
                if allowance < 0.0 && !candidates.is_empty() {
                    break;
                }
                candidates.push(candidate);
            }
        }
        candidates
    }

    /// Takes edits from the front of the pool. One that another of the group has made idle stays there.
    fn group(&self, base: &Candidate, pool: &mut Vec<(Edit, f64)>) -> Candidate {
        let (mut group, mut index) = (base.clone(), 0);
        while let Some((edit, doubt)) = pool.get(index).cloned() {
            let is_first = group.edits.is_empty();
            if !is_first && group.survival() * (1.0 - doubt) < 0.45 {
                break;
            }
            if !is_first && shrunk(&group, std::slice::from_ref(&edit)).is_none() {
                index += 1;
                continue;
            }
            group = self.step(&group, edit, doubt).unwrap_or(group);
            pool.remove(index);
        }
        group
    }

    /// The case after each edit in turn, leaving out those that cannot be made.
    fn chain(&self, from: &Candidate, edits: impl Iterator<Item = (Edit, f64)>) -> Vec<Candidate> {
        let mut chain: Vec<Candidate> = Vec::new();
        for (edit, doubt) in edits {
            chain.extend(self.step(chain.last().unwrap_or(from), edit, doubt));
        }
        chain
    }

    fn step(&self, from: &Candidate, edit: Edit, doubt: f64) -> Option<Candidate> {
        let mut next = self.after(from, std::slice::from_ref(&edit))?;
        next.edits = from.edits.iter().cloned().chain([(edit, doubt)]).collect();
        Some(next)
    }

    /// The case after all the edits, if it is smaller, legal and allowed.
    fn after(&self, from: &Candidate, edits: &[Edit]) -> Option<Candidate> {
        let mut editable = shrunk(from, edits)?;
        let version = editable.case.version;
        (version == from.checked.case.version || self.examiner.takes(version)).then_some(())?;
        let checked = editable.settle()?;
        let size = checked.size();
        (size < from.size && checked.holds_wherever(&from.checked) && !(self.forbidden)(&checked.case))
            .then_some(())?;
        let starts_defined = checked.starts_defined();
        (starts_defined || !from.starts_defined).then_some(Candidate {
            editable,
            checked,
            size,
            starts_defined,
            edits: Vec::new(),
        })
    }
}

/// The cheap half of [`Search::after`]: it interprets nothing.
fn shrunk(from: &Candidate, edits: &[Edit]) -> Option<EditableCase> {
    from.editable.edited(edits).filter(|editable| size(&editable.closed(), editable.language) < from.size)
}
