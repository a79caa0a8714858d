//! `java.lang.reflect.Array`.

use super::binding::{Native, native};
use super::reflect::illegal;
use crate::classes::derive::arrays;
use crate::classfile::{BasicType, descriptor};
use crate::heap;
use crate::library::errors;
use crate::model::{Class, Variable};
use crate::thread::{Handle, JavaType, Ref, Result, Thread, Throw, Value};
use crate::upcalls::boxing;

pub static NATIVES: &[Native] = &[
    native!(array::GET_LENGTH, |t, array: Handle| {
        component(t, array)?;
        t.obj(array).length() as i32
    }),
    native!(array::NEW_ARRAY, |t, component: Handle, length: i32| new_array(t, component, &[length])?),
    native!(array::MULTI_NEW_ARRAY, |t, component: Handle, lengths: Handle| {
        let lengths = t.obj(lengths).as_slice::<i32>().to_vec();
        new_array(t, component, &lengths)?
    }),
    native!(array::GET, |t, array: Handle, index: i32| get(t, array, index)?),
    native!(
        array::GET_BOOLEAN
            | array::GET_BYTE
            | array::GET_CHAR
            | array::GET_SHORT
            | array::GET_INT
            | array::GET_LONG
            | array::GET_FLOAT
            | array::GET_DOUBLE,
        |(t, method), array: Handle, index: i32| get_primitive(t, array, index, method.result)?
    ),
    native!(array::SET, |t, array: Handle, index: i32, value: Ref| set(t, array, index, value)?),
    native!(array::SET_BOOLEAN, |t, array: Handle, index: i32, value: bool| set_primitive(t, array, index, value)?),
    native!(array::SET_BYTE, |t, array: Handle, index: i32, value: i8| set_primitive(t, array, index, value)?),
    native!(array::SET_CHAR, |t, array: Handle, index: i32, value: u16| set_primitive(t, array, index, value)?),
    native!(array::SET_SHORT, |t, array: Handle, index: i32, value: i16| set_primitive(t, array, index, value)?),
    native!(array::SET_INT, |t, array: Handle, index: i32, value: i32| set_primitive(t, array, index, value)?),
    native!(array::SET_LONG, |t, array: Handle, index: i32, value: i64| set_primitive(t, array, index, value)?),
    native!(array::SET_FLOAT, |t, array: Handle, index: i32, value: f32| set_primitive(t, array, index, value)?),
    native!(array::SET_DOUBLE, |t, array: Handle, index: i32, value: f64| set_primitive(t, array, index, value)?),
];

fn component(t: &Thread, array: Handle) -> Result<&'static Class> {
    t.class_of(array).component.ok_or_else(|| illegal(t, "Argument is not an array"))
}

fn new_array<'s>(t: &mut Thread<'s>, component: Handle, lengths: &[i32]) -> Result<Handle<'s>> {
    let component = t.mirrored(component);
    for &length in lengths {
        heap::array_length(t, length)?;
    }
    if lengths.is_empty() || lengths.len() > descriptor::MAX_DIMENSIONS {
        return Err(illegal(t, "Wrong number of dimensions"));
    }
    if component.basic_type == BasicType::Void
        || descriptor::dimensions(&component.name) + lengths.len() > descriptor::MAX_DIMENSIONS
    {
        return Err(t.throw_bare(&errors::ILLEGAL_ARGUMENT));
    }
    let class = lengths.iter().try_fold(component, |class, _| arrays::array_of(t, class))?;
    heap::new_multi_array(t, class, lengths)
}

fn mismatch(t: &Thread) -> Throw {
    illegal(t, "argument type mismatch")
}

fn primitive_component(t: &Thread, array: Handle) -> Result<BasicType> {
    let component = component(t, array)?;
    if component.is_primitive() {
        Ok(component.basic_type)
    } else {
        Err(illegal(t, "Argument is not an array of primitive type"))
    }
}

/// Of what is known to be an array.
fn element<'t>(t: &'t Thread, array: Handle, index: i32) -> Result<Variable<'t>> {
    match usize::try_from(index) {
        Ok(index) if index < t.obj(array).length() => Ok(t.obj(array).component(index)),
        _ => Err(t.throw_bare(&errors::ARRAY_INDEX_OUT_OF_BOUNDS)),
    }
}

fn get<'s>(t: &mut Thread<'s>, array: Handle, index: i32) -> Result<Ref<'s>> {
    let ty = component(t, array)?.basic_type;
    let element = element(t, array, index)?;
    if ty == BasicType::Reference {
        return Ok(t.nullable(element.reference()));
    }
    let value = Value::Bits(element.bits());
    boxing::wrap(t, ty, value)
}

fn get_primitive(t: &Thread, array: Handle, index: i32, wanted: BasicType) -> Result<Value<'static>> {
    let ty = primitive_component(t, array)?;
    let bits = element(t, array, index)?.bits();
    boxing::widen(bits, ty, wanted).map(Value::Bits).ok_or_else(|| mismatch(t))
}

fn set(t: &Thread, array: Handle, index: i32, value: Ref) -> Result<()> {
    let component = component(t, array)?;
    let element = element(t, array, index)?;
    let value = t.get(value);
    if component.is_primitive() {
        let wrapper = value.ok_or_else(|| t.throw_bare(&errors::ILLEGAL_ARGUMENT))?;
        element.set_primitive(boxing::unwrap(wrapper, component.basic_type).ok_or_else(|| mismatch(t))?);
    } else if value.is_none_or(|value| value.class().is_subtype_of(component)) {
        t.obj(array).set_element(index as usize, value);
    } else {
        return Err(illegal(t, "array element type mismatch"));
    }
    Ok(())
}

fn set_primitive<'s, T: JavaType<'s>>(t: &Thread, array: Handle, index: i32, value: T) -> Result<()> {
    let ty = primitive_component(t, array)?;
    let element = element(t, array, index)?;
    let bits = boxing::widen(value.into_value().bits(t), T::TYPE, ty).ok_or_else(|| mismatch(t))?;
    element.set_primitive(bits);
    Ok(())
}
