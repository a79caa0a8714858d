//! What every thread is doing at one moment, with its locks, and the deadlocks among them.

use crate::heap::strings;
use crate::lifecycle::threads::THREAD;
use crate::lifecycle::{backtrace, library};
use crate::model::Obj;
use crate::thread::frames::Frame;
use crate::thread::monitor::REPEATED;
use crate::thread::{Handle, Status, Thread, ThreadState};
use crate::{field, thread_field};
use std::fmt::Write;
use std::sync::atomic::Ordering::Relaxed;

pub const SYNCHRONIZER: &str = "java/util/concurrent/locks/AbstractOwnableSynchronizer";

pub struct Snapshot {
    pub thread: Handle,
    pub id: i64,
    pub status: i32,
    pub frames: Vec<Frame>,
    /// The monitors held, each with the index of the frame that took it.
    pub monitors: Vec<(Handle, usize)>,
    /// The monitor or `parkBlocker` that it waits for, and the thread that holds that.
    pub blocker: Option<Handle>,
    pub owner: Option<Handle>,
    pub times_blocked: u64,
    pub times_waited: u64,
}

pub fn id_of(thread: Obj) -> i64 {
    thread.get(field!(THREAD, "tid"))
}

pub fn take(t: &mut Thread) -> Vec<Snapshot> {
    t.stop_the_world(|world| {
        world.threads.iter().filter_map(|thread| snapshot(world.current, thread, world.threads)).collect()
    })
}

fn snapshot(t: &Thread, state: &ThreadState, all: &[&ThreadState]) -> Option<Snapshot> {
    let object = t.load(&state.carrier).filter(|&object| ThreadState::of(object).is_some())?;
    let status = thread_field!(object, "threadStatus").map_or(0, |(holder, offset)| holder.get(offset));
    let (mut frames, mut monitors, mut locks) = (Vec::new(), Vec::new(), state.lock_stack().iter().rev());
    for (frame, held) in state.frames_with_locks() {
        // SAFETY: an entry is an object's address.
        let objects =
            locks.by_ref().take(held).filter_map(|entry| unsafe { Obj::from_address(entry.get() & !REPEATED) });
        monitors.extend(
            objects
                .filter(|object| object.address() != state.blocker.get())
                .map(|object| (t.local(object), frames.len())),
        );
        if !backtrace::is_hidden(&frame) {
            // The handle keeps the class loaded.
            t.mirror(frame.method.class);
            frames.push(frame);
        }
    }
    let (blocker, owner) = match t.load(&state.blocker) {
        Some(monitor) => {
            let holder = all.iter().find(|other| other.blocker.get() != monitor.address() && other.holds_lock(monitor));
            (Some(t.local(monitor)), holder.and_then(|holder| t.nullable(t.load(&holder.carrier))))
        }
        None => {
            let is_parked = status == Status::Parked as i32 || status == Status::TimedParked as i32;
            let blocker = t.nullable(object.get_ref(field!(THREAD, "parkBlocker")).filter(|_| is_parked));
            let lock = blocker.filter(|&blocker| library::is_instance(t, blocker, SYNCHRONIZER));
            (blocker, lock.and_then(|lock| t.field(lock, field!(SYNCHRONIZER, "exclusiveOwnerThread"))))
        }
    };
    let (times_blocked, times_waited) = (state.times_blocked.load(Relaxed), state.times_waited.load(Relaxed));
    Some(Snapshot {
        thread: t.local(object),
        id: id_of(object),
        status,
        frames,
        monitors,
        blocker,
        owner,
        times_blocked,
        times_waited,
    })
}

/// The cycles of threads that each wait for a lock that the next holds, as indexes into `threads`.
pub fn deadlocks(t: &Thread, threads: &[Snapshot], monitors_only: bool) -> Vec<Vec<usize>> {
    let next = |&index: &usize| {
        let Snapshot { status, owner, .. } = threads[index];
        let stuck = status == Status::Blocked as i32
            || !monitors_only && (status == Status::Parked as i32 || status == Status::TimedParked as i32);
        threads.iter().position(|other| stuck && Some(t.obj(other.thread)) == t.get(owner))
    };
    let cycle = |start: usize| {
        let chain: Vec<usize> = std::iter::successors(next(&start), next).take(threads.len()).collect();
        let rest = &chain[..chain.iter().position(|&index| index == start)?];
        rest.iter().all(|&index| index > start).then(|| [&[start], rest].concat())
    };
    (0..threads.len()).filter_map(cycle).collect()
}

/// The dump that `java` prints on SIGQUIT.
pub fn text(t: &mut Thread) -> String {
    let threads = take(t);
    let name = |thread: Handle| t.obj(thread).get_ref(field!(THREAD, "name")).map(strings::to_rust).unwrap_or_default();
    let lock = |object: Handle| format!("<{:#018x}> (a {})", t.obj(object).hash_for_vm(), t.class_of(object));
    let mut text = format!("Full thread dump rjit 64-Bit Server VM ({}):\n", env!("CARGO_PKG_VERSION"));
    // Writing to a string cannot fail.
    let mut line = |line: String| writeln!(text, "{line}").unwrap_or_default();
    for thread in &threads {
        let (state, verb) = describe(thread.status);
        let daemon =
            thread_field!(t.obj(thread.thread), "daemon").is_some_and(|(holder, offset)| holder.get::<u8>(offset) != 0);
        line(format!(
            "\n\"{}\" #{}{}\n   java.lang.Thread.State: {state}",
            name(thread.thread),
            thread.id,
            if daemon { " daemon" } else { "" }
        ));
        for (depth, frame) in thread.frames.iter().enumerate() {
            line(format!("\tat {}({})", frame.method, backtrace::place(frame)));
            thread.blocker.filter(|_| depth == 0).inspect(|&blocker| line(format!("\t- {verb} {}", lock(blocker))));
            thread
                .monitors
                .iter()
                .filter(|(_, at)| *at == depth)
                .for_each(|&(monitor, _)| line(format!("\t- locked {}", lock(monitor))));
        }
    }
    let cycles = deadlocks(t, &threads, false);
    for cycle in &cycles {
        line("\nFound one Java-level deadlock:\n=============================".into());
        for thread in cycle.iter().map(|&index| &threads[index]) {
            let (wanted, holder) =
                (thread.blocker.map(lock).unwrap_or_default(), thread.owner.map(name).unwrap_or_default());
            line(format!("\"{}\":\n  waiting to lock {wanted},\n  which is held by \"{holder}\"", name(thread.thread)));
        }
    }
    if !cycles.is_empty() {
        line(format!("\nFound {} deadlock{}.", cycles.len(), if cycles.len() == 1 { "" } else { "s" }));
    }
    text
}

/// A status's name, and what a thread in it does with its blocker.
fn describe(status: i32) -> (&'static str, &'static str) {
    let known = [
        (Status::Sleeping, "TIMED_WAITING (sleeping)", ""),
        (Status::Waiting, "WAITING (on object monitor)", "waiting on"),
        (Status::TimedWaiting, "TIMED_WAITING (on object monitor)", "waiting on"),
        (Status::Parked, "WAITING (parking)", "parking to wait for "),
        (Status::TimedParked, "TIMED_WAITING (parking)", "parking to wait for "),
        (Status::Blocked, "BLOCKED (on object monitor)", "waiting to lock"),
    ];
    known
        .into_iter()
        .find(|(known, ..)| *known as i32 == status)
        .map_or(("RUNNABLE", ""), |(_, name, verb)| (name, verb))
}
