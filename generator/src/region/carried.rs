//! Values that one iteration hands to another: `linear`, conditional `lastprivate`, scans, `ordered` and `safelen`.

use offuzz_grammar::{
    Atom, BinaryOp, Clause, ClauseKind as Kind, Construct, Expr, Keyword, Leaf, Place, Reduction, Sharing,
    Stmt, VarId,
};

use super::loops::Header;
use super::usage::Access;
use crate::builder::Builder;
use crate::choosing::Choosing;
use crate::config;
use crate::estimate::{Estimate, Value};
use crate::scope::State;

/// A prime that keeps a running value small, and every step of it in the result.
const MODULUS: i64 = 1009;

impl Builder<'_> {
    /// Lists new variables as `linear` or as conditionally `lastprivate`. The loops have a last iteration.
    pub(super) fn carrying_clauses(&mut self, construct: &mut Construct, loops: &[Header]) {
        let fresh = self.next_variable();
        let is_plain = !construct.leaves.iter().any(|leaf| matches!(leaf, Leaf::Distribute | Leaf::Taskloop));
        if loops.is_empty() || !is_plain || !self.may_list(construct, Sharing::Lastprivate, fresh) {
            return;
        }
        if self.adds(construct, Kind::Linear, config::LOOP_CLAUSE) {
            let variable = self.declare(self.style.counter, &[], false);
            let mut clause = self.perhaps(Clause::new(Kind::Linear), &[Keyword::Val], 30);
            clause = self.perhaps(clause, &[Keyword::Step], 40);
            if clause.has(Keyword::Step)
                || !clause.has(Keyword::Val) && self.uses(Atom::Number(Kind::Linear), 70)
            {
                clause = clause.with(self.dice.pick(&[2, 3, 5, -1, -2]));
            }
            let trips =
                loops.iter().map(|header| header.index.trips).product::<i64>() * self.scope.executions();
            self.note_value(variable, Estimate::between(-5 * trips - 12, 5 * trips + 12));
            self.list_in(construct, clause, variable.into());
        }
        let conditional = Atom::Keyword(Kind::Lastprivate, Keyword::Conditional);
        if Kind::Lastprivate.goes_on_any(&construct.leaves, self.case.version)
            && self.ventures(conditional, config::LOOP_CLAUSE)
        {
            let element = self.element_type();
            let variable = self.declare(element, &[], true);
            self.list_in(
                construct,
                Clause::new(Kind::Lastprivate).with(Keyword::Conditional),
                variable.into(),
            );
        }
    }

    pub(super) fn advance_linear(&mut self, construct: &Construct, block: &mut Vec<Stmt>) {
        for clause in construct.clauses.iter().filter(|clause| clause.kind == Kind::Linear) {
            let value = self.integer(clause.number().unwrap_or(1));
            block.extend(clause.listed().map(|variable| Stmt::Accumulate {
                place: variable.into(),
                op: Reduction::Plus,
                value: value.clone(),
            }));
        }
    }

    /// In the first trips of the innermost loop, and so not in the last iteration.
    pub(super) fn assign_conditionally(&mut self, construct: &Construct, block: &mut Vec<Stmt>) {
        for variable in construct
            .clauses
            .iter()
            .filter(|clause| clause.has(Keyword::Conditional))
            .flat_map(Clause::listed)
        {
            let index = *self.scope.indices.last().expect("the construct has a loop");
            let last = index.value(self.dice.between(0..=(index.trips - 2).max(0)));
            let test = if index.step > 0 { BinaryOp::LessEqual } else { BinaryOp::GreaterEqual };
            let trip = Value { expr: self.load(index.variable), estimate: index.estimate() };
            let value = self.expression(self.case[variable].ty.element());
            let value = self.mix(value, trip.clone());
            self.note_value(variable, value.estimate);
            let then = vec![Stmt::Assign { place: variable.into(), value: value.expr }];
            block.push(Stmt::If { condition: trip.expr.with(test, last), then, otherwise: Vec::new() });
        }
    }

    /// Perhaps makes the construct a scan, which takes few other clauses.
    pub(super) fn scan_clause(&mut self, construct: &mut Construct, loops: &[Header]) -> bool {
        let is_eligible = matches!(loops, [only] if only.index.is_sure)
            && construct.leaves.iter().all(|leaf| matches!(leaf, Leaf::Parallel | Leaf::For | Leaf::Simd))
            && !construct.has(Kind::Collapse)
            && !self.scope.position.is_concurrent
            && self.may_list(construct, Sharing::Lastprivate, self.next_variable());
        if !is_eligible
            || !self.ventures(Atom::Keyword(Kind::Reduction, Keyword::Inscan), config::LOOP_CLAUSE)
        {
            return false;
        }
        let Some(op) = self.operator(Kind::Reduction) else { return false };
        let variable = self.declare_item(Sharing::Reduction(op), false);
        self.list_in(construct, Clause::new(Kind::Reduction).with(Keyword::Inscan).with(op), variable.into());
        true
    }

    pub(super) fn scan_block(&mut self, construct: &Construct) -> Vec<Stmt> {
        let (_, variable) = construct.sharing().next().expect("a scan has an item");
        let (mut input, mut output) = (Vec::new(), Vec::new());
        self.contribute(variable, &[], &mut input);
        self.scope.set_state(variable, State::Linear);
        self.store(&[variable], &mut output);
        let kind = self
            .needs(&[(Kind::Inclusive, 1), (Kind::Exclusive, 1)], Atom::Clause)
            .unwrap_or(Kind::Inclusive);
        let scan = vec![Stmt::Omp(Construct::new(
            &[Leaf::Scan],
            vec![Clause::new(kind).on([variable])],
            Vec::new(),
        ))];
        if kind == Kind::Inclusive { [input, scan, output] } else { [output, scan, input] }.concat()
    }

    /// A new integer variable that only the innermost team shares, if there can be one.
    fn declare_running(&mut self, extents: &[i64]) -> Option<VarId> {
        let team = self.scope.teams.len() - 1;
        self.scope.sharers(self.next_variable()).eq([team]).then_some(())?;
        let variable = self.declare(self.style.counter, extents, false);
        self.close(variable);
        self.note_whole(variable, Access::Read(&variable.into()));
        self.note_whole(variable, Access::Write);
        self.note_value(variable, Estimate::between(-MODULUS, MODULUS));
        Some(variable)
    }

    /// `into` gets a value that depends on `from`, and on the order of such statements.
    fn stir(&mut self, into: Place, from: Place) -> Stmt {
        let scalar = self.style.counter;
        let term = self.expression(scalar);
        let term = self.bounded(term, MODULUS).expr;
        let sum = Expr::binary(BinaryOp::Add, Expr::load(scalar, from).scale(3), term);
        Stmt::Assign { place: into, value: sum.with(BinaryOp::Remainder, MODULUS) }
    }

    pub(super) fn ordered_region(&mut self, construct: &Construct, block: &mut Vec<Stmt>) {
        let Some(ordered) = construct.clause(Kind::Ordered) else { return };
        let mut body = Vec::new();
        match self.declare_running(&[]) {
            Some(running) => {
                body.push(self.stir(running.into(), running.into()));
                self.keep(self.load(running), &mut body);
            }
            None => _ = self.store(&[], &mut body),
        }
        let index = *self.scope.indices.last().expect("the construct has a loop");
        let sink = ordered
            .number()
            .map(|_| Clause::new(Kind::Doacross).given(self.load(index.variable).offset(-index.step)));
        block.push(Stmt::Omp(Construct::new(&[Leaf::Ordered], sink.into_iter().collect(), body)));
    }

    /// A dependence between iterations that are just as far apart as `safelen` says.
    pub(super) fn recurrence(&mut self, construct: &Construct, block: &mut Vec<Stmt>) {
        let length =
            construct.clause(Kind::Safelen).and_then(Clause::number).filter(|_| construct.depth() == 1);
        let (Some(length), Some(&index)) = (length, self.scope.indices.last()) else { return };
        let distance = self.case.version.safe_distance(length) * index.step.abs();
        let Some(array) = self.declare_running(&[index.span() + distance]) else { return };
        let lower = self.case[array].ty.dimensions()[0].lower;
        let at = |ahead| {
            Place::element(array, vec![self.load(index.variable).offset(lower - index.least() + ahead)])
        };
        let (into, from) = if index.step > 0 { (at(distance), at(0)) } else { (at(0), at(distance)) };
        block.push(self.stir(into, from));
    }

    /// Stores a value in a new array, if that can be done here.
    pub(super) fn keep(&mut self, value: Expr, block: &mut Vec<Stmt>) {
        let scalar = value.scalar;
        let Some(target) = self.claim_new(scalar) else { return };
        self.note_value(target.place.variable, Estimate::between(-scalar.limit(), scalar.limit()));
        self.note_write(&target, false);
        block.push(Stmt::Assign { place: target.place, value });
    }
}
