//! Whether a clause affects the result: whether a compiler that dropped or mishandled it could be found out.

use offuzz_grammar::openacc::AccKind;
use offuzz_grammar::{Atom, Case, Clause, ClauseKind as Kind, Keyword, Language, MapType, Modifier, Stmt};

use crate::{Expectation, Rule, interpret};

/// What altering a clause does to its case, from least to most telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    None,
    /// The program is no longer well formed.
    Malformed,
    /// It has a race, or no one result for some other reason.
    Refused,
    ChangesResult,
}

/// Why no conforming program's result can depend on the atom, if that is so.
pub fn why_inert(atom: Atom, language: Language) -> Option<&'static str> {
    const HINT: &str = "it only guides speed, placement or layout";
    const CHECK: &str = "it only makes an error of what a legal program does not do";
    const FREEDOM: &str = "it only lifts or adds a wait or an order that a race-free program does not need";
    const PROMISE: &str = "it only tells the compiler what holds anyway";
    const SPELLING: &str = "it says what holds without it";
    let Some(kind) = atom.clause() else { return Some("it is no clause") };
    let keyword = if let Atom::Keyword(_, keyword) = atom { Some(keyword) } else { None };
    match (kind, keyword) {
        (Kind::Acc(_), Some(Keyword::Readonly)) => Some(PROMISE),
        (Kind::Acc(_), Some(Keyword::PresentOr | Keyword::Queues)) => Some(SPELLING),
        (Kind::Acc(kind), _) => {
            use AccKind::*;
            match kind {
                NumWorkers | VectorLength | NumGangs | DeviceType | Collapse | Tile | Cached => Some(HINT),
                Gang | Worker | Vector | Seq | Independent | Auto => Some(HINT),
                Default | IfPresent | Present | NoCreate => Some(CHECK),
                Named | RuntimeCall | Update => Some(SPELLING),
                Async => Some(FREEDOM),
                _ => None,
            }
        }
        _ if atom == Atom::DirectiveName(kind) && kind != Kind::If => Some(SPELLING),
        (_, Some(Keyword::Storage)) => Some("it is another name for `alloc` or `release`"),
        (Kind::Schedule, Some(keyword)) if keyword != Keyword::Static => Some(HINT),
        (Kind::Map, Some(Keyword::Close)) => Some(HINT),
        (
            Kind::ProcBind | Kind::Collapse | Kind::Simdlen | Kind::Aligned | Kind::Nontemporal | Kind::Hint,
            _,
        ) => Some(HINT),
        (Kind::Grainsize | Kind::NumTasks | Kind::Allocate | Kind::UsesAllocators, _) => Some(HINT),
        (
            Kind::Final | Kind::Untied | Kind::Mergeable | Kind::Priority | Kind::Affinity | Kind::Threadset,
            _,
        ) => Some(HINT),
        (Kind::Sizes | Kind::Full | Kind::Partial | Kind::Replayable | Kind::Safesync, _) => Some(HINT),
        (Kind::Holds | Kind::Absent | Kind::Contains | Kind::NoOpenmp | Kind::NoOpenmpConstructs, _) => {
            Some(PROMISE)
        }
        (
            Kind::NoOpenmpRoutines | Kind::NoParallelism | Kind::Uniform | Kind::Inbranch | Kind::Notinbranch,
            _,
        ) => Some(PROMISE),
        (_, Some(Keyword::Ref | Keyword::Uval)) => Some(PROMISE),
        (_, Some(Keyword::Strict)) => Some(CHECK),
        (Kind::Fail | Kind::Flushed | Kind::Transparent | Kind::Permutation, _) => Some(FREEDOM),
        (Kind::When | Kind::Match, _) => {
            Some("it chooses a directive or a procedure, and that affects the result")
        }
        (Kind::Novariants | Kind::Nocontext | Kind::Canceled, _) | (_, Some(Keyword::RefPtrPtee)) => {
            Some(SPELLING)
        }
        (
            Kind::Default,
            Some(
                Keyword::Scalar | Keyword::Aggregate | Keyword::Allocatable | Keyword::Pointer | Keyword::All,
            ),
        ) => Some(CHECK),
        _ if atom == Atom::Number(Kind::NumTeams) => Some(HINT),
        (_, Some(Keyword::Present | Keyword::None)) | (Kind::At | Kind::Severity | Kind::Message, _) => {
            Some(CHECK)
        }
        _ if kind.may_be_unmet() => Some(CHECK),
        (Kind::Nowait | Kind::Nogroup | Kind::Order | Kind::Name | Kind::AtomicDefaultMemOrder, _) => {
            Some(FREEDOM)
        }
        (Kind::SeqCst | Kind::AcqRel | Kind::Acquire | Kind::Release | Kind::Relaxed, _) => Some(FREEDOM),
        // Any other default would be about the pointer, and leave it pointing at the host.
        (Kind::Defaultmap, Some(Keyword::Pointer)) if language.is_like_c() => Some(SPELLING),
        (Kind::Defaultmap, Some(Keyword::Default)) | (Kind::Update | Kind::DeviceType, _) => Some(SPELLING),
        (Kind::Enter | Kind::DeclareTo | Kind::Indirect, _) => Some("it only makes code or data available"),
        _ => None,
    }
}

/// The case with one clause that holds the atom dropped or altered, in every way.
pub fn alterations(case: &Case, atom: Atom) -> Vec<Case> {
    let mut altered = Vec::new();
    for (number, construct) in case.constructs() {
        for (index, clause) in
            construct.clauses.iter().enumerate().filter(|(_, clause)| clause.atoms().contains(&atom))
        {
            for instead in mishandlings(clause, atom) {
                let mut case = case.clone();
                let mut construct = construct.clone();
                construct.clauses.splice(index..=index, instead);
                // A directive that has nothing left to move goes too.
                let is_idle = construct.outermost().moves_data_only()
                    && construct.clauses.iter().all(|clause| clause.transfers().is_empty());
                case.splice(number, |_| if is_idle { construct.body } else { vec![Stmt::Omp(construct)] });
                altered.push(case);
            }
        }
    }
    altered
}

/// What a compiler might take the clause for. `None` is nothing at all.
fn mishandlings(clause: &Clause, atom: Atom) -> Vec<Option<Clause>> {
    let swapped = |old: Modifier, new: Modifier| Some(clause.clone().without(old).with(new));
    match atom {
        Atom::MapType(old) => {
            use MapType::*;
            let others: &[MapType] = match old {
                To => &[Alloc],
                From => &[Alloc, Release],
                Tofrom => &[To, From],
                Alloc => &[To, Tofrom],
                Release => &[From, Delete],
                Delete => &[Release],
            };
            others.iter().map(|&new| swapped(old.into(), new.into())).collect()
        }
        Atom::Keyword(
            _,
            keyword @ (Keyword::Always | Keyword::Conditional | Keyword::Inscan | Keyword::Task),
        ) => {
            vec![Some(clause.clone().without(keyword))]
        }
        Atom::Keyword(Kind::Defaultmap, keyword @ (Keyword::To | Keyword::From)) => {
            vec![None, swapped(keyword.into(), Keyword::Alloc.into())]
        }
        Atom::Keyword(Kind::Default, Keyword::Firstprivate) => {
            vec![None, swapped(Keyword::Firstprivate.into(), Keyword::Private.into())]
        }
        Atom::Clause(Kind::Firstprivate) => {
            vec![None, Some(Clause { kind: Kind::Private, ..clause.clone() })]
        }
        Atom::Clause(Kind::Acc(
            kind @ (AccKind::Copy | AccKind::Copyin | AccKind::Copyout | AccKind::Firstprivate),
        )) => {
            let instead: &[AccKind] = match kind {
                AccKind::Copy => &[AccKind::Copyin, AccKind::Copyout],
                AccKind::Firstprivate => &[AccKind::Private],
                _ => &[AccKind::Create, AccKind::Delete],
            };
            instead.iter().map(|&other| Some(other.clause().on(clause.items.clone()))).collect()
        }
        Atom::Keyword(_, Keyword::Zero) => vec![Some(clause.clone().without(Keyword::Zero))],
        Atom::Argument(_) => vec![Some(Clause { argument: None, ..clause.clone() })],
        Atom::Number(_) => vec![clause.number().map(|number| clause.clone().without(number))],
        _ if clause.kind == Kind::Bind && !clause.has(Keyword::Thread) => {
            vec![Some(Clause::new(Kind::Bind).with(Keyword::Thread))]
        }
        _ => vec![None],
    }
}

/// The most that any of the atom's [`alterations`] does.
pub fn effect(case: &Case, language: Language, expectation: &Expectation, atom: Atom) -> Effect {
    let values = |expectation: &Expectation| {
        expectation.observations.iter().map(|seen| seen.value).collect::<Vec<_>>()
    };
    let effect_of = |altered: Case| match interpret(&altered, language) {
        Ok(other) if values(&other) == values(expectation) => Effect::None,
        Ok(_) => Effect::ChangesResult,
        // A map type that the directive does not take is no mishandling.
        Err(refusal) if matches!(refusal.rule, Rule::Static(_)) && matches!(atom, Atom::MapType(_)) => {
            Effect::None
        }
        Err(refusal) if matches!(refusal.rule, Rule::Static(_)) => Effect::Malformed,
        Err(_) => Effect::Refused,
    };
    alterations(case, atom).into_iter().map(effect_of).max().unwrap_or(Effect::None)
}
