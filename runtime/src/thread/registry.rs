//! Making a thread's state, attaching it to an OS thread, and giving it up.

use super::limits::{RESERVED_ACCESS, STACK_RESERVE};
use super::state::{CURRENT, Thread, ThreadState};
use super::{helper, safepoint, transitions};
use crate::arch::{self, labels::Purpose, memory::Mapping};
use parking_lot::Mutex;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// Room past the interpreter's limit for the largest frame (370 KB), and for frames that deoptimisation rebuilds.
const FRAME_RESERVE: usize = 768 << 10;

static SPARE: Mutex<Vec<&'static ThreadState>> = Mutex::new(Vec::new());
pub static JNI_FUNCTIONS: AtomicUsize = AtomicUsize::new(0);

/// A state that is native and known to the collector, and has no OS thread yet.
pub struct Registered(&'static ThreadState);

impl Registered {
    /// With room for `stack_size` bytes of frames. `caller` is the current thread, if that is running.
    pub fn new(stack_size: usize, caller: Option<&mut Thread>) -> std::io::Result<Registered> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let stack_size = stack_size.next_multiple_of(4096);
        // One lock for each 16 bytes of stack, which is more than `java` has room for.
        let lock_stack_size = stack_size / 2;
        let memory = Mapping::new(stack_size + FRAME_RESERVE + lock_stack_size)?.labelled(Purpose::Stack);
        let Range { start, end } = memory.range();
        let state = SPARE.lock().pop().unwrap_or_else(|| Box::leak(Box::default()));
        state.id.store(NEXT_ID.fetch_add(1, Relaxed), Relaxed);
        // The VM's own threads have no Java stack.
        if stack_size > 0 {
            state.start_hashes();
        }
        state.stub.set(helper::stub_address());
        state.interpreter_entry.set(super::call::interpreter_entry());
        state.jni_functions.set(JNI_FUNCTIONS.load(Relaxed));
        state.mode.store(transitions::NATIVE, Relaxed);
        state.signals.store(0, Relaxed);
        state.buffer.size.set(0);
        state.copy_buffer.size.set(0);
        state.os_thread.store(0, Relaxed);
        state.allocated.store(0, Relaxed);
        state.contention.clear();
        // The zeroed header of the first frame reads as the base of a run of interpreted calls.
        state.frame.set((start + 32) as *mut u64);
        state.true_frame_limit.set(start + stack_size);
        // The word below the first lock stays zero, so that the top entry can always be read.
        let first_lock = start + stack_size + FRAME_RESERVE + 8;
        state.lock_start.set(first_lock);
        state.lock_top.set(first_lock);
        state.lock_end.set(end);
        state.memory.replace(Some(memory));
        safepoint::add_thread(state, caller);
        Ok(Registered(state))
    }

    pub fn state(&self) -> &'static ThreadState {
        self.0
    }

    /// Binds the state to the calling OS thread, which starts running.
    pub fn attach(self) -> Attached {
        assert!(CURRENT.get().is_none(), "a thread has one state");
        let state = self.0;
        std::mem::forget(self);
        // SAFETY: a query.
        state.os_thread.store(unsafe { libc::pthread_self() } as usize, Relaxed);
        CURRENT.set(Some(state));
        // SAFETY: it is the calling thread's now, and has been native.
        unsafe { state.become_running() };
        let stack = arch::memory::current_stack();
        state.true_stack_limit.set(stack.start + STACK_RESERVE.min(stack.len() / 2).max(RESERVED_ACCESS));
        let mut attached = Attached(state, PhantomData);
        attached.scope(|t| t.poll());
        attached
    }
}

/// The dropping thread is not running, since this takes the list of threads.
impl Drop for Registered {
    fn drop(&mut self) {
        let state = self.0;
        safepoint::remove_thread(state);
        for held in [&state.mounted, &state.carrier, &state.exception, &state.scoped_value_cache, &state.blocker] {
            held.set(None);
        }
        state.buffer.clear();
        state.copy_buffer.clear();
        state.pending.take();
        state.locals.clear();
        state.pinned.take();
        state.memory.take();
        state.grown_locks.take();
        SPARE.lock().push(state);
    }
}

/// The calling OS thread, running and outside every scope.
pub struct Attached(&'static ThreadState, PhantomData<*const ()>);

impl Attached {
    /// Takes up a thread that was left native.
    ///
    /// # Safety
    /// `state` is the calling thread's, is native, and has no frames.
    pub unsafe fn resume(state: &'static ThreadState) -> Attached {
        // SAFETY: by the contract.
        unsafe { state.become_running() };
        Attached(state, PhantomData)
    }

    pub fn scope<T>(&mut self, action: impl for<'s> FnOnce(&mut Thread<'s>) -> T) -> T {
        // SAFETY: the state is this thread's and is running, and `self` is borrowed.
        unsafe { Thread::from_state(self.0) }.scope(action)
    }

    /// Leaves the thread attached, for C code or the end of the process.
    pub fn leave_native(self) -> &'static ThreadState {
        // SAFETY: no token is left.
        unsafe { self.0.become_native() };
        self.0
    }

    pub fn detach(self) {
        self.0.debugged.clear();
        CURRENT.set(None);
        drop(Registered(self.leave_native()));
    }
}
