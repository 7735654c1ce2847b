//! Small programs of OpenACC 3.3, over the variables of [`program`].

pub(crate) use offuzz_grammar::openacc::AccKind::{
    self, Async, Auto, Copy, Copyin, Copyout, Create, Gang, Independent, Present, Seq, Vector, Worker,
};
pub(crate) use offuzz_grammar::openacc::AccLeaf::{self, Data, Kernels, Serial};

use crate::program::*;

pub(crate) fn acc(body: impl IntoIterator<Item = Stmt>) -> Program {
    program(body).version(Acc3_3)
}

pub(crate) fn of(kind: AccKind, item: impl Into<Item>) -> Clause {
    kind.clause().on([item])
}

pub(crate) fn summing(variable: impl Into<Item>) -> Clause {
    of(AccKind::Reduction, variable).with(Plus)
}

pub(crate) fn given(kind: AccKind, value: impl Operand) -> Clause {
    kind.clause().given(value.typed(Scalar::I32))
}

pub(crate) fn only_when(holds: bool) -> Clause {
    AccKind::If.clause().given(if holds { equal(N, 2) } else { equal(N, 3) })
}

pub(crate) fn after(queue: i64) -> Clause {
    AccKind::Wait.clause().listing_numbers([queue])
}

pub(crate) fn wait(clauses: impl Into<Vec<Clause>>) -> Stmt {
    AccLeaf::Wait.stmt(clauses, [])
}

pub(crate) fn parallel(clauses: impl Into<Vec<Clause>>, body: impl Into<Vec<Stmt>>) -> Stmt {
    AccLeaf::Parallel.stmt(clauses, body)
}

/// The combined construct on [`all`].
pub(crate) fn looping(compute: AccLeaf, clauses: impl Into<Vec<Clause>>, body: impl Into<Vec<Stmt>>) -> Stmt {
    omp_all([Acc(compute), Acc(AccLeaf::Loop)], clauses, body)
}

pub(crate) fn parallel_loop(clauses: impl Into<Vec<Clause>>, body: impl Into<Vec<Stmt>>) -> Stmt {
    looping(AccLeaf::Parallel, clauses, body)
}

/// `loop` on four values of the counter.
pub(crate) fn over(counter: Var, clauses: impl Into<Vec<Clause>>, body: impl Into<Vec<Stmt>>) -> Stmt {
    AccLeaf::Loop.stmt(clauses, [each(counter, 0..4, body)])
}

/// A kernel that adds 100 to each of four elements.
pub(crate) fn raising(array: impl Into<Expr>, clauses: impl Into<Vec<Clause>>) -> Stmt {
    parallel_loop(clauses, [add(array.into().at(I), 100)])
}

pub(crate) fn entering(clauses: impl Into<Vec<Clause>>) -> Stmt {
    AccLeaf::EnterData.stmt(clauses, [])
}

pub(crate) fn leaving(clauses: impl Into<Vec<Clause>>) -> Stmt {
    AccLeaf::ExitData.stmt(clauses, [])
}

pub(crate) fn updating(clauses: impl Into<Vec<Clause>>) -> Stmt {
    AccLeaf::Update.stmt(clauses, [])
}

impl Program {
    /// Defines the next procedure, as a routine of this level.
    pub(crate) fn routine(
        mut self,
        level: AccKind,
        signature: Signature,
        body: impl Into<Vec<Stmt>>,
    ) -> Program {
        self.case.add_procedure(AccLeaf::Routine.construct([level.clause()], body), signature);
        self
    }
}
