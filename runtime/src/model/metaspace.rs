//! Memory below 1 GiB for classes, methods and their dispatch tables, and the account that the limits are held against.

use super::FreeList;
use super::layout::METASPACE_MEMORY;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// A gap smaller than this is given up as soon as a block does not fit in it.
const USEFUL_GAP: usize = 1024;

/// Room for any but a huge class.
const USUAL_CLASS: usize = 256 << 10;

struct Space {
    top: usize,
    used: usize,
    free: FreeList,
    /// Between the blocks that are set aside, the lowest last.
    gaps: Vec<Range<usize>>,
}

static SPACE: LazyLock<Mutex<Space>> = LazyLock::new(|| {
    Mutex::new(Space { top: METASPACE_MEMORY.start(), used: 0, free: FreeList::new(), gaps: Vec::new() })
});

fn block_size(size: usize) -> usize {
    size.max(1).next_multiple_of(16)
}

impl Space {
    fn take_unused(&mut self, size: usize) -> Option<usize> {
        while size <= USEFUL_GAP && self.gaps.last().is_some_and(|gap| gap.len() < size) {
            self.gaps.pop();
        }
        let start = match self.gaps.last_mut() {
            Some(gap) if gap.len() >= size => &mut gap.start,
            _ if METASPACE_MEMORY.cover(self.top + size).is_ok() => &mut self.top,
            _ => return None,
        };
        *start += size;
        Some(*start - size)
    }
}

/// The address of `size` zeroed bytes aligned to 16, unless the space is full.
pub fn allocate(size: usize) -> Option<usize> {
    let size = block_size(size);
    let mut space = SPACE.lock();
    let address = if let Some(address) = space.free.take(size) {
        // SAFETY: the block was given up by `free`.
        unsafe { (address as *mut u8).write_bytes(0, size) };
        address
    } else {
        space.take_unused(size)?
    };
    space.used += size;
    Some(address)
}

/// As [`allocate`], preferring a block that was set aside and that nothing has taken yet.
pub fn allocate_at(block: Option<Range<usize>>, size: usize) -> Option<usize> {
    let Some(block) = block.filter(|block| block.len() == size) else { return allocate(size) };
    SPACE.lock().used += block_size(size);
    Some(block.start)
}

/// Keeps blocks for [`allocate_at`], and returns those that overlap an earlier one or lie too high.
pub fn set_aside(mut blocks: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let mut space = SPACE.lock();
    blocks.sort_unstable_by_key(|block| block.start);
    blocks.retain(|block| {
        let top = space.top;
        let end = block.start + block_size(block.len());
        let fits = top <= block.start
            && end <= METASPACE_MEMORY.start() + METASPACE_MEMORY.size() / 4
            && METASPACE_MEMORY.cover(end).is_ok();
        if fits {
            space.gaps.push(top..block.start);
            space.top = end;
        }
        !fits
    });
    space.gaps.reverse();
    blocks
}

/// # Safety
/// The block came from [`allocate`] with this size, and nothing refers to it.
pub unsafe fn free(address: usize, size: usize) {
    let size = block_size(size);
    let mut space = SPACE.lock();
    space.used -= size;
    space.free.add(address, size);
}

static CLASS_BYTES: AtomicUsize = AtomicUsize::new(0);
static CODE_BYTES: AtomicUsize = AtomicUsize::new(0);

/// What a class adds to the account, for as long as it lives.
#[derive(Default)]
pub struct Charge {
    class: usize,
    code: usize,
}

impl Charge {
    /// `class_file` is zero for a file that is mapped. About half of one is code and constants, and the rest is text,
    /// which `java` does not count either.
    pub fn new(class_block: usize, class_file: usize) -> Charge {
        let charge = Charge { class: block_size(class_block), code: class_file / 2 };
        CLASS_BYTES.fetch_add(charge.class, Relaxed);
        CODE_BYTES.fetch_add(charge.code, Relaxed);
        charge
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        CLASS_BYTES.fetch_sub(self.class, Relaxed);
        CODE_BYTES.fetch_sub(self.code, Relaxed);
    }
}

/// In bytes.
pub struct Usage {
    /// The blocks in use, and the code of their classes.
    pub total: usize,
    /// The classes' own blocks.
    pub classes: usize,
    /// The blocks that were handed out and are free again.
    pub free: usize,
    /// So little is left that a class may not fit, in whatever sizes the free blocks come.
    pub is_nearly_full: bool,
}

pub fn usage() -> Usage {
    let space = SPACE.lock();
    let free = space.top - METASPACE_MEMORY.start() - space.used;
    Usage {
        total: space.used + CODE_BYTES.load(Relaxed),
        classes: CLASS_BYTES.load(Relaxed),
        free,
        is_nearly_full: space.used > METASPACE_MEMORY.size() / 8 * 7
            || free < USUAL_CLASS && METASPACE_MEMORY.cover(space.top + USUAL_CLASS).is_err(),
    }
}
