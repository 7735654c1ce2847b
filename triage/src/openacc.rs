//! What triage does only for OpenACC. Sections are those of 3.3.

pub(crate) mod controls;
pub(crate) mod passes;
pub(crate) mod probes;
pub(crate) mod reasons;

use offuzz_grammar::openacc::{AccKind, AccLeaf};
use offuzz_grammar::{Case, Clause, Construct, Expr, Leaf, Scalar};

use crate::vocabulary::add_tofrom;

/// The plainest first.
const COMPUTE: [AccLeaf; 3] = [AccLeaf::Serial, AccLeaf::Parallel, AccLeaf::Kernels];

/// Few clauses may follow `device_type`.
pub(crate) fn add_clause(construct: &mut Construct, clause: Clause) {
    let end = construct.clauses.iter().position(|it| it.acc_kind() == Some(AccKind::DeviceType));
    construct.clauses.insert(end.unwrap_or(construct.clauses.len()), clause);
}

/// Whether the clause is one only in the tree, and the program has it as an argument or as a part of a name.
pub(crate) fn is_unwritten(construct: &Construct, clause: &Clause) -> bool {
    match clause.acc_kind() {
        Some(AccKind::Cached | AccKind::Named) => true,
        Some(AccKind::Wait) if construct.acc_leaf() == Some(AccLeaf::Wait) => true,
        _ => construct.has_acc(AccKind::RuntimeCall),
    }
}

/// Another compute construct in its place, with the clauses that mostly keep the result.
fn as_compute(case: &Case, old: &Construct, leaf: AccLeaf) -> Construct {
    let mut new = old.clone();
    new.leaves[0] = Leaf::Acc(leaf);
    new.clauses.retain(|clause| clause.kind.goes_on_any(&new.leaves, case.version));
    let (written, mut copied) = (case.written_by(&old.body), old.implicit(case));
    copied.retain(|&id| {
        written.contains(&id) && !old.copies_scalar_in(case, id) && new.copies_scalar_in(case, id)
    });
    copied.into_iter().for_each(|variable| add_tofrom(&mut new, variable));
    let is_divided = new.is_acc_loop() && !new.has_acc(AccKind::Seq) && !new.has_acc(AccKind::Auto);
    if leaf == AccLeaf::Parallel && !is_divided {
        new.clauses.retain(|clause| clause.acc_kind() != Some(AccKind::NumGangs));
        add_clause(&mut new, AccKind::NumGangs.clause().given(Expr::constant(Scalar::I32, 1)));
    }
    new
}

/// Each other compute construct in the place of this one, if it is one.
fn as_other_computes(case: &Case, old: &Construct) -> Vec<Construct> {
    let Some(own) = old.acc_leaf().filter(|leaf| leaf.is_compute()) else { return Vec::new() };
    COMPUTE.into_iter().filter(|&leaf| leaf != own).map(|leaf| as_compute(case, old, leaf)).collect()
}
