//! Loop transformations, and array assignments that teams divide.

use offuzz_grammar::{
    Atom, Case, Clause, ClauseKind as Kind, Construct, Leaf, Loop, Role, Spelled, Stmt, SyntaxForm,
};

use crate::choosing::Choosing;
use crate::config;
use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    pub(super) fn transform_loops(&mut self, case: &mut Case) -> Option<()> {
        let leaves = [
            (Leaf::Tile, 4),
            (Leaf::Unroll, 3),
            (Leaf::Interchange, 4),
            (Leaf::Reverse, 3),
            (Leaf::Stripe, 2),
        ];
        let leaf = self.leaf_among(&leaves)?;
        let (fewest, statements) = (if leaf == Leaf::Interchange { 2 } else { 1 }, case.statements());
        let is_deep = |stmt: &Stmt| stmt.as_loop().is_some_and(|nest| nest.nest().count() >= fewest);
        let takes_loops =
            |(number, it): &(usize, &Construct)| it.depth() > 0 && is_deep(statements[number + 1]);
        let associated =
            Vec::from_iter(case.constructs().filter(|(_, it)| !it.body.is_empty()).filter(takes_loops));
        let (number, collapsed) =
            match self.dice.any(&associated).filter(|_| self.dice.chance(config::BELOW_CONSTRUCT)) {
                Some((number, outer)) => (number + 1, outer.depth()),
                None => (self.any_on_device(case, is_deep)?, 1),
            };
        let deepest = statements[number].as_loop()?.nest().count();
        let depth = self.dice.between(collapsed.max(fewest) as i64..=deepest as i64);
        let clause = match leaf {
            Leaf::Tile | Leaf::Stripe => {
                let sizes = Vec::from_iter((0..depth).map(|_| self.dice.pick(config::TILE_SIZES)));
                Some(Clause::new(Kind::Sizes).listing_numbers(sizes))
            }
            Leaf::Interchange if depth > 2 || self.uses(Kind::Permutation, 40) => {
                let mut order = Vec::from_iter(1..=depth);
                self.dice.shuffle(&mut order);
                Some(Clause::new(Kind::Permutation).listing_numbers(order))
            }
            Leaf::Unroll if self.uses(Kind::Full, 25) => Some(Clause::new(Kind::Full)),
            Leaf::Unroll if self.uses(Kind::Partial, 80) => {
                let factor =
                    self.uses(Atom::Number(Kind::Partial), 80).then(|| self.dice.pick(config::TILE_SIZES));
                Some(Clause::new(Kind::Partial).with_any(factor))
            }
            _ => None,
        };
        case.splice(number, |nest| {
            vec![Stmt::Omp(Construct::new(&[leaf], Vec::from_iter(clause), vec![nest]))]
        });
        Some(())
    }

    /// A loop is cut in two, which `fuse` puts together again. One may be shorter.
    pub(super) fn fuse_loops(&mut self, case: &mut Case) -> Option<()> {
        self.has(Atom::directive(&[Leaf::Fuse], self.language)).then_some(())?;
        let number =
            self.any_on_device(case, |stmt| stmt.as_loop().is_some_and(|nest| nest.body.len() > 1))?;
        let mut first = case.statements()[number].as_loop()?.clone();
        let (old, cut) = (first.variable, 1 + self.dice.below(first.body.len() - 1));
        let variable = case.declare_another('i', case[old].ty.clone(), Role::Counter);
        let last = first.last.clone().offset(-first.step * self.dice.between(0..=1));
        let body = first.body.split_off(cut);
        let mut second = Stmt::Loop(Loop { variable, last, body, ..first.clone() });
        second.walk_mut(&mut |stmt| super::replace_variable(stmt, old, variable));
        let fused = Construct::new(&[Leaf::Fuse], Vec::new(), vec![Stmt::Loop(first), second]);
        case.splice(number, |_| vec![Stmt::Omp(fused)]);
        Some(())
    }

    /// A kernel keeps only those of its loops that can be array assignments.
    pub(super) fn distribute_work(&mut self, case: &mut Case) -> Option<()> {
        const LEAVES: &[Leaf] = &[Leaf::Target, Leaf::Teams, Leaf::Workdistribute];
        self.has(Atom::directive(LEAVES, self.language)).then_some(())?;
        let assignments = |kernel: &Construct| {
            let mut found = Vec::new();
            for stmt in &kernel.body {
                stmt.walk(&mut |stmt| {
                    let Some(nest) = stmt.as_loop() else { return };
                    let stores = nest.body.iter().filter(|it| it.as_store().is_some());
                    let loops =
                        stores.map(|store| Stmt::Loop(Loop { body: vec![store.clone()], ..nest.clone() }));
                    let spelled = loops.map(|nest| Spelled::new(SyntaxForm::ArraySyntax, vec![nest]));
                    found.extend(spelled.filter(Spelled::fits_as_array).map(Stmt::Spelled));
                });
            }
            found
        };
        let (number, kernel) =
            self.any_construct(case, |it| it.outermost() == Leaf::Target && !assignments(it).is_empty())?;
        let mut clauses = kernel.clauses.clone();
        clauses.retain(|it| {
            it.kind.goes_on_any(LEAVES, case.version) && it.attribute().is_none() && it.directive().is_none()
        });
        let mut kernel = Construct::new(LEAVES, clauses, assignments(&kernel));
        if self.uses(Atom::directive(&LEAVES[1..], self.language), 30) {
            kernel = Construct::new(&LEAVES[..1], kernel.clauses.clone(), vec![Stmt::Omp(kernel)]);
            kernel.clauses.retain(|it| it.kind.goes_on(Leaf::Target, case.version));
            if let [Stmt::Omp(inner)] = &mut kernel.body[..] {
                *inner = Construct::new(&LEAVES[1..], Vec::new(), std::mem::take(&mut inner.body));
            }
        } else if self.uses(Atom::directive(&LEAVES[2..], self.language), 20) {
            kernel = kernel.split(case)?;
        }
        case.edit_construct(number, |construct| *construct = kernel);
        Some(())
    }
}
