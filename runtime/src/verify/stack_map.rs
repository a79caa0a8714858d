//! Reading a `StackMapTable` (JVMS §4.7.4).

use super::types::{Frame, Type};
use super::{Refusal, Verdict, Verifier};
use crate::classfile::opcode::NEW;
use crate::classfile::reader::Reader;

fn malformed(fault: &str) -> Refusal {
    Refusal::StackMap(format!("StackMapTable format error: {fault}"))
}

fn read<T>(value: Option<T>) -> Verdict<T> {
    value.ok_or_else(|| malformed("access beyond the end of attribute"))
}

impl Verifier<'_, '_> {
    /// The frames with their offsets, in order.
    pub(super) fn stack_map(&mut self, initial: &Frame) -> Verdict<Vec<(usize, Frame)>> {
        let table = self.code.attributes.find(&self.class.pool, b"StackMapTable");
        let mut reader = Reader::new(table.filter(|table| !table.is_empty()).unwrap_or(&[0, 0]));
        let (mut frames, mut locals) = (Vec::<(usize, Frame)>::new(), initial.locals.clone());
        for _ in 0..read(reader.u16())? {
            let kind = read(reader.u8())?;
            let delta = match kind {
                0..128 => u16::from(kind % 64),
                128..247 => return Err(malformed("reserved frame type")),
                _ => read(reader.u16())?,
            };
            let mut stack = Vec::new();
            match kind {
                64..128 | 247 => self.read_types(&mut reader, 1, &mut stack)?,
                248..=250 => {
                    for _ in kind..251 {
                        locals.pop_if(|last| *last == Type::Half);
                        locals.pop().ok_or_else(|| malformed("bad chop"))?;
                    }
                }
                252..=254 => self.read_types(&mut reader, (kind - 251).into(), &mut locals)?,
                255 => {
                    locals.clear();
                    for types in [&mut locals, &mut stack] {
                        read(reader.u16()).and_then(|count| self.read_types(&mut reader, count, types))?;
                    }
                }
                _ => {}
            }
            if locals.len() > self.code.max_locals.into() || stack.len() > self.code.max_stack.into() {
                return Err(malformed("bad type array size"));
            }
            let offset = frames.last().map_or(0, |(offset, _)| offset + 1) + usize::from(delta);
            self.require(self.is_instruction(offset), "StackMapTable error: bad offset")?;
            self.spend(8 * (locals.len() + stack.len()))?;
            let is_this = |types: &[Type]| types.contains(&Type::UninitialisedThis);
            frames.push((
                offset,
                Frame { this_uninitialised: is_this(&locals) || is_this(&stack), locals: locals.clone(), stack },
            ));
        }
        if reader.rest().is_empty() { Ok(frames) } else { Err(malformed("wrong attribute size")) }
    }

    fn read_types(&mut self, reader: &mut Reader, count: u16, types: &mut Vec<Type>) -> Verdict {
        const PLAIN: [Type; 7] =
            [Type::Top, Type::Int, Type::Float, Type::Double, Type::Long, Type::Null, Type::UninitialisedThis];
        for _ in 0..count {
            let ty = match read(reader.u8())? {
                7 => self.names.class(
                    self.class.pool.class_name(read(reader.index())?).ok_or_else(|| malformed("bad class index"))?,
                ),
                8 => {
                    let is_new = |&offset: &u16| {
                        self.is_instruction(offset.into()) && self.code.bytecode[usize::from(offset)] == NEW
                    };
                    Type::Uninitialised(Some(read(reader.u16())?).filter(is_new).ok_or_else(|| {
                        Refusal::Format("StackMapTable format error: bad offset for Uninitialized".into())
                    })?)
                }
                tag => *PLAIN.get(usize::from(tag)).ok_or_else(|| malformed("bad verification type"))?,
            };
            types.extend(ty.slots());
        }
        Ok(())
    }
}
