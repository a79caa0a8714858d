//! What each pause has done to the pools. A pause only writes it down, and whoever follows the journal does the rest.

use super::pools::{Pool, Usage, Usages};
use crate::arch::futex;
use crate::model::event::{Collection, CollectionCause};
use crate::thread::Thread;
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

/// A follower that falls further behind loses the oldest.
const MOST_UNREAD: usize = 1024;

#[derive(Clone, Copy)]
pub struct Record {
    pub kind: Collection,
    /// Among those of its kind, from 1.
    pub number: u64,
    pub cause: CollectionCause,
    pub start: Instant,
    pub end: Instant,
    pub threads: usize,
    /// Whether it has found out what is alive in the old space.
    pub has_marked: bool,
    pub before: Usages,
    pub after: Usages,
}

impl Record {
    pub fn has_collected(&self, pool: Pool) -> bool {
        matches!(pool, Pool::Eden | Pool::Survivors) || pool == Pool::Old && self.has_marked
    }
}

struct Journal {
    in_progress: Option<CollectionCause>,
    /// By `Collection`.
    last: [Option<Record>; 3],
    peaks: Usages,
    collected: [Option<Usage>; Pool::ALL.len()],
    /// None until there is a follower.
    unread: Option<VecDeque<Record>>,
}

static JOURNAL: Mutex<Journal> =
    Mutex::new(Journal { in_progress: None, last: [None; _], peaks: Usages::NONE, collected: [None; _], unread: None });
static CALLS: AtomicU32 = AtomicU32::new(0);

pub(super) fn begin(cause: CollectionCause) {
    JOURNAL.lock().in_progress = Some(cause);
}

pub(super) fn end(record: Record) {
    let journal = &mut *JOURNAL.lock();
    journal.in_progress = None;
    journal.last[record.kind as usize] = Some(record);
    journal.peaks.raise_to(&record.before);
    journal.peaks.raise_to(&record.after);
    for pool in Pool::OF_HEAP.into_iter().filter(|&pool| record.has_collected(pool)) {
        journal.collected[pool as usize] = Some(record.after[pool]);
    }
    if let Some(unread) = &mut journal.unread {
        if unread.len() == MOST_UNREAD {
            unread.pop_front();
        }
        unread.push_back(record);
        wake_follower();
    }
}

/// The cause of the pause that is under way.
pub fn in_progress() -> Option<CollectionCause> {
    JOURNAL.lock().in_progress
}

pub fn last(kind: Collection) -> Option<Record> {
    JOURNAL.lock().last[kind as usize]
}

pub fn last_cause() -> Option<CollectionCause> {
    JOURNAL.lock().last.iter().flatten().max_by_key(|record| record.end).map(|record| record.cause)
}

/// What the last collection of the pool has left in it.
pub fn collected(pool: Pool) -> Option<Usage> {
    JOURNAL.lock().collected[pool as usize]
}

/// Only a pause empties a pool, so the peak is what one has found, or else what there is `now`.
pub fn peak(pool: Pool, now: &Usages) -> Usage {
    let mut journal = JOURNAL.lock();
    journal.peaks.raise_to(now);
    journal.peaks[pool]
}

pub fn reset_peak(pool: Pool, now: &Usages) {
    JOURNAL.lock().peaks[pool] = now[pool];
}

/// Keeps the records from now on, for one thread that reads them.
pub fn follow() {
    JOURNAL.lock().unread.get_or_insert_default();
}

pub fn wake_follower() {
    CALLS.fetch_add(1, SeqCst);
    futex::wake_all(&CALLS);
}

/// The reading end of the journal.
#[derive(Default)]
pub struct Follower {
    calls: u32,
}

impl Follower {
    /// Waits for records, unless there has been a call since the last time, or until the patience ends.
    pub fn read(&mut self, t: &mut Thread, patience: Option<Duration>) -> VecDeque<Record> {
        t.at_rest(|| futex::wait(&CALLS, self.calls, patience));
        self.calls = CALLS.load(SeqCst);
        JOURNAL.lock().unread.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
