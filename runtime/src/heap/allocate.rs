//! Allocation.

use super::pause::EPOCH;
use super::policy::{self, Generation};
use super::promotion::LARGEST_YOUNG;
use super::scan::object_at;
use super::shortage::{ARRAY_TOO_LONG, HEAP_FULL, out_of_memory};
use super::spaces::{self, FIRST_EDEN, Spaces, Taken, max_size, spaces};
use super::tables::card_size;
use super::{backlog, pacing, sampling};
use crate::arch;
use crate::classfile::BasicType;
use crate::library::{errors, jdk};
use crate::model::event::{self, Event};
use crate::model::layout::*;
use crate::model::{Class, Obj, Primitive, Shape, Slot, known};
use crate::options::options;
use crate::thread::notices::Notice;
use crate::thread::slices::{Direction, SLICE_BYTES};
use crate::thread::{Handle, Result, Thread};
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

pub(super) const SMALLEST_BUFFER: usize = 2 << 10;
/// Small enough that zeroing it leaves it in the first-level cache.
pub(super) const LARGEST_BUFFER: usize = 16 << 10;
pub const MAX_ARRAY_LENGTH: usize = i32::MAX as usize - 2;

thread_local! {
    static MAY_EXCEED_LIMIT: Cell<bool> = const { Cell::new(false) };
}

/// Takes zeroed memory from the thread's buffer, if it has enough, and writes the header.
#[inline(always)]
fn try_allocate<'t>(t: &'t Thread, class: &Class, size: usize) -> Option<Obj<'t>> {
    let address = t.buffer().take(size)?;
    // SAFETY: the memory is zeroed and ours.
    Some(unsafe { stamp(address, class) })
}

/// The class is initialised, and is not abstract.
///
/// # Safety
/// It is neither an array class nor `java.lang.Class`, whose instances differ in size.
#[inline(always)]
pub unsafe fn try_new_object<'t>(t: &'t Thread, class: &Class) -> Option<Obj<'t>> {
    try_allocate(t, class, class.instance_size as usize)
}

/// # Safety
/// The class is an array class.
#[inline(always)]
pub unsafe fn try_new_array<'t>(t: &'t Thread, class: &Class, length: u32) -> Option<Obj<'t>> {
    let array = try_allocate(t, class, class.array_size(length as usize))?;
    // SAFETY: the array has that size.
    unsafe { array.write(ARRAY_LENGTH, length) };
    arch::store_fence();
    Some(array)
}

/// # Safety
/// `address` is zeroed heap memory that nothing else uses.
#[inline(always)]
unsafe fn stamp<'t>(address: usize, class: &Class) -> Obj<'t> {
    // SAFETY: by the contract.
    let object = unsafe { object_at(address) };
    // SAFETY: as above.
    unsafe { object.write(CLASS_OFFSET, class.id()) };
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

    fn in_old_space(spaces: &mut Spaces, class: &Class, take: impl FnOnce(&mut Spaces) -> Taken) -> Block {
        spaces.note_instance(class);
        let Taken { address, stale } = take(spaces);
        Block { address, stale }
    }

    /// Zeroes at most the first `length` bytes, and writes the header.
    ///
    /// # Safety
    /// `length` covers the header and every reference that an instance of `class` has.
    unsafe fn into_object<'s>(self, t: &Thread<'s>, class: &Class, length: usize) -> Handle<'s> {
        // SAFETY: the block is ours, and by the contract nothing stale is taken for a reference.
        unsafe {
            (self.address as *mut u8).write_bytes(0, self.stale.min(length));
            t.local(stamp(self.address, class))
        }
    }
}

/// The caller sets whatever `Obj::size` reads before the next safepoint.
fn allocate<'s>(t: &mut Thread<'s>, class: &'static Class, size: usize) -> Result<Handle<'s>> {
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
        t.keep_loaded(class);
    }
    let stress = options().stress_gc;
    if let Some(period) = stress.filter(|_| known::ESSENTIALS.get().is_some()) {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        if COUNT.fetch_add(1, Relaxed).wrapping_add(1).is_multiple_of(period) {
            policy::collect_for_stress(t);
        }
    } else {
        pacing::keep_step(t, size.div_ceil(LARGEST_BUFFER));
        backlog::keep_step(t);
    }
    if size > LARGEST_YOUNG {
        policy::expect_large_object(t, size);
    }
    if sampling::is_on() {
        sampling::count(size);
    }
    let mut has_collected = false;
    loop {
        let epoch = EPOCH.load(Relaxed);
        let is_large = size > LARGEST_BUFFER && size > LARGEST_YOUNG.min(spaces().eden_size / 4);
        let block = if is_large {
            allocate_large(class, size)
        } else if size > LARGEST_BUFFER / 4 || stress.is_some() {
            allocate_young(size).map(Block::clean)
        } else if let Some(address) = refill(t, size) {
            return Ok(Block::clean(address));
        } else {
            None
        };
        let block = block.or_else(|| allocate_beyond_limit(class, size));
        if let Some(block) = block.or_else(|| has_collected.then(|| allocate_past_obstacles(class, size))?) {
            t.allocated.fetch_add(size as u64, Relaxed);
            return Ok(block);
        }
        let generation = if is_large { Generation::Old } else { Generation::Young };
        if size > max_size() || !policy::make_room(t, epoch, size.max(LARGEST_BUFFER), generation) {
            event::emit(|| Event::AllocationRefused { class, size });
            return Err(out_of_memory(t, HEAP_FULL));
        }
        has_collected = true;
    }
}

fn allocate_young(size: usize) -> Option<usize> {
    let address = spaces::take_young(size).or_else(|| {
        let spaces = spaces();
        loop {
            // Another thread may have passed the obstacle.
            let address = spaces::take_young(size);
            if address.is_some() || !spaces.pass_obstacle() {
                return address;
            }
        }
    })?;
    // SAFETY: the block is ours now.
    unsafe { (address as *mut u8).write_bytes(0, size) };
    Some(address)
}

fn refill(t: &Thread, size: usize) -> Option<usize> {
    let mut length = (t.buffer().last_size() * 2).clamp(SMALLEST_BUFFER, LARGEST_BUFFER).max(size);
    if sampling::is_on() {
        length = size + sampling::room(length - size);
    }
    let address = allocate_young(length)?;
    t.allocated.fetch_add((length - t.buffer().left()) as u64, Relaxed);
    // SAFETY: the block is zeroed and ours.
    unsafe { t.buffer().refill(address..address + length) };
    t.buffer().take(size)
}

/// Large arrays bring on a nursery collection as the eden's objects do, since that frees those which have died.
fn allocate_large(class: &Class, size: usize) -> Option<Block> {
    let mut spaces = spaces();
    if spaces.new_array_bytes >= spaces.eden_size.max(FIRST_EDEN) || !spaces.has_room_in_old(size, 0) {
        return None;
    }
    let take = if class.is_array() { Spaces::take_for_young_array } else { Spaces::take_old };
    Some(Block::in_old_space(&mut spaces, class, |spaces| take(spaces, size)))
}

/// Pinned arrays may leave no gap in the eden that is large enough, however often it is collected.
fn allocate_past_obstacles(class: &Class, size: usize) -> Option<Block> {
    let mut spaces = spaces();
    if spaces.obstacles.is_empty() || !spaces.has_room_in_old(size, 0) {
        return None;
    }
    let block = Block::in_old_space(&mut spaces, class, |spaces| spaces.take_old(size));
    remember_whole(block.address, size);
    Some(block)
}

/// For a new object in the old space. Compiled code marks no card for a store into a small object that it has just made.
fn remember_whole(start: usize, size: usize) {
    for address in (start..start + size).step_by(card_size()).chain([start + size - Slot::SIZE]) {
        // SAFETY: the address lies in the heap, and nothing is read there.
        unsafe { Slot::at(address) }.remember();
    }
}

/// Shows a finished object to tools and agents, if it is a sample.
#[inline]
fn finish<'s>(t: &mut Thread<'s>, object: Handle<'s>) -> Handle<'s> {
    if sampling::is_on() && sampling::take_due() && !MAY_EXCEED_LIMIT.get() {
        event::emit(|| Event::AllocationSampled { object: t.obj(object) });
        t.post(Notice::SampledObjectAlloc(object));
        // It may have been promoted meanwhile.
        let made = t.obj(object);
        if made.address() >= OLD_SPACE && made.class().shape != Shape::PrimitiveArray && made.size() <= LARGEST_YOUNG {
            remember_whole(made.address(), made.size());
        }
    }
    object
}

/// Lets `work`, which runs no Java code, allocate a little even in a full heap. That is for the error that says so.
pub fn exceeding_limit<'s, T>(t: &mut Thread<'s>, work: impl FnOnce(&mut Thread<'s>) -> T) -> T {
    let before = MAY_EXCEED_LIMIT.replace(true);
    let result = work(t);
    MAY_EXCEED_LIMIT.set(before);
    result
}

/// The old space has room for several nurseries beyond the limit, which is more than promotion takes.
fn allocate_beyond_limit(class: &Class, size: usize) -> Option<Block> {
    let mut spaces = MAY_EXCEED_LIMIT.get().then(spaces)?;
    let fits = spaces.used() + size <= spaces.limit + spaces.largest_eden / 8 && spaces.can_spare(size);
    fits.then(|| Block::in_old_space(&mut spaces, class, |spaces| spaces.take_old(size)))
}

/// An instance of an initialised class, with no constructor run.
pub fn new_object<'s>(t: &mut Thread<'s>, class: &'static Class) -> Result<Handle<'s>> {
    assert!(!class.is_array() && class.shape != Shape::Mirror, "the instances of {class} differ in size");
    allocate(t, class, class.instance_size as usize).map(|object| finish(t, object))
}

/// A `java.lang.Class` that stands for no class yet. Its statics start with this many references.
pub fn new_mirror<'s>(
    t: &mut Thread<'s>,
    class: &'static Class,
    size: u32,
    static_references: u32,
) -> Result<Handle<'s>> {
    assert!(class.shape == Shape::Mirror && MIRROR_STATICS + static_references * Slot::SIZE as u32 <= size);
    assert!(class.fields_end <= MIRROR_STATICS, "java.lang.Class has outgrown its part of a mirror");
    let size = object_size(size as usize) as u32;
    let mirror = allocate(t, class, size as usize)?;
    // SAFETY: a mirror has both words, and that size.
    unsafe {
        t.obj(mirror).write(MIRROR_SIZE, size);
        t.obj(mirror).write(MIRROR_STATIC_REFERENCES, static_references);
    }
    Ok(mirror)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    WithinLimit,
    Reserve,
}

/// For an object or a short array that the program has made already, as far as it can tell. If the heap is full, it goes in
/// the room that the old space has beyond the limit. It fails once that is used up too, unless the thread is freezing a
/// continuation, which nothing can interrupt.
pub fn new_from_reserve<'s>(t: &mut Thread<'s>, class: &'static Class, length: u8) -> Result<(Handle<'s>, Room)> {
    /// The last pause that has left no room for such an object. A deep stack has thousands, too many to collect for each.
    static FULL_AFTER: AtomicU64 = AtomicU64::new(u64::MAX);
    assert!(class.shape != Shape::Mirror && (class.is_array() || length == 0));
    let size = class.array_size(length.into());
    let has_reserve = |t: &Thread| t.is_freezing() || spaces().can_spare(size);
    let mut object = None;
    if FULL_AFTER.load(Relaxed) != EPOCH.load(Relaxed) || !has_reserve(t) {
        match allocate(t, class, size) {
            Ok(made) => object = Some((made, Room::WithinLimit)),
            Err(throw) if !has_reserve(t) => return Err(throw),
            Err(throw) => {
                t.discard(throw);
                FULL_AFTER.store(EPOCH.load(Relaxed), Relaxed);
            }
        }
    }
    let (object, room) = object.unwrap_or_else(|| {
        let block = Block::in_old_space(&mut spaces(), class, |spaces| spaces.take_old(size));
        // SAFETY: all of it is zeroed.
        (unsafe { block.into_object(t, class, size) }, Room::Reserve)
    });
    if class.is_array() {
        // SAFETY: the array has that size.
        unsafe { t.obj(object).write(ARRAY_LENGTH, u32::from(length)) };
    }
    Ok((object, room))
}

/// Copies a run of objects to the old space, which has room for a nursery beyond the limit, and gives its address.
/// `mend` gets that address and each object in turn.
///
/// # Safety
/// The run is not empty, and no larger than a nursery. `mend` gives each object a class that is never unloaded, and stores
/// each of its references.
pub unsafe fn adopt(_: &Thread, objects: &[u8], mut mend: impl FnMut(usize, Obj)) -> usize {
    let mut spaces = spaces();
    let start = spaces.take_blocks(objects.len()).address;
    // SAFETY: the memory is ours, and no collector looks at it before the next safepoint.
    unsafe { (start as *mut u8).copy_from_nonoverlapping(objects.as_ptr(), objects.len()) };
    let mut address = start;
    while address < start + objects.len() {
        // SAFETY: by the contract.
        let object = unsafe { object_at(address) };
        mend(start, object);
        spaces.old.tables.note_start(address, object.size());
        address += object.size();
    }
    start
}

pub fn new_array<'s>(t: &mut Thread<'s>, class: &'static Class, length: usize) -> Result<Handle<'s>> {
    assert!(class.is_array());
    if length > MAX_ARRAY_LENGTH {
        return Err(out_of_memory(t, ARRAY_TOO_LONG));
    }
    let size = class.array_size(length);
    if size > SLICE_BYTES {
        return new_long_array(t, class, length).map(|array| finish(t, array));
    }
    let array = allocate(t, class, size)?;
    // SAFETY: the array has that size.
    unsafe { t.obj(array).write(ARRAY_LENGTH, length as u32) };
    arch::store_fence();
    Ok(finish(t, array))
}

/// Zeroes the array in slices. Meanwhile one of references passes for an `int[]`, whose elements no collection reads.
#[cold]
fn new_long_array<'s>(t: &mut Thread<'s>, class: &'static Class, length: usize) -> Result<Handle<'s>> {
    let interim = if class.shape == Shape::ReferenceArray { known::array_class(BasicType::Int) } else { class };
    debug_assert_eq!(interim.array_size(length), class.array_size(length));
    let block = allocate_slowly(t, class, class.array_size(length))?;
    let start = class.instance_size as usize;
    let stale = block.stale.saturating_sub(start);
    // SAFETY: the header is zeroed, and `interim` has no references.
    let array = unsafe { block.into_object(t, interim, start) };
    // SAFETY: the array has that size.
    unsafe { t.obj(array).write(ARRAY_LENGTH, length as u32) };
    t.in_slices(stale, 1, Direction::Ascending, |t, bytes| {
        // SAFETY: the stale bytes lie within the array, and move with it.
        unsafe { ((t.obj(array).address() + start + bytes.start) as *mut u8).write_bytes(0, bytes.len()) };
    });
    // A marking may be about to scan the array, or may have passed it and so would miss the class.
    arch::store_fence();
    // SAFETY: both classes give the same size, and every element is null.
    unsafe { t.obj(array).write(CLASS_OFFSET, class.id()) };
    arch::store_fence();
    if class.shape == Shape::ReferenceArray {
        spaces().note_instance(class);
        policy::expect_stores(class.array_size(length));
    }
    Ok(array)
}

/// A length from Java code.
pub fn array_length(t: &Thread, length: i32) -> Result<usize> {
    let message = || jdk().explains_negative_size.then(|| length.to_string());
    usize::try_from(length).map_err(|_| t.throw_caused(&errors::NEGATIVE_ARRAY_SIZE, message(), None))
}

/// `multianewarray`.
pub fn new_multi_array<'s>(t: &mut Thread<'s>, class: &'static Class, lengths: &[i32]) -> Result<Handle<'s>> {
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

pub fn array_from<'s, T: Primitive>(t: &mut Thread<'s>, values: &[T]) -> Result<Handle<'s>> {
    let array = new_array(t, known::array_class(T::TYPE), values.len())?;
    t.in_slices(values.len(), size_of::<T>(), Direction::Ascending, |t, part| {
        t.obj(array).write_elements(part.start, &values[part]);
    });
    Ok(array)
}

/// A shallow copy with a header of its own.
pub fn clone<'s>(t: &mut Thread<'s>, original: Handle) -> Result<Handle<'s>> {
    let class = t.class_of(original);
    let size = t.obj(original).size();
    let copy = if class.is_array() { new_array(t, class, t.obj(original).length()) } else { allocate(t, class, size) }?;
    let header = HEADER_SIZE as usize;
    t.in_slices(size - header, 1, Direction::Ascending, |t, bytes| {
        // SAFETY: both objects have this class and size. A slice splits no word, so the copy is sound at each poll.
        unsafe { t.obj(original).copy_contents(t.obj(copy), header + bytes.start..header + bytes.end) };
    });
    arch::store_fence();
    Ok(finish(t, copy))
}
