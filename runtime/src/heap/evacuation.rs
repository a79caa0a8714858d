//! Defragmenting the old space. Before a marking, sparse blocks are set aside in small *groups*. The marking and the nursery
//! collections see every reference to them, and note where. Afterwards each nursery collection empties a few groups, as if
//! they were young.

use super::old_space::{Holes, OldSpace};
use super::spaces::Stress;
use super::tables::{BlockKind, GroupNumber, block_of, card_size};
use crate::model::{RootWord, Slot};
use std::ops::Range;

/// What a pause is asked to copy, and to scan for references to that.
const BYTES_PER_PAUSE: usize = 512 << 10;
const PLACES_PER_PAUSE: usize = 4096;
const BYTES_PER_GROUP: usize = BYTES_PER_PAUSE / 4;
/// A group with more references to it stays where it is.
const MOST_PLACES: usize = 3 * PLACES_PER_PAUSE;
const MOST_GROUPS: usize = 1024;
/// Less is not worth moving anything for.
const LEAST_SPARSE_BYTES: usize = 4 << 20;
/// A block stays if a larger object starts in it.
const LARGEST_MOVED: usize = 64 << 10;
/// The most that one pause copies, since a group's last block may exceed its share.
pub const MOST_BYTES_PER_PAUSE: usize = 4 * BYTES_PER_PAUSE;

/// Where a reference to a group has been seen.
#[derive(Clone, Copy)]
pub enum Place {
    /// The address of a slot of the old space. Only its card is looked at again, since its object may be gone by then.
    Slot(usize),
    Word(RootWord),
}

#[derive(Clone, Copy)]
pub struct Sighting {
    pub group: GroupNumber,
    pub place: Place,
}

#[derive(Default)]
struct Group {
    blocks: Vec<usize>,
    cards: Vec<usize>,
    words: Vec<RootWord>,
    is_popular: bool,
}

#[derive(Default)]
pub struct Evacuation {
    groups: Vec<Group>,
    /// Those before it are done.
    next: usize,
}

/// The objects that one nursery collection moves out of the old space.
#[derive(Default)]
pub struct Condemned {
    /// Every group below this number that still has blocks.
    pub groups_end: u16,
    /// Where the objects lie. They have left `Tables::live`, so no scan of a card meets them.
    pub ranges: Vec<Range<usize>>,
    pub words: Vec<RootWord>,
}

/// Whether there are enough sparse blocks to empty.
fn is_worthwhile(old: &OldSpace) -> bool {
    old.offered_blocks(Holes::Sparse) >= LEAST_SPARSE_BYTES.max(old.footprint() / 8)
}

impl Evacuation {
    /// Takes the sparse blocks that promotion has had no use for since the last sweep.
    pub fn plan(old: &mut OldSpace, stress: Stress) -> Evacuation {
        let (kinds, group_size, most_groups): (&[Holes], _, _) = match stress {
            Stress::On => (&[Holes::Sparse, Holes::Wide, Holes::Narrow], BYTES_PER_GROUP / 4, 12),
            Stress::Off if is_worthwhile(old) => (&[Holes::Sparse], BYTES_PER_GROUP, MOST_GROUPS),
            Stress::Off => return Evacuation::default(),
        };
        // This bounds the pause that plans.
        const MOST_BLOCKS: usize = 8192;
        let mut groups: Vec<Group> = Vec::new();
        let mut size = group_size;
        for _ in 0..MOST_BLOCKS {
            if size >= group_size && groups.len() == most_groups {
                break;
            }
            let Some(block) = kinds.iter().find_map(|&holes| old.take_offer(holes)) else { break };
            if size >= group_size {
                groups.push(Group::default());
                size = 0;
            }
            size += old.tables.live.bytes_set(block.clone());
            let number = groups.len() - 1;
            old.tables.set_kind(block.start, BlockKind::Evacuating(GroupNumber(number as u16)));
            groups[number].blocks.push(block.start);
        }
        Evacuation { groups, next: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.next == self.groups.len()
    }

    pub fn note(&mut self, sightings: &mut Vec<Sighting>) {
        for Sighting { group, place } in sightings.drain(..) {
            let group = &mut self.groups[usize::from(group.0)];
            if group.is_popular {
                continue;
            }
            match place {
                Place::Slot(slot) if group.cards.last() == Some(&(slot & !(card_size() - 1))) => {}
                Place::Slot(slot) => group.cards.push(slot & !(card_size() - 1)),
                Place::Word(word) => group.words.push(word),
            }
            if group.cards.len() + group.words.len() > MOST_PLACES {
                group.cards = Vec::new();
                group.words = Vec::new();
                group.is_popular = true;
            }
        }
    }

    /// Prepares the next groups for a nursery collection, and marks the cards that refer to them.
    ///
    /// # Safety
    /// The marking has ended, the world is stopped, and that collection follows.
    pub unsafe fn condemn(&mut self, old: &mut OldSpace, pinned: &[usize]) -> Condemned {
        let mut condemned = Condemned::default();
        let (mut size, mut places) = (0, 0);
        while !self.is_done() && size < BYTES_PER_PAUSE && places < PLACES_PER_PAUSE {
            let (kind, group) = self.take_next();
            for block in group.blocks {
                // A sweep has freed a block whose objects had all died.
                if old.tables.kind(block) != kind {
                    continue;
                }
                let is_pinned = pinned.iter().any(|array| block_of(block).contains(array));
                // SAFETY: by the contract.
                let movable = unsafe { movable_objects(old, block) }.filter(|_| !group.is_popular && !is_pinned);
                match movable.filter(|objects| size + bytes(objects) <= MOST_BYTES_PER_PAUSE) {
                    Some(objects) => {
                        size += bytes(&objects);
                        objects.iter().for_each(|range| old.remove(range.clone()));
                        condemned.ranges.push(block..objects.last().map_or(0, |last| last.end).max(block + 1));
                    }
                    None => keep(old, block),
                }
            }
            places += group.cards.len() + group.words.len();
            // SAFETY: the cards lie in the old space, and nothing is read there.
            group.cards.into_iter().for_each(|card| unsafe { Slot::at(card) }.remember());
            condemned.words.extend(group.words);
        }
        condemned.groups_end = self.next as u16;
        condemned
    }

    fn take_next(&mut self) -> (BlockKind, Group) {
        let number = self.next;
        self.next += 1;
        (BlockKind::Evacuating(GroupNumber(number as u16)), std::mem::take(&mut self.groups[number]))
    }

    /// Leaves the remaining blocks where they are.
    pub fn abandon(&mut self, old: &mut OldSpace) {
        while !self.is_done() {
            let (kind, group) = self.take_next();
            for block in group.blocks {
                if old.tables.kind(block) == kind {
                    keep(old, block);
                }
            }
        }
    }
}

impl Condemned {
    /// Frees the blocks, after the collection.
    pub fn free(&self, old: &mut OldSpace) {
        self.ranges.iter().for_each(|range| old.tables.set_kind(range.start, BlockKind::Ordinary));
        self.ranges.iter().for_each(|range| old.sweep(range.clone()));
    }
}

fn bytes(ranges: &[Range<usize>]) -> usize {
    ranges.iter().map(Range::len).sum()
}

/// The block is not offered before the next sweep, which could free a neighbour that holds the end of a condemned object.
fn keep(old: &OldSpace, block: usize) {
    old.tables.set_kind(block, BlockKind::Ordinary);
}

/// The extents of the objects that start in the block, unless one is too large.
///
/// # Safety
/// The world is stopped.
unsafe fn movable_objects(old: &OldSpace, block: usize) -> Option<Vec<Range<usize>>> {
    let mut objects = Vec::new();
    // SAFETY: by the contract. An object that has been condemned is no longer live.
    unsafe {
        old.tables.for_each_object(block_of(block), |object| {
            if object.address() >= block {
                objects.push(object.address()..object.address() + object.size());
            }
        });
    }
    objects.iter().all(|object| object.len() <= LARGEST_MOVED).then_some(objects)
}
