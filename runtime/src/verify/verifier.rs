//! The state of one method's verification. Each of the other files adds the rules of one kind.

use super::frame::Frame;
use super::hierarchy::{HIDDEN_SELF, Hierarchy};
use super::subject::Identity;
use super::types::{Names, OBJECT, Type};
use crate::classfile::{ClassFile, CodeAttribute, CpIndex, Member, access, descriptor, mutf8};
use crate::library::Jdk;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Checking,
    Inference,
}

pub(super) struct Verifier<'a, 'v> {
    pub class: &'a ClassFile<'a>,
    pub identity: Identity<'a>,
    pub jdk: &'static Jdk,
    pub method: &'a Member<'a>,
    pub code: CodeAttribute<'a>,
    pub names: &'v mut Names<'a>,
    pub hierarchy: &'v mut dyn Hierarchy,
    pub mode: Mode,
    /// By offset: whether an instruction starts there.
    pub starts: Vec<bool>,
    pub frame: Frame,
    pub at: usize,
    /// The stack's depth before the instruction, to which a report restores it.
    pub depth_before: usize,
    pub work: usize,
}

impl<'a> Verifier<'a, '_> {
    pub(super) fn infers(&self) -> bool {
        self.mode == Mode::Inference
    }

    pub(super) fn is_instruction(&self, offset: usize) -> bool {
        self.starts.get(offset) == Some(&true)
    }

    /// The verified class's, in internal form.
    pub(super) fn own_name(&self) -> String {
        mutf8::to_string(if let Identity::Hidden { name } = self.identity { name } else { self.class.name })
    }

    pub(super) fn stack_map_table(&self) -> Option<&'a [u8]> {
        self.code.attributes.find(&self.class.pool, b"StackMapTable").filter(|table| !table.is_empty())
    }

    /// The class that an entry of the pool denotes.
    pub(super) fn class_name(&self, index: CpIndex) -> Option<&'a [u8]> {
        match self.identity {
            Identity::Hidden { .. } if index == self.class.this_class => Some(HIDDEN_SELF),
            _ => self.class.pool.class_name(index),
        }
    }

    pub(super) fn initial_frame(&mut self) -> Frame {
        let this_uninitialised = self.method.name == b"<init>" && self.names.this != OBJECT;
        let this = if this_uninitialised { Type::UninitialisedThis } else { Type::Reference(self.names.this) };
        let has_receiver = self.method.access & access::STATIC == 0;
        let parameters = descriptor::parameters(self.method.descriptor)
            .flat_map(|parameter| self.names.of_descriptor(parameter).slots());
        Frame {
            locals: has_receiver.then_some(this).into_iter().chain(parameters).collect(),
            stack: Default::default(),
            this_uninitialised,
        }
    }
}
