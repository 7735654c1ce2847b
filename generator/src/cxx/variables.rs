//! C++'s other ways to declare a variable, to loop over one, and to write a whole case.

use offuzz_grammar::{BinaryOp, Case, Node, Role, Stmt, Storage, SyntaxForm, UnaryOp, VarId};

use crate::rewriter::Rewriter;

pub(crate) const CONTAINERS: &[SyntaxForm] = &[SyntaxForm::StdArray, SyntaxForm::StdVector];
pub(crate) const GLOBALS: &[SyntaxForm] =
    &[SyntaxForm::StaticMember, SyntaxForm::VariableInNamespace, SyntaxForm::ConstexprVariable];

impl Rewriter<'_> {
    pub(crate) fn use_container(&mut self, case: &mut Case) -> Option<()> {
        let syntax_form = self.cxx_syntax_form(CONTAINERS)?;
        self.declare_so(case, syntax_form, |case, id| {
            let ty = &case[id].ty;
            is_row(case, id)
                && case.dummy(id).is_none()
                && ty.indirection().is_some() == (syntax_form == SyntaxForm::StdVector)
        })
    }

    /// Mostly the loop is in a kernel.
    pub(crate) fn loop_over_range(&mut self, case: &mut Case) -> Option<()> {
        let (syntax_form, mut all) = (self.cxx_syntax_form(&[SyntaxForm::RangeFor])?, case.clone());
        for id in case.ids().filter(|&id| is_row(case, id)) {
            all.variables[id.0].syntax_forms.insert(syntax_form);
        }
        let ranged = |stmt: &Stmt| all.ranged_array(stmt.as_loop()?);
        let anywhere = Vec::from_iter(all.statements().into_iter().filter_map(ranged));
        let in_kernel = self
            .any_on_device(&all, |stmt| ranged(stmt).is_some())
            .and_then(|it| ranged(all.statements()[it]));
        let array = in_kernel.or_else(|| self.dice.any(&anywhere).filter(|_| self.dice.one_in(4)))?;
        case.variables[array.0].syntax_forms.insert(syntax_form);
        Some(())
    }

    pub(crate) fn qualify_global(&mut self, case: &mut Case) -> Option<()> {
        let suits = |case: &Case, id: VarId, syntax_form| match syntax_form {
            SyntaxForm::ConstexprVariable => case[id].storage == Storage::Constant,
            SyntaxForm::StaticMember => case[id].storage.is_global() && !case[id].storage.is_constant(),
            _ => case[id].storage.is_global(),
        };
        let possible =
            GLOBALS.iter().copied().filter(|&syntax_form| case.ids().any(|id| suits(case, id, syntax_form)));
        let syntax_form = self.cxx_syntax_form(&Vec::from_iter(possible))?;
        self.declare_so(case, syntax_form, |case, id| suits(case, id, syntax_form))
    }

    pub(crate) fn write_throughout(&mut self, case: &mut Case) -> Option<()> {
        let mut expressions = case.statements().into_iter().flat_map(Stmt::expressions);
        let has_macro = expressions.any(|it| {
            matches!(it.node, Node::Binary(BinaryOp::Min | BinaryOp::Max, _) | Node::Unary(UnaryOp::Abs, _))
        });
        let syntax_forms =
            [SyntaxForm::Attributes].into_iter().chain(has_macro.then_some(SyntaxForm::StdAlgorithm));
        case.building.syntax_forms.insert(self.cxx_syntax_form(&Vec::from_iter(syntax_forms))?);
        Some(())
    }

    fn declare_so(
        &mut self,
        case: &mut Case,
        syntax_form: SyntaxForm,
        suits: impl Fn(&Case, VarId) -> bool,
    ) -> Option<()> {
        let candidates = Vec::from_iter(case.used().into_iter().filter(|&id| suits(case, id)));
        self.try_on(case, candidates, |case, id| _ = case.variables[id.0].syntax_forms.insert(syntax_form))
    }
}

fn is_row(case: &Case, id: VarId) -> bool {
    case[id].role == Role::Data && case[id].ty.dimensions().len() == 1
}
