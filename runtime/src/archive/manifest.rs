//! What a jar's manifest says of its program.

use super::jar::read_from_jar;
use std::path::Path;

/// The class that the program starts in. A jar whose main class only unpacks it names that as `Start-Class`.
pub fn start_class_of(jar: &Path) -> Option<String> {
    let manifest = read_from_jar(jar, "META-INF/MANIFEST.MF")?;
    attribute(&manifest, "Start-Class:").or_else(|| attribute(&manifest, "Main-Class:"))
}

/// Of the main section. A line that starts with a space continues the one before, perhaps in the middle of a character.
fn attribute(manifest: &[u8], start: &str) -> Option<String> {
    let lines = manifest.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    let mut lines = lines.take_while(|line| !line.is_empty());
    let first = lines.find_map(|line| {
        let (name, value) = line.split_at_checked(start.len())?;
        name.eq_ignore_ascii_case(start.as_bytes()).then_some(value)
    })?;
    let value: Vec<u8> =
        [first].into_iter().chain(lines.map_while(|line| line.strip_prefix(b" "))).flatten().copied().collect();
    Some(String::from_utf8_lossy(&value).trim().to_owned()).filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_may_be_continued() {
        let manifest = b"Class-Path: a\r\n b\r\nmain-class: p.Caf\xc3\r\n \xa9\r\nOther: c\r\n\r\nStart-Class: d\r\n";
        assert_eq!(attribute(manifest, "Main-Class:").as_deref(), Some("p.Café"));
        assert_eq!(attribute(manifest, "Start-Class:"), None);
    }
}
