//! `java.lang.ref`: what both collections do with the references that they find, and the list handed to the library.

use super::scan::{compress, expand, object_at};
use crate::arch::futex;
use crate::field;
use crate::model::{Obj, Offset, Root, Shape, Strength, known};
use crate::thread::{Handle, Thread};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

const REFERENCE: &str = "java/lang/ref/Reference";

/// The cleared references, chained through `discovered`.
static PENDING: LazyLock<Root> = LazyLock::new(|| Root::new(Strength::Strong, None));
static ANNOUNCEMENTS: AtomicU32 = AtomicU32::new(0);

pub(super) fn prepare() {
    LazyLock::force(&PENDING);
}

#[inline(always)]
pub fn referent() -> Offset {
    field!(REFERENCE, "referent")
}

/// A reference that has been through a collection holds its referent strongly, if at all.
pub(super) fn is_active(reference: Obj) -> bool {
    reference.get::<u32>(field!(REFERENCE, "next")) == 0
}

/// What a collection offers once it has traced the strong references.
pub(super) trait Tracer {
    /// Where the object is now, if it has been reached.
    fn reached(&self, address: usize) -> Option<usize>;
    /// Keeps the object and all that it reaches, and returns where it is now.
    fn keep(&mut self, address: usize) -> usize;
    /// The active references found since the last call, at their present addresses.
    fn take_discovered(&mut self) -> Vec<usize>;
}

/// Clears and queues references in the order that `java.lang.ref` specifies.
pub(super) fn process(tracer: &mut impl Tracer) {
    let mut remaining = Vec::new();
    for stage in [Shape::WeakReference, Shape::FinalReference, Shape::PhantomReference] {
        remaining.append(&mut tracer.take_discovered());
        let mut finalizable = Vec::new();
        remaining.retain(|&address| {
            // SAFETY: the tracer gives present addresses.
            let reference = unsafe { object_at(address) };
            let (shape, target) = (reference.class().shape, expand(reference.get(referent())));
            if shape as u8 > stage as u8 {
                return true;
            }
            if target == 0 || !is_active(reference) {
                return false;
            }
            match tracer.reached(target) {
                Some(now) => set_referent(reference, now),
                None if shape == Shape::FinalReference => finalizable.push(reference),
                None => {
                    reference.set(referent(), 0u32);
                    enqueue(reference, known::jdk() == 8);
                }
            }
            false
        });
        for reference in finalizable {
            if is_active(reference) {
                set_referent(reference, tracer.keep(expand(reference.get(referent()))));
                enqueue(reference, true);
            }
        }
    }
}

fn set_referent(reference: Obj, target: usize) {
    reference.set(referent(), compress(target));
    crate::model::layout::mark_card(reference.slot::<u32>(referent()) as usize);
}

fn enqueue(reference: Obj, mark_inactive: bool) {
    if mark_inactive {
        reference.set_ref(field!(REFERENCE, "next"), Some(reference));
    }
    // SAFETY: the root has been updated by this collection.
    let head = unsafe { Obj::from_address(PENDING.slot().load(Ordering::Relaxed)) };
    reference.set_ref(field!(REFERENCE, "discovered"), head);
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

pub fn await_pending(t: &mut Thread) {
    loop {
        let seen = ANNOUNCEMENTS.load(Ordering::SeqCst);
        if has_pending() {
            return;
        }
        t.natively(|| futex::wait(&ANNOUNCEMENTS, seen, None));
    }
}

pub fn take_pending(t: &Thread) -> Option<Handle> {
    let list = t.nullable(t.root(*PENDING));
    PENDING.set(None);
    list
}
