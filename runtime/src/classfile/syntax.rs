//! Which names and descriptors are legal (JVMS 4.2, 4.3).

use super::mutf8;
use crate::library::Jdk;

/// The most dimensions that an array type may have.
pub const MAX_DIMENSIONS: usize = 255;

/// The number of dimensions of a field descriptor or class name; zero if it is no array.
pub fn dimensions(descriptor: &[u8]) -> usize {
    descriptor.iter().take_while(|&&byte| byte == b'[').count()
}

/// Why a name or descriptor is illegal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Malformed,
    TooManyDimensions,
    /// The name between `L` and `;` is illegal.
    ClassInDescriptor,
}

/// The rules for names in a class file of version `major`.
#[derive(Clone, Copy, Debug)]
pub struct Syntax {
    pub major: u16,
    pub jdk: &'static Jdk,
}

fn well_formed(holds: bool) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(Flaw::Malformed) }
}

impl Syntax {
    /// Checks what a `Class` entry holds: a binary name or an array type.
    pub fn class_name(self, name: &[u8]) -> Result<(), Flaw> {
        if name.starts_with(b"[") { self.field_descriptor(name) } else { well_formed(self.is_binary_name(name)) }
    }

    /// Checks the name of a field or local variable.
    pub fn field_name(self, name: &[u8]) -> Result<(), Flaw> {
        if self.needs_identifiers() {
            return well_formed(is_identifier(name, Slashes::Forbidden));
        }
        well_formed(!name.is_empty() && !name.iter().any(|byte| matches!(byte, b'.' | b';' | b'[' | b'/')))
    }

    /// Checks the name of a method.
    pub fn method_name(self, name: &[u8]) -> Result<(), Flaw> {
        if matches!(name, b"<init>" | b"<clinit>") {
            return Ok(());
        }
        self.field_name(name).and(well_formed(!name.iter().any(|byte| matches!(byte, b'<' | b'>'))))
    }

    /// Checks the type of a field.
    pub fn field_descriptor(self, descriptor: &[u8]) -> Result<(), Flaw> {
        well_formed(self.after_field_descriptor(descriptor)?.is_empty())
    }

    /// Checks the type of a method, but not the limit on its parameters.
    pub fn method_descriptor(self, descriptor: &[u8]) -> Result<(), Flaw> {
        let mut rest = descriptor.strip_prefix(b"(").ok_or(Flaw::Malformed)?;
        loop {
            match rest {
                b")V" => return Ok(()),
                [b')', result @ ..] => return self.field_descriptor(result),
                _ => rest = self.after_field_descriptor(rest)?,
            }
        }
    }

    fn after_field_descriptor(self, text: &[u8]) -> Result<&[u8], Flaw> {
        let dimensions = dimensions(text);
        if dimensions > MAX_DIMENSIONS {
            return Err(Flaw::TooManyDimensions);
        }
        match &text[dimensions..] {
            [b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D', rest @ ..] => Ok(rest),
            [b'L', rest @ ..] => {
                let end = rest.iter().position(|&byte| byte == b';').ok_or(Flaw::Malformed)?;
                let name = &rest[..end];
                if self.needs_identifiers() {
                    well_formed(is_identifier(name, Slashes::Allowed))?;
                } else if name.contains(&b'.') || !self.jdk.has_lax_format_checks && !self.is_binary_name(name) {
                    return Err(Flaw::ClassInDescriptor);
                }
                Ok(&rest[end + 1..])
            }
            _ => Err(Flaw::Malformed),
        }
    }

    fn is_binary_name(self, name: &[u8]) -> bool {
        if self.needs_identifiers() {
            return is_identifier(name, Slashes::Allowed);
        }
        // Folds without an early exit compile to vector code.
        let has_reserved = name.iter().fold(false, |found, byte| found | matches!(byte, b'.' | b';' | b'['));
        let has_empty_part = || {
            let doubled = name.iter().zip(&name[1..]).fold(false, |found, (&a, &b)| found | (a == b'/') & (b == b'/'));
            doubled || name.starts_with(b"/") || name.ends_with(b"/")
        };
        !name.is_empty() && !has_reserved && (self.jdk.has_lax_format_checks || !has_empty_part())
    }

    /// Before version 49 a name had to be a Java identifier.
    fn needs_identifiers(self) -> bool {
        self.major < 49
    }
}

/// Whether a name may have packages.
#[derive(Clone, Copy, PartialEq)]
enum Slashes {
    Allowed,
    Forbidden,
}

fn is_identifier(name: &[u8], slashes: Slashes) -> bool {
    let characters = char::decode_utf16(mutf8::units(name));
    let legal = |(i, character): (usize, Result<char, _>)| match character {
        Ok('/') => slashes == Slashes::Allowed,
        Ok('_' | '$' | '\u{a2}'..='\u{a5}' | '\u{20a0}'..='\u{20c0}' | '\u{203f}' | '\u{2040}') => true,
        Ok('\0' | '\u{80}'..='\u{9f}' | '\u{ad}' | '\u{300}'..='\u{36f}') => i > 0,
        Ok(character) => character.is_alphabetic() || i > 0 && character.is_numeric(),
        Err(_) => false,
    };
    !name.is_empty() && !name.windows(2).any(|pair| pair == b"//") && characters.enumerate().all(legal)
}
