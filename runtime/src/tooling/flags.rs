//! The VM's flags as text. Scripts take it apart, so it is `java`'s.

use super::manageable::Manageable;
use crate::library::Jdk;
use crate::options::FlagOrigin::{Attach, CommandLine, Default, Ergonomic, Management};
use crate::options::FlagValue::{Fraction, Integer, Switch, Text};
use crate::options::{Flag, FlagValue};

/// One line with those that are not at their default.
pub fn as_command_line(flags: &[Flag]) -> String {
    let changed = flags.iter().filter(|flag| flag.origin != Default);
    changed.map(|flag| as_option(flag) + " ").chain(["\n".into()]).collect()
}

/// A flag whose values add up is given once for each.
pub fn as_option(Flag { name, value, .. }: &Flag) -> String {
    match value {
        Switch(on) => format!("-XX:{}{name}", if *on { '+' } else { '-' }),
        _ => Vec::from_iter(type_and_text(value).1.split('\n').map(|text| format!("-XX:{name}={text}"))).join(" "),
    }
}

pub fn as_table(flags: &[Flag], jdk: &Jdk) -> String {
    ["[Global flags]\n".into()].into_iter().chain(flags.iter().map(|flag| as_row(flag, jdk))).collect()
}

fn as_row(Flag { name, value, origin }: &Flag, jdk: &Jdk) -> String {
    let (kind, text) = type_and_text(value);
    let (sign, origin) = match origin {
        Default if !jdk.prints_flag_origins => (" =", ""),
        _ if !jdk.prints_flag_origins => (":=", ""),
        Default => (" =", " {default}"),
        CommandLine => (" =", " {command line}"),
        Ergonomic => (" =", " {ergonomic}"),
        Management => (" =", " {management}"),
        Attach => (" =", " {attach}"),
    };
    let category = if Manageable::includes(name) { "manageable" } else { "product" };
    format!("{kind:>9} {name:<40}{sign} {:<41} {{{category}}}{origin}\n", text.replace('\n', ";"))
}

fn type_and_text(value: &FlagValue) -> (&'static str, String) {
    match value {
        Switch(on) => ("bool", on.to_string()),
        Integer(number) => (if *number < 0 { "intx" } else { "uintx" }, number.to_string()),
        Fraction(number) => ("double", format!("{number:.6}")),
        Text(text) => ("ccstr", text.to_string_lossy().into_owned()),
    }
}
