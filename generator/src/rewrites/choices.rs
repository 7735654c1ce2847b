//! Metadirectives, variants of procedures, and the other directives that stand with a procedure.

use offuzz_grammar::{
    Atom, Case, Clause, ClauseKind as Kind, Construct, Keyword, Leaf, Passing, Procedure, ProcedureId, Stmt,
    SyntaxForm, Version,
};

use crate::choosing::Choosing;
use crate::config;
use crate::edits::set_first;
use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    fn selector(&mut self, kind: Kind) -> Option<Clause> {
        let options =
            config::SELECTORS.iter().filter(|&&(keyword, _)| self.has(Atom::Keyword(kind, keyword)));
        let keyword =
            self.needs(&Vec::from_iter(options.copied()), |keyword| Atom::Keyword(kind, keyword))?;
        Some(Clause::new(kind).with(keyword))
    }

    pub(super) fn metadirective(&mut self, case: &mut Case) -> Option<()> {
        let when = self.selector(Kind::When)?;
        let when = self.perhaps(when, &[Keyword::Nothing], 60);
        // Most selectors of constructs are written to match.
        let mut when = self.perhaps(when, &[Keyword::Otherwise], 30);
        let suits = |it: &Construct| Kind::When.goes_on_any(&it.leaves, case.version) && !it.has(Kind::When);
        let (number, _) = match when.has(Keyword::Condition) {
            true => self.any_construct(case, suits)?,
            false => self.any_construct(case, |it| {
                suits(it) && it.outermost() != Leaf::Target && !it.outermost().moves_data_only()
            })?,
        };
        let mut setting = None;
        if when.has(Keyword::Condition) {
            let is_dynamic = case.version >= Version::V5_1 && self.dice.flip();
            when = if is_dynamic { when.without(Keyword::Nothing) } else { when };
            (when.argument, setting) = self.condition(case, !when.has(Keyword::Otherwise), is_dynamic);
        }
        case.edit_construct(number, |construct| construct.clauses.push(when));
        set_first(case, setting);
        Some(())
    }

    fn any_procedure(&mut self, case: &Case, suits: impl Fn(Procedure) -> bool) -> Option<ProcedureId> {
        self.dice.any(&Vec::from_iter(case.definitions().filter(|&it| suits(it)).map(Procedure::id)))
    }

    pub(super) fn make_variant(&mut self, case: &mut Case) -> Option<()> {
        let wants_nohost = self.features.favours(Atom::Keyword(Kind::DeviceType, Keyword::Nohost));
        let selector = if wants_nohost {
            Clause::new(Kind::Match).with(Keyword::Nohost)
        } else {
            self.selector(Kind::Match)?
        };
        let id = self.any_procedure(case, |it| it.signature.directives.is_empty() && !it.is_recursive())?;
        let is_for_device_alone =
            selector.has(Keyword::Nohost) && self.uses(Atom::Keyword(Kind::DeviceType, Keyword::Nohost), 50);
        let (number, _) =
            case.constructs().find(|(_, it)| it.signature.as_ref().is_some_and(|it| it.id == id))?;
        let listing = if case.version >= Version::V5_2 { Kind::Enter } else { Kind::DeclareTo };
        case.edit_construct(number, |procedure| {
            if procedure.leaves == [Leaf::Call] || is_for_device_alone && !procedure.is_for_host() {
                procedure.leaves = vec![Leaf::DeclareTarget];
                procedure.clauses = vec![Clause::new(listing)];
                procedure
                    .clauses
                    .extend(is_for_device_alone.then(|| Clause::new(Kind::DeviceType).with(Keyword::Nohost)));
            }
        });
        let signature = case.procedure_mut(id).0;
        signature.syntax_forms.retain(|syntax_form| {
            !matches!(syntax_form, SyntaxForm::Internal | SyntaxForm::Pure | SyntaxForm::Generic)
        });
        signature.directives.push(Construct::new(&[Leaf::DeclareVariant], vec![selector], Vec::new()));
        Some(())
    }

    /// A call on the host. Mostly its procedure becomes a variant too.
    pub(super) fn dispatch(&mut self, case: &mut Case) -> Option<()> {
        let id = self.any_procedure(case, |it| it.construct.is_for_host())?;
        let calls_it = |stmt: &&Stmt| stmt.as_call().is_some_and(|call| call.callee == id.constant());
        let number = case.statements().iter().position(calls_it)?;
        let (mut clauses, mut settings) = (Vec::new(), Vec::new());
        for kind in [Kind::Novariants, Kind::Nocontext] {
            if self.uses(kind, 40) {
                let is_dynamic = self.dice.flip();
                let (argument, setting) = self.condition(case, false, is_dynamic);
                clauses.push(Clause { argument, ..Clause::new(kind) });
                settings.extend(setting);
            }
        }
        case.splice(number, |call| vec![Stmt::Omp(Construct::new(&[Leaf::Dispatch], clauses, vec![call]))]);
        set_first(case, settings);
        let signature = case.procedure_mut(id).0;
        if signature.directives.is_empty() && self.uses(Kind::Match, 80) {
            let selector = Clause::new(Kind::Match).with(self.dice.pick(&[Keyword::Condition, Keyword::Any]));
            signature.directives.push(Construct::new(&[Leaf::DeclareVariant], vec![selector], Vec::new()));
        }
        Some(())
    }

    pub(super) fn declare_simd(&mut self, case: &mut Case) -> Option<()> {
        let id = self.any_procedure(case, |it| it.is_function() && it.signature.selector().is_none())?;
        let mut clauses = Vec::new();
        if self.uses(Kind::Simdlen, 40) {
            clauses.push(Clause::new(Kind::Simdlen).with(self.dice.pick(&[2, 4, 8, 16])));
        }
        let branch = self.needs(&[(Kind::Notinbranch, 2), (Kind::Inbranch, 1)], Atom::Clause)?;
        clauses.extend(self.uses(branch, 50).then(|| Clause::new(branch)));
        let wants_reference = [Keyword::Ref, Keyword::Uval]
            .iter()
            .any(|&it| self.features.favours(Atom::Keyword(Kind::Linear, it)));
        for dummy in case.procedure(id)?.signature.dummies.clone() {
            if case[dummy.variable].ty.scalar().is_some_and(|it| it.is_signed_integer())
                && (wants_reference || self.dice.one_in(3))
            {
                let keywords = if dummy.passing == Passing::Reference {
                    &[Keyword::Ref, Keyword::Uval, Keyword::Val][..]
                } else {
                    &[Keyword::Val]
                };
                clauses.push(self.perhaps(Clause::new(Kind::Linear).on([dummy.variable]), keywords, 70));
            } else if self.uses(Kind::Uniform, 25) {
                clauses.push(Clause::new(Kind::Uniform).on([dummy.variable]));
            }
        }
        case.procedure_mut(id).0.directives.push(Construct::new(&[Leaf::DeclareSimd], clauses, Vec::new()));
        Some(())
    }

    /// `restrict` in C, `bind(c)` in Fortran.
    pub(super) fn qualify(&mut self, case: &mut Case) -> Option<()> {
        let syntax_form = self.syntax_form_among(&[SyntaxForm::Restrict, SyntaxForm::BindC])?;
        let id = self.any_procedure(case, |_| true)?;
        case.procedure_mut(id).0.syntax_forms.insert(syntax_form).then_some(())
    }
}
