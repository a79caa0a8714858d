//! When the report looks at the heap. By the end a program has often let go of its data, so it also looks on the way.

use crate::tools::{background, census};
use rjit_runtime::thread::Thread;
use rjit_runtime::{heap, jdk};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

/// A census stops the program for a time in proportion to the heap. A fuller one only gets it when it overflows.
pub const LARGEST_HEAP: usize = 512 << 20;
const SMALLEST_HEAP: usize = 4 << 20;
/// The program runs this many times as long as a census took before the next, which is about twice as large.
const REST: u32 = 20;

/// The bytes that the last collection has left.
static LEFT: AtomicUsize = AtomicUsize::new(0);

pub fn collected(left: usize) {
    LEFT.store(left, Relaxed);
}

/// For a thread that calls it often. It takes a census whenever collections leave twice as much as at the last.
pub fn as_heap_grows() -> impl FnMut(&mut Thread) + Send {
    let mut next_size = SMALLEST_HEAP;
    let mut next_time = Instant::now();
    move |t| {
        let left = LEFT.load(Relaxed);
        let start = Instant::now();
        if (next_size..=LARGEST_HEAP).contains(&left) && start >= next_time {
            t.stop_the_world(census::take);
            next_size = 2 * left;
            next_time = Instant::now() + start.elapsed() * REST;
        }
    }
}

/// After a crash the heap may be damaged, and the page matters more.
pub fn at_exit() {
    if !jdk::is_crashing() {
        background::once(|t| {
            if heap::statistics().used <= LARGEST_HEAP {
                t.stop_the_world(census::take);
            }
        });
    }
}
