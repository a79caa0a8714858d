//! The layout that the JDK's `jvmstat` reads, in its version 2.0. Numbers have the machine's byte order.
//!
//! ```text
//! prologue  magic:4 order:1 major:1 minor:1 ready:1 used:4 lost:4 changed:8 first_entry:4 entries:4
//! entry     length:4 name_offset:4 elements:4 type:1 flags:1 units:1 variability:1 value_offset:4 name 0 ... value
//! ```

const SIZE: usize = 32 << 10;
const MAGIC: [u8; 4] = [0xca, 0xfe, 0xc0, 0xc0];
const PROLOGUE_SIZE: usize = 32;
const ENTRY_HEADER_SIZE: usize = 20;
pub(super) const LENGTH_SIZE: usize = 4;
const LONGEST_TEXT: usize = 1024;

#[derive(Clone, Copy)]
pub enum Units {
    None = 1,
    Bytes,
    Ticks,
    Events,
    Text,
    Hertz,
}

#[derive(Clone, Copy)]
pub enum Variability {
    Constant = 1,
    Rising,
    Variable,
}

pub struct Counter {
    name: String,
    units: Units,
    variability: Variability,
    value: Value,
}

enum Value {
    Number(i64),
    Bytes(Vec<u8>),
}

impl Counter {
    pub fn number(name: &str, units: Units, variability: Variability, value: i64) -> Counter {
        Counter { name: name.into(), units, variability, value: Value::Number(value) }
    }

    /// A constant, which is cut short if it is long.
    pub fn text(name: &str, text: &str) -> Counter {
        let kept = &text[..text.floor_char_boundary(LONGEST_TEXT)];
        Counter::buffer(name, Variability::Constant, [kept.as_bytes(), &[0]].concat())
    }

    /// Room for a text that ends at a zero.
    pub fn buffer(name: &str, variability: Variability, bytes: Vec<u8>) -> Counter {
        Counter { name: name.into(), units: Units::Text, variability, value: Value::Bytes(bytes) }
    }

    /// With the offset of the value.
    pub(super) fn entry(&self) -> (Vec<u8>, usize) {
        let (type_code, elements, value) = match &self.value {
            Value::Number(number) => (b'J', 0, &number.to_ne_bytes()[..]),
            Value::Bytes(bytes) => (b'B', bytes.len(), &bytes[..]),
        };
        let value_offset = (ENTRY_HEADER_SIZE + self.name.len() + 1).next_multiple_of(size_of::<i64>());
        let length = (value_offset + value.len()).next_multiple_of(size_of::<i64>());
        let is_supported = !self.name.starts_with("sun.");
        let attributes = [type_code, is_supported.into(), self.units as u8, self.variability as u8];
        let mut entry =
            [word(length), word(ENTRY_HEADER_SIZE), word(elements), attributes, word(value_offset)].concat();
        entry.extend(self.name.as_bytes());
        entry.resize(value_offset, 0);
        entry.extend(value);
        entry.resize(length, 0);
        (entry, value_offset)
    }
}

fn word(number: usize) -> [u8; 4] {
    (number as u32).to_ne_bytes()
}

/// How much of the file is taken.
pub(super) struct Extent {
    used: usize,
    entries: usize,
}

impl Extent {
    /// The offset of a new entry, if it fits.
    pub fn take(&mut self, length: usize) -> Option<usize> {
        let start = Some(self.used).filter(|start| start + length <= SIZE)?;
        self.used += length;
        self.entries += 1;
        Some(start)
    }

    pub fn prologue(&self) -> Vec<u8> {
        let [major, minor, is_ready] = [2, 0, 1];
        let version = [cfg!(target_endian = "little").into(), major, minor, is_ready];
        // Readers only compare the time of the last change with an earlier one, so the count serves.
        let changed = (self.entries as u64).to_ne_bytes();
        let head = [MAGIC, version, word(self.used), word(0)].concat();
        [&head[..], &changed, &word(PROLOGUE_SIZE), &word(self.entries)].concat()
    }
}

/// A whole file with these counters.
pub(super) fn image(counters: &[Counter]) -> (Vec<u8>, Extent) {
    let mut image = vec![0; SIZE];
    let mut extent = Extent { used: PROLOGUE_SIZE, entries: 0 };
    for (entry, _) in counters.iter().map(Counter::entry) {
        if let Some(start) = extent.take(entry.len()) {
            image[start..][..entry.len()].copy_from_slice(&entry);
        }
    }
    image[..PROLOGUE_SIZE].copy_from_slice(&extent.prologue());
    (image, extent)
}
