//! The base languages' other statements.

use offuzz_grammar::{Atom, BinaryOp, Case, Expr, Leaf, Node, Place, Spelled, Stmt, SyntaxForm};

use crate::choosing::Choosing;
use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    /// `while`, and loops that skip the end of a trip or stop early.
    pub(super) fn leave_loop(&mut self, case: &mut Case) -> Option<()> {
        let syntax_form =
            self.syntax_form_among(&[SyntaxForm::While, SyntaxForm::Cycle, SyntaxForm::Exit])?;
        let number =
            self.any_on_device(case, |stmt| stmt.as_loop().is_some_and(|nest| !nest.body.is_empty()))?;
        let modulus = self.dice.between(3..=5);
        case.splice(number, |mut stmt| {
            let Stmt::Loop(nest) = &mut stmt else { return vec![stmt] };
            if syntax_form != SyntaxForm::While && nest.body.last().and_then(Stmt::as_guarded).is_none() {
                let counter = Expr::load(nest.first.scalar, nest.variable.into());
                let condition =
                    counter.with(BinaryOp::Remainder, modulus).with(BinaryOp::NotEqual, modulus - 1);
                let then = Vec::from_iter(nest.body.pop());
                nest.body.push(Stmt::If { condition, then, otherwise: Vec::new() });
            }
            if syntax_form != SyntaxForm::Cycle {
                return vec![spelled(syntax_form, stmt)];
            }
            let last = nest.body.pop().map(|last| spelled(syntax_form, last));
            nest.body.extend(last);
            vec![stmt]
        });
        Some(())
    }

    pub(super) fn associate(&mut self, case: &mut Case) -> Option<()> {
        let number = self.any_on_device(case, |stmt| stmt.as_store().is_some())?;
        case.splice(number, |store| vec![spelled(SyntaxForm::Associate, store)]);
        Some(())
    }

    /// A check of something that a statement reads, as real codes have. It never fires.
    pub(super) fn guard(&mut self, case: &mut Case) -> Option<()> {
        let syntax_form =
            self.syntax_form_among(&[SyntaxForm::Stop, SyntaxForm::ErrorStop, SyntaxForm::Print])?;
        let number = self.any_on_device(case, |stmt| stmt.as_store().is_some())?;
        let mut loads = case.statements()[number].expressions();
        loads.retain(|expr| matches!(expr.node, Node::Load(_)) && expr.scalar.is_numeric());
        let load = self.dice.any(&loads)?.clone();
        let unlikely = -101 * load.scalar.one();
        let operand = Some(load.with(BinaryOp::Equal, unlikely));
        case.splice(number, |store| {
            vec![Stmt::Spelled(Spelled { operand, ..Spelled::new(syntax_form, Vec::new()) }), store]
        });
        Some(())
    }

    /// What an `atomic` construct stores also depends on another element of the same array.
    pub(super) fn read_neighbour(&mut self, case: &mut Case) -> Option<()> {
        let is_fixed = |place: &Place| place.subscripts.iter().any(|expr| expr.as_constant().is_some());
        let (number, atomic) = self.any_construct(case, |construct| {
            construct.leaves == [Leaf::Atomic] && construct.atomic().is_some_and(|(place, _)| is_fixed(place))
        })?;
        let location = atomic.atomic()?.0;
        let mut neighbour = location.clone();
        for (subscript, range) in neighbour.subscripts.iter_mut().zip(case.dimensions_of(location)) {
            if subscript.as_constant().is_some() {
                subscript.node = Node::Constant(self.dice.between(range.lower..=range.upper()));
            }
        }
        let op = self.dice.pick(&[BinaryOp::Add, BinaryOp::Max, BinaryOp::Min, BinaryOp::Multiply]);
        case.edit_construct(number, |atomic| {
            for stmt in &mut atomic.body {
                if let Stmt::Assign { place, value } | Stmt::Accumulate { place, value, .. } = stmt
                    && place == location
                {
                    *value = Expr::binary(op, Expr::load(value.scalar, neighbour.clone()), value.clone());
                }
            }
        });
        Some(())
    }

    /// One of these that the version and the language have.
    pub(crate) fn syntax_form_among(&mut self, syntax_forms: &[SyntaxForm]) -> Option<SyntaxForm> {
        let options: Vec<_> =
            syntax_forms.iter().map(|&syntax_form| (syntax_form, self.has(syntax_form).into())).collect();
        self.needs(&options, Atom::SyntaxForm)
    }
}

fn spelled(syntax_form: SyntaxForm, stmt: Stmt) -> Stmt {
    Stmt::Spelled(Spelled::new(syntax_form, vec![stmt]))
}
