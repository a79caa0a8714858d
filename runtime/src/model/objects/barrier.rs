//! What follows each store of a reference: a mark in the card table, by which a nursery collection finds the slots that
//! may point into the nursery. Compiled code has the same barrier as an operation of its IR.

use crate::model::layout::{CARD_SHIFT, CARD_TABLE, OLD_SPACE};
use std::ops::Range;

/// # Safety
/// `slot` lies in the heap or among the roots.
#[inline(always)]
pub unsafe fn after_store(slot: usize) {
    // SAFETY: the table covers both.
    unsafe { ((CARD_TABLE + (slot >> CARD_SHIFT)) as *mut u8).write_volatile(1) }
}

/// # Safety
/// `slots` lie in the heap.
#[inline]
pub unsafe fn after_copy(slots: Range<usize>) {
    if slots.start >= OLD_SPACE && !slots.is_empty() {
        let first = slots.start >> CARD_SHIFT;
        let last = (slots.end - 1) >> CARD_SHIFT;
        // SAFETY: as in `after_store`.
        unsafe { ((CARD_TABLE + first) as *mut u8).write_bytes(1, last - first + 1) }
    }
}
