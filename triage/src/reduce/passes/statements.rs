//! Whole statements: deleted, moved, or replaced by what is inside them.

use offuzz_grammar::{ClauseKind, Construct, Expr, Leaf, Node, Place, Stmt, VarId};

use crate::reduce::edit_kind::{EditKind, StmtId};
use crate::reduce::editable_case::{Edit, EditableCase};
use crate::vocabulary::add_tofrom;

pub(crate) fn deletion(ids: Vec<StmtId>) -> Edit {
    Edit::new(EditKind::Delete(ids.clone()), move |editable| ids.iter().for_each(|&id| editable.delete(id)))
}

/// The halves and quarters of each long block, and each statement that holds others.
pub(super) fn chunks(editable: &EditableCase) -> Vec<Edit> {
    let statements: Vec<_> = editable.statements().collect();
    let id =
        |wanted: &Stmt| statements.iter().find(|(_, stmt)| std::ptr::eq(*stmt, wanted)).map(|(id, _)| *id);
    let inner = statements.iter().flat_map(|(_, stmt)| stmt.blocks());
    let mut chunks: Vec<&[Stmt]> = Vec::new();
    for block in inner.chain([&editable.case.body[..]]) {
        for parts in [2, 4].into_iter().filter(|parts| block.len() >= 3 * parts) {
            chunks.extend(block.chunks(block.len().div_ceil(parts)));
        }
        chunks.extend(block.chunks(1).filter(|only| only[0].size() > 2));
    }
    chunks.sort_by_key(|chunk| std::cmp::Reverse(chunk.iter().map(Stmt::size).sum::<usize>()));
    chunks.into_iter().map(|chunk| deletion(chunk.iter().filter_map(id).collect())).collect()
}

/// Last first, since a statement can go only after those that need it.
pub(crate) fn singles(editable: &EditableCase) -> Vec<Edit> {
    editable.statements().rev().map(|(id, _)| deletion(vec![id])).collect()
}

/// An `enter data` can go only with its `exit data`.
pub(crate) fn data_directives(editable: &EditableCase) -> Vec<Edit> {
    let moved: Vec<(StmtId, Leaf, Place)> = editable
        .constructs()
        .filter(|(_, construct)| construct.outermost().moves_data_only())
        .flat_map(|(id, construct)| {
            construct.items().map(move |item| (id, construct.outermost(), item.place.member()))
        })
        .collect();
    let (mut edits, mut members) = (Vec::new(), Vec::new());
    for (.., listed) in &moved {
        members.extend((!members.contains(&listed)).then_some(listed));
    }
    for member in members {
        let moves = moved.iter().filter(|(.., listed)| listed == member);
        let with = |leaf| moves.clone().filter(move |moves| moves.1 == leaf).map(|moves| moves.0);
        let pairs =
            with(Leaf::EnterData).flat_map(|enter| with(Leaf::ExitData).map(move |exit| vec![enter, exit]));
        for ids in [moves.clone().map(|moves| moves.0).collect()].into_iter().chain(pairs) {
            let member = member.clone();
            edits.push(Edit::new(EditKind::DropMoves(member.clone(), ids.clone()), move |editable| {
                for &id in &ids {
                    editable.change(id, |stmt| {
                        if let Stmt::Omp(construct) = stmt {
                            construct.drop_items(|_, item| item.place.is_within(&member));
                        }
                    });
                }
            }));
        }
    }
    edits
}

/// A construct, a syntax form or a branch gives way to its block, and a loop to its first or last trip.
pub(crate) fn unwrappings(editable: &EditableCase) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, stmt) in editable.statements() {
        match stmt {
            Stmt::Omp(construct) if !construct.body.is_empty() && construct.signature.is_none() => {
                edits.push(Edit::new(EditKind::Unwrap(id), move |editable| editable.unwrap(id)));
            }
            Stmt::Spelled(_) => {
                edits.push(Edit::new(EditKind::Unwrap(id), move |editable| editable.unwrap(id)))
            }
            Stmt::If { .. } => {
                edits.extend([0, 1].map(|kept| {
                    Edit::new(EditKind::KeepBranch(id, kept), move |editable| {
                        editable.keep_block(id, Some(kept))
                    })
                }));
            }
            Stmt::Loop(_) => {
                edits.extend([0, 1].map(|end| {
                    Edit::new(EditKind::OneTrip(id, end), move |editable| one_trip(editable, id, end))
                }));
            }
            Stmt::Omp(_)
            | Stmt::Assign { .. }
            | Stmt::Accumulate { .. }
            | Stmt::Object { .. }
            | Stmt::Call(_)
            | Stmt::Probe(_)
            | Stmt::Observe(_) => {}
        }
    }
    edits
}

/// A construct in a kernel that only sets a value for the rest gives way to an assignment on the host.
pub(super) fn hoistings(editable: &EditableCase) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (target, _) in editable.constructs().filter(|(_, construct)| construct.outermost() == Leaf::Target) {
        let inside = &editable.subtree(target)[1..];
        for (id, construct) in editable.constructs().filter(|(id, _)| inside.contains(id)) {
            let Some(variable) = solely_assigned(construct) else { continue };
            edits.push(Edit::new(EditKind::Hoist(id), move |editable| {
                let Some(&assignment) = editable.subtree(id).get(1..).and_then(<[_]>::last) else { return };
                editable.hoist(assignment, target);
                editable.delete(id);
                editable.change(target, |stmt| {
                    if let Stmt::Omp(target) = stmt {
                        target.unlist(variable, |clause| clause.is(ClauseKind::Map));
                        add_tofrom(target, variable);
                    }
                });
            }));
        }
    }
    edits
}

fn solely_assigned(construct: &Construct) -> Option<VarId> {
    match &construct.body[..] {
        [Stmt::Assign { place, .. }] => Some(place.variable),
        [Stmt::Omp(inner)] => solely_assigned(inner),
        _ => None,
    }
}

fn one_trip(editable: &mut EditableCase, id: StmtId, end: usize) {
    let Some(Stmt::Loop(nest)) = editable.get(id) else { return };
    let (counter, value) = (nest.variable, [&nest.first, &nest.last][end].clone());
    editable.change(id, |stmt| substitute(stmt, counter, &value));
    editable.unwrap(id);
}

/// Puts `value` for each load of a scalar in the statement and those inside it.
pub(super) fn substitute(stmt: &mut Stmt, variable: VarId, value: &Expr) {
    stmt.walk_mut(&mut |stmt| {
        stmt.rewrite_exprs(&mut |expr| {
            if matches!(&expr.node, Node::Load(place) if place.variable == variable) {
                *expr = value.clone();
            }
        });
    });
}
