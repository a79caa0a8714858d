//! Tools that watch or measure a program without changing what it does.

mod background;
pub mod cache;
pub mod compare;
pub mod explain;
mod inspect;
pub mod loaders;
pub mod log;
pub mod report;
mod sources;
pub mod summary;
pub mod verify;

/// Users' text for a terminal, with control characters written out.
fn printable(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        if character.is_control() { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown
}

/// A class's internal name as people write it.
fn dotted(name: &[u8]) -> String {
    rjit_runtime::classfile::mutf8::to_string(name).replace('/', ".")
}
