//! Finding the references in an object.

use crate::model::layout::*;
use crate::model::{Class, Obj, Offset, Shape};
use std::ops::Range;

/// The object at `address`, for the collector.
///
/// # Safety
/// An object lies there, and stays there while the result is used.
#[inline(always)]
pub(super) unsafe fn object_at(address: usize) -> Obj<'static> {
    // SAFETY: by the contract.
    unsafe { Obj::from_address(address).unwrap_unchecked() }
}

/// The slots of an array's elements, or of a mirror's statics.
#[inline(always)]
pub(super) fn slot_run(object: Obj, class: &Class) -> Range<usize> {
    let (start, count) = match class.shape {
        Shape::ReferenceArray => (class.instance_size, object.length()),
        Shape::Mirror => (MIRROR_STATICS, object.get::<u32>(MIRROR_STATIC_REFERENCES) as usize),
        _ => (0, 0),
    };
    let start = object.address() + start as usize;
    start..start + count * 4
}

/// Visits every reference slot but `Reference.referent`.
#[inline(always)]
pub fn for_each_reference(object: Obj, class: &Class, mut visit: impl FnMut(*mut u32)) {
    class.reference_offsets.iter().for_each(|&offset| visit(object.slot(Offset(offset))));
    if class.shape != Shape::Plain {
        slot_run(object, class).step_by(4).for_each(|slot| visit(slot as *mut u32));
    }
}

#[inline(always)]
pub(super) fn is_reference(class: &Class) -> bool {
    class.shape as u8 >= Shape::SoftReference as u8
}

#[inline(always)]
pub(super) fn expand(compressed: u32) -> usize {
    (compressed as usize) << REFERENCE_SHIFT
}

#[inline(always)]
pub(super) fn compress(address: usize) -> u32 {
    (address >> REFERENCE_SHIFT) as u32
}
