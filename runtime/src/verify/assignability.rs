//! Which types may stand for which (JVMS §4.10.1.2), and how they merge (§4.10.2.2).

use super::types::{Name, OBJECT, Type};
use super::verdict::Verdict;
use super::verifier::Verifier;

impl Verifier<'_, '_> {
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
        if allowed {
            self.names.allowed.insert((from, to));
        }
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
        if known == new {
            return Ok(known);
        }
        if let Some((known, new)) = self.names.component(known).zip(self.names.component(new)) {
            let component = self.merge_classes(known, new)?;
            return Ok(self.names.array_of(component));
        }
        if [known, new].iter().any(|&name| name == OBJECT || self.names.is_array(name)) {
            return Ok(OBJECT);
        }
        if self.hierarchy.is_interface(self.names.text(known))? {
            return Ok(known);
        }
        if self.hierarchy.is_interface(self.names.text(new))? {
            return Ok(new);
        }
        let first = self.hierarchy.ancestry(self.names.text(known))?;
        let second = self.hierarchy.ancestry(self.names.text(new))?;
        let common = first.into_iter().rev().zip(second.into_iter().rev()).take_while(|(a, b)| a == b).last();
        Ok(common.map_or(OBJECT, |(name, _)| self.names.intern(name)))
    }
}
