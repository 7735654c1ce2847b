//! What a case's structures and mappers say of its types and list items.

use std::ops::{Index, IndexMut};

use crate::{
    Case, Clause, Field, Indirection, Item, Keyword, Mapper, Place, Structure, StructureId, SyntaxForm, Type,
    VarId,
};

impl Case {
    pub fn define(&mut self, structure: Structure) -> Type {
        self.structures.push(structure);
        Type::Structure(StructureId(self.structures.len() - 1))
    }

    pub fn mapper(&self, structure: StructureId, name: Option<u32>) -> Option<&Mapper> {
        let is_for = |mapper: &&Mapper| self[mapper.variable].ty == Type::Structure(structure);
        self.mappers.iter().filter(|mapper| mapper.name == name).find(is_for)
    }

    /// The user's mapper that a map or data-motion clause applies to the item, or to each of its elements.
    pub fn mapper_for(&self, clause: &Clause, item: &Item) -> Option<&Mapper> {
        let Type::Structure(structure) = self.type_of(&item.place)?.picked() else { return None };
        self.mapper(*structure, clause.mapper_name())
    }

    /// Those of the structures in use. A program has no others.
    pub fn used_mappers(&self) -> impl Iterator<Item = &Mapper> {
        let used = if self.mappers.is_empty() { Vec::new() } else { self.used_structures() };
        self.mappers
            .iter()
            .filter(move |it| self[it.variable].ty.structure().is_some_and(|id| used.contains(&id)))
    }

    /// The structures that a type holds or leads to, each once.
    pub fn structures_in(&self, ty: &Type) -> Vec<StructureId> {
        let (mut found, mut next) = (Vec::from_iter(ty.structure()), 0);
        while let Some(&structure) = found.get(next) {
            for inner in self[structure].fields.iter().filter_map(|field| field.ty.structure()) {
                if !found.contains(&inner) {
                    found.push(inner);
                }
            }
            next += 1;
        }
        found
    }

    /// The fields of all those structures.
    pub fn fields_in(&self, ty: &Type) -> impl Iterator<Item = &Field> + use<'_> {
        self.structures_in(ty).into_iter().flat_map(|structure| &self[structure].fields)
    }

    /// Whether the type is, holds or leads to such a pointer or allocatable.
    pub fn has_indirection(&self, ty: &Type, wanted: impl Fn(Indirection) -> bool) -> bool {
        let has = |ty: &Type| ty.layers().filter_map(Type::indirection).any(&wanted);
        has(ty) || self.fields_in(ty).any(|field| has(&field.ty))
    }

    pub fn has_default_mapper(&self, ty: &Type) -> bool {
        !self.mappers.is_empty()
            && self.structures_in(ty).into_iter().any(|id| self.mapper(id, None).is_some())
    }

    /// How many bytes an object of the type takes at least, with the targets of its allocatables.
    pub(crate) fn bytes_in(&self, ty: &Type) -> usize {
        match ty {
            Type::Scalar(scalar) => scalar.bytes() as usize,
            Type::Array { element, .. } => ty.cells() * self.bytes_in(element),
            Type::Structure(id) => self[*id].fields.iter().map(|field| self.bytes_in(&field.ty)).sum(),
            Type::Indirect(Indirection::Allocatable, target) => self.bytes_in(target),
            Type::Indirect(Indirection::CPointer | Indirection::FortranPointer, _) => size_of::<u64>(),
        }
    }

    /// For a structure that holds one scalar beside its padding, or for an array of such: the fields that lead to
    /// that scalar, and its type. A type without structures has no fields to go through.
    pub fn sole_scalar(&self, ty: &Type) -> Option<(Vec<usize>, crate::Scalar)> {
        let (mut fields, mut ty) = (Vec::new(), ty.picked());
        while let Type::Structure(id) = ty {
            let [(number, field)] = self[*id].members().collect::<Vec<_>>()[..] else { return None };
            fields.push(number);
            ty = &field.ty;
        }
        if let Type::Scalar(scalar) = ty { Some((fields, *scalar)) } else { None }
    }

    /// Whether it is a declared reduction whose items all have a [`SyntaxForm::DefinedOperator`].
    pub(crate) fn reduces_by_operator(&self, clause: &Clause) -> bool {
        let has_operator = |variable: VarId| {
            self[variable].ty.structure().is_some_and(|id| self[id].has(SyntaxForm::DefinedOperator))
        };
        clause.has(Keyword::Declared) && clause.listed().all(has_operator)
    }

    /// The place of the [`Self::sole_scalar`] of the structure at this place.
    pub fn sole_member(&self, place: &Place) -> Place {
        let fields = self.type_of(place).and_then(|ty| self.sole_scalar(ty)).map(|(fields, _)| fields);
        Place { fields: [place.fields.clone(), fields.unwrap_or_default()].concat(), ..place.clone() }
    }

    /// The types of all its variables and fields.
    pub fn types_mut(&mut self) -> impl Iterator<Item = &mut Type> {
        let fields = self.structures.iter_mut().flat_map(|structure| &mut structure.fields);
        self.variables.iter_mut().map(|variable| &mut variable.ty).chain(fields.map(|field| &mut field.ty))
    }
}

impl Index<StructureId> for Case {
    type Output = Structure;

    fn index(&self, id: StructureId) -> &Structure {
        &self.structures[id.0]
    }
}

impl IndexMut<StructureId> for Case {
    fn index_mut(&mut self, id: StructureId) -> &mut Structure {
        &mut self.structures[id.0]
    }
}
