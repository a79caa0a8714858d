//! Reading the current instruction.

use super::verifier::Verifier;
use crate::classfile::instruction::{jump_target, long_form, switch_targets};
use crate::classfile::opcode::{self, *};
use crate::classfile::{Constant, CpIndex};
use smallvec::{SmallVec, smallvec};

impl<'a> Verifier<'a, '_> {
    pub(super) fn byte(&self, offset: usize) -> u8 {
        self.code.bytecode.get(self.at + offset).copied().unwrap_or(0)
    }

    pub(super) fn short(&self, offset: usize) -> u16 {
        u16::from_be_bytes([self.byte(offset), self.byte(offset + 1)])
    }

    pub(super) fn next(&self) -> usize {
        self.at + opcode::length_at(self.code.bytecode, self.at).unwrap_or(1)
    }

    pub(super) fn pool_index(&self) -> CpIndex {
        CpIndex(if self.byte(0) == LDC { self.byte(1).into() } else { self.short(1) })
    }

    pub(super) fn constant(&self) -> Constant<'a> {
        self.class.pool.get(self.pool_index())
    }

    /// The opcode with `wide` and the short forms undone, and the local that it names, if any.
    pub(super) fn decode(&self) -> (u8, usize) {
        match self.byte(0) {
            WIDE => (self.byte(1), self.short(2).into()),
            op => {
                let (op, local) = long_form(op).unwrap_or((op, self.byte(1)));
                (op, local.into())
            }
        }
    }

    /// Where the instruction may jump. A switch's default comes first.
    pub(super) fn targets(&self) -> SmallVec<[usize; 2]> {
        match self.byte(0) {
            IFEQ..=JSR | IFNULL | IFNONNULL | GOTO_W | JSR_W => smallvec![jump_target(self.code.bytecode, self.at)],
            TABLESWITCH | LOOKUPSWITCH => {
                let (default, cases) = switch_targets(self.code.bytecode, self.at);
                std::iter::once(default).chain(cases.map(|(_, target)| target)).collect()
            }
            _ => SmallVec::new(),
        }
    }

    pub(super) fn falls_through(&self) -> bool {
        !matches!(self.decode().0, GOTO..=RETURN | ATHROW | GOTO_W | JSR_W)
    }

    pub(super) fn switch(&self) -> Option<Switch<'a>> {
        match self.byte(0) {
            TABLESWITCH | LOOKUPSWITCH => Switch::at(self.code.bytecode, self.at),
            _ => None,
        }
    }
}
