//! Monitors for an agent's own use. Any thread may use one, even while the world is stopped.

use crate::jni::Text;
use crate::thread::{Thread, ThreadState};
use crate::tooling::jvmti::abi::{Answer, Error, Out, require};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::environment::Phase;
use crate::tooling::jvmti::function::{ALWAYS, Function, plain};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

/// None is freed, so that one which has been destroyed can be refused.
#[derive(Default)]
struct RawMonitor {
    state: Mutex<State>,
    released: Condvar,
}

#[derive(Default)]
struct State {
    is_destroyed: bool,
    /// Its `pthread_t`.
    owner: Option<usize>,
    entries: usize,
    waiters: VecDeque<Arc<Waiter>>,
}

struct Waiter {
    is_notified: AtomicBool,
    sleeper: Sleeper,
}

enum Sleeper {
    /// It can be interrupted.
    Attached(&'static ThreadState),
    Other(std::thread::Thread),
}

type Id = Option<&'static RawMonitor>;

static DESTROYED: Mutex<VecDeque<&'static RawMonitor>> = Mutex::new(VecDeque::new());

pub static FUNCTIONS: &[Function] = &[
    plain!(CreateRawMonitor = 31, ALWAYS, Can::NOTHING, |_, name: Text, out: Out<Id>| {
        require(name.bytes().is_some() && out.is_wanted(), Error::NullPointer)?;
        let monitor = DESTROYED.lock().pop_front().unwrap_or_else(|| Box::leak(Box::default()));
        *monitor.state.lock() = State::default();
        out.set(Some(monitor))
    }),
    plain!(DestroyRawMonitor = 32, ALWAYS, Can::NOTHING, |_, id: Id| {
        let (monitor, mut state) = lock(id)?;
        require(state.owner.is_none_or(|owner| owner == this_thread()), Error::NotMonitorOwner)?;
        state.is_destroyed = true;
        DESTROYED.lock().push_back(monitor);
        Ok(())
    }),
    plain!(RawMonitorEnter = 33, ALWAYS, Can::NOTHING, |_, id: Id| {
        let (monitor, mut state) = lock(id)?;
        if state.owner == Some(this_thread()) {
            state.entries += 1;
        } else {
            monitor.acquire(state, 1);
        }
        Ok(())
    }),
    plain!(RawMonitorExit = 34, ALWAYS, Can::NOTHING, |_, id: Id| {
        let (monitor, mut state) = lock_owned(id)?;
        state.entries -= 1;
        if state.entries == 0 {
            monitor.release(&mut state);
        }
        Ok(())
    }),
    plain!(RawMonitorWait = 35, ALWAYS, Can::NOTHING, |_, id: Id, millis: i64| wait(id, millis)),
    plain!(RawMonitorNotify = 36, ALWAYS, Can::NOTHING, |_, id: Id| notify(id, 1)),
    plain!(RawMonitorNotifyAll = 37, ALWAYS, Can::NOTHING, |_, id: Id| notify(id, usize::MAX)),
];

fn this_thread() -> usize {
    // SAFETY: a query.
    unsafe { libc::pthread_self() as usize }
}

fn lock(id: Id) -> Answer<(&'static RawMonitor, MutexGuard<'static, State>)> {
    id.map(|monitor| (monitor, monitor.state.lock()))
        .filter(|(_, state)| !state.is_destroyed)
        .ok_or(Error::InvalidMonitor)
}

fn lock_owned(id: Id) -> Answer<(&'static RawMonitor, MutexGuard<'static, State>)> {
    let (monitor, state) = lock(id)?;
    require(state.owner == Some(this_thread()), Error::NotMonitorOwner).map(|()| (monitor, state))
}

/// The calling thread, if it is in C code that could enter the VM.
fn resting_thread() -> Option<&'static ThreadState> {
    ThreadState::current().filter(|state| state.is_at_rest() && Phase::current() != Phase::Dead)
}

/// Enters the VM, which a thread that is suspended does not.
fn take_interrupt(state: &'static ThreadState) -> bool {
    // SAFETY: it is the calling thread's.
    unsafe { Thread::running_for_c(state, |t| t.take_interrupt()) }
}

impl RawMonitor {
    /// A thread that is suspended does not take it, since whoever would resume the thread may need it first.
    fn acquire(&self, mut state: MutexGuard<State>, entries: usize) {
        loop {
            if let Some(thread) = ThreadState::current().filter(|state| state.is_at_rest() && state.is_held_by_agent())
            {
                self.released.notify_one();
                // SAFETY: it is the calling thread's.
                MutexGuard::unlocked(&mut state, || unsafe { Thread::running_for_c(thread, |_| ()) });
            } else if state.owner.is_some() {
                self.released.wait(&mut state);
            } else {
                state.owner = Some(this_thread());
                state.entries = entries;
                return;
            }
        }
    }

    fn release(&self, state: &mut State) {
        state.owner = None;
        self.released.notify_one();
    }
}

fn wait(id: Id, millis: i64) -> Answer {
    let (monitor, mut state) = lock_owned(id)?;
    let timeout = u64::try_from(millis).ok().filter(|&millis| millis > 0).map(Duration::from_millis);
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let sleeper = resting_thread().map_or_else(|| Sleeper::Other(std::thread::current()), Sleeper::Attached);
    let waiter = Arc::new(Waiter { is_notified: false.into(), sleeper });
    let entries = state.entries;
    state.waiters.push_back(Arc::clone(&waiter));
    monitor.release(&mut state);
    let is_interrupted = MutexGuard::unlocked(&mut state, || waiter.sleep(deadline));
    state.waiters.retain(|other| !Arc::ptr_eq(other, &waiter));
    monitor.acquire(state, entries);
    require(!is_interrupted, Error::Interrupt)
}

impl Waiter {
    /// Tells whether it was interrupted.
    fn sleep(&self, deadline: Option<Instant>) -> bool {
        while !self.is_notified.load(SeqCst) && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            match (&self.sleeper, deadline) {
                (&Sleeper::Attached(state), _) if take_interrupt(state) => return true,
                (Sleeper::Attached(state), _) => state.await_nudge(deadline),
                (Sleeper::Other(_), Some(deadline)) => {
                    std::thread::park_timeout(deadline.saturating_duration_since(Instant::now()))
                }
                (Sleeper::Other(_), None) => std::thread::park(),
            }
        }
        false
    }
}

fn notify(id: Id, most: usize) -> Answer {
    let (_, mut state) = lock_owned(id)?;
    let count = most.min(state.waiters.len());
    for waiter in state.waiters.drain(..count) {
        waiter.is_notified.store(true, SeqCst);
        match &waiter.sleeper {
            Sleeper::Attached(state) => state.nudge(),
            Sleeper::Other(thread) => thread.unpark(),
        }
    }
    Ok(())
}
