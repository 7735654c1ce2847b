//! C++'s classes, and those of its library that stand for numbers and arrays.

use super::{Checked, Checker, Restriction, require};
use crate::{
    Action, Clause, ClauseKind as Kind, Construct, Field, Form, Keyword, Language, Leaf, Linking, Passing,
    Reduction, Stmt, StructureId, Subject, SyntaxForm, Type, VarId,
};

impl Checker<'_> {
    pub(super) fn class(&self, id: StructureId) -> Checked {
        let (case, structure) = (self.case, &self.case[id]);
        let is_complex = |field: &Field| field.ty.scalar().is_some_and(|it| it.is_complex());
        let may_start_so = |field: &Field| {
            field.initial.is_none_or(|value| {
                matches!(field.ty, Type::Scalar(it) if it.is_ordered() && it.holds(value.into()))
                    && self.has_atom(Form::MemberInitialiser.into())
                    && !(structure.is_union || field.is_padding || field.bits.is_some())
            })
        };
        require(structure.fields.iter().all(may_start_so), Restriction::Class)?;
        // `std::complex` has a constructor.
        let may_be_complex =
            self.language != Language::Cxx || !structure.is_union && self.has_atom(Form::Complex.into());
        require(may_be_complex || !structure.fields.iter().any(is_complex), Restriction::Class)?;
        // An alias of a template can be neither declared ahead nor given member functions.
        let may_be_alias = || {
            let is_named_early = |dummy: VarId| case[dummy].ty.structure() == Some(id);
            structure.inherited == 0
                && structure.syntax_forms.len() == 1
                && structure
                    .fields
                    .iter()
                    .all(|field| field.bits.is_none() && field.ty.structure() != Some(id))
                && !case.definitions().filter_map(|it| it.signature.object()).any(is_named_early)
                && case.pointed_procedures().iter().all(|it| !it.signature.variables().any(is_named_early))
        };
        let fits = |&syntax_form: &SyntaxForm| {
            let suits = match syntax_form {
                SyntaxForm::ClassTemplate => may_be_alias() && case.template_field(id).is_some(),
                SyntaxForm::StdPair => {
                    let is_single = |it: &Field| it.initial.is_none() && it.ty.is_scalar();
                    // Two pairs may be one type, and would share their mappers.
                    let has_mapper =
                        case.mappers.iter().any(|it| case[it.variable].ty.structure() == Some(id));
                    may_be_alias()
                        && structure.fields.len() == 2
                        && structure.fields.iter().all(is_single)
                        && !has_mapper
                }
                // Each handles the members one by one.
                SyntaxForm::CopyConstructor | SyntaxForm::Destructor | SyntaxForm::CompoundAssignment => {
                    let is_number = |it: &Field| matches!(it.ty, Type::Scalar(scalar) if scalar.is_numeric());
                    structure.members().all(|(_, field)| is_number(field))
                }
                // The operator's function stands beside the type, and runs on the device.
                SyntaxForm::DefinedOperator => {
                    case.building.files.iter().all(|it| it.linking != Linking::SharedLibrary)
                }
                _ => true,
            };
            suits
                && syntax_form.subject() == Subject::Structure
                && self.has_syntax_form(syntax_form)
                && !structure.is_union
        };
        require(structure.syntax_forms.iter().all(fits), Restriction::Class)
    }

    /// A function's argument is written in braces, and a copy constructor would read members that have no value yet.
    pub(super) fn may_pass_class(&self, is_of_function: bool, variable: VarId, passing: Passing) -> bool {
        let mut structures =
            self.case.structures_in(&self.case[variable].ty).into_iter().map(|id| &self.case[id]);
        passing != Passing::Value
            || self.case[variable].ty.indirection().is_some()
            || structures
                .all(|it| !it.has(SyntaxForm::CopyConstructor) && (it.is_aggregate() || !is_of_function))
    }

    pub(super) fn uses_of_classes(&self, stmt: &Stmt) -> Checked {
        let is_legal = match stmt {
            Stmt::Object { place, action: Action::Construct(_) } => {
                self.case.type_of(place).is_some_and(|ty| self.are_aggregates(ty))
            }
            Stmt::Omp(construct) => self.takes_complex(construct) && self.takes_classes(construct),
            _ => true,
        };
        let is_complex = || stmt.expressions().iter().any(|expr| expr.scalar.is_complex());
        require(is_legal && (self.has_atom(Form::Complex.into()) || !is_complex()), Restriction::Class)
    }

    fn are_aggregates(&self, ty: &Type) -> bool {
        self.case.structures_in(ty).into_iter().all(|id| self.case[id].is_aggregate())
    }

    /// `std::complex` is no scalar to OpenMP, and a declared reduction would call the library.
    fn takes_complex(&self, construct: &Construct) -> bool {
        let case = self.case;
        let is_complex = |id: VarId| case[id].ty.scalar().is_some_and(|it| it.is_complex());
        let is_single = |id: VarId| is_complex(id) && case[id].ty.is_scalar();
        if construct.outermost() == Leaf::Atomic {
            let stores = |stmt: &Stmt| stmt.as_store().is_some_and(|(_, value)| value.scalar.is_complex());
            return !Stmt::any_in(&construct.body, stores);
        }
        if !case.ids().any(is_complex) {
            return true;
        }
        let needs_scalar = |clause: &&Clause| {
            clause.operator().is_some() || clause.has(Keyword::Conditional) || clause.has(Keyword::Inscan)
        };
        let names_category =
            [Keyword::Scalar, Keyword::Aggregate].iter().any(|&it| construct.says(Kind::Default, it));
        let is_unlisted = construct.outermost() == Leaf::Target
            && construct.implicit(case).into_iter().any(is_single)
            || names_category && construct.unlisted(case).into_iter().any(is_single);
        !is_unlisted
            && !construct.clauses.iter().filter(needs_scalar).flat_map(Clause::listed).any(is_complex)
    }

    fn takes_classes(&self, construct: &Construct) -> bool {
        use Kind::{Depend, Firstprivate, From, Lastprivate, Map, Private, Shared, To};
        construct.clauses.iter().all(|clause| {
            clause.items.iter().all(|item| {
                let (id, ty) = (item.place.variable, &self.case[item.place.variable].ty);
                let starts_right =
                    |op: Reduction| self.are_aggregates(ty) || self.case.starts_as_identity(ty, op);
                // What a declared reduction calls must be declared for the device, and the library is not.
                let calls_library = |op: Reduction| {
                    let is_std_function = matches!(op, Reduction::Min | Reduction::Max)
                        && self.case.building.syntax_forms.contains(&SyntaxForm::StdAlgorithm);
                    let has_pair =
                        self.case.structures_in(ty).iter().any(|&it| self.case[it].has(SyntaxForm::StdPair));
                    clause.has(Keyword::Declared) && (is_std_function || has_pair)
                };
                // A `std::array` has no sections, and is no array to a clause.
                let takes_whole = item.place.is_variable()
                    && item.section.is_empty()
                    && !clause.has(Keyword::Iterator)
                    && matches!(
                        clause.kind.core(),
                        Map | To | From | Depend | Shared | Private | Firstprivate | Lastprivate
                    );
                clause.operator().is_none_or(|op| starts_right(op) && !calls_library(op))
                    && (takes_whole || !self.case.is_std_array(id))
            })
        })
    }
}
