//! Holding other threads still: one for a *handshake*, or all to stop the world.
//!
//! The thread that asks does the work, and the others go on meanwhile unless they are held too. It has the list of threads
//! locked, so no two ask at once, no collection runs, and no thread that it looks at ends.

use super::state::{Stack, Thread, ThreadState};
use parking_lot::Mutex;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

/// How long the end of the process waits for a collection.
const EXIT_PATIENCE: Duration = Duration::from_secs(5);

/// Held while the world is stopped, so a running thread must not block on it.
static THREADS: Mutex<Vec<&'static ThreadState>> = Mutex::new(Vec::new());

/// Set under the lock on `THREADS`.
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// Bytes. Changed under the lock on `THREADS`.
static ALLOCATED_BY_ENDED: AtomicU64 = AtomicU64::new(0);

pub(super) fn add_thread(state: &'static ThreadState, caller: Option<&mut Thread>) {
    let mut threads = match caller {
        Some(t) => t.lock_natively(&THREADS),
        None => THREADS.lock(),
    };
    if IS_EXITING.load(Relaxed) {
        state.hold_for_exit();
    }
    threads.push(state);
}

pub(super) fn remove_thread(state: &'static ThreadState) {
    let mut threads = THREADS.lock();
    threads.retain(|&other| other != state);
    // SAFETY: the thread runs no more, and the lock keeps out all who could look at it.
    ALLOCATED_BY_ENDED.fetch_add(unsafe { Stack::of(state) }.allocated_bytes(), Relaxed);
}

/// Makes the other threads stop at their next poll or return from C, and never go on. `watch` gets them while no
/// collection can run.
pub fn stop_for_good(watch: impl FnOnce(&[&'static ThreadState])) {
    let Some(threads) = THREADS.try_lock_for(EXIT_PATIENCE) else { return };
    IS_EXITING.store(true, Relaxed);
    let others: Vec<_> = threads.iter().copied().filter(|&other| Some(other) != ThreadState::current()).collect();
    others.iter().for_each(|other| other.hold_for_exit());
    watch(&others);
}

/// The threads that exist now.
pub struct Threads<'a, 's> {
    pub current: &'a Thread<'s>,
    all: &'a [&'static ThreadState],
}

impl<'s> Threads<'_, 's> {
    pub fn iter(&self) -> impl Iterator<Item = &'static ThreadState> {
        self.all.iter().copied()
    }

    /// Runs `action` while that thread stands still. It gives none for a thread that has ended.
    pub fn handshake<T>(&self, target: &'static ThreadState, action: impl FnOnce(Stack) -> T) -> Option<T> {
        self.all.contains(&target).then(|| self.hold_listed(&[target], |stacks| action(stacks[0])))
    }

    /// The size of all the objects that any thread has ever made.
    pub fn allocated_bytes(&self) -> u64 {
        let of_living = self.iter().map(|thread| self.hold_listed(&[thread], |stacks| stacks[0].allocated_bytes()));
        ALLOCATED_BY_ENDED.load(Relaxed) + of_living.sum::<u64>()
    }

    /// Runs `action` while all the threads that are `wanted` stand still at once.
    pub fn hold<T>(&self, wanted: impl Fn(&ThreadState) -> bool, action: impl FnOnce(&[Stack]) -> T) -> T {
        self.hold_listed(&self.iter().filter(|thread| wanted(thread)).collect::<Vec<_>>(), action)
    }

    pub fn stop_all<T>(&self, action: impl FnOnce(&World<'_, 's>) -> T) -> T {
        let start = Instant::now();
        self.hold_listed(self.all, |stacks| {
            action(&World { stacks, current: self.current, stopping: start.elapsed().into() })
        })
    }

    fn hold_listed<T>(&self, targets: &[&'static ThreadState], action: impl FnOnce(&[Stack]) -> T) -> T {
        // One that is suspended already belongs to an enclosing call, which resumes it.
        let is_free = |target: &&ThreadState| *target != self.current.state() && !target.is_suspended();
        let suspended: Vec<&ThreadState> = targets.iter().copied().filter(is_free).collect();
        suspended.iter().for_each(|thread| thread.suspend());
        suspended.iter().for_each(|thread| thread.await_native());
        // SAFETY: each is the current thread, which is borrowed, or stays native until it is resumed.
        let stacks: Vec<Stack> = targets.iter().map(|target| unsafe { Stack::of(target) }).collect();
        let result = action(&stacks);
        suspended.iter().for_each(|thread| thread.resume());
        result
    }
}

/// Proof that every thread but the current one stands still.
pub struct World<'a, 's> {
    pub stacks: &'a [Stack<'a>],
    pub current: &'a Thread<'s>,
    stopping: Cell<Duration>,
}

impl World<'_, '_> {
    /// How long the threads took to stop. Only the first to ask is told, so that it counts once.
    pub fn take_stopping_time(&self) -> Duration {
        self.stopping.take()
    }
}

impl<'s> Thread<'s> {
    pub fn with_threads<T>(&mut self, action: impl FnOnce(&Threads<'_, 's>) -> T) -> T {
        let all = self.lock_natively(&THREADS);
        action(&Threads { current: self, all: &all })
    }

    pub fn stop_the_world<T>(&mut self, action: impl FnOnce(&World<'_, 's>) -> T) -> T {
        self.with_threads(|threads| threads.stop_all(action))
    }
}
