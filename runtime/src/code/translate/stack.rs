//! The operand stack as it exists during translation, and the registers behind it.

use super::entry::{Entry, Value};
use super::error::Result;
use super::translator::Translator;
use crate::classfile::BasicType;
use crate::classfile::instruction::{self, Shuffle};
use crate::classfile::opcode::{DUP, DUP2};
use crate::code::{Instr, Kind, Reg};

impl Translator<'_> {
    fn temporary(&mut self, depth: usize) -> Result<Reg> {
        if self.temporaries.len() <= depth {
            self.temporaries.resize(depth + 1, None);
        }
        match self.temporaries[depth] {
            Some(register) => Ok(register),
            None => {
                let register = self.new_register()?;
                self.temporaries[depth] = Some(register);
                Ok(register)
            }
        }
    }

    /// The first temporary from `depth` on that no entry names.
    fn free_temporary(&mut self, mut depth: usize) -> Result<Reg> {
        loop {
            let register = self.temporary(depth)?;
            if self.mentions[register.index()] == 0 {
                return Ok(register);
            }
            depth += 1;
        }
    }

    pub(super) fn push(&mut self, value: Value, ty: BasicType) {
        if let Value::Reg(register) = value {
            self.mentions[register.index()] += 1;
        }
        self.stack.push(Entry { value, ty });
    }

    pub(super) fn pop(&mut self) -> Result<Entry> {
        let entry = self.stack[self.base(1)?];
        self.truncate(self.stack.len() - 1);
        Ok(entry)
    }

    pub(super) fn truncate(&mut self, depth: usize) {
        for entry in self.stack.drain(depth..) {
            if let Value::Reg(register) = entry.value {
                self.mentions[register.index()] -= 1;
            }
        }
    }

    /// The depth of the lowest of the top `count` entries.
    pub(super) fn base(&self, count: usize) -> Result<usize> {
        self.stack.len().checked_sub(count).ok_or_else(|| self.malformed("an operand stack underflow"))
    }

    /// The depth that lies `slots` bytecode slots below `depth`.
    pub(super) fn below(&self, mut depth: usize, mut slots: usize) -> Result<usize> {
        while slots > 0 {
            depth = depth.checked_sub(1).ok_or_else(|| self.malformed("an operand stack underflow"))?;
            slots =
                slots.checked_sub(self.stack[depth].slots()).ok_or_else(|| self.malformed("a split long or double"))?;
        }
        Ok(depth)
    }

    pub(super) fn duplicate(&mut self, shuffle: Shuffle) -> Result<()> {
        let top = self.stack.len();
        let from = self.below(top, shuffle.top)?;
        let to = self.below(from, shuffle.skipped)?;
        for depth in from..top {
            let Entry { value, ty } = self.stack[depth];
            self.push(value, ty);
        }
        self.stack[to..].rotate_right(top - from);
        Ok(())
    }

    fn rename(&mut self, depth: usize, register: Reg) {
        if let Value::Reg(old) = self.stack[depth].value {
            self.mentions[old.index()] -= 1;
        }
        self.stack[depth].value = Value::Reg(register);
        self.mentions[register.index()] += 1;
    }

    fn rename_all(&mut self, from: Reg, to: Reg) {
        let mut depth = self.stack.len();
        while self.mentions[from.index()] > 0 {
            depth -= 1;
            if self.stack[depth].value == Value::Reg(from) {
                self.rename(depth, to);
            }
        }
    }

    fn copy(&mut self, dst: Reg, entry: Entry) -> Result<()> {
        match entry.value {
            Value::Reg(src) => self.emit(Instr::Move { dst, src }),
            Value::Const(bits) => self.emit(Instr::Const { dst, kind: Kind::of(entry.ty), bits }),
            Value::ReturnAddress(_) => return Err(self.malformed("a return address used as a value")),
        }
        Ok(())
    }

    /// The register of the entry at `depth`, which is given one if it is a constant.
    pub(super) fn register_at(&mut self, depth: usize) -> Result<Reg> {
        if let Value::Reg(register) = self.stack[depth].value {
            return Ok(register);
        }
        let register = self.free_temporary(depth)?;
        self.copy(register, self.stack[depth])?;
        self.rename(depth, register);
        Ok(register)
    }

    /// The registers of the top entries, which stay on the stack until `produce` or `consume`.
    pub(super) fn operands<const N: usize>(&mut self) -> Result<[Reg; N]> {
        let base = self.base(N)?;
        let mut registers = [Reg(0); N];
        for (index, register) in registers.iter_mut().enumerate() {
            *register = self.register_at(base + index)?;
        }
        Ok(registers)
    }

    pub(super) fn consume(&mut self, operands: usize, instr: Instr) {
        self.truncate(self.stack.len() - operands);
        self.emit(instr);
    }

    /// Saves the value of `register`, which is about to be overwritten, for the entries that name it.
    pub(super) fn evacuate(&mut self, register: Reg, first_temporary: usize) -> Result<()> {
        if self.mentions[register.index()] > 0 {
            let dst = self.free_temporary(first_temporary)?;
            self.emit(Instr::Move { dst, src: register });
            self.rename_all(register, dst);
        }
        Ok(())
    }

    /// The opcode at `bci`, if only the instruction before leads there, so that the two can be translated as one.
    pub(super) fn next_opcode(&self, bci: usize) -> Option<u8> {
        self.bytecode.get(bci).copied().filter(|_| !self.survey.is_target(bci))
    }

    /// Replaces the top `operands` entries with the result of an instruction. If the bytecode goes on to store
    /// the result, the instruction writes that local.
    pub(super) fn produce(&mut self, operands: usize, ty: BasicType, instr: impl FnOnce(Reg) -> Instr) -> Result<()> {
        self.truncate(self.stack.len() - operands);
        let keeps_copy = self.next_opcode(self.next) == Some(if Kind::of(ty).is_wide() { DUP2 } else { DUP });
        let store = self.next + usize::from(keeps_copy);
        if self.next_opcode(store).is_some()
            && !self.is_debuggable()
            && let Some(slot) = instruction::stored_local(self.bytecode, store)
        {
            let dst = self.stored_local(slot, ty)?;
            if self.mentions[dst.index()] == 0 {
                self.emit(instr(dst));
                self.next = instruction::end_of(self.bytecode, store).unwrap_or(store);
                if keeps_copy {
                    self.push(Value::Reg(dst), ty);
                }
                return Ok(());
            }
        }
        let dst = self.free_temporary(self.stack.len())?;
        self.emit(instr(dst));
        self.push(Value::Reg(dst), ty);
        Ok(())
    }

    fn stored_local(&mut self, slot: usize, ty: BasicType) -> Result<Reg> {
        if Kind::of(ty).is_wide() {
            self.code.covered_slots.push(slot + 1);
        }
        self.local(slot)
    }

    pub(super) fn store(&mut self, slot: usize) -> Result<()> {
        let top = self.base(1)?;
        let entry = self.stack[top];
        if let Value::ReturnAddress(subroutine) = entry.value {
            self.truncate(top);
            self.control.note_return_address(subroutine, slot);
            self.code.covered_slots.push(slot);
            return Ok(());
        }
        let dst = self.stored_local(slot, entry.ty)?;
        if entry.value == Value::Reg(dst) {
            self.truncate(top);
            return Ok(());
        }
        self.evacuate(dst, 0)?;
        self.truncate(top);
        self.copy(dst, entry)?;
        // After `dup; astore`, `monitorenter` should name the local that `monitorexit` will.
        if top > 0 && self.stack[top - 1] == entry {
            self.rename(top - 1, dst);
        }
        Ok(())
    }

    /// Moves each entry but the top `kept` to the temporary of its depth, as a join expects.
    pub(super) fn settle(&mut self, kept: usize) -> Result<()> {
        for depth in 0..self.base(kept)? {
            let entry = self.stack[depth];
            if matches!(entry.value, Value::ReturnAddress(_)) {
                continue;
            }
            let home = self.temporary(depth)?;
            if entry.value != Value::Reg(home) {
                self.evacuate(home, depth + 1)?;
                self.copy(home, entry)?;
                self.rename(depth, home);
            }
            if Kind::of(entry.ty) == Kind::Int {
                self.stack[depth].ty = BasicType::Int;
            }
        }
        Ok(())
    }
}
