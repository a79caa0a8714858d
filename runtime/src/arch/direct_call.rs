//! Calls that hold their target's address, and the header that comes before each method's code.
//!
//! The header starts with a *detour*, which jumps through the entry cell of whichever method is being called. It ends with
//! the *door*, where calls come in. The door compares the stack pointer with the thread's limit, and sends a call that is past
//! it to the interpreter's entry. No frame exists yet, so the code needs no slow path of its own. The door of retired code takes
//! the detour. A *site* is the four bytes of a call that say how far its target is.

pub use cpu::{DOOR, HEADER_SIZE, can_change_while_running, close_door, encode, header};

/// The offsets of the two words that a door reads from the thread.
pub struct ThreadFields {
    pub stack_limit: usize,
    pub interpreter_entry: usize,
}

/// Makes the call go to `target`, unless that is out of its reach.
///
/// # Safety
/// It is a site, and `target` will serve the call. No thread is running the code, unless `can_change_while_running`.
#[must_use]
pub unsafe fn aim(site: usize, target: usize) -> bool {
    let Some(bits) = encode(target.wrapping_sub(site) as isize) else { return false };
    // SAFETY: by the contract.
    unsafe { cpu::patch(site, bits) };
    true
}

#[cfg(target_arch = "x86_64")]
mod cpu {
    use super::ThreadFields;

    /// `jmp [rdi]`.
    const DETOUR: [u8; 2] = [0xff, 0x27];

    pub const DOOR: usize = 10;
    pub const HEADER_SIZE: usize = 16;

    #[rustfmt::skip]
    pub const fn header(ThreadFields { stack_limit, interpreter_entry }: ThreadFields) -> [u8; HEADER_SIZE] {
        assert!(stack_limit < 0x80);
        let [a, b, c, d] = (interpreter_entry as u32).to_le_bytes();
        [
            DETOUR[0], DETOUR[1],
            0x41, 0xff, 0xa7, a, b, c, d,        // past: jmp [r15 + interpreter_entry]
            0xcc,                                // int3
            0x49, 0x3b, 0x67, stack_limit as u8, // door: cmp rsp, [r15 + stack_limit]
            0x76, 0xf2,                          // jbe past
        ]
    }

    /// What a site holds whose target lies this far from it.
    pub fn encode(distance: isize) -> Option<u32> {
        i32::try_from(distance - 4).ok().map(|distance| distance as u32)
    }

    /// Another core fetches all or nothing of a store that lies within one aligned word.
    pub fn can_change_while_running(site: usize) -> bool {
        site % 8 <= 4
    }

    pub(super) unsafe fn patch(site: usize, bits: u32) {
        // SAFETY: code is writable. The compiler might split an unaligned store of its own.
        unsafe { std::arch::asm!("mov [{}], {:e}", in(reg) site, in(reg) bits, options(nostack, preserves_flags)) };
    }

    /// # Safety
    /// A header lies there.
    pub unsafe fn close_door(header: usize) {
        // SAFETY: by the contract. The door is aligned, and the jump lies within its first instruction.
        unsafe { ((header + DOOR) as *mut u16).write_volatile(u16::from_le_bytes(DETOUR)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod cpu {
    use super::ThreadFields;
    use crate::arch::publication::flush_code;

    const BRANCH: u32 = 0x1400_0000;
    const BRANCH_WITH_LINK: u32 = 0x9400_0000;
    const DISTANCE_BITS: u32 = 0x03ff_ffff;

    pub const DOOR: usize = 16;
    pub const HEADER_SIZE: usize = 32;

    pub const fn header(ThreadFields { stack_limit, interpreter_entry }: ThreadFields) -> [u8; HEADER_SIZE] {
        /// `ldr x16, [x21, offset]`.
        const fn load_from_thread(offset: usize) -> u32 {
            assert!(offset < 8 << 12);
            0xf940_02b0 | (offset as u32 / 8) << 10
        }
        let instructions: [u32; 8] = [
            0xf940_0010,                         // ldr x16, [x0]
            0xd61f_0200,                         // br x16
            load_from_thread(interpreter_entry), // past:
            0xd61f_0200,                         // br x16
            0xd503_201f,                         // door: nop
            load_from_thread(stack_limit),
            0xeb30_63ff, // cmp sp, x16
            0x54ff_ff69, // b.ls past
        ];
        // SAFETY: any bytes are bytes, and this CPU stores them as it stores instructions.
        unsafe { std::mem::transmute(instructions) }
    }

    /// What a site holds whose target lies this far from it.
    pub fn encode(distance: isize) -> Option<u32> {
        (-(1 << 27)..1 << 27).contains(&distance).then_some(BRANCH_WITH_LINK | (distance >> 2) as u32 & DISTANCE_BITS)
    }

    /// A branch or a `nop` may replace another while a core runs it.
    pub fn can_change_while_running(_site: usize) -> bool {
        true
    }

    pub(super) unsafe fn patch(site: usize, bits: u32) {
        // SAFETY: code is writable and aligned.
        unsafe { (site as *mut u32).write_volatile(bits) };
        flush_code(site as *const u8, 4);
    }

    /// # Safety
    /// A header lies there.
    pub unsafe fn close_door(header: usize) {
        // SAFETY: by the contract.
        unsafe { patch(header + DOOR, BRANCH | (DOOR as u32 / 4).wrapping_neg() & DISTANCE_BITS) };
    }
}
