//! The neighbours of a case: a few small changes, each kept only if the interpreter accepts the result.

mod clauses;
mod constructs;
mod operands;
mod rewrite;
mod syntax_forms;
mod values;

use offuzz_grammar::openacc::{AccKind, AccLeaf};
use offuzz_grammar::{
    Action, Case, Clause, ClauseKind, Construct, Expr, Language, Leaf, MapType, Model, Role, Scalar, Stmt,
    Type, Version,
};
use offuzz_oracle::{Expectation, interpret};

use crate::builder::Builder;
use crate::constraints::{InLanguage, Task};
use crate::dice::Dice;
use crate::features::Features;
pub(crate) use operands::{Operand, VARIED_FACTS};

/// Few changes keep a defect's trigger in reach; several make mutants differ from each other.
const CHANGES: &[(u32, u32)] = &[(1, 2), (2, 4), (3, 4), (5, 3), (8, 1)];
/// Most changes that are illegal fail the static checks, which cost little.
const TRIES_AT_CHANGE: u32 = 12;
const TRIES_AT_MUTATION: u32 = 6;
const DONORS: usize = 3;

/// `None` if it finds nothing to change.
type Mutation = fn(&mut Mutator, &mut Case) -> Option<()>;

const MUTATIONS: &[(Mutation, u32)] = &[
    (|m, case| m.graft_clause(case), 8),
    (|m, case| m.drop_clause(case), 2),
    (|m, case| m.swap_modifier(case), 5),
    (|m, case| m.swap_operator(case), 2),
    (|m, case| m.swap_directive(case), 7),
    (|m, case| m.respell(case), 2),
    (|m, case| m.wrap(case), 4),
    (|m, case| m.rewrite(case), 8),
    (|m, case| m.respell_statement(case), 3),
    (|m, case| m.redeclare_procedure(case), 4),
    (|m, case| m.inline_functions(case), 2),
    (|m, case| m.inline_subroutine(case), 2),
    (|m, case| m.vary_operand(case), 3),
    (|m, case| m.move_storage(case), 3),
    (|m, case| m.change_structure(case), 4),
    (|m, case| m.recode(case), 1),
    (|m, case| m.retype(case), 4),
    (|m, case| m.resize(case), 4),
    (|m, case| m.shift_section(case), 2),
    (|m, case| m.nudge_expression(case), 3),
    (|m, case| m.swap_version(case), 1),
];

struct Mutator<'a> {
    dice: Dice<'a>,
    language: Language,
    task: &'a Task<'a>,
    /// Trees that were grown only to lend their clauses, so that mutants meet all that the generator knows.
    donors: Vec<Case>,
}

/// A reduced case with what a campaign's cases have: a region that measures where it runs, and a look at each
/// variable at the end. `None` if the case is not legal in this language, up to this version.
pub(crate) fn readied(case: &Case, language: Language, newest: Version) -> Option<Case> {
    (case.model() == newest.model()).then_some(())?;
    let mut case = Case { version: case.version.min(newest), ..case.clone() };
    if !interpret(&case, language).ok()?.measures_device(&case) {
        let flag = case.ids().find(|&id| case[id].role == Role::HostFlag);
        let flag = flag.unwrap_or_else(|| case.declare("on_host", Type::Scalar(Scalar::I32), Role::HostFlag));
        let (leaf, map) = match case.model() {
            Model::OpenMp => (Leaf::Target, Clause::new(ClauseKind::Map).with(MapType::Tofrom)),
            Model::OpenAcc => (Leaf::Acc(AccLeaf::Serial), AccKind::Copy.clause()),
        };
        case.body.extend([
            Stmt::Assign { place: flag.into(), value: Expr::constant(Scalar::I32, -1) },
            Stmt::Omp(Construct::new(&[leaf], vec![map.on([flag])], vec![Stmt::Probe(flag)])),
            Stmt::Observe(flag.into()),
        ]);
    }
    let evidence = interpret(&case, language).ok()?.evidence;
    let data = case.used().into_iter().filter(|&variable| case[variable].role == Role::Data);
    let is_freeing = |stmt: &Stmt| {
        Stmt::any_in(std::slice::from_ref(stmt), |it| matches!(it, Stmt::Object { action: Action::Free, .. }))
    };
    let end = case.body.len() - case.body.iter().rev().take_while(|stmt| is_freeing(stmt)).count();
    for member in Vec::from_iter(data.flat_map(|variable| case.members(variable))).into_iter().rev() {
        let look = Stmt::Observe(member);
        if !case.body.contains(&look) {
            case.body.insert(end, look);
            if !interpret(&case, language).is_ok_and(|new| new.evidence == evidence) {
                case.body.remove(end);
            }
        }
    }
    Some(case)
}

/// `None` if no change was legal.
pub(crate) fn mutant<'a>(
    task: &'a Task,
    parent: &Case,
    language: Language,
    mut dice: impl Iterator<Item = Dice<'a>>,
) -> Option<(Case, Expectation)> {
    let donors =
        dice.by_ref().take(DONORS).filter_map(|dice| donor(task, language, parent.version, dice)).collect();
    let mut mutator = Mutator { dice: dice.next()?, language, task, donors };
    let mut mutated: Option<(Case, Expectation)> = None;
    for _ in 0..mutator.dice.weighted(CHANGES)? {
        let old = mutated.as_ref().map_or(parent, |(case, _)| case);
        mutated = (0..TRIES_AT_MUTATION).find_map(|_| mutator.changed(old)).or(mutated);
    }
    mutated.filter(|(case, _)| case != parent)
}

fn donor(task: &Task, language: Language, version: Version, mut dice: Dice) -> Option<Case> {
    if version.model() == Model::OpenAcc {
        let part = InLanguage { language, newest: version, wanted: Vec::new() };
        return task.constraints.grow_openacc(&part, &[], false, dice).map(|(case, _)| case);
    }
    let features = Features::draw(
        &mut dice,
        task.required,
        &task.constraints.excluded,
        &task.constraints.steering,
        language,
        version,
    );
    let mut builder = Builder::new(dice, features, language, version);
    builder.style.variety = 100;
    builder.build();
    Some(builder.case)
}

impl Mutator<'_> {
    fn changed(&mut self, old: &Case) -> Option<(Case, Expectation)> {
        let mutation = self.dice.weighted(MUTATIONS)?;
        (0..TRIES_AT_CHANGE).find_map(|_| {
            let mut case = old.clone();
            // A change to a variable then reaches the procedures that get it.
            let is_opened = !case.procedures.is_empty() && self.dice.flip();
            if is_opened {
                case.open();
            }
            mutation(self, &mut case)?;
            case.drop_uncalled();
            if is_opened {
                case.close();
            }
            (case != *old).then_some(())?;
            self.task.accept(&mut case, self.language).map(|expectation| (case, expectation))
        })
    }

    fn swap_version(&mut self, case: &mut Case) -> Option<()> {
        case.version = self.dice.pick(case.model().versions()).min(self.task.newest);
        Some(())
    }

    /// Some construct that `suits` accepts, with its statement's number. One that only measures is left alone.
    fn any_construct(
        &mut self,
        case: &Case,
        suits: impl Fn(&Construct) -> bool,
    ) -> Option<(usize, Construct)> {
        let suitable = case
            .constructs()
            .filter(|(_, construct)| suits(construct) && !matches!(construct.body[..], [Stmt::Probe(_)]));
        self.dice.any(&Vec::from_iter(suitable)).map(|(number, construct)| (number, construct.clone()))
    }
}
