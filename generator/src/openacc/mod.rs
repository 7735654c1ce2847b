//! Cases in OpenACC.
//!
//! The data, the procedures and the loop nests grow as they do for OpenMP, from those productions that both models can
//! say. That tree is [translated](from_openmp), and the rewrites in this folder then give it all that only OpenACC has.

mod compute;
mod data;
mod loops;
mod queues;
mod table;

use offuzz_grammar::openacc::{AccKind, AccLeaf, from_openmp};
use offuzz_grammar::{
    Atom, Case, ClauseKind as Kind, DIRECTIVES, Form, Keyword, Language, Leaf, MapType, Model, Reduction,
    Stmt, Version,
};
use offuzz_oracle::{Expectation, Refusal, Rule};

use crate::builder::Builder;
use crate::choosing::Choosing;
use crate::config;
use crate::constraints::{Constraints, InLanguage};
use crate::dice::Dice;
use crate::features::Features;
use crate::growing::affects_result;
use crate::patterns::holds;
use crate::repair::repair;
use crate::rewriter::Rewriter;
use crate::steering::Steering;

/// It attaches pointers, and takes no array for mapped that is present only in part.
const GROWN_AS: Version = Version::V5_0;
/// It has every feature of the base languages.
const REWRITTEN_AS: Version = Version::V5_2;

impl Constraints {
    /// One attempt at a case that holds all the wanted atoms.
    pub(crate) fn grow_openacc(
        &self,
        part: &InLanguage,
        wanted: &[Atom],
        demands_effect: bool,
        mut dice: Dice,
    ) -> Option<(Case, Expectation)> {
        let (language, drawn) =
            (part.language, dice.weighted(config::ACC_VERSIONS)?.min(self.newest_in(part)));
        let version =
            wanted.iter().filter_map(|atom| atom.since_in(Model::OpenAcc)).fold(drawn, Version::max);
        let shared =
            Vec::from_iter(wanted.iter().copied().filter(|atom| atom.since_in(Model::OpenMp).is_some()));
        let steps =
            wanted.iter().chain(&self.steering.favoured).flat_map(|&atom| steps_in_openmp(atom, language));
        let steering =
            Steering { favoured: steps.collect(), translation: Some(version), ..self.steering.clone() };
        let unsayable = Atom::all().filter(|&atom| !self.may_grow(atom, version, language));
        let growing = Constraints { excluded: unsayable.collect(), steering, ..self.clone() };

        let features =
            Features::draw(&mut dice, &shared, &growing.excluded, &growing.steering, language, REWRITTEN_AS);
        let mut builder = Builder::new(dice, features, language, GROWN_AS);
        builder.build();
        let mut rewriter = builder.into_rewriter();
        rewriter.case.version = REWRITTEN_AS;
        let grown = rewriter.case.clone();
        let expectation = (0..config::TRIES_AT_ONCE).find_map(|_| {
            rewriter.case = grown.clone();
            rewriter.rewrite_within_exclusions(&growing);
            rewriter.case = from_openmp(&rewriter.case, version, language)?;
            settle(&mut rewriter.case, language).filter(|it| it.measures_device(&rewriter.case))
        })?;

        rewriter.features =
            Features::draw(&mut rewriter.dice, wanted, &self.excluded, &self.steering, language, version);
        let serves = |case: &Case, expectation: &Expectation, atom: Atom| {
            case.atoms(language).contains(&atom)
                && (!demands_effect || affects_result(case, language, expectation, atom))
        };
        let expectation = rewriter.rewrite(table::REWRITES, expectation, &serves, self);
        let is_fit = holds(&rewriter.case.atoms(language), wanted)
            && wanted.iter().all(|&atom| serves(&rewriter.case, &expectation, atom));
        is_fit.then_some((rewriter.case, expectation))
    }

    /// Whether the tree may have the atom before it is translated.
    fn may_grow(&self, atom: Atom, version: Version, language: Language) -> bool {
        let is_shared = atom.exists_at(version, language) && atom.since_in(Model::OpenMp).is_some();
        let is_allowed = |atom: Atom| !self.excluded.contains(&atom);
        match atom {
            Atom::Form(Form::Link) => is_allowed(Form::DeclareLink.into()),
            _ if is_shared => is_allowed(atom),
            _ => counterparts(atom).is_some_and(|atoms| atoms.into_iter().all(is_allowed)),
        }
    }
}

/// What an atom of OpenMP becomes, if it is one that cases grow with.
fn counterparts(atom: Atom) -> Option<Vec<Atom>> {
    use Leaf::*;
    let kind = match atom {
        Atom::Directive(index, _) => {
            return Some(match DIRECTIVES[index] {
                [Target | Teams] | [Target, Teams] => Vec::new(),
                [TargetData] => vec![AccLeaf::Data.into()],
                [EnterData | ExitData] => vec![AccLeaf::EnterData.into(), AccLeaf::ExitData.into()],
                [Update] => vec![AccLeaf::Update.into()],
                [Atomic] => vec![AccLeaf::Atomic.into()],
                [DeclareTarget] => vec![AccLeaf::Routine.into()],
                [For, ..] => return None,
                leaves @ [.., Distribute | For | Simd] if !leaves.contains(&Taskloop) => Vec::new(),
                _ => return None,
            });
        }
        Atom::Operator(Kind::Reduction, op) if op != Reduction::Minus => {
            return Some(vec![Atom::Operator(AccKind::Reduction.into(), op)]);
        }
        Atom::MapType(MapType::Delete) => AccKind::Finalize,
        Atom::MapType(map_type) => AccKind::of_map_type(map_type),
        Atom::Clause(Kind::Map | Kind::DeclareTo | Kind::To | Kind::From) => return Some(Vec::new()),
        Atom::Clause(kind) => *SAME_CLAUSES
            .iter()
            .find(|same| Kind::Acc(**same).core() == kind)
            .or((kind == Kind::NumTeams).then_some(&AccKind::NumGangs))?,
        _ => return None,
    };
    Some(vec![kind.into()])
}

const SAME_CLAUSES: &[AccKind] = {
    use AccKind::*;
    &[If, Collapse, Private, Firstprivate, Reduction, Read, Write, Update, Capture]
};

/// The atoms to grow with, so that the translation has this one or room for it.
fn steps_in_openmp(atom: Atom, language: Language) -> Vec<Atom> {
    let directive = |leaves: &[Leaf]| Atom::directive(leaves, language);
    let becomes_it =
        |other: &Atom| *other == atom || counterparts(*other).is_some_and(|it| it.contains(&atom));
    let mut steps =
        Vec::from_iter(Atom::all().filter(|it| it.since_in(Model::OpenMp).is_some()).filter(becomes_it));
    let kind = if let Some(Kind::Acc(kind)) = atom.clause() { Some(kind) } else { None };
    steps.extend(match (atom, kind) {
        (_, Some(AccKind::Tile)) => vec![Kind::Collapse.into()],
        (_, Some(AccKind::Attach | AccKind::Detach)) => {
            vec![Form::AttachLater.into(), Form::PointerComponent.into()]
        }
        (
            _,
            Some(AccKind::Present | AccKind::NoCreate | AccKind::Default | AccKind::Wait | AccKind::Async),
        ) => {
            vec![directive(&[Leaf::TargetData])]
        }
        (_, Some(AccKind::UpdateSelf | AccKind::Host | AccKind::Device | AccKind::IfPresent)) => {
            vec![directive(&[Leaf::Update])]
        }
        (_, Some(AccKind::RuntimeCall)) => vec![directive(&[Leaf::EnterData])],
        (_, Some(AccKind::Named)) => vec![Form::RoutineCall.into()],
        (_, Some(AccKind::UseDevice | AccKind::Deviceptr)) => {
            vec![directive(&[Leaf::HostCall]), Form::DynamicArray.into()]
        }
        _ if atom == AccLeaf::HostData.into() => {
            vec![directive(&[Leaf::HostCall]), Form::DynamicArray.into()]
        }
        _ if atom == AccLeaf::Declare.into() => {
            vec![directive(&[Leaf::HostCall]), Form::GlobalVariable.into()]
        }
        (Atom::Form(Form::DeclareLink), _) => vec![Form::Link.into()],
        (Atom::Form(Form::DeclareCopyin), _) => vec![Kind::DeclareTo.into(), Form::GlobalVariable.into()],
        (Atom::Form(Form::DeclareCreate), _) => vec![Form::GlobalVariable.into()],
        _ if atom == directive(&[Leaf::Call]) => vec![Form::RoutineCall.into()],
        _ => Vec::new(),
    });
    steps
}

/// Repairs a translated case. Its updates keep `if_present` only where they need it.
fn settle(case: &mut Case, language: Language) -> Option<Expectation> {
    case.walk_mut(&mut |stmt| {
        if let Stmt::Omp(update) = stmt {
            update.clauses.retain(|clause| clause.acc_kind() != Some(AccKind::IfPresent));
        }
    });
    for _ in 0..config::REPAIRS {
        match repair(case, language) {
            Ok(expectation) => return Some(expectation),
            Err(refusal) => mend(case, &refusal)?,
        }
    }
    None
}

/// Where OpenMP does nothing, OpenACC may have an error, or say nothing.
fn mend(case: &mut Case, refusal: &Refusal) -> Option<()> {
    let number = refusal.statement?;
    let mut construct = case.statements()[number].as_construct()?.clone();
    match (refusal.rule, construct.acc_leaf()?) {
        (Rule::NotPresent, AccLeaf::Update) if !construct.has_acc(AccKind::IfPresent) => {
            construct.clauses.push(AccKind::IfPresent.clause())
        }
        (Rule::NotPresent, AccLeaf::Update | AccLeaf::ExitData) => construct.clauses.clear(),
        (Rule::UnclearOnHost, _) => construct.clauses.retain(|clause| !clause.is(Kind::If)),
        _ => return None,
    }
    let is_idle = construct.clauses.is_empty() && construct.outermost().is_standalone();
    case.splice(number, |_| Vec::from_iter((!is_idle).then_some(Stmt::Omp(construct))));
    Some(())
}

impl Rewriter<'_> {
    /// A modifier for a clause, if the case may have that and draws it.
    fn acc_keyword(&mut self, kind: AccKind, keyword: Keyword, percent: config::Percent) -> Option<Keyword> {
        self.uses(Atom::Keyword(kind.into(), keyword), percent).then_some(keyword)
    }
}

/// The case as OpenACC, if that is legal as far as shows without running it.
pub(crate) fn translated(case: &Case, version: Version, language: Language) -> Option<Case> {
    from_openmp(case, version, language).filter(|translated| translated.check(language).is_ok())
}
