//! The `error` directive.

use offuzz_grammar::{BinaryOp, Clause, ClauseKind as Kind, Construct, Keyword, Leaf, Stmt};

use crate::builder::Builder;
use crate::choosing::Choosing;

impl Builder<'_> {
    /// A warning that few logical threads meet, or a fatal error that none does.
    pub(super) fn error(&mut self, block: &mut Vec<Stmt>) -> bool {
        let Some(severity) = self.worded(Kind::Severity, Keyword::Warning) else { return false };
        let is_met =
            severity.has(Keyword::Warning) && self.scope.teams.is_empty() && self.scope.executions() < 4;
        let mut clauses = vec![Clause::new(Kind::At).with(Keyword::Execution), severity];
        clauses.extend(self.uses(Kind::Message, 70).then(|| Clause::new(Kind::Message)));
        let (parameter, value) = self.any_parameter();
        let test = if is_met { BinaryOp::Equal } else { BinaryOp::NotEqual };
        let then = vec![Stmt::Omp(Construct::new(&[Leaf::Error], clauses, Vec::new()))];
        block.push(Stmt::If { condition: parameter.with(test, value), then, otherwise: Vec::new() });
        true
    }
}
