//! Blocks of memory that have been given up. Neighbours are joined, and a taker gets the smallest that is large enough.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct FreeList {
    /// The size at each address.
    by_address: BTreeMap<usize, usize>,
    /// Sizes and addresses.
    by_size: BTreeSet<(usize, usize)>,
}

impl FreeList {
    pub const fn new() -> FreeList {
        FreeList { by_address: BTreeMap::new(), by_size: BTreeSet::new() }
    }

    /// The address of so many bytes. It has any alignment that all sizes and blocks have.
    pub fn take(&mut self, size: usize) -> Option<usize> {
        let &(found, address) = self.by_size.range((size, 0)..).next()?;
        self.remove(address);
        if found > size {
            self.insert(address + size, found - size);
        }
        Some(address)
    }

    pub fn add(&mut self, address: usize, size: usize) {
        let before = self.by_address.range(..address).next_back().filter(|&(start, size)| start + size == address);
        let start = before.map_or(address, |(&start, _)| start);
        let size = self.remove(start) + size + self.remove(address + size);
        self.insert(start, size);
    }

    fn insert(&mut self, address: usize, size: usize) {
        self.by_address.insert(address, size);
        self.by_size.insert((size, address));
    }

    /// Gives the size of the block that started there, or 0.
    fn remove(&mut self, address: usize) -> usize {
        let Some(size) = self.by_address.remove(&address) else { return 0 };
        self.by_size.remove(&(size, address));
        size
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_byte_is_taken_twice_or_lost() {
        const SIZE: usize = 1000;
        let (mut list, mut random) = (FreeList::new(), fastrand::Rng::with_seed(1));
        let (mut is_taken, mut blocks) = ([false; SIZE], Vec::new());
        list.add(0, SIZE);
        for _ in 0..10_000 {
            let size = random.usize(1..50);
            if let Some(address) = list.take(size) {
                assert!(!is_taken[address..][..size].contains(&true));
                is_taken[address..][..size].fill(true);
                blocks.push((address, size));
            } else {
                assert!(is_taken.windows(size).all(|bytes| bytes.contains(&true)));
                let (address, size) = blocks.swap_remove(random.usize(..blocks.len()));
                is_taken[address..][..size].fill(false);
                list.add(address, size);
            }
        }
        blocks.into_iter().for_each(|(address, size)| list.add(address, size));
        assert_eq!((list.take(SIZE), list.take(1)), (Some(0), None));
    }
}
