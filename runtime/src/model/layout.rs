//! The address map and the layout of objects.
//!
//! Everything lies at fixed low addresses, so a reference in the heap is its address shifted right by three, a class
//! id is the class's address, and compiled code names cards, roots, classes and methods in 32 bits.
//!
//! ```text
//! offset 0: | identity hash (30) | parked | locked |     offset 4: class
//! arrays:   length at 8; elements at 12, or at 16 for boolean, byte, long and double
//! mirrors:  class at 8, size at 12, number of static references at 16; statics at 128, references first
//! ```

use super::Offset;
use crate::arch::region::{Region, Taker};
use crate::classfile::BasicType;
use std::ops::Range;

/// One byte for each 512 bytes of the low 32 GiB, set when a reference is stored there.
pub const CARD_TABLE: usize = 0x0400_0000;
pub const CARD_SHIFT: u32 = 9;
pub const ROOTS: Range<usize> = 0x0800_0000..0x1000_0000;
/// How many of the first roots are kept for saved code.
pub(super) const FIXED_ROOTS: usize = 1 << 19;
pub const METASPACE: Range<usize> = 0x1000_0000..0x4000_0000;
pub const EDEN: usize = 0x4000_0000;
pub const SURVIVORS: [usize; 2] = [0x6000_0000, 0x7000_0000];
pub const OLD_SPACE: usize = 0x8000_0000;
pub const REFERENCE_SHIFT: u32 = 3;
pub const ADDRESS_LIMIT: usize = 1 << (32 + REFERENCE_SHIFT);

pub(super) static ROOT_MEMORY: Region = Region::new(Taker::Metadata, ROOTS);
pub(super) static METASPACE_MEMORY: Region = Region::new(Taker::Metadata, METASPACE);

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
pub fn reserve(end: usize) -> std::io::Result<()> {
    let cards = Region::new(Taker::Metadata, CARD_TABLE..ROOTS.start);
    cards.reserve(ROOTS.start)?;
    cards.cover(CARD_TABLE + end.div_ceil(1 << CARD_SHIFT))?;
    ROOT_MEMORY.reserve(ROOTS.end)?;
    ROOT_MEMORY.cover(ROOTS.start + 8 * FIXED_ROOTS + 8)?;
    METASPACE_MEMORY.reserve(METASPACE.end)?;
    METASPACE_MEMORY.cover(METASPACE.start + 1)
}
