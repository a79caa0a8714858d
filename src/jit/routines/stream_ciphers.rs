//! ChaCha20 and Poly1305 (RFC 8439). No branch and no address here depends on a key or a text.

use super::operands::{LONGEST_WRITE, Nullable, Reply, part, part_mut, reply};
use chacha20::cipher::{StreamCipher, StreamCipherSeek};
use chacha20::{ChaCha20, KeyIvInit};
use rjit_runtime::model::Obj;

const BLOCK: i32 = 64;
/// As many blocks as the widest vectors take at once, and again.
const BATCH: i32 = 8 * BLOCK;

/// Fills the start of the array with the key stream from this block on.
fn key_stream(state: Nullable, counter: u32, stream: Nullable, length: i32) -> Option<i32> {
    let words = part::<u32>(state, 0, 16)?;
    let key: [u8; 32] = std::array::from_fn(|at| words[4 + at / 4].to_le_bytes()[at % 4]);
    let nonce: [u8; 12] = std::array::from_fn(|at| words[13 + at / 4].to_le_bytes()[at % 4]);
    // SAFETY: no other slice has bytes.
    let stream = unsafe { part_mut::<u8>(stream, 0, length) }?;
    let mut cipher = ChaCha20::new(&key.into(), &nonce.into());
    cipher.try_seek(u64::from(counter) * BLOCK as u64).ok()?;
    // It refuses to let the counter wrap.
    cipher.try_write_keystream(stream).ok()?;
    Some(length)
}

pub extern "C" fn chacha_block(state: Nullable, counter: i64, stream: Nullable) -> Reply {
    reply(|| key_stream(state, counter as u32, stream, BLOCK))
}

/// The method's caller takes as many blocks as it is given.
pub extern "C" fn chacha_blocks(state: Nullable, stream: Nullable) -> Reply {
    reply(|| key_stream(state, part::<u32>(state, 12, 1)?[0], stream, BATCH))
}

/// A number modulo 2^130 - 5, in signed limbs of 44, 44 and 42 bits. No crate takes a sum that has been begun.
#[derive(Clone, Copy)]
struct Residue([i64; 3]);

const LOW_44: i64 = (1 << 44) - 1;
const LOW_26: i64 = (1 << 26) - 1;

impl Residue {
    #[inline(always)]
    fn carried([low, middle, high]: [i128; 3]) -> Residue {
        let middle = middle + (low >> 44);
        let high = high + (middle >> 44);
        let low = (low as i64 & LOW_44) + 5 * (high >> 42) as i64;
        Residue([low & LOW_44, (middle as i64 & LOW_44) + (low >> 44), high as i64 & LOW_44 >> 2])
    }

    /// The library has five signed limbs of 26 bits.
    fn from_library(limbs: Nullable) -> Option<Residue> {
        let [a, b, c, d, e] = <[i64; 5]>::try_from(limbs?.as_slice()).ok()?.map(i128::from);
        Some(Residue::carried([a + (b << 26), (c << 8) + (d << 34), e << 16]))
    }

    fn to_library(self) -> [i64; 5] {
        let [low, middle, high] = self.0;
        let second = (low >> 26) + ((middle & 0xff) << 18);
        [low & LOW_26, second, middle >> 8 & LOW_26, (middle >> 34) + ((high & 0xffff) << 10), high >> 16]
    }

    /// Adds the block with a bit above it, and multiplies.
    #[inline(always)]
    fn absorb(self, block: u128, Residue([r0, r1, r2]): Residue) -> Residue {
        let [a, b, c] = self.0;
        let (a, b) = (a + (block as i64 & LOW_44), b + ((block >> 44) as i64 & LOW_44));
        let c = c + ((block >> 88) as i64 | 1 << 40);
        let dot = |x: i64, y: i64, z: i64| a as i128 * x as i128 + b as i128 * y as i128 + c as i128 * z as i128;
        // 2^132 is 20.
        Residue::carried([dot(r0, 20 * r2, 20 * r1), dot(r1, r0, 20 * r2), dot(r2, r1, r0)])
    }
}

pub extern "C" fn poly1305(_: Obj, data: Nullable, start: i32, length: i32, sum: Nullable, key: Nullable) -> Reply {
    let (Some(bytes), Some(first), Some(key), Some(array)) =
        (part::<u8>(data, start, length), Residue::from_library(sum), Residue::from_library(key), sum)
    else {
        return Reply::DECLINED;
    };
    if bytes.len() > LONGEST_WRITE {
        return Reply::TOO_LONG;
    }
    let sum = bytes.as_chunks().0.iter().fold(first, |sum, block| sum.absorb(u128::from_le_bytes(*block), key));
    array.write_elements(0, &sum.to_library());
    Reply::of(0)
}
