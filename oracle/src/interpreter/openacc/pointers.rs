//! Pointers in structures: attach and detach actions (§2.6.8, §2.7.2), and what a copy of their structure does to them.

use std::ops::Range;

use offuzz_grammar::{Direction, Type};

use super::data::Listed;
use crate::Rule;
use crate::interpreter::memory::Location;
use crate::interpreter::{Machine, Ran, require};

impl Machine<'_> {
    pub(super) fn attachment_count(&self, pointer: Location) -> u32 {
        self.openacc.attachments.get(&pointer).copied().unwrap_or(0)
    }

    /// By the letter nothing happens unless the pointer and the cell that it points to are present. Compilers do more.
    pub(super) fn attach_item(&mut self, item: &Listed) -> Ran {
        let Some(pointer) = item.pointer else { return Ok(()) };
        self.memory.note_entry(pointer.0, false)?;
        require(self.is_present(pointer), Rule::BaseNotPresent)?;
        let target = self.memory.target(pointer)?.ok_or(Rule::Dangling)?;
        self.memory.note_entry(target.object, false)?;
        require(self.is_present((target.object, target.origin as usize)), Rule::UnclearAttachment)?;
        let count = self.openacc.attachments.entry(pointer).or_default();
        *count += 1;
        if *count == 1 { self.point_to_copy(pointer, None) } else { Ok(()) }
    }

    /// The last detach action gives the device's pointer the host's value.
    pub(super) fn detach_item(&mut self, item: &Listed, at_once: bool) -> Ran {
        let Some(pointer) = item.pointer else { return Ok(()) };
        self.memory.note_entry(pointer.0, false)?;
        let count = self.openacc.attachments.remove(&pointer).ok_or(Rule::UnclearAttachment)?;
        if count > 1 && !at_once {
            self.openacc.attachments.insert(pointer, count - 1);
            return Ok(());
        }
        self.attached.remove(&pointer);
        let value = self.memory.read(pointer)?;
        self.memory.replace((pointer.0.on_device(), pointer.1), Some(value))
    }

    /// Before the item's storage leaves the device. No pointer may be left leading to it, or to be copied from it.
    pub(super) fn release_pointers(&mut self, item: &Listed, copies_out: bool) -> Ran {
        require(!self.is_attached_to(item.object), Rule::UnclearAttachment)?;
        if copies_out {
            self.require_whole_copy(item, Direction::From)?;
        }
        let is_attached = |&cell: &usize| self.attached.contains_key(&(item.object, cell));
        require(!item.holds.iter().any(is_attached), Rule::UnclearAttachment)
    }

    /// A structure is copied with its pointers as they are. So none may be attached, and the host's must stay the same.
    pub(super) fn require_whole_copy(&mut self, item: &Listed, direction: Direction) -> Ran {
        for &cell in &item.holds {
            require(!self.attached.contains_key(&(item.object, cell)), Rule::UnclearAttachment)?;
            if direction == Direction::From {
                let [host, device] =
                    [item.object, item.object.on_device()].map(|it| self.memory.glance((it, cell)));
                require(host.is_ok() && host == device, Rule::UnclearAttachment)?;
            }
        }
        Ok(())
    }

    /// The pointers and allocatables among these cells, which hold objects of this type.
    pub(super) fn pointers_among(&self, ty: &Type, cells: Range<usize>) -> Vec<usize> {
        if !self.case.has_indirection(ty, |_| true) {
            return Vec::new();
        }
        let layouts = &self.memory.layouts;
        let in_one = |start: usize| match ty {
            Type::Structure(id) => {
                let fields = self.case[*id].fields.iter().enumerate().flat_map(|(number, field)| {
                    let first = start + layouts.offset(*id, number);
                    self.pointers_among(&field.ty, first..first + layouts.size(&field.ty))
                });
                fields.collect()
            }
            Type::Array { element, .. } => self.pointers_among(element, start..start + layouts.size(ty)),
            Type::Indirect(..) | Type::Scalar(_) => vec![start],
        };
        cells.step_by(layouts.size(ty)).flat_map(in_one).collect()
    }
}
