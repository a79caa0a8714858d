//! Taking descriptors apart (JVMS 4.3). No function panics on an illegal one.

use super::mutf8;
use super::syntax::Syntax;
pub use super::syntax::{MAX_DIMENSIONS, dimensions};
use crate::library::Jdk;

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
    Syntax { major, jdk: Jdk::newest() }.class_name(name).is_ok()
}
