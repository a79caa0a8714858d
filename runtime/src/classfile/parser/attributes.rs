//! What the attribute tables of classes, members and code have in common.

use super::error::{Parsed, require, truncated};
use super::state::Parser;
use crate::classfile::pool::tag;
use crate::classfile::{Attributes, mutf8};

/// The names of the attributes met so far in one table, of those that may appear only once.
pub(super) type Seen<'a> = smallvec::SmallVec<[&'a [u8]; 4]>;

pub(super) fn is_annotations(name: &[u8]) -> bool {
    matches!(
        name,
        b"RuntimeVisibleAnnotations"
            | b"RuntimeInvisibleAnnotations"
            | b"RuntimeVisibleTypeAnnotations"
            | b"RuntimeInvisibleTypeAnnotations"
    )
}

impl<'a> Parser<'a, '_> {
    /// Reads a table of attributes, with `check` unless the class is trusted.
    #[inline]
    pub(super) fn attributes(&mut self, check: impl FnOnce(&mut Self) -> Parsed) -> Parsed<Attributes<'a>> {
        if !self.checks() {
            return Attributes::read(&mut self.reader).ok_or_else(truncated);
        }
        let start = self.reader.rest();
        check(self)?;
        Ok(Attributes { bytes: &start[2..start.len() - self.reader.rest().len()] })
    }

    /// Reads an attribute's name and length. `bad_name` starts the message for a name that is no text.
    pub(super) fn attribute_header(&mut self, bad_name: &str) -> Parsed<(&'a [u8], u32)> {
        let (index, length) = (self.index()?, self.u32()?);
        let name = self.pool.utf8(index).ok_or_else(|| self.fault(format_args!("{bad_name} {}", index.0)))?;
        Ok((name, length))
    }

    /// Refuses the second attribute called `name` in one table.
    pub(super) fn require_single(&self, seen: &mut Seen<'a>, name: &'a [u8], owner: &str) -> Parsed {
        require!(self, !seen.contains(&name), "Multiple {} attributes{owner}", mutf8::to_string(name));
        seen.push(name);
        Ok(())
    }

    pub(super) fn require_single_signature(&self, seen: &mut Seen<'a>, name: &'a [u8], owner: &str) -> Parsed {
        if self.options.jdk.has_lax_format_checks { Ok(()) } else { self.require_single(seen, name, owner) }
    }

    pub(super) fn signature_attribute(&mut self) -> Parsed {
        let index = self.index()?;
        require!(
            self,
            self.pool.tag(index) == tag::UTF8,
            "Invalid Signature attribute at constant pool index {}",
            index.0
        );
        Ok(())
    }

    /// The attributes that classes, fields and methods have in common, and those that are unknown.
    pub(super) fn other_attribute(
        &mut self,
        seen: &mut Seen<'a>,
        name: &'a [u8],
        length: u32,
        kind: &str,
        owner: &str,
    ) -> Parsed {
        if matches!(name, b"Synthetic" | b"Deprecated") {
            require!(self, length == 0, "Invalid {} {kind} attribute length {length}", mutf8::to_string(name));
        } else if self.major >= 49 && is_annotations(name) {
            self.require_single(seen, name, owner)?;
        }
        self.take(length).map(drop)
    }
}
