//! Which registers of an interpreted frame hold references.
//!
//! A local variable counts until it is overwritten, as in `java`'s interpreter: programs keep a lock or a logger in a variable of
//! `main` that they never read. That is sound because a register which has the kind on all paths has been in every map since it
//! was written, and a frame that comes from compiled code has null where that kept nothing.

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

/// Rows of bits: the registers that are local variables, and those of them that hold references.
struct Variables {
    all: Vec<u8>,
    references: Vec<u8>,
}

impl Variables {
    fn of(code: &Code, stride: usize) -> Variables {
        let mut all = vec![0; stride];
        for local in code.locals.iter().flatten() {
            all[local.index() / 8] |= 1 << (local.0 % 8);
        }
        // These could outlast their variables, so they count only while they are live.
        for local in code.covered_slots.iter().filter_map(|&slot| *code.locals.get(slot)?) {
            all[local.index() / 8] &= !(1 << (local.0 % 8));
        }
        Variables { all, references: vec![0; stride] }
    }

    fn update(&mut self, register: Reg, kinds: &[Option<Kind>]) {
        let (byte, bit) = (register.index() / 8, 1 << (register.0 % 8));
        self.references[byte] &= !bit;
        if kinds[register.index()] == Some(Kind::Ref) {
            self.references[byte] |= bit & self.all[byte];
        }
    }
}

impl ReferenceMaps {
    pub fn new(code: &Code) -> ReferenceMaps {
        let analysis = Analysis::new(code);
        let stride = usize::from(code.registers).div_ceil(8);
        let mut maps = ReferenceMaps { stride, bits: vec![0; 2 * code.instrs.len() * stride].into() };
        let mut kinds = vec![None; usize::from(code.registers)];
        let mut variables = Variables::of(code, stride);
        for (index, instr) in code.instrs.iter().enumerate() {
            let pc = Pc(index as u32);
            if let Some(entry) = analysis.kinds_at(pc) {
                kinds.copy_from_slice(entry);
                code.locals.iter().flatten().for_each(|&local| variables.update(local, &kinds));
            }
            for stage in [Stage::Before, Stage::During] {
                let row = maps.row(pc, stage);
                maps.bits[row..][..stride].copy_from_slice(&variables.references);
            }
            let is_reference = |register: &Reg| kinds[register.index()] == Some(Kind::Ref);
            maps.insert(pc, Stage::Before, analysis.live(pc).filter(is_reference));
            // Calls and locking can throw too, so no frame rests at any other instruction.
            if instr.can_throw() {
                maps.insert(pc, Stage::During, analysis.live_across(code, pc).filter(is_reference));
            }
            apply(instr, &mut kinds);
            if let Some((written, _)) = instr.result() {
                variables.update(written, &kinds);
            }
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

    /// The registers that hold references at this stage of `pc`, and are live or are local variables.
    pub fn at(&self, pc: Pc, stage: Stage) -> impl Iterator<Item = Reg> {
        members(self.bits[self.row(pc, stage)..][..self.stride].iter().map(|&byte| u64::from(byte)), 8)
    }
}
