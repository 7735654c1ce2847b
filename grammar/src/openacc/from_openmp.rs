//! An OpenMP case, said in OpenACC.
//!
//! Teams become gangs, threads workers, and lanes the vector. The result mostly means the same, but only the interpreter
//! can tell: check it like any other case.

use super::{AccKind, AccLeaf, LEVELS};
use crate::{
    Case, Clause, ClauseKind as Kind, Construct, Indirection, Item, Keyword, Language, Leaf, MapType,
    Modifier, Stmt, Storage, SyntaxForm, Triplet, Type, VarId, Version,
};

/// `None` if the case has something that OpenACC has no word for.
pub fn from_openmp(case: &Case, version: Version, language: Language) -> Option<Case> {
    case.mappers.is_empty().then_some(())?;
    let translator = Translator { case, version, language };
    let body = translator.block(&case.body, &Context::default())?;
    let procedures =
        case.definitions().map(|it| translator.procedure(it.construct)).collect::<Option<_>>()?;
    let mut translated = Case { version, body, procedures, ..case.without_body() };
    for variable in &mut translated.variables {
        let has_values = variable.storage == Storage::Declared && !variable.initial.is_empty();
        if has_values || variable.storage == Storage::Enter {
            variable.storage = Storage::To;
        }
    }
    translated.walk_mut(&mut |stmt| take_whole_rows(case, stmt));
    give_routines_their_levels(&mut translated);
    Some(translated)
}

struct Translator<'c> {
    case: &'c Case,
    version: Version,
    language: Language,
}

/// What stands around a statement, in its own procedure.
#[derive(Clone, Default)]
struct Context {
    /// The variables that data regions list, each with whether that region has a condition.
    visible: Vec<(VarId, bool)>,
    /// The coarsest level that no loop has taken.
    free_level: usize,
    /// Whether several gangs all run the code.
    is_redundant: bool,
    is_in_routine: bool,
    /// The reductions of the nearest loop, a clause for each item.
    reductions: Vec<Clause>,
}

impl Translator<'_> {
    fn procedure(&self, procedure: &Construct) -> Option<Stmt> {
        let signature = procedure.signature.as_ref().filter(|it| it.directives.is_empty())?;
        let has_no_name =
            [SyntaxForm::FunctionObject, SyntaxForm::StaticMethod].iter().any(|&it| signature.has(it));
        let leaf = match procedure.is_for_host() {
            true => Leaf::HostCall,
            false if signature.is_inline() || has_no_name => Leaf::Call,
            false => Leaf::Acc(AccLeaf::Routine),
        };
        let context = Context { is_in_routine: !procedure.is_for_host(), ..Context::default() };
        let definition = Construct::new(&[leaf], Vec::new(), self.block(&procedure.body, &context)?);
        Some(Stmt::Omp(Construct { signature: Some(signature.clone()), ..definition }))
    }

    fn block(&self, block: &[Stmt], context: &Context) -> Option<Vec<Stmt>> {
        let mut translated = Vec::new();
        for stmt in block {
            match stmt {
                Stmt::Omp(construct) => translated.extend(self.construct(construct, context)?),
                // Only a directive makes the variable of a loop in a routine private to its thread.
                Stmt::Loop(_)
                    if self.language == Language::Fortran
                        && context.is_in_routine
                        && context.free_level > 0 =>
                {
                    let sequential = Construct::new(&[Leaf::Simd], Vec::new(), vec![stmt.clone()]);
                    translated.push(Stmt::Omp(self.loop_over(&sequential, &[], context)?));
                }
                Stmt::Spelled(spelled)
                    if spelled.nest().is_some() && !spelled.syntax_form.is_transparent() =>
                {
                    translated.push(stmt.clone())
                }
                _ => {
                    let mut stmt = stmt.clone();
                    for inner in stmt.blocks_mut() {
                        *inner = self.block(inner, context)?;
                    }
                    translated.push(stmt);
                }
            }
        }
        Some(translated)
    }

    fn construct(&self, construct: &Construct, context: &Context) -> Option<Vec<Stmt>> {
        let (leaf, mut clauses) = match construct.outermost() {
            Leaf::Target => return self.kernel(construct, context),
            Leaf::TargetData => (AccLeaf::Data, Vec::new()),
            Leaf::EnterData => (AccLeaf::EnterData, Vec::new()),
            Leaf::ExitData => (AccLeaf::ExitData, Vec::new()),
            Leaf::Update => (AccLeaf::Update, vec![AccKind::IfPresent.clause()]),
            Leaf::Atomic => return Some(vec![atomic(construct)?]),
            _ => {
                let nest = self.loop_over(construct, &wanted_levels(self.case, construct)?, context)?;
                return Some(vec![Stmt::Omp(nest)]);
            }
        };
        construct.clauses.iter().all(|it| it.kind == Kind::If || !it.transfers().is_empty()).then_some(())?;
        clauses.splice(..0, data_clauses(construct)?.into_iter().chain(condition(construct)));
        let mut inside = context.clone();
        let listed = construct.items().filter(|item| item.place.is_variable());
        inside.visible.extend(listed.map(|item| (item.place.variable, construct.has(Kind::If))));
        let body = self.block(&construct.body, &inside)?;
        Some(with_updates(construct, with_finalize_apart(construct, leaf.construct(clauses, body))))
    }

    fn kernel(&self, target: &Construct, context: &Context) -> Option<Vec<Stmt>> {
        let has_teams = matches!(&target.body[..], [only] if only.is(Leaf::Teams));
        let merged = if has_teams { target.merged()? } else { target.clone() };
        let (mut clauses, takes_loop) = (data_clauses(&merged)?, merged.innermost().takes_loop());
        clauses.extend(condition(&merged));
        let gangs = merged.clause(Kind::NumTeams).and_then(|clause| clause.argument.clone());
        clauses.extend(gangs.map(|gangs| AccKind::NumGangs.clause().given(gangs)));
        let is_gangs = |clause: &&Clause| clause.kind == Kind::Firstprivate || !takes_loop;
        clauses.extend(merged.clauses.iter().filter(is_gangs).filter_map(private_clause));

        let mut kernel = if takes_loop {
            let mut levels = wanted_levels(self.case, &merged)?;
            levels.splice(..usize::from(levels[0] == 0), [0]);
            let nest = self.loop_over(&merged, &levels, &Context::default())?;
            clauses.splice(..0, nest.clauses);
            Construct::new(&[Leaf::Acc(AccLeaf::Parallel), Leaf::Acc(AccLeaf::Loop)], clauses, nest.body)
        } else {
            (merged.innermost() != Leaf::Parallel && merged.clauses.iter().all(is_translated))
                .then_some(())?;
            let is_redundant = merged.leaves.contains(&Leaf::Teams);
            let inside =
                Context { is_redundant, reductions: one_for_each_item(&clauses), ..Context::default() };
            let has_loops =
                self.case.reaches(&merged.body, |it| it.as_construct().is_some_and(|it| it.depth() > 0));
            let one = crate::Expr::constant(crate::Scalar::I32, 1);
            clauses.extend((has_loops && !is_redundant).then(|| AccKind::NumGangs.clause().given(one)));
            let leaf = if is_redundant || has_loops { AccLeaf::Parallel } else { AccLeaf::Serial };
            leaf.construct(clauses, self.block(&merged.body, &inside)?)
        };
        self.list_what_would_differ(&mut kernel, context);
        Some(with_updates(&merged, vec![Stmt::Omp(kernel)]))
    }

    /// Lists the variables to which OpenACC would give another attribute unasked, or an unclear one.
    fn list_what_would_differ(&self, kernel: &mut Construct, context: &Context) {
        let case = self.case;
        let region_of = |variable| context.visible.iter().rfind(|(listed, _)| *listed == variable);
        let reduced = Vec::from_iter(kernel.shared_reductions().iter().map(|(_, item)| item.place.variable));
        let mut listed: Vec<(AccKind, Item)> = Vec::new();
        for variable in kernel.implicit(case).into_iter().filter(|&id| !case[id].storage.is_global()) {
            let (ty, region) = (&case[variable].ty, region_of(variable));
            let is_visible = region.is_some_and(|(_, is_conditional)| !is_conditional);
            let kind = match case.category(variable) {
                Keyword::Scalar if region.is_some() || reduced.contains(&variable) => AccKind::Firstprivate,
                Keyword::Scalar => continue,
                _ if is_visible => continue,
                _ if ty.indirection() == Some(Indirection::CPointer) => AccKind::Present,
                _ if region.is_some() || ty.target().is_scalar() => AccKind::Copy,
                _ => continue,
            };
            listed.push((kind, variable.into()));
        }
        let is_only_in_parts = |&id: &VarId| {
            case[id].ty.indirection() == Some(Indirection::CPointer)
                && kernel.maps(id)
                && kernel.data_item(id).is_none()
        };
        listed.extend(
            kernel.named().into_iter().filter(is_only_in_parts).map(|id| (AccKind::Present, id.into())),
        );
        if self.version < Version::Acc2_7 {
            let results = kernel.clauses.iter().filter(|it| it.operator().is_some()).flat_map(|it| &it.items);
            let unmapped = results.filter(|item| !kernel.maps(item.place.variable));
            listed.extend(unmapped.map(|item| (AccKind::Copy, item.clone())));
        }
        for (kind, item) in listed {
            match kernel
                .clauses
                .iter_mut()
                .find(|it| it.kind == kind.into())
                .filter(|_| kind != AccKind::Present)
            {
                Some(alike) => alike.items.push(item),
                // A structure must be listed before its members.
                None if kind == AccKind::Present => kernel.clauses.insert(0, kind.clause().on([item])),
                None => kernel.clauses.push(kind.clause().on([item])),
            }
        }
    }

    /// A loop gets those of the levels that are free, or else the next finer one. With none it is sequential.
    fn loop_over(&self, construct: &Construct, wanted: &[usize], context: &Context) -> Option<Construct> {
        construct.clauses.iter().all(is_translated).then_some(())?;
        let mut levels = Vec::from_iter(wanted.iter().map(|&level| level.max(context.free_level)));
        levels.dedup();
        levels.retain(|&level| level < LEVELS.len() && (wanted[0] == 0 || !context.is_redundant));
        let copied =
            construct.clauses.iter().filter(|it| it.kind == Kind::Firstprivate).flat_map(Clause::listed);
        let (written, is_gangs) =
            (self.case.written_by(&construct.body), construct.outermost() == Leaf::Target);
        copied.into_iter().all(|id| !written.contains(&id) || is_gangs && levels == [0]).then_some(())?;

        let mut clauses = Vec::from_iter(levels.iter().map(|&level| LEVELS[level].clause()));
        clauses.extend(levels.is_empty().then(|| AccKind::Seq.clause()));
        let depth = construct.clause(Kind::Collapse).and_then(Clause::number);
        clauses.extend(depth.map(|depth| AccKind::Collapse.clause().with(depth)));
        clauses.extend(
            construct.clauses.iter().filter(|it| it.kind != Kind::Firstprivate).filter_map(private_clause),
        );
        let named = construct.named();
        let goes_on = |clause: &&Clause| {
            clause.listed().all(|id| named.contains(&id) && !clauses.iter().any(|own| own.lists(id)))
        };
        clauses.extend(Vec::from_iter(context.reductions.iter().filter(goes_on).cloned()));

        let inside = Context {
            free_level: levels.last().map_or(context.free_level, |finest| finest + 1),
            is_redundant: context.is_redundant && levels.is_empty(),
            reductions: one_for_each_item(&clauses),
            ..context.clone()
        };
        let mut nest = AccLeaf::Loop.construct(clauses, construct.body.clone());
        *nest.inner_body_mut()? = self.block(construct.inner_body(), &inside)?;
        Some(nest)
    }
}

/// `None` unless its leaves are a loop that teams, threads or lanes divide.
fn wanted_levels(case: &Case, construct: &Construct) -> Option<Vec<usize>> {
    let has = |leaf| construct.leaves.contains(&leaf);
    let is_plain = matches!(construct.innermost(), Leaf::Distribute | Leaf::For | Leaf::Simd)
        && has(Leaf::Parallel) == has(Leaf::For)
        && !construct.makes_tasks()
        && construct.transformation().is_none();
    let holds_loops =
        case.reaches(&construct.body, |stmt| stmt.as_construct().is_some_and(|it| it.depth() > 0));
    let has_workers = has(Leaf::For) && (holds_loops || has(Leaf::Simd));
    let has_lanes = has(Leaf::Simd) || has(Leaf::For) && !has_workers;
    let levels = [has(Leaf::Distribute), has_workers, has_lanes];
    is_plain.then(|| (0..LEVELS.len()).filter(|&level| levels[level]).collect())
}

/// Whether a clause of a kernel or a loop is translated, or is a hint that can go.
fn is_translated(clause: &Clause) -> bool {
    use Kind::*;
    match clause.kind {
        If => clause.directive().is_none_or(|leaf| leaf == Leaf::Target),
        Reduction => clause.keywords().all(|keyword| keyword == Keyword::Default),
        Default => clause.has(Keyword::Shared) || clause.has(Keyword::None),
        kind => {
            matches!(kind, Map | NumTeams | Collapse | Private | Firstprivate | Shared)
                || matches!(
                    kind,
                    NumThreads | ThreadLimit | ProcBind | Schedule | DistSchedule | Order | Simdlen
                )
        }
    }
}

fn private_clause(clause: &Clause) -> Option<Clause> {
    let kind = match clause.kind {
        Kind::Private => AccKind::Private,
        Kind::Firstprivate => AccKind::Firstprivate,
        Kind::Reduction => AccKind::Reduction,
        _ => return None,
    };
    Some(kind.clause().with_any(clause.operator()).on(clause.items.clone()))
}

fn one_for_each_item(clauses: &[Clause]) -> Vec<Clause> {
    let reductions = clauses.iter().filter(|clause| clause.operator().is_some());
    reductions
        .flat_map(|it| it.items.iter().map(|item| Clause { items: vec![item.clone()], ..it.clone() }))
        .collect()
}

fn condition(construct: &Construct) -> Option<Clause> {
    Some(AccKind::If.clause().given(construct.clause(Kind::If)?.argument.clone()?))
}

fn atomic(construct: &Construct) -> Option<Stmt> {
    let kinds = [AccKind::Read, AccKind::Write, AccKind::Update, AccKind::Capture];
    let kind = kinds.into_iter().rfind(|&kind| construct.has(Kind::Acc(kind).core()));
    let clauses = Vec::from_iter(kind.map(AccKind::clause));
    (!construct.has(Kind::Compare)).then(|| AccLeaf::Atomic.stmt(clauses, construct.body.clone()))
}

fn data_clauses(construct: &Construct) -> Option<Vec<Clause>> {
    let translated = |clause: &Clause| {
        let is_plain =
            |modifier: &Modifier| !matches!(modifier, Modifier::Keyword(Keyword::Iterator | Keyword::Mapper));
        let must_be_present = clause.has(Keyword::Present) && !construct.outermost().is_standalone();
        let kind = match (clause.kind, clause.map_type()) {
            (_, Some(_)) if must_be_present => AccKind::Present,
            (_, Some(map_type)) => AccKind::of_map_type(map_type),
            (Kind::To, None) => AccKind::Device,
            (_, None) => AccKind::UpdateSelf,
        };
        let is_sayable =
            clause.modifiers.iter().all(is_plain) && clause.items.iter().all(|it| !it.is_pointer);
        is_sayable.then(|| kind.clause().on(clause.items.clone()))
    };
    construct.clauses.iter().filter(|clause| !clause.transfers().is_empty()).map(translated).collect()
}

/// `finalize` holds for a whole directive, so what OpenMP deletes gets one of its own.
fn with_finalize_apart(original: &Construct, mut exit: Construct) -> Vec<Stmt> {
    let deletes = original.clauses.iter().filter(|clause| clause.map_type() == Some(MapType::Delete));
    let deleted = Vec::from_iter(deletes.flat_map(|clause| clause.items.clone()));
    exit.drop_items(|_, item| deleted.contains(item));
    let is_left = exit.items().next().is_some();
    let finalized = (!deleted.is_empty()).then(|| {
        let clauses = [AccKind::Delete.clause().on(deleted), AccKind::Finalize.clause()];
        AccLeaf::ExitData.stmt(Vec::from_iter(clauses.into_iter().chain(condition(original))), [])
    });
    is_left.then_some(Stmt::Omp(exit)).into_iter().chain(finalized).collect()
}

/// An `update` makes the copies that `always` would. A component that enters needs none.
fn with_updates(original: &Construct, translated: Vec<Stmt>) -> Vec<Stmt> {
    let update = |kind: AccKind, copies: fn(MapType) -> bool| {
        let always =
            original.clauses.iter().filter(|it| it.has(Keyword::Always) && it.map_type().is_some_and(copies));
        let enters = |item: &&Item| original.outermost() == Leaf::EnterData && !item.place.fields.is_empty();
        let items = Vec::from_iter(always.flat_map(|clause| &clause.items).filter(|it| !enters(it)).cloned());
        (!items.is_empty()).then(|| {
            let clauses = [kind.clause().on(items), AccKind::IfPresent.clause()];
            AccLeaf::Update.stmt(Vec::from_iter(clauses.into_iter().chain(condition(original))), [])
        })
    };
    let (mut before, mut after) =
        (update(AccKind::Device, MapType::copies_in), update(AccKind::UpdateSelf, MapType::copies_out));
    if original.outermost() == Leaf::ExitData {
        before = after.take();
    }
    before.into_iter().chain(translated).chain(after).collect()
}

/// Only `update` may list a part of a row. What a region gains by that must come back as it was.
fn take_whole_rows(case: &Case, stmt: &mut Stmt) {
    let Stmt::Omp(construct) = stmt else { return };
    let is_region = !construct.outermost().is_standalone();
    for clause in construct.clauses.iter_mut().filter(|it| it.direction().is_none()) {
        for item in &mut clause.items {
            let dimensions = case.type_of(&item.place).map_or(&[][..], Type::dimensions);
            if !item.has_whole_rows(dimensions) {
                item.section.splice(1.., dimensions[1..].iter().copied().map(Triplet::whole));
                if is_region && clause.kind == AccKind::Copyout.into() {
                    clause.kind = AccKind::Copy.into();
                }
            }
        }
    }
}

/// Each gets the coarsest level of the loops that it reaches.
fn give_routines_their_levels(case: &mut Case) {
    let level_of = |stmt: &Stmt| {
        let loops = case.reached(stmt.blocks()[0]).into_iter().filter_map(Stmt::as_construct);
        loops.flat_map(Construct::levels).min().map_or(AccKind::Seq, |level| LEVELS[level])
    };
    let levels = Vec::from_iter(case.procedures.iter().map(level_of));
    for (stmt, level) in case.procedures.iter_mut().zip(levels) {
        if let Stmt::Omp(routine) = stmt
            && routine.acc_leaf().is_some()
        {
            routine.clauses.push(level.clause());
        }
    }
}
