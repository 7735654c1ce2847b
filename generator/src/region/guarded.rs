//! `atomic` and `critical`: changes to a variable that many logical threads share.

use offuzz_grammar::{
    Atom, BinaryOp, Clause, ClauseKind as Kind, Construct, Expr, Keyword, Language, Leaf, Place, Reduction,
    Scalar, Stmt, VarId,
};
use strum::VariantArray;

use super::places::Target;
use crate::builder::Builder;
use crate::choosing::Choosing;
use crate::config;
use crate::estimate::Estimate;
use crate::scope::{Claim, State};

/// The clause that tells each form of `atomic`, and its weight.
const FORMS: &[(Kind, u32)] =
    &[(Kind::Update, 8), (Kind::Capture, 4), (Kind::Compare, 3), (Kind::Write, 1), (Kind::Read, 1)];
const INTEGERS: &[Scalar] = &[Scalar::I32, Scalar::I32, Scalar::I64, Scalar::I16, Scalar::I8];

/// Changes the statement that does the work, below the conditions that thin it out.
fn around(stmt: Stmt, wrap: impl FnOnce(Stmt) -> Stmt) -> Stmt {
    match stmt {
        Stmt::If { condition, mut then, otherwise } => {
            Stmt::If { condition, then: vec![wrap(then.remove(0))], otherwise }
        }
        _ => wrap(stmt),
    }
}

impl Builder<'_> {
    /// No other code may touch the variable until the teams that share it have met a barrier.
    pub(super) fn close(&mut self, variable: VarId) {
        for team in self.scope.sharers(variable).collect::<Vec<_>>() {
            self.scope.teams[team].claims.insert(variable, Claim::Closed);
        }
    }

    fn is_replicated(&self, variable: VarId) -> bool {
        self.scope.sharers(variable).any(|team| self.scope.teams[team].replicates())
    }

    /// A place in a variable that nothing else touches meanwhile. A lock does not reach across teams.
    fn shared_place(&mut self, takes: impl Fn(Scalar) -> bool, within_team: bool) -> Option<Target> {
        let is_in_reach =
            |b: &Self, v| !within_team || b.scope.sharers(v).all(|team| !b.scope.teams[team].is_league);
        let suits = |&v: &VarId| {
            takes(self.case[v].ty.element())
                && matches!(self.scope.state(v), State::Defined | State::Scratch)
                && self.scope.is_mutable(v)
                && self.scope.claims(v).next().is_none()
                && is_in_reach(self, v)
                && !(self.scope.is_shared_by_teams(v) && self.scope.private(v).is_some())
        };
        let known: Vec<_> = self.data.keys().copied().filter(suits).collect();
        let may_be_new = is_in_reach(self, self.next_variable());
        let variable = match self.dice.any(&known) {
            Some(variable) if !may_be_new || self.dice.one_in(3) => variable,
            _ if may_be_new => {
                let element =
                    Some(self.element_type()).filter(|&scalar| takes(scalar)).unwrap_or(Scalar::I32);
                let extents =
                    if self.dice.flip() { vec![self.dice.between(config::FEW_TRIPS)] } else { Vec::new() };
                self.declare(element, &extents, false)
            }
            _ => return None,
        };
        Some(self.place_to_share(variable))
    }

    fn place_to_share(&mut self, variable: VarId) -> Target {
        self.close(variable);
        self.scope.hidden = Some(variable);
        let target = self.any_cell(variable);
        self.note_write(&target, true);
        if self.scope.is_shared_by_teams(variable) {
            self.note_update_by_teams(variable);
        }
        target
    }

    /// An accumulation that gives one result in any order, and however many logical threads a team has.
    fn commuting(&mut self, target: &Target, takes: impl Fn(Reduction) -> bool) -> Option<Stmt> {
        let variable = target.place.variable;
        let suits = |&op: &Reduction| {
            takes(op)
                && self.has_room_for(variable, op)
                && (op.is_idempotent() || !self.is_replicated(variable))
        };
        let weigh = |op| (op, if op == Reduction::Plus { 5 } else { 1 });
        let ops: Vec<_> = Reduction::VARIANTS.iter().copied().filter(suits).map(weigh).collect();
        self.dice.weighted(&ops).map(|op| self.accumulation(target, op, &[]))
    }

    pub(super) fn critical(&mut self, block: &mut Vec<Stmt>) -> bool {
        let mut body = Vec::new();
        for _ in 0..self.dice.between(1..=2) {
            let target = self.shared_place(|_| true, true);
            body.extend(target.and_then(|target| self.commuting(&target, |_| true)));
            self.scope.hidden = None;
        }
        let mut clauses = Vec::new();
        if self.uses(Kind::Name, 50) || self.features.favours(Kind::Hint) {
            clauses.push(Clause::new(Kind::Name).with(self.dice.between(1..=2)));
            clauses.extend(self.hint());
        }
        let is_built = !body.is_empty();
        block.extend(is_built.then(|| Stmt::Omp(Construct::new(&[Leaf::Critical], clauses, body))));
        is_built
    }

    fn hint(&mut self) -> Option<Clause> {
        if self.uses(Kind::Hint, config::LOOP_CLAUSE) { self.worded(Kind::Hint, Keyword::None) } else { None }
    }

    pub(super) fn atomic(&mut self, block: &mut Vec<Stmt>) -> bool {
        let forms: Vec<_> =
            FORMS.iter().copied().filter(|(kind, _)| kind.goes_on(Leaf::Atomic, self.case.version)).collect();
        let before = block.len();
        match self.needs(&forms, Atom::Clause) {
            Some(Kind::Capture) => self.capture(block),
            Some(Kind::Read) => self.atomic_read(block),
            Some(Kind::Write) => self.swap(Kind::Write, block),
            Some(Kind::Compare) if self.language == Language::Fortran || self.dice.one_in(3) => {
                self.swap(Kind::Compare, block)
            }
            form => self.atomic_update(form == Some(Kind::Compare), block),
        };
        self.scope.hidden = None;
        block.len() > before
    }

    /// With perhaps a memory order and a hint.
    fn atomically(&mut self, form: Option<Kind>, body: Vec<Stmt>) -> Stmt {
        let (reads, writes) = (matches!(form, Some(Kind::Read | Kind::Capture)), form != Some(Kind::Read));
        let orders = [
            (Kind::SeqCst, true),
            (Kind::Relaxed, true),
            (Kind::Acquire, reads),
            (Kind::Release, writes),
            (Kind::AcqRel, reads && writes),
        ];
        let orders = orders
            .map(|(kind, suits)| (kind, u32::from(suits && kind.goes_on(Leaf::Atomic, self.case.version))));
        let order = self.needs(&orders, Atom::Clause).filter(|&order| self.uses(order, 30));
        let mut clauses: Vec<_> = form.into_iter().chain(order).map(Clause::new).collect();
        if Kind::Hint.goes_on(Leaf::Atomic, self.case.version) {
            clauses.extend(self.hint());
        }
        Stmt::Omp(Construct::new(&[Leaf::Atomic], clauses, body))
    }

    /// C has `max` and `min` only by comparing, and no logical operators.
    fn atomic_update(&mut self, compares: bool, block: &mut Vec<Stmt>) -> Option<()> {
        let is_c = self.language.is_like_c();
        let target = self.shared_place(|scalar| !is_c || scalar.is_numeric(), false)?;
        let stmt =
            self.commuting(&target, |op| !is_c || matches!(op, Reduction::Max | Reduction::Min) == compares)?;
        let form =
            if compares { Some(Kind::Compare) } else { self.uses(Kind::Update, 50).then_some(Kind::Update) };
        block.push(around(stmt, |stmt| self.atomically(form, vec![stmt])));
        Some(())
    }

    /// All logical threads write one value: whatever the variable holds, or if it holds its first.
    fn swap(&mut self, form: Kind, block: &mut Vec<Stmt>) -> Option<()> {
        let scalar = self.dice.pick(INTEGERS);
        let variable = self.declare(scalar, &[], false);
        let Some(Stmt::Assign { value: first, .. }) = self.case.body.last().cloned() else { return None };
        let (place, desired) = (self.place_to_share(variable).place, self.constant(scalar));
        self.note_value(variable, desired.estimate);
        let mut stmt = Stmt::Assign { place, value: desired.expr };
        if form == Kind::Compare {
            let condition = Expr::binary(BinaryOp::Equal, self.load(variable), first);
            stmt = Stmt::If { condition, then: vec![stmt], otherwise: Vec::new() };
        }
        block.push(self.atomically(Some(form), vec![stmt]));
        Some(())
    }

    /// A scalar that the enclosing construct will list as private.
    fn temporary(&mut self, scalar: Scalar) -> Place {
        let variable = self.declare(scalar, &[], false);
        self.data.remove(&variable);
        self.scope.temporaries.push(variable);
        variable.into()
    }

    fn atomic_read(&mut self, block: &mut Vec<Stmt>) -> Option<()> {
        let readable: Vec<_> =
            self.data.keys().copied().filter(|&variable| self.scope.may_read(variable)).collect();
        let variable = self.dice.any(&readable)?;
        let value = self.read(variable).expr;
        let (scalar, place) = (value.scalar, self.temporary(value.scalar));
        block.push(self.atomically(Some(Kind::Read), vec![Stmt::Assign { place: place.clone(), value }]));
        self.keep(Expr::load(scalar, place), block);
        Some(())
    }

    fn capture(&mut self, block: &mut Vec<Stmt>) -> Option<()> {
        (!self.is_replicated(self.next_variable())).then_some(())?;
        let (scalar, draws_tickets) = (self.style.counter, self.dice.flip());
        let (target, change) = if draws_tickets {
            let extents =
                if self.dice.flip() { vec![self.dice.between(config::FEW_TRIPS)] } else { Vec::new() };
            let counter = self.declare(scalar, &extents, false);
            let amount = self.dice.between(1..=3);
            self.note_value(counter, Estimate::between(-40, 40 + amount * self.scope.executions()));
            (self.place_to_share(counter), self.integer(amount))
        } else {
            let target = self.claim_new(scalar)?;
            self.scope.hidden = Some(target.place.variable);
            self.note_write(&target, true);
            let term = self.expression(scalar);
            (target, self.bounded(term, 100).expr)
        };
        let op = if draws_tickets {
            Some(Reduction::Plus)
        } else {
            self.dice.pick(&[None, None, Some(Reduction::Plus), Some(Reduction::Minus), Some(Reduction::Ior)])
        };
        let ticket = self.temporary(scalar);
        let (place, captured) = (target.place.clone(), Expr::load(scalar, target.place));
        let mut body = vec![Stmt::Assign { place: ticket.clone(), value: captured }];
        match op {
            Some(op) => body.insert(self.dice.below(2), Stmt::Accumulate { place, op, value: change }),
            None => body.push(Stmt::Assign { place, value: change }),
        }
        block.push(self.atomically(Some(Kind::Capture), body));
        if draws_tickets {
            let total = self.declare(scalar, &[], false);
            self.note_value(total, Estimate::between(-scalar.limit(), scalar.limit()));
            let place = self.place_to_share(total).place;
            block.push(self.atomically(
                None,
                vec![Stmt::Accumulate { place, op: Reduction::Plus, value: Expr::load(scalar, ticket) }],
            ));
        } else {
            self.keep(Expr::load(scalar, ticket), block);
        }
        Some(())
    }
}
