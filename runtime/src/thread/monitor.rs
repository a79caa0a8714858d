//! Monitors (JLS §17.1 and §17.2).
//!
//! An object's header only says that it is locked; the owner knows from its own lock stack. Threads that wait are in
//! `queues`, so there is nothing to inflate or deflate.

use super::frozen::{Resumed, Suspension};
use super::handle::Handle;
use super::java_thread::Status;
use super::lock_stack::REPEATED;
use super::notices::{Notice, Topic};
use super::park::{self, INTERRUPT, MONITOR};
use super::queues::{self, VirtualState, Waiter, take_first};
use super::state::Thread;
use super::throw::{Result, Throw};
use crate::library::{self, errors, jdk};
use crate::model::Obj;
use crate::model::layout::{HASH_SHIFT, LOCKED, PARKED};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

/// How often a thread tries for a lock before it queues. It spins twice as long after each attempt.
const ATTEMPTS: u32 = 7;

/// Which of an object's waiters are notified.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notify {
    One,
    All,
}

#[inline(always)]
pub fn is_locked(object: Obj) -> bool {
    object.header().load(Relaxed) & LOCKED != 0
}

#[inline(always)]
fn try_acquire(object: Obj) -> bool {
    !is_locked(object) && object.header().fetch_or(LOCKED, Acquire) & LOCKED == 0
}

/// Locks the object if that needs no waiting.
#[inline(always)]
pub fn try_enter(t: &Thread, object: Obj) -> bool {
    if t.is_lock_stack_full() {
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

/// Takes the locks that a compiled frame has elided, of objects that no other thread can have. Each comes with the index
/// of its holder in `frames`, and both lists start with the oldest. A continuation that is freezing takes them along.
pub fn enter_elided<'t>(t: &'t Thread, frames: &[Resumed], locks: impl Iterator<Item = (Obj<'t>, u8)>) {
    let entry = |object: Obj| object.address() | if try_acquire(object) { 0 } else { REPEATED };
    let entries: Vec<(usize, usize)> = locks.map(|(object, holder)| (entry(object), holder.into())).collect();
    let Some(outermost) = entries.iter().map(|&(_, holder)| holder).min() else { return };
    // Tools tell a lock's frame from its place on the stack.
    let mut newer = 0;
    for (index, frame) in frames.iter().enumerate().skip(outermost).rev() {
        let own: Vec<usize> = entries.iter().filter(|&&(_, holder)| holder == index).map(|&(entry, _)| entry).collect();
        newer += frame.body.saved_frame(frame.pc).locks.saturating_sub(own.len());
        if t.is_freezing() {
            t.frozen.borrow_mut().insert_locks(newer, &own);
        } else {
            t.insert_locks(newer, &own);
        }
        newer += own.len();
    }
}

pub fn enter(t: &mut Thread, object: Handle) -> Result<()> {
    if t.is_lock_stack_full() {
        return Err(t.throw_bare(&errors::STACK_OVERFLOW));
    }
    if try_acquire(t.obj(object)) {
        t.push_lock(t.obj(object).address());
    } else if t.stack().holds_lock(t.obj(object)) {
        t.push_lock(t.obj(object).address() | REPEATED);
    } else {
        t.post(Notice::MonitorContendedEnter(object));
        acquire(t, object);
        t.push_lock(t.obj(object).address());
        t.post(Notice::MonitorContendedEntered(object));
    }
    Ok(())
}

/// `monitorenter`, at which a virtual thread may give up its carrier.
pub fn enter_or_unmount(t: &mut Thread, object: Handle) -> Result<()> {
    let target = t.obj(object);
    if t.is_lock_stack_full() || t.stack().holds_lock(target) || !t.can_unmount() {
        return enter(t, object);
    }
    if try_enter(t, target) {
        return Ok(());
    }
    t.post(Notice::MonitorContendedEnter(object));
    let target = t.obj(object);
    if !acquire_or_unmount(t, target) {
        return Err(t.freeze(Suspension::MonitorEnter, Some(target)));
    }
    t.push_lock(target.address());
    t.post(Notice::MonitorContendedEntered(object));
    Ok(())
}

/// Takes the lock, or else queues the waiter and gives false.
fn acquire_or_queue(object: Obj, waiter: impl FnOnce() -> Waiter) -> bool {
    loop {
        for spins in 0..ATTEMPTS {
            if try_acquire(object) {
                return true;
            }
            (0..4 << spins).for_each(|_| std::hint::spin_loop());
        }
        let mut queues = queues::of(object);
        if object.header().fetch_update(Relaxed, Relaxed, |bits| (bits & LOCKED != 0).then_some(bits | PARKED)).is_ok()
        {
            queues.entering.push_back(waiter());
            return false;
        }
    }
}

fn platform_waiter(t: &Thread, object: Obj) -> Waiter {
    t.blocker.set(Some(object));
    Waiter::Platform(t.state())
}

fn virtual_waiter(t: &Thread, object: Obj, state: VirtualState) -> Waiter {
    state.set(t.current());
    Waiter::unmounting(t.current(), object)
}

fn acquire_or_unmount(t: &Thread, object: Obj) -> bool {
    acquire_or_queue(object, || virtual_waiter(t, object, VirtualState::Blocking))
}

/// Waits for the lock.
fn acquire(t: &mut Thread, object: Handle) {
    loop {
        if t.is_held_by_agent() {
            stay_suspended(t, object);
        }
        if acquire_or_queue(t.obj(object), || platform_waiter(t, t.obj(object))) {
            return;
        }
        t.set_status(Status::Blocked);
        t.await_signal(MONITOR, None);
        t.blocker.set(None);
        t.set_status(Status::Runnable);
    }
}

/// Meanwhile it shows as waiting for the lock, as it did before it was woken.
#[cold]
fn stay_suspended(t: &mut Thread, object: Handle) {
    pass_turn(t, t.obj(object));
    let is_runnable = t.carrier().map(Status::of) == Some(Status::Runnable);
    t.blocker.set(Some(t.obj(object)));
    if is_runnable {
        t.set_status(Status::Blocked);
    }
    t.heed_agent();
    t.blocker.set(None);
    if is_runnable {
        t.set_status(Status::Runnable);
    }
}

/// A thread that may have been woken to take the lock, and will not for a while, wakes the next.
fn pass_turn(t: &Thread, object: Obj) {
    if object.header().load(Relaxed) & PARKED != 0 {
        wake_next(t, object);
    }
}

/// For a virtual thread that has unmounted at this monitor. Without the lock, it stays unmounted.
pub fn try_reacquire(t: &Thread, object: Obj) -> bool {
    queues::of(object).withdraw(t, t.current());
    acquire_or_unmount(t, object)
}

/// As `try_reacquire`, for one that could not unmount after all.
pub fn reacquire(t: &mut Thread, object: Handle) {
    queues::of(t.obj(object)).withdraw(t, t.current());
    VirtualState::Running.set(t.current());
    acquire(t, object);
}

/// Tells agents that a virtual thread which unmounted at a monitor has its lock.
pub fn report_reacquired(t: &mut Thread) {
    let (suspension, object) = t.suspension();
    let Some(monitor) = t.nullable(object) else { return };
    if suspension == Suspension::Wait {
        let has_timed_out = !t.current().get(&library::virtual_thread::NOTIFIED) && !t.is_interrupted();
        t.post(Notice::MonitorWaited { monitor, has_timed_out });
    } else {
        t.post(Notice::MonitorContendedEntered(monitor));
    }
}

/// How `wait` ends for a virtual thread that has its lock again.
pub fn end_wait(t: &Thread) -> Result<()> {
    if !t.current().get(&library::virtual_thread::NOTIFIED) { t.check_interrupt(None) } else { Ok(()) }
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
    let mut queues = queues::of(object);
    let next = take_first(&mut queues.entering, |waiter| waiter.wants(object));
    if !queues.entering.iter().any(|waiter| waiter.wants(object)) {
        object.header().fetch_and(!PARKED, Relaxed);
    }
    if let Some(next) = next {
        next.wake(t, queues);
    }
}

/// Returns whether the thread held the lock.
#[inline(always)]
pub fn exit(t: &Thread, object: Obj) -> bool {
    let top = t.top_lock();
    if top & !REPEATED != object.address() {
        return exit_out_of_order(t, object);
    }
    t.pop_locks(1);
    if top & REPEATED == 0 {
        release(t, object);
    }
    true
}

#[cold]
fn exit_out_of_order(t: &Thread, object: Obj) -> bool {
    let stack = t.stack().lock_entries();
    let Some(index) = stack.iter().rposition(|entry| entry.get() & !REPEATED == object.address()) else { return false };
    stack[index..].windows(2).for_each(|pair| pair[0].swap(&pair[1]));
    exit(t, object)
}

pub fn not_owner(t: &Thread) -> Throw {
    let message = (jdk().explains_monitor_state).then(|| "current thread is not owner".into());
    t.throw_caused(&errors::ILLEGAL_MONITOR_STATE, message, None)
}

/// Releases the locks above `depth`, and returns whether the thread held exactly that many.
pub fn unwind(t: &Thread, depth: usize) -> bool {
    let balanced = t.stack().lock_count() == depth;
    while t.stack().lock_count() > depth
        && let Some(object) = t.stack().locked_objects().next()
    {
        exit(t, object);
    }
    balanced
}

pub fn synchronized<'s, T>(
    t: &mut Thread<'s>,
    object: Handle,
    action: impl FnOnce(&mut Thread<'s>) -> Result<T>,
) -> Result<T> {
    enter(t, object)?;
    let result = action(t);
    exit(t, t.obj(object));
    result
}

/// JNI's `MonitorEnter`. Such a lock outlives frames, so it takes the ownership from any entry of the lock stack.
pub fn enter_from_jni(t: &mut Thread, object: Handle) {
    if !t.stack().holds_lock(t.obj(object)) {
        acquire(t, object);
    }
    let address = t.obj(object).address();
    for entry in t.stack().lock_entries().iter().filter(|entry| entry.get() == address) {
        entry.set(address | REPEATED);
    }
    t.jni_locks.borrow_mut().push(address);
}

pub fn exit_from_jni(t: &Thread, object: Obj) -> bool {
    let mut locks = t.jni_locks.borrow_mut();
    let Some(index) = locks.iter().rposition(|&address| address == object.address()) else { return false };
    locks.remove(index);
    if !locks.contains(&object.address()) {
        match t.stack().lock_entries().iter().find(|entry| entry.get() & !REPEATED == object.address()) {
            Some(entry) => entry.set(object.address()),
            None => release(t, object),
        }
    }
    true
}

/// Releases what JNI code left locked when its thread ends.
pub fn exit_all_from_jni(t: &Thread) {
    let addresses = t.jni_locks.borrow().clone();
    // SAFETY: an entry is an object's address, and no safepoint passes.
    for object in addresses.into_iter().rev().filter_map(|address| unsafe { Obj::from_address(address) }) {
        exit_from_jni(t, object);
    }
}

pub fn wait(t: &mut Thread, object: Handle, timeout: Option<Duration>) -> Result<()> {
    if !t.stack().holds_lock(t.obj(object)) {
        return Err(not_owner(t));
    }
    t.post(Notice::MonitorWait(object, timeout));
    if t.is_interrupted() {
        t.post(Notice::MonitorWaited { monitor: object, has_timed_out: false });
    }
    t.check_interrupt(None)?;
    if t.can_unmount() {
        return Err(wait_unmounted(t, t.obj(object), timeout));
    }
    let deadline = park::deadline(timeout);
    t.set_status(if timeout.is_some() { Status::TimedWaiting } else { Status::Waiting });
    queues::of(t.obj(object)).waiting.push_back(platform_waiter(t, t.obj(object)));
    release(t, t.obj(object));
    let notified = loop {
        let signals = t.await_signal(MONITOR | INTERRUPT, deadline);
        if signals & MONITOR != 0 {
            break true;
        }
        if signals == 0 || t.is_interrupted() {
            let is_this = |waiter: &Waiter| matches!(waiter, Waiter::Platform(thread) if *thread == t.state());
            if take_first(&mut queues::of(t.obj(object)).waiting, is_this).is_some() {
                break false;
            }
            t.await_signal(MONITOR, None);
            break true;
        }
    };
    if Topic::MonitorWaited.is_wanted() {
        pass_turn(t, t.obj(object));
        t.post(Notice::MonitorWaited { monitor: object, has_timed_out: !notified && !t.is_interrupted() });
    }
    t.blocker.set(None);
    acquire(t, object);
    t.set_status(Status::Runnable);
    // A notification is never lost to an interrupt (JLS §17.2.4).
    if notified { Ok(()) } else { t.check_interrupt(None) }
}

fn wait_unmounted(t: &Thread, object: Obj, timeout: Option<Duration>) -> Throw {
    t.current().set(&library::virtual_thread::NOTIFIED, false);
    t.current().set(&library::virtual_thread::TIMEOUT, timeout.unwrap_or_default().as_millis() as i64);
    let state = if timeout.is_some() { VirtualState::TimedWaiting } else { VirtualState::Waiting };
    queues::of(object).waiting.push_back(virtual_waiter(t, object, state));
    release(t, object);
    t.freeze(Suspension::Wait, Some(object))
}

/// Moves waiters to the queue for the lock, so that they wake only when they can have it.
pub fn notify(t: &Thread, object: Obj, whom: Notify) -> Result<()> {
    if !t.stack().holds_lock(object) {
        return Err(not_owner(t));
    }
    // Waiting gives an object a hash.
    if object.header().load(Relaxed) >> HASH_SHIFT == 0 {
        return Ok(());
    }
    let mut queues = queues::of(object);
    while let Some(waiter) = take_first(&mut queues.waiting, |waiter| waiter.wants(object)) {
        waiter.notified(t);
        object.header().fetch_or(PARKED, Relaxed);
        queues.entering.push_back(waiter);
        if whom == Notify::One {
            break;
        }
    }
    Ok(())
}
