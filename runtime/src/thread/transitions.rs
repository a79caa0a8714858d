//! How a thread goes between running and native, and how another one holds it still.
//!
//! Each thread has a word for its mode. The thread sets and clears `NATIVE`. Whoever holds the list of threads sets and
//! clears `SUSPEND`, and spoils the thread's limits, which running code checks at calls and in loops.
//!
//! An agent may keep a thread for as long as it likes, so it only gets one that is *at rest*: in C code, in a wait that has no
//! bound, or at a poll of Java code. There the thread holds nothing of the VM's that another one needs.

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
/// It is native, and at rest.
const RESTING: u32 = 16;
/// An agent has suspended it, so it stays at rest once it is.
const HELD: u32 = 32;
/// How often the mode of a thread that was asked to stop is read, before sleeping on it.
const SPINS: u32 = 200;

impl ThreadState {
    /// It is at rest from now on.
    ///
    /// # Safety
    /// It is the calling thread and is running. It does not touch the heap or its stack until it is running again.
    #[inline]
    pub unsafe fn become_native(&self) {
        self.leave_as(NATIVE | RESTING);
    }

    /// # Safety
    /// It is the calling thread, and is native.
    #[inline]
    pub unsafe fn become_running(&self) {
        self.return_from(NATIVE | RESTING, HELD);
    }

    #[inline]
    fn leave_as(&self, bits: u32) {
        if self.mode.fetch_add(bits, SeqCst) != 0 {
            futex::wake_all(&self.mode);
        }
    }

    /// `heeded` is `HELD` or nothing.
    #[inline]
    fn return_from(&self, bits: u32, heeded: u32) {
        if self.mode.compare_exchange(bits, 0, SeqCst, Relaxed).is_err() {
            self.await_release(heeded);
        }
        arch::refetch_code();
    }

    #[cold]
    fn await_release(&self, heeded: u32) {
        loop {
            let mode = self.mode.load(SeqCst);
            if mode & (SUSPEND | EXITING | if mode & RESTING != 0 { heeded } else { 0 }) == 0 {
                if self.mode.compare_exchange(mode, mode & HELD, SeqCst, Relaxed).is_ok() {
                    return;
                }
                continue;
            }
            self.stopped_for_good.store(mode & EXITING != 0, Relaxed);
            if self.mode.compare_exchange(mode, mode | SLEEPING, SeqCst, Relaxed).is_ok() {
                futex::wait(&self.mode, mode | SLEEPING, None);
            }
        }
    }

    pub fn is_at_rest(&self) -> bool {
        self.mode.load(SeqCst) & RESTING != 0
    }

    pub fn is_held_by_agent(&self) -> bool {
        self.mode.load(SeqCst) & HELD != 0
    }

    /// Keeps the thread at rest from now on, or from when it next is.
    pub fn hold_for_agent(&self) {
        self.mode.fetch_or(HELD, SeqCst);
        self.request_poll();
    }

    pub fn release_for_agent(&self) {
        if self.mode.fetch_and(!(HELD | SLEEPING), SeqCst) & SLEEPING != 0 {
            futex::wake_all(&self.mode);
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
        if self.mode.load(SeqCst) & !HELD != 0 {
            self.natively(|| ());
        }
    }

    /// Waits here while an agent has the thread suspended.
    #[inline]
    pub fn heed_agent(&mut self) {
        if self.is_held_by_agent() {
            self.at_rest(|| ());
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

    /// Runs `action`, which may block for a while, and counts as stopped meanwhile.
    #[inline]
    pub fn natively<T>(&mut self, action: impl FnOnce() -> T) -> T {
        self.while_native(NATIVE, 0, action)
    }

    /// As `natively`, where an agent may suspend the thread.
    #[inline]
    pub fn at_rest<T>(&mut self, action: impl FnOnce() -> T) -> T {
        self.while_native(NATIVE | RESTING, HELD, action)
    }

    /// As `at_rest`, for a caller that has something to hand on before it calls `heed_agent`.
    pub fn at_rest_unheeding<T>(&mut self, action: impl FnOnce() -> T) -> T {
        self.while_native(NATIVE | RESTING, 0, action)
    }

    /// The token is the running thread's, and is borrowed, so `action` can reach neither heap nor stack.
    #[inline]
    fn while_native<T>(&mut self, bits: u32, heeded: u32, action: impl FnOnce() -> T) -> T {
        self.leave_as(bits);
        let result = action();
        self.return_from(bits, heeded);
        result
    }

    /// Takes a lock whose holder may reach a safepoint.
    pub fn lock_natively<'m, T>(&mut self, mutex: &'m Mutex<T>) -> MutexGuard<'m, T> {
        mutex.try_lock().unwrap_or_else(|| self.natively(|| mutex.lock()))
    }
}
