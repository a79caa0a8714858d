//! The JNI functions for arrays.

use super::boundary::{Buffer, Env, JObject, Out, enter, running, strong};
use super::general::{class, new_array, region};
use super::table::{Table, entries, index};
use crate::arch::copy::{self, Unit};
use crate::classes::derive::arrays;
use crate::classes::initialise::initialise;
use crate::classfile::BasicType;
use crate::library::errors;
use crate::model::{Obj, Offset, Primitive, Shape, known};
use crate::services::throws;
use crate::thread::slices::Direction;
use crate::thread::{Handle, Result, Thread};

const COMMIT: i32 = 1;
const ABORT: i32 = 2;

pub(super) fn fill(table: &mut Table) {
    entries!(table, index!(GetArrayLength), get_length, new_object_array, get_element, set_element);
    entries!(table, index!(GetPrimitiveArrayCritical), get_critical, release_critical);
    entries!(table, index!(NewBooleanArray), new_boolean_array);
    macro_rules! families {
        ($($index:literal $type:ty),*) => {$(
            entries!(table, index!(GetBooleanArrayElements) + $index, get_elements::<$type>);
            entries!(table, index!(ReleaseBooleanArrayElements) + $index, release_elements::<$type>);
            entries!(table, index!(GetBooleanArrayRegion) + $index, get_region::<$type>);
            entries!(table, index!(SetBooleanArrayRegion) + $index, set_region::<$type>);
        )*};
    }
    families!(0 u8, 1 i8, 2 u16, 3 i16, 4 i32, 5 i64, 6 f32, 7 f64);
    entries!(
        table,
        index!(NewByteArray),
        new::<i8>,
        new::<u16>,
        new::<i16>,
        new::<i32>,
        new::<i64>,
        new::<f32>,
        new::<f64>
    );
}

fn array<'t>(t: &'t Thread, array: JObject) -> Result<Obj<'t>> {
    Ok(t.obj(t.non_null(array)?))
}

fn checked_index(t: &Thread, array: Obj, index: i32) -> Result<usize> {
    usize::try_from(index)
        .ok()
        .filter(|&at| at < array.length())
        .ok_or_else(|| throws::index_out_of_bounds(t, index, array.length()))
}

/// As `java` does, the functions take a primitive array of any type for one of theirs. Of the `count` elements from
/// `start` on, this many lie within it.
fn within<T>(array: Obj, start: usize, count: usize) -> usize {
    let class = array.class();
    let bytes = if class.shape == Shape::PrimitiveArray { array.length() << class.element_shift } else { 0 };
    count.min((bytes / size_of::<T>()).saturating_sub(start))
}

fn element_address<T>(array: Obj, index: usize) -> *mut T {
    array.pointer::<T>(Offset(array.class().instance_size)).wrapping_add(index)
}

/// # Safety
/// Both have room for `count` elements.
unsafe fn copy_elements<T>(from: *const T, to: *mut T, count: usize) {
    let unit = Unit::dividing(&[from as usize, to as usize, size_of::<T>()]);
    // SAFETY: by the contract.
    unsafe { copy::copy(from.cast(), to.cast(), count * size_of::<T>(), unit) }
}

fn read<T: Primitive>(t: &mut Thread, array: Handle, start: usize, to: &mut [T]) {
    t.in_slices(within::<T>(t.obj(array), start, to.len()), size_of::<T>(), Direction::Ascending, |t, part| {
        let (from, to) = (element_address(t.obj(array), start + part.start), &mut to[part]);
        // SAFETY: the part lies within the array.
        unsafe { copy_elements(from, to.as_mut_ptr(), to.len()) }
    });
}

fn write<T: Primitive>(t: &mut Thread, array: Handle, start: usize, from: &[T]) {
    t.in_slices(within::<T>(t.obj(array), start, from.len()), size_of::<T>(), Direction::Ascending, |t, part| {
        let (to, from) = (element_address(t.obj(array), start + part.start), &from[part]);
        // SAFETY: the part lies within the array, which holds no references.
        unsafe { copy_elements(from.as_ptr(), to, from.len()) }
    });
}

/// `java` gives some number for an object that is no array, and goes on.
fn length(object: Obj) -> usize {
    if object.class().is_array() { object.length() } else { 0 }
}

extern "C" fn get_length(env: Env, object: JObject) -> i32 {
    enter(env, |t| Ok(length(array(t, object)?) as i32))
}

extern "C" fn new<T: Primitive>(env: Env, length: i32) -> JObject {
    enter(env, |t| new_array(t, known::array_class(T::TYPE), length).map(Some))
}

extern "C" fn new_boolean_array(env: Env, length: i32) -> JObject {
    enter(env, |t| new_array(t, known::array_class(BasicType::Boolean), length).map(Some))
}

extern "C" fn new_object_array(env: Env, length: i32, mirror: JObject, initial: JObject) -> JObject {
    enter(env, |t| {
        let component = class(t, mirror)?;
        initialise(t, component)?;
        let class = arrays::array_of(t, component)?;
        let array = new_array(t, class, length)?;
        if initial.is_some() {
            for index in 0..length as usize {
                t.set_element(array, index, initial);
                t.poll_if_requested();
            }
        }
        Ok(Some(array))
    })
}

extern "C" fn get_element(env: Env, object: JObject, index: i32) -> JObject {
    enter(env, |t| {
        let array = array(t, object)?;
        Ok(t.nullable(array.element(checked_index(t, array, index)?)))
    })
}

extern "C" fn set_element(env: Env, object: JObject, index: i32, value: JObject) {
    enter(env, |t| {
        let array = array(t, object)?;
        let value = t.get(value);
        let index = checked_index(t, array, index)?;
        match value.map(Obj::class).zip(array.class().component) {
            Some((class, component)) if !class.is_subtype_of(component) => return Err(throws::array_store(t, class)),
            _ => array.set_element(index, value),
        }
        Ok(())
    });
}

extern "C" fn get_elements<T: Primitive>(env: Env, object: JObject, is_copy: Out<u8>) -> usize {
    is_copy.set(1);
    enter(env, |t| {
        let array = strong(t, object)?;
        let length = length(t.obj(array));
        let copy = Buffer::<T>::zeroed(t, length)?;
        read(t, array, 0, copy.slice(length));
        Ok(copy.0 as usize)
    })
}

extern "C" fn release_elements<T: Primitive>(env: Env, object: JObject, copy: Buffer<T>, mode: i32) {
    if mode != ABORT {
        enter(env, |t| {
            let array = strong(t, object)?;
            write(t, array, 0, copy.slice(length(t.obj(array))));
            Ok(())
        });
    }
    if mode != COMMIT {
        copy.free();
    }
}

extern "C" fn get_region<T: Primitive>(env: Env, object: JObject, start: i32, count: i32, to: Buffer<T>) {
    enter(env, |t| {
        let array = strong(t, object)?;
        let range = region(t, &errors::ARRAY_INDEX_OUT_OF_BOUNDS, start, count, length(t.obj(array)))?;
        read(t, array, range.start, to.slice(range.len()));
        Ok(())
    });
}

extern "C" fn set_region<T: Primitive>(env: Env, object: JObject, start: i32, count: i32, from: Buffer<T>) {
    enter(env, |t| {
        let array = strong(t, object)?;
        let range = region(t, &errors::ARRAY_INDEX_OUT_OF_BOUNDS, start, count, length(t.obj(array)))?;
        write(t, array, range.start, from.slice(range.len()));
        Ok(())
    });
}

extern "C" fn get_critical(env: Env, object: JObject, is_copy: Out<u8>) -> usize {
    is_copy.set(0);
    enter(env, |t| {
        let array = t.obj(strong(t, object)?);
        t.pin_array(array);
        Ok(first_element(array))
    })
}

extern "C" fn release_critical(env: Env, _: JObject, elements: usize, _: i32) {
    running(env, |t| t.unpin_array(|array| first_element(array) == elements));
}

fn first_element(array: Obj) -> usize {
    array.address() + array.class().instance_size as usize
}
