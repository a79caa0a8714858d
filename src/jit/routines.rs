//! Library methods over arrays that native code does faster, with the widest instructions that the CPU has.
//!
//! None reaches a safepoint, so each declines work that would take longer than a thread may go without one.

use super::helpers;
use super::ir::Routine;
use super::montgomery::{Limbs, montgomery};
use rjit_runtime::jdk::natives;
use rjit_runtime::library;
use rjit_runtime::model::{Obj, Primitive};

const DECLINED: i32 = Routine::DECLINED;
/// The bytes that a routine may scan.
const LONGEST_SCAN: usize = 4 << 20;
/// The places at which a search may compare more than one byte.
const MOST_CANDIDATES: usize = 1 << 15;
/// Of a modulus. The library asks for no more.
const MOST_WORDS: i32 = 512;

pub fn address(routine: Routine) -> usize {
    let function = match routine {
        Routine::FloatRemainder => helpers::float_remainder as *const (),
        Routine::DoubleRemainder => helpers::double_remainder as *const (),
        Routine::Math(function) => function.routine() as *const (),
        Routine::Select => helpers::selected as *const (),
        Routine::InitialisationState => helpers::initialisation_state as *const (),
        Routine::NanoTime => helpers::nano_time as *const (),
        Routine::SpinWait => helpers::spin_wait as *const (),
        Routine::ArrayCopy => array_copy as *const (),
        Routine::BytesEqual => bytes_equal as *const (),
        Routine::HasNegatives => has_negatives as *const (),
        Routine::CountPositives => count_positives as *const (),
        Routine::IndexOfChar => index_of_char as *const (),
        Routine::IndexOf => index_of as *const (),
        Routine::Inflate => inflate as *const (),
        Routine::Sha256 => sha256 as *const (),
        Routine::Encrypt => encrypt as *const (),
        Routine::Decrypt => decrypt as *const (),
        Routine::MontgomeryMultiply => montgomery_multiply as *const (),
        Routine::MontgomerySquare => montgomery_square as *const (),
    };
    function as usize
}

fn part<T: Primitive>(array: Option<Obj<'_>>, start: i32, length: i32) -> Option<&[T]> {
    array?.as_slice().get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?)
}

enum Search {
    Found(usize),
    Absent,
    TooLong,
}

/// Searches the start of the bytes. Finding nothing there only settles it if that is all of them.
fn search(bytes: &[u8], find: impl FnOnce(&[u8]) -> Option<usize>) -> Search {
    match find(&bytes[..bytes.len().min(LONGEST_SCAN)]) {
        Some(at) => Search::Found(at),
        None if bytes.len() <= LONGEST_SCAN => Search::Absent,
        None => Search::TooLong,
    }
}

extern "C" fn array_copy(from: Option<Obj>, start: i32, to: Option<Obj>, at: i32, count: i32) -> i32 {
    let (Some(from), Some(to)) = (from, to) else { return DECLINED };
    let has_copied = natives::try_array_copy(from, start, to, at, count);
    if has_copied { 0 } else { DECLINED }
}

extern "C" fn bytes_equal(first: Option<Obj>, second: Option<Obj>) -> i32 {
    match first.zip(second).map(|(first, second)| (first.as_slice::<u8>(), second.as_slice::<u8>())) {
        Some((first, second)) if first.len() != second.len() => 0,
        Some((first, second)) if first.len() <= LONGEST_SCAN => (first == second).into(),
        _ => DECLINED,
    }
}

extern "C" fn has_negatives(array: Option<Obj>, start: i32, length: i32) -> i32 {
    let bytes = part::<u8>(array, start, length).filter(|bytes| bytes.len() <= LONGEST_SCAN);
    bytes.map_or(DECLINED, |bytes| i32::from(!bytes.is_ascii()))
}

extern "C" fn count_positives(array: Option<Obj>, start: i32, length: i32) -> i32 {
    const CHUNK: usize = 256;
    let first_negative = |bytes: &[u8]| {
        let from = CHUNK * bytes.chunks(CHUNK).position(|chunk| !chunk.is_ascii())?;
        Some(from + bytes[from..].iter().position(|byte| !byte.is_ascii())?)
    };
    let Some(bytes) = part(array, start, length) else { return DECLINED };
    match search(bytes, first_negative) {
        Search::Found(at) => at as i32,
        Search::Absent => length,
        Search::TooLong => DECLINED,
    }
}

extern "C" fn index_of_char(array: Option<Obj>, wanted: i32, start: i32, end: i32) -> i32 {
    let (Some(bytes), Ok(wanted)) = (part(array, start, end.wrapping_sub(start)), u8::try_from(wanted)) else {
        return DECLINED;
    };
    match search(bytes, |bytes| memchr::memchr(wanted, bytes)) {
        Search::Found(at) => start + at as i32,
        Search::Absent => -1,
        Search::TooLong => DECLINED,
    }
}

extern "C" fn index_of(text: Option<Obj>, end: i32, wanted: Option<Obj>, length: i32, start: i32) -> i32 {
    let (Some(text), Some(wanted @ &[first, ..])) =
        (part(text, start, end.wrapping_sub(start)), part(wanted, 0, length))
    else {
        return DECLINED;
    };
    let patience = MOST_CANDIDATES.min(LONGEST_SCAN / wanted.len());
    for (tried, at) in memchr::memchr_iter(first, &text[..text.len().min(LONGEST_SCAN)]).enumerate() {
        if tried == patience {
            return DECLINED;
        }
        if text[at..].starts_with(wanted) {
            return start + at as i32;
        }
    }
    if text.len() <= LONGEST_SCAN { -1 } else { DECLINED }
}

extern "C" fn inflate(from: Option<Obj>, start: i32, to: Option<Obj>, at: i32, length: i32) -> i32 {
    let (Some(bytes), Some(_), Some(to)) = (part::<u8>(from, start, length), part::<u16>(to, at, length), to) else {
        return DECLINED;
    };
    // Writing is slower than scanning.
    if bytes.len() > LONGEST_SCAN / 8 {
        return DECLINED;
    }
    // SAFETY: the range was checked, and the arrays differ in type.
    let characters =
        unsafe { std::slice::from_raw_parts_mut(to.elements::<u16>().cast::<u16>().add(at as usize), bytes.len()) };
    for (character, &byte) in characters.iter_mut().zip(bytes) {
        *character = byte.into();
    }
    0
}

extern "C" fn sha256(digest: Obj, bytes: Option<Obj>, start: i32) -> i32 {
    let compress = || {
        let array = digest.get_ref(&library::sha2::STATE)?;
        let block = part::<u8>(bytes, start, 64)?;
        let mut state = *array.as_slice::<u32>().first_chunk()?;
        sha2::block_api::compress256(&mut state, &[*block.first_chunk()?]);
        array.write_elements(0, &state);
        Some(0)
    };
    compress().unwrap_or(DECLINED)
}

extern "C" fn encrypt(cipher: Obj, from: Option<Obj>, start: i32, to: Option<Obj>, at: i32) -> i32 {
    aes(cipher, part(from, start, 16), to, at, Direction::Encrypt).unwrap_or(DECLINED)
}

extern "C" fn decrypt(cipher: Obj, from: Option<Obj>, start: i32, to: Option<Obj>, at: i32) -> i32 {
    aes(cipher, part(from, start, 16), to, at, Direction::Decrypt).unwrap_or(DECLINED)
}

#[derive(PartialEq)]
enum Direction {
    Encrypt,
    Decrypt,
}

fn aes(cipher: Obj, block: Option<&[u8]>, to: Option<Obj>, at: i32, direction: Direction) -> Option<i32> {
    let decrypt = direction == Direction::Decrypt;
    let keys = part::<u8>(to, at, 16).and(cipher.get_ref(&library::aes_crypt::KEYS))?;
    to?.write_elements(at as usize, &rjit_runtime::arch::aes_block(keys.as_slice(), *block?.first_chunk()?, decrypt)?);
    Some(0)
}

extern "C" fn montgomery_square(
    a: Option<Obj>,
    modulus: Option<Obj>,
    length: i32,
    inverse: u64,
    product: Option<Obj>,
) -> i32 {
    montgomery_multiply(a, a, modulus, length, inverse, product)
}

/// The numbers are big-endian arrays of `length` words, and `inverse` is the modulus's negated inverse modulo 2^64.
extern "C" fn montgomery_multiply(
    a: Option<Obj>,
    b: Option<Obj>,
    modulus: Option<Obj>,
    length: i32,
    inverse: u64,
    product: Option<Obj>,
) -> i32 {
    if length > MOST_WORDS {
        return DECLINED;
    }
    let limbs = |number| {
        let (pairs, []) = part::<u32>(number, 0, length)?.as_chunks() else { return None };
        Some(pairs.iter().rev().map(|&[high, low]| u64::from(high) << 32 | u64::from(low)).collect::<Limbs>())
    };
    let (Some(a), Some(b), Some(modulus), Some(product)) =
        (limbs(a), limbs(b), limbs(modulus), product.filter(|_| part::<u32>(product, 0, length).is_some()))
    else {
        return DECLINED;
    };
    for (index, limb) in montgomery(&a, &b, &modulus, inverse).into_iter().rev().enumerate() {
        product.write_elements(2 * index, &[(limb >> 32) as u32, limb as u32]);
    }
    0
}
