//! Where one thread of a nursery collection puts objects in the old space: in the holes of blocks that it has to itself.
//!
//! The objects enter `Tables::live` only when all threads are done, so one that scans a card meets none of them.

use super::old_space::{Holes, OldSpace};
use super::tables::{Tables, block_size, card_size};
use parking_lot::Mutex;
use std::ops::Range;

/// An object takes a run of blocks to itself from this size on. A smaller one shares a run of a few times its size.
const OWN_RUN: usize = 128 << 10;
const OBJECTS_PER_RUN: usize = 4;

/// How many bytes of free blocks promoting `size` bytes may take. A run is left when an object does not fit, which wastes
/// less than a quarter of the next one.
pub fn room_for(size: usize, threads: usize) -> usize {
    size + size / 3 + threads * (OWN_RUN * OBJECTS_PER_RUN + 3 * block_size())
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
    run: Cursor,
    done: Promoted,
}

impl<'a, 'o> Promoter<'a, 'o> {
    pub fn new(old: &'a Mutex<&'o mut OldSpace>, tables: Tables, placement: Placement) -> Self {
        Promoter {
            old,
            tables,
            placement,
            lanes: Default::default(),
            run: Cursor::default(),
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
        for cursor in [&mut small.hole, &mut medium.hole, &mut self.run] {
            cursor.give_back(address, size);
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
        self.run.take(size).unwrap_or_else(|| {
            self.leave_run();
            let ideal = if size < OWN_RUN { OBJECTS_PER_RUN * size } else { size };
            self.run = Cursor::new(self.old.lock().take_run(size, ideal).range);
            self.run.take(size).expect("the run is large enough")
        })
    }

    fn next_hole(&mut self, class: Size) {
        let Lane { hole, ref block } = self.lanes[class as usize];
        let rest = hole.end..block.end;
        self.note_filled(hole);
        let next = self.tables.live.next_gap(rest).unwrap_or_else(|| {
            let block = self.next_block(class);
            self.lanes[class as usize].block = block.clone();
            self.tables.live.next_gap(block).expect("the block has a hole")
        });
        self.lanes[class as usize].hole = Cursor::new(next);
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

    fn leave_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        self.note_filled(run);
        if run.top < run.end {
            self.done.unfinished.push(run.top..run.end);
        }
    }

    pub fn finish(mut self) -> Promoted {
        self.leave_run();
        for Lane { hole, block } in std::mem::take(&mut self.lanes) {
            self.note_filled(hole);
            if !block.is_empty() {
                self.done.unfinished.push(block);
            }
        }
        self.done
    }
}
