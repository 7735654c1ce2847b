//! `parallel`, `serial` and `kernels`: their data (§2.6.2), and their gangs (§2.5).

use offuzz_grammar::openacc::{AccKind, AccLeaf};
use offuzz_grammar::{Construct, Keyword, Leaf, Part, Role, Sharing, Stmt, VarId};

use super::Region;
use super::data::Listed;
use crate::Rule;
use crate::interpreter::forks::ForkKind;
use crate::interpreter::memory::{Binding, Frame};
use crate::interpreter::{Machine, Ran, require};

impl<'c> Machine<'c> {
    pub(super) fn compute_region(
        &mut self,
        leaf: AccLeaf,
        construct: &'c Construct,
        offloads: bool,
        host: &Frame,
    ) -> Ran {
        let mut most_gangs = i64::MAX;
        for kind in [AccKind::NumWorkers, AccKind::VectorLength, AccKind::NumGangs] {
            let size = construct.acc_clause(kind).and_then(|clause| clause.argument.as_ref());
            most_gangs = self.positive(size, host)?.unwrap_or(i64::MAX);
        }
        let (gangs, scalars) = (self.gang_part(construct), self.implicit_scalars(construct));
        let mut listed = self.listed(construct, host)?;
        listed.extend(self.implicit_items(construct, &scalars, host)?);
        let held = if offloads { self.enter_items(&listed, construct)? } else { self.skip_items(&listed)? };
        let mut frame = host.clone();
        for item in listed.iter().filter(|item| item.is_variable && offloads) {
            let is_copied_from_host = gangs.privates.contains(&(Sharing::Firstprivate, item.variable));
            if !is_copied_from_host {
                frame[item.variable] = self.on_device(item, held.contains(item), host)?;
            }
        }
        for variable in self.case.ids().filter(|&variable| construct.takes_device_address(variable)) {
            let copy = host[variable].object;
            require(offloads && self.memory.is_on_device(copy), Rule::DeviceAddress)?;
            require(!self.look_up(copy.on_host(), Keyword::DefaultDevice)?.is_empty(), Rule::DeviceAddress)?;
        }
        require(offloads || !self.writes_copies(construct, &scalars), Rule::UnclearOnHost)?;

        (self.launch.on_device, self.launch.in_target) = (offloads, true);
        self.openacc.compute = Some((leaf, self.nested_calls));
        let is_alone = construct.has_one_gang() || most_gangs == 1;
        self.memory.forks.open(if is_alone { ForkKind::Alone } else { ForkKind::Team });
        let outer = vec![&frame; self.members(if is_alone { 1 } else { most_gangs })];
        let league = self.each_member(&outer, |machine, outer| {
            let mut own = machine.privatise(&gangs, outer)?;
            for &scalar in &scalars {
                own[scalar] = machine.firstprivate(scalar, outer, true)?;
            }
            Ok(own)
        })?;
        match (construct.is_acc_loop(), construct.has_one_gang()) {
            (true, true) => self.acc_loop(construct, &league[0]),
            (true, false) => self.loop_of_gangs(construct, &league),
            (false, true) => self.block(&construct.body, &league[0]),
            (false, false) => self.in_lockstep(&construct.body, &league),
        }?;
        self.memory.forks.close();
        self.combine(&gangs, &league, &frame)?;
        (self.launch.on_device, self.launch.in_target) = (false, false);
        self.leave_items(&held, construct)
    }

    /// Each gang's copies. It also gets one of each shared variable that a loop reduces, since the original is
    /// updated only at the end.
    pub(super) fn gang_part(&self, compute: &'c Construct) -> Part<'c> {
        let mut clauses = Vec::from_iter(compute.gang_clauses());
        let mut privates = Vec::from_iter(clauses.iter().flat_map(|clause| clause.sharing()));
        for (clause, item) in compute.shared_reductions() {
            let reduction = (clause.attribute().expect("it is a reduction"), item.place.variable);
            if !privates.contains(&reduction) {
                privates.push(reduction);
                clauses.push(clause);
            }
        }
        Part { leaf: Leaf::Teams, clauses, privates, implied_maps: Vec::new() }
    }

    /// Innermost first.
    fn visible_regions(&self) -> impl Iterator<Item = &Region<'c>> {
        self.openacc.regions.iter().rev().take_while(|region| region.nested_calls == self.nested_calls)
    }

    fn visible_item(&self, variable: VarId) -> Option<&Listed> {
        let mut items = self.visible_regions().flat_map(|region| &region.listed);
        items.find(|item| item.variable == variable && item.is_variable)
    }

    /// Those that are firstprivate unasked.
    pub(super) fn implicit_scalars(&self, compute: &Construct) -> Vec<VarId> {
        let is_listed = |id| self.visible_regions().any(|region| region.construct.data_item(id).is_some());
        let mut scalars = compute.implicit(self.case);
        scalars.retain(|&id| {
            compute.copies_scalar_in(self.case, id) && !self.case[id].storage.is_global() && !is_listed(id)
        });
        scalars
    }

    /// What the construct takes in beside its own items and these scalars.
    fn implicit_items(
        &mut self,
        compute: &'c Construct,
        scalars: &[VarId],
        host: &Frame,
    ) -> Ran<Vec<Listed>> {
        let (case, mut items) = (self.case, Vec::new());
        let default = compute.visible_default(self.visible_regions().map(|region| region.construct));
        let mut variables = compute.implicit(case);
        variables.retain(|variable| !scalars.contains(variable));
        let results = compute.parts(case).remove(0).implied_maps;
        let in_parts =
            compute.named().into_iter().filter(|&id| compute.maps(id) && compute.data_item(id).is_none());
        for variable in variables.into_iter().chain(in_parts).chain(results.iter().copied()) {
            require(!host[variable].is_absent(), Rule::Absent)?;
            let is_aggregate = case.category(variable) != Keyword::Scalar;
            let must_be_present = compute.maps(variable)
                || case[variable].storage.is_always_present()
                || default == Some(Keyword::Present) && is_aggregate;
            let kind = if must_be_present { AccKind::Present } else { AccKind::Copy };
            let reduced =
                compute.items().find(|item| results.contains(&variable) && item.place.variable == variable);
            let (named, section) = (self.root(variable, host), reduced.map_or(&[][..], |item| &item.section));
            items.push(match self.visible_item(variable).cloned() {
                Some(visible) if reduced.is_none() => {
                    // The pointer may have been given another target since.
                    let Binding { object, first, end, .. } = self.storage(variable, host)?;
                    let is_same =
                        object == visible.object && first <= visible.cells.start && visible.cells.end <= end;
                    require(is_same, Rule::MappedTwice)?;
                    visible.as_present()
                }
                _ => self.list_object(kind, &variable.into(), named, section, host)?,
            });
        }
        Ok(items)
    }

    /// What the item's variable stands for in the region. With `no_create` that may be nothing that the device can reach.
    fn on_device(&mut self, item: &Listed, is_present: bool, host: &Frame) -> Ran<Binding> {
        let named = self.storage(item.variable, host)?;
        let (object, first) =
            (if is_present { named.object.on_device() } else { named.object }, item.cells.start);
        let (first, end) = if is_present { (first, item.cells.end) } else { (first + 1, first + 1) };
        self.memory.point_like(named, Binding { object, first, end, pointer: None, ..named })
    }

    /// It is unclear whether a region that the host runs has its private copies.
    fn writes_copies(&self, compute: &Construct, scalars: &[VarId]) -> bool {
        let case = self.case;
        let inner = case.reached(&compute.body).into_iter().filter_map(Stmt::as_construct);
        let listed =
            inner.chain([compute]).flat_map(Construct::sharing).filter(|(sharing, _)| !sharing.writes_back());
        let mut copies = listed.map(|(_, variable)| variable).chain(scalars.iter().copied());
        let written = case.written_by(&compute.body);
        copies.any(|variable| case[variable].role != Role::Counter && written.contains(&variable))
    }
}
