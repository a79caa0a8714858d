//! The syntax of one flag.

use std::ffi::OsStr;

use crate::cli::text::{split_assignment, strip_prefix};

/// What follows `-XX:`, taken apart.
pub enum Setting<'a> {
    Switch(bool),
    Value(&'a OsStr),
    Missing,
}

pub fn split(flag: &OsStr) -> (&str, Setting<'_>) {
    let (name, setting) = match (strip_prefix(flag, "+"), strip_prefix(flag, "-"), split_assignment(flag)) {
        (Some(name), ..) => (name, Setting::Switch(true)),
        (_, Some(name), _) => (name, Setting::Switch(false)),
        (.., (name, value)) => (name, value.map_or(Setting::Missing, Setting::Value)),
    };
    (name.to_str().unwrap_or_default(), setting)
}
