//! What a thread keeps of the continuation that it runs, freezes or thaws.

use crate::code::{Pc, Reg};
use crate::model::body::SavedFrame;
use crate::model::{Body, Method};

/// What the thread had when it entered its innermost continuation.
#[derive(Clone, Copy)]
pub(super) struct Entrance {
    /// `enterSpecial`, below which a virtual thread's stack traces end.
    pub boundary: Option<&'static Method>,
    pub upcalls: u32,
    pub locks: usize,
    pub jni_locks: usize,
    pub stack_pointer: usize,
    pub pins: u32,
}

/// What the innermost frame was doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suspension {
    Yield,
    MonitorEnter,
    Wait,
}

/// `words` hold the suspension, the number of locks with the `REPEATED` bit of each, and then from the innermost frame
/// outwards the address of a [`SavedFrame`] and its primitives. `references` follow the same order, after the monitor
/// waited for; a frame whose class could be unloaded ends with its mirror.
#[derive(Default)]
pub struct Frozen {
    pub(super) words: Vec<u64>,
    pub(super) references: Vec<usize>,
}

/// A frame that compiled code or a continuation stood for.
pub struct Resumed {
    pub body: &'static Body,
    pub pc: Pc,
    /// The live registers.
    pub values: Vec<(Reg, u64)>,
}

impl Frozen {
    pub(super) fn suspension(words: &[u64]) -> Suspension {
        [Suspension::Yield, Suspension::MonitorEnter, Suspension::Wait][words[0] as usize]
    }

    /// Each frame with its primitives.
    ///
    /// # Safety
    /// The words are those of a `Frozen`, whose references are alive and so keep what they name loaded.
    pub unsafe fn frames(words: &[u64]) -> impl Iterator<Item = (&'static SavedFrame, &[u64])> {
        let mut rest = &words[2 + words[1] as usize..];
        std::iter::from_fn(move || {
            // SAFETY: `freeze_frame` stored the address, and a body keeps its saved frames.
            let frame = unsafe { &*(*rest.split_off_first()? as *const SavedFrame) };
            Some((frame, rest.split_off(..frame.primitives.len())?))
        })
    }
}
