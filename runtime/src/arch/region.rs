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

/// The bytes that regions have mapped on demand.
static GROWN: AtomicUsize = AtomicUsize::new(0);

/// What takes memory under a limit. The heap is refused first and classes last, so that a program can still handle the
/// error.
#[derive(Clone, Copy)]
pub enum Taker {
    Heap,
    Thread,
    Metadata,
}

impl Taker {
    /// Holds memory while the taker maps its own. A refusal is an error that a program can catch, but a failed `malloc`
    /// is the end of the process, so there must be enough left to run on, and for a collection's lists.
    pub fn hold_back(self) -> io::Result<memory::Mapping> {
        let tables = GROWN.load(Ordering::Relaxed) / 64;
        memory::Mapping::new(match self {
            Taker::Heap => 16 * STEP + 2 * tables,
            Taker::Thread => 10 * STEP + tables,
            Taker::Metadata => 4 * STEP + tables,
        })
    }
}

pub struct Region {
    taker: Taker,
    range: Range<usize>,
    mapped_end: AtomicUsize,
    growing: Mutex<()>,
}

impl Region {
    pub const fn new(taker: Taker, range: Range<usize>) -> Region {
        Region { taker, mapped_end: AtomicUsize::new(range.start), range, growing: Mutex::new(()) }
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

    pub fn size(&self) -> usize {
        self.range.len()
    }

    pub fn mapped_end(&self) -> usize {
        self.mapped_end.load(Ordering::Acquire)
    }

    #[cold]
    fn grow(&self, end: usize) -> io::Result<()> {
        if end > self.range.end {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let wanted = end.next_multiple_of(STEP).saturating_sub(self.mapped_end());
        // It is counted first, since the new part needs tables too.
        GROWN.fetch_add(wanted, Ordering::Relaxed);
        let grown = self.taker.hold_back().and_then(|_held_back| self.map_up_to(end));
        if grown.is_err() {
            GROWN.fetch_sub(wanted, Ordering::Relaxed);
        }
        grown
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
