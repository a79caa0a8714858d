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

/// With commas between the thousands.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// In the largest unit that fits. A kilobyte has 1,024 bytes, as in `-Xmx`.
pub fn size(bytes: u64) -> String {
    let mut units = [("GB", 30), ("MB", 20), ("KB", 10)].into_iter();
    match units.find(|(_, shift)| bytes >> shift != 0) {
        Some((unit, shift)) => format!("{:.1} {unit}", bytes as f64 / (1u64 << shift) as f64),
        None => format!("{bytes} B"),
    }
}

/// Of a noun that takes `s` or `es`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(count as u64))
}
