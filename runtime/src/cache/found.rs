//! Reading the file that an entry had when the run began.

use super::key::Key;
use super::layout::{CHECKSUM_SIZE, LARGEST_FILE, Name, SLOT_SIZE, Slot, TRAILER_SIZE, field, index_checksum};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// What this run has made of a record that it found.
#[derive(Clone, Copy)]
pub enum Fate {
    Unused,
    InUse,
    Dropped,
}

pub struct Found {
    pub file: File,
    pub size: u64,
    /// All from the slots on.
    index: Vec<u8>,
    /// A `Fate` for each slot.
    fates: Box<[AtomicU8]>,
}

impl Found {
    /// Gives `None` if the file is damaged.
    pub fn read(file: File, key: Key) -> Option<Found> {
        let size = file.metadata().ok()?.len();
        let mut trailer = [0; TRAILER_SIZE];
        file.read_exact_at(&mut trailer, size.checked_sub(TRAILER_SIZE as u64)?).ok()?;
        let count = u32::from_le_bytes(field(&trailer, 0)) as usize;
        let label_length = u32::from_le_bytes(field(&trailer, 4)) as usize;
        let length = count * SLOT_SIZE + label_length + TRAILER_SIZE;
        if length as u64 > LARGEST_FILE {
            return None;
        }
        let start = size.checked_sub(length as u64)?;
        let mut index = vec![0; length];
        file.read_exact_at(&mut index, start).ok()?;
        if index_checksum(&index[..length - CHECKSUM_SIZE], key) != field(&trailer, TRAILER_SIZE - CHECKSUM_SIZE) {
            return None;
        }
        let fates = (0..count).map(|_| AtomicU8::new(Fate::Unused as u8)).collect();
        Some(Found { file, size, index, fates })
    }

    pub fn label(&self) -> &[u8] {
        &self.index[self.fates.len() * SLOT_SIZE..self.index.len() - TRAILER_SIZE]
    }

    fn slots(&self) -> &[[u8; SLOT_SIZE]] {
        &self.index.as_chunks().0[..self.fates.len()]
    }

    fn record_at(&self, position: usize) -> Option<Record<'_>> {
        let record = Record { file: &self.file, slot: &self.slots()[position], fate: &self.fates[position] };
        if record.has_fate(Fate::Dropped) { None } else { Some(record) }
    }

    /// Those that have not been dropped.
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        (0..self.fates.len()).filter_map(|position| self.record_at(position))
    }

    pub fn find(&self, name: Name) -> Option<Record<'_>> {
        self.record_at(self.slots().binary_search_by_key(&name, Name::decode).ok()?)
    }
}

pub struct Record<'a> {
    file: &'a File,
    slot: &'a [u8; SLOT_SIZE],
    fate: &'a AtomicU8,
}

impl Record<'_> {
    pub fn name(&self) -> Name {
        Name::decode(self.slot)
    }

    pub fn offset(&self) -> u32 {
        Slot::decode(self.slot).offset
    }

    /// The age that it would have in a file written now.
    pub fn age(&self) -> u8 {
        if self.has_fate(Fate::InUse) { 0 } else { Slot::decode(self.slot).age.saturating_add(1) }
    }

    fn has_fate(&self, fate: Fate) -> bool {
        self.fate.load(Relaxed) == fate as u8
    }

    pub fn set_fate(&self, fate: Fate) {
        self.fate.store(fate as u8, Relaxed);
    }

    /// Gives `None` if the record is damaged.
    pub fn read(&self) -> Option<Vec<u8>> {
        Slot::decode(self.slot).read_from(self.file)
    }
}
