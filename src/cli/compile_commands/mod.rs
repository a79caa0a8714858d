//! Gathers the compiler's commands from `-XX:CompileCommand`, its file, and the hints on the class path.

mod hints;
mod syntax;

use super::arguments;
use super::flags::Flags;
use super::messages::warn;
use crate::jit::{self, commands::Command};
use rjit_runtime::options::Options;
use syntax::Line;

pub struct Commands {
    /// Later ones win.
    all: Vec<Command>,
    has_hints: bool,
}

impl Commands {
    pub fn added_to(self, compiler: jit::Options) -> jit::Options {
        // A harness compares fresh processes, which must not learn from each other.
        jit::Options { commands: self.all, start_afresh: self.has_hints, ..compiler }
    }
}

/// Prints the commands as `java` does, and warns of those that it leaves out.
pub fn gather(flags: &Flags, options: &Options) -> Commands {
    let hints = hints::on_class_path(options);
    let mut reader = Reader { flags, options, commands: Vec::new(), is_quiet: true };
    reader.read(&hints);
    reader.is_quiet = false;
    reader.read(&flags.text("CompileCommand").to_string_lossy());
    let file = flags.text("CompileCommandFile");
    if !file.is_empty() {
        match arguments::read(&file) {
            Ok(text) => reader.read(&String::from_utf8_lossy(&text)),
            Err(cause) => reader.warn(&format!("Ignoring -XX:CompileCommandFile. {cause}")),
        }
    }
    Commands { all: reader.commands, has_hints: !hints.is_empty() }
}

struct Reader<'a> {
    flags: &'a Flags,
    options: &'a Options,
    commands: Vec<Command>,
    is_quiet: bool,
}

impl Reader<'_> {
    fn read(&mut self, text: &str) {
        for line in text.trim_start_matches('\u{feff}').lines() {
            match syntax::parse(line) {
                Ok(Line::Blank) => {}
                Ok(Line::Quiet) => self.is_quiet = true,
                Ok(Line::Command(command)) => {
                    if !self.is_quiet {
                        self.options.console.print(&syntax::echo(&command, self.options.jdk));
                    }
                    self.commands.push(command);
                }
                Err(cause) => self.warn(&format!("Ignoring the compile command '{}': {cause}", line.trim())),
            }
        }
    }

    fn warn(&self, message: &str) {
        if self.flags.is_on("PrintWarnings") {
            warn(&format!("rjit warning: {message}"));
        }
    }
}
