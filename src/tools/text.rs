//! How the tools write for people and for scripts.

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Json,
}

/// Users' text for a terminal, with control characters written out.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        if character.is_control() { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown
}

/// A class's internal name as people write it.
pub fn dotted(name: &[u8]) -> String {
    rjit_runtime::classfile::mutf8::to_string(name).replace('/', ".")
}
