use std::arch::naked_asm;

/// Where a signal interrupted its thread.
pub fn interrupted_at(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.pc as usize
}

/// Saves the caller's registers, and keeps their place in `recovery` during the call.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn call_recoverably(
    data: *mut (),
    function: extern "C" fn(*mut ()),
    recovery: *mut usize,
) {
    naked_asm!(
        "stp x29, x30, [sp, #-176]!; mov x29, sp; str x2, [sp, #160]",
        "stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]; stp x23, x24, [sp, #48]",
        "stp x25, x26, [sp, #64]; stp x27, x28, [sp, #80]",
        "stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]",
        "str x29, [x2]; blr x1; b {finish}",
        finish = sym finish,
    )
}

#[unsafe(naked)]
unsafe extern "C" fn finish() {
    naked_asm!(
        "ldr x2, [sp, #160]; str xzr, [x2]",
        "ldp x19, x20, [sp, #16]; ldp x21, x22, [sp, #32]; ldp x23, x24, [sp, #48]",
        "ldp x25, x26, [sp, #64]; ldp x27, x28, [sp, #80]",
        "ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]",
        "ldp x29, x30, [sp], #176; ret",
    )
}

pub(super) fn recover_at(context: &mut libc::ucontext_t, stack: usize) {
    context.uc_mcontext.sp = stack as u64;
    context.uc_mcontext.pc = finish as *const () as u64;
}

/// Steps over a load, store or atomic update. A load of an integer gives zero, so that what compiled code believes of
/// its range holds. Returns false for any other instruction.
///
/// # Safety
/// The thread was interrupted at an instruction that can be read.
pub unsafe fn skip_access(context: &mut libc::ucontext_t) -> bool {
    // SAFETY: by the contract.
    let instruction = unsafe { *(interrupted_at(context) as *const u32) };
    let bits = |low: u32, count: u32| (instruction >> low & ((1 << count) - 1)) as usize;
    let (target, status) = (bits(0, 5), bits(16, 5));
    let zeroed = match (bits(27, 3), bits(26, 1)) {
        // Of a float.
        (0b111, 1) => None,
        // An atomic update gives the old value, and a plain access is a load unless both `opc` bits are clear.
        (0b111, _) if bits(24, 2) == 0 && bits(21, 1) == 1 && bits(10, 2) == 0 => Some(target),
        (0b111, _) => (bits(22, 2) != 0).then_some(target),
        // Compare-and-swap seems to succeed, and so does an exclusive store, or its loop would never end.
        (0b001, 0) if bits(23, 1) == 1 && bits(21, 1) == 1 => None,
        (0b001, 0) if bits(22, 1) == 1 => Some(target),
        (0b001, 0) => (bits(23, 1) == 0).then_some(status),
        _ => return false,
    };
    // Number 31 is the zero register.
    if let Some(register) = zeroed.and_then(|number| context.uc_mcontext.regs.get_mut(number)) {
        *register = 0;
    }
    context.uc_mcontext.pc += 4;
    true
}
