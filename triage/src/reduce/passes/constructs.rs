//! Leaves, clauses and list items.

use offuzz_grammar::openacc::{AccKind, AccLeaf};
use offuzz_grammar::{Clause, ClauseKind, Construct, Leaf, Stmt, VarId, Version};

use crate::reduce::edit_kind::{EditKind, StmtId};
use crate::reduce::editable_case::{Edit, EditableCase};
use crate::vocabulary::add_tofrom;

/// The leaves that can go together. Most cannot go alone: the loop that they divide would be run many times.
const LEAF_GROUPS: &[&[Leaf]] = &[
    &[Leaf::Teams, Leaf::Distribute, Leaf::Parallel, Leaf::For, Leaf::Simd],
    &[Leaf::Simd],
    &[Leaf::Teams, Leaf::Distribute],
    &[Leaf::Parallel, Leaf::For],
    &[Leaf::Teams, Leaf::Loop],
    &[Leaf::Parallel, Leaf::Loop],
    &[
        Leaf::Parallel,
        Leaf::Sections,
        Leaf::Section,
        Leaf::Single,
        Leaf::Masked,
        Leaf::Master,
        Leaf::Scope,
        Leaf::Barrier,
    ],
    &[Leaf::Masked, Leaf::Master],
    &[Leaf::Taskloop],
    &[Leaf::Teams, Leaf::Workdistribute],
    &[Leaf::Loop],
    &[Leaf::Teams],
    &[Leaf::Parallel],
    &[Leaf::Distribute],
    &[Leaf::For],
    &[Leaf::Acc(AccLeaf::Loop)],
];

/// A group of leaves goes from a construct and from those inside it.
pub(crate) fn leaves(editable: &EditableCase) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, construct) in editable.constructs() {
        for &group in
            LEAF_GROUPS.iter().filter(|group| construct.leaves.iter().any(|leaf| group.contains(leaf)))
        {
            for inside_too in [true, false] {
                edits.push(Edit::new(EditKind::DropLeaves(id, group, inside_too), move |editable| {
                    let version = editable.case.version;
                    let drop = |stmt: &mut Stmt| {
                        if let Stmt::Omp(construct) = stmt {
                            construct.leaves.retain(|leaf| !group.contains(leaf));
                            shed_clauses(construct, version);
                        }
                    };
                    editable.change(
                        id,
                        |stmt| if inside_too { stmt.walk_mut(&mut { drop }) } else { drop(stmt) },
                    );
                }));
            }
        }
    }
    edits
}

/// Drops the clauses that no leaf takes. What they wrote back from a target construct is mapped instead.
fn shed_clauses(construct: &mut Construct, version: Version) {
    if construct.leaves.is_empty() {
        return construct.clauses.clear();
    }
    let written_back = construct.unmapped_results();
    let leaves = &construct.leaves;
    construct.clauses.retain(|clause| {
        let lost_its_leaf = clause.directive().is_some_and(|leaf| !leaves.contains(&leaf));
        clause.kind.goes_on_any(leaves, version) && !lost_its_leaf
    });
    let still = construct.unmapped_results();
    written_back.into_iter().filter(|v| !still.contains(v)).for_each(|v| add_tofrom(construct, v));
}

/// Not a reduction, but the least change that takes an implicit map out.
pub(crate) fn explicit_maps(editable: &EditableCase) -> Vec<Edit> {
    let results = editable
        .constructs()
        .flat_map(|(id, construct)| construct.unmapped_results().into_iter().map(move |v| (id, v)));
    results.map(|(id, variable)| explicit_map(id, variable)).collect()
}

pub(crate) fn explicit_map(id: StmtId, variable: VarId) -> Edit {
    Edit::of_construct(id, EditKind::ExplicitMap(id, variable), move |construct| {
        add_tofrom(construct, variable)
    })
}

pub(super) fn merges(editable: &EditableCase) -> Vec<Edit> {
    let mergeable = editable.constructs().filter(|(_, construct)| construct.merged().is_some());
    let merge = |id| {
        Edit::new(EditKind::Merge(id), move |editable| {
            let Some(Stmt::Omp(outer)) = editable.get(id) else { return };
            let Some(merged) = outer.merged() else { return };
            editable.unwrap(editable.subtree(id)[1]);
            editable.change(id, |stmt| *stmt = Stmt::Omp(merged));
        })
    };
    mergeable.map(|(id, _)| merge(id)).collect()
}

/// A kernel of one construct becomes a plain `target`, which takes over that construct's firstprivate lists.
pub(super) fn absorptions(editable: &EditableCase) -> Vec<Edit> {
    fn inner_lists(kernel: &Construct) -> Option<Vec<Clause>> {
        let [Stmt::Omp(inner)] = &kernel.body[..] else { return None };
        let lists = inner.clauses.iter().filter(|clause| clause.kind == ClauseKind::Firstprivate);
        Some(Vec::from_iter(lists.cloned()))
            .filter(|lists| kernel.outermost() == Leaf::Target && !lists.is_empty())
    }
    let absorption = |id| {
        Edit::new(EditKind::Absorb(id), move |editable| {
            let Some(lists) = editable.get(id).and_then(Stmt::as_construct).and_then(inner_lists) else {
                return;
            };
            let version = editable.case.version;
            editable.unwrap(editable.subtree(id)[1]);
            editable.change(id, |stmt| {
                if let Stmt::Omp(kernel) = stmt {
                    kernel.leaves.truncate(1);
                    kernel.clauses.extend(lists);
                    shed_clauses(kernel, version);
                }
            });
        })
    };
    editable
        .constructs()
        .filter(|(_, construct)| inner_lists(construct).is_some())
        .map(|(id, _)| absorption(id))
        .collect()
}

/// Leaving the map of a result to the compiler would bring in another feature, with defects of its own.
pub(crate) fn is_map_of_result(construct: &Construct, clause: &Clause, variable: VarId) -> bool {
    let is_result = construct.sharing().any(|(sharing, listed)| listed == variable && sharing.writes_back());
    is_result && clause.is(ClauseKind::Map)
}

pub(crate) fn clauses(editable: &EditableCase) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, construct) in editable.constructs() {
        for clause in &construct.clauses {
            if !clause.listed().any(|variable| is_map_of_result(construct, clause, variable)) {
                let clause = clause.clone();
                edits.push(Edit::of_construct(
                    id,
                    EditKind::DropClause(id, clause.clone()),
                    move |construct| construct.clauses.retain(|other| *other != clause),
                ));
            }
        }
    }
    edits
}

pub(crate) fn list_items(editable: &EditableCase) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, construct) in editable.constructs() {
        for clause in construct.clauses.iter().filter(|clause| clause.listed().count() > 1) {
            let kind = clause.kind;
            for item in
                clause.items.iter().filter(|item| !is_map_of_result(construct, clause, item.place.variable))
            {
                let listed = (item.place.clone(), item.is_pointer);
                edits.push(Edit::of_construct(
                    id,
                    EditKind::DropItem(id, kind, listed.clone()),
                    move |construct| {
                        construct.drop_items(|other, item| {
                            other.kind == kind && (&item.place, item.is_pointer) == (&listed.0, listed.1)
                        })
                    },
                ));
            }
        }
    }
    edits
}

/// The clauses that make sense only together, or only if every directive has them.
const CLAUSE_GROUPS: &[&[ClauseKind]] = &[
    &[ClauseKind::Nowait, ClauseKind::Depend],
    &[ClauseKind::Device],
    &[ClauseKind::Allocate, ClauseKind::UsesAllocators],
    &[
        ClauseKind::UseDevicePtr,
        ClauseKind::UseDeviceAddr,
        ClauseKind::IsDevicePtr,
        ClauseKind::HasDeviceAddr,
    ],
    &[ClauseKind::Name, ClauseKind::Hint],
    &[ClauseKind::Ordered, ClauseKind::Doacross],
    &[ClauseKind::TaskReduction, ClauseKind::InReduction],
    &[ClauseKind::Acc(AccKind::UseDevice), ClauseKind::Acc(AccKind::Deviceptr)],
    &[ClauseKind::Acc(AccKind::Attach), ClauseKind::Acc(AccKind::Detach)],
    &[ClauseKind::Acc(AccKind::If)],
    &[ClauseKind::Acc(AccKind::RuntimeCall)],
    &[
        ClauseKind::Acc(AccKind::DeviceType),
        ClauseKind::Acc(AccKind::NumWorkers),
        ClauseKind::Acc(AccKind::VectorLength),
    ],
];

pub(crate) fn clause_groups(editable: &EditableCase) -> Vec<Edit> {
    let is_used = |group: &&&[ClauseKind]| {
        editable.constructs().any(|(_, construct)| group.iter().any(|&kind| construct.has(kind)))
    };
    let removal = |&group: &&'static [ClauseKind]| {
        Edit::of_constructs(EditKind::DropClauses(group), move |construct| {
            construct.clauses.retain(|clause| !group.contains(&clause.kind))
        })
    };
    CLAUSE_GROUPS.iter().filter(is_used).map(removal).collect()
}
