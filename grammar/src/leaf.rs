//! The leaves that directives are made of.

use serde::{Deserialize, Serialize};

use crate::Model;
use crate::openacc::AccLeaf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Leaf {
    Target,
    Teams,
    Distribute,
    Parallel,
    /// `for` in C, `do` in Fortran.
    For,
    Simd,
    Loop,
    /// Its block holds only `Section`s.
    Sections,
    Section,
    Single,
    Masked,
    Barrier,
    Critical,
    /// Its block is one statement, or two with `capture`.
    Atomic,
    /// With a `doacross` clause, the two stand-alone directives around its block.
    Ordered,
    Scan,
    Task,
    Taskloop,
    Taskgroup,
    Taskwait,
    Error,
    TargetData,
    EnterData,
    ExitData,
    Update,
    /// What `target data` with `use_device_ptr` does, done by `omp_target_alloc` and `omp_target_memcpy`.
    Buffer,
    /// The case's first statement. It is printed where its language wants it.
    Requires,
    /// A procedure that is on the device only because a kernel calls it.
    Call,
    /// A procedure with this directive.
    DeclareTarget,
    BeginDeclareTarget,
    /// A procedure that only the host runs.
    HostCall,
    /// What `masked` was before 5.1.
    Master,
    Scope,
    /// Its block holds only array assignments.
    Workdistribute,
    Flush,
    Taskyield,
    Nothing,
    Cancel,
    CancellationPoint,
    Assume,
    /// Its block is one call.
    Dispatch,
    // Loop transformations. All but `Fuse` may stand between another construct and its loops.
    Tile,
    Stripe,
    Unroll,
    Reverse,
    Interchange,
    /// Its block holds only loops.
    Fuse,
    // These stand in a procedure's [`Signature::directives`](crate::Signature::directives).
    DeclareSimd,
    /// The procedure is the variant, and calls name a base procedure that must give way to it.
    DeclareVariant,
    Acc(AccLeaf),
}

impl Leaf {
    /// The part that it plays for code that serves both models. OpenMP's leaves give the parts their names.
    pub fn core(self) -> Leaf {
        if let Leaf::Acc(leaf) = self { leaf.row().2 } else { self }
    }

    /// `None` for a procedure that has no directive.
    pub fn model(self) -> Option<Model> {
        match self {
            Leaf::Call | Leaf::HostCall => None,
            Leaf::Acc(_) => Some(Model::OpenAcc),
            _ => Some(Model::OpenMp),
        }
    }

    pub fn takes_loop(self) -> bool {
        matches!(self.core(), Leaf::Distribute | Leaf::For | Leaf::Simd | Leaf::Loop | Leaf::Taskloop)
            || self.transforms_loops() && self != Leaf::Fuse
    }

    pub fn transforms_loops(self) -> bool {
        use Leaf::*;
        matches!(self, Tile | Stripe | Unroll | Reverse | Interchange | Fuse)
    }

    /// Whether it divides its work among the teams or threads of an enclosing construct.
    pub fn divides_work(self) -> bool {
        use Leaf::*;
        matches!(self, Distribute | For | Sections | Single | Workdistribute) || self.is_masked()
    }

    pub fn is_masked(self) -> bool {
        matches!(self, Leaf::Masked | Leaf::Master)
    }

    pub fn is_standalone(self) -> bool {
        use Leaf::*;
        matches!(self.core(), EnterData | ExitData | Update | Barrier | Scan | Taskwait | Error | Requires)
            || matches!(self, Flush | Taskyield | Nothing | Cancel | CancellationPoint)
            || matches!(self, DeclareSimd | DeclareVariant)
    }

    /// Whether the code in its block belongs to the region around it.
    pub fn opens_no_region(self) -> bool {
        self.is_procedure() || self.transforms_loops() || self == Leaf::Dispatch
    }

    pub fn moves_data_only(self) -> bool {
        matches!(
            self.core(),
            Leaf::TargetData | Leaf::EnterData | Leaf::ExitData | Leaf::Update | Leaf::Buffer
        )
    }

    pub fn is_procedure(self) -> bool {
        matches!(self.core(), Leaf::Call | Leaf::DeclareTarget | Leaf::BeginDeclareTarget | Leaf::HostCall)
    }

    pub fn makes_tasks(self) -> bool {
        matches!(self, Leaf::Task | Leaf::Taskloop)
    }
}
