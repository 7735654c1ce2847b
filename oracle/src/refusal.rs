//! Why the interpreter refuses a case.

use offuzz_grammar::{Restriction, VarId, Violation};
use strum::Display;
use thiserror::Error;

use crate::limits::{
    MOST_FOOTPRINT_BYTES, MOST_HEAP_CELLS, MOST_ITERATIONS, MOST_OBSERVATIONS, MOST_POINTERS,
    MOST_PRIVATE_CELLS, MOST_STEPS,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Rule {
    #[strum(to_string = "{0}")]
    Static(Restriction),

    Overflow,
    DivisionByZero,
    /// A negative operand, or a count outside the type's width.
    Shift,
    OutOfBounds,
    /// Also the original of an item in a `firstprivate` clause.
    Uninitialised,
    /// A loop's variable or its trip count overflows.
    TripCount,
    /// A limit or a chunk size is not positive, or is below its lower bound.
    NonPositiveLimit,
    /// An `error` directive ends the program.
    Fatal,

    /// Two teams, threads, iterations or tasks touch one cell and one writes it, unless both are guarded and commute.
    Race,
    /// Several teams may update a variable that is private to the target region.
    PrivateAcrossTeams,
    /// A private value depends on which iterations a team, thread or lane happens to run.
    ScheduleDependence,
    /// The result depends on how many teams or threads are launched.
    LaunchSizeDependence,
    /// The sequentially last iteration does not exist, or does not assign a `lastprivate` item.
    UnspecifiedLastprivate,
    /// A reduction's private copy is used other than to contribute with the reduction's operator.
    ReductionMisuse,
    /// An iteration does not advance a `linear` item by its step.
    LinearStep,
    /// A task may outlive the block that made it.
    Unjoined,

    /// A real result is not exact, or not under every permitted rearrangement.
    Inexact,
    /// Some order of a reduction's contributions overflows or rounds.
    ReductionOrder,

    /// The device touches storage outside what is mapped.
    Unmapped,
    /// A list item reaches beyond the part of its allocation that is present.
    ExtendsMapping,
    /// A section is not contiguous in a `map` clause or, before 5.0, in `target update`.
    Discontiguous,
    /// A mapping ends through a list item that covers only part of it.
    PartialUnmap,
    /// The case or a procedure ends with storage of its own still present.
    LeftMapped,
    /// An item that must be present is not.
    NotPresent,
    /// A device address is used on the host or mapped, or a host address is passed as one.
    DeviceAddress,
    /// A variable that is present on one device is used on what may be another.
    OtherDevice,
    /// A pointer or an allocatable without a target is followed, or one whose target is gone.
    Dangling,
    /// What is allocated already is allocated, or what is freed is not a whole allocation.
    Allocation,
    /// The device follows a pointer that is not attached.
    Unattached,
    /// Storage is freed or moved while it is present, or a pointer is changed while it is attached.
    ChangedWhileMapped,
    /// A list item's base pointer is not present, and not mapped along with it.
    BaseNotPresent,
    /// One construct maps storage by two names, or the same list item names other storage at the end of its region.
    MappedTwice,
    /// It is unclear what a map or an update does to an allocatable or a Fortran pointer.
    UnclearDescriptor,
    /// OpenACC: a pointer is attached to what is not present, is left or copied while it is attached, or may be detached
    /// more or less often than it was attached.
    UnclearAttachment,
    /// OpenACC: with a false condition, a region writes a private copy, or a directive names a queue.
    UnclearOnHost,
    /// The bounds of a pointer or an allocatable are not the usual ones, where it is used as a whole.
    OtherBounds,
    /// An optional argument that was not passed is used, mapped or privatised.
    Absent,
    /// An argument that may be passed as a copy is used in a way that would show whether it is one.
    CopiedArgument,
    /// Calls nest more deeply than a device's stack may allow.
    CallDepth,
    /// The case requires unified memory, and its result needs separate memory.
    StaleInUnifiedMemory,

    /// A metadirective or `dispatch` does not choose what the tree holds, or the result depends on the device's choice.
    Choice,
    /// The condition of `holds` is false, a region is canceled, or a priority or a queue is negative.
    Assertion,
    /// The case takes more steps than a test should.
    TooLong,
}

#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("refused by rule {rule}{}", self.detail())]
pub struct Refusal {
    pub rule: Rule,
    /// An index into `Case::statements`, if one statement is at fault.
    pub statement: Option<usize>,
    /// An index into that statement's `expressions`, if one operation is at fault.
    pub expression: Option<usize>,
    /// The reduction's variable, for [`Rule::ReductionOrder`].
    pub variable: Option<VarId>,
}

impl Refusal {
    fn detail(&self) -> String {
        let limit = match self.rule {
            Rule::Static(restriction) => restriction.explanation(),
            Rule::TooLong => Some(format!(
                "a case may take {MOST_ITERATIONS} loop iterations, {MOST_STEPS} steps of the interpreter \
                 with {MOST_OBSERVATIONS} observations and {MOST_POINTERS} values of pointers, and have \
                 {MOST_PRIVATE_CELLS} private cells, {MOST_HEAP_CELLS} allocated ones and \
                 {} MiB of notes on tasks at one time",
                MOST_FOOTPRINT_BYTES >> 20
            )),
            _ => None,
        };
        let place = self.statement.map(|at| format!(" at statement {at}"));
        limit.map(|limit| format!(": {limit}")).or(place).unwrap_or_default()
    }
}

impl From<Rule> for Refusal {
    fn from(rule: Rule) -> Refusal {
        Refusal { rule, statement: None, expression: None, variable: None }
    }
}

impl From<Violation> for Refusal {
    fn from(violation: Violation) -> Refusal {
        Refusal { statement: Some(violation.statement), ..Rule::Static(violation.restriction).into() }
    }
}
