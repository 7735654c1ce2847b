//! Directives and clauses that change no result: assumptions, flushes, and hints for tasks.

use offuzz_grammar::{
    Atom, Case, Clause, ClauseKind as Kind, Construct, Expr, Indirection, Keyword, Leaf, Scalar, Stmt, Type,
};

use crate::choosing::Choosing;
use crate::edits::set_first;
use crate::rewriter::Rewriter;

/// Each needs nothing of its construct's block.
pub(super) const OPTIONAL_CLAUSES: &[Kind] = &[
    Kind::Final,
    Kind::Untied,
    Kind::Mergeable,
    Kind::Priority,
    Kind::Affinity,
    Kind::Threadset,
    Kind::Transparent,
    Kind::Replayable,
    Kind::Safesync,
    Kind::Fail,
];

pub(super) const ASSUMPTIONS: &[Kind] = &[
    Kind::Holds,
    Kind::Absent,
    Kind::Contains,
    Kind::NoOpenmp,
    Kind::NoOpenmpConstructs,
    Kind::NoOpenmpRoutines,
    Kind::NoParallelism,
];

impl Rewriter<'_> {
    pub(super) fn optional_clause(&mut self, case: &mut Case) -> Option<()> {
        let takes = |it: &Construct, kind: Kind| {
            kind.goes_on_any(&it.leaves, case.version)
                && !it.has(kind)
                && (kind != Kind::Fail || it.has(Kind::Compare))
        };
        let options =
            OPTIONAL_CLAUSES.iter().filter(|&&kind| case.constructs().any(|(_, it)| takes(it, kind)));
        let kind = self.needs(&Vec::from_iter(options.map(|&kind| (kind, 1))), Atom::Clause)?;
        let (number, construct) = self.any_construct(case, |it| takes(it, kind))?;
        let (mut clause, mut setting) = (Clause::new(kind), None);
        match kind {
            Kind::Final => {
                let [holds, is_dynamic] = [(); 2].map(|()| self.dice.flip());
                (clause.argument, setting) = self.condition(case, holds, is_dynamic);
            }
            Kind::Priority => clause = clause.given(Expr::constant(Scalar::I32, self.dice.between(0..=9))),
            Kind::Affinity => clause = clause.on([self.dice.any(&construct.unlisted(case))?]),
            Kind::Threadset => clause = self.worded(kind, Keyword::OmpTeam)?,
            Kind::Fail => clause = self.worded(kind, Keyword::Relaxed)?,
            Kind::Transparent | Kind::Safesync if self.uses(Atom::Number(kind), 50) => {
                clause = clause.with(self.dice.between(1..=4))
            }
            _ => {}
        }
        case.edit_construct(number, |construct| {
            if clause.kind == Kind::Fail && !clause.has(Keyword::Relaxed) {
                construct.clauses.retain(|it| {
                    !it.kind.goes_on(Leaf::Flush, offuzz_grammar::Version::V6_0) && it.kind != Kind::Relaxed
                });
                construct.clauses.push(Clause::new(Kind::SeqCst));
            }
            construct.clauses.push(clause);
        });
        set_first(case, setting);
        Some(())
    }

    /// `strict`, and `ref_ptr_ptee`.
    pub(super) fn optional_keyword(&mut self, case: &mut Case) -> Option<()> {
        let is_pointer = |ty: &Type| ty.indirection() == Some(Indirection::FortranPointer);
        let mut options = Vec::new();
        for (number, construct) in case.constructs() {
            for (index, clause) in construct.clauses.iter().enumerate() {
                let has_pointers =
                    clause.items.iter().all(|item| case.type_of(&item.place).is_some_and(is_pointer));
                let keywords =
                    [Keyword::Strict].into_iter().chain(has_pointers.then_some(Keyword::RefPtrPtee));
                let taken =
                    keywords.filter(|&keyword| clause.kind.takes(keyword, case.version, self.language));
                options.extend(taken.map(|keyword| ((number, index, clause.kind, keyword), 1)));
            }
        }
        let (number, index, kind, keyword) =
            self.needs(&options, |(_, _, kind, keyword)| Atom::Keyword(kind, keyword))?;
        case.edit_construct(number, |construct| {
            let clause = construct.clauses[index].clone().with(keyword);
            let is_team = kind == Kind::NumThreads;
            construct.clauses[index] =
                if is_team { clause.given(Expr::constant(Scalar::I32, 1)) } else { clause };
        });
        Some(())
    }

    pub(super) fn assume(&mut self, case: &mut Case) -> Option<()> {
        let options = Vec::from_iter(ASSUMPTIONS.iter().map(|&kind| (kind, self.has(kind).into())));
        let (kind, number) = (self.needs(&options, Atom::Clause)?, self.any_on_device(case, |_| true)?);
        let (argument, setting) =
            if kind == Kind::Holds { self.condition(case, true, true) } else { (None, None) };
        let clause = Clause { argument, ..self.worded(kind, Keyword::Parallel).unwrap_or(Clause::new(kind)) };
        let (block, first) = case.block_of(number);
        let body = block.drain(first..block.len().min(first + 1 + self.dice.below(3))).collect();
        block.insert(first, Stmt::Omp(Construct::new(&[Leaf::Assume], vec![clause], body)));
        set_first(case, setting);
        Some(())
    }

    /// `flush`, `taskyield` or `nothing`, after some store.
    pub(super) fn standalone_directive(&mut self, case: &mut Case) -> Option<()> {
        let leaf = self.leaf_among(&[(Leaf::Flush, 5), (Leaf::Taskyield, 1), (Leaf::Nothing, 1)])?;
        let number = self.any_on_device(case, |stmt| stmt.as_store().is_some())?;
        let stored = case.statements()[number].as_store()?.0.variable;
        let orders = [Kind::AcqRel, Kind::Release, Kind::Acquire, Kind::SeqCst];
        let clause = match leaf {
            Leaf::Flush if self.uses(Kind::Flushed, 25) => Some(Clause::new(Kind::Flushed).on([stored])),
            Leaf::Flush if self.dice.flip() => {
                Some(Clause::new(self.dice.pick(&orders))).filter(|it| it.kind.goes_on(leaf, case.version))
            }
            _ => None,
        };
        let directive = Construct::new(&[leaf], Vec::from_iter(clause), Vec::new());
        case.splice(number, |store| vec![store, Stmt::Omp(directive)]);
        Some(())
    }

    /// A `cancel` whose condition is false, or a `cancellation point`.
    pub(super) fn cancel(&mut self, case: &mut Case) -> Option<()> {
        let leaf = self.leaf_among(&[(Leaf::Cancel, 3), (Leaf::CancellationPoint, 1)])?;
        let region = |it: &Construct| match it.innermost() {
            Leaf::Parallel => Some(Keyword::Parallel),
            Leaf::For if !it.leaves.contains(&Leaf::Distribute) => Some(Keyword::For),
            Leaf::Section => Some(Keyword::Sections),
            Leaf::Task => Some(Keyword::Taskgroup),
            _ => None,
        };
        let (number, outer) =
            self.any_construct(case, |it| region(it).is_some() && !it.inner_body().is_empty())?;
        let mut clauses = vec![Clause::new(Kind::Canceled).with(region(&outer)?)];
        let (argument, setting) =
            if leaf == Leaf::Cancel { self.condition(case, false, true) } else { (None, None) };
        let name = self.uses(Atom::DirectiveName(Kind::If), 30).then_some(leaf);
        clauses.extend(argument.map(|argument| Clause::new(Kind::If).with_any(name).given(argument)));
        let (block, _) = case.block_of(number + 1 + outer.depth());
        block.insert(
            self.dice.below(block.len() + 1),
            Stmt::Omp(Construct::new(&[leaf], clauses, Vec::new())),
        );
        set_first(case, setting);
        Some(())
    }

    /// What all threads of a team run goes into a `scope`. If that is all that they run, so may the team's lists.
    pub(super) fn open_scope(&mut self, case: &mut Case) -> Option<()> {
        let is_replicated = |stmt: &Stmt| {
            !Stmt::any_in(std::slice::from_ref(stmt), |it| {
                it.as_construct().is_some_and(Construct::is_collective)
            })
        };
        let (number, mut team) = self.any_construct(case, |it| {
            it.innermost() == Leaf::Parallel && it.body.iter().any(is_replicated)
        })?;
        let first = team.body.iter().position(is_replicated)?;
        let count = team.body[first..].iter().take_while(|stmt| is_replicated(stmt)).count();
        let mut scope =
            Construct::new(&[Leaf::Scope], Vec::new(), team.body.drain(first..first + count).collect());
        let named = scope.named();
        let others = Construct::new(&[Leaf::Scope], Vec::new(), team.body.clone()).named();
        let mut moves = |it: &mut Clause| {
            let is_its_own = it.listed().all(|id| named.contains(&id) && !others.contains(&id));
            it.attribute().is_some()
                && it.kind.goes_on(Leaf::Scope, case.version)
                && is_its_own
                && !self.dice.one_in(4)
        };
        scope.clauses.extend(team.clauses.extract_if(.., &mut moves));
        scope.clauses.extend(self.uses(Kind::Nowait, 25).then(|| Clause::new(Kind::Nowait)));
        team.body.insert(first, Stmt::Omp(scope));
        case.edit_construct(number, |construct| *construct = team);
        Some(())
    }
}
