//! An agent's connection to the VM, and the phases of the VM's life.

use super::capabilities::Can;
use super::tag_table::TagTable;
use crate::classfile::Bci;
use crate::library::jdk;
use crate::model::{Field, by_address};
use crate::thread::notices::Topic;
use parking_lot::{Mutex, RwLock};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    OnLoad,
    Primordial,
    /// `Start` for the agents that have asked for that early, and `Primordial` for the others.
    EarlyStart,
    Start,
    Live,
    Dead,
}

static PHASE: AtomicU8 = AtomicU8::new(Phase::Primordial as u8);

impl Phase {
    pub fn current() -> Phase {
        use Phase::*;
        [OnLoad, Primordial, EarlyStart, Start, Live, Dead][usize::from(PHASE.load(SeqCst))]
    }

    pub fn begin(self) {
        PHASE.store(self as u8, SeqCst);
    }
}

#[derive(Default)]
pub struct Watched {
    /// By the method's id.
    pub breakpoints: Vec<(u32, Bci)>,
    /// Each with `FieldAccess` or `FieldModification`.
    pub fields: Vec<(&'static Field, Topic)>,
}

pub const CALLBACKS: usize = Topic::VirtualThreadEnd.index() + 1;

/// What a `jvmtiEnv*` points to. None is ever freed. No safepoint passes under its locks.
#[repr(C)]
pub struct Environment {
    functions: usize,
    pub is_disposed: AtomicBool,
    pub storage: AtomicUsize,
    capabilities: AtomicU64,
    pub callbacks: [AtomicUsize; CALLBACKS],
    /// The bits of the topics that are enabled for all threads.
    pub enabled: AtomicU64,
    pub watched: Mutex<Watched>,
    pub tags: Mutex<TagTable>,
    pub native_prefixes: Mutex<Vec<Vec<u8>>>,
}

by_address!(Environment);

static ALL: RwLock<Vec<&'static Environment>> = RwLock::new(Vec::new());

impl Environment {
    /// `functions` is the address of the table.
    pub fn new(functions: usize) -> &'static Environment {
        let environment = Box::leak(Box::new(Environment {
            functions,
            is_disposed: false.into(),
            storage: 0.into(),
            capabilities: 0.into(),
            callbacks: [const { AtomicUsize::new(0) }; _],
            enabled: 0.into(),
            watched: Mutex::default(),
            tags: Mutex::default(),
            native_prefixes: Mutex::default(),
        }));
        ALL.write().push(environment);
        environment
    }

    /// Oldest first.
    pub fn all() -> smallvec::SmallVec<[&'static Environment; 4]> {
        ALL.read().iter().copied().collect()
    }

    pub fn dispose(&self) {
        self.is_disposed.store(true, Relaxed);
        ALL.write().retain(|&other| other != self);
    }

    pub fn address(&self) -> usize {
        std::ptr::from_ref(self) as usize
    }

    pub fn capabilities(&self) -> Can {
        Can::from_bits_retain(self.capabilities.load(Relaxed))
    }

    pub fn can(&self, capability: Can) -> bool {
        self.capabilities().contains(capability)
    }

    pub fn set_capabilities(&self, capabilities: Can) {
        self.capabilities.store(capabilities.bits(), Relaxed);
    }

    /// Without modules, the start phase begins early for all.
    pub fn starts_early(&self) -> bool {
        self.can(Can::EARLY_VMSTART) || !jdk().has_modules
    }

    /// Never `EarlyStart`.
    pub fn phase(&self) -> Phase {
        match Phase::current() {
            Phase::EarlyStart if self.starts_early() => Phase::Start,
            Phase::EarlyStart => Phase::Primordial,
            phase => phase,
        }
    }

    pub fn callback(&self, topic: Topic) -> Option<usize> {
        Some(self.callbacks[topic.index()].load(Relaxed)).filter(|&function| function != 0)
    }

    /// Of the topics that are enabled for all threads or among `more`, those that have a callback.
    pub fn wanted(&self, more: u64) -> u64 {
        let answered = (0..CALLBACKS).filter(|&index| self.callbacks[index].load(Relaxed) != 0);
        (self.enabled.load(Relaxed) | more) & answered.fold(0, |bits, index| bits | 1 << index)
    }
}
