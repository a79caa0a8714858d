//! Writing calls of the library's methods.

use crate::classfile::writer::ClassWriter;
use crate::library::KnownMethod;

impl ClassWriter {
    pub(super) fn call(&mut self, opcode: u8, method: &KnownMethod) -> &mut Self {
        let [class, name, descriptor] = method.parts();
        self.member(opcode, class, name, descriptor)
    }
}
