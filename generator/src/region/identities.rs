//! Tests of the `omp_*` queries, which make the clauses on a launch and its schedule affect the result.

use offuzz_grammar::{Construct, Expr, Form, Identity, Leaf, Stmt};

use crate::builder::Builder;
use crate::choosing::Choosing;
use crate::config;
use crate::scope::Expected;

impl Builder<'_> {
    /// Notes what holds inside the construct, which is not entered yet.
    pub(super) fn expect_identity(&mut self, construct: &Construct, identity: Identity, operands: Vec<Expr>) {
        if self.uses(Form::QueryIdentity, config::IDENTITY) {
            let asks_of_teams = identity.asks_of_teams();
            let team = self.scope.position.team_depth + u32::from(construct.leaves.contains(&Leaf::Parallel));
            let team = (!asks_of_teams).then_some(team.max(1));
            self.scope.identities.push(Expected {
                test: Expr::identity(identity, operands),
                team,
                asks_of_teams,
            });
        }
    }

    /// Lets those that may be asked here decide whether something is stored.
    pub(super) fn test_identities(&mut self, block: &mut Vec<Stmt>) {
        let position = self.scope.position;
        for expected in std::mem::take(&mut self.scope.identities) {
            let may_ask = !position.is_concurrent
                && expected.team.is_none_or(|team| team == position.team_depth)
                && (expected.asks_of_teams || position.leaf != Some(Leaf::Teams));
            let mut then = Vec::new();
            let is_tested = may_ask
                && self.nested(|b| {
                    (b.scope.position.may_be_skipped, b.scope.position.in_branch) = (true, true);
                    b.store_anew(&mut then)
                });
            if is_tested {
                block.push(Stmt::If { condition: expected.test, then, otherwise: Vec::new() });
            } else {
                self.scope.identities.push(expected);
            }
        }
    }
}
