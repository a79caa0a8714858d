//! Signals that Java code handles. The process's first thread has nothing else to do, and dispatches them.

use crate::arch::futex;
use crate::lifecycle::{library, threads};
use crate::model::known;
use libc::c_int;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

/// What `Signal.handle0` takes and gives for the VM's own handler, beside `SIG_DFL` and `SIG_IGN`.
const JAVA_HANDLER: i64 = 2;
const NAMES: [&str; 31] = [
    "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM", "TERM",
    "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO",
    "PWR", "SYS",
];

static PENDING: AtomicU64 = AtomicU64::new(0);
static ARRIVALS: AtomicU32 = AtomicU32::new(0);

extern "C" fn note(signal: c_int) {
    PENDING.fetch_or(1 << signal, SeqCst);
    ARRIVALS.fetch_add(1, SeqCst);
    futex::wake_all(&ARRIVALS);
}

pub fn number(name: &str) -> i32 {
    NAMES.iter().position(|known| *known == name.trim_start_matches("SIG")).map_or(-1, |index| index as i32 + 1)
}

/// Returns the earlier handler, or -1 for a signal that Java code may not have.
pub fn register(signal: i32, handler: i64) -> i64 {
    let ends_process = matches!(signal, libc::SIGHUP | libc::SIGINT | libc::SIGTERM);
    let reserved = matches!(signal, libc::SIGFPE | libc::SIGILL | libc::SIGSEGV | libc::SIGQUIT);
    if reserved || !(1..64).contains(&signal) || ends_process && known::options().reduce_signals {
        return -1;
    }
    let ours = note as *const () as usize;
    // SAFETY: the actions are valid, and the handler only touches atomics.
    unsafe {
        let (mut action, mut earlier): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut earlier);
        action.sa_sigaction = if handler == JAVA_HANDLER { ours } else { handler as usize };
        action.sa_flags = libc::SA_RESTART;
        // A process started with `nohup` keeps ignoring what it was told to.
        let keep = ends_process && earlier.sa_sigaction == libc::SIG_IGN;
        if !keep && libc::sigaction(signal, &action, std::ptr::null_mut()) != 0 {
            return -1;
        }
        if earlier.sa_sigaction == ours { JAVA_HANDLER } else { earlier.sa_sigaction as i64 }
    }
}

/// Makes a write beyond `ulimit -f` fail, as on a full disk, instead of ending the process. Unlike ignoring the signal,
/// a handler is not passed on to child processes.
pub fn survive_file_size_limit() {
    extern "C" fn carry_on(_: c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGXFSZ, carry_on as *const () as usize) };
}

pub fn raise(signal: i32) {
    // SAFETY: no memory is involved.
    unsafe { libc::raise(signal) };
}

pub fn dispatch() -> ! {
    if !known::options().reduce_signals {
        // SAFETY: the handler only touches atomics.
        unsafe { libc::signal(libc::SIGQUIT, note as *const () as usize) };
    }
    let class = if known::jdk() == 8 { "sun/misc/Signal" } else { "jdk/internal/misc/Signal" };
    loop {
        let seen = ARRIVALS.load(SeqCst);
        let pending = PENDING.swap(0, SeqCst);
        if pending == 0 {
            futex::wait(&ARRIVALS, seen, None);
        } else if let Some(mut t) = threads::attach(Some("Signal Dispatcher"), None, true) {
            for signal in (1..64).filter(|signal| pending >> signal & 1 != 0) {
                if signal == libc::SIGQUIT {
                    let dump = super::thread_dump::text(&mut t);
                    // Nobody is there to tell if standard output is closed.
                    t.natively(|| std::io::Write::write_all(&mut std::io::stdout(), dump.as_bytes()).ok());
                    continue;
                }
                let dispatched = library::call_static(&mut t, class, "dispatch", "(I)V", &[signal.into()]);
                dispatched.map_or_else(|throw| t.discard(throw), drop);
            }
            threads::end(t);
        }
    }
}
