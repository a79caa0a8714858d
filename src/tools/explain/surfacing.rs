//! Programs probe all the time for optional classes, native libraries and access to the library's internals. So such a
//! failure is only explained once it *surfaces*: nothing catches it, or its stack trace is read.

use crate::tools::{inspect, loaders};
use parking_lot::Mutex;
use rjit_runtime::library::{self, KnownClass, errors};
use rjit_runtime::model::{Obj, Root, Strength};
use rjit_runtime::services::backtrace;
use rjit_runtime::thread::frames::Frame;
use rjit_runtime::thread::{Stack, Thread};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

const REMEMBERED_FAILURES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    MissingClass,
    /// With the simple name of the exception.
    Access(&'static str),
    UnsatisfiedLink,
    OutOfMemory,
}

static WATCHED: [(&KnownClass, Kind); 7] = [
    (&errors::CLASS_NOT_FOUND, Kind::MissingClass),
    (&errors::NO_CLASS_DEF_FOUND, Kind::MissingClass),
    (&library::inaccessible_object_exception::CLASS, Kind::Access("InaccessibleObjectException")),
    (&errors::ILLEGAL_ACCESS_EXCEPTION, Kind::Access("IllegalAccessException")),
    (&errors::ILLEGAL_ACCESS_ERROR, Kind::Access("IllegalAccessError")),
    (&errors::UNSATISFIED_LINK, Kind::UnsatisfiedLink),
    (&errors::OUT_OF_MEMORY, Kind::OutOfMemory),
];

pub struct Failure {
    pub kind: Kind,
    pub message: String,
    /// The frame of the program's own code, and the jar or folder of that.
    pub place: Option<String>,
    pub source: Option<String>,
    at: Instant,
}

struct State {
    /// Weak roots of the latest exceptions.
    latest: VecDeque<Root>,
    surfaced: Vec<Failure>,
    /// The launcher reports a missing main class without a trace.
    in_launcher: Option<Root>,
}

static STATE: Mutex<State> = Mutex::new(State { latest: VecDeque::new(), surfaced: Vec::new(), in_launcher: None });

fn kind_of(throwable: Obj) -> Option<Kind> {
    WATCHED.iter().find(|(class, _)| throwable.class().is(class)).map(|&(_, kind)| kind)
}

fn is_launcher(frame: Frame) -> bool {
    frame.method.class.is(&library::launcher_helper::CLASS)
}

pub fn is_launcher_giving_up(stack: Stack) -> bool {
    stack.frames().any(|frame| frame.method.name() == b"abort" && is_launcher(frame))
}

pub fn made(t: &Thread, throwable: Obj) {
    if kind_of(throwable).is_none() {
        return;
    }
    let root = Root::new(Strength::Weak, Some(throwable));
    let mut state = STATE.lock();
    state.latest.push_back(root);
    if state.latest.len() > REMEMBERED_FAILURES {
        let oldest = state.latest.pop_front().expect("there are too many");
        oldest.free();
    }
    if t.frames().last().is_some_and(is_launcher) && !is_launcher_giving_up(t.stack()) {
        state.in_launcher.get_or_insert_with(|| Root::new(Strength::Strong, None)).set(Some(throwable));
    }
}

fn surface_latest(t: &Thread, is_meant: impl Fn(&Obj) -> bool) {
    let throwable = STATE.lock().latest.iter().rev().filter_map(|&root| t.root(root)).find(is_meant);
    throwable.into_iter().for_each(surfaced);
}

pub fn read(t: &Thread, trace: Obj) {
    surface_latest(t, |throwable| backtrace::of(*throwable) == Some(trace));
}

pub fn launcher_gave_up(t: &Thread) {
    let in_launcher = STATE.lock().in_launcher.and_then(|root| t.root(root));
    in_launcher.into_iter().for_each(surfaced);
}

/// A program that gives up on one of these often prints only the message. Missing classes are too common to guess so.
pub fn program_failed(t: &Thread) {
    for class in [&library::inaccessible_object_exception::CLASS, &errors::UNSATISFIED_LINK] {
        surface_latest(t, |throwable| throwable.class().is(class));
    }
}

pub fn surfaced(throwable: Obj) {
    for (failure, kind) in inspect::causes(throwable).filter_map(|cause| Some((cause, kind_of(cause)?))) {
        let culprit = inspect::culprit(backtrace::frames(backtrace::of(failure)).into_iter());
        STATE.lock().surfaced.push(Failure {
            kind,
            message: inspect::message(failure).unwrap_or_default(),
            place: culprit.map(|frame| inspect::location(&frame)),
            source: culprit.map(|frame| loaders::source(frame.method.class)),
            at: Instant::now(),
        });
    }
}

/// Waiting for `delay` keeps an explanation out of the middle of a stack trace.
pub fn take_due(delay: Duration) -> Vec<Failure> {
    STATE.lock().surfaced.extract_if(.., |failure| failure.at.elapsed() >= delay).collect()
}

impl Failure {
    /// The first line of an explanation, if the stack is known.
    pub fn origin(&self) -> Vec<String> {
        let both = self.place.as_ref().zip(self.source.as_ref());
        both.map(|(place, source)| format!("It was wanted at {place}, from {source}.")).into_iter().collect()
    }
}
