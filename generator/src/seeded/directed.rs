//! Directed generation: grows the case that holds most of a wanted pattern.
//!
//! Growing a tree is cheap and interpreting it is not, so each round grows many and finishes only the best.

use offuzz_grammar::pattern::{Fact, ItemShape, Outline};
use offuzz_grammar::{Atom, AtomSet, Case, ClauseKind, DIRECTIVES, Form, Leaf, Pattern, Scalar, Version};
use offuzz_oracle::Expectation;

use super::Bytes;
use crate::builder::Builder;
use crate::config::{self, Percent};
use crate::constraints::Task;
use crate::dice::Dice;
use crate::features::Features;
use crate::growing::affects_result;
use crate::mutation::{Operand, VARIED_FACTS};
use crate::patterns::holds;
use crate::repair::repair;
use crate::rewrites::{REWRITES, comes_by_rewrite};

const TREES_IN_ROUND: usize = 24;
/// After so many rounds, a part of a source's pattern will do.
const ROUNDS_AT_NESTS: u32 = 2;
/// The same for listed atoms, which are few, and are each meant.
pub(super) const ROUNDS_AT_LIST: u32 = 12;
pub(super) const ROUNDS_AT_EFFECT: u32 = 4;
/// When none has given a case with any of the pattern.
const ROUNDS: u32 = 40;
/// More atoms than this crowd each other out, so each case takes another subset.
const MOST_ATOMS: usize = 18;
/// How many of the features that a source does not use are left out. With all gone no other defect hides the
/// source's; with some left its neighbours show.
const FOCUS: &[(Percent, u32)] = &[(100, 2), (85, 2), (50, 1)];
const KERNELS: i64 = 2;
/// Each change to an operand costs a score, and perhaps a run of the interpreter.
const TRIES_AT_OPERANDS: usize = 32;

struct Search<'a> {
    task: &'a Task<'a>,
    version: Version,
    pattern: Pattern,
    wanted: Vec<Atom>,
    /// Those, and the atoms that lead to the pattern's operands.
    favoured: Vec<Atom>,
    /// What a tree can hold of the pattern before it is rewritten.
    grown: Pattern,
}

/// An interpreted and rewritten case.
struct Finished {
    case: Case,
    expectation: Expectation,
    score: usize,
    /// Whether its wanted clauses affect the result.
    affects_result: bool,
}

impl Finished {
    fn beats(&self, other: &Finished) -> bool {
        (self.score, self.affects_result) > (other.score, other.affects_result)
    }
}

/// A case with as much of the pattern as a bounded search finds, and the rounds that it took.
pub(super) fn grow(task: &Task, mut pattern: Pattern, bytes: &mut Bytes) -> Option<(Case, Expectation, u32)> {
    let (language, mut dice) = (pattern.language, bytes.dice());
    thin(&mut pattern, &mut dice);
    let mut wanted = task.required.to_vec();
    wanted.extend(pattern.atoms().into_iter().filter(|atom| !task.required.contains(atom)));
    let oldest = wanted.iter().map(|atom| atom.since()).max()?;
    let drawn = dice.weighted(config::VERSIONS)?.min(task.newest).max(oldest);
    let version = if wanted.iter().all(|atom| atom.exists_at(drawn, language)) { drawn } else { oldest };
    wanted.retain(|atom| atom.exists_at(version, language));
    let mut grown = pattern.clone();
    grown.retain_atoms(|atom| !comes_by_rewrite(atom));
    grown.retain_facts(|fact| fact == Fact::Real || fact.atom().is_some() || !VARIED_FACTS.contains(&fact));
    // The productions take an array for any data-sharing clause where they would take one for `private`.
    let reductions = [ClauseKind::Reduction, ClauseKind::InReduction, ClauseKind::TaskReduction];
    let reduces_array = |item: &ItemShape| {
        asks_for(item, Fact::Rank(1)) && reductions.iter().any(|&kind| asks_for(item, Fact::clause(kind)))
    };
    let hint = items(&pattern).any(reduces_array).then_some(Form::PrivateArray.into());
    let favoured = wanted.iter().copied().chain(hint).collect();
    let search = Search { task, version, pattern, wanted, favoured, grown };

    let is_list = search.pattern.sites.is_empty();
    let focus = if is_list { 0 } else { dice.weighted(FOCUS)? };
    let left_out = search.left_out(focus, &mut dice);
    let patience = if is_list && search.wanted.len() <= 2 { ROUNDS_AT_LIST } else { ROUNDS_AT_NESTS };
    let mut best: Option<Finished> = None;
    for round in 1..=ROUNDS.min(task.constraints.attempts) {
        // What was left out may be just what the pattern needs.
        let (focus, left_out) =
            if round % 2 == 1 { (focus, &left_out) } else { (0, &task.constraints.excluded) };
        let demands_effect = patience == ROUNDS_AT_LIST && round <= ROUNDS_AT_EFFECT;
        let finished = search
            .best_tree(left_out, focus, bytes)
            .and_then(|builder| search.finish(builder, demands_effect));
        if let Some(new) = finished.filter(|new| best.as_ref().is_none_or(|old| new.beats(old))) {
            best = Some(new);
        }
        let is_enough = |&Finished { score, affects_result, .. }: &Finished| {
            round >= patience.min(task.constraints.attempts)
                || score == search.pattern.full_score() && (affects_result || !demands_effect)
        };
        if let Some(Finished { case, expectation, .. }) = best.take_if(|best| is_enough(best)) {
            return Some((case, expectation, round));
        }
    }
    None
}

fn items(pattern: &Pattern) -> impl Iterator<Item = &ItemShape> {
    pattern.all_sites().into_iter().flat_map(|site| &site.items)
}

fn asks_for(item: &ItemShape, fact: Fact) -> bool {
    item.facts().any(|other| other == fact)
}

fn thin(pattern: &mut Pattern, dice: &mut Dice) {
    let mut atoms = Vec::from_iter(pattern.atoms());
    dice.shuffle(&mut atoms);
    // Directives hold the rest up, and a clause is asked for by any of its parts.
    atoms.sort_by_key(|atom| match atom {
        Atom::Directive(..) => 0,
        _ if pattern.anywhere.contains(atom) => 0,
        _ if atom.is_plain_map() => 2,
        _ => 1,
    });
    atoms.truncate(MOST_ATOMS);
    pattern.retain_atoms(|atom| atoms.contains(&atom));
}

impl Search<'_> {
    /// The request's exclusions, and this share of the features that do not lead to the pattern.
    fn left_out(&self, focus: Percent, dice: &mut Dice) -> AtomSet {
        let excluded = &self.task.constraints.excluded;
        let features = Features::draw(
            dice,
            &self.wanted,
            excluded,
            &self.task.constraints.steering,
            self.pattern.language,
            self.version,
        );
        let leaves = |atom| if let Atom::Directive(index, _) = atom { DIRECTIVES[index] } else { &[] };
        let has_kernel = self.wanted.iter().any(|&atom| leaves(atom).contains(&Leaf::Target));
        let is_spare = |&atom: &Atom| match leaves(atom) {
            _ if self.favoured.contains(&atom) => false,
            // Every case maps and measures, and without updates the copies drift apart.
            _ if atom.is_plain_map() => false,
            [Leaf::Target | Leaf::Update] => false,
            [Leaf::Target, ..] if !has_kernel => false,
            // The source has said which directives carry its clauses.
            [Leaf::Target | Leaf::Teams | Leaf::Parallel, ..] if has_kernel => true,
            [first, ..] if has_kernel && first.takes_loop() => true,
            _ => !features.favours(atom),
        };
        Atom::all().filter(is_spare).filter(|_| dice.chance(focus)).chain(excluded.iter().copied()).collect()
    }

    fn best_tree<'b>(
        &'b self,
        left_out: &'b AtomSet,
        focus: Percent,
        bytes: &'b mut Bytes,
    ) -> Option<Builder<'b>> {
        let (language, full_score) = (self.pattern.language, self.grown.full_score());
        let mut best: Option<([usize; 2], Builder)> = None;
        for mut dice in bytes.many_dice().take(TREES_IN_ROUND) {
            let features = Features::draw(
                &mut dice,
                &self.favoured,
                left_out,
                &self.task.constraints.steering,
                language,
                self.version,
            );
            let mut builder = Builder::new(dice, features, language, self.version);
            if focus > 0 {
                builder.style.variety = builder.style.variety * (100 - focus) / 100;
                (builder.style.is_sprawling, builder.kernels_left) = (false, KERNELS);
            }
            if items(&self.grown).any(|item| asks_for(item, Fact::Real)) {
                builder.style.elements.extend([Scalar::F32, Scalar::F64, Scalar::F64]);
            }
            builder.build();
            let outline = Outline::of(&builder.case, language);
            let held = outline.atoms();
            let may_serve = |&atom: &Atom| held.contains(&atom) || comes_by_rewrite(atom);
            if !builder.measured
                || !self.task.constraints.admits(held)
                || !self.task.required.iter().all(may_serve)
            {
                continue;
            }
            let score = [&self.grown, &self.pattern].map(|pattern| pattern.score(&outline));
            if best.as_ref().is_none_or(|(old, _)| score > *old) {
                best = Some((score, builder));
            }
            if score[0] == full_score {
                break;
            }
        }
        best.map(|(_, builder)| builder)
    }

    fn finish(&self, builder: Builder, demands_effect: bool) -> Option<Finished> {
        let (language, mut rewriter) = (self.pattern.language, builder.into_rewriter());
        let mut expectation =
            repair(&mut rewriter.case, language).ok().filter(|new| new.measures_device(&rewriter.case))?;
        let has = |case: &Case, _: &Expectation, atom: Atom| case.atoms(language).contains(&atom);
        expectation = rewriter.rewrite(REWRITES, expectation, &has, self.task.constraints);
        // One rewrite seldom brings two atoms at once, so those still missing get a turn each.
        rewriter.style.variety = 0;
        for &missing in self.wanted.iter().filter(|&&atom| self.wanted.len() > 1 && comes_by_rewrite(atom)) {
            let is_served = |case: &Case, new: &Expectation, atom| atom != missing || has(case, new, atom);
            expectation = rewriter.rewrite(REWRITES, expectation, &is_served, self.task.constraints);
        }
        let expectation = fit_operands(self.task, &self.pattern, &mut rewriter.case, expectation);
        let (case, outline) = (&rewriter.case, Outline::of(&rewriter.case, language));
        let score = self.pattern.score(&outline);
        let affects_result = demands_effect
            && score == self.pattern.full_score()
            && self.wanted.iter().all(|&atom| affects_result(case, language, &expectation, atom));
        (score > 0
            && holds(outline.atoms(), self.task.required)
            && self.task.constraints.admits_case(case, language))
        .then_some(Finished { case: rewriter.case, expectation, score, affects_result })
    }
}

/// Changes the case's operands to fit the pattern's, one fact at a time, where that raises its score.
pub(super) fn fit_operands(
    task: &Task,
    pattern: &Pattern,
    case: &mut Case,
    mut expectation: Expectation,
) -> Expectation {
    let language = pattern.language;
    let score = |case: &Case| pattern.score(&Outline::of(case, language));
    let mut changes = Vec::new();
    for (index, operand) in Operand::all_in(case).iter().enumerate() {
        let listed = operand.clause.map_or(Fact::Stored, Fact::clause);
        for item in items(pattern).filter(|item| asks_for(item, listed)) {
            let lacking = Vec::from_iter(item.facts().filter(|fact| !operand.facts.contains(fact)));
            // A map is the most common clause and the least telling.
            let rank = (operand.clause.map(ClauseKind::core) == Some(ClauseKind::Map), lacking.len());
            let varied = (0..VARIED_FACTS.len()).filter(|&nth| lacking.contains(&VARIED_FACTS[nth]));
            changes.extend(varied.map(|nth| (rank, index, nth)));
        }
    }
    changes.sort();
    changes.dedup();
    let mut best = score(case);
    for (_, index, nth) in changes.into_iter().take(TRIES_AT_OPERANDS) {
        let (mut new, operands) = (case.clone(), Operand::all_in(case));
        if operands
            .get(index)
            .and_then(|operand| operand.give(&mut new, language, VARIED_FACTS[nth]))
            .is_some()
            && score(&new) > best
            && let Some(accepted) = task.accept_fitted(&mut new, language, &expectation)
        {
            (best, expectation, *case) = (score(&new), accepted, new);
        }
    }
    expectation
}
