//! Ending the process.

use crate::arch::{hooks, temporary};
use crate::model::event::{self, Event};
use crate::model::{MethodFlags, keys, places};
use crate::thread::frames::Frame;
use crate::thread::notices::Notice;
use crate::thread::{self, Stack, Thread, ThreadState};
use crate::{cache, installed};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How long the end waits for threads that are inside the program's own C code.
const PATIENCE: Duration = Duration::from_millis(300);

static IS_DESTROYED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static RUNS_DESTRUCTORS: Cell<bool> = const { Cell::new(false) };
}

pub fn is_destroyed() -> bool {
    IS_DESTROYED.load(Ordering::Relaxed)
}

/// Whether C code on this thread must be told that there is no VM. If it called Java from a destructor, or on a thread
/// that one joins, it could wait for a lock whose holder has stopped for good.
pub fn is_vm_gone() -> bool {
    is_destroyed() || RUNS_DESTRUCTORS.get()
}

/// Tells the listeners, which may stop the world, that the process ends.
pub fn announce_exit(status: i32) {
    if let Some(thread) = ThreadState::current().filter(|thread| thread.is_running()) {
        // SAFETY: it is the calling thread, and the process ends before any of its tokens is used again.
        unsafe { thread.become_native() };
    }
    event::emit(|| Event::Exit { status });
}

/// Ends the process in mid-run. C code on other threads, which expects a VM, stops at its next call into it.
pub fn halt(status: i32) -> ! {
    wind_up(status);
    hooks::before_exit(status);
    std::process::exit(status)
}

/// Ends the process once the program is over.
pub fn destroy_vm(status: i32) -> ! {
    leave_process(status);
    std::process::exit(status)
}

/// Ends the VM, as `DestroyJavaVM` does. No thread finds it afterwards.
pub fn leave_process(status: i32) {
    wind_up(status);
    disown();
}

/// Also for a VM that has failed to start, and so has nothing to wind up.
pub fn disown() {
    IS_DESTROYED.store(true, Ordering::Relaxed);
}

/// Other threads stand still first, since `exit` runs the destructors of the libraries that they use.
fn wind_up(status: i32) {
    if let Some(state) = ThreadState::current() {
        // SAFETY: it is the calling thread, and the process ends before any of its tokens is used again.
        unsafe { Thread::running_for_c(state, |t| t.post(Notice::VmDeath)) };
    }
    announce_exit(status);
    temporary::remove_all();
    thread::stop_for_good(|threads| {
        let deadline = Instant::now() + PATIENCE;
        while threads.iter().any(|thread| may_use_libraries(thread)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_micros(50));
        }
    });
    if let Some(entry) = cache::program() {
        if entry.has_news() {
            if let Some(compiler) = installed::COMPILER.get() {
                keys::for_each(|class| compiler.save_profiles(entry, class));
            }
            places::save(entry);
            _ = entry.write();
        }
        entry.abandon();
    }
    RUNS_DESTRUCTORS.set(true);
}

/// Whether a thread that was told to stop is in the program's C code, or may yet enter it. Those that wait in the
/// JDK's natives, as for a socket, are many, and would only delay the end.
fn may_use_libraries(thread: &'static ThreadState) -> bool {
    if thread.is_running() {
        return thread.is_java_thread();
    }
    let calls_c = |Frame { method, .. }| {
        // A foreign function is called from a lambda form.
        method.is_native() && !method.class.loader.is_bootstrap()
            || method.flags().contains(MethodFlags::COMPILED_LAMBDA_FORM)
    };
    // SAFETY: the thread is native, and stays so for good. No collection runs.
    let stack = unsafe { Stack::of(thread) };
    !thread.has_stopped_for_good() && stack.frames().next().is_some_and(calls_c)
}
