//! The objects that a thread has locked, oldest first. An entry is an address, and may have the bit `REPEATED`.

use super::state::{Stack, Thread};
use crate::model::Obj;
use std::cell::Cell;

/// Marks an entry whose removal does not release the lock.
pub const REPEATED: usize = 1;

impl<'t> Stack<'t> {
    pub(super) fn lock_entries(self) -> &'t [Cell<usize>] {
        let (start, top) = (self.lock_start.get(), self.lock_top.get());
        // SAFETY: these words are the thread's own.
        unsafe { std::slice::from_raw_parts(start as *const Cell<usize>, (top - start) / 8) }
    }

    #[inline(always)]
    pub fn lock_count(self) -> usize {
        self.lock_entries().len()
    }

    /// Those that its frames have locked, newest first.
    pub fn locked_objects(self) -> impl Iterator<Item = Obj<'t>> {
        // SAFETY: an entry is an object's address.
        self.lock_entries().iter().rev().filter_map(|entry| unsafe { Obj::from_address(entry.get() & !REPEATED) })
    }

    /// Also true while it waits on the object.
    pub fn holds_lock(self, object: Obj) -> bool {
        self.locked_objects().any(|locked| locked == object) || self.jni_locks.borrow().contains(&object.address())
    }
}

impl Thread<'_> {
    #[inline(always)]
    pub(super) fn is_lock_stack_full(&self) -> bool {
        self.lock_top.get() == self.lock_end.get()
    }

    /// The stack is not full. A thawed continuation has had its entries on one of the same size.
    #[inline(always)]
    pub(super) fn push_lock(&self, entry: usize) {
        // SAFETY: callers have checked `lock_end`.
        unsafe { *(self.lock_top.get() as *mut usize) = entry };
        self.lock_top.set(self.lock_top.get() + 8);
    }

    #[inline(always)]
    pub(super) fn pop_locks(&self, count: usize) {
        self.lock_top.set(self.lock_top.get() - 8 * count);
    }

    /// 0 if there is none.
    #[inline(always)]
    pub(super) fn top_lock(&self) -> usize {
        // SAFETY: a zero word lies below the first entry.
        unsafe { *((self.lock_top.get() - 8) as *const usize) }
    }
}
