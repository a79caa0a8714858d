//! How the runtime asks for compiled code.

use crate::cache::Entry;
use crate::code::Pc;
use crate::model::compiled::CompiledCode;
use crate::model::{Body, Class, Method};
use crate::thread::debugged::Opened;
use crate::thread::located::MachineFrame;
use crate::thread::{Result, Thread};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;

pub trait Compiler: Sync + Send {
    /// The interpreter calls this on a method's first call and on every [`CALL_STEP`]th.
    fn called(&self, t: &mut Thread, body: &'static Body);

    /// The interpreter calls this on every `LOOP_STEP`th jump back to `header`, and enters the code returned.
    fn looped(&self, t: &mut Thread, body: &'static Body, header: Pc) -> Option<&'static CompiledCode>;

    /// Called on the first and the [`HOT_NATIVE`]th call of a JNI method.
    fn called_native(&self, t: &mut Thread, method: &'static Method, calls: u16);

    /// Called when a call of the code is about to poll.
    fn polled_at_door(&self, code: &'static CompiledCode, caller: Option<&'static CompiledCode>);

    /// Called when the code has trapped on null, at this instruction of one of its methods.
    fn met_null(&self, code: &CompiledCode, body: &'static Body, pc: Pc);

    /// Reads a frame for a debugger, and makes the objects that were removed from it. It gives none for one that has no values.
    ///
    /// # Safety
    /// The frame's thread does not go on meanwhile.
    unsafe fn open(&self, t: &mut Thread, frame: MachineFrame) -> Result<Option<Opened>>;

    /// Called with the world stopped, before dead classes are freed.
    fn forget_dead_classes(&self);

    /// Called when code has been retired, by a running thread or with the world stopped.
    fn retired(&self, code: &CompiledCode);

    /// Called for each class before the cache is written, while other threads may still run.
    fn save_profiles(&self, entry: &Entry, class: &Class);

    /// Lets go of what it has read from the cache for the class's methods, and can read again.
    fn forget_saved_code(&self, class: &Class);

    /// The bytes that `CompiledCode::private` points to on the C heap.
    fn size_of_tables(&self, code: &CompiledCode) -> usize;
}

pub const CALL_STEP: u32 = 64;
/// A wrapper has about paid for its compilation after as many calls again.
pub const HOT_NATIVE: u16 = 20_000;

/// The time spent compiling, which the compiler adds to.
pub static COMPILE_NANOS: AtomicU64 = AtomicU64::new(0);
pub static COMPILER: OnceLock<&'static dyn Compiler> = OnceLock::new();
