//! Reading a `StackMapTable` (JVMS §4.7.4).

use super::fault::{Fault, KEPT_SLOT_WORK};
use super::frame::Frame;
use super::frame_kind::{self as kind, OBJECT_TAG, UNINITIALISED_TAG};
use super::types::Type;
use super::verdict::{Refusal, Verdict};
use super::verifier::Verifier;
use crate::classfile::opcode::NEW;
use crate::classfile::reader::Reader;

fn malformed(fault: &str) -> Refusal {
    Refusal::StackMap(format!("StackMapTable format error: {fault}"))
}

fn read<T>(value: Option<T>) -> Verdict<T> {
    value.ok_or_else(|| malformed("access beyond the end of attribute"))
}

impl Verifier<'_, '_> {
    /// The frames with their offsets, in order. The current frame is the method's first.
    pub(super) fn stack_map(&mut self) -> Verdict<Vec<(usize, Frame)>> {
        let mut reader = Reader::new(self.stack_map_table().unwrap_or(&[0, 0]));
        let mut frames = Vec::<(usize, Frame)>::new();
        let count = read(reader.u16())?;
        for _ in 0..count {
            if reader.rest().is_empty() && self.jdk.checks_stack_map_size_by_frame {
                return Err(malformed("wrong attribute size"));
            }
            let kind = read(reader.u8())?;
            let delta = if kind < kind::RESERVED { u16::from(kind % kind::SAME_LOCALS) } else { read(reader.u16())? };
            let (start, previous) = frames.last().map_or((0, &self.frame), |(offset, frame)| (offset + 1, frame));
            let offset = start + usize::from(delta);
            let locals = previous.locals.clone();
            let frame = self.read_frame(&mut reader, kind, locals)?;
            self.require(self.is_instruction(offset), Fault::FrameOffset { offset, frame: &frame })?;
            self.spend(KEPT_SLOT_WORK * frame.size())?;
            frames.push((offset, frame));
        }
        let is_complete = reader.rest().is_empty() || count == 0 && self.jdk.checks_stack_map_size_by_frame;
        if is_complete { Ok(frames) } else { Err(malformed("wrong attribute size")) }
    }

    /// `locals` are those of the frame before.
    fn read_frame(&mut self, reader: &mut Reader, kind: u8, mut locals: Vec<Type>) -> Verdict<Frame> {
        let mut stack = Vec::new();
        match kind {
            0..kind::SAME_LOCALS | kind::SAME_EXTENDED => {}
            kind::SAME_LOCALS..kind::RESERVED | kind::SAME_LOCALS_EXTENDED => self.read_types(reader, 1, &mut stack)?,
            kind::RESERVED..kind::SAME_LOCALS_EXTENDED => return Err(malformed("reserved frame type")),
            kind::CHOP..kind::SAME_EXTENDED => {
                for _ in kind..kind::SAME_EXTENDED {
                    locals.pop_if(|last| last.is_half());
                    let chopped = locals.pop();
                    self.require(chopped.is_some(), Fault::FrameSize)?;
                }
            }
            kind::APPEND..kind::FULL => self.read_types(reader, (kind - kind::SAME_EXTENDED).into(), &mut locals)?,
            kind::FULL => {
                locals.clear();
                let count = read(reader.u16())?;
                self.read_types(reader, count, &mut locals)?;
                self.require(locals.len() <= self.code.max_locals.into(), Fault::FrameSize)?;
                let count = read(reader.u16())?;
                self.read_types(reader, count, &mut stack)?;
            }
        }
        let fits = locals.len() <= self.code.max_locals.into() && stack.len() <= self.code.max_stack.into();
        self.require(fits, Fault::FrameSize)?;
        Ok(Frame { this_uninitialised: locals.contains(&Type::UninitialisedThis), locals, stack: stack.into() })
    }

    fn read_types(&mut self, reader: &mut Reader, count: u16, types: &mut Vec<Type>) -> Verdict {
        const PLAIN: [Type; 7] =
            [Type::Top, Type::Int, Type::Float, Type::Double, Type::Long, Type::Null, Type::UninitialisedThis];
        for _ in 0..count {
            let ty = match read(reader.u8())? {
                OBJECT_TAG => {
                    let name = self.class_name(read(reader.index())?).ok_or_else(|| malformed("bad class index"))?;
                    self.names.class(name)
                }
                UNINITIALISED_TAG => {
                    let offset = read(reader.u16())?;
                    let is_new = self.is_instruction(offset.into()) && self.code.bytecode[usize::from(offset)] == NEW;
                    self.require(is_new, Fault::FrameNew)?;
                    Type::Uninitialised(offset)
                }
                tag => *PLAIN.get(usize::from(tag)).ok_or_else(|| malformed("bad verification type"))?,
            };
            types.extend(ty.slots());
        }
        Ok(())
    }
}
