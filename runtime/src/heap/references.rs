//! `java.lang.ref`: what collections do with the references that they find, and the list handed to the library.

use super::scan::object_at;
use crate::arch::futex;
use crate::library::{jdk, reference, soft_reference};
use crate::model::{Compressed, Obj, Root, Shape, Strength};
use crate::options::options;
use crate::thread::{Ref, Thread, World};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, AtomicU32, Ordering};
use std::time::Instant;

/// The cleared references, chained through `discovered`.
static PENDING: LazyLock<Root> = LazyLock::new(|| Root::new(Strength::Strong, None));
static ANNOUNCEMENTS: AtomicU32 = AtomicU32::new(0);

/// The collection in progress keeps the referents of soft references that were used at this time or later.
static OLDEST_KEPT: AtomicI64 = AtomicI64::new(i64::MIN);
/// The time zero of `SoftReference.clock`.
static CLOCK_START: LazyLock<Instant> = LazyLock::new(Instant::now);

#[derive(Clone, Copy)]
pub(super) enum SoftReferences {
    /// Those go that have been unused for long, and the less memory is free, the sooner.
    ClearUnused,
    ClearAll,
}

/// Comes before the first soft reference is made.
pub fn start_clock() {
    LazyLock::force(&CLOCK_START);
}

/// The mirror of `SoftReference`. Each use of a soft reference copies its `clock`, the end of the last collection.
fn clock_holder<'w>(world: &World<'w, '_>) -> Option<Obj<'w>> {
    world.current.root(soft_reference::CLASS.loaded()?.mirror)
}

/// Comes before a collection. `free` is the number of bytes that the last one left.
pub(super) fn prepare(world: &World, soft: SoftReferences, free: usize) {
    LazyLock::force(&PENDING);
    let oldest_kept = match soft {
        SoftReferences::ClearAll => i64::MAX,
        SoftReferences::ClearUnused => {
            let clock = clock_holder(world).map_or(0, |holder| holder.get_static(&soft_reference::CLOCK));
            let lifetime = options().soft_reference_millis_per_megabyte.saturating_mul(free as u64 >> 20);
            clock.saturating_sub_unsigned(lifetime)
        }
    };
    OLDEST_KEPT.store(oldest_kept, Ordering::Relaxed);
}

pub(super) fn advance_clock(world: &World) {
    if let Some(holder) = clock_holder(world) {
        holder.set_static(&soft_reference::CLOCK, CLOCK_START.elapsed().as_millis() as i64);
    }
}

/// Whether the collection in progress clears the reference, should nothing else keep its referent.
pub(super) fn may_be_cleared(reference: Obj) -> bool {
    let is_unused = || reference.get(&soft_reference::TIMESTAMP) < OLDEST_KEPT.load(Ordering::Relaxed);
    is_active(reference) && (reference.class().shape != Shape::SoftReference || is_unused())
}

/// A reference that has been through a collection holds its referent strongly, if at all.
fn is_active(reference: Obj) -> bool {
    reference.slot(&reference::NEXT).peek() == Compressed::NULL
}

/// What a collection offers once it has traced all that is strongly reachable.
pub(super) trait Tracer {
    /// Where the object is now, if it has been reached.
    fn reached(&self, address: usize) -> Option<usize>;
    /// Keeps the object, and returns where it is now. What it reaches is traced later.
    fn keep(&mut self, address: usize) -> usize;
}

/// Whether objects have come back to life, so that tracing must go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Revived {
    Some,
    None,
}

/// Clears soft and weak references, and then queues finalizers, in the order that `java.lang.ref` specifies. It leaves the
/// phantom ones in `discovered`, which holds present addresses.
pub(super) fn clear_weak_and_finalize(tracer: &mut impl Tracer, discovered: &mut Vec<usize>) -> Revived {
    settle(tracer, discovered, Shape::WeakReference).into_iter().for_each(clear);
    let mut revived = Revived::None;
    for reference in settle(tracer, discovered, Shape::FinalReference) {
        if is_active(reference) {
            set_referent(reference, tracer.keep(referent_of(reference)));
            deactivate(reference);
            enqueue(reference);
            revived = Revived::Some;
        }
    }
    revived
}

/// Comes once nothing more is revived.
pub(super) fn clear_phantom(tracer: &impl Tracer, discovered: &mut Vec<usize>) {
    settle(tracer, discovered, Shape::PhantomReference).into_iter().for_each(clear);
}

/// Takes the references no weaker than `weakest` out of the list, and gives those whose referents are unreached.
fn settle<'w>(tracer: &impl Tracer, discovered: &mut Vec<usize>, weakest: Shape) -> Vec<Obj<'w>> {
    let mut unreached = Vec::new();
    discovered.retain(|&address| {
        // SAFETY: the list holds present addresses.
        let reference = unsafe { object_at(address) };
        if reference.class().shape as u8 > weakest as u8 {
            return true;
        }
        let target = referent_of(reference);
        if target != 0 && is_active(reference) {
            match tracer.reached(target) {
                Some(now) => set_referent(reference, now),
                None => unreached.push(reference),
            }
        }
        false
    });
    unreached
}

pub(super) fn referent_of(reference: Obj) -> usize {
    reference.slot(&reference::REFERENT).peek().address()
}

fn set_referent(reference: Obj, target: usize) {
    // SAFETY: the tracer gives present addresses.
    reference.set_ref(&reference::REFERENT, unsafe { Obj::from_address(target) });
}

fn clear(reference: Obj) {
    // A marking may have met it twice.
    if referent_of(reference) == 0 {
        return;
    }
    reference.set_ref(&reference::REFERENT, None);
    if jdk().deactivates_cleared_references {
        deactivate(reference);
    }
    enqueue(reference);
}

fn deactivate(reference: Obj) {
    reference.set_ref(&reference::NEXT, Some(reference));
}

fn enqueue(reference: Obj) {
    // SAFETY: the root has been updated by this collection.
    let head = unsafe { Obj::from_address(PENDING.word().load(Ordering::Relaxed)) };
    reference.set_ref(&reference::DISCOVERED, head);
    PENDING.set(Some(reference));
}

/// Wakes the reference handler, if there is work for it.
pub(super) fn announce() {
    if has_pending() {
        ANNOUNCEMENTS.fetch_add(1, Ordering::SeqCst);
        futex::wake_all(&ANNOUNCEMENTS);
    }
}

pub fn has_pending() -> bool {
    !PENDING.is_null()
}

pub(super) fn first_pending<'t>(t: &'t Thread) -> Option<Obj<'t>> {
    t.root(*PENDING)
}

pub fn await_pending(t: &mut Thread) {
    loop {
        let seen = ANNOUNCEMENTS.load(Ordering::SeqCst);
        if has_pending() {
            return;
        }
        t.at_rest(|| futex::wait(&ANNOUNCEMENTS, seen, None));
    }
}

pub fn take_pending<'s>(t: &Thread<'s>) -> Ref<'s> {
    let list = t.nullable(t.root(*PENDING));
    PENDING.set(None);
    list
}
