//! x86-64: the thread is pinned in `r15`.

use super::convention::{FLOAT_ARGUMENTS, Outcome};
use std::arch::{asm, naked_asm};

/// How many arguments after the callee travel in registers.
pub const REGISTER_ARGUMENTS: usize = 5;

/// The place of a register among those that `trap_stub` hands over, if a callee must preserve it.
pub fn preserved_register(number: u8, is_float: bool) -> Option<u8> {
    [3, 12, 13, 14].iter().position(|&preserved| preserved == number && !is_float).map(|place| place as u8)
}

/// Runs `work` compiled for the widest vectors that the CPU has, if it is inlined.
#[inline(always)]
pub fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[target_feature(enable = "avx2,bmi2")]
    fn widely<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    // SAFETY: the CPU has the features.
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") { unsafe { widely(work) } } else { work() }
}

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
        ".irp n, 0,1,2,3,4,5,6,7",
        "movq xmm\\n, [r9 + 8 * \\n]",
        ".endr",
        "jmp {call}",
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
                "push rbp; mov rbp, rsp",
                ".if {floats}",
                "sub rsp, 64",
                ".irp n, 0,1,2,3,4,5,6,7",
                "movq [rsp + 8 * \\n], xmm\\n",
                ".endr",
                ".endif",
                "push r9; push r9; push r8; push rcx; push rdx; push rsi",
                "mov rsi, rdi; mov rdi, r15; mov rdx, rsp; mov rcx, rbp",
                "call {target}",
                "movq xmm0, rax; leave; ret",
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
                "push rbp; mov rbp, rsp; and rsp, -16; push r14; push r13; push r12; push rbx",
                "mov rdi, r15; mov rsi, rsp; mov rdx, rbp",
                "call {target}",
                "pop rbx; pop r12; pop r13; pop r14",
                "mov rbp, [rbp]; leave; ret",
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
                "mov r11, rax; pop rdx; pop rax; movq xmm0, rax; or edx, 2; jmp r11",
                target = sym $target,
            )
        }
    };
}

pub(crate) use {exit_stub, invalidated_return_stub, preserving_exit_stub, trap_stub};
