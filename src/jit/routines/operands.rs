//! What routines take and give.

use crate::jit::ir::Routine;
use rjit_runtime::library::{KnownField, Reference};
use rjit_runtime::model::{Obj, Primitive};
use rjit_runtime::thread::Thread;

/// The bytes that a routine may scan.
pub const LONGEST_SCAN: usize = 4 << 20;
/// The bytes that it may write, which is slower, or compute with.
pub const LONGEST_WRITE: usize = 512 << 10;

/// An argument that may be null.
pub type Nullable<'t> = Option<Obj<'t>>;

/// The answer of a routine whose method gives an `int` or nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Reply(i64);

impl Reply {
    pub const DECLINED: Reply = Reply(Routine::DECLINED);
    pub const TOO_LONG: Reply = Reply(Routine::TOO_LONG);

    #[inline(always)]
    pub fn of(result: i32) -> Reply {
        Reply((result as u32).into())
    }
}

/// Runs `work`, which gives none to decline.
#[inline(always)]
pub fn reply(work: impl FnOnce() -> Option<i32>) -> Reply {
    work().map_or(Reply::DECLINED, Reply::of)
}

/// A length from a start.
#[inline(always)]
fn within<T>(all: *mut [T], start: i32, length: i32) -> Option<*mut [T]> {
    let fits = (start | length) >= 0 && start as usize + length as usize <= all.len();
    fits.then(|| std::ptr::slice_from_raw_parts_mut(all.cast::<T>().wrapping_add(start as usize), length as usize))
}

#[inline(always)]
pub fn part<T: Primitive>(array: Nullable<'_>, start: i32, length: i32) -> Option<&[T]> {
    // SAFETY: the range lies in the array, which stays put. Only a racing thread could write it meanwhile.
    within(array?.elements(), start, length).map(|part| unsafe { &*part })
}

/// # Safety
/// No other slice of those elements is in use while this one is.
#[inline(always)]
pub unsafe fn part_mut<T: Primitive>(array: Nullable<'_>, start: i32, length: i32) -> Option<&mut [T]> {
    // SAFETY: as in `part`, and by the contract.
    within(array?.elements(), start, length).map(|part| unsafe { &mut *part })
}

/// The characters of a `char[]`, or of a `byte[]` that has them in pairs. Its elements are aligned for that.
#[inline(always)]
pub fn all_characters(array: Obj) -> *mut [u16] {
    if array.class().element_shift != 0 {
        return array.elements();
    }
    let bytes = array.elements::<u8>();
    std::ptr::slice_from_raw_parts_mut(bytes.cast(), bytes.len() / 2)
}

#[inline(always)]
pub fn characters(array: Nullable<'_>, start: i32, length: i32) -> Option<&[u16]> {
    // SAFETY: as in `part`.
    within(all_characters(array?), start, length).map(|part| unsafe { &*part })
}

/// # Safety
/// As for `part_mut`.
#[inline(always)]
pub unsafe fn characters_mut(array: Nullable<'_>, start: i32, length: i32) -> Option<&mut [u16]> {
    // SAFETY: as in `part_mut`.
    within(all_characters(array?), start, length).map(|part| unsafe { &mut *part })
}

/// None also if this update of the JDK lacks the field.
#[inline(always)]
pub fn field<'t>(object: Obj<'t>, field: &KnownField<Reference>) -> Nullable<'t> {
    if field.entry().is_bound() { object.get_ref(field) } else { None }
}

/// Runs an access, and gives none if it is outside the heap and faults, as in a mapped file that was cut short.
///
/// # Safety
/// `access` takes no lock and owns nothing.
#[inline(always)]
pub unsafe fn guarded<T: Copy>(t: &Thread, bases: &[Nullable], access: impl FnOnce() -> T + Copy) -> Option<T> {
    // SAFETY: by the contract, and the thread is the calling one.
    if bases.contains(&None) { unsafe { t.recovery().attempt(access) }.ok() } else { Some(access()) }
}
