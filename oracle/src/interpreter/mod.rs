//! Runs a case, and refuses it unless every conforming implementation gives one result.

mod arithmetic;
mod attachment;
mod calls;
mod chunk;
mod data_directives;
mod effort;
mod expressions;
mod fills;
mod footprints;
mod forks;
mod guards;
mod launch;
mod layout;
mod locks;
mod lowering;
mod mapping;
mod memory;
mod objects;
mod openacc;
mod places;
mod reduction;
mod sharing;
mod space;
mod statements;
mod syntax_forms;
mod tally;
mod target;
mod tasks;
mod teams;
mod transformations;
mod values;
mod worksharing;

use std::collections::BTreeMap;
use std::ptr;

use offuzz_grammar::{Case, ClauseKind, Expr, Language, Leaf, Stmt, Storage, VarId};

use crate::limits::MOST_ITERATIONS;
use crate::{Evidence, Expectation, Observation, Refusal, Rule};
use attachment::Attachment;
use launch::Launch;
use mapping::Mapping;
use memory::{Frame, Location, Memory, ObjectId};
use tally::Tally;
pub use values::{evaluate, snapshots};

type Ran<T = ()> = Result<T, Rule>;

/// The two ends of what an implementation may choose.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LaunchSize {
    /// One team of one thread, iterations in order. Every iteration sees the same private copies.
    One,
    /// Several teams, threads and lanes, iterations backwards. Code outside worksharing runs many times.
    Several,
}

pub fn interpret(case: &Case, language: Language) -> Result<Expectation, Refusal> {
    case.check(language)?;
    let expectation = run(case, language)?;
    for (number, _) in case.open_choices().filter(|(_, when)| when.depends_on_device()) {
        let shown =
            |it: &Expectation| (Vec::from_iter(it.observations.iter().map(|seen| seen.value)), it.evidence);
        let other = run(&case.with_other_choice(number), language);
        if !other.is_ok_and(|other| shown(&other) == shown(&expectation)) {
            return Err(Refusal { statement: Some(number), ..Rule::Choice.into() });
        }
    }
    Ok(expectation)
}

fn run(case: &Case, language: Language) -> Result<Expectation, Refusal> {
    let mut machine = Machine { language, ..Machine::new(case) };
    let rest = machine.open()?;
    let one = machine.clone().finish(rest, LaunchSize::One)?;
    let several = machine.finish(rest, LaunchSize::Several)?;
    if one != several {
        return Err(Rule::LaunchSizeDependence.into());
    }
    if case.requires(ClauseKind::UnifiedSharedMemory) && one.evidence == Evidence::CopyModeOnly {
        return Err(Rule::StaleInUnifiedMemory.into());
    }
    Ok(one)
}

#[derive(Clone)]
struct Machine<'c> {
    case: &'c Case,
    launch_size: LaunchSize,
    memory: Memory,
    /// The present table, by the host's storage.
    present: BTreeMap<ObjectId, Vec<Mapping>>,
    /// By the host's pointer.
    attached: BTreeMap<Location, Attachment>,
    /// What the `target data` regions at hand would have made present, but for their false conditions.
    withheld: Vec<(ObjectId, Mapping)>,
    openacc: openacc::State<'c>,
    /// The values of counters, by variable. They are local to their loops, so they need no shadow state.
    counters: Vec<i64>,
    launch: Launch,
    /// The objects that the `ordered` region at hand writes.
    in_order: Vec<ObjectId>,
    /// What the `inscan` reductions at hand have come to so far.
    prefixes: Vec<(VarId, Tally)>,
    /// Copies of arguments that have gaps, or that stand for constants.
    unmappable: Vec<ObjectId>,
    language: Language,
    nested_calls: usize,
    iterations: u32,
    observed: Vec<(&'c Stmt, VarId, i64)>,
    /// Every cell of each observation, if they are wanted.
    cells: Option<Vec<Vec<i64>>>,
    fault: Fault<'c>,
}

/// Where a rule was broken. It is filled in as the error passes outwards, innermost first.
#[derive(Clone, Copy, Default)]
struct Fault<'c> {
    /// The one that an expression broke.
    rule: Option<Rule>,
    statement: Option<&'c Stmt>,
    expression: Option<&'c Expr>,
    variable: Option<VarId>,
}

impl<'c> Machine<'c> {
    fn new(case: &'c Case) -> Self {
        let mut machine = Machine {
            case,
            launch_size: LaunchSize::One,
            memory: Memory::new(case),
            present: BTreeMap::new(),
            attached: BTreeMap::new(),
            withheld: Vec::new(),
            openacc: Default::default(),
            counters: vec![0; case.variables.len()],
            launch: Launch::HOST,
            in_order: Vec::new(),
            prefixes: Vec::new(),
            unmappable: Vec::new(),
            language: Language::C,
            nested_calls: 0,
            iterations: 0,
            observed: Vec::new(),
            cells: None,
            fault: Fault::default(),
        };
        for global in case
            .ids()
            .filter(|&id| case[id].storage.is_always_present() || case[id].storage == Storage::Saved)
        {
            let (object, ty) = (Memory::host(global), &case[global].ty);
            let mapping = Mapping::permanent(machine.memory.size(object));
            machine.memory.allocate_on_device(object, &mapping.parts, true);
            machine.memory.preset(object.on_device(), ty, 1);
            for (index, value) in case[global].initial_values().enumerate() {
                [object, object.on_device()]
                    .into_iter()
                    .for_each(|copy| machine.memory.initialise((copy, index), value));
            }
            machine.present.insert(object, vec![mapping]);
        }
        machine
    }

    /// Runs the statements before the first construct, which no launch size can change, and returns the others.
    fn open(&mut self) -> Result<&'c [Stmt], Refusal> {
        let is_construct =
            |stmt: &Stmt| matches!(stmt, Stmt::Omp(_) | Stmt::Call(_)) && !stmt.is(Leaf::Requires);
        let is_plain = |stmt: &&Stmt| !Stmt::any_in(std::slice::from_ref(stmt), is_construct);
        let (opening, rest) = self.case.body.split_at(self.case.body.iter().take_while(is_plain).count());
        self.on_host(opening).map(|()| rest)
    }

    fn finish(&mut self, rest: &'c [Stmt], launch_size: LaunchSize) -> Result<Expectation, Refusal> {
        self.launch_size = launch_size;
        self.on_host(rest)?;
        if self.present.values().flatten().any(|mapping| !mapping.is_permanent()) {
            return Err(Rule::LeftMapped.into());
        }
        let statements = self.case.statements();
        let observations = self.observed.iter().map(|&(stmt, variable, value)| Observation {
            variable,
            value,
            statement: place_among(&statements, stmt).expect("the statement is the case's"),
        });
        let evidence = if self.memory.read_stale() { Evidence::CopyModeOnly } else { Evidence::Construct };
        Ok(Expectation { observations: observations.collect(), evidence })
    }

    fn on_host(&mut self, block: &'c [Stmt]) -> Result<(), Refusal> {
        self.joined(|machine| machine.block(block, &Frame::host(machine.case, &machine.memory.layouts)))
            .map_err(|rule| {
                let Fault { statement, expression, variable, .. } = self.fault;
                Refusal {
                    rule,
                    statement: statement.and_then(|stmt| place_among(&self.case.statements(), stmt)),
                    expression: statement.and_then(|stmt| place_among(&stmt.expressions(), expression?)),
                    variable,
                }
            })
    }

    fn count_iteration(&mut self) -> Ran {
        self.iterations += 1;
        require(self.iterations <= MOST_ITERATIONS, Rule::TooLong)
    }
}

fn place_among<T>(all: &[&T], wanted: &T) -> Option<usize> {
    all.iter().position(|&candidate| ptr::eq(candidate, wanted))
}

fn require(holds: bool, rule: Rule) -> Ran {
    if holds { Ok(()) } else { Err(rule) }
}
