//! When a concurrent cycle starts, and how the program is slowed if the marker cannot keep up with it.
//!
//! A cycle should end when the old space reaches its *goal*. If the space grows faster than the marking advances, threads
//! sleep a little each time they take more memory.

use super::spaces::Spaces;
use crate::thread::Thread;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub const FIRST_GOAL: usize = 24 << 20;
/// For each buffer's worth of memory, up to `MOST_STEPS`.
const STEP: Duration = Duration::from_micros(150);
const MOST_STEPS: usize = 8;
/// The share of a cycle's room that the program may use before the marker has done anything.
const HEAD_START: f64 = 0.3;

/// With room for this many times what is promoted during a marking, the marker works a tenth of the time.
const RUNWAYS: usize = 10;
/// A small heap gains that room over many cycles, so that a short run does not pay for it.
const LEEWAY_STEP: usize = 4 << 20;
const MOST_LEEWAY: usize = 128 << 20;

/// The bytes that the marking in progress has traced, and should have by now.
static TRACED: AtomicUsize = AtomicUsize::new(0);
static DUE: AtomicUsize = AtomicUsize::new(0);

pub fn note_traced(bytes: usize) {
    TRACED.store(bytes, Relaxed);
}

#[inline]
pub fn is_behind() -> bool {
    DUE.load(Relaxed) > TRACED.load(Relaxed)
}

/// For a thread that takes this many buffers' worth of memory.
#[inline]
pub fn keep_step(t: &mut Thread, buffers: usize) {
    if is_behind() {
        t.natively(|| std::thread::sleep(STEP * buffers.min(MOST_STEPS) as u32));
    }
}

/// Sizes are those of `Spaces::tenured`.
pub struct Pacer {
    pub goal: usize,
    trigger: usize,
    /// A cycle starts at this footprint too, in case holes are left unfilled.
    footprint_trigger: usize,
    /// At the start of the marking in progress: the size, and the bytes of the objects.
    start: usize,
    used_at_start: usize,
    /// How much of what the last marking started with was alive, and how much was promoted meanwhile.
    live_share: f64,
    runway: usize,
    live: usize,
    /// The least room above the live data, for a program that promotes so fast that marking would hardly end.
    leeway: usize,
}

impl Pacer {
    pub fn new(spaces: &Spaces) -> Pacer {
        let goal = FIRST_GOAL.max(spaces.settings.initial_size).min(spaces.limit / 4 * 3);
        Pacer {
            goal,
            trigger: goal / 8 * 7,
            footprint_trigger: usize::MAX,
            start: 0,
            used_at_start: 0,
            live_share: 1.0,
            runway: 0,
            live: 0,
            leeway: 0,
        }
    }

    pub fn wants_cycle(&self, spaces: &Spaces) -> bool {
        spaces.tenured() >= self.trigger || spaces.old.footprint() >= self.footprint_trigger
    }

    pub fn marking_started(&mut self, spaces: &Spaces) {
        self.start = spaces.tenured();
        self.used_at_start = spaces.old.used;
        TRACED.store(0, Relaxed);
    }

    /// Follows each pause during a marking.
    pub fn set_pace(&self, spaces: &Spaces) {
        let goal = self.goal.max(self.start);
        let latest = goal + (goal / 2).min(spaces.limit.saturating_sub(goal) / 8);
        let used_share = spaces.tenured().saturating_sub(self.start) as f64 / (latest - self.start).max(1) as f64;
        let expected = self.live_share * self.used_at_start as f64;
        let due = if used_share < 1.0 { expected * (used_share - HEAD_START) / (1.0 - HEAD_START) } else { f64::MAX };
        DUE.store(due as usize, Relaxed);
    }

    pub fn marking_ended(&mut self, spaces: &Spaces, traced: usize) {
        self.live_share = traced as f64 / self.used_at_start.max(1) as f64;
        self.runway = spaces.old.used.saturating_sub(traced);
        // Nothing is known of the objects that came meanwhile, but that they are like the others.
        self.live = traced + (self.live_share * self.runway as f64) as usize;
        self.adapt_leeway();
        self.goal = self.goal_for_live(spaces);
        DUE.store(0, Relaxed);
    }

    fn adapt_leeway(&mut self) {
        // An idle program gives all of it back. Otherwise it falls slowly, since markings vary.
        let least = if self.runway == 0 { 0 } else { self.leeway / 8 * 7 };
        self.leeway = (RUNWAYS * self.runway).clamp(least, self.leeway + LEEWAY_STEP).min(MOST_LEEWAY);
    }

    pub fn compacted(&mut self, spaces: &Spaces) {
        self.live = spaces.old.used;
        self.runway = self.runway.min(self.live / 4);
        self.leeway = 0;
        self.goal = self.goal_for_live(spaces);
        DUE.store(0, Relaxed);
        self.swept(spaces);
    }

    /// The less room there is, the more often the space is marked.
    fn goal_for_live(&self, spaces: &Spaces) -> usize {
        let room = spaces.limit.saturating_sub(self.live);
        let usual = self.live + (self.live / 4 * 3).max(self.leeway).min(room / 4);
        usual.max(FIRST_GOAL.max(spaces.settings.initial_size).min(self.live + room / 2))
    }

    pub fn swept(&mut self, spaces: &Spaces) {
        let halfway = |size: usize| size + spaces.limit.saturating_sub(size) / 2;
        let now = spaces.tenured();
        self.goal = self.goal.max(halfway(now).min(now + now / 8));
        let earliest = now + self.goal.saturating_sub(now) / 4;
        self.trigger = earliest.max(self.goal.saturating_sub(self.runway + self.runway / 8));
        self.footprint_trigger = halfway(spaces.old.footprint()).max(self.goal) + 1;
    }
}
