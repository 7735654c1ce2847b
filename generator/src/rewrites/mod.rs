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

use std::cell::LazyCell;
pub(crate) use table::{REWRITES, Rewrite, comes_by_rewrite, common, row};

use offuzz_grammar::{
    Atom, AtomSet, BinaryOp, Case, Clause, ClauseKind as Kind, Construct, Expr, Language, Leaf, Role, Scalar,
    Stmt, VarId,
};
use offuzz_oracle::{Evidence, Expectation, interpret};

use crate::builder::Builder;
use crate::config::{self};
use crate::constraints::Constraints;
use crate::repair::repair;

type Serves<'f> = &'f dyn Fn(&Case, &Expectation, Atom) -> bool;

fn is_usable(case: &Case, expectation: &Expectation, may_drift: bool) -> bool {
    (may_drift || expectation.evidence == Evidence::Construct) && expectation.measures_device(case)
}

impl Builder<'_> {
    /// `serves` says whether a case gives what a wanted atom was asked for.
    pub(crate) fn rewrite(
        &mut self,
        rewrites: &[Rewrite],
        mut expectation: Expectation,
        serves: Serves,
        constraints: &Constraints,
    ) -> Expectation {
        let (wanted, language, drifts) = (self.features.wanted, self.language, self.style.drifts);
        let usable = |case: &Case| interpret(case, language).ok().filter(|new| is_usable(case, new, drifts));
        let is_asked = |rewrite: &Rewrite| wanted.iter().any(|&atom| (rewrite.yields)(atom));
        for group in rewrites.chunk_by(|one, next| !is_asked(one) && !is_asked(next)) {
            // Rewrites that bring nothing wanted share one run of the interpreter, unless that refuses the case.
            if !is_asked(&group[0]) {
                let before = self.case.clone();
                self.apply_if_well_formed(group, constraints);
                if self.case == before {
                    continue;
                }
                if let Some(new) = usable(&self.case) {
                    expectation = new;
                    continue;
                }
                self.case = before;
            }
            for rewrite in group {
                let is_lacking =
                    |atom: &Atom| (rewrite.yields)(*atom) && !serves(&self.case, &expectation, *atom);
                let lacking: Vec<_> = wanted.iter().copied().filter(is_lacking).collect();
                let accepted = self.apply(rewrite, &lacking, constraints, |case, lacking| {
                    usable(case).filter(|new| lacking.iter().all(|&atom| serves(case, new, atom)))
                });
                expectation = accepted.unwrap_or(expectation);
            }
        }
        expectation
    }

    fn apply_if_well_formed(&mut self, rewrites: &[Rewrite], constraints: &Constraints) {
        let language = self.language;
        for rewrite in rewrites {
            self.apply(rewrite, &[], constraints, |case, _| case.check(language).ok());
        }
    }

    /// Applies the rewrites that may yield an atom which is not excluded, without interpreting the case.
    pub(crate) fn rewrite_within_exclusions(&mut self, constraints: &Constraints) {
        let allowed = Vec::from_iter(Atom::all().filter(|atom| !constraints.excluded.contains(atom)));
        let is_useful =
            |it: &&Rewrite| allowed.iter().any(|&atom| (it.yields)(atom)) || !Atom::all().any(it.yields);
        for rewrite in REWRITES.iter().filter(is_useful) {
            self.apply_if_well_formed(std::slice::from_ref(rewrite), constraints);
        }
    }

    /// Rewrites and repairs a case of which nothing is wanted. A well-formed rewrite is seldom refused, so
    /// this interprets only the last. If that is refused at every try, the case stays as it grew.
    pub(crate) fn rewrite_all_at_once(&mut self, constraints: &Constraints) -> Option<Expectation> {
        if !self.features.wanted.is_empty() {
            return None;
        }
        for _ in 0..config::TRIES_AT_ONCE {
            let (grown, language) = (self.case.clone(), self.language);
            self.apply_if_well_formed(REWRITES, constraints);
            match repair(&mut self.case, language) {
                Ok(new) if is_usable(&self.case, &new, self.style.drifts) => return Some(new),
                _ => self.case = grown,
            }
        }
        None
    }

    /// Keeps the first try that `accepts` takes. That gets the atoms which the rewrite was to bring.
    fn apply<T>(
        &mut self,
        rewrite: &Rewrite,
        lacking: &[Atom],
        constraints: &Constraints,
        accepts: impl Fn(&Case, &[Atom]) -> Option<T>,
    ) -> Option<T> {
        (!rewrite.is_for_cxx || self.language == Language::Cxx).then_some(())?;
        let is_favoured = self.features.favours_any(rewrite.yields);
        let variety = if rewrite.is_common { 100 } else { self.style.variety };
        let tries = match lacking {
            [] if is_favoured || self.dice.chance(rewrite.chance * variety / 100) => config::REWRITE_TRIES,
            [] => return None,
            _ => config::WANTED_REWRITE_TRIES,
        };
        let wanted = self.features.wanted;
        let held = if wanted.is_empty() { AtomSet::new() } else { self.case.atoms(self.language) };
        // A name for a clause's leaf waits for the clause, which an earlier rewrite may have to bring.
        let lacking = Vec::from_iter(lacking.iter().map(|&atom| match atom {
            Atom::DirectiveName(kind) if !held.contains(&kind.into()) => kind.into(),
            Atom::Argument(kind) if kind.takes_true() && !held.contains(&kind.into()) => kind.into(),
            _ => atom,
        }));
        (0..tries).find_map(|_| {
            let mut case = self.case.clone();
            (rewrite.rewrite)(self, &mut case)?;
            let atoms = LazyCell::new(|| case.atoms(self.language));
            let mut kept = wanted.iter().filter(|atom| held.contains(atom)).chain(&lacking);
            (kept.all(|atom| atoms.contains(atom)) && constraints.admits_case(&case, self.language))
                .then_some(())?;
            accepts(&case, &lacking).inspect(|_| self.case = case)
        })
    }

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
                    clause.listed().filter(|&v| self.data.contains_key(&v) && suits(construct, clause, v));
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
