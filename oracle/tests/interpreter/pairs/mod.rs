//! For each refusal, a program that breaks the rule and its legal counterpart.

mod arguments;
mod base_language;
mod choices;
mod chunks;
mod classes;
mod clauses;
mod closures;
mod counters;
mod defaults;
mod devices;
mod directives;
mod exclusion;
mod false_conditions;
mod host;
mod limits;
mod loops;
mod mappers;
mod mapping;
mod numbers;
mod openacc;
mod ordered;
mod pointers;
mod private_copies;
mod procedures;
mod queries;
mod races;
mod reductions;
mod references;
mod rules;
mod statics;
mod storage;
mod structures;
mod syntax_forms;
mod tasks;
mod teams;
mod templates;
mod transformations;
mod worksharing;

use crate::program::{Expr, Operand, Scalar};

#[derive(Clone, Copy)]
enum Side {
    Illegal,
    Legal,
}

/// One of two operands, which need not have one Rust type.
struct Either<I, L>(Side, I, L);

impl Side {
    fn pick<T>(self, illegal: T, legal: T) -> T {
        match self {
            Side::Illegal => illegal,
            Side::Legal => legal,
        }
    }

    fn either(self, illegal: impl Operand, legal: impl Operand) -> impl Operand {
        Either(self, illegal, legal)
    }

    /// What only the legal counterpart has.
    fn cure<T>(self, cure: T) -> Vec<T> {
        self.pick(Vec::new(), vec![cure])
    }

    /// What only the illegal counterpart has.
    fn flaw<T>(self, flaw: T) -> Vec<T> {
        self.pick(vec![flaw], Vec::new())
    }
}

impl<I: Operand, L: Operand> Operand for Either<I, L> {
    fn typed(self, scalar: Scalar) -> Expr {
        self.0.pick(self.1.typed(scalar), self.2.typed(scalar))
    }
}
