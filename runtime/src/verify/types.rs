//! Verification types (JVMS §4.10.1.2).

use crate::classfile::descriptor;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

/// A class or array class, by its place in `Names`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(u32);

pub const OBJECT: Name = Name(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Top,
    Int,
    Float,
    Long,
    Double,
    /// The slot after a `long`.
    LongHalf,
    DoubleHalf,
    Null,
    UninitialisedThis,
    /// Made by the `new` at this offset.
    Uninitialised(u16),
    Reference(Name),
    /// Pushed by the `jsr` at this offset.
    ReturnAddress(u16),
}

impl Type {
    pub fn is_wide(self) -> bool {
        matches!(self, Type::Long | Type::Double)
    }

    pub fn is_half(self) -> bool {
        matches!(self, Type::LongHalf | Type::DoubleHalf)
    }

    /// Whether it is a value of one slot.
    pub fn is_category1(self) -> bool {
        self != Type::Top && !self.is_wide() && !self.is_half()
    }

    /// What a `long` or `double` has in its second slot.
    pub fn half(self) -> Option<Type> {
        match self {
            Type::Long => Some(Type::LongHalf),
            Type::Double => Some(Type::DoubleHalf),
            _ => None,
        }
    }

    pub fn is_uninitialised(self) -> bool {
        matches!(self, Type::UninitialisedThis | Type::Uninitialised(_))
    }

    pub fn is_reference(self) -> bool {
        self.is_uninitialised() || matches!(self, Type::Null | Type::Reference(_))
    }

    /// The slots that it takes.
    pub fn slots(self) -> impl DoubleEndedIterator<Item = Type> {
        std::iter::once(self).chain(self.half())
    }
}

pub struct Names<'a> {
    texts: Vec<Cow<'a, [u8]>>,
    indexes: FxHashMap<Cow<'a, [u8]>, Name>,
    /// Assignments already allowed, as `(from, to)`.
    pub allowed: FxHashSet<(Name, Name)>,
    pub this: Name,
}

impl<'a> Names<'a> {
    pub fn new(this: &'a [u8]) -> Names<'a> {
        let mut names =
            Names { texts: Vec::new(), indexes: FxHashMap::default(), allowed: Default::default(), this: OBJECT };
        names.intern(b"java/lang/Object".as_slice());
        names.this = names.intern(this);
        names
    }

    pub fn intern(&mut self, text: impl Into<Cow<'a, [u8]>>) -> Name {
        *self.indexes.entry(text.into()).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            Name(self.texts.len() as u32 - 1)
        })
    }

    pub fn text(&self, name: Name) -> &[u8] {
        &self.texts[name.0 as usize]
    }

    pub fn class(&mut self, name: impl Into<Cow<'a, [u8]>>) -> Type {
        Type::Reference(self.intern(name))
    }

    pub fn of_descriptor(&mut self, descriptor: &'a [u8]) -> Type {
        match descriptor {
            b"J" => Type::Long,
            b"D" => Type::Double,
            b"F" => Type::Float,
            _ => descriptor::class_name(descriptor).map_or(Type::Int, |name| self.class(name)),
        }
    }

    pub fn is_array(&self, name: Name) -> bool {
        self.text(name).starts_with(b"[")
    }

    /// The component of an array of references.
    pub fn component(&mut self, array: Name) -> Option<Name> {
        let component = descriptor::class_name(self.text(array).strip_prefix(b"[")?)?.to_vec();
        Some(self.intern(component))
    }

    pub fn array_of(&mut self, component: Name) -> Name {
        let text = self.text(component);
        self.intern(if self.is_array(component) { [b"[", text].concat() } else { [b"[L", text, b";"].concat() })
    }
}
