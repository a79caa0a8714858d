//! Fields.

use super::{Class, Offset, by_address};
use crate::classfile::{BasicType, Member, access, mutf8};
use crate::library;
use std::fmt;

/// It never changes, and may lie in a [store](super::store).
pub struct Field {
    pub class: &'static Class,
    pub name: &'static [u8],
    pub descriptor: &'static [u8],
    /// In an instance or, if static, in the mirror.
    pub offset: Offset,
    pub access: u16,
    /// Its place in `Class::fields` and, unless injected, in the class file.
    pub index: u16,
    pub ty: BasicType,
    /// Annotated `@Stable`: it changes at most once, from zero.
    pub stable: bool,
    /// Added by the VM, and invisible to Java.
    pub injected: bool,
    pub placement: Placement,
}

/// Proof that the objects of a field's class have it at its offset. Each field has its own.
pub struct Placement(());

impl Placement {
    /// # Safety
    /// That holds for the field which gets this, and nothing changes its class, type or offset.
    pub unsafe fn vouch() -> Placement {
        Placement(())
    }
}

by_address!(Field);

impl Field {
    pub fn is_static(&self) -> bool {
        self.access & access::STATIC != 0
    }

    pub fn is_final(&self) -> bool {
        self.access & access::FINAL != 0
    }

    pub fn is_volatile(&self) -> bool {
        self.access & access::VOLATILE != 0
    }

    /// Whether not even reflection may change it.
    pub fn is_trusted_final(&self) -> bool {
        let in_record =
            self.class.superclass.is_some_and(|superclass| library::record::CLASS.id() == Some(superclass.id()));
        self.is_final() && (self.is_static() || self.class.flags.hidden || in_record)
    }

    /// Whether it is static and final, but the program may write to it.
    pub fn is_exposed(&self) -> bool {
        self.class.exposed_fields.if_used().is_some_and(|exposed| exposed.lock().contains(&self.index))
    }

    pub fn member(&self) -> Option<&'static Member<'static>> {
        self.class.file()?.fields.get(usize::from(self.index))
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.class, mutf8::to_string(self.name))
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
