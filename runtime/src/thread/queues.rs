//! The threads that wait for a monitor or on one, in a table by identity hash. Its locks are only taken by running
//! threads, and never held across a safepoint.

use super::handle::Handle;
use super::java_thread::Status;
use super::park::MONITOR;
use super::state::{Thread, ThreadState};
use crate::arch::futex;
use crate::library;
use crate::model::{Global, Obj, Root, Strength};
use parking_lot::{Mutex, MutexGuard};
use std::collections::VecDeque;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, fence};

/// The states of a `VirtualThread` that the VM sets or reads.
#[derive(Clone, Copy)]
pub enum VirtualState {
    Running = 2,
    Blocking = 12,
    Blocked = 13,
    Waiting = 15,
    Wait = 16,
    TimedWaiting = 17,
    TimedWait = 18,
}

impl VirtualState {
    pub fn set(self, thread: Obj) {
        thread.atomic(&library::virtual_thread::STATE).store(self as i32, SeqCst);
    }
}

pub enum Waiter {
    /// Its `blocker` is the monitor.
    Platform(&'static ThreadState),
    /// Its field `queued` is set for as long as this exists.
    Virtual { thread: Global, monitor: Global },
}

impl Waiter {
    pub fn unmounting(thread: Obj, monitor: Obj) -> Waiter {
        thread.set(&library::virtual_thread::QUEUED, true);
        let [thread, monitor] = [thread, monitor].map(|object| Global::new(Strength::Strong, object));
        Waiter::Virtual { thread, monitor }
    }

    pub fn wants(&self, object: Obj) -> bool {
        match self {
            Waiter::Platform(thread) => thread.is_blocked_on(object),
            Waiter::Virtual { monitor, .. } => monitor.word().load(SeqCst) == object.address(),
        }
    }

    fn virtual_thread<'t>(&self, t: &'t Thread) -> Option<Obj<'t>> {
        if let Waiter::Virtual { thread, .. } = self { t.global(*thread) } else { None }
    }

    /// It moves from waiting on the monitor to waiting for it.
    pub fn notified(&self, t: &Thread) {
        if let Waiter::Platform(thread) = self {
            thread.contention.note(Status::Blocked.delay());
            Status::Blocked.set(t.carrier_of(thread));
        } else if let Some(thread) = self.virtual_thread(t) {
            thread.set(&library::virtual_thread::NOTIFIED, true);
            fence(SeqCst);
            // In any other state, the thread looks at the flag itself.
            let waits = |state| state == VirtualState::Wait as i32 || state == VirtualState::TimedWait as i32;
            let block = |state| waits(state).then_some(VirtualState::Blocked as i32);
            thread.atomic(&library::virtual_thread::STATE).fetch_update(SeqCst, SeqCst, block).ok();
        }
    }

    /// For one that has been taken off its queue, whose lock is still held. Gives the virtual thread.
    fn leave<'t>(self, t: &'t Thread) -> Option<Obj<'t>> {
        let object = self.virtual_thread(t)?;
        object.set(&library::virtual_thread::QUEUED, false);
        if let Waiter::Virtual { thread, monitor } = self {
            thread.free();
            monitor.free();
        }
        Some(object)
    }

    pub fn wake(self, t: &Thread, queues: MutexGuard<Queues>) {
        if let Waiter::Platform(thread) = self {
            drop(queues);
            thread.signal(MONITOR);
        } else if let Some(thread) = self.leave(t) {
            drop(queues);
            unblock(t, thread);
        }
    }
}

pub struct Queues {
    pub entering: VecDeque<Waiter>,
    pub waiting: VecDeque<Waiter>,
}

static TABLE: [Mutex<Queues>; 256] =
    [const { Mutex::new(Queues { entering: VecDeque::new(), waiting: VecDeque::new() }) }; _];

pub fn of(monitor: Obj) -> MutexGuard<'static, Queues> {
    TABLE[monitor.hash_for_vm() as usize % TABLE.len()].lock()
}

pub fn take_first(queue: &mut VecDeque<Waiter>, wanted: impl Fn(&Waiter) -> bool) -> Option<Waiter> {
    queue.remove(queue.iter().position(wanted)?)
}

impl Queues {
    /// For a virtual thread that runs again, which a timeout or an interrupt may have brought about.
    pub fn withdraw(&mut self, t: &Thread, thread: Obj) {
        if thread.get(&library::virtual_thread::QUEUED) {
            let mut queues = [&mut self.waiting, &mut self.entering].into_iter();
            let waiter = queues.find_map(|queue| take_first(queue, |waiter| waiter.virtual_thread(t) == Some(thread)));
            if let Some(waiter) = waiter {
                waiter.leave(t);
            }
        }
    }
}

/// The virtual threads that the library is to schedule, chained through `next`.
static UNBLOCKED: LazyLock<Mutex<Root>> = LazyLock::new(|| Mutex::new(Root::new(Strength::Strong, None)));
static UNBLOCKINGS: AtomicU32 = AtomicU32::new(0);

fn unblock(t: &Thread, thread: Obj) {
    let head = UNBLOCKED.lock();
    fence(SeqCst);
    if !thread.get(&library::virtual_thread::ON_WAITING_LIST) {
        thread.set(&library::virtual_thread::ON_WAITING_LIST, true);
        thread.set_ref(&library::virtual_thread::NEXT, t.root(*head));
        head.set(Some(thread));
        drop(head);
        UNBLOCKINGS.fetch_add(1, SeqCst);
        futex::wake_all(&UNBLOCKINGS);
    }
}

/// Waits until the list has a thread.
pub fn take_unblocked<'s>(t: &mut Thread<'s>) -> Handle<'s> {
    loop {
        let seen = UNBLOCKINGS.load(SeqCst);
        let head = UNBLOCKED.lock();
        if let Some(first) = t.nullable(t.root(*head)) {
            head.set(None);
            return first;
        }
        drop(head);
        t.at_rest(|| futex::wait(&UNBLOCKINGS, seen, None));
    }
}
