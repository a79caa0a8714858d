//! Finds the instructions and jump targets of a method's bytecode.

use super::{Result, TranslateError};
use crate::classfile::Bci;
use crate::classfile::opcode::*;

const STARTS_INSTRUCTION: u8 = 1;
const IS_TARGET: u8 = 2;

/// Once this exists, every instruction is known to lie wholly inside the bytecode.
pub(super) struct Survey {
    flags: Vec<u8>,
    pub uses_monitors: bool,
    pub stores_local_zero: bool,
}

impl Survey {
    pub fn new(bytecode: &[u8]) -> Result<Survey> {
        let mut survey = Survey { flags: vec![0; bytecode.len()], uses_monitors: false, stores_local_zero: false };
        let mut bci = 0;
        while bci < bytecode.len() {
            let next = end_of(bytecode, bci)
                .ok_or(TranslateError::Malformed { problem: "a bad or cut instruction", at: Bci(bci as u16) })?;
            survey.flags[bci] |= STARTS_INSTRUCTION;
            match bytecode[bci] {
                IFEQ..=JSR | IFNULL | IFNONNULL | GOTO_W | JSR_W => survey.mark(jump_target(bytecode, bci)),
                TABLESWITCH | LOOKUPSWITCH => {
                    let (default, cases) = switch_targets(bytecode, bci);
                    survey.mark(default);
                    cases.for_each(|(_, target)| survey.mark(target));
                }
                MONITORENTER | MONITOREXIT => survey.uses_monitors = true,
                ISTORE..=ASTORE_3 | WIDE => survey.stores_local_zero |= stored_local(bytecode, bci) == Some(0),
                _ => {}
            }
            bci = next;
        }
        Ok(survey)
    }

    fn mark(&mut self, target: usize) {
        if let Some(flags) = self.flags.get_mut(target) {
            *flags |= IS_TARGET;
        }
    }

    pub fn starts_instruction(&self, bci: usize) -> bool {
        self.flags.get(bci).is_some_and(|flags| flags & STARTS_INSTRUCTION != 0)
    }

    pub fn is_target(&self, bci: usize) -> bool {
        self.flags.get(bci).is_some_and(|flags| flags & IS_TARGET != 0)
    }
}

pub(super) fn u16_at(bytecode: &[u8], at: usize) -> u16 {
    u16::from_be_bytes([bytecode[at], bytecode[at + 1]])
}

fn i32_at(bytecode: &[u8], at: usize) -> i32 {
    i32::from_be_bytes([bytecode[at], bytecode[at + 1], bytecode[at + 2], bytecode[at + 3]])
}

/// The index after the instruction at `bci`, if that is whole and legal.
pub(super) fn end_of(bytecode: &[u8], bci: usize) -> Option<usize> {
    Some(bci + length_at(bytecode, bci)?)
}

pub(super) fn jump_target(bytecode: &[u8], bci: usize) -> usize {
    let offset = match bytecode[bci] {
        GOTO_W | JSR_W => i32_at(bytecode, bci + 1),
        _ => i32::from(u16_at(bytecode, bci + 1) as i16),
    };
    bci.wrapping_add_signed(offset as isize)
}

/// The default target, and each key with its target.
pub(super) fn switch_targets(bytecode: &[u8], bci: usize) -> (usize, impl Iterator<Item = (i32, usize)>) {
    let target = move |offset: i32| bci.wrapping_add_signed(offset as isize);
    let switch = Switch::at(bytecode, bci);
    let cases = switch.into_iter().flat_map(|switch| switch.cases());
    (switch.map_or(usize::MAX, |switch| target(switch.default)), cases.map(move |(key, offset)| (key, target(offset))))
}

/// The local that the instruction at `bci` stores the top of the stack into.
pub(super) fn stored_local(bytecode: &[u8], bci: usize) -> Option<usize> {
    match *bytecode.get(bci)? {
        ISTORE..=ASTORE => Some(usize::from(bytecode[bci + 1])),
        opcode @ ISTORE_0..=ASTORE_3 => Some(usize::from((opcode - ISTORE_0) % 4)),
        WIDE if matches!(bytecode[bci + 1], ISTORE..=ASTORE) => Some(usize::from(u16_at(bytecode, bci + 2))),
        _ => None,
    }
}
