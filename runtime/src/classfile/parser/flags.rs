//! The legal combinations of access flags (JVMS 4.1, 4.5, 4.6).

use super::error::{FormatErrorKind, Parsed, error, format_error, require};
use super::state::Parser;
use crate::classfile::access::*;
use crate::classfile::class::class_access;
use crate::classfile::mutf8;

const FIELD_FLAGS: u16 = PUBLIC | PRIVATE | PROTECTED | STATIC | FINAL | VOLATILE | TRANSIENT | SYNTHETIC | ENUM;
const METHOD_FLAGS: u16 = PUBLIC
    | PRIVATE
    | PROTECTED
    | STATIC
    | FINAL
    | SYNCHRONIZED
    | BRIDGE
    | VARARGS
    | NATIVE
    | ABSTRACT
    | STRICT
    | SYNTHETIC;

fn has_one_visibility(flags: u16) -> bool {
    (flags & (PUBLIC | PRIVATE | PROTECTED)).count_ones() <= 1
}

impl Parser<'_, '_> {
    /// `flags` from class-file version `major` on, and none before.
    fn since(&self, major: u16, flags: u16) -> u16 {
        if self.major >= major { flags } else { 0 }
    }

    /// `STRICT` lost its meaning in version 61.
    fn strict(&self) -> u16 {
        STRICT & !self.since(61, STRICT)
    }

    /// Checks the flags of a class, and gives those that have a meaning.
    pub(super) fn class_flags(&self, flags: u16) -> Parsed<u16> {
        if flags & self.since(53, MODULE) != 0 {
            let message = format!("{} is not a class because access_flag ACC_MODULE is set", self.name());
            return Err(error(FormatErrorKind::NoClassDefFound, message));
        }
        let flags = class_access(flags, self.major);
        let legal = if flags & INTERFACE != 0 {
            flags & (ABSTRACT | FINAL | self.since(49, SUPER | ENUM)) == ABSTRACT
        } else {
            flags & (ABSTRACT | FINAL) != ABSTRACT | FINAL && flags & self.since(49, ANNOTATION) == 0
        };
        if !legal && self.checks() {
            return Err(format_error(format!("Illegal class modifiers in class {}: 0x{flags:X}", self.name())));
        }
        Ok(flags)
    }

    /// Checks the flags of a field, and gives those that have a meaning.
    pub(super) fn field_flags(&self, flags: u16) -> Parsed<u16> {
        let flags = flags & FIELD_FLAGS;
        let legal = if self.is_interface {
            flags & !(SYNTHETIC | ENUM) == PUBLIC | STATIC | FINAL && flags & self.since(49, ENUM) == 0
        } else {
            has_one_visibility(flags) && flags & (FINAL | VOLATILE) != FINAL | VOLATILE
        };
        if !legal && self.checks() {
            return Err(format_error(format!("Illegal field modifiers in class {}: 0x{flags:X}", self.name())));
        }
        Ok(flags)
    }

    /// Checks the flags of a method, and gives those that have a meaning.
    pub(super) fn method_flags(&self, flags: u16, name: &[u8]) -> Parsed<u16> {
        if name == b"<clinit>" {
            let is_initialiser = self.major < 51 || flags & STATIC != 0;
            // To JDK 8 it is an instance method that nothing can call.
            if !is_initialiser && self.options.jdk.has_lax_format_checks {
                return Ok(flags & (ABSTRACT | NATIVE | STRICT));
            }
            require!(self, is_initialiser, "Method <clinit> is not static");
            return Ok(STATIC | flags & self.since(51, self.strict()));
        }
        if self.checks() && !self.are_legal_method_flags(flags, name) {
            let (name, class) = (mutf8::to_string(name), self.name());
            return Err(format_error(format!("Method {name} in class {class} has illegal modifiers: 0x{flags:X}")));
        }
        Ok(flags & METHOD_FLAGS)
    }

    fn are_legal_method_flags(&self, flags: u16, name: &[u8]) -> bool {
        let none_of = |forbidden: u16| flags & forbidden == 0;
        let is_abstract = !none_of(ABSTRACT);
        if !self.is_interface {
            let forbidden = if name == b"<init>" {
                STATIC | FINAL | SYNCHRONIZED | NATIVE | ABSTRACT | self.since(49, BRIDGE)
            } else if is_abstract {
                FINAL | NATIVE | PRIVATE | STATIC | self.since(49, SYNCHRONIZED | self.strict())
            } else {
                0
            };
            let is_lax = name == b"<init>" && self.options.jdk.has_lax_format_checks;
            (has_one_visibility(flags) || is_lax) && none_of(forbidden)
        } else if self.major >= 52 {
            none_of(PUBLIC) != none_of(PRIVATE)
                && none_of(NATIVE | PROTECTED | FINAL | SYNCHRONIZED)
                && (!is_abstract || none_of(PRIVATE | STATIC | self.strict()))
        } else {
            let visibility = if self.options.jdk.has_lax_format_checks { 0 } else { PRIVATE | PROTECTED };
            let forbidden = STATIC | FINAL | NATIVE | self.since(49, visibility | SYNCHRONIZED | STRICT);
            !none_of(PUBLIC) && is_abstract && none_of(forbidden)
        }
    }
}
