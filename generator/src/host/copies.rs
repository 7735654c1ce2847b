//! The statements that align a variable's host and device copies.

use offuzz_grammar::{
    Atom, Clause, ClauseKind, Construct, Direction, Form, Item, Keyword, Leaf, MapType, Stmt, Triplet, VarId,
};

use crate::builder::Builder;
use crate::choosing::Choosing;
use crate::config;
use crate::copies::{Copies, Present, Side};
use crate::values::Run;
use crate::window::Window;

const ALWAYS: Atom = Atom::Keyword(ClauseKind::Map, Keyword::Always);

/// One list item of a map clause. With `always`, it covers all that is present.
#[derive(Clone)]
pub(super) struct Mapping {
    pub variable: VarId,
    pub window: Window,
    pub map_type: MapType,
    pub always: bool,
}

pub(super) fn runs(window: &Window) -> Vec<Run> {
    window.0.iter().map(Run::from).collect()
}

pub(super) fn bare(leaf: Leaf) -> Construct {
    Construct::new(&[leaf], Vec::new(), Vec::new())
}

impl Builder<'_> {
    pub(super) fn copies(&mut self, variable: VarId) -> &mut Copies {
        &mut self.datum(variable).copies
    }

    pub(super) fn present_window(&self, variable: VarId) -> Option<Window> {
        self.data[&variable].copies.present.as_ref().map(|present| present.window.clone())
    }

    pub(super) fn is_blank(&self, variable: VarId) -> bool {
        self.data[&variable].copies.present.as_ref().is_some_and(|present| present.is_blank)
    }

    fn is_behind(&mut self, variable: VarId, newer: Side) -> bool {
        self.copies(variable).newer == Some(newer)
            && (!self.style.drifts || self.dice.chance(config::REFRESH_WHILE_DRIFTING))
    }

    pub(super) fn may_update(&self, direction: Direction) -> bool {
        let atoms = [Atom::directive(&[Leaf::Update], self.language), Atom::Clause(direction.kind())];
        !atoms.into_iter().any(|atom| self.features.excludes(atom))
    }

    /// Whether the device's copy may start undefined, to be filled later.
    pub(super) fn may_be_blank(&self) -> bool {
        self.may_update(Direction::To)
    }

    pub(super) fn refresh_device(&mut self, variable: VarId, block: &mut Vec<Stmt>) {
        if (self.is_blank(variable) || self.is_behind(variable, Side::Host)) && self.may_update(Direction::To)
        {
            self.update_whole(variable, Direction::To, block);
        }
    }

    /// If the newer copy is gone, the host's gets new values.
    pub(super) fn refresh_host(&mut self, variable: VarId, block: &mut Vec<Stmt>) {
        if !self.is_behind(variable, Side::Device) {
            return;
        }
        if self.copies(variable).present.is_none() {
            block.push(self.fill(variable, &runs(&Window::whole(&self.case[variable].ty))));
            self.copies(variable).newer = None;
        } else if self.may_update(Direction::From) {
            self.update_whole(variable, Direction::From, block);
        }
    }

    pub(super) fn update_whole(&mut self, variable: VarId, direction: Direction, block: &mut Vec<Stmt>) {
        let Some(window) = self.present_window(variable) else { return };
        let item = self.item(variable, &runs(&window));
        if let Some(Stmt::Omp(previous)) = block.last_mut()
            && !previous.maps(variable)
            && let [only] = &mut previous.clauses[..]
            && only.direction() == Some(direction)
        {
            only.items.push(item);
        } else {
            let clauses = vec![Clause::new(direction.kind()).on([item])];
            block.push(Stmt::Omp(Construct { clauses, ..bare(Leaf::Update) }));
        }
        self.note_aligned(variable);
    }

    /// An update does nothing to an item that is no longer present. If it were, old values would replace the new ones.
    pub(super) fn test_absence(&mut self, variable: VarId, window: &Window, block: &mut Vec<Stmt>) {
        if self.present_window(variable).is_none() && self.may_update(Direction::From) {
            self.change_on_host(variable, window, block);
            let clauses = vec![Clause::new(ClauseKind::From).on([self.item(variable, &runs(window))])];
            block.push(Stmt::Omp(Construct { clauses, ..bare(Leaf::Update) }));
            self.observe(variable, block);
        }
    }

    pub(super) fn change_on_host(&mut self, variable: VarId, window: &Window, block: &mut Vec<Stmt>) {
        self.use_on_host(variable, true, block);
        block.push(self.fill(variable, &runs(window)));
    }

    /// Where `always` changes nothing, it mostly goes only into cases that also have one which matters.
    pub(super) fn takes_always(&mut self, matters: bool) -> bool {
        let percent = match (matters, self.always_matters) {
            (true, _) => config::ALWAYS,
            (false, true) => config::IDLE_MODIFIER,
            (false, false) => 0,
        };
        let is_taken = self.uses(ALWAYS, percent);
        self.always_matters |= matters && is_taken;
        is_taken
    }

    pub(super) fn note_aligned(&mut self, variable: VarId) {
        self.note_device_defined(variable);
        self.copies(variable).newer = None;
    }

    pub(super) fn note_device_defined(&mut self, variable: VarId) {
        if let Some(present) = &mut self.copies(variable).present {
            present.is_blank = false;
        }
    }

    /// Prepares for host code that reads the variable, and perhaps writes it.
    pub(super) fn use_on_host(&mut self, variable: VarId, writes: bool, before: &mut Vec<Stmt>) {
        self.refresh_host(variable, before);
        let datum = self.datum(variable);
        if writes {
            datum.unobserved = true;
            datum.copies.newer = datum.copies.present.is_some().then_some(Side::Host);
        }
    }

    pub(super) fn observe(&mut self, variable: VarId, block: &mut Vec<Stmt>) {
        self.refresh_host(variable, block);
        block.push(Stmt::Observe(variable.into()));
        self.datum(variable).unobserved = false;
    }

    /// Follows the entry to a map. What must happen first goes into `before`.
    pub(super) fn map_in(&mut self, mapping: &Mapping, before: &mut Vec<Stmt>) {
        let variable = mapping.variable;
        let is_new = self.copies(variable).present.is_none();
        let copies_in = mapping.map_type.copies_in() && (is_new || mapping.always);
        if is_new || copies_in {
            self.refresh_host(variable, before);
            self.copies(variable).newer = None;
        }
        let new = Present { window: mapping.window.clone(), references: 0, is_blank: true };
        let present = self.copies(variable).present.get_or_insert(new);
        present.references += 1;
        present.is_blank &= !copies_in;
    }

    /// Follows the exit from a map. What must happen first goes into `before`.
    pub(super) fn map_out(&mut self, mapping: &Mapping, before: &mut Vec<Stmt>) {
        let variable = mapping.variable;
        let Some(present) = &mut self.copies(variable).present else { return };
        present.references = if mapping.map_type == MapType::Delete { 0 } else { present.references - 1 };
        let is_gone = present.references == 0;
        if mapping.map_type.copies_out() && (is_gone || mapping.always) {
            self.refresh_device(variable, before);
            self.note_aligned(variable);
            self.datum(variable).unobserved = true;
        }
        if is_gone {
            let copies = self.copies(variable);
            copies.present = None;
            copies.newer.take_if(|side| *side == Side::Host);
        }
    }

    pub(super) fn item(&mut self, variable: VarId, runs: &[Run]) -> Item {
        let ranges = self.case[variable].ty.dimensions();
        let is_whole =
            runs.iter().zip(ranges).all(|(run, range)| run.count == range.extent && run.stride == 1);
        if is_whole && !(self.features.allows(Form::MapSection) && self.dice.one_in(5)) {
            return variable.into();
        }
        self.strided(variable, runs)
    }

    pub(crate) fn section(&mut self, variable: VarId, window: &Window) -> Item {
        self.strided(variable, &runs(window))
    }

    fn strided(&mut self, variable: VarId, runs: &[Run]) -> Item {
        let triplet = |run: &Run| Triplet {
            first: run.first,
            shift: None,
            count: self.known(run.count),
            stride: run.stride,
        };
        Item { section: runs.iter().map(triplet).collect(), ..variable.into() }
    }

    pub(super) fn add_map(&mut self, construct: &mut Construct, mapping: &Mapping) {
        let item = self.item(mapping.variable, &runs(&mapping.window));
        let clause = Clause::new(ClauseKind::Map)
            .with(mapping.map_type)
            .with_any(mapping.always.then_some(Keyword::Always));
        self.add_item(construct, clause, item);
    }

    /// One of the map types that have a weight. If all are excluded it is the first, and the case is lost.
    pub(super) fn map_type(&mut self, options: &[(MapType, u32)]) -> MapType {
        self.needs(options, Atom::MapType).unwrap_or(options[0].0)
    }
}
