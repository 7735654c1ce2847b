//! OpenACC's directives.

use serde::{Deserialize, Serialize};

use crate::Leaf::{self, Acc};
use crate::{Clause, Construct, Stmt};
use AccLeaf::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AccLeaf {
    Parallel,
    Serial,
    Kernels,
    Loop,
    /// Its block is the rest of the loop that it stands at the top of.
    Cache,
    Atomic,
    Data,
    /// Its block is the whole body of a procedure on the host.
    Declare,
    HostData,
    EnterData,
    ExitData,
    Update,
    Wait,
    /// A procedure with this directive.
    Routine,
}

pub(crate) const DIRECTIVES: &[&[Leaf]] = &[
    &[Acc(Parallel)],
    &[Acc(Parallel), Acc(Loop)],
    &[Acc(Serial)],
    &[Acc(Serial), Acc(Loop)],
    &[Acc(Kernels)],
    &[Acc(Kernels), Acc(Loop)],
    &[Acc(Loop)],
    &[Acc(Cache)],
    &[Acc(Atomic)],
    &[Acc(Data)],
    &[Acc(Declare)],
    &[Acc(HostData)],
    &[Acc(EnterData)],
    &[Acc(ExitData)],
    &[Acc(Update)],
    &[Acc(Wait)],
    &[Acc(Routine)],
];

impl AccLeaf {
    /// Its name, its section, and the leaf of the core whose part it plays.
    pub(crate) fn row(self) -> (&'static str, &'static str, Leaf) {
        match self {
            Parallel => ("parallel", "3.3 §2.5.1", Leaf::Target),
            Serial => ("serial", "3.3 §2.5.2", Leaf::Target),
            Kernels => ("kernels", "3.3 §2.5.3", Leaf::Target),
            Loop => ("loop", "3.3 §2.9", Leaf::Loop),
            Cache => ("cache", "3.3 §2.10", Leaf::Assume),
            Atomic => ("atomic", "3.3 §2.12", Leaf::Atomic),
            Data => ("data", "3.3 §2.6.5", Leaf::TargetData),
            Declare => ("declare", "3.3 §2.13", Leaf::TargetData),
            HostData => ("host_data", "3.3 §2.8", Leaf::TargetData),
            EnterData => ("enter data", "3.3 §2.6.6", Leaf::EnterData),
            ExitData => ("exit data", "3.3 §2.6.6", Leaf::ExitData),
            Update => ("update", "3.3 §2.14.4", Leaf::Update),
            Wait => ("wait", "3.3 §2.16.3", Leaf::Taskwait),
            Routine => ("routine", "3.3 §2.15.1", Leaf::DeclareTarget),
        }
    }

    pub fn is_compute(self) -> bool {
        matches!(self, Parallel | Serial | Kernels)
    }

    /// The construct that has only this leaf.
    pub fn construct(self, clauses: impl Into<Vec<Clause>>, body: impl Into<Vec<Stmt>>) -> Construct {
        Construct::new(&[Acc(self)], clauses.into(), body.into())
    }

    pub fn stmt(self, clauses: impl Into<Vec<Clause>>, body: impl Into<Vec<Stmt>>) -> Stmt {
        Stmt::Omp(self.construct(clauses, body))
    }
}

impl Construct {
    /// Its first leaf, if it is a construct of OpenACC.
    pub fn acc_leaf(&self) -> Option<AccLeaf> {
        if let Some(&Acc(leaf)) = self.leaves.first() { Some(leaf) } else { None }
    }

    /// Whether it is OpenACC's `loop`, alone or combined.
    pub fn is_acc_loop(&self) -> bool {
        self.leaves.last() == Some(&Acc(Loop))
    }
}

impl Stmt {
    pub fn acc_leaf(&self) -> Option<AccLeaf> {
        self.as_construct()?.acc_leaf()
    }
}
