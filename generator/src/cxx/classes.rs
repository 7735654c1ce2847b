//! Classes whose constructors give values, and the other ways to define a structure.

use offuzz_grammar::{
    Case, Clause, ClauseKind, Expr, Field, Form, Leaf, Place, Role, Scalar, Stmt, Storage, Structure,
    SyntaxForm,
};

use crate::choosing::Choosing;
use crate::config;
use crate::data::wrap_elements;
use crate::edits::set_first;
use crate::rewriter::Rewriter;

pub(crate) const CLASSES: &[SyntaxForm] = &[
    SyntaxForm::UserConstructor,
    SyntaxForm::CopyConstructor,
    SyntaxForm::Destructor,
    SyntaxForm::ClassTemplate,
    SyntaxForm::StdPair,
];

impl Rewriter<'_> {
    /// A stored value also depends on a new object: a global, a private copy, or a copy of the host's.
    pub(crate) fn read_object(&mut self, case: &mut Case) -> Option<()> {
        let is_data = |stmt: &Stmt| matches!(stmt, Stmt::Assign { place, .. } if case[place.variable].role == Role::Data);
        let number = self.any_on_device(case, is_data)?;
        let scalar = self.dice.pick(&[Scalar::I16, Scalar::I32, Scalar::I64]);
        let member = Field { initial: Some(self.dice.between(2..=9)), ..Field::of(scalar) };
        let padding = self.dice.flip().then(|| Field::padding(self.dice.pick(Scalar::PLAIN)));
        let field = usize::from(padding.is_some());
        let ty = case.define(Structure::of(Vec::from_iter(padding.into_iter().chain([member]))));
        let object = case.declare_another('o', ty, Role::Data);
        let place = Place { fields: vec![field], ..object.into() };
        case.edit(number, |stmt| {
            if let Stmt::Assign { value, .. } = stmt {
                *value = self.combined(value.clone(), Expr::load(scalar, place.clone()));
            }
        });
        if self.uses(Form::GlobalObject, config::CXX_DETAIL) {
            case.variables[object.0].storage = Storage::Declared;
            return Some(());
        }
        let (statements, kind) =
            (case.statements(), self.dice.pick(&[ClauseKind::Private, ClauseKind::Firstprivate]));
        let takes_it = |&outer: &usize| {
            let leaves = statements[outer].as_construct().map_or(&[][..], |construct| &construct.leaves);
            number < outer + statements[outer].size()
                && leaves != [Leaf::TargetData]
                && kind.goes_on_any(leaves, case.version)
        };
        let around = self.dice.any(&Vec::from_iter((0..number).filter(takes_it)))?;
        case.edit_construct(around, |construct| construct.clauses.push(Clause::new(kind).on([object])));
        // So a private copy that is not constructed, or a first one that is not copied, shows.
        set_first(case, [Stmt::Assign { place, value: Expr::constant(scalar, 1) }]);
        Some(())
    }

    /// A reduction goes over a class, whose constructor gives the private copies their first value.
    pub(crate) fn reduce_into_class(&mut self, case: &mut Case) -> Option<()> {
        let (number, kind, variable) =
            self.any_item(case, |_, clause, id| clause.operator().is_some() && case[id].is_plain())?;
        let op = case.statements()[number].as_construct()?.listing(kind, variable)?.operator()?;
        self.declare_reduction(case, variable)?;
        if case[variable].is_plain() {
            wrap_elements(case, variable, 1);
        }
        let (fields, scalar) = case.sole_scalar(&case[variable].ty)?;
        let innermost = *case.structures_in(&case[variable].ty).last()?;
        if scalar.is_ordered() && self.uses(Form::MemberInitialiser, config::CAPTURED) {
            case[innermost].fields[*fields.last()?].initial = Some(op.identity(scalar));
        }
        case[innermost].syntax_forms.extend(
            self.uses(SyntaxForm::CompoundAssignment, config::CAPTURED)
                .then_some(SyntaxForm::CompoundAssignment),
        );
        Some(())
    }

    pub(crate) fn declare_class(&mut self, case: &mut Case) -> Option<()> {
        let (syntax_form, structures) = (self.cxx_syntax_form(CLASSES)?, case.used_structures());
        let adds_destructor = syntax_form == SyntaxForm::CopyConstructor
            && self.uses(SyntaxForm::Destructor, config::CXX_DETAIL);
        let second = Field::padding(self.dice.pick(Scalar::PLAIN));
        self.try_on(case, structures, |case, id| {
            if syntax_form == SyntaxForm::StdPair && case[id].fields.len() == 1 {
                case[id].fields.push(second.clone());
            }
            case[id]
                .syntax_forms
                .extend([syntax_form].into_iter().chain(adds_destructor.then_some(SyntaxForm::Destructor)))
        })
    }
}
