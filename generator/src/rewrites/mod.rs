//! Productions on the finished tree. Each respells or rearranges some part of it, and is kept if the
//! interpreter still accepts the case. So they combine with everything, and with each other.

mod asynchrony;
mod building;
mod choices;
mod chunks;
mod constants;
mod data_motion;
mod defaults;
mod directives;
mod hints;
mod locals;
mod statements;
mod storage;
mod table;
mod transformations;

pub(crate) use table::{REWRITES, Rewrite, comes_by_rewrite, common, row};

use offuzz_grammar::{
    Atom, BinaryOp, Case, Clause, ClauseKind as Kind, Construct, Expr, Leaf, Role, Scalar, Stmt, VarId,
};

use crate::choosing::Choosing;
use crate::config;
use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    /// One of these directives that the version and the language have.
    fn leaf_among(&mut self, leaves: &[(Leaf, u32)]) -> Option<Leaf> {
        let atom = {
            let language = self.language;
            move |leaf| Atom::directive(&[leaf], language)
        };
        self.needs(&Vec::from_iter(leaves.iter().copied().filter(|&(leaf, _)| self.has(atom(leaf)))), atom)
    }

    /// A condition with this truth value. One that is known only at run time comes with a statement for
    /// [`set_first`](crate::edits::set_first).
    fn condition(&mut self, case: &mut Case, holds: bool, is_dynamic: bool) -> (Option<Expr>, Option<Stmt>) {
        if !is_dynamic {
            return (Some(Expr::constant(Scalar::Bool, holds.into())), None);
        }
        let (variable, value) =
            (case.declare_another('n', Scalar::I32.into(), Role::Data), self.dice.between(10..=20));
        let margin = self.dice.between(1..=9) * if holds { -1 } else { 1 };
        let test = Expr::load(Scalar::I32, variable.into()).with(BinaryOp::Greater, value + margin);
        (Some(test), Some(Stmt::Assign { place: variable.into(), value: Expr::constant(Scalar::I32, value) }))
    }

    /// Some construct that `suits` accepts, with its statement's number.
    pub(crate) fn any_construct(
        &mut self,
        case: &Case,
        suits: impl Fn(&Construct) -> bool,
    ) -> Option<(usize, Construct)> {
        let suitable: Vec<_> = case.constructs().filter(|(_, construct)| suits(construct)).collect();
        self.dice.any(&suitable).map(|(number, construct)| (number, construct.clone()))
    }

    /// Some item of a clause that `suits` accepts, with its construct's number.
    pub(crate) fn any_item(
        &mut self,
        case: &Case,
        suits: impl Fn(&Construct, &Clause, VarId) -> bool,
    ) -> Option<(usize, Kind, VarId)> {
        let mut items = Vec::new();
        for (number, construct) in case.constructs() {
            for clause in &construct.clauses {
                let listed =
                    clause.listed().filter(|&v| self.data.contains(&v) && suits(construct, clause, v));
                items.extend(listed.map(|variable| (number, clause.kind, variable)));
            }
        }
        self.dice.any(&items)
    }

    /// The number of some statement inside a target construct, or in a subroutine for the device. Mostly it is beside a wanted atom.
    pub(crate) fn any_on_device(&mut self, case: &Case, suits: impl Fn(&Stmt) -> bool) -> Option<usize> {
        let statements = case.statements();
        let inside = |holds: &dyn Fn(&Stmt) -> bool| -> Vec<usize> {
            let outer = statements.iter().enumerate().filter(|(_, stmt)| holds(stmt));
            outer
                .flat_map(|(number, stmt)| number + 1..number + stmt.size())
                .filter(|&number| suits(statements[number]))
                .collect()
        };
        let wanted = self.features.wanted;
        let beside = inside(&|stmt| match stmt {
            Stmt::Omp(construct) => {
                construct.clauses.iter().flat_map(Clause::atoms).any(|atom| wanted.contains(&atom))
            }
            Stmt::Spelled(spelled) => wanted.contains(&spelled.syntax_form.into()),
            _ => false,
        });
        let on_device = inside(&|stmt| {
            stmt.is(Leaf::Target)
                || stmt.signature().is_some_and(|it| it.result.is_none()) && !stmt.is(Leaf::HostCall)
        });
        let beside = self
            .dice
            .any(&beside)
            .filter(|number| on_device.contains(number) && self.dice.chance(config::BESIDE_WANTED));
        beside.or_else(|| self.dice.any(&on_device))
    }
}

/// In the places that the statement names itself.
fn replace_variable(stmt: &mut Stmt, old: VarId, new: VarId) {
    stmt.rewrite_places(&mut |place| {
        place.variable = if place.variable == old { new } else { place.variable }
    });
}
