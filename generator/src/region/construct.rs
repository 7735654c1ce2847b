//! The constructs that run code: `target`, and those that nest in it.

use offuzz_grammar::{
    Atom, Clause, ClauseKind, Construct, DIRECTIVES, Form, Keyword, Leaf, Part, Sharing, Stmt,
};

use super::loops::Header;
use crate::builder::Builder;
use crate::choosing::Choosing;
use crate::config;
use crate::scope::{Private, State, Team};

pub(super) type Leaves = &'static [Leaf];

/// Whether it is a directive that most offloading programs go without.
fn is_rare(leaves: Leaves) -> bool {
    use Leaf::*;
    leaves.iter().any(|leaf| !matches!(leaf, Target | Teams | Distribute | Parallel | For | Simd))
}

pub(crate) fn standalone(leaf: Leaf) -> Stmt {
    Stmt::Omp(Construct::new(&[leaf], Vec::new(), Vec::new()))
}

impl Builder<'_> {
    /// Whether a construct that begins with this leaf may stand here.
    pub(super) fn may_open(&self, leaf: Leaf) -> bool {
        let (position, version) = (self.scope.position, self.case.version);
        Leaf::exist_at(&[leaf], version, self.language)
            && position.leaf.map_or(leaf == Leaf::Target, |outer| leaf.nests_in(outer, version))
            && (!position.is_concurrent || matches!(leaf, Leaf::Parallel | Leaf::Loop | Leaf::Simd))
            && (!position.in_simd || leaf.nests_in(Leaf::Simd, version))
    }

    /// A directive that may stand here and that `weight` likes.
    fn directive(&mut self, weight: impl Fn(&Self, Leaves) -> u32, is_needed: bool) -> Option<Leaves> {
        let (position, language) = (self.scope.position, self.language);
        let fits = |leaves: Leaves| {
            let is_met_seldom = self.scope.executions() <= config::PARALLEL_REGIONS;
            let may_fork = is_met_seldom
                && (!position.in_sequential_loop || self.features.allows(Form::ParallelInSequentialLoop));
            let must_divide =
                leaves[0].divides_work() || leaves[0] == Leaf::Loop && position.leaf == Some(Leaf::Teams);
            self.may_open(leaves[0])
                && Leaf::exist_at(leaves, self.case.version, language)
                && !leaves.contains(&Leaf::Workdistribute)
                && (!must_divide || self.may_divide())
                && (may_fork || !leaves.contains(&Leaf::Parallel))
                && (is_met_seldom || !leaves.iter().any(|leaf| leaf.makes_tasks()))
                // Nothing in a `loop` may measure where it runs.
                && (self.measured || !leaves.contains(&Leaf::Loop))
        };
        let scaled = |leaves: Leaves| {
            let is_venture = is_rare(leaves) && !self.features.favours(Atom::directive(leaves, language));
            // There are many compounds of `masked` and `master`, and all together should count as one.
            let is_one_of_many =
                is_venture && leaves != [Leaf::Masked] && leaves.iter().any(|leaf| leaf.is_masked());
            weight(self, leaves) * if is_venture { self.style.variety } else { 100 }
                / if is_one_of_many { 4 } else { 1 }
        };
        let mut options: Vec<_> =
            DIRECTIVES.iter().filter(|leaves| fits(leaves)).map(|&leaves| (leaves, scaled(leaves))).collect();
        if !is_needed {
            options.retain(|(leaves, _)| self.features.allows(Atom::directive(leaves, language)));
        }
        self.needs(&options, |leaves| Atom::directive(leaves, language))
    }

    /// Whether every member of the innermost team is sure to arrive here, outside any loop that it divides.
    pub(super) fn may_divide(&self) -> bool {
        let position = self.scope.position;
        matches!(position.leaf, Some(Leaf::Teams | Leaf::Parallel))
            && !position.in_branch
            && !position.in_sequential_loop
    }

    /// A target construct, still without its maps.
    pub(crate) fn target_construct(&mut self) -> Option<Construct> {
        // Those that leave room for inner constructs lead to the most shapes.
        let weight = |_: &Self, leaves: Leaves| match leaves {
            [Leaf::Target] => 4,
            [Leaf::Target, Leaf::Teams | Leaf::Parallel] | [Leaf::Target, Leaf::Teams, Leaf::Distribute] => 2,
            _ => (leaves[0] == Leaf::Target).into(),
        };
        let leaves = self.directive(weight, true)?;
        Some(self.construct(leaves))
    }

    pub(super) fn inner_construct(&mut self, block: &mut Vec<Stmt>) -> bool {
        // What all members of a team do alike can leave little trace, and a nested team often has one thread.
        let weight = |b: &Self, leaves: Leaves| match leaves[0] {
            leaf if leaf.divides_work() => 10,
            Leaf::Loop if b.may_divide() => 10,
            Leaf::Parallel | Leaf::Simd | Leaf::Loop
                if b.scope.teams.last().is_some_and(Team::replicates) =>
            {
                1
            }
            Leaf::Parallel | Leaf::Simd | Leaf::Loop => 5,
            Leaf::Task | Leaf::Taskloop => 3 * u32::from(!b.scope.teams.iter().any(Team::replicates)),
            _ => 0,
        };
        let is_deep = matches!(self.scope.position.leaf, Some(Leaf::For | Leaf::Simd | Leaf::Loop));
        (!is_deep || self.dice.flip()) && self.nest(weight, false, block)
    }

    /// A target that holds teams may hold nothing else.
    pub(super) fn teams_alone(&mut self, block: &mut Vec<Stmt>) -> bool {
        self.dice.flip() && self.nest(|_, leaves| (leaves[0] == Leaf::Teams).into(), false, block)
    }

    pub(super) fn worksharing(&mut self, block: &mut Vec<Stmt>) -> bool {
        self.nest(|_, leaves| (leaves[0].divides_work() || leaves == [Leaf::Loop]).into(), true, block)
    }

    fn nest(
        &mut self,
        weight: impl Fn(&Self, Leaves) -> u32,
        is_needed: bool,
        block: &mut Vec<Stmt>,
    ) -> bool {
        self.steered(block, |b, block| {
            let Some(leaves) = b.directive(&weight, is_needed) else { return false };
            let mut construct = b.construct(leaves);
            b.shared_clause(&mut construct);
            b.dice.shuffle(&mut construct.clauses);
            let is_deferred = construct.is_deferred();
            block.push(Stmt::Omp(construct));
            block.extend(is_deferred.then(|| standalone(Leaf::Taskwait)));
            true
        })
    }

    fn construct(&mut self, leaves: Leaves) -> Construct {
        self.opening(leaves, |b, construct| {
            b.if_clauses(construct, b.measured);
            if leaves[0] == Leaf::Target {
                (b.scope.in_kernel, b.scope.offloaded) = (true, b.is_enabled(construct));
            }
            b.bind_clause(construct);
            b.launch_clauses(construct);
            let mut loops = b.associated_loops(construct);
            if !b.scan_clause(construct, &loops) {
                b.sharing_clauses(construct, &mut loops);
                b.loop_clauses(construct, &loops);
            }
            b.fill_in(construct, loops, Self::region_block);
        })
    }

    /// A construct that `build` gives its clauses and its block. The scope is put back afterwards.
    pub(super) fn opening(
        &mut self,
        leaves: &[Leaf],
        build: impl FnOnce(&mut Self, &mut Construct),
    ) -> Construct {
        let mut construct = Construct::new(leaves, Vec::new(), Vec::new());
        let scope = &self.scope;
        let (position, teams, privates) = (scope.position, scope.teams.len(), scope.privates.len());
        let (temporaries, identities) = (scope.temporaries.len(), scope.identities.clone());
        build(self, &mut construct);

        if ClauseKind::Private.goes_on(construct.innermost(), self.case.version)
            && self.scope.temporaries.len() > temporaries
        {
            construct
                .clauses
                .push(Clause::new(ClauseKind::Private).on(self.scope.temporaries.split_off(temporaries)));
        }
        if construct.makes_tasks() {
            construct.clauses.push(Clause::new(ClauseKind::Default).with(Keyword::Shared));
        }
        self.scope.identities.retain(|identity| identities.contains(identity));
        let ended = self.scope.privates.split_off(privates);
        self.unread.retain(|&variable| ended.iter().all(|private| private.variable != variable));
        let results = construct
            .sharing()
            .filter(|&(sharing, v)| sharing.writes_back() && self.scope.private(v).is_some());
        self.unread.extend(results.map(|(_, variable)| variable));
        self.scope.teams.truncate(teams);
        if construct.is_collective() {
            self.scope.end_worksharing(construct.ends_with_barrier());
        }
        self.scope.position = position;
        construct
    }

    /// Enters the construct's leaves, and gives it the loops around the block that `block` builds.
    pub(super) fn fill_in(
        &mut self,
        construct: &mut Construct,
        loops: Vec<Header>,
        block: impl FnOnce(&mut Self, &Construct) -> Vec<Stmt>,
    ) {
        let parts = construct.parts(&self.case);
        for (index, part) in parts.iter().enumerate() {
            self.enter(part, if index + 1 == parts.len() { &loops } else { &[] });
        }
        construct.body = self.loop_nest(loops, |b| {
            let position = &mut b.scope.position;
            (position.leaf, position.in_branch, position.in_sequential_loop) =
                (Some(construct.innermost()), false, false);
            position.is_concurrent |= construct.is_concurrent();
            position.in_simd |= construct.innermost() == Leaf::Simd;
            block(b, construct)
        });
    }

    fn associated_loops(&mut self, construct: &mut Construct) -> Vec<Header> {
        if !construct.innermost().takes_loop() {
            return Vec::new();
        }
        let mut depth = 1;
        if self.uses(ClauseKind::Collapse, config::COLLAPSE) {
            depth = self.dice.weighted(config::COLLAPSE_DEPTHS).expect("the weights are positive");
            construct.clauses.push(Clause::new(ClauseKind::Collapse).with(depth));
        }
        let mut room = self.room();
        if construct.innermost() == Leaf::Distribute && !self.dice.one_in(4) {
            room = room.min(room.isqrt() + 2);
        }
        let (sure, outer) = (self.scope.needs_probe, self.scope.indices.last().copied());
        if depth == 2 && !sure && self.ventures(Form::NonRectangular, config::NON_RECTANGULAR) {
            let rows = self.header(room.isqrt(), true, None);
            let columns = self.header_to(rows.index);
            self.scope.position.is_slanted = true;
            return vec![rows, columns];
        }
        self.scope.position.is_slanted = false;
        let mut loops = Vec::new();
        for left in (0..depth).rev() {
            let few = self.dice.between(config::FEW_TRIPS).min(if depth > 3 { 3 } else { i64::MAX });
            let header = self.header(if left == 0 { room } else { few.min(room) }, sure, outer);
            room = (room / header.index.span()).max(1);
            loops.push(header);
        }
        self.dice.shuffle(&mut loops);
        loops
    }

    /// Opens the leaf's team and makes its private copies. The innermost leaf gets the `loops`.
    fn enter(&mut self, part: &Part, loops: &[Header]) {
        let alone = match part.leaf {
            Leaf::Teams | Leaf::Parallel => Some(self.is_alone(part)),
            Leaf::Simd | Leaf::Taskloop => Some(false),
            Leaf::Task | Leaf::Taskgroup => Some(true),
            _ => None,
        };
        let is_league = part.leaf == Leaf::Teams;
        self.scope.teams.extend(alone.map(|alone| Team { alone, is_league, ..Team::default() }));
        self.scope.position.team_depth += u32::from(part.leaf == Leaf::Parallel || part.leaf.makes_tasks());
        self.scope.position.level += i64::from(part.leaf == Leaf::Parallel);
        if part.leaf.makes_tasks() {
            self.scope.position.own_privates = self.scope.privates.len();
        }
        let first = self.scope.indices.len();
        if let Some(team) =
            self.scope.teams.last_mut().filter(|_| part.leaf.takes_loop() || part.leaf.divides_work())
        {
            team.dividing = Some(first..first + loops.len());
        }
        for &(sharing, variable) in &part.privates {
            let clause =
                part.clauses.iter().find(|clause| clause.kind == sharing.kind() && clause.lists(variable));
            let says = |keyword| clause.is_some_and(|clause| clause.has(keyword));
            let state = match (sharing, sharing.operator()) {
                _ if loops.iter().any(|header| header.index.variable == variable) => State::Reserved,
                _ if says(Keyword::Conditional) => State::Reserved,
                (Sharing::Linear, _) => State::Linear,
                (Sharing::Firstprivate, _) if !part.privates.contains(&(Sharing::Lastprivate, variable)) => {
                    State::Defined
                }
                (_, Some(op)) => State::Reduction { op, fed: false },
                (_, None) => State::Undefined,
            };
            let item =
                clause.and_then(|clause| clause.items.iter().find(|item| item.place.variable == variable));
            let (home, window) = (self.scope.teams.len(), item.and_then(|item| self.window_of(item)));
            self.scope.privates.push(Private {
                variable,
                home,
                state,
                window,
                takes_tasks: says(Keyword::Task),
            });
            if matches!(state, State::Defined | State::Linear) {
                self.unread.push(variable);
            }
        }
    }
}
