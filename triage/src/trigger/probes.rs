//! Variations of a reduced case, each of which asks whether one thing matters.

use offuzz_grammar::build::{each, limit, map};
use offuzz_grammar::pattern::Fact;
use offuzz_grammar::{
    Atom, Clause, ClauseKind, Construct, DIRECTIVES, Direction, Form, Leaf, MapType, Model, Reduction,
    Scalar, Stmt, VarId,
};
use strum::VariantArray;

use crate::openacc::probes::{other_computes, other_data_clauses};
use crate::reduce::CheckedCase;
use crate::reduce::edit_kind::{EditKind, StmtId};
use crate::reduce::editable_case::{Edit, EditableCase};
use crate::reduce::passes::arrays::higher_rank;
use crate::reduce::passes::constructs::explicit_map;
use crate::reduce::passes::modifiers::operator;
use crate::reduce::passes::variables::retyping;

/// The case with another fact in the place of one.
pub(super) struct Variation {
    pub checked: CheckedCase,
    /// `None` if the fact is simply gone.
    pub instead: Option<Fact>,
    /// Whether a pass says anything. A logical or a maximum may come out right by chance.
    pub is_telling: bool,
}

/// `thrifty` leaves out the variations that are most like others.
pub(super) fn of_fact(
    reduced: &CheckedCase,
    id: StmtId,
    variable: VarId,
    fact: Fact,
    thrifty: bool,
) -> Vec<Variation> {
    let editable = EditableCase::new(reduced.case.clone(), reduced.language);
    let variable = reduced.case.clone().open()[variable.0];
    let vary = |edits: &[Edit], instead, is_telling| {
        let checked = editable
            .edited(edits)?
            .settle()
            .filter(|changed| changed.holds_wherever(reduced) && *changed != *reduced)?;
        Some(Variation { checked, instead, is_telling })
    };
    let map_as = |id, new| {
        Edit::of_construct(id, EditKind::SetMapType(id, new), move |construct| {
            let old = construct.listing(ClauseKind::Map, variable).and_then(Clause::map_type);
            if let Some(old) = old.filter(|_| MapType::goes_on(new, construct.outermost())) {
                construct.isolate(
                    variable,
                    |clause| clause.kind == ClauseKind::Map,
                    |clause| clause.without(old).with(new),
                );
            }
        })
    };
    match fact {
        Fact::Element(old) => {
            let others = Scalar::PLAIN.iter().filter(|&&new| new != old);
            let others = others.filter(|new| !thrifty || !matches!(new, Scalar::I16 | Scalar::F32));
            let telling = |new| old != Scalar::I32 || new != Scalar::Bool;
            others
                .filter_map(|&new| vary(&[retyping(variable, new)], Some(Fact::Element(new)), telling(new)))
                .collect()
        }
        Fact::Scalar => vary(&[higher_rank(variable)], None, true).into_iter().collect(),
        Fact::Atom(Atom::Operator(kind, old)) => {
            use Reduction::*;
            let others = Reduction::VARIANTS.iter().filter(|&&new| new != old);
            let others = others.filter(|new| !thrifty || !matches!(new, Minus | Ior | Ieor | Min));
            let telling = |new| old != Plus || matches!(new, Minus | Ieor);
            others
                .filter_map(|&new| {
                    vary(
                        &[operator(variable, new)],
                        Some(Fact::Atom(Atom::Operator(kind, new))),
                        telling(new),
                    )
                })
                .collect()
        }
        Fact::Atom(Atom::MapType(old)) => {
            let others = MapType::VARIANTS.iter().filter(|&&new| new != old);
            let varied = others
                .filter_map(|&new| vary(&[map_as(id, new)], Some(Fact::Atom(Atom::MapType(new))), true));
            varied.filter(|variation| variation.checked.agrees_with(reduced)).collect()
        }
        Fact::Atom(Atom::Clause(ClauseKind::Acc(old))) => {
            let others = other_data_clauses(id, variable, old).into_iter();
            let varied = others.filter_map(|(new, edit)| vary(&[edit], Some(Fact::clause(new.into())), true));
            varied.filter(|variation| variation.checked.agrees_with(reduced)).collect()
        }
        Fact::Atom(Atom::Form(Form::ImplicitMap)) | Fact::Unlisted => {
            vary(&[explicit_map(id, variable)], None, true).into_iter().collect()
        }
        // The mirror image of an update shows only if the enclosing map carries its effect to the host, or does not.
        Fact::Atom(Atom::Clause(kind @ (ClauseKind::To | ClauseKind::From))) => {
            let new = if kind == ClauseKind::To { Direction::From } else { Direction::To };
            let flip = Edit::of_construct(id, EditKind::FlipUpdate(id), move |construct| {
                construct
                    .clauses
                    .iter_mut()
                    .filter(|clause| clause.direction().is_some())
                    .for_each(|clause| clause.kind = new.kind());
            });
            let maps = if new == Direction::To {
                [MapType::From, MapType::Tofrom]
            } else {
                [MapType::Release, MapType::To]
            };
            let data = editable
                .constructs()
                .filter(|(_, construct)| matches!(construct.outermost(), Leaf::TargetData | Leaf::ExitData));
            let remapped: Vec<_> =
                data.flat_map(|(id, _)| maps.map(|new| map_as(id, new))).chain([flip]).collect();
            let mirrored = editable.edited(&remapped).and_then(|EditableCase { mut case, .. }| {
                let looks = Vec::from_iter(case.members(variable).into_iter().map(Stmt::Observe));
                match new {
                    Direction::To => case.body.extend(looks),
                    Direction::From => case.splice(id.0, |update| [vec![update], looks].concat()),
                }
                case.close();
                CheckedCase::new(case, reduced.language).ok()
            });
            let instead = Some(Fact::clause(new.kind()));
            mirrored.map(|checked| Variation { checked, instead, is_telling: false }).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

/// A kernel with its clauses on another directive.
pub(super) struct Rehousing {
    pub checked: CheckedCase,
    /// The construct that has the directive.
    pub construct: Construct,
}

/// The construct's clauses and block on each other directive. `kernel` is the construct itself, or the target
/// construct that holds nothing but it and the teams or threads that it needs.
pub(super) fn of_directive(
    reduced: &CheckedCase,
    kernel: StmtId,
    construct: StmtId,
    thrifty: bool,
) -> Vec<Rehousing> {
    let statements = reduced.case.statements();
    let chain: Vec<&Construct> = statements[kernel.0..=construct.0]
        .iter()
        .filter_map(|stmt| if let Stmt::Omp(construct) = stmt { Some(construct) } else { None })
        .collect();
    let old = chain[chain.len() - 1];
    let is_typical =
        |leaves: &[Leaf]| !leaves.contains(&Leaf::Simd) || leaves.len() <= 2 || leaves.len() == 6;
    let is_typical = |leaves: &[Leaf]| is_typical(leaves) && (leaves[0] == Leaf::Target || leaves.len() == 1);
    let others = DIRECTIVES
        .iter()
        .filter(|&&leaves| leaves != old.leaves && runs_loops(leaves) && runs_loops(&old.leaves));
    let others = others.filter(|leaves| !thrifty || is_typical(leaves));
    others
        .filter_map(|leaves| {
            [false, true].into_iter().find_map(|single| rehouse(reduced, kernel, &chain, leaves, single))
        })
        .collect()
}

/// Each other compute construct of OpenACC in the place of this one.
pub(super) fn of_compute(reduced: &CheckedCase, compute: StmtId) -> Vec<Rehousing> {
    let others = other_computes(reduced, compute.0).into_iter();
    others.map(|(checked, construct)| Rehousing { checked, construct }).collect()
}

/// Whether it is one of the directives that can stand in for each other.
fn runs_loops(leaves: &[Leaf]) -> bool {
    let is_plain = |leaf: &Leaf| {
        matches!(leaf, Leaf::Target | Leaf::Teams | Leaf::Parallel)
            || leaf.takes_loop() && leaf.model() == Some(Model::OpenMp)
    };
    leaves.iter().all(is_plain) && leaves != [Leaf::Taskloop]
}

/// `single` keeps to one team and one thread what no loop divides among them.
fn rehouse(
    reduced: &CheckedCase,
    kernel: StmtId,
    chain: &[&Construct],
    leaves: &[Leaf],
    single: bool,
) -> Option<Rehousing> {
    let mut case = reduced.case.clone();
    let old = chain[chain.len() - 1];
    let around: &[Leaf] = match leaves[0] {
        Leaf::Distribute => &[Leaf::Target, Leaf::Teams],
        Leaf::For | Leaf::Loop => &[Leaf::Target, Leaf::Parallel],
        Leaf::Target => &[],
        _ => &[Leaf::Target],
    };
    let mut construct = Construct { leaves: leaves.to_vec(), ..old.clone() };
    if construct.innermost().takes_loop() && construct.loops().next().is_none() {
        construct.body = vec![each(case.counter("k0"), 0..1, construct.body)];
    }
    for (team, divider, bound) in [
        (Leaf::Teams, Leaf::Distribute, ClauseKind::NumTeams),
        (Leaf::Parallel, Leaf::For, ClauseKind::NumThreads),
    ] {
        construct.clauses.extend(
            (single && leaves.contains(&team) && !leaves.contains(&divider) && !leaves.contains(&Leaf::Loop))
                .then(|| limit(bound, 1)),
        );
    }
    let is_map = |clause: &Clause| clause.kind == ClauseKind::Map;
    let mut maps: Vec<Clause> =
        chain.iter().flat_map(|link| &link.clauses).filter(|link| is_map(link)).cloned().collect();
    construct.clauses.retain(|clause| !is_map(clause));
    let whole = if around.is_empty() {
        construct.clauses.extend(maps);
        construct.clone()
    } else {
        let results = old
            .sharing()
            .filter(|&(sharing, v)| sharing.writes_back() && !chain.iter().any(|link| link.maps(v)));
        maps.extend(results.map(|(_, variable)| map(MapType::Tofrom, variable)));
        Construct::new(around, maps, vec![Stmt::Omp(construct.clone())])
    };
    case.edit(kernel.0, |stmt| *stmt = Stmt::Omp(whole));
    let checked = reduced.changed_to(case).filter(|changed| changed.agrees_with(reduced))?;
    Some(Rehousing { checked, construct })
}
