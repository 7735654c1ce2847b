//! What a program keeps because no smaller step is legal, and what a reader would stumble over.

use std::collections::BTreeSet;

use offuzz_grammar::{
    Case, Clause, Expr, Field, Item, Loop, Mapper, Node, Place, Role, Scalar, Stmt, StructureId, Type, VarId,
    mentions,
};

use crate::reduce::edit_kind::{EditKind, StmtId};
use crate::reduce::editable_case::{Edit, EditableCase};

/// Each element takes an assignment.
const LONGEST_ROW: i64 = 4;

/// A structure that only clauses name becomes an integer.
pub(super) fn listed_structures(editable: &EditableCase) -> Vec<Edit> {
    let is_only_listed = |editable: &EditableCase, variable: VarId| {
        naming(editable, variable).all(|stmt| stmt.as_construct().is_some())
    };
    let case = &editable.case;
    let structures = case
        .used()
        .into_iter()
        .filter(|&id| case[id].ty.structure().is_some() && case[id].role == Role::Data);
    let integer = |variable: VarId| {
        Edit::new(EditKind::StructureToInteger(variable), move |editable| {
            if is_only_listed(editable, variable) {
                editable.case.variables[variable.0].ty = Type::Scalar(Scalar::I32);
                editable.case.walk_mut(&mut |stmt| {
                    let items = stmt.items_mut().filter(|item| item.place.variable == variable);
                    items.for_each(|item| *item = Item::from(variable));
                });
            }
        })
    };
    structures.filter(|&variable| is_only_listed(editable, variable)).map(integer).collect()
}

/// The statements that name the variable outside their blocks.
fn naming(editable: &EditableCase, variable: VarId) -> impl Iterator<Item = &Stmt> {
    editable.statements().map(|(_, stmt)| stmt).filter(move |stmt| {
        let mut is_named = false;
        stmt.own_mentions(&mut |named, _| is_named |= named == variable);
        is_named
    })
}

/// A member that no statement names leaves the mappers, or becomes an integer.
pub(super) fn idle_members(editable: &EditableCase) -> Vec<Edit> {
    let is_idle = |case: &Case, structure, field| idle_fields(case, structure).contains(&field);
    let (case, mut edits) = (&editable.case, Vec::new());
    for structure in case.used_structures() {
        for field in idle_fields(case, structure) {
            edits.push(Edit::new(EditKind::UnmapMember(structure, field), move |editable| {
                if is_idle(&editable.case, structure, field) && editable.case[structure].fields.len() > 1 {
                    drop_member(&mut editable.case, structure, field);
                }
            }));
            edits.push(Edit::new(EditKind::MemberToInteger(structure, field), move |editable| {
                if is_idle(&editable.case, structure, field) {
                    make_integer(&mut editable.case, structure, field);
                }
            }));
        }
    }
    edits
}

/// None, unless the mappers in use list only whole members.
fn idle_fields(case: &Case, structure: StructureId) -> Vec<usize> {
    let mut items = case.used_mappers().flat_map(Mapper::items);
    if !items.all(|it| it.section.is_empty() && it.place.subscripts.is_empty() && it.place.fields.len() < 2) {
        return Vec::new();
    }
    let named = Case { mappers: Vec::new(), ..case.clone() }.named_fields(structure);
    (0..case[structure].fields.len()).filter(|field| !named.contains(field)).collect()
}

/// The clauses of each of the structure's mappers.
fn mapper_clauses(case: &mut Case, structure: StructureId) -> impl Iterator<Item = &mut Vec<Clause>> {
    let Case { mappers, variables, .. } = case;
    let mappers =
        mappers.iter_mut().filter(move |it| variables[it.variable.0].ty.structure() == Some(structure));
    mappers.map(|mapper| &mut mapper.clauses)
}

fn drop_member(case: &mut Case, structure: StructureId, field: usize) {
    for clauses in mapper_clauses(case, structure) {
        clauses.iter_mut().for_each(|clause| clause.items.retain(|item| item.place.fields != [field]));
        clauses.retain(|clause| !clause.items.is_empty());
    }
    case.drop_field(structure, field);
}

/// A variable that is only allocated keeps a mapper in the program. It can do so with the mapper's own type.
pub(super) fn holders_of_mappers(editable: &EditableCase) -> Vec<Edit> {
    let is_only_allocated = |editable: &EditableCase, variable: VarId| {
        naming(editable, variable)
            .all(|stmt| matches!(stmt, Stmt::Object { place, .. } if place.is_variable()))
    };
    let (case, mut edits) = (&editable.case, Vec::new());
    let holders =
        case.used().into_iter().filter(|&id| case[id].role == Role::Data && is_only_allocated(editable, id));
    for holder in holders {
        for mapped in case.mappers.iter().filter_map(|mapper| case[mapper.variable].ty.structure()) {
            edits.push(Edit::new(EditKind::HoldMapped(holder, mapped), move |editable| {
                if is_only_allocated(editable, holder) {
                    editable.case.variables[holder.0].ty.rewrite(&mut |layer| {
                        if let Type::Structure(structure) = layer {
                            *structure = mapped;
                        }
                    });
                }
            }));
        }
    }
    edits
}

fn make_integer(case: &mut Case, structure: StructureId, field: usize) {
    case[structure].fields[field] = Field::of(Scalar::I32);
    let items = mapper_clauses(case, structure).flatten().flat_map(|clause| &mut clause.items);
    items.filter(|item| item.place.fields == [field]).for_each(|item| item.is_pointer = false);
}

/// A branch that never runs may read what was never set. It takes the place of its `if`, and that is set first.
pub(super) fn dead_branches(editable: &EditableCase) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, stmt) in editable.statements().filter(|(_, stmt)| matches!(stmt, Stmt::If { .. })) {
        for (kept, block) in stmt.blocks().into_iter().enumerate().filter(|(_, block)| !block.is_empty()) {
            let named = named_in(block);
            edits.push(Edit::new(EditKind::ReviveBranch(id, kept), move |editable| {
                if editable.get(id).is_some() {
                    editable.keep_block(id, Some(kept));
                    define(editable, &named);
                }
            }));
        }
    }
    edits
}

/// A branch that only keeps a variable in use gives way to an assignment to that variable.
pub(super) fn branches_as_stores(editable: &EditableCase) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, stmt) in editable.statements() {
        let Stmt::If { condition, .. } = stmt else { continue };
        let mut loads = Vec::new();
        condition.walk(&mut |expr| {
            if let Node::Load(place) = &expr.node {
                loads.push(Stmt::Assign {
                    place: place.clone(),
                    value: Expr::constant(expr.scalar, expr.scalar.one()),
                });
            }
        });
        for (nth, store) in loads.into_iter().enumerate() {
            let before = condition.clone();
            edits.push(Edit::new(EditKind::ToStore(id, nth), move |editable| {
                if matches!(editable.get(id), Some(Stmt::If { condition, .. }) if *condition == before) {
                    let inside = editable.subtree(id)[1..].to_vec();
                    inside.into_iter().for_each(|inner| editable.delete(inner));
                    editable.change(id, |stmt| *stmt = store.clone());
                }
            }));
        }
    }
    edits
}

/// An allocation that only keeps a structure in use gives way to an assignment to a number in it.
pub(super) fn allocations_as_stores(editable: &EditableCase) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, stmt) in editable.statements() {
        let Stmt::Object { place, .. } = stmt else { continue };
        let Type::Structure(structure) = editable.case[place.variable].ty else { continue };
        for (number, field) in editable.case[structure].members() {
            let Type::Scalar(scalar) = field.ty else { continue };
            let (before, place) = (stmt.clone(), Place { fields: vec![number], ..place.variable.into() });
            let store = Stmt::Assign { place, value: Expr::constant(scalar, scalar.one()) };
            edits.push(Edit::new(EditKind::ToStore(id, number), move |editable| {
                if editable.get(id) == Some(&before) {
                    editable.change(id, |stmt| *stmt = store.clone());
                }
            }));
        }
    }
    edits
}

/// A loop without trips gets one, and what it reads is set first.
pub(super) fn empty_loops(editable: &EditableCase) -> Vec<Edit> {
    let is_empty = |stmt: &Stmt| stmt.as_loop().and_then(Loop::span).is_some_and(|(_, trips)| trips == 0);
    let revival = |(id, stmt): (StmtId, &Stmt)| {
        let named = named_in(std::slice::from_ref(stmt));
        Edit::new(EditKind::ReviveBranch(id, 0), move |editable| {
            editable.change(id, |stmt| {
                if let Stmt::Loop(nest) = stmt {
                    nest.last = nest.first.clone();
                }
            });
            define(editable, &named);
        })
    };
    editable.statements().filter(|(_, stmt)| is_empty(stmt)).map(revival).collect()
}

/// If the failure needs the statement that records where a kernel runs, any assignment may do.
pub(super) fn probes(editable: &EditableCase) -> Vec<Edit> {
    let flags = editable.case.used().into_iter().filter(|&id| editable.case[id].role == Role::HostFlag);
    let as_data = |flag: VarId| {
        Edit::new(EditKind::FlagToData(flag), move |editable| {
            editable.case.variables[flag.0].role = Role::Data;
            let probes = editable.statements().filter(|(_, stmt)| **stmt == Stmt::Probe(flag));
            for id in Vec::from_iter(probes.map(|(id, _)| id)) {
                let value = Expr::constant(Scalar::I32, 1);
                editable.change(id, |stmt| *stmt = Stmt::Assign { place: flag.into(), value });
            }
        })
    };
    flags.map(as_data).collect()
}

fn named_in(block: &[Stmt]) -> BTreeSet<VarId> {
    let mut named = BTreeSet::new();
    mentions(block, &mut |variable, _| _ = named.insert(variable));
    named
}

/// Sets those of the variables that are scalars or short rows of the main program, and the result of each empty function.
fn define(editable: &mut EditableCase, variables: &BTreeSet<VarId>) {
    let case = editable.case.clone();
    let assignment = |place: Place| {
        let scalar = case[place.variable].ty.element();
        Stmt::Assign { place, value: Expr::constant(scalar, scalar.one()) }
    };
    let empty = editable.constructs().filter(|(_, construct)| construct.body.is_empty());
    let results =
        Vec::from_iter(empty.filter_map(|(id, construct)| Some((id, construct.signature.as_ref()?.result?))));
    for (function, result) in results.into_iter().filter(|(_, result)| case[*result].ty.is_scalar()) {
        editable.insert_first(Some(function), assignment(result.into()));
    }
    for &variable in variables {
        let is_set =
            case.body.iter().any(|stmt| stmt.as_store().is_some_and(|(place, _)| place.variable == variable));
        let ty = &case[variable].ty;
        if is_set || case[variable].role != Role::Data || !ty.is_flat() || case.locals().contains(&variable) {
            continue;
        }
        match ty.dimensions() {
            [] => editable.insert_first(None, assignment(variable.into())),
            [row] if row.extent <= LONGEST_ROW => {
                for index in (row.lower..=row.upper()).rev() {
                    let subscripts = vec![Expr::constant(Scalar::I32, index)];
                    editable.insert_first(None, assignment(Place { subscripts, ..variable.into() }));
                }
            }
            _ => {}
        }
    }
}
