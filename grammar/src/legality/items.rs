//! Parts of structures in map and data-motion clauses (6.0 §7.9.6, §7.10, §15.8).

use super::{Checked, Checker, Restriction, require};
use crate::{
    Clause, ClauseKind, Construct, Indirection, Item, Keyword, Level, Place, Sharing, Stmt, Type, Version,
};

impl Checker<'_> {
    /// Whether a map or data-motion clause may list the item.
    pub(super) fn may_move(&self, clause: &Clause, item: &Item) -> bool {
        let (case, place) = (self.case, &item.place);
        let Some(ty) = case.type_of(place) else { return false };
        let is_addressable = |level: Level| {
            let is_in_union = level.fields < place.fields.len()
                && matches!(level.ty, Type::Structure(id) if case[*id].is_union);
            !is_in_union && level.field.is_none_or(|field| field.bits.is_none())
        };
        let is_partial = !item.section.is_empty() || clause.has(Keyword::Iterator);
        let suits_type = match ty.indirection() {
            _ if item.is_pointer => {
                ty.indirection() == Some(Indirection::CPointer)
                    && !place.fields.is_empty()
                    && !is_partial
                    && clause.kind == ClauseKind::Map
            }
            // What a section does to a descriptor is unclear, but for a pointer in a structure, which is attached.
            Some(Indirection::Allocatable) => !is_partial || clause.direction().is_some(),
            Some(Indirection::FortranPointer) => {
                !is_partial
                    || clause.direction().is_some()
                    || !place.fields.is_empty() && !clause.has(Keyword::Iterator)
            }
            Some(Indirection::CPointer) | None => true,
        };
        suits_type
            && case.levels(place).all(is_addressable)
            && (place.is_variable() || case.version >= Version::V5_0)
            && (!clause.has(Keyword::Mapper) || !item.is_pointer && case.mapper_for(clause, item).is_some())
            && (case.version >= Version::V6_0 || self.is_clear_to_older_mappers(clause, item, ty))
    }

    /// Only 6.0 (§7.9.6) is known to pass `always` on to a mapper's clauses, and to let a clause name the mapper of a
    /// whole C array's elements.
    fn is_clear_to_older_mappers(&self, clause: &Clause, item: &Item, ty: &Type) -> bool {
        let names_mapper = clause.has(Keyword::Mapper);
        let passes_always = clause.has(Keyword::Always)
            && !item.is_pointer
            && (names_mapper || self.case.has_default_mapper(ty));
        let is_whole_array =
            item.section.is_empty() && ty.indirection().is_none() && !ty.dimensions().is_empty();
        !(passes_always || names_mapper && is_whole_array && self.language.is_like_c())
    }

    /// Whether one directive may list these two different parts of one variable.
    pub(super) fn may_move_together(&self, mut pair: [(&Clause, &Item); 2]) -> bool {
        pair.sort_by_key(|(_, item)| {
            (item.place.fields.len(), item.place.subscripts.len(), !item.is_pointer)
        });
        let [(outer_clause, outer), (inner_clause, inner)] = pair;
        // A mapper's items could overlap the other item in any way.
        let has_mapper = |(clause, item): &(&Clause, &Item)| {
            let is_own_structure = self.in_mapper.is_some() && item.place.is_variable();
            clause.has(Keyword::Mapper)
                || !is_own_structure
                    && self.case.type_of(&item.place).is_some_and(|ty| self.case.has_default_mapper(ty))
        };
        let holds_inner = inner.place.is_within(&outer.place);
        if holds_inner && pair.iter().any(has_mapper) {
            return false;
        }
        let (outer_base, inner_base) =
            (self.base_pointer(outer_clause, outer), self.base_pointer(inner_clause, inner));
        if outer_base != inner_base {
            return match (outer_base, inner_base) {
                (Some(first), Some(second))
                    if first.fields == second.fields && first.subscripts.len() == second.subscripts.len() =>
                {
                    let constants = first.subscripts.iter().zip(&second.subscripts);
                    constants
                        .filter_map(|(left, right)| left.as_constant().zip(right.as_constant()))
                        .any(|(left, right)| left != right)
                }
                _ => true,
            };
        }
        // They are in one block of storage, so they must be in the same elements of each array.
        let shared = outer
            .place
            .fields
            .iter()
            .zip(&inner.place.fields)
            .take_while(|(left, right)| left == right)
            .count();
        let subscripts = self
            .case
            .levels(&inner.place)
            .take_while(|level| level.fields <= shared)
            .last()
            .map_or(0, |level| level.subscripts);
        let is_same_element = outer
            .place
            .subscripts
            .get(..subscripts)
            .is_some_and(|picked| Some(picked) == inner.place.subscripts.get(..subscripts));
        let is_pointer =
            self.case.type_of(&inner.place).and_then(Type::indirection) == Some(Indirection::FortranPointer);
        let is_moved_alike = is_pointer || outer_clause.modifiers == inner_clause.modifiers;
        let may_contain = outer_clause.kind == ClauseKind::Map
            && self.case.version.maps_twice()
            && is_moved_alike
            && outer.place.fields != inner.place.fields;
        is_same_element && (!holds_inner || may_contain)
    }

    /// The last pointer that is followed to the storage which the item names. A whole Fortran pointer in a map clause
    /// names its own storage too, and an allocatable counts as a part of what holds it.
    fn base_pointer(&self, clause: &Clause, item: &Item) -> Option<Place> {
        let is_followed = |level: &Level| match level.ty.indirection() {
            None | Some(Indirection::Allocatable) => false,
            Some(_) if level.subscripts > item.place.subscripts.len() => false,
            Some(_) if !level.ends(&item.place) => true,
            Some(Indirection::CPointer) => !item.is_pointer,
            Some(Indirection::FortranPointer) => !item.section.is_empty() || clause.direction().is_some(),
        };
        self.case.levels(&item.place).filter(is_followed).last().map(|level| item.place.up_to(level))
    }

    /// Of a structure that is mapped in parts, a target construct may name only those parts.
    pub(super) fn members_in_kernel(&self, target: &Construct) -> Checked {
        let mut parts: Vec<Place> = Vec::new();
        for clause in &target.clauses {
            for item in clause
                .transfers()
                .iter()
                .filter(|item| self.case[item.place.variable].ty.structure().is_some())
            {
                match self.case.mapper_for(clause, item) {
                    Some(mapper) => parts.extend(mapper.items().map(|part| Place {
                        fields: [&item.place.fields[..], &part.place.fields].concat(),
                        ..item.place.variable.into()
                    })),
                    None => parts.push(item.place.member()),
                }
            }
        }
        let is_in_parts = |variable| parts.iter().any(|part| part.variable == variable);
        let (mut named, mut shared) =
            (if parts.is_empty() { Vec::new() } else { Stmt::places_in(&target.body) }, Vec::new());
        let copies =
            target.clauses.iter().filter(|it| it.sharing().any(|(sharing, _)| sharing != Sharing::Shared));
        named.extend(copies.flat_map(|it| &it.items).map(|item| &item.place));
        for stmt in target.body.iter().filter(|_| !parts.is_empty()) {
            stmt.walk(&mut |stmt| {
                let clauses = stmt.as_construct().into_iter().flat_map(|inner| &inner.clauses);
                shared.extend(
                    clauses
                        .filter(|it| matches!(it.kind, ClauseKind::Shared | ClauseKind::Private))
                        .flat_map(|it| &it.items)
                        .map(|item| &item.place),
                );
            });
        }
        let is_touched = |place: &&Place| {
            is_in_parts(place.variable) && !shared.iter().any(|&it| std::ptr::eq(it, *place))
        };
        for place in named.into_iter().filter(is_touched) {
            require(parts.iter().any(|part| place.is_within(part)), Restriction::UnlistedMember)?;
        }
        // The rest of such a variable is mapped unasked, so a mapper or a `defaultmap` might act on it.
        let items = Vec::from_iter(
            target
                .clauses
                .iter()
                .flat_map(|clause| clause.transfers().iter().map(move |item| (clause, item))),
        );
        for variable in items.iter().map(|(_, item)| item.place.variable) {
            let of_variable = || items.iter().filter(|(_, item)| item.place.variable == variable);
            let is_listed_itself = || {
                of_variable()
                    .any(|(clause, item)| self.base_pointer(clause, item).is_none_or(|it| it.is_variable()))
            };
            let is_settled = || {
                target
                    .behaviour(self.case.category(variable))
                    .is_none_or(|keyword| keyword != Keyword::Firstprivate && is_listed_itself())
            };
            let is_whole = of_variable().any(|(_, item)| item.place.is_variable());
            require(
                is_whole || is_settled() && !self.case.has_default_mapper(&self.case[variable].ty),
                Restriction::UnlistedMember,
            )?;
        }
        Ok(())
    }
}
