//! What a compute construct makes of its variables (§2.6.2).

use super::{AccKind, AccLeaf};
use crate::{Case, Clause, Construct, Dimension, Item, Keyword, Leaf, Part, Stmt, VarId};

impl Construct {
    /// The routine of §3.2 that the program calls in place of this directive.
    pub fn runtime_routine(&self) -> Option<String> {
        self.has_acc(AccKind::RuntimeCall).then_some(())?;
        let name = match self.clauses.iter().find(|clause| !clause.items.is_empty()) {
            Some(clause) if clause.acc_kind() == Some(AccKind::Device) => "update_device",
            Some(clause) if clause.direction().is_some() => "update_self",
            Some(clause) => clause.kind.name(),
            None if self.has_acc(AccKind::Wait) => "wait",
            None => "wait_all",
        };
        let ending = |kind, ending| if self.has_acc(kind) { ending } else { "" };
        Some(format!(
            "acc_{name}{}{}",
            ending(AccKind::Finalize, "_finalize"),
            ending(AccKind::Async, "_async")
        ))
    }

    /// Any construct of OpenACC, as one leaf of the core with all its clauses.
    pub(crate) fn acc_part(&self) -> Part<'_> {
        let (leaf, privates) = (self.outermost(), Vec::from_iter(self.sharing()));
        let is_copied = |variable: &VarId| leaf == Leaf::Target && !self.maps(*variable);
        let reduced =
            privates.iter().filter(|(sharing, _)| sharing.writes_back()).map(|&(_, variable)| variable);
        let implied_maps = reduced.filter(is_copied).collect();
        Part { leaf, clauses: self.clauses.iter().collect(), privates, implied_maps }
    }

    /// Whether it is sure to run on one gang, or to keep the order of its statements.
    pub fn has_one_gang(&self) -> bool {
        let gangs = self.acc_clause(AccKind::NumGangs).and_then(|clause| clause.argument.as_ref());
        self.acc_leaf() != Some(AccLeaf::Parallel)
            || gangs.is_some_and(|gangs| gangs.as_constant() == Some(1))
    }

    /// The item of a data clause that names the variable itself, or a section of it.
    pub fn data_item(&self, variable: VarId) -> Option<&Item> {
        let lists = self.clauses.iter().filter(|clause| clause.map_type().is_some());
        lists.flat_map(|clause| &clause.items).find(|item| item.place == variable.into())
    }

    /// The `default` that holds for this compute construct. `regions` are around it in its procedure, innermost first.
    pub fn visible_default<'c>(&'c self, regions: impl Iterator<Item = &'c Construct>) -> Option<Keyword> {
        let clause = [self].into_iter().chain(regions).find_map(|it| it.acc_clause(AccKind::Default))?;
        clause.keywords().next()
    }

    /// Whether a scalar that no visible clause lists is firstprivate. If not, it is copied like an array.
    pub fn copies_scalar_in(&self, case: &Case, variable: VarId) -> bool {
        self.acc_leaf() != Some(AccLeaf::Kernels) && case.category(variable) == Keyword::Scalar
    }

    /// The clauses that give each gang of a compute construct a copy. Those of a combined one are mostly its loop's.
    pub fn gang_clauses(&self) -> impl Iterator<Item = &Clause> {
        let is_gangs = |clause: &&Clause| match clause.acc_kind() {
            Some(AccKind::Firstprivate) => true,
            Some(AccKind::Private | AccKind::Reduction) => !self.is_acc_loop(),
            _ => false,
        };
        self.clauses.iter().filter(is_gangs)
    }

    /// The reductions of the loops in a compute construct whose originals all gangs share. Such an original is
    /// updated only by the end of the region (§2.9.11).
    pub fn shared_reductions(&self) -> Vec<(&Clause, &Item)> {
        let mut private = Vec::from_iter(self.gang_clauses().flat_map(Clause::listed));
        private.extend(Stmt::locals_in(&self.body));
        let mut found = Vec::new();
        add_shared_reductions(self, &private, &mut found);
        found
    }
}

impl Item {
    /// Whether its section, if any, takes all of each dimension but the slowest.
    pub fn has_whole_rows(&self, dimensions: &[Dimension]) -> bool {
        self.section.iter().zip(dimensions).skip(1).all(|(triplet, dimension)| {
            (triplet.first, &triplet.shift) == (dimension.lower, &None)
                && triplet.count.as_constant() == Some(dimension.extent)
        })
    }
}

fn add_shared_reductions<'c>(
    construct: &'c Construct,
    private: &[VarId],
    found: &mut Vec<(&'c Clause, &'c Item)>,
) {
    let mut private = private.to_vec();
    for clause in construct.clauses.iter().filter(|it| construct.is_acc_loop() && it.attribute().is_some()) {
        let items = clause.items.iter().filter(|item| !private.contains(&item.place.variable));
        found.extend(items.filter(|_| clause.operator().is_some()).map(|item| (clause, item)));
        private.extend(clause.listed());
    }
    for inner in outermost_constructs(&construct.body) {
        add_shared_reductions(inner, &private, found);
    }
}

fn outermost_constructs(block: &[Stmt]) -> Vec<&Construct> {
    let within = |stmt| match Stmt::as_construct(stmt) {
        Some(construct) => vec![construct],
        None => stmt.blocks().into_iter().flat_map(outermost_constructs).collect(),
    };
    block.iter().flat_map(within).collect()
}
