//! The compression functions of MD5 and the SHA family.

use super::operands::{LONGEST_WRITE, Nullable, Reply, field, part, reply};
use rjit_runtime::library::{self, KnownField, Reference};
use rjit_runtime::model::{Obj, Primitive};

/// Compresses the blocks that start from `start` up to `last`, and gives the place after them.
fn compress<Word: Primitive, const WORDS: usize, const BLOCK: usize>(
    digest: Obj,
    state: &KnownField<Reference>,
    function: fn(&mut [Word; WORDS], &[[u8; BLOCK]]),
    bytes: Nullable,
    [start, last]: [i32; 2],
) -> Option<i32> {
    let span = usize::try_from(last.checked_sub(start)?).ok().filter(|&span| span <= LONGEST_WRITE / 2)?;
    let length = ((span / BLOCK + 1) * BLOCK) as i32;
    let array = field(digest, state)?;
    let mut words = *array.as_slice().first_chunk()?;
    function(&mut words, part(bytes, start, length)?.as_chunks().0);
    array.write_elements(0, &words);
    Some(start + length)
}

pub extern "C" fn blocks(digest: Obj, bytes: Nullable, start: i32, last: i32) -> Reply {
    let range = [start, last];
    reply(|| {
        if digest.is_instance(&library::sha2::CLASS) {
            compress(digest, &library::sha2::STATE, sha2::block_api::compress256, bytes, range)
        } else if digest.is_instance(&library::sha1::CLASS) {
            compress(digest, &library::sha1::STATE, sha1::block_api::compress, bytes, range)
        } else if digest.is_instance(&library::md5::CLASS) {
            compress(digest, &library::md5::STATE, md5::block_api::compress, bytes, range)
        } else if digest.is_instance(&library::sha5::CLASS) {
            compress(digest, &library::sha5::STATE, sha2::block_api::compress512, bytes, range)
        } else {
            None
        }
    })
}

pub extern "C" fn block(digest: Obj, bytes: Nullable, start: i32) -> Reply {
    blocks(digest, bytes, start, start)
}

pub extern "C" fn keccak(array: Nullable) -> Reply {
    reply(|| {
        let mut lanes: [u64; 25] = *array?.as_slice().first_chunk()?;
        keccak::Keccak::new().with_f1600(|permute| permute(&mut lanes));
        array?.write_elements(0, &lanes);
        Some(0)
    })
}
