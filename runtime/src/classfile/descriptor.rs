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

/// Before version 49 a name had to be a Java identifier.
const FIRST_VERSION_WITH_FREE_NAMES: u16 = 49;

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

fn is_binary_name(name: &[u8], major: u16) -> bool {
    if major < FIRST_VERSION_WITH_FREE_NAMES {
        return is_identifier(name, true);
    }
    let mut previous = b'/';
    for &byte in name {
        if matches!(byte, b'.' | b';' | b'[') || byte == b'/' && previous == b'/' {
            return false;
        }
        previous = byte;
    }
    previous != b'/'
}

/// Whether a `Class` entry may hold `name` in a class file of version `major`.
pub fn is_class_name(name: &[u8], major: u16) -> bool {
    if name.starts_with(b"[") { is_field_descriptor(name, major) } else { is_binary_name(name, major) }
}

/// Whether a field or local variable may be called `name`.
pub fn is_field_name(name: &[u8], major: u16) -> bool {
    if major < FIRST_VERSION_WITH_FREE_NAMES {
        return is_identifier(name, false);
    }
    !name.is_empty() && !name.iter().any(|byte| matches!(byte, b'.' | b';' | b'[' | b'/'))
}

/// Whether a method may be called `name`.
pub fn is_method_name(name: &[u8], major: u16) -> bool {
    matches!(name, b"<init>" | b"<clinit>")
        || is_field_name(name, major) && !name.iter().any(|byte| matches!(byte, b'<' | b'>'))
}

/// Whether `descriptor` is the type of a field.
pub fn is_field_descriptor(descriptor: &[u8], major: u16) -> bool {
    let dimensions = dimensions(descriptor);
    dimensions <= MAX_DIMENSIONS
        && match &descriptor[dimensions..] {
            [b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D'] => true,
            [b'L', name @ .., b';'] => is_binary_name(name, major),
            _ => false,
        }
}

/// Whether `descriptor` is the type of a method. The limit on parameters is not checked.
pub fn is_method_descriptor(descriptor: &[u8], major: u16) -> bool {
    let Some(mut rest) = descriptor.strip_prefix(b"(") else { return false };
    while let Some((parameter, after)) = split_field(rest) {
        if !is_field_descriptor(parameter, major) {
            return false;
        }
        rest = after;
    }
    rest.strip_prefix(b")").is_some_and(|result| result == b"V" || is_field_descriptor(result, major))
}
