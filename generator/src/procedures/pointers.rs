//! Calls through pointers to procedures, alone or in tables.

use offuzz_grammar::build::{self, array_of};
use offuzz_grammar::{
    BinaryOp, Case, ClauseKind, Direction, Expr, Field, Form, Leaf, MapType, Node, Place, Role, Scalar, Stmt,
    Storage, Structure, Type, UnaryOp, VarId,
};

use crate::choosing::Choosing;
use crate::config;
use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    /// A stored value comes from one of several functions, or a subroutine is called through a pointer.
    pub(crate) fn call_through_pointer(&mut self, case: &mut Case) -> Option<()> {
        (self.has(Form::FunctionPointer) && case.pointed_procedures().is_empty()).then_some(())?;
        let is_indirect = |stmt: &Stmt| {
            stmt.as_call().is_some_and(|call| {
                case.candidates(&call.callee).iter().all(|it| it.construct.has(ClauseKind::Indirect))
            })
        };
        let is_computed = |stmt: &Stmt| stmt.as_store().is_some_and(|(_, value)| value.reads_any(|_| true));
        let number = self
            .any_on_device(case, is_indirect)
            .filter(|_| self.dice.flip())
            .or_else(|| self.any_on_device(case, is_computed))?;
        let statements = case.statements();
        let kernel = (0..number)
            .find(|&outer| statements[outer].is(Leaf::Target) && number < outer + statements[outer].size())?;
        let mut stmt = statements[number].clone();
        let mut counters = Vec::new();
        stmt.own_mentions(&mut |id, _| counters.extend((case[id].role == Role::Counter).then_some(id)));

        let mut set_up = Vec::new();
        let (callee, procedures) = match &mut stmt {
            Stmt::Call(call) => (&mut call.callee, Vec::new()),
            Stmt::Assign { value, .. } | Stmt::Accumulate { value, .. } => {
                let functions = self.related_functions(case, value, &mut set_up)?;
                let Node::Call(operands) = &mut value.node else { return None };
                (&mut operands[0], functions)
            }
            _ => return None,
        };
        let procedures = [vec![callee.clone()], procedures].concat();
        let pointers = self.pointers(case, procedures.len());
        let pointer = |nth: Expr| Place {
            subscripts: Vec::from_iter((procedures.len() > 1).then_some(nth)),
            ..pointers.clone()
        };
        for (nth, procedure) in procedures.iter().enumerate() {
            set_up.push(Stmt::Assign {
                place: pointer(Expr::constant(Scalar::I32, nth as i64)),
                value: procedure.clone(),
            });
        }
        let chosen = match counters.last() {
            Some(&counter) => {
                Expr::unary(UnaryOp::Abs, Expr::load(case[counter].ty.element(), counter.into()))
                    .with(BinaryOp::Remainder, procedures.len() as i64)
            }
            None => Expr::constant(Scalar::I32, self.dice.below(procedures.len()) as i64),
        };
        *callee = Expr::load(Scalar::Procedure, pointer(chosen));
        case.splice(number, |_| vec![stmt]);
        if self.dice.flip() {
            case.edit_construct(kernel, |kernel| {
                kernel.clauses.push(build::map(MapType::To, pointers.variable))
            });
        }
        let first = case.opening();
        case.body.splice(first..first, set_up);
        Some(())
    }

    /// Makes `value` a call of a function. Returns others that take the same arguments, and give other results.
    fn related_functions(
        &mut self,
        case: &mut Case,
        value: &mut Expr,
        set_up: &mut Vec<Stmt>,
    ) -> Option<Vec<Expr>> {
        let count = if self.uses(Form::FunctionTable, config::TABLE_OF_FUNCTIONS) {
            self.dice.between(2..=4)
        } else {
            1
        };
        let global = self
            .uses(Form::GlobalVariable, config::FUNCTION_READS_GLOBAL)
            .then(|| self.device_setting(case, set_up));
        let (original, mut functions) = (value.clone(), Vec::new());
        for nth in 0..count {
            *value = case.outline_expression(self.device_directive(true)?, original.clone(), false);
            let callee = value.children()[0].clone();
            self.declare_function(case, callee.as_procedure()?);
            let change = match global.filter(|_| nth + 1 == count || self.dice.flip()) {
                Some(global) => Some(Expr::load(Scalar::I32, global.into())),
                None => (nth > 0).then(|| Expr::constant(Scalar::I32, nth + 1)),
            };
            if let ([Stmt::Assign { value: result, .. }], Some(change)) =
                (&mut case.procedure_mut(callee.as_procedure()?).1[..], change)
            {
                *result = self.combined(result.clone(), change);
            }
            functions.push(callee);
        }
        // The last is the one that `value` calls.
        functions.pop();
        Some(functions)
    }

    /// A global that has another value on the device than it had on the host. The host's version of a function shows by it.
    fn device_setting(&mut self, case: &mut Case, set_up: &mut Vec<Stmt>) -> VarId {
        let global = case.declare_another('g', Scalar::I32.into(), Role::Data);
        case.variables[global.0].storage = Storage::Declared;
        let set = |value| Stmt::Assign { place: global.into(), value: Expr::constant(Scalar::I32, value) };
        set_up.push(set(1));
        set_up.push(if self.dice.one_in(4) {
            build::update(Direction::To, global)
        } else {
            build::omp([Leaf::Target], [], [set(2)])
        });
        global
    }

    /// A new variable that holds so many pointers, and the fields that lead to them.
    fn pointers(&mut self, case: &mut Case, count: usize) -> Place {
        let extents = Vec::from_iter((count > 1).then_some(count as i64));
        let holding = |case: &mut Case, ty: Type| {
            case.define(Structure::of([Field::padding(Scalar::I32), Field::of(ty)]))
        };
        let (ty, fields) =
            match self.uses(Form::FunctionTable, config::TABLE_OF_FUNCTIONS).then(|| self.dice.flip()) {
                None => (array_of(Scalar::Procedure, &extents), Vec::new()),
                Some(true) => (array_of(holding(case, Scalar::Procedure.into()), &extents), vec![1]),
                Some(false) => (holding(case, array_of(Scalar::Procedure, &extents)), vec![1]),
            };
        Place { fields, ..case.declare_another('f', ty, Role::Data).into() }
    }
}
