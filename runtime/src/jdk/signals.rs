//! Signals that Java code handles. The process's first thread has nothing else to do, and dispatches them.
//! In between, it keeps the counters up to date.

use super::attach::{self, presence};
use super::diagnostics::actions;
use super::upkeep;
use crate::arch::futex;
use crate::arch::signal::{self, Action};
use crate::classes::describe;
use crate::library::{self, errors};
use crate::options::options;
use crate::services::exit;
use crate::services::java_threads::{self, Role};
use crate::thread::notices::Notice;
use crate::thread::{Result, Thread};
use crate::upcalls;
use libc::c_int;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

/// What `Signal.handle0` takes and gives for the VM's own handler, beside `SIG_DFL` and `SIG_IGN`.
const JAVA_HANDLER: i64 = 2;
/// What `Signal` is told of a signal that it cannot have, or does not exist.
const REFUSED: i32 = -1;
const NAMES: [&str; 31] = [
    "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM", "TERM",
    "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO",
    "PWR", "SYS",
];
/// The signals on which the shutdown hooks run.
const SHUTDOWN: [c_int; 3] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];

/// By signal: how many have arrived and not been dispatched.
static PENDING: [AtomicU32; NAMES.len() + 1] = [const { AtomicU32::new(0) }; _];
static ARRIVALS: AtomicU32 = AtomicU32::new(0);

extern "C" fn note(signal: c_int) {
    PENDING[signal as usize].fetch_add(1, SeqCst);
    ARRIVALS.fetch_add(1, SeqCst);
    futex::wake_all(&ARRIVALS);
}

pub fn number(name: &str) -> i32 {
    NAMES.iter().position(|known| *known == name.trim_start_matches("SIG")).map_or(REFUSED, |index| index as i32 + 1)
}

/// Without its `SIG`.
pub fn name(signal: c_int) -> &'static str {
    NAMES[signal as usize - 1]
}

/// Under `-Xrs`, and for a process that was started with `nohup` or the like.
fn is_left_alone(signal: c_int) -> bool {
    SHUTDOWN.contains(&signal) && (options().reduce_signals || Action::of(signal).address() == libc::SIG_IGN)
}

/// Lets the shutdown signals through, which the parent may have had blocked. It comes before any thread is started.
pub fn unblock_shutdown() {
    signal::unblock(&SHUTDOWN.into_iter().filter(|&signal| !is_left_alone(signal)).collect::<Vec<_>>());
}

/// Returns the earlier handler, or `REFUSED` for a signal that Java code may not have.
pub fn register(signal: i32, handler: i64) -> i64 {
    let is_reserved = matches!(signal, libc::SIGFPE | libc::SIGILL | libc::SIGSEGV | libc::SIGQUIT);
    if is_reserved || !(1..PENDING.len() as i32).contains(&signal) {
        return REFUSED.into();
    }
    if is_left_alone(signal) {
        return if options().reduce_signals { REFUSED.into() } else { libc::SIG_IGN as i64 };
    }
    let ours = note as *const () as usize;
    let earlier = Action::of(signal).address();
    let action = Action::plain(if handler == JAVA_HANDLER { ours } else { handler as usize });
    // SAFETY: ours only touches atomics, and any other was installed before.
    let is_installed = unsafe { action.install(signal) };
    if !is_installed {
        return REFUSED.into();
    }
    if earlier == ours { JAVA_HANDLER } else { earlier as i64 }
}

pub fn raise(signal: i32) {
    if !is_left_alone(signal) {
        // SAFETY: no memory is involved.
        unsafe { libc::raise(signal) };
    }
}

pub fn dispatch() -> ! {
    if !options().reduce_signals {
        // SAFETY: the handler only touches atomics.
        unsafe { Action::plain(note as *const () as usize).install(libc::SIGQUIT) };
        signal::unblock(&[libc::SIGQUIT]);
    }
    attach::prepare();
    loop {
        let seen = ARRIVALS.load(SeqCst);
        for (signal, pending) in (0..).zip(&PENDING) {
            let count = pending.swap(0, SeqCst);
            if count > 0 {
                deliver(signal, count);
            }
        }
        let period = presence::reading_period().filter(|_| !exit::is_destroyed());
        futex::wait(&ARRIVALS, seen, period.into_iter().chain(upkeep::start_when_due()).min());
        if period.is_some() {
            presence::refresh();
        }
    }
}

fn deliver(signal: c_int, count: u32) {
    if exit::is_destroyed() || signal == libc::SIGQUIT && attach::start_if_asked() {
        return;
    }
    let Some(mut attached) = java_threads::attach(Some("Signal Dispatcher"), None, Role::Daemon) else {
        return warn_of_loss(signal, &describe::dotted(errors::OUT_OF_MEMORY.name().as_bytes()));
    };
    for _ in 0..count {
        attached.scope(|t| {
            if let Err(throw) = act_on(t, signal) {
                let exception = t.catch(throw);
                warn_of_loss(signal, &t.class_of(exception).to_string());
            }
        });
    }
    java_threads::end(attached);
}

fn act_on(t: &mut Thread, signal: c_int) -> Result<()> {
    if signal == libc::SIGQUIT {
        let dump = actions::data_dump(t);
        t.natively(|| options().console.print(&dump));
        t.post(Notice::DataDumpRequest);
        return Ok(());
    }
    upcalls::call_static(t, &library::signal::DISPATCH, &[signal.into()]).map(drop)
}

fn warn_of_loss(signal: c_int, exception: &str) {
    eprintln!(
        "rjit: warning: {exception} kept SIG{} from its handler; the process may have to be killed",
        name(signal)
    );
}
