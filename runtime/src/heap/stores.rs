//! Watching for a program that marks many cards and allocates little, as when a huge list or map grows.
//!
//! One nursery collection would have to scan them all, so the collector's thread brings on a pause for each part. That costs
//! nothing more unless the same cards are marked again. Once they are, it stands aside for ten times what it has cost.

use super::cards;
use super::spaces::spaces;
use super::tables::{block_size, card_size};
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// The cards that take about a third of a millisecond to scan stand for this many bytes.
const PART_PER_MILLISECOND: usize = 512 << 10;
/// How often the cards are counted: while they grow fast, while the program is busy, and while it is not.
const SHORT_PERIOD: Duration = Duration::from_millis(1);
const USUAL_PERIOD: Duration = Duration::from_millis(8);
const IDLE_PERIOD: Duration = Duration::from_millis(500);
/// For how long a sign of either lasts.
const HASTE: Duration = Duration::from_millis(200);
const BUSINESS: Duration = Duration::from_secs(4);
const REST_FACTOR: u32 = 10;
pub const LEAST_REST: Duration = Duration::from_millis(200);
/// Counting takes no more than this share of the time, as a divisor.
const COUNTING_SHARE: u32 = 16;
/// One card in this many is remembered. A prime meets every stride.
const SAMPLING: usize = 251;

static IS_EXPECTED: AtomicBool = AtomicBool::new(false);

/// The bytes of the old space whose cards one pause should scan.
pub fn part_size(pause_target: Duration) -> usize {
    PART_PER_MILLISECOND * pause_target.as_millis() as usize
}

/// A huge array of references has been made.
pub fn expect_many() {
    IS_EXPECTED.store(true, Relaxed);
}

/// The number of marked cards, or some number above `enough`, and a sample of those counted.
fn count_marked(old_space: Range<usize>, enough: usize) -> (usize, Vec<usize>) {
    let stride = 64 * block_size();
    let mut sample = Vec::new();
    let mut count = 0;
    for start in old_space.clone().step_by(stride) {
        let visit = |card: usize| {
            count += 1;
            if (card / card_size()).is_multiple_of(SAMPLING) {
                sample.push(card);
            }
        };
        // SAFETY: it is a part of the old space.
        unsafe { cards::glance(start..old_space.end.min(start + stride), visit) };
        if count > enough {
            break;
        }
    }
    (count, sample)
}

pub struct StoreWatch {
    next_look: Instant,
    hasty_until: Instant,
    busy_until: Instant,
    /// The marked cards at the last look.
    count: usize,
    /// A sample of the cards that the present series of pauses has scanned, and the time that they took.
    scanned: FxHashSet<usize>,
    series_time: Duration,
    is_resting: bool,
}

impl StoreWatch {
    pub fn new() -> StoreWatch {
        let now = Instant::now();
        let scanned = FxHashSet::default();
        StoreWatch {
            next_look: now,
            hasty_until: now,
            busy_until: now,
            count: 0,
            scanned,
            series_time: Duration::ZERO,
            is_resting: false,
        }
    }

    pub fn time_to_next_look(&self) -> Duration {
        self.next_look.saturating_duration_since(Instant::now())
    }

    /// Whether a part is full, for which the caller then brings on a pause.
    pub fn wants_pause(&mut self) -> bool {
        let now = Instant::now();
        if IS_EXPECTED.load(Relaxed) {
            IS_EXPECTED.store(false, Relaxed);
            self.scanned.clear();
            self.hasty_until = now + HASTE;
        } else if now < self.next_look {
            return false;
        }
        if self.is_resting || now > self.hasty_until {
            self.scanned.clear();
            self.is_resting = false;
        }
        let (extent, part) = {
            let spaces = spaces();
            (spaces.old.extent(), part_size(spaces.settings.pause_target) / card_size())
        };
        // One scan of all of a small space is no long pause.
        if extent.len() < 4 * part * card_size() {
            self.next_look = now + if now < self.hasty_until { SHORT_PERIOD } else { IDLE_PERIOD };
            return false;
        }
        let (count, sample) = count_marked(extent, 2 * part);
        if std::mem::replace(&mut self.count, count) != count {
            self.busy_until = now + BUSINESS;
        }
        if count >= part {
            return self.take_part(sample, now);
        }
        self.next_look = now + self.period(now).max(COUNTING_SHARE * now.elapsed());
        false
    }

    fn take_part(&mut self, sample: Vec<usize>, now: Instant) -> bool {
        if self.scanned.is_empty() {
            self.series_time = Duration::ZERO;
        }
        let repeated = sample.iter().filter(|card| self.scanned.contains(card)).count();
        self.is_resting = 2 * repeated >= sample.len();
        if self.is_resting {
            self.next_look = now + LEAST_REST.max(REST_FACTOR * self.series_time);
        }
        self.scanned.extend(sample);
        !self.is_resting
    }

    /// The program gets some time, however long the pause was.
    pub fn paused(&mut self, time: Duration) {
        self.series_time += time;
        let now = Instant::now();
        self.hasty_until = now + HASTE;
        self.next_look = now + SHORT_PERIOD;
    }

    fn period(&self, now: Instant) -> Duration {
        if now < self.hasty_until {
            SHORT_PERIOD
        } else if now < self.busy_until {
            USUAL_PERIOD
        } else {
            IDLE_PERIOD
        }
    }
}
