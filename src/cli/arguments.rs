//! Gathers the options from the command line, argument files and the environment, and hands them to clap.
//!
//! Later options win. Their order is java's: those built into the JDK, `JAVA_TOOL_OPTIONS`, `JDK_JAVA_OPTIONS`, the
//! command line, `_JAVA_OPTIONS`.
//! The first argument that is neither an option nor an option's value is the program, and nothing after it is read.

use std::collections::VecDeque;
use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use clap::error::ErrorKind;
use clap::{Command, CommandFactory, FromArgMatches};

use super::definition::Cli;
use super::flags::Flags;
use super::invocation::Environment;
use super::messages::{vm_not_created, warn};
use super::spelling::{self, Meaning};
use super::text::{concat, split_assignment, strip_prefix};
use super::words;

const LARGEST_FILE: u64 = 64 << 20;

/// The long options that java's launcher passes on to the VM.
const VM_LONG_OPTIONS: &str = "module-path upgrade-module-path add-modules limit-modules add-reads add-exports \
    add-opens patch-module enable-native-access illegal-native-access sun-misc-unsafe-memory-access enable-preview \
    finalization";

#[derive(Debug)]
pub struct Arguments {
    pub cli: Cli,
    /// The VM's options in java's spelling, for the program to read.
    pub vm_options: Vec<OsString>,
    pub flags: Flags,
    /// The options that ask for what rjit lacks and do not stop the program, each with that feature.
    pub unsupported: Vec<(String, &'static str)>,
}

/// Why parsing ended without a command.
#[derive(Debug)]
pub enum Stop {
    Help,
    Refused(String),
}

impl From<String> for Stop {
    fn from(message: String) -> Self {
        Self::Refused(message)
    }
}

/// Leaves out the options that are built into the JDK.
pub fn parse(typed: Vec<OsString>, environment: Environment) -> Result<Arguments, Stop> {
    scan(typed, environment)?.finish(&[])
}

/// Reads all options but the JDK's own, since they may say which JDK that is.
pub fn scan(typed: Vec<OsString>, environment: Environment) -> Result<Scanned, String> {
    let mut scanner = Scanner { command: Cli::command(), found: Found::default() };
    scanner.scan_variable("JAVA_TOOL_OPTIONS", environment)?;
    scanner.scan_variable("JDK_JAVA_OPTIONS", environment)?;
    let program = scanner.scan(typed, Origin::CommandLine)?;
    scanner.scan_variable("_JAVA_OPTIONS", environment)?;
    Ok(Scanned { scanner, program })
}

/// What becomes of a host's options that the VM does not know.
#[derive(PartialEq)]
pub enum Unknown {
    Refused,
    Ignored,
}

/// As [`scan`], for the options of `JNI_CreateJavaVM`. Each is one word, and none is the launcher's.
pub fn scan_hosts(given: Vec<OsString>, unknown: Unknown, environment: Environment) -> Result<Scanned, String> {
    let mut scanner = Scanner { command: Cli::command(), found: Found::default() };
    scanner.scan_variable("JAVA_TOOL_OPTIONS", environment)?;
    for word in given {
        let name = split_assignment(&word).0.to_str();
        let is_launchers = spelling::launcher_option(&word).is_some()
            || matches!(name, Some("--" | "--jar" | "--module" | "--help" | "--version" | "--dry-run"));
        if is_launchers || !word.as_bytes().starts_with(b"-") {
            scanner.found.unknown.push(word);
        } else {
            scanner.scan(vec![word], Origin::Host)?;
        }
    }
    scanner.scan_variable("_JAVA_OPTIONS", environment)?;
    if unknown == Unknown::Ignored {
        scanner.found.flags.push("+IgnoreUnrecognizedVMOptions".into());
    }
    Ok(Scanned { scanner, program: Vec::new() })
}

pub struct Scanned {
    scanner: Scanner,
    program: Vec<OsString>,
}

impl Scanned {
    pub fn java_home(&self) -> Option<&Path> {
        self.scanner
            .found
            .long_options
            .iter()
            .rev()
            .find_map(|option| strip_prefix(option, "--java-home="))
            .map(Path::new)
    }

    /// `built_in` is the text of the options that `jlink` has put into the JDK.
    pub fn finish(mut self, built_in: &[u8]) -> Result<Arguments, Stop> {
        let later = std::mem::take(&mut self.scanner.found);
        self.scanner.scan_text(built_in, "the JDK's built-in options".as_ref())?;
        self.scanner.found.append(later);
        self.scanner.finish(self.program)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    CommandLine,
    Variable(&'static str),
    OptionsFile,
    Host,
}

/// Arguments still to be read. An `@file` is replaced by its words when its turn comes, and files do not nest.
struct Pending {
    typed: std::vec::IntoIter<OsString>,
    from_file: VecDeque<OsString>,
    expand_files: bool,
}

impl Pending {
    fn next(&mut self) -> Result<Option<OsString>, String> {
        while self.from_file.is_empty() {
            let Some(word) = self.typed.next() else { break };
            match strip_prefix(&word, "@").filter(|name| self.expand_files && !name.is_empty()) {
                None => return Ok(Some(word)),
                Some(escaped) if escaped.as_bytes().starts_with(b"@") => return Ok(Some(escaped.to_owned())),
                Some(file) => self.from_file = words::split_argument_file(&read(file)?).into(),
            }
        }
        Ok(self.from_file.pop_front())
    }

    fn rest(self) -> impl Iterator<Item = OsString> {
        self.from_file.into_iter().chain(self.typed)
    }
}

/// The options so far, each kind in its order.
#[derive(Default)]
struct Found {
    long_options: Vec<OsString>,
    vm_options: Vec<OsString>,
    /// As they are written after `-XX:`.
    flags: Vec<OsString>,
    unsupported: Vec<(String, &'static str)>,
    /// Refused only at the end, since `-XX:+IgnoreUnrecognizedVMOptions` may follow.
    unknown: Vec<OsString>,
}

impl Found {
    fn append(&mut self, later: Found) {
        self.long_options.extend(later.long_options);
        self.vm_options.extend(later.vm_options);
        self.flags.extend(later.flags);
        self.unsupported.extend(later.unsupported);
        self.unknown.extend(later.unknown);
    }
}

#[derive(PartialEq)]
enum Arity {
    NeedsValue,
    StandsAlone,
}

struct Scanner {
    command: Command,
    found: Found,
}

impl Scanner {
    fn scan_variable(&mut self, name: &'static str, environment: Environment) -> Result<(), String> {
        let Some(value) = environment(name).filter(|value| !value.is_empty()) else { return Ok(()) };
        let note = if name == "JDK_JAVA_OPTIONS" { "NOTE: " } else { "" };
        warn(&format!("{note}Picked up {name}: {}", value.display()));
        let words = words::split_options(value.as_bytes())
            .ok_or_else(|| format!("Error: Unmatched quote in environment variable {name}"))?;
        let program = self.scan(words, Origin::Variable(name))?;
        if !program.is_empty() {
            return Err(format!("Error: Cannot specify main class in environment variable {name}"));
        }
        Ok(())
    }

    /// Takes the text of an options file.
    fn scan_text(&mut self, text: &[u8], name: &OsStr) -> Result<(), String> {
        let words = words::split_options(text)
            .ok_or_else(|| vm_not_created(&format!("Unmatched quote in {}", name.display())))?;
        let stray = self.scan(words, Origin::OptionsFile)?.into_iter().next();
        self.found.unknown.extend(stray);
        Ok(())
    }

    /// Takes the options, and returns the program and its arguments.
    fn scan(&mut self, words: Vec<OsString>, origin: Origin) -> Result<Vec<OsString>, String> {
        let expand_files = matches!(origin, Origin::CommandLine | Origin::Variable("JDK_JAVA_OPTIONS"));
        let mut pending = Pending { typed: words.into_iter(), from_file: VecDeque::new(), expand_files };
        while let Some(word) = pending.next()? {
            let long = spelling::launcher_option(&word).map_or(word.as_os_str(), OsStr::new);
            let (name, value) = split_assignment(long);
            if let Origin::Variable(variable) = origin
                && matches!(name.to_str(), Some("--jar" | "--module" | "--help" | "--version" | "--dry-run"))
            {
                let option = word.display();
                return Err(format!("Error: Option {option} is not allowed in environment variable {variable}"));
            }
            if !word.as_bytes().starts_with(b"-") {
                return Ok([word].into_iter().chain(pending.rest()).collect());
            } else if word == "--" {
                break;
            } else if word == "--disable-@files" {
                pending.expand_files = false;
            } else if let (b"--module", Some(module)) = (name.as_bytes(), value) {
                self.found.long_options.push(name.to_owned());
                return Ok([module.to_owned()].into_iter().chain(pending.rest()).collect());
            } else if let Some(file) = strip_prefix(&word, "-XX:VMOptionsFile=") {
                if origin == Origin::OptionsFile {
                    return Err(vm_not_created("A VM options file may not refer to a VM options file."));
                }
                self.scan_text(&read(file)?, file)?;
            } else if let Some(arity) = self.arity(name) {
                let long = if arity == Arity::NeedsValue && value.is_none() {
                    concat(concat(name, "="), pending.next()?.ok_or_else(|| missing_value(&word, name))?)
                } else {
                    long.to_owned()
                };
                if VM_LONG_OPTIONS.split(' ').any(|option| strip_prefix(name, "--").is_some_and(|name| name == option))
                {
                    self.found.vm_options.push(long.clone());
                }
                self.found.long_options.push(long);
            } else {
                self.take_vm_option(word)?;
            }
        }
        Ok(pending.rest().collect())
    }

    /// Of a long option, if clap knows it.
    fn arity(&self, name: &OsStr) -> Option<Arity> {
        let name = name.to_str()?.strip_prefix("--")?;
        match self.command.get_arguments().find(|argument| argument.get_long() == Some(name)) {
            Some(argument) if argument.get_action().takes_values() && !argument.is_require_equals_set() => {
                Some(Arity::NeedsValue)
            }
            Some(_) => Some(Arity::StandsAlone),
            None => (name == "help").then_some(Arity::StandsAlone),
        }
    }

    fn take_vm_option(&mut self, option: OsString) -> Result<(), String> {
        match spelling::vm_option(&option) {
            Meaning::Long(long) => self.found.long_options.push(long),
            Meaning::Flag(flag) => self.found.flags.push(flag),
            Meaning::Ignored => {}
            Meaning::Dispensable(feature) => self.found.unsupported.push((option.to_string_lossy().into(), feature)),
            Meaning::Unknown => self.found.unknown.push(option.clone()),
            Meaning::Unsupported(feature) => {
                return Err(vm_not_created(&format!("rjit does not support {feature}: {}", option.display())));
            }
        }
        let for_launcher = [
            "-server",
            "-client",
            "-Djava.class.path=",
            "-Dsun.java.command=",
            "-Dsun.java.launcher=",
            "-Dsun.java.launcher.pid=",
            "-XshowSettings",
        ];
        if !for_launcher.iter().any(|prefix| strip_prefix(&option, prefix).is_some()) {
            self.found.vm_options.push(option);
        }
        Ok(())
    }

    fn finish(self, program: Vec<OsString>) -> Result<Arguments, Stop> {
        let Found { long_options, vm_options, flags: settings, mut unsupported, unknown } = self.found;
        let mut flags = Flags::default();
        let mut faults: Vec<_> =
            unknown.iter().map(|option| format!("Unrecognized option: {}", option.display())).collect();
        for setting in &settings {
            if let Err(fault) = flags.set(setting) {
                faults.push(fault);
            }
        }
        if let Some(fault) = faults.first().filter(|_| !flags.is_on("IgnoreUnrecognizedVMOptions")) {
            return Err(vm_not_created(fault).into());
        }
        unsupported.extend(flags.unsupported());
        let words = ["rjit".into()].into_iter().chain(long_options).chain(["--".into()]).chain(program);
        let cli = self.command.try_get_matches_from(words).and_then(|mut found| Cli::from_arg_matches_mut(&mut found));
        let cli = cli.map_err(|error| match (error.kind(), error.source()) {
            (ErrorKind::DisplayHelp, _) => Stop::Help,
            // The definition's own parsers word their errors as java does.
            (ErrorKind::ValueValidation, Some(cause)) if cause.to_string().starts_with(char::is_uppercase) => {
                vm_not_created(&cause.to_string()).into()
            }
            _ => error.render().to_string().trim_end().to_owned().into(),
        })?;
        Ok(Arguments { cli, vm_options, flags, unsupported })
    }
}

fn missing_value(typed: &OsStr, long: &OsStr) -> String {
    let needed = match long.to_str().unwrap_or_default() {
        "--class-path" => "class path specification",
        "--module-path" => "module path specification",
        "--upgrade-module-path" => "upgrade module path specification",
        "--describe-module" => "module name",
        "--source" => "source version",
        "--add-modules" | "--limit-modules" | "--add-reads" | "--add-exports" | "--add-opens" | "--patch-module" => {
            "modules to be specified"
        }
        _ => "a value",
    };
    format!("Error: {} requires {needed}", typed.display())
}

pub fn read(file: &OsStr) -> Result<Vec<u8>, String> {
    let mut text = Vec::new();
    match File::open(file).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut text)) {
        Err(_) => Err(format!("Error: could not open `{}'", file.display())),
        Ok(length) if length as u64 > LARGEST_FILE => Err(format!(
            "Error: `{}' is over {} MB, the limit for a file of options",
            file.display(),
            LARGEST_FILE >> 20
        )),
        Ok(_) => Ok(text),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStringExt;

    use super::*;
    use crate::cli::definition::Mode;

    fn parse_with(line: &str, variables: &[(&str, &str)]) -> Result<Arguments, String> {
        let environment = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into());
        parse(line.split(' ').map(Into::into).collect(), &environment).map_err(|stop| match stop {
            Stop::Refused(message) => message,
            Stop::Help => "help".to_owned(),
        })
    }

    fn cli(line: &str) -> Cli {
        parse_with(line, &[]).unwrap().cli
    }

    #[test]
    fn everything_after_the_main_class_is_the_programs() {
        let cli = cli("-cp a --class-path=b -Xint -Xcomp Main -cp @file -- --help");
        assert_eq!(cli.program.class_path.unwrap(), "b");
        assert_eq!(cli.execution.mode, Mode::Compiled);
        assert_eq!(cli.main.unwrap(), "Main");
        assert_eq!(cli.arguments, ["-cp", "@file", "--", "--help"]);
    }

    #[test]
    fn a_class_may_be_named_like_a_subcommand() {
        for line in ["-- compare x", "-cp . compare x", "compare x"] {
            assert_eq!(cli(line).main.unwrap(), "compare", "{line}");
        }
    }

    #[test]
    fn a_module_ends_the_options() {
        for line in ["-m a/b -p", "--module a/b -p", "--module=a/b -p"] {
            let cli = cli(line);
            assert!(cli.modules.module);
            assert_eq!((cli.main.unwrap(), cli.arguments), ("a/b".into(), vec!["-p".into()]));
        }
    }

    #[test]
    fn spellings_of_one_setting_override_each_other() {
        assert_eq!(cli("-Xmx1g -XX:MaxHeapSize=8m M").resources.max_heap, Some(8 << 20));
        assert_eq!(cli("-Xss1m -XX:ThreadStackSize=512 M").resources.stack_size, Some(512 << 10));
        assert_eq!(cli("-XX:+DisableExplicitGC -XX:-DisableExplicitGC M").resources.disable_explicit_gc, Some(false));
    }

    #[test]
    fn variables_have_javas_precedence() {
        let variables = [("_JAVA_OPTIONS", "-D4"), ("JDK_JAVA_OPTIONS", "-D2"), ("JAVA_TOOL_OPTIONS", "-D1")];
        assert_eq!(parse_with("-D3 Main", &variables).unwrap().cli.program.define, ["1", "2", "3", "4"]);
        let error = parse_with("Main", &[("JDK_JAVA_OPTIONS", "-jar x")]).unwrap_err();
        assert_eq!(error, "Error: Option -jar is not allowed in environment variable JDK_JAVA_OPTIONS");
    }

    #[test]
    fn argument_files_expand_once_and_only_before_the_main_class() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "-Da\r\nMain @inner").unwrap();
        let cli = cli(&format!("-cp @@x @{} @last", file.path().display()));
        assert_eq!(cli.program.class_path.unwrap(), "@x");
        assert_eq!(cli.arguments, ["@inner", "@last"]);
    }

    #[test]
    fn the_program_sees_only_vm_options() {
        let parsed = parse_with("-server -cp x -p y -Xmx9m --stress-gc 5 -ea --add-opens a/b=c M z", &[]).unwrap();
        assert_eq!(parsed.vm_options, ["--module-path=y", "-Xmx9m", "-ea", "--add-opens=a/b=c"]);
    }

    #[test]
    fn bytes_that_are_not_utf8_survive() {
        let bytes = |text: &[u8]| OsString::from_vec(text.to_vec());
        let cli = parse(vec![bytes(b"-Da=\xe9"), bytes(b"M"), bytes(b"\xff")], &|_| None).unwrap().cli;
        assert_eq!((cli.program.define, cli.arguments), (vec![bytes(b"a=\xe9")], vec![bytes(b"\xff")]));
    }

    #[test]
    fn refusals_are_worded_as_javas() {
        for (line, start) in [
            ("--no-such M", "Unrecognized option: --no-such\nError: Could not create the Java Virtual Machine."),
            ("-Xnosuch M", "Unrecognized option: -Xnosuch\n"),
            ("-XX:+NoSuch M", "Unrecognized VM option 'NoSuch'\n"),
            ("-Xmx1.5g -Xmx1g M", "Invalid maximum heap size: -Xmx1.5g\n"),
            ("-Xmx M", "Invalid maximum heap size: -Xmx\n"),
            ("-XX:MaxRAMPercentage=200 M", "Improperly specified VM option 'MaxRAMPercentage=200'"),
            ("-cp", "Error: -cp requires class path specification"),
            ("@absent", "Error: could not open `absent'"),
            ("@/dev/zero", "Error: `/dev/zero' is over 64 MB"),
            ("-XX:StartFlightRecording M", "rjit does not support Java Flight Recorder"),
        ] {
            let error = parse_with(line, &[]).unwrap_err();
            assert!(error.starts_with(start), "{line}: {error}");
        }
    }

    #[test]
    fn built_in_options_come_first() {
        let scanned =
            scan(["--java-home", "h", "-Xmx9m", "-XX:+NoSuch", "M"].map(Into::into).into(), &|_| None).unwrap();
        assert_eq!(scanned.java_home(), Some(Path::new("h")));
        let cli = scanned.finish(b"-Xmx1g '-Da=b c' -XX:+IgnoreUnrecognizedVMOptions").unwrap().cli;
        assert_eq!((cli.resources.max_heap, cli.program.define), (Some(9 << 20), vec!["a=b c".into()]));
    }

    #[test]
    fn tuning_flags_are_ignored() {
        let line = "-XX:+UseG1GC -XX:NewRatio=3 -Xmn8m -Xbatch -XX:+NoSuch -XX:+IgnoreUnrecognizedVMOptions M";
        assert_eq!(cli(line).main.unwrap(), "M");
    }
}
