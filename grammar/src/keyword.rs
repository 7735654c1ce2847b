//! The keywords that clauses take. The clause table says which goes where.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Keyword {
    // Schedules and order.
    Static,
    Dynamic,
    Guided,
    Auto,
    Runtime,
    Monotonic,
    Nonmonotonic,
    Simd,
    Concurrent,
    Reproducible,
    Unconstrained,

    // Binding.
    Teams,
    Parallel,
    Thread,
    Close,
    Spread,
    Master,
    Primary,

    // Data sharing.
    Shared,
    Private,
    Firstprivate,
    None,
    Default,
    Conditional,
    Inscan,
    Task,
    /// The operator goes by the name that a `declare reduction` gives it.
    Declared,
    Val,
    Step,

    // Mapping.
    Always,
    Present,
    /// The item's elements are spelled one by one or, in `map`, its first subscript is an iterator's one value. An item
    /// that has subscripts stands for one item for each value of the first, from that one up.
    Iterator,
    Mapper,
    Alloc,
    /// What 6.0 calls `alloc` and `release`.
    Storage,
    To,
    From,
    Tofrom,
    Scalar,
    Aggregate,
    Allocatable,
    Pointer,
    All,

    // Dependences.
    In,
    Out,
    Inout,
    Inoutset,
    Mutexinoutset,
    /// The dependence is spelled through a depend object.
    Depobj,

    // Devices.
    DeviceNum,
    DefaultDevice,
    LastDevice,
    Any,

    // Allocators.
    Allocator,
    OmpDefaultMemAlloc,
    OmpLargeCapMemAlloc,
    OmpHighBwMemAlloc,
    /// An allocator that the target construct makes.
    Pool,
    Traits,
    Memspace,

    // Synchronisation.
    SeqCst,
    AcqRel,
    Relaxed,
    Contended,
    Uncontended,
    Speculative,
    Nonspeculative,

    // Messages.
    Execution,
    Warning,
    Fatal,
    Strict,
    Acquire,
    Release,
    Ref,
    Uval,
    RefPtrPtee,
    OmpTeam,
    OmpPool,
    // Kinds of region.
    Target,
    For,
    Sections,
    Taskgroup,
    // Context selectors, beside `target`, `teams`, `parallel` and `any`.
    Condition,
    Host,
    Nohost,
    Gpu,
    /// The directive is chosen if the selector does not match.
    Otherwise,
    /// The other choice is spelled out as `nothing`.
    Nothing,
    // OpenACC's own.
    Readonly,
    Zero,
    /// The data clause goes by its older name, such as `present_or_copy`.
    PresentOr,
    Num,
    Length,
    Queues,
}

impl Keyword {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
