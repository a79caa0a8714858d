//! Names and descriptors (JVMS 4.2, 4.3). No function panics on an illegal one.

use super::mutf8;

/// The most dimensions that an array type may have.
pub const MAX_DIMENSIONS: usize = 255;

/// The number of dimensions of a field descriptor or class name; zero if it is no array.
pub fn dimensions(descriptor: &[u8]) -> usize {
    descriptor.iter().take_while(|&&byte| byte == b'[').count()
}

/// Splits off the field descriptor at the start of `text`.
#[inline]
fn split_field(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let element = dimensions(text);
    let last = match text.get(element)? {
        b')' => return None,
        b'L' => element + text[element..].iter().position(|&byte| byte == b';')?,
        _ => element,
    };
    Some(text.split_at(last + 1))
}

/// The descriptors of a method's parameters.
pub fn parameters(method_descriptor: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let mut rest = method_descriptor.get(1..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (parameter, after) = split_field(rest)?;
        rest = after;
        Some(parameter)
    })
}

/// The descriptor of a method's result, `V` included.
pub fn result(method_descriptor: &[u8]) -> &[u8] {
    // A class name may contain `)`, so the parameters must be walked.
    let length: usize = parameters(method_descriptor).map(<[u8]>::len).sum();
    method_descriptor.get(length + 2..).unwrap_or(b"V")
}

/// The local-variable or stack slots that a value takes: none for `V`, two for `J` and `D`.
pub fn slots(descriptor: &[u8]) -> usize {
    match descriptor {
        b"V" => 0,
        b"J" | b"D" => 2,
        _ => 1,
    }
}

/// The slots that a method's parameters take, without the receiver.
pub fn parameter_slots(method_descriptor: &[u8]) -> usize {
    parameters(method_descriptor).map(slots).sum()
}

/// The class of a reference type: `Lx;` gives `x`, and an array is its own name.
pub fn class_name(field_descriptor: &[u8]) -> Option<&[u8]> {
    match field_descriptor {
        [b'L', name @ .., b';'] => Some(name),
        [b'[', ..] => Some(field_descriptor),
        _ => None,
    }
}

/// The type as Java source writes it: `int[]`, `java.lang.String`.
pub fn external(field_descriptor: &[u8]) -> String {
    let dimensions = dimensions(field_descriptor);
    let element = match &field_descriptor[dimensions..] {
        b"Z" => b"boolean",
        b"B" => &b"byte"[..],
        b"C" => b"char",
        b"S" => b"short",
        b"I" => b"int",
        b"J" => b"long",
        b"F" => b"float",
        b"D" => b"double",
        b"V" => b"void",
        other => class_name(other).unwrap_or(other),
    };
    mutf8::to_string(element).replace('/', ".") + &"[]".repeat(dimensions)
}

/// Whether a `Class` entry may hold `name` in a class file of version `major`.
pub fn is_class_name(name: &[u8], major: u16) -> bool {
    Syntax { major, jdk: u16::MAX }.class_name(name).is_ok()
}

/// Why a name or descriptor is illegal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Malformed,
    TooManyDimensions,
    /// The name between `L` and `;` is illegal.
    ClassInDescriptor,
}

/// The rules for names in a class file of version `major`. JDK 8 applies fewer of them than later JDKs.
#[derive(Clone, Copy, Debug)]
pub struct Syntax {
    pub major: u16,
    pub jdk: u16,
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
            return well_formed(is_identifier(name, false));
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
        match &text[dimensions..] {
            _ if dimensions > MAX_DIMENSIONS => Err(Flaw::TooManyDimensions),
            [b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D', rest @ ..] => Ok(rest),
            [b'L', rest @ ..] => {
                let end = rest.iter().position(|&byte| byte == b';').ok_or(Flaw::Malformed)?;
                let name = &rest[..end];
                if self.needs_identifiers() {
                    well_formed(is_identifier(name, true))?;
                } else if name.contains(&b'.') || self.jdk > 8 && !self.is_binary_name(name) {
                    return Err(Flaw::ClassInDescriptor);
                }
                Ok(&rest[end + 1..])
            }
            _ => Err(Flaw::Malformed),
        }
    }

    fn is_binary_name(self, name: &[u8]) -> bool {
        if self.needs_identifiers() {
            return is_identifier(name, true);
        }
        // Folds without an early exit compile to vector code.
        let has_reserved = name.iter().fold(false, |found, byte| found | matches!(byte, b'.' | b';' | b'['));
        let has_empty_part = || {
            let doubled = name.iter().zip(&name[1..]).fold(false, |found, (&a, &b)| found | (a == b'/') & (b == b'/'));
            doubled || name.starts_with(b"/") || name.ends_with(b"/")
        };
        !name.is_empty() && !has_reserved && (self.jdk == 8 || !has_empty_part())
    }

    /// Before version 49 a name had to be a Java identifier.
    fn needs_identifiers(self) -> bool {
        self.major < 49
    }
}

fn is_identifier(name: &[u8], is_class: bool) -> bool {
    let characters = char::decode_utf16(mutf8::units(name));
    let legal = |(i, character): (usize, Result<char, _>)| match character {
        Ok('/') => is_class,
        Ok('_' | '$' | '\u{a2}'..='\u{a5}' | '\u{20a0}'..='\u{20c0}' | '\u{203f}' | '\u{2040}') => true,
        Ok('\0' | '\u{80}'..='\u{9f}' | '\u{ad}' | '\u{300}'..='\u{36f}') => i > 0,
        Ok(character) => character.is_alphabetic() || i > 0 && character.is_numeric(),
        Err(_) => false,
    };
    !name.is_empty() && !name.windows(2).any(|pair| pair == b"//") && characters.enumerate().all(legal)
}
