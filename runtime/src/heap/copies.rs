//! Objects that start as copies. They come from memory that is not zeroed first, and no safepoint passes. Each function
//! gives none if that cannot be done, and the caller then allocates as usual.

use super::allocate::{LARGEST_BUFFER, SMALLEST_BUFFER};
use super::scan::object_at;
use super::{backlog, pacing, sampling, spaces};
use crate::arch::{self, copy, copy::Unit};
use crate::model::layout::{ARRAY_LENGTH, CLASS_OFFSET, HEADER_SIZE};
use crate::model::{Class, Obj, Offset};
use crate::thread::Thread;
use std::sync::atomic::Ordering::Relaxed;

/// Even the smallest eden takes objects of this size.
const LARGEST_COPY: usize = 64 << 10;

/// The rest of the object holds what was there before. It is young, so its slots need no barrier.
#[inline(always)]
fn allocate<'t>(t: &'t Thread, class: &Class, size: usize) -> Option<Obj<'t>> {
    let address = t.copy_buffer().take(size).or_else(|| allocate_slowly(t, size))?;
    // SAFETY: the memory is ours, and the caller fills it before the next safepoint.
    unsafe {
        let object = object_at(address);
        object.write(Offset(0), 0u32);
        object.write(CLASS_OFFSET, class.id());
        Some(object)
    }
}

#[cold]
fn allocate_slowly(t: &Thread, size: usize) -> Option<usize> {
    // A thread is slowed, and its objects are sampled, on the usual way.
    if size > LARGEST_COPY || pacing::is_behind() || backlog::is_behind() || sampling::is_on() {
        return None;
    }
    let is_alone = size > LARGEST_BUFFER / 4;
    let buffer = t.copy_buffer();
    let length =
        if is_alone { size } else { (buffer.last_size() * 2).clamp(SMALLEST_BUFFER, LARGEST_BUFFER).max(size) };
    let address = spaces::take_young(length)?;
    t.allocated.fetch_add(length as u64, Relaxed);
    if is_alone {
        return Some(address);
    }
    t.allocated.fetch_sub(buffer.left() as u64, Relaxed);
    // SAFETY: the block is ours.
    unsafe { buffer.refill(address..address + length) };
    buffer.take(size)
}

/// `Object.clone`, unless that would throw or register a finalizer.
#[inline]
pub fn try_clone<'t>(t: &'t Thread, original: Obj) -> Option<Obj<'t>> {
    let class = original.class();
    if !class.flags.cloneable || class.flags.has_finalizer || class.shape.is_special() {
        return None;
    }
    let size = original.size();
    let object = allocate(t, class, size)?;
    let body = Offset(HEADER_SIZE);
    // SAFETY: both objects have this size.
    unsafe { copy::copy(original.pointer(body), object.pointer(body), size - HEADER_SIZE as usize, Unit::WORD) };
    arch::store_fence();
    Some(object)
}

/// An array that starts with `size` bytes from `source`, and is zero after them.
///
/// # Safety
/// The class is an array class. The bytes are readable and aligned, and are whole elements that such an array can hold, no
/// more than `length`.
#[inline(always)]
pub unsafe fn try_array_of<'t>(
    t: &'t Thread,
    class: &Class,
    length: u32,
    source: *const u8,
    size: usize,
) -> Option<Obj<'t>> {
    let whole = class.array_size(length as usize);
    let array = allocate(t, class, whole)?;
    let elements = array.pointer::<u8>(Offset(class.instance_size));
    let rest = whole - class.instance_size as usize - size;
    // SAFETY: by the contract, and all lies within the array. Its last word is written first, and covers a short rest.
    unsafe {
        array.write(Offset(whole as u32 - 8), 0u64);
        array.write(ARRAY_LENGTH, length);
        copy::copy(source, elements, size, Unit::of_shift(class.element_shift));
        if rest > 8 {
            elements.add(size).write_bytes(0, rest);
        }
    }
    arch::store_fence();
    Some(array)
}
