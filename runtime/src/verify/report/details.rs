//! The "Exception Details" that follow the first line of a `VerifyError` from type checking.

use super::super::frame::Frame;
use super::super::types::Type;
use super::super::{HIDDEN_SELF, Verifier, reserved};
use super::stack_map;
use crate::classfile::{mutf8, opcode};
use std::fmt::Write;

/// A frame as it is shown.
#[derive(Clone, Copy)]
pub struct Shown<'f> {
    pub at: usize,
    pub frame: &'f Frame,
    /// Instead of the frame's own.
    pub stack: &'f [Type],
}

pub struct Details<'f> {
    pub at: usize,
    pub reason: String,
    pub current: Option<Shown<'f>>,
    pub declared: Option<Shown<'f>>,
}

impl Verifier<'_, '_> {
    pub(super) fn details(&self, Details { at, reason, current, declared }: Details) -> String {
        let [name, descriptor] = [self.method.name, self.method.descriptor].map(mutf8::to_string);
        let location = format!("{}.{name}{descriptor} @{at}: {}", self.own_name(), self.mnemonic_at(at));
        let handlers = self.code.handlers();
        let handlers = handlers.map(|it| format!("bci [{}, {}] => handler: {}", it.start, it.end, it.handler));
        let sections = [
            ("Location", Some(vec![location])),
            ("Reason", Some(vec![reason])),
            ("Current Frame", current.map(|frame| self.frame_lines(frame))),
            ("Stackmap Frame", declared.map(|frame| self.frame_lines(frame))),
            ("Bytecode", Some(self.bytecode_lines())),
            ("Exception Handler Table", Some(Vec::from_iter(handlers)).filter(|lines| !lines.is_empty())),
        ];
        let mut text = String::from("\nException Details:\n");
        for (title, lines) in sections.into_iter().filter_map(|(title, lines)| Some((title, lines?))) {
            _ = writeln!(text, "  {title}:");
            lines.iter().for_each(|line| _ = writeln!(text, "    {line}"));
        }
        text + &self.stack_map_table().map_or(String::new(), stack_map::section)
    }

    pub(super) fn mnemonic_at(&self, at: usize) -> &'static str {
        match self.code.bytecode.get(at) {
            Some(&op) => reserved::describe(op, self.jdk).map_or(opcode::mnemonic(op), |(name, _)| name),
            None => "<invalid>",
        }
    }

    pub(super) fn class_text(&self, name: &[u8]) -> String {
        format!("'{}'", mutf8::to_string(name).replace(&mutf8::to_string(HIDDEN_SELF), &self.own_name()))
    }

    pub(super) fn type_text(&self, ty: Type) -> String {
        match ty {
            Type::Top => "top".into(),
            Type::Int => "integer".into(),
            Type::Float => "float".into(),
            Type::Long => "long".into(),
            Type::Double => "double".into(),
            Type::LongHalf => "long_2nd".into(),
            Type::DoubleHalf => "double_2nd".into(),
            Type::Null => "null".into(),
            Type::UninitialisedThis => "uninitializedThis".into(),
            Type::Uninitialised(offset) => format!("uninitialized {offset}"),
            Type::Reference(name) => self.class_text(self.names.text(name)),
            Type::ReturnAddress(_) => "returnAddress".into(),
        }
    }

    fn frame_lines(&self, Shown { at, frame, stack }: Shown) -> Vec<String> {
        let list =
            |types: &[Type]| Vec::from_iter(types.iter().map(|&ty| format!(" {}", self.type_text(ty)))).join(",");
        vec![
            format!("bci: @{at}"),
            format!("flags: {{{} }}", if frame.this_uninitialised { " flagThisUninit" } else { "" }),
            format!("locals: {{{} }}", list(&frame.locals)),
            format!("stack: {{{} }}", list(stack)),
        ]
    }

    /// Rows of sixteen bytes in pairs. The last is never full.
    fn bytecode_lines(&self) -> Vec<String> {
        let (code, prefix) = (self.code.bytecode, if self.jdk == 8 { "0x" } else { "" });
        let byte = |at: usize| code.get(at).map_or("  ".into(), |byte| format!("{byte:02x}"));
        let row = |start: usize| {
            let pairs = (start..start + 16).step_by(2).map(|at| format!(" {}{}", byte(at), byte(at + 1)));
            format!("{prefix}{start:07x}:{}", String::from_iter(pairs))
        };
        (0..=code.len()).step_by(16).map(row).collect()
    }
}
