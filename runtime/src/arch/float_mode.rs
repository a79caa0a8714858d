//! The floating-point mode: rounding, flushing of subnormal numbers, and traps.
//!
//! Java needs IEEE 754's defaults, and C code may set others, for a moment or for good. So each side keeps its own:
//! every way from C into the VM sets Java's, and the way back restores C's. Where C has changed nothing, that costs one
//! read of a register.

use std::cell::Cell;

/// `MXCSR` or `FPCR`, without the flags that record what has happened. Java has no use for x87, whose mode stays C's.
#[derive(Clone, Copy, PartialEq)]
struct Mode(u32);

#[cfg(target_arch = "x86_64")]
impl Mode {
    const JAVA: Mode = Mode(0x1f80);
    const FLAGS: u32 = 0x3f;

    #[inline(always)]
    fn register() -> u32 {
        let mut bits = 0u32;
        // SAFETY: stores a register in a local.
        unsafe { std::arch::asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline(always)]
    fn current() -> Mode {
        Mode(Mode::register() & !Mode::FLAGS)
    }

    #[cold]
    fn set(self) {
        let bits = self.0 | Mode::register() & Mode::FLAGS;
        // SAFETY: the CPU has had this mode. Rust computes in none but Java's, which is its own.
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
impl Mode {
    const JAVA: Mode = Mode(0);

    #[inline(always)]
    fn current() -> Mode {
        let bits: u64;
        // SAFETY: reads a register.
        unsafe { std::arch::asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        Mode(bits as u32)
    }

    #[cold]
    fn set(self) {
        // SAFETY: the CPU has had this mode. Rust computes in none but Java's, which is its own.
        unsafe { std::arch::asm!("msr fpcr, {}", in(reg) u64::from(self.0), options(nostack, preserves_flags)) };
    }
}

thread_local! {
    /// What C code left when it last returned.
    static LEFT_BY_C: Cell<Mode> = const { Cell::new(Mode::JAVA) };
}

/// Whose C code is called.
#[derive(Clone, Copy, PartialEq)]
pub enum Callee {
    /// It computes results for Java, such as `StrictMath`'s, and so runs in Java's mode.
    ClassLibrary,
    /// It finds the mode that C code last left on this thread.
    Program,
}

/// Runs `call`, which only calls C, and comes back in Java's mode.
#[inline(always)]
pub fn call_c(callee: Callee, call: impl FnOnce()) {
    let before = if callee == Callee::Program { LEFT_BY_C.get() } else { Mode::JAVA };
    if before != Mode::JAVA {
        before.set();
    }
    call();
    let after = Mode::current();
    if after != before {
        LEFT_BY_C.set(after);
    }
    if after != Mode::JAVA {
        Mode::JAVA.set();
    }
}

/// Runs `action` for C code in Java's mode.
#[inline(always)]
pub fn called_from_c<T>(action: impl FnOnce() -> T) -> T {
    let callers = Mode::current();
    if callers != Mode::JAVA {
        Mode::JAVA.set();
    }
    let result = action();
    if callers != Mode::JAVA {
        callers.set();
    }
    result
}

/// For a new thread of the VM's. It inherits its mode, perhaps from one in which a preloaded library has changed it.
pub(super) fn start_thread() {
    Mode::JAVA.set();
}

/// Runs `action`, and undoes any change that it makes to the mode.
pub fn preserved<T>(action: impl FnOnce() -> T) -> T {
    let before = Mode::current();
    let result = action();
    before.set();
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Flushes subnormal numbers to zero.
    const FLUSHING: Mode = Mode(Mode::JAVA.0 | if cfg!(target_arch = "x86_64") { 1 << 15 } else { 1 << 24 });

    fn flushes() -> bool {
        std::hint::black_box(std::hint::black_box(f64::MIN_POSITIVE) / 4.0).to_bits() == 0
    }

    #[test]
    fn each_side_keeps_its_own_mode() {
        call_c(Callee::Program, || {
            FLUSHING.set();
            assert!(!called_from_c(flushes));
            assert!(flushes());
        });
        assert!(!flushes());
        call_c(Callee::ClassLibrary, || assert!(!flushes()));
        call_c(Callee::Program, || assert!(flushes()));
        call_c(Callee::Program, || Mode::JAVA.set());
        call_c(Callee::Program, || assert!(!flushes()));
    }
}
