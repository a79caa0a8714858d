//! The old space's memory: which blocks are free, which have holes to fill, and which take up the machine's memory.
//!
//! Objects lie anywhere, even across blocks. Memory is handed out from the lowest address, so that the top can go back.

use super::bitmap::Bitmap;
use super::tables::{BlockKind, Tables, block_index, block_of, block_size, card_size};
use crate::arch::memory;
use crate::arch::region::{Region, Taker};
use crate::model::layout::{OLD_SPACE, REFERENCE_SHIFTS, address_limit, block_shift};
use std::io;
use std::ops::Range;
use std::sync::atomic::{Ordering, fence};

static MEMORY: Region = Region::new(Taker::Heap, OLD_SPACE..address_limit(*REFERENCE_SHIFTS.end()));

/// A block is filled again if this share of it is free, as a divisor.
const WORTH_FILLING: usize = 16;
/// Searches for runs of up to this many blocks remember how far they came.
const REMEMBERED_RUNS: usize = 32;

/// What the holes of a block are like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holes {
    Narrow,
    /// Several span a whole card.
    Wide,
    /// They make up most of the block.
    Sparse,
}

/// Blocks with holes of one kind.
struct Offers {
    blocks: Bitmap,
    /// None lies below.
    lowest: usize,
}

/// Whole blocks that were free.
pub struct Run {
    pub range: Range<usize>,
    /// Below this they may hold what was there before. The rest is zero.
    pub stale_end: usize,
}

pub struct OldSpace {
    pub tables: Tables,
    /// The bytes of the objects in `Tables::live`.
    pub used: usize,
    /// The bytes in `Tables::marks` of objects that were made during the marking in progress, if there is one.
    pub born_marked: Option<usize>,
    end: usize,
    /// No block from here on is taken.
    top: usize,
    /// No block from here on has ever been.
    highest_top: usize,
    taken: Bitmap,
    taken_bytes: usize,
    /// The blocks that have been taken since they last went back to the system.
    resident: Bitmap,
    /// By a number of blocks: no run of that many free ones starts lower.
    search_from: [usize; REMEMBERED_RUNS + 1],
    /// By `Holes`.
    offers: [Offers; 3],
    /// For each block on offer: the size of its holes.
    offered: Vec<u32>,
    offered_bytes: usize,
}

impl OldSpace {
    pub fn new(size: usize) -> io::Result<OldSpace> {
        let size = size / block_size() * block_size();
        MEMORY.reserve(OLD_SPACE + size)?;
        let blocks = || Bitmap::new(size, block_shift());
        let offers = || blocks().map(|blocks| Offers { blocks, lowest: OLD_SPACE });
        Ok(OldSpace {
            tables: Tables::new(size)?,
            used: 0,
            born_marked: None,
            end: OLD_SPACE + size,
            top: OLD_SPACE,
            highest_top: OLD_SPACE,
            taken: blocks()?,
            taken_bytes: 0,
            resident: blocks()?,
            search_from: [OLD_SPACE; REMEMBERED_RUNS + 1],
            offers: [offers()?, offers()?, offers()?],
            offered: Vec::new(),
            offered_bytes: 0,
        })
    }

    /// All that holds objects lies within this.
    pub fn extent(&self) -> Range<usize> {
        OLD_SPACE..self.top
    }

    /// All that may take up memory lies within this.
    pub fn largest_extent(&self) -> Range<usize> {
        OLD_SPACE..self.highest_top
    }

    /// The bytes of the blocks that are not free.
    pub fn footprint(&self) -> usize {
        self.taken_bytes
    }

    /// The footprint, less the holes that can still be filled.
    pub fn occupied(&self) -> usize {
        self.taken_bytes - self.offered_bytes
    }

    /// Whether there is memory for `size` bytes above the top.
    pub fn can_grow(&self, size: usize) -> bool {
        self.top + size <= self.end && MEMORY.cover(self.top + size).is_ok()
    }

    /// How many bytes above the top have memory already.
    pub fn mapped_room(&self) -> usize {
        MEMORY.mapped_end().min(self.end).saturating_sub(self.top)
    }

    /// Where the lowest run of free blocks starts that holds `size` bytes. It may reach beyond the top.
    fn find_run(&mut self, size: usize) -> usize {
        let count = size.div_ceil(block_size());
        let mut start = self.search_from[count.min(REMEMBERED_RUNS)].min(self.top);
        loop {
            start = self.taken.next_clear(start..self.top).unwrap_or(self.top);
            match self.taken.next_set(start..self.top.min(start + count * block_size())) {
                Some(obstacle) => start = obstacle,
                None => break,
            }
        }
        if count <= REMEMBERED_RUNS {
            self.search_from[count] = start;
        }
        start
    }

    /// By how much the top would rise if a run were taken for `size` bytes.
    pub fn growth_for(&mut self, size: usize) -> usize {
        (self.find_run(size) + size.next_multiple_of(block_size())).saturating_sub(self.top)
    }

    /// Takes blocks for at least `size` bytes, and for `ideal` bytes if those that follow are free. The caller has made sure
    /// with `can_grow` that there is memory.
    pub fn take_run(&mut self, size: usize, ideal: usize) -> Run {
        let start = self.find_run(size);
        let room_end = self.top + self.mapped_room() / block_size() * block_size();
        assert!(start + size <= room_end, "the old space keeps room for all that may be promoted");
        let ideal_end = room_end.min(start + ideal.max(size).next_multiple_of(block_size()));
        let range = start..self.taken.next_set(start..ideal_end).unwrap_or(ideal_end);
        let mut stale_end = start;
        while let Some(resident) = self.resident.next_set(stale_end..range.end) {
            stale_end = self.resident.next_clear(resident..range.end).unwrap_or(range.end);
        }
        self.taken.set(range.clone());
        self.resident.set(range.clone());
        self.taken_bytes += range.len();
        self.top = self.top.max(range.end);
        self.highest_top = self.highest_top.max(self.top);
        Run { range, stale_end }
    }

    /// The lowest block with such holes. They are the caller's until it sweeps the block.
    pub fn take_offer(&mut self, holes: Holes) -> Option<Range<usize>> {
        let offers = &mut self.offers[holes as usize];
        let found = offers.blocks.next_set(offers.lowest..self.top);
        offers.lowest = found.unwrap_or(self.end);
        let block = block_of(found?);
        self.withdraw(&block);
        Some(block)
    }

    /// The bytes of the blocks on offer with such holes.
    pub fn offered_blocks(&self, holes: Holes) -> usize {
        self.offers[holes as usize].blocks.bytes_set(self.extent())
    }

    fn withdraw(&mut self, block: &Range<usize>) {
        if let Some(size) = self.offered.get_mut(block_index(block.start)).filter(|size| **size > 0) {
            self.offered_bytes -= std::mem::take(size) as usize;
            self.offers.iter().for_each(|offers| offers.blocks.clear(block.clone()));
        }
    }

    fn offer(&mut self, block: Range<usize>, holes: Holes, size: usize) {
        let index = block_index(block.start);
        if index >= self.offered.len() {
            self.offered.resize(index + 1, 0);
        }
        self.offered[index] = size as u32;
        self.offered_bytes += size;
        let offers = &mut self.offers[holes as usize];
        offers.lowest = offers.lowest.min(block.start);
        offers.blocks.set(block);
    }

    fn free(&mut self, block: Range<usize>) {
        self.tables.set_kind(block.start, BlockKind::Ordinary);
        self.taken.clear(block.clone());
        self.taken_bytes -= block.len();
        for (count, from) in self.search_from.iter_mut().enumerate() {
            *from = (*from).min(OLD_SPACE.max(block.end - count * block_size()));
        }
        while self.top > OLD_SPACE && !self.taken.is_set(self.top - block_size()) {
            self.top -= block_size();
        }
    }

    /// Frees or offers the blocks that overlap the range, by what `Tables::live` says of them.
    pub fn sweep(&mut self, range: Range<usize>) {
        for start in (block_of(range.start).start..range.end).step_by(block_size()) {
            if self.taken.is_set(start) {
                self.sweep_block(block_of(start));
            }
        }
    }

    fn sweep_block(&mut self, block: Range<usize>) {
        self.withdraw(&block);
        let live = self.tables.live;
        let size = block.len() - live.bytes_set(block.clone());
        if size == block.len() {
            return self.free(block);
        }
        if size < block.len() / WORTH_FILLING || matches!(self.tables.kind(block.start), BlockKind::Evacuating(_)) {
            return;
        }
        let empty_cards = block.clone().step_by(card_size()).filter(|&card| live.word_at(card) == 0).count();
        let holes = if size > block.len() / 2 {
            Holes::Sparse
        } else if empty_cards * card_size() >= block.len() / WORTH_FILLING {
            Holes::Wide
        } else {
            Holes::Narrow
        };
        self.offer(block, holes, size);
    }

    /// Enters new objects that fill the range. The marking in progress counts them as reached, and does not scan them.
    pub fn add(&mut self, range: Range<usize>) {
        self.used += range.len();
        if let Some(born_marked) = &mut self.born_marked {
            *born_marked += range.len();
            self.tables.marks.set(range.clone());
            // The marker must not find it live and unmarked.
            fence(Ordering::Release);
        }
        self.tables.live.set(range);
    }

    /// Forgets objects that fill the range. If a marking is in progress, they were made during it.
    pub fn remove(&mut self, range: Range<usize>) {
        self.used -= range.len();
        if let Some(born_marked) = &mut self.born_marked {
            *born_marked -= range.len();
            self.tables.marks.clear(range.clone());
        }
        self.tables.live.clear(range);
    }

    /// Ends a marking that has reached `traced` bytes: all else becomes a hole at once. `Tables::marks` is left to be cleared.
    pub fn keep_only_marked(&mut self, traced: usize) {
        self.used = traced + self.born_marked.take().unwrap_or(0);
        std::mem::swap(&mut self.tables.live, &mut self.tables.marks);
    }

    /// Follows a compaction, which has rewritten `Tables::live` and moved objects into free blocks.
    pub fn sweep_compacted(&mut self) {
        self.taken.set(self.extent());
        self.resident.set(self.extent());
        self.taken_bytes = self.extent().len();
        self.sweep(self.extent());
    }

    /// Gives the free blocks in the range back to the system.
    pub fn release(&mut self, range: Range<usize>) {
        let unit = memory::page_size().max(block_size());
        let mut from = range.start;
        while let Some(gap) = self.taken.next_gap(from..range.end.min(self.highest_top)) {
            from = gap.end;
            let pages = gap.start.next_multiple_of(unit)..gap.end / unit * unit;
            if self.resident.next_set(pages.clone()).is_some() {
                self.resident.clear(pages.clone());
                // SAFETY: the blocks are free, so they hold no object and have no bit set.
                unsafe {
                    memory::release(pages.clone());
                    self.tables.live.release(pages.clone());
                    self.tables.marks.release(pages);
                }
            }
        }
    }
}
