//! What agents have asked of all code. Each demand stays for the rest of the run.

use crate::code::Fidelity;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::SeqCst;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Regime: u8 {
        /// Any method may get new code, so compiled code records whose code it relies on.
        const REDEFINITION = 1;
        /// Methods are translated for a debugger, and compiled frames can be read. It comes before any is translated.
        const DEBUGGING = 2;
        /// Every exception passes through the interpreter.
        const EXCEPTIONS = 4;
    }
}

static CURRENT: AtomicU8 = AtomicU8::new(0);

impl Regime {
    #[inline]
    pub fn current() -> Regime {
        Regime::from_bits_retain(CURRENT.load(SeqCst))
    }

    #[inline]
    pub fn holds(self) -> bool {
        Regime::current().contains(self)
    }

    /// Code that has been compiled so far must be given up: see `installed::impose`.
    pub fn begin(self) {
        CURRENT.fetch_or(self.bits(), SeqCst);
    }

    pub fn fidelity(self) -> Fidelity {
        if self.contains(Regime::DEBUGGING) { Fidelity::Debuggable } else { Fidelity::Plain }
    }
}
