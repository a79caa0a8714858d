//! The signals that the processor raises.

use super::crash;
use crate::arch;
use std::ffi::c_void;

const FAULTS: [(i32, &str); 4] =
    [(libc::SIGSEGV, "SIGSEGV"), (libc::SIGBUS, "SIGBUS"), (libc::SIGILL, "SIGILL"), (libc::SIGFPE, "SIGFPE")];

pub fn install() {
    for (signal, _) in FAULTS {
        // SAFETY: the action is valid.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = fault as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

extern "C" fn fault(signal: i32, info: &libc::siginfo_t, context: *const c_void) {
    let name = FAULTS.iter().find(|(number, _)| *number == signal).map_or("a signal", |(_, name)| name);
    // SAFETY: the kernel passes these to a handler with `SA_SIGINFO`.
    let (address, at) = unsafe { (info.si_addr(), arch::interrupted_at(&*context.cast())) };
    crash::report(&format!("{name} at pc={at:#x}, on address {address:p}"), Some(at));
}
