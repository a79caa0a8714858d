//! References that survive a safepoint.

use super::frames::RootVisitor;
use super::{Thread, ThreadState};
use crate::model::slots::Slots;
use crate::model::{Class, Global, Obj, Offset, Root};
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::num::NonZeroUsize;

/// The address of a slot that the collector updates: a local, an argument, a [`Root`] or a [`Global`].
/// `Option<Handle>` is JNI's `jobject`. A local lasts until the enclosing [`Thread::scope`] ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle(NonZeroUsize);

impl Handle {
    /// # Safety
    /// The collector updates `slot` for as long as the handle is used.
    #[inline(always)]
    pub unsafe fn of_slot(slot: *const u64) -> Option<Handle> {
        // SAFETY: by the contract.
        NonZeroUsize::new(slot as usize).filter(|_| unsafe { *slot } != 0).map(Handle)
    }

    /// Valid while the root is.
    pub fn of_root(root: Root) -> Handle {
        Handle(NonZeroUsize::MIN.saturating_add(root.address() - 1))
    }

    /// Valid while the global is.
    pub fn of_global(global: Global) -> Handle {
        Handle(global.address())
    }

    pub fn address(self) -> usize {
        self.0.get()
    }
}

/// A frame's first locals keep their slots once deleted. C code gets away with deleting one of those twice on `java`,
/// which must not clear a later local here.
const NEVER_REUSED: usize = 64;

/// A thread's stack of locals. A *mark* is a height of it.
#[derive(Default)]
pub(super) struct Locals {
    slots: RefCell<Slots>,
    top: Cell<usize>,
    /// The mark of the innermost scope or JNI frame.
    floor: Cell<usize>,
    /// For each frame of `PushLocalFrame`: the floor that it replaced.
    frames: RefCell<Vec<usize>>,
    /// Where C code has deleted a local. The end of a scope leaves this alone, so an entry only counts if its slot is
    /// below the top and still holds 0.
    deleted: RefCell<BTreeSet<usize>>,
}

impl Locals {
    #[inline(always)]
    fn slot(&self, index: usize) -> *mut usize {
        self.slots.borrow_mut().at(index)
    }

    /// `index` is below the top.
    #[inline(always)]
    fn fill(&self, index: usize, object: Obj) -> Handle {
        let slot = self.slot(index);
        // SAFETY: the slot is this thread's, and so is not null.
        unsafe {
            *slot = object.address();
            Handle(NonZeroUsize::new_unchecked(slot as usize))
        }
    }

    fn index_of(&self, handle: Handle) -> Option<usize> {
        self.slots.borrow().index_of(handle.address()).filter(|&index| index < self.top.get())
    }

    /// A deleted slot of the innermost frame.
    #[inline]
    fn take_deleted(&self) -> Option<usize> {
        let mut deleted = self.deleted.borrow_mut();
        while !deleted.is_empty() && *deleted.last()? >= self.floor.get() {
            let index = deleted.pop_last()?;
            // SAFETY: the slot is this thread's.
            if index < self.top.get() && unsafe { *self.slot(index) } == 0 {
                return Some(index);
            }
        }
        None
    }

    /// For a collection, which also takes back what a burst of locals has left unused.
    pub(super) fn visit(&self, visitor: &mut impl RootVisitor) {
        let mut slots = self.slots.borrow_mut();
        (0..self.top.get()).for_each(|index| visitor.slot(slots.at(index)));
        slots.shrink_to(self.top.get());
    }

    pub(super) fn clear(&self) {
        self.top.set(0);
        self.floor.set(0);
        self.slots.take();
        self.frames.take();
        self.deleted.take();
    }
}

impl ThreadState {
    pub fn handle_mark(&self) -> usize {
        self.locals.top.get()
    }

    pub fn release_handles(&self, mark: usize) {
        self.locals.top.set(mark);
    }
}

impl Thread {
    /// The object of a handle that is not a cleared weak one.
    #[inline(always)]
    pub fn obj(&self, handle: Handle) -> Obj<'_> {
        self.get(Some(handle)).expect("a handle holds an object")
    }

    #[inline(always)]
    pub fn get(&self, handle: Option<Handle>) -> Option<Obj<'_>> {
        // SAFETY: the slot is kept up to date, and the thread is running.
        unsafe { Obj::from_address(*(handle?.address() as *const usize)) }
    }

    #[inline(always)]
    pub fn root(&self, root: Root) -> Option<Obj<'_>> {
        // SAFETY: as in `get`.
        unsafe { Obj::from_address(root.slot().load(std::sync::atomic::Ordering::Acquire)) }
    }

    #[inline(always)]
    pub fn global(&self, global: Global) -> Option<Obj<'_>> {
        self.get(Some(Handle::of_global(global)))
    }

    #[inline]
    pub fn local(&self, object: Obj) -> Handle {
        let top = self.locals.top.get();
        self.locals.top.set(top + 1);
        self.locals.fill(top, object)
    }

    #[inline]
    pub fn nullable(&self, object: Option<Obj>) -> Option<Handle> {
        object.map(|object| self.local(object))
    }

    /// A local for a reference as a register holds it.
    ///
    /// # Safety
    /// `bits` is 0 or an object's present address.
    #[inline]
    pub unsafe fn local_from_bits(&self, bits: u64) -> Option<Handle> {
        // SAFETY: by the contract.
        self.nullable(unsafe { Obj::from_address(bits as usize) })
    }

    /// A local for C code, in the slot of one that it has deleted if there is any.
    #[inline]
    pub fn reused_local(&self, object: Obj) -> Handle {
        match self.locals.take_deleted() {
            Some(index) => self.locals.fill(index, object),
            None => self.local(object),
        }
    }

    /// Clears a local, and may offer its slot to `reused_local`. Any other handle is left alone.
    pub fn delete_local(&self, handle: Handle) {
        let locals = &self.locals;
        let Some(index) = locals.index_of(handle) else { return };
        // SAFETY: the slot is this thread's.
        unsafe { *locals.slot(index) = 0 };
        match index.checked_sub(locals.floor.get()) {
            Some(..NEVER_REUSED) => {}
            Some(_) if index + 1 == locals.top.get() => locals.top.set(index),
            _ => _ = locals.deleted.borrow_mut().insert(index),
        }
    }

    /// Starts a frame of locals, which ends at `pop_local_frame` or with the `c_frame` that it is in.
    pub fn push_local_frame(&self) {
        let locals = &self.locals;
        locals.frames.borrow_mut().push(locals.floor.replace(locals.top.get()));
    }

    /// Frees the locals of the innermost frame, if there is one.
    pub fn pop_local_frame(&self) {
        let locals = &self.locals;
        if let Some(outer) = locals.frames.borrow_mut().pop() {
            locals.top.set(locals.floor.replace(outer));
        }
    }

    /// Runs C code, which may pop more frames than it pushes, or fewer, without harm to its callers.
    #[inline(always)]
    pub fn c_frame<T>(&mut self, action: impl FnOnce(&mut Thread) -> T) -> T {
        let (outer, floor) = (self.locals.frames.take(), self.locals.floor.get());
        let result = action(self);
        self.locals.frames.replace(outer);
        self.locals.floor.set(floor);
        result
    }

    /// Frees the locals that `action` makes.
    #[inline(always)]
    pub fn scope<T>(&mut self, action: impl FnOnce(&mut Thread) -> T) -> T {
        let top = self.locals.top.get();
        let floor = self.locals.floor.replace(top);
        let result = action(self);
        self.locals.top.set(top);
        self.locals.floor.set(floor);
        result
    }

    /// The `java.lang.Class` of a class.
    pub fn mirror(&self, class: &Class) -> Handle {
        if class.owner.permanent { Handle::of_root(class.mirror) } else { self.local(self.mirror_obj(class)) }
    }

    #[inline(always)]
    pub fn mirror_obj(&self, class: &Class) -> Obj<'_> {
        self.root(class.mirror).expect("a live class has a mirror")
    }

    /// The class that a `java.lang.Class` stands for.
    #[inline]
    pub fn mirrored(&self, mirror: Handle) -> &'static Class {
        self.obj(mirror).mirrored()
    }

    pub fn class_of(&self, object: Handle) -> &'static Class {
        self.obj(object).class()
    }

    pub fn field(&self, object: Handle, offset: Offset) -> Option<Handle> {
        self.nullable(self.obj(object).get_ref(offset))
    }

    pub fn set_field(&self, object: Handle, offset: Offset, value: impl Into<Option<Handle>>) {
        self.obj(object).set_ref(offset, self.get(value.into()));
    }

    pub fn element(&self, array: Handle, index: usize) -> Option<Handle> {
        self.nullable(self.obj(array).element(index))
    }

    pub fn set_element(&self, array: Handle, index: usize, value: impl Into<Option<Handle>>) {
        self.obj(array).set_element(index, self.get(value.into()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deleted_locals_are_reused_in_any_order_and_from_inner_frames() {
        let t = Thread(Box::leak(Box::default()));
        // SAFETY: nothing looks at these objects.
        let object = |number: usize| unsafe { Obj::from_address(8 + 8 * number) }.unwrap();
        let mut held: Vec<(Handle, usize)> = (0..16).map(|number| (t.reused_local(object(number)), number)).collect();
        for step in 16..10_000 {
            let (place, is_framed) = (step * step / 7 % 16, step % 3 == 0);
            if is_framed {
                t.push_local_frame();
            }
            let mut next = t.reused_local(object(step));
            t.delete_local(held[place].0);
            if is_framed {
                t.pop_local_frame();
                next = t.reused_local(object(step));
            }
            held[place] = (next, step);
            assert!(held.iter().all(|&(handle, number)| t.obj(handle) == object(number)));
            assert!(t.handle_mark() <= NEVER_REUSED + 17);
        }
    }
}
