//! Primitive values in their wrappers.

use super::library;
use crate::classfile::BasicType::{self, *};
use crate::model::{Class, Obj, Offset, layout};
use crate::thread::{Handle, Result, Thread, Value};

const WRAPPERS: [(BasicType, &str); 8] = [
    (Int, "java/lang/Integer"),
    (Long, "java/lang/Long"),
    (Double, "java/lang/Double"),
    (Boolean, "java/lang/Boolean"),
    (Char, "java/lang/Character"),
    (Float, "java/lang/Float"),
    (Byte, "java/lang/Byte"),
    (Short, "java/lang/Short"),
];

/// A wrapper has one field.
pub const VALUE: Offset = Offset(layout::HEADER_SIZE);

pub fn wrapped_type(class: &Class) -> Option<BasicType> {
    WRAPPERS.iter().find(|(_, name)| class.loader.is_bootstrap() && name.as_bytes() == &*class.name).map(|(ty, _)| *ty)
}

pub fn wrapper_name(ty: BasicType) -> Option<&'static str> {
    WRAPPERS.iter().find(|(wrapped, _)| *wrapped == ty).map(|(_, name)| *name)
}

/// A reference stays as it is, and `void` gives null.
pub fn wrap(t: &mut Thread, ty: BasicType, value: Value) -> Result<Option<Handle>> {
    let Some(name) = wrapper_name(ty) else { return Ok(value.reference()) };
    let wrapper = library::allocate(t, name)?;
    // SAFETY: the type is primitive.
    unsafe { t.obj(wrapper).set_bits(VALUE, ty, value.bits(t)) };
    Ok(Some(wrapper))
}

/// The wrapper's value as a `to`, if that is the same or wider.
pub fn unwrap(wrapper: Obj, to: BasicType) -> Option<u64> {
    let from = wrapped_type(wrapper.class())?;
    widen(wrapper.get_bits(VALUE, from), from, to)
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
