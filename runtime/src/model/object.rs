//! Java objects, seen between two safepoints.

use super::layout::*;
use super::{Class, Shape};
use crate::arch::copy::{self, Unit};
use crate::classfile::BasicType;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering};

/// Where a field lies in an object. Whoever makes one vouches that the objects it is used on have that field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[repr(transparent)]
pub struct Offset(pub u32);

/// A Rust type that holds a primitive field or element, whatever its bits. A `boolean` is a `u8`.
pub trait Primitive: Copy + Default + 'static {
    const TYPE: BasicType;
}

macro_rules! primitives {
    ($($rust:ty => $java:ident),*) => { $(impl Primitive for $rust { const TYPE: BasicType = BasicType::$java; })* };
}
primitives!(u8 => Byte, i8 => Byte, u16 => Char, i16 => Short, i32 => Int, u32 => Int, i64 => Long, u64 => Long);
primitives!(f32 => Float, f64 => Double);

/// An object's address. It borrows its thread, and whatever can reach a safepoint takes `&mut Thread`, so the object
/// cannot have moved. Other threads may race on its contents, as Java allows, so accesses are volatile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Obj<'t>(NonZeroUsize, PhantomData<&'t *const ()>);

impl<'t> Obj<'t> {
    /// # Safety
    /// `address` is 0 or an object's, and no collection runs during `'t`.
    #[inline(always)]
    pub unsafe fn from_address(address: usize) -> Option<Obj<'t>> {
        NonZeroUsize::new(address).map(|address| Obj(address, PhantomData))
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.get()
    }

    /// The form that registers and frames hold.
    #[inline(always)]
    pub fn bits(object: Option<Obj>) -> u64 {
        object.map_or(0, Obj::address) as u64
    }

    /// The form that the heap holds.
    #[inline(always)]
    pub fn compress(object: Option<Obj>) -> u32 {
        (Obj::bits(object) >> REFERENCE_SHIFT) as u32
    }

    #[inline(always)]
    pub fn slot<T>(self, offset: Offset) -> *mut T {
        (self.address() + offset.0 as usize) as *mut T
    }

    /// The lock bits and the identity hash.
    #[inline(always)]
    pub fn header(self) -> &'t AtomicU32 {
        // SAFETY: every object starts with this word.
        unsafe { AtomicU32::from_ptr(self.slot(Offset(0))) }
    }

    #[inline(always)]
    pub fn class(self) -> &'static Class {
        // SAFETY: an instance keeps its class loaded.
        unsafe { Class::from_id(self.get(CLASS_OFFSET)) }
    }

    #[inline(always)]
    pub fn get<T: Primitive>(self, offset: Offset) -> T {
        // SAFETY: by the invariants of `Obj` and `Offset`.
        unsafe { self.slot::<T>(offset).read_volatile() }
    }

    #[inline(always)]
    pub fn set<T: Primitive>(self, offset: Offset, value: T) {
        // SAFETY: by the invariants of `Obj` and `Offset`.
        unsafe { self.slot::<T>(offset).write_volatile(value) }
    }

    #[inline(always)]
    pub fn get_ref(self, offset: Offset) -> Option<Obj<'t>> {
        // SAFETY: a reference field holds null or an object.
        unsafe { Obj::from_address((self.get::<u32>(offset) as usize) << REFERENCE_SHIFT) }
    }

    #[inline(always)]
    pub fn set_ref(self, offset: Offset, value: Option<Obj>) {
        // SAFETY: by the invariants of `Obj` and `Offset`.
        unsafe { store_reference(self.slot(offset), value) }
    }

    /// A field as a register holds it.
    pub fn get_bits(self, offset: Offset, ty: BasicType) -> u64 {
        match ty {
            BasicType::Boolean => self.get::<u8>(offset).into(),
            BasicType::Byte => i32::from(self.get::<i8>(offset)) as u32 as u64,
            BasicType::Char => self.get::<u16>(offset).into(),
            BasicType::Short => i32::from(self.get::<i16>(offset)) as u32 as u64,
            BasicType::Int | BasicType::Float => self.get::<u32>(offset).into(),
            BasicType::Long | BasicType::Double => self.get(offset),
            BasicType::Reference => Obj::bits(self.get_ref(offset)),
            BasicType::Void => 0,
        }
    }

    /// Stores a register's value in a field.
    ///
    /// # Safety
    /// For a reference, `bits` is 0 or an object's present address.
    pub unsafe fn set_bits(self, offset: Offset, ty: BasicType, bits: u64) {
        match ty {
            BasicType::Boolean => self.set(offset, bits as u8 & 1),
            BasicType::Byte => self.set(offset, bits as u8),
            BasicType::Char | BasicType::Short => self.set(offset, bits as u16),
            BasicType::Int | BasicType::Float => self.set(offset, bits as u32),
            BasicType::Long | BasicType::Double => self.set(offset, bits),
            // SAFETY: by the contract.
            BasicType::Reference => self.set_ref(offset, unsafe { Obj::from_address(bits as usize) }),
            BasicType::Void => {}
        }
    }

    /// As `get_bits`, for a volatile field. A plain load and a fence would not do: on aarch64 that load may pass an
    /// earlier volatile store or compare-and-swap.
    #[inline(always)]
    pub fn get_volatile(self, offset: Offset, ty: BasicType) -> u64 {
        // SAFETY: by the invariants of `Obj` and `Offset`. A field is aligned to its size.
        let stored = unsafe {
            match size_shift(ty) {
                0 => AtomicU8::from_ptr(self.slot(offset)).load(Ordering::SeqCst).into(),
                1 => AtomicU16::from_ptr(self.slot(offset)).load(Ordering::SeqCst).into(),
                2 => AtomicU32::from_ptr(self.slot(offset)).load(Ordering::SeqCst).into(),
                _ => AtomicU64::from_ptr(self.slot(offset)).load(Ordering::SeqCst),
            }
        };
        match ty {
            BasicType::Byte => u64::from(stored as i8 as u32),
            BasicType::Short => u64::from(stored as i16 as u32),
            BasicType::Reference => stored << REFERENCE_SHIFT,
            _ => stored,
        }
    }

    /// The size in bytes, a multiple of 8.
    #[inline(always)]
    pub fn size(self) -> usize {
        self.size_as(self.class())
    }

    #[inline(always)]
    pub fn size_as(self, class: &Class) -> usize {
        match class.shape {
            Shape::PrimitiveArray | Shape::ReferenceArray => class.array_size(self.length()),
            Shape::Mirror => self.get::<u32>(MIRROR_SIZE) as usize,
            _ => class.instance_size as usize,
        }
    }

    /// The class that this `java.lang.Class` stands for.
    #[inline(always)]
    pub fn mirrored(self) -> &'static Class {
        debug_assert_eq!(self.class().shape, Shape::Mirror);
        // SAFETY: a mirror keeps its class loaded.
        unsafe { Class::from_id(self.get(MIRROR_CLASS)) }
    }

    /// An array's length.
    #[inline(always)]
    pub fn length(self) -> usize {
        self.get::<u32>(ARRAY_LENGTH) as usize
    }

    /// Where an array's elements start.
    #[inline(always)]
    pub fn elements<T: Primitive>(self) -> *mut T {
        debug_assert!(self.class().is_array() && 1 << self.class().element_shift == size_of::<T>());
        self.slot(Offset(elements_start(T::TYPE)))
    }

    /// The elements of a primitive array that no other thread is writing.
    #[inline]
    pub fn as_slice<T: Primitive>(self) -> &'t [T] {
        // SAFETY: the array has that many elements of this size, and stays put during `'t`.
        unsafe { std::slice::from_raw_parts(self.elements(), self.length()) }
    }

    /// Copies the elements from `start` on.
    #[inline]
    pub fn read_elements<T: Primitive>(self, start: usize, values: &mut [T]) {
        assert!(start + values.len() <= self.length());
        let (from, size) = (self.elements::<T>().wrapping_add(start).cast(), size_of_val(values));
        // SAFETY: the range was checked.
        unsafe { copy::copy(from, values.as_mut_ptr().cast(), size, Unit::of::<T>()) }
    }

    /// Overwrites the elements from `start` on.
    #[inline]
    pub fn write_elements<T: Primitive>(self, start: usize, values: &[T]) {
        assert!(start + values.len() <= self.length());
        let (to, size) = (self.elements::<T>().wrapping_add(start).cast(), size_of_val(values));
        // SAFETY: the range was checked.
        unsafe { copy::copy(values.as_ptr().cast(), to, size, Unit::of::<T>()) }
    }

    /// An element of a reference array.
    #[inline]
    pub fn element(self, index: usize) -> Option<Obj<'t>> {
        assert!(index < self.length());
        // SAFETY: the index was checked, and an element holds null or an object.
        unsafe { Obj::from_address((self.elements::<u32>().add(index).read_volatile() as usize) << REFERENCE_SHIFT) }
    }

    /// Stores into a reference array, without a type check.
    #[inline]
    pub fn set_element(self, index: usize, value: Option<Obj>) {
        assert!(index < self.length());
        // SAFETY: the index was checked.
        unsafe { store_reference(self.elements::<u32>().add(index), value) }
    }
}

/// Stores with release order, so that whoever sees the reference sees the header and final fields behind it.
///
/// # Safety
/// `slot` is a reference slot in the heap.
#[inline(always)]
unsafe fn store_reference(slot: *mut u32, value: Option<Obj>) {
    // SAFETY: by the contract.
    unsafe { AtomicU32::from_ptr(slot) }.store(Obj::compress(value), Ordering::Release);
    mark_card(slot as usize);
}
