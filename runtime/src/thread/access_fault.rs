//! The `InternalError` for touching a mapped file beyond its end.
//!
//! The VM's own accesses throw it at once. Compiled code cannot throw at an access, so it runs on to its next poll or
//! call, and the error comes from the first call that begins after the fault. No output can come between.

use super::state::{Thread, ThreadState};
use super::throw::{Result, Throw};
use crate::arch::fault::Recovery;
use crate::library::errors;
use std::sync::atomic::Ordering::Relaxed;

impl ThreadState {
    /// For the handler of a fault in compiled code.
    pub fn note_access_fault(&self) {
        self.access_fault.store(true, Relaxed);
        self.interrupt_calls();
    }

    pub fn has_access_fault(&self) -> bool {
        self.access_fault.load(Relaxed)
    }

    /// For the handler of a fault, on the thread that met it.
    ///
    /// # Safety
    /// It is the calling thread.
    pub unsafe fn recovery(&self) -> &Recovery {
        &self.recovery
    }
}

impl Thread<'_> {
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
        self.throw(&errors::INTERNAL_ERROR, "a fault occurred in an unsafe memory access operation")
    }
}
