//! Calls from compiled code into Rust. The stub's first argument is the helper, and its operands follow.

use super::handle::Ref;
use super::state::{Thread, ThreadState};
use super::throw::Result;
use crate::arch::{self, FramePointer, Outcome};
use crate::model::{Class, by_address};

/// A function that compiled code calls.
pub struct Helper {
    pub name: &'static str,
    pub function: fn(&mut Thread, Operands) -> Result<Outcome>,
}

by_address!(Helper);

/// What compiled code passed.
#[derive(Clone, Copy)]
pub struct Operands {
    registers: *const u64,
    pub stub: FramePointer,
}

impl Operands {
    #[inline]
    pub fn bits(self, index: usize) -> u64 {
        assert!(index <= arch::REGISTER_ARGUMENTS);
        // SAFETY: the stub has saved the registers, and the word after its frame belongs to its caller's.
        unsafe {
            if index < arch::REGISTER_ARGUMENTS { *self.registers.add(index) } else { *self.stub.stack_arguments() }
        }
    }

    #[inline]
    pub fn int(self, index: usize) -> i32 {
        self.bits(index) as i32
    }

    /// # Safety
    /// The operand is a reference, and the helper has reached no safepoint yet.
    #[inline]
    pub unsafe fn reference<'s>(self, t: &Thread<'s>, index: usize) -> Ref<'s> {
        // SAFETY: by the contract.
        unsafe { t.local_from_bits(self.bits(index)) }
    }

    /// # Safety
    /// The operand is a class's id.
    #[inline]
    pub unsafe fn class(self, index: usize) -> &'static Class {
        // SAFETY: by the contract.
        unsafe { Class::from_id(self.bits(index) as u32) }
    }
}

arch::exit_stub!(stub, run, floats: false);
arch::preserving_exit_stub!(preserving_stub, run_cold);

/// For an ordinary call, which returns an `Outcome`.
pub fn stub_address() -> usize {
    stub as *const () as usize
}

/// For a call that preserves every register, and leaves its outcome in the thread.
pub fn preserving_stub_address() -> usize {
    preserving_stub as *const () as usize
}

extern "C" fn run(thread: &'static ThreadState, helper: &Helper, registers: *const u64, stub: FramePointer) -> Outcome {
    // SAFETY: the Java convention puts the running thread in the pinned register.
    unsafe { Thread::from_state(thread) }.exit_compiled(stub, |t| {
        t.scope(|t| (helper.function)(t, Operands { registers, stub }).unwrap_or_else(|throw| t.outcome(Err(throw))))
    })
}

extern "C" fn run_cold(thread: &'static ThreadState, helper: &Helper, registers: *const u64, stub: FramePointer) {
    let Outcome { value, status } = run(thread, helper, registers, stub);
    thread.cold_value.set(value);
    thread.cold_status.set(status);
}
