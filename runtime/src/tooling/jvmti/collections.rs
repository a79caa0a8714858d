//! What agents learn of collections: their starts and ends, unloaded classes, and the tagged objects that have died.

use super::callbacks::{self, Argument};
use super::environment::Environment;
use super::{ids, watches};
use crate::arch::{futex, os_thread};
use crate::model::event::Event;
use crate::options::options;
use crate::services::java_threads;
use crate::thread::notices::Topic;
use crate::thread::{Registered, Thread};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};

/// Sweeping the tags takes at most one part in so many of a processor's time.
const SWEEPING_SHARE: u32 = 50;
const SHORTEST_REST: Duration = Duration::from_millis(5);

static COLLECTIONS: AtomicU32 = AtomicU32::new(0);

pub fn listen(event: &Event) {
    match *event {
        Event::Collecting => callbacks::post_in_pause(Topic::GarbageCollectionStart),
        Event::Collected { .. } => {
            callbacks::post_in_pause(Topic::GarbageCollectionFinish);
            COLLECTIONS.fetch_add(1, SeqCst);
            futex::wake_all(&COLLECTIONS);
        }
        Event::ClassUnloaded { class } => {
            ids::forget(class);
            watches::forget(class);
        }
        _ => {}
    }
}

/// Comes before an object is tagged. If the thread cannot start, the next tag tries again.
pub fn start_sweeper(t: &mut Thread) {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    if HAS_STARTED.swap(true, SeqCst) {
        return;
    }
    let stack_size = java_threads::machine_stack_size(options().stack_size);
    let started = Registered::new(options().stack_size, Some(t)).and_then(|registered| {
        t.natively(|| os_thread::spawn("rjit tags", stack_size, move || registered.attach().scope(sweep_for_good)))
    });
    HAS_STARTED.store(started.is_ok(), SeqCst);
}

fn sweep_for_good(t: &mut Thread) {
    loop {
        let seen = COLLECTIONS.load(SeqCst);
        let start = Instant::now();
        sweep(t);
        let rest = SHORTEST_REST.max(start.elapsed() * SWEEPING_SHARE).min(Duration::from_secs(1));
        t.natively(|| {
            std::thread::sleep(rest);
            futex::wait(&COLLECTIONS, seen, None);
        });
    }
}

pub fn sweep(t: &mut Thread) {
    for environment in Environment::all() {
        let dead = environment.tags.lock().sweep();
        for tag in dead {
            callbacks::post_to(t, environment, Topic::ObjectFree, &[Argument::Word(tag as u64)]);
        }
    }
}
