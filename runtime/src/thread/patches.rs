//! Replaced return addresses, by which a compiled frame learns that its code has been invalidated.

use super::state::{Stack, ThreadState};
use crate::arch::{self, FramePointer};

arch::invalidated_return_stub!(invalidated_return, take_return_address);

fn stub_address() -> usize {
    invalidated_return as *const () as usize
}

extern "C" fn take_return_address(thread: &ThreadState, frame: FramePointer) -> usize {
    let mut patched = thread.patched.borrow_mut();
    let index = patched.iter().position(|(other, _)| *other == frame).expect("a patch is recorded");
    patched.swap_remove(index).1
}

impl Stack<'_> {
    /// Makes `callee` return through the stub that adds the status.
    ///
    /// # Safety
    /// It is a frame of this stack, and compiled code has called it.
    pub(super) unsafe fn patch_return(self, callee: FramePointer) {
        // SAFETY: by the contract.
        let (address, caller) = unsafe { (callee.return_address_slot().replace(stub_address()), callee.caller()) };
        if address != stub_address() {
            self.patched.borrow_mut().push((caller, address));
        }
    }

    /// Where `callee` really returns to.
    ///
    /// # Safety
    /// It is a frame of this stack.
    pub(super) unsafe fn return_address(self, callee: FramePointer) -> usize {
        // SAFETY: by the contract.
        let (address, caller) = unsafe { (*callee.return_address_slot(), callee.caller()) };
        if address != stub_address() {
            return address;
        }
        self.patched.borrow().iter().find(|(frame, _)| *frame == caller).expect("a patch is recorded").1
    }
}
