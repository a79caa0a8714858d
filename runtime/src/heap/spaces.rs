//! The extents of the spaces, and the side tables of the old one.

use crate::arch::memory::{self, Mapping};
use crate::model::layout::{self, *};
use parking_lot::{Mutex, MutexGuard};
use std::io;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub const CARD_SIZE: usize = 1 << CARD_SHIFT;
const FIRST_EDEN: usize = 4 << 20;
const LARGEST_EDEN: usize = 64 << 20;
pub const FIRST_FULL_COLLECTION: usize = 24 << 20;

pub static EDEN_TOP: AtomicUsize = AtomicUsize::new(EDEN);
pub static EDEN_END: AtomicUsize = AtomicUsize::new(EDEN);

pub struct Spaces {
    pub max_size: usize,
    pub eden_size: usize,
    pub smallest_eden: usize,
    pub largest_eden: usize,
    /// The objects that have survived one collection.
    pub survivors: Range<usize>,
    pub old_top: usize,
    /// Above this, the old space is untouched.
    pub old_touched: usize,
    /// The size of the old space that calls for a full collection.
    pub old_threshold: usize,
    /// For each card of the old space: the compressed address of the object that covers its first byte.
    starts: Mapping,
}

static SPACES: OnceLock<Mutex<Spaces>> = OnceLock::new();

/// Never held across a safepoint.
pub fn spaces() -> MutexGuard<'static, Spaces> {
    SPACES.get().expect("the heap is reserved first").lock()
}

pub fn max_size() -> usize {
    spaces().max_size
}

/// Maps the heap. A size beyond what 32-bit references reach is cut down to that.
pub fn reserve(max_size: usize, initial_size: usize) -> io::Result<()> {
    let max_size = max_size.min(ADDRESS_LIMIT - OLD_SPACE - 4 * LARGEST_EDEN).next_multiple_of(1 << 16);
    let largest_eden = (max_size / 5).min(LARGEST_EDEN).next_multiple_of(1 << 16);
    // Promotion never fails: the old space has room for a whole nursery beyond the limit.
    let old_size = max_size + 3 * largest_eden;
    layout::reserve()?;
    for (start, size) in [(EDEN, largest_eden), (SURVIVORS[0], largest_eden), (SURVIVORS[1], largest_eden)] {
        memory::reserve_at(start..start + size)?;
    }
    memory::reserve_at(OLD_SPACE..OLD_SPACE + old_size)?;
    // Short programs stay below these marks, and so stay small.
    memory::prefer_huge_pages(EDEN + FIRST_EDEN..EDEN + largest_eden);
    memory::prefer_huge_pages(OLD_SPACE + FIRST_EDEN..OLD_SPACE + old_size);
    let eden_size = FIRST_EDEN.max(initial_size / 4).min(largest_eden);
    EDEN_END.store(EDEN + eden_size, Ordering::Relaxed);
    let spaces = Spaces {
        max_size,
        eden_size,
        smallest_eden: eden_size,
        largest_eden,
        survivors: SURVIVORS[0]..SURVIVORS[0],
        old_top: OLD_SPACE,
        old_touched: OLD_SPACE,
        old_threshold: FIRST_FULL_COLLECTION.max(initial_size).min(max_size - largest_eden),
        starts: Mapping::new(old_size / CARD_SIZE * 4 + 4)?,
    };
    SPACES.get_or_init(|| Mutex::new(spaces));
    Ok(())
}

impl Spaces {
    pub fn old_size(&self) -> usize {
        self.old_top - OLD_SPACE
    }

    pub fn used(&self) -> usize {
        self.old_size() + self.survivors.len() + EDEN_TOP.load(Ordering::Relaxed) - EDEN
    }

    pub fn capacity(&self) -> usize {
        (self.old_threshold + self.eden_size).max(self.used()).min(self.max_size)
    }

    /// Takes `size` bytes at the top of the old space.
    #[inline(always)]
    pub fn allocate_old(&mut self, size: usize) -> usize {
        let address = self.old_top;
        self.old_top += size;
        let mut card = address.next_multiple_of(CARD_SIZE);
        while card < self.old_top {
            // SAFETY: the table covers the old space, which has room by the policy's accounting.
            unsafe { *self.start_entry(card) = (address >> REFERENCE_SHIFT) as u32 };
            card += CARD_SIZE;
        }
        address
    }

    #[inline(always)]
    fn start_entry(&self, card: usize) -> *mut u32 {
        self.starts.as_ptr::<u32>().wrapping_add((card - OLD_SPACE) / CARD_SIZE)
    }

    /// The object that covers the first byte of the card at `card`, which is below the top.
    pub fn object_covering(&self, card: usize) -> usize {
        // SAFETY: `allocate_old` has filled the entry.
        (unsafe { *self.start_entry(card) } as usize) << REFERENCE_SHIFT
    }
}

/// The card bytes of a range of addresses.
///
/// # Safety
/// The world is stopped, and no other slice of these cards is in use.
pub unsafe fn cards(range: Range<usize>) -> &'static mut [u8] {
    let (first, end) = (range.start / CARD_SIZE, range.end.div_ceil(CARD_SIZE));
    // SAFETY: the table covers every address, and by the contract.
    unsafe { std::slice::from_raw_parts_mut((CARD_TABLE + first) as *mut u8, end - first) }
}
