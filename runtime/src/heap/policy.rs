//! When to collect what, and how large the spaces are.

use super::nursery::{self, Promotion};
use super::pinning::when_movable;
use super::references::{self, SoftReferences};
use super::shortage::{CLASS_SPACE_FULL, METASPACE_FULL, out_of_memory};
use super::spaces::{FIRST_FULL_COLLECTION, Spaces, map_nursery, spaces};
use super::{full, interned, verify};
use crate::arch::memory;
use crate::installed;
use crate::model::event::{self, Collection, CollectionCause, Event};
use crate::model::layout::{EDEN, OLD_SPACE, SURVIVORS};
use crate::model::{Class, DispatchCache, Root, metaspace};
use crate::options::options;
use crate::thread::{Handle, Result, Thread, World};
use parking_lot::Mutex;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

/// Frees the classes that a full collection has found dead, and returns the bytes of class files still loaded.
pub static UNLOAD: OnceLock<fn(&World) -> usize> = OnceLock::new();

/// For a tool that looks at what a full collection has left.
pub static AFTER_FULL_COLLECTION: OnceLock<fn(&World)> = OnceLock::new();

#[derive(Clone, Copy, Default)]
pub struct Statistics {
    pub used: usize,
    pub capacity: usize,
    /// The most in use before a collection, and what the last one left.
    pub peak: usize,
    pub after_collection: usize,
    /// Counts and total pauses, by `Collection`.
    pub collections: [(u64, Duration); 2],
    pub last_full: Option<Instant>,
    last_end: Option<Instant>,
    /// The recent share of time spent in nursery collections.
    overhead: f64,
}

static HISTORY: Mutex<Option<Statistics>> = Mutex::new(None);
pub(super) static EPOCH: AtomicU64 = AtomicU64::new(0);
const FIRST_METADATA_LIMIT: usize = 4 << 20;
/// Bytes of unloadable classes that may be defined before the next full collection.
static METADATA_ALLOWANCE: AtomicUsize = AtomicUsize::new(FIRST_METADATA_LIMIT);

pub fn statistics() -> Statistics {
    let spaces = spaces();
    Statistics { used: spaces.used(), capacity: spaces.capacity(), ..HISTORY.lock().unwrap_or_default() }
}

pub fn reset_peak() {
    HISTORY.lock().get_or_insert_default().peak = 0;
}

/// The instances of a class that have reached the old space, as all have after a full collection.
pub fn old_instances<'s>(t: &mut Thread<'s>, class: &Class) -> Vec<Handle<'s>> {
    t.stop_the_world(|world| {
        let top = spaces().old_top;
        // SAFETY: the old space is a sequence of objects.
        let at = |address: usize| (address < top).then(|| unsafe { super::scan::object_at(address) });
        let objects = std::iter::successors(at(OLD_SPACE), |object| at(object.address() + object.size()));
        objects.filter(|object| object.class().is_subtype_of(class)).map(|object| world.current.local(object)).collect()
    })
}

/// Accounts for a class that may be unloaded, since its metadata fills no space that triggers a collection.
pub fn note_metadata(t: &mut Thread, bytes: usize) {
    if METADATA_ALLOWANCE.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).is_err() {
        METADATA_ALLOWANCE.store(FIRST_METADATA_LIMIT, Relaxed);
        collect(t, Collection::Full, CollectionCause::Metadata);
    }
}

/// Fails unless there are roots for another class or constant, which unloading may free.
pub fn ensure_roots(t: &mut Thread) -> Result<()> {
    unload_until(t, || Root::are_scarce().then_some(METASPACE_FULL))
}

/// Fails if the classes exceed a limit, even after unloading.
pub fn check_metaspace(t: &mut Thread) -> Result<()> {
    unload_until(t, || {
        let usage = metaspace::usage();
        let options = options();
        if usage.is_nearly_full || options.max_metaspace.is_some_and(|limit| usage.total > limit) {
            return Some(METASPACE_FULL);
        }
        options.max_class_space.is_some_and(|limit| usage.classes > limit).then_some(CLASS_SPACE_FULL)
    })
}

/// Collects until `shortage` gives nothing. What it gives in the end is the message of an `OutOfMemoryError`.
fn unload_until(t: &mut Thread, shortage: fn() -> Option<&'static str>) -> Result<()> {
    for soft in [SoftReferences::ClearUnused, SoftReferences::ClearAll] {
        if shortage().is_none() {
            return Ok(());
        }
        when_movable(t, |world| run(world, &mut spaces(), Collection::Full, CollectionCause::Metadata, soft));
    }
    shortage().map_or(Ok(()), |message| Err(out_of_memory(t, message)))
}

/// Does nothing in a JNI critical region.
pub fn collect(t: &mut Thread, kind: Collection, cause: CollectionCause) {
    when_movable(t, |world| run(world, &mut spaces(), kind, cause, SoftReferences::ClearUnused));
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Generation {
    Young,
    Old,
}

/// Collects until `wanted` more bytes fit, unless another thread has collected since `epoch`. Returns whether they do.
pub(super) fn make_room(t: &mut Thread, epoch: u64, wanted: usize, space: Generation) -> bool {
    let made = when_movable(t, |world| {
        if EPOCH.load(Relaxed) != epoch {
            return true;
        }
        let spaces = &mut spaces();
        // With less than this free, a program would do little but collect.
        let fits = |spaces: &Spaces| {
            spaces.used() + wanted + spaces.max_size / 50 <= spaces.max_size && spaces.can_map(wanted)
        };
        let kind = if space == Generation::Old { Collection::Full } else { Collection::Nursery };
        run(world, spaces, kind, CollectionCause::AllocationFailure, SoftReferences::ClearUnused);
        if !fits(spaces) {
            run(world, spaces, Collection::Full, CollectionCause::AllocationFailure, SoftReferences::ClearAll);
        }
        if space == Generation::Old && fits(spaces) {
            spaces.old_threshold = spaces.old_threshold.max(spaces.old_size() + wanted + wanted / 2);
            spaces.old_threshold = spaces.old_threshold.min(spaces.max_size);
        }
        fits(spaces)
    });
    made.unwrap_or(false)
}

fn run(world: &World, spaces: &mut Spaces, mut kind: Collection, cause: CollectionCause, soft: SoftReferences) {
    let start = Instant::now();
    let before = spaces.used();
    let mut history = HISTORY.lock().unwrap_or_default();
    references::prepare(world, soft, spaces.max_size.saturating_sub(history.after_collection));
    if kind == Collection::Nursery {
        nursery::collect(world, spaces, Promotion::ByAge);
        size_eden(spaces, &mut history, start);
        if spaces.old_size() > spaces.old_threshold {
            kind = Collection::Full;
        }
    }
    if kind == Collection::Full {
        nursery::collect(world, spaces, Promotion::All);
        full::collect(world, spaces);
        interned::sweep();
        installed::sweep(world);
        let metadata = UNLOAD.get().map_or(0, |unload| unload(world));
        METADATA_ALLOWANCE.store(FIRST_METADATA_LIMIT.max(metadata), Relaxed);
        size_old_space(spaces, cause);
        history.last_full = Some(Instant::now());
    }
    // SAFETY: the world is stopped.
    unsafe { DispatchCache::free_outgrown() };
    spaces.open_eden();
    EPOCH.fetch_add(1, Relaxed);
    if options().stress_gc.is_some() {
        verify::verify(world, spaces, kind, EPOCH.load(Relaxed));
    }
    references::advance_clock(world);
    references::announce();
    let pause = start.elapsed();
    history.collections[kind as usize].0 += 1;
    history.collections[kind as usize].1 += pause;
    history.peak = history.peak.max(before);
    history.after_collection = spaces.used();
    history.last_end = Some(Instant::now());
    *HISTORY.lock() = Some(history);
    event::emit(|| Event::Collected { kind, cause, before, after: spaces.used(), capacity: spaces.capacity(), pause });
    if let Some(look) = AFTER_FULL_COLLECTION.get().filter(|_| kind == Collection::Full) {
        look(world);
    }
}

/// A small eden stays in the cache and in few pages, so it grows only while collecting it takes a real share of time.
fn size_eden(spaces: &mut Spaces, history: &mut Statistics, start: Instant) {
    let Some(last_end) = history.last_end else {
        return memory::prefer_huge_pages(EDEN..EDEN + spaces.eden_size);
    };
    history.overhead = 0.7 * history.overhead + 0.3 * start.elapsed().div_duration_f64(last_end.elapsed());
    if history.overhead > 0.06 && spaces.eden_size < spaces.largest_eden {
        let doubled = (spaces.eden_size * 2).min(spaces.largest_eden);
        if map_nursery(doubled).is_ok() {
            spaces.eden_size = doubled;
        }
        history.overhead /= 2.0;
    } else if history.overhead < 0.002 && spaces.eden_size / 2 >= spaces.smallest_eden {
        spaces.eden_size /= 2;
        history.overhead = 0.02;
        // SAFETY: the eden is empty.
        unsafe { memory::release(EDEN + spaces.eden_size..EDEN + spaces.largest_eden) };
    }
}

fn size_old_space(spaces: &mut Spaces, cause: CollectionCause) {
    let live = spaces.old_size();
    let wanted = (live * 2).max(live + spaces.eden_size).max(FIRST_FULL_COLLECTION).max(options().initial_heap);
    // Near the limit, each full collection waits for half of the room that is left.
    spaces.old_threshold = wanted.min(live + spaces.max_size.saturating_sub(live) / 2);
    let kept = if cause == CollectionCause::Explicit { live } else { spaces.old_threshold.max(live) };
    let kept = (OLD_SPACE + kept).next_multiple_of(1 << 16);
    // SAFETY: nothing lives above the top of the old space, or in the survivor spaces.
    unsafe {
        memory::release(kept..spaces.old_touched.next_multiple_of(1 << 16));
        SURVIVORS.iter().for_each(|&start| memory::release(start..start + spaces.largest_eden));
    }
    spaces.old_touched = spaces.old_touched.min(kept);
}
