//! What a thread keeps for a debugger.

use super::kept::Kept;
use crate::code::Reg;
use parking_lot::Mutex;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32};

bitflags::bitflags! {
    /// Why a thread runs only in the interpreter, and stops at every mark.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Demands: u32 {
        const STEPS = 1;
        /// The entry and the exit of each method.
        const CALLS = 2;
        /// It has an `Exit` to take.
        const EXIT = 4;
        const THROW = 8;
        /// It has popped a frame, and unwinds to the call as if that had thrown.
        const REPEAT = 16;
    }
}

/// How the innermost frame is to end.
pub enum Exit {
    /// Its caller calls it again.
    Pop,
    Return(Kept),
}

/// The values of a compiled frame that a debugger has looked into. The frame takes them along when it leaves its code, which
/// it does as soon as it goes on.
pub struct Opened {
    /// The registers of each method in it, outermost first.
    pub frames: Vec<Vec<(Reg, Kept)>>,
    /// The objects whose locks were elided, each with the index of the method that holds it.
    pub locks: Vec<(Kept, u8)>,
}

#[derive(Default)]
pub(super) struct Orders {
    pub exit: Option<Exit>,
    pub exception: Option<Kept>,
    /// The arguments of the call to repeat.
    pub arguments: Vec<Kept>,
    /// By frame pointer.
    pub opened: Vec<(usize, Opened)>,
}

#[derive(Default)]
pub(super) struct Debugged {
    pub demands: AtomicU32,
    /// No safepoint passes under this lock.
    pub orders: Mutex<Orders>,
    /// While the VM runs Java code of its own accord, which a step passes over.
    pub hides_steps: Cell<bool>,
    /// The identity hash of the exception in flight, once that has been reported.
    pub reported: Cell<u32>,
    /// The id of the virtual thread that it runs, or 0.
    pub virtual_id: AtomicI64,
    /// A virtual thread is being mounted or unmounted.
    pub is_switching: AtomicBool,
    /// The library holds a lock that a switch needs.
    pub defers_suspension: AtomicBool,
}

impl Debugged {
    pub fn clear(&self) {
        self.demands.store(0, Relaxed);
        *self.orders.lock() = Orders::default();
        self.reported.set(0);
    }
}
