//! Where a call of a thunk arrives in Rust.

use super::registers::Registers;

/// Takes the argument registers, which it overwrites with the results, and the arguments on the stack.
pub type Handler = Box<dyn Fn(&mut Registers, *const u64) + Send + Sync>;

/// The two words that follow a thunk's code.
#[repr(C)]
pub(super) struct Target {
    /// Where that code jumps to.
    pub entry: usize,
    pub handler: *mut Handler,
}

pub(super) extern "C" fn called(target: &Target, registers: &mut Registers, stack: *const u64) {
    // SAFETY: the thunk has not been freed.
    unsafe { (*target.handler)(registers, stack) }
}
