//! What the VM tells agents. Unlike a listener to an `Event`, an agent may run Java code and block, so a notice is only
//! posted where a safepoint may pass. One that nobody wants costs a load.

use super::handle::{Handle, Ref};
use super::state::Thread;
use super::value::Value;
use crate::classfile::Bci;
use crate::model::{Body, Class, Field, Method};
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// JVMTI's events, by their numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    VmInit = 50,
    VmDeath,
    ThreadStart,
    ThreadEnd,
    ClassFileLoadHook,
    ClassLoad,
    ClassPrepare,
    VmStart,
    Exception,
    ExceptionCatch,
    SingleStep,
    FramePop,
    Breakpoint,
    FieldAccess,
    FieldModification,
    MethodEntry,
    MethodExit,
    NativeMethodBind,
    CompiledMethodLoad,
    CompiledMethodUnload,
    DynamicCodeGenerated,
    DataDumpRequest,
    MonitorWait = 73,
    MonitorWaited,
    MonitorContendedEnter,
    MonitorContendedEntered,
    ResourceExhausted = 80,
    GarbageCollectionStart,
    GarbageCollectionFinish,
    ObjectFree,
    VmObjectAlloc,
    SampledObjectAlloc = 86,
    VirtualThreadStart,
    VirtualThreadEnd,
}

impl Topic {
    /// Its place among an agent's callbacks.
    pub const fn index(self) -> usize {
        self as usize - Topic::VmInit as usize
    }

    pub const fn bit(self) -> u64 {
        1 << self.index()
    }

    /// Whether any agent wants it of any thread.
    #[inline]
    pub fn is_wanted(self) -> bool {
        WANTED.load(Relaxed) & self.bit() != 0
    }
}

/// A notice about running code is about the thread's innermost frame.
#[derive(Clone, Copy)]
pub enum Notice<'a> {
    VmDeath,
    DataDumpRequest,
    ThreadStart,
    ThreadEnd,
    ClassLoad(&'static Class),
    ClassPrepare(&'static Class),
    /// The agent may replace the function.
    NativeMethodBind(&'static Method, &'a Cell<usize>),
    SingleStep,
    /// There may be none.
    Breakpoint,
    /// With the object that has the field. No agent may watch it.
    FieldAccess(&'static Field, Ref<'a>),
    FieldModification(&'static Field, Ref<'a>, Value<'a>),
    MethodEntry,
    /// With no result for an exception. It stands for `FramePop` too.
    MethodExit(Option<Value<'a>>),
    /// A debugger has popped the frame.
    FrameDropped,
    Exception(Handle<'a>),
    ExceptionCatch(Handle<'a>),
    MonitorWait(Handle<'a>, Option<Duration>),
    MonitorWaited {
        monitor: Handle<'a>,
        has_timed_out: bool,
    },
    MonitorContendedEnter(Handle<'a>),
    MonitorContendedEntered(Handle<'a>),
    /// With the message of the `OutOfMemoryError`.
    ResourceExhausted(Resource, &'a str),
    SampledObjectAlloc(Handle<'a>),
}

#[derive(Clone, Copy)]
pub enum Resource {
    Heap,
    Threads,
    Other,
}

impl Notice<'_> {
    #[inline(always)]
    fn topics(self) -> u64 {
        match self {
            Notice::VmDeath => Topic::VmDeath.bit(),
            Notice::DataDumpRequest => Topic::DataDumpRequest.bit(),
            Notice::ThreadStart => Topic::ThreadStart.bit(),
            Notice::ThreadEnd => Topic::ThreadEnd.bit(),
            Notice::ClassLoad(_) => Topic::ClassLoad.bit(),
            Notice::ClassPrepare(_) => Topic::ClassPrepare.bit(),
            Notice::NativeMethodBind(..) => Topic::NativeMethodBind.bit(),
            Notice::SingleStep => Topic::SingleStep.bit(),
            Notice::Breakpoint => Topic::Breakpoint.bit(),
            Notice::FieldAccess(..) => Topic::FieldAccess.bit(),
            Notice::FieldModification(..) => Topic::FieldModification.bit(),
            Notice::MethodEntry => Topic::MethodEntry.bit(),
            Notice::MethodExit(_) => Topic::MethodExit.bit() | Topic::FramePop.bit(),
            Notice::FrameDropped => Topic::FramePop.bit(),
            Notice::Exception(_) => Topic::Exception.bit(),
            Notice::ExceptionCatch(_) => Topic::ExceptionCatch.bit(),
            Notice::MonitorWait(..) => Topic::MonitorWait.bit(),
            Notice::MonitorWaited { .. } => Topic::MonitorWaited.bit(),
            Notice::MonitorContendedEnter(_) => Topic::MonitorContendedEnter.bit(),
            Notice::MonitorContendedEntered(_) => Topic::MonitorContendedEntered.bit(),
            Notice::ResourceExhausted(..) => Topic::ResourceExhausted.bit(),
            Notice::SampledObjectAlloc(_) => Topic::SampledObjectAlloc.bit(),
        }
    }
}

/// Where debuggers want a method to stop.
#[derive(Default)]
pub struct Interest {
    pub breakpoints: Vec<Bci>,
    pub fields: Vec<&'static Field>,
    pub has_frame_pops: bool,
}

pub trait Observer: Sync {
    /// It leaves the thread's exception as it is.
    fn notice(&self, t: &mut Thread, notice: Notice);

    /// It reaches no safepoint.
    fn interest(&self, body: &Body) -> Interest;
}

pub static OBSERVER: OnceLock<&'static dyn Observer> = OnceLock::new();

/// The bits of the topics.
static WANTED: AtomicU64 = AtomicU64::new(0);
static WANTED_FOR_GOOD: AtomicU64 = AtomicU64::new(0);

/// Replaces the topics that agents want.
pub fn want(topics: u64) {
    WANTED.store(topics | WANTED_FOR_GOOD.load(Relaxed), Relaxed);
}

/// For a tool of the VM's own, before any agent is loaded.
pub fn want_for_good(topic: Topic) {
    WANTED_FOR_GOOD.fetch_or(topic.bit(), Relaxed);
    want(WANTED.load(Relaxed));
}

impl Thread<'_> {
    #[inline(always)]
    pub fn post(&mut self, notice: Notice) {
        if WANTED.load(Relaxed) & notice.topics() != 0 {
            self.deliver(notice);
        }
    }

    #[cold]
    fn deliver(&mut self, notice: Notice) {
        if let Some(observer) = OBSERVER.get() {
            self.scope(|t| observer.notice(t, notice));
        }
    }

    /// Posts the thread's exception, unless that has been done on its way here.
    #[cold]
    pub fn report_exception(&mut self) {
        self.scope(|t| {
            let Some(exception) = t.nullable(t.exception()) else { return };
            let hash = t.obj(exception).hash_for_vm();
            if t.debugged.reported.get() != hash {
                t.post(Notice::Exception(exception));
                t.debugged.reported.set(hash);
            }
        });
    }

    /// The next exception is reported, even if it is the same object.
    pub fn forget_reported_exception(&self) {
        self.debugged.reported.set(0);
    }
}
