//! The events of a run, kept as text and times.

use super::allocations::Allocations;
use crate::tools::loaders::{self, Seen};
use rjit_runtime::model::Class;
use rjit_runtime::model::event::Event;
use rjit_runtime::thread::{Thread, ThreadState};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Of each kind. A long run keeps its first ones.
pub const MOST_EVENTS: usize = 200_000;
const MOST_INLININGS: usize = 200;

pub struct Span {
    pub name: String,
    pub end: Duration,
    pub length: Duration,
}

pub struct Loaded {
    pub name: String,
    pub loader: Arc<Seen>,
    pub source: String,
    pub at: Duration,
}

/// The bytes in the heap around a collection.
pub struct Occupancy {
    pub at: Duration,
    pub before: usize,
    pub after: usize,
}

#[derive(Default)]
pub struct History {
    pub events: Vec<String>,
    /// Of the last compilation: the depth, the callee, and why it stayed a call.
    pub inlining: Vec<(usize, String, Option<&'static str>)>,
}

pub struct Record {
    pub program: String,
    pub start: Instant,
    pub classes: Vec<Loaded>,
    pub unloaded: usize,
    /// Each with its time apart from the initialisers that it triggered.
    pub initialisers: Vec<(Span, Duration)>,
    pub compilations: Vec<Span>,
    pub pauses: Vec<Span>,
    pub occupancy: Vec<Occupancy>,
    pub allocations: Allocations,
    /// What the collector has done while the program ran.
    pub concurrent_work: Vec<Span>,
    pub methods: BTreeMap<String, History>,
    /// By thread: when each initialiser in progress began, and the time of those within it.
    open: FxHashMap<u64, Vec<(Duration, Duration)>>,
}

fn keep<T>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST_EVENTS {
        list.push(item);
    }
}

impl Record {
    pub fn new(program: String) -> Record {
        Record {
            program,
            start: Instant::now(),
            classes: Vec::new(),
            unloaded: 0,
            initialisers: Vec::new(),
            compilations: Vec::new(),
            pauses: Vec::new(),
            occupancy: Vec::new(),
            allocations: Allocations::default(),
            concurrent_work: Vec::new(),
            methods: BTreeMap::new(),
            open: FxHashMap::default(),
        }
    }

    fn tell(&mut self, method: String, what: String) -> &mut History {
        let history = self.methods.entry(method).or_default();
        history.events.push(format!("{:.0} ms: {what}", self.start.elapsed().as_secs_f64() * 1e3));
        history
    }

    pub fn note(&mut self, event: &Event) {
        let end = self.start.elapsed();
        let thread = || ThreadState::current().map_or(0, |thread| thread.id());
        // SAFETY: a listener has no other token of the thread.
        let loader_of = |class: &Class| unsafe { Thread::observe(|t| loaders::seen(t, class.loader)) };
        match *event {
            Event::ClassLoaded { class } if let Some(loader) = loader_of(class) => {
                keep(
                    &mut self.classes,
                    Loaded { name: class.to_string(), loader, source: loaders::source(class), at: end },
                );
            }
            Event::ClassUnloaded { .. } => self.unloaded += 1,
            Event::InitialisationStarted { .. } => self.open.entry(thread()).or_default().push((end, Duration::ZERO)),
            Event::InitialisationEnded { class, .. } => {
                let open = self.open.entry(thread()).or_default();
                let Some((start, nested)) = open.pop() else { return };
                if let Some((_, outer)) = open.last_mut() {
                    *outer += end - start;
                }
                if class.declared_method(b"<clinit>", b"()V").is_some() {
                    keep(
                        &mut self.initialisers,
                        (Span { name: class.to_string(), end, length: end - start }, end - start - nested),
                    );
                }
            }
            Event::Collected { kind, before, after, pause, .. } => {
                let name = format!("{kind:?} collection, {} MB to {} MB", before >> 20, after >> 20);
                keep(&mut self.occupancy, Occupancy { at: end, before, after });
                keep(&mut self.pauses, Span { name, end, length: pause });
            }
            Event::WorkedConcurrently { phase, time } => {
                keep(&mut self.concurrent_work, Span { name: format!("{phase:?}"), end, length: time });
            }
            _ if self.compilations.len() == MOST_EVENTS => {}
            Event::Compiled { method, osr, cached, code_size, time, inlining, .. } => {
                let how = if cached { "taken from the cache" } else { "compiled" };
                keep(&mut self.compilations, Span { name: method.to_string(), end, length: time });
                let entry = osr.map(|bci| format!(" from the loop at offset {}", bci.0)).unwrap_or_default();
                let calls = inlining
                    .iter()
                    .take(MOST_INLININGS)
                    .map(|call| (call.depth, call.method.to_string(), call.refusal));
                let history = self.tell(method.to_string(), format!("{how}{entry}, {code_size} bytes in {time:.1?}"));
                history.inlining = calls.collect();
            }
            Event::NotCompiled { method, reason } => {
                self.tell(method.to_string(), format!("not compiled: {reason}"));
            }
            Event::Deoptimised { method, at, bci, reason } => {
                self.tell(method.to_string(), format!("deoptimised at offset {} of {at}: {reason}", bci.0));
            }
            _ => {}
        }
    }
}
