//! A field or an array's component (JLS §4.12) whose type is only known at run time. Values are *bits*, as a register
//! holds them: a reference is an address, and an `int` or anything smaller is an `int`, zero-extended.

use super::obj::{Obj, Offset};
use super::slot::Slot;
use crate::classfile::BasicType;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Release, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, fence};

#[derive(Clone, Copy)]
pub struct Variable<'t> {
    address: usize,
    ty: BasicType,
    holder: PhantomData<Obj<'t>>,
}

impl<'t> Variable<'t> {
    /// # Safety
    /// An aligned value of this type lies at `address` during `'t`. A reference lies in the heap.
    #[inline(always)]
    pub unsafe fn at(address: usize, ty: BasicType) -> Variable<'t> {
        Variable { address, ty, holder: PhantomData }
    }

    #[inline(always)]
    fn pointer<T>(self) -> *mut T {
        self.address as *mut T
    }

    #[inline(always)]
    pub fn slot(self) -> Option<Slot<'t>> {
        // SAFETY: by the contract of `at`.
        (self.ty == BasicType::Reference).then(|| unsafe { Slot::at(self.address) })
    }

    /// None for null, and for a primitive.
    #[inline(always)]
    pub fn reference(self) -> Option<Obj<'t>> {
        self.slot()?.load()
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        // SAFETY: by the contract of `at`.
        unsafe {
            match self.ty {
                BasicType::Boolean => self.pointer::<u8>().read_volatile().into(),
                BasicType::Byte => u64::from(self.pointer::<i8>().read_volatile() as u32),
                BasicType::Char => self.pointer::<u16>().read_volatile().into(),
                BasicType::Short => u64::from(self.pointer::<i16>().read_volatile() as u32),
                BasicType::Int | BasicType::Float => self.pointer::<u32>().read_volatile().into(),
                BasicType::Long | BasicType::Double => self.pointer::<u64>().read_volatile(),
                BasicType::Reference => Obj::bits(Slot::at(self.address).load()),
                BasicType::Void => 0,
            }
        }
    }

    /// A plain load and a fence would not do: on aarch64 that load may pass an earlier volatile store or
    /// compare-and-swap.
    #[inline(always)]
    pub fn volatile_bits(self) -> u64 {
        // SAFETY: by the contract of `at`.
        unsafe {
            match self.ty {
                BasicType::Boolean => AtomicU8::from_ptr(self.pointer()).load(SeqCst).into(),
                BasicType::Byte => u64::from(AtomicU8::from_ptr(self.pointer()).load(SeqCst) as i8 as u32),
                BasicType::Char => AtomicU16::from_ptr(self.pointer()).load(SeqCst).into(),
                BasicType::Short => u64::from(AtomicU16::from_ptr(self.pointer()).load(SeqCst) as i16 as u32),
                BasicType::Int | BasicType::Float => AtomicU32::from_ptr(self.pointer()).load(SeqCst).into(),
                BasicType::Long | BasicType::Double => AtomicU64::from_ptr(self.pointer()).load(SeqCst),
                BasicType::Reference => Obj::bits(Slot::at(self.address).load_volatile()),
                BasicType::Void => 0,
            }
        }
    }

    /// Stores with release order.
    ///
    /// # Safety
    /// For a reference, `bits` is 0 or an object's present address.
    #[inline(always)]
    pub unsafe fn set_bits(self, bits: u64) {
        fence(Release);
        // SAFETY: by the contract, and that of `at`.
        unsafe {
            match self.ty {
                BasicType::Boolean => self.pointer::<u8>().write_volatile(bits as u8 & 1),
                BasicType::Byte => self.pointer::<u8>().write_volatile(bits as u8),
                BasicType::Char | BasicType::Short => self.pointer::<u16>().write_volatile(bits as u16),
                BasicType::Int | BasicType::Float => self.pointer::<u32>().write_volatile(bits as u32),
                BasicType::Long | BasicType::Double => self.pointer::<u64>().write_volatile(bits),
                BasicType::Reference => Slot::at(self.address).store(Obj::from_address(bits as usize)),
                BasicType::Void => {}
            }
        }
    }

    /// # Safety
    /// As for `set_bits`.
    #[inline(always)]
    pub unsafe fn set_volatile_bits(self, bits: u64) {
        // SAFETY: by the contract.
        unsafe { self.set_bits(bits) };
        fence(SeqCst);
    }

    pub fn set_primitive(self, bits: u64) {
        assert_ne!(self.ty, BasicType::Reference);
        // SAFETY: it is no reference.
        unsafe { self.set_bits(bits) }
    }

    /// Gives what was there, as an error unless that was `expected`.
    ///
    /// # Safety
    /// The type has at least 32 bits, and both values are as for `set_bits`.
    #[inline(always)]
    pub unsafe fn compare_exchange(self, expected: u64, new: u64) -> Result<u64, u64> {
        // SAFETY: by the contract, and that of `at`.
        unsafe {
            match self.ty {
                BasicType::Reference => {
                    let [expected, new] = [expected, new].map(|bits| Obj::from_address(bits as usize));
                    Slot::at(self.address).compare_exchange(expected, new).map(Obj::bits).map_err(Obj::bits)
                }
                BasicType::Long | BasicType::Double => {
                    AtomicU64::from_ptr(self.pointer()).compare_exchange(expected, new, SeqCst, SeqCst)
                }
                _ => {
                    let word = AtomicU32::from_ptr(self.pointer());
                    word.compare_exchange(expected as u32, new as u32, SeqCst, SeqCst).map(u64::from).map_err(u64::from)
                }
            }
        }
    }
}

impl<'t> Obj<'t> {
    /// # Safety
    /// The object has a value of this type at `offset`.
    #[inline(always)]
    pub unsafe fn variable_at(self, offset: Offset, ty: BasicType) -> Variable<'t> {
        // SAFETY: by the contract.
        unsafe { Variable::at(self.pointer::<u8>(offset) as usize, ty) }
    }
}
