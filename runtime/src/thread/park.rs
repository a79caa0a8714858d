//! Sleeping, parking and interruption. A thread sleeps on its own word of signals.

use super::java_thread::Status;
use super::state::{Thread, ThreadState};
use super::throw::Result;
use crate::arch::futex;
use crate::library::{self, errors};
use std::sync::atomic::{Ordering, fence};
use std::time::{Duration, Instant};

/// The permit of `LockSupport`.
const PERMIT: u32 = 1;
/// Look at the interrupt status again.
pub(super) const INTERRUPT: u32 = 2;
/// The thread has been taken off a monitor's queue.
pub(super) const MONITOR: u32 = 4;
/// Look again at what C code waits for.
const NUDGE: u32 = 8;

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

    pub fn nudge(&self) {
        self.signal(NUDGE);
    }

    /// For the thread itself. It returns after a `nudge` or an interrupt, at the deadline, or for no reason.
    pub fn await_nudge(&self, deadline: Option<Instant>) {
        self.take_signal(NUDGE | INTERRUPT, deadline);
    }

    fn take_signal(&self, wanted: u32, deadline: Option<Instant>) -> u32 {
        loop {
            let seen = self.signals.load(Ordering::SeqCst);
            if seen & wanted != 0 {
                return self.signals.fetch_and(!wanted, Ordering::SeqCst) & wanted;
            }
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            if left.is_some_and(|left| left.is_zero()) {
                return 0;
            }
            futex::wait(&self.signals, seen, left);
        }
    }
}

pub(super) fn deadline(timeout: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(timeout?)
}

impl Thread<'_> {
    /// Sleeps until one of `wanted` arrives, which it takes and returns, or until the deadline, and then gives 0.
    pub(super) fn await_signal(&mut self, wanted: u32, deadline: Option<Instant>) -> u32 {
        let state = self.state();
        let wait = || state.take_signal(wanted, deadline);
        // Whoever a monitor has woken must see to the next in its queue.
        if wanted & MONITOR != 0 { self.at_rest_unheeding(wait) } else { self.at_rest(wait) }
    }

    pub fn set_status(&self, status: Status) {
        self.contention.note(status.delay());
        status.set(self.carrier());
    }

    pub fn is_interrupted(&self) -> bool {
        fence(Ordering::SeqCst);
        self.carrier().is_some_and(|thread| thread.get(&library::thread::INTERRUPTED))
    }

    /// Clears the interrupt status, and tells whether it was set.
    pub fn take_interrupt(&self) -> bool {
        let Some(thread) = self.carrier().filter(|_| self.is_interrupted()) else { return false };
        thread.set(&library::thread::INTERRUPTED, false);
        true
    }

    /// Clears the interrupt status, and throws if it was set.
    pub(super) fn check_interrupt(&self, message: Option<&str>) -> Result<()> {
        if !self.take_interrupt() {
            return Ok(());
        }
        Err(self.throw_caused(&errors::INTERRUPTED, message.map(String::from), None))
    }

    pub fn park(&mut self, timeout: Option<Duration>) {
        let had_permit = self.signals.fetch_and(!PERMIT, Ordering::SeqCst) & PERMIT != 0;
        if had_permit || self.is_interrupted() {
            return;
        }
        self.set_status(if timeout.is_some() { Status::TimedParked } else { Status::Parked });
        self.await_signal(PERMIT, deadline(timeout));
        self.set_status(Status::Runnable);
    }

    pub fn sleep(&mut self, duration: Duration) -> Result<()> {
        let deadline = deadline(Some(duration));
        self.set_status(Status::Sleeping);
        while !self.is_interrupted() {
            let signals = self.await_signal(INTERRUPT, deadline);
            if signals == 0 {
                break;
            }
        }
        self.set_status(Status::Runnable);
        self.check_interrupt(Some("sleep interrupted"))
    }
}
