//! The atoms that code has by naming a variable: those of its declaration, and of the types that this leads to.

use offuzz_grammar::{Atom, Form, Language, Leaf, Scalar, SyntaxForm};

use super::Describer;
use crate::source::held;
use crate::source::scope::{Binding, Home, Shape};
use crate::source::syntax::{Attribute, Expr, Record, Type, Variable};

/// No more types are followed from one variable, so that it costs little in a project of many.
const MOST_TYPES: usize = 16;

impl<'a> Describer<'a> {
    /// Code outside a kernel is taken for a callee's.
    pub(super) fn features_here(&mut self, binding: Binding<'a>) -> Vec<Atom> {
        if self.kernel().is_some() {
            return self.features_in_kernel(binding);
        }
        let mut features = self.features_of(binding);
        features.extend(
            (binding.home == Home::Procedure)
                .then(|| self.local_forms(binding.variable))
                .into_iter()
                .flatten(),
        );
        features.extend((binding.home == Home::Procedure).then_some(Atom::Form(Form::ProcedureLocal)));
        features
    }

    /// An argument of the procedure that holds the kernel is another feature than one of a callee.
    pub(super) fn features_in_kernel(&mut self, binding: Binding<'a>) -> Vec<Atom> {
        let Binding { variable, home, .. } = binding;
        let in_kernel = |atom| match atom {
            Atom::Form(Form::AssumedShape) => Some(Form::AssumedShapeOnHost.into()),
            Atom::Form(Form::OptionalRoutine | Form::AssumedSize | Form::StructByValue) => None,
            Atom::Form(Form::SaveLocal) if home != Home::Kernel => None,
            _ => Some(atom),
        };
        let mut features = Vec::from_iter(self.features_of(binding).into_iter().filter_map(in_kernel));
        let shape = self.scope.shape(variable);
        let is_aggregate = shape.rank > 0 || shape.record.is_some();
        features.extend((home == Home::Kernel).then(|| self.local_forms(variable)).into_iter().flatten());
        features.extend(held([
            (home == Home::Kernel && is_aggregate && shape.pointers == 0, SyntaxForm::Block.into()),
            (home == Home::Argument && is_aggregate, Atom::directive(&[Leaf::HostCall], self.scope.language)),
        ]));
        features
    }

    /// Of a variable that device code declares, and that so is private to each thread.
    fn local_forms(&self, variable: &'a Variable) -> Vec<Atom> {
        let is_array = !variable.bounds.is_empty()
            && !variable.has(Attribute::Constant)
            && !variable.has(Attribute::Saved);
        let is_sized =
            is_array && (self.has_computed_bounds(variable) || variable.has(Attribute::Allocatable));
        let forms = held([
            (is_array, Form::PrivateArray),
            (is_sized, Form::PrivateArrayDynamic),
            (is_sized, Form::PrivateArrayDynamicWrite),
            (is_sized && !variable.is_indirect(), Form::Vla),
        ]);
        forms.map(Atom::Form).collect()
    }

    pub(super) fn has_computed_bounds(&self, variable: &Variable) -> bool {
        variable.bounds.iter().any(|bound| self.scope.varies(bound))
    }

    pub(super) fn features_of(&mut self, binding: Binding<'a>) -> Vec<Atom> {
        let address: *const Variable = binding.variable;
        if !self.features.contains_key(&address) {
            self.features.insert(address, self.declared_features(binding));
        }
        self.features[&address]
            .iter()
            .chain(self.lifetimes.get(&address).into_iter().flatten())
            .copied()
            .collect()
    }

    fn declared_features(&self, Binding { variable, home, .. }: Binding<'a>) -> Vec<Atom> {
        let (shape, has) = (self.scope.shape(variable), |attribute| variable.has(attribute));
        let is_table = !variable.bounds.is_empty();
        if has(Attribute::Enumerator) {
            return vec![Form::Enumerator.into()];
        }
        let is_known_at_build =
            home == Home::Static || self.scope.language == Language::Fortran || has(Attribute::Saved);
        if has(Attribute::Constant) && is_known_at_build && variable.value.is_some() {
            // A macro has no type, and is gone before the compiler sees it.
            let forms = [
                (!matches!(variable.ty, Type::Unknown), Form::NamedConstant),
                (is_table, Form::ConstantTable),
            ];
            return held(forms).map(Atom::Form).collect();
        }
        let on_device = if home == Home::Static { self.scope.device_atoms(&variable.name) } else { &[] };
        let is_indirect = variable.is_indirect() || shape.pointers > 0;
        let is_lasting = home == Home::Static || has(Attribute::Saved);
        let mut forms = Vec::from_iter(held([
            (is_indirect && (shape.record.is_none() || is_table), Form::DynamicArray),
            (shape.pointers > 0 && shape.record.is_some(), Form::StructPointer),
            (has(Attribute::Common), Form::CommonBlock),
            (has(Attribute::Saved) && home != Home::Static, Form::SaveLocal),
            (is_lasting && variable.value.is_some() && !is_indirect, Form::Initialised),
            (
                home != Home::Argument
                    && !is_indirect
                    && self.scope.language == Language::C
                    && self.has_computed_bounds(variable),
                Form::Vla,
            ),
        ]));
        forms.extend(self.element_forms(variable, &shape));
        forms.extend(
            shape
                .record
                .into_iter()
                .flat_map(|record| self.structure_forms(record, is_table, !on_device.is_empty())),
        );
        forms.extend(
            (home == Home::Argument).then(|| self.argument_forms(variable, &shape)).into_iter().flatten(),
        );
        let restrict = has(Attribute::Restrict).then_some(SyntaxForm::Restrict.into());
        forms.into_iter().map(Atom::Form).chain(on_device.iter().copied()).chain(restrict).collect()
    }

    fn element_forms(&self, variable: &Variable, shape: &Shape) -> impl Iterator<Item = Form> + use<> {
        let is_procedure = shape.scalar == Some(Scalar::Procedure);
        let is_character = matches!(variable.ty, Type::Character);
        let forms = held([
            (matches!(variable.ty, Type::LongDouble), Form::LongDouble),
            (is_character, Form::Character),
            (is_character && shape.rank > 0, Form::CharacterArray),
            (is_procedure, Form::FunctionPointer),
            (is_procedure && shape.rank > 0, Form::FunctionTable),
            (shape.pointers > 0 && shape.rank > 1, Form::PointerToPointer),
            (variable.has(Attribute::Bitfield), Form::Bitfield),
        ]);
        forms.chain(shape.scalar.and_then(Scalar::form))
    }

    fn argument_forms(&self, variable: &Variable, shape: &Shape) -> impl Iterator<Item = Form> + use<> {
        let has = |attribute| variable.has(attribute);
        let last = variable.bounds.last();
        let is_assumed_shape =
            last.and_then(Expr::range).is_some_and(|parts| parts[1].is_none()) && !variable.is_indirect();
        let last = last.and_then(|bound| bound.range().map_or(Some(bound), |parts| parts[1].as_ref()));
        let is_assumed_size =
            matches!(last, Some(Expr::Operation(sign, operands)) if sign == "*" && operands.is_empty());
        let is_by_value = has(Attribute::Value);
        held([
            (is_assumed_shape, Form::AssumedShape),
            (is_assumed_size, Form::AssumedSize),
            (
                !is_assumed_shape && !is_assumed_size && self.has_computed_bounds(variable),
                Form::AdjustableArray,
            ),
            (has(Attribute::Allocatable) || has(Attribute::Pointer), Form::DescriptorDummy),
            (has(Attribute::Contiguous), Form::ContiguousDummy),
            (has(Attribute::Intent), Form::Intent),
            (has(Attribute::Polymorphic), Form::PolymorphicDummy),
            // Whether a caller passes it is not followed.
            (has(Attribute::Optional), Form::OptionalRoutine),
            (has(Attribute::Optional), Form::OptionalPresent),
            (has(Attribute::Optional), Form::OptionalAbsent),
            (shape.record.is_some() && is_by_value, Form::StructByValue),
            (shape.record.is_some() && !is_by_value, Form::StructureDummy),
        ])
    }

    /// The type and those that it leads to.
    fn reached(&self, record: (&'a str, &'a Record)) -> Vec<(&'a str, &'a Record)> {
        let (mut found, mut next) = (vec![record], 0);
        while let Some(&(_, record)) = found.get(next) {
            for inner in self.scope.fields(record).filter_map(|field| self.scope.shape(field).record) {
                let is_new = found.len() < MOST_TYPES && found.iter().all(|(name, _)| *name != inner.0);
                found.extend(is_new.then_some(inner));
            }
            next += 1;
        }
        found
    }

    pub(super) fn structure_forms(
        &self,
        record: (&'a str, &'a Record),
        is_array: bool,
        is_on_device: bool,
    ) -> Vec<Form> {
        let types = self.reached(record);
        let fields = types
            .iter()
            .flat_map(|&(name, record)| self.scope.fields(record).map(move |field| (name, field)));
        let fields = Vec::from_iter(fields.map(|(outer, field)| (outer, field, self.scope.shape(field))));
        let any = |holds: &dyn Fn(&Variable, &Shape) -> bool| {
            fields.iter().any(|(_, field, shape)| holds(field, shape))
        };
        let arrays = fields
            .iter()
            .filter(|(_, field, _)| !field.bounds.is_empty())
            .filter_map(|(.., shape)| shape.record);
        let elements = Vec::from_iter(arrays.chain(is_array.then_some(record)));
        let has_allocatable = any(&|field, _| field.has(Attribute::Allocatable));
        let has_default_mapper = |(name, _): &(&str, &Record)| self.scope.mapper(name) == Some(true);
        let forms = held([
            (!is_array, Form::Record),
            (!elements.is_empty(), Form::DerivedArray),
            (types.len() > 1, Form::NestedType),
            (
                any(&|field, shape| shape.pointers > 0 || field.has(Attribute::Pointer)),
                Form::PointerComponent,
            ),
            (has_allocatable, Form::AllocComponent),
            (has_allocatable && is_on_device, Form::DeclaredAllocComponent),
            (types.iter().any(|(_, record)| record.base.is_some()), Form::ExtendedType),
            (types.iter().any(|(_, record)| record.is_union), Form::Union),
            (
                elements.iter().any(|(_, it)| self.scope.fields(it).any(Variable::is_indirect)),
                Form::ComponentsInArray,
            ),
            (any(&|field, shape| field.is_indirect() && shape.record.is_some()), Form::DynamicStructures),
            (
                fields.iter().any(|(outer, _, shape)| shape.record.is_some_and(|(name, _)| name == *outer)),
                Form::LinkedStructures,
            ),
            (types.iter().any(|(_, record)| record.has_initialiser), Form::MemberInitialiser),
            (types.iter().any(|(name, _)| self.scope.mapper(name).is_some()), Form::DeclareMapper),
            (types.iter().any(has_default_mapper), Form::DefaultMapper),
            (types[1..].iter().any(has_default_mapper), Form::NestedMapper),
            (elements.iter().any(|(name, _)| self.scope.mapper(name).is_some()), Form::MapperOnArray),
        ]);
        forms.chain(fields.iter().flat_map(|(_, field, shape)| self.element_forms(field, shape))).collect()
    }
}
