//! `Continuation` and `VirtualThread`. A frozen continuation lies in two arrays of its one `StackChunk`.

use super::native;
use crate::arch::{self, Outcome};
use crate::interpreter::{self, Resumption};
use crate::lifecycle::library;
use crate::model::{Method, Obj, known};
use crate::thread::continuation::{Frozen, Pinned, Reason, Resumed};
use crate::thread::frames::Frame;
use crate::thread::{Arguments, Handle, NativeFn, Result, Thread, Value, monitor, queues};
use crate::{field, heap};

const CONTINUATION: &str = "jdk/internal/vm/Continuation";
const CHUNK: &str = "jdk/internal/vm/StackChunk";

pub fn find(class: &str, name: &str) -> Option<NativeFn> {
    Some(match (class, name) {
        ("jdk/internal/vm/ContinuationSupport", "isSupported0") => native!(|_| true),
        (CONTINUATION, "enterSpecial") => enter,
        (CONTINUATION, "doYield") => native!(|t| t.pinned().ok_or_else(|| t.freeze(Reason::Yield, None))? as i32),
        (CONTINUATION, "isPinned0") => native!(|t| t.pinned().map_or(0, |reason| reason as i32)),
        (CONTINUATION, "pin") => native!(|t| pin(t, 1, "Pin overflow")?),
        (CONTINUATION, "unpin") => native!(|t| pin(t, -1, "Not pinned")?),
        (queues::VIRTUAL_THREAD, "takeVirtualThreadListToUnblock") => native!(|t| queues::take_unblocked(t)),
        // The others tell debuggers and event recorders.
        (queues::VIRTUAL_THREAD, _) => native!(|_| ()),
        _ => return None,
    })
}

fn pin(t: &Thread, change: i32, refusal: &str) -> Result<()> {
    t.pin(change).then_some(()).ok_or_else(|| t.throw("java/lang/IllegalStateException", refusal))
}

fn enter(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    let (continuation, boundary) = (t.non_null(arguments.get(0))?, (arguments.bits(2) != 0).then_some(method));
    let mut outcome = if let Some(chunk) = t.field(continuation, field!(CONTINUATION, "tail")) {
        let (words, references) = contents(t.obj(chunk)).ok_or_else(|| t.null_pointer())?;
        if references.element(0).is_some_and(|object| !monitor::try_reacquire(t, object)) {
            return Ok(0);
        }
        let mut frozen = t.frozen.borrow_mut();
        frozen.words.extend(words);
        frozen.references.extend((0..references.length()).map(|index| Obj::bits(references.element(index)) as usize));
        drop(frozen);
        set_contents(t, chunk, None);
        t.in_continuation(boundary, |t| thaw(t, 0))
    } else {
        let first = library::method(t, method.class, "enter", "(Ljdk/internal/vm/Continuation;Z)V")?;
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
            if let Some(object) = blocker(t) {
                monitor::reacquire(t, object);
            }
        });
        outcome = t.in_continuation(boundary, |t| thaw(t, Pinned::Native as u64));
    }
    if outcome.status & Outcome::THREW != 0 { Err(t.thrown()) } else { Ok(0) }
}

/// The monitor that the frames which the thread holds have waited for.
fn blocker(t: &Thread) -> Option<Handle> {
    // SAFETY: the collector keeps the references up to date.
    unsafe { t.local_from_bits(t.frozen.borrow().references[0] as u64) }
}

/// Runs the frames that the thread holds. `answer` is what `doYield` returns.
fn thaw(t: &mut Thread, answer: u64) -> Outcome {
    // The frames may run for long, and no handle must keep the monitor or the exception alive meanwhile.
    let (frames, how) = t.scope(|t| unpack(t, answer));
    interpreter::resume(t, &frames, how)
}

fn unpack(t: &mut Thread, answer: u64) -> (Vec<Resumed>, Resumption) {
    let (reason, blocker) = (Frozen::reason(&t.frozen.borrow().words), blocker(t));
    // Making the exception may collect, so it comes before the frames are read.
    let interrupted = (reason == Reason::Wait).then(|| monitor::end_wait(t).err()).flatten();
    let interrupted = interrupted.map(|throw| t.catch(throw));
    let frames = t.thaw();
    if let Some(object) = t.get(blocker).filter(|_| reason == Reason::MonitorEnter) {
        t.push_lock(object.address());
    }
    let how = match interrupted.map(|exception| t.rethrow(exception)) {
        Some(_) => Resumption::Threw,
        None => Resumption::Completed((reason == Reason::Yield).then_some(answer)),
    };
    (frames, how)
}

fn save(t: &mut Thread, continuation: Handle) -> Result<()> {
    let chunk = t.field(continuation, field!(CONTINUATION, "tail")).map_or_else(|| library::allocate(t, CHUNK), Ok)?;
    let (word_count, count) = (t.frozen.borrow().words.len(), t.frozen.borrow().references.len());
    let words = heap::new_array(t, known::array_class(crate::classfile::BasicType::Long), word_count)?;
    let references = heap::new_array(t, known::classes().object_array, count)?;
    let mut frozen = t.frozen.borrow_mut();
    t.obj(words).write_elements(0, &frozen.words);
    frozen.words.clear();
    for (index, address) in frozen.references.drain(..).enumerate() {
        // SAFETY: the collector has kept the references up to date.
        t.obj(references).set_element(index, unsafe { Obj::from_address(address) });
    }
    set_contents(t, chunk, Some((words, references)));
    t.set_field(continuation, field!(CONTINUATION, "tail"), chunk);
    Ok(())
}

fn set_contents(t: &Thread, chunk: Handle, arrays: Option<(Handle, Handle)>) {
    t.set_field(chunk, field!(CHUNK, "words"), arrays.map(|(words, _)| words));
    t.set_field(chunk, field!(CHUNK, "references"), arrays.map(|(_, references)| references));
    // The library takes a chunk to be empty while this is 0.
    t.obj(chunk).set(field!(CHUNK, "sp"), i32::from(arrays.is_some()));
}

fn contents(chunk: Obj<'_>) -> Option<(&[u64], Obj<'_>)> {
    Some((chunk.get_ref(field!(CHUNK, "words"))?.as_slice(), chunk.get_ref(field!(CHUNK, "references"))?))
}

/// The frames of a continuation that is not running, from the innermost outwards.
pub fn frames(continuation: Obj) -> Vec<Frame> {
    let Some((words, _)) = continuation.get_ref(field!(CONTINUATION, "tail")).and_then(contents) else {
        return Vec::new();
    };
    Frozen::frames(words).map(|(at, _)| Frame::at(at.body, at.pc)).collect()
}
