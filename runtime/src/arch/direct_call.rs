//! Calls that hold their target's address, and the header that comes before each method's code for their sake.
//!
//! The header starts with a *detour*, which jumps through the entry cell of whichever method is being called. It ends with
//! the *door*, one instruction that does nothing until the code is retired, and then takes the detour. A *site* is the four
//! bytes of a call that say how far its target is.

pub use cpu::{DOOR, HEADER, can_change_while_running, close_door, encode};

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
    /// `jmp [rdi]`.
    const DETOUR: [u8; 2] = [0xff, 0x27];
    const TRAP: u8 = 0xcc;

    pub const DOOR: usize = 14;
    pub const HEADER: [u8; 16] = {
        let mut header = [TRAP; 16];
        [header[0], header[1]] = DETOUR;
        [header[DOOR], header[DOOR + 1]] = [0x66, 0x90];
        header
    };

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
        // SAFETY: by the contract. The door is aligned, and one instruction takes the place of another.
        unsafe { ((header + DOOR) as *mut u16).write_volatile(u16::from_le_bytes(DETOUR)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod cpu {
    use crate::arch::publication::flush_code;

    const BRANCH: u32 = 0x1400_0000;
    const BRANCH_WITH_LINK: u32 = 0x9400_0000;
    const DISTANCE_BITS: u32 = 0x03ff_ffff;

    pub const DOOR: usize = 12;
    /// `ldr x16, [x0]; br x16; nop; nop`.
    pub const HEADER: [u8; 16] = 0xd503201f_d503201f_d61f0200_f9400010_u128.to_le_bytes();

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
