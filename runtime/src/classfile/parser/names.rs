//! Checks of names and descriptors. Each `Utf8` entry is checked once per role, however often it is used.

use super::error::{FormatError, Parsed, format_error};
use super::state::Parser;
use crate::classfile::syntax::{Flaw, Syntax};
use crate::classfile::{CpIndex, descriptor, mutf8};

/// What a `Utf8` entry is used as. Each is a bit in `Parser::legal_roles`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    ClassName = 1,
    FieldName = 2,
    MethodName = 4,
    FieldDescriptor = 8,
    MethodDescriptor = 16,
}

impl<'a> Parser<'a, '_> {
    /// Reads the index of a name or descriptor, and checks its text. `adjective` and `what` go in the message.
    #[inline]
    pub(super) fn text(&mut self, role: Role, member: &[u8], adjective: &str, what: &str) -> Parsed<&'a [u8]> {
        let index = self.index()?;
        let Some(text) = self.pool.utf8(index) else {
            return Err(self.fault(format_args!("{adjective} constant pool index {} for {what}", index.0)));
        };
        self.check_role(index, role, member)?;
        Ok(text)
    }

    /// Checks the `Utf8` entry at `index`. For a descriptor, `member` is the name that goes with it.
    #[inline]
    pub(super) fn check_role(&mut self, index: CpIndex, role: Role, member: &[u8]) -> Parsed {
        match self.legal_roles.get(usize::from(index.0)) {
            Some(roles) if roles & role as u8 == 0 => self.check_new_role(index, role, member),
            _ => Ok(()),
        }
    }

    fn check_new_role(&mut self, index: CpIndex, role: Role, member: &[u8]) -> Parsed {
        let text = self.pool.utf8(index).unwrap_or_default();
        let syntax = Syntax { major: self.major, jdk: self.options.jdk };
        let verdict = match role {
            Role::ClassName => syntax.class_name(text),
            Role::FieldName => syntax.field_name(text),
            Role::MethodName => syntax.method_name(text),
            Role::FieldDescriptor => syntax.field_descriptor(text),
            Role::MethodDescriptor => syntax.method_descriptor(text),
        };
        verdict.map_err(|flaw| self.illegal(text, role, member, flaw))?;
        self.legal_roles[usize::from(index.0)] |= role as u8;
        Ok(())
    }

    #[cold]
    fn illegal(&self, text: &[u8], role: Role, member: &[u8], flaw: Flaw) -> Box<FormatError> {
        let (shown, class) = (mutf8::to_string(text), self.name());
        match (flaw, role) {
            (Flaw::TooManyDimensions, _) => {
                self.fault(format_args!("Array type descriptor has more than 255 dimensions"))
            }
            (Flaw::ClassInDescriptor, _) if self.options.jdk.has_lax_format_checks => {
                self.fault(format_args!("Class name contains illegal character '.' in descriptor"))
            }
            (Flaw::ClassInDescriptor, _) => {
                self.fault(format_args!("Class name is empty or contains illegal character in descriptor"))
            }
            (_, Role::ClassName) => self.fault(format_args!("Illegal class name \"{shown}\"")),
            (_, Role::FieldName) => format_error(format!("Illegal field name \"{shown}\" in class {class}")),
            (_, Role::MethodName) => format_error(format!("Illegal method name \"{shown}\" in class {class}")),
            (_, Role::FieldDescriptor) => self.illegal_descriptor("Field", member, text),
            (_, Role::MethodDescriptor) => self.illegal_descriptor("Method", member, text),
        }
    }

    /// Checks that an initialisation method has the descriptor that its name demands (JVMS 2.9).
    pub(super) fn check_initialiser(&self, name: &[u8], descriptor: &[u8]) -> Parsed {
        let takes_nothing = name == b"<clinit>" && self.major >= 51 && !self.options.jdk.has_lax_format_checks;
        if name.starts_with(b"<") && (descriptor::result(descriptor) != b"V" || takes_nothing && descriptor != b"()V") {
            return Err(self.illegal_descriptor("Method", name, descriptor));
        }
        Ok(())
    }

    #[cold]
    pub(super) fn illegal_descriptor(&self, kind: &str, name: &[u8], descriptor: &[u8]) -> Box<FormatError> {
        let (name, descriptor) = (mutf8::to_string(name), mutf8::to_string(descriptor));
        format_error(format!("{kind} \"{name}\" in class {} has illegal signature \"{descriptor}\"", self.name()))
    }
}
