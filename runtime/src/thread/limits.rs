//! The limits of a thread's two stacks. Spoiling them is also how the thread is asked to poll.

use super::frames::Frame;
use super::scoped_values;
use super::state::{Thread, ThreadState};
use super::throw::Result;
use crate::arch;
use crate::library::errors;
use crate::model::MethodFlags;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// Machine stack below the limit, for the runtime, C code and the making of a `StackOverflowError`.
pub const STACK_RESERVE: usize = 320 << 10;
/// What a `@ReservedStackAccess` method may use of the reserves.
pub(super) const RESERVED_ACCESS: usize = 64 << 10;
/// How far down the stack such a method is looked for.
const RESERVED_ACCESS_DEPTH: usize = 32;
/// The interpreter stops at every this many jumps back to one place.
pub const LOOP_STEP: u32 = 256;
const _: () = assert!(LOOP_STEP.is_power_of_two());

impl ThreadState {
    /// Makes the thread call `poll` soon.
    pub fn request_poll(&self) {
        self.interrupt_calls();
        self.loop_mask.store(0, SeqCst);
    }

    #[inline(always)]
    pub fn poll_requested(&self) -> bool {
        self.loop_mask() == 0
    }

    #[inline(always)]
    pub fn loop_mask(&self) -> u32 {
        self.loop_mask.load(Relaxed)
    }

    /// Makes the next call, and the next poll of compiled code, take its slow path.
    pub(super) fn interrupt_calls(&self) {
        self.stack_limit.store(usize::MAX, SeqCst);
        self.frame_limit.store(0, SeqCst);
    }

    #[inline(always)]
    pub fn are_calls_interrupted(&self) -> bool {
        self.stack_limit.load(Relaxed) == usize::MAX
    }
}

impl<'s> Thread<'s> {
    pub(super) fn restore_limits(&self) {
        let extra = if self.reserve_open.get() { RESERVED_ACCESS } else { 0 };
        self.stack_limit.store(self.true_stack_limit.get() - extra, SeqCst);
        self.frame_limit.store(self.true_frame_limit.get() + extra, SeqCst);
        self.loop_mask.store(LOOP_STEP - 1, SeqCst);
        if self.is_held_by_agent() {
            self.request_poll();
        } else if self.has_access_fault() || self.must_interpret() {
            self.interrupt_calls();
        }
    }

    /// Whether the machine stack is used up, or a poll is asked for.
    #[inline(always)]
    pub fn is_past_stack_limit(&self) -> bool {
        arch::stack_pointer() < self.stack_limit.load(Relaxed)
    }

    /// As `is_past_stack_limit`, for a frame of the interpreter.
    #[inline(always)]
    pub fn is_past_frame_limit(&self, frame: *mut u64) -> bool {
        frame as usize > self.frame_limit.load(Relaxed)
    }

    /// Throws unless the machine stack has room, and stops for a safepoint if one is wanted.
    #[inline]
    pub fn check_stack(&mut self) -> Result<()> {
        if self.is_past_stack_limit() { self.limit_reached() } else { Ok(()) }
    }

    /// Called when either limit seems passed.
    #[cold]
    pub fn limit_reached(&mut self) -> Result<()> {
        self.poll();
        self.check_access_fault()?;
        let may_use_reserve = || self.reserve_open.get() || self.has_reserved_access();
        if !self.is_beyond_by(0) || !self.is_beyond_by(RESERVED_ACCESS) && may_use_reserve() {
            return Ok(());
        }
        Err(self.throw_bare(&errors::STACK_OVERFLOW))
    }

    fn is_beyond_by(&self, extra: usize) -> bool {
        arch::stack_pointer() < self.true_stack_limit.get() - extra
            || self.frame() as usize > self.true_frame_limit.get() + extra
    }

    fn has_reserved_access(&self) -> bool {
        let is_reserved = |frame: Frame| frame.method.flags().contains(MethodFlags::RESERVED_STACK_ACCESS);
        self.frames().take(RESERVED_ACCESS_DEPTH).any(is_reserved) || scoped_values::is_changing_bindings(self.frames())
    }

    /// Runs `action` with the limits eased, so that an error can be made on a full stack.
    pub fn with_stack_reserve<T>(&mut self, action: impl FnOnce(&mut Thread<'s>) -> T) -> T {
        let before = self.reserve_open.replace(true);
        self.poll();
        let result = action(self);
        self.reserve_open.set(before);
        self.request_poll();
        result
    }
}
