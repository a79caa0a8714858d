//! JNI's critical regions, in which C code holds the address of an array.
//!
//! The thread counts as stopped meanwhile, so only a collection waits for it. While one does, no thread opens a first
//! region, or threads that took turns could keep it waiting for ever.

use crate::arch::futex;
use crate::thread::{Thread, World};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// How many threads want to collect, and have found a region open.
static WAITING: AtomicU32 = AtomicU32::new(0);
/// Changes when a thread closes its last region while any do.
static CLOSINGS: AtomicU32 = AtomicU32::new(0);

pub(super) fn is_pinning(t: &Thread) -> bool {
    t.critical_regions.load(Relaxed) > 0
}

/// Nothing moves from now until `unpin`.
pub fn pin(t: &mut Thread) {
    while let waiting @ 1.. = WAITING.load(SeqCst)
        && !is_pinning(t)
    {
        t.natively(|| futex::wait(&WAITING, waiting, None));
    }
    t.critical_regions.store(t.critical_regions.load(Relaxed) + 1, Relaxed);
}

pub fn unpin(t: &Thread) {
    match t.critical_regions.load(Relaxed) {
        0 | 1 => unpin_all(t),
        open => t.critical_regions.store(open - 1, Relaxed),
    }
}

/// Also for a thread that ends with regions open.
pub fn unpin_all(t: &Thread) {
    // A collector counts itself while this thread stands still, so that is seen here.
    t.critical_regions.store(0, Relaxed);
    if WAITING.load(SeqCst) > 0 {
        CLOSINGS.fetch_add(1, SeqCst);
        futex::wake_all(&CLOSINGS);
    }
}

/// Stops the world at a moment when no region is open. It gives none if one of this thread's own is.
pub(super) fn when_movable<T>(t: &mut Thread, action: impl Fn(&World) -> T) -> Option<T> {
    if is_pinning(t) {
        return None;
    }
    let mut is_counted = false;
    let result = loop {
        let attempt = t.stop_the_world(|world| {
            if world.stacks.iter().all(|stack| stack.critical_regions.load(Relaxed) == 0) {
                return Ok(action(world));
            }
            if !is_counted {
                is_counted = true;
                WAITING.fetch_add(1, SeqCst);
            }
            Err(CLOSINGS.load(SeqCst))
        });
        match attempt {
            Ok(result) => break result,
            Err(closings) => t.natively(|| futex::wait(&CLOSINGS, closings, None)),
        }
    };
    if is_counted {
        WAITING.fetch_sub(1, SeqCst);
        futex::wake_all(&WAITING);
    }
    Some(result)
}
