//! Choosing allocations for an agent or a tool. Each thread's buffer ends where its next sample is due, so the fast paths count nothing.

use crate::model::layout::object_size;
use crate::thread::notices::{self, Topic};
use std::cell::Cell;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// The mean of the bytes between samples.
pub static SAMPLING_INTERVAL: AtomicU32 = AtomicU32::new(512 << 10);

thread_local! {
    /// The bytes from the end of the buffer to the next sample, once that has been drawn.
    static DISTANCE: Cell<Option<usize>> = const { Cell::new(None) };
    static IS_DUE: Cell<bool> = const { Cell::new(false) };
}

#[inline]
pub(super) fn is_on() -> bool {
    Topic::SampledObjectAlloc.is_wanted()
}

/// From now on, samples are `Event`s too.
pub fn sample_for_tools() {
    notices::want_for_good(Topic::SampledObjectAlloc);
}

/// How many bytes a sample of this size stands for. The larger an object, the likelier it is to be chosen.
pub fn weight_of_sample(size: usize) -> f64 {
    size as f64 / -(-(size as f64) / f64::from(SAMPLING_INTERVAL.load(Relaxed))).exp_m1()
}

/// The distances are exponential, so that no rhythm of the program's is in step with them.
fn draw() -> usize {
    (-(1.0 - fastrand::f64()).ln() * f64::from(SAMPLING_INTERVAL.load(Relaxed))) as usize
}

/// For an object that does not come from the present buffer.
pub(super) fn count(size: usize) {
    let left = DISTANCE.get().unwrap_or_else(draw).checked_sub(size);
    IS_DUE.set(left.is_none());
    DISTANCE.set(Some(left.unwrap_or_else(draw)));
}

/// How much of the `wanted` room a new buffer may have after its first object.
pub(super) fn room(wanted: usize) -> usize {
    let distance = DISTANCE.get().unwrap_or(0);
    let room = object_size(distance).min(wanted);
    DISTANCE.set(Some(distance.saturating_sub(room)));
    room
}

/// Whether the last object that was counted is a sample.
pub(super) fn take_due() -> bool {
    IS_DUE.take()
}
