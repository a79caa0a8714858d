//! Java threads: their states, handles, monitors and stacks.
//!
//! A thread is either *running*, and may touch the heap, or *native*, and counts as stopped. Whatever can reach a
//! safepoint takes `&mut Thread`, and an [`Obj`] borrows its thread, so no address is kept across a collection.

mod access_fault;
pub mod call;
pub mod continuation;
mod exception;
mod exit;
pub mod frames;
mod from_c;
mod handle;
mod hashes;
pub mod helper;
pub mod installed;
pub mod monitor;
pub mod park;
pub mod queues;
pub mod safepoint;
mod scoped_values;
pub mod slices;

pub use call::{Arguments, NativeFn, Value};
pub use exception::{MATERIALISE, Pending, Result, Throw};
pub use exit::{announce_exit, destroy_vm, halt, is_vm_gone};
pub use handle::Handle;

use crate::arch::{self, memory::Mapping};
use crate::model::{Loader, Obj, known};
use parking_lot::Mutex;
use std::cell::{Cell, RefCell};
use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering};

/// Machine stack below the limit, for the runtime, C code and the making of a `StackOverflowError`.
pub const STACK_RESERVE: usize = 320 << 10;
/// What a `@ReservedStackAccess` method may use of the reserves.
const RESERVED_ACCESS: usize = 64 << 10;
/// Room past the interpreter's limit for the largest frame (370 KB), and for frames that deoptimisation rebuilds.
const FRAME_RESERVE: usize = 768 << 10;

/// What the pinned register and a `JNIEnv` point to. States are reused but never freed, so a stale pointer can at
/// worst wake a stranger. Cells belong to the thread itself, or to whoever has stopped the world.
#[repr(C)]
#[derive(Default)]
pub struct ThreadState {
    pub jni_functions: Cell<usize>,
    pub buffer_top: Cell<usize>,
    pub buffer_end: Cell<usize>,
    /// The lowest stack pointer allowed, or `usize::MAX` to ask for a safepoint.
    pub stack_limit: AtomicUsize,
    /// The highest interpreter frame allowed, or 0 to ask for a safepoint.
    pub frame_limit: AtomicUsize,
    /// The innermost interpreter frame, saved before anything that may look at the stack.
    pub frame: Cell<*mut u64>,
    /// The objects locked, oldest first. The low bit marks a repeated entry.
    pub lock_top: Cell<usize>,
    pub lock_end: Cell<usize>,
    /// The results of a call that preserves every register.
    pub cold_value: Cell<u64>,
    pub cold_status: Cell<u64>,
    pub exception: Cell<usize>,
    /// The `java.lang.Thread` that `currentThread` returns, and the one that carries it.
    pub object: Cell<usize>,
    pub carrier: Cell<usize>,
    pub scoped_value_cache: Cell<usize>,
    /// The object whose monitor it waits for, or waits on.
    pub blocker: Cell<usize>,
    pub buffer_size: Cell<usize>,
    /// The interpreter stops at a jump back whose count has none of these bits: `LOOP_STEP - 1`, or 0 to ask for a
    /// safepoint. So every iteration polls, with the one test that counting needs anyway.
    pub loop_mask: AtomicU32,
    pub id: AtomicU64,
    pub daemon: AtomicBool,
    pub os_thread: AtomicUsize,
    /// Bytes taken from the heap, whole buffers counted.
    pub allocated: AtomicU64,
    pub times_blocked: AtomicU64,
    pub times_waited: AtomicU64,
    /// The classes whose supertypes it is loading, to notice circles.
    pub loading: RefCell<Vec<(&'static Loader, Vec<u8>)>>,
    /// How many `GetPrimitiveArrayCritical` regions are open. No collection moves anything while one is.
    pub critical_regions: Cell<u32>,
    /// The continuation that is being frozen or thawed.
    pub frozen: RefCell<continuation::Frozen>,
    pub recovery: arch::fault::Recovery,
    access_fault: AtomicBool,
    stopped_for_good: AtomicBool,
    freezing: Cell<bool>,
    entry: Cell<Option<continuation::Entry>>,
    /// How many calls from Rust into Java are in progress.
    upcalls: Cell<u32>,
    pending: RefCell<Option<Pending>>,
    state: AtomicU32,
    signals: AtomicU32,
    /// `helper::stub_address`, from which compiled code finds all that lies in the executable, wherever that is loaded.
    pub stub: Cell<usize>,
    hash_seed: Cell<u32>,
    activation: Cell<*const frames::Activation>,
    /// Frames of invalidated code, with the return addresses that were replaced.
    patched: RefCell<Vec<(arch::FramePointer, usize)>>,
    jni_locks: RefCell<Vec<usize>>,
    locals: handle::Locals,
    lock_start: Cell<usize>,
    true_limits: Cell<(usize, usize)>,
    reserve_open: Cell<bool>,
    memory: RefCell<Option<Mapping>>,
}

// SAFETY: see the type's documentation.
unsafe impl Sync for ThreadState {}

crate::model::identity!(ThreadState);

/// The right to act as the current thread.
#[repr(transparent)]
pub struct Thread(&'static ThreadState);

impl Deref for Thread {
    type Target = ThreadState;

    #[inline(always)]
    fn deref(&self) -> &ThreadState {
        self.0
    }
}

thread_local! {
    static CURRENT: Cell<Option<&'static ThreadState>> = const { Cell::new(None) };
}

static SPARE: Mutex<Vec<&'static ThreadState>> = Mutex::new(Vec::new());
pub static JNI_FUNCTIONS: AtomicUsize = AtomicUsize::new(0);

impl ThreadState {
    /// A thread with room for `stack_size` bytes of frames. It is native, and known to the collector.
    pub fn register(stack_size: usize, caller: Option<&mut Thread>) -> std::io::Result<&'static ThreadState> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let stack_size = stack_size.next_multiple_of(4096);
        // One lock for each 16 bytes of stack, which is more than `java` has room for.
        let lock_stack_size = stack_size / 2;
        let memory = Mapping::new(stack_size + FRAME_RESERVE + lock_stack_size)?;
        let Range { start, end } = memory.range();
        let state = SPARE.lock().pop().unwrap_or_else(|| Box::leak(Box::default()));
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        state.id.store(id, Ordering::Relaxed);
        // The VM's own threads have no Java stack.
        if stack_size > 0 {
            state.start_hashes();
        }
        state.stub.set(helper::stub_address());
        state.jni_functions.set(JNI_FUNCTIONS.load(Ordering::Relaxed));
        state.state.store(safepoint::NATIVE, Ordering::Relaxed);
        state.signals.store(0, Ordering::Relaxed);
        state.buffer_size.set(0);
        state.os_thread.store(0, Ordering::Relaxed);
        [&state.allocated, &state.times_blocked, &state.times_waited]
            .iter()
            .for_each(|count| count.store(0, Ordering::Relaxed));
        // The zeroed header of the first frame reads as the base of a run of interpreted calls.
        state.frame.set((start + 32) as *mut u64);
        state.true_limits.set((0, start + stack_size));
        let locks = start + stack_size + FRAME_RESERVE;
        // The word below the first lock stays zero, so that the top entry can always be read.
        state.lock_start.set(locks + 8);
        state.lock_top.set(locks + 8);
        state.lock_end.set(end);
        state.memory.replace(Some(memory));
        safepoint::add_thread(state, caller);
        Ok(state)
    }

    /// Undoes `register`, for a thread that is native and has no frames.
    pub fn unregister(&'static self) {
        safepoint::remove_thread(self);
        for cell in [&self.object, &self.carrier, &self.exception, &self.scoped_value_cache, &self.blocker] {
            cell.set(0);
        }
        self.buffer_top.set(0);
        self.buffer_end.set(0);
        self.pending.take();
        self.locals.clear();
        self.critical_regions.set(0);
        self.memory.take();
        SPARE.lock().push(self);
    }

    /// The state of the calling OS thread, if it is attached.
    pub fn current() -> Option<&'static ThreadState> {
        CURRENT.get()
    }

    fn restore_limits(&self) {
        let (stack, frames) = self.true_limits.get();
        let extra = if self.reserve_open.get() { RESERVED_ACCESS } else { 0 };
        self.stack_limit.store(stack - extra, Ordering::SeqCst);
        self.frame_limit.store(frames + extra, Ordering::SeqCst);
        self.loop_mask.store(installed::LOOP_STEP - 1, Ordering::SeqCst);
        if self.has_access_fault() {
            self.interrupt_calls();
        }
    }
}

impl Thread {
    /// Binds a registered state to the calling OS thread, which starts running.
    pub fn attach(state: &'static ThreadState) -> Thread {
        let stack = arch::memory::current_stack();
        let limit = stack.start + STACK_RESERVE.min(stack.len() / 2).max(RESERVED_ACCESS);
        state.true_limits.set((limit, state.true_limits.get().1));
        state.restore_limits();
        // SAFETY: a query.
        state.os_thread.store(unsafe { libc::pthread_self() } as usize, Ordering::Relaxed);
        CURRENT.set(Some(state));
        state.become_running();
        Thread(state)
    }

    pub fn detach(self) {
        CURRENT.set(None);
        self.become_native();
        self.0.unregister();
    }

    /// # Safety
    /// `state` is the calling thread's and is running, and no `Obj` from another token is used afterwards.
    #[inline(always)]
    pub unsafe fn from_state(state: &'static ThreadState) -> Thread {
        Thread(state)
    }

    #[inline(always)]
    pub fn state(&self) -> &'static ThreadState {
        self.0
    }

    /// Lets a listener read the heap, if the thread that raised the event is running.
    pub fn observe<T>(action: impl FnOnce(&Thread) -> T) -> Option<T> {
        CURRENT.get().filter(|state| state.is_running()).map(|state| action(&Thread(state)))
    }

    /// `Thread.currentThread`.
    pub fn current(&self) -> Obj<'_> {
        self.load(&self.object).expect("a thread that runs Java code has an object")
    }

    /// The object at an address that the collector keeps up to date.
    #[inline(always)]
    pub fn load(&self, slot: &Cell<usize>) -> Option<Obj<'_>> {
        // SAFETY: callers pass the cells that `visit_roots` covers, and the thread is running.
        unsafe { Obj::from_address(slot.get()) }
    }

    /// Throws unless the machine stack has room, and stops for a safepoint if one is wanted.
    #[inline]
    pub fn check_stack(&mut self) -> Result<()> {
        if arch::stack_pointer() < self.stack_limit.load(Ordering::Relaxed) { self.limit_reached() } else { Ok(()) }
    }

    /// Called when either limit seems passed.
    #[cold]
    pub fn limit_reached(&mut self) -> Result<()> {
        self.poll();
        self.check_access_fault()?;
        let beyond = |t: &Thread, extra: usize| {
            let (stack, frames) = t.true_limits.get();
            arch::stack_pointer() < stack - extra || t.frame.get() as usize > frames + extra
        };
        if !beyond(self, 0) || !beyond(self, RESERVED_ACCESS) && (self.reserve_open.get() || self.has_reserved_access())
        {
            return Ok(());
        }
        Err(self.throw_bare("java/lang/StackOverflowError"))
    }

    fn has_reserved_access(&self) -> bool {
        let reserved =
            |frame: frames::Frame| frame.method.flags().has(crate::model::MethodFlags::RESERVED_STACK_ACCESS);
        self.frames().take(32).any(reserved) || scoped_values::is_changing_bindings(self.frames())
    }

    /// Runs `action` with the limits eased, so that an error can be made on a full stack.
    pub fn with_stack_reserve<T>(&mut self, action: impl FnOnce(&mut Thread) -> T) -> T {
        let before = self.reserve_open.replace(true);
        self.poll();
        let result = action(self);
        self.reserve_open.set(before);
        self.request_poll();
        result
    }
}

/// The values of `Thread.threadStatus`, which are JVMTI's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Status {
    Terminated = 2,
    Runnable = 5,
    Sleeping = 225,
    Waiting = 401,
    TimedWaiting = 417,
    Parked = 657,
    TimedParked = 673,
    Blocked = 1025,
}

/// The place of a `java.lang.Thread` field that JDK 21 moved into a holder: `(object, offset)`.
#[macro_export]
macro_rules! thread_field {
    ($thread:expr, $name:expr) => {
        if $crate::model::known::jdk() >= 21 {
            let holder = $thread.get_ref($crate::field!("java/lang/Thread", "holder"));
            holder.map(|holder| (holder, $crate::field!("java/lang/Thread$FieldHolder", $name)))
        } else {
            Some(($thread, $crate::field!("java/lang/Thread", $name)))
        }
    };
}

impl Status {
    pub fn set(self, thread: Option<Obj>) {
        if let Some((holder, offset)) = thread.and_then(|thread| thread_field!(thread, "threadStatus")) {
            holder.set(offset, self as i32);
        }
    }
}

/// The stack size of threads that ask for none.
pub fn default_stack_size() -> usize {
    known::options().stack_size
}
