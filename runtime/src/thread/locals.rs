//! A thread's stack of local handles. A *mark* is a height of it.

use super::handle::Handle;
use super::roots::RootVisitor;
use crate::model::Obj;
use crate::model::words::Words;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

/// A frame's first locals keep their words once deleted. C code gets away with deleting one of those twice on `java`,
/// which must not clear a later local here.
const NEVER_REUSED: usize = 64;

#[derive(Default)]
pub(super) struct Locals {
    words: RefCell<Words>,
    pub top: Cell<usize>,
    /// The mark of the innermost scope or JNI frame.
    pub floor: Cell<usize>,
    /// For each frame of `PushLocalFrame`: the floor that it replaced.
    pub frames: RefCell<Vec<usize>>,
    /// Where C code has deleted a local. The end of a scope leaves this alone, so an entry only counts if its word is
    /// below the top and still holds 0.
    deleted: RefCell<BTreeSet<usize>>,
}

impl Locals {
    #[inline(always)]
    fn word(&self, index: usize) -> *mut usize {
        self.words.borrow_mut().at(index)
    }

    /// # Safety
    /// `index` is below the top during `'s`.
    #[inline(always)]
    unsafe fn fill<'s>(&self, index: usize, object: Obj) -> Handle<'s> {
        let word = self.word(index);
        // SAFETY: the word is this thread's, and by the contract the collector visits it.
        unsafe {
            *word = object.address();
            Handle::of_word(word)
        }
    }

    /// # Safety
    /// The top stays above the new local during `'s`.
    #[inline(always)]
    pub unsafe fn push<'s>(&self, object: Obj) -> Handle<'s> {
        let index = self.top.get();
        self.top.set(index + 1);
        // SAFETY: by the contract.
        unsafe { self.fill(index, object) }
    }

    /// As `push`, in the word of a deleted local of the innermost frame if there is any.
    #[inline]
    pub unsafe fn reuse<'s>(&self, object: Obj) -> Handle<'s> {
        // SAFETY: a deleted word lies below the top.
        unsafe {
            match self.take_deleted() {
                Some(index) => self.fill(index, object),
                None => self.push(object),
            }
        }
    }

    #[inline]
    fn take_deleted(&self) -> Option<usize> {
        let mut deleted = self.deleted.borrow_mut();
        while !deleted.is_empty() && *deleted.last()? >= self.floor.get() {
            let index = deleted.pop_last()?;
            // SAFETY: the word is this thread's.
            if index < self.top.get() && unsafe { *self.word(index) } == 0 {
                return Some(index);
            }
        }
        None
    }

    /// Clears a local, and may offer its word to `reuse`. Any other handle is left alone.
    pub fn delete(&self, handle: Handle) {
        let index = self.words.borrow().index_of(handle.address());
        let Some(index) = index.filter(|&index| index < self.top.get()) else { return };
        // SAFETY: the word is this thread's.
        unsafe { *self.word(index) = 0 };
        match index.checked_sub(self.floor.get()) {
            Some(..NEVER_REUSED) => {}
            Some(_) if index + 1 == self.top.get() => self.top.set(index),
            _ => {
                self.deleted.borrow_mut().insert(index);
            }
        }
    }

    pub fn delete_since(&self, mark: usize, kept: impl Fn(usize) -> bool) {
        for index in (mark..self.top.get()).rev().filter(|&index| !kept(self.word(index) as usize)) {
            if index + 1 == self.top.get() {
                self.top.set(index);
            } else {
                // SAFETY: the word is this thread's.
                unsafe { *self.word(index) = 0 };
                self.deleted.borrow_mut().insert(index);
            }
        }
    }

    pub fn push_frame(&self) {
        self.frames.borrow_mut().push(self.floor.replace(self.top.get()));
    }

    pub fn pop_frame(&self) {
        if let Some(outer) = self.frames.borrow_mut().pop() {
            self.top.set(self.floor.replace(outer));
        }
    }

    /// For a collection, which also takes back what a burst of locals has left unused.
    pub fn visit(&self, visitor: &mut impl RootVisitor) {
        let mut words = self.words.borrow_mut();
        for index in 0..self.top.get() {
            // SAFETY: the word is this thread's, which stands still.
            visitor.reference(unsafe { &mut *words.at(index) });
        }
        words.shrink_to(self.top.get());
    }

    pub fn clear(&self) {
        self.top.set(0);
        self.floor.set(0);
        self.words.take();
        self.frames.take();
        self.deleted.take();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deleted_locals_are_reused_in_any_order_and_from_inner_frames() {
        let locals = Locals::default();
        let address = |number: usize| 8 + 8 * number;
        // SAFETY: nothing looks at these objects, and no local is used once its frame is popped.
        let local = |number: usize| unsafe { locals.reuse(Obj::from_address(address(number)).unwrap()) };
        // SAFETY: the handle is a live local.
        let held_by = |handle: Handle| unsafe { *(handle.address() as *const usize) };
        let mut held: Vec<(Handle, usize)> = (0..16).map(|number| (local(number), number)).collect();
        for step in 16..10_000 {
            let (place, is_framed) = (step * step / 7 % 16, step % 3 == 0);
            if is_framed {
                locals.push_frame();
            }
            let mut next = local(step);
            locals.delete(held[place].0);
            if is_framed {
                locals.pop_frame();
                next = local(step);
            }
            held[place] = (next, step);
            assert!(held.iter().all(|&(handle, number)| held_by(handle) == address(number)));
            assert!(locals.top.get() <= NEVER_REUSED + 17);
        }
    }
}
