//! The attributes of the class itself.

use super::attributes::{Seen, is_annotations};
use super::error::{Parsed, format_error, require, truncated};
use super::names::Role;
use super::state::{Parser, first_duplicate};
use crate::classfile::pool::tag;
use crate::classfile::reader::rows;
use crate::classfile::{CpIndex, access};

/// These are checked after all others, in this order, each from the given class-file version on.
const CHECKED_LAST: [(&[u8], u16); 4] =
    [(b"InnerClasses", 45), (b"NestMembers", 55), (b"Record", 60), (b"PermittedSubclasses", 61)];

impl<'a> Parser<'a, '_> {
    pub(super) fn class_attributes(&mut self, access: u16) -> Parsed {
        let mut seen = Seen::new();
        let mut postponed = [None; CHECKED_LAST.len()];
        for _ in 0..self.u16()? {
            let (name, length) = self.attribute_header("Attribute name has bad constant pool index")?;
            let Some(place) = CHECKED_LAST.iter().position(|&(last, since)| name == last && self.major >= since) else {
                self.class_attribute(&mut seen, name, length)?;
                continue;
            };
            self.require_single(&mut seen, name, "")?;
            let conflicts = name == b"NestMembers" && seen.contains(&&b"NestHost"[..]);
            require!(self, !conflicts, "Conflicting NestHost and NestMembers attributes");
            if name == b"PermittedSubclasses" && access & access::FINAL != 0 {
                return Err(format_error(format!("PermittedSubclasses attribute in final class file {}", self.name())));
            }
            postponed[place] = Some((name, length, self.reader));
            self.take(length)?;
        }
        let end = self.reader;
        for (name, length, start) in postponed.into_iter().flatten() {
            self.reader = start;
            let wrong_length = match name {
                b"InnerClasses" => {
                    self.inner_classes()?;
                    "Wrong InnerClasses attribute length"
                }
                b"NestMembers" => {
                    self.class_list("Nest member")?;
                    "Wrong NestMembers attribute length"
                }
                b"Record" => {
                    self.record_components()?;
                    "Record attribute has wrong length"
                }
                _ => {
                    self.class_list("Permitted subclass")?;
                    "Wrong PermittedSubclasses attribute length"
                }
            };
            let read = start.rest().len() - self.reader.rest().len();
            require!(self, read == length as usize || self.major < 49, "{wrong_length}");
        }
        self.reader = end;
        let has_bootstrap_methods = seen.contains(&&b"BootstrapMethods"[..]);
        require!(self, has_bootstrap_methods || self.bootstrap_methods_used == 0, "Missing BootstrapMethods attribute");
        Ok(())
    }

    fn class_attribute(&mut self, seen: &mut Seen<'a>, name: &'a [u8], length: u32) -> Parsed {
        match name {
            b"SourceFile" => {
                self.require_single(seen, name, "")?;
                require!(self, length == 2, "Wrong SourceFile attribute length");
                let index = self.u16()?;
                require!(
                    self,
                    self.is(index, tag::UTF8),
                    "Invalid SourceFile attribute at constant pool index {index}"
                );
            }
            b"SourceDebugExtension" => {
                self.require_single(seen, name, "")?;
                self.take(length)?;
            }
            b"Signature" if self.major >= 49 => {
                self.require_single_signature(seen, name, "")?;
                require!(self, length == 2, "Wrong Signature attribute length {length}");
                let index = self.u16()?;
                require!(self, self.is(index, tag::UTF8), "Invalid constant pool index {index} in Signature attribute");
            }
            b"EnclosingMethod" if self.major >= 49 => {
                self.require_single(seen, name, "")?;
                require!(self, length == 4, "Wrong EnclosingMethod attribute length {length}");
                let (class, method) = (self.u16()?, self.u16()?);
                require!(self, class != 0, "Invalid class index in EnclosingMethod attribute");
                require!(
                    self,
                    self.is(class, tag::CLASS),
                    "Invalid or out-of-bounds class index in EnclosingMethod attribute"
                );
                let is_method = method == 0 || self.is(method, tag::NAME_AND_TYPE);
                require!(self, is_method, "Invalid or out-of-bounds method index in EnclosingMethod attribute");
            }
            b"BootstrapMethods" if self.major >= 51 => {
                self.require_single(seen, name, "")?;
                self.bootstrap_methods(length)?;
            }
            b"NestHost" if self.major >= 55 => {
                self.require_single(seen, name, "")?;
                require!(self, length == 2, "Wrong NestHost attribute length");
                require!(self, !seen.contains(&&b"NestMembers"[..]), "Conflicting NestMembers and NestHost attributes");
                let host = self.u16()?;
                require!(self, self.is(host, tag::CLASS), "Nest-host class_info_index {host} has bad constant type");
            }
            _ => self.other_attribute(seen, name, length, "classfile", "")?,
        }
        Ok(())
    }

    fn is(&self, index: u16, tag: u8) -> bool {
        self.pool.tag(CpIndex(index)) == tag
    }

    fn bootstrap_methods(&mut self, length: u32) -> Parsed {
        let end = self.reader.rest().len().checked_sub(length as usize).ok_or_else(truncated)?;
        require!(self, length >= 2, "Invalid BootstrapMethods attribute length {length}");
        let count = self.u16()?;
        require!(self, self.bootstrap_methods_used <= count.into(), "Short length on BootstrapMethods");
        for _ in 0..count {
            let (method, arguments) = (self.u16()?, self.u16()?);
            require!(
                self,
                self.is(method, tag::METHOD_HANDLE),
                "bootstrap_method_index {method} has bad constant type"
            );
            let fits = end + 2 * usize::from(arguments) <= self.reader.rest().len();
            require!(self, fits, "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
            for [argument] in rows(self.take(2 * u32::from(arguments))?) {
                let tag = self.pool.tag(CpIndex(argument));
                let is_loadable = matches!(tag, tag::INTEGER..=tag::STRING | tag::METHOD_HANDLE..=tag::DYNAMIC);
                require!(self, is_loadable, "argument_index {argument} has bad constant type");
            }
        }
        require!(self, self.reader.rest().len() == end, "Bad length on BootstrapMethods");
        Ok(())
    }

    fn inner_classes(&mut self) -> Parsed {
        let entries = rows(self.table(8)?);
        for [inner, outer, name, flags] in entries.clone() {
            require!(self, self.is(inner, tag::CLASS), "inner_class_info_index {inner} has bad constant type");
            let outer_name = self.pool.class_name(CpIndex(outer));
            require!(self, outer == 0 || outer_name.is_some(), "outer_class_info_index {outer} has bad constant type");
            let is_array = outer_name.is_some_and(|name| name.starts_with(b"["));
            require!(self, !is_array || self.options.jdk.has_lax_format_checks, "Outer class is an array class");
            require!(self, name == 0 || self.is(name, tag::UTF8), "inner_name_index {name} has bad constant type");
            require!(self, inner != outer, "Class is both outer and inner class");
            self.class_flags(flags)?;
        }
        require!(
            self,
            self.major < 49 || first_duplicate(entries).is_none(),
            "Duplicate entry in InnerClasses attribute"
        );
        Ok(())
    }

    fn class_list(&mut self, what: &str) -> Parsed {
        for [class] in rows(self.table(2)?) {
            require!(self, self.is(class, tag::CLASS), "{what} class_info_index {class} has bad constant type");
        }
        Ok(())
    }

    fn record_components(&mut self) -> Parsed {
        const OWNER: &str = " for Record component";
        for _ in 0..self.u16()? {
            let name = self.text(Role::FieldName, b"", "Invalid", "name in Record attribute")?;
            self.text(Role::FieldDescriptor, name, "Invalid", "descriptor in Record attribute")?;
            let mut seen = Seen::new();
            for _ in 0..self.u16()? {
                let (name, length) = self.attribute_header("Invalid Record attribute name index")?;
                if name == b"Signature" || is_annotations(name) {
                    self.require_single(&mut seen, name, OWNER)?;
                }
                if name == b"Signature" {
                    require!(self, length == 2, "Invalid Signature attribute length {length} in Record component");
                    self.signature_attribute()?;
                } else {
                    self.take(length)?;
                }
            }
        }
        Ok(())
    }
}
