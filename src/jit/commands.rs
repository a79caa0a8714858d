//! What the user has told the compiler about particular methods, with `-XX:CompileCommand`.

use rjit_runtime::classfile::opcode;
use rjit_runtime::model::Method;
use serde::Serialize;
use std::fmt;
use std::sync::OnceLock;

static COMMANDS: OnceLock<Vec<Command>> = OnceLock::new();

#[derive(Clone, Serialize)]
pub struct Command {
    pub action: Action,
    pub pattern: Pattern,
    /// One that is off takes its methods out of an earlier command.
    pub is_on: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Action {
    Inline,
    DontInline,
    Exclude,
    CompileOnly,
    Blackhole,
}

#[derive(Clone, Serialize)]
pub struct Pattern {
    /// In internal form.
    pub class: Name,
    pub method: Name,
    /// How the descriptor starts.
    pub descriptor: String,
}

/// A name that may have a wildcard at either end.
#[derive(Clone, Serialize)]
pub struct Name(String);

impl Name {
    /// None if it is empty, or has a `*` inside.
    pub fn new(text: &str) -> Option<Name> {
        (!text.is_empty() && !text.trim_matches('*').contains('*')).then(|| Name(text.into()))
    }

    fn matches(&self, name: &[u8]) -> bool {
        let fixed = self.0.trim_matches('*').as_bytes();
        match (self.0.starts_with('*'), self.0.ends_with('*')) {
            (true, true) => memchr::memmem::find(name, fixed).is_some(),
            (true, false) => name.ends_with(fixed),
            (false, true) => name.starts_with(fixed),
            (false, false) => name == fixed,
        }
    }
}

impl Pattern {
    pub fn matches(&self, class: &[u8], method: &[u8], descriptor: &[u8]) -> bool {
        self.method.matches(method) && self.class.matches(class) && descriptor.starts_with(self.descriptor.as_bytes())
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}{}", self.class.0, self.method.0, self.descriptor)
    }
}

/// They hold for the whole run, and are part of the key of its saved code.
pub(super) fn install(commands: Vec<Command>) {
    COMMANDS.get_or_init(|| commands);
}

fn all() -> &'static [Command] {
    COMMANDS.get().map_or(&[], Vec::as_slice)
}

/// Which of these rival actions applies. The last command that names the method decides.
fn choice(method: &Method, rivals: &[Action]) -> Option<Action> {
    let mut commands = all().iter().filter(|command| rivals.contains(&command.action));
    let last = commands.rfind(|it| it.pattern.matches(&method.class.name, method.name(), method.descriptor()))?;
    last.is_on.then_some(last.action)
}

fn applies(method: &Method, action: Action) -> bool {
    choice(method, &[action]).is_some()
}

pub(super) fn forbid_compiling(method: &Method) -> bool {
    let is_selective = all().iter().any(|command| command.action == Action::CompileOnly);
    applies(method, Action::Exclude) || is_selective && !applies(method, Action::CompileOnly)
}

pub(super) fn forbid_inlining(method: &Method) -> bool {
    applies(method, Action::Exclude)
        || choice(method, &[Action::Inline, Action::DontInline]) == Some(Action::DontInline)
}

pub(super) fn force_inlining(method: &Method) -> bool {
    choice(method, &[Action::Inline, Action::DontInline]) == Some(Action::Inline)
}

/// Only a static method that does nothing can be one, so that leaving out its call changes no result.
pub(super) fn make_blackhole(method: &Method) -> bool {
    let is_empty = || {
        let (definition, member) = method.current();
        member.code(&definition.file.pool).is_some_and(|code| code.bytecode == [opcode::RETURN])
    };
    applies(method, Action::Blackhole) && method.is_static() && !method.is_synchronized() && is_empty()
}
