//! The components of arrays, and copies in bulk.

use super::barrier;
use super::obj::{Obj, Offset, Primitive};
use super::slot::Slot;
use super::variable::Variable;
use crate::arch::copy::{self, Unit};
use crate::classfile::BasicType;
use crate::model::Shape;
use crate::model::layout::{ARRAY_LENGTH, elements_start};
use std::ops::Range;

impl Slot<'_> {
    /// Copies this many bytes of slots. The runs may overlap.
    ///
    /// # Safety
    /// Both lie in arrays of references, and the target can hold what the source has.
    #[inline(always)]
    pub unsafe fn copy_run(source: usize, target: usize, size: usize) {
        // SAFETY: by the contract.
        unsafe {
            copy::copy(source as *const u8, target as *mut u8, size, Unit::of::<u32>());
            barrier::after_copy(target..target + size);
        }
    }
}

impl<'t> Obj<'t> {
    /// An array's length.
    #[inline(always)]
    pub fn length(self) -> usize {
        assert!(self.class().is_array(), "the object is no array");
        // SAFETY: it is an array.
        unsafe { self.length_unchecked() }
    }

    /// # Safety
    /// The object is an array.
    #[inline(always)]
    pub unsafe fn length_unchecked(self) -> usize {
        // SAFETY: by the contract.
        unsafe { self.read::<u32>(ARRAY_LENGTH) as usize }
    }

    /// The elements of an array of primitives of this size.
    #[inline(always)]
    pub fn elements<T: Primitive>(self) -> *mut [T] {
        let class = self.class();
        let fits = class.shape == Shape::PrimitiveArray && 1 << class.element_shift == size_of::<T>();
        assert!(fits, "the object is no array of primitives of that size");
        // SAFETY: it is an array.
        let length = unsafe { self.length_unchecked() };
        std::ptr::slice_from_raw_parts_mut(self.pointer(Offset(elements_start(T::TYPE))), length)
    }

    /// The elements of a primitive array that nothing writes while the slice lives, such as a string's.
    #[inline]
    pub fn as_slice<T: Primitive>(self) -> &'t [T] {
        // SAFETY: the array stays put during `'t`.
        unsafe { &*self.elements() }
    }

    /// The first of `count` elements.
    #[inline(always)]
    fn checked_elements<T: Primitive>(self, start: usize, count: usize) -> *mut u8 {
        let elements = self.elements::<T>();
        assert!(start <= elements.len() && count <= elements.len() - start);
        elements.cast::<T>().wrapping_add(start).cast()
    }

    /// Copies the elements from `start` on.
    #[inline]
    pub fn read_elements<T: Primitive>(self, start: usize, values: &mut [T]) {
        let from = self.checked_elements::<T>(start, values.len());
        // SAFETY: the range was checked.
        unsafe { copy::copy(from, values.as_mut_ptr().cast(), size_of_val(values), Unit::of::<T>()) }
    }

    /// Overwrites the elements from `start` on.
    #[inline]
    pub fn write_elements<T: Primitive>(self, start: usize, values: &[T]) {
        let to = self.checked_elements::<T>(start, values.len());
        // SAFETY: the range was checked.
        unsafe { copy::copy(values.as_ptr().cast(), to, size_of_val(values), Unit::of::<T>()) }
    }

    #[inline(always)]
    fn component_address(self, index: usize) -> usize {
        self.address() + self.class().instance_size as usize + (index << self.class().element_shift)
    }

    /// Of an array of any type.
    pub fn component(self, index: usize) -> Variable<'t> {
        let component = self.class().component.expect("the object is an array");
        assert!(index < self.length());
        // SAFETY: the index was checked.
        unsafe { Variable::at(self.component_address(index), component.basic_type) }
    }

    #[inline]
    fn element_slot(self, index: usize) -> Slot<'t> {
        // SAFETY: it is an array by then.
        assert!(self.class().shape == Shape::ReferenceArray && index < unsafe { self.length_unchecked() });
        // SAFETY: the index was checked.
        unsafe { Slot::at(self.address() + elements_start(BasicType::Reference) as usize + index * Slot::SIZE) }
    }

    /// An element of a reference array.
    #[inline]
    pub fn element(self, index: usize) -> Option<Obj<'t>> {
        self.element_slot(index).load()
    }

    /// Stores into a reference array, without the check of `aastore`.
    #[inline]
    pub fn set_element(self, index: usize, value: Option<Obj>) {
        self.element_slot(index).store(value);
    }

    /// Copies `count` components to `to`, which may be the same array.
    ///
    /// # Safety
    /// Both ranges are valid, and `to` can hold every component of this array.
    #[inline(always)]
    pub unsafe fn copy_components(self, start: usize, to: Obj, at: usize, count: usize) {
        let shift = self.class().element_shift;
        let (source, target) = (self.component_address(start), to.component_address(at));
        // SAFETY: by the contract.
        unsafe {
            copy::copy(source as *const u8, target as *mut u8, count << shift, Unit::of_shift(shift));
            if self.class().shape == Shape::ReferenceArray {
                barrier::after_copy(target..target + (count << shift));
            }
        }
    }

    /// Copies some of an object's bytes to the same place in `to`.
    ///
    /// # Safety
    /// Both have the same class and size. The range lies within that, after the header, and splits no word.
    #[inline]
    pub unsafe fn copy_contents(self, to: Obj, bytes: Range<usize>) {
        let (source, target) = (self.address() + bytes.start, to.address() + bytes.start);
        // SAFETY: by the contract.
        unsafe {
            copy::copy(source as *const u8, target as *mut u8, bytes.len(), Unit::WORD);
            if self.class().shape != Shape::PrimitiveArray {
                barrier::after_copy(target..target + bytes.len());
            }
        }
    }
}
