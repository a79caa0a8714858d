//! Verification types (JVMS §4.10.1.2).

use super::frame::Frame;
use super::{HIDDEN_SELF, Identity, Verdict, Verifier};
use crate::classfile::{CpIndex, access, descriptor};
use rustc_hash::FxHashMap;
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
    allowed: rustc_hash::FxHashSet<(Name, Name)>,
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

impl<'a> Verifier<'a, '_> {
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

    pub(super) fn is_assignable(&mut self, from: Type, to: Type) -> Verdict<bool> {
        match (from, to) {
            _ if from == to => Ok(true),
            (_, Type::Top) | (Type::Null, Type::Reference(_)) => Ok(true),
            (Type::Reference(from), Type::Reference(to)) => self.is_class_assignable(from, to),
            _ => Ok(false),
        }
    }

    /// Any class may stand for an interface, which is checked when it is used.
    fn is_class_assignable(&mut self, from: Name, to: Name) -> Verdict<bool> {
        if from == to || to == OBJECT || self.names.allowed.contains(&(from, to)) {
            return Ok(true);
        }
        let allowed = if self.names.is_array(to) {
            match self.names.component(from).zip(self.names.component(to)) {
                Some((from, to)) => self.is_class_assignable(from, to)?,
                None => false,
            }
        } else if self.hierarchy.is_interface(self.names.text(to))? {
            !self.names.is_array(from)
                || matches!(self.names.text(to), b"java/lang/Cloneable" | b"java/io/Serializable")
        } else {
            !self.names.is_array(from) && self.hierarchy.is_subclass(self.names.text(from), self.names.text(to))?
        };
        self.names.allowed.extend(allowed.then_some((from, to)));
        Ok(allowed)
    }

    /// The type that a slot has where two paths meet.
    pub(super) fn merge(&mut self, known: Type, new: Type) -> Verdict<Type> {
        Ok(match (known, new) {
            _ if known == new => known,
            (Type::Null, Type::Reference(_)) => new,
            (Type::Reference(_), Type::Null) => known,
            (Type::Reference(known), Type::Reference(new)) => Type::Reference(self.merge_classes(known, new)?),
            _ => Type::Top,
        })
    }

    fn merge_classes(&mut self, known: Name, new: Name) -> Verdict<Name> {
        if let Some((known, new)) = self.names.component(known).zip(self.names.component(new)).filter(|_| known != new)
        {
            return self.merge_classes(known, new).map(|component| self.names.array_of(component));
        }
        if known == new || [known, new].iter().any(|&name| name == OBJECT || self.names.is_array(name)) {
            return Ok(if known == new { known } else { OBJECT });
        }
        if self.hierarchy.is_interface(self.names.text(known))? {
            return Ok(known);
        }
        if self.hierarchy.is_interface(self.names.text(new))? {
            return Ok(new);
        }
        let (first, second) =
            (self.hierarchy.ancestry(self.names.text(known))?, self.hierarchy.ancestry(self.names.text(new))?);
        let common = first.into_iter().rev().zip(second.into_iter().rev()).take_while(|(a, b)| a == b).last();
        Ok(common.map_or(OBJECT, |(name, _)| self.names.intern(name)))
    }
}
