//! Slowing a program that makes garbage faster than its `Cleaner` or finalizers dispose of it.
//!
//! What waits in a reference queue is alive, so no collection helps. The VM watches the few queues that collections have fed
//! lately, and acts when one grows from pause to pause while the heap fills. One that nobody empties is left alone.

use super::references;
use crate::library::{finalizer_thread, innocuous_thread, reference, reference_queue};
use crate::model::{Global, Strength};
use crate::thread::Thread;
use parking_lot::Mutex;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

const MOST_QUEUES: usize = 8;
/// How many of the references that a pause hands over are looked at.
const SAMPLE: usize = 32;
/// A shorter queue is no backlog.
const SHORT: u64 = 64;
/// The first sleep for each buffer, which grows fourfold with each pause that finds the backlog longer.
const FIRST_STEP: Duration = Duration::from_micros(125);
const HIGHEST_LEVEL: u32 = 3;
/// A queue that has not changed while threads waited this long is unattended, and counts so for `NEGLECT`.
const PATIENCE: Duration = Duration::from_millis(50);
const NEGLECT: Duration = Duration::from_secs(10);
/// If a backlog still grows after threads have been slowed this long, they are left alone for `NEGLECT`.
const LONGEST_TRIAL: Duration = Duration::from_secs(1);
/// How long an `OutOfMemoryError` may be put off.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

struct Watched {
    queue: Global,
    /// Its length when a waiting thread last looked, and since when it has been that.
    length: u64,
    unchanged_since: Option<Instant>,
    neglected_until: Option<Instant>,
}

struct Backlog {
    /// The most recently fed comes last.
    queues: Vec<Watched>,
    /// At the last pause.
    length: u64,
    /// What the heap held when there was last no backlog.
    used_without: usize,
    /// Since when threads have been slowed without effect.
    trial_start: Option<Instant>,
}

static BACKLOG: Mutex<Backlog> =
    Mutex::new(Backlog { queues: Vec::new(), length: 0, used_without: 0, trial_start: None });
/// From 0, at which nobody is slowed, to `HIGHEST_LEVEL`.
static LEVEL: AtomicU32 = AtomicU32::new(0);

impl Watched {
    /// It is 0 for a queue that is not worth waiting for.
    fn attended_length(&self, t: &Thread) -> u64 {
        let is_attended = self.neglected_until.is_none_or(|until| until < Instant::now());
        let queue = t.global(self.queue).filter(|_| is_attended);
        queue.map_or(0, |queue| queue.get(&reference_queue::LENGTH).max(0) as u64)
    }

    /// As `attended_length`, for a thread that waits if it is above `short`.
    fn length_for_waiter(&mut self, t: &Thread, short: u64) -> u64 {
        let length = self.attended_length(t);
        if std::mem::replace(&mut self.length, length) != length || length <= short {
            self.unchanged_since = None;
        } else if self.unchanged_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            self.neglected_until = Some(Instant::now() + NEGLECT);
        }
        length
    }
}

/// Ends a pause, after which the heap holds `used` bytes of at most `limit`.
pub fn watch(t: &Thread, used: usize, limit: usize) {
    let backlog = &mut *BACKLOG.lock();
    let pending = std::iter::successors(references::first_pending(t), |last| last.get_ref(&reference::DISCOVERED));
    for queue in pending.take(SAMPLE).filter_map(|reference| reference.get_ref(&reference::QUEUE)) {
        let entry = match backlog.queues.iter().position(|entry| t.global(entry.queue) == Some(queue)) {
            Some(index) => backlog.queues.remove(index),
            None => {
                let queue = Global::new(Strength::Weak, queue);
                Watched { queue, length: 0, unchanged_since: None, neglected_until: None }
            }
        };
        backlog.queues.push(entry);
        if backlog.queues.len() > MOST_QUEUES {
            backlog.queues.remove(0).queue.free();
        }
    }
    let length = backlog.queues.iter().map(|entry| entry.attended_length(t)).max().unwrap_or(0);
    let has_grown = length > std::mem::replace(&mut backlog.length, length).max(SHORT);
    if length <= SHORT || used < backlog.used_without {
        backlog.used_without = used;
    }
    // A program that has the memory for its backlog is not slowed.
    let is_filling = used > limit / 2 && used - backlog.used_without > limit.saturating_sub(backlog.used_without) / 8;
    let level = LEVEL.load(Relaxed);
    let is_over = |start: &mut Instant| match start.elapsed().checked_sub(LONGEST_TRIAL) {
        Some(rest) => rest > NEGLECT,
        None => !has_grown,
    };
    backlog.trial_start.take_if(is_over);
    if has_grown && is_filling {
        backlog.trial_start.get_or_insert_with(Instant::now);
        LEVEL.store(HIGHEST_LEVEL.min(level + 1), Relaxed);
    } else {
        LEVEL.store(level.saturating_sub(1), Relaxed);
    }
}

fn is_longer_than(t: &Thread, short: u64) -> bool {
    let lengths = BACKLOG.lock().queues.iter_mut().map(|entry| entry.length_for_waiter(t, short)).max();
    lengths.is_some_and(|longest| longest > short)
}

/// For a thread that takes more memory.
#[inline]
pub fn keep_step(t: &mut Thread) {
    let Some(rises) = LEVEL.load(Relaxed).checked_sub(1) else { return };
    if BACKLOG.lock().trial_start.is_some_and(|start| start.elapsed() > LONGEST_TRIAL) {
        LEVEL.store(0, Relaxed);
    } else if !is_disposing(t) && is_longer_than(t, SHORT) {
        t.natively(|| std::thread::sleep(FIRST_STEP * 4_u32.pow(rises)));
    }
}

pub fn is_behind() -> bool {
    LEVEL.load(Relaxed) > 0
}

/// Whether it is one of the library's threads that empty queues.
fn is_disposing(t: &Thread) -> bool {
    let classes = [&finalizer_thread::CLASS, &innocuous_thread::CLASS];
    t.carrier().is_some_and(|thread| classes.into_iter().any(|class| thread.is_instance(class)))
}

/// For a thread that finds the heap full after a collection.
pub fn await_end(t: &mut Thread) {
    if is_disposing(t) {
        return;
    }
    let start = Instant::now();
    let mut is_pending = references::has_pending();
    while (is_pending || is_longer_than(t, 0)) && start.elapsed() < LONGEST_WAIT {
        // The references that the library has taken show in their queues a little later.
        is_pending = references::has_pending() && start.elapsed() < PATIENCE;
        t.natively(|| std::thread::sleep(Duration::from_millis(1)));
    }
}
