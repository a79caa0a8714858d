//! Entering the VM from C code: a JNI function, or an upcall.

use super::{Thread, ThreadState};

impl Thread {
    /// Runs `action` for C code, which is native unless it has entered a critical region.
    ///
    /// # Safety
    /// `state` is the calling thread's.
    #[inline(always)]
    pub unsafe fn running_for_c<T>(state: &'static ThreadState, action: impl FnOnce(&mut Thread) -> T) -> T {
        let was_native = !state.is_running();
        if was_native {
            state.become_running();
        }
        // SAFETY: by the contract, and it is running now.
        let result = action(&mut unsafe { Thread::from_state(state) });
        if was_native {
            state.become_native();
        }
        result
    }

    /// Runs `action` for C code, which should not call with an exception pending, but often does. `action` does not see
    /// that exception, and it is pending again afterwards unless `action` has left another.
    #[inline(always)]
    pub fn with_exception_aside<T>(&mut self, action: impl FnOnce(&mut Thread) -> T) -> T {
        let earlier = self.nullable(self.load(&self.exception));
        self.exception.set(0);
        let result = action(self);
        if let Some(earlier) = earlier.filter(|_| self.exception.get() == 0) {
            self.exception.set(self.obj(earlier).address());
        }
        result
    }
}
