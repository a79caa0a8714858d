//! The "Exception Details" that follow the first line of a `VerifyError` from type checking.

use super::stack_map;
use crate::classfile::{mutf8, opcode};
use crate::verify::frame::Frame;
use crate::verify::hierarchy::HIDDEN_SELF;
use crate::verify::reserved;
use crate::verify::types::Type;
use crate::verify::verifier::Verifier;
use std::fmt::Write;

/// The bytes after which a frame's locals or stack are cut short. A small file can put a long name in every slot, which
/// would make gigabytes.
const MAX_LIST_TEXT: usize = 1 << 20;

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
            for line in lines {
                _ = writeln!(text, "    {line}");
            }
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

    fn list_text(&self, types: &[Type]) -> String {
        let mut text = String::new();
        for &ty in types {
            let separator = if text.is_empty() { " " } else { ", " };
            if text.len() > MAX_LIST_TEXT {
                return text + separator + "...";
            }
            _ = write!(text, "{separator}{}", self.type_text(ty));
        }
        text
    }

    fn frame_lines(&self, Shown { at, frame, stack }: Shown) -> Vec<String> {
        vec![
            format!("bci: @{at}"),
            format!("flags: {{{} }}", if frame.this_uninitialised { " flagThisUninit" } else { "" }),
            format!("locals: {{{} }}", self.list_text(&frame.locals)),
            format!("stack: {{{} }}", self.list_text(stack)),
        ]
    }

    /// Rows of sixteen bytes in pairs. The last is never full.
    fn bytecode_lines(&self) -> Vec<String> {
        let code = self.code.bytecode;
        let prefix = if self.jdk.has_old_verifier_words { "0x" } else { "" };
        let byte = |at: usize| code.get(at).map_or("  ".into(), |byte| format!("{byte:02x}"));
        let row = |start: usize| {
            let pairs = (start..start + 16).step_by(2).map(|at| format!(" {}{}", byte(at), byte(at + 1)));
            format!("{prefix}{start:07x}:{}", String::from_iter(pairs))
        };
        (0..=code.len()).step_by(16).map(row).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::classfile::writer::ClassWriter;
    use crate::classfile::{self, ParseOptions, access, opcode};
    use crate::verify::{Hierarchy, Identity, Refusal, Subject, Unloadable, verify};

    struct NoClasses;

    impl Hierarchy for NoClasses {
        fn is_interface(&mut self, _: &[u8]) -> Result<bool, Unloadable> {
            Err(Unloadable)
        }

        fn is_subclass(&mut self, _: &[u8], _: &[u8]) -> Result<bool, Unloadable> {
            Err(Unloadable)
        }

        fn ancestry(&mut self, _: &[u8]) -> Result<Vec<Vec<u8>>, Unloadable> {
            Err(Unloadable)
        }

        fn is_foreign_protected(&mut self, _: &[u8], _: &[u8], _: &[u8]) -> bool {
            false
        }
    }

    #[test]
    fn a_stack_full_of_long_names_is_cut_short() {
        let mut class = ClassWriter::default();
        class.op(&[opcode::ACONST_NULL]).with_class(opcode::CHECKCAST, &[b'a'; 60_000]).op(&[opcode::DUP; 100]);
        class.give(b"I").method(access::STATIC, b"m", b"()I");
        let bytes = class.finish(b"T", None);
        let jdk = crate::library::Jdk::newest();
        let options = ParseOptions { name: None, jdk, preview: false, trusted: false };
        let Ok(file) = classfile::parse(&bytes, &options) else { panic!("the file is malformed") };
        let verdict = verify(Subject { file: &file, identity: Identity::Named, jdk }, &mut NoClasses);
        let Err(Refusal::Verify(message)) = verdict else { panic!("{verdict:?}") };
        assert!(message.contains("', ... }\n  Bytecode:"));
        assert!(message.len() < 2 * super::MAX_LIST_TEXT);
    }
}
