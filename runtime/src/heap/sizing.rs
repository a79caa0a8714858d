//! How large the eden is, and whether its survivors wait for another collection before they are promoted.

use super::nursery::Promotion;
use super::spaces::{EDEN_STEP, Spaces, map_nursery};
use crate::arch::memory;
use crate::model::layout::EDEN;
use std::time::{Duration, Instant};

const SMALLEST_EDEN: usize = 512 << 10;
/// The shares of time in nursery collections above which the eden grows, and below which it shrinks.
const HIGH_OVERHEAD: f64 = 0.06;
const LOW_OVERHEAD: f64 = 0.002;
/// The share of the target that a pause is planned to take, since pauses vary.
const PLANNED_SHARE: f64 = 0.55;
/// Pauses often do not grow with the eden, since most objects die sooner than the next collection anyway. So up to this share
/// of the target a larger eden is tried, unless most of it survives. If that proves too slow, not again for a number of collections that doubles.
const DARING_SHARE: f64 = 0.8;
const FIRST_CAUTION: u32 = 256;
/// For how many collections all survivors are promoted, once ageing has proved useless.
const WITHOUT_AGEING: u32 = 16;

/// A collection of an eden that was full, or at least half so.
pub struct Sample {
    pub start: Instant,
    /// The part of its time that grows with the eden.
    pub copying: Duration,
    /// The bytes that it has copied.
    pub copied: usize,
    /// The bytes in the survivor space before it, and those of them that were still alive.
    pub survivors: usize,
    pub survived_again: usize,
}

#[derive(Default)]
pub struct NurserySizing {
    last_end: Option<Instant>,
    /// The recent share of time spent in nursery collections.
    overhead: f64,
    /// The seconds of copying for each byte of the eden. It rises at once, and falls slowly.
    cost: f64,
    without_ageing: u32,
    /// For how many more collections the eden keeps to the planned pause, and how often it has come to that.
    caution: u32,
    setbacks: u32,
    /// The seconds of copying that even the smallest eden has taken, as when the program keeps writing the same old objects. It
    /// is believed for some collections.
    floor: f64,
    floor_lasts: u32,
    slow_at_smallest: u32,
}

impl NurserySizing {
    pub fn promotion(&self) -> Promotion {
        if self.without_ageing > 0 { Promotion::All } else { Promotion::ByAge }
    }

    /// A small eden stays in the cache and in few pages, so it grows only while collecting it takes a real share of time, and
    /// only as far as the pause target allows.
    pub fn adapt(&mut self, spaces: &mut Spaces, sample: &Sample) {
        self.adapt_ageing(spaces, sample);
        let pause = sample.start.elapsed();
        let Some(last_end) = self.last_end.replace(Instant::now()) else {
            return memory::prefer_huge_pages(EDEN..EDEN + spaces.eden_size);
        };
        self.overhead = 0.7 * self.overhead + 0.3 * pause.div_duration_f64(last_end.elapsed());
        self.adapt_floor(spaces, sample);
        let cost = (sample.copying.as_secs_f64() - self.floor) / spaces.eden_size as f64;
        self.cost = cost.max(0.7 * self.cost + 0.3 * cost);
        // Where thousands of stacks take the time, a smaller eden would only bring more such pauses.
        let fixed = pause.saturating_sub(sample.copying).as_secs_f64() + self.floor;
        let size = spaces.eden_size;
        let within = |share: f64| {
            let allowed = (share * spaces.settings.pause_target.as_secs_f64() - fixed).max(fixed);
            ((allowed / self.cost) as usize).max(SMALLEST_EDEN).min(spaces.largest_eden) / EDEN_STEP * EDEN_STEP
        };
        self.caution = self.caution.saturating_sub(1);
        if self.caution == 0 && within(1.0) < size {
            self.caution = FIRST_CAUTION << self.setbacks.min(8);
            self.setbacks += 1;
        }
        let affordable = match self.caution {
            0 if sample.copied > size / 2 => within(PLANNED_SHARE),
            0 if within(DARING_SHARE) >= size => spaces.largest_eden,
            0 => size,
            _ => within(PLANNED_SHARE),
        };
        if affordable < size {
            // One slow pause may be the system's doing.
            spaces.eden_size = affordable.max((size / 4).next_multiple_of(EDEN_STEP));
        } else if self.overhead > HIGH_OVERHEAD && affordable > size + size / 8 {
            let grown = affordable.min(2 * size);
            if map_nursery(grown).is_ok() {
                spaces.eden_size = grown;
                self.overhead *= size as f64 / grown as f64;
            }
        } else if self.overhead < LOW_OVERHEAD && size > spaces.first_eden {
            spaces.eden_size = spaces.first_eden.max((size / 2).next_multiple_of(EDEN_STEP));
            self.overhead = 10.0 * LOW_OVERHEAD;
            spaces.release_nursery(spaces.eden_size);
        } else if size < spaces.first_eden {
            spaces.eden_size = affordable.min(spaces.first_eden);
        }
    }

    fn adapt_floor(&mut self, spaces: &Spaces, sample: &Sample) {
        const EVIDENCE: u32 = 3;
        const LASTS: u32 = 256;
        let copying = sample.copying.as_secs_f64();
        let is_slow = copying > PLANNED_SHARE * spaces.settings.pause_target.as_secs_f64() * 7.0 / 8.0;
        self.slow_at_smallest =
            if is_slow && spaces.eden_size <= SMALLEST_EDEN { self.slow_at_smallest + 1 } else { 0 };
        self.floor_lasts = self.floor_lasts.saturating_sub(1);
        if self.slow_at_smallest >= EVIDENCE {
            self.floor = copying;
            self.floor_lasts = LASTS;
            self.cost = 0.0;
        }
        self.floor = if self.floor_lasts > 0 { self.floor.min(copying) } else { 0.0 };
    }

    /// Where much survives once and nearly all of that survives again, the first copy is wasted.
    fn adapt_ageing(&mut self, spaces: &Spaces, sample: &Sample) {
        let is_useless = sample.survivors >= spaces.eden_size / 8 && sample.survived_again >= sample.survivors / 8 * 7;
        self.without_ageing = if is_useless { WITHOUT_AGEING } else { self.without_ageing.saturating_sub(1) };
    }
}
