//! The part of the eden from which one thread allocates.

use std::cell::Cell;
use std::ops::Range;

/// Memory that is this thread's until the next collection.
#[derive(Default)]
#[repr(C)]
pub struct AllocationBuffer {
    pub(super) top: Cell<usize>,
    pub(super) end: Cell<usize>,
    /// How large the last one was.
    pub(super) size: Cell<usize>,
}

impl AllocationBuffer {
    /// The address of `size` bytes, if it has that many.
    #[inline(always)]
    pub fn take(&self, size: usize) -> Option<usize> {
        let address = self.top.get();
        if address + size > self.end.get() {
            return None;
        }
        self.top.set(address + size);
        Some(address)
    }

    /// The bytes that have not been taken.
    pub fn left(&self) -> usize {
        self.end.get() - self.top.get()
    }

    pub fn last_size(&self) -> usize {
        self.size.get()
    }

    /// # Safety
    /// The range is memory of the eden that nothing else uses. It is zeroed, unless the buffer is for copies.
    pub unsafe fn refill(&self, range: Range<usize>) {
        self.size.set(range.len());
        self.top.set(range.start);
        self.end.set(range.end);
    }

    pub fn clear(&self) {
        self.top.set(0);
        self.end.set(0);
    }
}
