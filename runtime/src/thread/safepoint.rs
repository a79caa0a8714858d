//! Stopping the world.
//!
//! Each thread has a state word. The thread sets and clears `NATIVE`; whoever stops the world sets and clears
//! `SUSPEND`, and spoils the stack limits and the loop mask, which running code checks at calls and in loops.

use super::{Thread, ThreadState};
use crate::arch::futex;
use parking_lot::{Mutex, MutexGuard};
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};

pub(super) const NATIVE: u32 = 1;
const SUSPEND: u32 = 2;

/// Held while the world is stopped, so a running thread must not block on it.
static THREADS: Mutex<Vec<&'static ThreadState>> = Mutex::new(Vec::new());

pub(super) fn add_thread(state: &'static ThreadState, caller: Option<&mut Thread>) {
    match caller {
        Some(t) => t.lock_natively(&THREADS).push(state),
        None => THREADS.lock().push(state),
    }
}

pub(super) fn remove_thread(state: &'static ThreadState) {
    THREADS.lock().retain(|&other| other != state);
}

/// Asks the other threads to stop. This is only an effort: exit waits for none of them, and a collection resumes them.
pub(super) fn suspend_for_exit() {
    let threads = THREADS.try_lock_for(std::time::Duration::from_millis(10));
    for &other in threads.iter().flat_map(|all| all.iter()).filter(|&&other| Some(other) != ThreadState::current()) {
        other.state.fetch_or(SUSPEND, SeqCst);
        other.request_poll();
    }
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
        while self.state.compare_exchange(NATIVE, 0, SeqCst, Relaxed).is_err() {
            futex::wait(&self.state, NATIVE | SUSPEND, None);
        }
    }

    pub fn is_running(&self) -> bool {
        self.state.load(Relaxed) & NATIVE == 0
    }

    /// Makes the thread call `poll` soon.
    pub fn request_poll(&self) {
        self.stack_limit.store(usize::MAX, SeqCst);
        self.frame_limit.store(0, SeqCst);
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
            while other.state.load(Acquire) & NATIVE == 0 {
                spins += 1;
                if spins < 200 { std::hint::spin_loop() } else { futex::wait(&other.state, SUSPEND, None) }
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
