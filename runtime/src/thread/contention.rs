//! How often, and for how long, a thread has been blocked at a monitor or has waited.

use parking_lot::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

/// The clock is only read while a monitor asks for the times.
pub static IS_TIMED: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy)]
pub enum Delay {
    Blocked,
    Waiting,
}

/// The delays of one kind.
#[derive(Clone, Copy)]
pub struct Delays {
    pub count: u64,
    /// With the one that is going on. None unless they are timed.
    pub time: Option<Duration>,
}

#[derive(Default)]
pub struct Contention {
    /// By `Delay`.
    counts: [AtomicU64; 2],
    clock: Mutex<Clock>,
}

#[derive(Default)]
struct Clock {
    times: [Duration; 2],
    running: Option<(Delay, Instant)>,
}

impl Clock {
    fn switch(&mut self, next: Option<Delay>) {
        let now = Instant::now();
        if let Some((delay, start)) = std::mem::replace(&mut self.running, next.map(|delay| (delay, now))) {
            self.times[delay as usize] += now - start;
        }
    }
}

impl Contention {
    /// The thread begins a delay, or with none runs again.
    #[inline]
    pub(super) fn note(&self, delay: Option<Delay>) {
        if let Some(delay) = delay {
            self.counts[delay as usize].fetch_add(1, Relaxed);
        }
        if IS_TIMED.load(Relaxed) {
            self.clock.lock().switch(delay);
        }
    }

    /// Forgets the times of a thread that stands still, and may be in a delay.
    pub fn restart_clock(&self, delay: Option<Delay>) {
        *self.clock.lock() = Clock { running: delay.map(|it| (it, Instant::now())), ..Clock::default() };
    }

    pub(super) fn clear(&self) {
        self.counts.iter().for_each(|count| count.store(0, Relaxed));
        self.restart_clock(None);
    }

    pub fn delays(&self, kind: Delay) -> Delays {
        let time = IS_TIMED.load(Relaxed).then(|| {
            let mut clock = self.clock.lock();
            let present = clock.running.map(|(delay, _)| delay);
            clock.switch(present);
            clock.times[kind as usize]
        });
        Delays { count: self.counts[kind as usize].load(Relaxed), time }
    }
}
