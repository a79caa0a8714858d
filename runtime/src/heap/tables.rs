//! What is kept about the old space, beside it. Collector threads read these tables without a lock.

use super::bitmap::Bitmap;
use super::scan::object_at;
use crate::arch::{self, memory::Mapping};
use crate::model::layout::{OLD_SPACE, block_shift, card_shift, reference_shift};
use crate::model::{Compressed, Obj};
use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU32};

#[inline(always)]
pub fn card_size() -> usize {
    1 << card_shift()
}

#[inline(always)]
pub fn block_size() -> usize {
    1 << block_shift()
}

/// The block in which the address lies.
#[inline(always)]
pub fn block_of(address: usize) -> Range<usize> {
    let start = address & !(block_size() - 1);
    start..start + block_size()
}

#[inline(always)]
pub fn block_index(address: usize) -> usize {
    (address - OLD_SPACE) >> block_shift()
}

/// A number among the sets of sparse blocks that are emptied together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupNumber(pub u16);

/// What a collection must know of the objects that start in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Ordinary,
    /// It starts with a large array that a nursery collection may still free.
    YoungArray,
    /// As that, and the running nursery collection has reached the array.
    ReachedArray,
    Evacuating(GroupNumber),
}

impl BlockKind {
    const FIRST_GROUP: u16 = 3;
}

#[derive(Clone, Copy)]
pub struct Tables {
    /// Every granule of every object that has not been found dead. The gaps are the holes.
    pub live: Bitmap,
    /// As `live`, for the objects that the marking in progress has reached. Otherwise it is clear, once swept.
    pub marks: Bitmap,
    /// The cards of arrays that the marking in progress must scan again.
    pub deferred_cards: Bitmap,
    /// For each card whose first granule is live: the object that covers it.
    starts: &'static [AtomicU32],
    kinds: &'static [AtomicU16],
}

impl Tables {
    pub fn new(size: usize) -> io::Result<Tables> {
        let starts = Mapping::new(((size >> card_shift()) + 1) * size_of::<u32>())?;
        let kinds = Mapping::new(((size >> block_shift()) + 1) * size_of::<u16>())?;
        let live = Bitmap::new(size, reference_shift())?;
        let marks = Bitmap::new(size, reference_shift())?;
        let deferred_cards = Bitmap::new(size, card_shift())?;
        // SAFETY: an atomic integer may be zero.
        Ok(unsafe { Tables { live, marks, deferred_cards, starts: starts.into_table(), kinds: kinds.into_table() } })
    }

    #[inline(always)]
    pub fn kind(&self, address: usize) -> BlockKind {
        match self.kinds[block_index(address)].load(Relaxed) {
            0 => BlockKind::Ordinary,
            1 => BlockKind::YoungArray,
            2 => BlockKind::ReachedArray,
            code => BlockKind::Evacuating(GroupNumber(code - BlockKind::FIRST_GROUP)),
        }
    }

    /// Without a branch.
    #[inline(always)]
    pub fn is_unusual(&self, address: usize) -> bool {
        self.kinds[block_index(address.max(OLD_SPACE))].load(Relaxed) != 0
    }

    pub fn set_kind(&self, address: usize, kind: BlockKind) {
        let code = match kind {
            BlockKind::Ordinary => 0,
            BlockKind::YoungArray => 1,
            BlockKind::ReachedArray => 2,
            BlockKind::Evacuating(GroupNumber(number)) => BlockKind::FIRST_GROUP + number,
        };
        self.kinds[block_index(address)].store(code, Relaxed);
    }

    /// Enters a new object for the cards that start within it.
    #[inline(always)]
    pub fn note_start(&self, address: usize, size: usize) {
        let mut card = (address + card_size() - 1) & !(card_size() - 1);
        while card < address + size {
            self.starts[(card - OLD_SPACE) >> card_shift()].store(Compressed::from_address(address).0, Relaxed);
            card += card_size();
        }
    }

    #[inline(always)]
    pub fn prefetch_card(&self, card: usize) {
        self.live.prefetch(card);
        arch::prefetch(self.starts.as_ptr().wrapping_add((card - OLD_SPACE) >> card_shift()).addr());
    }

    /// Visits the live objects that overlap the range, which starts at a card.
    ///
    /// # Safety
    /// The world is stopped, and none of those objects has been forwarded.
    #[inline(always)]
    pub unsafe fn for_each_object<'t>(&self, range: Range<usize>, mut visit: impl FnMut(Obj<'t>)) {
        let mut next = if self.live.is_set(range.start) {
            Some(Compressed(self.starts[(range.start - OLD_SPACE) >> card_shift()].load(Relaxed)).address())
        } else {
            self.live.next_set(range.clone())
        };
        while let Some(address) = next {
            // SAFETY: an object starts after a hole, and where another one ends.
            let object = unsafe { object_at(address) };
            let end = address + object.size();
            visit(object);
            next = self.live.next_set(end..range.end);
        }
    }
}
