//! `BigInteger`'s inner loops. Its numbers are big-endian arrays of 32-bit words.

use super::limbs::{self, Limbs};
use super::operands::{LONGEST_WRITE, Nullable, Reply, part, part_mut, reply};
use rjit_runtime::arch::with_wide_vectors;
use rjit_runtime::model::Obj;

/// Of a factor or a modulus. The library splits longer factors, and asks for no longer modulus.
const MOST_WORDS: i32 = 512;

#[inline(always)]
fn limbs_of(number: Nullable, length: i32) -> Option<Limbs> {
    let (odd, pairs) = part::<u32>(number, 0, length).filter(|_| (1..=MOST_WORDS).contains(&length))?.as_rchunks();
    let limbs = pairs.iter().rev().map(|&[high, low]| u64::from(high) << 32 | u64::from(low));
    Some(limbs.chain(odd.iter().map(|&word| word.into())).collect())
}

/// Writes the lowest `length` words to the start of the array, and gives that.
#[inline(always)]
fn store(limbs: &[u64], array: Nullable, length: i32) -> Option<u64> {
    // SAFETY: the operands have been copied.
    let words = unsafe { part_mut::<u32>(array, 0, length) }?;
    for (index, word) in words.iter_mut().rev().enumerate() {
        *word = (limbs[index / 2] >> (32 * (index % 2))) as u32;
    }
    Some(Obj::bits(array))
}

pub extern "C" fn multiply(a: Nullable, a_length: i32, b: Nullable, b_length: i32, product: Nullable) -> u64 {
    let work = || {
        let limbs = limbs::product(&limbs_of(a, a_length)?, &limbs_of(b, b_length)?);
        store(&limbs, product.filter(|_| product != a && product != b), a_length + b_length)
    };
    with_wide_vectors(work).unwrap_or(0)
}

pub extern "C" fn square(a: Nullable, length: i32, square: Nullable, square_length: i32) -> u64 {
    let work = || {
        let limbs = limbs::square(&limbs_of(a, length)?);
        store(&limbs, square.filter(|_| square != a && square_length == 2 * length), square_length)
    };
    with_wide_vectors(work).unwrap_or(0)
}

/// Adds a multiple of the number to the words that end `offset` before the sum does, and gives the carry.
pub extern "C" fn multiply_add(sum: Nullable, number: Nullable, offset: i32, length: i32, factor: u32) -> Reply {
    reply(|| {
        let words = part::<u32>(number, 0, length).filter(|it| size_of_val(*it) <= LONGEST_WRITE && sum != number)?;
        let start = (sum?.length() as i32).checked_sub(offset)?.checked_sub(length)?;
        // SAFETY: the arrays differ.
        let sum = unsafe { part_mut::<u32>(sum, start, length) }?;
        let wide = |&[high, low]: &[u32; 2]| u64::from(high) << 32 | u64::from(low);
        let ((odd_sum, sums), (odd_word, pairs)) = (sum.as_rchunks_mut(), words.as_rchunks());
        let mut carry = 0;
        for (sum, pair) in sums.iter_mut().zip(pairs).rev() {
            let total;
            (total, carry) = wide(pair).carrying_mul_add(factor.into(), wide(sum), carry);
            *sum = [(total >> 32) as u32, total as u32];
        }
        let mut carry = carry as u32;
        if let ([sum], [word]) = (odd_sum, odd_word) {
            (*sum, carry) = word.carrying_mul_add(factor, *sum, carry);
        }
        Some(carry as i32)
    })
}

/// Makes `count` words from `at` on, each from two neighbours of the number shifted left by these bits.
#[inline(always)]
fn shift(to: Nullable, at: i32, from: Nullable, count: i32, bits: i32) -> Option<i32> {
    let words = part::<u32>(from, 0, count.checked_add(1)?).filter(|it| size_of_val(*it) <= LONGEST_WRITE)?;
    if !(1..32).contains(&bits) || to == from {
        return None;
    }
    // SAFETY: the arrays differ.
    let shifted = unsafe { part_mut::<u32>(to, at, count) }?;
    with_wide_vectors(|| {
        for ((word, high), low) in shifted.iter_mut().zip(words).zip(&words[1..]) {
            *word = high << bits | low >> (32 - bits);
        }
    });
    Some(0)
}

pub extern "C" fn shift_left(to: Nullable, from: Nullable, at: i32, bits: i32, count: i32) -> Reply {
    reply(|| shift(to, at, from, count, bits))
}

pub extern "C" fn shift_right(to: Nullable, from: Nullable, at: i32, bits: i32, count: i32) -> Reply {
    reply(|| shift(to, Some(at).filter(|&at| at <= 1)?, from, count, 32i32.checked_sub(bits)?))
}

#[inline(always)]
fn reduce(mut product: Limbs, modulus: Nullable, length: i32, inverse: u64, result: Nullable) -> Option<u64> {
    let modulus = limbs_of(modulus, length).filter(|_| length % 2 == 0)?;
    store(limbs::reduce(&mut product, &modulus, inverse), result, length)
}

pub extern "C" fn montgomery_square(
    a: Nullable,
    modulus: Nullable,
    length: i32,
    inverse: u64,
    result: Nullable,
) -> u64 {
    with_wide_vectors(|| reduce(limbs::square(&limbs_of(a, length)?), modulus, length, inverse, result)).unwrap_or(0)
}

pub extern "C" fn montgomery_multiply(
    a: Nullable,
    b: Nullable,
    modulus: Nullable,
    length: i32,
    inverse: u64,
    result: Nullable,
) -> u64 {
    let work =
        || reduce(limbs::product(&limbs_of(a, length)?, &limbs_of(b, length)?), modulus, length, inverse, result);
    with_wide_vectors(work).unwrap_or(0)
}
