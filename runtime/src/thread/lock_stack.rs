//! The objects that a thread has locked, oldest first. An entry is an address, and may have the bit `REPEATED`.

pub use super::frozen::REPEATED;
use super::state::{Stack, Thread};
use crate::model::Obj;
use std::cell::Cell;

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

    /// Those that C code has locked.
    pub fn locked_by_c(self) -> Vec<Obj<'t>> {
        // SAFETY: an entry is an object's address.
        self.jni_locks.borrow().iter().filter_map(|&address| unsafe { Obj::from_address(address) }).collect()
    }

    /// Also true while it waits on the object.
    pub fn holds_lock(self, object: Obj) -> bool {
        self.locked_objects().any(|locked| locked == object) || self.jni_locks.borrow().contains(&object.address())
    }
}

impl Thread<'_> {
    #[inline(always)]
    pub fn is_lock_stack_full(&self) -> bool {
        self.lock_top.get() == self.lock_end.get()
    }

    /// Makes room for locks that are held already, and so cannot overflow: those of thawed frames, and elided ones.
    pub(super) fn reserve_locks(&self, count: usize) {
        if self.lock_end.get() - self.lock_top.get() >= 8 * count {
            return;
        }
        let entries = self.stack().lock_entries();
        // The first word stays zero.
        let mut grown = vec![0; 1 + 2 * (entries.len() + count)];
        for (word, entry) in grown[1..].iter_mut().zip(entries) {
            *word = entry.get();
        }
        let words = grown.as_mut_ptr_range();
        self.lock_start.set(words.start as usize + 8);
        self.lock_top.set(self.lock_start.get() + 8 * entries.len());
        self.lock_end.set(words.end as usize);
        self.grown_locks.replace(grown);
    }

    /// Adds entries below the `newer` newest ones.
    pub(super) fn insert_locks(&self, newer: usize, entries: &[usize]) {
        self.reserve_locks(entries.len());
        let newer = newer.min(self.stack().lock_count());
        let moved: Vec<usize> = self.stack().lock_entries().iter().rev().take(newer).map(Cell::get).collect();
        self.pop_locks(newer);
        for &entry in entries.iter().chain(moved.iter().rev()) {
            self.push_lock(entry);
        }
    }

    /// The stack is not full.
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
