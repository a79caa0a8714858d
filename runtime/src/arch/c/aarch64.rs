//! The procedure call standard for aarch64.

use super::registers::Registers;
use std::arch::naked_asm;

pub const INTEGER_REGISTERS: usize = 8;

/// C's `va_list`, which a parameter of that type points to.
#[derive(Clone)]
#[repr(C)]
pub struct VaList {
    stack: *const u64,
    integers_end: *const u8,
    floats_end: *const u8,
    integer_offset: i32,
    float_offset: i32,
}

impl VaList {
    /// # Safety
    /// The next argument is an integer or a pointer.
    pub unsafe fn next_integer(&mut self) -> u64 {
        // SAFETY: by the contract.
        unsafe { next(&mut self.integer_offset, 8, self.integers_end, &mut self.stack) }
    }

    /// # Safety
    /// The next argument is a `double`, or a `float` that C has promoted to one.
    pub unsafe fn next_float(&mut self) -> u64 {
        // SAFETY: by the contract.
        unsafe { next(&mut self.float_offset, 16, self.floats_end, &mut self.stack) }
    }
}

unsafe fn next(offset: &mut i32, step: i32, end: *const u8, stack: &mut *const u64) -> u64 {
    let slot;
    if *offset < 0 {
        slot = end.wrapping_offset(*offset as isize).cast();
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
    ($(#[$attribute:meta])* $name:ident, $fixed:tt, $target:path) => {
        $(#[$attribute])*
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                "stp x29, x30, [sp, #-16]!; mov x29, sp; sub sp, sp, #224",
                "stp q0, q1, [sp, #32]; stp q2, q3, [sp, #64]; stp q4, q5, [sp, #96]; stp q6, q7, [sp, #128]",
                "stp x0, x1, [sp, #160]; stp x2, x3, [sp, #176]; stp x4, x5, [sp, #192]; stp x6, x7, [sp, #208]",
                "add x9, x29, #16; stp x9, x29, [sp]; add x9, sp, #160; str x9, [sp, #16]",
                "mov w9, #{used}; mov w10, #-128; stp w9, w10, [sp, #24]",
                concat!("mov x", $fixed, ", sp"),
                "bl {target}",
                "mov sp, x29; ldp x29, x30, [sp], #16; ret",
                used = const 8 * ($fixed - 8),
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
        "stp x29, x30, [sp, #-16]!; mov x29, sp; str x1, [sp, #-16]!",
        "mov x16, x0; mov x9, x1",
        "cbz x3, 3f",
        "add x11, x3, #1; and x11, x11, #-2; sub sp, sp, x11, lsl #3",
        "2: subs x3, x3, #1; ldr x11, [x2, x3, lsl #3]; str x11, [sp, x3, lsl #3]; b.ne 2b",
        "3: ldp d0, d1, [x9, #72]; ldp d2, d3, [x9, #88]; ldp d4, d5, [x9, #104]; ldp d6, d7, [x9, #120]",
        "ldp x0, x1, [x9]; ldp x2, x3, [x9, #16]; ldp x4, x5, [x9, #32]; ldp x6, x7, [x9, #48]; ldr x8, [x9, #64]",
        "blr x16",
        "ldur x9, [x29, #-16]; stp x0, x1, [x9]; stp d0, d1, [x9, #72]; stp d2, d3, [x9, #88]",
        "mov sp, x29; ldp x29, x30, [sp], #16; ret",
    )
}

/// The library's `VMStorage` types for the stack and for what is passed to the VM itself.
pub const STACK_STORAGE: u8 = 2;
pub const PLACEHOLDER_STORAGE: u8 = 3;

/// The index in `Registers::integers` of a register with the CPU's own number.
pub fn integer_index(number: usize, _is_result: bool) -> Option<usize> {
    (number <= 8).then_some(number)
}

/// Code that goes to `callback` with the address of the two words that follow it in `x9`:
/// `adr x9, .+16; ldr x16, [x9]; br x16`.
pub(super) const THUNK: [u8; 16] = *b"\x89\0\0\x10\x30\x01\x40\xf9\0\x02\x1f\xd6\0\0\0\0";

#[unsafe(naked)]
pub(super) unsafe extern "C" fn callback() {
    naked_asm!(
        "stp x29, x30, [sp, #-16]!; mov x29, sp; sub sp, sp, #144",
        "stp x0, x1, [sp]; stp x2, x3, [sp, #16]; stp x4, x5, [sp, #32]; stp x6, x7, [sp, #48]; str x8, [sp, #64]",
        "stp d0, d1, [sp, #72]; stp d2, d3, [sp, #88]; stp d4, d5, [sp, #104]; stp d6, d7, [sp, #120]",
        "mov x0, x9; mov x1, sp; add x2, x29, #16",
        "bl {target}",
        "ldp x0, x1, [sp]; ldp d0, d1, [sp, #72]; ldp d2, d3, [sp, #88]",
        "mov sp, x29; ldp x29, x30, [sp], #16; ret",
        target = sym super::handler::called,
    )
}
