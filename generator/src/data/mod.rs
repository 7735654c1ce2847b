//! Structures, pointers and allocatables.
//!
//! A case grows over plain scalars and arrays. Some of them then become *members* of one variable: `types` draws that
//! variable's type, `storage` allocates it, and `deep_copy` and `mappers` say how it reaches the device. `lifetimes`
//! changes what pointers point to between kernels.

mod deep_copy;
mod lifetimes;
mod mappers;
mod storage;
mod types;

use offuzz_grammar::{
    Action, Case, Clause, ClauseKind, Field, Form, Indirection, Keyword, Language, Leaf, Level, Place, Role,
    Scalar, Stmt, Storage, Structure, SyntaxForm, Type, VarId, Variable, Version,
};

use crate::choosing::Choosing;
use crate::config;
use crate::edits::{each_construct, map_explicitly};
use crate::rewriter::Rewriter;
pub(crate) use storage::make_dynamic;
use types::Drawing;

/// How the members reach the device.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Copying {
    /// Clauses list the variable, and the compiler or mappers find the rest.
    Whole,
    /// Each clause lists a member, and the pointers that lead to it.
    ByMember,
    /// The structures are present from start to end, and members are attached to them or updated.
    Resident,
}

/// A plain variable, and where it goes.
struct Member {
    old: VarId,
    /// Its subscripts pick an element of the arrays that the old variable had no dimension for.
    home: Place,
}

/// A variable whose type has been drawn.
struct Aggregate {
    variable: VarId,
    members: Vec<Member>,
    lengths: types::Lengths,
}

impl Rewriter<'_> {
    /// Moves some variables into a new one that holds structures, or pointers to rows.
    pub(crate) fn aggregate(&mut self, case: &mut Case) -> Option<()> {
        let copying = self.copying(case)?;
        let (first, mut variables) = (self.any_moved(case, |_| true)?, Vec::new());
        let constructs = Vec::from_iter(case.constructs().map(|(_, construct)| construct));
        let is_only_moved = |id| {
            let is_other = |clause: &Clause| {
                clause.lists(id) && clause.transfers().is_empty() && clause.kind != ClauseKind::Shared
            };
            constructs.iter().all(|it| !it.clauses.iter().any(is_other))
        };
        // What a data-sharing clause lists must be a whole variable, with no pointer in it.
        if !is_only_moved(first) {
            return (copying == Copying::Whole)
                .then_some(())
                .and_then(|()| self.gather(case, &[first], copying, false));
        }
        let named = Vec::from_iter(constructs.iter().map(|it| it.named()));
        let users =
            |id| constructs.iter().zip(&named).map(move |(it, named)| it.maps(id) || named.contains(&id));
        variables.push(first);
        for _ in 0..self.dice.pick(config::MORE_MEMBERS) {
            // Members of one block come and go together.
            let suits = |id| {
                !variables.contains(&id)
                    && is_only_moved(id)
                    && (copying == Copying::Resident || users(id).eq(users(first)))
            };
            let alike = self
                .any_moved(case, |id| case[id].ty == case[first].ty && suits(id))
                .filter(|_| self.dice.flip());
            let next = alike.or_else(|| self.any_moved(case, suits));
            variables.extend(next);
        }
        let may_point =
            case.version >= Version::V5_0 && (copying == Copying::Resident || !self.copies_by_hand());
        self.gather(case, &variables, copying, may_point)
    }

    /// OpenACC has no deep copies, and attaches a pointer only to a structure that is present.
    fn copies_by_hand(&self) -> bool {
        self.features.steering.translation.is_some()
    }

    fn copying(&mut self, case: &Case) -> Option<Copying> {
        use Form::*;
        let weight = |usual: u32, forms: &[Form]| {
            usual * forms.iter().map(|&form| self.features.weight(form)).max().unwrap_or(0).max(1)
        };
        let whole = [DeclareMapper, DefaultMapper, AllocComponentWhole, Union, Bitfield, DerivedAssign];
        let is_new = u32::from(case.version >= Version::V5_0);
        let options = [
            (Copying::Whole, weight(5, &whole)),
            (
                Copying::ByMember,
                weight(
                    3 * is_new * u32::from(!self.copies_by_hand()),
                    &[Member, PointerToPointer, StructPointer],
                ),
            ),
            (
                Copying::Resident,
                weight(
                    4 * is_new,
                    &[AttachLater, ComponentsInArray, LinkedStructures, DeclaredAllocComponent],
                ),
            ),
        ];
        self.dice.weighted(&options)
    }

    fn gather(
        &mut self,
        case: &mut Case,
        variables: &[VarId],
        copying: Copying,
        may_point: bool,
    ) -> Option<()> {
        let (ty, members, lengths) = Drawing::new(self, case, variables, copying, may_point).finish();
        let aggregate = Aggregate { variable: variables[0], members, lengths };
        let is_found_unasked = ty.indirection() != Some(Indirection::CPointer)
            && self.uses(Form::ImplicitMap, config::IMPLICIT_AGGREGATE);
        for &variable in variables {
            // A scalar that is not listed is firstprivate, and a structure is not.
            if !(copying == Copying::Whole && is_found_unasked) || case[variable].ty.is_scalar() {
                map_explicitly(case, variable);
            }
        }
        aggregate.move_in(case, ty);
        let is_in_place = case[aggregate.variable].ty.layers().all(|layer| layer.indirection().is_none());
        if copying == Copying::Resident
            && is_in_place
            && self.uses(self.global_form(), config::GLOBAL_AGGREGATE)
        {
            case.variables[aggregate.variable.0].storage = Storage::Declared;
        }
        if self.uses(Form::DerivedAssign, config::CONSTRUCTOR) {
            assign_constructors(case, aggregate.variable);
        }
        match copying {
            Copying::Whole => aggregate.copy_whole(self, case),
            Copying::ByMember => aggregate.copy_by_member(self, case),
            Copying::Resident => aggregate.keep_resident(self, case),
        }
    }

    fn global_form(&self) -> Form {
        if self.features.favours(Form::DeclaredAllocComponent) {
            Form::DeclaredAllocComponent
        } else {
            Form::GlobalVariable
        }
    }

    /// A reduction goes by a declared name, often on a structure or on an array of them.
    pub(crate) fn declare_reduction(&mut self, case: &mut Case, variable: VarId) -> Option<()> {
        each_construct(case, |construct| {
            construct.isolate(
                variable,
                |clause| clause.operator().is_some(),
                |clause| clause.with(Keyword::Declared),
            );
        });
        let form = if case[variable].ty.is_scalar() { Form::Record } else { Form::DerivedArray };
        if case[variable].is_bare() && self.uses(form, 50) {
            let depth = 1 + usize::from(self.uses(Form::NestedType, config::NESTED_STRUCTURE));
            wrap_elements(case, variable, depth);
        }
        if let Some(structure) = case[variable].ty.structure()
            && self.has(SyntaxForm::DefinedOperator)
            && self.uses(SyntaxForm::DefinedOperator, config::DEFINED_OPERATOR)
        {
            case[structure].syntax_forms.insert(SyntaxForm::DefinedOperator);
        }
        Some(())
    }
}

impl Aggregate {
    /// Declares the variable, and names its members in the places of the old ones. Clauses that move no data list it whole.
    fn move_in(&self, case: &mut Case, ty: Type) {
        let fresh = case.declare_another('q', ty, Role::Data);
        let declaration = case.variables.remove(fresh.0);
        let encoding = case[self.variable].encoding.filter(|_| declaration.ty.structure().is_none());
        case.variables[self.variable.0] = Variable { encoding, ..declaration };
        case.rewrite_places(&mut |place| {
            if let Some(Member { home, .. }) = self.members.iter().find(|member| member.old == place.variable)
            {
                *place =
                    Place { subscripts: [&home.subscripts[..], &place.subscripts].concat(), ..home.clone() };
            }
        });
        each_construct(case, |construct| {
            let mut is_shared = false;
            for clause in construct.clauses.iter_mut().filter(|clause| clause.transfers().is_empty()) {
                let may_repeat = clause.kind != ClauseKind::Shared;
                clause.items.retain_mut(|item| {
                    if item.place.variable != self.variable {
                        return true;
                    }
                    *item = self.variable.into();
                    may_repeat || !std::mem::replace(&mut is_shared, true)
                });
            }
            construct.clauses.retain(|clause| !clause.kind.has_list() || !clause.items.is_empty());
        });
    }
}

/// Each scalar of a plain variable goes into so many structures, one inside the other.
pub(crate) fn wrap_elements(case: &mut Case, variable: VarId, depth: usize) {
    let old = case[variable].clone();
    let mut field = Field { encoding: old.encoding, ..Field::of(old.ty.element()) };
    for _ in 0..depth {
        field = Field::of(case.define(Structure::of([Field::padding(Scalar::I32), field])));
    }
    let declaration = &mut case.variables[variable.0];
    (declaration.ty, declaration.encoding) = (Type::array(field.ty, old.ty.dimensions()), None);
    case.walk_mut(&mut |stmt| {
        stmt.rewrite_places(&mut |place| {
            place.fields.extend((place.variable == variable).then(|| vec![1; depth]).into_iter().flatten())
        });
        stmt.items_mut()
            .filter(|item| item.place.variable == variable)
            .for_each(|item| item.place.fields.clear());
    });
}

/// A plain variable becomes the member of a structure. Clauses list the member where they have a section.
pub(crate) fn wrap_whole(case: &mut Case, variable: VarId) -> Option<()> {
    let old =
        Some(case[variable].clone()).filter(|old| old.storage.is_local() && old.ty.structure().is_none())?;
    let is_dynamic = old.ty.indirection().is_some();
    let ty = case.define(Structure::of([
        Field::padding(Scalar::I32),
        Field { encoding: old.encoding, ..Field::of(old.ty) },
    ]));
    (case.variables[variable.0].ty, case.variables[variable.0].encoding) = (ty, None);
    case.walk_mut(&mut |stmt| {
        stmt.rewrite_places(&mut |place| place.fields.extend((place.variable == variable).then_some(1)));
        let whole = stmt
            .items_mut()
            .filter(|item| item.place.variable == variable && item.section.is_empty() && !is_dynamic);
        whole.for_each(|item| item.place.fields.clear());
    });
    Some(())
}

/// The stores to a structure of one scalar assign all of it, where their form is free.
fn assign_constructors(case: &mut Case, variable: VarId) {
    fn convert(block: &mut [Stmt], declared: &Case, variable: VarId) {
        for stmt in block {
            match stmt {
                Stmt::Assign { place, value } if place.variable == variable => {
                    let is_sole = |level: &Level| {
                        matches!(level.ty, Type::Structure(id) if !declared[*id].is_union)
                            && declared.sole_scalar(level.ty).is_some()
                    };
                    let holder = declared.levels(place).find(is_sole).map(|level| place.up_to(level));
                    let value = value.clone();
                    if let Some(place) =
                        holder.filter(|it| declared.type_of(it).is_some_and(|ty| ty.indirection().is_none()))
                    {
                        *stmt = Stmt::Object { place, action: Action::Construct(value) };
                    }
                }
                Stmt::Spelled(_) => {}
                _ if stmt.is(Leaf::Atomic) => {}
                _ => stmt.blocks_mut().into_iter().for_each(|inner| convert(inner, declared, variable)),
            }
        }
    }
    let declared = case.without_body();
    convert(&mut case.body, &declared, variable);
}

/// The pointer that a language has.
fn pointer_in(language: Language) -> Indirection {
    match language {
        Language::C | Language::Cxx => Indirection::CPointer,
        Language::Fortran => Indirection::FortranPointer,
    }
}
