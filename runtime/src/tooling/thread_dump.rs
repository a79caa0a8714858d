//! The dump that `java` prints on SIGQUIT.

use super::snapshots::{self, Detail, Locks, Snapshot, Synchronizers};
use crate::classes::describe;
use crate::model::Obj;
use crate::services::backtrace;
use crate::thread::{Status, Thread, java_thread};

/// What a thread's first line has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heading {
    Plain,
    /// Also the bytes that it has allocated.
    Extended,
}

pub fn text(t: &mut Thread, synchronizers: Synchronizers, heading: Heading) -> String {
    let threads = snapshots::of_all(t, Detail { depth: usize::MAX, monitors: true, synchronizers });
    let mut lines = vec![format!("Full thread dump rjit 64-Bit Server VM ({}):", env!("CARGO_PKG_VERSION"))];
    for thread in &threads {
        add_thread(t, thread, heading, &mut lines);
        if synchronizers == Synchronizers::Shown {
            add_synchronizers(t, thread, &mut lines);
        }
    }
    let cycles = snapshots::deadlocks(t, &threads, Locks::MonitorsAndSynchronizers);
    for cycle in &cycles {
        lines.push("\nFound one Java-level deadlock:\n=============================".into());
        for thread in cycle.iter().map(|&index| &threads[index]) {
            let name = describe::thread_name(t.obj(thread.thread));
            let wanted = t.get(thread.blocker).map(lock).unwrap_or_default();
            let owner = t.get(thread.owner).map(describe::thread_name).unwrap_or_default();
            lines.push(format!("\"{name}\":\n  waiting to lock {wanted},\n  which is held by \"{owner}\""));
        }
    }
    if !cycles.is_empty() {
        lines.push(format!("\nFound {} deadlock{}.", cycles.len(), if cycles.len() == 1 { "" } else { "s" }));
    }
    lines.join("\n") + "\n"
}

fn add_thread(t: &Thread, thread: &Snapshot, heading: Heading, lines: &mut Vec<String>) {
    let (state, verb) = words_for(thread.status);
    let name = describe::thread_name(t.obj(thread.thread));
    let daemon = if java_thread::DAEMON.get(t.obj(thread.thread)) { " daemon" } else { "" };
    let extra = if heading == Heading::Extended { format!(" allocated={}B", thread.allocated) } else { String::new() };
    lines.push(format!("\n\"{name}\" #{}{daemon}{extra}\n   java.lang.Thread.State: {state}", thread.id));
    for (depth, frame) in thread.frames.iter().enumerate() {
        lines.push(format!("\tat {}({})", frame.method, backtrace::place(frame)));
        if let Some(blocker) = t.get(thread.blocker).filter(|_| depth == 0) {
            lines.push(format!("\t- {verb} {}", lock(blocker)));
        }
        for &(monitor, _) in thread.monitors.iter().filter(|(_, at)| *at == depth) {
            lines.push(format!("\t- locked {}", lock(t.obj(monitor))));
        }
    }
}

fn add_synchronizers(t: &Thread, thread: &Snapshot, lines: &mut Vec<String>) {
    let owned: Vec<String> = thread.synchronizers.iter().map(|&it| lock(t.obj(it))).collect();
    let list = if owned.is_empty() { "None".into() } else { owned.join("\n\t- ") };
    lines.push(format!("\n   Locked ownable synchronizers:\n\t- {list}"));
}

fn lock(object: Obj) -> String {
    format!("<{:#018x}> (a {})", object.hash_for_vm(), object.class())
}

/// A status's name, and what a thread in it does with its blocker.
fn words_for(status: Status) -> (&'static str, &'static str) {
    match status {
        Status::Sleeping => ("TIMED_WAITING (sleeping)", ""),
        Status::Waiting => ("WAITING (on object monitor)", "waiting on"),
        Status::TimedWaiting => ("TIMED_WAITING (on object monitor)", "waiting on"),
        Status::Parked => ("WAITING (parking)", "parking to wait for "),
        Status::TimedParked => ("TIMED_WAITING (parking)", "parking to wait for "),
        Status::Blocked => ("BLOCKED (on object monitor)", "waiting to lock"),
        Status::New | Status::Runnable | Status::Terminated => ("RUNNABLE", ""),
    }
}
