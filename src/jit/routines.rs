//! Library methods over arrays that native code does faster, with the widest instructions that the CPU has.

use super::ir::{Effect, Routine};
use rjit_runtime::field;
use rjit_runtime::model::{Obj, Primitive, known};
use smallvec::{SmallVec, smallvec};

const AES: &str = "com/sun/crypto/provider/AESCrypt";

/// The arguments are not all in order, so the method's own code must run.
pub const DECLINED: i32 = i32::MIN;

pub fn for_method(class: &str, name: &str, descriptor: &[u8]) -> Option<&'static Routine> {
    macro_rules! routine {
        ($function:ident, $effect:ident) => {{
            static ROUTINE: Routine = Routine {
                name: stringify!($function),
                address: || $function as *const () as usize,
                effect: Effect::$effect,
            };
            &ROUTINE
        }};
    }
    let has_keys = || known::loaded_class(AES).is_some_and(|class| class.declared_field(b"K", b"[I").is_some());
    Some(match (class, name, descriptor) {
        ("StringCoding", "hasNegatives", b"([BII)Z") => routine!(has_negatives, Reads),
        ("StringCoding", "countPositives", b"([BII)I") => routine!(count_positives, Reads),
        ("StringLatin1", "indexOfChar", b"([BIII)I") => routine!(index_of_char, Reads),
        ("StringLatin1", "indexOf", b"([BI[BII)I") => routine!(index_of, Reads),
        ("StringLatin1", "inflate", b"([BI[CII)V") => routine!(inflate, Writes),
        ("sun/security/provider/SHA2", "implCompress0", b"([BI)V") => routine!(sha256, Writes),
        (AES, "implEncryptBlock", b"([BI[BI)V") if has_keys() => routine!(encrypt, Writes),
        (AES, "implDecryptBlock", b"([BI[BI)V") if has_keys() => routine!(decrypt, Writes),
        ("java/math/BigInteger", "implMontgomeryMultiply", b"([I[I[IIJ[I)[I") => routine!(montgomery_multiply, Writes),
        ("java/math/BigInteger", "implMontgomerySquare", b"([I[IIJ[I)[I") => routine!(montgomery_square, Writes),
        _ => return None,
    })
}

fn part<T: Primitive>(array: Option<Obj<'_>>, start: i32, length: i32) -> Option<&[T]> {
    array?.as_slice().get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?)
}

extern "C" fn has_negatives(array: Option<Obj>, start: i32, length: i32) -> i32 {
    part::<u8>(array, start, length).map_or(DECLINED, |bytes| i32::from(!bytes.is_ascii()))
}

extern "C" fn count_positives(array: Option<Obj>, start: i32, length: i32) -> i32 {
    let count = |bytes: &[u8]| {
        if bytes.is_ascii() { length } else { bytes.iter().take_while(|byte| byte.is_ascii()).count() as i32 }
    };
    part(array, start, length).map_or(DECLINED, count)
}

extern "C" fn index_of_char(array: Option<Obj>, wanted: i32, start: i32, end: i32) -> i32 {
    let search = |(bytes, wanted)| memchr::memchr(wanted, bytes).map_or(-1, |at| start + at as i32);
    part(array, start, end.wrapping_sub(start)).zip(u8::try_from(wanted).ok()).map_or(DECLINED, search)
}

extern "C" fn index_of(text: Option<Obj>, end: i32, wanted: Option<Obj>, length: i32, start: i32) -> i32 {
    let search = |(text, wanted): (&[u8], &[u8])| {
        let mut candidates = memchr::memchr_iter(*wanted.first()?, text);
        Some(candidates.find(|&at| text[at..].starts_with(wanted)).map_or(-1, |at| start + at as i32))
    };
    part(text, start, end.wrapping_sub(start)).zip(part(wanted, 0, length)).and_then(search).unwrap_or(DECLINED)
}

extern "C" fn inflate(from: Option<Obj>, start: i32, to: Option<Obj>, at: i32, length: i32) -> i32 {
    let (Some(bytes), Some(_), Some(to)) = (part::<u8>(from, start, length), part::<u16>(to, at, length), to) else {
        return DECLINED;
    };
    // SAFETY: the range was checked, and the arrays differ in type.
    let characters = unsafe { std::slice::from_raw_parts_mut(to.elements::<u16>().add(at as usize), bytes.len()) };
    characters.iter_mut().zip(bytes).for_each(|(character, &byte)| *character = byte.into());
    0
}

extern "C" fn sha256(digest: Obj, bytes: Option<Obj>, start: i32) -> i32 {
    let compress = || {
        let (array, block) =
            (digest.get_ref(field!("sun/security/provider/SHA2", "state"))?, part::<u8>(bytes, start, 64)?);
        let mut state = *array.as_slice::<u32>().first_chunk()?;
        sha2::block_api::compress256(&mut state, &[*block.first_chunk()?]);
        array.write_elements(0, &state);
        Some(0)
    };
    compress().unwrap_or(DECLINED)
}

extern "C" fn encrypt(cipher: Obj, from: Option<Obj>, start: i32, to: Option<Obj>, at: i32) -> i32 {
    aes(cipher, part(from, start, 16), to, at, false).unwrap_or(DECLINED)
}

extern "C" fn decrypt(cipher: Obj, from: Option<Obj>, start: i32, to: Option<Obj>, at: i32) -> i32 {
    aes(cipher, part(from, start, 16), to, at, true).unwrap_or(DECLINED)
}

fn aes(cipher: Obj, block: Option<&[u8]>, to: Option<Obj>, at: i32, decrypt: bool) -> Option<i32> {
    let keys = part::<u8>(to, at, 16).and(cipher.get_ref(field!(AES, "K")))?;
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

type Limbs = SmallVec<[u64; 64]>;

/// `a * b / 2^(64 * limbs)`, reduced. All are little-endian.
fn montgomery(a: &[u64], b: &[u64], modulus: &[u64], inverse: u64) -> Limbs {
    let add_multiple = |sum: &mut [u64], number: &[u64], factor: u64| {
        sum.iter_mut().zip(number).fold(0, |carry, (sum, &limb)| {
            let (low, high) = limb.carrying_mul_add(factor, *sum, carry);
            *sum = low;
            high
        })
    };
    let (count, mut top) = (modulus.len(), 0);
    let mut sum: Limbs = smallvec![0; 2 * count];
    for (at, &factor) in b.iter().enumerate() {
        let first = add_multiple(&mut sum[at..], a, factor);
        let multiple = sum[at].wrapping_mul(inverse);
        let carries = u128::from(first) + u128::from(add_multiple(&mut sum[at..], modulus, multiple)) + top;
        (sum[at + count], top) = (carries as u64, carries >> 64);
    }
    sum.drain(..count);
    while count > 0 && (top != 0 || sum.iter().rev().ge(modulus.iter().rev())) {
        let subtract = |borrow, (limb, &other): (&mut u64, &u64)| {
            let (difference, borrow) = limb.borrowing_sub(other, borrow);
            *limb = difference;
            borrow
        };
        top -= u128::from(sum.iter_mut().zip(modulus).fold(false, subtract));
    }
    sum
}
