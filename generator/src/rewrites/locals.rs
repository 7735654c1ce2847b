//! Blocks with variables of their own.

use offuzz_grammar::{
    BinaryOp, Case, Dimension, Expr, Field, Form, Indirection, Loop, Place, Role, Scalar, Spelled, Stmt,
    Storage, Structure, SyntaxForm, Type, UnaryOp, VarId, Variable,
};

use crate::choosing::Choosing;
use crate::config;
use crate::procedures::Side;
use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    /// A stored value goes through a variable that a block declares.
    pub(super) fn through_temporary(&mut self, case: &mut Case) -> Option<()> {
        let number = self.any_on_device(case, |stmt| stmt.as_store().is_some())?;
        let mut store = case.statements()[number].clone();
        let (Stmt::Assign { value, .. } | Stmt::Accumulate { value, .. }) = &mut store else { return None };
        let member = self.local(case, value.scalar)?;
        let (local, dimensions) = (member.variable, case.dimensions_of(&member));
        let (storage, cells) = (case[local].storage, dimensions.first().map_or(1, |range| range.extent));
        let mut body = self.pass_through(case, value, &member);
        body.push(store);
        if !dimensions.is_empty() && self.uses(Form::RoutineCall, config::TEMPORARY_ARGUMENT) {
            body[0] = Stmt::Call(self.subroutine(case, vec![body[0].clone()], Side::Device, true)?);
        }
        if case.indirections(&member).next().is_some() {
            body.insert(0, Stmt::allocate(member.clone()));
            // The end of the block frees it too.
            body.extend((!self.dice.one_in(4)).then(|| Stmt::free(member)));
        }
        let size =
            (storage == Storage::Sized).then(|| declare(case, "n", Type::Scalar(Scalar::I32), Role::Data));
        let operand = size.map(|size| Expr::load(Scalar::I32, size.into()));
        let mut block =
            Stmt::Spelled(Spelled { syntax_form: SyntaxForm::Block, local: Some(local), operand, body });
        if storage == Storage::Saved || storage == Storage::Sized && self.dice.flip() {
            block = Stmt::Call(self.subroutine(case, vec![block], Side::Device, true)?);
        }
        case.splice(number, |_| vec![block]);
        let first = case.start();
        let sizing =
            size.map(|size| Stmt::Assign { place: size.into(), value: Expr::constant(Scalar::I32, cells) });
        case.body.splice(first..first, sizing);
        Some(())
    }

    /// A new variable, or its one member.
    fn local(&mut self, case: &mut Case, element: Scalar) -> Option<Place> {
        let array =
            Type::array(element, &[Dimension { lower: self.style.origin, extent: self.dice.between(2..=6) }]);
        let (local, allocatable) =
            (declare(case, "t", array.clone(), Role::Data), array.clone().behind(Indirection::Allocatable));
        // With each: whether a structure holds it.
        let kinds = [
            (Type::Scalar(element), Storage::Local, false),
            (array.clone(), Storage::Local, false),
            (array.clone(), Storage::Local, true),
            (array.clone(), Storage::Sized, false),
            (array, Storage::Saved, false),
            (allocatable.clone(), Storage::Local, false),
            (allocatable, Storage::Local, true),
        ];
        let declare_as = |case: &mut Case, (ty, storage, is_held): &(Type, Storage, bool)| {
            let ty = if *is_held {
                case.define(Structure::of([Field::padding(Scalar::I32), Field::of(ty.clone())]))
            } else {
                ty.clone()
            };
            case.variables[local.0] = Variable { ty, storage: *storage, ..case[local].clone() };
        };
        let weigh = |kind| {
            let mut trial = case.without_body();
            declare_as(&mut trial, kind);
            (kind, self.weight_of_all(&trial.local_atoms(local, self.language)))
        };
        let weights = Vec::from_iter(kinds.iter().map(weigh));
        let kind = self.dice.weighted(&weights)?;
        declare_as(case, kind);
        Some(Place { fields: Vec::from_iter(kind.2.then_some(1)), ..local.into() })
    }

    /// Statements that put `value` into the variable, and a load of it for `value`. An array gets another value
    /// in one cell, and is read where the innermost counter in `value` says.
    fn pass_through(&mut self, case: &mut Case, value: &mut Expr, local: &Place) -> Vec<Stmt> {
        let scalar = value.scalar;
        let Some(&range) = case.dimensions_of(local).first() else {
            let value = std::mem::replace(value, Expr::load(scalar, local.clone()));
            return vec![Stmt::Assign { place: local.clone(), value }];
        };
        let mut counters = Vec::new();
        value.reads(&mut |read| counters.extend((case[read].role == Role::Counter).then_some(read)));
        let chosen = counters.last().map_or(Expr::constant(Scalar::I32, range.upper()), |&counter| {
            let counter = Expr::load(case[counter].ty.element(), counter.into());
            Expr::unary(UnaryOp::Abs, counter).with(BinaryOp::Remainder, range.extent).offset(range.lower)
        });
        let variable = declare(case, "k", Type::Scalar(Scalar::I32), Role::Counter);
        let counter = Expr::load(Scalar::I32, variable.into());
        let at = |subscript| Place { subscripts: vec![subscript], ..local.clone() };
        let old = std::mem::replace(value, Expr::load(scalar, at(chosen)));
        let is_other = counter.clone().with(BinaryOp::Equal, range.lower);
        let value = Expr::select(is_other, Expr::constant(scalar, scalar.one()), old);
        let [first, last] = [range.lower, range.upper()].map(|bound| Expr::constant(Scalar::I32, bound));
        vec![Stmt::Loop(Loop {
            variable,
            first,
            last,
            step: 1,
            body: vec![Stmt::Assign { place: at(counter), value }],
        })]
    }
}

/// A variable whose name no production has given.
fn declare(case: &mut Case, stem: &str, ty: Type, role: Role) -> VarId {
    case.declare(format!("{stem}{}", 100 + case.variables.len()), ty, role)
}
