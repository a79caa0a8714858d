//! Continuations, as far as the running thread is concerned: whether one can yield, and the frames that it gives up.
//!
//! A continuation freezes by unwinding with the status `FROZEN`. Compiled frames take their exits, so every frame is
//! saved as the interpreter's live registers, and thaws in the interpreter. A frame of Rust or C cannot, and pins it.
//! `segments` keeps the frames in the heap.

use super::frozen::{Entrance, Frozen, Resumed, Suspension};
use super::lock_stack::REPEATED;
use super::state::Thread;
use super::throw::Throw;
use crate::arch;
use crate::code::{Pc, Reg};
use crate::library::jdk;
use crate::model::body::FrameHeader;
use crate::model::{Body, Method, Obj};
use crate::options::options;

/// A continuation that uses less of the machine stack than this always fits in the interpreter's.
const SHALLOW: usize = 16 << 10;

/// The library's numbers for why a continuation cannot yield.
#[derive(Clone, Copy)]
pub enum Pinned {
    CriticalSection = 2,
    Native = 3,
    Monitor = 4,
}

impl<'s> Thread<'s> {
    #[inline(always)]
    pub fn is_freezing(&self) -> bool {
        self.freezing.get()
    }

    pub fn pinned(&self) -> Option<Pinned> {
        let Some(entrance) = self.entrance.get() else { return Some(Pinned::Native) };
        let has_new_locks = self.stack().lock_count() > entrance.locks;
        if entrance.pins > 0 {
            Some(Pinned::CriticalSection)
        } else if self.jni_locks.borrow().len() > entrance.jni_locks || has_new_locks && !jdk().unmounts_with_monitors {
            Some(Pinned::Monitor)
        } else if self.upcalls.get() != entrance.upcalls || !self.could_thaw(entrance) {
            Some(Pinned::Native)
        } else {
            None
        }
    }

    /// If the heap has no room for them, all the frames thaw at once. They are larger in the interpreter, and a deep run of
    /// compiled ones may not fit there.
    fn could_thaw(&self, entrance: Entrance) -> bool {
        let size = |body: &Body| 8 * FrameHeader::frame_words(body.registers);
        entrance.stack_pointer - arch::stack_pointer() < SHALLOW
            || self.stack().bodies_in_continuation().map(size).sum::<usize>() < options().stack_size
    }

    /// Whether a virtual thread is running, and gives up its carrier to wait for a monitor.
    pub(super) fn can_unmount(&self) -> bool {
        jdk().unmounts_with_monitors
            && self.entrance.get().is_some_and(|entrance| entrance.boundary.is_some())
            && self.mounted() != self.carrier()
            && self.pinned().is_none()
    }

    /// Opens or closes a critical section. Returns false if the count would overflow.
    pub fn pin(&self, change: i32) -> bool {
        let Some(entrance) = self.entrance.get() else { return true };
        let Some(pins) = entrance.pins.checked_add_signed(change) else { return false };
        self.entrance.set(Some(Entrance { pins, ..entrance }));
        true
    }

    /// Runs `action` as a continuation. `boundary` is the native method in progress, if this is a virtual thread.
    pub fn in_continuation<T>(
        &mut self,
        boundary: Option<&'static Method>,
        action: impl FnOnce(&mut Thread<'s>) -> T,
    ) -> T {
        let outer = self.entrance.replace(Some(Entrance {
            boundary,
            upcalls: self.upcalls.get(),
            locks: self.stack().lock_count(),
            jni_locks: self.jni_locks.borrow().len(),
            stack_pointer: arch::stack_pointer(),
            pins: 0,
        }));
        let result = action(self);
        self.freezing.set(false);
        self.entrance.set(outer);
        result
    }

    /// Starts to unwind a continuation that is not pinned. It takes its locks along.
    pub fn freeze(&self, suspension: Suspension, monitor: Option<Obj>) -> Throw {
        let locks = &self.stack().lock_entries()[self.entrance.get().map_or(0, |entrance| entrance.locks)..];
        let mut frozen = self.frozen.borrow_mut();
        frozen.claimed_locks = 0;
        frozen.words.extend([suspension as u64, locks.len() as u64]);
        frozen.words.extend(locks.iter().map(|entry| (entry.get() & REPEATED) as u64));
        frozen.references.push(Obj::bits(monitor) as usize);
        frozen.references.extend(locks.iter().map(|entry| entry.get() & !REPEATED));
        self.pop_locks(locks.len());
        self.freezing.set(true);
        self.thrown()
    }

    /// # Safety
    /// `value` gives the present contents of the registers of a frame of `body` at `pc`.
    pub unsafe fn freeze_frame(&self, body: &'static Body, pc: Pc, value: impl Fn(Reg) -> u64) {
        let frame = body.saved_frame(pc);
        let mut frozen = self.frozen.borrow_mut();
        frozen.claimed_locks += frame.locks;
        frozen.words.push(std::ptr::from_ref(frame) as u64);
        frozen.words.extend(frame.primitives.iter().map(|&register| value(register)));
        frozen.references.extend(frame.references.iter().map(|&register| value(register) as usize));
        let class = body.method.class;
        if !class.owner.permanent {
            frozen.references.push(self.mirror_obj(class).address());
        }
    }

    /// What the innermost of the frozen frames was doing, and at which monitor.
    pub fn suspension(&self) -> (Suspension, Option<Obj<'_>>) {
        let frozen = self.frozen.borrow();
        // SAFETY: the collector keeps the references up to date.
        (Frozen::suspension(&frozen.words), unsafe { Obj::from_address(frozen.references[0]) })
    }

    /// Gives up the frozen frames, outermost first, and takes their locks back. The thread has the monitor at which they
    /// were suspended.
    pub fn thaw(&self) -> Vec<Resumed> {
        let mut frozen = self.frozen.borrow_mut();
        let mut references = frozen.references.iter().skip(1).copied();
        self.reserve_locks(frozen.words[1] as usize + 1);
        for (&repeated, address) in frozen.words[2..][..frozen.words[1] as usize].iter().zip(&mut references) {
            self.push_lock(address | repeated as usize);
        }
        if Frozen::suspension(&frozen.words) == Suspension::MonitorEnter {
            self.push_lock(frozen.references[0]);
        }
        let mut frames = Vec::new();
        // SAFETY: the thread holds the references.
        for (frame, primitives) in unsafe { Frozen::frames(&frozen.words[Frozen::header_size(&frozen.words).0..]) } {
            let primitives = frame.primitives.iter().copied().zip(primitives.iter().copied());
            let objects = frame.references.iter().copied().zip(references.by_ref().map(|address| address as u64));
            frames.push(Resumed { body: frame.body, pc: frame.pc, values: primitives.chain(objects).collect() });
            if !frame.body.method.class.owner.permanent {
                references.next();
            }
        }
        frames.reverse();
        frozen.words.clear();
        frozen.references.clear();
        frames
    }
}
