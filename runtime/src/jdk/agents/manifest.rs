//! What an agent's manifest says, as the specification of `java.lang.instrument` defines it.

use super::locale;
use crate::archive::Jar;
use percent_encoding::percent_decode_str;
use std::path::{Path, PathBuf};

pub struct Manifest {
    pub premain_class: String,
    pub boot_class_path: Vec<PathBuf>,
    pub can_redefine: bool,
    pub can_retransform: bool,
}

impl Manifest {
    /// Fails with `java`'s message.
    pub fn read(jar: &Path) -> Result<Manifest, String> {
        let text = text_of(jar)
            .ok_or_else(|| format!("Error opening zip file or JAR manifest missing : {}", jar.display()))?;
        let attributes = main_attributes(&text);
        let get = |name: &str| {
            attributes.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
        };
        let is_true = |name| get(name).is_some_and(|value| value.eq_ignore_ascii_case("true"));
        let premain_class = get("Premain-Class")
            .ok_or_else(|| format!("Failed to find Premain-Class manifest attribute in {}", jar.display()))?;
        // Entries are relative to the jar itself, not to a link to it.
        let jar = jar.canonicalize().unwrap_or_else(|_| jar.into());
        let entries = get("Boot-Class-Path").unwrap_or_default().split_ascii_whitespace();
        Ok(Manifest {
            premain_class: premain_class.into(),
            boot_class_path: entries.filter_map(path_of).map(|path| jar.with_file_name(path)).collect(),
            can_redefine: is_true("Can-Redefine-Classes"),
            can_retransform: is_true("Can-Retransform-Classes"),
        })
    }
}

fn text_of(jar: &Path) -> Option<Vec<u8>> {
    let jar = Jar::open(jar).ok()?;
    let name = jar.entries().find(|name| name.eq_ignore_ascii_case(b"META-INF/MANIFEST.MF"))?;
    Some(jar.find(name)?.into_owned())
}

/// The main section ends at an empty line. A line that starts with a space continues the one before, perhaps in the
/// middle of a character.
fn main_attributes(text: &[u8]) -> Vec<(String, String)> {
    let lines = text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    let lines = lines.flat_map(|line| line.split(|&byte| byte == b'\r'));
    let mut headers: Vec<Vec<u8>> = Vec::new();
    for line in lines.take_while(|line| !line.is_empty()) {
        match (line.strip_prefix(b" "), headers.last_mut()) {
            (Some(rest), Some(header)) => header.extend(rest),
            _ => headers.push(line.to_vec()),
        }
    }
    let attribute = |header: &Vec<u8>| {
        String::from_utf8_lossy(header).split_once(':').map(|(name, value)| (name.into(), value.trim().into()))
    };
    headers.iter().filter_map(attribute).collect()
}

/// An entry of `Boot-Class-Path` is the path of a URI.
fn path_of(entry: &str) -> Option<PathBuf> {
    let path = entry.split_once('?').map_or(entry, |(path, _query)| path);
    let is_illegal = |character: char| character.is_ascii_control() || r##""#<>[\]^`{|}"##.contains(character);
    if path.contains(is_illegal) {
        eprintln!("WARNING: illegal character in Boot-Class-Path value: {path}");
        return None;
    }
    Some(locale::path_from_utf8(&percent_decode_str(path).collect::<Vec<u8>>()))
}
