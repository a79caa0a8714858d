//! The `Code` attribute (JVMS 4.7.3) and its debugging tables.

use super::reader::{Reader, rows};
use super::{Attributes, Bci, ConstantPool, CpIndex};

/// The body of a method.
#[derive(Clone, Copy, Debug)]
pub struct CodeAttribute<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytecode: &'a [u8],
    pub attributes: Attributes<'a>,
    exception_table: &'a [u8],
}

/// A handler for exceptions thrown in `start..end`. Without a `catch_type` it takes them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExceptionHandler {
    pub start: u16,
    pub end: u16,
    pub handler: u16,
    pub catch_type: Option<CpIndex>,
}

/// An entry of `LocalVariableTable`.
#[derive(Clone, Copy, Debug)]
pub struct LocalVariable<'a> {
    pub start: u16,
    pub length: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub slot: u16,
}

impl<'a> CodeAttribute<'a> {
    pub(super) fn read(mut reader: Reader<'a>) -> Option<Self> {
        let max_stack = reader.u16()?;
        let max_locals = reader.u16()?;
        let length = reader.u32()?;
        let bytecode = reader.take(length as usize)?;
        let exception_table = reader.table(8)?;
        let attributes = Attributes::read(&mut reader)?;
        Some(CodeAttribute { max_stack, max_locals, bytecode, attributes, exception_table })
    }

    /// The exception table, in the order in which it is searched.
    pub fn handlers(&self) -> impl ExactSizeIterator<Item = ExceptionHandler> + Clone + use<'a> {
        rows(self.exception_table).map(|[start, end, handler, class]| ExceptionHandler {
            start,
            end,
            handler,
            catch_type: CpIndex::optional(class),
        })
    }

    /// The source line of the instruction at `bci`.
    pub fn line_number(&self, pool: &ConstantPool, bci: Bci) -> Option<u16> {
        let mut best: Option<[u16; 2]> = None;
        for [start, line] in self.line_numbers(pool) {
            if start == bci.0 {
                return Some(line);
            }
            if start < bci.0 && best.is_none_or(|[best_start, _]| start >= best_start) {
                best = Some([start, line]);
            }
        }
        best.map(|[_, line]| line)
    }

    /// The start and the line of each entry of every `LineNumberTable`.
    pub fn line_numbers(&self, pool: &ConstantPool) -> impl Iterator<Item = [u16; 2]> {
        self.rows(pool, b"LineNumberTable")
    }

    /// The entries of every `LocalVariableTable`.
    pub fn local_variables(&self, pool: &ConstantPool<'a>) -> impl Iterator<Item = LocalVariable<'a>> {
        self.variables(pool, b"LocalVariableTable")
    }

    /// The entries of every `LocalVariableTypeTable`, with signatures for descriptors.
    pub fn generic_variables(&self, pool: &ConstantPool<'a>) -> impl Iterator<Item = LocalVariable<'a>> {
        self.variables(pool, b"LocalVariableTypeTable")
    }

    fn variables(&self, pool: &ConstantPool<'a>, table: &[u8]) -> impl Iterator<Item = LocalVariable<'a>> {
        self.rows(pool, table).filter_map(|[start, length, name, descriptor, slot]| {
            let (name, descriptor) = (pool.utf8(CpIndex(name))?, pool.utf8(CpIndex(descriptor))?);
            Some(LocalVariable { start, length, name, descriptor, slot })
        })
    }

    fn rows<const N: usize>(&self, pool: &ConstantPool, name: &[u8]) -> impl Iterator<Item = [u16; N]> {
        self.attributes.find_all(pool, name).filter_map(|table| Reader::new(table).table(2 * N)).flat_map(rows)
    }
}
