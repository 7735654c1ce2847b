//! How a dummy argument is bound to the object, section or element that is passed.

use std::ops::Range;

use offuzz_grammar::{
    Dimension, Dummy, Indirection, Intent, Item, Language, Model, Passing, SyntaxForm, Type,
};

use super::Activation;
use crate::Rule;
use crate::interpreter::memory::{Binding, Frame};
use crate::interpreter::places::Cursor;
use crate::interpreter::{Machine, Ran, require};

/// The elements of an array argument.
struct Elements<'c> {
    array: Cursor<'c>,
    /// By their numbers in the array, in the order of the dummy argument's.
    runs: Vec<Range<usize>>,
    extents: Vec<i64>,
}

impl<'c> Machine<'c> {
    pub(super) fn pass(
        &mut self,
        dummy: &Dummy,
        item: &'c Item,
        caller: &Frame,
        activation: &mut Activation,
    ) -> Ran<Binding> {
        let (ty, named) = (&self.case[dummy.variable].ty, self.designate(&item.place, caller)?);
        require(!named.binding.is_absent(), Rule::Absent)?;
        // Inside `host_data` the callee gets the address of a whole array, for a `deviceptr` clause.
        if activation.is_for_host
            && self.case.model() == Model::OpenAcc
            && self.memory.is_on_device(named.binding.object)
        {
            let is_alike =
                item.section.is_empty() && ty.target() == named.ty && !dummy.passing.has_free_extents();
            require(is_alike && dummy.intent != Some(Intent::Out), Rule::DeviceAddress)?;
            return match ty.indirection() {
                None => Ok(Binding { pointer: None, ..named.binding }),
                Some(_) => self.memory.point_to(named.binding, ty.dimensions().to_vec(), false),
            };
        }
        match ty.indirection() {
            Some(Indirection::CPointer) => return self.pass_address(dummy, named, item, caller, activation),
            // A private copy of an allocatable is bound to its target.
            Some(_) if named.binding.pointer.is_some() => return Ok(named.binding),
            Some(_) => return self.in_reach(&named, 0..1),
            None => {}
        }
        let at = self.dereference(named)?;
        if activation.is_for_host && at.base.is_some_and(|base| base.indirection != Indirection::CPointer) {
            activation.bare_targets.push((at.binding.object, self.present.contains_key(&at.binding.object)));
        }
        if !ty.dimensions().is_empty() && dummy.passing != Passing::Value {
            let elements = self.elements(at, item, caller)?;
            return self.pass_array(dummy, item, elements, activation);
        }
        let original = self.in_reach(&at, 0..self.memory.layouts.size(ty))?;
        if dummy.passing != Passing::Value {
            return Ok(original);
        }
        let copy = self.own_variable(dummy.variable, activation)?;
        self.memory.copy_in((original.object, original.first), copy.object, true)?;
        // A compiler may load a scalar, or each of an array, to pass it.
        if ty.is_flat() {
            self.memory.require_defined(copy.object)?;
        }
        Ok(copy)
    }

    /// These cells of the object at the cursor, all of which the code at hand must be free to touch.
    pub(in crate::interpreter) fn in_reach(&mut self, at: &Cursor<'c>, cells: Range<usize>) -> Ran<Binding> {
        let (object, origin) = at.cell();
        // What is present of an array of scalars has no gaps.
        let step = if at.ty.is_flat() { (cells.len() - 1).max(1) } else { 1 };
        self.memory.effort.spend(cells.len() / step)?;
        cells.clone().step_by(step).try_for_each(|cell| self.touch(&at.part(at.ty, cell)).map(drop))?;
        let first = origin + cells.start;
        Ok(Binding { origin: first as u32, ..Binding::new(object, first..origin + cells.end) })
    }

    fn elements(&mut self, array: Cursor<'c>, item: &'c Item, frame: &Frame) -> Ran<Elements<'c>> {
        let mut runs = self.runs(&array, &item.section, frame)?;
        if item.is_element() {
            runs[0].end = self.element_count(&array);
        }
        let ranges = item.section.iter().filter(|triplet| !triplet.is_subscript());
        let extents = match item.section.is_empty() {
            true => self.bounds(&array).iter().map(|dimension| dimension.extent).collect(),
            false => ranges.map(|triplet| self.eval(&triplet.count, frame)).collect::<Ran<_>>()?,
        };
        Ok(Elements { array, runs, extents })
    }

    /// In C the callee gets a pointer of its own, and may touch what its caller may.
    fn pass_address(
        &mut self,
        dummy: &Dummy,
        named: Cursor<'c>,
        item: &'c Item,
        caller: &Frame,
        activation: &mut Activation,
    ) -> Ran<Binding> {
        let (at, ty) = (self.dereference(named)?, self.case[dummy.variable].ty.target());
        self.reachable(at.binding.object)?;
        if self.case[dummy.variable].has(SyntaxForm::StdSpan) {
            self.all_of(at)?;
        }
        let Elements { runs, extents, .. } = self.elements(at, item, caller)?;
        let (size, origin) = (self.memory.layouts.size(ty.picked()), at.cell().1);
        let cells = origin + runs[0].start * size..origin + runs[0].end * size;
        let (first, end) = (at.binding.first.max(cells.start), at.binding.end.min(cells.end));
        require(first < end, Rule::Unmapped)?;
        let target = Binding { origin: cells.start as u32, ..Binding::new(at.binding.object, first..end) };
        let pointer = self.memory.point_to(target, with_extents(ty, &extents), false)?.pointer;
        let binding = self.own_variable(dummy.variable, activation)?;
        self.memory.write((binding.object, 0), pointer.map_or(0, |pointer| pointer.value())).map(|()| binding)
    }

    fn pass_array(
        &mut self,
        dummy: &Dummy,
        item: &Item,
        elements: Elements<'c>,
        activation: &mut Activation,
    ) -> Ran<Binding> {
        let (ty, Elements { array, runs, extents }) = (&self.case[dummy.variable].ty, elements);
        let available: usize = runs.iter().map(Range::len).sum();
        let row = ty.cells() as i64 / ty.dimensions()[0].extent;
        let dimensions = match dummy.passing {
            Passing::AssumedShape | Passing::Contiguous => with_extents(ty, &extents),
            Passing::AssumedSize => with_extents(ty, &[available as i64 / row]),
            Passing::Adjustable(extent) => {
                let binding = activation.frame[extent];
                with_extents(ty, &[self.load((binding.object, binding.origin as usize))?])
            }
            Passing::Reference | Passing::LvalueReference | Passing::Value | Passing::Polymorphic => {
                ty.dimensions().to_vec()
            }
        };
        let count = dimensions.iter().fold(1_i64, |count, dimension| count.saturating_mul(dimension.extent));
        require((1..=available as i64).contains(&count), Rule::OutOfBounds)?;
        let (count, size) = (count as usize, self.memory.layouts.size(ty.picked()));
        // All that is passed would lose its value, also beyond the dummy argument's end.
        require(dummy.intent != Some(Intent::Out) || count == available, Rule::CopiedArgument)?;

        // On the host, an assumed shape takes what has no gaps as it is. Anything else may be copied.
        let takes_gaps = dummy.passing == Passing::AssumedShape;
        let is_direct =
            self.case.is_simply_contiguous(item) || activation.is_for_host && takes_gaps && runs.len() == 1;
        let binding = if is_direct {
            // In Fortran it is a reference to all of the array or section, which must be present (6.0 §7.9.6).
            if self.language == Language::Fortran && !item.is_element() && count < available {
                self.in_reach(&array, runs[0].start * size..runs[0].end * size)?;
            }
            self.in_reach(&array, runs[0].start * size..(runs[0].start + count) * size)?
        } else {
            let has_gaps = runs.len() > 1 || self.unmappable.contains(&array.binding.object);
            let copy = self.copy_elements(dummy, array, &runs, activation)?;
            self.unmappable.extend((takes_gaps && has_gaps).then_some(copy.object));
            Binding { end: count * size, ..copy }
        };
        if dimensions == ty.dimensions() {
            Ok(binding)
        } else {
            self.memory.point_to(binding, dimensions, false)
        }
    }

    /// The copy that a compiler may pass (6.0 §7.1.2). Unless the intent forbids it, all of it may be written back.
    fn copy_elements(
        &mut self,
        dummy: &Dummy,
        array: Cursor<'c>,
        runs: &[Range<usize>],
        activation: &mut Activation,
    ) -> Ran<Binding> {
        let (element, object) = (array.ty.picked(), array.binding.object);
        let is_mapped = activation.is_for_host && self.present.contains_key(&object);
        require(!is_mapped && !self.case.has_indirection(element, |_| true), Rule::CopiedArgument)?;
        let size = self.memory.layouts.size(element);
        let copy = self.own_storage(element, runs.iter().map(Range::len).sum(), activation)?;
        for (nth, cell) in runs.iter().flat_map(|run| run.start * size..run.end * size).enumerate() {
            let original = self.touch(&array.part(element, cell))?;
            self.memory.copy_cell(original, (copy.object, nth))?;
            // Without a copy, the original may be read as late as the return.
            let is_only_read = dummy.intent == Some(Intent::In);
            activation.returns.push(if is_only_read {
                [original, (copy.object, nth)]
            } else {
                [(copy.object, nth), original]
            });
        }
        activation.copies.push([copy.object, object]);
        Ok(copy)
    }
}

/// The dimensions of the type, the first of them with these extents.
fn with_extents(ty: &Type, extents: &[i64]) -> Vec<Dimension> {
    let mut dimensions = ty.dimensions().to_vec();
    dimensions.iter_mut().zip(extents).for_each(|(dimension, &extent)| dimension.extent = extent);
    dimensions
}
