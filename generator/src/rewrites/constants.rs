//! Named constants, tables, and variables that their declarations initialise or replicate.

use offuzz_grammar::{
    BinaryOp, Case, ClauseKind as Kind, Dimension, Expr, Form, Leaf, Place, Role, Scalar, Spelled, Stmt,
    Storage, SyntaxForm, Type, UnaryOp, VarId,
};

use crate::choosing::Choosing;
use crate::config;
use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    /// A literal gets a name, in one statement or in all.
    pub(super) fn name_constant(&mut self, case: &mut Case) -> Option<()> {
        let is_literal = |it: &Expr| it.as_constant().is_some() && it.scalar.is_ordered();
        let number = self.any_on_device(case, |stmt| stmt.expressions().into_iter().any(is_literal))?;
        let literals =
            Vec::from_iter(case.statements()[number].expressions().into_iter().filter(|it| is_literal(it)));
        let literal = self.dice.any(&literals)?.clone();
        let is_enumerator = literal.scalar == Scalar::I32 && self.uses(Form::Enumerator, 35);
        let storage = if is_enumerator { Storage::Enumerator } else { Storage::Constant };
        let name = initialised(case, literal.scalar.into(), storage, Vec::from_iter(literal.as_constant()));
        let mut rename = |stmt: &mut Stmt| {
            stmt.rewrite_exprs(&mut |expr| {
                if *expr == literal {
                    *expr = Expr::load(literal.scalar, name.into());
                }
            })
        };
        if self.dice.one_in(3) {
            case.walk_mut(&mut rename)
        } else {
            case.edit(number, rename)
        }
        Some(())
    }

    /// What some statement stores also depends on a table: a constant, a global, or a procedure's own.
    pub(super) fn look_up_table(&mut self, case: &mut Case) -> Option<()> {
        let number = self.any_on_device(
            case,
            |stmt| matches!(stmt, Stmt::Assign { value, .. } if value.scalar != Scalar::Procedure),
        )?;
        let statements = case.statements();
        let (place, value) =
            statements[number].as_store().filter(|(place, _)| case[place.variable].role == Role::Data)?;
        let varies = |it: &&Expr| {
            it.scalar.is_signed_integer() && it.place().is_some_and(|it| it.subscripts.is_empty())
        };
        let indices = Vec::from_iter(statements[number].expressions().into_iter().filter(varies));
        let (mut dimensions, mut subscripts) = (Vec::new(), Vec::new());
        for _ in 0..self.dice.pick(config::TABLE_RANKS) {
            let lower = if self.dice.one_in(4) { -self.style.origin } else { self.style.origin };
            let extent = self.dice.between(config::TABLE_EXTENTS);
            let computed = |index: &Expr| {
                Expr::unary(UnaryOp::Abs, index.clone().with(BinaryOp::Remainder, extent)).offset(lower)
            };
            let fixed = Expr::constant(Scalar::I32, lower + self.dice.between(0..=extent - 1));
            subscripts.push(self.dice.any(&indices).filter(|_| !self.dice.one_in(8)).map_or(fixed, computed));
            dimensions.push(Dimension { lower, extent });
        }
        let (place, value, element) = (place.clone(), value.clone(), value.scalar.plain());
        let element = if value.scalar.is_complex() { element } else { value.scalar };
        let in_procedure = number >= case.body.iter().map(Stmt::size).sum() && self.has(Form::SaveLocal);
        let storage = match self.uses(Form::Initialised, 35) && !self.features.favours(Form::ConstantTable) {
            true if in_procedure && self.dice.flip() => Storage::Saved,
            true => Storage::Declared,
            false => Storage::Constant,
        };
        let ty = if dimensions.is_empty() { element.into() } else { Type::array(element, &dimensions) };
        let most = if element == Scalar::Bool { 1 } else { 9 };
        let values = (0..ty.cells()).map(|_| self.dice.between(0..=most) * element.one()).collect();
        let table = initialised(case, ty, storage, values);
        let entry = Expr::load(element, Place::element(table, subscripts)).to(value.scalar);
        let op = [BinaryOp::BitXor, BinaryOp::Neqv, BinaryOp::Add]
            .into_iter()
            .find(|op| op.takes(value.scalar))?;
        let store = Stmt::Assign { place, value: Expr::binary(op, value, entry) };
        case.splice(number, |_| match storage {
            Storage::Saved => {
                vec![Stmt::Spelled(Spelled {
                    local: Some(table),
                    ..Spelled::new(SyntaxForm::Block, vec![store])
                })]
            }
            _ => vec![store],
        });
        Some(())
    }

    /// In place of a private copy, a kernel uses a variable that each device or each team has to itself.
    pub(super) fn replicate(&mut self, case: &mut Case) -> Option<()> {
        let options = [(Storage::GroupPrivate, 2), (Storage::DeviceLocal, 1)];
        let language = self.language;
        let storage =
            self.needs(&options, |it| it.atoms(language)[0]).filter(|it| it.since() <= case.version)?;
        let (number, _, old) = self.any_item(case, |construct, clause, id| {
            clause.kind == Kind::Private
                && matches!(construct.innermost(), Leaf::Target | Leaf::Teams)
                && case[id].is_plain()
        })?;
        let new = case.declare_another('g', case[old].ty.clone(), Role::Data);
        case.variables[new.0].storage = storage;
        case.edit_construct(number, |construct| {
            construct.unlist(old, |clause| clause.kind == Kind::Private);
            for stmt in &mut construct.body {
                stmt.walk_mut(&mut |stmt| super::replace_variable(stmt, old, new));
            }
        });
        Some(())
    }

    pub(super) fn allocate_by_directive(&mut self, case: &mut Case) -> Option<()> {
        let variable = self.any_moved(case, |_| true)?;
        case.variables[variable.0].storage = Storage::Allocated;
        Some(())
    }
}

fn initialised(case: &mut Case, ty: Type, storage: Storage, values: Vec<i64>) -> VarId {
    let id = case.declare_another('t', ty, Role::Data);
    (case.variables[id.0].storage, case.variables[id.0].initial) = (storage, values);
    id
}
