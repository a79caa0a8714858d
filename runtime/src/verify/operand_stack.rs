//! Pushing and popping, with the checks of depth and type that every rule needs.

use super::fault::{Fault, Wanted};
use super::types::{Name, Type};
use super::verdict::Verdict;
use super::verifier::Verifier;

impl Verifier<'_, '_> {
    pub(super) fn push(&mut self, ty: Type) -> Verdict {
        let depth = self.frame.stack.len() + ty.slots().count();
        self.require(depth <= self.code.max_stack.into(), Fault::Overflow)?;
        ty.slots().for_each(|slot| self.frame.stack.push(slot));
        Ok(())
    }

    /// As `push`, but an overflow leaves the slots that fitted, which a report shows.
    pub(super) fn push_slots(&mut self, slots: impl Iterator<Item = Type>) -> Verdict {
        for slot in slots {
            self.require(self.frame.stack.len() < self.code.max_stack.into(), Fault::Overflow)?;
            self.frame.stack.push(slot);
        }
        Ok(())
    }

    pub(super) fn pop_slot(&mut self) -> Verdict<Type> {
        self.frame.stack.pop().ok_or_else(|| self.refuse(Fault::Underflow))
    }

    pub(super) fn suits(&mut self, found: Type, wanted: Wanted) -> Verdict<bool> {
        match wanted {
            Wanted::Type(wanted) => self.is_assignable(found, wanted),
            Wanted::Reference => Ok(found.is_reference()),
            Wanted::Category1 => Ok(found.is_category1()),
            Wanted::Category2 => Ok(found.is_wide()),
        }
    }

    #[inline]
    pub(super) fn pop_wanted(&mut self, wanted: Wanted) -> Verdict<Type> {
        let found = self.pop_slot()?;
        let suits = self.suits(found, wanted)?;
        self.require(suits, Fault::Operand(wanted))?;
        Ok(found)
    }

    /// Pops one value, of one slot or two.
    pub(super) fn pop(&mut self, expected: Type) -> Verdict<Type> {
        let Some(half) = expected.half() else { return self.pop_wanted(Wanted::Type(expected)) };
        let upper = self.pop_wanted(Wanted::Type(half));
        // Type checking reports the lower slot's fault, if it has one too.
        if upper.is_ok() || !self.infers() {
            self.pop_wanted(Wanted::Type(expected))?;
        }
        upper.map(|_| expected)
    }

    pub(super) fn pop_reference(&mut self) -> Verdict<Type> {
        self.pop_wanted(Wanted::Reference)
    }

    /// Pops a value that is passed or returned, and stops at its first wrong slot.
    pub(super) fn pop_argument(&mut self, expected: Type) -> Verdict {
        for slot in expected.slots().rev() {
            self.pop_wanted(Wanted::Type(slot))?;
        }
        Ok(())
    }

    /// Pops an array whose component's descriptor starts with one of `components`, or null.
    pub(super) fn pop_array(&mut self, components: &[u8]) -> Verdict<Option<Name>> {
        let array = if self.infers() { self.pop_slot()? } else { self.pop_reference()? };
        match array {
            Type::Null => Ok(None),
            Type::Reference(name) if matches!(self.names.text(name), [b'[', first, ..] if components.contains(first)) => {
                Ok(Some(name))
            }
            _ => Err(self.refuse(Fault::Array)),
        }
    }
}
