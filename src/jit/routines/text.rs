//! Comparing, searching and converting the bytes of strings.

use super::arrays::{self, first_difference};
use super::operands::*;
use memchr::memmem;
use rjit_runtime::arch::with_wide_vectors;
use rjit_runtime::classfile::BasicType;
use rjit_runtime::heap;
use rjit_runtime::model::{Obj, known};
use rjit_runtime::thread::Thread;
use smallvec::SmallVec;

/// How many items are tested at once.
const RUN: usize = 32;

/// A character as Latin-1 or UTF-16 has it.
pub trait Character: Copy + Into<i32> {
    fn all(bytes: Obj<'_>) -> &[Self];
}

impl Character for u8 {
    #[inline(always)]
    fn all(bytes: Obj<'_>) -> &[u8] {
        bytes.as_slice()
    }
}

impl Character for u16 {
    #[inline(always)]
    fn all(bytes: Obj<'_>) -> &[u16] {
        // SAFETY: as in `part`.
        unsafe { &*all_characters(bytes) }
    }
}

fn bytes_of<T: Character>(characters: &[T]) -> &[u8] {
    // SAFETY: both kinds of character are plain numbers.
    unsafe { std::slice::from_raw_parts(characters.as_ptr().cast(), size_of_val(characters)) }
}

/// The arrays are not null, and are as long as each other.
pub extern "C" fn bytes_equal(left: Obj, right: Obj) -> Reply {
    let [left, right] = [left, right].map(Obj::as_slice::<u8>);
    reply(|| (left.len() <= LONGEST_SCAN).then(|| first_difference(left, right).is_none().into()))
}

pub extern "C" fn compare<T: Character>(left: Nullable, right: Nullable) -> Reply {
    reply(|| {
        let (left, right) = (T::all(left?), T::all(right?));
        let shared = Some(left.len().min(right.len())).filter(|&shared| shared * size_of::<T>() <= LONGEST_SCAN)?;
        Some(match first_difference(bytes_of(&left[..shared]), bytes_of(&right[..shared])) {
            Some(at) => left[at / size_of::<T>()].into() - right[at / size_of::<T>()].into(),
            None => left.len() as i32 - right.len() as i32,
        })
    })
}

pub extern "C" fn hash<T: Character>(bytes: Nullable) -> Reply {
    reply(|| arrays::hash(0, T::all(bytes?)))
}

/// As `Iterator::position`, in runs that the CPU can test at once.
#[inline(always)]
fn position<T: Copy>(items: &[T], is_wanted: impl Fn(T) -> bool + Copy) -> Option<usize> {
    let has_none = |run: &[T]| !run.iter().fold(false, |any, &item| any | is_wanted(item));
    let mut from = 0;
    if items.len() >= 2 * RUN {
        from = RUN * with_wide_vectors(|| items.as_chunks::<RUN>().0.iter().take_while(|run| has_none(*run)).count());
    }
    from += 8 * items[from..].as_chunks::<8>().0.iter().take_while(|run| has_none(*run)).count();
    Some(from + items[from..].iter().position(|&item| is_wanted(item))?)
}

/// Searches the start of the items. Finding nothing there only settles it if that is all of them, and gives `absent`.
#[inline(always)]
fn search<T>(items: &[T], start: i32, absent: i32, find: impl FnOnce(&[T]) -> Option<usize>) -> Option<i32> {
    let scanned = items.len().min(LONGEST_SCAN / size_of::<T>());
    find(&items[..scanned]).map(|at| start + at as i32).or((scanned == items.len()).then_some(absent))
}

pub extern "C" fn has_negatives(array: Nullable, start: i32, length: i32) -> Reply {
    reply(|| part::<u8>(array, start, length).filter(|it| it.len() <= LONGEST_SCAN).map(|it| (!it.is_ascii()).into()))
}

pub extern "C" fn count_positives(array: Nullable, start: i32, length: i32) -> Reply {
    reply(|| search(part::<i8>(array, start, length)?, 0, length, |bytes| position(bytes, i8::is_negative)))
}

pub extern "C" fn index_of_char(array: Nullable, wanted: i32, start: i32, end: i32) -> Reply {
    reply(|| {
        let wanted = u8::try_from(wanted).ok()?;
        search(part(array, start, end.checked_sub(start)?)?, start, -1, |bytes| memchr::memchr(wanted, bytes))
    })
}

pub extern "C" fn index_of_utf16_char(array: Nullable, wanted: i32, start: i32, end: i32) -> Reply {
    reply(|| {
        let wanted = u16::try_from(wanted).ok()?;
        search(characters(array, start, end.checked_sub(start)?)?, start, -1, |text| position(text, |it| it == wanted))
    })
}

/// None if that would take long.
#[inline(always)]
fn find<T: Character + PartialEq>(text: &[T], start: i32, wanted: &[T]) -> Option<i32> {
    /// Preparing a search costs more than trying each place of a shorter text.
    const SHORT: usize = 96;
    /// Matches that lie across characters.
    const MOST_FALSE_MATCHES: usize = 16;
    let &first = wanted.first().filter(|_| size_of_val(wanted) <= LONGEST_WRITE)?;
    if text.len() <= SHORT {
        let found = text.windows(wanted.len()).position(|place| place[0] == first && place.iter().eq(wanted));
        return Some(found.map_or(-1, |at| start + at as i32));
    }
    let finder = memmem::Finder::new(bytes_of(wanted));
    let bytes = bytes_of(text);
    let scanned = bytes.len().min(LONGEST_WRITE);
    let mut from = 0;
    for _ in 0..MOST_FALSE_MATCHES {
        let Some(at) = finder.find(&bytes[from..scanned]) else { return (scanned == bytes.len()).then_some(-1) };
        if (from + at) % size_of::<T>() == 0 {
            return Some(start + ((from + at) / size_of::<T>()) as i32);
        }
        from += at + 1;
    }
    None
}

pub extern "C" fn index_of(text: Nullable, end: i32, wanted: Nullable, length: i32, start: i32) -> Reply {
    reply(|| find::<u8>(part(text, start, end.checked_sub(start)?)?, start, part(wanted, 0, length)?))
}

pub extern "C" fn index_of_utf16(text: Nullable, end: i32, wanted: Nullable, length: i32, start: i32) -> Reply {
    reply(|| find(characters(text, start, end.checked_sub(start)?)?, start, characters(wanted, 0, length)?))
}

pub extern "C" fn index_of_latin1_in_utf16(
    text: Nullable,
    end: i32,
    wanted: Nullable,
    length: i32,
    start: i32,
) -> Reply {
    reply(|| {
        let wanted = part::<u8>(wanted, 0, length).filter(|wanted| wanted.len() <= LONGEST_WRITE)?;
        let wanted: SmallVec<[u16; 32]> = wanted.iter().map(|&byte| byte.into()).collect();
        find(characters(text, start, end.checked_sub(start)?)?, start, &wanted)
    })
}

/// Converts each item.
#[inline(always)]
fn convert<From: Copy, To>(from: &[From], to: &mut [To], convert: impl Fn(From) -> To) {
    let is_long = from.len() >= 2 * RUN;
    let mut work = || to.iter_mut().zip(from).for_each(|(to, &from)| *to = convert(from));
    if is_long { with_wide_vectors(work) } else { work() }
}

/// Whether a routine may convert so many characters from one array to the other.
#[inline(always)]
fn may_convert(from: Nullable, to: Nullable, length: i32) -> Option<()> {
    (from != to && length as usize <= LONGEST_WRITE / 2).then_some(())
}

pub extern "C" fn inflate(from: Nullable, start: i32, to: Nullable, at: i32, length: i32) -> Reply {
    reply(|| {
        may_convert(from, to, length)?;
        // SAFETY: the arrays differ.
        convert(part::<u8>(from, start, length)?, unsafe { characters_mut(to, at, length) }?, u16::from);
        Some(0)
    })
}

/// Copies the characters before the first that is above `HIGHEST`, and gives their number.
#[inline(always)]
pub extern "C" fn encode<const HIGHEST: u16>(from: Nullable, start: i32, to: Nullable, at: i32, length: i32) -> Reply {
    reply(|| {
        may_convert(from, to, length)?;
        // SAFETY: the arrays differ.
        let (characters, bytes) = (characters(from, start, length)?, unsafe { part_mut::<u8>(to, at, length) }?);
        let count = position(characters, |character| character > HIGHEST).unwrap_or(characters.len());
        convert(&characters[..count], bytes, |character| character as u8);
        Some(count as i32)
    })
}

/// The JDKs differ in what they give for a character that does not fit, so that is left to their code.
pub extern "C" fn compress(from: Nullable, start: i32, to: Nullable, at: i32, length: i32) -> Reply {
    let encoded = encode::<0xff>(from, start, to, at, length);
    if encoded == Reply::of(length) { encoded } else { Reply::DECLINED }
}

pub extern "C" fn get_chars(from: Nullable, start: i32, end: i32, to: Nullable, at: i32) -> Reply {
    reply(|| {
        let length = end.checked_sub(start)?;
        may_convert(from, to, length)?;
        part::<u16>(to, at, length)?;
        to?.write_elements(at as usize, characters(from, start, length)?);
        Some(0)
    })
}

pub extern "C" fn to_bytes(t: Thread, from: Nullable, start: i32, length: i32) -> u64 {
    let make = || {
        let bytes = bytes_of(part::<u16>(from, start, length)?);
        let length = length.checked_mul(2)? as u32;
        // SAFETY: the bytes are readable, and as many as the array has.
        unsafe { heap::try_array_of(&t, known::array_class(BasicType::Byte), length, bytes.as_ptr(), bytes.len()) }
    };
    Obj::bits(make())
}
