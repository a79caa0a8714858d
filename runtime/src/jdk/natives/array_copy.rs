//! `System.arraycopy`.

use super::binding::{Native, native};
use crate::library::{KnownClass, errors, jdk};
use crate::model::{Class, Obj, Shape, lookup};
use crate::thread::slices::{Direction, SLICE_BYTES};
use crate::thread::{Handle, Result, Thread, Throw};

pub static NATIVES: &[Native] =
    &[native!(system::ARRAY_COPY, |t, from: Handle, start: i32, to: Handle, at: i32, count: i32| {
        copy(t, from, start, to, at, count)?
    })];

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

fn copy(t: &mut Thread, from: Handle, start: i32, to: Handle, at: i32, count: i32) -> Result<()> {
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
