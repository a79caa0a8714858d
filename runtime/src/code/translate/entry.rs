//! What the operand stack holds during translation.

use crate::classfile::BasicType;
use crate::code::{Kind, Reg};

/// One call of a subroutine, by one chain of `jsr`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Subroutine(pub u32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value {
    Reg(Reg),
    Const(u64),
    ReturnAddress(Subroutine),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub value: Value,
    /// Narrower than `int` where the value is known to be.
    pub ty: BasicType,
}

impl Entry {
    pub fn slots(self) -> usize {
        1 + usize::from(Kind::of(self.ty).is_wide())
    }

    /// The value, if it is an `int`, `long` or null that fits in 32 bits.
    pub fn immediate(self) -> Option<i32> {
        match (self.value, Kind::of(self.ty)) {
            (Value::Const(bits), Kind::Int | Kind::Ref) => Some(bits as i32),
            (Value::Const(bits), Kind::Long) => i32::try_from(bits as i64).ok(),
            _ => None,
        }
    }
}
