//! Calls: where they may stand, and which arguments fit a procedure.

use super::{Checked, Checker, Restriction, require};
use crate::{
    Actual, Call, ClauseKind, Construct, Dummy, Expr, Indirection, Intent, Item, Keyword, Language, Leaf,
    Model, Node, Passing, Place, Procedure, Role, Scalar, Stmt, Storage, Subject, SyntaxForm, Type, VarId,
    Version,
};

impl<'a> Checker<'a> {
    /// Checks the bodies of the procedures that the statement calls, as parts of the regions around it.
    pub(super) fn callees(&mut self, stmt: &'a Stmt) -> Checked {
        for callee in self.case.callees(stmt) {
            self.call_of_variant(callee)?;
            if self.procedure().is_some_and(|caller| std::ptr::eq(caller, callee.construct)) {
                // Each level must be in the same regions as the first.
                require(
                    self.constructs.last().is_some_and(|it| it.signature.is_some()),
                    Restriction::Nesting,
                )?;
                require(self.keeps_sharing(callee, stmt), Restriction::Argument)?;
                continue;
            }
            self.at = Some(callee.stmt);
            let (leaves, version) = (&callee.construct.leaves, self.case.version);
            require(Leaf::exist_at(leaves, version, self.language), Restriction::Directive)?;
            self.clauses(callee.construct)?;
            let looping = std::mem::take(&mut self.looping);
            self.calls.push((callee, stmt.as_call().filter(|_| !callee.is_function())));
            self.constructs.push(callee.construct);
            self.block(callee.body(), Some(callee.stmt))?;
            self.constructs.pop();
            self.calls.pop();
            self.looping = looping;
        }
        Ok(())
    }

    /// The constructs of a recursive procedure are checked for the arguments of its first call only.
    fn keeps_sharing(&self, callee: Procedure, recursion: &Stmt) -> bool {
        let mut pairs = callee
            .signature
            .dummies
            .iter()
            .zip(recursion.as_call().into_iter().flat_map(|call| &call.actuals));
        let is_directive = |stmt: &Stmt| stmt.as_construct().is_some_and(|it| it.signature.is_none());
        pairs.all(|(dummy, actual)| {
            !self.case.shares_storage(dummy) || *actual == Actual::Object(dummy.variable.into())
        }) || !self.case.reaches(callee.body(), is_directive)
    }

    /// Whether a kernel in the procedure may copy back an argument that no clause lists.
    pub(super) fn maps_dummy_unasked(&self, procedure: Procedure) -> bool {
        let is_copied_back =
            |id: VarId| self.case.dummy(id).is_some_and(|dummy| dummy.intent != Some(Intent::In));
        self.case.reaches(procedure.body(), |stmt| {
            let target = stmt.as_construct().filter(|it| it.outermost() == Leaf::Target);
            target.is_some_and(|target| target.implicit(self.case).into_iter().any(is_copied_back))
        })
    }

    /// Those that a call of `callee` may reach. There is at least one.
    fn reachable(&self, callee: &Expr) -> Result<Vec<Procedure<'a>>, Restriction> {
        let candidates = self.case.candidates(callee);
        let is_named = callee.as_procedure().is_some() || matches!(callee.node, Node::Load(_));
        require(callee.scalar == Scalar::Procedure && is_named && !candidates.is_empty(), Restriction::Type)?;
        for candidate in &candidates {
            // Nothing that a procedure names is mapped unasked.
            let globals = self.case.globals_reached(candidate.body());
            let mut linked = globals.into_iter().filter(|&id| self.case[id].storage == Storage::Link);
            require(
                self.target().is_none_or(|target| linked.all(|id| target.maps(id))),
                Restriction::Storage,
            )?;
        }
        Ok(candidates)
    }

    pub(super) fn call(&self, call: &Call) -> Checked {
        for callee in self.reachable(&call.callee)? {
            require(
                !callee.is_function() && callee.signature.dummies.len() == call.actuals.len(),
                Restriction::Argument,
            )?;
            self.call_site(callee)?;
            let written = self.case.written_by(std::slice::from_ref(callee.stmt));
            for (dummy, actual) in callee.signature.dummies.iter().zip(&call.actuals) {
                self.argument(callee, dummy, actual, written.contains(&dummy.variable))?;
            }
            require(self.has_apart_arguments(call, callee, &written), Restriction::Alias)?;
        }
        Ok(())
    }

    fn call_site(&self, callee: Procedure) -> Checked {
        let (leaf, body) = (callee.construct.outermost(), callee.body());
        if self.in_target() && self.case.model() == Model::OpenAcc {
            return self.acc_call_site(callee);
        }
        if self.in_target() {
            let outer = self.outer().expect("a target construct is around it");
            let nests = leaf.nests_in(outer, self.case.version) && self.suits_every_region(leaf);
            return require(nests && leaf != Leaf::HostCall, Restriction::Nesting);
        }
        let needs_its_caller = |stmt: &Stmt| match stmt {
            Stmt::Omp(inner) if leaf != Leaf::HostCall => inner.signature.is_none() || inner.is_for_host(),
            Stmt::Omp(inner) => {
                inner.is_deferred()
                    || inner.has(ClauseKind::Depend)
                    || inner.says(ClauseKind::UsesAllocators, Keyword::Pool)
            }
            _ => matches!(stmt, Stmt::Observe(_)),
        };
        require(
            Leaf::HostCall.nests_on_host(self.outer()) && !self.case.reaches(body, needs_its_caller),
            Restriction::Nesting,
        )
    }

    fn argument(&self, callee: Procedure, dummy: &Dummy, actual: &Actual, is_written: bool) -> Checked {
        let variable = &self.case[dummy.variable];
        match actual {
            Actual::Absent => require(dummy.is_optional, Restriction::Argument),
            Actual::Value(value) => {
                // Fortran would pass the variable itself.
                let is_variable =
                    matches!(&value.node, Node::Load(place) if !self.has_role(place.variable, Role::Counter));
                let is_temporary = dummy.passing == Passing::Reference
                    && self.language == Language::Fortran
                    && !is_written
                    && !is_variable;
                let is_alike = variable.ty == value.scalar.into()
                    && variable.encoding.is_none()
                    && variable.role == Role::Data;
                require(is_alike && (dummy.passing == Passing::Value || is_temporary), Restriction::Argument)
            }
            Actual::Object(item) => {
                let (source, ty) = (&self.case[item.place.variable], self.designated(&item.place)?);
                require(source.role == variable.role, Restriction::Role)?;
                require(!is_written || !self.looping.contains(&item.place.variable), Restriction::LoopForm)?;
                let is_addressable =
                    self.case.leaf(&item.place).field.is_none_or(|field| field.bits.is_none());
                // A map of the dummy argument would not be one of the link.
                let is_linked = source.storage == Storage::Link && callee.construct.is_for_host();
                require(is_addressable && !is_linked && !item.is_pointer, Restriction::Storage)?;
                let is_read_only = |dummy: &Dummy| dummy.intent == Some(Intent::In);
                let loses_intent =
                    self.case.dummy(item.place.variable).is_some_and(is_read_only) && !is_read_only(dummy);
                require(
                    !(loses_intent && self.case.shares_storage(dummy) && self.maps_dummy_unasked(callee)),
                    Restriction::Argument,
                )?;
                self.passed_section(item, ty)?;
                let encoding = self.case.encoding_of(&item.place).filter(|_| ty.structure().is_none());
                let is_alike = ty.picked() == variable.ty.picked() && encoding == variable.encoding;
                require(self.may_bind(dummy, item, ty), Restriction::Reference)?;
                require(is_alike && self.has_fitting_shape(callee, dummy, item, ty), Restriction::Argument)
            }
        }
    }

    fn passed_section(&self, item: &Item, ty: &Type) -> Checked {
        require(item.section.is_empty() || item.section.len() == ty.dimensions().len(), Restriction::Type)?;
        for (triplet, dimension) in item.section.iter().zip(ty.dimensions()) {
            let (scalar, count) = (triplet.count.scalar, triplet.count.as_constant());
            let is_typed = matches!(scalar, Scalar::I32 | Scalar::I64)
                && triplet.shift.iter().all(|it| it.scalar == scalar);
            require(is_typed, Restriction::Type)?;
            let span = (count.unwrap_or(1) - 1) * triplet.stride;
            let fits = match &triplet.shift {
                None => dimension.contains(triplet.first) && dimension.contains(triplet.first + span),
                Some(shift) => shift.reads_any(|_| true) && span < dimension.extent,
            };
            let is_formed = if triplet.is_subscript() {
                count == Some(1)
            } else {
                triplet.stride > 0 && count.is_none_or(|it| it > 0)
            };
            require(fits && is_formed, Restriction::Section)?;
        }
        Ok(())
    }

    fn has_fitting_shape(&self, callee: Procedure, dummy: &Dummy, item: &Item, ty: &Type) -> bool {
        let (case, wanted) = (self.case, &self.case[dummy.variable].ty);
        // Where a descriptor is mapped, it must be a whole variable's.
        if wanted.indirection().is_some_and(|it| it != Indirection::CPointer) {
            return ty == wanted
                && item.section.is_empty()
                && (item.place.is_variable() || !callee.construct.is_for_host());
        }
        let extents: Vec<Option<i64>> = match &item.section[..] {
            [] => ty.dimensions().iter().map(|dimension| Some(dimension.extent)).collect(),
            section => {
                section.iter().filter(|it| !it.is_subscript()).map(|it| it.count.as_constant()).collect()
            }
        };
        let Some((_, rows)) = wanted.dimensions().split_first() else { return ty.dimensions().is_empty() };
        let passing =
            case.dummy(item.place.variable).filter(|_| item.place.is_variable()).map(|dummy| dummy.passing);
        let has_unknown_size =
            passing == Some(Passing::AssumedSize) || case[item.place.variable].storage == Storage::Sized;
        let cells = match item.is_element() {
            true => {
                let picks = item.section.iter().zip(ty.dimensions());
                let skipped = picks.fold(0, |sum, (it, dimension)| {
                    sum * dimension.extent + if it.shift.is_some() { 0 } else { it.first - dimension.lower }
                });
                Some(ty.cells() as i64 - skipped)
            }
            false => extents.iter().copied().product(),
        };
        let has_rank = extents.len() == wanted.dimensions().len();
        let is_contiguous = case.is_simply_contiguous(item);
        match self.language {
            _ if ty.dimensions().is_empty() => false,
            _ if dummy.passing.assumes_shape() => has_rank && !(has_unknown_size && item.section.is_empty()),
            // A compiler may count the elements itself, also in code that never runs.
            _ if dummy.passing == Passing::Reference
                && cells.is_some_and(|cells| cells < wanted.cells() as i64) =>
            {
                false
            }
            Language::C | Language::Cxx => {
                has_rank
                    && is_contiguous
                    && extents[1..].iter().copied().eq(rows.iter().map(|it| Some(it.extent)))
            }
            Language::Fortran => {
                !item.is_element() || is_contiguous && !passing.is_some_and(Passing::assumes_shape)
            }
        }
    }

    /// A procedure may not write by one name what it reaches by another.
    fn has_apart_arguments(
        &self,
        call: &Call,
        callee: Procedure,
        written: &std::collections::BTreeSet<VarId>,
    ) -> bool {
        let pairs = callee
            .signature
            .dummies
            .iter()
            .zip(&call.actuals)
            .skip(callee.signature.has(SyntaxForm::BoundNopass).into());
        let passed = pairs.filter(|(dummy, _)| self.case.shares_storage(dummy));
        let mut names: Vec<(Place, bool)> = passed
            .filter_map(|(dummy, actual)| {
                Some((actual.object()?.place.member(), written.contains(&dummy.variable)))
            })
            .collect();
        names.extend(
            self.case.globals_reached(callee.body()).into_iter().map(|id| (id.into(), written.contains(&id))),
        );
        let may_meet = |left: &Place, right: &Place| {
            left.is_within(right)
                || right.is_within(left)
                || [left, right].iter().all(|it| self.aliased.contains(&it.variable))
        };
        names.iter().enumerate().all(|(nth, (place, is_written))| {
            names[..nth].iter().all(|(other, is_other_written)| {
                !(*is_written || *is_other_written) || !may_meet(place, other)
            })
        })
    }

    pub(super) fn function_call(&self, operands: &[Expr], scalar: Scalar, stmt: &Stmt) -> Checked {
        let (callee, arguments) = operands.split_first().ok_or(Restriction::Type)?;
        for function in self.reachable(callee)? {
            let signature = function.signature;
            let wanted = signature.dummies.iter().flat_map(|dummy| self.case.scalars_of(dummy.variable));
            let fits = wanted.map(|load| load.scalar).eq(arguments.iter().map(|argument| argument.scalar));
            require(
                fits && signature.result.is_some_and(|id| self.case[id].ty == scalar.into()),
                Restriction::Argument,
            )?;
            self.call_in_lanes(function, arguments, stmt)?;
        }
        // A Fortran function holds its `declare target`, and 5.x allows no call to a procedure with a directive there.
        let is_barred = self.language == Language::Fortran
            && self.case.version < Version::V6_0
            && self.enclosing().any(Construct::is_concurrent);
        require(!is_barred, Restriction::SyntaxForm)?;
        // It is unclear in which region a bound or a clause's argument is evaluated.
        require(
            !matches!(stmt, Stmt::Loop(_) | Stmt::Omp(_) | Stmt::Object { .. } | Stmt::Observe(_)),
            Restriction::Nesting,
        )
    }

    /// Whether the functions in an array statement or an atomic one work only on their arguments, element by element.
    pub(super) fn calls_only_on_elements(&self, block: &[Stmt], subject: Option<Subject>) -> bool {
        let is_fit = |function: Procedure| {
            let signature = function.signature;
            let takes_scalars =
                signature.dummies.iter().all(|dummy| self.case[dummy.variable].ty.is_scalar());
            self.case.globals_reached(function.body()).is_empty()
                && (subject != Some(Subject::Array) || signature.has(SyntaxForm::Elemental) && takes_scalars)
        };
        !Stmt::any_in(block, |stmt| !self.case.callees(stmt).into_iter().all(is_fit))
    }

    /// The names that the variable's storage has in the procedures around the statement at hand, up to the one that
    /// holds `outer`. `None` if one of those has storage of its own for it, or may have.
    pub(super) fn names_up_to(&self, variable: VarId, outer: &Construct) -> Option<Vec<VarId>> {
        let inside = self.constructs.iter().rev().take_while(|&&it| !std::ptr::eq(it, outer));
        let depth = inside.filter(|it| it.signature.is_some()).count();
        let mut names = vec![variable];
        for (callee, call) in self.calls.iter().rev().take(depth) {
            let name = names[names.len() - 1];
            if self.case[name].storage.is_global() {
                break;
            }
            let mut pairs = callee.signature.dummies.iter().zip(&(*call)?.actuals);
            let (dummy, actual) = pairs.find(|(dummy, _)| dummy.variable == name)?;
            let item = actual
                .object()
                .filter(|item| self.case.shares_storage(dummy) && self.case.is_simply_contiguous(item))?;
            names.push(item.place.variable);
        }
        Some(names)
    }
}
