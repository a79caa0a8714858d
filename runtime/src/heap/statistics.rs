//! What the management beans and `Runtime` say of the heap.

use super::spaces::spaces;
use crate::model::event::Collection;
use parking_lot::Mutex;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Tally {
    pub count: u64,
    pub time: Duration,
}

#[derive(Clone, Copy)]
pub struct Statistics {
    pub used: usize,
    pub capacity: usize,
    /// The most in use before a collection, and what the last one left.
    pub peak: usize,
    pub after_collection: usize,
    /// By `Collection`.
    pauses: [Tally; 3],
    /// The concurrent cycles that have been swept, and the time that their marking and sweeping took on the clock.
    pub cycles: Tally,
    /// When a marking of the old space last ended.
    pub last_marking: Option<Instant>,
}

const NONE: Tally = Tally { count: 0, time: Duration::ZERO };

/// Its `used` is not kept up, and its `capacity` is the size at which the old space should next have been marked.
pub(super) static HISTORY: Mutex<Statistics> = Mutex::new(Statistics {
    used: 0,
    capacity: super::pacing::FIRST_GOAL,
    peak: 0,
    after_collection: 0,
    pauses: [NONE; 3],
    cycles: NONE,
    last_marking: None,
});

impl Statistics {
    pub fn pauses(&self, kind: Collection) -> Tally {
        self.pauses[kind as usize]
    }

    pub(super) fn count_pause(&mut self, kind: Collection, time: Duration) {
        self.pauses[kind as usize].count += 1;
        self.pauses[kind as usize].time += time;
    }
}

pub fn statistics() -> Statistics {
    let spaces = spaces();
    let history = *HISTORY.lock();
    Statistics { used: spaces.used(), capacity: spaces.capacity(history.capacity), ..history }
}

pub fn reset_peak() {
    HISTORY.lock().peak = 0;
}
