//! How C++ may declare a variable, and what a construct may do with a reference or with `this`.

use super::{Checked, Checker, Restriction, require};
use crate::{
    Atom, BuildOption, Case, ClauseKind as Kind, Construct, Dummy, Form, Indirection, Item, Keyword,
    Language, Leaf, Role, Scalar, Stmt, Storage, Structure, StructureId, Subject, SyntaxForm, Type, VarId,
    Version,
};

impl Case {
    /// Takes the syntax forms from the variables and the structures that an edit has left unfit for them.
    pub fn drop_unfit_syntax_forms(&mut self, language: Language) {
        if self.variables.iter().all(|it| it.syntax_forms.is_empty())
            && self.structures.iter().all(|it| it.syntax_forms.is_empty())
        {
            return;
        }
        let before = self.clone();
        let checker = Checker::new(&before, language);
        for (id, variable) in before.ids().zip(&mut self.variables) {
            variable.syntax_forms.retain(|&syntax_form| checker.may_be_written_so(id, syntax_form));
        }
        for (index, structure) in self.structures.iter_mut().enumerate() {
            if checker.class(StructureId(index)).is_err() {
                structure.syntax_forms.clear();
            }
        }
    }
}

impl Checker<'_> {
    pub(super) fn cxx_declarations(&self) -> Checked {
        let (case, building) = (self.case, &self.case.building);
        let is_of_case = |&syntax_form: &SyntaxForm| {
            syntax_form.subject() == Subject::Case && self.has_syntax_form(syntax_form)
        };
        require(building.syntax_forms.iter().all(is_of_case), Restriction::SyntaxForm)?;
        require(building.options.iter().all(|&it| self.has_atom(Atom::Option(it))), Restriction::Building)?;
        (0..case.structures.len()).try_for_each(|index| self.class(StructureId(index)))?;
        for id in case.ids() {
            let fits = |&syntax_form: &SyntaxForm| {
                self.has_syntax_form(syntax_form) && self.may_be_written_so(id, syntax_form)
            };
            require(case[id].syntax_forms.iter().all(fits), Restriction::SyntaxForm)?;
            // A variable with a copy for each team or device may have no constructor.
            let is_complex =
                case[id].ty.scalar().is_some_and(Scalar::is_complex) && self.language == Language::Cxx;
            let may_be_complex = || self.has_atom(Form::Complex.into()) && !case[id].storage.is_replicated();
            require(!is_complex || may_be_complex(), Restriction::Class)?;
        }
        Ok(())
    }

    fn may_be_written_so(&self, id: VarId, syntax_form: SyntaxForm) -> bool {
        let (case, variable, dummy) = (self.case, &self.case[id], self.case.dummy(id));
        let (ty, storage) = (&variable.ty, variable.storage);
        let is_row =
            ty.dimensions().len() == 1 && ty.picked().indirection().is_none() && !case.holds_procedures(ty);
        let is_alone =
            variable.syntax_forms.iter().all(|&other| other == syntax_form || other == SyntaxForm::RangeFor);
        let is_parameter = dummy.is_some_and(|it| !it.is_captured) && !case.is_this(id);
        match syntax_form {
            SyntaxForm::Deduced => is_parameter && !case.holds_procedures(ty),
            SyntaxForm::TemplateArgument => {
                is_parameter && is_alone && matches!(ty, Type::Scalar(Scalar::I32 | Scalar::I64))
            }
            SyntaxForm::ExplicitThis => case.is_this(id),
            SyntaxForm::StructuredBinding => {
                let is_open = |it: &Structure| {
                    it.inherited == 0 && !it.is_union && it.fields.iter().all(|field| field.bits.is_none())
                };
                is_parameter
                    && dummy.is_some_and(|it| it.passing.keeps_type())
                    && matches!(ty, Type::Structure(structure) if is_open(&case[*structure]))
            }
            SyntaxForm::StdArray => {
                is_row
                    && ty.is_flat()
                    && dummy.is_none()
                    && variable.initial.is_empty()
                    && matches!(storage, Storage::Local | Storage::Declared | Storage::Enter | Storage::To)
            }
            // A vector of `bool` has no array.
            SyntaxForm::StdVector => {
                is_row
                    && ty.indirection() == Some(Indirection::CPointer)
                    && ty.scalar() != Some(Scalar::Bool)
                    && !case.locals().contains(&id)
                    && !self.aliased.contains(&id)
            }
            SyntaxForm::StdSpan => {
                is_row
                    && is_alone
                    && is_parameter
                    && ty.indirection() == Some(Indirection::CPointer)
                    && case.building.options.contains(&BuildOption::Cxx20)
            }
            SyntaxForm::RangeFor => is_row && ty.indirection().is_none() && variable.role == Role::Data,
            SyntaxForm::StaticMember => {
                // It is shared in every construct, and no clause may say so or otherwise (6.0 §7.1.1).
                let gives_attribute = |it: &Construct| {
                    it.shares(id) || has_other_default(it) && it.unlisted(case).contains(&id)
                };
                storage.is_global()
                    && !storage.is_constant()
                    && !variable.has(SyntaxForm::VariableInNamespace)
                    && !case.constructs().any(|(_, construct)| gives_attribute(construct))
            }
            SyntaxForm::VariableInNamespace => storage.is_global(),
            _ if syntax_form.is_of_buffer() => self.may_be_buffered_so(id, syntax_form),
            SyntaxForm::ConstexprVariable => storage == Storage::Constant && case.building.files.is_empty(),
            _ => false,
        }
    }

    /// A reference, a copy of an array and a span each take a whole object of just their type.
    pub(super) fn may_bind(&self, dummy: &Dummy, item: &Item, ty: &Type) -> bool {
        let (case, wanted) = (self.case, &self.case[dummy.variable].ty);
        if case[dummy.variable].has(SyntaxForm::StdSpan) {
            return item.section.is_empty() && ty.dimensions() == wanted.dimensions();
        }
        if !case.is_true_array(dummy.variable) {
            return true;
        }
        let source = item.place.is_variable().then_some(item.place.variable);
        ty == wanted
            && item.section.is_empty()
            && source.is_none_or(|id| case.is_true_array(id))
            && source.is_some_and(|id| case.is_std_array(id)) == case.is_std_array(dummy.variable)
    }

    pub(super) fn uses_of_references(&self, stmt: &Stmt) -> Checked {
        let is_legal = match stmt {
            Stmt::Loop(nest) => !self.case.is_reference(nest.variable),
            Stmt::Omp(construct) => {
                self.lists_references_well(construct) && self.takes_references_well(construct)
            }
            _ => true,
        };
        require(is_legal, Restriction::Reference)
    }

    fn lists_references_well(&self, construct: &Construct) -> bool {
        // 6.0 maps the reference itself too, and that would stay behind when its procedure returns.
        let outlives = self.case.version >= Version::V6_0
            && matches!(construct.outermost(), Leaf::EnterData | Leaf::ExitData);
        construct.clauses.iter().all(|clause| {
            clause.listed().filter(|&id| self.case.is_reference(id)).all(|id| match clause.kind {
                _ if self.case.is_this(id) => !clause.transfers().is_empty(),
                Kind::Linear | Kind::UseDeviceAddr | Kind::HasDeviceAddr => false,
                _ => !outlives && !clause.has(Keyword::Conditional),
            })
        })
    }

    /// It is unclear whether a reference to a scalar counts as one, and `this` is no variable (5.2 §5.8.1).
    fn takes_references_well(&self, construct: &Construct) -> bool {
        let case = self.case;
        if case.procedures.is_empty() {
            return true;
        }
        if has_other_default(construct)
            && construct.unlisted(case).into_iter().any(|id| case.is_reference(id))
        {
            return false;
        }
        if construct.outermost() != Leaf::Target {
            return true;
        }
        let is_clear = |id: VarId| !case[id].ty.is_scalar() && !construct.has(Kind::Defaultmap);
        construct.implicit(case).into_iter().filter(|&id| case.is_reference(id)).all(is_clear)
            && construct
                .named()
                .into_iter()
                .filter(|&id| case.is_this(id))
                .all(|id| self.maps_this_well(construct, id))
    }

    /// A member that no clause lists, or `this` itself, maps the whole object `tofrom`. It is unclear what then becomes of a
    /// member that is listed. Before 5.1 that map also extends whatever is present of the object.
    fn maps_this_well(&self, target: &Construct, this: VarId) -> bool {
        let items = Vec::from_iter(target.items().filter(|item| item.place.variable == this));
        let is_outside = |item: &Item| {
            let mut levels = self.case.levels(&item.place);
            levels.any(|level| {
                level.ty.indirection().is_some() && !(item.is_pointer && level.ends(&item.place))
            })
        };
        let has_mapper = target.clauses.iter().any(|it| it.lists(this) && it.has(Keyword::Mapper))
            || self.case.has_default_mapper(&self.case[this].ty);
        match items.iter().filter(|item| is_outside(item)).count() {
            _ if items.is_empty() => true,
            _ if items.iter().any(|item| item.place.is_variable()) => {
                !has_mapper || self.case.version >= Version::V5_1
            }
            0 => !self.case[this].has(SyntaxForm::ExplicitThis) && !target.has(Kind::Defaultmap),
            outside => {
                outside == items.len() && self.case.version >= Version::V5_1 && !target.has(Kind::Defaultmap)
            }
        }
    }
}

/// Whether its `default` clause is another than `shared`.
fn has_other_default(construct: &Construct) -> bool {
    construct.has(Kind::Default) && !construct.says(Kind::Default, Keyword::Shared)
}
