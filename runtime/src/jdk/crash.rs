//! The report on a fault in rjit or in native code. The process is lost by then, so it takes risks that a handler
//! otherwise must not, and prints the safest parts first.

use crate::lifecycle::backtrace;
use crate::model::{compiled, known};
use crate::thread::ThreadState;
use std::backtrace::Backtrace;

/// How long the report may take, should it need a lock that the thread holds.
const PATIENCE_SECONDS: u32 = 10;

pub fn install() {
    std::panic::set_hook(Box::new(|panic| report(&format!("rjit {panic}"), None)));
}

pub fn report(cause: &str, at: Option<usize>) -> ! {
    // SAFETY: no memory is involved.
    unsafe { libc::alarm(PATIENCE_SECONDS) };
    eprintln!("rjit: fatal error: {cause}");
    eprintln!(
        "Unless the program's own native code or its use of Unsafe is at fault, please report this to the rjit project,\n\
         with the command line, this text, and whether it also happens with -Xint. This is rjit {} on JDK {}.",
        env!("CARGO_PKG_VERSION"),
        known::options().jdk_version,
    );
    eprintln!("\nJava stack:");
    if let Some(code) = at.and_then(compiled::code_at) {
        eprintln!("\tat {} (compiled; its compiled callers are not shown)", code.body.method);
    }
    for frame in ThreadState::current().iter().flat_map(|thread| thread.frames()).take(backtrace::MAX_DEPTH) {
        eprintln!("\tat {}({})", frame.method, backtrace::place(&frame));
    }
    eprintln!("\nNative stack:\n{}", Backtrace::force_capture());
    crate::thread::announce_exit(128 + libc::SIGABRT);
    std::process::abort()
}
