//! What the VM tells logs and tools. An event costs one load when nobody listens.
//!
//! Listeners run on the thread that raised the event, perhaps with the world stopped: they must not call into the VM,
//! and must copy what they keep.

use super::{Class, Loader, Method, Obj};
use crate::classfile::Bci;
use parking_lot::RwLock;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// What a pause does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Nursery,
    Full,
    /// A nursery collection that also ends the marking of a concurrent cycle, or tries to.
    Remark,
}

/// Work on the old space while the program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConcurrentPhase {
    Mark,
    Sweep,
}

/// Where the time of a pause went. Only `copying` is shared among threads, and the rest of the pause is bookkeeping.
#[derive(Clone, Copy, Debug, Default)]
pub struct PausePhases {
    /// Waiting for the last thread to stop.
    pub stopping: Duration,
    /// The stacks, and the roots that have changed.
    pub roots: Duration,
    /// Scanning cards and copying.
    pub copying: Duration,
    /// The part of `copying` before other threads were called.
    pub copying_alone: Duration,
    pub threads: usize,
    /// The nursery's references, finalizers and weak roots.
    pub references: Duration,
    /// Starting or ending a marking with its references and class unloading, or compacting.
    pub old_space: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollectionCause {
    AllocationFailure,
    Explicit(Requester),
    /// Many classes have been defined since the last marking.
    Metadata,
    /// A concurrent cycle needs a pause, to end its marking or to empty sparse blocks.
    Cycle,
    /// Many cards have been marked.
    Stores,
    /// The program hardly allocates, so memory can go back to the system.
    Idle,
    Stress,
}

/// Who has asked for a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requester {
    Program,
    Command,
    Histogram,
    HeapDump,
    Agent,
}

impl CollectionCause {
    pub fn is_explicit(self) -> bool {
        matches!(self, CollectionCause::Explicit(_))
    }

    /// In logs, notifications and counters.
    pub fn name(self) -> &'static str {
        match self {
            CollectionCause::AllocationFailure => "Allocation Failure",
            CollectionCause::Explicit(Requester::Program) => "System.gc()",
            CollectionCause::Explicit(Requester::Command) => "Diagnostic Command",
            CollectionCause::Explicit(Requester::Histogram) => "Heap Inspection Initiated GC",
            CollectionCause::Explicit(Requester::HeapDump) => "Heap Dump Initiated GC",
            CollectionCause::Explicit(Requester::Agent) => "JvmtiEnv ForceGarbageCollection",
            CollectionCause::Metadata => "Metadata GC Threshold",
            CollectionCause::Cycle => "Concurrent Cycle",
            CollectionCause::Stores => "Marked Cards",
            CollectionCause::Idle => "Idle",
            CollectionCause::Stress => "Stress",
        }
    }
}

/// A call that the compiler has met, in order.
pub struct Inlining {
    pub depth: usize,
    pub method: &'static Method,
    /// Why it stayed a call.
    pub refusal: Option<&'static str>,
}

pub enum Event<'a> {
    /// A search for a class has reached this loader.
    LoaderAsked {
        loader: &'static Loader,
        name: &'a [u8],
    },
    /// An instruction of `from` names a member of `class` that does not resolve.
    Unresolved {
        from: &'static Class,
        class: &'static Class,
        name: &'a [u8],
        descriptor: &'a [u8],
    },
    Unimplemented {
        receiver: &'a Class,
        method: &'a Method,
    },
    CastFailed {
        from: &'a Class,
        to: &'a Class,
    },
    /// Two classes of one name, where there may be only one.
    NameClash {
        classes: [&'a Class; 2],
    },
    /// The thread is about to wait while another runs `<clinit>`.
    InitialisationAwaited {
        class: &'static Class,
        thread: u64,
    },
    ErroneousClassUsed {
        class: &'static Class,
    },
    /// A throwable has recorded its stack. It has no message yet.
    ThrowableMade {
        throwable: Obj<'a>,
    },
    BacktraceRead {
        backtrace: Obj<'a>,
    },
    Uncaught {
        throwable: Obj<'a>,
    },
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
        failure: Option<Obj<'a>>,
    },
    /// `failure` is the dynamic linker's message.
    LibraryOpened {
        path: &'a Path,
        failure: Option<&'a str>,
    },
    /// No library has one of the symbols. `message` is that of the error.
    NativeUnbound {
        method: &'static Method,
        symbols: &'a [String],
        message: &'a str,
    },
    AllocationSampled {
        object: Obj<'a>,
    },
    /// The heap has no room for this many bytes.
    AllocationRefused {
        class: &'a Class,
        size: usize,
    },
    /// A pause begins, which `Collected` ends.
    Collecting,
    /// Sizes are bytes of the whole heap.
    Collected {
        kind: Collection,
        cause: CollectionCause,
        before: usize,
        after: usize,
        capacity: usize,
        pause: Duration,
        phases: PausePhases,
    },
    /// The time is that on the clock, during which the program ran.
    WorkedConcurrently {
        phase: ConcurrentPhase,
        time: Duration,
    },
    /// `osr` is the loop at which the code is entered. `cached` code is an earlier run's, and `time` is then that of
    /// checking it, and `inlining` lacks the calls that stayed calls.
    Compiled {
        method: &'static Method,
        osr: Option<Bci>,
        cached: bool,
        /// What sets the code apart, unless it is a first compilation.
        purpose: Option<&'static str>,
        code_size: usize,
        time: Duration,
        inlining: &'a [Inlining],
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
        LISTENERS.read_recursive().iter().for_each(|listener| listener(&event));
    }
}
