//! The collector's own thread, which does the concurrent cycle's work and notices when the program is idle.
//!
//! It counts as running while it works, and polls between steps. So it races with the program, but never with a pause.

use super::cycle::Phase;
use super::pause::{self, COLLECTOR, EPOCH, IS_RECLAIMING, Request};
use super::spaces::spaces;
use super::statistics::HISTORY;
use super::stores::StoreWatch;
use super::{interned, pacing};
use crate::arch::{futex, os_thread};
use crate::model::event::{self, CollectionCause, ConcurrentPhase, Event};
use crate::thread::{Registered, Thread};
use parking_lot::Mutex;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};

const STACK_SIZE: usize = 512 << 10;
/// How long the program runs before a pause that only the cycle needs. A thread would feel two in a row as one.
const RESPITE: Duration = Duration::from_millis(4);
/// How long this thread leaves its core to the threads that a pause has held. One that got none before the next pause
/// would feel both as one.
const COURTESY: Duration = Duration::from_micros(100);
/// A program is idle if it has brought on no more than one pause in this time.
const IDLE_PERIOD: Duration = Duration::from_secs(4);
/// While it stays so, the time between cycles doubles up to this.
const LONGEST_IDLE_PERIOD: Duration = Duration::from_secs(300);
/// Cycles for an idle program take no more than this share of the time, as a divisor.
const IDLE_SHARE: u32 = 20;

static HAS_STARTED: AtomicBool = AtomicBool::new(false);
static CALLS: AtomicU32 = AtomicU32::new(0);

/// Starts the thread unless it runs already, and tells whether it does.
pub fn start(t: &mut Thread) -> bool {
    static STARTING: Mutex<()> = Mutex::new(());
    if HAS_STARTED.load(Relaxed) {
        return true;
    }
    let _starting = t.lock_natively(&STARTING);
    if !HAS_STARTED.load(Relaxed) {
        let started = Registered::new(0, Some(t)).and_then(|registered| {
            t.natively(|| os_thread::spawn("rjit collector", STACK_SIZE, move || registered.attach().scope(work)))
        });
        HAS_STARTED.store(started.is_ok(), Relaxed);
    }
    HAS_STARTED.load(Relaxed)
}

/// There is a new cycle, or an array to watch.
pub fn wake() {
    CALLS.fetch_add(1, SeqCst);
    futex::wake_all(&CALLS);
}

fn work(t: &mut Thread) {
    let mut idleness = Idleness::begin(IDLE_PERIOD);
    let mut stores = StoreWatch::new();
    loop {
        let calls = CALLS.load(SeqCst);
        let epoch = EPOCH.load(Relaxed);
        if stores.wants_pause() {
            let start = Instant::now();
            pause_unless_other_has(t, epoch, CollectionCause::Stores);
            stores.paused(start.elapsed());
            t.natively(|| std::thread::sleep(COURTESY));
            continue;
        }
        match step(t) {
            Phase::Marking | Phase::Sweeping | Phase::Trimming => {
                t.poll_if_requested();
                if EPOCH.load(Relaxed) != epoch {
                    t.natively(|| std::thread::sleep(COURTESY));
                }
            }
            Phase::AwaitingRemark | Phase::Evacuating => {
                t.natively(|| std::thread::sleep(RESPITE));
                pause_unless_other_has(t, epoch, CollectionCause::Cycle);
            }
            Phase::Idle => idleness.watch(t, calls, stores.time_to_next_look()),
        }
    }
}

/// Gives the phase that the cycle is in afterwards.
fn step(t: &mut Thread) -> Phase {
    let mut collector = COLLECTOR.lock();
    let before = collector.cycle.phase();
    match before {
        Phase::Marking => pacing::note_traced(collector.cycle.mark()),
        Phase::Sweeping | Phase::Trimming => collector.cycle.tidy(&mut spaces()),
        Phase::Idle | Phase::AwaitingRemark | Phase::Evacuating => {}
    }
    let after = collector.cycle.phase();
    if before == Phase::Sweeping && after != before {
        collector.pacer.swept(&spaces());
        IS_RECLAIMING.store(false, Relaxed);
        let time = collector.phase_start.elapsed();
        drop(collector);
        let mut history = HISTORY.lock();
        history.cycles.count += 1;
        history.cycles.time += time;
        drop(history);
        event::emit(|| Event::WorkedConcurrently { phase: ConcurrentPhase::Sweep, time });
        for shard in 0..interned::SHARDS {
            interned::sweep(t, shard);
            t.poll_if_requested();
        }
    }
    after
}

fn pause_unless_other_has(t: &mut Thread, epoch: u64, cause: CollectionCause) {
    if EPOCH.load(Relaxed) != epoch {
        return;
    }
    t.stop_the_world(|world| {
        if EPOCH.load(Relaxed) == epoch {
            pause::run(world, Request::Nursery, cause);
        }
    });
}

struct Idleness {
    /// When the present period began, and the epoch then.
    start: Instant,
    epoch: u64,
    length: Duration,
    /// Whether the period is that of a cycle which this has started.
    is_cycling: bool,
}

impl Idleness {
    fn begin(length: Duration) -> Idleness {
        Idleness { start: Instant::now(), epoch: EPOCH.load(Relaxed), length, is_cycling: false }
    }

    /// Waits for a call, and starts a cycle if a whole period has been idle.
    fn watch(&mut self, t: &mut Thread, calls: u32, longest_wait: Duration) {
        if self.is_cycling {
            let doubled = LONGEST_IDLE_PERIOD.min(2 * self.length);
            *self = Idleness::begin(doubled.max(IDLE_SHARE * self.start.elapsed()));
        }
        let left = self.length.saturating_sub(self.start.elapsed());
        t.natively(|| futex::wait(&CALLS, calls, Some(left.min(longest_wait).min(IDLE_PERIOD))));
        let allowed_pauses = 1.max(self.start.elapsed().as_secs() / IDLE_PERIOD.as_secs());
        if EPOCH.load(Relaxed) - self.epoch > allowed_pauses {
            *self = Idleness::begin(IDLE_PERIOD);
        } else if self.start.elapsed() >= self.length {
            *self = Idleness { is_cycling: true, ..Idleness::begin(self.length) };
            t.stop_the_world(|world| pause::run(world, Request::Marking, CollectionCause::Idle));
        }
    }
}
