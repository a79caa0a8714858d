//! Ending the process.

use super::frames::Frame;
use super::{ThreadState, installed, safepoint};
use crate::model::MethodFlags;
use crate::model::event::{self, Event};
use std::time::{Duration, Instant};

/// How long the end waits for threads that are inside the program's own C code.
const PATIENCE: Duration = Duration::from_millis(300);

/// Tells the listeners, which may stop the world, that the process ends.
pub fn announce_exit(status: i32) {
    if let Some(thread) = ThreadState::current().filter(|thread| thread.is_running()) {
        thread.become_native();
    }
    event::emit(|| Event::Exit { status });
}

/// Ends the process. Other threads stand still first, since `exit` runs the destructors of the libraries that they use.
pub fn halt(status: i32) -> ! {
    announce_exit(status);
    safepoint::stop_for_good(|threads| {
        let deadline = Instant::now() + PATIENCE;
        while threads.iter().any(|thread| may_use_libraries(thread)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_micros(50));
        }
    });
    if let Some(entry) = crate::cache::program() {
        if entry.has_news() {
            installed::COMPILER.get().inspect(|compiler| compiler.exiting());
            crate::model::places::save(entry);
            _ = entry.write();
        }
        entry.abandon();
    }
    std::process::exit(status)
}

/// Whether a thread that was told to stop is in the program's C code, or may yet enter it. Those that wait in the
/// JDK's natives, as for a socket, are many, and would only delay the end.
fn may_use_libraries(thread: &ThreadState) -> bool {
    if thread.is_running() {
        return thread.carrier.get() != 0;
    }
    let calls_c = |Frame { method, .. }| {
        // A foreign function is called from a lambda form.
        method.is_native() && !method.class.loader.is_bootstrap()
            || method.flags().has(MethodFlags::COMPILED_LAMBDA_FORM)
    };
    !thread.has_stopped_for_good() && thread.frames().next().is_some_and(calls_c)
}
