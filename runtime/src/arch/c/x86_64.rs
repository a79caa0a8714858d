//! The System V convention for x86-64.

use super::registers::Registers;
use std::arch::naked_asm;

pub const INTEGER_REGISTERS: usize = 6;

/// Where each kind of register ends in the area in which a variadic function saves them.
const INTEGERS_END: u32 = 6 * 8;
const FLOATS_END: u32 = INTEGERS_END + 8 * 16;

/// C's `va_list`, which a parameter of that type points to.
#[derive(Clone)]
#[repr(C)]
pub struct VaList {
    integer_offset: u32,
    float_offset: u32,
    stack: *const u64,
    registers: *const u8,
}

impl VaList {
    /// # Safety
    /// The next argument is an integer or a pointer.
    pub unsafe fn next_integer(&mut self) -> u64 {
        // SAFETY: by the contract.
        unsafe { next(&mut self.integer_offset, INTEGERS_END, 8, self.registers, &mut self.stack) }
    }

    /// # Safety
    /// The next argument is a `double`, or a `float` that C has promoted to one.
    pub unsafe fn next_float(&mut self) -> u64 {
        // SAFETY: by the contract.
        unsafe { next(&mut self.float_offset, FLOATS_END, 16, self.registers, &mut self.stack) }
    }
}

unsafe fn next(offset: &mut u32, end: u32, step: u32, registers: *const u8, stack: &mut *const u64) -> u64 {
    let slot;
    if *offset < end {
        slot = registers.wrapping_add(*offset as usize).cast();
        *offset += step;
    } else {
        slot = *stack;
        *stack = stack.wrapping_add(1);
    }
    // SAFETY: the caller vouches that there is another argument.
    unsafe { *slot }
}

/// Defines a variadic C function with one to four fixed integer arguments, which passes them and a `*mut VaList` on.
macro_rules! variadic {
    (@register 1) => { "rsi" };
    (@register 2) => { "rdx" };
    (@register 3) => { "rcx" };
    (@register 4) => { "r8" };
    ($(#[$attribute:meta])* $name:ident, $fixed:tt, $target:path) => {
        $(#[$attribute])*
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                "push rbp; mov rbp, rsp; sub rsp, 208",
                "mov [rsp + 8], rsi; mov [rsp + 16], rdx; mov [rsp + 24], rcx; mov [rsp + 32], r8; mov [rsp + 40], r9",
                ".irp n, 0,1,2,3,4,5,6,7",
                "movaps [rsp + 48 + 16 * \\n], xmm\\n",
                ".endr",
                "mov dword ptr [rsp + 176], {used}; mov dword ptr [rsp + 180], 48",
                "lea rax, [rbp + 16]; mov [rsp + 184], rax; mov [rsp + 192], rsp",
                concat!("lea ", $crate::arch::c::variadic!(@register $fixed), ", [rsp + 176]"),
                "call {target}",
                "leave; ret",
                used = const 8 * $fixed,
                target = sym $target,
            )
        }
    };
}
pub(crate) use variadic;

#[unsafe(naked)]
pub(super) unsafe extern "C" fn trampoline(
    function: usize,
    registers: *mut Registers,
    stack: *const u64,
    words: usize,
) {
    naked_asm!(
        "push rbp; mov rbp, rsp; push rsi; push rsi",
        "mov r11, rdi; mov r10, rsi",
        "test rcx, rcx; jz 3f",
        "test cl, 1; jz 2f; push rax",
        "2: push [rdx + rcx * 8 - 8]; dec rcx; jnz 2b",
        "3:",
        ".irp n, 0,1,2,3,4,5,6,7",
        "movq xmm\\n, [r10 + 72 + 8 * \\n]",
        ".endr",
        "mov rdi, [r10]; mov rsi, [r10 + 8]; mov rdx, [r10 + 16]; mov rcx, [r10 + 24]",
        "mov r8, [r10 + 32]; mov r9, [r10 + 40]; mov rax, [r10 + 64]",
        "call r11",
        "mov r10, [rbp - 8]; mov [r10], rax; mov [r10 + 8], rdx; movq [r10 + 72], xmm0; movq [r10 + 80], xmm1",
        "leave; ret",
    )
}

/// The library's `VMStorage` types for the stack and for what is passed to the VM itself.
pub const STACK_STORAGE: u8 = 3;
pub const PLACEHOLDER_STORAGE: u8 = 4;

/// The index in `Registers::integers` of a register with the CPU's own number.
pub fn integer_index(number: usize, is_result: bool) -> Option<usize> {
    let numbers: &[usize] = if is_result { &[0, 2] } else { &[7, 6, 2, 1, 8, 9, usize::MAX, usize::MAX, 0] };
    numbers.iter().position(|&known| known == number)
}

/// Code that goes to `callback` with the address of the two words that follow it in `r10`.
pub(super) const THUNK: [u8; 16] = *b"\x4c\x8d\x15\x09\0\0\0\x41\xff\x22\xcc\xcc\xcc\xcc\xcc\xcc";

#[unsafe(naked)]
pub(super) unsafe extern "C" fn callback() {
    naked_asm!(
        "push rbp; mov rbp, rsp; sub rsp, 144",
        "mov [rsp], rdi; mov [rsp + 8], rsi; mov [rsp + 16], rdx; mov [rsp + 24], rcx",
        "mov [rsp + 32], r8; mov [rsp + 40], r9; mov [rsp + 64], rax",
        ".irp n, 0,1,2,3,4,5,6,7",
        "movq [rsp + 72 + 8 * \\n], xmm\\n",
        ".endr",
        "mov rdi, r10; mov rsi, rsp; lea rdx, [rbp + 16]",
        "call {target}",
        "mov rax, [rsp]; mov rdx, [rsp + 8]; movq xmm0, [rsp + 72]; movq xmm1, [rsp + 80]",
        "leave; ret",
        target = sym super::handler::called,
    )
}
