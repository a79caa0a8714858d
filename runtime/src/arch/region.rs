//! Memory at a fixed address, which is mapped as far as it is needed.
//!
//! Usually a whole region is mapped at the start, which keeps others out of it and costs nothing. Under `ulimit -v` or
//! `-d`, or where the system does not overcommit, untouched pages count too. There a region grows with its use.

use super::{limits, memory};
use parking_lot::Mutex;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

const STEP: usize = 1 << 20;

pub struct Region {
    range: Range<usize>,
    mapped_end: AtomicUsize,
    growing: Mutex<()>,
}

impl Region {
    pub const fn new(range: Range<usize>) -> Region {
        Region { mapped_end: AtomicUsize::new(range.start), range, growing: Mutex::new(()) }
    }

    /// Maps the region up to `end` at once, if that is free of charge.
    pub fn reserve(&self, end: usize) -> io::Result<()> {
        if limits::mappable_memory().is_some() {
            return Ok(());
        }
        match self.map_up_to(end) {
            Err(error) if error.kind() == io::ErrorKind::OutOfMemory => Ok(()),
            result => result,
        }
    }

    /// Makes sure that all below `end` is mapped.
    #[inline]
    pub fn cover(&self, end: usize) -> io::Result<()> {
        if end <= self.mapped_end() { Ok(()) } else { self.grow(end) }
    }

    pub fn start(&self) -> usize {
        self.range.start
    }

    pub fn mapped_end(&self) -> usize {
        self.mapped_end.load(Ordering::Acquire)
    }

    #[cold]
    fn grow(&self, end: usize) -> io::Result<()> {
        if end > self.range.end {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        // A region that cannot grow is an error that a program can catch. A failed `malloc` is the end of the process,
        // so room is held back for that: enough to run on, and for a collection's tables.
        let _held_back = memory::Mapping::new(16 * STEP + (end - self.range.start) / 16)?;
        self.map_up_to(end)
    }

    fn map_up_to(&self, end: usize) -> io::Result<()> {
        let _growing = self.growing.lock();
        let missing = self.mapped_end()..end.next_multiple_of(STEP).min(self.range.end);
        if !missing.is_empty() {
            memory::reserve_at(missing.clone())?;
            self.mapped_end.store(missing.end, Ordering::Release);
        }
        Ok(())
    }
}
