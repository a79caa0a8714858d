//! The Java calling convention.
//!
//! It is the platform's C convention with the thread in a pinned register. The first argument names the callee;
//! the rest are 64-bit integers, floats and doubles. The two results are an [`Outcome`], whose value is also in the first
//! floating-point register if it is such a number. Every frame starts with the caller's frame pointer and the return
//! address, and stack arguments follow them.

/// How many floating-point arguments travel in registers.
pub const FLOAT_ARGUMENTS: usize = 8;

/// What a call returns, in two registers.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Outcome {
    pub value: u64,
    pub status: u64,
}

impl Outcome {
    /// The thread holds an exception, and `value` means nothing.
    pub const THREW: u64 = 1;
    /// The caller's code was invalidated during the call.
    pub const INVALIDATED: u64 = 2;
    /// Code that was entered at a loop has handed its frames back to the interpreter.
    pub const REBUILT: u64 = 4;
    /// The callee has saved its frames in a continuation that is yielding, and the caller must too.
    pub const FROZEN: u64 = 8;
    /// The call gave no result.
    pub const UNWINDING: u64 = Self::THREW | Self::FROZEN;
}

/// The address of a frame's saved frame pointer and return address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FramePointer(pub *mut usize);

impl FramePointer {
    /// # Safety
    /// The frame is live, and its thread is this one or is stopped.
    pub unsafe fn caller(self) -> FramePointer {
        // SAFETY: by the contract.
        FramePointer(unsafe { *self.0 } as *mut usize)
    }

    pub fn return_address_slot(self) -> *mut usize {
        self.0.wrapping_add(1)
    }

    pub fn stack_arguments(self) -> *const u64 {
        self.0.wrapping_add(2).cast()
    }
}
