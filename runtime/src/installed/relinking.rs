//! Which `CallSite`s get new targets so often that code should load the target, and not be compiled anew for each.
//!
//! Sites are counted by their identity hashes. Two that share a counter only cost each other some speed.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

/// A dynamic language relinks a site a few times while it learns the receivers.
const MOST_RELINKS: u8 = 6;

static RELINKS: [AtomicU8; 4096] = [const { AtomicU8::new(0) }; _];

fn counter(hash: u32) -> &'static AtomicU8 {
    &RELINKS[hash as usize % RELINKS.len()]
}

/// A new target has invalidated code.
pub fn note(hash: u32) {
    counter(hash).store(counter(hash).load(Relaxed).saturating_add(1), Relaxed);
}

pub fn is_restless(hash: u32) -> bool {
    counter(hash).load(Relaxed) >= MOST_RELINKS
}

/// Each marking forgives one relink, so that a program that runs for weeks does not collect them.
pub(super) fn age() {
    for counter in RELINKS.iter().filter(|counter| counter.load(Relaxed) > 0) {
        counter.fetch_sub(1, Relaxed);
    }
}
