//! The ways into the interpreter: a call through a method's entry, and the frames of deoptimised code.

use super::handlers::Opcode;
use super::machine::{Paused, Step, Stop};
use super::{calls, driver, translate};
use crate::arch::{self, FramePointer, Outcome};
use crate::classes::select;
use crate::installed::COMPILER;
use crate::invoke::member_names;
use crate::model::body::{FrameHeader, Op, bump};
use crate::model::{Method, Obj, compiled, lookup};
use crate::thread::frozen::Resumed;
use crate::thread::{Activation, Thread, ThreadState, arguments};
use std::sync::atomic::Ordering;

/// What the base frame seems to run: a call whose result goes to register 0, and then the end.
static BASE: [Op; 2] = [const { Op::new(Opcode::Done as u16, 0, 0, 0, 0) }; 2];

arch::exit_stub!(
    /// The entry of every method that has no compiled code, and of any that is called past the limit of the stack.
    interpreter_entry,
    called,
    floats: true
);

pub fn entry_address() -> usize {
    interpreter_entry as *const () as usize
}

/// Pushes a base frame, lets `start` push more, runs them, and pops all.
#[inline(always)]
fn run(t: &mut Thread, start: impl FnOnce(&mut Thread, Paused) -> Step) -> Outcome {
    let previous = t.frame();
    // SAFETY: the thread's frame is live, and the reserve has room for the base.
    let base = unsafe {
        let registers = (*FrameHeader::of(previous)).body.as_ref().map_or(0, |body| body.registers);
        let frame = previous.add(FrameHeader::frame_words(registers));
        FrameHeader::of(frame).write(FrameHeader { body: std::ptr::null(), caller: previous, op: BASE.as_ptr() });
        t.set_frame(frame);
        driver::machine(t, BASE.as_ptr())
    };
    let outcome = t.activate(&Activation::interpreter(), |t| {
        let first = start(t, base);
        driver::drive(t, first)
    });
    // SAFETY: the frames above it are gone.
    unsafe { t.set_frame(previous) };
    outcome
}

extern "C" fn called(
    thread: &'static ThreadState,
    method: &'static Method,
    registers: *const u64,
    stub: FramePointer,
) -> Outcome {
    // SAFETY: the Java convention puts the running thread in the pinned register.
    let mut t = unsafe { Thread::from_state(thread) };
    // They may lie where the new frames go.
    // SAFETY: the stub has passed these.
    let mut arguments = unsafe { arguments::received(method, registers, stub) };
    t.exit_compiled(stub, |t| {
        if method.is_native() && !lookup::is_signature_polymorphic(method) {
            // SAFETY: the arguments are fresh.
            return unsafe { t.call_native(method, arguments.as_mut_ptr()) };
        }
        let body = match method.is_native() {
            true => Err(member_names::called_reflectively(t, method)),
            false if method.is_abstract() => {
                // SAFETY: the receiver is fresh, and the caller has checked it for null.
                let receiver = unsafe { Obj::from_address(arguments[0] as usize) };
                Err(select::called_abstract(t, receiver.map_or(method.class, Obj::class), method))
            }
            false => translate::prepare(t, method),
        };
        let body = match body {
            Ok(body) => body,
            Err(throw) => return t.outcome(Err(throw)),
        };
        let short = t.is_past_stack_limit();
        if short && let Some((compiler, code)) = COMPILER.get().zip(method.compiled()) {
            // SAFETY: the stub's frame is live.
            compiler.polled_at_door(code, compiled::code_at(unsafe { *stub.return_address_slot() }));
        }
        run(t, |t, base| {
            let m = base.push(body, FrameHeader::frame_words(0) * 8);
            arguments.iter().enumerate().for_each(|(index, &bits)| m.set(index as u16, bits));
            if short || body.calls.load(Ordering::Relaxed) == 0 {
                bump(&body.calls);
                return m.stop(Stop::Entered);
            }
            calls::enter(m.resume(t), body)
        })
    })
}

/// How the innermost frame carries on. The others are in the middle of a call.
#[derive(Clone, Copy)]
pub enum Resumption {
    /// Run the instruction.
    Execute,
    /// The instruction has been carried out, with this result if it has one.
    Completed(Option<u64>),
    /// The instruction has thrown what the thread holds.
    Threw,
}

/// Pushes `frames` after the one at `m`, which has this many registers.
fn push_frames(mut m: Paused, mut registers: u16, frames: &[Resumed], how: Resumption) -> Step {
    for Resumed { body, pc, values } in frames {
        m = m.push(body, FrameHeader::frame_words(registers) * 8).offset(pc.0 as isize);
        registers = body.registers;
        // An exit for an exception may keep less than the collector visits, which includes what follows the instruction.
        (0..registers).for_each(|register| m.set(register, 0u64));
        values.iter().for_each(|&(register, bits)| m.set(register.0, bits));
    }
    match how {
        Resumption::Execute => m.stop(Stop::Next),
        Resumption::Threw => m.stop(Stop::Threw),
        Resumption::Completed(result) => {
            if let Some(bits) = result {
                m.set(m.op().a, bits);
            }
            m.offset(1).stop(Stop::Next)
        }
    }
}

/// Finishes the work of `frames`, outermost first. No safepoint may have passed since their values were read.
pub fn resume(t: &mut Thread, frames: &[Resumed], how: Resumption) -> Outcome {
    run(t, |_, base| push_frames(base, 0, frames, how))
}

/// As [`resume`], for code that was entered at a loop: it returns the outcome at once, and the interpreter that
/// entered it carries on. Otherwise a loop that left its code again and again would deepen the stack each time.
pub fn rebuild(t: &Thread, frames: &[Resumed], how: Resumption) -> Outcome {
    // SAFETY: the innermost interpreter frame is the caller of the one that the code replaced, and is saved.
    let caller = unsafe { driver::machine(t, (*FrameHeader::of(t.frame())).op) };
    let step = push_frames(caller, if caller.is_base() { 0 } else { caller.body().registers }, frames, how);
    Outcome { value: step.op() as u64, status: Outcome::REBUILT | u64::from(step.stop() == Stop::Threw) }
}
