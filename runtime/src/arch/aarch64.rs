//! aarch64: the thread is pinned in `x21`.

use super::convention::Outcome;
use std::arch::{asm, naked_asm};

/// How many arguments after the callee travel in registers.
pub const REGISTER_ARGUMENTS: usize = 7;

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

/// Defines a function of the Java convention that calls
/// `extern "C" fn(thread, callee, register arguments, FramePointer) -> Outcome`.
macro_rules! exit_stub {
    ($(#[$doc:meta])* $name:ident, $target:path) => {
        $(#[$doc])*
        ///
        /// # Safety
        /// Only for calls by the Java convention.
        #[unsafe(naked)]
        pub unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                "stp x29, x30, [sp, #-16]!; mov x29, sp; sub sp, sp, #64",
                "stp x1, x2, [sp]; stp x3, x4, [sp, #16]; stp x5, x6, [sp, #32]; str x7, [sp, #48]",
                "mov x1, x0; mov x0, x21; mov x2, sp; mov x3, x29",
                "bl {target}",
                "mov sp, x29; ldp x29, x30, [sp], #16; ret",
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
                "mov x30, x0; ldp x0, x1, [sp], #16; orr x1, x1, #2; ret",
                target = sym $target,
            )
        }
    };
}

pub(crate) use {exit_stub, invalidated_return_stub, preserving_exit_stub};
