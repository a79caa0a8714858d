//! Long work on the heap, cut into slices so that it never keeps a safepoint waiting.

use super::Thread;
pub use crate::model::layout::SLICE_BYTES;
use std::convert::Infallible;
use std::ops::Range;

/// The order of the slices.
#[derive(Clone, Copy)]
pub enum Direction {
    Ascending,
    Descending,
}

impl Direction {
    /// The order in which a copy of `length` items reads each one before it overwrites it.
    pub fn of_copy(from: usize, to: usize, length: usize) -> Direction {
        if (from..from + length).contains(&to) { Direction::Descending } else { Direction::Ascending }
    }
}

impl Thread<'_> {
    /// Gives `work` all of `0..count` in ranges, with a poll between them. Objects may have moved from one to the next.
    /// `item_size` is a power of two, so that a range of bytes splits no element.
    #[inline]
    pub fn in_slices(
        &mut self,
        count: usize,
        item_size: usize,
        direction: Direction,
        mut work: impl FnMut(&Thread, Range<usize>),
    ) {
        let Ok(()) = self.try_in_slices(count, item_size, direction, |t, part| {
            work(t, part);
            Ok::<_, Infallible>(())
        });
    }

    /// As `in_slices`, and stops at the first failure.
    #[inline]
    pub fn try_in_slices<E>(
        &mut self,
        count: usize,
        item_size: usize,
        direction: Direction,
        mut work: impl FnMut(&Thread, Range<usize>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut done = 0;
        while done < count {
            if done > 0 {
                self.poll_if_requested();
            }
            let end = count.min(done + SLICE_BYTES / item_size);
            match direction {
                Direction::Ascending => work(self, done..end)?,
                Direction::Descending => work(self, count - end..count - done)?,
            }
            done = end;
        }
        Ok(())
    }
}
