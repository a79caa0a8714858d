//! References that survive a safepoint.

use super::{Thread, ThreadState};
use crate::model::{Class, Obj, Offset, Root};
use std::num::NonZeroUsize;

/// The address of a slot that the collector updates: a local, an argument or a [`Root`]. `Option<Handle>` is JNI's
/// `jobject`. A local lasts until the enclosing [`Thread::scope`] ends.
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

    pub fn address(self) -> usize {
        self.0.get()
    }
}

impl ThreadState {
    pub fn handle_mark(&self) -> usize {
        self.handle_top.get()
    }

    pub fn release_handles(&self, mark: usize) {
        self.handle_top.set(mark);
    }

    pub fn is_local(&self, handle: Handle) -> bool {
        (self.handles.get().0..self.handle_top.get()).contains(&handle.address())
    }

    /// How many more locals fit.
    pub fn handle_room(&self) -> usize {
        (self.handles.get().1 - self.handle_top.get()) / 8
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

    #[inline]
    pub fn local(&self, object: Obj) -> Handle {
        let top = self.handle_top.get();
        if top == self.handles.get().1 {
            eprintln!("rjit: a thread holds more than {} local references", super::HANDLE_SPACE / 8);
            std::process::exit(1);
        }
        self.handle_top.set(top + 8);
        // SAFETY: the slot lies in the thread's handle space, below the new top.
        unsafe {
            *(top as *mut usize) = object.address();
            Handle(NonZeroUsize::new_unchecked(top))
        }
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

    /// Clears a local, and reuses its slot if no later one is in use.
    pub fn delete_local(&self, handle: Handle) {
        if !self.is_local(handle) {
            return;
        }
        let floor = self.handle_floor.get().max(self.local_frames.borrow().last().copied().unwrap_or(0));
        // SAFETY: all these slots lie between the floor and the top.
        unsafe {
            *(handle.address() as *mut usize) = 0;
            while self.handle_top.get() > floor && *((self.handle_top.get() - 8) as *const usize) == 0 {
                self.handle_top.set(self.handle_top.get() - 8);
            }
        }
    }

    /// Frees the locals that `action` makes.
    #[inline(always)]
    pub fn scope<T>(&mut self, action: impl FnOnce(&mut Thread) -> T) -> T {
        let top = self.handle_top.get();
        let floor = self.handle_floor.replace(top);
        let result = action(self);
        self.handle_top.set(top);
        self.handle_floor.set(floor);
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
