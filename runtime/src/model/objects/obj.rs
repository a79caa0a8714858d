//! Java objects, seen between two safepoints.

use crate::classfile::BasicType;
use std::marker::PhantomData;
use std::num::NonZeroUsize;

/// A distance from the start of an object. It proves nothing, so no safe function reads or writes at one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[repr(transparent)]
pub struct Offset(pub u32);

/// A Rust type that holds a primitive field or element, whatever its bits. A `boolean` is a `u8`.
///
/// # Safety
/// The type has the size of `TYPE`, which is no reference, and any bits are a value of it.
pub unsafe trait Primitive: Copy + Default + 'static {
    const TYPE: BasicType;
}

macro_rules! primitives {
    ($($rust:ty => $java:ident),*) => {$(
        // SAFETY: each row pairs numbers of one size.
        unsafe impl Primitive for $rust { const TYPE: BasicType = BasicType::$java; }
    )*};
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

    #[inline(always)]
    pub fn pointer<T>(self, offset: Offset) -> *mut T {
        (self.address() + offset.0 as usize) as *mut T
    }

    /// # Safety
    /// The object has a `T` at `offset`.
    #[inline(always)]
    pub unsafe fn read<T: Primitive>(self, offset: Offset) -> T {
        // SAFETY: by the contract.
        unsafe { self.pointer::<T>(offset).read_volatile() }
    }

    /// # Safety
    /// The object has a `T` at `offset`, which is no reference.
    #[inline(always)]
    pub unsafe fn write<T: Primitive>(self, offset: Offset, value: T) {
        // SAFETY: by the contract.
        unsafe { self.pointer::<T>(offset).write_volatile(value) }
    }
}
