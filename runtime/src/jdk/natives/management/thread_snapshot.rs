//! What the library's dump of threads to a file asks about each.

use crate::jdk::natives::binding::{Native, native};
use crate::jdk::natives::traces;
use crate::library::{self, thread_lock, thread_snapshot};
use crate::thread::{Handle, Result, Status, Thread};
use crate::tooling::jvmti::Portrait;
use crate::upcalls;

/// As the library numbers them.
enum Blocker {
    Park,
    WaitingToLock,
    WaitingOn,
}

pub static NATIVES: &[Native] = &[native!(thread_snapshot::CREATE, |t, thread: Handle| {
    Portrait::of(t, thread).map(|portrait| new(t, thread, &portrait)).transpose()?
})];

fn new<'s>(t: &mut Thread<'s>, thread: Handle, portrait: &Portrait) -> Result<Handle<'s>> {
    let trace = traces::new_elements(t, &portrait.frames)?;
    upcalls::call_static(t, &library::stack_trace_element::CHOOSE_FORMATS, &[trace.into()])?;
    let locks = upcalls::make_array(t, &thread_lock::CLASS, &portrait.monitors, |t, &(monitor, depth)| {
        let lock = upcalls::allocate(t, &thread_lock::CLASS)?;
        t.obj(lock).set(&thread_lock::DEPTH, depth as i32);
        t.set_field(lock, &thread_lock::OBJECT, monitor);
        Ok(Some(lock))
    })?;
    let (kind, blocker) = match portrait.awaited {
        None => (Blocker::Park, portrait.park_blocker),
        monitor if portrait.state & Status::Blocked as i32 == Status::Blocked as i32 => {
            (Blocker::WaitingToLock, monitor)
        }
        monitor => (Blocker::WaitingOn, monitor),
    };
    let snapshot = upcalls::allocate(t, &thread_snapshot::CLASS)?;
    t.set_field(snapshot, &thread_snapshot::NAME, t.field(thread, &library::thread::NAME));
    t.set_field(snapshot, &thread_snapshot::CARRIER_THREAD, portrait.carrier);
    t.set_field(snapshot, &thread_snapshot::STACK_TRACE, trace);
    t.set_field(snapshot, &thread_snapshot::LOCKS, locks);
    t.set_field(snapshot, &thread_snapshot::BLOCKER_OBJECT, blocker);
    t.obj(snapshot).set(&thread_snapshot::BLOCKER_TYPE_ORDINAL, kind as i32);
    t.obj(snapshot).set(&thread_snapshot::THREAD_STATUS, portrait.state);
    Ok(snapshot)
}
