//! Where a large loader keeps its class files and their parsed tables, none of which ever changes.
//!
//! They are packed into chunks, and a full chunk can be *filed*: replaced, at the same addresses, by a mapping of a file
//! with its contents. Few classes are read again once they run, and the system can then use the memory of the others.

use super::OnDemand;
use crate::arch::labels::Purpose;
use crate::arch::memory::{self, Mapping};
use crate::classfile::Destination;
use parking_lot::{Mutex, MutexGuard};
use std::fs::File;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// So many bytes are left on the C heap, where a small loader wastes nothing.
const SMALL_LOADER: usize = 1 << 20;
const CHUNK_SIZE: usize = 256 << 10;
/// Enough to align a class's few parts.
const PADDING: usize = 64;

#[derive(Default)]
pub struct Store {
    asked_for: AtomicUsize,
    chunks: OnDemand<Mutex<Chunks>>,
}

#[derive(Default)]
struct Chunks {
    full: Vec<Arc<FullChunk>>,
    current: Option<Mapping>,
    /// The first free address in that.
    top: usize,
}

/// Nothing writes to it any more.
pub struct FullChunk {
    memory: Mapping,
    is_filed: AtomicBool,
}

/// Room for one class.
pub struct Room<'a>(MutexGuard<'a, Chunks>);

impl Store {
    /// # Safety
    /// What is copied into the room is used no longer than the store lives.
    pub unsafe fn room(&self, size: usize) -> Option<Room<'_>> {
        if self.asked_for.fetch_add(size, Relaxed) < SMALL_LOADER {
            return None;
        }
        let mut chunks = self.chunks.lock();
        if chunks.current.as_ref().is_none_or(|current| current.range().end - chunks.top < size + PADDING) {
            let fresh = Mapping::new((size + PADDING).next_multiple_of(CHUNK_SIZE)).ok()?.labelled(Purpose::ClassFiles);
            chunks.top = fresh.range().start;
            let full = chunks.current.replace(fresh).map(|memory| FullChunk { memory, is_filed: false.into() });
            chunks.full.extend(full.map(Arc::new));
        }
        Some(Room(chunks))
    }

    pub fn full_chunks(&self) -> Vec<Arc<FullChunk>> {
        self.chunks.if_used().map(|chunks| chunks.lock().full.clone()).unwrap_or_default()
    }
}

impl Destination<'static> for Room<'_> {
    fn copy<T: Copy>(&mut self, items: &[T]) -> &'static [T] {
        // SAFETY: such a type owns nothing and has no cell.
        unsafe { self.copy_bits(items) }
    }
}

impl Room<'_> {
    /// # Safety
    /// `T` has nothing to drop, and cannot change through a shared reference.
    pub unsafe fn copy_bits<T>(&mut self, items: &[T]) -> &'static [T] {
        let start = self.0.top.next_multiple_of(align_of::<T>());
        self.0.top = start + size_of_val(items);
        assert!(self.0.current.as_ref().is_some_and(|current| self.0.top <= current.range().end));
        // SAFETY: the range is aligned, lies in the chunk and is handed out once. `room`'s contract covers the lifetime.
        unsafe {
            (start as *mut T).copy_from_nonoverlapping(items.as_ptr(), items.len());
            std::slice::from_raw_parts(start as *const T, items.len())
        }
    }
}

impl FullChunk {
    pub fn size(&self) -> usize {
        self.memory.range().len()
    }

    pub fn is_filed(&self) -> bool {
        self.is_filed.load(Relaxed)
    }

    /// If it is filed, its pages stop being resident until they are read again.
    pub fn release(&self) {
        if self.is_filed() {
            // SAFETY: the file has the contents.
            unsafe { memory::release(self.memory.range()) };
        }
    }
}

/// Moves the chunks to an empty file without a name, which goes when the last of them does.
pub fn file(chunks: &[Arc<FullChunk>], file: File) -> io::Result<()> {
    // SAFETY: nothing writes to a full chunk.
    chunks.iter().try_for_each(|chunk| unsafe { chunk.memory.append_to(&file) })?;
    // A write that failed later would lose the pages.
    file.sync_data()?;
    let mut offset = 0;
    for chunk in chunks {
        // SAFETY: the file has the same bytes there, and nobody else has the file.
        unsafe { chunk.memory.replace_with(&file, offset) }?;
        chunk.is_filed.store(true, Relaxed);
        offset += chunk.size() as u64;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contents_outlast_filing() {
        let store = Store::default();
        let items = |number: u32| vec![number; number as usize * 997 % (CHUNK_SIZE / 3)];
        // SAFETY: the copies are dropped before the store.
        let copy = |number| Some((number, unsafe { store.room(size_of_val(&*items(number))) }?.copy(&items(number))));
        let mut copies = Vec::new();
        for numbers in [0..100, 100..120] {
            copies.extend(numbers.filter_map(copy));
            let mut chunks = store.full_chunks();
            chunks.iter().for_each(|chunk| chunk.release());
            chunks.retain(|chunk| !chunk.is_filed());
            assert!(!chunks.is_empty());
            file(&chunks, tempfile::tempfile().unwrap()).unwrap();
            assert!(copies.iter().all(|&(number, copy)| copy == items(number)));
        }
    }
}
