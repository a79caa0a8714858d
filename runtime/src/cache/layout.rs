//! The layout of an entry's file.
//!
//! ```text
//! records ... | slots, sorted | label | count of slots: u32 | length of label: u32 | checksum: u64
//! ```
//!
//! The last checksum covers all from the slots on, and the file's name. Each slot has its record's checksum, so a run
//! reads only what it needs. Records are copied and then checked, never mapped: the file may change under a reader.

use super::key::Key;
use std::fs::File;
use std::os::unix::fs::FileExt;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub const SLOT_SIZE: usize = 34;
pub const TRAILER_SIZE: usize = 16;
pub const CHECKSUM_SIZE: usize = 8;
/// In bytes.
pub const LARGEST_FILE: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    BootedState,
    Verification,
    Spun,
    Places,
    Profile,
    Code,
}

/// What a record is found by. The slots are sorted by it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed)]
pub struct Name {
    key: u128,
    kind: u8,
}

impl Name {
    pub fn new(kind: Kind, key: Key) -> Name {
        Name { key: u128::from_be_bytes(key.0), kind: kind as u8 }
    }

    pub fn decode(slot: &[u8; SLOT_SIZE]) -> Name {
        Name { key: u128::from_le_bytes(field(slot, 0)), kind: slot[16] }
    }

    pub fn is_of(self, kind: Kind) -> bool {
        self.kind == kind as u8
    }
}

/// Where a record is. In the file it follows the record's name.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Slot {
    /// How many rewrites in a row have found the record unused.
    pub age: u8,
    pub offset: u32,
    pub length: u32,
    pub checksum: u64,
}

impl Slot {
    pub fn decode(slot: &[u8; SLOT_SIZE]) -> Slot {
        Slot {
            age: slot[17],
            offset: u32::from_le_bytes(field(slot, 18)),
            length: u32::from_le_bytes(field(slot, 22)),
            checksum: u64::from_le_bytes(field(slot, 26)),
        }
    }

    /// Gives `None` if the record is damaged.
    pub fn read_from(self, file: &File) -> Option<Vec<u8>> {
        let mut bytes = vec![0; self.length as usize];
        file.read_exact_at(&mut bytes, self.offset.into()).ok()?;
        (xxh3_64(&bytes) == self.checksum).then_some(bytes)
    }

    pub fn encode(self, name: Name, to: &mut Vec<u8>) {
        to.extend(name.key.to_le_bytes());
        to.extend([name.kind, self.age]);
        to.extend(self.offset.to_le_bytes());
        to.extend(self.length.to_le_bytes());
        to.extend(self.checksum.to_le_bytes());
    }
}

// A run keeps both for each record that it has made.
const _: () = assert!(size_of::<(Name, Slot)>() == SLOT_SIZE);

pub fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    *bytes[at..].first_chunk().expect("the field lies inside")
}

pub fn index_checksum(index: &[u8], entry: Key) -> [u8; CHECKSUM_SIZE] {
    xxh3_64_with_seed(index, xxh3_64(entry.as_bytes())).to_le_bytes()
}
