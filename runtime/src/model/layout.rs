//! The address map and the layout of objects.
//!
//! Everything lies at fixed low addresses, so a reference in the heap is its address shifted right, a class id is the
//! class's address, and compiled code names cards, roots, classes and methods in 32 bits.
//!
//! A host that is not position-independent has its C heap anywhere in the first gigabyte. So only the metaspace lies there,
//! and makes do with a part of its range. The rest starts 200 MB higher, and ends where a heap of 30 GB must start.
//!
//! The shift is 3 unless the heap exceeds 30 GB. An object is a whole number of *granules* of `1 << shift` bytes. A *card*
//! is 64 granules and a *block* is 64 cards, so the tables about them have the same size whatever the shift.
//!
//! ```text
//! offset 0: | identity hash (30) | parked | locked |     offset 4: class
//! arrays:   length at 8; elements at 12, or at 16 for boolean, byte, long and double
//! mirrors:  class at 8, size at 12, number of static references at 16; statics at 128, references first
//! ```

use super::Offset;
use crate::arch::memory;
use crate::arch::region::{Region, Taker};
use crate::classfile::BasicType;
use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

/// The most memory that a routine goes through between two polls. Even on fresh pages that is well under a millisecond.
pub const SLICE_BYTES: usize = 256 << 10;

/// Classes lie in here: in all of it, unless a host has taken a part.
pub const METASPACE: Range<usize> = 0x1000_0000..0x4000_0000;
/// One byte for each block, set when one of its cards is.
pub const CARD_SUMMARY: usize = 0x4df0_0000;
/// One byte for each card, set when a reference is stored there.
pub const CARD_TABLE: usize = 0x4e00_0000;
/// The base-2 logarithm of the granules in a card, and of the cards in a block.
pub const FAN_OUT_SHIFT: u32 = 6;
pub const ROOTS: Range<usize> = 0x5200_0000..0x5a00_0000;
/// How many of the first roots are kept for saved code.
pub(super) const FIXED_ROOTS: usize = 1 << 19;
pub const EDEN: usize = 0x5a00_0000;
pub const SURVIVORS: [usize; 2] = [0x5e00_0000, 0x5f00_0000];
pub const OLD_SPACE: usize = 0x6000_0000;
pub const REFERENCE_SHIFTS: RangeInclusive<u32> = 3..=9;

/// Not an atomic, which the compiler would load again at each use.
static mut REFERENCE_SHIFT: u32 = *REFERENCE_SHIFTS.start();

#[inline(always)]
pub fn reference_shift() -> u32 {
    // SAFETY: only `reserve` writes it, before anything else runs.
    unsafe { REFERENCE_SHIFT }
}

#[inline(always)]
pub fn card_shift() -> u32 {
    reference_shift() + FAN_OUT_SHIFT
}

#[inline(always)]
pub fn block_shift() -> u32 {
    card_shift() + FAN_OUT_SHIFT
}

/// Rounds up to whole granules.
#[inline(always)]
pub fn object_size(bytes: usize) -> usize {
    let mask = (1 << reference_shift()) - 1;
    (bytes + mask) & !mask
}

/// The first address that a reference cannot name.
pub const fn address_limit(reference_shift: u32) -> usize {
    1 << (32 + reference_shift)
}

/// The rest of the addresses are the collector's room to work in.
pub const fn largest_heap(reference_shift: u32) -> usize {
    address_limit(reference_shift) - (2 << 30)
}

pub(super) static ROOT_MEMORY: Region = Region::new(Taker::Metadata, ROOTS);
pub static METASPACE_MEMORY: LazyLock<Region> = LazyLock::new(|| Region::new(Taker::Metadata, free_metaspace()));

/// Saved code only fits while the start stays the same, so that is kept if it leaves a fair amount.
fn free_metaspace() -> Range<usize> {
    const STEP: usize = 32 << 20;
    if memory::is_unmapped(METASPACE) {
        return METASPACE;
    }
    let free_from = |start: usize| {
        let taken = (start..METASPACE.end).step_by(STEP).find(|&piece| !memory::is_unmapped(piece..piece + STEP));
        start..taken.unwrap_or(METASPACE.end)
    };
    let first = free_from(METASPACE.start);
    if first.len() >= METASPACE.len() / 3 {
        return first;
    }
    METASPACE.step_by(STEP).map(free_from).max_by_key(Range::len).unwrap_or(first)
}

pub const HEADER_SIZE: u32 = 8;
pub const CLASS_OFFSET: Offset = Offset(4);
pub const LOCKED: u32 = 1;
/// Some thread sleeps until the lock is released.
pub const PARKED: u32 = 2;
pub const HASH_SHIFT: u32 = 2;
pub const ARRAY_LENGTH: Offset = Offset(8);

pub const MIRROR_CLASS: Offset = Offset(8);
pub const MIRROR_SIZE: Offset = Offset(12);
pub const MIRROR_STATIC_REFERENCES: Offset = Offset(16);
pub const MIRROR_STATICS: u32 = 128;
/// In a `ClassLoader`: the address of its `Loader`, or 0.
pub const LOADER_ADDRESS: Offset = Offset(8);

/// The base-2 logarithm of a value's size in the heap.
pub const fn size_shift(ty: BasicType) -> u32 {
    match ty {
        BasicType::Boolean | BasicType::Byte | BasicType::Void => 0,
        BasicType::Char | BasicType::Short => 1,
        BasicType::Int | BasicType::Float | BasicType::Reference => 2,
        BasicType::Long | BasicType::Double => 3,
    }
}

/// Where an array's elements start. Views of byte arrays need them aligned for `long`.
pub const fn elements_start(element: BasicType) -> u32 {
    match size_shift(element) {
        0 | 3 => 16,
        _ => 12,
    }
}

/// Maps the card table as far as it serves addresses below `end`, and prepares the roots and the metaspace.
///
/// # Safety
/// No class or object exists yet, and no other thread uses this module.
pub unsafe fn reserve(reference_shift: u32, end: usize) -> std::io::Result<()> {
    assert!(REFERENCE_SHIFTS.contains(&reference_shift) && end <= address_limit(reference_shift));
    // SAFETY: by the contract.
    unsafe { REFERENCE_SHIFT = reference_shift };
    let cards = Region::new(Taker::Metadata, CARD_SUMMARY..ROOTS.start);
    cards.reserve(ROOTS.start)?;
    cards.cover(CARD_TABLE + end.div_ceil(1 << card_shift()))?;
    ROOT_MEMORY.reserve(ROOTS.end)?;
    ROOT_MEMORY.cover(ROOTS.start + 8 * FIXED_ROOTS + 8)?;
    METASPACE_MEMORY.reserve(METASPACE.end)?;
    METASPACE_MEMORY.cover(METASPACE_MEMORY.start() + 1)
}
