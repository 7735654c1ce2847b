//! Assigns the clauses of a compound directive to its leaves (OpenMP 5.2 §17.2).

use crate::{
    Case, Clause, ClauseKind, Construct, Expr, Keyword, Leaf, Role, Sharing, Storage, VarId, Version,
};

/// One leaf of a construct, with everything that applies to it.
#[derive(Clone, Debug)]
pub struct Part<'a> {
    /// Never `Loop`.
    pub leaf: Leaf,
    pub clauses: Vec<&'a Clause>,
    /// The variables that this leaf makes private in some way. All others are shared or mapped.
    pub privates: Vec<(Sharing, VarId)>,
    /// What the other leaves' clauses map `tofrom` on this one.
    pub implied_maps: Vec<VarId>,
}

impl Construct {
    /// A `loop` may run its iterations on any thread and all at once. So it counts as a `simd`, below a leaf
    /// that divides it among the teams or threads that it binds to.
    pub fn parts(&self, case: &Case) -> Vec<Part<'_>> {
        let mut parts = self.written_parts(case);
        if self.acc_leaf().is_some() {
            return parts;
        }
        if let [tiles @ Part { leaf: Leaf::Tile | Leaf::Stripe, .. }] = &mut parts[..] {
            // Partial tiles may run in several orders, so the iterations must not depend on each other.
            tiles.leaf = Leaf::Simd;
        } else if let Some(mut lanes) = parts.pop_if(|part| part.leaf == Leaf::Loop) {
            let mut divider = lanes.clone();
            divider.leaf = if self.leaves.contains(&Leaf::Teams) { Leaf::Distribute } else { Leaf::For };
            divider.privates.retain(|(sharing, _)| sharing.writes_back() && divider.leaf == Leaf::For);
            let is_divided =
                self.is_collective() || matches!(self.leaves[..], [.., Leaf::Teams | Leaf::Parallel, _]);
            lanes.leaf = Leaf::Simd;
            parts.extend(is_divided.then_some(divider).into_iter().chain([lanes]));
        } else if self.has(ClauseKind::Order) && self.innermost() != Leaf::Simd {
            // One thread's iterations may run at once too.
            let mut lanes = Part { leaf: Leaf::Simd, ..parts[parts.len() - 1].clone() };
            lanes.privates.retain(|&(sharing, _)| sharing != Sharing::Firstprivate);
            parts.push(lanes);
        }
        parts
    }

    /// One for each leaf, as it is written.
    pub(crate) fn written_parts(&self, case: &Case) -> Vec<Part<'_>> {
        match self.acc_leaf() {
            Some(_) => vec![self.acc_part()],
            None => self.leaves.iter().map(|&leaf| self.part(leaf, case)).collect(),
        }
    }

    fn part(&self, leaf: Leaf, case: &Case) -> Part<'_> {
        let applies = |clause: &&Clause| {
            clause.kind.goes_on(leaf, case.version)
                && clause.directive().is_none_or(|named| named == leaf)
                && (clause.kind != ClauseKind::Nowait || leaf == self.outermost())
        };
        let clauses: Vec<_> = self.clauses.iter().filter(applies).collect();
        let mut privates: Vec<_> = clauses.iter().flat_map(|clause| clause.sharing()).collect();
        privates.retain(|&(sharing, variable)| self.privatises(leaf, sharing, variable));
        if let Some(default) = clauses.iter().find(|clause| clause.kind == ClauseKind::Default) {
            let sharing =
                [(Keyword::Private, Sharing::Private), (Keyword::Firstprivate, Sharing::Firstprivate)];
            for (_, sharing) in sharing.into_iter().filter(|&(keyword, _)| default.has(keyword)) {
                let covered = self.unlisted(case).into_iter().filter(|&id| default.covers(case.category(id)));
                privates.extend(covered.map(|variable| (sharing, variable)));
            }
        }
        if matches!(leaf, Leaf::Target | Leaf::Teams)
            && case.variables.iter().any(|it| it.storage.is_replicated())
        {
            let has_copy = |id: &VarId| match case[*id].storage {
                Storage::GroupPrivate => true,
                storage => storage == Storage::DeviceLocal && leaf == Leaf::Target,
            };
            privates.extend(
                self.named().into_iter().filter(has_copy).map(|variable| (Sharing::Private, variable)),
            );
        }
        let mut implied_maps = Vec::new();
        if leaf == Leaf::Target {
            let written = self.sharing().filter(|(sharing, _)| sharing.is_mapped_unasked());
            implied_maps.extend(written.map(|(_, variable)| variable).filter(|&v| !self.maps(v)));
        }
        Part { leaf, clauses, privates, implied_maps }
    }

    /// The variables that it names, and that no data-sharing clause of it lists.
    pub fn unlisted(&self, case: &Case) -> Vec<VarId> {
        let mut named = self.named();
        named.retain(|&variable| case[variable].role != Role::Counter && !self.shares(variable));
        named
    }

    /// Whether `leaf`, which takes the clause, is one that the clause applies to.
    fn privatises(&self, leaf: Leaf, sharing: Sharing, variable: VarId) -> bool {
        let has = |other| self.leaves.contains(&other);
        let has_worksharing =
            leaf == Leaf::Parallel && (has(Leaf::For) || has(Leaf::Sections) || has(Leaf::Taskloop));
        match sharing {
            Sharing::Shared => false,
            // `masked` and `master` take no `private`, which then goes to the leaf around them.
            Sharing::Private => {
                self.leaves.iter().rfind(|&&taker| ClauseKind::Private.goes_on(taker, Version::V6_0))
                    == Some(&leaf)
            }
            Sharing::Firstprivate if leaf == Leaf::Target => {
                !self.maps(variable) && !self.sharing().any(|item| item == (Sharing::Lastprivate, variable))
            }
            Sharing::Firstprivate => !(has_worksharing || leaf == Leaf::Teams && has(Leaf::Distribute)),
            Sharing::Reduction(_) => !(has_worksharing || leaf == Leaf::Parallel && has(Leaf::Loop)),
            Sharing::Lastprivate | Sharing::Linear | Sharing::InReduction(_) | Sharing::TaskReduction(_) => {
                true
            }
        }
    }
}

impl<'a> Part<'a> {
    pub fn clause(&self, kind: ClauseKind) -> Option<&'a Clause> {
        self.clauses.iter().copied().find(|clause| clause.is(kind))
    }

    pub fn argument(&self, kind: ClauseKind) -> Option<&'a Expr> {
        self.clause(kind)?.argument.as_ref()
    }

    pub fn privatises(&self, variable: VarId) -> bool {
        self.privates.iter().any(|&(_, private)| private == variable)
    }
}
