//! Memory below 1 GiB for classes, methods and their dispatch tables.

use super::layout::METASPACE;
use parking_lot::Mutex;
use std::collections::BTreeMap;

struct Space {
    top: usize,
    used: usize,
    free: BTreeMap<usize, Vec<usize>>,
}

static SPACE: Mutex<Space> = Mutex::new(Space { top: METASPACE.start, used: 0, free: BTreeMap::new() });

/// Few distinct sizes, so that freed blocks find takers.
fn block_size(size: usize) -> usize {
    size.max(1).next_multiple_of((size.next_power_of_two() / 16).max(16))
}

/// The address of `size` zeroed bytes aligned to 16, unless the space is full.
pub fn allocate(size: usize) -> Option<usize> {
    let size = block_size(size);
    let mut space = SPACE.lock();
    let address = if let Some(address) = space.free.get_mut(&size).and_then(Vec::pop) {
        // SAFETY: the block was given up by `free`.
        unsafe { (address as *mut u8).write_bytes(0, size) };
        address
    } else if space.top + size <= METASPACE.end {
        space.top += size;
        space.top - size
    } else {
        return None;
    };
    space.used += size;
    Some(address)
}

/// # Safety
/// The block came from [`allocate`] with this size, and nothing refers to it.
pub unsafe fn free(address: usize, size: usize) {
    let size = block_size(size);
    let mut space = SPACE.lock();
    space.used -= size;
    space.free.entry(size).or_default().push(address);
}

/// Bytes in use, and bytes ever touched.
pub fn usage() -> (usize, usize) {
    let space = SPACE.lock();
    (space.used, space.top - METASPACE.start)
}
