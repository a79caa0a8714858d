//! `java.lang.String`: making, reading and interning.

use super::{array_from, new_object};
use crate::classfile::mutf8;
use crate::field;
use crate::model::{Global, Obj, Strength, known};
use crate::thread::{Handle, Result, Thread};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use std::hash::Hasher;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const STRING: &str = "java/lang/String";

/// The characters of a string, in the form that it stores them.
#[derive(Clone, Copy, PartialEq)]
pub enum Characters<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> Characters<'a> {
    pub fn of(string: Obj<'a>) -> Characters<'a> {
        let Some(value) = string.get_ref(field!(STRING, "value")) else { return Characters::Latin1(&[]) };
        if known::jdk() == 8 {
            Characters::Utf16(value.as_slice())
        } else if string.get::<u8>(field!(STRING, "coder")) == 0 {
            Characters::Latin1(value.as_slice())
        } else {
            // SAFETY: the elements of a byte array are aligned to 8.
            Characters::Utf16(unsafe { value.as_slice::<u8>().align_to().1 })
        }
    }

    pub fn length(self) -> usize {
        match self {
            Self::Latin1(bytes) => bytes.len(),
            Self::Utf16(units) => units.len(),
        }
    }

    pub fn to_utf16(self) -> Vec<u16> {
        match self {
            Self::Latin1(bytes) => bytes.iter().map(|&byte| byte.into()).collect(),
            Self::Utf16(units) => units.to_vec(),
        }
    }

    fn bytes(self) -> &'a [u8] {
        match self {
            Self::Latin1(bytes) => bytes,
            // SAFETY: any memory can be read as bytes.
            Self::Utf16(units) => unsafe { units.align_to().1 },
        }
    }
}

pub fn to_mutf8(string: Obj) -> Vec<u8> {
    match Characters::of(string) {
        Characters::Latin1(bytes) if bytes.iter().all(|byte| matches!(byte, 1..=0x7f)) => bytes.to_vec(),
        characters => mutf8::encode(&characters.to_utf16()),
    }
}

pub fn to_rust(string: Obj) -> String {
    String::from_utf16_lossy(&Characters::of(string).to_utf16())
}

/// `characters` must be in the form that the library would choose.
fn make(t: &mut Thread, characters: Characters) -> Result<Handle> {
    let value = match characters {
        Characters::Utf16(units) if known::jdk() == 8 => array_from(t, units)?,
        _ => array_from(t, characters.bytes())?,
    };
    let string = new_object(t, known::classes().string)?;
    t.set_field(string, field!(STRING, "value"), value);
    if known::jdk() > 8 && matches!(characters, Characters::Utf16(_)) {
        t.obj(string).set(field!(STRING, "coder"), 1u8);
    }
    // Its fields are final, and must be seen by a thread that gets it through a race.
    crate::arch::store_fence();
    Ok(string)
}

fn with_units<T>(units: &[u16], action: impl FnOnce(Characters) -> T) -> T {
    if known::jdk() > 8 && units.iter().all(|&unit| unit < 0x100) {
        action(Characters::Latin1(&units.iter().map(|&unit| unit as u8).collect::<Vec<_>>()))
    } else {
        action(Characters::Utf16(units))
    }
}

fn with_mutf8<T>(bytes: &[u8], action: impl FnOnce(Characters) -> T) -> T {
    if known::jdk() > 8 && bytes.is_ascii() {
        action(Characters::Latin1(bytes))
    } else {
        with_units(&mutf8::decode(bytes), action)
    }
}

pub fn from_utf16(t: &mut Thread, units: &[u16]) -> Result<Handle> {
    with_units(units, |characters| make(t, characters))
}

pub fn from_mutf8(t: &mut Thread, bytes: &[u8]) -> Result<Handle> {
    with_mutf8(bytes, |characters| make(t, characters))
}

pub fn from_rust(t: &mut Thread, text: &str) -> Result<Handle> {
    from_utf16(t, &text.encode_utf16().collect::<Vec<_>>())
}

/// Weak references by a hash of the characters.
type Table = FxHashMap<u32, SmallVec<[Global; 2]>>;

static INTERNED: LazyLock<Mutex<Table>> = LazyLock::new(Mutex::default);
/// No more of its entries than this have been cleared.
static CLEARED: AtomicUsize = AtomicUsize::new(0);

fn hash(characters: Characters) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(characters.bytes());
    hasher.finish() as u32
}

fn find<'t>(t: &'t Thread, table: &Table, hash: u32, characters: Characters) -> Option<Obj<'t>> {
    table.get(&hash)?.iter().filter_map(|&global| t.global(global)).find(|&string| Characters::of(string) == characters)
}

/// `String.intern`.
pub fn intern(t: &Thread, string: Handle) -> Handle {
    let characters = Characters::of(t.obj(string));
    let (hash, mut table) = (hash(characters), INTERNED.lock());
    if let Some(known) = find(t, &table, hash, characters) {
        return t.local(known);
    }
    table.entry(hash).or_default().push(Global::new(Strength::Weak, t.obj(string)));
    string
}

pub fn intern_mutf8(t: &mut Thread, bytes: &[u8]) -> Result<Handle> {
    with_mutf8(bytes, |characters| {
        if let Some(known) = find(t, &INTERNED.lock(), hash(characters), characters) {
            return Ok(t.local(known));
        }
        let string = make(t, characters)?;
        Ok(intern(t, string))
    })
}

/// Whether this very object is the interned one.
pub fn is_interned(t: &Thread, string: Obj) -> bool {
    find(t, &INTERNED.lock(), hash(Characters::of(string)), Characters::of(string)) == Some(string)
}

pub fn is_interned_mutf8(t: &Thread, bytes: &[u8]) -> bool {
    with_mutf8(bytes, |characters| find(t, &INTERNED.lock(), hash(characters), characters).is_some())
}

/// A nursery collection has cleared this many weak references. Sweeping waits until it may halve the table.
pub(super) fn note_cleared(count: usize) {
    let cleared = CLEARED.fetch_add(count, Relaxed) + count;
    if cleared > INTERNED.lock().capacity() / 2 {
        sweep();
    }
}

/// Drops the entries that collections have cleared.
pub(super) fn sweep() {
    CLEARED.store(0, Relaxed);
    INTERNED.lock().retain(|_, globals| {
        globals.retain(|global| {
            let is_cleared = global.is_cleared();
            if is_cleared {
                global.free();
            }
            !is_cleared
        });
        !globals.is_empty()
    });
}
