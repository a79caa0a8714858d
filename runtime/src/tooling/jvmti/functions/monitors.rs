//! Who holds a monitor, and who waits for it.

use crate::jni::JObject;
use crate::model::Obj;
use crate::thread::located::Place;
use crate::thread::{Handle, Stack, Status, Thread};
use crate::tooling::jvmti::abi::{self, Answer, Out};
use crate::tooling::jvmti::capabilities::Can;
use crate::tooling::jvmti::function::{Call, Function, LIVE, function};
use crate::tooling::jvmti::locks::{awaited, locks};
use crate::tooling::jvmti::targets::Target;
use crate::tooling::jvmti::{ids, opening};

#[derive(Clone, Copy)]
#[repr(C)]
struct Owned {
    monitor: JObject,
    /// Of the frame that has taken it, or -1 for C code.
    depth: i32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Usage {
    owner: JObject,
    entry_count: i32,
    waiter_count: i32,
    waiters: *mut JObject,
    notify_waiter_count: i32,
    notify_waiters: *mut JObject,
}

pub static FUNCTIONS: &[Function] = &[
    function!(
        GetOwnedMonitorInfo = 10,
        LIVE,
        Can::GET_OWNED_MONITOR_INFO,
        |t, call, thread: JObject, count: Out<i32>, out: Out<*mut JObject>| {
            let owned = owned(t, Target::new(t, thread)?)?;
            call.give_all(t, &count, &out, owned.into_iter().map(|(monitor, _)| t.obj(monitor)))
        }
    ),
    function!(GetOwnedMonitorStackDepthInfo = 153, LIVE, Can::GET_OWNED_MONITOR_STACK_DEPTH_INFO, |t,
                                                                                                   call,
                                                                                                   thread: JObject,
                                                                                                   count: Out<i32>,
                                                                                                   out: Out<
        *mut Owned,
    >| {
        let owned = owned(t, Target::new(t, thread)?)?;
        let describe = |(monitor, depth)| Owned { monitor: call.export(t, Some(t.obj(monitor))), depth };
        out.set_all(&count, &owned.into_iter().map(describe).collect::<Vec<_>>())
    }),
    function!(
        GetCurrentContendedMonitor = 11,
        LIVE,
        Can::GET_CURRENT_CONTENDED_MONITOR,
        |t, call, thread: JObject, out: Out<JObject>| {
            let monitor = Target::new(t, thread)?.inspect(t, |t, view| Ok(t.nullable(awaited(t, &view))))?;
            call.give(t, &out, monitor)
        }
    ),
    function!(GetObjectMonitorUsage = 59, LIVE, Can::GET_MONITOR_INFO, |t, call, object: JObject, out: Out<Usage>| {
        let monitor = ids::object(t, object)?;
        out.set(t.stop_the_world(|world| usage(world.current, call, world.stacks, world.current.obj(monitor)))?)
    }),
];

/// Each once, with the depth of the innermost frame that has it.
fn owned(t: &mut Thread<'static>, target: Target<'static>) -> Answer<Vec<(Handle<'static>, i32)>> {
    opening::open(t, target, |view| {
        let has_elided = |place: Place| {
            let Place::Compiled { frame, .. } = place else { return false };
            frame.code.scopes_at(frame.code.safepoint(frame.return_address)).any(|scope| scope.elided_locks > 0)
        };
        view.frames.iter().copied().filter(|located| has_elided(located.place)).collect()
    })?;
    target.inspect(t, |t, view| {
        let mut owned: Vec<(Obj, i32)> = Vec::new();
        for (monitor, depth) in locks(t, &view) {
            if Some(monitor) != awaited(t, &view) && owned.iter().all(|&(other, _)| other != monitor) {
                owned.push((monitor, depth));
            }
        }
        Ok(owned.into_iter().map(|(monitor, depth)| (t.local(monitor), depth)).collect())
    })
}

/// Of virtual threads, it knows only those that are mounted.
fn usage(t: &Thread<'static>, call: &Call, stacks: &[Stack], monitor: Obj) -> Answer<Usage> {
    let export = |stack: &Stack| call.export(t, t.mounted_on(stack));
    let owner = stacks.iter().find(|stack| !stack.is_blocked_on(monitor) && stack.holds_lock(monitor));
    let entries = owner.into_iter().flat_map(|stack| stack.locked_objects().chain(stack.locked_by_c()));
    let is_entering = |stack: &&Stack| t.carrier_of(stack).is_some_and(|thread| Status::of(thread) == Status::Blocked);
    let blocked = || stacks.iter().filter(|stack| stack.is_blocked_on(monitor));
    let waiters: Vec<JObject> = blocked().filter(is_entering).map(export).collect();
    let notify_waiters: Vec<JObject> = blocked().filter(|stack| !is_entering(stack)).map(export).collect();
    Ok(Usage {
        owner: owner.and_then(export),
        entry_count: entries.filter(|&object| object == monitor).count() as i32,
        waiter_count: waiters.len() as i32,
        waiters: abi::allocate_copy(&waiters)?,
        notify_waiter_count: notify_waiters.len() as i32,
        notify_waiters: abi::allocate_copy(&notify_waiters)?,
    })
}
