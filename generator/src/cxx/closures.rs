//! Lambdas and function objects, made where they are called or on the host.

use std::collections::BTreeSet;

use offuzz_grammar::build::map;
use offuzz_grammar::{
    Actual, Case, Clause, ClauseKind as Kind, Construct, Dummy, Expr, Form, Indirection, Item, Leaf, MapType,
    Passing, Place, ProcedureId, Role, Stmt, SyntaxForm, VarId, mentions,
};

use super::{Availability, is_called_once, make_unnamed};
use crate::choosing::Choosing;
use crate::config;
use crate::procedures::{Side, may_leave_caller};
use crate::rewriter::Rewriter;

pub(crate) const OBJECTS: &[SyntaxForm] =
    &[SyntaxForm::Virtual, SyntaxForm::InConstructor, SyntaxForm::InDestructor, SyntaxForm::ObjectOnHeap];

impl Rewriter<'_> {
    pub(crate) fn lambda(&mut self, case: &mut Case, side: Side) -> Option<()> {
        let lambda = self.cxx_syntax_form(&[SyntaxForm::Lambda])?;
        let id = self.plain_procedure(case, side, is_called_once)?;
        make_unnamed(case, id, Availability::Implicit);
        let is_generic = self.uses(Form::GenericLambda, config::CXX_DETAIL);
        // A generic lambda keeps a parameter, and better a value than an array.
        let dummies = case.procedure(id)?.signature.dummies.clone();
        let values =
            Vec::from_iter(dummies.iter().filter(|it| it.passing == Passing::Value).map(|it| it.variable));
        let kept = self.dice.any(&values).or(dummies.first().map(|it| it.variable)).filter(|_| is_generic);
        let is_copy = |id| values.contains(&id) && case[id].ty.indirection().is_none();
        let copies = Vec::from_iter(dummies.iter().map(|it| it.variable).filter(|&id| is_copy(id)));
        self.capture_arguments(case, id, |construct, id| {
            let is_unclear = |clause: &Clause| clause.transfers().is_empty() || copies.contains(&id);
            kept == Some(id) || construct.clauses.iter().any(|it| it.lists(id) && is_unclear(it))
        });
        let named = case
            .procedure(id)
            .filter(|it| !it.is_function())
            .and_then(|_| self.detail(SyntaxForm::NamedClosure));
        case.procedure_mut(id)
            .0
            .syntax_forms
            .extend([lambda].into_iter().chain(named).chain(self.detail(SyntaxForm::DefaultCapture)));
        if let Some(kept) = kept {
            case.procedure_mut(id).0.dummies.iter_mut().for_each(|it| it.is_captured &= it.variable != kept);
            case.variables[kept.0].syntax_forms.insert(SyntaxForm::Deduced);
        }
        Some(())
    }

    /// A statement of a method becomes a lambda, which captures the method's object.
    pub(super) fn capture_this(&mut self, case: &mut Case, this: VarId) -> Option<()> {
        let names_this = |stmt: &Stmt| {
            let places = Stmt::places_in(std::slice::from_ref(stmt));
            may_leave_caller(stmt) && places.iter().any(|place| place.variable == this)
        };
        let number = self.any_on_device(case, names_this)?;
        let body = vec![case.statements()[number].clone()];
        let wholes = wholes_named(case, &body);
        let mut call = case.outline(Construct::new(&[Leaf::Call], Vec::new(), body), wholes)?;
        self.declare_arguments(case, &mut call, Side::Device)?;
        let id = call.callee.as_procedure()?;
        let nth = call.actuals.iter().position(|actual| actual.whole_variable() == Some(this))?;
        self.capture_arguments(case, id, |construct, id| construct.named().contains(&id));
        let default = self.detail(SyntaxForm::DefaultCapture);
        let signature = case.procedure_mut(id).0;
        signature.syntax_forms.extend([SyntaxForm::Lambda].into_iter().chain(default));
        let object = &mut signature.dummies[nth];
        object.is_captured = true;
        if object.passing != Passing::Value {
            object.passing = Passing::LvalueReference;
        }
        case.splice(number, |_| vec![Stmt::Call(call)]);
        Some(())
    }

    pub(crate) fn function_object(&mut self, case: &mut Case) -> Option<()> {
        let object = self.cxx_syntax_form(&[SyntaxForm::FunctionObject])?;
        let side = if self.dice.one_in(4) || self.features.favours(SyntaxForm::ObjectOnHeap) {
            Side::Host
        } else {
            Side::Device
        };
        let id = self.plain_procedure(case, side, |_, _| true)?;
        let mut syntax_forms = vec![object];
        if !case.procedure(id)?.is_function() {
            syntax_forms
                .extend(self.cxx_syntax_form(&OBJECTS[..3]).filter(|&it| self.uses(it, config::DEDUCED)));
            syntax_forms.extend(self.detail(SyntaxForm::ObjectOnHeap).filter(|_| side == Side::Host));
        }
        let availability = if syntax_forms.contains(&SyntaxForm::Virtual) {
            Availability::Delimited
        } else {
            self.availability()
        };
        make_unnamed(case, id, availability);
        if !syntax_forms.contains(&SyntaxForm::InConstructor) {
            self.capture_arguments(case, id, |construct, id| construct.named().contains(&id));
        }
        let signature = case.procedure_mut(id).0;
        signature
            .dummies
            .iter_mut()
            .for_each(|dummy| dummy.is_captured |= syntax_forms.contains(&SyntaxForm::InDestructor));
        signature.syntax_forms.extend(syntax_forms);
        Some(())
    }

    /// Captures most of the arguments, but none that some construct of the procedure `needs` as a parameter.
    fn capture_arguments(
        &mut self,
        case: &mut Case,
        id: ProcedureId,
        needs: impl Fn(&Construct, VarId) -> bool,
    ) {
        let (signature, body) = case.procedure_mut(id);
        for dummy in &mut signature.dummies {
            let is_needed =
                Stmt::any_in(body, |stmt| stmt.as_construct().is_some_and(|it| needs(it, dummy.variable)));
            dummy.is_captured =
                dummy.passing.keeps_type() && !is_needed && self.dice.chance(config::CAPTURED);
        }
    }

    /// The innermost block of a kernel becomes a closure that the host makes, as in a portability layer. What that
    /// refers to must be present before the kernel, so its maps go to a data region around it.
    pub(crate) fn capture_on_host(&mut self, case: &mut Case) -> Option<()> {
        let is_free = |it: &Construct| {
            ![Kind::If, Kind::Device, Kind::Nowait, Kind::Default, Kind::Defaultmap]
                .iter()
                .any(|&kind| it.has(kind))
        };
        let (number, _) = self.any_construct(case, |it| it.outermost() == Leaf::Target && is_free(it))?;
        let statements = case.statements();
        let is_innermost = |&inner: &usize| {
            statements[inner].as_construct().is_some_and(|it| {
                let is_kept = |stmt: &Stmt| {
                    stmt.as_construct().is_some_and(|it| it.leaves != [Leaf::Atomic])
                        || !may_leave_caller(stmt)
                };
                it.leaves != [Leaf::Atomic]
                    && !it.inner_body().is_empty()
                    && it.transformation().is_none()
                    && !it.inner_body().iter().any(is_kept)
            })
        };
        let inner = self
            .dice
            .any(&Vec::from_iter((number..number + statements[number].size()).filter(is_innermost)))?;
        let first = inner + 1 + statements[inner].as_construct()?.loops().count();
        let body = std::mem::take(case.block_of(first).0);
        let (wholes, written) = (wholes_named(case, &body), case.written_by(&body));
        let mut call = case.outline(Construct::new(&[Leaf::Call], Vec::new(), body), wholes)?;
        let id = call.callee.as_procedure()?;

        let Stmt::Omp(mut target) = case.statements()[number].clone() else { return None };
        let kind = if self.uses(SyntaxForm::FunctionObject, config::CXX_DETAIL / 2) {
            SyntaxForm::FunctionObject
        } else {
            SyntaxForm::Lambda
        };
        let clause = self
            .cxx_syntax_form(&[SyntaxForm::MappedClosure, SyntaxForm::FirstprivateClosure])
            .filter(|&it| self.uses(it, config::DEDUCED));
        let may_refer = kind == SyntaxForm::Lambda && clause != Some(SyntaxForm::FirstprivateClosure);
        let (mut dummies, mut data) = (case.procedure(id)?.signature.dummies.clone(), Vec::new());
        for (dummy, actual) in
            dummies.iter_mut().zip(&mut call.actuals).filter(|(_, it)| it.object().is_some())
        {
            let source = actual.whole_variable()?;
            let is_whole = self.pass_to_closure(case, &target, dummy, actual, written.contains(&source));
            let refers = case.shares_storage(dummy);
            dummy.is_captured = (may_refer || !refers)
                && is_whole
                && give_to_closure(case, &mut target, source, refers, &mut data);
        }
        let syntax_forms = [
            Some(kind),
            Some(SyntaxForm::HostClosure),
            clause,
            self.uses(SyntaxForm::Forall, config::DEDUCED).then_some(SyntaxForm::Forall),
        ];
        let default = (kind == SyntaxForm::Lambda && self.uses(SyntaxForm::DefaultCapture, config::CAPTURED))
            .then_some(SyntaxForm::DefaultCapture);
        let signature = case.procedure_mut(id).0;
        signature.dummies = dummies;
        signature.syntax_forms.extend(syntax_forms.into_iter().flatten().chain(default));

        let mut holder = Case { body: vec![Stmt::Omp(target)], ..Case::new(case.version) };
        holder
            .edit_construct(inner - number, |construct| *innermost_block(construct) = vec![Stmt::Call(call)]);
        case.splice(number, |_| match data.is_empty() {
            true => holder.body,
            false => vec![Stmt::Omp(Construct::new(&[Leaf::TargetData], data, holder.body))],
        });
        // Without the template it may still be legal.
        if case.check(self.language).is_err() {
            case.procedure_mut(id).0.remove(SyntaxForm::Forall);
        }
        Some(())
    }

    /// Chooses how a whole variable is passed. Returns whether the closure may hold it so.
    fn pass_to_closure(
        &mut self,
        case: &mut Case,
        target: &Construct,
        dummy: &mut Dummy,
        actual: &mut Actual,
        is_written: bool,
    ) -> bool {
        let Some(source) = actual.whole_variable() else { return false };
        let variable = case[source].clone();
        let is_cut = |item: &Item| {
            item.place.variable == source && !(item.section.is_empty() && item.place.is_variable())
        };
        let is_partial =
            case.constructs().any(|(_, it)| it.items().any(is_cut)) || target.items().any(is_cut);
        let is_small = variable.ty.is_flat() && variable.ty.cells() <= 64 && !is_partial;
        if variable.ty.indirection().is_some() || is_partial && !variable.ty.dimensions().is_empty() {
            dummy.passing = Passing::Value;
            case.variables[dummy.variable.0].ty = variable.ty.target().clone().behind(Indirection::CPointer);
            return variable.ty.indirection().is_some();
        }
        let is_copied = !is_written && (variable.ty.is_scalar() || is_small && self.dice.one_in(4));
        dummy.passing = if is_copied { Passing::Value } else { Passing::LvalueReference };
        if is_copied && variable.ty.is_scalar() && variable.encoding.is_none() {
            *actual = Actual::Value(Expr::load(variable.ty.element(), source.into()));
        }
        !is_partial
    }
}

/// A closure captures variables, not their parts.
fn wholes_named(case: &Case, body: &[Stmt]) -> Vec<Item> {
    let variables = BTreeSet::from_iter(case.parts_named(body).into_iter().map(|part| part.variable));
    Vec::from_iter(variables.into_iter().map(|variable| Place::from(variable).into()))
}

fn innermost_block(construct: &mut Construct) -> &mut Vec<Stmt> {
    let (depth, mut block) = (construct.depth(), &mut construct.body);
    for _ in 0..depth {
        block = block[0].blocks_mut().swap_remove(0);
    }
    block
}

/// Takes the variable out of the kernel's clauses, unless the kernel has another use for it. `data` gets the maps that make
/// it present.
fn give_to_closure(
    case: &Case,
    target: &mut Construct,
    source: VarId,
    refers: bool,
    data: &mut Vec<Clause>,
) -> bool {
    let mut without = Stmt::Omp(target.clone());
    without.walk_mut(&mut |stmt| {
        if let Stmt::Omp(construct) = stmt {
            construct.unlist(source, |it| {
                matches!(it.kind, Kind::Map | Kind::Shared) || it.kind == Kind::Firstprivate && !refers
            });
        }
    });
    let (mut is_named, ty) = (false, &case[source].ty);
    mentions(std::slice::from_ref(&without), &mut |id, _| is_named |= id == source);
    let is_private = refers && ty.is_scalar() && !target.maps(source);
    let (Stmt::Omp(without), false) = (without, is_named || is_private || !case[source].storage.is_local())
    else {
        return false;
    };
    if refers {
        let mut maps = Vec::from_iter(
            target.clauses.iter().filter(|it| it.kind == Kind::Map && it.lists(source)).cloned(),
        );
        maps.iter_mut().for_each(|clause| clause.items.retain(|item| item.place.variable == source));
        let is_implicit = maps.is_empty() && ty.indirection().is_none() && case[source].role == Role::Data;
        data.extend(maps.into_iter().chain(is_implicit.then(|| map(MapType::Tofrom, source))));
    }
    *target = without;
    true
}
