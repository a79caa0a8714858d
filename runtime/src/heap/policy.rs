//! What the program's threads do when memory runs short, or when they ask for a collection.

use super::pacing::FIRST_GOAL;
use super::pause::{self, COLLECTOR, EPOCH, FIRST_METADATA_ALLOWANCE, IS_RECLAIMING, METADATA_ALLOWANCE, Request};
use super::shortage::{CLASS_SPACE_FULL, METASPACE_FULL, out_of_memory};
use super::spaces::spaces;
use super::statistics::HISTORY;
use super::{background, backlog, stores};
use crate::model::event::{Collection, CollectionCause, Requester};
use crate::model::layout::OLD_SPACE;
use crate::model::{Obj, Root, metaspace};
use crate::options::options;
use crate::thread::{Result, Thread, World};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Stops the world for pauses, and then sees to it that a cycle which they have started goes on.
fn with_pauses<T>(t: &mut Thread, action: impl FnOnce(&World) -> T) -> T {
    let (result, has_begun) = t.stop_the_world(|world| {
        let was_reclaiming = IS_RECLAIMING.load(Relaxed);
        let result = action(world);
        (result, IS_RECLAIMING.load(Relaxed) && !was_reclaiming)
    });
    if !has_begun {
        expect_large_object(t, 0);
    } else if background::start(t) {
        background::wake();
    } else {
        t.stop_the_world(|world| pause::run(world, Request::Full, CollectionCause::AllocationFailure));
    }
    result
}

/// A heap that is no longer small gets the collector's thread, which gives memory back when the program is idle.
pub(super) fn expect_large_object(t: &mut Thread, size: usize) {
    let spaces = spaces();
    let is_large = size + spaces.old.footprint() + spaces.eden_size > FIRST_GOAL && size <= spaces.limit;
    drop(spaces);
    if is_large {
        background::start(t);
    }
}

/// For a new array of references.
pub(super) fn expect_stores(size: usize) {
    if size >= 2 * stores::part_size(options().pause_target) {
        stores::expect_many();
        background::wake();
    }
}

/// As `System.gc()` does.
pub fn collect_on_request(t: &mut Thread, requester: Requester) {
    if !options().explicit_gc_is_concurrent {
        return collect_fully(t, requester);
    }
    // A marking that is under way may keep what has died since it began.
    await_cycle(t);
    with_pauses(t, |world| pause::run(world, Request::Marking, CollectionCause::Explicit(requester)));
    await_cycle(t);
}

pub fn collect_fully(t: &mut Thread, requester: Requester) {
    with_pauses(t, |world| pause::run(world, Request::Full, CollectionCause::Explicit(requester)));
}

/// Now and then it is a full collection. That mostly waits for a cycle's end, so that cycles get there.
pub(super) fn collect_for_stress(t: &mut Thread) {
    static SINCE_FULL: AtomicU32 = AtomicU32::new(0);
    with_pauses(t, |world| {
        let is_full = match SINCE_FULL.fetch_add(1, Relaxed) {
            0..64 => false,
            64..256 => COLLECTOR.lock().cycle.has_ended(),
            _ => true,
        };
        if is_full {
            SINCE_FULL.store(0, Relaxed);
        }
        pause::run(world, if is_full { Request::Full } else { Request::Nursery }, CollectionCause::Stress);
    });
}

/// Collects fully, and shows what is left before any thread goes on.
pub fn for_each_survivor(t: &mut Thread, visit: impl FnMut(Obj)) {
    with_pauses(t, |world| {
        pause::run(world, Request::Full, CollectionCause::Explicit(Requester::Histogram));
        let old = &spaces().old;
        // SAFETY: the world is stopped, and the collection is over.
        unsafe { old.tables.for_each_object(old.extent(), visit) };
    });
}

/// Accounts for a class that may be unloaded, since its metadata fills no space that triggers a collection.
pub fn note_metadata(t: &mut Thread, bytes: usize) {
    if METADATA_ALLOWANCE.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).is_err() {
        METADATA_ALLOWANCE.store(FIRST_METADATA_ALLOWANCE, Relaxed);
        with_pauses(t, |world| pause::run(world, Request::Marking, CollectionCause::Metadata));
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
    for request in [Request::Full, Request::LastResort] {
        if shortage().is_none() {
            return Ok(());
        }
        with_pauses(t, |world| pause::run(world, request, CollectionCause::Metadata));
    }
    shortage().map_or(Ok(()), |message| Err(out_of_memory(t, message)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Generation {
    Young,
    Old,
}

/// Collects until `wanted` more bytes fit, unless another thread has collected since `epoch`. Returns whether they do.
pub(super) fn make_room(t: &mut Thread, epoch: u64, wanted: usize, generation: Generation) -> bool {
    const CAUSE: CollectionCause = CollectionCause::AllocationFailure;
    let fits = || {
        let mut spaces = spaces();
        // With less than this free, a program would do little but collect.
        let spare = spaces.limit / 50;
        match generation {
            Generation::Young => spaces.has_room_in_old(0, wanted + spare),
            Generation::Old => spaces.has_room_in_old(wanted, spare),
        }
    };
    let is_made = with_pauses(t, |world| {
        if EPOCH.load(Relaxed) != epoch {
            return true;
        }
        pause::run(world, Request::Nursery, CAUSE);
        fits()
    });
    if is_made {
        return true;
    }
    let fits_after = |t: &mut Thread, request: Request| {
        with_pauses(t, |world| {
            if fits() {
                return true;
            }
            pause::run(world, request, CAUSE);
            fits()
        })
    };
    await_cycle(t);
    if fits_after(t, Request::Full) {
        return true;
    }
    backlog::await_end(t);
    let lacks_only_a_run = || {
        let spaces = spaces();
        spaces.occupied() + wanted <= spaces.limit
    };
    if generation == Generation::Old && lacks_only_a_run() {
        await_unpinning(t);
    }
    fits_after(t, Request::LastResort)
}

/// The cycle in progress is likely to make room, and holds up only the threads that need it.
fn await_cycle(t: &mut Thread) {
    let ended = || {
        let history = HISTORY.lock();
        history.cycles.count + history.pauses(Collection::Full).count
    };
    let before = ended();
    while IS_RECLAIMING.load(Relaxed) && ended() == before {
        t.natively(|| std::thread::sleep(Duration::from_micros(500)));
    }
}

/// An array that another thread has pinned in the old space may split the room that a huge object needs.
fn await_unpinning(t: &mut Thread) {
    const PATIENCE: Duration = Duration::from_secs(10);
    let is_pinning = |world: &World| {
        let mut others = world.stacks.iter().filter(|stack| stack.id() != world.current.id());
        others.any(|stack| stack.pinned_arrays().iter().any(|&array| array >= OLD_SPACE))
    };
    let start = Instant::now();
    while start.elapsed() < PATIENCE && t.stop_the_world(is_pinning) {
        t.natively(|| std::thread::sleep(Duration::from_millis(10)));
    }
}
