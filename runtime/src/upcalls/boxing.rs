//! Primitive values in their wrappers.

use super::calls;
use crate::classfile::BasicType;
use crate::classfile::BasicType::*;
use crate::library::{self, KnownClass};
use crate::model::{Class, Obj, Offset, layout};
use crate::thread::{Ref, Result, Thread, Value};

static WRAPPERS: [(BasicType, &KnownClass); 8] = [
    (Int, &library::integer::CLASS),
    (Long, &library::long::CLASS),
    (Double, &library::double::CLASS),
    (Boolean, &library::boolean::CLASS),
    (Char, &library::character::CLASS),
    (Float, &library::float::CLASS),
    (Byte, &library::byte::CLASS),
    (Short, &library::short::CLASS),
];

/// A wrapper has one field.
pub const VALUE: Offset = Offset(layout::HEADER_SIZE);

pub fn wrapped_type(class: &Class) -> Option<BasicType> {
    WRAPPERS.iter().find(|(_, wrapper)| class.is(wrapper)).map(|(ty, _)| *ty)
}

pub fn wrapper(ty: BasicType) -> Option<&'static KnownClass> {
    WRAPPERS.iter().find(|(wrapped, _)| *wrapped == ty).map(|(_, wrapper)| *wrapper)
}

/// A reference stays as it is, and `void` gives null.
pub fn wrap<'s>(t: &mut Thread<'s>, ty: BasicType, value: Value<'s>) -> Result<Ref<'s>> {
    let Some(class) = wrapper(ty) else { return Ok(value.reference()) };
    let object = calls::allocate(t, class)?;
    // SAFETY: that is the wrapper's field.
    unsafe { t.obj(object).variable_at(VALUE, ty) }.set_primitive(value.bits(t));
    Ok(Some(object))
}

/// The wrapper's value as a `to`, if that is the same or wider.
pub fn unwrap(wrapper: Obj, to: BasicType) -> Option<u64> {
    let from = wrapped_type(wrapper.class())?;
    // SAFETY: that is the wrapper's field.
    widen(unsafe { wrapper.variable_at(VALUE, from) }.bits(), from, to)
}

/// JLS §5.1.2.
pub fn widen(bits: u64, from: BasicType, to: BasicType) -> Option<u64> {
    let integer = if from == Long { bits as i64 } else { (bits as i32).into() };
    Some(match (from, to) {
        _ if from == to => bits,
        (Byte, Short) | (Byte | Short | Char, Int) => bits,
        (Byte | Short | Char | Int, Long) => integer as u64,
        (Byte | Short | Char | Int | Long, Float) => (integer as f32).to_bits().into(),
        (Byte | Short | Char | Int | Long, Double) => (integer as f64).to_bits(),
        (Float, Double) => f64::from(f32::from_bits(bits as u32)).to_bits(),
        _ => return None,
    })
}
