//! The extents of the spaces, and what fits in them.

use super::old_space::OldSpace;
use super::promotion::{self, Cursor};
use super::tables::{BlockKind, block_size};
use crate::arch::labels::{Label, Purpose};
use crate::arch::region::{Region, Taker};
use crate::arch::{limits, memory};
use crate::model::layout::{self, EDEN, OLD_SPACE, SURVIVORS};
use crate::model::{Class, Owner};
use crate::options::Options;
use parking_lot::{Mutex, MutexGuard};
use std::io;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

pub const FIRST_EDEN: usize = 4 << 20;
/// Whatever `-Xms` says: what a larger one costs is not known before a collection.
const LARGEST_FIRST_EDEN: usize = 16 << 20;
const LARGEST_EDEN: usize = 64 << 20;
/// The eden's size is a multiple of this.
pub const EDEN_STEP: usize = 64 << 10;
/// What the old space has mapped beyond all that the policy counts: for the boot layer, and for objects that must exist.
const SLACK: usize = 1 << 20;

static EDEN_MEMORY: Region = Region::new(Taker::Heap, EDEN..EDEN + LARGEST_EDEN);
static SURVIVOR_MEMORY: [Region; 2] = [survivor_memory(SURVIVORS[0]), survivor_memory(SURVIVORS[1])];

const fn survivor_memory(start: usize) -> Region {
    Region::new(Taker::Heap, start..start + survivor_size(LARGEST_EDEN))
}

pub const fn survivor_size(eden_size: usize) -> usize {
    eden_size / 4
}

/// The part of the eden that threads take from without a lock. A pinned array may lie at its end, with more behind.
pub static EDEN_TOP: AtomicUsize = AtomicUsize::new(EDEN);
pub static EDEN_END: AtomicUsize = AtomicUsize::new(EDEN);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stress {
    Off,
    /// Threads share the least work, and blocks are emptied whether they are sparse or not.
    On,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub max_size: usize,
    pub initial_size: usize,
    pub reference_shift: u32,
    pub threads: usize,
    pub pause_target: Duration,
    pub stress: Stress,
}

impl Settings {
    pub fn of(options: &Options) -> Settings {
        Settings {
            max_size: options.max_heap.next_multiple_of(EDEN_STEP),
            initial_size: options.initial_heap,
            reference_shift: options.reference_shift,
            // Under a limit, the helpers' stacks would take room from the heap.
            threads: if limits::mappable_memory().is_some() { 1 } else { options.collector_threads },
            pause_target: options.pause_target,
            stress: if options.stress_gc.is_some() { Stress::On } else { Stress::Off },
        }
    }
}

/// A large array in the old space that nursery collections still look after.
pub struct YoungArray {
    pub range: Range<usize>,
    pub has_survived: bool,
}

/// Memory of the old space that a thread of the program has taken.
pub struct Taken {
    pub address: usize,
    /// How many of its first bytes hold what was there before. The rest are zero.
    pub stale: usize,
}

pub struct Spaces {
    pub settings: Settings,
    /// The most that the heap holds. It is below `Settings::max_size` only if it exceeds the machine's memory too.
    pub limit: usize,
    pub eden_size: usize,
    pub first_eden: usize,
    pub largest_eden: usize,
    /// Where the part of the eden ends that may be used before the next collection.
    open_end: usize,
    /// Holds the objects that have survived one collection.
    pub survivors: Range<usize>,
    /// The arrays in the nursery that were pinned during the last collection, in order.
    pub obstacles: Vec<Range<usize>>,
    pub young_arrays: Vec<YoungArray>,
    /// The bytes of those that have been made since the last collection.
    pub new_array_bytes: usize,
    pub old: OldSpace,
    /// The owners of the classes of objects that have been made in the old space since the last pause, during a marking.
    pub new_owners: Vec<&'static Owner>,
    /// What is left of the blocks that a thread of the program has taken last. Each pause empties it.
    pub direct: Cursor,
}

static SPACES: OnceLock<Mutex<Spaces>> = OnceLock::new();

/// Never held across a safepoint.
pub fn spaces() -> MutexGuard<'static, Spaces> {
    SPACES.get().expect("the heap is reserved first").lock()
}

pub fn max_size() -> usize {
    spaces().settings.max_size
}

/// Maps the heap.
///
/// # Safety
/// As for [`layout::reserve`].
pub unsafe fn reserve(settings: Settings) -> io::Result<()> {
    let limit = settings.max_size.min(layout::largest_heap(settings.reference_shift));
    let largest_eden = (limit / 5).min(LARGEST_EDEN).next_multiple_of(EDEN_STEP);
    // Large arrays leave gaps between them, and promotion never fails.
    let block = 1 << (settings.reference_shift + 2 * layout::FAN_OUT_SHIFT);
    let old_size = limit + limit / 4 + 3 * largest_eden + settings.threads * (2 * SLACK + 3 * block) + 2 * SLACK;
    let old_size = old_size.min(layout::address_limit(settings.reference_shift) - OLD_SPACE);
    // No table needs to cover what the process could never map.
    let old_size = old_size.min(limits::mappable_memory().unwrap_or(usize::MAX));
    // SAFETY: by the contract.
    unsafe { layout::reserve(settings.reference_shift, OLD_SPACE + old_size) }?;
    EDEN_MEMORY.reserve(EDEN + largest_eden)?;
    for space in &SURVIVOR_MEMORY {
        space.reserve(space.start() + survivor_size(largest_eden))?;
    }
    let old = OldSpace::new(old_size)?;
    Label::new(EDEN..OLD_SPACE + old_size, Purpose::JavaHeap).keep();
    // Short programs stay below these marks, and so stay small.
    memory::prefer_huge_pages(EDEN + FIRST_EDEN..EDEN + largest_eden);
    memory::prefer_huge_pages(OLD_SPACE + FIRST_EDEN..OLD_SPACE + old_size);
    let card_of = |address: usize| layout::CARD_TABLE + (address >> layout::card_shift());
    memory::prefer_huge_pages(card_of(OLD_SPACE + (512 << 20))..card_of(OLD_SPACE + old_size));
    let eden_size = (settings.initial_size / 4).clamp(FIRST_EDEN, LARGEST_FIRST_EDEN).min(largest_eden);
    let eden_size = eden_size.next_multiple_of(EDEN_STEP);
    map_nursery(eden_size)?;
    let mut spaces = Spaces {
        settings,
        limit,
        eden_size,
        first_eden: eden_size,
        largest_eden,
        open_end: EDEN,
        survivors: SURVIVORS[0]..SURVIVORS[0],
        obstacles: Vec::new(),
        young_arrays: Vec::new(),
        new_array_bytes: 0,
        old,
        new_owners: Vec::new(),
        direct: Cursor::default(),
    };
    if !spaces.can_map(0) {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    spaces.open_eden();
    SPACES.get_or_init(|| Mutex::new(spaces));
    Ok(())
}

/// Makes sure that an eden of this size and its survivor spaces have memory.
pub fn map_nursery(size: usize) -> io::Result<()> {
    EDEN_MEMORY.cover(EDEN + size)?;
    SURVIVOR_MEMORY.iter().try_for_each(|space| space.cover(space.start() + survivor_size(size)))
}

/// Gives the old space some room to grow, if the system has it, before something else takes the memory.
pub fn map_ahead() {
    const ROOM: usize = 8 << 20;
    spaces().can_map(ROOM);
}

/// Takes memory from the eden, which the caller must zero.
#[inline]
pub fn take_young(size: usize) -> Option<usize> {
    // The end comes first, since it moves after the top does when an obstacle is passed.
    let end = EDEN_END.load(Ordering::Acquire);
    EDEN_TOP.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |top| Some(top + size).filter(|&top| top <= end)).ok()
}

impl Spaces {
    /// What the next collection may promote, with an eden of this size.
    fn promotion_room(&self, eden_size: usize) -> usize {
        let pinned: usize = self.obstacles.iter().map(Range::len).sum();
        promotion::room_for(self.survivors.len() + pinned + eden_size, self.settings.threads)
    }

    /// Whether the old space can grow by `size` bytes, beside all that a collection may promote.
    pub fn can_map(&self, size: usize) -> bool {
        self.old.can_grow(self.promotion_room(self.eden_size) + size + SLACK)
    }

    /// As [`Spaces::can_map`], but half of the slack may be taken too.
    pub fn can_spare(&self, size: usize) -> bool {
        self.old.can_grow(self.promotion_room(self.open_end - EDEN) + size + SLACK / 2)
    }

    /// Whether `size` more bytes fit in the old space, with `spare` bytes to spare under the limit.
    pub fn has_room_in_old(&mut self, size: usize, spare: usize) -> bool {
        let growth = self.old.growth_for(size);
        self.occupied() + size + spare <= self.limit
            && self.old.footprint() + size <= self.limit
            && self.can_map(growth)
    }

    /// Opens as much of the empty eden as the heap's limit allows, and as the old space could take over.
    pub fn open_eden(&mut self) {
        EDEN_TOP.store(EDEN, Ordering::Relaxed);
        let mut size = self.eden_size.min(self.limit.saturating_sub(self.occupied()));
        if !self.can_map(0) {
            size = size.min(self.old.mapped_room().saturating_sub(self.promotion_room(0) + SLACK) / 3 * 2);
        }
        self.open_end = EDEN + size;
        self.open_eden_from(EDEN);
    }

    fn open_eden_from(&self, start: usize) {
        let obstacle = self.obstacles.iter().map(|obstacle| obstacle.start).find(|&obstacle| obstacle >= start);
        EDEN_TOP.store(start, Ordering::Relaxed);
        EDEN_END.store(self.open_end.min(obstacle.unwrap_or(usize::MAX)), Ordering::Release);
    }

    /// Lets allocation go on behind the pinned array at which it has stopped, if it has.
    pub fn pass_obstacle(&self) -> bool {
        let end = EDEN_END.load(Ordering::Relaxed);
        let obstacle = self.obstacles.iter().find(|obstacle| obstacle.start == end && obstacle.end < self.open_end);
        if let Some(obstacle) = obstacle {
            self.open_eden_from(obstacle.end);
        }
        obstacle.is_some()
    }

    pub fn eden_used(&self) -> usize {
        EDEN_TOP.load(Ordering::Relaxed) - EDEN
    }

    fn young_size(&self) -> usize {
        self.survivors.len() + self.eden_used()
    }

    /// The bytes of the objects that have not been found dead.
    pub fn used(&self) -> usize {
        self.old.used + self.young_size()
    }

    /// As `used`, with the holes that will not be filled.
    pub fn occupied(&self) -> usize {
        self.old.occupied() + self.young_size()
    }

    /// What the heap may come to hold before more is asked of the system, if the old space is to grow to `goal`.
    pub fn capacity(&self, goal: usize) -> usize {
        (goal.max(self.settings.initial_size) + self.eden_size).max(self.used()).min(self.settings.max_size)
    }

    /// What only a marking can free.
    pub fn tenured(&self) -> usize {
        self.old.occupied().saturating_sub(self.young_arrays.iter().map(|array| array.range.len()).sum())
    }

    /// A marking does not scan an object that is made in the old space, and so must be told of its class.
    pub fn note_instance(&mut self, class: &Class) {
        if self.old.born_marked.is_some() && !class.owner.is_alive() && self.new_owners.last() != Some(&class.owner) {
            self.new_owners.push(class.owner);
        }
    }

    /// Takes memory for one object in the old space. The caller has made sure that there is room.
    pub fn take_old(&mut self, size: usize) -> Taken {
        let taken = match self.direct.take(size) {
            Some(address) => {
                self.old.add(address..address + size);
                Taken { address, stale: size }
            }
            None => self.take_blocks(size),
        };
        self.old.tables.note_start(taken.address, size);
        taken
    }

    /// As `take_old`, for an array that a nursery collection frees if it dies soon.
    pub fn take_for_young_array(&mut self, size: usize) -> Taken {
        let taken = self.take_blocks(size);
        self.old.tables.note_start(taken.address, size);
        self.old.tables.set_kind(taken.address, BlockKind::YoungArray);
        self.young_arrays.push(YoungArray { range: taken.address..taken.address + size, has_survived: false });
        self.new_array_bytes += size;
        taken
    }

    /// For objects whose starts the caller notes. The blocks were free, so a marking writes none of their bits meanwhile.
    pub fn take_blocks(&mut self, size: usize) -> Taken {
        let run = self.old.take_run(size, size);
        let address = run.range.start;
        self.old.add(address..address + size);
        if size < block_size() {
            self.direct = Cursor::new(address + size..run.range.end);
        }
        Taken { address, stale: size.min(run.stale_end - address) }
    }

    /// From now on only a marking frees them.
    pub fn tenure_young_arrays(&mut self) {
        for array in self.young_arrays.drain(..) {
            self.old.tables.set_kind(array.range.start, BlockKind::Ordinary);
        }
    }

    /// Gives back the nursery's memory, but for what an eden of `kept` bytes needs. It has just been collected.
    pub fn release_nursery(&self, kept: usize) {
        if self.obstacles.is_empty() {
            // SAFETY: nothing lives there.
            unsafe { memory::release(EDEN + kept..EDEN + self.largest_eden) };
        }
        self.release_survivor_spaces(survivor_size(kept));
    }

    pub fn release_survivor_spaces(&self, kept: usize) {
        for start in SURVIVORS.into_iter().filter(|_| self.obstacles.is_empty()) {
            let in_use = if start == self.survivors.start { self.survivors.len() } else { 0 };
            // SAFETY: nothing lives there.
            unsafe { memory::release(start + in_use.max(kept)..start + survivor_size(self.largest_eden)) };
        }
    }
}
