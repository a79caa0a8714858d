//! The memory that holds the counters.

use super::folder;
use super::format::{self, Counter};
use memmap2::{MmapMut, MmapRaw};
use parking_lot::Mutex;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicI64, Ordering, fence};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// In memory all the same if there can be no file.
    InFile,
    InMemory,
}

pub struct Counters {
    memory: MmapRaw,
    extent: Mutex<format::Extent>,
}

impl Counters {
    /// A reader finds all of `first` at once.
    pub fn new(first: &[Counter], sharing: Sharing) -> io::Result<Counters> {
        let (image, extent) = format::image(first);
        let shared = (sharing == Sharing::InFile).then(|| MmapRaw::map_raw(&folder::create(&image)?));
        let memory = match shared {
            Some(Ok(memory)) => memory,
            None | Some(Err(_)) => {
                let mut memory = MmapMut::map_anon(image.len())?;
                memory.copy_from_slice(&image);
                memory.into()
            }
        };
        Ok(Counters { memory, extent: Mutex::new(extent) })
    }

    /// The addresses of all that a reader sees.
    pub fn range(&self) -> Range<usize> {
        self.memory.as_ptr() as usize..self.memory.as_ptr() as usize + self.memory.len()
    }

    /// Gives the address of its value, or none if there is no more room.
    pub fn add(&self, counter: &Counter) -> Option<usize> {
        let mut extent = self.extent.lock();
        let (entry, value) = counter.entry();
        let start = extent.take(entry.len())?;
        // A reader takes an entry for complete once it has a length.
        let (length, rest) = entry.split_at(format::LENGTH_SIZE);
        self.write(start + length.len(), rest);
        self.write(start, length);
        self.write(0, &extent.prologue());
        Some(self.range().start + start + value)
    }

    /// Changes a number that `add` has put there. A reader never sees half of it.
    pub(super) fn set_number(&self, address: usize, number: i64) {
        assert!(address.is_multiple_of(size_of::<i64>()) && self.range().contains(&address));
        // SAFETY: the word is aligned and lies in the mapping, to which Rust has no other reference.
        unsafe { AtomicI64::from_ptr(address as *mut i64) }.store(number, Ordering::Relaxed);
    }

    pub(super) fn set_bytes(&self, address: usize, bytes: &[u8]) {
        self.write(address - self.range().start, bytes);
    }

    fn write(&self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= self.memory.len());
        fence(Ordering::Release);
        // SAFETY: the range lies in the mapping, to which Rust has no reference.
        unsafe { self.memory.as_mut_ptr().add(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }
}
