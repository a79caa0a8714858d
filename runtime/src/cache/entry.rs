//! One file of the cache.
//!
//! A run that has learnt enough writes a new file, with its own records and those of the old one that are still in use.
//! A long run also does so before its end, from a copy.

use super::draft::Draft;
use super::folder::Folder;
use super::found::{Fate, Found, Record};
use super::key::Key;
use super::layout::{Kind, Name};
use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::SystemTime;

/// A record is dropped once this many rewrites in a row have found it unused.
const OLDEST: u8 = 12;
/// A file above this size is only rewritten for news of a hundredth of its size.
const QUICKLY_WRITTEN: u64 = 2 << 20;

static USED: AtomicBool = AtomicBool::new(false);

/// Whether this run has used anything that an earlier one left.
pub fn was_used() -> bool {
    USED.load(Relaxed)
}

pub struct Entry {
    folder: Folder,
    key: Key,
    label: String,
    found: Option<Arc<Found>>,
    /// None once it has been written, or writing has failed.
    draft: Mutex<Option<Draft>>,
    /// Locked before the draft.
    interim: Mutex<Interim>,
}

#[derive(Default)]
struct Interim {
    copy: Option<Arc<Entry>>,
    /// The draft's size when that was made.
    size: u64,
}

impl Entry {
    pub(super) fn open(folder: &Folder, key: Key, label: String) -> Entry {
        let mut found = None;
        if let Some(file) = folder.open(key) {
            found = Found::read(file, key).map(Arc::new);
            match &found {
                // The folder evicts by this time.
                Some(found) => _ = found.file.set_modified(SystemTime::now()),
                None => folder.remove(key),
            }
        }
        let draft = Mutex::new(Some(Draft::default()));
        Entry { folder: folder.clone(), key, label, found, draft, interim: Mutex::default() }
    }

    /// An entry's label and its number of records of each of `kinds`, unless it is damaged or not private.
    pub fn describe<const N: usize>(folder: &Folder, key: Key, kinds: [Kind; N]) -> Option<(String, [usize; N])> {
        let found = Found::read(folder.open(key)?, key)?;
        let count = |kind: Kind| found.records().filter(|record| record.name().is_of(kind)).count();
        Some((String::from_utf8_lossy(found.label()).into_owned(), kinds.map(count)))
    }

    fn find(&self, kind: Kind, key: Key) -> Option<Record<'_>> {
        self.found.as_ref()?.find(Name::new(kind, key))
    }

    fn found_records(&self) -> impl Iterator<Item = Record<'_>> {
        self.found.iter().flat_map(|found| found.records())
    }

    /// Whether an earlier run left anything.
    pub fn was_found(&self) -> bool {
        self.found.is_some()
    }

    /// Whether an earlier run left this record.
    pub fn has(&self, kind: Kind, key: Key) -> bool {
        self.find(kind, key).is_some()
    }

    /// A record that an earlier run left.
    pub fn get(&self, kind: Kind, key: Key) -> Option<Vec<u8>> {
        let record = self.find(kind, key)?;
        let bytes = record.read();
        if bytes.is_none() {
            record.set_fate(Fate::Dropped);
        }
        bytes
    }

    /// Notes that a record is still wanted.
    pub fn keep(&self, kind: Kind, key: Key) {
        if let Some(record) = self.find(kind, key) {
            record.set_fate(Fate::InUse);
            USED.store(true, Relaxed);
        }
    }

    /// How many runs that rewrote the entry have had no use for a record: 0 if this one has used or made it.
    pub fn age(&self, kind: Kind, key: Key) -> Option<u8> {
        let is_new = self.draft.lock().as_ref().is_some_and(|draft| draft.has(Name::new(kind, key)));
        if is_new { Some(0) } else { Some(self.find(kind, key)?.age()) }
    }

    pub fn drop_all(&self, kind: Kind) {
        for record in self.found_records().filter(|record| record.name().is_of(kind)) {
            record.set_fate(Fate::Dropped);
        }
    }

    /// Adds or replaces a record, for later runs.
    pub fn put(&self, kind: Kind, key: Key, record: &impl Serialize) {
        let Ok(bytes) = postcard::to_stdvec(record) else { return };
        let mut lock = self.draft.lock();
        let Some(draft) = lock.as_mut() else { return };
        let added = draft.add(&self.folder, Name::new(kind, key), 0, &bytes);
        if added.is_err() {
            *lock = None;
        }
    }

    /// Whether this run has learnt enough to pay for rewriting the file.
    pub fn has_news(&self) -> bool {
        let size = self.found.as_ref().map(|found| found.size).filter(|&size| size > QUICKLY_WRITTEN);
        self.draft.lock().as_ref().is_some_and(|draft| draft.size() > size.unwrap_or(0) / 100)
    }

    /// Whether the news since the last interim copy exceed this share, as a divisor, of what there was before.
    pub fn has_grown_by(&self, share: u64) -> bool {
        let copied = self.interim.lock().size;
        let before = copied + self.found.as_ref().map_or(0, |found| found.size);
        self.draft.lock().as_ref().is_some_and(|draft| draft.size() - copied > before / share)
    }

    /// An entry with the records so far, to be written while this one gathers more. It is abandoned when this one ends.
    pub fn interim_copy(&self) -> Option<Arc<Entry>> {
        let mut interim = self.interim.lock();
        let (size, records) = self.draft.lock().as_mut().map(|draft| (draft.size(), draft.records(&self.folder)))?;
        let draft = Mutex::new(Some(records.and_then(|records| records.into_draft(&self.folder)).ok()?));
        interim.size = size;
        let (folder, label, found) = (self.folder.clone(), self.label.clone(), self.found.clone());
        let copy = Entry { folder, key: self.key, label, found, draft, interim: Mutex::default() };
        Some(interim.copy.insert(Arc::new(copy)).clone())
    }

    /// Keeps the interim copy from being written any later, and locks the draft.
    fn close(&self) -> MutexGuard<'_, Option<Draft>> {
        let mut interim = self.interim.lock();
        if let Some(copy) = interim.copy.take() {
            copy.abandon();
        }
        self.draft.lock()
    }

    /// Replaces the file. Later records are ignored.
    pub fn write(&self) -> io::Result<()> {
        // The lock is kept, so that a second thread that ends the process waits for the first.
        let mut lock = self.close();
        let Some(mut draft) = lock.take().filter(|draft| draft.size() > 0) else { return Ok(()) };
        // Each age is read once, since other threads may still be using records.
        let aged = self.found_records().map(|record| (record.age(), record));
        let mut kept: Vec<_> = aged.filter(|(age, record)| *age <= OLDEST && !draft.has(record.name())).collect();
        kept.sort_unstable_by_key(|(age, record)| (*age, record.offset()));
        for (age, record) in kept {
            if let Some(bytes) = record.read() {
                draft.add(&self.folder, record.name(), age, &bytes)?;
            }
        }
        draft.finish(&self.folder, self.key, &self.label)
    }

    /// Gives up what this run has learnt, and its unfinished file.
    pub fn abandon(&self) {
        *self.close() = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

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
    fn an_interim_copy_serves_other_runs_and_never_replaces_the_last_file() {
        let (_scratch, folder) = folder(1 << 20);
        let records = || [1, 2, 3].map(|record| read(&folder, 0, record).is_some());
        run(&folder, 0, |entry| entry.put(Kind::Code, key(1), &"found"));
        let mut late = None;
        run(&folder, 0, |entry| {
            entry.put(Kind::Code, key(2), &"early".repeat(10));
            assert!(entry.has_grown_by(4));
            entry.interim_copy().unwrap().write().unwrap();
            assert!(!entry.has_grown_by(100));
            assert_eq!(records(), [true, true, false]);
            assert_eq!(folder.list().unwrap().len(), 1, "a kill would leave a file");
            late = entry.interim_copy();
            entry.put(Kind::Code, key(3), &"last");
        });
        late.unwrap().write().unwrap();
        assert_eq!(records(), [true; 3]);
        assert_eq!(folder.list().unwrap().len(), 1);
    }

    #[test]
    fn a_copy_that_fails_loses_no_record() {
        let (scratch, folder) = folder(1 << 20);
        let obstacle = scratch.path().join("a");
        run(&folder, 0, |entry| {
            entry.put(Kind::Code, key(1), &"before");
            std::fs::write(&obstacle, "").unwrap();
            assert!(entry.interim_copy().is_none());
            std::fs::remove_file(&obstacle).unwrap();
            entry.put(Kind::Code, key(2), &"after");
        });
        assert_eq!([1, 2].map(|record| read(&folder, 0, record).unwrap()), ["before", "after"]);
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
