//! Changes the operand of a directive so that one more fact holds of it.

use offuzz_grammar::pattern::Fact;
use offuzz_grammar::{
    Atom, Case, ClauseKind, Expr, Form, Indirection, Language, Role, Scalar, Stmt, Triplet, Type, VarId,
};

use super::Mutator;
use super::values::retype;
use crate::data::{make_dynamic, wrap_whole};

const UNMAPPED: Fact = Fact::Atom(Atom::Form(Form::ImplicitMap));
const STRIDED: Fact = Fact::Atom(Atom::Form(Form::StridedUpdate));
/// The facts that [`Operand::give`] can bring about.
pub(crate) const VARIED_FACTS: [Fact; 7] =
    [Fact::Real, Fact::Allocated, Fact::InRecord, Fact::Offset, STRIDED, Fact::ComputedLength, UNMAPPED];

/// A variable in one clause or, without a clause, one that `atomic` stores to.
pub(crate) struct Operand {
    /// Of its construct's statement.
    number: usize,
    variable: VarId,
    pub clause: Option<ClauseKind>,
    pub facts: Vec<Fact>,
}

impl Operand {
    /// By construct, in source order.
    pub(crate) fn all_in(case: &Case) -> Vec<Operand> {
        let mut operands = Vec::new();
        for (number, construct) in case.constructs() {
            for (variable, facts) in construct.operand_facts(case) {
                let listing = construct.clauses.iter().filter(|clause| clause.lists(variable));
                let stored = facts.contains(&Fact::Stored).then_some(None);
                let clauses = listing.map(|clause| Some(clause.kind)).chain(stored);
                operands.extend(clauses.map(|clause| Operand {
                    number,
                    variable,
                    clause,
                    facts: facts.clone(),
                }));
            }
        }
        operands.retain(|operand| case[operand.variable].role == Role::Data);
        operands
    }

    /// `None` if the fact holds already, or no small change brings it about. The result may be illegal.
    pub(crate) fn give(&self, case: &mut Case, language: Language, fact: Fact) -> Option<()> {
        let variable = self.variable;
        match fact {
            _ if self.facts.contains(&fact) => return None,
            Fact::Real => retype(case, variable, Scalar::F64)?,
            Fact::InRecord => wrap_whole(case, variable)?,
            Fact::Allocated => make_dynamic(case, variable, Indirection::usual_in(language))?,
            UNMAPPED => case.edit_construct(self.number, |construct| {
                construct.unlist(variable, |clause| clause.is(ClauseKind::Map))
            }),
            Fact::Offset => self.change_section(case, |triplet| {
                let count = triplet.count.clone().offset(-1);
                Some(Triplet { first: triplet.first + 1, count, ..triplet.clone() })
            })?,
            STRIDED => self.change_section(case, |triplet| {
                let count = Expr::constant(triplet.count.scalar, (triplet.count.as_constant()? + 1) / 2);
                Some(Triplet { count, stride: 2, ..triplet.clone() })
            })?,
            Fact::ComputedLength => {
                let length = case.declare_another('n', Type::Scalar(Scalar::I32), Role::Data);
                let mut cells = 0;
                self.change_section(case, |triplet| {
                    cells = triplet.count.as_constant()?;
                    Some(Triplet { count: Expr::load(Scalar::I32, length.into()), ..triplet.clone() })
                })?;
                let sizing = Stmt::Assign { place: length.into(), value: Expr::constant(Scalar::I32, cells) };
                case.body.insert(case.start(), sizing);
            }
            _ => return None,
        }
        Some(())
    }

    /// In its outermost dimension.
    fn change_section(
        &self,
        case: &mut Case,
        change: impl FnOnce(&Triplet) -> Option<Triplet>,
    ) -> Option<()> {
        let mut construct = case.statements()[self.number].as_construct()?.clone();
        let clauses = construct.clauses.iter_mut().filter(|clause| Some(clause.kind) == self.clause);
        let item =
            clauses.flat_map(|clause| &mut clause.items).find(|item| item.place.variable == self.variable)?;
        *item = case.spelled_out(item);
        let triplet = item.section.first_mut()?;
        *triplet = change(triplet)?;
        case.edit_construct(self.number, |old| *old = construct);
        Some(())
    }
}

impl Mutator<'_> {
    pub(super) fn vary_operand(&mut self, case: &mut Case) -> Option<()> {
        let operands = Operand::all_in(case);
        let operand = self.dice.any(&Vec::from_iter(&operands))?;
        operand.give(case, self.language, self.dice.pick(&VARIED_FACTS))
    }
}
