//! The process's signal actions and masks.

use libc::c_int;
use std::ffi::c_void;

pub type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// What happens when a signal arrives.
#[derive(Clone, Copy)]
pub struct Action(libc::sigaction);

impl Action {
    /// `address` is `SIG_DFL`, `SIG_IGN` or a function that takes the signal's number.
    pub fn plain(address: usize) -> Action {
        // SAFETY: all zeroes is the default action, with an empty mask.
        Action(libc::sigaction { sa_sigaction: address, sa_flags: libc::SA_RESTART, ..unsafe { std::mem::zeroed() } })
    }

    /// The handler runs on the thread's signal stack, if it has one.
    pub fn with_context(handler: Handler) -> Action {
        let Action(plain) = Action::plain(handler as usize);
        Action(libc::sigaction { sa_flags: plain.sa_flags | libc::SA_SIGINFO | libc::SA_ONSTACK, ..plain })
    }

    pub fn of(signal: c_int) -> Action {
        let mut action = Action::plain(libc::SIG_DFL);
        // SAFETY: a query.
        unsafe { libc::sigaction(signal, std::ptr::null(), &mut action.0) };
        action
    }

    /// # Safety
    /// `action` is null or valid.
    pub unsafe fn read(action: *const libc::sigaction) -> Option<Action> {
        // SAFETY: by the contract.
        unsafe { action.as_ref() }.copied().map(Action)
    }

    pub fn address(self) -> usize {
        self.0.sa_sigaction
    }

    pub fn is_handler(self) -> bool {
        !matches!(self.address(), libc::SIG_DFL | libc::SIG_IGN)
    }

    /// Whether the action runs once, and the default one then applies.
    pub fn is_one_shot(self) -> bool {
        self.0.sa_flags & libc::SA_RESETHAND != 0
    }

    /// Returns false if the signal cannot be caught.
    ///
    /// # Safety
    /// The handler may run at any point of any thread.
    pub unsafe fn install(self, signal: c_int) -> bool {
        // SAFETY: by the contract.
        unsafe { libc::sigaction(signal, &self.0, std::ptr::null_mut()) == 0 }
    }

    /// Runs the handler from within another, under the mask that the kernel would have given it. That ends with the
    /// outer handler.
    ///
    /// # Safety
    /// The action is a handler, and the arguments are those that the kernel has passed.
    pub unsafe fn run(self, signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        if self.0.sa_flags & libc::SA_NODEFER != 0 {
            unblock(&[signal]);
        }
        // SAFETY: by the contract; the flags tell the handler's type.
        unsafe {
            libc::pthread_sigmask(libc::SIG_BLOCK, &self.0.sa_mask, std::ptr::null_mut());
            if self.0.sa_flags & libc::SA_SIGINFO != 0 {
                std::mem::transmute::<usize, Handler>(self.address())(signal, info, context);
            } else {
                std::mem::transmute::<usize, extern "C" fn(c_int)>(self.address())(signal);
            }
        }
    }
}

/// The signals that the processor raises. A thread that has one blocked dies of it, whatever the action.
pub const FAULTS: [c_int; 4] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE];

/// For the calling thread, and those that it starts.
pub fn unblock(signals: &[c_int]) {
    // SAFETY: the set is initialised before use.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, std::ptr::null_mut());
    }
}
