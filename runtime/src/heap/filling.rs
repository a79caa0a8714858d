//! Watching a huge new array of references being filled, as when a list or a map grows.
//!
//! That marks all of its cards and allocates nothing, so one nursery collection would have to scan the whole array. The
//! collector's thread brings on a pause for each part instead. Since the program may write the same part again and again,
//! this stops once it has cost about as much as that one scan.

use super::cards;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// The bytes of an array that take a third of a millisecond to scan.
const PART_PER_MILLISECOND: usize = 512 << 10;
const MOST_ARRAYS: usize = 16;
/// How often the cards are looked at, and for how long after a part was last full.
pub const PERIOD: Duration = Duration::from_millis(1);
const PATIENCE: Duration = Duration::from_secs(1);

/// The array may have gone, or moved: this only decides when pauses come.
struct Watched {
    range: Range<usize>,
    /// The bytes that may still be scanned on its account.
    allowance: usize,
    last_full: Instant,
}

static WATCHED: Mutex<Vec<Watched>> = Mutex::new(Vec::new());
static IS_WATCHING: AtomicBool = AtomicBool::new(false);

/// The bytes of an array that one pause should scan.
pub fn part_size(pause_target: Duration) -> usize {
    PART_PER_MILLISECOND * pause_target.as_millis() as usize
}

pub fn watch(range: Range<usize>) {
    let mut watched = WATCHED.lock();
    watched.retain(|other| other.range.end <= range.start || range.end <= other.range.start);
    if watched.len() == MOST_ARRAYS {
        watched.remove(0);
    }
    watched.push(Watched { allowance: range.len() + range.len() / 4, range, last_full: Instant::now() });
    IS_WATCHING.store(true, Relaxed);
}

#[inline]
pub fn is_watching() -> bool {
    IS_WATCHING.load(Relaxed)
}

/// Whether enough has been written for a pause, which the caller then brings on.
pub fn take_part(part_size: usize) -> bool {
    let mut watched = WATCHED.lock();
    // SAFETY: each range lies in the old space.
    let written: Vec<usize> =
        watched.iter().map(|array| unsafe { cards::bytes_in_marked_blocks(&array.range) }).collect();
    let is_full = written.iter().sum::<usize>() >= part_size;
    for (array, written) in watched.iter_mut().zip(written).filter(|&(_, written)| is_full && written > 0) {
        array.allowance = array.allowance.saturating_sub(written);
        array.last_full = Instant::now();
    }
    watched.retain(|array| array.allowance > 0 && array.last_full.elapsed() < PATIENCE);
    IS_WATCHING.store(!watched.is_empty(), Relaxed);
    is_full
}
