//! Writing the file that will replace an entry's.

use super::folder::Folder;
use super::key::Key;
use super::layout::{LARGEST_FILE, Name, SLOT_SIZE, Slot, index_checksum};
use std::collections::BTreeMap;
use std::io::{self, Write};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

/// Records wait in memory until they are this many bytes.
const BUFFER_SIZE: usize = 128 << 10;

#[derive(Default)]
pub struct Draft {
    slots: BTreeMap<Name, Slot>,
    file: Option<NamedTempFile>,
    buffer: Vec<u8>,
    size: u64,
}

impl Draft {
    /// The bytes of its records.
    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn has(&self, name: Name) -> bool {
        self.slots.contains_key(&name)
    }

    /// A record that would make the entry larger than half the folder's limit is left out.
    pub fn add(&mut self, folder: &Folder, name: Name, age: u8, bytes: &[u8]) -> io::Result<()> {
        if self.size + (bytes.len() + (self.slots.len() + 1) * SLOT_SIZE) as u64 > LARGEST_FILE.min(folder.limit / 2) {
            return Ok(());
        }
        let slot = Slot { age, offset: self.size as u32, length: bytes.len() as u32, checksum: xxh3_64(bytes) };
        self.slots.insert(name, slot);
        self.buffer.extend_from_slice(bytes);
        self.size += bytes.len() as u64;
        if self.buffer.len() < BUFFER_SIZE { Ok(()) } else { self.flush(folder) }
    }

    fn flush(&mut self, folder: &Folder) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(folder.begin()?),
        };
        file.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    /// Appends the index, and makes the file that of the entry `key`.
    pub fn finish(mut self, folder: &Folder, key: Key, label: &str) -> io::Result<()> {
        let start = self.buffer.len();
        for (&name, slot) in &self.slots {
            slot.encode(name, &mut self.buffer);
        }
        self.buffer.extend(label.as_bytes());
        self.buffer.extend((self.slots.len() as u32).to_le_bytes());
        self.buffer.extend((label.len() as u32).to_le_bytes());
        self.buffer.extend(index_checksum(&self.buffer[start..], key));
        self.flush(folder)?;
        folder.finish(self.file.expect("flushing has begun the file"), key)
    }
}
