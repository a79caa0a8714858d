//! Null checks that are made by the access itself.
//!
//! The compiler only leaves out a test where the compiled frame has no handler, so nothing of that frame is needed any
//! more. The thread makes the exception as if the access had called, and then returns it to the frame's caller.

use super::compiler::COMPILER;
use crate::arch::{self, FramePointer, Outcome, fault};
use crate::model::compiled;
use crate::thread::{Thread, ThreadState};

/// Nothing is ever mapped below this address.
pub const NULL_PAGE: usize = 4096;

arch::trap_stub!(null_pointer_stub, throw_null_pointer);

/// For the handler of a fault at `address`. Returns whether it was such a check, which the thread then goes on from.
pub fn recover(address: usize, registers: &mut libc::ucontext_t) -> bool {
    let return_address = fault::interrupted_at(registers) + 1;
    let is_check = address < NULL_PAGE
        && ThreadState::current().is_some_and(|thread| thread.is_running())
        && compiled::code_at(return_address).is_some_and(|code| code.find_safepoint(return_address).is_some());
    if is_check {
        // SAFETY: compiled code has a whole frame, and no red zone.
        unsafe { fault::call_from(registers, null_pointer_stub as *const () as usize, return_address) };
    }
    is_check
}

extern "C" fn throw_null_pointer(thread: &'static ThreadState, preserved: *mut u64, stub: FramePointer) -> Outcome {
    // SAFETY: the stub's frame is live, and compiled code has the running thread in the pinned register.
    let (return_address, frame, mut t) =
        unsafe { (*stub.return_address_slot(), stub.caller(), Thread::from_state(thread)) };
    let code = compiled::code_at(return_address).expect("the handler has found it");
    for saved in &code.saved_registers {
        // SAFETY: the stub has room for each place, and the code's prologue has filled the word.
        unsafe { *preserved.add(saved.place.into()) = *frame.0.byte_offset(saved.offset.into()) as u64 };
    }
    if let Some((compiler, scope)) = COMPILER.get().zip(code.scopes_at(code.safepoint(return_address)).next()) {
        compiler.met_null(code, scope.body, scope.pc);
    }
    t.exit_compiled(stub, |t| t.outcome(Err(t.null_pointer())));
    // The frame ends here, so whether it was invalidated meanwhile is nothing to its caller.
    Outcome { value: 0, status: Outcome::THREW }
}
