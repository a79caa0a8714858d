//! The CPU's instructions for AES.

/// One block of AES, if the CPU has instructions for it. `keys` are the class library's expanded key, whose words are
/// big-endian, and which for decryption starts with the last round's.
#[cfg(target_arch = "x86_64")]
pub fn aes_block(keys: &[u32], block: [u8; 16], decrypt: bool) -> Option<[u8; 16]> {
    use std::arch::x86_64::*;
    #[target_feature(enable = "aes,ssse3")]
    fn rounds(keys: &[[u32; 4]], block: __m128i, decrypt: bool) -> Option<__m128i> {
        let swap = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
        let key =
            |&[a, b, c, d]: &[u32; 4]| _mm_shuffle_epi8(_mm_set_epi32(d as i32, c as i32, b as i32, a as i32), swap);
        Some(match keys {
            [last, first, middle @ ..] if decrypt => {
                let state = middle
                    .iter()
                    .fold(_mm_xor_si128(block, key(first)), |state, round| _mm_aesdec_si128(state, key(round)));
                _mm_aesdeclast_si128(state, key(last))
            }
            [first, middle @ .., last] => {
                let state = middle
                    .iter()
                    .fold(_mm_xor_si128(block, key(first)), |state, round| _mm_aesenc_si128(state, key(round)));
                _mm_aesenclast_si128(state, key(last))
            }
            _ => return None,
        })
    }
    if !is_x86_feature_detected!("aes") || !is_x86_feature_detected!("ssse3") {
        return None;
    }
    // SAFETY: the CPU has the features, and both types are any 16 bytes.
    unsafe {
        let block = std::mem::transmute::<[u8; 16], __m128i>(block);
        rounds(keys.as_chunks().0, block, decrypt).map(|result| std::mem::transmute::<__m128i, [u8; 16]>(result))
    }
}

/// AES is left to the class library's own code here.
#[cfg(target_arch = "aarch64")]
pub fn aes_block(_keys: &[u32], _block: [u8; 16], _decrypt: bool) -> Option<[u8; 16]> {
    None
}
