//! Blocks of memory that have been given up, kept by size for the next taker.

use std::collections::BTreeMap;

#[derive(Default)]
pub struct FreeList {
    by_size: BTreeMap<usize, Vec<usize>>,
}

impl FreeList {
    pub const fn new() -> FreeList {
        FreeList { by_size: BTreeMap::new() }
    }

    /// The size of the block for `size` bytes, a multiple of `alignment`. There are few, so that freed blocks find takers.
    pub fn block_size(size: usize, alignment: usize) -> usize {
        size.max(1).next_multiple_of((size.next_power_of_two() / 16).max(alignment))
    }

    /// The address of a block of exactly this size.
    pub fn take(&mut self, size: usize) -> Option<usize> {
        self.by_size.get_mut(&size)?.pop()
    }

    pub fn add(&mut self, address: usize, size: usize) {
        self.by_size.entry(size).or_default().push(address);
    }
}
