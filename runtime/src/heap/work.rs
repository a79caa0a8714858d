//! How the threads of one pause share their work, and learn that all of it is done.
//!
//! Each works from a stack of its own, and gives some of it away only when another thread has none. A thread may join late
//! or never, so nobody waits for one that the system has not scheduled. `tests/work_model.rs` checks this file under loom.

use super::sync::{AtomicUsize, Condvar, Mutex, MutexGuard, Ordering, SPINS, spin_loop};

struct State<T> {
    batches: Vec<Vec<T>>,
    /// The threads that may still give work.
    busy: usize,
    sleeping: usize,
}

impl<T> State<T> {
    fn is_done(&self) -> bool {
        self.busy == 0 && self.batches.is_empty()
    }
}

pub struct Pool<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
    /// Hints, which decide only when somebody looks at the state: how many threads have no work, and a count of changes.
    hungry: AtomicUsize,
    changes: AtomicUsize,
}

impl<T> Pool<T> {
    /// The calling thread is busy.
    pub fn with_leader() -> Pool<T> {
        let state = Mutex::new(State { batches: Vec::new(), busy: 1, sleeping: 0 });
        Pool { state, changed: Condvar::new(), hungry: AtomicUsize::new(0), changes: AtomicUsize::new(0) }
    }

    fn lock(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().expect("a panic ends the process")
    }

    /// Makes the calling thread busy, unless all is done.
    pub fn join(&self) -> bool {
        let mut state = self.lock();
        let is_open = !state.is_done();
        if is_open {
            state.busy += 1;
        }
        is_open
    }

    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.hungry.load(Ordering::Relaxed) > 0
    }

    /// For a busy thread.
    pub fn give(&self, batch: Vec<T>) {
        let mut state = self.lock();
        state.batches.push(batch);
        self.changes.fetch_add(1, Ordering::Relaxed);
        if state.sleeping > 0 {
            self.changed.notify_one();
        }
    }

    /// For a busy thread that has run out. It gives none once every thread has, and the caller is then no longer busy.
    pub fn take(&self) -> Option<Vec<T>> {
        let mut state = self.lock();
        state.busy -= 1;
        self.hungry.fetch_add(1, Ordering::Relaxed);
        loop {
            if let Some(batch) = state.batches.pop() {
                state.busy += 1;
                self.hungry.fetch_sub(1, Ordering::Relaxed);
                return Some(batch);
            }
            if state.is_done() {
                self.changes.fetch_add(1, Ordering::Relaxed);
                if state.sleeping > 0 {
                    self.changed.notify_all();
                }
                return None;
            }
            state = self.await_change(state);
        }
    }

    /// Work usually comes sooner than a sleeping thread could be woken.
    fn await_change<'p>(&'p self, state: MutexGuard<'p, State<T>>) -> MutexGuard<'p, State<T>> {
        let seen = self.changes.load(Ordering::Relaxed);
        drop(state);
        for _ in 0..SPINS {
            if self.changes.load(Ordering::Relaxed) != seen {
                break;
            }
            spin_loop();
        }
        let mut state = self.lock();
        if self.changes.load(Ordering::Relaxed) == seen {
            state.sleeping += 1;
            state = self.changed.wait(state).expect("a panic ends the process");
            state.sleeping -= 1;
        }
        state
    }
}
