//! Carrying on after an access to memory has faulted, as one does in a mapped file that was cut short.
//!
//! The VM's own code abandons the routine that faulted. Compiled code has no way out at an access, so the handler
//! steps over the instruction.

#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod cpu;

pub use cpu::{call_from, interrupted_at, skip_access};

use std::cell::Cell;

/// Says that an access has faulted.
pub struct Fault;

/// Where a thread goes on if the routine that it is in faults: a stack pointer, or 0.
#[derive(Default)]
pub struct Recovery(Cell<usize>);

impl Recovery {
    /// Runs `access`, unless a fault cuts it short. Being `Copy`, it holds nothing that needs dropping.
    ///
    /// # Safety
    /// `access` takes no lock and owns nothing while it touches memory that may fault.
    #[inline]
    pub unsafe fn attempt<T: Copy, F: FnOnce() -> T + Copy>(&self, access: F) -> Result<T, Fault> {
        extern "C" fn run<T, F: FnOnce() -> T + Copy>(call: *mut ()) {
            // SAFETY: `attempt` passes its pair.
            let (access, result) = unsafe { &mut *call.cast::<(F, Option<T>)>() };
            *result = Some(access());
        }
        let mut call = (access, None);
        // SAFETY: the function suits the pair, and by the contract.
        unsafe { cpu::call_recoverably((&raw mut call).cast(), run::<T, F>, self.0.as_ptr()) };
        call.1.ok_or(Fault)
    }

    /// Makes the interrupted thread, which is this one, return from `attempt`, if it is in one.
    pub fn abandon(&self, context: &mut libc::ucontext_t) -> bool {
        let stack = self.0.get();
        if stack != 0 {
            cpu::recover_at(context, stack);
        }
        stack != 0
    }
}
