//! The pools' thresholds, by the rules of `MemoryPoolMXBean`. The library's sensors count and notify.

use super::beans;
use crate::heap::{Pool, Usage};
use crate::library::{memory_pool, sensor};
use crate::thread::{Result, Thread};
use crate::upcalls;
use parking_lot::Mutex;
use std::time::Instant;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Threshold {
    /// Trips when the usage reaches it, and again only after the usage has been below.
    Usage,
    /// Trips at each collection that leaves this much.
    CollectionUsage,
}

#[derive(Clone, Copy)]
struct Watch {
    /// Zero turns it off.
    bytes: usize,
    is_tripped: bool,
    /// When it was set, or last read. An earlier reading is out of date.
    since: Option<Instant>,
}

enum Change {
    Trip,
    Clear,
}

impl Watch {
    fn read(&mut self, kind: Threshold, used: usize, at: Instant) -> Option<Change> {
        self.since = Some(self.since.filter(|&since| since <= at).map(|_| at)?);
        let is_reached = self.bytes > 0 && used >= self.bytes;
        match (std::mem::replace(&mut self.is_tripped, is_reached), is_reached) {
            (true, true) => (kind == Threshold::CollectionUsage).then_some(Change::Trip),
            (false, true) => Some(Change::Trip),
            (true, false) => Some(Change::Clear),
            (false, false) => None,
        }
    }
}

/// By `Threshold`, then by `Pool`.
static WATCHES: Mutex<[[Watch; Pool::ALL.len()]; 2]> =
    Mutex::new([[Watch { bytes: 0, is_tripped: false, since: None }; _]; _]);

pub fn set(pool: Pool, kind: Threshold, bytes: usize) {
    let watch = &mut WATCHES.lock()[kind as usize][pool as usize];
    *watch = Watch { bytes, since: Some(Instant::now()), ..*watch };
}

/// Whether one can be crossed between two pauses.
pub fn need_polling() -> bool {
    WATCHES.lock()[Threshold::Usage as usize].iter().any(|watch| watch.bytes > 0 || watch.is_tripped)
}

/// Holds the threshold against what the pool had at some moment, and tells its sensor of a change.
pub fn check(t: &mut Thread, pool: Pool, kind: Threshold, usage: Usage, at: Instant) -> Result<()> {
    let change = WATCHES.lock()[kind as usize][pool as usize].read(kind, usage.used, at);
    let Some(change) = change else { return Ok(()) };
    let field = if kind == Threshold::Usage { &memory_pool::USAGE_SENSOR } else { &memory_pool::GC_SENSOR };
    let bean = beans::of_pool(t, pool)?;
    let receiver = t.non_null(t.field(bean, field))?;
    match change {
        Change::Trip => {
            let usage = beans::new_usage(t, usage)?;
            upcalls::call_virtual(t, receiver, &sensor::TRIGGER, &[1.into(), usage.into()]).map(drop)
        }
        Change::Clear => upcalls::call_virtual(t, receiver, &sensor::CLEAR, &[]).map(drop),
    }
}
