//! The thread that calls the listeners of collectors and thresholds. It starts when a program first asks for either.

use super::gc_info;
use super::thresholds::{self, Threshold};
use crate::arch::os_thread;
use crate::heap::journal::{self, Follower, Record};
use crate::heap::{self, Pool};
use crate::model::event::Collection;
use crate::options::options;
use crate::services::java_threads::{self, Role};
use crate::thread::{Result, Thread};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

const NAME: &str = "Notification Thread";
/// Classes, code and large objects fill their pools without a pause, and allocation must not look at thresholds.
const POLLING_PERIOD: Duration = Duration::from_millis(100);

/// By `Collection`.
static HAS_LISTENERS: [AtomicBool; 3] = [const { AtomicBool::new(false) }; _];

pub fn set_listening(t: &mut Thread, kind: Collection, has_listeners: bool) -> Result<()> {
    HAS_LISTENERS[kind as usize].store(has_listeners, Relaxed);
    start(t)
}

pub fn set_threshold(t: &mut Thread, pool: Pool, kind: Threshold, bytes: i64) -> Result<()> {
    thresholds::set(pool, kind, bytes.try_into().unwrap_or(0));
    journal::wake_follower();
    start(t)
}

fn start(t: &mut Thread) -> Result<()> {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    journal::follow();
    if HAS_STARTED.swap(true, SeqCst) {
        return Ok(());
    }
    let stack_size = java_threads::machine_stack_size(options().stack_size);
    t.natively(|| os_thread::spawn(NAME, stack_size, run)).map_err(|_| {
        HAS_STARTED.store(false, SeqCst);
        java_threads::cannot_start(t)
    })
}

/// It attaches itself, so as to inherit no class loader from the thread that has asked for it.
fn run() {
    let mut attached = loop {
        match java_threads::attach(Some(NAME), java_threads::system_group(), Role::Daemon) {
            Some(attached) => break attached,
            // The heap is full, and trying again costs a collection.
            None => std::thread::sleep(50 * POLLING_PERIOD),
        }
    };
    let mut follower = Follower::default();
    loop {
        attached.scope(|t| {
            for record in follower.read(t, thresholds::need_polling().then_some(POLLING_PERIOD)) {
                report(t, &record);
            }
            let (now, usages) = (Instant::now(), heap::usages());
            for pool in Pool::ALL {
                attempt(t, |t| thresholds::check(t, pool, Threshold::Usage, usages[pool], now));
            }
        });
    }
}

fn report(t: &mut Thread, record: &Record) {
    for pool in Pool::ALL {
        // The pause may undo a crossing that polling has not seen.
        attempt(t, |t| thresholds::check(t, pool, Threshold::Usage, record.before[pool], record.start));
        attempt(t, |t| thresholds::check(t, pool, Threshold::Usage, record.after[pool], record.end));
        if record.has_collected(pool) {
            attempt(t, |t| thresholds::check(t, pool, Threshold::CollectionUsage, record.after[pool], record.end));
        }
    }
    if HAS_LISTENERS[record.kind as usize].load(Relaxed) {
        attempt(t, |t| gc_info::announce(t, record));
    }
}

/// A listener that throws, or a full heap, costs one notification and not the later ones.
fn attempt(t: &mut Thread, action: impl FnOnce(&mut Thread) -> Result<()>) {
    t.scope(|t| {
        let outcome = action(t);
        t.ok_or_discard(outcome);
    });
}
