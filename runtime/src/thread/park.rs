//! Sleeping, parking and interruption. A thread sleeps on its own word of signals.

use super::{Result, Status, Thread, ThreadState};
use crate::arch::futex;
use crate::field;
use crate::model::Obj;
use std::sync::atomic::{Ordering, fence};
use std::time::{Duration, Instant};

/// The permit of `LockSupport`.
const PERMIT: u32 = 1;
/// Look at the interrupt status again.
pub(super) const INTERRUPT: u32 = 2;
/// The thread has been taken off a monitor's queue.
pub(super) const MONITOR: u32 = 4;

impl ThreadState {
    pub(super) fn signal(&self, signals: u32) {
        if self.signals.fetch_or(signals, Ordering::SeqCst) & signals != signals {
            futex::wake_all(&self.signals);
        }
    }

    pub fn unpark(&self) {
        self.signal(PERMIT);
    }

    /// Wakes the thread after its interrupt status has been set.
    pub fn interrupt(&self) {
        self.signal(PERMIT | INTERRUPT);
    }

    /// The thread behind a `java.lang.Thread`, while that is alive.
    pub fn of(thread: Obj) -> Option<&'static ThreadState> {
        // SAFETY: the field holds null or a state, and states are never freed.
        unsafe { (thread.get::<u64>(field!("java/lang/Thread", "eetop")) as *const ThreadState).as_ref() }
    }
}

pub(super) fn deadline(timeout: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(timeout?)
}

impl Thread {
    /// Sleeps until one of `wanted` arrives, which it takes and returns, or until the deadline, and then gives 0.
    pub(super) fn await_signal(&mut self, wanted: u32, deadline: Option<Instant>) -> u32 {
        let signals = &self.0.signals;
        self.natively(|| {
            loop {
                let seen = signals.load(Ordering::SeqCst);
                if seen & wanted != 0 {
                    return signals.fetch_and(!wanted, Ordering::SeqCst) & wanted;
                }
                let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
                if left.is_some_and(|left| left.is_zero()) {
                    return 0;
                }
                futex::wait(signals, seen, left);
            }
        })
    }

    pub fn set_status(&self, status: Status) {
        match status {
            Status::Runnable | Status::Terminated => {}
            Status::Blocked => _ = self.times_blocked.fetch_add(1, Ordering::Relaxed),
            _ => _ = self.times_waited.fetch_add(1, Ordering::Relaxed),
        }
        status.set(self.load(&self.carrier));
    }

    pub fn is_interrupted(&self) -> bool {
        fence(Ordering::SeqCst);
        self.load(&self.carrier).is_some_and(|thread| thread.get::<u8>(field!("java/lang/Thread", "interrupted")) != 0)
    }

    /// Clears the interrupt status, and throws if it was set.
    pub(super) fn check_interrupt(&self, message: Option<&str>) -> Result<()> {
        let Some(thread) = self.load(&self.carrier).filter(|_| self.is_interrupted()) else { return Ok(()) };
        thread.set(field!("java/lang/Thread", "interrupted"), 0u8);
        Err(self.throw_caused("java/lang/InterruptedException", message.map(String::from), None))
    }

    pub fn park(&mut self, timeout: Option<Duration>) {
        if self.signals.fetch_and(!PERMIT, Ordering::SeqCst) & PERMIT != 0 || self.is_interrupted() {
            return;
        }
        self.set_status(if timeout.is_some() { Status::TimedParked } else { Status::Parked });
        self.await_signal(PERMIT, deadline(timeout));
        self.set_status(Status::Runnable);
    }

    pub fn sleep(&mut self, duration: Duration) -> Result<()> {
        let deadline = deadline(Some(duration));
        self.set_status(Status::Sleeping);
        while !self.is_interrupted() && self.await_signal(INTERRUPT, deadline) != 0 {}
        self.set_status(Status::Runnable);
        self.check_interrupt(Some("sleep interrupted"))
    }
}
