//! Fortran's array statements. Each is built as the loop that it stands for.

use offuzz_grammar::{Atom, BinaryOp, Expr, Reduction, Scalar, Spelled, Stmt, Subject, SyntaxForm};
use strum::VariantArray;

use super::loops::Header;
use super::places::Target;
use crate::builder::Builder;
use crate::choosing::Choosing;
use crate::config;
use crate::estimate::{Estimate, Value};

/// The terms of a sum stay below this, so that no order of adding them overflows.
const LARGEST_TERM: i64 = 9;

impl Builder<'_> {
    fn array_syntax_forms(&self) -> impl Iterator<Item = (SyntaxForm, u32)> {
        let syntax_forms =
            SyntaxForm::VARIANTS.iter().filter(|syntax_form| syntax_form.subject() == Subject::Array);
        let weigh = |syntax_form| (syntax_form, if syntax_form == SyntaxForm::ArraySyntax { 4 } else { 1 });
        syntax_forms.copied().filter(|&syntax_form| self.has(syntax_form)).map(weigh)
    }

    pub(super) fn array_statement_weight(&self) -> u32 {
        let weights =
            self.array_syntax_forms().map(|(syntax_form, _)| self.venture_weight(syntax_form.into(), 4));
        weights.max().unwrap_or(0) * u32::from(self.scope.position.leaf.is_some() && self.room() > 1)
    }

    pub(super) fn array_statement(&mut self, block: &mut Vec<Stmt>) -> bool {
        let Some(syntax_form) = self.needs(&self.array_syntax_forms().collect::<Vec<_>>(), Atom::SyntaxForm)
        else {
            return false;
        };
        let trips = self.few_trips();
        let header = match syntax_form {
            SyntaxForm::Reshape => self.header_over(self.style.origin, trips),
            _ => self.header(trips, true, None),
        };
        let nest = match syntax_form {
            SyntaxForm::ArraySyntax | SyntaxForm::Reshape | SyntaxForm::Where | SyntaxForm::DoConcurrent => {
                self.elementwise(syntax_form, header)
            }
            _ => self.folding(syntax_form, header),
        };
        let Some(nest) = nest else { return false };
        // What was drawn may not be an array statement after all. Then it stays a loop.
        let spelled = Spelled::new(syntax_form, nest);
        block.extend(if spelled.fits_as_array() { vec![Stmt::Spelled(spelled)] } else { spelled.body });
        true
    }

    /// The loop around what `body` builds, with subscripts that mostly move evenly with its counter.
    fn ranging(&mut self, header: Header, body: impl FnOnce(&mut Self) -> Option<Stmt>) -> Option<Vec<Stmt>> {
        let (counter, mut is_built) = (header.index.variable, false);
        let nest = self.loop_nest(vec![header], |b| {
            b.scope.position.in_sequential_loop = true;
            b.scope.position.ranging = Some(counter).filter(|_| !b.dice.chance(config::VECTOR_SUBSCRIPTS));
            Vec::from_iter(body(b).inspect(|_| is_built = true))
        });
        is_built.then_some(nest)
    }

    /// A value that differs from element to element.
    fn elements(&mut self, scalar: Scalar) -> Value {
        let index = *self.scope.indices.last().expect("it is in the loop");
        let array = self.declare(scalar, &[index.span()], false);
        let (section, other) = (self.read_along(array, index), self.expression(scalar));
        if self.dice.flip() { section } else { self.mix(section, other) }
    }

    fn elementwise(&mut self, syntax_form: SyntaxForm, header: Header) -> Option<Vec<Stmt>> {
        let element = self.element_type();
        self.ranging(header, |b| {
            let is_masked =
                syntax_form == SyntaxForm::Where || syntax_form == SyntaxForm::DoConcurrent && b.dice.flip();
            let condition = is_masked.then(|| b.elements(Scalar::Bool).expr);
            let target = b.claim_new(element)?;
            b.scope.position.may_be_skipped |= is_masked;
            let store = |b: &mut Self| {
                let value = b.elements(element);
                b.note_value(target.place.variable, value.estimate);
                b.note_write(&target, false);
                Stmt::Assign { place: target.place.clone(), value: value.expr }
            };
            let first = store(b);
            let Some(condition) = condition else { return Some(first) };
            Some(Stmt::If {
                condition,
                then: vec![first],
                otherwise: Vec::from_iter(b.dice.flip().then(|| store(b))),
            })
        })
    }

    fn folding(&mut self, syntax_form: SyntaxForm, header: Header) -> Option<Vec<Stmt>> {
        let scalar = match (syntax_form, self.element_type()) {
            (SyntaxForm::Any, _) => Scalar::Bool,
            (_, Scalar::Bool | Scalar::I8) => Scalar::I32,
            (SyntaxForm::Maxval | SyntaxForm::Maxloc | SyntaxForm::DotProduct, scalar) => scalar.plain(),
            (_, scalar) => scalar,
        };
        let target: Target = self.claim_new(scalar)?;
        let (place, trips) = (target.place.clone(), header.index.trips);
        self.scope.hidden = Some(place.variable);
        let nest = self.ranging(header, |b| {
            let small = |b: &mut Self| {
                let value = b.elements(scalar);
                b.bounded(value, LARGEST_TERM * scalar.one()).expr
            };
            let (op, value) = match syntax_form {
                SyntaxForm::Maxloc => return Some(Stmt::Assign { place, value: b.elements(scalar).expr }),
                SyntaxForm::Maxval => (b.dice.pick(&[Reduction::Max, Reduction::Min]), small(b)),
                SyntaxForm::Any => (b.dice.pick(&[Reduction::Or, Reduction::And]), b.elements(scalar).expr),
                SyntaxForm::Count => {
                    let [one, zero] = [scalar.one(), 0].map(|value| Expr::constant(scalar, value));
                    (Reduction::Plus, Expr::select(b.elements(Scalar::Bool).expr, one, zero))
                }
                SyntaxForm::Sum => (Reduction::Plus, small(b)),
                _ => (Reduction::Plus, Expr::binary(BinaryOp::Multiply, small(b), small(b))),
            };
            Some(Stmt::Accumulate { place, op, value })
        });
        self.scope.hidden = None;
        let (held, most) =
            (self.data[&target.place.variable].estimate, LARGEST_TERM.pow(2) * trips * scalar.one());
        self.note_value(
            target.place.variable,
            Estimate { magnitude: held.magnitude + i128::from(most), ..held }.signed(),
        );
        self.note_write(&target, true);
        nest
    }
}
