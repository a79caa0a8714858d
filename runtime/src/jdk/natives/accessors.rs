//! `Unsafe`'s loads, stores and atomic updates of fields, elements and C memory.

use super::binding::{Code, code};
use crate::classfile::BasicType;
use crate::library::accessors::{Accessor, Addressing, Operation};
use crate::model::{Obj, Variable, layout};
use crate::thread::{JavaType, Ref, Result, Thread, Value};
use std::sync::atomic::Ordering::{Release, SeqCst};
use std::sync::atomic::fence;

/// An object and an offset, or null and an address.
#[derive(Clone, Copy)]
pub struct Place<'s> {
    pub base: Ref<'s>,
    pub offset: i64,
}

impl Place<'_> {
    fn absolute(address: i64) -> Self {
        Place { base: None, offset: address }
    }

    /// Valid until the next safepoint.
    #[inline(always)]
    pub fn address(self, t: &Thread) -> usize {
        Obj::bits(t.get(self.base)).wrapping_add(self.offset as u64) as usize
    }
}

/// Runs `access`, which only moves bytes. A place outside the heap may be a mapped file that has lost the page.
#[inline(always)]
pub fn touch<T: Copy>(t: &Thread, places: &[Place], access: impl FnOnce() -> T + Copy) -> Result<T> {
    let is_outside = places.iter().any(|place| place.base.is_none());
    // SAFETY: an access that only moves bytes can be abandoned.
    if is_outside { unsafe { t.access_mapped(access) } } else { Ok(access()) }
}

macro_rules! code_for_type {
    ($accessor:ident, $type:ty) => {
        match ($accessor.operation, $accessor.addressing) {
            (Operation::Get, Addressing::Absolute) => {
                code!(|t, _: Ref, address: i64| get::<$type>(t, Place::absolute(address))?)
            }
            (Operation::Get, _) => code!(|t, _: Ref, base: Ref, offset: i64| get::<$type>(t, Place { base, offset })?),
            (Operation::Put, Addressing::Absolute) => {
                code!(|t, _: Ref, address: i64, value: $type| put(t, Place::absolute(address), value)?)
            }
            (Operation::Put, _) => {
                code!(|t, _: Ref, base: Ref, offset: i64, value: $type| put(t, Place { base, offset }, value)?)
            }
            (Operation::PutVolatile, _) => code!(|t, _: Ref, base: Ref, offset: i64, value: $type| {
                put(t, Place { base, offset }, value)?;
                fence(SeqCst);
            }),
            (Operation::CompareAndSet, _) => code!(|t, _: Ref, base: Ref, offset: i64, expected: $type, new: $type| {
                exchange(t, Place { base, offset }, expected, new)?.is_ok()
            }),
            (Operation::CompareAndExchange, _) => {
                code!(|t, _: Ref, base: Ref, offset: i64, expected: $type, new: $type| {
                    witness(t, Place { base, offset }, expected, new)?
                })
            }
        }
    };
}

pub fn code_of(accessor: Accessor) -> Code {
    match BasicType::from_descriptor(accessor.value.as_bytes()[0]) {
        BasicType::Boolean => code_for_type!(accessor, bool),
        BasicType::Byte => code_for_type!(accessor, i8),
        BasicType::Char => code_for_type!(accessor, u16),
        BasicType::Short => code_for_type!(accessor, i16),
        BasicType::Int => code_for_type!(accessor, i32),
        BasicType::Long => code_for_type!(accessor, i64),
        BasicType::Float => code_for_type!(accessor, f32),
        BasicType::Double => code_for_type!(accessor, f64),
        BasicType::Reference => code_for_type!(accessor, Ref),
        BasicType::Void => unreachable!("no accessor is of that type"),
    }
}

fn size(ty: BasicType) -> usize {
    1 << layout::size_shift(ty)
}

#[inline(always)]
fn get<'s, T: JavaType<'s>>(t: &Thread<'s>, place: Place) -> Result<Value<'s>> {
    let address = place.address(t);
    let bits = touch(t, &[place], || {
        if address.is_multiple_of(size(T::TYPE)) {
            // SAFETY: the caller of `Unsafe` vouches for the place.
            return unsafe { Variable::at(address, T::TYPE) }.volatile_bits();
        }
        let mut aligned = 0u64;
        // SAFETY: as above, and the copy has room for any type.
        unsafe {
            (&raw mut aligned).cast::<u8>().copy_from(address as *const u8, size(T::TYPE));
            Variable::at(&raw const aligned as usize, T::TYPE).bits()
        }
    })?;
    if T::TYPE == BasicType::Boolean {
        return Ok((bits != 0).into());
    }
    // SAFETY: the value is fresh.
    Ok(unsafe { Value::from_bits(t, T::TYPE, bits) })
}

#[inline(always)]
fn put<'s, T: JavaType<'s>>(t: &Thread, place: Place, value: T) -> Result<()> {
    let address = place.address(t);
    let bits = value.into_value().bits(t);
    fence(Release);
    // SAFETY: the caller of `Unsafe` vouches for the place, and the value is fresh.
    touch(t, &[place], || unsafe {
        if address.is_multiple_of(size(T::TYPE)) {
            Variable::at(address, T::TYPE).set_bits(bits);
        } else {
            (address as *mut u8).copy_from(bits.to_le_bytes().as_ptr(), size(T::TYPE));
        }
    })
}

/// The bits that were found, as an error if they were not those expected.
type Exchanged = std::result::Result<u64, u64>;

#[inline(always)]
fn exchange<'s, T: JavaType<'s>>(t: &Thread, place: Place, expected: T, new: T) -> Result<Exchanged> {
    let address = place.address(t);
    let expected = expected.into_value().bits(t);
    let new = new.into_value().bits(t);
    // SAFETY: the caller of `Unsafe` vouches for the place, and the values are fresh.
    touch(t, &[place], || unsafe { Variable::at(address, T::TYPE).compare_exchange(expected, new) })
}

/// As `exchange`, and gives the value that was found.
#[inline(always)]
fn witness<'s, T: JavaType<'s>>(t: &Thread<'s>, place: Place, expected: T, new: T) -> Result<Value<'s>> {
    let (Ok(found) | Err(found)) = exchange(t, place, expected, new)?;
    // SAFETY: the value is fresh.
    Ok(unsafe { Value::from_bits(t, T::TYPE, found) })
}
