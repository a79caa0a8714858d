//! Making, copying, comparing and hashing arrays.

use super::operands::{LONGEST_SCAN, LONGEST_WRITE, Nullable, Reply, characters, guarded, part, reply};
use rjit_runtime::arch::copy::{self, Unit};
use rjit_runtime::arch::with_wide_vectors;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::heap;
use rjit_runtime::jdk::natives;
use rjit_runtime::model::layout::size_shift;
use rjit_runtime::model::{Class, Obj, Offset, Slot, lookup};
use rjit_runtime::thread::Thread;
use rjit_runtime::thread::slices::SLICE_BYTES;

/// The function for `Op::CopyElements`, which takes two addresses and a number of bytes.
pub fn copier(element: BasicType) -> usize {
    unsafe extern "C" fn primitives<const SHIFT: u8>(to: *mut u8, from: *const u8, size: usize) {
        // SAFETY: the compiled code has checked both ranges.
        unsafe { copy::copy(from, to, size, Unit::of_shift(SHIFT)) }
    }
    unsafe extern "C" fn references(to: usize, from: usize, size: usize) {
        // SAFETY: as above, and it has checked the arrays' classes.
        unsafe { Slot::copy_run(from, to, size) }
    }
    let function = match size_shift(element) {
        _ if element == BasicType::Reference => references as *const (),
        0 => primitives::<0> as *const (),
        1 => primitives::<1> as *const (),
        2 => primitives::<2> as *const (),
        _ => primitives::<3> as *const (),
    };
    function as usize
}

pub extern "C" fn array_copy(from: Nullable, start: i32, to: Nullable, at: i32, count: i32) -> Reply {
    reply(|| natives::try_array_copy(from?, start, to?, at, count).then_some(0))
}

/// As `Unsafe` names a place.
fn address(base: Nullable, offset: i64) -> usize {
    Obj::bits(base).wrapping_add(offset as u64) as usize
}

pub extern "C" fn copy_memory(
    t: Thread,
    _: Obj,
    from: Nullable,
    start: i64,
    to: Nullable,
    at: i64,
    size: usize,
) -> Reply {
    let (source, target) = (address(from, start), address(to, at));
    // After a fault the method copies again, which only gives the same if the source is unchanged.
    if size > SLICE_BYTES || source.abs_diff(target) < size {
        return Reply::DECLINED;
    }
    let unit = Unit::dividing(&[source, target, size]);
    // SAFETY: the caller of `Unsafe` vouches for both ranges, and the copy only moves bytes.
    let copied = unsafe { guarded(&t, &[from, to], || copy::copy(source as *const u8, target as *mut u8, size, unit)) };
    reply(|| copied.map(|()| 0))
}

pub extern "C" fn new_array(t: Thread, component: Nullable, length: i32) -> u64 {
    let make = || {
        let class = component?.mirrored().existing_array_class()?;
        // SAFETY: it is an array class, and no byte is copied.
        unsafe { heap::try_array_of(&t, class, length.try_into().ok()?, std::ptr::dangling(), 0) }
    };
    Obj::bits(make())
}

pub extern "C" fn length(array: Nullable) -> Reply {
    reply(|| array.filter(|array| array.class().is_array()).map(|array| array.length() as i32))
}

/// # Safety
/// `original` is an array, and `class` is an array class that can hold its elements.
#[inline(always)]
unsafe fn copy_part(t: &Thread, original: Obj, from: i32, to: i32, class: &Class) -> u64 {
    // SAFETY: by the contract.
    let whole = unsafe { original.length_unchecked() };
    if from < 0 || from > to || from as usize > whole {
        return 0;
    }
    let length = (to - from) as u32;
    let count = (whole - from as usize).min(length as usize);
    let source =
        original.pointer::<u8>(Offset(class.instance_size)).wrapping_add((from as usize) << class.element_shift);
    // SAFETY: the range was checked.
    Obj::bits(unsafe { heap::try_array_of(t, class, length, source, count << class.element_shift) })
}

pub extern "C" fn copy_of(t: Thread, original: Nullable, length: i32) -> u64 {
    copy_of_range(t, original, 0, length)
}

#[inline(always)]
pub extern "C" fn copy_of_range(t: Thread, original: Nullable, from: i32, to: i32) -> u64 {
    // SAFETY: the method takes an array.
    original.map_or(0, |original| unsafe { copy_part(&t, original, from, to, original.class()) })
}

pub extern "C" fn copy_of_as(t: Thread, original: Nullable, length: i32, class: Nullable) -> u64 {
    copy_of_range_as(t, original, 0, length, class)
}

#[inline(always)]
pub extern "C" fn copy_of_range_as(t: Thread, original: Nullable, from: i32, to: i32, class: Nullable) -> u64 {
    let (Some(original), Some(class)) = (original, class.map(Obj::mirrored)) else { return 0 };
    let fits = class == original.class() || class.is_array() && lookup::is_subtype(original.class(), class);
    // SAFETY: the method takes an array, and the class was checked.
    if fits { unsafe { copy_part(&t, original, from, to, class) } } else { 0 }
}

/// The first place at which the two differ. They are as long as each other.
#[inline(always)]
pub fn first_difference(left: &[u8], right: &[u8]) -> Option<usize> {
    const RUN: usize = 64;
    let length = left.len().min(right.len());
    if length < 8 {
        return left.iter().zip(right).position(|(left, right)| left != right);
    }
    let word = |bytes: &[u8], at: usize| bytes[at..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
    let mut at = 0;
    if length >= 2 * RUN {
        let runs = left.as_chunks::<RUN>().0.iter().zip(right.as_chunks::<RUN>().0);
        let is_equal = |&(left, right): &(&[u8; RUN], &[u8; RUN])| {
            left.iter().zip(right).fold(0, |all, (left, right)| all | left ^ right) == 0
        };
        at = RUN * with_wide_vectors(|| runs.take_while(is_equal).count());
    }
    loop {
        at = at.min(length - 8);
        let difference = word(left, at) ^ word(right, at);
        if difference != 0 {
            return Some(at + difference.trailing_zeros() as usize / 8);
        }
        at += 8;
        if at == length {
            return None;
        }
    }
}

/// Gives -1 for none, which says that no element is left to compare.
pub extern "C" fn mismatch(
    t: Thread,
    left: Nullable,
    left_offset: i64,
    right: Nullable,
    right_offset: i64,
    length: i32,
    shift: i32,
) -> Reply {
    reply(|| {
        let size = Some(usize::try_from(length).ok()? << (shift & 3)).filter(|&size| size <= LONGEST_SCAN)?;
        if size == 0 {
            return Some(-1);
        }
        // SAFETY: the library vouches for both ranges.
        let bytes = |base, offset| unsafe { std::slice::from_raw_parts(address(base, offset) as *const u8, size) };
        let find = || first_difference(bytes(left, left_offset), bytes(right, right_offset));
        // SAFETY: it only reads.
        let found = unsafe { guarded(&t, &[left, right], find) }?;
        Some(found.map_or(-1, |at| (at >> shift) as i32))
    })
}

/// `31 * hash + element` for each in turn, unless they are too many.
#[inline(always)]
pub fn hash<T: Copy + Into<i32>>(mut hash: i32, elements: &[T]) -> Option<i32> {
    const LANES: usize = 32;
    /// From the highest, which is 31 to the `LANES`.
    const POWERS: [i32; LANES + 1] = {
        let mut powers = [1i32; LANES + 1];
        let mut index = LANES;
        while index > 0 {
            powers[index - 1] = powers[index].wrapping_mul(31);
            index -= 1;
        }
        powers
    };
    /// Takes the next `N` elements at once.
    #[inline(always)]
    fn step<T: Copy + Into<i32>, const N: usize>(hash: i32, elements: &[T; N]) -> i32 {
        let terms = elements.iter().zip(&POWERS[LANES + 1 - N..]).map(|(&it, &power)| power.wrapping_mul(it.into()));
        terms.fold(0, i32::wrapping_add).wrapping_add(hash.wrapping_mul(POWERS[LANES - N]))
    }
    if elements.len() > LONGEST_WRITE {
        return None;
    }
    let (runs, rest) = elements.as_chunks::<LANES>();
    if !runs.is_empty() {
        hash = with_wide_vectors(|| runs.iter().fold(hash, step));
    }
    let (fours, rest) = rest.as_chunks::<4>();
    Some(rest.as_chunks::<1>().0.iter().fold(fours.iter().fold(hash, step), step))
}

pub extern "C" fn hash_of_range(array: Nullable, start: i32, length: i32, initial: i32, element: i32) -> Reply {
    // The library numbers the types as `newarray` does, and means unsigned bytes by `boolean`.
    reply(|| match (element, array?.class().component?.basic_type) {
        (4, BasicType::Byte) => hash(initial, part::<u8>(array, start, length)?),
        (5, BasicType::Byte | BasicType::Char) => hash(initial, characters(array, start, length)?),
        (8, BasicType::Byte) => hash(initial, part::<i8>(array, start, length)?),
        (9, BasicType::Short) => hash(initial, part::<i16>(array, start, length)?),
        (10, BasicType::Int) => hash(initial, part::<i32>(array, start, length)?),
        _ => None,
    })
}

pub extern "C" fn hash_of_array(array: Nullable) -> Reply {
    let Some(array) = array else { return Reply::of(0) };
    reply(|| match array.class().component?.basic_type {
        BasicType::Byte => hash(1, array.as_slice::<i8>()),
        BasicType::Char => hash(1, array.as_slice::<u16>()),
        BasicType::Short => hash(1, array.as_slice::<i16>()),
        BasicType::Int => hash(1, array.as_slice::<i32>()),
        _ => None,
    })
}
