//! How a thread goes between running and native, and how another one holds it still.
//!
//! Each thread has a word for its mode. The thread sets and clears `NATIVE`. Whoever holds the list of threads sets and
//! clears `SUSPEND`, and spoils the thread's limits, which running code checks at calls and in loops.

use super::state::{Thread, ThreadState};
use crate::arch::{self, futex};
use parking_lot::{Mutex, MutexGuard};
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};

pub(super) const NATIVE: u32 = 1;
const SUSPEND: u32 = 2;
/// As `SUSPEND`, and never cleared: the process is ending.
const EXITING: u32 = 4;
/// The thread waits for `SUSPEND` to be cleared. Most that are held are in a long wait of their own, and need no waking.
const SLEEPING: u32 = 8;
/// How often the mode of a thread that was asked to stop is read, before sleeping on it.
const SPINS: u32 = 200;

impl ThreadState {
    /// # Safety
    /// It is the calling thread and is running. It does not touch the heap or its stack until it is running again.
    #[inline]
    pub unsafe fn become_native(&self) {
        if self.mode.fetch_add(NATIVE, SeqCst) != 0 {
            futex::wake_all(&self.mode);
        }
    }

    /// # Safety
    /// It is the calling thread, and is native.
    #[inline]
    pub unsafe fn become_running(&self) {
        if self.mode.compare_exchange(NATIVE, 0, SeqCst, Relaxed).is_err() {
            self.await_release();
        }
        arch::refetch_code();
    }

    #[cold]
    fn await_release(&self) {
        loop {
            let Err(mode) = self.mode.compare_exchange(NATIVE, 0, SeqCst, Relaxed) else { return };
            self.stopped_for_good.store(mode & EXITING != 0, Relaxed);
            if self.mode.compare_exchange(mode, mode | SLEEPING, SeqCst, Relaxed).is_ok() {
                futex::wait(&self.mode, mode | SLEEPING, None);
            }
        }
    }

    pub fn is_running(&self) -> bool {
        self.mode.load(Acquire) & NATIVE == 0
    }

    pub(super) fn is_suspended(&self) -> bool {
        self.mode.load(Relaxed) & SUSPEND != 0
    }

    /// Keeps the thread native from now on, or from its next poll.
    pub(super) fn suspend(&self) {
        if self.mode.fetch_or(SUSPEND, SeqCst) & NATIVE == 0 {
            self.request_poll();
        }
    }

    pub(super) fn await_native(&self) {
        for attempt in 0_u64.. {
            let mode = self.mode.load(Acquire);
            if mode & NATIVE != 0 {
                return;
            }
            if attempt < SPINS.into() { std::hint::spin_loop() } else { futex::wait(&self.mode, mode, None) }
        }
    }

    pub(super) fn resume(&self) {
        if self.mode.fetch_and(!(SUSPEND | SLEEPING), SeqCst) & SLEEPING != 0 {
            futex::wake_all(&self.mode);
        }
    }

    pub(super) fn hold_for_exit(&self) {
        self.mode.fetch_or(EXITING, SeqCst);
        self.request_poll();
    }

    /// Whether it would stop for good on becoming running.
    pub fn is_held_for_exit(&self) -> bool {
        self.mode.load(Relaxed) & EXITING != 0
    }

    pub fn has_stopped_for_good(&self) -> bool {
        self.stopped_for_good.load(Relaxed)
    }
}

impl Thread<'_> {
    /// Stops here if another thread wants that.
    pub fn poll(&mut self) {
        self.restore_limits();
        if self.mode.load(SeqCst) != 0 {
            self.natively(|| ());
        }
    }

    /// As `poll`, for the price of one load.
    #[inline(always)]
    pub fn poll_if_requested(&mut self) {
        if self.poll_requested() {
            std::hint::cold_path();
            self.poll();
        }
    }

    /// Runs `action`, which may block, while counting as stopped.
    #[inline]
    pub fn natively<T>(&mut self, action: impl FnOnce() -> T) -> T {
        // SAFETY: the token is the running thread's, and is borrowed, so `action` can reach neither heap nor stack.
        unsafe { self.become_native() };
        let result = action();
        // SAFETY: it has been native since.
        unsafe { self.become_running() };
        result
    }

    /// Takes a lock whose holder may reach a safepoint.
    pub fn lock_natively<'m, T>(&mut self, mutex: &'m Mutex<T>) -> MutexGuard<'m, T> {
        mutex.try_lock().unwrap_or_else(|| self.natively(|| mutex.lock()))
    }
}
