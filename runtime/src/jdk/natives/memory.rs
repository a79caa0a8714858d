//! `Unsafe`'s view of memory: the machine's traits, blocks of C memory, and filling and copying ranges.

use super::accessors::{Place, touch};
use super::binding::{Native, native};
use crate::arch;
use crate::arch::copy::Unit;
use crate::heap;
use crate::library::{errors, jdk};
use crate::model::Primitive;
use crate::thread::slices::Direction;
use crate::thread::{Ref, Result, Thread};
use std::sync::atomic::Ordering::*;
use std::sync::atomic::fence;

pub static NATIVES: &[Native] = &[
    native!(unsafe_access::LOAD_FENCE | unsafe_access::STORE_FENCE | unsafe_access::FULL_FENCE, |_| fence(SeqCst)),
    native!(unsafe_access::ADDRESS_SIZE, |_| size_of::<usize>() as i32),
    native!(unsafe_access::IS_BIG_ENDIAN, |_| cfg!(target_endian = "big")),
    native!(unsafe_access::UNALIGNED_ACCESS, |_| true),
    native!(unsafe_access::PAGE_SIZE, |_| arch::memory::page_size() as i32),
    native!(unsafe_access::ALLOCATE_MEMORY, |t, _: Ref, size: i64| reallocate(t, 0, size)?),
    native!(unsafe_access::REALLOCATE_MEMORY, |t, _: Ref, address: i64, size: i64| reallocate(t, address, size)?),
    // SAFETY: the library passes what `allocateMemory` returned.
    native!(unsafe_access::FREE_MEMORY, |_, _: Ref, address: i64| unsafe { libc::free(address as *mut _) }),
    native!(unsafe_access::SET_MEMORY, |t, _: Ref, base: Ref, offset: i64, size: i64, byte: u8| {
        fill(t, Place { base, offset }, size as usize, byte)?
    }),
    native!(unsafe_access::COPY_MEMORY, |t, _: Ref, from: Ref, start: i64, to: Ref, at: i64, size: i64| {
        copy(t, Place { base: from, offset: start }, Place { base: to, offset: at }, size as usize, ByteOrder::Kept)?
    }),
    native! {
        unsafe_access::COPY_SWAP_MEMORY,
        |t, _: Ref, from: Ref, start: i64, to: Ref, at: i64, size: i64, element_size: i64| {
            let order = ByteOrder::Swapped { element_size };
            copy(t, Place { base: from, offset: start }, Place { base: to, offset: at }, size as usize, order)?
        }
    },
    native!(bits::COPY_SWAP_MEMORY, |t, from: Ref, start: i64, to: Ref, at: i64, size: i64, element_size: i64| {
        let order = ByteOrder::Swapped { element_size };
        copy(t, Place { base: from, offset: start }, Place { base: to, offset: at }, size as usize, order)?
    }),
];

fn reallocate(t: &Thread, address: i64, size: i64) -> Result<i64> {
    let size = usize::try_from(size).map_err(|_| t.throw_bare(&errors::ILLEGAL_ARGUMENT))?;
    // SAFETY: the library passes 0 or what this function returned.
    let block = if size == 0 && address == 0 { 0 } else { unsafe { libc::realloc(address as *mut _, size) as i64 } };
    if block == 0 && size != 0 && !jdk().checks_native_allocation {
        Err(heap::out_of_memory(t, "C heap space"))
    } else {
        Ok(block)
    }
}

fn fill(t: &mut Thread, place: Place, size: usize, byte: u8) -> Result<()> {
    // Objects move by multiples of 8.
    let unit = Unit::dividing(&[place.address(t), size]);
    t.try_in_slices(size, 1, Direction::Ascending, |t, bytes| {
        let to = (place.address(t) + bytes.start) as *mut u8;
        let size = bytes.len();
        // SAFETY: the caller of `Unsafe` vouches for the range, whose object the collector keeps up to date.
        touch(t, &[place], || unsafe { arch::copy::fill(to, size, byte, unit) })
    })
}

#[derive(Clone, Copy)]
enum ByteOrder {
    Kept,
    Swapped { element_size: i64 },
}

fn copy(t: &mut Thread, source: Place, target: Place, size: usize, order: ByteOrder) -> Result<()> {
    // Ranges that overlap lie in one object, so a collection does not change the direction.
    let direction = Direction::of_copy(source.address(t), target.address(t), size);
    let unit = Unit::dividing(&[source.address(t), target.address(t), size]);
    t.try_in_slices(size, 1, direction, |t, bytes| {
        let from = (source.address(t) + bytes.start) as *const u8;
        let to = (target.address(t) + bytes.start) as *mut u8;
        let size = bytes.len();
        // SAFETY: the caller of `Unsafe` vouches for both ranges, whose objects the collector keeps up to date.
        touch(t, &[source, target], || unsafe {
            match order {
                ByteOrder::Kept => arch::copy::copy(from, to, size, unit),
                ByteOrder::Swapped { element_size: 2 } => copy_swapped(from, to, size, u16::swap_bytes),
                ByteOrder::Swapped { element_size: 4 } => copy_swapped(from, to, size, u32::swap_bytes),
                ByteOrder::Swapped { .. } => copy_swapped(from, to, size, u64::swap_bytes),
            }
        })
    })
}

/// Swaps on the way, so that no other thread sees an element in the wrong order.
///
/// # Safety
/// Both ranges are valid.
unsafe fn copy_swapped<T: Primitive>(from: *const u8, to: *mut u8, size: usize, swap: impl Fn(T) -> T) {
    const BATCH: usize = 128;
    let mut batch = [T::default(); BATCH];
    let batch_bytes = size_of_val(&batch);
    let batches = size.div_ceil(batch_bytes);
    let direction = Direction::of_copy(from.addr(), to.addr(), size);
    let unit = |address: usize| Unit::dividing(&[address, size_of::<T>()]);
    for step in 0..batches {
        let at = batch_bytes * if matches!(direction, Direction::Ascending) { step } else { batches - 1 - step };
        let bytes = batch_bytes.min(size - at);
        // SAFETY: by the contract, and the batch has room.
        unsafe {
            arch::copy::copy(from.add(at), batch.as_mut_ptr().cast(), bytes, unit(from.addr()));
            for element in &mut batch[..bytes / size_of::<T>()] {
                *element = swap(*element);
            }
            arch::copy::copy(batch.as_ptr().cast(), to.add(at), bytes, unit(to.addr()));
        }
    }
}
