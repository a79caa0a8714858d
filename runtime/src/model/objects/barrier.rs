//! What follows each store of a reference: a mark in the card table, by which a nursery collection finds the slots that
//! have changed. Compiled code has the same barrier as an operation of its IR.
//!
//! Only a pause reads or clears the marks, and no safepoint comes between a store and its barrier. So the order in which
//! other cores see them does not matter. The nursery's own cards are never cleared, which makes its stores cheap.

use crate::model::layout::{CARD_SUMMARY, CARD_TABLE, OLD_SPACE, block_shift, card_shift};
use std::ops::Range;

/// # Safety
/// `slot` lies in the heap or among the roots.
#[inline(always)]
pub unsafe fn after_store(slot: usize) {
    let card = (CARD_TABLE + (slot >> card_shift())) as *mut u8;
    // SAFETY: the tables cover both.
    unsafe {
        if card.read_volatile() == 0 {
            std::hint::cold_path();
            card.write_volatile(1);
            ((CARD_SUMMARY + (slot >> block_shift())) as *mut u8).write_volatile(1);
        }
    }
}

/// # Safety
/// `slots` lie in the heap.
#[inline]
pub unsafe fn after_copy(slots: Range<usize>) {
    if slots.start >= OLD_SPACE && !slots.is_empty() {
        for (table, shift) in [(CARD_TABLE, card_shift()), (CARD_SUMMARY, block_shift())] {
            let (first, last) = (slots.start >> shift, (slots.end - 1) >> shift);
            // SAFETY: as in `after_store`.
            unsafe { ((table + first) as *mut u8).write_bytes(1, last - first + 1) }
        }
    }
}
