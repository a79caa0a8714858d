use std::arch::naked_asm;

/// Where a signal interrupted its thread.
pub fn interrupted_at(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.pc as usize
}

/// Makes the interrupted thread call `function`, with this return address.
///
/// # Safety
/// The interrupted code has saved its own return address.
pub unsafe fn call_from(context: &mut libc::ucontext_t, function: usize, return_address: usize) {
    context.uc_mcontext.regs[30] = return_address as u64;
    context.uc_mcontext.pc = function as u64;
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
    const ZERO_REGISTER: usize = 31;
    loop {
        // SAFETY: by the contract. An exclusive load is followed by its store.
        let instruction = unsafe { *(interrupted_at(context) as *const u32) };
        let Some(access) = decode(instruction) else { return false };
        let zeroed = match access {
            Access::Load(register) | Access::ExclusiveLoad(register) | Access::ExclusiveStore { status: register } => {
                register
            }
            Access::Other => ZERO_REGISTER,
        };
        if zeroed != ZERO_REGISTER {
            context.uc_mcontext.regs[zeroed] = 0;
        }
        context.uc_mcontext.pc += 4;
        if !matches!(access, Access::ExclusiveLoad(_)) {
            return true;
        }
        // The store would fail without faulting, and its loop would never end. So it is skipped too, as if it had worked.
        // SAFETY: as above.
        while !matches!(
            decode(unsafe { *(interrupted_at(context) as *const u32) }),
            Some(Access::ExclusiveStore { .. })
        ) {
            context.uc_mcontext.pc += 4;
        }
    }
}

/// With the number of the integer register that it writes.
#[derive(Clone, Copy)]
enum Access {
    /// Or an atomic update, which gives the old value.
    Load(usize),
    ExclusiveLoad(usize),
    ExclusiveStore {
        status: usize,
    },
    /// A store, a load of a float, or a compare-and-swap, which then seems to succeed.
    Other,
}

fn decode(instruction: u32) -> Option<Access> {
    let bits = |low: u32, count: u32| (instruction >> low & ((1 << count) - 1)) as usize;
    let target = bits(0, 5);
    let is_of_float = bits(26, 1) == 1;
    Some(match bits(27, 3) {
        0b111 if is_of_float => Access::Other,
        0b111 => {
            let is_update = bits(24, 2) == 0 && bits(21, 1) == 1 && bits(10, 2) == 0;
            if is_update || bits(22, 2) != 0 { Access::Load(target) } else { Access::Other }
        }
        // The manual calls these bits o2, L and o1.
        0b001 if bits(24, 3) == 0 => match bits(21, 3) {
            0b000 => Access::ExclusiveStore { status: bits(16, 5) },
            0b010 => Access::ExclusiveLoad(target),
            0b110 => Access::Load(target),
            _ => Access::Other,
        },
        _ => return None,
    })
}
