//! Pointers on the device: when they are attached to mapped storage, and when that ends (6.0 §7.9.6).

use offuzz_grammar::{Indirection, Keyword, Version};

use super::lowering::{Contents, Piece};
use super::mapping::Block;
use super::memory::{Binding, Location, ObjectId};
use super::places::Base;
use super::{Machine, Ran, require};
use crate::Rule;

/// Of a pointer or an allocatable whose device copy leads to its target's.
#[derive(Clone, Copy)]
pub(super) struct Attachment {
    target: ObjectId,
    /// Of an allocatable in OpenMP: whether its target was mapped after it.
    is_late: Option<bool>,
}

impl Machine<'_> {
    pub(super) fn is_attached_to(&self, target: ObjectId) -> bool {
        self.present.contains_key(&target)
            && self.attached.values().any(|attachment| attachment.target == target)
    }

    /// `fresh` has the allocations that the directive has made present, in order.
    pub(super) fn attach(&mut self, piece: &Piece, device: Keyword, fresh: &[ObjectId]) -> Ran {
        let is_fresh = |object| fresh.binary_search(&object).is_ok();
        if piece.contents == (Contents::Descriptor { has_target: false }) && is_fresh(piece.object) {
            self.memory.replace((piece.object.on_device(), piece.cells.start), Some(0))?;
        }
        let Some(Base { cell, indirection }) = piece.base else { return Ok(()) };
        self.look_up(cell.0, device)?;
        // Without its pointer an item is mapped by the specification, and with it by most compilers.
        require(self.is_present(cell), Rule::BaseNotPresent)?;
        let (is_holder_fresh, is_target_fresh) = (is_fresh(cell.0), is_fresh(piece.object));
        if indirection == Indirection::Allocatable {
            require(
                self.is_clear_for_allocatable(piece, cell, [is_holder_fresh, is_target_fresh]),
                Rule::UnclearDescriptor,
            )?;
        }
        if !(is_holder_fresh || is_target_fresh) || self.attached.contains_key(&cell) {
            return Ok(());
        }
        self.point_to_copy(cell, (indirection == Indirection::Allocatable).then_some(!is_holder_fresh))
    }

    /// Attaches the pointer. `is_late` is given for an allocatable that OpenMP's rules are to watch.
    pub(super) fn point_to_copy(&mut self, cell: Location, is_late: Option<bool>) -> Ran {
        let target = self.memory.target(cell)?.ok_or(Rule::Dangling)?;
        let copy = self.memory.point_like(target, Binding { object: target.object.on_device(), ..target })?;
        self.attached.insert(cell, Attachment { target: target.object, is_late });
        self.memory.replace((cell.0.on_device(), cell.1), copy.pointer.map(|pointer| pointer.value()))
    }

    /// Before 6.0 an allocatable's target may count as a part of what holds it, with no reference count of its own.
    fn is_clear_for_allocatable(&self, piece: &Piece, cell: Location, fresh: [bool; 2]) -> bool {
        let transfer = piece.transfer;
        match fresh {
            // Only a copy of a structure is sure to tell the device the bounds of its components.
            [true, true] => transfer.copies_in || !piece.is_deep,
            [false, true] => transfer.copies_in && transfer.always && !piece.is_deep,
            [false, false] => self.attached.contains_key(&cell),
            [true, false] => false,
        }
    }

    /// A structure that is present may be copied as if its component, which is not, had no target.
    pub(super) fn require_no_lost_component(&self, absent: &Block) -> Ran {
        let is_lost =
            |piece: &Piece| piece.is_deep && piece.base.is_some_and(|base| self.is_present(base.cell));
        let is_copied = |piece: &&Piece| piece.transfer.copies_in || piece.transfer.copies_out;
        require(!absent.pieces.iter().filter(is_copied).any(is_lost), Rule::UnclearDescriptor)
    }

    /// Nothing says what a pointer holds on the device once its target has left, so it is undefined.
    pub(super) fn detach(&mut self, gone: &[&Block]) -> Ran {
        let find = |object| gone.binary_search_by_key(&object, |block| block.object).ok().map(|at| gone[at]);
        self.memory.effort.spend(self.attached.len() * usize::from(!gone.is_empty()))?;
        let ended = self
            .attached
            .iter()
            .filter(|(cell, attachment)| find(cell.0).or(find(attachment.target)).is_some());
        for (cell, attachment) in Vec::from_iter(ended.map(|(&cell, &attachment)| (cell, attachment))) {
            let leaves_clearly = |piece: &Piece| {
                let transfer = piece.transfer;
                !piece.is_deep
                    && !transfer.deletes
                    && (transfer.always || !transfer.copies_out || self.case.version >= Version::V6_0)
            };
            let is_clear = match (find(cell.0), find(attachment.target)) {
                _ if attachment.is_late.is_none() => true,
                (Some(_), target) => target.is_some(),
                (None, target) => {
                    attachment.is_late == Some(true)
                        && target.is_some_and(|block| block.pieces.iter().all(leaves_clearly))
                }
            };
            require(is_clear, Rule::UnclearDescriptor)?;
            self.attached.remove(&cell);
            self.memory.replace((cell.0.on_device(), cell.1), None)?;
        }
        Ok(())
    }
}
