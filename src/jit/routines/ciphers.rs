//! AES, its modes, and GHASH. No branch and no address here depends on a key or a text.

use super::operands::{LONGEST_WRITE, Nullable, Reply, field, part, part_mut, reply};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use rjit_runtime::arch::aes::{Aes, Block, Direction};
use rjit_runtime::arch::{self, with_wide_vectors};
use rjit_runtime::library::{aes_crypt, cipher_block_chaining, counter_mode, feedback_cipher};
use rjit_runtime::model::Obj;

pub const BLOCK: usize = size_of::<Block>();
/// The blocks that a mode works on at once.
const BATCH: usize = 32;

/// A mode's method, which takes the mode, the input with its start and length, and the output with its start.
pub type Mode = extern "C" fn(Obj, Nullable, i32, i32, Nullable, i32) -> Reply;

#[inline(always)]
fn key_of(cipher: Obj, direction: Direction) -> Option<Aes> {
    Aes::new(field(cipher, &aes_crypt::KEYS)?.as_slice(), direction)
}

#[inline(always)]
fn single_block(cipher: Obj, from: Nullable, start: i32, to: Nullable, at: i32, direction: Direction) -> Reply {
    reply(|| {
        let mut block = [*part(from, start, BLOCK as i32)?.first_chunk()?];
        part::<u8>(to, at, BLOCK as i32)?;
        key_of(cipher, direction)?.apply(&mut block);
        to?.write_elements(at as usize, &block[0]);
        Some(0)
    })
}

pub extern "C" fn encrypt_block(cipher: Obj, from: Nullable, start: i32, to: Nullable, at: i32) -> Reply {
    single_block(cipher, from, start, to, at, Direction::Encrypt)
}

pub extern "C" fn decrypt_block(cipher: Obj, from: Nullable, start: i32, to: Nullable, at: i32) -> Reply {
    single_block(cipher, from, start, to, at, Direction::Decrypt)
}

/// What a mode's method is asked to do.
#[derive(Clone, Copy)]
struct Request<'t> {
    mode: Obj<'t>,
    from: Nullable<'t>,
    start: i32,
    length: i32,
    to: Nullable<'t>,
    at: i32,
}

impl Request<'_> {
    fn overlaps(self) -> bool {
        self.from == self.to && self.start.abs_diff(self.at) < self.length as u32
    }

    /// Gives `work` the key, and the output with a copy of the input in it. `state` has the mode's own blocks, which are
    /// written back afterwards.
    #[inline(always)]
    fn serve<const N: usize>(
        self,
        direction: Direction,
        state: [Nullable; N],
        work: impl FnOnce(&Aes, &mut [Block; N], &mut [u8]),
    ) -> Reply {
        let Request { mode, from, start, length, to, at } = self;
        let prepare = || {
            // The method's own loop would read what it has written.
            if self.overlaps() && at > start {
                return None;
            }
            let cipher =
                field(mode, &feedback_cipher::EMBEDDED_CIPHER).filter(|it| it.is_instance(&aes_crypt::CLASS))?;
            let mut blocks = [[0; BLOCK]; N];
            for (block, array) in blocks.iter_mut().zip(state) {
                *block = array?.as_slice().try_into().ok()?;
            }
            let places = [part::<u8>(from, start, length)?.as_ptr(), part::<u8>(to, at, length)?.as_ptr()];
            Some((key_of(cipher, direction)?, blocks, places))
        };
        let Some((aes, mut blocks, [input, output])) = prepare() else { return Reply::DECLINED };
        if length as usize > LONGEST_WRITE {
            return Reply::TOO_LONG;
        }
        // SAFETY: both ranges were checked, and the input is not used again.
        let Some(text) = (unsafe { part_mut::<u8>(to, at, length) }) else { return Reply::DECLINED };
        if input != output {
            // SAFETY: as above.
            unsafe { text.as_mut_ptr().copy_from(input, text.len()) };
        }
        work(&aes, &mut blocks, text);
        for (block, array) in blocks.iter().zip(state.into_iter().flatten()) {
            array.write_elements(0, block);
        }
        Reply::of(length)
    }

    /// As `serve`, for a mode that takes only whole blocks.
    #[inline(always)]
    fn serve_blocks<const N: usize>(
        self,
        direction: Direction,
        state: [Nullable; N],
        work: impl FnOnce(&Aes, &mut [Block; N], &mut [Block]),
    ) -> Reply {
        if self.length % BLOCK as i32 != 0 {
            return Reply::DECLINED;
        }
        self.serve(direction, state, |aes, state, text| work(aes, state, text.as_chunks_mut().0))
    }
}

#[inline(always)]
fn xor(text: &mut [u8], other: &[u8]) {
    text.iter_mut().zip(other).for_each(|(byte, other)| *byte ^= other);
}

pub extern "C" fn counter_mode(mode: Obj, from: Nullable, start: i32, length: i32, to: Nullable, at: i32) -> Reply {
    let used = counter_mode::USED.entry().is_bound().then(|| mode.get(&counter_mode::USED) as usize);
    let Some(mut used) = used.filter(|&used| used <= BLOCK) else { return Reply::DECLINED };
    let state = [field(mode, &counter_mode::COUNTER), field(mode, &counter_mode::ENCRYPTED_COUNTER)];
    Request { mode, from, start, length, to, at }.serve(Direction::Encrypt, state, |aes, [counter, last], text| {
        let (head, rest) = text.split_at_mut(text.len().min(BLOCK - used));
        xor(head, &last[used..]);
        used += head.len();
        let mut number = u128::from_be_bytes(*counter);
        let mut stream = [[0; BLOCK]; BATCH];
        with_wide_vectors(|| {
            for batch in rest.chunks_mut(BATCH * BLOCK) {
                let stream = &mut stream[..batch.len().div_ceil(BLOCK)];
                for block in stream.iter_mut() {
                    *block = number.to_be_bytes();
                    number = number.wrapping_add(1);
                }
                aes.apply(stream);
                xor(batch, stream.as_flattened());
                *last = stream[stream.len() - 1];
                used = batch.len() - (stream.len() - 1) * BLOCK;
            }
        });
        *counter = number.to_be_bytes();
        mode.set(&counter_mode::USED, used as i32);
    })
}

pub extern "C" fn encrypt_chained(mode: Obj, from: Nullable, start: i32, length: i32, to: Nullable, at: i32) -> Reply {
    let state = [field(mode, &cipher_block_chaining::PREVIOUS)];
    Request { mode, from, start, length, to, at }.serve_blocks(Direction::Encrypt, state, |aes, previous, blocks| {
        for block in blocks {
            previous[0] = std::array::from_fn(|index| previous[0][index] ^ block[index]);
            aes.apply(previous);
            *block = previous[0];
        }
    })
}

pub extern "C" fn decrypt_chained(mode: Obj, from: Nullable, start: i32, length: i32, to: Nullable, at: i32) -> Reply {
    let request = Request { mode, from, start, length, to, at };
    // The method's own loop reads each block of the input after it has written one of the output.
    if request.overlaps() {
        return Reply::DECLINED;
    }
    let state = [field(mode, &cipher_block_chaining::PREVIOUS)];
    request.serve_blocks(Direction::Decrypt, state, |aes, [previous], blocks| {
        let mut chain = [[0; BLOCK]; BATCH + 1];
        for batch in blocks.chunks_mut(BATCH) {
            chain[0] = *previous;
            chain[1..=batch.len()].copy_from_slice(batch);
            *previous = chain[batch.len()];
            aes.apply(batch);
            xor(batch.as_flattened_mut(), chain.as_flattened());
        }
    })
}

pub extern "C" fn encrypt_blocks(mode: Obj, from: Nullable, start: i32, length: i32, to: Nullable, at: i32) -> Reply {
    Request { mode, from, start, length, to, at }
        .serve_blocks(Direction::Encrypt, [], |aes, _, blocks| aes.apply(blocks))
}

pub extern "C" fn decrypt_blocks(mode: Obj, from: Nullable, start: i32, length: i32, to: Nullable, at: i32) -> Reply {
    Request { mode, from, start, length, to, at }
        .serve_blocks(Direction::Decrypt, [], |aes, _, blocks| aes.apply(blocks))
}

/// The state and the key are each two big-endian halves.
pub extern "C" fn ghash(data: Nullable, start: i32, count: i32, state: Nullable, key: Nullable) -> Reply {
    let number = |halves| part::<u64>(halves, 0, 2).map(|halves| u128::from(halves[0]) << 64 | u128::from(halves[1]));
    let bytes = count.checked_mul(BLOCK as i32).and_then(|length| part::<u8>(data, start, length));
    let (Some(bytes), Some(mut sum), Some(key), Some(state)) = (bytes, number(state), number(key), state) else {
        return Reply::DECLINED;
    };
    if bytes.len() > LONGEST_WRITE {
        return Reply::TOO_LONG;
    }
    if let Some((first, rest)) = arch::ghash::absorb(key, &mut sum, bytes.as_chunks().0).split_first() {
        let mut hash = GHash::new(&key.to_be_bytes().into());
        // The crate starts from zero, and the state is only ever added to the next block.
        hash.update(&[(sum ^ u128::from_be_bytes(*first)).to_be_bytes().into()]);
        hash.update_padded(rest.as_flattened());
        sum = u128::from_be_bytes(hash.finalize().into());
    }
    state.write_elements(0, &[(sum >> 64) as u64, sum as u64]);
    Reply::of(0)
}
