//! The values that the command line gives the flags.

use std::ffi::{OsStr, OsString};

use rjit_runtime::options::{Flag, FlagOrigin, FlagValue};

use super::obeyed::{FLAGS, Kind};
use super::setting::{Setting, split};
use super::unsupported;
use crate::cli::definition::parse_size;

const TUNING_FLAGS: &str = include_str!("../tuning_flags.txt");

/// The flags that have no long option, with the values that they have been given so far.
#[derive(Debug)]
pub struct Flags {
    /// In the order of [`FLAGS`].
    pub(super) values: Vec<Flag>,
    /// Each as it was written after `-XX:`, with the feature that it asks for.
    unsupported: Vec<(String, &'static str)>,
}

impl Default for Flags {
    fn default() -> Self {
        let flag = |(name, kind): &(&'static str, Kind)| Flag {
            name,
            value: kind.default_value(),
            origin: FlagOrigin::Default,
        };
        Flags { values: FLAGS.iter().map(flag).collect(), unsupported: Vec::new() }
    }
}

impl Flags {
    /// Takes what follows `-XX:`. An error is worded as java's.
    pub fn set(&mut self, flag: &OsStr) -> Result<(), String> {
        let (name, setting) = split(flag);
        if let Some(index) = FLAGS.iter().position(|(known, _)| *known == name) {
            let current = &mut self.values[index];
            current.value = match (&FLAGS[index].1, setting) {
                (Kind::Switch(_), Setting::Switch(on)) => FlagValue::Switch(on),
                (Kind::Switch(_), _) => return Err(format!("Missing +/- setting for VM option '{}'", flag.display())),
                (_, Setting::Switch(_)) => return Err(format!("Unexpected +/- setting in VM option '{name}'")),
                (kind, Setting::Value(text)) => {
                    parse(kind, text, &current.value).ok_or_else(|| improper(flag, kind))?
                }
                (kind, Setting::Missing) => return Err(improper(flag, kind)),
            };
            current.origin = FlagOrigin::CommandLine;
        } else if unsupported::knows(name) {
            let text = flag.to_string_lossy();
            self.unsupported.retain(|(earlier, _)| split(earlier.as_ref()).0 != name);
            if let Some(feature) = unsupported::feature(&text) {
                self.unsupported.push((text.into_owned(), feature));
            }
        } else if matches!(setting, Setting::Missing) || !is_tuning(name) {
            return Err(format!("Unrecognized VM option '{}'", flag.to_string_lossy().trim_start_matches(['+', '-'])));
        }
        Ok(())
    }

    /// The options that ask for what rjit lacks, each with that feature.
    pub fn unsupported(&self) -> impl Iterator<Item = (String, &'static str)> {
        self.unsupported.iter().map(|(flag, feature)| (format!("-XX:{flag}"), *feature))
    }

    fn get(&self, name: &str) -> &Flag {
        self.values.iter().find(|flag| flag.name == name).expect("the flag is in the table")
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.get(name).origin == FlagOrigin::CommandLine
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name).value == FlagValue::Switch(true)
    }

    pub(super) fn integer(&self, name: &str) -> i128 {
        let FlagValue::Integer(number) = self.get(name).value else { panic!("{name} is no integer") };
        number
    }

    /// The value, if it was given and is not negative.
    pub fn size(&self, name: &str) -> Option<usize> {
        self.integer(name).try_into().ok().filter(|_| self.is_given(name))
    }

    pub fn text(&self, name: &str) -> OsString {
        let FlagValue::Text(text) = &self.get(name).value else { panic!("{name} is no text") };
        text.clone()
    }
}

fn is_tuning(name: &str) -> bool {
    TUNING_FLAGS.split_ascii_whitespace().any(|known| known == name)
}

fn parse(kind: &Kind, text: &OsStr, earlier: &FlagValue) -> Option<FlagValue> {
    match (kind, earlier) {
        (Kind::Integer(_, range), _) => {
            let text = text.to_str()?;
            let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
            Some(sign * parse_size(digits)? as i128).filter(|number| range.contains(number)).map(FlagValue::Integer)
        }
        (Kind::Commands, FlagValue::Text(earlier)) if !earlier.is_empty() => {
            Some(FlagValue::Text([earlier, text].join(OsStr::new("\n"))))
        }
        _ => Some(FlagValue::Text(text.into())),
    }
}

fn improper(flag: &OsStr, kind: &Kind) -> String {
    let expected = match kind {
        Kind::Integer(_, range) => format!("a whole number from {} to {}", range.start(), range.end()),
        _ => "given a value".into(),
    };
    format!("Improperly specified VM option '{}'\nIt must be {expected}.", flag.display())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::spelling::{self, Meaning};

    fn flags(line: &str) -> Result<Flags, String> {
        let mut flags = Flags::default();
        line.split(' ').try_for_each(|flag| flags.set(flag.as_ref())).map(|()| flags)
    }

    #[test]
    fn a_flag_is_of_one_kind() {
        let has_long_option = |name: &str| {
            let spellings = [format!("-XX:+{name}"), format!("-XX:{name}=1")];
            spellings.iter().all(|option| matches!(spelling::vm_option(option.as_ref()), Meaning::Long(_)))
        };
        for name in TUNING_FLAGS.split_ascii_whitespace() {
            assert!(!unsupported::knows(name) && !has_long_option(name), "{name}");
        }
        for (name, _) in FLAGS {
            assert!(!is_tuning(name) && !unsupported::knows(name), "{name}");
        }
    }

    #[test]
    fn commands_add_up_and_other_values_replace() {
        let flags =
            flags("OnError=a OnError=b ErrorFile=a ErrorFile=b=c MaxMetaspaceSize=1 MaxMetaspaceSize=2k").unwrap();
        assert_eq!((flags.text("OnError"), flags.text("ErrorFile")), ("a\nb".into(), "b=c".into()));
        assert_eq!((flags.size("MaxMetaspaceSize"), flags.size("AutoBoxCacheMax")), (Some(2048), None));
    }

    #[test]
    fn only_the_last_setting_of_an_unsupported_flag_counts() {
        let line = "+HeapDumpAfterFullGC +PauseAtExit -PauseAtExit hashCode=5 AOTMode=auto MallocLimit=1g";
        let warned: Vec<_> = flags(line).unwrap().unsupported().map(|(option, _)| option).collect();
        assert_eq!(warned, ["-XX:+HeapDumpAfterFullGC", "-XX:MallocLimit=1g"]);
    }

    #[test]
    fn bad_values_are_refused_as_java_does() {
        for (flag, start) in [
            ("+ErrorFile", "Unexpected +/- setting in VM option 'ErrorFile'"),
            ("MaxFDLimit=1", "Missing +/- setting for VM option 'MaxFDLimit=1'"),
            ("SoftRefLRUPolicyMSPerMB=x", "Improperly specified VM option 'SoftRefLRUPolicyMSPerMB=x'"),
            ("CompressedClassSpaceSize=100k", "Improperly specified VM option 'CompressedClassSpaceSize=100k'"),
            ("+Absent", "Unrecognized VM option 'Absent'"),
        ] {
            assert!(flags(flag).unwrap_err().starts_with(start), "{flag}");
        }
    }
}
