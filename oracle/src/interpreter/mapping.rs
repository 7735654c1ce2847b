//! The present table: blocks of storage, their reference counts, and their transfers (6.0 §7.9.6, §7.10).

use std::collections::BTreeMap;
use std::ops::Range;

use offuzz_grammar::{Case, ClauseKind, Construct, Direction, Indirection, Keyword, Type, VarId};

use super::lowering::{Contents, Piece};
use super::memory::{Location, ObjectId};
use super::{Machine, Ran, require};
use crate::Rule;

/// An entry of the present table. An allocation has several only for separate sections that C pointers name: two parts
/// of one array variable, or two members of one structure, may not be mapped one after the other.
#[derive(Clone)]
pub(super) struct Mapping {
    /// In order and apart. Between two members of a structure there may be others that are not mapped.
    pub parts: Vec<Range<usize>>,
    /// `None` for a `declare target` variable, which never goes.
    references: Option<u32>,
    /// Two names may or may not be one device, so while storage is present it goes by one.
    device: Option<Keyword>,
    may_have_others: bool,
}

/// The pieces of one directive that are in one allocation. They count as one reference.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Block {
    pub object: ObjectId,
    pub pieces: Vec<Piece>,
    parts: Vec<Range<usize>>,
    device: Keyword,
    /// Whether it is a plain section that a pointer variable in C names.
    is_of_pointer: bool,
}

impl Mapping {
    pub(super) fn permanent(cells: usize) -> Mapping {
        Mapping {
            parts: Vec::from_iter(std::iter::once(0..cells)),
            references: None,
            device: None,
            may_have_others: false,
        }
    }

    pub(super) fn of(block: &Block) -> Mapping {
        Mapping {
            parts: block.parts.clone(),
            references: Some(1),
            device: Some(block.device),
            may_have_others: block.is_of_pointer,
        }
    }

    pub(super) fn is_permanent(&self) -> bool {
        self.references.is_none()
    }

    pub(super) fn has_one_reference(&self) -> bool {
        self.references == Some(1)
    }

    pub(super) fn covers(&self, cells: &Range<usize>) -> bool {
        let part = self.parts.get(self.parts.partition_point(|part| part.end < cells.end));
        part.is_some_and(|part| part.start <= cells.start)
    }

    /// Whether some cell is between the ends of both.
    fn meets(&self, block: &Block) -> bool {
        let hull = |parts: &[Range<usize>]| parts[0].start..parts[parts.len() - 1].end;
        let (this, other) = (hull(&self.parts), hull(&block.parts));
        this.start < other.end && other.start < this.end
    }

    pub(super) fn require_covers(&self, block: &Block) -> Ran {
        require(block.parts.iter().all(|part| self.covers(part)), Rule::ExtendsMapping)
    }

    pub(super) fn references_after_exit(&self, block: &Block) -> Ran<Option<u32>> {
        let deletes = block.pieces.iter().any(|piece| piece.transfer.deletes);
        let left = self.references.map(|count| if deletes { 0 } else { count - 1 });
        // It is unclear whether a block goes at once if only some of its items say `delete`.
        let is_all =
            self.parts == block.parts && block.pieces.iter().all(|piece| piece.transfer.deletes == deletes);
        require(is_all || left != Some(0), Rule::PartialUnmap).map(|()| left)
    }
}

pub(super) fn device_of(construct: &Construct) -> Keyword {
    if construct.says(ClauseKind::Device, Keyword::LastDevice) {
        Keyword::LastDevice
    } else {
        Keyword::DefaultDevice
    }
}

/// In the order of their allocations.
pub(super) fn blocks(case: &Case, pieces: Vec<Piece>, device: Keyword) -> Vec<Block> {
    let is_pointer = |variable: VarId| matches!(&case[variable].ty, Type::Indirect(Indirection::CPointer, target) if target.is_flat());
    let mut by_object: BTreeMap<ObjectId, Vec<Piece>> = BTreeMap::new();
    pieces.into_iter().for_each(|piece| by_object.entry(piece.object).or_default().push(piece));
    let block = |(object, mut pieces): (ObjectId, Vec<Piece>)| {
        pieces.sort_by_key(|piece| piece.cells.start);
        let mut parts: Vec<Range<usize>> = Vec::new();
        for Piece { cells, .. } in &pieces {
            match parts.last_mut() {
                Some(part) if cells.start <= part.end => part.end = part.end.max(cells.end),
                _ => parts.push(cells.clone()),
            }
        }
        let is_of_pointer = pieces.iter().all(|piece| piece.base.is_none() && is_pointer(piece.variable));
        Block { object, pieces, parts, device, is_of_pointer }
    };
    by_object.into_iter().map(block).collect()
}

impl<'c> Machine<'c> {
    /// The entries of an allocation.
    pub(super) fn look_up(&mut self, object: ObjectId, device: Keyword) -> Ran<&mut [Mapping]> {
        self.memory.note_entry(object, false)?;
        let entries = self.present.get_mut(&object).map_or(&mut [][..], |entries| entries);
        self.memory.effort.spend(entries.len())?;
        let is_same = entries.iter_mut().all(|entry| *entry.device.get_or_insert(device) == device);
        require(is_same, Rule::OtherDevice).map(|()| entries)
    }

    pub(super) fn entry_at(&self, (object, cell): Location) -> Option<&Mapping> {
        self.present.get(&object)?.iter().find(|entry| entry.covers(&(cell..cell + 1)))
    }

    pub(super) fn is_present(&self, cell: Location) -> bool {
        self.entry_at(cell).is_some()
    }

    /// The block's entry, which must hold all of it.
    pub(super) fn holding(&mut self, block: &Block) -> Ran<Option<&mut Mapping>> {
        // With unified memory, a map need not make anything present.
        let case = self.case;
        let is_unified = case.requires(ClauseKind::UnifiedSharedMemory);
        let must_be_present = block.pieces.iter().any(|piece| piece.transfer.must_be_present);
        let may_be_apart = block.is_of_pointer && !self.is_attached_to(block.object);
        let entries = self.look_up(block.object, block.device)?;
        let met = entries.iter().position(|entry| entry.meets(block));
        let is_alone = entries.len() == usize::from(met.is_some());
        require(
            is_alone || may_be_apart && entries.iter().all(|entry| entry.may_have_others),
            Rule::ExtendsMapping,
        )?;
        let mapping = met.map(|met| &mut entries[met]);
        require(!must_be_present || mapping.is_some() && !is_unified, Rule::NotPresent)?;
        mapping.as_ref().map_or(Ok(()), |mapping| mapping.require_covers(block))?;
        // A pointer in C may find what is present by another name. No other two items may share storage (6.0 §7.9.6).
        let is_look_up = |piece: &&Piece| {
            let is_pointer = case[piece.variable].ty.indirection() == Some(Indirection::CPointer);
            mapping.is_some() && piece.transfer.is_implicit && is_pointer
        };
        let mut names =
            block.pieces.iter().filter(|piece| !is_look_up(piece)).map(|piece| (piece.variable, piece.base));
        let is_mapped_twice = names.next().is_some_and(|first| names.any(|other| other != first));
        require(!is_mapped_twice, Rule::MappedTwice).map(|()| mapping)
    }

    pub(super) fn while_mapped(&mut self, blocks: &[Block], region: impl FnOnce(&mut Self) -> Ran) -> Ran {
        self.map(blocks)?;
        region(self)?;
        self.unmap(blocks)
    }

    pub(super) fn map(&mut self, blocks: &[Block]) -> Ran {
        let (mut fresh, listed) = (Vec::new(), listed_pointers(blocks));
        for block in blocks {
            let held = self.holding(block)?;
            let is_fresh = held.is_none();
            if let Some(mapping) = held {
                mapping.references = mapping.references.map(|count| count + 1);
            } else {
                fresh.push(block.object);
                let entries = self.present.entry(block.object).or_default();
                let is_first = entries.is_empty();
                entries.push(Mapping::of(block));
                self.memory.effort.spend_on_cells(self.memory.size(block.object))?;
                self.memory.note_entry(block.object, true)?;
                self.memory.allocate_on_device(block.object, &block.parts, is_first);
            }
            for piece in &block.pieces {
                if piece.transfer.copies_in && (is_fresh || piece.transfer.always) {
                    self.copy(piece, Direction::To, &listed)?;
                }
            }
        }
        for block in blocks {
            self.require_no_unlisted_target(block, &listed, true)?;
            block.pieces.iter().try_for_each(|piece| self.attach(piece, block.device, &fresh))?;
        }
        Ok(())
    }

    pub(super) fn unmap(&mut self, blocks: &[Block]) -> Ran {
        let (mut gone, listed) = (Vec::new(), listed_pointers(blocks));
        for block in blocks {
            let Some(mapping) = self.holding(block)? else {
                self.require_no_lost_component(block)?;
                continue;
            };
            mapping.references = mapping.references_after_exit(block)?;
            let is_gone = mapping.references == Some(0);
            gone.extend(is_gone.then_some(block));
            for piece in &block.pieces {
                if piece.transfer.copies_out && (is_gone || piece.transfer.always) {
                    self.copy(piece, Direction::From, &listed)?;
                }
            }
        }
        for block in &gone {
            self.require_no_unlisted_target(block, &listed, false)?;
            let entries = self.present.entry(block.object).or_default();
            entries.retain(|entry| !entry.meets(block));
            if entries.is_empty() {
                self.present.remove(&block.object);
            }
            self.memory.note_entry(block.object, true)?;
        }
        self.detach(&gone)
    }

    /// Older texts can be read to map the target of each pointer component. That does no harm to one that is attached
    /// while its structure stays.
    fn require_no_unlisted_target(&mut self, block: &Block, listed: &[Location], stays: bool) -> Ran {
        if self.case.version.leaves_pointer_components() {
            return Ok(());
        }
        for piece in block.pieces.iter().filter(|piece| piece.contents == Contents::Ineligible) {
            let cell = (piece.object, piece.cells.start);
            if listed.binary_search(&cell).is_err() && !(stays && self.attached.contains_key(&cell)) {
                require(self.memory.target(cell)?.is_none(), Rule::UnclearDescriptor)?;
            }
        }
        Ok(())
    }

    /// An item that is not present is left alone.
    pub(super) fn update(&mut self, mut pieces: Vec<Piece>, device: Keyword, enabled: bool) -> Ran {
        pieces.retain(|piece| piece.transfer.copies_in || piece.transfer.copies_out);
        // By 6.0 an update of a structure reaches the targets of its Fortran pointers, and by 5.2 it may not.
        require(pieces.iter().all(|piece| piece.contents != Contents::Ineligible), Rule::UnclearDescriptor)?;
        for block in blocks(self.case, pieces, device) {
            if self.holding(&block)?.is_none() {
                self.require_no_lost_component(&block)?;
            } else if enabled {
                for piece in &block.pieces {
                    self.copy(
                        piece,
                        if piece.transfer.copies_in { Direction::To } else { Direction::From },
                        &[],
                    )?;
                }
            }
        }
        Ok(())
    }

    /// `listed` has the Fortran pointers that the directive names, as items or as their bases.
    fn copy(&mut self, piece: &Piece, direction: Direction, listed: &[Location]) -> Ran {
        self.memory.effort.spend(2 * piece.cells.len())?;
        let (host, cell) = (piece.object, (piece.object, piece.cells.start));
        let (from, to) = match direction {
            Direction::To => (host, host.on_device()),
            Direction::From => (host.on_device(), host),
        };
        match piece.contents {
            Contents::CPointer if self.attached.contains_key(&cell) => Ok(()),
            Contents::Values | Contents::CPointer => self.memory.transfer(from, to, piece.cells.clone()),
            Contents::Descriptor { .. } => Ok(()),
            Contents::Ineligible if listed.binary_search(&cell).is_ok() => Ok(()),
            Contents::Ineligible => {
                require(!self.attached.contains_key(&cell), Rule::UnclearDescriptor)?;
                self.memory.replace((to, cell.1), None)
            }
        }
    }
}

/// In order.
fn listed_pointers(blocks: &[Block]) -> Vec<Location> {
    let pieces = || blocks.iter().flat_map(|block| &block.pieces);
    let descriptors = pieces().filter(|piece| matches!(piece.contents, Contents::Descriptor { .. }));
    let bases = pieces().filter_map(|piece| Some(piece.base?.cell));
    let mut listed = Vec::from_iter(descriptors.map(|piece| (piece.object, piece.cells.start)).chain(bases));
    listed.sort();
    listed
}
