//! The constant pool, in three passes: its entries, the references between them, and the names.

use super::error::{Parsed, format_error, require, truncated};
use super::names::Role;
use super::state::Parser;
use crate::classfile::pool::tag;
use crate::classfile::reader::Reader;
use crate::classfile::reference_kind::*;
use crate::classfile::{CpIndex, Table, mutf8};

impl Parser<'_, '_> {
    pub(super) fn constant_pool(&mut self) -> Parsed {
        let count = self.u16()?;
        require!(self, count > 0, "Illegal constant pool size {count}");
        self.pool.offsets = Table::Owned(self.locate_constants(count.into())?);
        if self.checks() && self.module_tag.is_none() {
            self.legal_roles = vec![0; count.into()];
            for check in [Self::check_references, Self::check_names] {
                for index in (1..count).map(CpIndex) {
                    match self.pool.entry(index) {
                        None | Some((tag::UTF8..=tag::DOUBLE, _)) => {}
                        Some((tag, body)) => check(self, index, tag, body)?,
                    }
                }
            }
        }
        Ok(())
    }

    fn locate_constants(&mut self, count: usize) -> Parsed<Vec<u32>> {
        let size = u32::try_from(self.pool.bytes.len()).map_err(|_| self.fault(format_args!("More than 4 GB")))?;
        let mut offsets = Vec::with_capacity(count);
        offsets.push(0);
        while offsets.len() < count {
            offsets.push(size - self.reader.rest().len() as u32);
            let tag = self.u8()?;
            let length = match tag {
                tag::UTF8 => {
                    let text = self.table(1)?;
                    let legal = !self.checks() || mutf8::is_legal(text, self.major);
                    require!(self, legal, "Illegal UTF8 string in constant pool");
                    continue;
                }
                tag::CLASS | tag::STRING => 2,
                tag::INTEGER | tag::FLOAT | tag::FIELD..=tag::NAME_AND_TYPE => 4,
                tag::LONG | tag::DOUBLE => {
                    require!(self, offsets.len() < count, "Invalid constant pool entry {}", offsets.len() - 1);
                    offsets.push(0);
                    8
                }
                _ => self.length_of_newer_constant(tag)?,
            };
            self.take(length)?;
        }
        Ok(offsets)
    }

    fn length_of_newer_constant(&mut self, tag: u8) -> Parsed<u32> {
        let (since, length) = match tag {
            tag::METHOD_HANDLE => (51, 3),
            tag::METHOD_TYPE => (51, 2),
            tag::INVOKE_DYNAMIC => (51, 4),
            tag::DYNAMIC if self.options.jdk.has_dynamic_constants => (55, 4),
            tag::MODULE | tag::PACKAGE if self.major >= 53 => {
                self.module_tag.get_or_insert(tag);
                (53, 2)
            }
            _ => return Err(self.fault(format_args!("Unknown constant tag {tag}"))),
        };
        require!(self, self.major >= since, "Class file version does not support constant tag {tag}");
        if matches!(tag, tag::DYNAMIC | tag::INVOKE_DYNAMIC) {
            let mut ahead = self.reader;
            let bootstrap = ahead.u16().ok_or_else(truncated)?;
            self.bootstrap_methods_used = self.bootstrap_methods_used.max(usize::from(bootstrap) + 1);
        }
        Ok(length)
    }

    fn check_references(&mut self, index: CpIndex, tag: u8, body: Reader) -> Parsed {
        let [first, second] = operands(body);
        let refers = |target: CpIndex, expected: u8| {
            require!(self, self.pool.tag(target) == expected, "Invalid constant pool index {}", target.0);
            Ok(())
        };
        match tag {
            tag::CLASS | tag::STRING | tag::METHOD_TYPE => refers(first, tag::UTF8),
            tag::NAME_AND_TYPE => refers(first, tag::UTF8).and_then(|()| refers(second, tag::UTF8)),
            tag::DYNAMIC | tag::INVOKE_DYNAMIC => refers(second, tag::NAME_AND_TYPE),
            tag::METHOD_HANDLE => self.check_handle_reference(index, body),
            _ => refers(first, tag::CLASS).and_then(|()| refers(second, tag::NAME_AND_TYPE)),
        }
    }

    fn check_handle_reference(&self, index: CpIndex, body: Reader) -> Parsed {
        let (kind, target) = handle(body);
        let in_range = (1..self.pool.len()).contains(&target.0.into());
        require!(self, in_range, "Invalid constant pool index {}", target.0);
        let found = self.pool.tag(target);
        let (legal, expected) = match kind {
            GET_FIELD..=PUT_STATIC => (found == tag::FIELD, "a field"),
            INVOKE_VIRTUAL | NEW_INVOKE_SPECIAL => (found == tag::METHOD, "a method"),
            INVOKE_STATIC | INVOKE_SPECIAL => {
                (found == tag::METHOD || found == tag::INTERFACE_METHOD && self.major >= 52, "a method")
            }
            INVOKE_INTERFACE => (found == tag::INTERFACE_METHOD, "an interface method"),
            _ => return Err(self.fault(format_args!("Bad method handle kind at constant pool index {}", index.0))),
        };
        if !legal {
            let (target, class) = (target.0, self.name());
            return Err(format_error(format!(
                "Invalid constant pool index {target} in class file {class} (not {expected})"
            )));
        }
        Ok(())
    }

    fn check_names(&mut self, _: CpIndex, tag: u8, body: Reader) -> Parsed {
        let [first, second] = operands(body);
        match tag {
            tag::STRING => Ok(()),
            tag::CLASS => self.check_role(first, Role::ClassName, b""),
            tag::METHOD_TYPE => self.check_role(first, Role::MethodDescriptor, b"type"),
            tag::NAME_AND_TYPE => self.check_name_and_type(first, second),
            tag::METHOD_HANDLE => self.check_handle_name(body),
            _ => self.check_member_reference(tag, second),
        }
    }

    fn check_name_and_type(&mut self, name_index: CpIndex, descriptor_index: CpIndex) -> Parsed {
        let name = self.pool.utf8(name_index).unwrap_or_default();
        let descriptor = self.pool.utf8(descriptor_index).unwrap_or_default();
        let jdk = self.options.jdk;
        for (text, CpIndex(index)) in [(descriptor, descriptor_index), (name, name_index)] {
            if text.is_empty() && jdk.checks_unused_names {
                let class = self.name();
                return Err(format_error(format!(
                    "Illegal zero length constant pool entry at {index} in class {class}"
                )));
            }
        }
        let is_method = descriptor.starts_with(b"(");
        if jdk.checks_unused_names {
            self.check_role(name_index, if is_method { Role::MethodName } else { Role::FieldName }, b"")?;
        }
        self.check_role(
            descriptor_index,
            if is_method { Role::MethodDescriptor } else { Role::FieldDescriptor },
            name,
        )?;
        if is_method && jdk.checks_unused_initialisers { self.check_initialiser(name, descriptor) } else { Ok(()) }
    }

    fn check_member_reference(&mut self, tag: u8, name_and_type: CpIndex) -> Parsed {
        let [name_index, descriptor_index] = self.operands_of(name_and_type);
        let (name, descriptor) = self.pool.name_and_type(name_and_type).unwrap_or_default();
        let (kind, name_role, descriptor_role) = match tag {
            tag::FIELD => ("Field", Role::FieldName, Role::FieldDescriptor),
            tag::DYNAMIC => ("CONSTANT_Dynamic", Role::FieldName, Role::FieldDescriptor),
            _ => ("Method", Role::MethodName, Role::MethodDescriptor),
        };
        if !self.options.jdk.checks_unused_names && tag != tag::INVOKE_DYNAMIC {
            self.check_role(name_index, name_role, b"")?;
            self.check_role(descriptor_index, descriptor_role, name)?;
        }
        if descriptor.starts_with(b"(") != (descriptor_role == Role::MethodDescriptor) {
            return Err(self.illegal_descriptor(kind, name, descriptor));
        }
        if tag == tag::METHOD && name.starts_with(b"<") {
            require!(self, name == b"<init>", "Bad method name at constant pool index {}", name_index.0);
            self.check_initialiser(name, descriptor)?;
        }
        Ok(())
    }

    fn check_handle_name(&self, body: Reader) -> Parsed {
        let (kind, target) = handle(body);
        let [name, _] = self.operands_of(self.operands_of(target)[1]);
        let is_constructor = self.pool.utf8(name) == Some(b"<init>");
        if kind == NEW_INVOKE_SPECIAL {
            require!(self, is_constructor, "Bad constructor name at constant pool index {}", name.0);
        } else if kind >= INVOKE_VIRTUAL {
            require!(self, !is_constructor, "Bad method name at constant pool index {}", name.0);
        }
        Ok(())
    }

    fn operands_of(&self, index: CpIndex) -> [CpIndex; 2] {
        self.pool.entry(index).map_or([CpIndex(0); 2], |(_, body)| operands(body))
    }
}

/// The indexes that follow a tag. The second means nothing in an entry that has only one.
fn operands(mut body: Reader) -> [CpIndex; 2] {
    let first = body.index().unwrap_or(CpIndex(0));
    let second = body.index().unwrap_or(CpIndex(0));
    [first, second]
}

fn handle(mut body: Reader) -> (u8, CpIndex) {
    let kind = body.u8().unwrap_or(0);
    let [target, _] = operands(body);
    (kind, target)
}
