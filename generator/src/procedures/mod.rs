//! Procedures are made from a finished case: some statements move into a subroutine, or an expression into a function.
//! Further productions then call them again with other arguments, or through pointers.

mod arguments;
mod calls;
mod declarations;
mod functions;
mod pointers;
mod subroutines;

use offuzz_grammar::{Atom, Clause, ClauseKind as Kind, Construct, Expr, Form, Keyword, Leaf, Scalar};

use crate::choosing::Choosing;
use crate::config;
use crate::rewriter::Rewriter;
pub(crate) use subroutines::{Side, may_leave_caller};

impl Rewriter<'_> {
    /// The directive of a procedure for the device, still without a body.
    fn device_directive(&mut self, is_indirect: bool) -> Option<Construct> {
        let (language, version) = (self.language, self.case.version);
        let is_indirect =
            is_indirect || self.features.favours(Kind::Indirect) && self.has(Form::FunctionPointer);
        let needs_clauses = is_indirect
            || [Kind::Enter, Kind::DeclareTo, Kind::DeviceType, Kind::Indirect]
                .into_iter()
                .any(|kind| self.features.favours(kind));
        let leaves = [
            (Leaf::Call, u32::from(!needs_clauses)),
            (Leaf::DeclareTarget, 3),
            (Leaf::BeginDeclareTarget, 1),
        ];
        let leaves = leaves
            .map(|(leaf, weight)| (leaf, weight * u32::from(self.has(Atom::directive(&[leaf], language)))));
        let leaf = self.needs(&leaves, |leaf| Atom::directive(&[leaf], language))?;

        let mut clauses = Vec::new();
        if Kind::DeviceType.goes_on(leaf, version) && self.uses(Kind::DeviceType, config::DECLARATION_CLAUSE)
        {
            clauses.push(Clause::new(Kind::DeviceType).with(Keyword::Any));
        }
        if Kind::Indirect.goes_on(leaf, version)
            && (is_indirect || self.uses(Kind::Indirect, config::DECLARATION_CLAUSE))
        {
            let is_spelled = self.uses(Atom::Argument(Kind::Indirect), config::DECLARATION_CLAUSE);
            clauses.push(Clause {
                argument: is_spelled.then(|| Expr::constant(Scalar::Bool, 1)),
                ..Clause::new(Kind::Indirect)
            });
        }
        if leaf == Leaf::DeclareTarget && (needs_clauses || !clauses.is_empty() || self.dice.flip()) {
            let lists = [Kind::Enter, Kind::DeclareTo].map(|kind| (kind, kind.goes_on(leaf, version).into()));
            clauses.push(Clause::new(self.needs(&lists, Atom::Clause)?));
        }
        Some(Construct::new(&[leaf], clauses, Vec::new()))
    }
}
