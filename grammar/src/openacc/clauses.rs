//! OpenACC's clauses: which goes on which directive, and what it takes.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::AccLeaf;
use crate::Leaf::Acc;
use crate::Version::{Acc2_6, Acc2_7, Acc3_0};
use crate::tables::clauses::Takes::{Always, Optional};
use crate::tables::clauses::{ClauseRow, Slot, maybe, one_of};
use crate::{Clause, ClauseKind, Construct, Keyword as W, Leaf, MapType, Version};
use AccKind::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum AccKind {
    // Launch.
    If,
    /// `self` on a compute construct.
    OnLocalDevice,
    NumGangs,
    NumWorkers,
    VectorLength,
    Async,
    /// Without numbers it names all queues. On the `wait` directive it is that directive's own list.
    Wait,
    /// `device_type(*)`. The clauses after it are for every device.
    DeviceType,

    // Loops, and the level of a routine.
    Gang,
    Worker,
    Vector,
    Seq,
    Independent,
    Auto,
    Collapse,
    /// The first size is the innermost loop's, and 0 stands for `*`.
    Tile,

    // Private copies.
    Default,
    Private,
    Firstprivate,
    Reduction,

    // Data.
    Copy,
    Copyin,
    Copyout,
    Create,
    NoCreate,
    Present,
    Delete,
    Attach,
    Detach,
    Finalize,
    Deviceptr,
    UseDevice,
    IfPresent,
    /// `self` on `update`.
    UpdateSelf,
    Host,
    Device,

    // Atomics.
    Read,
    Write,
    Update,
    Capture,

    // Parts of a directive that are no clauses.
    /// The list of `cache`.
    Cached,
    /// The `routine` directive names its procedure.
    Named,
    /// The directive is written as a call of the runtime routine that does the same.
    RuntimeCall,
}

type Leaves = &'static [(Leaf, Version)];

macro_rules! on {
    ($($leaf:ident),*) => { &[$((Acc(AccLeaf::$leaf), Acc2_6)),*] };
}

const fn row(kind: AccKind, name: &'static str, section: &'static str, leaves: Leaves) -> ClauseRow {
    crate::tables::clauses::row(ClauseKind::Acc(kind), name, section, leaves)
}

const QUEUED: Leaves = on!(Parallel, Serial, Kernels, EnterData, ExitData, Update, Wait);
const READONLY: Slot = maybe(&[(W::Readonly, Acc2_7)]);
const OLDER_NAME: Slot = maybe(&[(W::PresentOr, Acc2_6)]);
const ZERO: &[Slot] = &[maybe(&[(W::Zero, Acc3_0), (W::PresentOr, Acc2_6)])];

/// In the order of [`AccKind`].
#[rustfmt::skip]
pub(crate) const CLAUSES: &[ClauseRow] = &[
    row(If, "if", "3.3 §2.5.6", &[(Acc(AccLeaf::Parallel), Acc2_6), (Acc(AccLeaf::Serial), Acc2_6),
        (Acc(AccLeaf::Kernels), Acc2_6), (Acc(AccLeaf::Data), Acc2_6), (Acc(AccLeaf::HostData), Acc2_6),
        (Acc(AccLeaf::EnterData), Acc2_6), (Acc(AccLeaf::ExitData), Acc2_6), (Acc(AccLeaf::Update), Acc2_6),
        (Acc(AccLeaf::Wait), Acc3_0)]).argument(Always),
    row(OnLocalDevice, "self", "3.3 §2.5.7", &[(Acc(AccLeaf::Parallel), Acc2_7), (Acc(AccLeaf::Serial), Acc2_7),
        (Acc(AccLeaf::Kernels), Acc2_7)]).argument(Optional(Acc2_7, "condition")),
    row(NumGangs, "num_gangs", "3.3 §2.5.10", on!(Parallel, Kernels)).argument(Always),
    row(NumWorkers, "num_workers", "3.3 §2.5.11", on!(Parallel, Kernels)).argument(Always),
    row(VectorLength, "vector_length", "3.3 §2.5.12", on!(Parallel, Kernels)).argument(Always),
    row(Async, "async", "3.3 §2.16.1", QUEUED).argument(Optional(Acc2_6, "async_argument")),
    row(Wait, "wait", "3.3 §2.16.2", QUEUED).keywords(&[maybe(&[(W::Queues, Acc3_0)])]),
    row(DeviceType, "device_type", "3.3 §2.4", on!(Parallel, Serial, Kernels, Loop, Update)),

    row(Gang, "gang", "3.3 §2.9.2", on!(Loop, Routine)).argument(Optional(Acc2_6, "argument"))
        .keywords(&[maybe(&[(W::Static, Acc2_6), (W::Num, Acc2_6)])]),
    row(Worker, "worker", "3.3 §2.9.3", on!(Loop, Routine)).argument(Optional(Acc2_6, "argument"))
        .keywords(&[maybe(&[(W::Num, Acc2_6)])]),
    row(Vector, "vector", "3.3 §2.9.4", on!(Loop, Routine)).argument(Optional(Acc2_6, "argument"))
        .keywords(&[maybe(&[(W::Length, Acc2_6)])]),
    row(Seq, "seq", "3.3 §2.9.5", on!(Loop, Routine)),
    row(Independent, "independent", "3.3 §2.9.6", on!(Loop)),
    row(Auto, "auto", "3.3 §2.9.7", on!(Loop)),
    row(Collapse, "collapse", "3.3 §2.9.1", on!(Loop)).number(Always),
    row(Tile, "tile", "3.3 §2.9.8", on!(Loop)),

    row(Default, "default", "3.3 §2.6.2", &[(Acc(AccLeaf::Parallel), Acc2_6), (Acc(AccLeaf::Serial), Acc2_6),
        (Acc(AccLeaf::Kernels), Acc2_6), (Acc(AccLeaf::Data), Acc2_7)])
        .keywords(&[one_of(&[(W::Present, Acc2_6), (W::None, Acc2_6)])]),
    row(Private, "private", "3.3 §2.9.10", on!(Parallel, Serial, Loop)).list(),
    row(Firstprivate, "firstprivate", "3.3 §2.5.14", on!(Parallel, Serial)).list(),
    row(Reduction, "reduction", "3.3 §2.9.11", on!(Parallel, Serial, Loop)).list(),

    row(Copy, "copy", "3.3 §2.7.6", on!(Parallel, Serial, Kernels, Data, Declare)).list().keywords(&[OLDER_NAME]),
    row(Copyin, "copyin", "3.3 §2.7.7", on!(Parallel, Serial, Kernels, Data, Declare, EnterData)).list()
        .keywords(&[maybe(&[(W::Readonly, Acc2_7), (W::PresentOr, Acc2_6)])]),
    row(Copyout, "copyout", "3.3 §2.7.8", on!(Parallel, Serial, Kernels, Data, Declare, ExitData)).list().keywords(ZERO),
    row(Create, "create", "3.3 §2.7.9", on!(Parallel, Serial, Kernels, Data, Declare, EnterData)).list().keywords(ZERO),
    row(NoCreate, "no_create", "3.3 §2.7.10", on!(Parallel, Serial, Kernels, Data)).list(),
    row(Present, "present", "3.3 §2.7.5", on!(Parallel, Serial, Kernels, Data, Declare)).list(),
    row(Delete, "delete", "3.3 §2.7.11", on!(ExitData)).list(),
    row(Attach, "attach", "3.3 §2.7.12", on!(Parallel, Serial, Kernels, Data, EnterData)).list(),
    row(Detach, "detach", "3.3 §2.7.13", on!(ExitData)).list(),
    row(Finalize, "finalize", "3.3 §2.6.6", on!(ExitData)),
    row(Deviceptr, "deviceptr", "3.3 §2.7.4", on!(Parallel, Serial, Kernels)).list(),
    row(UseDevice, "use_device", "3.3 §2.8.1", on!(HostData)).list(),
    row(IfPresent, "if_present", "3.3 §2.14.4", on!(Update, HostData)),
    row(UpdateSelf, "self", "3.3 §2.14.4", on!(Update)).list(),
    row(Host, "host", "3.3 §2.14.4", on!(Update)).list(),
    row(Device, "device", "3.3 §2.14.4", on!(Update)).list(),

    row(Read, "read", "3.3 §2.12", on!(Atomic)),
    row(Write, "write", "3.3 §2.12", on!(Atomic)),
    row(Update, "update", "3.3 §2.12", on!(Atomic)),
    row(Capture, "capture", "3.3 §2.12", on!(Atomic)),

    row(Cached, "cache", "3.3 §2.10", on!(Cache)).list().keywords(&[READONLY]),
    row(Named, "routine", "3.3 §2.15.1", on!(Routine)),
    row(RuntimeCall, "runtime routine", "3.3 §3.2", on!(EnterData, ExitData, Update, Wait)),
];

impl AccKind {
    /// The clause of the core whose part it plays, if there is one.
    pub(crate) fn core(self) -> Option<ClauseKind> {
        Some(match self {
            If => ClauseKind::If,
            Async => ClauseKind::Nowait,
            Collapse => ClauseKind::Collapse,
            Private => ClauseKind::Private,
            Firstprivate => ClauseKind::Firstprivate,
            Reduction => ClauseKind::Reduction,
            Copy | Copyin | Copyout | Create | NoCreate | Present | Delete => ClauseKind::Map,
            UpdateSelf | Host => ClauseKind::From,
            Device => ClauseKind::To,
            Deviceptr => ClauseKind::IsDevicePtr,
            Read => ClauseKind::Read,
            Write => ClauseKind::Write,
            Update => ClauseKind::Update,
            Capture => ClauseKind::Capture,
            _ => return None,
        })
    }

    /// The copies that a data clause makes.
    pub fn map_type(self) -> Option<MapType> {
        Some(match self {
            Copy => MapType::Tofrom,
            Copyin => MapType::To,
            Copyout => MapType::From,
            Create | NoCreate | Present => MapType::Alloc,
            Delete => MapType::Release,
            _ => return None,
        })
    }

    /// The data clause that makes these copies.
    pub fn of_map_type(map_type: MapType) -> AccKind {
        match map_type {
            MapType::Tofrom => Copy,
            MapType::To => Copyin,
            MapType::From => Copyout,
            MapType::Alloc => Create,
            MapType::Release | MapType::Delete => Delete,
        }
    }

    /// Whether its items are storage that the device has a copy of.
    pub(crate) fn lists_storage(self) -> bool {
        self.map_type().is_some() || matches!(self, UpdateSelf | Host | Device | Attach | Detach | UseDevice)
    }

    /// Its atom's id, where its name does not give that.
    pub(crate) fn special_id(self) -> Option<&'static str> {
        Some(match self {
            UpdateSelf => "form.acc.update_self",
            Cached => "form.acc.cache_list",
            Named => "form.acc.routine_named",
            RuntimeCall => "form.acc.runtime_routine",
            _ => return None,
        })
    }

    pub fn clause(self) -> Clause {
        Clause::new(self.into())
    }
}

impl From<AccKind> for ClauseKind {
    fn from(kind: AccKind) -> ClauseKind {
        ClauseKind::Acc(kind)
    }
}

impl Clause {
    pub fn acc_kind(&self) -> Option<AccKind> {
        if let ClauseKind::Acc(kind) = self.kind { Some(kind) } else { None }
    }
}

impl Construct {
    pub fn acc_clause(&self, kind: AccKind) -> Option<&Clause> {
        self.clause(kind.into())
    }

    pub fn has_acc(&self, kind: AccKind) -> bool {
        self.has(kind.into())
    }
}
