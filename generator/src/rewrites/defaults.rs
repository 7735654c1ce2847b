//! Leaves to `default` and `defaultmap` what the lists said.

use offuzz_grammar::build::map;
use offuzz_grammar::{
    Case, Clause, ClauseKind as Kind, Indirection, Keyword, Language, Leaf, MapType, Role, Version,
};

use crate::choosing::Choosing;
use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    pub(super) fn default_sharing(&mut self, case: &mut Case) -> Option<()> {
        let default = self.worded(Kind::Default, Keyword::Shared)?;
        let default = self.perhaps(default, &Vec::from_iter(Kind::Default.rivals(Keyword::Scalar)), 50);
        let left_out = [(Keyword::Private, Kind::Private), (Keyword::Firstprivate, Kind::Firstprivate)];
        let left_out = left_out.into_iter().find(|&(keyword, _)| default.has(keyword)).map(|(_, kind)| kind);
        let (number, mut construct) = self.any_construct(case, |construct| {
            Kind::Default.goes_on_any(&construct.leaves, case.version)
                && left_out.is_none_or(|kind| construct.has(kind))
        })?;
        let unlisted = construct.unlisted(case);
        if !default.has(Keyword::Shared) && !unlisted.is_empty() {
            construct.clauses.push(Clause::new(Kind::Shared).on(unlisted));
        }
        construct.clauses.retain(|clause| clause.kind != Kind::Default);
        construct.drop_items(|clause, item| {
            Some(clause.kind) == left_out && default.covers(case.category(item.place.variable))
        });
        construct.clauses.push(default);
        case.edit_construct(number, |other| *other = construct);
        Some(())
    }

    pub(super) fn default_map(&mut self, case: &mut Case) -> Option<()> {
        let mut default = self.worded(Kind::Defaultmap, Keyword::Default)?;
        let behaviour = default.keywords().next()?;
        if case.version < Version::V5_0 || !self.dice.one_in(6) {
            default =
                default.with(self.keyword_among(Kind::Defaultmap, Kind::Defaultmap.rivals(Keyword::Scalar))?);
        }
        let (mut number, target) = self.any_construct(case, |construct| {
            construct.outermost() == Leaf::Target && !construct.has(Kind::Defaultmap)
        })?;
        if default.has(Keyword::Allocatable) || default.has(Keyword::Pointer) {
            let is_pointer = self.language == Language::Fortran && default.has(Keyword::Pointer);
            let indirection =
                if is_pointer { Indirection::FortranPointer } else { Indirection::usual_in(self.language) };
            let arrays = target
                .named()
                .into_iter()
                .filter(|&v| !case[v].ty.is_scalar() && case[v].ty.target().is_flat());
            let (array, before) = (self.dice.any(&Vec::from_iter(arrays))?, case.statements().len());
            self.make_dynamic(case, array, indirection)?;
            // Its allocation comes before the kernel, and it is freed after.
            number += (case.statements().len() - before) / 2;
        }
        let mut target = case.statements()[number].as_construct()?.clone();
        let is_covered =
            |variable| default.covers(case.category(variable)) && case[variable].role == Role::Data;

        // What was implicit stays as it was, unless the new default gives it its value too.
        let brings_value =
            matches!(behaviour, Keyword::To | Keyword::Tofrom | Keyword::Firstprivate | Keyword::Default);
        for variable in
            target.implicit(case).into_iter().filter(|&variable| is_covered(variable) && !brings_value)
        {
            target.clauses.push(match case.category(variable) {
                Keyword::Scalar if !target.shares(variable) => Clause::new(Kind::Firstprivate).on([variable]),
                Keyword::Scalar => map(MapType::To, variable),
                _ => map(MapType::Tofrom, variable),
            });
        }
        let said = match behaviour {
            Keyword::To | Keyword::Firstprivate => Some(MapType::To),
            Keyword::From => Some(MapType::From),
            Keyword::Tofrom => Some(MapType::Tofrom),
            Keyword::Alloc | Keyword::Storage => Some(MapType::Alloc),
            _ => None,
        };
        let mapped: Vec<_> = target
            .clauses
            .iter()
            .flat_map(|clause| clause.listed().zip(clause.map_type().into_iter().cycle()))
            .collect();
        let mapped: Vec<_> = mapped
            .into_iter()
            .filter(|&(variable, _)| is_covered(variable) && case[variable].ty.target().is_flat())
            .collect();
        let any = self
            .dice
            .any(&mapped)
            .filter(|_| behaviour == Keyword::Present || said.is_some() && self.dice.flip());
        for (variable, _) in
            mapped.into_iter().filter(|&mapping| Some(mapping.1) == said || Some(mapping) == any)
        {
            target.unlist(variable, |clause| clause.kind == Kind::Map);
        }
        target.clauses.push(default);
        case.edit_construct(number, |construct| *construct = target);
        Some(())
    }
}
