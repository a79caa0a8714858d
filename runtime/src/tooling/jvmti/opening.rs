//! Reading the compiled frames of a thread that stands still, so that their variables can be seen and changed.

use super::abi::{Answer, Error, without_exception};
use super::records;
use super::targets::{Target, View};
use crate::installed::COMPILER;
use crate::thread::located::{Located, MachineFrame, Place};
use crate::thread::{Stack, Thread};
use parking_lot::Mutex;

/// Whoever resumes a thread takes this, since opening a frame allocates, and so cannot be done in a handshake.
pub static OPENING: Mutex<()> = Mutex::new(());

fn is_still(t: &Thread, stack: Stack) -> bool {
    stack.id() == t.id() || stack.is_held_by_agent() && stack.is_at_rest()
}

/// Opens the compiled ones among the frames that `choose` gives, as far as that can be done.
pub fn open<'s>(
    t: &mut Thread<'s>,
    target: Target<'s>,
    choose: impl for<'t> FnOnce(&View<'t>) -> Vec<Located<'t>>,
) -> Answer {
    // One that was woken since its suspension is about to stop again.
    records::await_rest(t);
    let _opening = t.lock_natively(&OPENING);
    let mut closed = target.inspect(t, |t, view| {
        let Some(stack) = view.stack.filter(|&stack| is_still(t, stack)) else { return Ok(Vec::new()) };
        let closed = |located: Located| match located.place {
            Place::Compiled { frame, .. } if stack.with_opened(frame.pointer, |_| ()).is_none() => Some(frame),
            _ => None,
        };
        Ok(choose(&view).into_iter().filter_map(closed).collect::<Vec<MachineFrame>>())
    })?;
    closed.dedup_by_key(|frame| frame.pointer);
    for frame in closed {
        let compiler = COMPILER.get().ok_or(Error::Internal)?;
        // SAFETY: the frame's thread is this one, or stays at rest until it is resumed.
        let opened = t.scope(|t| unsafe { compiler.open(t, frame) });
        let Some(opened) = without_exception(t, opened)? else { continue };
        target.inspect(t, |_, view| {
            view.stack.ok_or(Error::Internal)?.keep_opened(frame.pointer, opened);
            Ok(())
        })?;
    }
    Ok(())
}
