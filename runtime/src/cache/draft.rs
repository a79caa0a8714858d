//! Writing the file that will replace an entry's.

use super::folder::Folder;
use super::key::Key;
use super::layout::{LARGEST_FILE, Name, SLOT_SIZE, Slot, index_checksum};
use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

/// Records wait in memory until they are this many bytes.
const BUFFER_SIZE: usize = 128 << 10;

enum Storage {
    Named(NamedTempFile),
    /// A long run is often killed, and must leave nothing then. Its records are copied in the end.
    Nameless(File),
}

impl Storage {
    fn file(&self) -> &File {
        match self {
            Storage::Named(named) => named.as_file(),
            Storage::Nameless(file) => file,
        }
    }
}

#[derive(Default)]
pub struct Draft {
    slots: BTreeMap<Name, Slot>,
    storage: Option<Storage>,
    /// The bytes that have reached the file.
    flushed: u64,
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
        // A class that is loaded again gives the same records again.
        if self.slots.get(&name).is_some_and(|known| (known.length, known.checksum) == (slot.length, slot.checksum)) {
            return Ok(());
        }
        self.slots.insert(name, slot);
        self.buffer.extend_from_slice(bytes);
        self.size += bytes.len() as u64;
        if self.buffer.len() < BUFFER_SIZE { Ok(()) } else { self.flush(folder).map(drop) }
    }

    /// Its records so far, which can be read while more are added.
    pub fn records(&mut self, folder: &Folder) -> io::Result<Records> {
        let file = self.flush(folder)?.try_clone()?;
        self.storage = Some(Storage::Nameless(file.try_clone()?));
        Ok(Records { slots: self.slots.iter().map(|(&name, &slot)| (name, slot)).collect(), file })
    }

    /// After a failure it may be tried again, since it writes to the same place.
    fn flush(&mut self, folder: &Folder) -> io::Result<&File> {
        let storage = self.storage.take().map_or_else(|| folder.begin().map(Storage::Named), Ok)?;
        let file = self.storage.insert(storage).file();
        file.write_all_at(&self.buffer, self.flushed)?;
        self.flushed += self.buffer.len() as u64;
        self.buffer.clear();
        Ok(file)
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
        let named = match self.storage.expect("flushing has begun the file") {
            Storage::Named(named) => named,
            Storage::Nameless(mut file) => {
                let mut named = folder.begin()?;
                io::copy(&mut file, named.as_file_mut())?;
                named
            }
        };
        folder.finish(named, key)
    }
}

pub struct Records {
    slots: Vec<(Name, Slot)>,
    file: File,
}

impl Records {
    pub fn into_draft(mut self, folder: &Folder) -> io::Result<Draft> {
        let mut draft = Draft::default();
        self.slots.sort_unstable_by_key(|(_, slot)| slot.offset);
        for (name, slot) in self.slots {
            if let Some(bytes) = slot.read_from(&self.file) {
                draft.add(folder, name, slot.age, &bytes)?;
            }
        }
        Ok(draft)
    }
}
