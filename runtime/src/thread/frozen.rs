//! What a thread keeps of the continuation that it runs, freezes or thaws.

use crate::code::{Pc, Reg};
use crate::model::body::SavedFrame;
use crate::model::{Body, Method};

/// Marks an entry of the lock stack whose removal does not release the lock.
pub const REPEATED: usize = 1;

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
    /// While it freezes: how many of the locks belong to the frames that it has so far.
    pub(super) claimed_locks: usize,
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

    /// How many words and references come before the frames.
    pub(super) fn header_size(words: &[u64]) -> (usize, usize) {
        (2 + words[1] as usize, 1 + words[1] as usize)
    }

    /// Adds entries of the lock stack below the `newer` newest ones that no frame has claimed.
    pub(super) fn insert_locks(&mut self, newer: usize, entries: &[usize]) {
        let at = (self.words[1] as usize).saturating_sub(self.claimed_locks + newer);
        self.words[1] += entries.len() as u64;
        self.words.splice(2 + at..2 + at, entries.iter().map(|entry| (entry & REPEATED) as u64));
        self.references.splice(1 + at..1 + at, entries.iter().map(|entry| entry & !REPEATED));
    }

    /// Each frame with its primitives.
    ///
    /// # Safety
    /// The words are frames of a `Frozen`, whose references are alive and so keep what they name loaded.
    pub(super) unsafe fn frames(mut words: &[u64]) -> impl Iterator<Item = (&'static SavedFrame, &[u64])> {
        std::iter::from_fn(move || {
            // SAFETY: `freeze_frame` stored the address, and a body keeps its saved frames.
            let frame = unsafe { &*(*words.split_off_first()? as *const SavedFrame) };
            Some((frame, words.split_off(..frame.primitives.len())?))
        })
    }
}
