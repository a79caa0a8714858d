//! x86-64: the thread is pinned in `r15`.

use super::convention::Outcome;
use std::arch::{asm, naked_asm};

/// How many arguments after the callee travel in registers.
pub const REGISTER_ARGUMENTS: usize = 5;

#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: reads a register.
    unsafe { asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

/// Orders earlier stores before later ones, which this CPU does by itself.
#[inline(always)]
pub fn store_fence() {
    std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::Release);
}

/// Starts to bring `address` into the cache. It need not be mapped.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a hint.
    unsafe { asm!("prefetcht0 [{}]", in(reg) address, options(nomem, nostack, preserves_flags)) };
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
        "push rbp; mov rbp, rsp; push r15; push r15",
        "mov r15, r8; mov rax, rdi; mov rdi, rsi; mov r10, rdx",
        "cmp rcx, 5; jbe 3f",
        "test cl, 1; jnz 2f; push rax",
        "2: push [r10 + rcx * 8 - 8]; dec rcx; cmp rcx, 5; ja 2b",
        "3: mov rsi, [r10]; mov rdx, [r10 + 8]; mov rcx, [r10 + 16]; mov r8, [r10 + 24]; mov r9, [r10 + 32]",
        "call rax",
        "mov r15, [rbp - 8]; leave; ret",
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
                "push rbp; mov rbp, rsp; push r9; push r9; push r8; push rcx; push rdx; push rsi",
                "mov rsi, rdi; mov rdi, r15; mov rdx, rsp; mov rcx, rbp",
                "call {target}",
                "leave; ret",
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
                "push rbp; mov rbp, rsp; push rax; push rax; push rdi; push r10; push r11",
                "push r9; push r8; push rcx; push rdx; push rsi",
                "mov rsi, rdi; mov rdi, r15; mov rdx, rsp; mov rcx, rbp",
                "sub rsp, 256",
                ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
                "movups [rsp + 16 * \\n], xmm\\n",
                ".endr",
                "call {target}",
                ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
                "movups xmm\\n, [rsp + 16 * \\n]",
                ".endr",
                "add rsp, 256",
                "pop rsi; pop rdx; pop rcx; pop r8; pop r9; pop r11; pop r10; pop rdi; pop rax",
                "leave; ret",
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
                "push rax; push rdx; mov rdi, r15; mov rsi, rbp",
                "call {target}",
                "mov r11, rax; pop rdx; pop rax; or edx, 2; jmp r11",
                target = sym $target,
            )
        }
    };
}

pub(crate) use {exit_stub, invalidated_return_stub, preserving_exit_stub};
