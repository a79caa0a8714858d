//! The types that the locals and the stack have at an instruction.

use super::types::Type;
use std::ops::{Deref, DerefMut};

/// An operand stack that remembers what was popped, so that a report can show an instruction's operands although nothing
/// was copied beforehand.
#[derive(Clone, Default)]
pub struct Stack {
    slots: Vec<Type>,
    depth: usize,
}

impl Stack {
    pub fn push(&mut self, slot: Type) {
        match self.slots.get_mut(self.depth) {
            Some(popped) => *popped = slot,
            None => self.slots.push(slot),
        }
        self.depth += 1;
    }

    pub fn pop(&mut self) -> Option<Type> {
        self.depth = self.depth.checked_sub(1)?;
        Some(self.slots[self.depth])
    }

    /// The slot that was popped last.
    pub fn popped(&self) -> Type {
        self.slots.get(self.depth).copied().unwrap_or(Type::Top)
    }

    /// The lowest slots, popped or not.
    pub fn up_to(&self, depth: usize) -> &[Type] {
        &self.slots[..depth.min(self.slots.len())]
    }
}

impl From<Vec<Type>> for Stack {
    fn from(slots: Vec<Type>) -> Stack {
        Stack { depth: slots.len(), slots }
    }
}

impl Deref for Stack {
    type Target = [Type];

    fn deref(&self) -> &[Type] {
        &self.slots[..self.depth]
    }
}

impl DerefMut for Stack {
    fn deref_mut(&mut self) -> &mut [Type] {
        &mut self.slots[..self.depth]
    }
}

#[derive(Clone, Default)]
pub struct Frame {
    /// Those beyond the end are `Top`.
    pub locals: Vec<Type>,
    pub stack: Stack,
    pub this_uninitialised: bool,
}

impl Frame {
    pub fn local(&self, index: usize) -> Type {
        self.locals.get(index).copied().unwrap_or(Type::Top)
    }

    /// Overwriting half of a `long` or `double` spoils the other half.
    pub fn store(&mut self, index: usize, ty: Type) {
        let locals = &mut self.locals;
        let end = index + ty.slots().count();
        locals.resize(locals.len().max(end), Type::Top);
        if locals[index].is_half() {
            locals[index - 1] = Type::Top;
        }
        if let Some(next) = locals.get_mut(end).filter(|next| next.is_half()) {
            *next = Type::Top;
        }
        locals[index..].iter_mut().zip(ty.slots()).for_each(|(slot, ty)| *slot = ty);
    }

    /// Whether a constructor call can change more than the stack.
    pub fn has_unconstructed_local(&self) -> bool {
        self.this_uninitialised || self.locals.iter().any(|local| local.is_uninitialised())
    }

    pub fn slots(&self) -> impl Iterator<Item = Type> {
        self.locals.iter().chain(self.stack.iter()).copied()
    }

    pub fn size(&self) -> usize {
        self.locals.len() + self.stack.len()
    }

    pub fn replace(&mut self, old: Type, new: Type) {
        let slots = self.locals.iter_mut().chain(self.stack.iter_mut());
        slots.filter(|slot| **slot == old).for_each(|slot| *slot = new);
    }

    /// Takes the types of `other`, and keeps its own memory.
    pub fn become_like(&mut self, other: &Frame) {
        self.locals.clone_from(&other.locals);
        self.stack.slots.clone_from(&other.stack.slots);
        self.stack.depth = other.stack.depth;
        self.this_uninitialised = other.this_uninitialised;
    }
}
