//! Which clause goes on which leaf, and what it takes.

use crate::Leaf::*;
use crate::Version::{V4_5, V5_0, V5_1, V5_2, V6_0};
use crate::clause::RowNumber;
use crate::openacc::{self, AccKind};
use crate::{ClauseKind as Kind, Keyword as W, Language, Leaf, MapType, Version};

/// Whether a clause has some part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Takes {
    Never,
    Always,
    /// From this version on, and that is an atom with this last word.
    Optional(Version, &'static str),
}

/// Words that exclude each other, each with its first version.
pub(crate) struct Slot {
    pub is_required: bool,
    /// Whether each keyword is an atom.
    has_atoms: bool,
    pub keywords: &'static [(W, Version)],
}

pub(crate) struct ClauseRow {
    kind: Kind,
    name: &'static str,
    section: &'static str,
    /// The leaves that take it, each with the first version in which it does.
    leaves: &'static [(Leaf, Version)],
    pub has_list: bool,
    pub argument: Takes,
    pub number: Takes,
    pub slots: &'static [Slot],
}

pub(crate) const fn row(
    kind: Kind,
    name: &'static str,
    section: &'static str,
    leaves: &'static [(Leaf, Version)],
) -> ClauseRow {
    ClauseRow {
        kind,
        name,
        section,
        leaves,
        has_list: false,
        argument: Takes::Never,
        number: Takes::Never,
        slots: &[],
    }
}

impl ClauseRow {
    pub(crate) const fn list(self) -> ClauseRow {
        ClauseRow { has_list: true, ..self }
    }

    pub(crate) const fn argument(self, argument: Takes) -> ClauseRow {
        ClauseRow { argument, ..self }
    }

    pub(crate) const fn number(self, number: Takes) -> ClauseRow {
        ClauseRow { number, ..self }
    }

    pub(crate) const fn keywords(self, slots: &'static [Slot]) -> ClauseRow {
        ClauseRow { slots, ..self }
    }

    pub(crate) fn atom_keywords(&self) -> impl Iterator<Item = W> {
        self.slots
            .iter()
            .filter(|slot| slot.has_atoms)
            .flat_map(|slot| slot.keywords)
            .map(|&(keyword, _)| keyword)
    }
}

pub(crate) const fn one_of(keywords: &'static [(W, Version)]) -> Slot {
    Slot { is_required: true, has_atoms: true, keywords }
}

pub(crate) const fn maybe(keywords: &'static [(W, Version)]) -> Slot {
    Slot { is_required: false, has_atoms: true, keywords }
}

/// For keywords that are names of things, and no features of their own.
const fn unnamed(slot: Slot) -> Slot {
    Slot { has_atoms: false, ..slot }
}

const ALLOCATORS: &[(W, Version)] = &[
    (W::OmpDefaultMemAlloc, V5_0),
    (W::OmpLargeCapMemAlloc, V5_0),
    (W::OmpHighBwMemAlloc, V5_0),
    (W::Pool, V5_0),
];
const MOTION: &[Slot] = &[maybe(&[(W::Present, V5_1)]), maybe(&[(W::Iterator, V5_1), (W::Mapper, V5_0)])];
const DECLARED: Slot = unnamed(maybe(&[(W::Declared, V4_5)]));

use Takes::{Always, Optional};

const STRICT: &[Slot] = &[maybe(&[(W::Strict, V5_1)])];
const REQUIRED: Takes = Optional(V6_0, "required");
const TASKS: &[(Leaf, Version)] = &[(Task, V4_5), (Taskloop, V4_5)];
const ASSUMED: &[Slot] =
    &[unnamed(one_of(&[(W::Parallel, V5_1), (W::Simd, V5_1), (W::Task, V5_1), (W::Teams, V5_1)]))];
#[rustfmt::skip]
const SELECTOR: Slot = one_of(&[(W::Condition, V5_0), (W::Target, V5_0), (W::Teams, V5_0), (W::Parallel, V5_0),
    (W::Any, V5_1), (W::Nohost, V5_0), (W::Host, V5_0), (W::Gpu, V5_0)]);

/// In the order of [`Kind`].
#[rustfmt::skip]
const CLAUSES: &[ClauseRow] = &[
    row(Kind::NumTeams, "num_teams", "6.0 §12.2.1", &[(Teams, V4_5)]).argument(Always)
        .number(Optional(V5_1, "lower_bound")),
    row(Kind::ThreadLimit, "thread_limit", "5.2 §13.8", &[(Target, V5_1), (Teams, V4_5)]).argument(Always),
    row(Kind::NumThreads, "num_threads", "6.0 §12.1.2", &[(Parallel, V4_5)]).argument(Always)
        .keywords(&[maybe(&[(W::Strict, V6_0)])]),
    // 5.2 is at odds with itself on whether teams takes it.
    row(Kind::If, "if", "6.0 §5.5", &[(Target, V4_5), (Parallel, V4_5), (Simd, V5_0), (Task, V4_5), (Taskloop, V4_5),
        (TargetData, V4_5), (EnterData, V4_5), (ExitData, V4_5), (Update, V4_5), (Teams, V6_0), (Cancel, V4_5)])
        .argument(Always),
    row(Kind::ProcBind, "proc_bind", "6.0 §12.1.4", &[(Parallel, V4_5)])
        .keywords(&[one_of(&[(W::Close, V4_5), (W::Spread, V4_5), (W::Master, V4_5), (W::Primary, V5_1)])]),
    row(Kind::Device, "device", "5.2 §13.2", &[(Target, V4_5), (TargetData, V4_5), (EnterData, V4_5),
        (ExitData, V4_5), (Update, V4_5)])
        .keywords(&[maybe(&[(W::DeviceNum, V5_0)]),
            unnamed(one_of(&[(W::DefaultDevice, V4_5), (W::LastDevice, V4_5)]))]),
    row(Kind::Filter, "filter", "6.0 §12.5.1", &[(Masked, V5_1)]).argument(Always),

    row(Kind::Collapse, "collapse", "5.2 §4.4.3", &[(Distribute, V4_5), (For, V4_5), (Simd, V4_5), (Loop, V5_0),
        (Taskloop, V4_5)]).number(Always),
    row(Kind::Schedule, "schedule", "6.0 §13.6.3", &[(For, V4_5)]).argument(Optional(V4_5, "chunk_size"))
        .keywords(&[maybe(&[(W::Monotonic, V4_5), (W::Nonmonotonic, V4_5)]), maybe(&[(W::Simd, V4_5)]),
            one_of(&[(W::Static, V4_5), (W::Dynamic, V4_5), (W::Guided, V4_5), (W::Auto, V4_5), (W::Runtime, V4_5)])]),
    row(Kind::DistSchedule, "dist_schedule", "6.0 §13.7.1", &[(Distribute, V4_5)])
        .argument(Optional(V4_5, "chunk_size")).keywords(&[one_of(&[(W::Static, V4_5)])]),
    row(Kind::Order, "order", "6.0 §12.3", &[(Distribute, V5_1), (For, V5_0), (Simd, V5_0), (Loop, V5_0)])
        .keywords(&[maybe(&[(W::Reproducible, V5_1), (W::Unconstrained, V5_1)]), one_of(&[(W::Concurrent, V5_0)])]),
    row(Kind::Bind, "bind", "6.0 §13.8.1", &[(Loop, V5_0)])
        .keywords(&[one_of(&[(W::Teams, V5_0), (W::Parallel, V5_0), (W::Thread, V5_0)])]),
    row(Kind::Ordered, "ordered", "6.0 §6.4.6", &[(For, V4_5)]).number(Optional(V4_5, "n")),
    // Its argument is the iteration to wait for.
    row(Kind::Doacross, "doacross", "6.0 §17.9.7", &[(Ordered, V4_5)]).argument(Always),
    row(Kind::Safelen, "safelen", "6.0 §12.4.2", &[(Simd, V4_5)]).number(Always),
    row(Kind::Simdlen, "simdlen", "6.0 §12.4.3", &[(Simd, V4_5), (DeclareSimd, V4_5)]).number(Always),
    row(Kind::Aligned, "aligned", "6.0 §7.12", &[(Simd, V4_5)]).list().number(Optional(V4_5, "alignment")),
    row(Kind::Nontemporal, "nontemporal", "6.0 §12.4.1", &[(Simd, V5_0)]).list(),
    row(Kind::Grainsize, "grainsize", "6.0 §14.2.1", &[(Taskloop, V4_5)]).argument(Always).keywords(STRICT),
    row(Kind::NumTasks, "num_tasks", "6.0 §14.2.2", &[(Taskloop, V4_5)]).argument(Always).keywords(STRICT),

    row(Kind::Default, "default", "6.0 §7.5.1", &[(Teams, V4_5), (Parallel, V4_5), (Task, V4_5), (Taskloop, V4_5)])
        .keywords(&[one_of(&[(W::Shared, V4_5), (W::None, V4_5), (W::Private, V5_1), (W::Firstprivate, V5_1)]),
            maybe(&[(W::Scalar, V6_0), (W::Aggregate, V6_0), (W::Allocatable, V6_0), (W::Pointer, V6_0), (W::All, V6_0)])]),
    row(Kind::Shared, "shared", "5.2 §5.4.2", &[(Teams, V4_5), (Parallel, V4_5), (Task, V4_5), (Taskloop, V4_5)]).list(),
    row(Kind::Private, "private", "5.2 §5.4.3", &[(Target, V4_5), (Teams, V4_5), (Distribute, V4_5), (Parallel, V4_5),
        (For, V4_5), (Simd, V4_5), (Loop, V5_0), (Sections, V4_5), (Single, V4_5), (Task, V4_5),
        (Taskloop, V4_5), (Scope, V5_1)]).list(),
    row(Kind::Firstprivate, "firstprivate", "5.2 §5.4.4", &[(Target, V4_5), (Teams, V4_5), (Distribute, V4_5),
        (Parallel, V4_5), (For, V4_5), (Sections, V4_5), (Single, V4_5), (Task, V4_5), (Taskloop, V4_5), (Scope, V5_2)]).list(),
    row(Kind::Lastprivate, "lastprivate", "5.2 §5.4.5", &[(Distribute, V4_5), (For, V4_5), (Simd, V4_5),
        (Sections, V4_5), (Taskloop, V4_5)]).list().keywords(&[maybe(&[(W::Conditional, V5_0)])]),
    row(Kind::Linear, "linear", "6.0 §7.5.6", &[(For, V4_5), (Simd, V4_5), (DeclareSimd, V4_5)]).list()
        .number(Optional(V4_5, "step_simple_modifier"))
        .keywords(&[maybe(&[(W::Val, V5_2), (W::Ref, V5_2), (W::Uval, V5_2)]), maybe(&[(W::Step, V5_2)])]),
    row(Kind::Reduction, "reduction", "5.2 §5.5.8", &[(Teams, V4_5), (Parallel, V4_5), (For, V4_5), (Simd, V4_5),
        (Loop, V5_0), (Sections, V4_5), (Taskloop, V5_0), (Scope, V5_1)]).list()
        .keywords(&[maybe(&[(W::Default, V5_0), (W::Inscan, V5_2), (W::Task, V5_0)]), DECLARED]),
    row(Kind::InReduction, "in_reduction", "6.0 §7.6.12", &[(Task, V5_0), (Taskloop, V5_0), (Target, V5_0)]).list()
        .keywords(&[DECLARED]),
    row(Kind::TaskReduction, "task_reduction", "6.0 §7.6.11", &[(Taskgroup, V5_0)]).list().keywords(&[DECLARED]),
    row(Kind::Inclusive, "inclusive", "6.0 §7.7.1", &[(Scan, V5_2)]).list(),
    row(Kind::Exclusive, "exclusive", "6.0 §7.7.2", &[(Scan, V5_2)]).list(),
    row(Kind::Allocate, "allocate", "6.0 §8.6", &[(Target, V5_0), (Teams, V5_0), (Distribute, V5_0), (Parallel, V5_0),
        (For, V5_0), (Sections, V5_0), (Single, V5_0), (Task, V5_0), (Taskloop, V5_0)]).list()
        .number(Optional(V5_1, "align")).keywords(&[maybe(&[(W::Allocator, V5_1)]), unnamed(one_of(ALLOCATORS))]),
    row(Kind::UsesAllocators, "uses_allocators", "6.0 §8.8", &[(Target, V5_0)])
        .keywords(&[maybe(&[(W::Memspace, V5_2)]), maybe(&[(W::Traits, V5_0)]), unnamed(one_of(ALLOCATORS))]),

    row(Kind::Map, "map", "6.0 §7.9.6", &[(Target, V4_5), (TargetData, V4_5), (EnterData, V4_5), (ExitData, V4_5),
        (Buffer, V4_5)]).list()
        .keywords(&[maybe(&[(W::Always, V4_5)]), maybe(&[(W::Close, V5_0)]), maybe(&[(W::Present, V5_1)]),
            maybe(&[(W::Iterator, V5_1), (W::Mapper, V5_0)]), maybe(&[(W::Storage, V6_0)]),
            maybe(&[(W::RefPtrPtee, V6_0)])]),
    row(Kind::Defaultmap, "defaultmap", "6.0 §7.9.9", &[(Target, V4_5)])
        .keywords(&[one_of(&[(W::Tofrom, V4_5), (W::To, V5_0), (W::From, V5_0), (W::Alloc, V5_0),
                (W::Firstprivate, V5_0), (W::None, V5_0), (W::Default, V5_0), (W::Present, V5_1),
                (W::Storage, V6_0)]),
            maybe(&[(W::Scalar, V4_5), (W::Aggregate, V5_0), (W::Allocatable, V5_0), (W::Pointer, V5_0),
                (W::All, V5_2)])]),
    row(Kind::To, "to", "5.2 §5.9", &[(Update, V4_5)]).list().keywords(MOTION),
    row(Kind::From, "from", "5.2 §5.9", &[(Update, V4_5)]).list().keywords(MOTION),
    row(Kind::UseDevicePtr, "use_device_ptr", "5.2 §5.4.8", &[(TargetData, V4_5)]).list(),
    row(Kind::UseDeviceAddr, "use_device_addr", "5.2 §5.4.10", &[(TargetData, V5_0)]).list(),
    row(Kind::IsDevicePtr, "is_device_ptr", "5.2 §5.4.7", &[(Target, V4_5)]).list(),
    row(Kind::HasDeviceAddr, "has_device_addr", "6.0 §7.5.9", &[(Target, V5_1)]).list(),

    row(Kind::Nowait, "nowait", "6.0 §17.6", &[(Target, V4_5), (EnterData, V4_5), (ExitData, V4_5), (Update, V4_5),
        (For, V4_5), (Sections, V4_5), (Single, V4_5), (Scope, V5_1)]).argument(Optional(V6_0, "do_not_synchronize")),
    row(Kind::Nogroup, "nogroup", "6.0 §17.7", &[(Taskloop, V4_5)]).argument(Optional(V6_0, "do_not_synchronize")),
    row(Kind::Depend, "depend", "6.0 §17.9.5", &[(Target, V4_5), (EnterData, V4_5), (ExitData, V4_5), (Update, V4_5),
        (Task, V4_5), (Taskwait, V5_0)]).list()
        .keywords(&[maybe(&[(W::Iterator, V5_0), (W::Depobj, V5_0)]),
            one_of(&[(W::Inout, V4_5), (W::In, V4_5), (W::Out, V4_5), (W::Mutexinoutset, V5_0), (W::Inoutset, V5_1)])]),
    row(Kind::Name, "name", "6.0 §17.2", &[(Critical, V4_5)]).number(Always),
    row(Kind::Hint, "hint", "6.0 §17.1", &[(Critical, V4_5), (Atomic, V5_0)])
        .keywords(&[unnamed(one_of(&[(W::None, V4_5), (W::Contended, V4_5), (W::Uncontended, V4_5),
            (W::Speculative, V4_5), (W::Nonspeculative, V4_5)]))]),
    row(Kind::Read, "read", "6.0 §17.8.2.1", &[(Atomic, V4_5)]),
    row(Kind::Write, "write", "6.0 §17.8.2.3", &[(Atomic, V4_5)]),
    row(Kind::Update, "update", "6.0 §17.8.2.2", &[(Atomic, V4_5)]),
    row(Kind::Capture, "capture", "6.0 §17.8.3.1", &[(Atomic, V4_5)]),
    row(Kind::Compare, "compare", "6.0 §17.8.3.2", &[(Atomic, V5_1)]),
    row(Kind::SeqCst, "seq_cst", "6.0 §17.8.1.5", &[(Atomic, V4_5), (Flush, V5_1)]),
    row(Kind::AcqRel, "acq_rel", "6.0 §17.8.1.1", &[(Atomic, V5_0), (Flush, V5_0)]),
    row(Kind::Acquire, "acquire", "6.0 §17.8.1.2", &[(Atomic, V5_0), (Flush, V5_0)]),
    row(Kind::Release, "release", "6.0 §17.8.1.4", &[(Atomic, V5_0), (Flush, V5_0)]),
    row(Kind::Relaxed, "relaxed", "6.0 §17.8.1.3", &[(Atomic, V5_0)]),

    row(Kind::Enter, "enter", "6.0 §7.9.7", &[(DeclareTarget, V5_2)]),
    row(Kind::DeclareTo, "to", "5.2 §7.8", &[(DeclareTarget, V4_5)]),
    row(Kind::DeviceType, "device_type", "5.2 §13.1", &[(DeclareTarget, V5_0), (BeginDeclareTarget, V5_1)])
        .keywords(&[one_of(&[(W::Any, V5_0), (W::Nohost, V5_0)])]),
    row(Kind::Indirect, "indirect", "6.0 §9.9.3", &[(DeclareTarget, V5_1), (BeginDeclareTarget, V5_1)])
        .argument(Optional(V5_1, "invoked_by_fptr")),
    row(Kind::AtomicDefaultMemOrder, "atomic_default_mem_order", "6.0 §10.5.1.1", &[(Requires, V5_0)])
        .keywords(&[one_of(&[(W::SeqCst, V5_0), (W::AcqRel, V5_0), (W::Relaxed, V5_0), (W::Acquire, V6_0), (W::Release, V6_0)])]),
    row(Kind::DynamicAllocators, "dynamic_allocators", "6.0 §10.5.1.2", &[(Requires, V5_0)]).argument(REQUIRED),
    row(Kind::ReverseOffload, "reverse_offload", "6.0 §10.5.1.3", &[(Requires, V5_0)]).argument(REQUIRED),
    row(Kind::UnifiedAddress, "unified_address", "6.0 §10.5.1.4", &[(Requires, V5_0)]).argument(REQUIRED),
    row(Kind::UnifiedSharedMemory, "unified_shared_memory", "6.0 §10.5.1.5", &[(Requires, V5_0)]).argument(REQUIRED),
    row(Kind::At, "at", "6.0 §10.2", &[(Error, V5_1)]).keywords(&[unnamed(one_of(&[(W::Execution, V5_1)]))]),
    row(Kind::Severity, "severity", "6.0 §10.4", &[(Error, V5_1), (Parallel, V6_0)])
        .keywords(&[one_of(&[(W::Warning, V5_1), (W::Fatal, V5_1)])]),
    row(Kind::Message, "message", "6.0 §10.3", &[(Error, V5_1), (Parallel, V6_0)]),
    row(Kind::DeviceSafesync, "device_safesync", "6.0 §10.5.1.7", &[(Requires, V6_0)]).argument(REQUIRED),
    row(Kind::Safesync, "safesync", "6.0 §12.1.5", &[(Parallel, V6_0)]).number(Optional(V6_0, "width")),
    row(Kind::Fail, "fail", "6.0 §17.8.3.3", &[(Atomic, V5_1)])
        .keywords(&[one_of(&[(W::Relaxed, V5_1), (W::Acquire, V5_1), (W::SeqCst, V5_1)])]),
    row(Kind::Flushed, "list", "6.0 §17.8.6", &[(Flush, V4_5)]).list(),
    row(Kind::Canceled, "region", "6.0 §18.2", &[(Cancel, V4_5), (CancellationPoint, V4_5)])
        .keywords(&[unnamed(one_of(&[(W::Parallel, V4_5), (W::For, V4_5), (W::Sections, V4_5), (W::Taskgroup, V4_5)]))]),

    row(Kind::Final, "final", "6.0 §14.7", TASKS).argument(Always),
    row(Kind::Untied, "untied", "6.0 §14.4", TASKS),
    row(Kind::Mergeable, "mergeable", "6.0 §14.5", TASKS),
    row(Kind::Priority, "priority", "6.0 §14.9", TASKS).argument(Always),
    row(Kind::Affinity, "affinity", "6.0 §14.10", &[(Task, V5_0)]).list(),
    row(Kind::Threadset, "threadset", "6.0 §14.8", &[(Task, V6_0), (Taskloop, V6_0)])
        .keywords(&[one_of(&[(W::OmpTeam, V6_0), (W::OmpPool, V6_0)])]),
    // Its number counts the four kinds of import and export from 1.
    row(Kind::Transparent, "transparent", "6.0 §17.9.6", &[(Task, V6_0)]).number(Optional(V6_0, "impex_type")),
    row(Kind::Replayable, "replayable", "6.0 §14.6", &[(Target, V6_0), (EnterData, V6_0), (ExitData, V6_0), (Update, V6_0),
        (Task, V6_0), (Taskloop, V6_0)]).argument(Optional(V6_0, "replayable_expression")),

    row(Kind::Sizes, "sizes", "6.0 §11.2", &[(Tile, V5_1), (Stripe, V6_0)]),
    row(Kind::Permutation, "permutation", "6.0 §11.4.1", &[(Interchange, V6_0)]),
    row(Kind::Full, "full", "6.0 §11.9.1", &[(Unroll, V5_1)]),
    row(Kind::Partial, "partial", "6.0 §11.9.2", &[(Unroll, V5_1)]).number(Optional(V5_1, "unroll_factor")),

    row(Kind::Holds, "holds", "6.0 §10.6.1.3", &[(Assume, V5_1)]).argument(Always),
    row(Kind::Absent, "absent", "6.0 §10.6.1.1", &[(Assume, V5_1)]).keywords(ASSUMED),
    row(Kind::Contains, "contains", "6.0 §10.6.1.2", &[(Assume, V5_1)]).keywords(ASSUMED),
    row(Kind::NoOpenmp, "no_openmp", "6.0 §10.6.1.4", &[(Assume, V5_1)]),
    row(Kind::NoOpenmpConstructs, "no_openmp_constructs", "6.0 §10.6.1.5", &[(Assume, V6_0)]),
    row(Kind::NoOpenmpRoutines, "no_openmp_routines", "6.0 §10.6.1.6", &[(Assume, V5_1)]),
    row(Kind::NoParallelism, "no_parallelism", "6.0 §10.6.1.7", &[(Assume, V5_1)]),

    row(Kind::When, "when", "5.2 §7.4.1", &[(Target, V5_0), (Teams, V5_0), (Distribute, V5_0), (Parallel, V5_0), (For, V5_0),
        (Simd, V5_0), (Loop, V5_0), (Single, V5_0), (Masked, V5_1), (Task, V5_0), (Taskloop, V5_0), (Taskgroup, V5_0),
        (Taskwait, V5_0), (Barrier, V5_0), (TargetData, V5_0), (EnterData, V5_0), (ExitData, V5_0), (Update, V5_0)])
        .argument(Optional(V5_0, "expression")).keywords(&[SELECTOR, maybe(&[(W::Otherwise, V5_0)]), maybe(&[(W::Nothing, V5_1)])]),
    row(Kind::Match, "match", "6.0 §9.6.1", &[(DeclareVariant, V5_0)]).keywords(&[SELECTOR]),
    row(Kind::Novariants, "novariants", "6.0 §9.7.2", &[(Dispatch, V5_2)]).argument(Always),
    row(Kind::Nocontext, "nocontext", "6.0 §9.7.3", &[(Dispatch, V5_2)]).argument(Always),
    row(Kind::Uniform, "uniform", "6.0 §7.11", &[(DeclareSimd, V4_5)]).list(),
    row(Kind::Inbranch, "inbranch", "6.0 §9.8.1.1", &[(DeclareSimd, V4_5)]),
    row(Kind::Notinbranch, "notinbranch", "6.0 §9.8.1.2", &[(DeclareSimd, V4_5)]),
];

#[test]
fn each_clause_has_its_row_in_order() {
    assert_eq!(CLAUSES.len(), RowNumber::Acc as usize);
    assert_eq!(openacc::CLAUSES.len(), <AccKind as strum::VariantArray>::VARIANTS.len());
    assert!(Kind::all().all(|kind| kind.row().kind == kind));
}

impl Kind {
    /// Those of both models.
    pub fn all() -> impl Iterator<Item = Kind> {
        CLAUSES.iter().chain(openacc::CLAUSES).map(|row| row.kind)
    }

    pub(crate) fn row(self) -> &'static ClauseRow {
        match self {
            Kind::Acc(kind) => &openacc::CLAUSES[kind as usize],
            _ => &CLAUSES[RowNumber::from(self) as usize],
        }
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub(crate) fn section(self) -> &'static str {
        self.row().section
    }

    pub fn has_list(self) -> bool {
        self.row().has_list
    }

    /// 6.0 drops what 5.2 deprecates.
    pub fn goes_on(self, leaf: Leaf, version: Version) -> bool {
        self.row().leaves.iter().any(|&(taker, since)| taker == leaf && since <= version)
            && (self != Kind::DeclareTo || version < V6_0)
    }

    pub fn goes_on_any(self, leaves: &[Leaf], version: Version) -> bool {
        leaves.iter().any(|&leaf| self.goes_on(leaf, version))
    }

    /// The first version in which some leaf takes it.
    pub(crate) fn since(self) -> Version {
        self.row().leaves.iter().map(|&(_, since)| since).min().expect("some leaf takes each clause")
    }

    /// The first version in which it takes the keyword.
    pub(crate) fn takes_since(self, keyword: W) -> Option<Version> {
        let mut keywords = self.row().slots.iter().flat_map(|slot| slot.keywords);
        keywords.find(|&&(listed, _)| listed == keyword).map(|&(_, since)| since.max(self.since()))
    }

    pub fn takes(self, keyword: W, version: Version, language: Language) -> bool {
        let is_gone = keyword == W::Master && version >= V6_0;
        let is_foreign =
            matches!(keyword, W::Allocatable | W::Ref | W::Uval | W::RefPtrPtee) && language.is_like_c();
        if self == Kind::Default
            && language == Language::Fortran
            && matches!(keyword, W::Private | W::Firstprivate)
        {
            return true;
        }
        self.takes_since(keyword).is_some_and(|since| since <= version) && !is_gone && !is_foreign
    }

    /// The first version in which it may name its leaf.
    pub fn names_leaf_since(self) -> Option<Version> {
        use Kind::*;
        match self {
            If => Some(V4_5),
            NumTeams | ThreadLimit | NumThreads | ProcBind | Device | Collapse | Schedule | DistSchedule
            | Order | Bind | Safelen | Simdlen | Nontemporal | Shared | Private | Firstprivate
            | Lastprivate | Reduction | InReduction | Allocate | Map | To | From | UseDevicePtr
            | UseDeviceAddr | IsDevicePtr | HasDeviceAddr | Depend | Message | Severity => Some(V6_0),
            Aligned | Linear | Default | Defaultmap | Ordered | Nowait | Nogroup | UsesAllocators | Enter
            | DeviceType | Indirect | Transparent | Replayable => Some(V6_0),
            _ => self.goes_on(Requires, V6_0).then_some(V6_0),
        }
    }

    /// Whether its argument is a condition.
    pub fn takes_condition(self) -> bool {
        use Kind::*;
        matches!(
            self.core(),
            If | Final | Holds | When | Novariants | Nocontext | Acc(AccKind::OnLocalDevice)
        ) || self.takes_true()
    }

    /// Whether a true argument only says what holds without one.
    pub fn takes_true(self) -> bool {
        matches!(self, Kind::Nowait | Kind::Nogroup | Kind::Indirect | Kind::Replayable)
            || self.may_be_unmet()
    }

    /// The keywords that may stand in this one's place, itself among them.
    pub fn rivals(self, keyword: W) -> impl Iterator<Item = W> {
        let slot =
            self.row().slots.iter().find(|slot| slot.keywords.iter().any(|&(listed, _)| listed == keyword));
        slot.into_iter().flat_map(|slot| slot.keywords).map(|&(rival, _)| rival)
    }

    /// How far the keyword is from the plainest that may stand in its place. `None` if the clause needs none there.
    pub fn rank(self, keyword: W) -> Option<usize> {
        let mut required = self.row().slots.iter().filter(|slot| slot.is_required);
        required.find_map(|slot| slot.keywords.iter().position(|&(listed, _)| listed == keyword))
    }

    /// Whether an implementation may refuse a program that requires it (6.0 §10.5).
    pub fn may_be_unmet(self) -> bool {
        self.goes_on(Requires, V6_0) && self != Kind::AtomicDefaultMemOrder
    }
}

impl MapType {
    pub fn name(self) -> &'static str {
        match self {
            MapType::To => "to",
            MapType::From => "from",
            MapType::Tofrom => "tofrom",
            MapType::Alloc => "alloc",
            MapType::Release => "release",
            MapType::Delete => "delete",
        }
    }

    pub fn goes_on(self, leaf: Leaf) -> bool {
        match self {
            MapType::To | MapType::Alloc => matches!(leaf, Target | TargetData | Buffer | EnterData),
            MapType::From => matches!(leaf, Target | TargetData | Buffer | ExitData),
            MapType::Tofrom => matches!(leaf, Target | TargetData | Buffer),
            MapType::Release | MapType::Delete => leaf == ExitData,
        }
    }
}
