//! One thread, platform or virtual, as an agent would see it. The library's own thread dumps are made of these.

use super::locks::{awaited, locks};
use super::targets::{self, Target, View};
use crate::library::{self, virtual_thread};
use crate::services::backtrace;
use crate::thread::frames::Frame;
use crate::thread::{Handle, Ref, Thread};

pub struct Portrait<'s> {
    /// The bits of `GetThreadState`.
    pub state: i32,
    pub carrier: Ref<'s>,
    /// Their classes stay loaded until the scope ends.
    pub frames: Vec<Frame>,
    /// Each with the index of the frame that has taken it, even if it has let go of it to wait.
    pub monitors: Vec<(Handle<'s>, usize)>,
    /// The monitor that it waits for, or waits on.
    pub awaited: Ref<'s>,
    pub park_blocker: Ref<'s>,
}

impl<'s> Portrait<'s> {
    /// None for a thread that is not alive.
    pub fn of(t: &mut Thread<'s>, thread: Handle) -> Option<Portrait<'s>> {
        let target = Target { object: t.local(t.obj(thread)), key: targets::key_of(t.obj(thread))? };
        target.inspect(t, |t, view| Ok(Portrait::from_view(t, thread, &view))).ok()
    }

    fn from_view(t: &Thread<'s>, thread: Handle, view: &View) -> Portrait<'s> {
        let thread = t.obj(thread);
        let shown =
            |depth: usize| view.frames[..depth].iter().map(|at| at.frame).filter(|it| !backtrace::is_hidden(it));
        let frames: Vec<Frame> = shown(view.frames.len()).collect();
        frames.iter().for_each(|frame| t.keep_loaded(frame.method.class));
        let in_frame = |(monitor, depth): (_, i32)| Some((t.local(monitor), shown(depth.try_into().ok()?).count()));
        let carrier = targets::is_virtual(thread).then(|| thread.get_ref(&virtual_thread::CARRIER_THREAD));
        Portrait {
            state: targets::state_bits(thread),
            carrier: t.nullable(carrier.flatten()),
            monitors: locks(t, view).into_iter().filter_map(in_frame).collect(),
            frames,
            awaited: t.nullable(awaited(t, view)),
            park_blocker: t.nullable(thread.get_ref(&library::thread::PARK_BLOCKER)),
        }
    }
}
