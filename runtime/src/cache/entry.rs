//! One file of the cache.
//!
//! ```text
//! records ... | slots, sorted | label | count of slots: u32 | length of label: u32 | checksum: u64
//! ```
//!
//! The last checksum covers all from the slots on, and the file's name. Each slot has its record's checksum, so a run
//! reads only what it needs. Records are copied and then checked, never mapped: the file may change under a reader.
//!
//! A run that has learnt enough writes a new file, with its own records and those of the old one that are still in use.

use super::{Folder, Key, USED};
use parking_lot::Mutex;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const SLOT_SIZE: usize = 34;
const TRAILER_SIZE: usize = 16;
const LARGEST: u64 = 256 << 20;
/// A record is dropped once this many rewrites in a row have found it unused.
const OLDEST: u8 = 12;
/// Records wait in memory until they are this many bytes.
const BUFFER_SIZE: usize = 128 << 10;
/// A file above this size is only rewritten for news of a hundredth of its size.
const QUICKLY_WRITTEN: u64 = 2 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    BootedState,
    Verification,
    Spun,
    Places,
    Profile,
    Code,
}

/// The bytes of a key and then a kind, in the order of the slots.
type Name = (u128, u8);

fn name(kind: Kind, key: Key) -> Name {
    (u128::from_be_bytes(key.0), kind as u8)
}

#[derive(Clone, Copy)]
struct Slot {
    age: u8,
    offset: u32,
    length: u32,
    checksum: u64,
}

fn take<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    *bytes[at..].first_chunk().expect("the field lies inside")
}

fn name_in(slot: &[u8; SLOT_SIZE]) -> Name {
    (u128::from_le_bytes(take(slot, 0)), slot[16])
}

impl Slot {
    fn decode(bytes: &[u8; SLOT_SIZE]) -> Slot {
        let [offset, length] = [18, 22].map(|at| u32::from_le_bytes(take(bytes, at)));
        Slot { age: bytes[17], offset, length, checksum: u64::from_le_bytes(take(bytes, 26)) }
    }

    fn encode(self, (key, kind): Name, to: &mut Vec<u8>) {
        to.extend(key.to_le_bytes());
        to.extend([kind, self.age]);
        to.extend(self.offset.to_le_bytes());
        to.extend(self.length.to_le_bytes());
        to.extend(self.checksum.to_le_bytes());
    }
}

/// What this run has made of a record that it found.
const UNUSED: u8 = 0;
const IN_USE: u8 = 1;
const DROPPED: u8 = 2;

/// The file that was there when the run began.
struct Found {
    file: File,
    size: u64,
    /// All from the slots on.
    index: Vec<u8>,
    fates: Box<[AtomicU8]>,
}

impl Found {
    fn read(file: File, key: Key) -> Option<Found> {
        let size = file.metadata().ok()?.len();
        let mut trailer = [0; TRAILER_SIZE];
        file.read_exact_at(&mut trailer, size.checked_sub(TRAILER_SIZE as u64)?).ok()?;
        let [count, label] = [0, 4].map(|at| u32::from_le_bytes(take(&trailer, at)) as usize);
        let length = Some(count * SLOT_SIZE + label + TRAILER_SIZE).filter(|&length| length as u64 <= LARGEST)?;
        let start = size.checked_sub(length as u64)?;
        let mut index = vec![0; length];
        file.read_exact_at(&mut index, start).ok()?;
        let is_whole = index_checksum(&index[..length - 8], key) == take(&trailer, 8);
        is_whole.then(|| Found { file, size, index, fates: (0..count).map(|_| UNUSED.into()).collect() })
    }

    fn slots(&self) -> &[[u8; SLOT_SIZE]] {
        &self.index.as_chunks().0[..self.fates.len()]
    }

    fn find(&self, name: Name) -> Option<(Slot, &AtomicU8)> {
        let position = self.slots().binary_search_by_key(&name, name_in).ok()?;
        Some((Slot::decode(&self.slots()[position]), &self.fates[position]))
            .filter(|(_, fate)| fate.load(Relaxed) != DROPPED)
    }

    fn record(&self, slot: Slot) -> Option<Vec<u8>> {
        let mut bytes = vec![0; slot.length as usize];
        self.file.read_exact_at(&mut bytes, slot.offset.into()).ok()?;
        (xxh3_64(&bytes) == slot.checksum).then_some(bytes)
    }
}

fn index_checksum(index: &[u8], key: Key) -> [u8; 8] {
    xxh3_64_with_seed(index, xxh3_64(key.as_bytes())).to_le_bytes()
}

/// The file that will replace it.
#[derive(Default)]
struct Draft {
    slots: BTreeMap<Name, Slot>,
    file: Option<NamedTempFile>,
    buffer: Vec<u8>,
    size: u64,
}

impl Draft {
    /// A record that would make the entry larger than half the folder's limit is left out.
    fn add(&mut self, folder: &Folder, name: Name, age: u8, bytes: &[u8]) -> io::Result<()> {
        if self.size + (bytes.len() + (self.slots.len() + 1) * SLOT_SIZE) as u64 > LARGEST.min(folder.limit / 2) {
            return Ok(());
        }
        let slot = Slot { age, offset: self.size as u32, length: bytes.len() as u32, checksum: xxh3_64(bytes) };
        self.slots.insert(name, slot);
        self.buffer.extend_from_slice(bytes);
        self.size += bytes.len() as u64;
        if self.buffer.len() < BUFFER_SIZE { Ok(()) } else { self.flush(folder) }
    }

    fn flush(&mut self, folder: &Folder) -> io::Result<()> {
        let file = self.file.take().map_or_else(|| folder.begin(), Ok)?;
        self.file.insert(file).write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}

pub struct Entry {
    folder: Folder,
    key: Key,
    label: String,
    found: Option<Found>,
    /// None once it has been written, or writing has failed.
    draft: Mutex<Option<Draft>>,
}

impl Entry {
    pub(super) fn open(folder: &Folder, key: Key, label: String) -> Entry {
        let found = folder.open(key).and_then(|file| Found::read(file, key).or_else(|| (folder.remove(key), None).1));
        found.as_ref().map(|found| found.file.set_modified(std::time::SystemTime::now()));
        Entry { folder: folder.clone(), key, label, found, draft: Mutex::new(Some(Draft::default())) }
    }

    /// An entry's label and its number of records of each of `kinds`, unless it is damaged or not private.
    pub fn describe<const N: usize>(folder: &Folder, key: Key, kinds: [Kind; N]) -> Option<(String, [usize; N])> {
        let found = Found::read(folder.open(key)?, key)?;
        let label = &found.index[found.fates.len() * SLOT_SIZE..found.index.len() - TRAILER_SIZE];
        let count = |kind: Kind| found.slots().iter().filter(|slot| name_in(slot).1 == kind as u8).count();
        Some((String::from_utf8_lossy(label).into_owned(), kinds.map(count)))
    }

    fn find(&self, kind: Kind, key: Key) -> Option<(Slot, &AtomicU8)> {
        self.found.as_ref()?.find(name(kind, key))
    }

    /// Whether an earlier run left this record.
    pub fn has(&self, kind: Kind, key: Key) -> bool {
        self.find(kind, key).is_some()
    }

    /// A record that an earlier run left.
    pub fn get(&self, kind: Kind, key: Key) -> Option<Vec<u8>> {
        let (slot, fate) = self.find(kind, key)?;
        self.found.as_ref()?.record(slot).or_else(|| (fate.store(DROPPED, Relaxed), None).1)
    }

    /// Notes that a record is still wanted.
    pub fn keep(&self, kind: Kind, key: Key) {
        if let Some((_, fate)) = self.find(kind, key) {
            fate.store(IN_USE, Relaxed);
            USED.store(true, Relaxed);
        }
    }

    /// How many runs that rewrote the entry have had no use for a record: 0 if this one has used or made it.
    pub fn age(&self, kind: Kind, key: Key) -> Option<u8> {
        let is_new = self.draft.lock().as_ref().is_some_and(|draft| draft.slots.contains_key(&name(kind, key)));
        is_new.then_some(0).or_else(|| self.find(kind, key).map(|(slot, fate)| age_now(slot, fate)))
    }

    pub fn drop_all(&self, kind: Kind) {
        let slots = self.found.iter().flat_map(|found| found.slots().iter().zip(&found.fates));
        slots.filter(|(slot, _)| name_in(slot).1 == kind as u8).for_each(|(_, fate)| fate.store(DROPPED, Relaxed));
    }

    /// Adds or replaces a record, for later runs.
    pub fn put(&self, kind: Kind, key: Key, record: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(record) {
            self.draft.lock().take_if(|draft| draft.add(&self.folder, name(kind, key), 0, &bytes).is_err());
        }
    }

    /// Whether this run has learnt enough to pay for rewriting the file.
    pub fn has_news(&self) -> bool {
        let size = self.found.as_ref().map(|found| found.size).filter(|&size| size > QUICKLY_WRITTEN);
        self.draft.lock().as_ref().is_some_and(|draft| draft.size > size.unwrap_or(0) / 100)
    }

    /// Replaces the file. Later records are ignored.
    pub fn write(&self) -> io::Result<()> {
        // The lock is kept, so that a second thread that ends the process waits for the first.
        let mut lock = self.draft.lock();
        let Some(mut draft) = lock.take().filter(|draft| draft.size > 0) else { return Ok(()) };
        if let Some(found) = &self.found {
            let slots = found.slots().iter().zip(&found.fates).filter(|(_, fate)| fate.load(Relaxed) != DROPPED);
            let slots =
                slots.map(|(slot, fate)| (age_now(Slot::decode(slot), fate), Slot::decode(slot), name_in(slot)));
            let mut kept: Vec<_> =
                slots.filter(|(age, _, name)| *age <= OLDEST && !draft.slots.contains_key(name)).collect();
            kept.sort_unstable_by_key(|(age, slot, _)| (*age, slot.offset));
            for (age, slot, name) in kept {
                found.record(slot).map_or(Ok(()), |bytes| draft.add(&self.folder, name, age, &bytes))?;
            }
        }
        let start = draft.buffer.len();
        draft.slots.iter().for_each(|(&name, slot)| slot.encode(name, &mut draft.buffer));
        draft.buffer.extend(self.label.as_bytes());
        draft
            .buffer
            .extend([draft.slots.len(), self.label.len()].map(|size| (size as u32).to_le_bytes()).as_flattened());
        draft.buffer.extend(index_checksum(&draft.buffer[start..], self.key));
        draft.flush(&self.folder)?;
        draft.file.map_or(Ok(()), |file| self.folder.finish(file, self.key))
    }

    /// Gives up what this run has learnt, and its unfinished file.
    pub fn abandon(&self) {
        self.draft.lock().take();
    }
}

fn age_now(slot: Slot, fate: &AtomicU8) -> u8 {
    if fate.load(Relaxed) == IN_USE { 0 } else { slot.age.saturating_add(1) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(number: u32) -> Key {
        Key::of(&[&number.to_le_bytes()])
    }

    fn folder(limit: u64) -> (tempfile::TempDir, Folder) {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("a/rjit");
        (scratch, Folder { path, limit })
    }

    fn run(folder: &Folder, entry: u32, action: impl FnOnce(&Entry)) {
        let entry = Entry::open(folder, key(entry), "label".into());
        action(&entry);
        entry.write().unwrap();
    }

    fn read(folder: &Folder, entry: u32, record: u32) -> Option<String> {
        let bytes = Entry::open(folder, key(entry), "label".into()).get(Kind::Code, key(record))?;
        Some(postcard::from_bytes(&bytes).unwrap())
    }

    #[test]
    fn a_record_lasts_while_it_is_used() {
        let (_scratch, folder) = folder(1 << 20);
        run(&folder, 0, |entry| (1..3).for_each(|record| entry.put(Kind::Code, key(record), &"first")));
        for round in 0..=OLDEST {
            assert_eq!(read(&folder, 0, 2).as_deref(), Some("first"));
            run(&folder, 0, |entry| {
                entry.keep(Kind::Code, key(1));
                entry.put(Kind::Code, key(3), &round.to_string());
            });
        }
        let expected = [Some("first".into()), None, Some(OLDEST.to_string())];
        assert_eq!([1, 2, 3].map(|record| read(&folder, 0, record)), expected);
    }

    #[test]
    fn no_damage_changes_a_record() {
        let (_scratch, folder) = folder(1 << 20);
        run(&folder, 0, |entry| (1..3).for_each(|record| entry.put(Kind::Code, key(record), &"record")));
        let path = std::fs::read_dir(&folder.path).unwrap().next().unwrap().unwrap().path();
        let whole = std::fs::read(&path).unwrap();
        let flipped = (0..whole.len() * 8).map(|bit| {
            let mut bytes = whole.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            bytes
        });
        for damaged in flipped.chain((0..whole.len()).map(|length| whole[..length].to_vec())) {
            let mut file = folder.begin().unwrap();
            file.write_all(&damaged).unwrap();
            file.persist(&path).unwrap();
            let records: Vec<_> = (1..3).filter_map(|record| read(&folder, 0, record)).collect();
            assert!(records.len() < 2 && records.iter().all(|text| text == "record"), "{records:?}");
        }
    }

    #[test]
    fn the_least_recently_used_entry_goes_first() {
        let (_scratch, folder) = folder(2500);
        let text = "x".repeat(1000);
        for entry in 0..2 {
            run(&folder, entry, |entry| entry.put(Kind::Code, key(0), &text));
            let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(entry.into());
            folder.open(key(entry)).unwrap().set_modified(long_ago).unwrap();
        }
        assert!(read(&folder, 0, 0).is_some());
        run(&folder, 2, |entry| entry.put(Kind::Code, key(0), &text));
        assert_eq!([0, 1, 2].map(|entry| read(&folder, entry, 0).is_some()), [true, false, true]);
    }
}
