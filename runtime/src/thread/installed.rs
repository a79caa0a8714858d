//! The life of compiled code: installed, retired, invalidated and freed.
//!
//! Code is never patched. An invalidated frame learns of it from the status of the call that it is in: an exit stub
//! adds the bit, and a compiled callee returns through a stub that does.

use super::frames::PhysicalFrame;
use super::safepoint::World;
use super::{Thread, ThreadState, call};
use crate::arch::{self, FramePointer, Publication};
use crate::code::Pc;
use crate::model::Body;
use crate::model::compiled::{self, BY_ADDRESS, CompiledCode, Dependents, Subject};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

/// How the runtime asks for compiled code.
pub trait Compiler: Sync + Send {
    /// The interpreter calls this on a method's first call and on every [`CALL_STEP`]th.
    fn called(&self, t: &mut Thread, body: &'static Body);

    /// The interpreter calls this on every [`LOOP_STEP`]th jump back to `header`, and enters the code returned.
    fn looped(&self, t: &mut Thread, body: &'static Body, header: Pc) -> Option<&'static CompiledCode>;

    /// Called with the world stopped, before dead classes are freed.
    fn forget_dead_classes(&self);

    /// Called with the world stopped, when code has been retired.
    fn retired(&self, code: &CompiledCode);

    /// Called before the cache is written, while other threads may still run.
    fn exiting(&self);
}

pub const CALL_STEP: u32 = 64;
pub const LOOP_STEP: u32 = 256;
const _: () = assert!(LOOP_STEP.is_power_of_two());

/// The time spent compiling, which the compiler adds to.
pub static COMPILE_NANOS: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
pub static COMPILER: OnceLock<&'static dyn Compiler> = OnceLock::new();

/// Makes freshly written machine code safe to run on every core.
pub fn publish(t: &mut Thread, code: &Range<usize>) {
    if arch::publish_code(code.start as *const u8, code.len()) == Publication::AwaitsRefetch {
        // A thread refetches whenever it starts running again.
        t.stop_the_world(|_| arch::refetch_code());
    }
}

/// Makes calls use the published code, unless one of its assumptions has failed meanwhile.
pub fn install(_: &Thread, code: CompiledCode) -> Option<&'static CompiledCode> {
    let mut dependents = compiled::dependents();
    if !code.assumptions.iter().all(|assumption| assumption.holds()) {
        return None;
    }
    let code: &'static CompiledCode = Box::leak(Box::new(code));
    code.assumptions.iter().for_each(|assumption| dependents.entry(assumption.subject()).or_default().push(code));
    BY_ADDRESS.write().insert(code.range.start, code);
    let method = code.body.method;
    match code.osr {
        Some(header) => code.body.notes.lock().osr.push((header, code)),
        None => {
            if let Some(earlier) = method.compiled() {
                earlier.retired.store(true, Ordering::Relaxed);
            }
            method.compiled.store(std::ptr::from_ref(code).cast_mut(), Ordering::Release);
            method.entry.store(code.range.start, Ordering::Release);
            method.interpreted.store(std::ptr::null_mut(), Ordering::Release);
        }
    }
    Some(code)
}

/// Stops new calls from entering the code. Its frames carry on. Returns whether it was in use until now.
pub fn retire(code: &CompiledCode) -> bool {
    retire_locked(code, &compiled::dependents())
}

fn retire_locked(code: &CompiledCode, _: &Dependents) -> bool {
    if code.retired.swap(true, Ordering::Relaxed) {
        return false;
    }
    let method = code.body.method;
    if code.osr.is_some() {
        code.body.notes.lock().osr.retain(|(_, other)| *other != code);
    } else {
        method.compiled.store(std::ptr::null_mut(), Ordering::Release);
        method.entry.store(call::interpreter_entry(), Ordering::Release);
        method.interpreted.store(method.body.load(Ordering::Relaxed), Ordering::Release);
    }
    COMPILER.get().inspect(|compiler| compiler.retired(code));
    true
}

/// Whether any code assumes something of these subjects.
pub fn has_dependents(dependents: &Dependents, subjects: &[Subject]) -> bool {
    subjects.iter().any(|subject| dependents.contains_key(subject))
}

/// Invalidates the code whose assumptions about `subjects` no longer hold.
pub fn invalidate(world: &World, subjects: &[Subject]) {
    let mut dependents = compiled::dependents();
    let candidates = subjects.iter().filter_map(|subject| dependents.get(subject)).flatten().copied();
    let broken: Vec<_> = candidates.filter(|code| !code.assumptions.iter().all(|fact| fact.holds())).collect();
    for code in &broken {
        code.invalidated.store(true, Ordering::Relaxed);
        retire_locked(code, &dependents);
        forget(code, &mut dependents);
    }
    for thread in world.threads.iter().filter(|_| !broken.is_empty()) {
        for frame in thread.physical_frames() {
            let PhysicalFrame::Compiled(frame) = frame else { continue };
            if !frame.code.invalidated.load(Ordering::Relaxed) {
                continue;
            }
            if let Some(flag) = frame.invalidated {
                flag.set(true);
                continue;
            }
            // SAFETY: the frame is live and its thread is stopped.
            if unsafe { frame.callee.return_address_slot().replace(stub_address()) } != stub_address() {
                thread.patched.borrow_mut().push((frame.pointer(), frame.return_address));
            }
        }
    }
}

fn forget(code: &CompiledCode, dependents: &mut Dependents) {
    for subject in code.assumptions.iter().map(|assumption| assumption.subject()) {
        if let Some(list) = dependents.get_mut(&subject) {
            list.retain(|other| *other != code);
            if list.is_empty() {
                dependents.remove(&subject);
            }
        }
    }
}

/// Ends a full collection: frees the code that is retired or names something dead, unless it is on a stack.
pub fn sweep(_: &World) {
    let mut dependents = compiled::dependents();
    BY_ADDRESS.write().retain(|_, code| {
        if code.on_stack.swap(false, Ordering::Relaxed) {
            return true;
        }
        if code.classes.iter().any(|class| !class.owner.is_alive()) || code.constants.iter().any(|root| root.is_null())
        {
            retire_locked(code, &dependents);
        }
        let dead = code.retired.load(Ordering::Relaxed);
        if dead {
            forget(code, &mut dependents);
            // SAFETY: `install` leaked it, and nothing refers to it any more.
            drop(unsafe { Box::from_raw(std::ptr::from_ref::<CompiledCode>(code).cast_mut()) });
        }
        !dead
    });
}

/// Where `callee` really returns to.
///
/// # Safety
/// The frame is live, and its thread is this one or is stopped.
pub(super) unsafe fn return_address(thread: &ThreadState, callee: FramePointer) -> usize {
    // SAFETY: by the contract.
    let (address, caller) = unsafe { (*callee.return_address_slot(), callee.caller()) };
    if address != stub_address() {
        return address;
    }
    thread.patched.borrow().iter().find(|(frame, _)| *frame == caller).expect("a patch is recorded").1
}

fn stub_address() -> usize {
    invalidated_return as *const () as usize
}

arch::invalidated_return_stub!(invalidated_return, take_return_address);

extern "C" fn take_return_address(thread: &ThreadState, frame: FramePointer) -> usize {
    let mut patched = thread.patched.borrow_mut();
    let index = patched.iter().position(|(other, _)| *other == frame).expect("a patch is recorded");
    patched.swap_remove(index).1
}
