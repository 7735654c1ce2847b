//! Mutations of directives, and of how they nest.

use offuzz_grammar::{Case, Clause, ClauseKind, Construct, DIRECTIVES, Leaf, MapType, Model, Role, Stmt};

use super::Mutator;

/// Those of the case's model.
fn directives(case: &Case) -> impl Iterator<Item = &'static [Leaf]> {
    DIRECTIVES.iter().copied().filter(|leaves| leaves[0].model().is_none_or(|model| model == case.model()))
}

impl Mutator<'_> {
    /// Another directive that has a leaf in common with this one, or its kind of block.
    pub(super) fn swap_directive(&mut self, case: &mut Case) -> Option<()> {
        let (number, mut construct) =
            self.any_construct(case, |construct| !construct.outermost().is_standalone())?;
        let kind = |leaves: &[Leaf]| {
            let (outermost, innermost) = (leaves[0].core(), leaves[leaves.len() - 1]);
            (
                outermost == Leaf::Target,
                outermost.moves_data_only(),
                outermost.is_procedure(),
                innermost.takes_loop(),
            )
        };
        let fits = |leaves: &&[Leaf]| kind(leaves) == kind(&construct.leaves) && !leaves[0].is_standalone();
        let leaves = self.dice.any(&Vec::from_iter(directives(case).filter(fits)))?;
        construct.leaves = leaves.to_vec();
        construct.clauses.retain(|clause| {
            clause.kind.goes_on_any(leaves, case.version)
                && clause.directive().is_none_or(|leaf| leaves.contains(&leaf))
        });
        case.edit_construct(number, |other| *other = construct);
        Some(())
    }

    /// Splits a compound directive, or makes one of two.
    pub(super) fn respell(&mut self, case: &mut Case) -> Option<()> {
        let (number, construct) = self.any_construct(case, |_| true)?;
        let respelled = if self.dice.flip() { construct.split(case) } else { construct.merged() }?;
        case.edit_construct(number, |construct| *construct = respelled);
        Some(())
    }

    /// Puts a statement into a new construct: a data region, a task, a loop's directive. Only in OpenMP.
    pub(super) fn wrap(&mut self, case: &mut Case) -> Option<()> {
        (case.model() == Model::OpenMp).then_some(())?;
        let (outer, construct) = self.any_construct(case, |_| true)?;
        let number = outer + self.dice.below(case.statements()[outer].size());
        case.statements()[number].signature().is_none().then_some(())?;
        let is_loop = case.statements()[number].as_loop().is_some();
        let fits = |leaves: &&[Leaf]| {
            let may_stand = match construct.outermost() {
                Leaf::Target if number == outer => leaves.len() == 1 && leaves[0].nests_on_host(None),
                _ => leaves[0] != Leaf::Target,
            };
            may_stand
                && !leaves[0].is_standalone()
                && !leaves[0].is_procedure()
                && (is_loop || !leaves[leaves.len() - 1].takes_loop())
        };
        let leaves = self.dice.any(&Vec::from_iter(directives(case).filter(fits)))?;
        let mut clauses = Vec::new();
        if leaves[0].moves_data_only() {
            let variable =
                self.dice.any(&construct.named()).filter(|&variable| case[variable].role == Role::Data)?;
            clauses.push(Clause::new(ClauseKind::Map).with(MapType::Tofrom).on([variable]));
        }
        case.splice(number, |stmt| vec![Stmt::Omp(Construct::new(leaves, clauses, vec![stmt]))]);
        Some(())
    }
}
