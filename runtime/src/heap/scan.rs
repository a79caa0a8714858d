//! Finding the references in an object, and in the tables of roots.

use crate::library;
use crate::model::layout::{MIRROR_STATIC_REFERENCES, MIRROR_STATICS};
use crate::model::{Class, Global, Obj, Offset, Owner, Root, RootWord, Shape, Slot, Strength};
use std::ops::Range;

/// The object at `address`, for the collector.
///
/// # Safety
/// An object lies there, and stays there during `'t`.
#[inline(always)]
pub(super) unsafe fn object_at<'t>(address: usize) -> Obj<'t> {
    // SAFETY: by the contract.
    unsafe { Obj::from_address(address).unwrap_unchecked() }
}

/// The addresses of the slots of an array's elements, or of a mirror's statics.
#[inline(always)]
pub(super) fn slot_run(object: Obj, class: &Class) -> Range<usize> {
    // SAFETY: an object of each shape has the word that is read.
    let (start, count) = unsafe {
        match class.shape {
            Shape::ReferenceArray => (class.instance_size, object.length_unchecked()),
            Shape::Mirror => (MIRROR_STATICS, object.read::<u32>(MIRROR_STATIC_REFERENCES) as usize),
            _ => (0, 0),
        }
    };
    let start = object.address() + start as usize;
    start..start + count * Slot::SIZE
}

/// Visits every slot but `Reference.referent`.
#[inline(always)]
pub fn for_each_slot<'t>(object: Obj<'t>, mut visit: impl FnMut(Slot<'t>)) {
    let class = object.class();
    for &offset in &class.reference_offsets {
        // SAFETY: the class lists its instances' references.
        visit(unsafe { object.slot_at(Offset(offset)) });
    }
    if class.shape != Shape::Plain {
        for address in slot_run(object, class).step_by(Slot::SIZE) {
            // SAFETY: the run is of slots.
            visit(unsafe { Slot::at(address) });
        }
    }
}

/// The slot that `for_each_slot` leaves out, if the object has it.
#[inline(always)]
pub(super) fn referent(object: Obj<'_>) -> Option<Slot<'_>> {
    object.class().shape.is_reference_object().then(|| object.slot(&library::reference::REFERENT))
}

/// Visits the owners of the metadata that the object keeps loaded.
#[inline(always)]
pub(super) fn for_each_owner(object: Obj, mut visit: impl FnMut(&'static Owner)) {
    let class = object.class();
    visit(class.owner);
    if class.shape.is_special() {
        if let Some(mirrored) = object.as_mirror() {
            visit(mirrored.owner);
        } else if let Some(loader) = object.as_loader() {
            visit(loader.owner);
        }
    }
}

/// Visits the roots and globals at these positions of their tables, and tells whether any lie beyond.
pub(super) fn visit_words(positions: Range<usize>, mut visit: impl FnMut(RootWord, Strength)) -> bool {
    let has_more_roots = Root::visit_part(positions.clone(), &mut visit);
    let has_more_globals = Global::visit_part(positions, &mut visit);
    has_more_roots || has_more_globals
}

pub(super) fn for_each_word(visit: impl FnMut(RootWord, Strength)) {
    visit_words(0..usize::MAX, visit);
}
