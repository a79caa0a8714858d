//! What the VM tells logs and tools. An event costs one load when nobody listens.
//!
//! Listeners run on the thread that raised the event, perhaps with the world stopped: they must not call into the VM,
//! and must copy what they keep.

use super::{Class, Method};
use crate::classfile::Bci;
use parking_lot::RwLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Nursery,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollectionCause {
    AllocationFailure,
    /// `System.gc()`.
    Explicit,
    /// Many classes have been defined since the last full collection.
    Metadata,
    Stress,
}

pub enum Event<'a> {
    /// A class was defined. Its `definition` has the source.
    ClassLoaded {
        class: &'static Class,
    },
    ClassUnloaded {
        class: &'a Class,
    },
    InitialisationStarted {
        class: &'static Class,
    },
    InitialisationEnded {
        class: &'static Class,
        failed: bool,
    },
    /// Sizes are bytes of the whole heap.
    Collected {
        kind: Collection,
        cause: CollectionCause,
        before: usize,
        after: usize,
        capacity: usize,
        pause: Duration,
    },
    /// `osr` is the loop at which the code is entered.
    Compiled {
        method: &'static Method,
        osr: Option<Bci>,
        code_size: usize,
        time: Duration,
    },
    NotCompiled {
        method: &'static Method,
        reason: &'a str,
    },
    /// Code compiled for `method` left for the interpreter at `bci` of `at`.
    Deoptimised {
        method: &'static Method,
        at: &'static Method,
        bci: Bci,
        reason: &'a str,
    },
    /// The process is about to end.
    Exit {
        status: i32,
    },
}

type Listener = Box<dyn Fn(&Event) + Send + Sync>;

static LISTENING: AtomicBool = AtomicBool::new(false);
static LISTENERS: RwLock<Vec<Listener>> = RwLock::new(Vec::new());

pub fn subscribe(listener: impl Fn(&Event) + Send + Sync + 'static) {
    LISTENERS.write().push(Box::new(listener));
    LISTENING.store(true, Ordering::Release);
}

#[inline]
pub fn listening() -> bool {
    LISTENING.load(Ordering::Relaxed)
}

#[inline]
pub fn emit<'a>(event: impl FnOnce() -> Event<'a>) {
    if listening() {
        let event = event();
        LISTENERS.read().iter().for_each(|listener| listener(&event));
    }
}
