//! Random expressions. None is a bare constant, so no operation on two constants arises.

use offuzz_grammar::{BinaryOp, Expr, Scalar, UnaryOp, VarId, complex};
use strum::VariantArray;

use crate::builder::Builder;
use crate::choosing::Choosing;
use crate::config;
use crate::estimate::{Estimate, Value};
use crate::repair::{remainder, safer};

type Row = (u32, fn(Scalar) -> bool, fn(&mut Builder, Scalar, i64) -> Value);

/// Weight, the result types that it can give, builder.
const EXPRESSIONS: &[Row] = &[
    (3, |_| true, |b, scalar, _| b.leaf(scalar)),
    (12, |_| true, |b, scalar, depth| b.binary(scalar, depth)),
    (14, |scalar| scalar == Scalar::Bool, |b, _, depth| b.comparison(depth)),
    (2, |_| true, |b, scalar, depth| b.unary(scalar, depth)),
    (1, |_| true, |b, scalar, depth| b.selection(scalar, depth)),
    (4, Scalar::is_complex, |b, scalar, depth| b.complex_number(scalar, depth)),
    (1, Scalar::is_numeric, |b, scalar, depth| b.conversion(scalar, depth)),
];

/// Operators that keep both operands alive are the commonest.
fn weight(op: BinaryOp) -> u32 {
    match op {
        BinaryOp::Add | BinaryOp::Subtract => 6,
        BinaryOp::Multiply | BinaryOp::BitXor | BinaryOp::Neqv => 3,
        _ => (!op.compares() && op != BinaryOp::Complex).into(),
    }
}

impl Builder<'_> {
    pub(crate) fn expression(&mut self, scalar: Scalar) -> Value {
        let depth = self.dice.between(if self.style.is_heavy && self.scope.in_kernel {
            config::HEAVY_EXPRESSION_DEPTH
        } else {
            config::EXPRESSION_DEPTH
        });
        self.expression_within(scalar, depth)
    }

    fn expression_within(&mut self, scalar: Scalar, depth: i64) -> Value {
        if depth == 0 {
            return self.leaf(scalar);
        }
        let rows: Vec<_> = EXPRESSIONS
            .iter()
            .map(|&(weight, gives, build)| (build, weight * u32::from(gives(scalar))))
            .collect();
        self.dice.weighted(&rows).expect("a leaf has any type")(self, scalar, depth - 1)
    }

    fn operand(&mut self, scalar: Scalar, depth: i64) -> Value {
        if scalar.is_numeric() && self.dice.one_in(3) {
            return self.constant(scalar);
        }
        let depth = self.dice.between(0..=depth);
        self.expression_within(scalar, depth)
    }

    /// Not zero, unless it is a logical.
    pub(crate) fn constant(&mut self, scalar: Scalar) -> Value {
        let magnitude = match scalar {
            Scalar::Bool => return Value::constant(scalar, self.dice.between(0..=1)),
            Scalar::F32 | Scalar::F64 => {
                self.dice.between(1..=9) * scalar.one() / self.dice.pick(&[1, 1, 1, 2, 4])
            }
            Scalar::C32 | Scalar::C64 => {
                let [real, imaginary] = [(); 2].map(|()| self.constant(scalar.plain()).expr.as_constant());
                complex(real.unwrap_or_default(), imaginary.unwrap_or_default())
            }
            _ if self.dice.one_in(8) => self.boundary(scalar),
            _ => self.dice.between(2..=13),
        };
        Value::constant(scalar, if self.dice.one_in(5) { -magnitude } else { magnitude })
    }

    /// A positive integer at or next to a power of two.
    pub(super) fn boundary(&mut self, scalar: Scalar) -> i64 {
        let bits = i64::from(scalar.bytes()) * 8 - 1;
        let power = 1_i128 << if self.dice.flip() { self.dice.between(3..=bits) } else { bits };
        (power + i128::from(self.dice.between(-1..=1))).min(scalar.limit().into()) as i64
    }

    fn leaf(&mut self, scalar: Scalar) -> Value {
        let index = self.any_index().filter(|_| self.dice.one_in(3));
        let value = match (index, self.readable(scalar)) {
            (Some(index), _) => Value { expr: self.load(index.variable), estimate: index.estimate() },
            (None, Some(variable)) => self.read(variable),
            (None, None) => {
                let (expr, value) = self.any_parameter();
                Value { expr, estimate: Estimate::between(value, value) }
            }
        };
        self.convert(value, scalar)
    }

    fn readable(&mut self, scalar: Scalar) -> Option<VarId> {
        let weigh = |&variable| {
            let unread = if self.unread.contains(&variable) { 6 } else { 1 };
            let alike = if self.case[variable].ty.element() == scalar { 4 } else { 1 };
            (variable, unread * alike * u32::from(self.scope.may_read(variable)))
        };
        let options: Vec<_> = self.data.keys().map(weigh).collect();
        let scarce = options.iter().filter(|(_, weight)| *weight > 0).count() < 2;
        if scarce && self.dice.flip() {
            let extents = self.array_extents();
            return Some(self.declare(scalar, &extents, true));
        }
        self.dice.weighted(&options)
    }

    fn binary(&mut self, scalar: Scalar, depth: i64) -> Value {
        let weigh = |&op: &BinaryOp| {
            let sample = Expr::binary(op, Expr::constant(scalar, 0), Expr::constant(scalar, 0));
            (
                op,
                weight(op)
                    * self.operation_weight(&sample)
                    * u32::from(op.takes(scalar) && op.exists_in(self.language)),
            )
        };
        let ops: Vec<_> = BinaryOp::VARIANTS.iter().map(weigh).collect();
        let op = self.dice.weighted(&ops).expect("every type has operators");
        let mut left = self.expression_within(scalar, depth);
        let right = match op {
            BinaryOp::Divide if scalar.is_real() => {
                Value::constant(scalar, self.dice.pick(&[2, 4]) * scalar.one())
            }
            _ if op.shifts() && self.dice.one_in(3) => self.leaf(scalar).with(BinaryOp::BitAnd, 3),
            _ if op.shifts() => {
                let most = self.dice.pick(&[3, i64::from(scalar.bytes()) * 8 - 2]);
                Value::constant(scalar, self.dice.between(1..=most))
            }
            _ => self.operand(scalar, depth),
        };
        if op.shifts() && left.estimate.may_be_negative {
            left = absolute(left);
        }
        self.apply_safely(op, left, right)
    }

    fn operation_weight(&self, operation: &Expr) -> u32 {
        operation.atom().filter(|&atom| self.has(atom)).map_or(1, |atom| self.weight_of_all(&[atom]))
    }

    fn apply_safely(&mut self, mut op: BinaryOp, left: Value, right: Value) -> Value {
        let scalar = left.scalar();
        while !Estimate::of(op, scalar, left.estimate, right.estimate).fits(scalar)
            && !self.dice.chance(config::GAMBLE)
            && let Some(safer) = safer(op, scalar)
        {
            op = safer;
        }
        left.apply(op, right)
    }

    fn comparison(&mut self, depth: i64) -> Value {
        let scalar =
            Some(self.element_type()).filter(|scalar| scalar.is_numeric()).unwrap_or(self.style.counter);
        let left = self.expression_within(scalar, depth);
        if self.dice.flip() {
            return self.convert(left, Scalar::Bool);
        }
        let ops: Vec<_> =
            BinaryOp::VARIANTS.iter().copied().filter(|op| op.compares() && op.takes(scalar)).collect();
        let right = self.operand(scalar, depth);
        left.apply(self.dice.pick(&ops), right)
    }

    fn unary(&mut self, scalar: Scalar, depth: i64) -> Value {
        let weigh = |&op: &UnaryOp| {
            let weight = self.operation_weight(&Expr::unary(op, Expr::constant(scalar, 0)));
            let suits = op.takes(scalar) && op.result(scalar) == scalar;
            (op, weight * u32::from(suits))
        };
        let ops: Vec<_> = UnaryOp::VARIANTS.iter().map(weigh).collect();
        let (op, operand) = (
            self.dice.weighted(&ops).expect("every type has operators"),
            self.expression_within(scalar, depth),
        );
        match op {
            UnaryOp::Abs => absolute(operand),
            _ => Value {
                estimate: operand.estimate.signed().clamped(scalar),
                expr: Expr::unary(op, operand.expr),
            },
        }
    }

    fn selection(&mut self, scalar: Scalar, depth: i64) -> Value {
        let condition = self.comparison(0).expr;
        Value::select(condition, self.operand(scalar, depth), self.operand(scalar, 0))
    }

    fn complex_number(&mut self, scalar: Scalar, depth: i64) -> Value {
        let [real, imaginary] =
            [self.expression_within(scalar.plain(), depth), self.operand(scalar.plain(), 0)]
                .map(|part| self.bounded(part, scalar.limit()));
        real.apply(BinaryOp::Complex, imaginary)
    }

    /// The real part, the imaginary one, or their difference.
    fn part_of(&mut self, number: Value) -> Value {
        let imaginary = Value { expr: Expr::unary(UnaryOp::Imaginary, number.expr.clone()), ..number };
        let is_short = number.expr.place().is_some();
        let real = cast(number, imaginary.scalar());
        match self.dice.below(3) {
            0 if is_short => self.apply_safely(BinaryOp::Subtract, real, imaginary),
            1 => imaginary,
            _ => real,
        }
    }

    fn conversion(&mut self, scalar: Scalar, depth: i64) -> Value {
        let from = self.dice.pick(Scalar::PLAIN);
        let value = self.expression_within(from, depth);
        self.convert(value, scalar)
    }

    /// A value of type `scalar` that depends on `value`.
    pub(crate) fn convert(&mut self, value: Value, scalar: Scalar) -> Value {
        let from = value.scalar();
        if from == scalar {
            value
        } else if from.is_complex() && !scalar.is_complex() {
            let part = self.part_of(value);
            self.convert(part, scalar)
        } else if from.is_real() && scalar.is_unsigned() {
            // A negative real has no unsigned value.
            cast(self.convert(value, scalar.plain()), scalar)
        } else if from == Scalar::Bool {
            let then = self.constant(scalar);
            Value::select(value.expr, then, Value::constant(scalar, scalar.one()))
        } else if scalar == Scalar::Bool && from.is_integer() {
            value.with(BinaryOp::Remainder, self.dice.between(2..=3)).with(BinaryOp::Equal, 0)
        } else if scalar == Scalar::Bool {
            let threshold = self.constant(from);
            value.apply(BinaryOp::Greater, threshold)
        } else {
            let fits =
                value.estimate.converted(from, scalar).fits(scalar) || self.dice.chance(config::GAMBLE);
            cast(if fits { value } else { self.shrunk(value, scalar.limit() / scalar.one()) }, scalar)
        }
    }

    /// An integer of at most `most` in magnitude that depends on `value`.
    fn shrunk(&mut self, value: Value, most: i64) -> Value {
        let most = most.min(self.dice.pick(&[10, 100, 1008, 1_000_002]));
        let estimate = Estimate { magnitude: most.into(), places: 0, ..value.estimate };
        let expr = remainder(value.expr, most + 1);
        Value { estimate: estimate.clamped(expr.scalar), expr }
    }

    /// `value`, or something that depends on it, within `magnitude`, which is at least one.
    pub(crate) fn bounded(&mut self, value: Value, magnitude: i64) -> Value {
        let scalar = value.scalar();
        if value.estimate.magnitude <= magnitude.into() {
            return value;
        }
        let value = if scalar.is_complex() { self.part_of(value) } else { value };
        cast(self.shrunk(value, magnitude / scalar.one()), scalar)
    }

    /// A value that changes whenever one of the two does, as nearly as the type allows.
    pub(crate) fn mix(&mut self, left: Value, right: Value) -> Value {
        let scalar = left.scalar();
        let right = self.convert(right, scalar);
        if scalar == Scalar::Bool {
            left.apply(BinaryOp::Neqv, right)
        } else if Estimate::of(BinaryOp::Add, scalar, left.estimate, right.estimate).fits(scalar) {
            left.apply(BinaryOp::Add, right)
        } else if scalar.is_integer() {
            left.apply(BinaryOp::BitXor, right)
        } else {
            let [left, right] = [left, right].map(|side| self.bounded(side, scalar.limit() / 2));
            left.apply(BinaryOp::Add, right)
        }
    }
}

pub(super) fn cast(value: Value, scalar: Scalar) -> Value {
    let estimate = value.estimate.converted(value.scalar(), scalar).clamped(scalar);
    Value { expr: value.expr.to(scalar), estimate }
}

fn absolute(value: Value) -> Value {
    let estimate = Estimate { may_be_negative: false, ..value.estimate };
    Value { expr: Expr::unary(UnaryOp::Abs, value.expr), estimate }
}
