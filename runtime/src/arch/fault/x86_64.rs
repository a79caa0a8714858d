use libc::{REG_R8, REG_RAX, REG_RBP, REG_RBX, REG_RCX, REG_RDI, REG_RDX, REG_RIP, REG_RSI, REG_RSP};
use std::arch::naked_asm;

/// Where a signal interrupted its thread.
pub fn interrupted_at(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.gregs[REG_RIP as usize] as usize
}

/// Makes the interrupted thread call `function`, with this return address.
///
/// # Safety
/// The interrupted code keeps nothing below its stack pointer.
pub unsafe fn call_from(context: &mut libc::ucontext_t, function: usize, return_address: usize) {
    let registers = &mut context.uc_mcontext.gregs;
    registers[REG_RSP as usize] -= 8;
    // SAFETY: by the contract, and the kernel leaves 128 bytes there alone.
    unsafe { (registers[REG_RSP as usize] as *mut usize).write(return_address) };
    registers[REG_RIP as usize] = function as i64;
}

/// Saves the caller's registers, and keeps their place in `recovery` during the call.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn call_recoverably(
    data: *mut (),
    function: extern "C" fn(*mut ()),
    recovery: *mut usize,
) {
    naked_asm!(
        "push rbp; mov rbp, rsp; push rbx; push r12; push r13; push r14; push r15; push rdx",
        "mov [rdx], rsp; call rsi; jmp {finish}",
        finish = sym finish,
    )
}

#[unsafe(naked)]
unsafe extern "C" fn finish() {
    naked_asm!("pop rdx; mov qword ptr [rdx], 0; pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp; ret")
}

pub(super) fn recover_at(context: &mut libc::ucontext_t, stack: usize) {
    context.uc_mcontext.gregs[REG_RSP as usize] = stack as i64;
    context.uc_mcontext.gregs[REG_RIP as usize] = finish as *const () as i64;
}

/// Steps over a load, store or atomic update. A load of an integer gives zero, so that what compiled code believes of
/// its range holds. Returns false for any other instruction.
///
/// # Safety
/// The thread was interrupted at an instruction that can be read.
pub unsafe fn skip_access(context: &mut libc::ucontext_t) -> bool {
    const NUMBERED: [i32; 8] = [REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI];
    let start = interrupted_at(context) as *const u8;
    // SAFETY: by the contract; decoding stops at the instruction's end.
    let Some(access) = decode((0..).map(|at| unsafe { *start.add(at) })) else { return false };
    let registers = &mut context.uc_mcontext.gregs;
    if let Some(number) = access.loads {
        let index = match NUMBERED.get(number) {
            Some(&index) => index as usize,
            None => REG_R8 as usize + number - NUMBERED.len(),
        };
        registers[index] = 0;
    }
    registers[REG_RIP as usize] += access.length as i64;
    true
}

#[derive(Debug, PartialEq)]
struct Access {
    length: usize,
    /// The number of the integer register that takes the value.
    loads: Option<usize>,
}

/// Knows the instructions that Cranelift selects for an access whose value no other operation shares.
fn decode(bytes: impl Iterator<Item = u8>) -> Option<Access> {
    const OPERAND_SIZE: u8 = 0x66;
    const ESCAPE: u16 = 0x0f00;
    /// How VEX names the opcodes that otherwise follow `ESCAPE`.
    const ESCAPED_MAP: u8 = 1;
    let mut bytes = bytes.zip(1usize..);
    let mut next = || bytes.next().map(|(byte, _)| byte);
    let mut immediate_size = 4;
    let mut high_register = 0;
    let opcode = loop {
        match next()? {
            OPERAND_SIZE => immediate_size = 2,
            // LOCK, and the prefixes that choose a kind of float.
            0xf0 | 0xf2 | 0xf3 => {}
            rex @ 0x40..=0x4f => high_register = usize::from(rex & 4) << 1,
            0x0f => break ESCAPE | u16::from(next()?),
            // The two forms of VEX.
            0xc5 => {
                let _operands = next()?;
                break ESCAPE | u16::from(next()?);
            }
            0xc4 => {
                let map = next()? & 31;
                if map != ESCAPED_MAP {
                    return None;
                }
                let _operands = next()?;
                break ESCAPE | u16::from(next()?);
            }
            opcode => break u16::from(opcode),
        }
    };
    let (mod_rm, after_mod_rm) = bytes.next()?;
    let register = high_register | usize::from(mod_rm >> 3 & 7);
    let (loads, immediate) = match opcode {
        // MOV, MOVZX and MOVSX into a register.
        0x63 | 0x8b | 0x0fb6 | 0x0fb7 | 0x0fbe | 0x0fbf => (Some(register), 0),
        // MOV, ADD, SUB, XCHG, CMPXCHG and XADD into memory, and the moves of floats and vectors.
        0x88 | 0x89 | 0x01 | 0x29 | 0x86 | 0x87 | 0x0fb1 | 0x0fc1 => (None, 0),
        0x0f10 | 0x0f11 | 0x0f6f | 0x0f7f => (None, 0),
        0xc6 | 0x83 => (None, 1),
        0xc7 | 0x81 => (None, immediate_size),
        _ => return None,
    };
    let has_index = mod_rm & 7 == 4;
    let base = if has_index { bytes.next()?.0 & 7 } else { mod_rm & 7 };
    let displacement = match (mod_rm >> 6, base) {
        (0, 5) | (2, _) => 4,
        (0, _) => 0,
        (1, _) => 1,
        _ => return None,
    };
    Some(Access { length: after_mod_rm + usize::from(has_index) + displacement + immediate, loads })
}

#[test]
fn accesses_are_decoded_to_their_ends() {
    let cases: [(&[u8], Option<usize>); 8] = [
        (&[0x8b, 0x07], Some(0)),                            // mov eax, [rdi]
        (&[0x46, 0x0f, 0xb6, 0x4c, 0x07, 0x10], Some(9)),    // movzx r9d, byte [rdi + r8 + 16]
        (&[0x48, 0x8b, 0x0c, 0x25, 0, 0x10, 0, 0], Some(1)), // mov rcx, [0x1000]
        (&[0x66, 0xc7, 0x45, 0x00, 7, 0], None),             // mov word [rbp], 7
        (&[0x48, 0xc7, 0x87, 0, 1, 0, 0, 7, 0, 0, 0], None), // mov qword [rdi + 256], 7
        (&[0xf0, 0x48, 0x0f, 0xb1, 0x37], None),             // lock cmpxchg [rdi], rsi
        (&[0xc5, 0xfb, 0x10, 0x07], None),                   // vmovsd xmm0, [rdi]
        (&[0xc4, 0xc1, 0x7a, 0x11, 0x04, 0x24], None),       // vmovss [r12], xmm0
    ];
    for (bytes, loads) in cases {
        assert_eq!(decode(bytes.iter().copied()), Some(Access { length: bytes.len(), loads }), "{bytes:x?}");
    }
    assert_eq!(decode([0x3b, 0x07].into_iter()), None); // cmp eax, [rdi]
}
