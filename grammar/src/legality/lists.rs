//! Restrictions on list items.

use super::{Checked, Checker, Restriction, require};
use crate::openacc::AccKind;
use crate::{
    Clause, ClauseKind as Kind, Construct, Indirection, Item, Keyword, Leaf, Reduction, Role, Sharing, Stmt,
    SyntaxForm, VarId, Version,
};

const PRIVATE_BYTES: usize = 4096;

impl Checker<'_> {
    /// OpenMP promises no stack size, so a crash on a large private array would accuse nobody.
    pub(super) fn fits_a_stack(&self, variable: VarId) -> bool {
        self.case.bytes_in(self.case[variable].ty.target()) <= PRIVATE_BYTES
    }

    pub(super) fn lists(&self, construct: &Construct) -> Checked {
        for clause in &construct.clauses {
            for item in &clause.items {
                self.section(construct, clause, item)?;
                require(self.takes_storage(construct, clause, item), Restriction::Storage)?;
                self.listing(construct, clause, item.place.variable)?;
            }
        }
        let parts = construct.written_parts(self.case);
        let mut copied = parts.iter().flat_map(|part| &part.privates);
        copied.try_for_each(|&(sharing, variable)| self.private_copy(construct, sharing, variable))?;
        self.conflicts(construct)?;
        self.defaults(construct)
    }

    pub(super) fn section(&self, construct: &Construct, clause: &Clause, item: &Item) -> Checked {
        let (dimensions, version) = (self.designated(&item.place)?.dimensions(), self.case.version);
        require(item.section.is_empty() || item.section.len() == dimensions.len(), Restriction::Type)?;
        let is_motion = clause.direction().is_some();
        let takes_section = match clause.kind.core() {
            Kind::Acc(kind) => kind == AccKind::Cached,
            Kind::Map => construct.outermost() != Leaf::Buffer,
            Kind::Reduction => {
                version >= Version::V5_0 && !clause.has(Keyword::Inscan) && !clause.has(Keyword::Task)
            }
            _ => is_motion,
        };
        require(item.section.is_empty() || takes_section, Restriction::Section)?;
        if clause.has(Keyword::Iterator) {
            let iterates = match &item.place.subscripts[..] {
                [] => dimensions.len() == 1,
                // The instances may not be parts of one array (6.0 §7.9.6), so each must have a pointer of its own.
                [first] => {
                    first.as_constant().is_some()
                        && item.exprs().all(|expr| !expr.reads_variable(item.place.variable))
                        && !dimensions.is_empty()
                        && (is_motion
                            || self.designated(&item.place)?.indirection() == Some(Indirection::CPointer))
                }
                _ => false,
            };
            require(clause.items.len() == 1 && iterates && !item.is_pointer, Restriction::Section)?;
        }
        let takes_gaps = is_motion && version.has_strided_updates() && !clause.has(Keyword::Mapper);
        let may_be_empty = is_motion && dimensions.len() == 1 && clause.keywords().next().is_none();
        let mut several_rows = false;
        for (triplet, dimension) in item.section.iter().zip(dimensions) {
            let may_be_whole = triplet.first == dimension.lower
                && triplet.shift.is_none()
                && triplet.count.as_constant().is_none_or(|count| count == dimension.extent);
            let has_gaps = triplet.stride > 1 || (several_rows && !may_be_whole);
            require(triplet.stride > 0 && (takes_gaps || !has_gaps), Restriction::Section)?;

            let count = triplet.count.as_constant().unwrap_or(1);
            let span = (count - 1).max(0) * triplet.stride;
            let fits = match &triplet.shift {
                None => dimension.contains(triplet.first) && dimension.contains(triplet.first + span),
                // A compiler would work out a constant, also in code that never runs.
                Some(shift) => {
                    shift.reads_any(|_| true)
                        && span < dimension.extent
                        && clause.kind != Kind::Reduction
                        && !clause.has(Keyword::Iterator)
                }
            };
            require(count >= i64::from(!may_be_empty) && fits, Restriction::Section)?;
            several_rows |= count > 1;
        }
        Ok(())
    }

    fn listing(&self, construct: &Construct, clause: &Clause, variable: VarId) -> Checked {
        let (ty, version) = (&self.case[variable].ty, self.case.version);
        let is_scalar = self.case.category(variable) == Keyword::Scalar;
        let typed = match clause.kind {
            Kind::Linear => is_scalar && ty.element().is_signed_integer(),
            _ if clause.has(Keyword::Conditional) || clause.has(Keyword::Inscan) => is_scalar,
            _ => true,
        };
        let reduces = |op: Reduction| self.case.sole_scalar(ty).is_some_and(|(_, scalar)| op.takes(scalar));
        require(typed && clause.operator().is_none_or(reduces), Restriction::Type)?;
        let needs_one_name = clause.transfers().is_empty() && clause.kind != Kind::Shared;
        require(!needs_one_name || !self.aliased.contains(&variable), Restriction::Alias)?;
        if let Some(op) = clause.operator() {
            require(op.identifier(self.language).is_some() && op.exists_in(version), Restriction::Clause)?;
        }
        if clause.kind == Kind::Depend {
            // The storage of two dependences must be identical or disjoint.
            let mut others =
                self.case.constructs().filter_map(|(_, other)| other.listing(Kind::Depend, variable));
            require(
                others.all(|other| other.has(Keyword::Iterator) == clause.has(Keyword::Iterator)),
                Restriction::Section,
            )?;
        }
        if clause.has(Keyword::Conditional) || clause.has(Keyword::Inscan) {
            require(!is_reached_indirectly(construct.inner_body(), variable), Restriction::ConflictingLists)?;
        }
        if clause.kind == Kind::InReduction {
            require(self.has_task_reduction(clause, variable), Restriction::ConflictingLists)?;
        }
        if clause.kind == Kind::Allocate {
            self.allocation(construct, clause, variable)?;
        }
        let Some(sharing) = clause.attribute() else { return Ok(()) };
        require(!self.looping.contains(&variable), Restriction::LoopForm)?;
        if construct.loops().any(|nest| nest.variable == variable) {
            let may_be_listed = construct.innermost() != Leaf::Simd || version.lists_simd_variable();
            let as_private = matches!(sharing, Sharing::Private | Sharing::Lastprivate)
                && clause.keywords().next().is_none();
            require(
                may_be_listed && as_private && is_scalar && construct.is_rectangular(),
                Restriction::ConflictingLists,
            )?;
        }
        if construct.outermost() == Leaf::Target && !version.maps_shared_items() {
            require(!sharing.writes_back() && !construct.maps(variable), Restriction::ConflictingLists)?;
        }
        let leaf = construct.outermost();
        if construct.is_collective() && sharing != Sharing::Private && sharing.kind().goes_on(leaf, version) {
            let is_shared = |outer: &Construct| {
                let (binding, names) = (outer.parts(self.case).pop(), self.names_up_to(variable, outer));
                names.is_some_and(|names| {
                    !binding.is_some_and(|part| names.iter().any(|&it| part.privatises(it)))
                })
            };
            require(self.enclosing().next().is_none_or(is_shared), Restriction::PrivateInBindingRegion)?;
        }
        Ok(())
    }

    /// A task may name the item of its team's reduction only to take part in it. Compilers check that in dead code too.
    pub(super) fn reduction_items_in_task(&self, task: &Construct) -> Checked {
        let is_team = |outer: &&Construct| {
            outer.leaves.iter().any(|leaf| matches!(leaf, Leaf::Parallel | Leaf::For | Leaf::Sections))
        };
        let Some(team) = self.enclosing().find(is_team) else { return Ok(()) };
        let is_misused = |(sharing, variable): (Sharing, VarId)| {
            let mut between = self.enclosing().take_while(|outer| !is_team(outer));
            let mut own = task.sharing().filter(|&(_, listed)| listed == variable);
            matches!(sharing, Sharing::Reduction(_))
                && task.named().contains(&variable)
                && !between.any(|outer| outer.shares(variable))
                && !own.any(|(sharing, _)| sharing.operator().is_some() || sharing == Sharing::Private)
        };
        require(!team.sharing().any(is_misused), Restriction::NestedReduction)
    }

    /// Whether the closest construct to list the variable, within this team, gathers what tasks contribute.
    fn has_task_reduction(&self, joining: &Clause, variable: VarId) -> bool {
        let owner = self.constructs.iter().rev().find(|outer| {
            outer.shares(variable)
                || !matches!(
                    outer.leaves[..],
                    [Leaf::Single | Leaf::Masked | Leaf::Master | Leaf::Section | Leaf::Taskgroup]
                )
        });
        owner.into_iter().flat_map(|owner| &owner.clauses).any(|clause| {
            (clause.kind == Kind::TaskReduction || clause.has(Keyword::Task))
                && clause.lists(variable)
                && (clause.operator(), clause.has(Keyword::Declared))
                    == (joining.operator(), joining.has(Keyword::Declared))
        })
    }

    fn allocation(&self, construct: &Construct, clause: &Clause, variable: VarId) -> Checked {
        let version = self.case.version;
        let parts = construct.written_parts(self.case);
        let is_copied =
            parts.iter().any(|part| Kind::Allocate.goes_on(part.leaf, version) && part.privatises(variable));
        let listings =
            construct.clauses.iter().filter(|clause| clause.kind == Kind::Allocate && clause.lists(variable));
        // There a reduction goes to `loop` alone, which takes no `allocate`.
        let is_for_loop = construct.innermost() == Leaf::Loop
            && construct.sharing().any(|(sharing, other)| other == variable && sharing.operator().is_some());
        require(
            is_copied && !is_for_loop && construct.shares(variable) && listings.count() == 1,
            Restriction::ConflictingLists,
        )?;

        let mut around = self
            .constructs
            .iter()
            .copied()
            .chain([construct])
            .skip_while(|construct| construct.outermost() != Leaf::Target);
        let allocator = Kind::Allocate
            .rivals(Keyword::Pool)
            .find(|&keyword| clause.has(keyword))
            .ok_or(Restriction::Clause)?;
        let is_declared =
            around.clone().next().is_some_and(|target| target.says(Kind::UsesAllocators, allocator));
        let is_usable = if allocator == Keyword::Pool {
            // Its handle is a variable of the target region, in no list and no procedure's reach.
            is_declared
                && construct.outermost() != Leaf::Target
                && !around
                    .any(|construct| construct.has(Kind::Default) || construct.outermost().is_procedure())
        } else {
            is_declared || self.case.requires(Kind::DynamicAllocators)
        };
        require(is_usable, Restriction::Allocator)
    }

    /// Whether it is a task group on the host in which only the kernels that join its reduction name the scalar.
    fn gathers_from_kernels(&self, group: &Construct, variable: VarId) -> bool {
        let joins = |stmt: &Stmt| {
            stmt.is(Leaf::Target)
                && stmt
                    .as_construct()
                    .is_some_and(|it| it.listing(Kind::InReduction, variable).is_some() && !it.maps(variable))
        };
        group.leaves == [Leaf::Taskgroup]
            && self.case.category(variable) == Keyword::Scalar
            && group.body.iter().all(joins)
    }

    pub(super) fn private_copy(&self, construct: &Construct, sharing: Sharing, variable: VarId) -> Checked {
        require(self.case[variable].role == Role::Data, Restriction::Role)?;
        require(!self.aliased.contains(&variable), Restriction::Alias)?;
        require(self.fits_a_stack(variable), Restriction::LargePrivate)?;
        // Kernels work on the host's own variables, not on a host thread's copies.
        let is_for_kernels =
            construct.outermost() == Leaf::Target || self.gathers_from_kernels(construct, variable);
        require(self.in_target() || is_for_kernels, Restriction::Clause)?;
        require(self.may_be_copied(construct, sharing, variable), Restriction::Storage)
    }
}

/// Compilers follow such an item only through the construct's own statements, and by its own name.
fn is_reached_indirectly(block: &[Stmt], variable: VarId) -> bool {
    block.iter().any(|stmt| match stmt {
        Stmt::Omp(inner) if !matches!(inner.outermost(), Leaf::Section | Leaf::Scan) => {
            inner.named().contains(&variable)
        }
        Stmt::Call(call) => call.objects().any(|item| item.place.variable == variable),
        Stmt::Spelled(spelled) if spelled.syntax_form == SyntaxForm::Associate => {
            spelled.body.iter().filter_map(Stmt::as_store).any(|(place, _)| place.variable == variable)
        }
        _ => stmt.blocks().iter().any(|inner| is_reached_indirectly(inner, variable)),
    })
}
