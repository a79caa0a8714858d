//! Finds the instructions and jump targets of a method's bytecode.

use super::error::{Result, TranslateError};
use crate::classfile::Bci;
use crate::classfile::instruction::{end_of, jump_target, stored_local, switch_targets};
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
