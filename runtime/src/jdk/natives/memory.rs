//! `Unsafe`: raw access to fields, elements and C memory. A place is an object and an offset, or null and an address.

use super::binding::native;
use super::system;
use crate::arch;
use crate::arch::copy::Unit;
use crate::classes::change::static_finals;
use crate::classes::initialise::initialise;
use crate::classfile::{BasicType, mutf8};
use crate::heap::{self, strings};
use crate::library::{errors, jdk};
use crate::model::{Method, Primitive, Variable, layout};
use crate::services::reflection;
use crate::thread::slices::Direction;
use crate::thread::{Arguments, Handle, NativeFn, Ref, Result, Thread, ThreadState, monitor};
use std::sync::atomic::Ordering::*;
use std::sync::atomic::fence;
use std::time::Duration;

pub fn find(method: &Method, name: &str) -> Option<NativeFn> {
    if let Some(access) = find_access(method, name) {
        return Some(access);
    }
    Some(match name.trim_end_matches('0') {
        "loadFence" | "storeFence" | "fullFence" => native!(|_| fence(SeqCst)),
        "addressSize" => native!(|_| size_of::<usize>() as i32),
        "isBigEndian" => native!(|_| cfg!(target_endian = "big")),
        "unalignedAccess" => native!(|_| true),
        "pageSize" => native!(|_| arch::memory::page_size() as i32),
        "allocateMemory" => native!(|t, _: Ref, size: i64| reallocate(t, 0, size)?),
        "reallocateMemory" => native!(|t, _: Ref, address: i64, size: i64| reallocate(t, address, size)?),
        // SAFETY: the library passes what `allocateMemory` returned.
        "freeMemory" => native!(|_, _: Ref, address: i64| unsafe { libc::free(address as *mut _) }),
        "setMemory" => fill,
        "copyMemory" | "copySwapMemory" => copy,
        "objectFieldOffset" | "staticFieldOffset" => {
            native!(|t, _: Ref, field: Handle| {
                let field = reflection::field_of(t, field)?;
                static_finals::expose(t, field);
                i64::from(field.offset.0)
            })
        }
        "objectFieldOffset1" => native!(|t, _: Ref, class: Handle, name: Handle| {
            let name = strings::to_mutf8(t.obj(name));
            let field = t.mirrored(class).fields.iter().find(|field| field.name == name);
            i64::from(field.ok_or_else(|| t.throw(&errors::INTERNAL_ERROR, mutf8::to_string(&name)))?.offset.0)
        }),
        "staticFieldBase" => native!(|t, _: Ref, field: Handle| t.mirror(reflection::field_of(t, field)?.class)),
        "arrayBaseOffset" => native!(|t, _: Ref, class: Handle| t.mirrored(class).instance_size as i32),
        "arrayIndexScale" => native!(|t, _: Ref, class: Handle| 1i32 << t.mirrored(class).element_shift),
        "shouldBeInitialized" => native!(|t, _: Ref, class: Handle| !t.mirrored(class).is_initialised()),
        "ensureClassInitialized" => native!(|t, _: Ref, class: Handle| initialise(t, t.mirrored(class))?),
        "allocateInstance" => native!(|t, _: Ref, class: Handle| reflection::instantiate(t, t.mirrored(class))?),
        "throwException" => |t, _, arguments| Err(t.rethrow(t.non_null(arguments.get(1))?)),
        "monitorEnter" => native!(|t, _: Ref, object: Handle| monitor::enter_from_jni(t, object)),
        "monitorExit" => native!(|t, _: Ref, object: Handle| {
            monitor::exit_from_jni(t, t.obj(object)).then_some(()).ok_or_else(|| monitor::not_owner(t))?
        }),
        "unpark" => {
            native!(|t, _: Ref, thread: Ref| t.get(thread).and_then(ThreadState::of).map_or((), ThreadState::unpark))
        }
        "park" => native!(|t, _: Ref, absolute: bool, time: i64| t.park(match (absolute, time.max(0) as u64) {
            (true, millis) => Some(Duration::from_millis(millis).saturating_sub(system::since_epoch())),
            (false, nanos) => (time != 0).then(|| Duration::from_nanos(nanos)),
        })),
        "getLoadAverage" => native!(|t, _: Ref, array: Handle, count: i32| {
            let mut loads = [0.0; 3];
            // SAFETY: the array has room for three.
            let count = unsafe { libc::getloadavg(loads.as_mut_ptr(), count.clamp(0, 3)) };
            t.obj(array).write_elements(0, &loads[..(count.max(0) as usize).min(t.obj(array).length())]);
            count
        }),
        _ => return None,
    })
}

#[inline(always)]
fn place(arguments: Arguments, first: usize) -> usize {
    arguments.bits(first).wrapping_add(arguments.bits(first + 1)) as usize
}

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

/// Runs `access` on places of which at least one lies outside the heap if `is_outside`, and so may be a mapped file.
#[inline(always)]
fn touch<T: Copy>(t: &Thread, is_outside: bool, access: impl FnOnce() -> T + Copy) -> Result<T> {
    // SAFETY: the accesses in this file only move bytes.
    if is_outside { unsafe { t.access_mapped(access) } } else { Ok(access()) }
}

fn fill(t: &mut Thread, _: &'static Method, arguments: Arguments) -> Result<u64> {
    let (size, byte) = (arguments.bits(3) as usize, arguments.bits(4) as u8);
    // Objects move by multiples of 8.
    let unit = Unit::dividing(&[place(arguments, 1), size]);
    t.try_in_slices(size, 1, Direction::Ascending, |t, bytes| {
        let (to, size) = ((place(arguments, 1) + bytes.start) as *mut u8, bytes.len());
        // SAFETY: the caller of `Unsafe` vouches for the range, whose object the collector keeps up to date.
        touch(t, arguments.bits(1) == 0, || unsafe { arch::copy::fill(to, size, byte, unit) })
    })?;
    Ok(0)
}

/// Takes two places, a size, and the size of the elements if their bytes are to be swapped. JDK 8 has that form as a
/// static method of `Bits`.
pub fn copy(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    let first = usize::from(!method.is_static());
    let (source, target, size) = (first, first + 2, arguments.bits(first + 4) as usize);
    let swapped_size = (usize::from(method.argument_count) == first + 6).then(|| arguments.bits(first + 5) as usize);
    // Ranges that overlap lie in one object, so a collection does not change the direction.
    let direction = Direction::of_copy(place(arguments, source), place(arguments, target), size);
    let unit = Unit::dividing(&[place(arguments, source), place(arguments, target), size]);
    let is_outside = arguments.bits(source) == 0 || arguments.bits(target) == 0;
    t.try_in_slices(size, 1, direction, |t, bytes| {
        let [from, to] = [source, target].map(|index| (place(arguments, index) + bytes.start) as *mut u8);
        let size = bytes.len();
        // SAFETY: the caller of `Unsafe` vouches for both ranges, whose objects the collector keeps up to date.
        touch(t, is_outside, || unsafe {
            match swapped_size {
                None => arch::copy::copy(from, to, size, unit),
                Some(2) => copy_swapped(from, to, size, u16::swap_bytes),
                Some(4) => copy_swapped(from, to, size, u32::swap_bytes),
                Some(_) => copy_swapped(from, to, size, u64::swap_bytes),
            }
        })
    })?;
    Ok(0)
}

/// Swaps on the way, so that no other thread sees an element in the wrong order.
///
/// # Safety
/// Both ranges are valid.
unsafe fn copy_swapped<T: Primitive>(from: *const u8, to: *mut u8, size: usize, swap: impl Fn(T) -> T) {
    const BATCH: usize = 128;
    let (mut batch, batch_bytes) = ([T::default(); BATCH], BATCH * size_of::<T>());
    let (batches, direction) = (size.div_ceil(batch_bytes), Direction::of_copy(from.addr(), to.addr(), size));
    let unit = |address: usize| Unit::dividing(&[address, size_of::<T>()]);
    for step in 0..batches {
        let at = batch_bytes * if matches!(direction, Direction::Ascending) { step } else { batches - 1 - step };
        let bytes = batch_bytes.min(size - at);
        // SAFETY: by the contract, and the batch has room.
        unsafe {
            arch::copy::copy(from.add(at), batch.as_mut_ptr().cast(), bytes, unit(from.addr()));
            batch[..bytes / size_of::<T>()].iter_mut().for_each(|element| *element = swap(*element));
            arch::copy::copy(batch.as_ptr().cast(), to.add(at), bytes, unit(to.addr()));
        }
    }
}

/// Loads, stores and atomic updates, whose type is in the descriptor.
fn find_access(method: &Method, name: &str) -> Option<NativeFn> {
    let last = method.argument_types().last()?;
    let ordered = name.ends_with("Volatile") || name.starts_with("putOrdered");
    let types =
        ["Boolean", "Byte", "Char", "Short", "Int", "Long", "Float", "Double", "Object", "Reference", "Address"];
    let verb = types.iter().find_map(|ty| name.trim_end_matches("Volatile").strip_suffix(ty))?;
    macro_rules! by_type {
        ($ty:expr, $function:ident $(, $flag:expr)*) => {
            match $ty {
                BasicType::Boolean => $function::<{ BasicType::Boolean as u8 } $(, $flag)*>,
                BasicType::Byte => $function::<{ BasicType::Byte as u8 } $(, $flag)*>,
                BasicType::Char => $function::<{ BasicType::Char as u8 } $(, $flag)*>,
                BasicType::Short => $function::<{ BasicType::Short as u8 } $(, $flag)*>,
                BasicType::Int | BasicType::Float => $function::<{ BasicType::Int as u8 } $(, $flag)*>,
                BasicType::Reference => $function::<{ BasicType::Reference as u8 } $(, $flag)*>,
                _ => $function::<{ BasicType::Long as u8 } $(, $flag)*>,
            }
        };
    }
    Some(match verb {
        "get" => by_type!(method.result, get),
        "put" | "putOrdered" if ordered => by_type!(last, put, true),
        "put" => by_type!(last, put, false),
        "compareAndSet" | "compareAndSwap" => by_type!(last, exchange, false),
        "compareAndExchange" => by_type!(last, exchange, true),
        _ => return None,
    })
}

const fn basic_type(code: u8) -> BasicType {
    BasicType::from_code(code).expect("`by_type` passes discriminants")
}

fn size(ty: BasicType) -> usize {
    1 << layout::size_shift(ty)
}

/// The place in the arguments before the last `values`, and whether it lies outside the heap. JDK 8 has forms with an
/// address alone.
#[inline(always)]
fn address(method: &Method, arguments: Arguments, values: u8) -> (usize, bool) {
    if method.argument_count - values == 2 {
        (arguments.bits(1) as usize, true)
    } else {
        (place(arguments, 1), arguments.bits(1) == 0)
    }
}

fn get<const TYPE: u8>(t: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<u64> {
    let (address, is_outside) = address(method, arguments, 0);
    let bits = touch(t, is_outside, || {
        let ty = basic_type(TYPE);
        if address.is_multiple_of(size(ty)) {
            // SAFETY: the caller of `Unsafe` vouches for the place.
            return unsafe { Variable::at(address, ty) }.volatile_bits();
        }
        let mut aligned = 0u64;
        // SAFETY: as above, and the copy has room for any type.
        unsafe {
            (&raw mut aligned).cast::<u8>().copy_from(address as *const u8, size(ty));
            Variable::at(&raw const aligned as usize, ty).bits()
        }
    })?;
    Ok(if basic_type(TYPE) == BasicType::Boolean { u64::from(bits != 0) } else { bits })
}

fn put<const TYPE: u8, const VOLATILE: bool>(
    t: &mut Thread,
    method: &'static Method,
    arguments: Arguments,
) -> Result<u64> {
    let (address, is_outside) = address(method, arguments, 1);
    let bits = arguments.bits(usize::from(method.argument_count) - 1);
    fence(Release);
    // SAFETY: the caller of `Unsafe` vouches for the place, and the value is fresh.
    touch(t, is_outside, || unsafe {
        let ty = basic_type(TYPE);
        match address.is_multiple_of(size(ty)) {
            true => Variable::at(address, ty).set_bits(bits),
            false => (address as *mut u8).copy_from(bits.to_le_bytes().as_ptr(), size(ty)),
        }
    })?;
    if VOLATILE {
        fence(SeqCst);
    }
    Ok(0)
}

/// Gives the value found if `WITNESS`, and otherwise whether it was the one expected.
fn exchange<const TYPE: u8, const WITNESS: bool>(
    t: &mut Thread,
    _: &'static Method,
    arguments: Arguments,
) -> Result<u64> {
    let address = place(arguments, 1);
    let (expected, new) = (arguments.bits(3), arguments.bits(4));
    // SAFETY: the caller of `Unsafe` vouches for the place, and the values are fresh.
    let exchange = || unsafe { Variable::at(address, basic_type(TYPE)).compare_exchange(expected, new) };
    let result = touch(t, arguments.bits(1) == 0, exchange)?;
    Ok(if WITNESS { result.unwrap_or_else(|found| found) } else { result.is_ok().into() })
}
