//! Plainer forms of a clause.

use offuzz_grammar::{Clause, ClauseKind, Keyword, MapType, Modifier, Reduction, Role, Stmt, VarId};

use crate::openacc::passes::plainer_clauses;
use crate::reduce::edit_kind::EditKind;
use crate::reduce::editable_case::{Edit, EditableCase};

/// These must be the same wherever a variable is listed.
const SHARED_WORDS: &[Keyword] = &[Keyword::Declared, Keyword::Iterator, Keyword::Depobj];

pub(crate) fn modifiers(editable: &EditableCase) -> Vec<Edit> {
    let mut edits = Vec::new();
    for &keyword in SHARED_WORDS {
        if editable
            .constructs()
            .any(|(_, construct)| construct.clauses.iter().any(|clause| clause.has(keyword)))
        {
            edits.push(Edit::of_constructs(EditKind::DropModifier(keyword), move |construct| {
                construct.clauses.iter_mut().for_each(|clause| *clause = clause.clone().without(keyword));
            }));
        }
    }
    for (id, construct) in editable.constructs() {
        for old in &construct.clauses {
            edits.extend(plainer(old).into_iter().filter(|new| new != old).map(|new| {
                let old = old.clone();
                Edit::of_construct(id, EditKind::PlainerClause(id, new.clone()), move |construct| {
                    construct
                        .clauses
                        .iter_mut()
                        .filter(|clause| **clause == old)
                        .for_each(|clause| *clause = new.clone());
                })
            }));
        }
    }
    let data = editable.case.used().into_iter().filter(|&id| editable.case[id].role == Role::Data);
    edits.extend(data.map(|variable| operator(variable, Reduction::Plus)));
    edits
}

/// `tofrom` is no shorter, but may make the result hold in any memory mode.
fn plainer(clause: &Clause) -> Vec<Clause> {
    let mut forms = vec![Clause { argument: None, ..clause.clone() }];
    forms.extend(plainer_clauses(clause));
    for &modifier in &clause.modifiers {
        let rest = clause.clone().without(modifier);
        match modifier {
            Modifier::Keyword(keyword) if clause.kind.rank(keyword).is_some() => {
                forms.push(rest.with_any(clause.kind.rivals(keyword).next()));
            }
            Modifier::MapType(_) => forms.push(rest.with(MapType::Tofrom)),
            Modifier::Number(depth) if clause.is(ClauseKind::Collapse) => {
                forms.push(rest.with((depth - 1).max(2).min(depth)))
            }
            Modifier::Keyword(_) | Modifier::Directive(_) | Modifier::Number(_) => forms.push(rest),
            Modifier::Mapper(_) => forms.push(rest.without(Keyword::Mapper)),
            Modifier::Listed(position, _) => {
                forms.extend([rest.clone(), rest.with(Modifier::Listed(position, 2))])
            }
            Modifier::Operator(_) => {}
        }
    }
    forms
}

/// Every reduction of the variable, and every contribution to it, gets this operator.
pub(crate) fn operator(variable: VarId, new: Reduction) -> Edit {
    Edit::new(EditKind::SetOperator(variable, new), move |editable| set_operator(editable, variable, new))
}

pub(super) fn set_operator(editable: &mut EditableCase, variable: VarId, new: Reduction) {
    editable.case.walk_mut(&mut |stmt| match stmt {
        Stmt::Accumulate { place, op, .. } if place.variable == variable => *op = new,
        Stmt::Omp(construct) => {
            let is_old = |clause: &Clause| clause.operator().is_some_and(|old| old != new);
            construct.isolate(variable, is_old, |mut clause| {
                clause.modifiers.retain(|modifier| !matches!(modifier, Modifier::Operator(_)));
                clause.with(new)
            });
        }
        _ => {}
    });
}
