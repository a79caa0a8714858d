//! A body's profile in a form that outlives the run.

use super::observed::{CacheEntry, CastProfile};
use super::{encode, families};
use crate::cache::Key;
use crate::code::Pc;
use crate::model::body::{CallSite, Dispatch, Op};
use crate::model::{Body, keys, lookup};
use crate::thread::Thread;
use serde::{Deserialize, Serialize};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// Counts are halved, so that the latest run weighs most, but what has happened once is never forgotten.
#[derive(Serialize, Deserialize)]
pub struct Profile {
    calls: u32,
    branches: Vec<u32>,
    /// For each call site: the calls with other receivers, and the receivers.
    receivers: Vec<(u32, Vec<(Key, u32)>)>,
    /// For each cast: its `SEEN_*` bits, and the first class seen.
    casts: Vec<(u32, Option<Key>)>,
}

/// The counters of branches, handlers and switches.
fn branch_counters(body: &Body) -> impl Iterator<Item = &AtomicU32> {
    let counts = |op: &&Op| families::counts_in_cell(encode::opcode(op));
    let cases = body.parts.switch_sites().iter().flat_map(|site| &site.targets).map(|(_, count)| count);
    body.parts.ops().iter().filter(counts).flat_map(|op| [&op.low, &op.high]).chain(cases)
}

impl Profile {
    /// No class may be freed meanwhile.
    pub fn of(body: &Body) -> Profile {
        let receivers = |site: &CallSite| {
            let mut others = site.count.load(Relaxed).div_ceil(2);
            let mut known = Vec::new();
            for (class, _, count) in site.seen_receivers() {
                match class.key {
                    Some(key) => known.push((key, count.div_ceil(2))),
                    None => others = others.saturating_add(count.div_ceil(2)),
                }
            }
            (others, known)
        };
        let cast = |&pc: &Pc| {
            let seen = body.op(pc).high.load(Relaxed) & (Op::SEEN_NULL | Op::SEEN_OTHERS);
            (seen, body.cast_profile(pc).and_then(|(class, _)| class.key))
        };
        Profile {
            calls: body.calls.load(Relaxed).div_ceil(2),
            branches: branch_counters(body).map(|count| count.load(Relaxed).div_ceil(2)).collect(),
            receivers: body.parts.call_sites().iter().map(receivers).collect(),
            casts: body.parts.casts().iter().map(cast).collect(),
        }
    }

    /// Adds it to the profile of a body of the same method. A class that is not loaded yet counts as any other.
    pub fn add_to(&self, _: &Thread, body: &Body) {
        body.calls.fetch_add(self.calls, Relaxed);
        for (counter, &count) in branch_counters(body).zip(&self.branches) {
            counter.fetch_add(count, Relaxed);
        }
        for (site, (others, known)) in body.parts.call_sites().iter().zip(&self.receivers) {
            site.count.fetch_add(*others, Relaxed);
            for &(key, count) in known.iter().filter(|_| site.linkage().is_some()) {
                receiver_counter(site, key).unwrap_or(&site.count).fetch_add(count, Relaxed);
            }
        }
        for (&pc, &(flags, key)) in body.parts.casts().iter().zip(&self.casts) {
            let first = key.map(|key| keys::find(key).zip(body.class(pc)));
            let merged = |seen: CastProfile| match first {
                Some(Some((class, named))) => seen.after(class, || class.is_subtype_of(named)),
                Some(None) if body.is_linked(pc) => seen.with(Op::SEEN_OTHERS),
                Some(None) | None => seen,
            };
            _ = body.op(pc).high.fetch_update(Relaxed, Relaxed, |seen| Some(merged(CastProfile(seen)).with(flags).0));
        }
    }
}

/// The entries are also an inline cache, so the method is selected afresh.
fn receiver_counter(site: &CallSite, key: Key) -> Option<&AtomicU32> {
    let linkage = site.linkage()?;
    let class = keys::find(key)?;
    let fits = matches!(linkage.dispatch, Dispatch::Virtual | Dispatch::Interface)
        && class.is_subtype_of(linkage.method.class)
        && linkage.interface.is_none_or(|interface| class.is_subtype_of(interface));
    if !fits {
        return None;
    }
    let entry = CacheEntry::new(class, lookup::selected(class, linkage.method).ok()?);
    for (place, count) in site.receivers.iter().zip(&site.receiver_counts) {
        let claimed = place.compare_exchange(CacheEntry::EMPTY.0, entry.0, Relaxed, Relaxed);
        if claimed.is_ok() || claimed == Err(entry.0) {
            return Some(count);
        }
    }
    None
}
