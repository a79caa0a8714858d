//! The stack traces of other threads, each taken in a handshake of its own.

use crate::services::backtrace;
use crate::thread::frames::Frame;
use crate::thread::{Handle, Stack, Thread, ThreadState};

/// None for a thread that is not alive, and for a virtual thread that is not mounted.
pub fn of(t: &mut Thread, thread: Handle) -> Option<Vec<Frame>> {
    t.with_threads(|threads| {
        let t = threads.current;
        let thread = t.obj(thread);
        if let Some(platform) = ThreadState::of(thread) {
            let frames =
                |stack: Stack| (ThreadState::of(thread) == Some(platform)).then(|| shown(t, stack.carrier_frames()));
            return threads.handshake(platform, frames)?;
        }
        let carries = |carrier: &ThreadState| t.mounted_on(carrier) == Some(thread);
        // It may unmount before its carrier stands still.
        threads.handshake(threads.iter().find(|carrier| carries(carrier))?, |stack| {
            carries(&stack).then(|| shown(t, stack.frames()))
        })?
    })
}

/// Their classes stay loaded until the scope ends.
fn shown(t: &Thread, frames: impl Iterator<Item = Frame>) -> Vec<Frame> {
    let frames: Vec<Frame> = frames.filter(|frame| !backtrace::is_hidden(frame)).collect();
    frames.iter().for_each(|frame| t.keep_loaded(frame.method.class));
    frames
}
