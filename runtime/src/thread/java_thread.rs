//! The fields of a `java.lang.Thread` that the VM keeps up to date.

use super::contention::Delay;
use super::state::ThreadState;
use crate::library::{KnownField, thread, thread_field_holder};
use crate::model::{Obj, Plain};

/// A field that JDK 21 moved from the thread into a holder. A virtual thread has none, and nor has one whose constructor
/// has yet to run.
pub struct MovedField<T: 'static> {
    in_thread: &'static KnownField<T>,
    in_holder: &'static KnownField<T>,
}

pub static STATUS: MovedField<i32> =
    MovedField { in_thread: &thread::THREAD_STATUS, in_holder: &thread_field_holder::THREAD_STATUS };
pub static PRIORITY: MovedField<i32> =
    MovedField { in_thread: &thread::PRIORITY, in_holder: &thread_field_holder::PRIORITY };
pub static DAEMON: MovedField<bool> =
    MovedField { in_thread: &thread::DAEMON, in_holder: &thread_field_holder::DAEMON };
pub static STACK_SIZE: MovedField<i64> =
    MovedField { in_thread: &thread::STACK_SIZE, in_holder: &thread_field_holder::STACK_SIZE };

impl<T: Plain + Default> MovedField<T> {
    fn locate<'t>(&self, thread: Obj<'t>) -> Option<(Obj<'t>, &'static KnownField<T>)> {
        if self.in_thread.entry().is_bound() {
            return Some((thread, self.in_thread));
        }
        Some((thread.get_ref(&thread::HOLDER)?, self.in_holder))
    }

    /// Zero or false if there is no holder.
    pub fn get(&self, thread: Obj) -> T {
        self.locate(thread).map_or(T::default(), |(holder, field)| holder.get(field))
    }

    pub fn set(&self, thread: Obj, value: T) {
        if let Some((holder, field)) = self.locate(thread) {
            holder.set(field, value);
        }
    }
}

/// None for a virtual thread.
pub fn group(thread: Obj<'_>) -> Option<Obj<'_>> {
    if thread::GROUP.exists() {
        return thread.get_ref(&thread::GROUP);
    }
    thread.get_ref(&thread::HOLDER)?.get_ref(&thread_field_holder::GROUP)
}

/// The values of `Thread.threadStatus`, which are JVMTI's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Status {
    New = 0,
    Terminated = 2,
    Runnable = 5,
    Sleeping = 225,
    Waiting = 401,
    TimedWaiting = 417,
    Parked = 657,
    TimedParked = 673,
    Blocked = 1025,
}

impl Status {
    pub fn of(thread: Obj) -> Status {
        use Status::*;
        let code = STATUS.get(thread);
        let all = [Terminated, Runnable, Sleeping, Waiting, TimedWaiting, Parked, TimedParked, Blocked];
        all.into_iter().find(|&status| status as i32 == code).unwrap_or(New)
    }

    pub fn set(self, thread: Option<Obj>) {
        if let Some(thread) = thread {
            STATUS.set(thread, self as i32);
        }
    }

    pub fn delay(self) -> Option<Delay> {
        match self {
            Status::New | Status::Runnable | Status::Terminated => None,
            Status::Blocked => Some(Delay::Blocked),
            _ => Some(Delay::Waiting),
        }
    }

    pub fn is_parked(self) -> bool {
        matches!(self, Status::Parked | Status::TimedParked)
    }
}

impl ThreadState {
    /// The thread behind a `java.lang.Thread`, while that is alive.
    pub fn of(thread: Obj) -> Option<&'static ThreadState> {
        // SAFETY: the field holds null or a state, and states are never freed.
        unsafe { (thread.get_trusted(&thread::EETOP) as *const ThreadState).as_ref() }
    }
}

/// Makes the object alive, or with none not alive.
pub fn set_state(thread: Obj, state: Option<&'static ThreadState>) {
    // SAFETY: states are never freed.
    unsafe { thread.set_trusted(&thread::EETOP, state.map_or(0, |state| std::ptr::from_ref(state) as u64)) };
}
