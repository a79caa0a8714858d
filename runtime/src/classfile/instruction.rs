//! The operands of an instruction, which [`end_of`] has found to be whole.

use super::opcode::*;

#[inline]
pub fn u16_at(bytecode: &[u8], at: usize) -> u16 {
    u16::from_be_bytes([bytecode[at], bytecode[at + 1]])
}

fn i32_at(bytecode: &[u8], at: usize) -> i32 {
    i32::from_be_bytes([bytecode[at], bytecode[at + 1], bytecode[at + 2], bytecode[at + 3]])
}

/// The index after the instruction at `bci`, if that is whole and legal.
#[inline]
pub fn end_of(bytecode: &[u8], bci: usize) -> Option<usize> {
    Some(bci + length_at(bytecode, bci)?)
}

/// Where the branch, `goto` or `jsr` at `bci` leads, which may be outside the code.
#[inline]
pub fn jump_target(bytecode: &[u8], bci: usize) -> usize {
    let offset = match bytecode[bci] {
        GOTO_W | JSR_W => i32_at(bytecode, bci + 1),
        _ => i32::from(u16_at(bytecode, bci + 1) as i16),
    };
    bci.wrapping_add_signed(offset as isize)
}

/// The default target, and each key with its target.
#[inline]
pub fn switch_targets(bytecode: &[u8], bci: usize) -> (usize, impl Iterator<Item = (i32, usize)>) {
    let target = move |offset: i32| bci.wrapping_add_signed(offset as isize);
    let switch = Switch::at(bytecode, bci);
    let cases = switch.into_iter().flat_map(|switch| switch.cases());
    (switch.map_or(usize::MAX, |switch| target(switch.default)), cases.map(move |(key, offset)| (key, target(offset))))
}

/// The local that the instruction at `bci` stores the top of the stack into.
#[inline]
pub fn stored_local(bytecode: &[u8], bci: usize) -> Option<usize> {
    match *bytecode.get(bci)? {
        ISTORE..=ASTORE => Some(usize::from(bytecode[bci + 1])),
        opcode @ ISTORE_0..=ASTORE_3 => long_form(opcode).map(|(_, local)| local.into()),
        WIDE if matches!(bytecode[bci + 1], ISTORE..=ASTORE) => Some(usize::from(u16_at(bytecode, bci + 2))),
        _ => None,
    }
}

/// For a load or store whose opcode names its local: the general opcode, and that local.
#[inline]
pub fn long_form(opcode: u8) -> Option<(u8, u8)> {
    let (general, place) = match opcode {
        ILOAD_0..=ALOAD_3 => (ILOAD, opcode - ILOAD_0),
        ISTORE_0..=ASTORE_3 => (ISTORE, opcode - ISTORE_0),
        _ => return None,
    };
    Some((general + place / 4, place % 4))
}

/// What a form of `dup` does: it copies the top slots to beneath those that follow them. `swap` moves its slot instead.
pub struct Shuffle {
    pub top: usize,
    pub skipped: usize,
}

impl Shuffle {
    /// `opcode` is in `DUP..=SWAP`.
    #[inline]
    pub fn of(opcode: u8) -> Shuffle {
        if opcode == SWAP {
            return Shuffle { top: 1, skipped: 1 };
        }
        let place = usize::from(opcode - DUP);
        Shuffle { top: place / 3 + 1, skipped: place % 3 }
    }
}
