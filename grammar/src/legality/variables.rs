//! How variables may be declared, and what clauses and calls may do with each kind.

use super::{Checked, Checker, Restriction, require};
use crate::{
    Atom, Clause, ClauseKind as Kind, Construct, Encoding, Field, Form, Indirection, Item, Keyword, Language,
    Leaf, MapType, Place, Role, Scalar, Sharing, Storage, Structure, SyntaxForm, Type, VarId, Variable,
    Version,
};

impl Checker<'_> {
    /// A variable is declared even if no statement names it.
    pub(super) fn declarations(&self) -> Checked {
        let mut locals = self.case.locals();
        locals.retain(|&id| self.case.dummy(id).is_none());
        require(
            self.case.structures.iter().all(|structure| self.may_define(structure)),
            Restriction::Structure,
        )?;
        require(self.case.ids().all(|id| self.is_declarable(id, locals.contains(&id))), Restriction::Storage)
    }

    fn is_declarable(&self, id: VarId, is_local: bool) -> bool {
        let (variable, version) = (&self.case[id], self.case.version);
        if self.case.holds_procedures(&variable.ty) && !self.may_point_to_procedures() {
            return false;
        }
        if !super::constants::has_fitting_values(variable) {
            return false;
        }
        if variable.is_plain() {
            let is_castable = || variable.role != Role::Counter || !self.must_stand_bare(id);
            let scalar = variable.ty.element();
            return !scalar.is_unsigned() || scalar.exists_in(self.language) && is_castable();
        }
        let (storage, ty) = (variable.storage, &variable.ty);
        let is_placed = match storage {
            Storage::Local => !is_local || !self.case.has_indirection(ty, Indirection::is_pointer),
            Storage::Sized => {
                ty.is_flat() && ty.dimensions().len() == 1 && (is_local || self.language.is_like_c())
            }
            Storage::Saved => ty.is_flat() && is_local,
            Storage::Common | Storage::Link | Storage::Constant | Storage::Enumerator => {
                ty.is_flat() && !is_local
            }
            Storage::Allocated | Storage::DeviceLocal | Storage::GroupPrivate => {
                ty.is_flat() && !is_local && ty.element() != Scalar::Procedure
            }
            // What is always present would make a mapper's items present for good, or not at all.
            Storage::Declared | Storage::Enter | Storage::To => {
                let is_in_place = ty.layers().all(|layer| layer.indirection().is_none());
                !is_local
                    && is_in_place
                    && !self.case.has_default_mapper(ty)
                    && (storage != Storage::To || version != Version::V6_0)
            }
        };
        let suits_role = match variable.role {
            Role::Data => true,
            Role::Mapped => storage.is_local(),
            Role::Counter | Role::HostFlag => false,
        };
        // 4.5 attaches no pointers, and maps a Fortran pointer by rules of its own.
        let is_old_enough = version >= Version::V5_0
            || match ty.indirection() {
                None => !self.case.has_indirection(ty, |_| true),
                Some(Indirection::CPointer) => ty.target().is_flat(),
                // It would take a scalar for firstprivate.
                Some(Indirection::Allocatable) => ty.target().is_flat() && !ty.target().is_scalar(),
                Some(Indirection::FortranPointer) => false,
            };
        is_placed
            && suits_role
            && is_old_enough
            && storage.exists_in(self.language)
            && storage.since() <= version
            && self.has_type(ty, variable.encoding)
    }

    fn may_point_to_procedures(&self) -> bool {
        Atom::Form(Form::FunctionPointer).exists_at(self.case.version, self.language)
    }

    /// Fortran has no array of pointers.
    fn has_type(&self, ty: &Type, encoding: Option<Encoding>) -> bool {
        ty.layers().filter_map(Type::indirection).all(|indirection| indirection.exists_in(self.language))
            && (self.language.is_like_c() || ty.picked().indirection().is_none())
            && ty.scalar().is_none_or(|scalar| scalar.exists_in(self.language))
            && encoding.is_none_or(|encoding| {
                ty.scalar().is_some_and(|scalar| encoding.holds(scalar, self.language))
            })
    }

    fn may_define(&self, structure: &Structure) -> bool {
        let is_c = self.language.is_like_c();
        // The members of a union share their storage, and bit-fields side by side are one memory location.
        let has_one_member = structure.members().count() == 1;
        let may_hold = |field: &Field| {
            let fits_bits = |bits| match field.ty {
                Type::Scalar(scalar) if scalar.is_signed_integer() && field.encoding.is_none() => {
                    (if field.is_padding { 1 } else { 8 * scalar.bytes() }..=32).contains(&bits)
                }
                _ => false,
            };
            self.has_type(&field.ty, field.encoding)
                && (field.ty.scalar() != Some(Scalar::Procedure) || !field.is_padding && is_c)
                && (!field.is_padding || field.ty.is_flat() && field.encoding.is_none())
                && (!structure.is_union || field.ty.is_flat())
                && field.bits.is_none_or(|bits| is_c && has_one_member && fits_bits(bits))
        };
        structure.fields.iter().all(may_hold)
            && (!structure.is_union || is_c && has_one_member)
            && (structure.inherited == 0
                || self.language != Language::C
                    && !structure.is_union
                    && structure.inherited < structure.fields.len())
    }

    /// The forms of a non-rectangular nest and of `doacross` have no room for a cast of a loop's variable.
    fn must_stand_bare(&self, id: VarId) -> bool {
        self.case.constructs().any(|(_, construct)| {
            let is_rigid = !construct.is_rectangular()
                || construct.clause(Kind::Ordered).is_some_and(|clause| clause.number().is_some());
            is_rigid && construct.loops().any(|nest| nest.variable == id)
        })
    }

    pub(super) fn may_be_buffered_so(&self, id: VarId, syntax_form: SyntaxForm) -> bool {
        let (variable, mut constructs) = (&self.case[id], self.case.constructs());
        constructs.any(|(_, construct)| construct.leaves == [Leaf::Buffer] && construct.maps(id))
            && (syntax_form == SyntaxForm::MappedPointer || !variable.has(SyntaxForm::MappedPointer))
            // An implementation need copy no more dimensions than these (5.1 §3.8.6).
            && (syntax_form != SyntaxForm::RectangularCopy || variable.ty.dimensions().len() <= 3)
    }

    /// Whether the clause means for this kind of variable what it means for a local one.
    pub(super) fn takes_storage(&self, construct: &Construct, clause: &Clause, item: &Item) -> bool {
        let variable = &self.case[item.place.variable];
        let (ty, storage, is_c) = (&variable.ty, variable.storage, self.language.is_like_c());
        let is_array = ty.target().is_flat() && !ty.dimensions().is_empty();
        let is_unhoused = !storage.is_global() && ty.target().is_flat();
        let is_on_heap = is_array && ty.indirection() == Some(Indirection::CPointer);
        if !self.takes_dummy(clause, item) {
            return false;
        }
        if !clause.transfers().is_empty() {
            let is_kept = !storage.is_global() || clause.map_type() != Some(MapType::Delete);
            let fits_buffer = is_on_heap
                && variable.encoding.is_none()
                && !self.aliased.contains(&item.place.variable)
                && item.place.is_variable();
            return is_kept
                && self.may_move(clause, item)
                && (construct.outermost() != Leaf::Buffer || fits_buffer);
        }
        let reduced =
            self.case.sole_scalar(ty).map(|(fields, _)| Place { fields, ..item.place.variable.into() });
        let is_reducible = ty.target().is_flat()
            || clause.has(Keyword::Declared)
                && item.section.is_empty()
                && reduced.is_some_and(|it| self.case.encoding_of(&it).is_none())
                && self.case.structures_in(ty).iter().all(|&id| !self.case[id].is_union);
        item.place.is_variable()
            && !item.is_pointer
            && takes_encoding(clause, variable)
            && (clause.operator().is_none() || is_reducible)
            && match clause.kind {
                Kind::UseDevicePtr | Kind::IsDevicePtr if is_c => is_on_heap,
                Kind::UseDevicePtr | Kind::IsDevicePtr | Kind::UseDeviceAddr | Kind::HasDeviceAddr => {
                    variable.is_bare() && is_array
                }
                // Nothing more than the size of its numbers is known of an array's alignment.
                Kind::Aligned => {
                    let is_aligned = |bytes| i64::from(ty.element().plain().bytes()) % bytes == 0;
                    is_array
                        && is_unhoused
                        && clause.number().is_some_and(is_aligned)
                        && (is_c || ty.indirection().is_some())
                }
                Kind::Nontemporal | Kind::Allocate => is_unhoused,
                Kind::Flushed | Kind::Affinity => variable.is_bare(),
                Kind::Depend => {
                    // A depend object keeps the host's address, from before anything is allocated.
                    let converts = |outer: &&Construct| {
                        outer.outermost() == Leaf::Buffer
                            || outer.has(Kind::UseDevicePtr)
                            || outer.has(Kind::UseDeviceAddr)
                    };
                    let is_elsewhere = self.in_target()
                        || self.constructs.iter().any(converts)
                        || !self.case.is_allocated_once(item.place.variable);
                    !(clause.has(Keyword::Depobj) && (is_elsewhere || clause.items.len() > 1))
                }
                _ => true,
            }
    }

    pub(super) fn may_be_copied(&self, construct: &Construct, sharing: Sharing, id: VarId) -> bool {
        let Variable { ty, storage, .. } = &self.case[id];
        let is_copyable = match ty.indirection() {
            None => !self.case.has_indirection(ty, |_| true),
            Some(_) if !ty.target().is_flat() => false,
            Some(Indirection::Allocatable) => construct.outermost() != Leaf::Target,
            // What is reduced is the section that the pointer points to. Any other copy would be of the pointer.
            Some(Indirection::CPointer) => {
                matches!(sharing, Sharing::Reduction(_))
                    && self.case.version >= Version::V5_0
                    && !construct.says(Kind::Reduction, Keyword::Task)
            }
            Some(Indirection::FortranPointer) => false,
        };
        let is_copied_as_written = construct.shares(id) || self.may_take_unasked(construct, id);
        let is_local = matches!(storage, Storage::Local | Storage::Sized | Storage::Allocated);
        is_copyable && (is_local || storage.is_replicated()) && is_copied_as_written
    }

    /// Whether a target construct may take the variable in unasked, with this keyword of `defaultmap`.
    pub(super) fn may_be_implicit(&self, id: VarId, behaviour: Option<Keyword>) -> bool {
        let variable = &self.case[id];
        let (ty, storage) = (&variable.ty, variable.storage);
        // It would be the pointer that is mapped or copied, not its target. It is unclear whether a mapper is invoked.
        let is_unclear = storage == Storage::Link
            || ty.indirection() == Some(Indirection::CPointer)
            || self.case.has_default_mapper(ty)
            || self.case.fields_in(ty).any(|field| field.ty.indirection() == Some(Indirection::Allocatable));
        behaviour.is_none_or(|behaviour| {
            !is_unclear
                && (behaviour != Keyword::Firstprivate || variable.is_bare() || storage.is_always_present())
        })
    }
}

fn takes_encoding(clause: &Clause, variable: &Variable) -> bool {
    let Some(encoding) = variable.encoding else { return true };
    (clause.operator().is_none() || encoding == Encoding::LongDouble)
        && clause.kind != Kind::Aligned
        && ![Keyword::Declared, Keyword::Inscan].into_iter().any(|keyword| clause.has(keyword))
}
