//! Further calls of a subroutine: with arrays of other shapes, with other values, or without an optional argument.

use offuzz_grammar::build::{self, Var};
use offuzz_grammar::{
    Actual, BinaryOp, Call, Case, Dimension, Dummy, Expr, Form, Indirection, Intent, Item, Language, Leaf,
    MapType, Passing, Place, ProcedureId, Role, Scalar, Stmt, Triplet, Type, VarId, mentions,
};

use crate::choosing::Choosing;
use crate::config;
use crate::rewriter::Rewriter;

/// A call by name, in the case's own body.
struct Site {
    number: usize,
    call: Call,
    callee: ProcedureId,
    /// The number of the target construct around it.
    kernel: Option<usize>,
}

impl Rewriter<'_> {
    fn any_site(&mut self, case: &Case) -> Option<Site> {
        let statements = &case.statements()[..case.body.iter().map(Stmt::size).sum()];
        let calls =
            statements.iter().enumerate().filter_map(|(number, stmt)| Some((number, stmt.as_call()?)));
        let (number, call) = self.dice.any(&Vec::from_iter(calls))?;
        let kernel = (0..number)
            .find(|&outer| statements[outer].is(Leaf::Target) && number < outer + statements[outer].size());
        Some(Site { number, call: call.clone(), callee: call.callee.as_procedure()?, kernel })
    }

    /// A second call follows the first, and works on new arrays where it can.
    pub(crate) fn call_again(&mut self, case: &mut Case) -> Option<()> {
        let Site { number, mut call, callee, kernel } = self.any_site(case)?;
        let procedure = case.procedure(callee)?;
        (!case.reaches(procedure.body(), |stmt| {
            stmt.is(Leaf::EnterData) || stmt.is(Leaf::ExitData) || matches!(stmt, Stmt::Object { .. })
        }))
        .then_some(())?;
        let (dummies, written) = (procedure.signature.dummies.clone(), case.written_by(procedure.body()));
        let mut arrays = Vec::new();
        for (dummy, actual) in dummies.iter().zip(&mut call.actuals) {
            let Actual::Object(item) = actual else { continue };
            if is_replaceable(case, dummy, item) && self.dice.chance(config::OTHER_ARRAY) {
                // Each thread would write all of its own copy back.
                let takes_gaps = match kernel {
                    None => dummy.passing != Passing::AssumedShape,
                    Some(_) => {
                        dummy.intent == Some(Intent::In)
                            && case[dummy.variable].ty.cells() <= config::PRIVATE_CELLS
                    }
                };
                *item = self.other_array(case, dummy, item, takes_gaps);
                arrays.push((item.place.variable, written.contains(&dummy.variable)));
            }
        }
        case.splice(number, |first| vec![first, Stmt::Call(call)]);
        for &(array, is_written) in arrays.iter().filter(|_| kernel.is_some()) {
            let map = build::map(if is_written { MapType::Tofrom } else { MapType::To }, array);
            case.edit_construct(kernel?, |kernel| kernel.clauses.push(map));
        }
        for (array, is_written) in arrays {
            let (first, fill) = (case.opening(), self.filled(case, array));
            case.body.insert(first, fill);
            case.body.extend(is_written.then(|| build::observe(array)));
        }
        Some(())
    }

    /// A new array, or a section of one, that can take the place of `old`.
    fn other_array(&mut self, case: &mut Case, dummy: &Dummy, old: &Item, takes_gaps: bool) -> Item {
        let (model, is_fortran) = (case[old.place.variable].clone(), self.language == Language::Fortran);
        let (mut dimensions, mut section) = (model.ty.dimensions().to_vec(), old.section.clone());
        let has_gaps = takes_gaps && self.uses(Form::GappedActual, config::GAPS);
        if section.is_empty() && !has_gaps && self.uses(Form::OtherShapes, config::OTHER_SHAPE) {
            for (nth, dimension) in dimensions.iter_mut().enumerate() {
                let may_grow = nth == 0 || dummy.passing.assumes_shape();
                dimension.lower += self.dice.between(-3..=3) * i64::from(is_fortran);
                dimension.extent += self.dice.between(0..=2) * i64::from(may_grow);
            }
        } else if section.is_empty() {
            let stride = if has_gaps { self.dice.between(2..=3) } else { 1 };
            section = dimensions.iter().copied().map(Triplet::whole).collect();
            let nth = if stride > 1 { self.dice.below(dimensions.len()) } else { 0 };
            let skipped = self.dice.between(0..=3);
            (section[nth].first, section[nth].stride) = (dimensions[nth].lower + skipped, stride);
            dimensions[nth].extent = skipped + dimensions[nth].extent * stride;
        }
        let array = case.declare_another('a', Type::array(model.ty.element(), &dimensions), Role::Data);
        case.variables[array.0].encoding = model.encoding;
        Item { section, ..array.into() }
    }

    /// A nest of loops that gives the array small values.
    fn filled(&mut self, case: &mut Case, array: VarId) -> Stmt {
        let (ty, modulus) = (case[array].ty.clone(), self.dice.between(3..=7));
        let counter = |&dimension: &Dimension| {
            (Var::new(case.declare_another('k', Scalar::I32.into(), Role::Counter), Scalar::I32), dimension)
        };
        let counters = Vec::from_iter(ty.dimensions().iter().map(counter));
        let subscripts = Vec::from_iter(counters.iter().map(|&(counter, _)| Expr::from(counter)));
        let sum =
            subscripts[1..].iter().fold(subscripts[0].clone() + 20, |sum, subscript| sum + subscript.clone());
        let value = match ty.element() {
            Scalar::Bool => (sum % modulus).with(BinaryOp::Equal, 1),
            scalar => (sum % modulus + 1).to(scalar),
        };
        let store = Stmt::Assign { place: Place::element(array, subscripts), value };
        counters
            .iter()
            .rev()
            .fold(store, |inner, &(counter, it)| build::up_to(counter, it.lower, it.upper(), [inner]))
    }

    /// An argument becomes optional. A scalar gets a default value, and what needs any other is skipped without it.
    pub(crate) fn make_optional(&mut self, case: &mut Case) -> Option<()> {
        self.has(Form::OptionalPresent).then_some(())?;
        let Site { number, mut call, callee, .. } = self.any_site(case)?;
        let procedure = case.procedure(callee)?;
        let (signature, written) = (procedure.signature, case.written_by(procedure.body()));
        let is_extent = |id| signature.dummies.iter().any(|other| other.passing == Passing::Adjustable(id));
        let is_free = |nth: &usize| {
            let dummy = signature.dummies[*nth];
            !dummy.is_optional && !is_extent(dummy.variable) && case[dummy.variable].role == Role::Data
        };
        let nth = self
            .dice
            .any(&Vec::from_iter((signature.is_bound().into()..call.actuals.len()).filter(is_free)))?;
        let variable = signature.dummies[nth].variable;
        let has_default =
            case[variable].ty.is_scalar() && case[variable].is_plain() && !written.contains(&variable);
        if has_default {
            let scalar = case[variable].ty.element();
            let given = case.declare_another('o', scalar.into(), Role::Data);
            let default =
                known_value(case, &call.actuals[nth]).unwrap_or(Expr::constant(scalar, scalar.one()));
            let (signature, body) = case.procedure_mut(callee);
            signature.dummies[nth] = Dummy { variable: given, is_optional: true, ..signature.dummies[nth] };
            signature.locals.push(variable);
            let set = |value| Stmt::Assign { place: variable.into(), value };
            body.splice(
                0..0,
                [set(default), build::when(Expr::present(given), [set(Expr::load(scalar, given.into()))])],
            );
        } else {
            let (signature, body) = case.procedure_mut(callee);
            signature.dummies[nth].is_optional = true;
            for stmt in body {
                let mut needs_it = false;
                mentions(std::slice::from_ref(stmt), &mut |named, _| needs_it |= named == variable);
                if needs_it {
                    *stmt = build::when(Expr::present(variable), [stmt.clone()]);
                }
            }
        }
        if self.uses(Form::OptionalAbsent, config::ABSENT) {
            call.actuals[nth] = Actual::Absent;
            case.splice(number, |first| vec![first, Stmt::Call(call)]);
        }
        Some(())
    }
}

/// Whether the argument is a whole array of numbers that only maps of kernels concern.
fn is_replaceable(case: &Case, dummy: &Dummy, item: &Item) -> bool {
    let (variable, ty) = (item.place.variable, &case[item.place.variable].ty);
    let holds_it = |(_, construct): (usize, &offuzz_grammar::Construct)| {
        construct.shares(variable) || construct.outermost().moves_data_only() && construct.maps(variable)
    };
    item.place.is_variable()
        && ty.target().is_flat()
        && !ty.dimensions().is_empty()
        && ty.element() != Scalar::Procedure
        && case[dummy.variable].ty.indirection().is_none_or(|it| it == Indirection::CPointer)
        && !case.locals().contains(&variable)
        && !case.constructs().any(holds_it)
}

/// The constant that the argument is, or that it is first given. A bound needs its own value.
fn known_value(case: &Case, actual: &Actual) -> Option<Expr> {
    let place = match actual {
        Actual::Value(value) if value.as_constant().is_some() => return Some(value.clone()),
        Actual::Value(value) => value.place()?,
        Actual::Object(item) => &item.place,
        Actual::Absent => return None,
    };
    let (_, value) = case.body.iter().filter_map(Stmt::as_store).find(|(stored, _)| *stored == place)?;
    value.as_constant().map(|_| value.clone())
}
