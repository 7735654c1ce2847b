//! The variations from which a trigger is learnt.

use offuzz_grammar::openacc::AccKind;
use offuzz_grammar::pattern::Site;
use offuzz_grammar::{Clause, Construct, Pattern, Stmt, VarId};
use offuzz_oracle::{Failure, Outcome};

use super::as_other_computes;
use crate::CheckedCase;
use crate::reduce::edit_kind::{EditKind, StmtId};
use crate::reduce::editable_case::Edit;

/// The data clauses that can stand in for each other.
const EXCHANGEABLE: [AccKind; 5] =
    [AccKind::Copy, AccKind::Copyin, AccKind::Copyout, AccKind::Create, AccKind::Delete];

/// The trigger of a refusal that needs `device_type`. The rest of such a program is left only because some clause must
/// follow that one.
pub(crate) fn refused_device_type(reduced: &CheckedCase, failure: &Failure) -> Option<Pattern> {
    let is_needed = reduced.case.constructs().any(|(_, it)| it.has_acc(AccKind::DeviceType));
    (is_needed && failure.outcome == Outcome::Rejected).then(|| Pattern {
        sites: vec![Site::of_atoms([AccKind::DeviceType.into()])],
        ..Pattern::of_atoms(reduced.language, Default::default())
    })
}

/// Each lists the variable in another data clause than `old`.
pub(crate) fn other_data_clauses(id: StmtId, variable: VarId, old: AccKind) -> Vec<(AccKind, Edit)> {
    let relisting = |new: AccKind| {
        let edit = Edit::of_construct(id, EditKind::SetDataClause(id, new), move |construct| {
            let is_old = |clause: &Clause| clause.acc_kind() == Some(old);
            construct.isolate(variable, is_old, |clause| new.clause().on(clause.items))
        });
        (new, edit)
    };
    EXCHANGEABLE.into_iter().filter(|&new| new != old && EXCHANGEABLE.contains(&old)).map(relisting).collect()
}

/// The case with each other compute construct in the place of this one that keeps its result, and that construct.
pub(crate) fn other_computes(reduced: &CheckedCase, number: usize) -> Vec<(CheckedCase, Construct)> {
    let case = &reduced.case;
    let others = case.statements()[number].as_construct().map(|old| as_other_computes(case, old));
    let in_case = |new: Construct| {
        let mut changed = case.clone();
        changed.edit(number, |stmt| *stmt = Stmt::Omp(new.clone()));
        Some((reduced.changed_to(changed).filter(|it| it.agrees_with(reduced))?, new))
    };
    others.into_iter().flatten().filter_map(in_case).collect()
}
