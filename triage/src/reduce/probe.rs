//! Gives a reduced case back the measure of where its regions run.

use offuzz_grammar::build::{observe, set};
use offuzz_grammar::{ClauseKind, Construct, Leaf, Role, Stmt};

use super::CheckedCase;
use crate::vocabulary::{Vocabulary, add_tofrom};

/// The case with a host flag, best first: set in its own kernel, in one after it, in one before it.
/// None if it has a flag already.
pub(super) fn measuring(checked: &CheckedCase) -> Vec<CheckedCase> {
    let mut flagged = checked.case.clone();
    if flagged.used().into_iter().any(|id| flagged[id].role == Role::HostFlag) {
        return Vec::new();
    }
    let flag = flagged.host_flag();
    let leaves = [Vocabulary::of(flagged.model()).kernel];
    let measure = |kernel: &mut Construct| {
        add_tofrom(kernel, flag.id);
        kernel.body.push(Stmt::Probe(flag.id));
    };
    let mut kernel = Construct::new(&leaves, Vec::new(), Vec::new());
    measure(&mut kernel);
    let kernel = Stmt::Omp(kernel);
    let (mut inside, mut after, mut before) = (flagged.clone(), flagged.clone(), flagged.clone());

    let is_plain = |stmt: &&Stmt| {
        matches!(stmt, Stmt::Omp(construct) if construct.leaves == leaves
            && !construct.has(ClauseKind::If))
    };
    let plain = flagged.statements()[..flagged.body.iter().map(Stmt::size).sum()].iter().rposition(is_plain);
    if let Some(number) = plain {
        inside.edit_construct(number, measure);
    }
    after.body.push(kernel.clone());
    let first_construct = flagged
        .body
        .iter()
        .position(|stmt| matches!(stmt, Stmt::Omp(_) | Stmt::Call(_)) && !stmt.is(Leaf::Requires));
    let start = usize::from(!flagged.requirements().is_empty());
    before.body.insert(first_construct.unwrap_or(start), kernel);

    let cases = plain.map(|_| inside).into_iter().chain([after, before]);
    let observed = cases.filter_map(|mut case| {
        case.body.insert(start, set(flag, -1));
        case.body.push(observe(flag));
        checked.changed_to(case.tidied())
    });
    observed.filter(|measuring| measuring.expectation.measures_device(&measuring.case)).collect()
}
