//! What describes a command, and how its arguments are read.

use crate::thread::Thread;

/// The text to show, or the cause of the failure.
pub type Outcome = Result<String, String>;

/// The kind of thread that a command must run on.
#[derive(Clone, Copy)]
pub enum Needs {
    /// Any, so the command works even while the heap is full.
    Vm,
    Java,
}

/// What a client of `DiagnosticCommandMBean` needs for a command. A tool that attaches may run any.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Monitor,
    Control,
    /// The bean does not offer it.
    AttachOnly,
}

pub struct Command {
    pub name: &'static str,
    pub description: &'static str,
    pub impact: &'static str,
    pub parameters: &'static [Parameter],
    pub needs: Needs,
    pub access: Access,
    pub run: fn(&mut Thread, &Arguments) -> Outcome,
}

pub struct Parameter {
    pub name: &'static str,
    pub description: &'static str,
    pub kind: Kind,
}

pub const fn switch(name: &'static str, description: &'static str) -> Parameter {
    Parameter { name, description, kind: Kind::Switch }
}

pub const fn setting(name: &'static str, description: &'static str) -> Parameter {
    Parameter { name, description, kind: Kind::Setting }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Given as its name, or with `=true` or `=false`.
    Switch,
    /// Given as `name=value`.
    Setting,
    /// Given by position.
    Required,
    Optional,
}

impl Kind {
    pub fn is_option(self) -> bool {
        matches!(self, Kind::Switch | Kind::Setting)
    }
}

#[derive(Default)]
pub struct Arguments {
    switches: Vec<&'static str>,
    pub settings: Vec<(&'static str, String)>,
    positional: Vec<String>,
}

impl Arguments {
    pub fn is_on(&self, switch: &str) -> bool {
        self.switches.contains(&switch)
    }

    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings.iter().rfind(|(given, _)| *given == name).map(|(_, value)| value.as_str())
    }

    pub fn at(&self, position: usize) -> Option<&str> {
        self.positional.get(position).map(String::as_str)
    }
}

/// A command with arguments that fit it.
pub struct Call {
    command: &'static Command,
    arguments: Arguments,
}

impl Call {
    pub fn new(command: &'static Command, words: &[String]) -> Result<Call, String> {
        let mut arguments = Arguments::default();
        let mut by_position = command.parameters.iter().filter(|parameter| !parameter.kind.is_option());
        let has_options = command.parameters.iter().any(|parameter| parameter.kind.is_option());
        for word in words {
            let (name, value) = word.split_once('=').unwrap_or((word, "true"));
            match command.parameters.iter().find(|parameter| parameter.kind.is_option() && parameter.name == name) {
                Some(&Parameter { name, kind: Kind::Setting, .. }) if word.contains('=') => {
                    arguments.settings.push((name, value.into()));
                }
                Some(Parameter { kind: Kind::Setting, .. }) => {
                    return Err(format!("The option '{name}' needs a value."));
                }
                Some(switch) if value.eq_ignore_ascii_case("true") => arguments.switches.push(switch.name),
                Some(_) if value.eq_ignore_ascii_case("false") => {}
                Some(_) => return Err(format!("The option '{name}' must be true or false, not '{value}'.")),
                // A mistyped option must not become a file's name.
                None if (!word.starts_with('-') || !has_options) && by_position.next().is_some() => {
                    arguments.positional.push(word.clone())
                }
                None => return Err(format!("Unknown argument '{name}' in diagnostic command.")),
            }
        }
        match by_position.find(|parameter| parameter.kind == Kind::Required) {
            Some(missing) => Err(format!("The argument '{}' is mandatory.", missing.name)),
            None => Ok(Call { command, arguments }),
        }
    }

    pub fn command(&self) -> &'static Command {
        self.command
    }

    pub fn run(&self, t: &mut Thread) -> Outcome {
        (self.command.run)(t, &self.arguments)
    }
}

impl Command {
    pub fn help(&self) -> String {
        let Command { name, description, impact, parameters, .. } = self;
        let mut text = format!("{name}\n{description}\n\nImpact: {impact}\n\nSyntax: {name}");
        for Parameter { name, kind, .. } in *parameters {
            text += &match kind {
                Kind::Switch => format!(" [{name}]"),
                Kind::Setting => format!(" [{name}=<value>]"),
                Kind::Required => format!(" <{name}>"),
                Kind::Optional => format!(" [<{name}>]"),
            };
        }
        text += "\n";
        text.extend(parameters.iter().map(|it| format!("\t{} : {}\n", it.name, it.description)));
        text
    }
}

/// Splits at spaces, except within single or double quotes.
pub fn words(line: &str) -> Result<Vec<String>, String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    for character in line.chars() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (None, '"' | '\'') => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (None, _) if character.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    quote.map_or(Ok(words), |quote| Err(format!("The diagnostic command lacks a closing {quote}.")))
}
