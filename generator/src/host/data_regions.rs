//! `target data`, and `target enter data` with its `target exit data`.

use offuzz_grammar::{Atom, Clause, ClauseKind, Construct, Form, Leaf, MapType, Stmt, VarId};

use super::copies::{Mapping, bare};
use crate::builder::Builder;
use crate::choosing::Choosing;
use crate::config;
use crate::copies::Side;
use crate::window::Window;

impl Builder<'_> {
    pub(super) fn target_data(&mut self, block: &mut Vec<Stmt>) -> bool {
        let blank = u32::from(self.may_be_blank());
        let map_types =
            [(MapType::Tofrom, 6), (MapType::To, 3), (MapType::From, 2 * blank), (MapType::Alloc, blank)];
        let (mut construct, mappings) = self.entry(Leaf::TargetData, &map_types, block);
        construct.body = self.host_block();
        if self.is_enabled(&construct) {
            self.exit(&mappings, &mut construct.body);
        }
        block.push(Stmt::Omp(construct));
        self.observe_all(&mappings, block);
        for mapping in &mappings {
            if self.dice.chance(config::TEST_OF_ABSENCE_AFTER_REGION) {
                self.test_absence(mapping.variable, &mapping.window, block);
            }
        }
        true
    }

    pub(super) fn enter_and_exit(&mut self, block: &mut Vec<Stmt>) -> bool {
        if self.features.excludes(Atom::directive(&[Leaf::ExitData], self.language)) {
            return false;
        }
        let held_before: Vec<_> =
            self.data.keys().copied().filter(|&v| self.present_window(v).is_some()).collect();
        let map_types = [(MapType::To, 4), (MapType::Alloc, self.may_be_blank().into())];
        let (enter, mut mappings) = self.entry(Leaf::EnterData, &map_types, block);
        let (mut exit, is_enabled) = (bare(Leaf::ExitData), self.is_enabled(&enter));
        if !is_enabled {
            exit.clauses.push(Clause::new(ClauseKind::If).given(self.known_condition(false)));
        } else {
            self.if_clauses(&mut exit, false);
        }
        block.push(Stmt::Omp(enter));
        for mapping in &mut mappings {
            // The next trip of a host loop counts on what was present before it.
            let may_delete = self.scope.indices.is_empty() || !held_before.contains(&mapping.variable);
            let deletes = may_delete && (is_enabled || self.dice.chance(config::IDLE_MODIFIER));
            let options = [(MapType::From, 4), (MapType::Release, 1), (MapType::Delete, deletes.into())];
            mapping.map_type = self.map_type(&options);
        }
        // Only a second reference tells `delete` from `release`.
        let mut second_references = Vec::new();
        for mapping in mappings.iter().filter(|_| is_enabled) {
            if mapping.map_type == MapType::Delete {
                self.recount(Leaf::EnterData, mapping, MapType::Alloc, block);
            } else if self.uses(Atom::MapType(MapType::Release), config::SECOND_REFERENCE) {
                second_references.push(self.recount(Leaf::EnterData, mapping, MapType::Alloc, block));
            }
        }
        block.extend(self.host_block());

        for second in second_references {
            self.recount(Leaf::ExitData, &second, MapType::Release, block);
        }
        for mapping in &mut mappings {
            let matters = is_enabled
                && held_before.contains(&mapping.variable)
                && self.copies(mapping.variable).newer == Some(Side::Device);
            mapping.always = mapping.map_type == MapType::From && self.takes_always(matters);
            mapping.window = self.present_window(mapping.variable).unwrap_or(mapping.window.clone());
            self.add_map(&mut exit, mapping);
        }
        if is_enabled {
            self.exit(&mappings, block);
        }
        block.push(Stmt::Omp(exit));
        self.observe_all(&mappings, block);
        for mapping in mappings.iter().filter(|_| is_enabled) {
            if mapping.map_type == MapType::Delete || self.dice.chance(config::TEST_OF_ABSENCE) {
                self.test_absence(mapping.variable, &mapping.window, block);
            }
        }
        true
    }

    /// A directive that only changes the item's reference count, which `release` must heed and `delete` must not.
    fn recount(&mut self, leaf: Leaf, like: &Mapping, map_type: MapType, block: &mut Vec<Stmt>) -> Mapping {
        let (mapping, mut construct) = (Mapping { map_type, always: false, ..like.clone() }, bare(leaf));
        self.add_map(&mut construct, &mapping);
        if leaf == Leaf::EnterData {
            self.map_in(&mapping, block)
        } else {
            self.map_out(&mapping, block)
        }
        block.push(Stmt::Omp(construct));
        mapping
    }

    fn entry(
        &mut self,
        leaf: Leaf,
        map_types: &[(MapType, u32)],
        before: &mut Vec<Stmt>,
    ) -> (Construct, Vec<Mapping>) {
        let mut construct = bare(leaf);
        self.if_clauses(&mut construct, true);
        let mut mappings: Vec<Mapping> = Vec::new();
        let lengths = if self.style.is_sprawling { config::LONG_LISTS } else { &[1, 2, 3] };
        for _ in 0..self.dice.pick(lengths) {
            let variable = self.variable_to_hold();
            if mappings.iter().all(|mapping| mapping.variable != variable) {
                let mut mapping = self.mapping(variable, map_types);
                // Maps inside the region may not reach beyond this one, though it makes nothing present.
                if leaf == Leaf::TargetData
                    && !self.is_enabled(&construct)
                    && self.present_window(variable).is_none()
                {
                    mapping.window = Window::whole(&self.case[variable].ty);
                }
                self.add_map(&mut construct, &mapping);
                if self.is_enabled(&construct) {
                    self.map_in(&mapping, before);
                }
                self.unread.push(variable);
                mappings.push(mapping);
            }
        }
        self.dice.shuffle(&mut construct.clauses);
        (construct, mappings)
    }

    fn variable_to_hold(&mut self) -> VarId {
        let weigh = |&variable: &VarId| (variable, if self.case[variable].ty.is_scalar() { 1 } else { 3 });
        let options: Vec<_> = self.data.keys().map(weigh).collect();
        let existing =
            self.dice.weighted(&options).filter(|_| options.len() > 2 && self.dice.chance(config::REUSE));
        existing.unwrap_or_else(|| {
            let extents = if self.dice.one_in(6) { Vec::new() } else { self.array_extents() };
            let element = self.element_type();
            self.declare(element, &extents, true)
        })
    }

    fn mapping(&mut self, variable: VarId, map_types: &[(MapType, u32)]) -> Mapping {
        let (ty, present) = (self.case[variable].ty.clone(), self.present_window(variable));
        let map_type = self.map_type(map_types);
        let always = map_type != MapType::Alloc && self.takes_always(false);
        let mut window = present.unwrap_or(Window::whole(&ty));
        if !always && self.uses(Form::MapSection, config::SECTION) {
            window = window.part(&mut self.dice).contiguous(&ty);
        }
        Mapping { variable, window, map_type, always }
    }

    fn exit(&mut self, mappings: &[Mapping], before: &mut Vec<Stmt>) {
        for mapping in mappings {
            let would_be_lost =
                self.copies(mapping.variable).newer == Some(Side::Device) && !mapping.map_type.copies_out();
            if would_be_lost {
                self.refresh_host(mapping.variable, before);
            }
            self.map_out(mapping, before);
        }
    }

    fn observe_all(&mut self, mappings: &[Mapping], block: &mut Vec<Stmt>) {
        for mapping in mappings {
            self.observe(mapping.variable, block);
        }
    }
}
