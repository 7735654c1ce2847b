//! The clauses that decide where a region runs and on how many teams and threads.

use offuzz_grammar::{
    Atom, Clause, ClauseKind, Construct, Expr, Identity, Keyword, Leaf, Part, Scalar, Version,
};

use crate::builder::Builder;
use crate::choosing::Choosing;
use crate::config;

impl Builder<'_> {
    /// Perhaps adds `if` clauses. Unless `may_be_false`, one that decides on the device or its data holds.
    pub(crate) fn if_clauses(&mut self, construct: &mut Construct, may_be_false: bool) {
        let version = self.case.version;
        let takers: Vec<_> =
            construct.leaves.iter().copied().filter(|&leaf| ClauseKind::If.goes_on(leaf, version)).collect();
        if takers.is_empty() || !self.uses(ClauseKind::If, config::IF_CLAUSE) {
            return;
        }
        let named: Vec<_> = if self.uses(Atom::DirectiveName(ClauseKind::If), 60) {
            let surely = self.dice.pick(&takers);
            takers
                .iter()
                .filter(|&&leaf| leaf == surely || self.dice.flip())
                .map(|&leaf| Some(leaf))
                .collect()
        } else {
            vec![None]
        };
        for leaf in named {
            let is_free = may_be_false
                || matches!(
                    leaf.unwrap_or(takers[0]),
                    Leaf::Parallel | Leaf::Simd | Leaf::Task | Leaf::Taskloop
                );
            // With one team, `num_teams` could not be met.
            let is_free = is_free && leaf.map_or(!takers.contains(&Leaf::Teams), |leaf| leaf != Leaf::Teams);
            let holds = !(is_free && self.dice.chance(config::FALSE_CONDITION));
            construct
                .clauses
                .push(Clause::new(ClauseKind::If).with_any(leaf).given(self.known_condition(holds)));
        }
    }

    /// Whether the `if` clause of the construct's first leaf, if it has one, holds.
    pub(crate) fn is_enabled(&self, construct: &Construct) -> bool {
        self.condition_holds(&construct.parts(&self.case)[0])
    }

    fn condition_holds(&self, part: &Part) -> bool {
        part.argument(ClauseKind::If).is_none_or(|condition| self.value_of(condition) != 0)
    }

    pub(super) fn launch_clauses(&mut self, construct: &mut Construct) {
        if construct.leaves.contains(&Leaf::Parallel) {
            self.scope.position.threads = None;
            if self.features.favours(ClauseKind::When) || self.dice.chance(config::LEVEL) {
                let level = Expr::constant(Scalar::I32, self.scope.position.level + 1);
                self.expect_identity(construct, Identity::Level, vec![level]);
            }
        }
        for kind in [ClauseKind::NumTeams, ClauseKind::ThreadLimit, ClauseKind::NumThreads] {
            if kind.goes_on_any(&construct.leaves, self.case.version) && self.uses(kind, config::LIMIT_CLAUSE)
            {
                self.limit(construct, kind);
            }
        }
        let is_serial = |part: &Part| part.leaf == Leaf::Parallel && !self.condition_holds(part);
        if construct.parts(&self.case).iter().any(is_serial) {
            self.expect_identity(construct, Identity::ThreadsAtMost, vec![Expr::constant(Scalar::I32, 1)]);
        }
        if self.adds(construct, ClauseKind::ProcBind, config::LOOP_CLAUSE) {
            construct.clauses.extend(self.worded(ClauseKind::ProcBind, Keyword::Close));
        }
        if self.case.version >= Version::V6_0
            && self.adds(construct, ClauseKind::Severity, config::LOOP_CLAUSE)
        {
            construct.clauses.extend(self.worded(ClauseKind::Severity, Keyword::Warning));
            construct
                .clauses
                .extend(self.uses(ClauseKind::Message, 70).then(|| Clause::new(ClauseKind::Message)));
        }
        if construct.leaves.iter().any(|leaf| leaf.is_masked()) {
            self.filter(construct);
        }
    }

    /// What happens to a request for more threads than the limit allows is left to the implementation,
    /// so none is made.
    fn limit(&mut self, construct: &mut Construct, kind: ClauseKind) {
        let (mut value, position) = (self.dice.pick(config::TEAM_SIZES), &mut self.scope.position);
        if kind != ClauseKind::NumTeams {
            value = value.min(position.thread_limit.unwrap_or(value));
        }
        if kind == ClauseKind::ThreadLimit {
            position.thread_limit = Some(value);
        } else if kind == ClauseKind::NumThreads {
            value = value.min(if self.scope.teams.is_empty() { value } else { config::REPEATED_THREADS });
            position.threads = Some(value);
        }
        let has_lower =
            kind == ClauseKind::NumTeams && self.ventures(Atom::Number(kind), config::LIMIT_CLAUSE);
        let lower = has_lower.then(|| self.dice.between(1..=value.min(4)));
        construct.clauses.push(Clause::new(kind).with_any(lower).given(self.known(value)));
        let identity =
            if kind == ClauseKind::NumTeams { Identity::TeamsAtMost } else { Identity::ThreadsAtMost };
        self.expect_identity(construct, identity, vec![Expr::constant(Scalar::I32, value)]);
    }

    /// Thread 0, which every team has, or one that this team cannot have.
    fn filter(&mut self, masked: &mut Construct) {
        let mut thread = 0;
        if masked.leaves.contains(&Leaf::Masked) && self.uses(ClauseKind::Filter, 50) {
            thread = self.scope.position.threads.filter(|_| self.dice.flip()).unwrap_or(0);
            self.scope.position.may_be_skipped |= thread > 0;
            masked.clauses.push(Clause::new(ClauseKind::Filter).given(self.known(thread)));
        }
        if thread == 0 && !masked.makes_tasks() {
            self.expect_identity(masked, Identity::Primary, Vec::new());
        }
    }

    /// Whether the team of a `teams` or `parallel` leaf has one member in every implementation.
    pub(super) fn is_alone(&self, part: &Part) -> bool {
        let mut limits =
            [ClauseKind::NumTeams, ClauseKind::NumThreads].into_iter().filter_map(|kind| part.argument(kind));
        !self.condition_holds(part) || limits.any(|limit| self.value_of(limit) == 1)
    }
}
