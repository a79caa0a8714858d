//! `Continuation` and `VirtualThread`. A frozen continuation's segments hang from its one `StackChunk`.

use super::binding::{Native, native};
use crate::arch::{self, Outcome};
use crate::classfile::BasicType;
use crate::interpreter::{self, Resumption};
use crate::library::{self, errors};
use crate::model::{Method, Obj, known};
use crate::thread::frames::Frame;
use crate::thread::frozen::{Resumed, Suspension};
use crate::thread::segments::Segment;
use crate::thread::{Handle, Pinned, Result, Thread, Value, monitor, queues};
use crate::tooling::jvmti::virtual_threads;
use crate::{heap, upcalls};

pub static NATIVES: &[Native] = &[
    native!(continuation::ENTER_SPECIAL, |(t, method), continuation: Handle, _is_resumed: bool, is_virtual: bool| {
        enter(t, continuation, is_virtual.then_some(method))?
    }),
    native!(continuation::DO_YIELD, |t| {
        match t.pinned() {
            Some(reason) => reason as i32,
            None => return Err(t.freeze(Suspension::Yield, None)),
        }
    }),
    native!(continuation_support::IS_SUPPORTED, |_| true),
    native!(continuation::IS_PINNED, |t| t.pinned().map_or(0, |reason| reason as i32)),
    native!(continuation::PIN, |t| pin(t, 1, "Pin overflow")?),
    native!(continuation::UNPIN, |t| pin(t, -1, "Not pinned")?),
    native!(virtual_thread::TAKE_VIRTUAL_THREAD_LIST_TO_UNBLOCK, |t| queues::take_unblocked(t)),
    native!(virtual_thread::NOTIFY_JVMTI_START, |t| virtual_threads::started(t)),
    native!(virtual_thread::NOTIFY_JVMTI_END, |t| virtual_threads::ended(t)),
    native!(
        virtual_thread::NOTIFY_JVMTI_MOUNT
            | virtual_thread::NOTIFY_JVMTI_UNMOUNT
            | virtual_thread::NOTIFY_JVMTI_HIDE_FRAMES,
        |t, _: Handle, begins: bool| if begins {
            virtual_threads::begin_switch(t)
        } else {
            virtual_threads::end_switch(t)
        }
    ),
    native!(virtual_thread::NOTIFY_JVMTI_DISABLE_SUSPEND, |t, defers: bool| virtual_threads::defer_suspension(
        t, defers
    )),
];

fn pin(t: &Thread, change: i32, refusal: &str) -> Result<()> {
    let has_changed = t.pin(change);
    if has_changed { Ok(()) } else { Err(t.throw(&errors::ILLEGAL_STATE, refusal)) }
}

/// `boundary` is the native method itself, if the continuation is a virtual thread's.
fn enter(t: &mut Thread, continuation: Handle, boundary: Option<&'static Method>) -> Result<()> {
    let mut outcome = if let Some(segment) = Segment::of(t.obj(continuation)) {
        if let Some(awaited) = segment.awaited() {
            let is_acquired = monitor::try_reacquire(t, awaited);
            if !is_acquired {
                return Ok(());
            }
        }
        t.load_frozen(t.obj(continuation), segment);
        t.in_continuation(boundary, |t| thaw(t, continuation, 0))
    } else {
        let first = upcalls::method(t, &library::continuation::ENTER)?;
        let mut bits = [0; arch::REGISTER_ARGUMENTS];
        bits[0] = Value::from(continuation).bits(t);
        // SAFETY: the arguments are fresh, and padded.
        t.in_continuation(boundary, |t| unsafe { t.call_entry(first, bits.as_ptr(), 2) })
    };
    while outcome.status & Outcome::FROZEN != 0 {
        // The library announces a switch only where it has yielded itself.
        if t.suspension().0 != Suspension::Yield {
            virtual_threads::begin_switch_now(t);
        }
        let Err(throw) = t.scope(|t| save(t, continuation)) else { break };
        // With no room in the heap, it carries on as if it had been pinned.
        t.discard(throw);
        t.scope(|t| {
            if let Some(object) = t.nullable(t.suspension().1) {
                monitor::reacquire(t, object);
            }
        });
        outcome = t.in_continuation(boundary, |t| thaw(t, continuation, Pinned::Native as u64));
    }
    if outcome.status & Outcome::THREW != 0 { Err(t.thrown()) } else { Ok(()) }
}

/// Runs the frames that the thread holds, and then those below them. `answer` is what `doYield` returns.
fn thaw(t: &mut Thread, continuation: Handle, answer: u64) -> Outcome {
    // The frames may run for long, and no handle must keep the monitor or the exception alive meanwhile.
    let (frames, how) = t.scope(|t| unpack(t, answer));
    let mut outcome = interpreter::resume(t, &frames, how);
    while outcome.status & Outcome::FROZEN == 0 {
        let has_more = t.load_next_frames(t.obj(continuation));
        if !has_more {
            break;
        }
        let how = if outcome.status & Outcome::THREW != 0 {
            Resumption::Threw
        } else {
            Resumption::Completed(Some(outcome.value))
        };
        let frames = t.thaw();
        outcome = interpreter::resume(t, &frames, how);
    }
    outcome
}

fn unpack(t: &mut Thread, answer: u64) -> (Vec<Resumed>, Resumption) {
    let (suspension, _) = t.suspension();
    if suspension != Suspension::Yield {
        virtual_threads::end_switch_now(t);
        monitor::report_reacquired(t);
    }
    // Making the exception may collect, so it comes before the frames are read.
    let interrupted = if suspension == Suspension::Wait { monitor::end_wait(t).err() } else { None };
    let interrupted = interrupted.map(|throw| t.catch(throw));
    let frames = t.thaw();
    if interrupted.is_some() {
        t.set_exception(t.get(interrupted));
        return (frames, Resumption::Threw);
    }
    (frames, Resumption::Completed((suspension == Suspension::Yield).then_some(answer)))
}

fn save(t: &mut Thread, continuation: Handle) -> Result<()> {
    let chunk = t
        .field(continuation, &library::continuation::TAIL)
        .map_or_else(|| upcalls::allocate(t, &library::stack_chunk::CLASS), Ok)?;
    let (word_count, reference_count) = t.frozen_size();
    let words = heap::new_array(t, known::array_class(BasicType::Long), word_count)?;
    let references = heap::new_array(t, known::classes().object_array, reference_count)?;
    t.set_field(continuation, &library::continuation::TAIL, chunk);
    t.store_frozen(t.obj(continuation), t.obj(words), t.obj(references));
    Ok(())
}

/// The frames of a continuation that is not running, from the innermost outwards.
pub fn frames(continuation: Obj) -> Vec<Frame> {
    Segment::of(continuation).into_iter().flat_map(Segment::frames).map(|at| Frame::at(at.body, at.pc)).collect()
}
