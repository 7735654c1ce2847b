//! A target construct in host code: its maps, drawn from what its block turned out to use.

use offuzz_grammar::{Construct, Expr, Form, MapType, Scalar, Stmt, VarId};

use super::copies::Mapping;
use crate::builder::Builder;
use crate::choosing::Choosing;
use crate::config;
use crate::copies::Side;
use crate::scope::Usage;
use crate::window::Window;

impl Builder<'_> {
    pub(super) fn kernel(&mut self, block: &mut Vec<Stmt>) -> bool {
        let probes = !self.measured || self.dice.chance(config::PROBE);
        self.scope.restart(
            self.dice.between(config::STATEMENTS_IN_KERNEL) * (1 + i64::from(self.style.is_sprawling)),
        );
        self.scope.needs_probe = probes;
        let Some(mut target) = self.target_construct() else { return false };
        let has_probe = probes && !std::mem::take(&mut self.scope.needs_probe);
        self.kernels_left -= 1;
        self.measured |= has_probe && self.scope.offloaded;

        let usage = std::mem::take(&mut self.scope.usage);
        for (&variable, usage) in &usage {
            self.datum(variable).unobserved |= usage.written;
            self.pass_to_kernel(&mut target, variable, usage, block);
        }
        if has_probe {
            let (variable, window) = (self.host_flag, Window(Vec::new()));
            let map_type = self.map_type(&[(MapType::Tofrom, 2), (MapType::From, 1)]);
            self.add_map(&mut target, &Mapping { variable, window, map_type, always: false });
            block.push(Stmt::Assign { place: variable.into(), value: Expr::constant(Scalar::I32, -1) });
        }
        self.shared_clause(&mut target);
        self.dice.shuffle(&mut target.clauses);
        block.push(Stmt::Omp(target));

        block.extend(has_probe.then_some(Stmt::Observe(self.host_flag.into())));
        for (variable, usage) in usage {
            let datum = &self.data[&variable];
            if datum.unobserved && (datum.copies.newer != Some(Side::Device) || self.dice.one_in(3)) {
                self.observe(variable, block);
            }
            if usage.written && self.dice.chance(config::TEST_OF_ABSENCE_AFTER_REGION) {
                self.test_absence(variable, &Window::whole(&self.case[variable].ty), block);
            }
        }
        true
    }

    fn pass_to_kernel(
        &mut self,
        target: &mut Construct,
        variable: VarId,
        usage: &Usage,
        before: &mut Vec<Stmt>,
    ) {
        let (ty, version) = (self.case[variable].ty.clone(), self.case.version);
        let listed = target.sharing().find(|&(_, listed)| listed == variable).map(|(sharing, _)| sharing);
        let writes_back =
            target.sharing().any(|(sharing, listed)| listed == variable && sharing.writes_back());
        let by_value = ty.is_scalar() && !writes_back;
        let whole = Window::whole(&ty);
        // Even under a false condition, no map may reach beyond the part that is present.
        let present = self.present_window(variable).filter(|part| self.scope.offloaded || *part != whole);

        let is_implicit = if listed.is_some() && !writes_back {
            true
        } else if by_value {
            // A write to it is then lost, which is worth checking now and then.
            let is_drawn =
                if usage.written || present.is_some() { self.dice.one_in(8) } else { !self.dice.one_in(3) };
            is_drawn && !usage.is_updated_by_teams
        } else {
            present.as_ref().is_none_or(|present| *present == whole || version.maps_present_part())
                && self.uses(Form::ImplicitMap, config::IMPLICIT_MAP)
        };
        if is_implicit && (by_value || target.parts(&self.case)[0].privatises(variable)) {
            return self.use_on_host(variable, false, before);
        }
        let mapping = match present {
            _ if is_implicit => Mapping {
                variable,
                window: present.unwrap_or(whole),
                map_type: MapType::Tofrom,
                always: false,
            },
            Some(window) => self.map_present(variable, window, usage),
            None => self.map_absent(variable, usage, !writes_back || version.may_lose_results()),
        };

        if !is_implicit {
            self.add_map(target, &mapping);
        }
        if !self.scope.offloaded {
            return self.use_on_host(variable, usage.written, before);
        }

        if mapping.always && !usage.written && self.present_window(variable).is_some() {
            self.change_on_host(variable, &mapping.window, before);
        }
        let overwrites = self.present_window(variable).is_none_or(|window| usage.overwrites(&window));
        if !(overwrites || mapping.always && mapping.map_type.copies_in()) {
            self.refresh_device(variable, before);
        }
        self.map_in(&mapping, before);
        self.note_device_defined(variable);
        if usage.written {
            self.copies(variable).newer = Some(Side::Device);
        }
        self.map_out(&mapping, &mut Vec::new());
    }

    fn map_absent(&mut self, variable: VarId, usage: &Usage, may_lose: bool) -> Mapping {
        let ty = &self.case[variable].ty;
        let (whole, touched) = (Window::whole(ty), usage.hull.clone().contiguous(ty));
        let percent = if usage.overwrites(&touched) { 2 * config::SECTION } else { config::SECTION };
        let window = if self.uses(Form::MapSection, percent) { touched } else { whole };
        let (defines, may_lose) =
            (u32::from(usage.overwrites(&window)), u32::from(self.style.drifts && may_lose));
        let map_type = self.map_type(&[
            (MapType::Tofrom, 6),
            (MapType::To, if usage.written { may_lose } else { 12 }),
            (MapType::From, 18 * defines),
            (MapType::Alloc, defines * may_lose),
        ]);
        Mapping { variable, window, map_type, always: self.takes_always(false) }
    }

    fn map_present(&mut self, variable: VarId, present: Window, usage: &Usage) -> Mapping {
        if self.takes_always(self.scope.offloaded) {
            let one_way = if usage.written { MapType::From } else { MapType::To };
            let map_type = self.map_type(&[(MapType::Tofrom, 1), (one_way, 2)]);
            return Mapping { variable, window: present, map_type, always: true };
        }
        let touched = usage.hull.clone().contiguous(&self.case[variable].ty);
        let window = if self.uses(Form::MapSection, config::SECTION) { touched } else { present };
        let map_type =
            self.map_type(&[MapType::Tofrom, MapType::To, MapType::From, MapType::Alloc].map(|t| (t, 1)));
        Mapping { variable, window, map_type, always: false }
    }
}
