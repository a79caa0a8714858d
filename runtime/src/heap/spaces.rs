//! The extents of the spaces, and the side tables of the old one.

use crate::arch::limits;
use crate::arch::memory::{self, Mapping};
use crate::arch::region::{Region, Taker};
use crate::model::layout::*;
use crate::model::{Compressed, layout};
use parking_lot::{Mutex, MutexGuard};
use std::io;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub const CARD_SIZE: usize = 1 << CARD_SHIFT;
const FIRST_EDEN: usize = 4 << 20;
const LARGEST_EDEN: usize = 64 << 20;
pub const FIRST_FULL_COLLECTION: usize = 24 << 20;

/// What the old space has mapped beyond all that the policy counts: for the boot layer, and for objects that must exist.
const SLACK: usize = 1 << 20;

static OLD_MEMORY: Region = Region::new(Taker::Heap, OLD_SPACE..ADDRESS_LIMIT);
static NURSERY_MEMORY: [Region; 3] = [nursery_space(EDEN), nursery_space(SURVIVORS[0]), nursery_space(SURVIVORS[1])];

const fn nursery_space(start: usize) -> Region {
    Region::new(Taker::Heap, start..start + LARGEST_EDEN)
}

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
    // No table needs to cover what the process could never map.
    let old_size = old_size.min(limits::mappable_memory().unwrap_or(usize::MAX));
    layout::reserve(OLD_SPACE + old_size + SLACK)?;
    for space in &NURSERY_MEMORY {
        space.reserve(space.start() + largest_eden)?;
    }
    OLD_MEMORY.reserve(OLD_SPACE + old_size + SLACK)?;
    // Short programs stay below these marks, and so stay small.
    memory::prefer_huge_pages(EDEN + FIRST_EDEN..EDEN + largest_eden);
    memory::prefer_huge_pages(OLD_SPACE + FIRST_EDEN..OLD_SPACE + old_size);
    let eden_size = FIRST_EDEN.max(initial_size / 4).min(largest_eden);
    map_nursery(eden_size)?;
    OLD_MEMORY.cover(OLD_SPACE + eden_size + SLACK)?;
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
        starts: Mapping::new((old_size + SLACK) / CARD_SIZE * 4 + 4)?,
    };
    SPACES.get_or_init(|| Mutex::new(spaces));
    Ok(())
}

/// Makes sure that the eden and both survivor spaces have this much memory.
pub fn map_nursery(size: usize) -> io::Result<()> {
    NURSERY_MEMORY.iter().try_for_each(|space| space.cover(space.start() + size))
}

/// Gives the old space some room to grow, if the system has it, before something else takes the memory.
pub fn map_ahead() {
    const ROOM: usize = 8 << 20;
    spaces().can_map(ROOM);
}

impl Spaces {
    /// Whether the system gives the old space memory for `size` more bytes, beside all that a collection may promote.
    pub fn can_map(&self, size: usize) -> bool {
        OLD_MEMORY.cover(self.old_top + self.survivors.len() + self.eden_size + size + SLACK).is_ok()
    }

    /// As [`Spaces::can_map`], but half of the slack may be taken too.
    pub fn can_spare(&self, size: usize) -> bool {
        let young = self.survivors.len() + EDEN_END.load(Ordering::Relaxed) - EDEN;
        OLD_MEMORY.cover(self.old_top + young + size + SLACK / 2).is_ok()
    }

    /// Opens as much of the empty eden as the heap's limit allows, and as the old space could take over.
    pub fn open_eden(&self) {
        let mut size = self.eden_size.min(self.max_size.saturating_sub(self.used()));
        if !self.can_map(0) {
            size = size.min(OLD_MEMORY.mapped_end().saturating_sub(self.old_top + self.survivors.len() + SLACK));
        }
        EDEN_END.store(EDEN + size, Ordering::Relaxed);
    }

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
            unsafe { *self.start_entry(card) = Compressed::from_address(address) };
            card += CARD_SIZE;
        }
        address
    }

    #[inline(always)]
    fn start_entry(&self, card: usize) -> *mut Compressed {
        self.starts.as_ptr::<Compressed>().wrapping_add((card - OLD_SPACE) / CARD_SIZE)
    }

    /// The object that covers the first byte of the card at `card`, which is below the top.
    pub fn object_covering(&self, card: usize) -> usize {
        // SAFETY: `allocate_old` has filled the entry.
        unsafe { *self.start_entry(card) }.address()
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
