//! The flags that can be changed while the VM runs.

use crate::options::{Flag, FlagOrigin, FlagValue, options};
use parking_lot::Mutex;
use std::ffi::{OsStr, OsString};

#[derive(Clone, Copy)]
pub enum Manageable {
    HeapDumpGzipLevel,
    HeapDumpOnOutOfMemoryError,
    HeapDumpPath,
    PrintClassHistogram,
    PrintConcurrentLocks,
}

/// By `Manageable`.
const NAMES: [&str; 5] =
    ["HeapDumpGzipLevel", "HeapDumpOnOutOfMemoryError", "HeapDumpPath", "PrintClassHistogram", "PrintConcurrentLocks"];

static CHANGED: Mutex<[Option<Flag>; NAMES.len()]> = Mutex::new([const { None }; _]);

impl Manageable {
    pub fn includes(name: &str) -> bool {
        NAMES.contains(&name)
    }

    fn value(self) -> Option<FlagValue> {
        find(NAMES[self as usize]).ok().map(|flag| flag.value)
    }

    pub fn is_on(self) -> bool {
        self.value() == Some(FlagValue::Switch(true))
    }

    pub fn number(self) -> u32 {
        if let Some(FlagValue::Integer(number)) = self.value() { number as u32 } else { 0 }
    }

    pub fn text(self) -> OsString {
        if let Some(FlagValue::Text(text)) = self.value() { text } else { OsString::new() }
    }
}

fn as_it_is_now(first: &Flag) -> Flag {
    CHANGED.lock().iter().flatten().find(|changed| changed.name == first.name).unwrap_or(first).clone()
}

/// Manageable or not, with their present values.
pub fn all_flags() -> Vec<Flag> {
    options().flags.iter().map(as_it_is_now).collect()
}

pub fn find(name: &str) -> Result<Flag, String> {
    let first = options().flags.iter().find(|flag| flag.name == name);
    first.map(as_it_is_now).ok_or_else(|| format!("no such flag '{name}'"))
}

/// A switch takes `true`, `false`, `1` or `0`. The only number is a level of compression.
pub fn set(name: &str, text: &OsStr, origin: FlagOrigin) -> Result<(), String> {
    let flag = find(name)?;
    let index = NAMES.iter().position(|&it| it == name).ok_or_else(|| format!("flag '{name}' cannot be changed"))?;
    let value = match (flag.value, text.to_ascii_lowercase().to_str()) {
        (FlagValue::Text(_), _) => FlagValue::Text(text.into()),
        (FlagValue::Integer(_), digits) => match digits.and_then(|digits| digits.parse().ok()) {
            Some(level @ 0..=9) => FlagValue::Integer(level),
            _ => return Err(format!("flag '{name}' must be a number from 0 to 9")),
        },
        (_, Some("true" | "1")) => FlagValue::Switch(true),
        (_, Some("false" | "0")) => FlagValue::Switch(false),
        _ => return Err(format!("flag '{name}' must be true, false, 1 or 0")),
    };
    CHANGED.lock()[index] = Some(Flag { name: flag.name, value, origin });
    Ok(())
}
