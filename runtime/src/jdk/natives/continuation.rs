//! `Continuation` and `VirtualThread`. A frozen continuation lies in two arrays of its one `StackChunk`.

use super::binding::native;
use crate::arch::{self, Outcome};
use crate::classfile::BasicType;
use crate::interpreter::{self, Resumption};
use crate::library::{self, errors};
use crate::model::{Method, Obj, known};
use crate::thread::frames::Frame;
use crate::thread::frozen::{Frozen, Resumed, Suspension};
use crate::thread::{Arguments, Handle, NativeFn, Pinned, Result, Thread, Value, monitor, queues};
use crate::{heap, upcalls};

const CONTINUATION: &str = "jdk/internal/vm/Continuation";

pub fn find(class: &str, name: &str) -> Option<NativeFn> {
    Some(match (class, name) {
        ("jdk/internal/vm/ContinuationSupport", "isSupported0") => native!(|_| true),
        (CONTINUATION, "enterSpecial") => enter,
        (CONTINUATION, "doYield") => native!(|t| t.pinned().ok_or_else(|| t.freeze(Suspension::Yield, None))? as i32),
        (CONTINUATION, "isPinned0") => native!(|t| t.pinned().map_or(0, |reason| reason as i32)),
        (CONTINUATION, "pin") => native!(|t| pin(t, 1, "Pin overflow")?),
        (CONTINUATION, "unpin") => native!(|t| pin(t, -1, "Not pinned")?),
        ("java/lang/VirtualThread", "takeVirtualThreadListToUnblock") => native!(|t| queues::take_unblocked(t)),
        // The others tell debuggers and event recorders.
        ("java/lang/VirtualThread", _) => native!(|_| ()),
        _ => return None,
    })
}

fn pin(t: &Thread, change: i32, refusal: &str) -> Result<()> {
    t.pin(change).then_some(()).ok_or_else(|| t.throw(&errors::ILLEGAL_STATE, refusal))
}

fn enter(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    let continuation = t.non_null(arguments.get(0))?;
    let boundary = (arguments.bits(2) != 0).then_some(method);
    let mut outcome = if let Some(chunk) = t.field(continuation, &library::continuation::TAIL) {
        let (words, references) = contents(t.obj(chunk)).ok_or_else(|| t.null_pointer())?;
        if references.element(0).is_some_and(|object| !monitor::try_reacquire(t, object)) {
            return Ok(0);
        }
        // SAFETY: only `save` fills a chunk.
        unsafe { t.load_frozen(words, references) };
        set_contents(t, chunk, None);
        t.in_continuation(boundary, |t| thaw(t, 0))
    } else {
        let first = upcalls::method(t, &library::continuation::ENTER)?;
        let mut bits = [0; arch::REGISTER_ARGUMENTS];
        bits[0] = Value::from(continuation).bits(t);
        // SAFETY: the arguments are fresh, and padded.
        t.in_continuation(boundary, |t| unsafe { t.call_entry(first, bits.as_ptr(), 2) })
    };
    while outcome.status & Outcome::FROZEN != 0
        && let Err(throw) = t.scope(|t| save(t, continuation))
    {
        // With no room in the heap, it carries on as if it had been pinned.
        t.discard(throw);
        t.scope(|t| {
            if let Some(object) = t.nullable(t.suspension().1) {
                monitor::reacquire(t, object);
            }
        });
        outcome = t.in_continuation(boundary, |t| thaw(t, Pinned::Native as u64));
    }
    if outcome.status & Outcome::THREW != 0 { Err(t.thrown()) } else { Ok(0) }
}

/// Runs the frames that the thread holds. `answer` is what `doYield` returns.
fn thaw(t: &mut Thread, answer: u64) -> Outcome {
    // The frames may run for long, and no handle must keep the monitor or the exception alive meanwhile.
    let (frames, how) = t.scope(|t| unpack(t, answer));
    interpreter::resume(t, &frames, how)
}

fn unpack(t: &mut Thread, answer: u64) -> (Vec<Resumed>, Resumption) {
    let (suspension, _) = t.suspension();
    // Making the exception may collect, so it comes before the frames are read.
    let interrupted = (suspension == Suspension::Wait).then(|| monitor::end_wait(t).err()).flatten();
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
    t.store_frozen(t.obj(words), t.obj(references));
    set_contents(t, chunk, Some((words, references)));
    t.set_field(continuation, &library::continuation::TAIL, chunk);
    Ok(())
}

fn set_contents(t: &Thread, chunk: Handle, arrays: Option<(Handle, Handle)>) {
    t.set_field(chunk, &library::stack_chunk::WORDS, arrays.map(|(words, _)| words));
    t.set_field(chunk, &library::stack_chunk::REFERENCES, arrays.map(|(_, references)| references));
    // The library takes a chunk to be empty while this is 0.
    t.obj(chunk).set(&library::stack_chunk::SP, i32::from(arrays.is_some()));
}

fn contents(chunk: Obj<'_>) -> Option<(Obj<'_>, Obj<'_>)> {
    Some((chunk.get_ref(&library::stack_chunk::WORDS)?, chunk.get_ref(&library::stack_chunk::REFERENCES)?))
}

/// The frames of a continuation that is not running, from the innermost outwards.
pub fn frames(continuation: Obj) -> Vec<Frame> {
    let Some((words, _)) = continuation.get_ref(&library::continuation::TAIL).and_then(contents) else {
        return Vec::new();
    };
    // SAFETY: only `save` fills a chunk, which holds the references.
    unsafe { Frozen::frames(words.as_slice()) }.map(|(at, _)| Frame::at(at.body, at.pc)).collect()
}
