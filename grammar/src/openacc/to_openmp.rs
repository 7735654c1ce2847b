//! An OpenACC case, said in OpenMP.
//!
//! Gangs become teams, workers threads, and the vector `simd`. Queues and hints go. The result mostly means the same,
//! but only the interpreter can tell: check it like any other case.

use super::{AccKind, AccLeaf, Partition};
use crate::{
    Case, Clause, ClauseKind as Kind, Construct, Keyword, Leaf, MapType, Stmt, Storage, VarId, Version,
};

/// `None` if the case has something that OpenMP has no word for.
pub fn to_openmp(case: &Case, version: Version) -> Option<Case> {
    let outside = Context { case, visible: Vec::new(), compute: None, has_teams: false };
    let (body, procedures) = (outside.block(&case.body)?, outside.block(&case.procedures)?);
    let mut translated = Case { version, body, procedures, ..case.without_body() };
    for variable in translated.variables.iter_mut().filter(|it| it.storage == Storage::To) {
        variable.storage = Storage::Declared;
    }
    Some(translated)
}

/// What stands around a statement, in its own procedure.
#[derive(Clone)]
struct Context<'c> {
    case: &'c Case,
    /// The variables that data regions list.
    visible: Vec<VarId>,
    compute: Option<AccLeaf>,
    /// Whether there may be several teams, and no loop has been divided among them.
    has_teams: bool,
}

impl Context<'_> {
    fn block(&self, block: &[Stmt]) -> Option<Vec<Stmt>> {
        let mut translated = Vec::new();
        for stmt in block {
            if let Some(construct) = stmt.as_construct().filter(|it| it.acc_leaf().is_some()) {
                translated.extend(self.construct(construct)?);
                continue;
            }
            let mut stmt = stmt.clone();
            for inner in stmt.blocks_mut() {
                *inner = self.block(inner)?;
            }
            translated.push(stmt);
        }
        Some(translated)
    }

    fn construct(&self, construct: &Construct) -> Option<Vec<Stmt>> {
        let translated = match construct.acc_leaf()? {
            AccLeaf::Parallel | AccLeaf::Serial | AccLeaf::Kernels => self.kernel(construct)?,
            AccLeaf::Loop => match self.nest(construct)? {
                sequential if sequential.leaves.is_empty() => return Some(sequential.body),
                divided => divided,
            },
            AccLeaf::Cache | AccLeaf::Wait => return self.block(&construct.body),
            AccLeaf::HostData => return None,
            AccLeaf::Atomic => {
                let clauses = construct.clauses.iter().map(|clause| Clause::new(clause.kind.core()));
                Construct::new(&[Leaf::Atomic], clauses.collect(), construct.body.clone())
            }
            AccLeaf::Routine => {
                let inside = Context { has_teams: construct.has_acc(AccKind::Gang), ..self.clone() };
                let body = inside.block(&construct.body)?;
                let signature = construct.signature.clone();
                Construct { signature, ..Construct::new(&[Leaf::DeclareTarget], Vec::new(), body) }
            }
            AccLeaf::Data | AccLeaf::Declare | AccLeaf::EnterData | AccLeaf::ExitData | AccLeaf::Update => {
                let mut inside = self.clone();
                inside.visible.extend(construct.items().map(|item| item.place.variable));
                let (clauses, body) = (data_clauses(construct)?, inside.block(&construct.body)?);
                Construct::new(&[construct.outermost()], clauses, body)
            }
        };
        Some(vec![Stmt::Omp(translated)])
    }

    fn kernel(&self, compute: &Construct) -> Option<Construct> {
        let (case, has_teams) = (self.case, !compute.has_one_gang());
        let inside = Context { compute: compute.acc_leaf(), has_teams, ..self.clone() };
        let mut kernel = match compute.is_acc_loop() {
            true => inside.nest(compute)?,
            false => Construct::new(&[], Vec::new(), inside.block(&compute.body)?),
        };
        kernel.leaves.splice(..0, [Leaf::Target].into_iter().chain(has_teams.then_some(Leaf::Teams)));
        kernel.clauses.extend(data_clauses(compute)?);

        // One thread needs no reduction, and teams need that of each loop which they divide.
        let mut copies = Vec::from_iter(compute.gang_clauses().map(private_clause));
        for (clause, item) in compute.shared_reductions() {
            let is_listed = |it: &Clause| it.attribute().is_some() && it.lists(item.place.variable);
            if !copies.iter().chain(&kernel.clauses).any(is_listed) {
                copies.push(Clause { items: vec![item.clone()], ..private_clause(clause) });
            }
        }
        kernel.clauses.extend(copies.into_iter().filter(|it| has_teams || it.operator().is_none()));

        let is_copied = |&id: &VarId| {
            case.category(id) == Keyword::Scalar
                && (self.visible.contains(&id) || !compute.copies_scalar_in(case, id))
        };
        let copied = compute.implicit(case).into_iter().filter(is_copied);
        let mut copied = Vec::from_iter(copied.chain(compute.unmapped_results()));
        copied.retain(|&id| !case[id].storage.is_global());
        kernel
            .clauses
            .extend((!copied.is_empty()).then(|| Clause::new(Kind::Map).with(MapType::Tofrom).on(copied)));
        Some(kernel)
    }

    /// A loop that nothing divides gets no leaves.
    fn nest(&self, nest: &Construct) -> Option<Construct> {
        let mut leaves = Vec::new();
        if nest.partition(self.compute) == Partition::Independent {
            let is_bare = nest.levels().next().is_none();
            let is_for_gangs = self.compute.is_some() || nest.has_acc(AccKind::Gang);
            leaves.extend((self.has_teams && is_for_gangs).then_some(Leaf::Distribute));
            if nest.has_acc(AccKind::Worker) || is_bare && leaves.is_empty() {
                leaves.extend([Leaf::Parallel, Leaf::For]);
            }
            leaves.extend(nest.has_acc(AccKind::Vector).then_some(Leaf::Simd));
        }
        let mut clauses = Vec::new();
        if !leaves.is_empty() {
            clauses.extend((nest.depth() > 1).then(|| Clause::new(Kind::Collapse).with(nest.depth() as i64)));
            let copies = nest.loop_part(Leaf::Loop).clauses.into_iter().map(private_clause);
            clauses.extend(copies.filter(|it| it.operator().is_none() || leaves != [Leaf::Distribute]));
        }
        let inside = Context { has_teams: self.has_teams && leaves.is_empty(), ..self.clone() };
        Some(Construct::new(&leaves, clauses, inside.block(&nest.body)?))
    }
}

fn private_clause(clause: &Clause) -> Clause {
    Clause::new(clause.kind.core()).with_any(clause.operator()).on(clause.items.clone())
}

/// With the condition.
fn data_clauses(construct: &Construct) -> Option<Vec<Clause>> {
    use AccKind::*;
    let (mut clauses, is_final) = (Vec::new(), construct.has_acc(Finalize));
    for clause in &construct.clauses {
        let listing = Clause::new(clause.kind.core()).on(clause.items.clone());
        clauses.push(match clause.acc_kind()? {
            OnLocalDevice | NoCreate | Attach | Detach | Deviceptr => return None,
            Copyout if is_final => return None,
            _ if clause.has(Keyword::Zero) => return None,
            If => {
                let leaf = construct.is_acc_loop().then_some(Leaf::Target);
                Clause::new(Kind::If).with_any(leaf).given(clause.argument.clone()?)
            }
            Delete if is_final => listing.with(MapType::Delete),
            _ if clause.transfers().is_empty() => continue,
            _ => listing.with_any(clause.map_type()),
        });
    }
    Some(clauses)
}
