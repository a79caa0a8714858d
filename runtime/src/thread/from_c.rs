//! Entering the VM from C code, which decides for itself how long its locals last.

use super::handle::Handle;
use super::state::{Thread, ThreadState};
use crate::model::Obj;

impl Thread<'static> {
    /// Runs `action` for C code, which is native unless it was linked as a critical function.
    ///
    /// # Safety
    /// `state` is the calling thread's. The handles that `action` makes only last until C code or its caller frees them.
    #[inline(always)]
    pub unsafe fn running_for_c<T>(state: &'static ThreadState, action: impl FnOnce(&mut Thread<'static>) -> T) -> T {
        let was_native = !state.is_running();
        // SAFETY: by the contract, and it is running while it has the token.
        unsafe {
            if was_native {
                state.become_running();
            }
            let result = action(&mut Thread::from_state(state));
            if was_native {
                state.become_native();
            }
            result
        }
    }
}

impl<'s> Thread<'s> {
    /// Runs `action` for C code, which should not call with an exception pending, but often does. `action` does not see
    /// that exception, and it is pending again afterwards unless `action` has left another.
    #[inline(always)]
    pub fn with_exception_aside<T>(&mut self, action: impl FnOnce(&mut Thread<'s>) -> T) -> T {
        let earlier = self.nullable(self.exception());
        self.set_exception(None);
        let result = action(self);
        if earlier.is_some() && !self.has_exception() {
            self.set_exception(self.get(earlier));
        }
        result
    }

    /// Runs C code, which may pop more frames than it pushes, or fewer, without harm to its callers.
    #[inline(always)]
    pub fn c_frame<T>(&mut self, action: impl FnOnce(&mut Thread<'s>) -> T) -> T {
        let outer = self.locals.frames.take();
        let floor = self.locals.floor.get();
        let result = action(self);
        self.locals.frames.replace(outer);
        self.locals.floor.set(floor);
        result
    }

    /// A local in the word of one that C code has deleted, if there is any.
    #[inline]
    pub fn reused_local(&self, object: Obj) -> Handle<'s> {
        // SAFETY: as in `local`.
        unsafe { self.locals.reuse(object) }
    }

    pub fn handle_mark(&self) -> usize {
        self.locals.top.get()
    }

    /// # Safety
    /// No local that was made since the mark is used again.
    pub unsafe fn release_handles(&self, mark: usize) {
        self.locals.top.set(mark);
    }

    /// Deletes the locals that were made since the mark, but for those at the addresses that are `kept`.
    ///
    /// # Safety
    /// They are not used again.
    pub unsafe fn delete_locals_but(&self, mark: usize, kept: impl Fn(usize) -> bool) {
        self.locals.delete_since(mark, kept);
    }

    /// # Safety
    /// If the handle is a local, it is not used again.
    pub unsafe fn delete_local(&self, handle: Handle) {
        self.locals.delete(handle);
    }

    /// Starts a frame of locals, which ends at `pop_local_frame` or with the `c_frame` that it is in.
    pub fn push_local_frame(&self) {
        self.locals.push_frame();
    }

    /// Frees the locals of the innermost frame, if there is one.
    ///
    /// # Safety
    /// They are not used again.
    pub unsafe fn pop_local_frame(&self) {
        self.locals.pop_frame();
    }
}
