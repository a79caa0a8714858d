//! The report on a fatal error, and what the operator has asked to follow it. The process is lost by then, so the
//! report takes risks that a signal handler otherwise must not, and writes the safest parts first.

use super::commands;
use crate::arch::signal::{self, FAULTS};
use crate::arch::{hooks, temporary};
use crate::model::compiled;
use crate::options::{Console, CrashReport, options};
use crate::services::{backtrace, exit};
use crate::thread::{Stack, ThreadState};
use std::backtrace::Backtrace;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32};

/// How long the report may take, should it need a lock that the thread holds.
const PATIENCE_SECONDS: u32 = 10;
/// A shell adds this to the number of the signal that ended a process.
const KILLED_BY_SIGNAL: i32 = 128;
const MOST_FRAMES: usize = 1024;
/// The name that operators' scripts look for.
const DEFAULT_FILE: &str = "hs_err_pid%p.log";

/// The system's id of the thread that writes the report.
static REPORTER: AtomicI32 = AtomicI32::new(0);

pub fn is_crashing() -> bool {
    REPORTER.load(SeqCst) != 0
}

pub fn install() {
    std::panic::set_hook(Box::new(|panic| report(&format!("rjit {panic}"), None)));
}

/// `at` is the address of the instruction that failed.
pub fn report(cause: &str, at: Option<usize>) -> ! {
    // SAFETY: a query.
    let this_thread = unsafe { libc::gettid() };
    match REPORTER.compare_exchange(0, this_thread, SeqCst, SeqCst) {
        Ok(_) => {}
        // The report itself has failed.
        Err(reporter) if reporter == this_thread => finish(),
        Err(_) => loop {
            std::thread::park();
        },
    }
    // A handler runs with its signal blocked, and another fault would then end the process before the commands.
    signal::unblock(&FAULTS);
    give_up_later();
    if let Some(mut output) = Output::open(&options().on_crash.report) {
        describe(&mut output, cause, at);
    }
    exit::announce_exit(if options().on_crash.without_core_dump { 1 } else { KILLED_BY_SIGNAL + libc::SIGABRT });
    finish()
}

fn give_up_later() {
    extern "C" fn give_up(_: libc::c_int) {
        finish()
    }
    // SAFETY: the handler ends the process.
    unsafe {
        libc::signal(libc::SIGALRM, give_up as *const () as usize);
        libc::alarm(PATIENCE_SECONDS);
    }
}

/// Runs the commands, which may take their time, and ends the process.
fn finish() -> ! {
    static COMMANDS_STARTED: AtomicBool = AtomicBool::new(false);
    let actions = &options().on_crash;
    // SAFETY: no memory is involved.
    unsafe { libc::alarm(0) };
    let have_started = COMMANDS_STARTED.swap(true, SeqCst);
    if !actions.commands.is_empty() && actions.report != CrashReport::Suppressed && !have_started {
        commands::run("OnError", &actions.commands);
    }
    temporary::remove_all();
    hooks::before_abort();
    if actions.without_core_dump {
        // SAFETY: no memory is involved.
        unsafe { libc::_exit(1) }
    }
    std::process::abort()
}

fn describe(output: &mut Output, cause: &str, at: Option<usize>) {
    let options = options();
    output.line(&format!("rjit: fatal error: {cause}"));
    output.line(&format!(
        "Unless the program's own native code, its use of Unsafe or its lack of memory is at fault, please report this to\n\
         the rjit project, with this text, and whether it also happens with -Xint. This is rjit {} on JDK {}.",
        env!("CARGO_PKG_VERSION"),
        options.jdk_version,
    ));
    if let Some((_, path)) = &output.file {
        output.console.print(&format!("This report is saved as {}\n", path.display()));
    }
    output.line("\nJava stack:");
    if let Some(code) = at.and_then(compiled::code_at) {
        output.line(&format!("\tat {} (compiled; its compiled callers are not shown)", code.body.method));
    }
    // SAFETY: it is this thread's own stack. The report takes the risk that a collection is changing it.
    let stack = ThreadState::current().map(|thread| unsafe { Stack::of(thread) });
    for frame in stack.into_iter().flat_map(Stack::frames).take(MOST_FRAMES) {
        output.line(&format!("\tat {}({})", frame.method, backtrace::place(&frame)));
    }
    output.line(&format!("\nNative stack:\n{}", Backtrace::force_capture()));
    // The command line may hold secrets, which are not for whoever reads the program's output.
    if let Some((file, _)) = &mut output.file {
        let words: Vec<_> = std::env::args_os().collect();
        _ = writeln!(file, "Process: {}\nCommand line: {}", std::process::id(), words.join(OsStr::new(" ")).display());
    }
}

struct Output {
    console: Console,
    file: Option<(File, PathBuf)>,
}

impl Output {
    fn open(report: &CrashReport) -> Option<Output> {
        let file = match report {
            CrashReport::Suppressed => return None,
            CrashReport::Only(console) => return Some(Output { console: *console, file: None }),
            CrashReport::DefaultFile => create_default_file(),
            CrashReport::File(pattern) => {
                let path = PathBuf::from(commands::with_process_id(pattern));
                File::create(&path).ok().map(|file| (file, path)).or_else(create_default_file)
            }
        };
        Some(Output { console: Console::Stderr, file })
    }

    fn line(&mut self, text: &str) {
        let line = format!("{text}\n");
        if let Some((file, _)) = &mut self.file {
            _ = file.write_all(line.as_bytes());
        }
        self.console.print(&line);
    }
}

/// A file of that name is another process's, or a link that someone has laid in `/tmp`, and is left alone.
fn create_default_file() -> Option<(File, PathBuf)> {
    let name = commands::with_process_id(DEFAULT_FILE.as_ref());
    let paths = [std::path::absolute(&name).unwrap_or_default(), Path::new("/tmp").join(&name)];
    for path in paths {
        if let Ok(file) = File::create_new(&path) {
            return Some((file, path));
        }
    }
    None
}
