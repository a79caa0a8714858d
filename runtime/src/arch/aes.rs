//! The CPU's instructions for AES, which take the same time for any key and text.
//!
//! The class library keeps its keys expanded, and no crate takes them so. Expanding one again costs more than a block does.

pub type Block = [u8; 16];

/// Enough to keep the CPU's units busy.
const TOGETHER: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Encrypt,
    Decrypt,
}

/// A key for one direction. It only exists if the CPU has the instructions.
pub struct Aes {
    /// In the order of their use. Those for decryption are of the equivalent inverse cipher (FIPS 197 §5.3.5).
    keys: [Block; 15],
    rounds: usize,
    direction: Direction,
}

impl Aes {
    /// `words` are the class library's expanded key. They are big-endian, and for decryption start with the last round's.
    #[inline(always)]
    pub fn new(words: &[u32], direction: Direction) -> Option<Aes> {
        if !matches!(words.len(), 44 | 52 | 60) || !cpu::is_supported() {
            return None;
        }
        let mut aes = Aes { keys: [[0; 16]; 15], rounds: words.len() / 4 - 1, direction };
        let (first, rest) = words.split_at(if direction == Direction::Decrypt { 4 } else { 0 });
        let (for_rest, for_first) = aes.keys.as_flattened_mut().as_chunks_mut().0.split_at_mut(rest.len());
        for (to, from) in [(for_rest, rest), (for_first, first)] {
            to.iter_mut().zip(from).for_each(|(bytes, word)| *bytes = word.to_be_bytes());
        }
        Some(aes)
    }

    /// Encrypts or decrypts each block on its own.
    #[inline]
    pub fn apply(&self, blocks: &mut [Block]) {
        let keys = &self.keys[..=self.rounds];
        // SAFETY: the CPU has the instructions, or there would be no key.
        unsafe {
            match self.direction {
                Direction::Encrypt => cpu::apply::<true>(keys, blocks),
                Direction::Decrypt => cpu::apply::<false>(keys, blocks),
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod cpu {
    use super::{Block, TOGETHER};
    use std::arch::x86_64::*;
    use std::mem::transmute;

    pub fn is_supported() -> bool {
        is_x86_feature_detected!("aes")
    }

    #[target_feature(enable = "aes")]
    pub fn apply<const ENCRYPTS: bool>(keys: &[Block], mut blocks: &mut [Block]) {
        if blocks.len() >= 2 * TOGETHER && is_x86_feature_detected!("vaes") && is_x86_feature_detected!("avx2") {
            let (groups, rest) = blocks.as_chunks_mut();
            // SAFETY: the CPU has the features.
            groups.iter_mut().for_each(|group| unsafe { apply_to_pairs::<ENCRYPTS>(keys, group) });
            blocks = rest;
        }
        let (groups, rest) = blocks.as_chunks_mut::<TOGETHER>();
        groups.iter_mut().for_each(|group| apply_together::<ENCRYPTS, TOGETHER>(keys, group));
        rest.iter_mut().for_each(|block| apply_together::<ENCRYPTS, 1>(keys, std::array::from_mut(block)));
    }

    #[inline(always)]
    fn vector(block: &Block) -> __m128i {
        // SAFETY: both types are any 16 bytes.
        unsafe { transmute::<Block, __m128i>(*block) }
    }

    #[inline]
    #[target_feature(enable = "aes")]
    fn apply_together<const ENCRYPTS: bool, const N: usize>(keys: &[Block], blocks: &mut [Block; N]) {
        let [first, middle @ .., last] = keys else { return };
        let mut states = blocks.each_ref().map(|block| _mm_xor_si128(vector(block), vector(first)));
        for key in middle.iter().map(vector) {
            for state in &mut states {
                *state = if ENCRYPTS { _mm_aesenc_si128(*state, key) } else { _mm_aesdec_si128(*state, key) };
            }
        }
        let key = vector(last);
        for (block, state) in blocks.iter_mut().zip(states) {
            let state = if ENCRYPTS { _mm_aesenclast_si128(state, key) } else { _mm_aesdeclast_si128(state, key) };
            // SAFETY: as in `vector`.
            *block = unsafe { transmute::<__m128i, Block>(state) };
        }
    }

    #[target_feature(enable = "vaes,avx2")]
    fn apply_to_pairs<const ENCRYPTS: bool>(keys: &[Block], blocks: &mut [Block; 2 * TOGETHER]) {
        let [first, middle @ .., last] = keys else { return };
        let twice = |key: &Block| _mm256_broadcastsi128_si256(vector(key));
        // SAFETY: both types are any bytes, of one size.
        let mut states = unsafe { transmute::<[Block; 2 * TOGETHER], [__m256i; TOGETHER]>(*blocks) };
        for state in &mut states {
            *state = _mm256_xor_si256(*state, twice(first));
        }
        for key in middle {
            let key = twice(key);
            for state in &mut states {
                *state = if ENCRYPTS { _mm256_aesenc_epi128(*state, key) } else { _mm256_aesdec_epi128(*state, key) };
            }
        }
        let key = twice(last);
        for state in &mut states {
            *state =
                if ENCRYPTS { _mm256_aesenclast_epi128(*state, key) } else { _mm256_aesdeclast_epi128(*state, key) };
        }
        // SAFETY: as above.
        *blocks = unsafe { transmute::<[__m256i; TOGETHER], [Block; 2 * TOGETHER]>(states) };
    }
}

#[cfg(target_arch = "aarch64")]
mod cpu {
    use super::{Block, TOGETHER};
    use std::arch::aarch64::*;
    use std::mem::transmute;

    pub fn is_supported() -> bool {
        std::arch::is_aarch64_feature_detected!("aes")
    }

    #[target_feature(enable = "aes")]
    pub fn apply<const ENCRYPTS: bool>(keys: &[Block], blocks: &mut [Block]) {
        let (groups, rest) = blocks.as_chunks_mut::<TOGETHER>();
        groups.iter_mut().for_each(|group| apply_together::<ENCRYPTS, TOGETHER>(keys, group));
        rest.iter_mut().for_each(|block| apply_together::<ENCRYPTS, 1>(keys, std::array::from_mut(block)));
    }

    #[inline(always)]
    fn vector(block: &Block) -> uint8x16_t {
        // SAFETY: both types are any 16 bytes.
        unsafe { transmute::<Block, uint8x16_t>(*block) }
    }

    /// These instructions add the key at the start of a round.
    #[inline]
    #[target_feature(enable = "aes")]
    fn apply_together<const ENCRYPTS: bool, const N: usize>(keys: &[Block], blocks: &mut [Block; N]) {
        let [mixed @ .., unmixed, last] = keys else { return };
        let mut states = blocks.each_ref().map(vector);
        for key in mixed.iter().map(vector) {
            for state in &mut states {
                *state =
                    if ENCRYPTS { vaesmcq_u8(vaeseq_u8(*state, key)) } else { vaesimcq_u8(vaesdq_u8(*state, key)) };
            }
        }
        let key = vector(unmixed);
        for (block, state) in blocks.iter_mut().zip(states) {
            let state = if ENCRYPTS { vaeseq_u8(state, key) } else { vaesdq_u8(state, key) };
            // SAFETY: as in `vector`.
            *block = unsafe { transmute::<uint8x16_t, Block>(veorq_u8(state, vector(last))) };
        }
    }
}
