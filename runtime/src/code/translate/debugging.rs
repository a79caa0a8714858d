//! What debuggable code has more: a mark before each bytecode, and its local variables kept while they are in scope.
//!
//! The operand stack holds copies of locals there, so that a debugger which changes one changes no operand.

use super::error::Result;
use super::translator::{Fidelity, Translator};
use crate::classfile::opcode::{MONITORENTER, MONITOREXIT};
use crate::classfile::{CodeAttribute, LocalVariable};
use crate::code::{Instr, Mark, Reg, Shown};

impl Translator<'_> {
    pub(super) fn is_debuggable(&self) -> bool {
        self.fidelity == Fidelity::Debuggable
    }

    pub(super) fn mark(&mut self, mark: Mark) {
        if self.is_debuggable() {
            self.emit(Instr::Mark(mark));
        }
    }

    /// Follows the load of a local. A lock stays in its local, by which locking is proved to be structured.
    pub(super) fn copy_loaded(&mut self, local: Reg) -> Result<()> {
        if self.is_debuggable() && !matches!(self.bytecode.get(self.next), Some(&(MONITORENTER | MONITOREXIT))) {
            self.evacuate(local, self.stack.len() - 1)?;
        }
        Ok(())
    }

    /// The arguments are shown throughout, since a debugger may have the method called with them again.
    pub(super) fn show_variables(&mut self, attribute: &CodeAttribute) {
        if !self.is_debuggable() {
            return;
        }
        let arguments = self.code.arguments.len() as u16;
        self.code.shown.extend((0..arguments).map(|index| Shown { register: Reg(index), bcis: 0..u32::MAX }));
        for LocalVariable { start, length, slot, .. } in attribute.local_variables(self.pool) {
            if let Some(&Some(register)) = self.locals.get(usize::from(slot)) {
                let bcis = u32::from(start)..u32::from(start) + u32::from(length);
                self.code.shown.push(Shown { register, bcis });
            }
        }
    }
}
