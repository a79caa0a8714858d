//! The signals that the VM's own work raises. What is not the VM's goes to the handler that it displaced.

use super::crash;
use crate::arch::signal::{self, Action, FAULTS};
use crate::arch::{fault, own_file};
use crate::installed::traps;
use crate::jdk::signals;
use crate::model::compiled;
use crate::thread::ThreadState;
use libc::c_int;
use std::ffi::{CStr, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

/// A write to a closed pipe, or beyond `ulimit -f`, must fail with an error. Ignoring these would do that too, but
/// child processes would inherit it.
const FAILED_WRITES: [c_int; 2] = [libc::SIGPIPE, libc::SIGXFSZ];

type SavedAction = unsafe extern "C" fn(c_int) -> *const libc::sigaction;

struct Chain {
    displaced: Vec<(c_int, Action)>,
    /// With the JDK's `libjsig` preloaded, handlers that are installed later end up there too.
    in_libjsig: Option<SavedAction>,
    /// Rust's own handler for stack overflows, which would end the process without a report.
    of_rust: Option<usize>,
}

static CHAIN: OnceLock<Chain> = OnceLock::new();
/// One bit for each signal whose displaced handler was to run once, and has.
static SPENT: AtomicU32 = AtomicU32::new(0);

pub fn install() {
    let signals = || FAULTS.into_iter().chain(FAILED_WRITES);
    let displaced: Vec<_> = signals().map(|signal| (signal, Action::of(signal))).collect();
    let of_rust = displaced.iter().map(|(_, action)| action.address()).find(|&address| own_file::contains(address));
    // SAFETY: that is the type of both of libjsig's functions.
    let [begin, end] = [c"JVM_begin_signal_setting", c"JVM_end_signal_setting"]
        .map(|name| unsafe { preloaded::<extern "C" fn()>(name) });
    // SAFETY: that is the function's type.
    let in_libjsig = unsafe { preloaded::<SavedAction>(c"JVM_get_signal_action") };
    CHAIN.get_or_init(|| Chain { displaced, in_libjsig, of_rust });
    if let Some(begin) = begin {
        begin();
    }
    for signal in signals() {
        // SAFETY: the handler takes a lock only where the thread cannot hold it, or the process is lost anyway.
        unsafe { Action::with_context(handle).install(signal) };
    }
    if let Some(end) = end {
        end();
    }
    signal::unblock(&FAULTS);
}

/// # Safety
/// `F` is the function's type.
unsafe fn preloaded<F>(name: &CStr) -> Option<F> {
    // SAFETY: by the contract.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        (!address.is_null()).then(|| std::mem::transmute_copy(&address))
    }
}

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes these to a handler with `SA_SIGINFO`.
    let (details, registers) = unsafe { (&*info, &mut *context.cast::<libc::ucontext_t>()) };
    if signal == libc::SIGBUS && details.si_code == libc::BUS_ADRERR {
        let has_survived = survive_lost_page(registers);
        if has_survived {
            return;
        }
    }
    let at = fault::interrupted_at(registers);
    // SAFETY: reading the field of a fault means no harm for another signal.
    let address = unsafe { details.si_addr() };
    // A signal that was sent has no positive code.
    if signal == libc::SIGSEGV && details.si_code > 0 {
        let has_recovered = traps::recover(address.addr(), registers);
        if has_recovered {
            return;
        }
    }
    if let Some(action) = next_handler(signal) {
        // SAFETY: it is a handler, and gets what the kernel passed.
        return unsafe { action.run(signal, info, context) };
    }
    if FAILED_WRITES.contains(&signal) {
        return;
    }
    crash::report(&format!("SIG{} at pc={at:#x}, on address {address:p}", signals::name(signal)), Some(at));
}

/// Returns whether the program, through `Unsafe`, has touched a page that its file no longer has.
fn survive_lost_page(registers: &mut libc::ucontext_t) -> bool {
    let Some(thread) = ThreadState::current().filter(|thread| thread.is_running()) else { return false };
    // SAFETY: the handler runs on the thread that met the fault.
    let is_abandoned = unsafe { thread.recovery() }.abandon(registers);
    if is_abandoned {
        return true;
    }
    if compiled::code_at(fault::interrupted_at(registers)).is_none() {
        return false;
    }
    // SAFETY: compiled code can be read.
    let skipped = unsafe { fault::skip_access(registers) };
    if skipped {
        thread.note_access_fault();
    }
    skipped
}

fn next_handler(signal: c_int) -> Option<Action> {
    let chain = CHAIN.get()?;
    let action = match chain.in_libjsig {
        // SAFETY: libjsig gives null, or its record of the signal.
        Some(saved_action) => unsafe { Action::read(saved_action(signal)) }?,
        None => chain.displaced.iter().find(|(number, _)| *number == signal)?.1,
    };
    if !action.is_handler() || Some(action.address()) == chain.of_rust {
        return None;
    }
    if !action.is_one_shot() {
        return Some(action);
    }
    let spent_before = SPENT.fetch_or(1 << signal, Ordering::Relaxed);
    (spent_before & 1 << signal == 0).then_some(action)
}
