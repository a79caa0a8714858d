//! A Java value of any type.

use super::handle::Ref;
use super::state::Thread;
use crate::classfile::BasicType;
use crate::model::Obj;

/// An argument or result that survives a safepoint.
#[derive(Clone, Copy, Debug)]
pub enum Value<'s> {
    /// A primitive as a register holds it: an `int` or `float` is zero-extended.
    Bits(u64),
    Ref(Ref<'s>),
}

impl<'s> Value<'s> {
    pub const NULL: Value<'s> = Value::Ref(None);

    pub fn bits(self, t: &Thread) -> u64 {
        match self {
            Value::Bits(bits) => bits,
            Value::Ref(handle) => Obj::bits(t.get(handle)),
        }
    }

    /// The bits of a primitive from C, which leaves the rest of a register undefined.
    pub fn from_c(ty: BasicType, bits: u64) -> u64 {
        match ty {
            BasicType::Boolean => u64::from(bits as u8 != 0),
            BasicType::Byte => u64::from(bits as i8 as u32),
            BasicType::Char => u64::from(bits as u16),
            BasicType::Short => u64::from(bits as i16 as u32),
            BasicType::Int | BasicType::Float => u64::from(bits as u32),
            _ => bits,
        }
    }

    pub fn reference(self) -> Ref<'s> {
        match self {
            Value::Bits(_) => None,
            Value::Ref(handle) => handle,
        }
    }

    /// # Safety
    /// For a reference, `bits` is 0 or an object's present address.
    pub unsafe fn from_bits(t: &Thread<'s>, ty: BasicType, bits: u64) -> Value<'s> {
        // SAFETY: by the contract.
        if ty == BasicType::Reference { Value::Ref(unsafe { t.local_from_bits(bits) }) } else { Value::Bits(bits) }
    }
}
