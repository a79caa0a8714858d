//! Allocation.

use super::policy::{self, EPOCH};
use super::scan::object_at;
use super::spaces::{EDEN_END, EDEN_TOP, spaces};
use crate::arch::{self, copy::Unit};
use crate::classfile::BasicType;
use crate::model::event::{Collection, CollectionCause};
use crate::model::layout::*;
use crate::model::{Class, Obj, Primitive, Shape, known};
use crate::thread::slices::{Direction, SLICE_BYTES};
use crate::thread::{Handle, Result, Thread, Throw};
use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const SMALLEST_BUFFER: usize = 2 << 10;
/// Small enough that zeroing it leaves it in the first-level cache.
const LARGEST_BUFFER: usize = 16 << 10;
/// Larger objects go straight to the old space, since copying them would cost more than it saves.
const LARGEST_YOUNG: usize = 512 << 10;
pub const MAX_ARRAY_LENGTH: usize = i32::MAX as usize - 2;

/// The messages of the `OutOfMemoryError`s that are about the heap or the metaspace.
pub const HEAP_FULL: &str = "Java heap space";
pub const ARRAY_TOO_LONG: &str = "Requested array size exceeds VM limit";
pub const METASPACE_FULL: &str = "Metaspace";
pub const CLASS_SPACE_FULL: &str = "Compressed class space";

thread_local! {
    static MAY_EXCEED_LIMIT: Cell<bool> = const { Cell::new(false) };
}

/// Takes zeroed memory from the thread's buffer, if it has enough, and writes the header.
#[inline(always)]
pub fn try_allocate<'t>(t: &'t Thread, class: &Class, size: usize) -> Option<Obj<'t>> {
    let address = t.buffer_top.get();
    (address + size <= t.buffer_end.get()).then(|| {
        t.buffer_top.set(address + size);
        // SAFETY: the memory is zeroed and ours.
        unsafe { stamp(address, class) }
    })
}

#[inline(always)]
pub fn try_allocate_array<'t>(t: &'t Thread, class: &Class, length: u32) -> Option<Obj<'t>> {
    let array = try_allocate(t, class, class.array_size(length as usize))?;
    array.set(ARRAY_LENGTH, length);
    arch::store_fence();
    Some(array)
}

/// # Safety
/// `address` is zeroed heap memory that nothing else uses.
#[inline(always)]
unsafe fn stamp<'t>(address: usize, class: &Class) -> Obj<'t> {
    // SAFETY: by the contract.
    let object = unsafe { object_at(address) };
    object.set(CLASS_OFFSET, class.id());
    arch::store_fence();
    object
}

/// Heap memory that nothing else uses. It must become an object before the next safepoint.
struct Block {
    address: usize,
    /// How many of its first bytes hold what was there before. The rest are zero.
    stale: usize,
}

impl Block {
    fn clean(address: usize) -> Block {
        Block { address, stale: 0 }
    }

    /// Zeroes at most the first `length` bytes, and writes the header.
    ///
    /// # Safety
    /// `length` covers the header and every reference that an instance of `class` has.
    unsafe fn into_object(self, t: &Thread, class: &Class, length: usize) -> Handle {
        // SAFETY: the block is ours, and by the contract nothing stale is taken for a reference.
        unsafe {
            (self.address as *mut u8).write_bytes(0, self.stale.min(length));
            t.local(stamp(self.address, class))
        }
    }
}

/// The caller sets whatever `Obj::size` reads before the next safepoint.
pub fn allocate(t: &mut Thread, class: &'static Class, size: usize) -> Result<Handle> {
    if let Some(object) = try_allocate(t, class, size) {
        return Ok(t.local(object));
    }
    let block = allocate_slowly(t, class, size)?;
    // SAFETY: all of it is zeroed.
    Ok(unsafe { block.into_object(t, class, size) })
}

#[cold]
fn allocate_slowly(t: &mut Thread, class: &Class, size: usize) -> Result<Block> {
    // The class may have no instance to keep it loaded.
    if !class.owner.permanent {
        t.mirror(class);
    }
    let stress = known::options().stress_gc;
    if let Some(period) = stress.filter(|_| known::ESSENTIALS.get().is_some()) {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let count = COUNT.fetch_add(1, Relaxed).wrapping_add(1);
        if count.is_multiple_of(period) {
            let kind = if (count / period).is_multiple_of(64) { Collection::Full } else { Collection::Nursery };
            policy::collect(t, kind, CollectionCause::Stress);
        }
    }
    loop {
        let epoch = EPOCH.load(Relaxed);
        let large = size > LARGEST_BUFFER && size > LARGEST_YOUNG.min(spaces().eden_size / 4);
        let block = if large {
            allocate_old(size)
        } else if size > LARGEST_BUFFER / 4 || stress.is_some() {
            allocate_young(size).map(Block::clean)
        } else {
            refill(t, size).map(Block::clean)
        };
        let block = block.or_else(|| MAY_EXCEED_LIMIT.get().then(|| allocate_beyond_limit(size))?);
        if let Some(block @ Block { address, .. }) = block.or_else(|| allocate_in_critical_region(t, size)) {
            let buffered = if t.buffer_top.get() == address + size { t.buffer_end.get() - address } else { size };
            t.allocated.fetch_add(buffered as u64, Relaxed);
            return Ok(block);
        }
        if size > super::max_size() || !policy::make_room(t, epoch, size.max(LARGEST_BUFFER), large) {
            return Err(out_of_memory(t, HEAP_FULL));
        }
    }
}

pub fn out_of_memory(t: &Thread, message: &str) -> Throw {
    t.throw("java/lang/OutOfMemoryError", message)
}

fn allocate_young(size: usize) -> Option<usize> {
    let end = EDEN_END.load(Relaxed);
    let address = EDEN_TOP.fetch_update(Relaxed, Relaxed, |top| Some(top + size).filter(|&top| top <= end)).ok()?;
    // SAFETY: the block is ours now.
    unsafe { (address as *mut u8).write_bytes(0, size) };
    Some(address)
}

fn refill(t: &Thread, size: usize) -> Option<usize> {
    let length = (t.buffer_size.get() * 2).clamp(SMALLEST_BUFFER, LARGEST_BUFFER).max(size);
    let address = allocate_young(length)?;
    t.buffer_size.set(length);
    t.buffer_top.set(address + size);
    t.buffer_end.set(address + length);
    Some(address)
}

fn allocate_old(size: usize) -> Option<Block> {
    let spaces = spaces();
    let fits = spaces.old_size() + size <= spaces.old_threshold && spaces.used() + size <= spaces.max_size;
    (fits && spaces.can_map(size)).then(|| take_old(spaces, size))
}

/// Nothing can be collected for such a thread, so what the nursery has no room for goes to the old space.
fn allocate_in_critical_region(t: &Thread, size: usize) -> Option<Block> {
    let spaces = (t.critical_regions.get() > 0).then(spaces)?;
    let fits = spaces.used() + size <= spaces.max_size && spaces.can_map(size);
    let block = fits.then(|| take_old(spaces, size))?;
    // Compiled code marks no card for a store into a small object that it has just made.
    mark_cards(block.address..block.address + size);
    Some(block)
}

/// Lets `work`, which runs no Java code, allocate a little even in a full heap. That is for the error that says so.
pub fn exceeding_limit<T>(t: &mut Thread, work: impl FnOnce(&mut Thread) -> T) -> T {
    let before = MAY_EXCEED_LIMIT.replace(true);
    let result = work(t);
    MAY_EXCEED_LIMIT.set(before);
    result
}

/// The old space has room for several nurseries beyond the limit, which is more than promotion takes.
fn allocate_beyond_limit(size: usize) -> Option<Block> {
    let spaces = spaces();
    let fits = spaces.used() + size <= spaces.max_size + spaces.largest_eden / 8 && spaces.can_spare(size);
    fits.then(|| take_old(spaces, size))
}

fn take_old(mut spaces: parking_lot::MutexGuard<super::spaces::Spaces>, size: usize) -> Block {
    let address = spaces.allocate_old(size);
    let stale = spaces.old_touched.saturating_sub(address).min(size);
    spaces.old_touched = spaces.old_touched.max(address + size);
    Block { address, stale }
}

/// An instance of an initialised class, with no constructor run.
pub fn new_object(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    allocate(t, class, class.instance_size as usize)
}

/// For an object that the program has made already, as far as it can tell. If the heap is full, it goes in the room that
/// the old space has beyond the limit.
pub fn new_object_from_reserve(t: &mut Thread, class: &'static Class) -> Handle {
    new_object(t, class).unwrap_or_else(|throw| {
        t.discard(throw);
        let size = class.instance_size as usize;
        let block = take_old(spaces(), size);
        // SAFETY: all of it is zeroed.
        unsafe { block.into_object(t, class, size) }
    })
}

/// Copies a run of objects to the old space, which has room for a nursery beyond the limit, and gives its address.
/// `mend` gets that address and each object in turn.
///
/// # Safety
/// The run is no larger than a nursery, and `mend` leaves each object with a valid class and valid references.
pub unsafe fn adopt(_: &Thread, objects: &[u8], mut mend: impl FnMut(usize, Obj)) -> usize {
    let mut spaces = spaces();
    let start = spaces.old_top;
    // SAFETY: the memory above the top is ours while the spaces are locked.
    unsafe { (start as *mut u8).copy_from_nonoverlapping(objects.as_ptr(), objects.len()) };
    while spaces.old_top < start + objects.len() {
        // SAFETY: by the contract.
        let object = unsafe { object_at(spaces.old_top) };
        mend(start, object);
        spaces.allocate_old(object.size());
    }
    spaces.old_touched = spaces.old_touched.max(spaces.old_top);
    start
}

pub fn new_array(t: &mut Thread, class: &'static Class, length: usize) -> Result<Handle> {
    if length > MAX_ARRAY_LENGTH {
        return Err(out_of_memory(t, ARRAY_TOO_LONG));
    }
    let size = class.array_size(length);
    if size > SLICE_BYTES {
        return new_long_array(t, class, length);
    }
    let array = allocate(t, class, size)?;
    t.obj(array).set(ARRAY_LENGTH, length as u32);
    arch::store_fence();
    Ok(array)
}

/// Zeroes the array in slices. Meanwhile one of references passes for an `int[]`, whose elements no collection reads.
#[cold]
fn new_long_array(t: &mut Thread, class: &'static Class, length: usize) -> Result<Handle> {
    let interim = if class.shape == Shape::ReferenceArray { known::array_class(BasicType::Int) } else { class };
    debug_assert_eq!(interim.array_size(length), class.array_size(length));
    let block = allocate_slowly(t, class, class.array_size(length))?;
    let start = class.instance_size as usize;
    let stale = block.stale.saturating_sub(start);
    // SAFETY: the header is zeroed, and `interim` has no references.
    let array = unsafe { block.into_object(t, interim, start) };
    t.obj(array).set(ARRAY_LENGTH, length as u32);
    t.in_slices(stale, 1, Direction::Ascending, |t, bytes| {
        // SAFETY: the stale bytes lie within the array, and move with it.
        unsafe { ((t.obj(array).address() + start + bytes.start) as *mut u8).write_bytes(0, bytes.len()) };
    });
    t.obj(array).set(CLASS_OFFSET, class.id());
    arch::store_fence();
    Ok(array)
}

/// A length from Java code.
pub fn array_length(t: &Thread, length: i32) -> Result<usize> {
    let message = || (known::jdk() > 8).then(|| length.to_string());
    usize::try_from(length).map_err(|_| t.throw_caused("java/lang/NegativeArraySizeException", message(), None))
}

/// `multianewarray`.
pub fn new_multi_array(t: &mut Thread, class: &'static Class, lengths: &[i32]) -> Result<Handle> {
    lengths.iter().try_for_each(|&length| array_length(t, length).map(drop))?;
    let array = new_array(t, class, lengths[0] as usize)?;
    if let Some(component) = class.component.filter(|_| lengths.len() > 1) {
        for index in 0..lengths[0] as usize {
            t.scope(|t| new_multi_array(t, component, &lengths[1..]).map(|row| t.set_element(array, index, row)))?;
            t.poll_if_requested();
        }
    }
    Ok(array)
}

pub fn array_from<T: Primitive>(t: &mut Thread, values: &[T]) -> Result<Handle> {
    let array = new_array(t, known::array_class(T::TYPE), values.len())?;
    t.in_slices(values.len(), size_of::<T>(), Direction::Ascending, |t, part| {
        t.obj(array).write_elements(part.start, &values[part]);
    });
    Ok(array)
}

/// A shallow copy with a header of its own.
pub fn clone(t: &mut Thread, original: Handle) -> Result<Handle> {
    let (class, size) = (t.class_of(original), t.obj(original).size());
    let copy = if class.is_array() { new_array(t, class, t.obj(original).length()) } else { allocate(t, class, size) }?;
    let header = HEADER_SIZE as usize;
    t.in_slices(size - header, 1, Direction::Ascending, |t, bytes| {
        let [from, to] = [original, copy].map(|object| t.obj(object).address() + header + bytes.start);
        // SAFETY: both objects have this size. A slice splits no field, so the copy is sound at each poll.
        unsafe { arch::copy::copy(from as *const u8, to as *mut u8, bytes.len(), Unit::WORD) };
        if class.shape != Shape::PrimitiveArray {
            mark_cards(to..to + bytes.len());
        }
    });
    arch::store_fence();
    Ok(copy)
}
