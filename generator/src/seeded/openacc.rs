//! Directed generation in OpenACC.
//!
//! Each candidate must hold a few atoms of the pattern, and favours the others. The directives of the best one are
//! then changed to stand as the pattern has them.

use offuzz_grammar::openacc::{AccKind, LAUNCH_SIZES};
use offuzz_grammar::pattern::{Outline, Site};
use offuzz_grammar::{Atom, Case, Clause, ClauseKind, Construct, DIRECTIVES, Expr, Pattern, Scalar};
use offuzz_oracle::Expectation;

use super::Bytes;
use super::directed::{ROUNDS_AT_EFFECT, ROUNDS_AT_LIST, fit_operands};
use crate::config;
use crate::constraints::{InLanguage, Task};
use crate::dice::Dice;

const CANDIDATES: usize = 3;
/// Of a source's atoms. Each attempt that fails demands one fewer.
const MOST_DEMANDED: usize = 4;
/// Each change to a directive that raises the score costs a run of the interpreter.
const TRIES_AT_DIRECTIVES: usize = 16;

/// A case with as much of the pattern as a bounded search finds, and the attempts that it took.
pub(super) fn grow(
    task: &Task,
    part: &InLanguage,
    pattern: &Pattern,
    bytes: &mut Bytes,
) -> Option<(Case, Expectation, u32)> {
    let (language, is_list) = (part.language, pattern.sites.is_empty());
    let mut atoms = Vec::from_iter(pattern.atoms().into_iter().filter(|it| !task.required.contains(it)));
    let mut constraints = task.constraints.clone();
    constraints.steering.favoured.extend(&atoms);

    let mut demanded = if is_list { atoms.len() } else { atoms.len().min(MOST_DEMANDED) };
    let (mut candidates, mut attempts) = (Vec::new(), 0);
    while attempts < constraints.attempts && candidates.len() < CANDIDATES {
        attempts += 1;
        let mut dice = bytes.dice();
        dice.shuffle(&mut atoms);
        // Directives hold the rest up, and every case has the plain data clauses.
        atoms.sort_by_key(|atom| (!is_list && !matches!(atom, Atom::Directive(..)), atom.is_plain_map()));
        let wanted = [task.required, &atoms[..demanded]].concat();
        let grown = constraints.grow_openacc(part, &wanted, is_list && attempts <= ROUNDS_AT_EFFECT, dice);
        let scored = (grown.filter(|(case, _)| constraints.admits_case(case, language)))
            .map(|(case, expectation)| (pattern.score(&Outline::of(&case, language)), case, expectation));
        match scored {
            Some((0, ..)) => {}
            Some(candidate) => candidates.push(candidate),
            None if !is_list => demanded = demanded.saturating_sub(1),
            None if attempts >= ROUNDS_AT_LIST && demanded > 1 => demanded -= 1,
            None => {}
        }
        if candidates.last().is_some_and(|&(score, ..)| is_list || score == pattern.full_score()) {
            break;
        }
    }
    let (_, mut case, expectation) = candidates.into_iter().max_by_key(|&(score, ..)| score)?;
    let expectation = fit_directives(task, pattern, &mut case, expectation, &mut bytes.dice());
    let expectation = fit_operands(task, pattern, &mut case, expectation);
    Some((case, expectation, attempts))
}

/// Changes one directive at a time, where that raises the case's score.
fn fit_directives(
    task: &Task,
    pattern: &Pattern,
    case: &mut Case,
    mut expectation: Expectation,
    dice: &mut Dice,
) -> Expectation {
    let language = pattern.language;
    let score = |case: &Case| pattern.score(&Outline::of(case, language));
    let (mut best, mut tries) = (score(case), TRIES_AT_DIRECTIVES);
    for site in pattern.all_sites() {
        for change in changes(site, dice) {
            let changed = |(number, construct): (usize, &Construct)| {
                let (construct, mut new) = (change.applied(case, site, construct)?, case.clone());
                new.edit_construct(number, |old| *old = construct);
                new.check(language).ok().map(|_| (score(&new), new))
            };
            let mut options = Vec::from_iter(case.constructs().filter_map(changed).filter(|it| it.0 > best));
            options.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
            for (_, mut new) in options.into_iter().take(tries.min(2)) {
                tries -= 1;
                if let Some(accepted) = task.accept_fitted(&mut new, language, &expectation) {
                    (best, expectation, *case) = (score(&new), accepted, new);
                    break;
                }
            }
        }
    }
    expectation
}

enum Change {
    /// The construct becomes the site's directive.
    Directive,
    /// The loop is divided by these clauses, in place of its own.
    Partition(Vec<Clause>),
    Add(Clause),
}

/// Those that need no variable.
fn changes(site: &Site, dice: &mut Dice) -> Vec<Change> {
    let (mut partition, mut added) = (Vec::new(), Vec::new());
    for atom in site.facts.iter().filter_map(|fact| fact.atom()) {
        let Some(ClauseKind::Acc(kind)) = atom.clause() else { continue };
        match (atom, LAUNCH_SIZES.iter().position(|&size| size == kind)) {
            (Atom::Clause(_), _) if kind.clause().is_partition() => partition.push(kind.clause()),
            (Atom::Clause(_), _) if matches!(kind, AccKind::Finalize | AccKind::IfPresent) => {
                added.push(kind.clause())
            }
            (Atom::Keyword(_, keyword), _) if kind == AccKind::Default => {
                added.push(kind.clause().with(keyword))
            }
            (Atom::Clause(_), Some(nth)) => {
                let size = dice.pick(config::ACC_SIZES[nth]);
                added.push(kind.clause().given(Expr::constant(Scalar::I32, size)));
            }
            _ => {}
        }
    }
    let partition = (!partition.is_empty()).then_some(Change::Partition(partition));
    [Change::Directive].into_iter().chain(partition).chain(added.into_iter().map(Change::Add)).collect()
}

impl Change {
    /// `None` if it is not for this construct. The result may be illegal.
    fn applied(&self, case: &Case, site: &Site, construct: &Construct) -> Option<Construct> {
        let (leaves, mut new) = (&site.directives.with, construct.clone());
        match self {
            Change::Directive => {
                let is_compute = DIRECTIVES.contains(&&leaves[..]) && construct.acc_leaf()?.is_compute();
                (is_compute && leaves[0].core() == construct.outermost() && *leaves != construct.leaves)
                    .then_some(())?;
                if leaves.len() != new.leaves.len() {
                    new = new.split(case).or_else(|| new.merged())?;
                }
                new.leaves[0] = leaves[0];
                new.clauses.retain(|clause| clause.kind.goes_on_any(&new.leaves, case.version));
            }
            _ if *leaves != construct.leaves => return None,
            Change::Partition(clauses) => {
                new.clauses.retain(|clause| !clause.is_partition());
                new.clauses.splice(..0, clauses.iter().cloned());
            }
            Change::Add(clause) if construct.has(clause.kind) => return None,
            Change::Add(clause) => new.clauses.insert(0, clause.clone()),
        }
        Some(new)
    }
}
