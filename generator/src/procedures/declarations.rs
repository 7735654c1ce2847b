//! Chooses how a subroutine declares its dummy arguments.

use std::collections::BTreeSet;

use offuzz_grammar::{
    Actual, Atom, Call, Case, ClauseKind, Construct, Dummy, Expr, Form, Indirection, Inquiry, Intent, Item,
    Leaf, Node, Passing, ProcedureId, Role, Scalar, Sharing, Stmt, SyntaxForm, Triplet, Type, VarId,
};

use super::subroutines::Side;
use crate::choosing::Choosing;
use crate::config;
use crate::edits::map_explicitly;
use crate::rewriter::Rewriter;

/// A new subroutine, whose objects are still all passed by reference.
struct Draft<'c> {
    case: &'c mut Case,
    id: ProcedureId,
    side: Side,
    body: Vec<Stmt>,
    written: BTreeSet<VarId>,
    /// Those that are settled.
    arguments: Vec<(Dummy, Actual)>,
    locals: Vec<VarId>,
    /// What comes before the body, and after it.
    copies: [Vec<Stmt>; 2],
}

impl Draft<'_> {
    /// Whether some clause of the case, or of the body, lists the variable so.
    fn lists(
        &self,
        variable: VarId,
        wanted: impl Fn(&Construct, &offuzz_grammar::Clause, &Item) -> bool,
    ) -> bool {
        self.case.constructs().any(|(_, construct)| {
            let lists = |clause| offuzz_grammar::Clause::lists(clause, variable);
            let mut clauses = construct.clauses.iter().filter(|clause| lists(clause));
            clauses.any(|clause| {
                clause
                    .items
                    .iter()
                    .any(|item| item.place.variable == variable && wanted(construct, clause, item))
            })
        })
    }

    /// Whether the variable may be on the device for longer than a kernel.
    fn may_stay_mapped(&self, variable: VarId) -> bool {
        self.lists(variable, |construct, _, _| construct.outermost().moves_data_only())
    }

    fn is_implicit(&self, variable: VarId) -> bool {
        let takes_it =
            |it: &Construct| it.outermost() == Leaf::Target && it.implicit(self.case).contains(&variable);
        Stmt::any_in(&self.body, |stmt| stmt.as_construct().is_some_and(takes_it))
    }

    /// Whether C++ can pass the whole object by reference. A scalar that is only read is better copied.
    fn may_bind_reference(&self, variable: VarId, item: &Item) -> bool {
        let (ty, source) = (&self.case[variable].ty, item.place.variable);
        let is_listed = || self.lists(variable, |_, clause, _| clause.kind != ClauseKind::Shared);
        item.section.is_empty()
            && self.case.type_of(&item.place) == Some(ty)
            && (ty.dimensions().is_empty() || !item.place.is_variable() || self.case.is_true_array(source))
            && (!ty.is_scalar()
                || !self.is_implicit(variable) && (self.written.contains(&variable) || is_listed()))
    }

    fn retype(&mut self, variable: VarId, change: impl FnOnce(Type) -> Type) {
        self.case.variables[variable.0].ty = change(self.case[variable].ty.clone());
    }
}

impl Rewriter<'_> {
    /// `None` if something cannot be passed.
    pub(crate) fn declare_arguments(&mut self, case: &mut Case, call: &mut Call, side: Side) -> Option<()> {
        let id = call.callee.as_procedure()?;
        let procedure = case.procedure(id)?;
        let (body, dummies) = (procedure.body().to_vec(), procedure.signature.dummies.clone());
        let (written, (arguments, locals, copies)) = (case.written_by(&body), Default::default());
        let mut draft = Draft { case, id, side, body, written, arguments, locals, copies };
        let states_intent = self.uses(Form::Intent, config::INTENT);
        for (dummy, actual) in dummies.into_iter().zip(std::mem::take(&mut call.actuals)) {
            match actual {
                Actual::Object(_) if self.is_made_local(&draft, dummy.variable) => {
                    draft.locals.push(dummy.variable)
                }
                Actual::Object(item) => {
                    let (mut dummy, actual) = self.argument(&mut draft, dummy, item)?;
                    dummy.intent =
                        dummy.intent.or(states_intent.then(|| self.intent(&draft, &dummy)).flatten());
                    draft.arguments.push((dummy, actual));
                }
                _ => draft.arguments.push((dummy, actual)),
            }
        }
        let binding = self.binding(&mut draft);
        self.inquire_bounds(&mut draft);
        let Draft { case, id, body, arguments, locals, copies: [before, after], .. } = draft;
        let (signature, old_body) = case.procedure_mut(id);
        (signature.dummies, call.actuals) = arguments.into_iter().unzip();
        (signature.locals, *old_body) = (locals, [before, body, after].concat());
        let dummies = signature.dummies.clone();
        match binding {
            Some(SyntaxForm::BoundPass)
                if dummies.first().is_some_and(|it| it.passing == Passing::Polymorphic) =>
            {
                signature.syntax_forms.insert(SyntaxForm::BoundPass);
            }
            Some(binding) => case.bind_to_new_object(call, binding),
            None => {}
        }
        // A kernel that is given a pointer finds only what is present.
        for dummy in dummies.iter().filter(|_| side == Side::Host) {
            if case[dummy.variable].ty.indirection() == Some(Indirection::CPointer) {
                map_explicitly(case, dummy.variable);
            }
        }
        Some(())
    }

    fn is_made_local(&mut self, draft: &Draft, variable: VarId) -> bool {
        let percent = if self.language.is_like_c() { 100 } else { config::PRIVATE_AS_LOCAL };
        draft.case[variable].ty.is_flat()
            && is_always_private(&draft.body, variable)
            && self.uses(Form::ProcedureLocal, percent)
    }

    fn argument(&mut self, draft: &mut Draft, dummy: Dummy, item: Item) -> Option<(Dummy, Actual)> {
        let (variable, source) = (dummy.variable, item.place.variable);
        let indirection = draft.case.type_of(&item.place)?.indirection();
        let is_mapped_in_part = !draft.case[variable].ty.is_scalar()
            && draft.lists(source, |_, clause, listed| {
                !listed.section.is_empty() && clause.direction().is_none()
            });
        if (draft.side == Side::Host || !is_mapped_in_part)
            && draft.may_bind_reference(variable, &item)
            && self.uses(Form::Reference, config::BY_LVALUE_REFERENCE)
        {
            return Some((Dummy { passing: Passing::LvalueReference, ..dummy }, Actual::Object(item)));
        }
        if draft.case[variable].ty.is_scalar() && (indirection.is_none() || draft.side == Side::Device) {
            return self.scalar_argument(draft, dummy, item);
        }
        if self.language.is_like_c() {
            let is_by_pointer = draft.side == Side::Host || is_mapped_in_part || self.dice.flip();
            let may_be_pointer = draft.case[variable].ty.is_flat() || self.has(Form::StructPointer);
            if is_by_pointer && may_be_pointer {
                draft.retype(variable, |ty| ty.behind(Indirection::CPointer));
                return Some((Dummy { passing: Passing::Value, ..dummy }, Actual::Object(item)));
            }
        }
        (!is_mapped_in_part || draft.side == Side::Host).then_some(())?;
        if let Some(indirection) =
            indirection.filter(|&it| it != Indirection::CPointer && item.section.is_empty())
            && self.passes_descriptor(draft, variable, indirection)
        {
            draft.retype(variable, |ty| ty.behind(indirection));
            return Some((dummy, Actual::Object(item)));
        }
        if draft.case[variable].ty.dimensions().is_empty() {
            let is_polymorphic =
                draft.side == Side::Device && self.uses(Form::PolymorphicDummy, config::POLYMORPHIC);
            let is_copied = !draft.written.contains(&variable)
                && !draft.case.has_indirection(&draft.case[variable].ty, |_| true)
                && draft.side == Side::Device
                && self.uses(Form::StructByValue, config::PROCEDURE_FORM);
            let passing = [(Passing::Value, is_copied), (Passing::Polymorphic, is_polymorphic)]
                .into_iter()
                .find(|it| it.1);
            return Some((
                Dummy { passing: passing.map_or(dummy.passing, |it| it.0), ..dummy },
                Actual::Object(item),
            ));
        }
        self.array_argument(draft, dummy, item)
    }

    fn scalar_argument(&mut self, draft: &mut Draft, dummy: Dummy, item: Item) -> Option<(Dummy, Actual)> {
        let (variable, is_c) = (dummy.variable, self.language.is_like_c());
        let declared = draft.case[variable].clone();
        let may_be_copied = declared.role == Role::Data
            && (draft.side == Side::Device
                || !draft.may_stay_mapped(item.place.variable) && !draft.may_stay_mapped(variable));
        let load = |place| Expr::load(declared.ty.element(), place);
        if may_be_copied && !draft.written.contains(&variable) && (is_c || self.dice.chance(config::BY_VALUE))
        {
            let actual = if declared.encoding.is_none() {
                Actual::Value(load(item.place))
            } else {
                Actual::Object(item)
            };
            return Some((Dummy { passing: Passing::Value, ..dummy }, actual));
        }
        let is_listed = draft.lists(variable, |_, clause, _| clause.kind != ClauseKind::Shared);
        if !is_c || draft.side == Side::Device && !is_listed {
            return Some((dummy, Actual::Object(item)));
        }
        // A clause would be about the pointer, so C works on a copy.
        may_be_copied.then_some(())?;
        let pointer = draft.case.declare_another('v', declared.ty.clone(), Role::Data);
        draft.case.variables[pointer.0].encoding = declared.encoding;
        draft.locals.push(variable);
        draft.copies[0].push(Stmt::Assign { place: variable.into(), value: load(pointer.into()) });
        draft.copies[1].push(Stmt::Assign { place: pointer.into(), value: load(variable.into()) });
        Some((Dummy::new(pointer, Passing::Reference), Actual::Object(item)))
    }

    fn passes_descriptor(&mut self, draft: &Draft, variable: VarId, indirection: Indirection) -> bool {
        let changes_it = |stmt: &Stmt| match stmt {
            Stmt::Object { place, .. } => place.variable == variable,
            Stmt::Call(call) => call.objects().any(|item| item.place.variable == variable),
            _ => stmt.as_construct().is_some_and(|it| it.outermost().is_standalone() && it.maps(variable)),
        };
        // Without its descriptor a pointer's target may be copied, and other bounds are lost.
        indirection.is_pointer()
            || !draft.case.keeps_usual_bounds()
            || Stmt::any_in(&draft.body, changes_it)
            || self.uses(Form::DescriptorDummy, config::WITH_DESCRIPTOR)
    }

    fn array_argument(
        &mut self,
        draft: &mut Draft,
        mut dummy: Dummy,
        mut item: Item,
    ) -> Option<(Dummy, Actual)> {
        let (variable, is_on_host) = (dummy.variable, draft.side == Side::Host);
        let is_contiguous = draft.case.is_simply_contiguous(&item);
        if !is_contiguous && !is_on_host {
            // Each thread may get a copy of its own.
            (!item.section.is_empty()).then_some(())?;
            dummy.intent = (!draft.written.contains(&variable)).then_some(Intent::In);
        }
        let assumed = if is_on_host { Form::AssumedShapeOnHost } else { Form::AssumedShape };
        let is_unlisted = !is_on_host && !draft.lists(variable, |_, _, _| true);
        let weight = |forms: &[Form], weight: u32| {
            weight
                * forms
                    .iter()
                    .map(|&form| self.features.weight(form))
                    .product::<u32>()
                    .min(config::WANTED_WEIGHT.pow(2))
        };
        let kinds = [
            (Passing::Reference, 2),
            (Passing::Adjustable(variable), weight(&[Form::AdjustableArray], 2)),
            (Passing::AssumedSize, weight(&[Form::AssumedSize], is_unlisted.into())),
            (Passing::AssumedShape, weight(&[assumed], 4)),
            (Passing::Contiguous, weight(&[assumed, Form::ContiguousDummy], 1)),
        ];
        let is_passed_on = !is_contiguous && is_on_host;
        dummy.passing = if is_passed_on { Passing::AssumedShape } else { self.dice.weighted(&kinds)? };
        if let Passing::Adjustable(extent) = &mut dummy.passing {
            let rows = Expr::constant(Scalar::I32, draft.case[variable].ty.dimensions()[0].extent);
            *extent = draft.case.declare_another('n', Scalar::I32.into(), Role::Data);
            let is_by_value = self.language.is_like_c() || self.dice.flip();
            let passing = if is_by_value { Passing::Value } else { Passing::Reference };
            draft.arguments.push((Dummy::new(*extent, passing), Actual::Value(rows)));
        }
        let may_begin = is_contiguous && item.section.is_empty() && !dummy.passing.assumes_shape();
        if may_begin && self.uses(Form::SequenceAssociation, config::PROCEDURE_FORM) {
            let lowers =
                draft.case.type_of(&item.place)?.dimensions().iter().map(|dimension| dimension.lower);
            item.section =
                lowers.map(|lower| Triplet::subscript(Expr::constant(Scalar::I32, lower))).collect();
        }
        Some((dummy, Actual::Object(item)))
    }

    fn intent(&mut self, draft: &Draft, dummy: &Dummy) -> Option<Intent> {
        let (variable, ty) = (dummy.variable, &draft.case[dummy.variable].ty);
        let is_set_first = matches!(draft.body.first(), Some(Stmt::Assign { place, value })
            if *place == variable.into() && ty.is_scalar() && !value.reads_any(|read| read == variable));
        match draft.written.contains(&variable) {
            true if is_set_first => Some(Intent::Out),
            true => Some(Intent::Inout),
            // A kernel would copy it back.
            false if !ty.is_scalar() && draft.is_implicit(variable) => None,
            false => Some(Intent::In),
        }
    }

    /// If the subroutine is to be a binding with a passed object, and has a structure for that, this comes first.
    fn binding(&mut self, draft: &mut Draft) -> Option<SyntaxForm> {
        (draft.side == Side::Device).then_some(())?;
        let is_object = |(dummy, _): &(Dummy, Actual)| {
            dummy.passing != Passing::Value && matches!(draft.case[dummy.variable].ty, Type::Structure(_))
        };
        let object = draft.arguments.iter().position(is_object);
        let percent = if object.is_some() { config::BOUND_TO_ARGUMENT } else { config::PROCEDURE_FORM / 2 };
        if !self.uses(SyntaxForm::BoundPass, percent) {
            return self
                .uses(SyntaxForm::BoundNopass, config::PROCEDURE_FORM / 2)
                .then_some(SyntaxForm::BoundNopass);
        }
        if let Some(nth) = object {
            draft.arguments[..=nth].rotate_right(1);
            draft.arguments[0].0.passing = Passing::Polymorphic;
        }
        Some(SyntaxForm::BoundPass)
    }

    /// Loops over an array that has a descriptor ask it for their bounds.
    fn inquire_bounds(&mut self, draft: &mut Draft) {
        let has_descriptor = |dummy: &Dummy| {
            let is_usual =
                draft.case[dummy.variable].ty.indirection().is_some() && draft.case.keeps_usual_bounds();
            dummy.passing.assumes_shape() || is_usual
        };
        let arrays = draft.arguments.iter().map(|(dummy, _)| dummy).filter(|dummy| has_descriptor(dummy));
        let arrays = Vec::from_iter(
            arrays.map(|dummy| dummy.variable).filter(|&id| !draft.case[id].ty.dimensions().is_empty()),
        );
        if arrays.is_empty() || !self.uses(Atom::Form(Form::BoundsInquiry), config::INQUIRY) {
            return;
        }
        let (case, dice) = (&*draft.case, &mut self.dice);
        let mut inquire = |stmt: &mut Stmt| {
            let Stmt::Loop(nest) = stmt else { return };
            let counts = |subscript: &Expr| subscript.reads_any(|read| read == nest.variable);
            let places =
                Stmt::places_in(&nest.body).into_iter().filter(|place| arrays.contains(&place.variable));
            let mut counted =
                places.filter_map(|place| Some((place.variable, place.subscripts.iter().position(counts)?)));
            let Some((array, nth)) = counted.next() else { return };
            let Some(&dimension) = case[array].ty.dimensions().get(nth) else { return };
            let upper = if dice.flip() {
                (Inquiry::Upper(nth), dimension.upper())
            } else {
                (Inquiry::Extent(nth), dimension.extent)
            };
            let lower = dice.flip().then_some((Inquiry::Lower(nth), dimension.lower));
            let (low, high) = if nest.step > 0 {
                (&mut nest.first, &mut nest.last)
            } else {
                (&mut nest.last, &mut nest.first)
            };
            for (bound, told) in [(low, lower), (high, Some(upper))] {
                if let Some((value, (inquiry, usual))) = bound.as_constant().zip(told) {
                    let told = Expr { scalar: Scalar::I32, node: Node::Inquire(inquiry, array.into()) };
                    *bound = told.to(bound.scalar).offset(value - usual);
                }
            }
        };
        draft.body.iter_mut().for_each(|stmt| stmt.walk_mut(&mut inquire));
    }
}

/// Whether the block names the variable only inside constructs that make it private.
fn is_always_private(block: &[Stmt], variable: VarId) -> bool {
    block.iter().all(|stmt| {
        let mut is_named = false;
        stmt.own_mentions(&mut |named, _| is_named |= named == variable);
        let privatises = |it: &Construct| {
            it.sharing().any(|listed| listed == (Sharing::Private, variable)) && !it.maps(variable)
        };
        stmt.as_construct().is_some_and(privatises)
            || !is_named && stmt.blocks().iter().all(|inner| is_always_private(inner, variable))
    })
}
