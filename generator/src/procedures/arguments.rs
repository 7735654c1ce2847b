//! Chooses what a call passes: whole variables, members, elements or sections.

use offuzz_grammar::{Case, Expr, Form, Item, Language, Place, Role, Scalar, Stmt, Triplet, Type};

use super::subroutines::Side;
use crate::choosing::Choosing;
use crate::config;
use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    pub(super) fn parts_to_pass(
        &mut self,
        case: &Case,
        body: &[Stmt],
        side: Side,
        may_cut: bool,
    ) -> Vec<Item> {
        let mut parts = case.parts_named(body);
        for variable in Vec::from_iter(parts.iter().map(|part| part.variable)) {
            // The clauses of a kernel need the pointers that lead to a member.
            let is_structure = matches!(case[variable].ty.target(), Type::Structure(_));
            let is_first = parts.iter().any(|part| part.variable == variable && !part.is_variable());
            if is_first
                && is_structure
                && (side == Side::Host || self.uses(Form::StructureDummy, config::WHOLE_STRUCTURE))
            {
                parts.retain(|part| part.variable != variable);
                parts.extend((!case[variable].storage.is_global()).then_some(variable.into()));
            }
        }
        // A branch may keep a subscript within its bounds.
        let may_cut =
            may_cut && side == Side::Device && !Stmt::any_in(body, |stmt| matches!(stmt, Stmt::If { .. }));
        let cut = |part: Place| may_cut.then(|| self.cut(case, body, &part)).flatten().unwrap_or(part.into());
        parts.into_iter().map(cut).collect()
    }

    /// The element or the section of an array that is all which the body touches.
    fn cut(&mut self, case: &Case, body: &[Stmt], part: &Place) -> Option<Item> {
        let uses = Vec::from_iter(Stmt::places_in(body).into_iter().filter(|place| place.is_within(part)));
        let is_listed = |stmt: &Stmt| {
            let items = stmt.as_construct().into_iter().flat_map(|construct| construct.items());
            items
                .chain(stmt.as_call().into_iter().flat_map(|call| call.objects()))
                .any(|it| it.place.variable == part.variable)
        };
        let is_element = |place: &&Place| case.type_of(place).is_some_and(Type::is_scalar);
        (uses.iter().all(is_element) && !Stmt::any_in(body, is_listed)).then_some(())?;
        let is_fixed = |subscript: &Expr| {
            let counts =
                |id| Stmt::any_in(body, |stmt| stmt.as_loop().is_some_and(|nest| nest.variable == id));
            matches!(subscript.scalar, Scalar::I32 | Scalar::I64)
                && !subscript.reads_any(|id| case[id].role != Role::Counter || counts(id))
        };
        let first = uses.first()?;
        let common = |nth: usize| {
            first
                .subscripts
                .get(nth)
                .filter(|&it| is_fixed(it) && uses.iter().all(|other| other.subscripts.get(nth) == Some(it)))
        };
        if uses.iter().all(|other| other == first) && first.subscripts.iter().all(is_fixed) {
            return self.dice.chance(config::PASSED_ELEMENT).then(|| (*first).clone().into());
        }
        let dimensions = case.type_of(part)?.dimensions();
        let takes_gaps =
            self.language == Language::Fortran && self.uses(Form::GappedActual, config::PASSED_SECTION);
        let mut section: Vec<Triplet> = Vec::new();
        for (nth, &dimension) in dimensions.iter().enumerate() {
            let is_leading = section.iter().all(Triplet::is_subscript);
            section.push(match common(nth).filter(|_| is_leading || takes_gaps) {
                Some(subscript) => Triplet::subscript(subscript.clone()),
                None => Triplet::whole(dimension),
            });
        }
        let item = Item { section, ..part.clone().into() };
        let is_cut = item.section.iter().any(Triplet::is_subscript) && !item.is_element();
        (is_cut && self.uses(Form::SectionActual, config::PASSED_SECTION)).then_some(item)
    }
}
