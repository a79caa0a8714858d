//! A thread's state, and the two tokens that give a right to it.

use super::activation::Activation;
use super::buffer::AllocationBuffer;
use super::contention::Contention;
use super::debugged::Debugged;
use super::frozen::{Entrance, Frozen};
use super::locals::Locals;
use super::throw::Pending;
use crate::arch::{self, memory::Mapping};
use crate::model::{Loader, Obj, by_address};
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};

/// A reference that `visit_roots` covers. Any running thread may read it.
#[derive(Default)]
#[repr(transparent)]
pub(super) struct Held(pub AtomicUsize);

impl Held {
    #[inline(always)]
    pub fn get<'t>(&self, _running: &'t Thread) -> Option<Obj<'t>> {
        // SAFETY: the collector keeps it up to date, and does not run while a thread is borrowed.
        unsafe { Obj::from_address(self.address()) }
    }

    #[inline(always)]
    pub fn address(&self) -> usize {
        self.0.load(Relaxed)
    }

    #[inline(always)]
    pub fn set(&self, object: Option<Obj>) {
        self.0.store(Obj::bits(object) as usize, Relaxed);
    }
}

/// What the pinned register and a `JNIEnv` point to. States are reused but never freed, so a stale pointer can at
/// worst wake a stranger.
#[repr(C)]
#[derive(Default)]
pub struct ThreadState {
    pub(super) jni_functions: Cell<usize>,
    pub(super) buffer: AllocationBuffer,
    /// The lowest stack pointer allowed, or `usize::MAX` to ask for a poll.
    pub(super) stack_limit: AtomicUsize,
    /// The highest interpreter frame allowed, or 0 to ask for a poll.
    pub(super) frame_limit: AtomicUsize,
    /// The innermost interpreter frame, saved before anything that may look at the stack.
    pub(super) frame: Cell<*mut u64>,
    /// See `lock_stack`.
    pub(super) lock_top: Cell<usize>,
    pub(super) lock_end: Cell<usize>,
    /// The results of a call that preserves every register.
    pub(super) cold_value: Cell<u64>,
    pub(super) cold_status: Cell<u64>,
    pub(super) exception: Held,
    /// The `java.lang.Thread` that `currentThread` returns, and the one that carries it.
    pub(super) mounted: Held,
    pub(super) carrier: Held,
    pub(super) scoped_value_cache: Held,
    /// The object whose monitor it waits for, or waits on.
    pub(super) blocker: Held,
    /// The interpreter stops at a jump back whose count has none of these bits: `LOOP_STEP - 1`, or 0 to ask for a
    /// poll. So every iteration polls, with the one test that counting needs anyway.
    pub(super) loop_mask: AtomicU32,
    /// For objects that are copies, and so need no zeroing.
    pub(super) copy_buffer: AllocationBuffer,
    pub(super) id: AtomicU64,
    pub daemon: AtomicBool,
    pub(super) os_thread: AtomicUsize,
    /// Bytes of its objects so far, and what is left in its present buffers.
    pub allocated: AtomicU64,
    /// The address of the array of each open JNI critical region. No collection moves or frees those.
    pub(super) pinned: RefCell<Vec<usize>>,
    pub(super) loading: RefCell<Vec<(&'static Loader, Vec<u8>)>>,
    /// The continuation that is being frozen or thawed.
    pub(super) frozen: RefCell<Frozen>,
    pub(super) recovery: arch::fault::Recovery,
    pub(super) access_fault: AtomicBool,
    pub(super) stopped_for_good: AtomicBool,
    pub(super) freezing: Cell<bool>,
    pub(super) entrance: Cell<Option<Entrance>>,
    /// How many calls from Rust into Java are in progress.
    pub(super) upcalls: Cell<u32>,
    pub(super) pending: RefCell<Option<Pending>>,
    /// See `transitions`.
    pub(super) mode: AtomicU32,
    pub(super) signals: AtomicU32,
    /// `helper::stub_address`, from which compiled code finds all that lies in the executable, wherever that is loaded.
    pub(super) stub: Cell<usize>,
    /// Where the door of compiled code sends a call that is past `stack_limit`.
    pub(super) interpreter_entry: Cell<usize>,
    pub(super) hash_seed: Cell<u32>,
    pub(super) activation: Cell<*const Activation>,
    /// Frames of invalidated code, with the return addresses that were replaced.
    pub(super) patched: RefCell<Vec<(arch::FramePointer, usize)>>,
    pub(super) jni_locks: RefCell<Vec<usize>>,
    pub(super) locals: Locals,
    pub(super) lock_start: Cell<usize>,
    /// Holds the lock stack once that has outgrown its part of `memory`.
    pub(super) grown_locks: RefCell<Vec<usize>>,
    /// What `stack_limit` and `frame_limit` hold while no poll is asked for.
    pub(super) true_stack_limit: Cell<usize>,
    pub(super) true_frame_limit: Cell<usize>,
    pub(super) reserve_open: Cell<bool>,
    pub(super) memory: RefCell<Option<Mapping>>,
    pub(super) debugged: Debugged,
    pub contention: Contention,
}

// SAFETY: the cells are private to this folder, which only touches them through a `Thread` or a `Stack`, or while the
// state is not registered.
unsafe impl Sync for ThreadState {}

by_address!(ThreadState);

/// Where compiled code finds the parts of a state.
pub mod offsets {
    use super::ThreadState;
    use std::mem::offset_of;

    pub const BUFFER_TOP: usize = offset_of!(ThreadState, buffer.top);
    pub const BUFFER_END: usize = offset_of!(ThreadState, buffer.end);
    pub const STACK_LIMIT: usize = offset_of!(ThreadState, stack_limit);
    pub const LOCK_TOP: usize = offset_of!(ThreadState, lock_top);
    pub const LOCK_END: usize = offset_of!(ThreadState, lock_end);
    pub const COLD_VALUE: usize = offset_of!(ThreadState, cold_value);
    pub const COLD_STATUS: usize = offset_of!(ThreadState, cold_status);
    pub const EXCEPTION: usize = offset_of!(ThreadState, exception);
    pub const MOUNTED: usize = offset_of!(ThreadState, mounted);
    pub const STUB: usize = offset_of!(ThreadState, stub);
    pub const INTERPRETER_ENTRY: usize = offset_of!(ThreadState, interpreter_entry);
}

thread_local! {
    pub(super) static CURRENT: Cell<Option<&'static ThreadState>> = const { Cell::new(None) };
}

impl ThreadState {
    /// The state of the calling OS thread, if it is attached.
    pub fn current() -> Option<&'static ThreadState> {
        CURRENT.get()
    }

    /// Never reused.
    pub fn id(&self) -> u64 {
        self.id.load(Relaxed)
    }

    /// Its `pthread_t`, once it has started.
    pub fn os_thread(&self) -> Option<usize> {
        Some(self.os_thread.load(Relaxed)).filter(|&thread| thread != 0)
    }

    /// The clock that counts the thread's time on a processor.
    pub fn cpu_clock(&self) -> Option<libc::clockid_t> {
        let os_thread = self.os_thread()?;
        let mut clock = 0;
        // SAFETY: a registered thread has not ended.
        let status = unsafe { libc::pthread_getcpuclockid(os_thread as _, &mut clock) };
        (status == 0).then_some(clock)
    }

    /// Whether it has a `java.lang.Thread`. The compiler's threads have none.
    pub fn is_java_thread(&self) -> bool {
        self.carrier.address() != 0
    }

    /// Whether it waits for this object's monitor, or on it.
    pub fn is_blocked_on(&self, monitor: Obj) -> bool {
        self.blocker.address() == monitor.address()
    }

    pub fn has_exception(&self) -> bool {
        self.exception.address() != 0
    }
}

/// The right to act as the current thread, which is running. The handles that it makes last for `'s`.
#[repr(transparent)]
pub struct Thread<'s>(&'static ThreadState, PhantomData<&'s *const ()>);

impl Deref for Thread<'_> {
    type Target = ThreadState;

    #[inline(always)]
    fn deref(&self) -> &ThreadState {
        self.0
    }
}

impl<'s> Thread<'s> {
    /// # Safety
    /// `state` is the calling thread's and is running, no `Obj` from another token is used afterwards, and no local is
    /// freed during `'s` but by an inner scope.
    #[inline(always)]
    pub unsafe fn from_state(state: &'static ThreadState) -> Thread<'s> {
        Thread(state, PhantomData)
    }

    /// A token to keep in a structure for a while. Its locals last until this one's scope ends.
    pub fn lend(&mut self) -> Thread<'_> {
        Thread(self.0, PhantomData)
    }

    /// Lets a listener read the heap, if the thread that raised the event is running.
    ///
    /// # Safety
    /// `action` reaches no safepoint through another token of the thread, such as one that it captures.
    pub unsafe fn observe<T>(action: impl for<'inner> FnOnce(&Thread<'inner>) -> T) -> Option<T> {
        let state = CURRENT.get().filter(|state| state.is_running())?;
        Some(action(&Thread(state, PhantomData)))
    }

    #[inline(always)]
    pub fn state(&self) -> &'static ThreadState {
        self.0
    }

    #[inline(always)]
    pub fn stack(&self) -> Stack<'_> {
        Stack(self.0, PhantomData)
    }

    #[inline(always)]
    pub fn buffer(&self) -> &AllocationBuffer {
        &self.0.buffer
    }

    #[inline(always)]
    pub fn copy_buffer(&self) -> &AllocationBuffer {
        &self.0.copy_buffer
    }

    /// The classes whose supertypes it is loading, to notice circles.
    pub fn loading(&self) -> &RefCell<Vec<(&'static Loader, Vec<u8>)>> {
        &self.0.loading
    }

    /// The innermost interpreter frame.
    #[inline(always)]
    pub fn frame(&self) -> *mut u64 {
        self.0.frame.get()
    }

    /// # Safety
    /// `frame` is this thread's innermost interpreter frame by the next safepoint.
    #[inline(always)]
    pub unsafe fn set_frame(&self, frame: *mut u64) {
        self.0.frame.set(frame);
    }

    /// `Thread.currentThread`. The VM's own threads have none.
    #[inline(always)]
    pub fn mounted(&self) -> Option<Obj<'_>> {
        self.0.mounted.get(self)
    }

    /// As `mounted`, for a thread that runs Java code.
    pub fn current(&self) -> Obj<'_> {
        self.mounted().expect("a thread that runs Java code has an object")
    }

    pub fn mount(&self, thread: Obj) {
        self.0.mounted.set(Some(thread));
    }

    /// The platform thread, which is the current one unless a virtual thread is mounted.
    #[inline(always)]
    pub fn carrier(&self) -> Option<Obj<'_>> {
        self.0.carrier.get(self)
    }

    /// For this thread, or for one that has not started yet.
    pub fn give_object(&self, state: &ThreadState, thread: Obj) {
        state.mounted.set(Some(thread));
        state.carrier.set(Some(thread));
    }

    pub fn carrier_of(&self, other: &ThreadState) -> Option<Obj<'_>> {
        other.carrier.get(self)
    }

    pub fn mounted_on(&self, other: &ThreadState) -> Option<Obj<'_>> {
        other.mounted.get(self)
    }

    /// The object whose monitor the other waits for, or waits on.
    pub fn blocker_of(&self, other: &ThreadState) -> Option<Obj<'_>> {
        other.blocker.get(self)
    }

    #[inline(always)]
    pub fn scoped_value_cache(&self) -> Option<Obj<'_>> {
        self.0.scoped_value_cache.get(self)
    }

    pub fn set_scoped_value_cache(&self, cache: Option<Obj>) {
        self.0.scoped_value_cache.set(cache);
    }
}

/// The right to look at a thread's frames and locks, which cannot change during `'t`: the thread is the current one, or
/// is held still by it.
#[derive(Clone, Copy)]
pub struct Stack<'t>(&'static ThreadState, PhantomData<&'t *const ()>);

impl Deref for Stack<'_> {
    type Target = ThreadState;

    #[inline(always)]
    fn deref(&self) -> &ThreadState {
        self.0
    }
}

impl<'t> Stack<'t> {
    /// # Safety
    /// During `'t`, the thread's frames do not change, and no other thread looks at them or collects.
    #[inline(always)]
    pub unsafe fn of(state: &'static ThreadState) -> Stack<'t> {
        Stack(state, PhantomData)
    }

    #[inline(always)]
    pub fn state(self) -> &'static ThreadState {
        self.0
    }

    /// The size of all the objects that the thread has made.
    pub fn allocated_bytes(self) -> u64 {
        self.0.allocated.load(Relaxed) - (self.0.buffer.left() + self.0.copy_buffer.left()) as u64
    }

    pub fn clear_buffers(self) {
        self.0.allocated.store(self.allocated_bytes(), Relaxed);
        self.0.buffer.clear();
        self.0.copy_buffer.clear();
    }
}
