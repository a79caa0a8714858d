//! The threads that agents ask about, platform or virtual, and looking at their frames.

use super::abi::{Answer, Error};
use super::ids;
use super::records::{Key, records};
use crate::jni::JObject;
use crate::library::{self, Intrinsic, virtual_thread};
use crate::model::Obj;
use crate::thread::located::Located;
use crate::thread::{Handle, Stack, Status, Thread, ThreadState};

const SUSPENDED: i32 = 0x10_0000;
const INTERRUPTED: i32 = 0x20_0000;
const IN_NATIVE: i32 = 0x40_0000;
/// Alive, and waiting without a timeout.
const CARRYING: i32 = 0x91;

/// Null stands for the current thread.
pub fn thread_object<'s>(t: &Thread<'s>, thread: JObject) -> Answer<Handle<'s>> {
    match thread {
        None => t.nullable(t.mounted()).ok_or(Error::InvalidThread),
        Some(_) => ids::instance(t, thread, &library::thread::CLASS, Error::InvalidThread),
    }
}

pub fn is_virtual(thread: Obj) -> bool {
    thread.is_instance(&virtual_thread::CLASS)
}

/// By the numbers of `VirtualThread`'s states.
fn status_of_virtual(thread: Obj) -> Status {
    const SUSPENDED_BY_LIBRARY: i32 = 1 << 8;
    match thread.get(&virtual_thread::STATE) & !SUSPENDED_BY_LIBRARY {
        0 => Status::New,
        99 => Status::Terminated,
        4 | 5 => Status::Parked,
        7 | 8 => Status::TimedParked,
        13 => Status::Blocked,
        16 => Status::Waiting,
        18 => Status::TimedWaiting,
        _ => thread.get_ref(&virtual_thread::CARRIER_THREAD).map_or(Status::Runnable, Status::of),
    }
}

/// None for a thread that is not alive.
pub fn key_of(thread: Obj) -> Option<Key> {
    if !is_virtual(thread) {
        return ThreadState::of(thread).map(|state| Key::Platform(state.id()));
    }
    let is_alive = !matches!(status_of_virtual(thread), Status::New | Status::Terminated);
    is_alive.then(|| Key::Virtual(thread.get(&library::thread::TID)))
}

/// The bits of `GetThreadState`.
pub fn state_bits(thread: Obj) -> i32 {
    let status = if is_virtual(thread) { status_of_virtual(thread) } else { Status::of(thread) };
    let Some(key) = key_of(thread) else { return status as i32 };
    let state = ThreadState::of(thread).filter(|_| !is_virtual(thread));
    let is_suspended = records().is_suspended(key);
    let mut bits = match state {
        Some(state) if state.virtual_id().is_some() => CARRYING,
        Some(state) if status == Status::Runnable && state.is_at_rest() && !is_suspended => status as i32 | IN_NATIVE,
        _ => status as i32,
    };
    bits |= if is_suspended { SUSPENDED } else { 0 };
    bits | if thread.get(&library::thread::INTERRUPTED) { INTERRUPTED } else { 0 }
}

/// A thread that was alive when it was named.
#[derive(Clone, Copy)]
pub struct Target<'s> {
    pub object: Handle<'s>,
    pub key: Key,
}

/// A thread that stands still.
pub struct View<'t> {
    /// From the innermost outwards.
    pub frames: Vec<Located<'t>>,
    /// None for a virtual thread that is not mounted.
    pub stack: Option<Stack<'t>>,
    /// For a carrier: how many frames of a virtual thread lie above its own.
    pub carried: usize,
}

impl<'t> View<'t> {
    fn boundary(frames: &[Located]) -> Option<usize> {
        frames.iter().rposition(|at| at.frame.method.intrinsic == Some(Intrinsic::EnterContinuation))
    }

    pub fn of_platform(stack: Stack<'t>) -> View<'t> {
        let mut frames = stack.located_frames();
        let carries = stack.virtual_id().is_some() || stack.is_switching();
        let carried = View::boundary(&frames).filter(|_| carries).unwrap_or(0);
        View { frames: frames.split_off(carried), stack: Some(stack), carried }
    }

    pub fn of_mounted(stack: Stack<'t>) -> View<'t> {
        let mut frames = stack.located_frames();
        frames.truncate(View::boundary(&frames).unwrap_or(0));
        View { frames, stack: Some(stack), carried: 0 }
    }

    /// The thread that agents take the current one for.
    pub fn of_current(t: &'t Thread) -> View<'t> {
        if t.virtual_id().is_some() { View::of_mounted(t.stack()) } else { View::of_platform(t.stack()) }
    }

    pub fn frame(&self, depth: i32) -> Answer<Located<'t>> {
        let depth = usize::try_from(depth).map_err(|_| Error::IllegalArgument)?;
        self.frames.get(depth).copied().ok_or(Error::NoMoreFrames)
    }
}

impl<'s> Target<'s> {
    /// Null stands for the current thread.
    pub fn new(t: &Thread<'s>, thread: JObject) -> Answer<Target<'s>> {
        let object = thread_object(t, thread)?;
        // A virtual thread is still the current one while its end is reported.
        let key =
            key_of(t.obj(object)).or(t.virtual_id().filter(|_| t.mounted() == t.get(Some(object))).map(Key::Virtual));
        Ok(Target { object, key: key.ok_or(Error::ThreadNotAlive)? })
    }

    pub fn is_current(self, t: &Thread) -> bool {
        self.key == Key::of(t)
    }

    /// Fails unless its frames stay as they are between calls.
    pub fn require_still(self, t: &Thread) -> Answer {
        if self.is_current(t) || records().is_suspended(self.key) { Ok(()) } else { Err(Error::ThreadNotSuspended) }
    }

    /// Runs `action` while the thread stands still.
    pub fn inspect<T>(self, t: &mut Thread<'s>, action: impl FnOnce(&Thread<'s>, View) -> Answer<T>) -> Answer<T> {
        if self.is_current(t) {
            return action(t, View::of_current(t));
        }
        let Key::Platform(id) = self.key else {
            // Nothing less keeps it from being mounted meanwhile.
            return t.stop_the_world(|world| action(world.current, self.view_of_virtual(world.current, world.stacks)));
        };
        t.with_threads(|threads| {
            let state = threads.iter().find(|state| state.id() == id).ok_or(Error::ThreadNotAlive)?;
            let answer = threads.handshake(state, |stack| action(threads.current, View::of_platform(stack)));
            answer.unwrap_or(Err(Error::ThreadNotAlive))
        })
    }

    /// `stacks` are those of all threads.
    pub fn view_of_virtual<'t>(self, t: &'t Thread, stacks: &[Stack<'t>]) -> View<'t> {
        let continuation = t.obj(self.object).get_ref(&virtual_thread::CONTINUATION);
        match stacks.iter().find(|stack| continuation.is_some() && stack.continuation() == continuation) {
            Some(&stack) => View::of_mounted(stack),
            None => {
                let frames = continuation.into_iter().flat_map(Located::frozen_in).collect();
                View { frames, stack: None, carried: 0 }
            }
        }
    }
}
