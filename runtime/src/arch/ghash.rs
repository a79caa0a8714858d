//! GHASH with the CPU's carry-less multiplication of two blocks at once, which takes the same time for any key and text.
//!
//! The `ghash` crate multiplies one block at a time, and reverses the bytes in a pass of their own. Read as big-endian numbers,
//! the blocks are those of POLYVAL (RFC 8452, appendix A).

use super::aes::Block;

/// Adds as many of the first blocks to `sum` as suit the CPU, and gives the others.
pub fn absorb<'a>(key: u128, sum: &mut u128, blocks: &'a [Block]) -> &'a [Block] {
    cfg_select! {
        target_arch = "x86_64" => cpu::absorb(key, sum, blocks),
        _ => {
            _ = (key, sum);
            blocks
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod cpu {
    use super::Block;
    use std::arch::x86_64::*;
    use std::mem::transmute;

    /// So many blocks share one reduction.
    const TOGETHER: usize = 8;
    /// POLYVAL's modulus, without its highest term.
    const MODULUS: u128 = 0xc2 << 120 | 1;

    pub fn absorb<'a>(key: u128, sum: &mut u128, blocks: &'a [Block]) -> &'a [Block] {
        let (groups, rest) = blocks.as_chunks();
        // One group would not pay for the powers of the key.
        if groups.len() < 2 || !is_x86_feature_detected!("vpclmulqdq") || !is_x86_feature_detected!("avx2") {
            return blocks;
        }
        let key = key << 1 ^ (key >> 127).wrapping_neg() & MODULUS;
        // SAFETY: the CPU has the features, and both types are any 16 bytes.
        *sum = unsafe { transmute::<__m128i, u128>(absorb_groups(vector(key), vector(*sum), groups)) };
        rest
    }

    #[inline(always)]
    fn vector(number: u128) -> __m128i {
        // SAFETY: both types are any 16 bytes.
        unsafe { transmute::<u128, __m128i>(number) }
    }

    #[target_feature(enable = "vpclmulqdq,avx2")]
    fn absorb_groups(key: __m128i, mut sum: __m128i, groups: &[[Block; TOGETHER]]) -> __m128i {
        let mut powers = [key; TOGETHER];
        for exponent in 2..=TOGETHER {
            let [left, right] = [exponent / 2, exponent.div_ceil(2)].map(|half| powers[TOGETHER - half]);
            powers[TOGETHER - exponent] =
                sum_of_products([(_mm256_zextsi128_si256(left), _mm256_zextsi128_si256(right))]);
        }
        // SAFETY: both types are any bytes, of one size.
        let powers = unsafe { transmute::<[__m128i; TOGETHER], [__m256i; TOGETHER / 2]>(powers) };
        let reversal = _mm256_broadcastsi128_si256(vector(0x0001_0203_0405_0607_0809_0a0b_0c0d_0e0f));
        for group in groups {
            // SAFETY: as above.
            let pairs = unsafe { transmute::<[Block; TOGETHER], [__m256i; TOGETHER / 2]>(*group) };
            let mut factors = [(reversal, reversal); TOGETHER / 2];
            // The pair that waits for the sum comes last.
            for (factor, index) in factors.iter_mut().zip((0..TOGETHER / 2).rev()) {
                let earlier = if index == 0 { _mm256_zextsi128_si256(sum) } else { _mm256_setzero_si256() };
                *factor = (_mm256_xor_si256(_mm256_shuffle_epi8(pairs[index], reversal), earlier), powers[index]);
            }
            sum = sum_of_products(factors);
        }
        sum
    }

    /// Of both halves of each pair, in POLYVAL's field.
    #[inline]
    #[target_feature(enable = "vpclmulqdq,avx2")]
    fn sum_of_products<const N: usize>(factors: [(__m256i, __m256i); N]) -> __m128i {
        let [mut low, mut middle, mut high] = [_mm256_setzero_si256(); 3];
        for (left, right) in factors {
            low = _mm256_xor_si256(low, _mm256_clmulepi64_epi128::<0x00>(left, right));
            middle = _mm256_xor_si256(middle, _mm256_clmulepi64_epi128::<0x01>(left, right));
            middle = _mm256_xor_si256(middle, _mm256_clmulepi64_epi128::<0x10>(left, right));
            high = _mm256_xor_si256(high, _mm256_clmulepi64_epi128::<0x11>(left, right));
        }
        // Each step of Montgomery's reduction clears the lowest 64 bits, and moves the rest into the next part.
        let modulus = _mm256_broadcastsi128_si256(vector(MODULUS));
        let step = |part: __m256i, next: __m256i| {
            let moved = _mm256_xor_si256(next, _mm256_shuffle_epi32::<0x4e>(part));
            _mm256_xor_si256(moved, _mm256_clmulepi64_epi128::<0x10>(part, modulus))
        };
        let both = step(step(low, middle), high);
        _mm_xor_si128(_mm256_castsi256_si128(both), _mm256_extracti128_si256::<1>(both))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Algorithm 1 of NIST SP 800-38D.
    fn multiply(left: u128, mut right: u128) -> u128 {
        let mut product = 0;
        for bit in (0..128).rev() {
            product ^= right * (left >> bit & 1);
            right = right >> 1 ^ ((0xe1 << 120) * (right & 1));
        }
        product
    }

    #[test]
    fn any_number_of_blocks_hashes_as_specified() {
        let next = |seed: &u128| Some(seed.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645).rotate_left(61) ^ 1);
        let numbers: Vec<u128> = std::iter::successors(Some(7), next).skip(3).take(80).collect();
        let blocks: Vec<Block> = numbers.iter().map(|number| number.to_be_bytes()).collect();
        for count in 0..blocks.len() - 1 {
            let (key, start) = (numbers[count], numbers[count + 1]);
            let hash = |sum, blocks: &[Block]| {
                blocks.iter().fold(sum, |sum, block| multiply(sum ^ u128::from_be_bytes(*block), key))
            };
            let mut sum = start;
            let rest = absorb(key, &mut sum, &blocks[..count]);
            assert_eq!(hash(sum, rest), hash(start, &blocks[..count]), "{count} blocks");
        }
    }
}
