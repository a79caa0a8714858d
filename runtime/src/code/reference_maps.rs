//! Which registers of an interpreted frame hold references.

use super::analysis::{Analysis, apply, members};
use super::instr::{Code, Kind, Pc, Reg};

/// How far a frame has got with its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It will still read its operands.
    Before,
    /// It is done with them: a callee has taken the arguments, or an exception is on its way to a handler.
    During,
}

/// The registers that the collector must visit in an interpreted frame, for every instruction.
pub struct ReferenceMaps {
    /// Bytes in each row. An instruction has a row for each `Stage`.
    stride: usize,
    bits: Box<[u8]>,
}

impl ReferenceMaps {
    pub fn new(code: &Code) -> ReferenceMaps {
        let analysis = Analysis::new(code);
        let stride = usize::from(code.registers).div_ceil(8);
        let mut maps = ReferenceMaps { stride, bits: vec![0; 2 * code.instrs.len() * stride].into() };
        let mut kinds = vec![None; usize::from(code.registers)];
        for (index, instr) in code.instrs.iter().enumerate() {
            let pc = Pc(index as u32);
            if let Some(entry) = analysis.kinds_at(pc) {
                kinds.copy_from_slice(entry);
            }
            let is_reference = |register: &Reg| kinds[register.index()] == Some(Kind::Ref);
            maps.insert(pc, Stage::Before, analysis.live(pc).filter(is_reference));
            // Calls and locking can throw too, so no frame rests at any other instruction.
            if instr.can_throw() {
                maps.insert(pc, Stage::During, analysis.live_across(code, pc).filter(is_reference));
            }
            apply(instr, &mut kinds);
        }
        maps
    }

    fn row(&self, pc: Pc, stage: Stage) -> usize {
        (2 * pc.index() + stage as usize) * self.stride
    }

    fn insert(&mut self, pc: Pc, stage: Stage, registers: impl Iterator<Item = Reg>) {
        let row = self.row(pc, stage);
        for register in registers {
            self.bits[row + register.index() / 8] |= 1 << (register.0 % 8);
        }
    }

    /// The registers that are live at this stage of `pc` and hold references.
    pub fn at(&self, pc: Pc, stage: Stage) -> impl Iterator<Item = Reg> {
        members(self.bits[self.row(pc, stage)..][..self.stride].iter().map(|&byte| u64::from(byte)), 8)
    }
}
