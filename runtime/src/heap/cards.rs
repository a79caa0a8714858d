//! Finding the marked cards. The summary has a byte for each block, so that little is read of a large heap's table.

use super::tables::{block_size, card_size};
use crate::model::layout::{CARD_SUMMARY, CARD_TABLE, FAN_OUT_SHIFT, block_shift, card_shift};
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

const FAN_OUT: usize = 1 << FAN_OUT_SHIFT;

/// Clears the marks of the blocks in `range`, and adds the address of each card that had one to `found`.
///
/// # Safety
/// The range starts at a block, and lies in the old space or among the roots. The world is stopped, and no other thread
/// uses these cards.
pub unsafe fn take_marked(range: Range<usize>, found: &mut Vec<usize>) {
    let summary = (CARD_SUMMARY + (range.start >> block_shift())) as *mut u8;
    // SAFETY: by the contract.
    let summary = unsafe { std::slice::from_raw_parts_mut(summary, range.len().div_ceil(block_size())) };
    if summary.iter().fold(0, |any, mark| any | mark) == 0 {
        return;
    }
    for_each_taken(summary, |block| {
        let block = range.start + (block << block_shift());
        // SAFETY: as above. The table is mapped in whole pages.
        let cards = unsafe { &mut *((CARD_TABLE + (block >> card_shift())) as *mut [u8; FAN_OUT]) };
        for_each_taken(cards, |card| found.push(block + (card << card_shift())));
    });
}

/// Clears the marks, and visits the index of each.
#[inline(always)]
fn for_each_taken(marks: &mut [u8], mut visit: impl FnMut(usize)) {
    let (words, rest) = marks.as_chunks_mut::<8>();
    for (index, word) in words.iter_mut().enumerate() {
        // A mark is 1, so each has one bit.
        let mut bits = u64::from_le_bytes(*word);
        if bits != 0 {
            *word = [0; 8];
        }
        while bits != 0 {
            visit(8 * index + bits.trailing_zeros() as usize / 8);
            bits &= bits - 1;
        }
    }
    for (index, mark) in rest.iter_mut().enumerate().filter(|(_, mark)| **mark != 0) {
        *mark = 0;
        visit(8 * words.len() + index);
    }
}

/// Whether a nursery collection would find the slot.
///
/// # Safety
/// The slot lies in the old space or among the roots.
pub unsafe fn is_marked(slot: usize) -> bool {
    let marks = [CARD_TABLE + (slot >> card_shift()), CARD_SUMMARY + (slot >> block_shift())];
    // SAFETY: the tables cover both.
    marks.into_iter().all(|mark| unsafe { *(mark as *const u8) } != 0)
}

/// Visits the marked cards, more or less, while the program runs.
///
/// # Safety
/// The range is whole blocks of the old space.
pub unsafe fn glance(range: Range<usize>, mut visit: impl FnMut(usize)) {
    /// Visits the addresses that are marked among those which eight bytes of a table stand for.
    unsafe fn each_of_eight(table: usize, shift: u32, first: usize, mut visit: impl FnMut(usize)) {
        // SAFETY: the tables cover the old space in whole pages.
        let mut bits = u64::from_le(unsafe { ((table + (first >> shift)) as *const u64).read_volatile() });
        while bits != 0 {
            visit(first + ((bits.trailing_zeros() as usize / 8) << shift));
            bits &= bits - 1;
        }
    }
    for blocks in range.step_by(8 * block_size()) {
        // SAFETY: by the contract.
        unsafe {
            each_of_eight(CARD_SUMMARY, block_shift(), blocks, |block| {
                for cards in (block..block + block_size()).step_by(8 * card_size()) {
                    each_of_eight(CARD_TABLE, card_shift(), cards, &mut visit);
                }
            });
        }
    }
}

/// The addresses that a card stands for.
#[inline(always)]
pub fn extent(card: usize) -> Range<usize> {
    card..card + card_size()
}

/// The marked cards of the old space, for several threads to take.
pub struct MarkedCards {
    next: AtomicUsize,
    end: usize,
}

impl MarkedCards {
    /// # Safety
    /// As for [`take_marked`], while this is in use.
    pub unsafe fn new(range: Range<usize>) -> MarkedCards {
        MarkedCards { next: range.start.into(), end: range.end }
    }

    /// Fills `found` with some that no other thread gets. It stays empty when none are left.
    pub fn take_some(&self, found: &mut Vec<usize>) {
        // Enough to keep the memory system busy.
        const WANTED: usize = 32;
        let stride = FAN_OUT * block_size();
        found.clear();
        while found.len() < WANTED {
            let start = self.next.fetch_add(stride, Relaxed);
            if start >= self.end {
                return;
            }
            // SAFETY: the counter gives each part to one thread.
            unsafe { take_marked(start..self.end.min(start + stride), found) };
        }
    }
}
