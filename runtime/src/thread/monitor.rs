//! Monitors (JLS §17.1 and §17.2).
//!
//! An object's header only says that it is locked; the owner knows from its own lock stack. Threads that wait are
//! queued in a table by identity hash, so there is nothing to inflate or deflate. The table's locks are only taken by
//! running threads and never held across a safepoint.

use super::park::{self, INTERRUPT, MONITOR};
use super::{Handle, Result, Status, Thread, ThreadState};
use crate::model::Obj;
use crate::model::layout::{HASH_SHIFT, LOCKED, PARKED};
use parking_lot::{Mutex, MutexGuard};
use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

/// Marks an entry of the lock stack whose removal does not release the lock.
pub const REPEATED: usize = 1;

/// A thread's `blocker` says which object it is queued for.
struct Queues {
    entering: Vec<&'static ThreadState>,
    waiting: Vec<&'static ThreadState>,
}

static TABLE: [Mutex<Queues>; 64] = [const { Mutex::new(Queues { entering: Vec::new(), waiting: Vec::new() }) }; 64];

fn queues(t: &Thread, object: Obj) -> MutexGuard<'static, Queues> {
    TABLE[t.identity_hash(object) as usize % TABLE.len()].lock()
}

fn take_first(queue: &mut Vec<&'static ThreadState>, object: Obj) -> Option<&'static ThreadState> {
    queue.iter().position(|thread| thread.blocker.get() == object.address()).map(|index| queue.remove(index))
}

impl ThreadState {
    pub fn lock_stack(&self) -> &[Cell<usize>] {
        let (start, top) = (self.lock_start.get(), self.lock_top.get());
        // SAFETY: these words are the thread's own.
        unsafe { std::slice::from_raw_parts(start as *const Cell<usize>, (top - start) / 8) }
    }

    /// Also true while it waits on the object.
    pub fn holds_lock(&self, object: Obj) -> bool {
        self.lock_stack().iter().rev().any(|entry| entry.get() & !REPEATED == object.address())
            || self.jni_locks.borrow().contains(&object.address())
    }

    #[inline(always)]
    fn push_lock(&self, entry: usize) {
        // SAFETY: callers have checked `lock_end`.
        unsafe { *(self.lock_top.get() as *mut usize) = entry };
        self.lock_top.set(self.lock_top.get() + 8);
    }

    #[inline(always)]
    fn top_lock(&self) -> usize {
        // SAFETY: a zero word lies below the first entry.
        unsafe { *((self.lock_top.get() - 8) as *const usize) }
    }
}

#[inline(always)]
fn try_acquire(object: Obj) -> bool {
    object.header().load(Relaxed) & LOCKED == 0 && object.header().fetch_or(LOCKED, Acquire) & LOCKED == 0
}

/// Locks the object if that needs no waiting.
#[inline(always)]
pub fn try_enter(t: &Thread, object: Obj) -> bool {
    if t.lock_top.get() == t.lock_end.get() {
        return false;
    }
    if try_acquire(object) {
        t.push_lock(object.address());
    } else if t.top_lock() & !REPEATED == object.address() {
        t.push_lock(object.address() | REPEATED);
    } else {
        return false;
    }
    true
}

pub fn enter(t: &mut Thread, object: Handle) -> Result<()> {
    if t.lock_top.get() == t.lock_end.get() {
        return Err(t.throw("java/lang/StackOverflowError", "too many monitors are held"));
    }
    let repeated = !try_acquire(t.obj(object)) && (t.holds_lock(t.obj(object)) || !acquire(t, object));
    t.push_lock(t.obj(object).address() | usize::from(repeated));
    Ok(())
}

/// Waits for the lock. Always gives true.
fn acquire(t: &mut Thread, object: Handle) -> bool {
    loop {
        for spins in 0..7 {
            if try_acquire(t.obj(object)) {
                return true;
            }
            (0..4 << spins).for_each(|_| std::hint::spin_loop());
        }
        let target = t.obj(object);
        let mut queues = queues(t, target);
        if target.header().fetch_update(Relaxed, Relaxed, |bits| (bits & LOCKED != 0).then_some(bits | PARKED)).is_ok()
        {
            t.blocker.set(target.address());
            queues.entering.push(t.state());
            drop(queues);
            t.set_status(Status::Blocked);
            t.await_signal(MONITOR, None);
            t.blocker.set(0);
            t.set_status(Status::Runnable);
        }
    }
}

#[inline(always)]
fn release(t: &Thread, object: Obj) {
    if object.header().fetch_sub(LOCKED, Release) & PARKED != 0 {
        wake_next(t, object);
    }
}

/// Follows the release of a lock whose header said `PARKED`.
#[cold]
pub fn wake_next(t: &Thread, object: Obj) {
    debug_assert_ne!(object.header().load(Relaxed) >> HASH_SHIFT, 0);
    let mut queues = queues(t, object);
    let next = take_first(&mut queues.entering, object);
    if !queues.entering.iter().any(|thread| thread.blocker.get() == object.address()) {
        object.header().fetch_and(!PARKED, Relaxed);
    }
    drop(queues);
    next.inspect(|next| next.signal(MONITOR));
}

/// Returns whether the thread held the lock.
#[inline(always)]
pub fn exit(t: &Thread, object: Obj) -> bool {
    let top = t.top_lock();
    if top & !REPEATED != object.address() {
        return exit_out_of_order(t, object);
    }
    t.lock_top.set(t.lock_top.get() - 8);
    if top & REPEATED == 0 {
        release(t, object);
    }
    true
}

#[cold]
fn exit_out_of_order(t: &Thread, object: Obj) -> bool {
    let stack = t.lock_stack();
    let Some(index) = stack.iter().rposition(|entry| entry.get() & !REPEATED == object.address()) else { return false };
    stack[index..].windows(2).for_each(|pair| pair[0].swap(&pair[1]));
    exit(t, object)
}

pub fn not_owner(t: &Thread) -> super::Throw {
    let message = (crate::model::known::jdk() > 8).then(|| "current thread is not owner".into());
    t.throw_caused("java/lang/IllegalMonitorStateException", message, None)
}

/// Releases the locks above `depth`, and returns whether the thread held exactly that many.
pub fn unwind(t: &Thread, depth: usize) -> bool {
    let balanced = t.lock_stack().len() == depth;
    while t.lock_stack().len() > depth {
        // SAFETY: an entry is an object's address.
        unsafe { Obj::from_address(t.top_lock() & !REPEATED) }.inspect(|&object| _ = exit(t, object));
    }
    balanced
}

pub fn synchronized<T>(t: &mut Thread, object: Handle, action: impl FnOnce(&mut Thread) -> Result<T>) -> Result<T> {
    enter(t, object)?;
    let result = action(t);
    exit(t, t.obj(object));
    result
}

/// JNI's `MonitorEnter`. Such a lock outlives frames, so it takes the ownership from any entry of the lock stack.
pub fn enter_from_jni(t: &mut Thread, object: Handle) {
    if !t.holds_lock(t.obj(object)) {
        acquire(t, object);
    }
    let address = t.obj(object).address();
    t.lock_stack().iter().filter(|entry| entry.get() == address).for_each(|entry| entry.set(address | REPEATED));
    t.jni_locks.borrow_mut().push(address);
}

pub fn exit_from_jni(t: &Thread, object: Obj) -> bool {
    let mut locks = t.jni_locks.borrow_mut();
    let Some(index) = locks.iter().rposition(|&address| address == object.address()) else { return false };
    locks.remove(index);
    if !locks.contains(&object.address()) {
        match t.lock_stack().iter().find(|entry| entry.get() & !REPEATED == object.address()) {
            Some(entry) => entry.set(object.address()),
            None => release(t, object),
        }
    }
    true
}

/// Releases what JNI code left locked when its thread ends.
pub fn exit_all_from_jni(t: &Thread) {
    // SAFETY: an entry is an object's address.
    while let Some(object) = { t.jni_locks.borrow().last().and_then(|&address| unsafe { Obj::from_address(address) }) }
    {
        exit_from_jni(t, object);
    }
}

pub fn wait(t: &mut Thread, object: Handle, timeout: Option<Duration>) -> Result<()> {
    if !t.holds_lock(t.obj(object)) {
        return Err(not_owner(t));
    }
    t.check_interrupt(None)?;
    let deadline = park::deadline(timeout);
    t.set_status(if timeout.is_some() { Status::TimedWaiting } else { Status::Waiting });
    t.blocker.set(t.obj(object).address());
    queues(t, t.obj(object)).waiting.push(t.state());
    release(t, t.obj(object));
    let notified = loop {
        let signals = t.await_signal(MONITOR | INTERRUPT, deadline);
        if signals & MONITOR != 0 {
            break true;
        }
        if signals == 0 || t.is_interrupted() {
            let mut queues = queues(t, t.obj(object));
            if let Some(index) = queues.waiting.iter().position(|&thread| thread == t.state()) {
                queues.waiting.remove(index);
                break false;
            }
            drop(queues);
            t.await_signal(MONITOR, None);
            break true;
        }
    };
    t.blocker.set(0);
    acquire(t, object);
    t.set_status(Status::Runnable);
    // A notification is never lost to an interrupt (JLS §17.2.4).
    if notified { Ok(()) } else { t.check_interrupt(None) }
}

/// Moves waiters to the queue for the lock, so that they wake only when they can have it.
pub fn notify(t: &Thread, object: Obj, all: bool) -> Result<()> {
    if !t.holds_lock(object) {
        return Err(not_owner(t));
    }
    // Waiting gives an object a hash.
    if object.header().load(Relaxed) >> HASH_SHIFT == 0 {
        return Ok(());
    }
    let mut queues = queues(t, object);
    while let Some(waiter) = take_first(&mut queues.waiting, object) {
        Status::Blocked.set(t.load(&waiter.carrier));
        object.header().fetch_or(PARKED, Relaxed);
        queues.entering.push(waiter);
        if !all {
            break;
        }
    }
    Ok(())
}
