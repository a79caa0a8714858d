//! What the management beans and `Runtime` say of the heap.

use super::pools::Usages;
use super::spaces::{spaces, survivor_size};
use crate::model::event::Collection;
use crate::model::layout::SURVIVORS;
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
    pub first_capacity: usize,
    pub nursery: Nursery,
    pauses: [Tally; 3],
    pub cycles: Tally,
    pub last_marking: Option<Instant>,
}

#[derive(Clone, Copy)]
pub struct Nursery {
    pub largest_eden: usize,
    pub largest_survivor_space: usize,
    /// Which of the two is in use.
    pub survivor_space: usize,
    /// Otherwise the next collection promotes all that survives.
    pub keeps_survivors: bool,
}

pub(super) struct History {
    /// The size at which the old space should next have been marked.
    pub goal: usize,
    /// What the last collection left.
    pub after_collection: usize,
    pub keeps_survivors: bool,
    /// By `Collection`.
    pauses: [Tally; 3],
    /// The concurrent cycles that have been swept, and the time that their marking and sweeping took on the clock.
    pub cycles: Tally,
    /// When a marking of the old space last ended.
    pub last_marking: Option<Instant>,
}

const NONE: Tally = Tally { count: 0, time: Duration::ZERO };

/// Taken after the spaces.
pub(super) static HISTORY: Mutex<History> = Mutex::new(History {
    goal: super::pacing::FIRST_GOAL,
    after_collection: 0,
    keeps_survivors: true,
    pauses: [NONE; 3],
    cycles: NONE,
    last_marking: None,
});

impl History {
    pub fn pauses(&self, kind: Collection) -> Tally {
        self.pauses[kind as usize]
    }

    pub fn count_pause(&mut self, kind: Collection, time: Duration) {
        self.pauses[kind as usize].count += 1;
        self.pauses[kind as usize].time += time;
    }
}

impl Statistics {
    pub fn pauses(&self, kind: Collection) -> Tally {
        self.pauses[kind as usize]
    }
}

pub fn statistics() -> Statistics {
    let spaces = spaces();
    let History { goal, keeps_survivors, pauses, cycles, last_marking, .. } = *HISTORY.lock();
    let nursery = Nursery {
        largest_eden: spaces.largest_eden,
        largest_survivor_space: survivor_size(spaces.largest_eden),
        survivor_space: usize::from(spaces.survivors.start != SURVIVORS[0]),
        keeps_survivors,
    };
    let (used, capacity, first_capacity) = (spaces.used(), spaces.capacity(goal), spaces.settings.first_capacity());
    Statistics { used, capacity, first_capacity, nursery, pauses, cycles, last_marking }
}

pub fn usages() -> Usages {
    let spaces = spaces();
    let goal = HISTORY.lock().goal;
    Usages::of(&spaces, goal)
}
