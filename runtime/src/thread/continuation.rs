//! Continuations, as far as the running thread is concerned: whether one can yield, and the frames that it gives up.
//!
//! A continuation freezes by unwinding with the status `FROZEN`. Compiled frames take their exits, so every frame is
//! saved as the interpreter's live registers, and thaws in the interpreter. A frame of Rust or C cannot, and pins it.

use super::monitor::REPEATED;
use super::{Thread, ThreadState, Throw};
use crate::arch;
use crate::code::{Pc, Reg};
use crate::model::body::{FrameHeader, SavedFrame};
use crate::model::{Body, Method, Obj, known};

/// What the thread had when it entered its innermost continuation.
#[derive(Clone, Copy)]
pub struct Entry {
    /// `enterSpecial`, below which a virtual thread's stack traces end.
    pub(super) boundary: Option<&'static Method>,
    upcalls: u32,
    locks: usize,
    jni_locks: usize,
    stack_pointer: usize,
    pins: u32,
}

/// The library's numbers for why a continuation cannot yield.
#[derive(Clone, Copy)]
pub enum Pinned {
    CriticalSection = 2,
    Native = 3,
    Monitor = 4,
}

/// What the innermost frame was doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Yield,
    MonitorEnter,
    Wait,
}

/// `words` hold the reason, the number of locks with the `REPEATED` bit of each, and then from the innermost frame
/// outwards the address of a [`SavedFrame`] and its primitives. `references` follow the same order, after the monitor
/// waited for; a frame whose class could be unloaded ends with its mirror.
#[derive(Default)]
pub struct Frozen {
    pub words: Vec<u64>,
    pub references: Vec<usize>,
}

/// A frame that compiled code or a continuation stood for.
pub struct Resumed {
    pub body: &'static Body,
    pub pc: Pc,
    /// The live registers.
    pub values: Vec<(Reg, u64)>,
}

impl Frozen {
    pub fn reason(words: &[u64]) -> Reason {
        [Reason::Yield, Reason::MonitorEnter, Reason::Wait][words[0] as usize]
    }

    /// Each frame with its primitives. The references keep what they name loaded.
    pub fn frames(words: &[u64]) -> impl Iterator<Item = (&'static SavedFrame, &[u64])> {
        let mut rest = &words[2 + words[1] as usize..];
        std::iter::from_fn(move || {
            // SAFETY: `freeze_frame` stored the address, and a body keeps its saved frames.
            let frame = unsafe { &*(*rest.split_off_first()? as *const SavedFrame) };
            Some((frame, rest.split_off(..frame.primitives.len())?))
        })
    }
}

impl ThreadState {
    #[inline(always)]
    pub fn is_freezing(&self) -> bool {
        self.freezing.get()
    }

    pub fn pinned(&self) -> Option<Pinned> {
        let Some(entry) = self.entry.get() else { return Some(Pinned::Native) };
        match () {
            _ if entry.pins > 0 => Some(Pinned::CriticalSection),
            _ if self.jni_locks.borrow().len() > entry.jni_locks => Some(Pinned::Monitor),
            _ if known::jdk() < 25 && self.lock_stack().len() > entry.locks => Some(Pinned::Monitor),
            _ if self.upcalls.get() != entry.upcalls || !self.could_thaw(entry) => Some(Pinned::Native),
            _ => None,
        }
    }

    /// Frames are larger in the interpreter, and a deep run of compiled ones may not fit there.
    fn could_thaw(&self, entry: Entry) -> bool {
        let size = |body: &Body| 8 * FrameHeader::frame_words(body.registers);
        entry.stack_pointer - arch::stack_pointer() < 16 << 10
            || self.frames().filter_map(|frame| frame.method.body()).map(size).sum::<usize>()
                < super::default_stack_size()
    }

    /// Whether a virtual thread is running, and gives up its carrier to wait for a monitor.
    pub(super) fn can_unmount(&self) -> bool {
        known::jdk() >= 25
            && self.entry.get().is_some_and(|entry| entry.boundary.is_some())
            && self.object.get() != self.carrier.get()
            && self.pinned().is_none()
    }

    /// Opens or closes a critical section. Returns false if the count would overflow.
    pub fn pin(&self, change: i32) -> bool {
        let Some(entry) = self.entry.get() else { return true };
        entry.pins.checked_add_signed(change).map(|pins| self.entry.set(Some(Entry { pins, ..entry }))).is_some()
    }
}

impl Thread {
    /// Runs `action` as a continuation. `boundary` is the native method in progress, if this is a virtual thread.
    pub fn in_continuation<T>(
        &mut self,
        boundary: Option<&'static Method>,
        action: impl FnOnce(&mut Thread) -> T,
    ) -> T {
        let (locks, jni_locks) = (self.lock_stack().len(), self.jni_locks.borrow().len());
        let (upcalls, stack_pointer) = (self.upcalls.get(), arch::stack_pointer());
        let outer = self.entry.replace(Some(Entry { boundary, upcalls, locks, jni_locks, stack_pointer, pins: 0 }));
        let result = action(self);
        self.freezing.set(false);
        self.entry.set(outer);
        result
    }

    /// Starts to unwind a continuation that is not pinned. It takes its locks along.
    pub fn freeze(&self, reason: Reason, monitor: Option<Obj>) -> Throw {
        let locks = &self.lock_stack()[self.entry.get().map_or(0, |entry| entry.locks)..];
        let mut frozen = self.frozen.borrow_mut();
        frozen.words.extend([reason as u64, locks.len() as u64]);
        frozen.words.extend(locks.iter().map(|entry| (entry.get() & REPEATED) as u64));
        frozen.references.push(Obj::bits(monitor) as usize);
        frozen.references.extend(locks.iter().map(|entry| entry.get() & !REPEATED));
        self.lock_top.set(self.lock_top.get() - size_of_val(locks));
        self.freezing.set(true);
        self.thrown()
    }

    pub fn freeze_frame(&self, body: &'static Body, pc: Pc, value: impl Fn(Reg) -> u64) {
        let (frame, mut frozen) = (body.saved_frame(pc), self.frozen.borrow_mut());
        frozen.words.push(std::ptr::from_ref(frame) as u64);
        frozen.words.extend(frame.primitives.iter().map(|&register| value(register)));
        frozen.references.extend(frame.references.iter().map(|&register| value(register) as usize));
        let class = body.method.class;
        frozen.references.extend((!class.owner.permanent).then(|| self.mirror_obj(class).address()));
    }

    /// Empties `frozen`: takes its locks back, and gives its frames, outermost first.
    pub fn thaw(&self) -> Vec<Resumed> {
        let mut frozen = self.frozen.borrow_mut();
        let mut references = frozen.references.iter().skip(1).copied();
        for (&repeated, address) in frozen.words[2..][..frozen.words[1] as usize].iter().zip(&mut references) {
            self.push_lock(address | repeated as usize);
        }
        let resumed = |(frame, primitives): (&SavedFrame, &[u64])| {
            let primitives = frame.primitives.iter().copied().zip(primitives.iter().copied());
            let objects = frame.references.iter().copied().zip(references.by_ref().map(|address| address as u64));
            let values = primitives.chain(objects).collect();
            references.by_ref().take(usize::from(!frame.body.method.class.owner.permanent)).for_each(drop);
            Resumed { body: frame.body, pc: frame.pc, values }
        };
        let mut frames: Vec<Resumed> = Frozen::frames(&frozen.words).map(resumed).collect();
        frames.reverse();
        frozen.words.clear();
        frozen.references.clear();
        frames
    }
}
