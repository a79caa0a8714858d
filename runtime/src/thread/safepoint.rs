//! Stopping the world.
//!
//! Each thread has a state word. The thread sets and clears `NATIVE`; whoever stops the world sets and clears
//! `SUSPEND`, and spoils the stack limits and the loop mask, which running code checks at calls and in loops.

use super::{Thread, ThreadState};
use crate::arch::{self, futex};
use parking_lot::{Mutex, MutexGuard};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::time::Duration;

pub(super) const NATIVE: u32 = 1;
const SUSPEND: u32 = 2;
/// As `SUSPEND`, and never cleared: the process is ending.
const EXITING: u32 = 4;
/// How long the end of the process waits for a collection, which a thread in a critical region may hold up.
const EXIT_PATIENCE: Duration = Duration::from_secs(5);

/// Held while the world is stopped, so a running thread must not block on it.
static THREADS: Mutex<Vec<&'static ThreadState>> = Mutex::new(Vec::new());

/// Set under the lock on `THREADS`.
static IS_EXITING: AtomicBool = AtomicBool::new(false);

pub(super) fn add_thread(state: &'static ThreadState, caller: Option<&mut Thread>) {
    let mut threads = match caller {
        Some(t) => t.lock_natively(&THREADS),
        None => THREADS.lock(),
    };
    if IS_EXITING.load(Relaxed) {
        state.state.fetch_or(EXITING, SeqCst);
    }
    threads.push(state);
}

pub(super) fn remove_thread(state: &'static ThreadState) {
    THREADS.lock().retain(|&other| other != state);
}

/// Makes the other threads stop at their next poll or return from C, and never go on. `watch` gets them while no
/// collection can run.
pub(super) fn stop_for_good(watch: impl FnOnce(&[&'static ThreadState])) {
    let Some(threads) = THREADS.try_lock_for(EXIT_PATIENCE) else { return };
    IS_EXITING.store(true, Relaxed);
    let others: Vec<_> = threads.iter().copied().filter(|&other| Some(other) != ThreadState::current()).collect();
    for other in &others {
        other.state.fetch_or(EXITING, SeqCst);
        other.request_poll();
    }
    watch(&others);
}

impl ThreadState {
    #[inline]
    pub fn become_native(&self) {
        if self.state.fetch_add(NATIVE, SeqCst) != 0 {
            futex::wake_all(&self.state);
        }
    }

    #[inline]
    pub fn become_running(&self) {
        while let Err(state) = self.state.compare_exchange(NATIVE, 0, SeqCst, Relaxed) {
            self.stopped_for_good.store(state & EXITING != 0, Relaxed);
            futex::wait(&self.state, state, None);
        }
        arch::refetch_code();
    }

    /// Whether it would stop for good on becoming running.
    pub fn is_held_for_exit(&self) -> bool {
        self.state.load(Relaxed) & EXITING != 0
    }

    pub(super) fn has_stopped_for_good(&self) -> bool {
        self.stopped_for_good.load(Relaxed)
    }

    pub fn is_running(&self) -> bool {
        self.state.load(Acquire) & NATIVE == 0
    }

    /// Makes the thread call `poll` soon.
    pub fn request_poll(&self) {
        self.interrupt_calls();
        self.loop_mask.store(0, SeqCst);
    }

    #[inline(always)]
    pub fn poll_requested(&self) -> bool {
        self.loop_mask.load(Relaxed) == 0
    }
}

impl Thread {
    /// Stops here if a safepoint is wanted.
    pub fn poll(&mut self) {
        self.restore_limits();
        if self.state.load(SeqCst) != 0 {
            self.natively(|| ());
        }
    }

    /// As `poll`, for the price of one load. Stopping in a critical region would only put a collection off.
    #[inline(always)]
    pub fn poll_if_requested(&mut self) {
        if self.poll_requested() && self.critical_regions.get() == 0 {
            std::hint::cold_path();
            self.poll();
        }
    }

    /// Runs `action`, which may block and must not touch the heap, while counting as stopped.
    #[inline]
    pub fn natively<T>(&mut self, action: impl FnOnce() -> T) -> T {
        self.become_native();
        let result = action();
        self.become_running();
        result
    }

    /// Takes a lock whose holder may reach a safepoint.
    pub fn lock_natively<'m, T>(&mut self, mutex: &'m Mutex<T>) -> MutexGuard<'m, T> {
        mutex.try_lock().unwrap_or_else(|| self.natively(|| mutex.lock()))
    }

    /// The threads that exist now.
    pub fn with_threads<T>(&mut self, action: impl FnOnce(&Thread, &[&'static ThreadState]) -> T) -> T {
        let threads = self.lock_natively(&THREADS);
        action(self, &threads)
    }

    /// Runs `action` while every other thread is native.
    pub fn stop_the_world<T>(&mut self, action: impl FnOnce(&World) -> T) -> T {
        let threads = self.lock_natively(&THREADS);
        let others = || threads.iter().filter(|&&other| other != self.0);
        for other in others() {
            other.state.fetch_or(SUSPEND, SeqCst);
            other.request_poll();
        }
        for other in others() {
            let mut spins = 0;
            while let state = other.state.load(Acquire)
                && state & NATIVE == 0
            {
                spins += 1;
                if spins < 200 { std::hint::spin_loop() } else { futex::wait(&other.state, state, None) }
            }
        }
        let result = action(&World { threads: &threads, current: self });
        for other in others() {
            other.state.fetch_and(!SUSPEND, SeqCst);
            futex::wake_all(&other.state);
        }
        result
    }
}

/// Proof that the world is stopped.
pub struct World<'a> {
    pub threads: &'a [&'static ThreadState],
    pub current: &'a Thread,
}
