//! The format of a `Code` attribute. Its bytecode and stack maps are left to the verifier.

use rustc_hash::FxHashMap;

use super::attributes::Seen;
use super::error::{Parsed, format_error, require};
use super::names::Role;
use super::state::Parser;
use crate::classfile::pool::tag;
use crate::classfile::reader::rows;
use crate::classfile::{CpIndex, descriptor, mutf8};

const VARIABLES: &str = "LocalVariableTable";
const VARIABLE_TYPES: &str = "LocalVariableTypeTable";
const VARIABLE_SIZE: usize = 10;

/// The rows of each attribute of one name.
type Tables<'a> = smallvec::SmallVec<[&'a [u8]; 4]>;

impl<'a> Parser<'a, '_> {
    pub(super) fn code_attribute(&mut self, length: u32, argument_slots: usize) -> Parsed {
        let start = self.reader.rest().len();
        let _max_stack = self.u16()?;
        let max_locals = self.u16()?;
        let code_length = self.u32()?;
        require!(self, argument_slots <= max_locals.into(), "Arguments can't fit into locals");
        require!(self, (1..=0xffff).contains(&code_length), "Invalid method Code length {code_length}");
        let code_length = self.take(code_length)?.len() as u16;
        for [from, to, handler, class] in rows(self.table(8)?) {
            require!(self, from < to && to <= code_length, "Illegal exception table range");
            require!(self, handler < code_length, "Illegal exception table handler");
            let is_class = class == 0 || self.pool.tag(CpIndex(class)) == tag::CLASS;
            require!(self, is_class, "Catch type in exception table has bad constant type");
        }
        let mut seen = Seen::new();
        let mut variables = Tables::new();
        let mut variable_types = Tables::new();
        for _ in 0..self.u16()? {
            match self.attribute_header("Invalid code attribute name index")? {
                (b"LineNumberTable", length) => {
                    let size = 4 * u32::from(self.u16()?);
                    require!(self, length == 2 + size, "LineNumberTable attribute has wrong length");
                    let in_code = rows(self.take(size)?).all(|[start, _line]| start < code_length);
                    require!(self, in_code, "Invalid pc in LineNumberTable");
                }
                (b"LocalVariableTable", length) => {
                    variables.push(self.variable_table(VARIABLES, length, code_length, max_locals)?);
                }
                (b"LocalVariableTypeTable", length) if self.major >= 49 => {
                    variable_types.push(self.variable_table(VARIABLE_TYPES, length, code_length, max_locals)?);
                }
                (name, length) => {
                    if name == b"StackMapTable" && self.major >= 50 {
                        self.require_single(&mut seen, name, "")?;
                    }
                    self.take(length)?;
                }
            }
        }
        require!(self, start - self.reader.rest().len() == length as usize, "Code segment has wrong length");
        self.match_variables(&variables, &variable_types)
    }

    fn variable_table(&mut self, table: &str, length: u32, code_length: u16, max_locals: u16) -> Parsed<&'a [u8]> {
        let size = VARIABLE_SIZE as u32 * u32::from(self.u16()?);
        require!(self, length == 2 + size, "{table} has wrong length");
        let entries = self.take(size)?;
        for [start, length, name_index, type_index, slot] in rows(entries) {
            require!(self, start < code_length, "Invalid start_pc {start} in {table}");
            require!(self, length <= code_length - start, "Invalid length {length} in {table}");
            let (name, descriptor) = (self.pool.utf8(CpIndex(name_index)), self.pool.utf8(CpIndex(type_index)));
            require!(self, name.is_some(), "Name index {name_index} in {table} has bad constant type");
            require!(self, descriptor.is_some(), "Signature index {type_index} in {table} has bad constant type");
            self.check_role(CpIndex(name_index), Role::FieldName, b"")?;
            let mut slots = 1;
            if table == VARIABLES {
                self.check_role(CpIndex(type_index), Role::FieldDescriptor, name.unwrap_or_default())?;
                slots = descriptor::slots(descriptor.unwrap_or_default());
            }
            require!(self, usize::from(slot) + slots <= max_locals.into(), "Invalid index {slot} in {table}");
        }
        Ok(entries)
    }

    /// Checks that no variable is listed twice, and that each generic type belongs to a listed variable.
    fn match_variables(&self, variables: &[&'a [u8]], variable_types: &[&'a [u8]]) -> Parsed {
        let count = variables.iter().map(|table| table.len() / VARIABLE_SIZE).sum();
        if count == 0 || self.major < 49 || count == 1 && variable_types.is_empty() {
            return Ok(());
        }
        let keys = |table: &&'a [u8]| rows(table).map(|[start, length, name, _, slot]| [start, length, name, slot]);
        let name = |key: [u16; 4]| mutf8::to_string(self.pool.utf8(CpIndex(key[2])).unwrap_or_default());
        let mut is_typed = FxHashMap::with_capacity_and_hasher(count, Default::default());
        for key in variables.iter().flat_map(keys) {
            let is_new = is_typed.insert(key, false).is_none();
            require!(self, is_new, "Duplicated {VARIABLES} attribute entry for '{}'", name(key));
        }
        for key in variable_types.iter().flat_map(keys) {
            let Some(was_typed) = is_typed.insert(key, true) else {
                let (name, class) = (name(key), self.name());
                return Err(format_error(format!(
                    "LVTT entry for '{name}' in class file {class} does not match any LVT entry"
                )));
            };
            require!(self, !was_typed, "Duplicated {VARIABLE_TYPES} attribute entry for '{}'", name(key));
        }
        Ok(())
    }
}
