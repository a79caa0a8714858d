//! The `InternalError` for touching a mapped file beyond its end.
//!
//! The VM's own accesses throw it at once. Compiled code cannot throw at an access, so it runs on to its next poll or
//! call, and the error comes from the first call that begins after the fault. No output can come between.

use super::{Result, Thread, ThreadState, Throw};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

impl ThreadState {
    /// For the handler of a fault in compiled code.
    pub fn note_access_fault(&self) {
        self.access_fault.store(true, Relaxed);
        self.interrupt_calls();
    }

    pub fn has_access_fault(&self) -> bool {
        self.access_fault.load(Relaxed)
    }

    /// Makes the next call, and the next poll of compiled code, take its slow path.
    pub(super) fn interrupt_calls(&self) {
        self.stack_limit.store(usize::MAX, SeqCst);
        self.frame_limit.store(0, SeqCst);
    }

    #[inline(always)]
    pub(super) fn are_calls_interrupted(&self) -> bool {
        self.stack_limit.load(Relaxed) == usize::MAX
    }
}

impl Thread {
    /// Runs an access to memory that may lie in a mapped file.
    ///
    /// # Safety
    /// `access` takes no lock and owns nothing.
    #[inline]
    pub unsafe fn access_mapped<T: Copy>(&self, access: impl FnOnce() -> T + Copy) -> Result<T> {
        // SAFETY: by the contract.
        unsafe { self.recovery.attempt(access) }.map_err(|_| self.throw_access_fault())
    }

    /// Throws for a fault that compiled code has met.
    pub fn check_access_fault(&mut self) -> Result<()> {
        if !self.access_fault.swap(false, Relaxed) {
            return Ok(());
        }
        self.poll();
        Err(self.throw_access_fault())
    }

    fn throw_access_fault(&self) -> Throw {
        self.throw("java/lang/InternalError", "a fault occurred in an unsafe memory access operation")
    }
}
