//! Where one thread of a nursery collection puts objects in the old space: in the holes of blocks that it has to itself.
//!
//! The objects enter `Tables::live` only when all threads are done, so one that scans a card meets none of them.

use super::old_space::{Holes, OldSpace};
use super::tables::{Tables, block_size, card_size};
use parking_lot::Mutex;
use std::ops::Range;

/// An object of this many blocks takes a run to itself. A smaller one shares a run of this many times its size.
const RUN_FACTOR: usize = 4;
/// Larger objects are not worth copying, and lie in the old space from the start.
pub const LARGEST_YOUNG: usize = 512 << 10;

/// How many bytes of free blocks promoting `size` bytes may take. No way to place an object wastes more than a quarter: a shared
/// run is left when an object does not fit, and the next is four times that object's size.
pub fn room_for(size: usize, threads: usize) -> usize {
    size + size / 2 + threads * (RUN_FACTOR * LARGEST_YOUNG.min(RUN_FACTOR * block_size()) + 3 * block_size())
}

/// Memory that is filled from its start.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    start: usize,
    top: usize,
    end: usize,
}

impl Cursor {
    pub fn new(range: Range<usize>) -> Cursor {
        Cursor { start: range.start, top: range.start, end: range.end }
    }

    #[inline(always)]
    pub fn take(&mut self, size: usize) -> Option<usize> {
        let address = self.top;
        if address + size > self.end {
            return None;
        }
        self.top += size;
        Some(address)
    }

    /// Undoes the last `take`, if that gave this memory.
    pub fn give_back(&mut self, address: usize, size: usize) {
        if self.top == address + size && address >= self.start {
            self.top = address;
        }
    }
}

/// Goes through the holes of one block after another.
#[derive(Default)]
struct Lane {
    hole: Cursor,
    block: Range<usize>,
}

/// Objects are sorted by size, so that a larger one does not skip the holes that small ones could fill.
#[derive(Clone, Copy)]
enum Size {
    Small,
    Medium,
}

impl Size {
    fn preferred_holes(self) -> &'static [Holes] {
        match self {
            Size::Small => &[Holes::Narrow, Holes::Wide, Holes::Sparse],
            Size::Medium => &[Holes::Wide, Holes::Sparse],
        }
    }

    fn largest(self) -> usize {
        match self {
            Size::Small => card_size(),
            Size::Medium => block_size() / 4,
        }
    }

    /// How many holes an object may skip.
    fn patience(self) -> usize {
        match self {
            Size::Small => 4,
            Size::Medium => 32,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    InHoles,
    /// While sparse blocks are emptied, since their objects pass for holes already.
    InFreeBlocks,
}

/// What a thread has done to the old space.
#[derive(Default)]
pub struct Promoted {
    filled: Vec<Range<usize>>,
    /// Blocks with room left.
    unfinished: Vec<Range<usize>>,
}

impl Promoted {
    pub fn enter(&self, old: &mut OldSpace) {
        self.filled.iter().for_each(|range| old.add(range.clone()));
    }

    /// Comes when the objects of all threads have been entered.
    pub fn offer_rest(&self, old: &mut OldSpace) {
        self.unfinished.iter().for_each(|range| old.sweep(range.clone()));
    }
}

pub struct Promoter<'a, 'o> {
    old: &'a Mutex<&'o mut OldSpace>,
    tables: Tables,
    placement: Placement,
    /// By `Size`.
    lanes: [Lane; 2],
    shared_run: Cursor,
    own_run: Cursor,
    done: Promoted,
}

impl<'a, 'o> Promoter<'a, 'o> {
    pub fn new(old: &'a Mutex<&'o mut OldSpace>, tables: Tables, placement: Placement) -> Self {
        Promoter {
            old,
            tables,
            placement,
            lanes: Default::default(),
            shared_run: Cursor::default(),
            own_run: Cursor::default(),
            done: Promoted::default(),
        }
    }

    #[inline(always)]
    pub fn allocate(&mut self, size: usize) -> usize {
        let address = self.lanes[Size::Small as usize].hole.take(size).unwrap_or_else(|| self.allocate_slowly(size));
        self.tables.note_start(address, size);
        address
    }

    /// Undoes the last `allocate`.
    pub fn give_back(&mut self, address: usize, size: usize) {
        let [small, medium] = &mut self.lanes;
        for cursor in [&mut small.hole, &mut medium.hole, &mut self.shared_run, &mut self.own_run] {
            cursor.give_back(address, size);
        }
        // Threads that race for the same large objects would otherwise each take room for all of them.
        if self.own_run.top == self.own_run.start && self.own_run.end > self.own_run.start {
            let run = std::mem::take(&mut self.own_run);
            self.old.lock().sweep(run.start..run.end);
        }
    }

    #[inline(never)]
    fn allocate_slowly(&mut self, size: usize) -> usize {
        for class in [Size::Small, Size::Medium].into_iter().filter(|class| size <= class.largest()) {
            for _ in 0..class.patience() {
                if let Some(address) = self.lanes[class as usize].hole.take(size) {
                    return address;
                }
                self.next_hole(class);
            }
        }
        if let Some(address) = self.shared_run.take(size) {
            return address;
        }
        let is_shared = size < RUN_FACTOR * block_size();
        let mut run =
            Cursor::new(self.old.lock().take_run(size, if is_shared { RUN_FACTOR * size } else { size }).range);
        let address = run.take(size).expect("the run is large enough");
        let earlier = std::mem::replace(if is_shared { &mut self.shared_run } else { &mut self.own_run }, run);
        self.leave_run(earlier);
        address
    }

    fn next_hole(&mut self, class: Size) {
        let Lane { hole, mut block } = std::mem::take(&mut self.lanes[class as usize]);
        self.note_filled(hole);
        let mut next = self.tables.live.next_gap(hole.end..block.end);
        // A thread of the program may have filled a block since it was offered.
        self.lanes[class as usize] = loop {
            if let Some(hole) = next {
                break Lane { hole: Cursor::new(hole), block };
            }
            block = self.next_block(class);
            next = self.tables.live.next_gap(block.clone());
        };
    }

    fn next_block(&self, class: Size) -> Range<usize> {
        let mut old = self.old.lock();
        let kinds = if self.placement == Placement::InHoles { class.preferred_holes() } else { &[] };
        let offered = kinds.iter().find_map(|&holes| old.take_offer(holes));
        offered.unwrap_or_else(|| old.take_run(block_size(), block_size()).range)
    }

    fn note_filled(&mut self, cursor: Cursor) {
        if cursor.top > cursor.start {
            self.done.filled.push(cursor.start..cursor.top);
        }
    }

    fn leave_run(&mut self, run: Cursor) {
        self.note_filled(run);
        if run.top < run.end {
            self.done.unfinished.push(run.top..run.end);
        }
    }

    pub fn finish(mut self) -> Promoted {
        self.leave_run(self.shared_run);
        self.leave_run(self.own_run);
        for Lane { hole, block } in std::mem::take(&mut self.lanes) {
            self.note_filled(hole);
            if !block.is_empty() {
                self.done.unfinished.push(block);
            }
        }
        self.done
    }
}
