//! aarch64: the thread is pinned in `x21`.

use super::convention::{FLOAT_ARGUMENTS, Outcome};
use std::arch::{asm, naked_asm};

/// How many arguments after the callee travel in registers.
pub const REGISTER_ARGUMENTS: usize = 7;

/// The place of a register among those that `trap_stub` hands over, if a callee must preserve it.
pub fn preserved_register(number: u8, is_float: bool) -> Option<u8> {
    match (number, is_float) {
        (19..=28, false) => Some(number - 19),
        (8..=15, true) => Some(number + 2),
        _ => None,
    }
}

/// Runs `work`. This CPU has one width of vectors.
#[inline(always)]
pub fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: reads a register.
    unsafe { asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

/// Orders earlier stores before later ones.
#[inline(always)]
pub fn store_fence() {
    // SAFETY: a barrier.
    unsafe { asm!("dmb ishst", options(nostack, preserves_flags)) };
}

/// Starts to bring `address` into the cache. It need not be mapped.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a hint.
    unsafe { asm!("prfm pldl1keep, [{}]", in(reg) address, options(nomem, nostack, preserves_flags)) };
}

/// Calls `entry` by the Java convention.
///
/// # Safety
/// `entry` follows that convention, and `arguments` has at least `max(count, REGISTER_ARGUMENTS)` readable words.
#[unsafe(naked)]
pub unsafe extern "C" fn call_java(
    entry: usize,
    callee: usize,
    arguments: *const u64,
    count: usize,
    thread: usize,
) -> Outcome {
    naked_asm!(
        "stp x29, x30, [sp, #-16]!; mov x29, sp; str x21, [sp, #-16]!",
        "mov x21, x4; mov x16, x0; mov x0, x1; mov x9, x2",
        "subs x10, x3, #7; b.le 3f",
        "add x11, x10, #1; and x11, x11, #-2; sub sp, sp, x11, lsl #3; add x12, x9, #56",
        "2: subs x10, x10, #1; ldr x11, [x12, x10, lsl #3]; str x11, [sp, x10, lsl #3]; b.ne 2b",
        "3: ldp x1, x2, [x9]; ldp x3, x4, [x9, #16]; ldp x5, x6, [x9, #32]; ldr x7, [x9, #48]",
        "blr x16",
        "ldur x21, [x29, #-16]; mov sp, x29; ldp x29, x30, [sp], #16; ret",
    )
}

/// As [`call_java`], and also fills the registers for floating-point arguments.
///
/// # Safety
/// As for `call_java`.
#[unsafe(naked)]
pub unsafe extern "C" fn call_java_with_floats(
    entry: usize,
    callee: usize,
    arguments: *const u64,
    count: usize,
    thread: usize,
    floats: &[u64; FLOAT_ARGUMENTS],
) -> Outcome {
    naked_asm!(
        "ldp d0, d1, [x5]; ldp d2, d3, [x5, #16]; ldp d4, d5, [x5, #32]; ldp d6, d7, [x5, #48]",
        "b {call}",
        call = sym call_java,
    )
}

/// Defines a function of the Java convention that calls
/// `extern "C" fn(thread, callee, register arguments, FramePointer) -> Outcome`. The floating-point registers, if they are
/// wanted, follow the others after one more word.
macro_rules! exit_stub {
    ($(#[$doc:meta])* $name:ident, $target:path, floats: $floats:literal) => {
        $(#[$doc])*
        ///
        /// # Safety
        /// Only for calls by the Java convention.
        #[unsafe(naked)]
        pub unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                "stp x29, x30, [sp, #-16]!; mov x29, sp; sub sp, sp, #128",
                "stp x1, x2, [sp]; stp x3, x4, [sp, #16]; stp x5, x6, [sp, #32]; str x7, [sp, #48]",
                ".if {floats}",
                "stp d0, d1, [sp, #64]; stp d2, d3, [sp, #80]; stp d4, d5, [sp, #96]; stp d6, d7, [sp, #112]",
                ".endif",
                "mov x1, x0; mov x0, x21; mov x2, sp; mov x3, x29",
                "bl {target}",
                "fmov d0, x0; mov sp, x29; ldp x29, x30, [sp], #16; ret",
                floats = const $floats as u8,
                target = sym $target,
            )
        }
    };
}

/// Defines what a signal handler makes compiled code call. It calls
/// `extern "C" fn(thread, preserved registers, FramePointer) -> Outcome`, takes those registers back, and returns from the
/// compiled frame too.
macro_rules! trap_stub {
    ($name:ident, $target:path) => {
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                "stp x29, x30, [sp, #-16]!; mov x29, sp; sub sp, sp, #144",
                "stp x19, x20, [sp]; stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]",
                "stp x25, x26, [sp, #48]; stp x27, x28, [sp, #64]",
                "stp d8, d9, [sp, #80]; stp d10, d11, [sp, #96]; stp d12, d13, [sp, #112]; stp d14, d15, [sp, #128]",
                "mov x0, x21; mov x1, sp; mov x2, x29",
                "bl {target}",
                "ldp x19, x20, [sp]; ldp x21, x22, [sp, #16]; ldp x23, x24, [sp, #32]",
                "ldp x25, x26, [sp, #48]; ldp x27, x28, [sp, #64]",
                "ldp d8, d9, [sp, #80]; ldp d10, d11, [sp, #96]; ldp d12, d13, [sp, #112]; ldp d14, d15, [sp, #128]",
                "ldr x29, [x29]; mov sp, x29; ldp x29, x30, [sp], #16; ret",
                target = sym $target,
            )
        }
    };
}

/// As [`exit_stub`], but the function preserves every register and has no results.
macro_rules! preserving_exit_stub {
    ($(#[$doc:meta])* $name:ident, $target:path) => {
        $(#[$doc])*
        ///
        /// # Safety
        /// Only for calls by the Java convention.
        #[unsafe(naked)]
        pub unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                "stp x29, x30, [sp, #-16]!; mov x29, sp; sub sp, sp, #672",
                ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18",
                "str x\\n, [sp, #8 * \\n]",
                ".endr",
                ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
                "str q\\n, [sp, #160 + 16 * \\n]",
                ".endr",
                "mov x1, x0; mov x0, x21; add x2, sp, #8; mov x3, x29",
                "bl {target}",
                ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18",
                "ldr x\\n, [sp, #8 * \\n]",
                ".endr",
                ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
                "ldr q\\n, [sp, #160 + 16 * \\n]",
                ".endr",
                "mov sp, x29; ldp x29, x30, [sp], #16; ret",
                target = sym $target,
            )
        }
    };
}

/// Defines a return address that sets [`Outcome::INVALIDATED`] and carries on at the address that
/// `extern "C" fn(thread, FramePointer) -> usize` gives for the frame returned to.
macro_rules! invalidated_return_stub {
    ($name:ident, $target:path) => {
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                "stp x0, x1, [sp, #-16]!; mov x0, x21; mov x1, x29",
                "bl {target}",
                "mov x30, x0; ldp x0, x1, [sp], #16; fmov d0, x0; orr x1, x1, #2; ret",
                target = sym $target,
            )
        }
    };
}

pub(crate) use {exit_stub, invalidated_return_stub, preserving_exit_stub, trap_stub};
