//! `java.lang.reflect.Array` and `System.arraycopy`.

use super::binding::native;
use super::reflect::illegal;
use crate::classes::derive::arrays;
use crate::classfile::{BasicType, descriptor};
use crate::heap;
use crate::library::{KnownClass, errors, jdk};
use crate::model::{Class, Method, Obj, Shape, Variable, lookup};
use crate::thread::slices::{Direction, SLICE_BYTES};
use crate::thread::{Arguments, Handle, NativeFn, Ref, Result, Thread, Throw, Value};
use crate::upcalls::boxing;

pub fn find(name: &str) -> Option<NativeFn> {
    Some(match name {
        "getLength" => native!(|t, array: Handle| component(t, array).map(|_| t.obj(array).length() as i32)?),
        "newArray" => native!(|t, component: Handle, length: i32| new_array(t, component, &[length])?),
        "multiNewArray" => native!(|t, component: Handle, lengths: Handle| {
            let lengths = t.obj(lengths).as_slice::<i32>().to_vec();
            new_array(t, component, &lengths)?
        }),
        _ if name.starts_with("get") => get,
        _ if name.starts_with("set") => set,
        _ => return None,
    })
}

fn component(t: &Thread, array: Handle) -> Result<&'static Class> {
    t.class_of(array).component.ok_or_else(|| illegal(t, "Argument is not an array"))
}

fn new_array<'s>(t: &mut Thread<'s>, component: Handle, lengths: &[i32]) -> Result<Handle<'s>> {
    let component = t.mirrored(component);
    lengths.iter().try_for_each(|&length| heap::array_length(t, length).map(drop))?;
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

/// Which arrays a method of `Array` takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Any,
    Primitives,
}

impl Takes {
    fn for_value(ty: BasicType) -> Takes {
        if ty == BasicType::Reference { Takes::Any } else { Takes::Primitives }
    }
}

/// The component that the first two arguments name, and its type.
fn element<'t>(t: &'t Thread, arguments: Arguments, takes: Takes) -> Result<(Variable<'t>, &'static Class)> {
    let array = t.non_null(arguments.get(0))?;
    let component = component(t, array)?;
    let index = arguments.bits(1) as u32 as usize;
    if takes == Takes::Primitives && !component.is_primitive() {
        return Err(illegal(t, "Argument is not an array of primitive type"));
    }
    if index >= t.obj(array).length() {
        return Err(t.throw_bare(&errors::ARRAY_INDEX_OUT_OF_BOUNDS));
    }
    Ok((t.obj(array).component(index), component))
}

fn mismatch(t: &Thread) -> Throw {
    illegal(t, "argument type mismatch")
}

fn get(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    let (variable, component) = element(t, arguments, Takes::for_value(method.result))?;
    let bits = variable.bits();
    let ty = component.basic_type;
    match method.result {
        BasicType::Reference if ty == BasicType::Reference => Ok(bits),
        BasicType::Reference => Ok(Value::from(boxing::wrap(t, ty, Value::Bits(bits))?).bits(t)),
        wanted => boxing::widen(bits, ty, wanted).ok_or_else(|| mismatch(t)),
    }
}

fn set(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    let given = method.argument_types().last().unwrap_or(BasicType::Reference);
    let (variable, component) = element(t, arguments, Takes::for_value(given))?;
    let bits = match (given, component.basic_type) {
        (BasicType::Reference, ty) => match (t.get(arguments.get::<Ref>(2).flatten()), ty) {
            (Some(value), BasicType::Reference) if !value.class().is_subtype_of(component) => {
                return Err(illegal(t, "array element type mismatch"));
            }
            (value, BasicType::Reference) => Some(Obj::bits(value)),
            (None, _) => return Err(t.throw_bare(&errors::ILLEGAL_ARGUMENT)),
            (Some(wrapper), _) => boxing::unwrap(wrapper, ty),
        },
        (given, ty) => boxing::widen(arguments.bits(2), given, ty),
    };
    // SAFETY: the value is fresh, and of the element's type.
    unsafe { variable.set_bits(bits.ok_or_else(|| mismatch(t))?) };
    Ok(0)
}

#[inline(always)]
fn is_in_range(from: Obj, start: i32, to: Obj, at: i32, count: i32) -> bool {
    (start | at | count) >= 0
        && start as usize + count as usize <= from.length()
        && at as usize + count as usize <= to.length()
}

/// Whether the target is an array that can hold every element of the source.
#[inline(always)]
fn needs_no_checks(source: &Class, target: &Class) -> bool {
    target.is_array() && (source == target || source.is_subtype_of(target))
}

/// Copies if the ranges are valid, no element needs a check, and it is no more than a slice. It reaches no safepoint.
#[inline(always)]
pub fn try_copy(from: Obj, start: i32, to: Obj, at: i32, count: i32) -> bool {
    if !needs_no_checks(from.class(), to.class())
        || !is_in_range(from, start, to, at, count)
        || (count as usize) << from.class().element_shift > SLICE_BYTES
    {
        return false;
    }
    // SAFETY: that has just been checked.
    unsafe { from.copy_components(start as usize, to, at as usize, count as usize) };
    true
}

/// `System.arraycopy`.
pub fn copy(t: &mut Thread, from: Handle, start: i32, to: Handle, at: i32, count: i32) -> Result<()> {
    if try_copy(t.obj(from), start, t.obj(to), at, count) {
        return Ok(());
    }
    let (source, target) = (t.class_of(from), t.class_of(to));
    let is_unchecked = needs_no_checks(source, target);
    let are_references = source.shape == Shape::ReferenceArray && target.shape == source.shape;
    if !(is_unchecked || are_references) || !is_in_range(t.obj(from), start, t.obj(to), at, count) {
        return Err(refuse_copy(t, t.obj(from), start, t.obj(to), at, count));
    }
    let (start, at, count) = (start as usize, at as usize, count as usize);
    if !is_unchecked {
        return copy_with_checks(t, from, start, to, at, count);
    }
    let direction = if t.obj(from) == t.obj(to) { Direction::of_copy(start, at, count) } else { Direction::Ascending };
    t.in_slices(count, 1 << source.element_shift, direction, |t, part| {
        // SAFETY: the part lies within the ranges that were checked.
        unsafe { t.obj(from).copy_components(start + part.start, t.obj(to), at + part.start, part.len()) };
    });
    Ok(())
}

/// Stops at the first element that does not fit. The arrays differ in class, so they cannot overlap.
fn copy_with_checks(t: &mut Thread, from: Handle, start: usize, to: Handle, at: usize, count: usize) -> Result<()> {
    let (source, target) = (t.class_of(from), t.class_of(to));
    let component = target.component.expect("the target is an array");
    for index in 0..count {
        let element = t.obj(from).element(start + index);
        if element.is_some_and(|element| !lookup::is_subtype(element.class(), component)) {
            return Err(refuse_element(t, source, target));
        }
        t.obj(to).set_element(at + index, element);
        t.poll_if_requested();
    }
    Ok(())
}

fn copy_failure(t: &Thread, class: &KnownClass, reason: String) -> Throw {
    t.throw_caused(class, (!jdk().has_terse_errors).then(|| format!("arraycopy: {reason}")), None)
}

#[cold]
fn refuse_element(t: &Thread, source: &Class, target: &Class) -> Throw {
    let (from, to) = (source.component.unwrap_or(source), target.component.unwrap_or(target));
    let reason = match to.is_subtype_of(from) {
        true => format!(
            "element type mismatch: can not cast one of the elements of {from}[] to the type of the destination array, {to}"
        ),
        false => format!("type mismatch: can not copy {from}[] into {to}[]"),
    };
    copy_failure(t, &errors::ARRAY_STORE, reason)
}

#[cold]
fn refuse_copy(t: &Thread, from: Obj, start: i32, to: Obj, at: i32, count: i32) -> Throw {
    let store = |reason| copy_failure(t, &errors::ARRAY_STORE, reason);
    let kind = |array: Obj| {
        array
            .class()
            .component
            .map(|class| if class.is_primitive() { class.to_string() } else { "object array".into() })
    };
    let kind = match (kind(from), kind(to)) {
        (None, _) => return store(format!("source type {} is not an array", from.class())),
        (_, None) => return store(format!("destination type {} is not an array", to.class())),
        (Some(source), Some(target)) if source != target => {
            return store(format!("type mismatch: can not copy {source}[] into {target}[]"));
        }
        (Some(kind), _) => kind,
    };
    let end = |start: i32| i64::from(start) + i64::from(count);
    let (what, index, array) = match () {
        _ if start < 0 => ("source", start.into(), from),
        _ if at < 0 => ("destination", at.into(), to),
        _ if count < 0 => {
            return copy_failure(t, &errors::ARRAY_INDEX_OUT_OF_BOUNDS, format!("length {count} is negative"));
        }
        _ if end(start) > from.length() as i64 => ("last source", end(start), from),
        _ => ("last destination", end(at), to),
    };
    copy_failure(
        t,
        &errors::ARRAY_INDEX_OUT_OF_BOUNDS,
        format!("{what} index {index} out of bounds for {kind}[{}]", array.length()),
    )
}
