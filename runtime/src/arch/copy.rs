//! Copies and fills that tear no element, which `memmove` and `memset` do not promise. Another thread may read the
//! memory meanwhile, and half of a reference would be a wild pointer.
//!
//! Every access here covers whole elements. Both CPUs move each aligned element of such an access at once.

/// The size of the elements that must stay whole: 1, 2, 4 or 8.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Unit(usize);

impl Unit {
    pub const WORD: Unit = Unit(8);

    pub fn of<T>() -> Unit {
        Unit(size_of::<T>())
    }

    pub fn of_shift(shift: u8) -> Unit {
        Unit(1 << shift)
    }

    /// The largest unit that divides all of these addresses and sizes.
    pub fn dividing(numbers: &[usize]) -> Unit {
        Unit(1 << numbers.iter().fold(8, |all, number| all | number).trailing_zeros())
    }
}

/// Bytes that one instruction moves.
trait Chunk: Copy {
    /// # Safety
    /// The bytes are readable.
    unsafe fn load(from: *const u8) -> Self;

    /// # Safety
    /// The bytes are writable.
    unsafe fn store(self, to: *mut u8);
}

/// The instructions are spelt out, since the compiler may split an unaligned access or turn a loop into `memmove`.
macro_rules! chunk {
    ($(#[$feature:meta])? $name:ident($type:ty) in $class:ident: $load:literal, $store:literal) => {
        #[derive(Clone, Copy)]
        struct $name($type);

        impl Chunk for $name {
            #[inline]
            $(#[$feature])?
            unsafe fn load(from: *const u8) -> Self {
                let value;
                // SAFETY: by the contract.
                unsafe { std::arch::asm!($load, out($class) value, in(reg) from, options(readonly, nostack, preserves_flags)) };
                $name(value)
            }

            #[inline]
            $(#[$feature])?
            unsafe fn store(self, to: *mut u8) {
                // SAFETY: by the contract.
                unsafe { std::arch::asm!($store, in($class) self.0, in(reg) to, options(nostack, preserves_flags)) };
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod cpu {
    use super::*;
    use std::arch::x86_64::{__m128i, __m256i};

    chunk!(Two(u16) in reg: "mov {0:x}, [{1}]", "mov [{1}], {0:x}");
    chunk!(Four(u32) in reg: "mov {0:e}, [{1}]", "mov [{1}], {0:e}");
    chunk!(Eight(u64) in reg: "mov {0}, [{1}]", "mov [{1}], {0}");
    chunk!(Sixteen(__m128i) in xmm_reg: "movups {0}, [{1}]", "movups [{1}], {0}");
    chunk!(#[target_feature(enable = "avx")] Wide(__m256i) in ymm_reg: "vmovups {0}, [{1}]", "vmovups [{1}], {0}");

    #[target_feature(enable = "avx")]
    unsafe extern "C" fn copy_widely(from: *const u8, to: *mut u8, size: usize) {
        // SAFETY: as for `copy`.
        unsafe { copy_chunks::<Wide>(from, to, size) }
    }

    #[inline(always)]
    pub unsafe fn copy(from: *const u8, to: *mut u8, size: usize, _: Unit) {
        // SAFETY: by the contract of the outer `copy`. A chunk is no larger than `size`, a multiple of the unit.
        unsafe {
            match size {
                ..2 => {}
                2..4 => copy_ends::<Two>(from, to, size),
                4..8 => copy_ends::<Four>(from, to, size),
                8..16 => copy_ends::<Eight>(from, to, size),
                16..=32 => copy_ends::<Sixteen>(from, to, size),
                _ if is_x86_feature_detected!("avx") => copy_widely(from, to, size),
                _ => copy_chunks::<Sixteen>(from, to, size),
            }
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod cpu {
    use super::*;
    use std::arch::aarch64::uint8x16_t;

    // This CPU only keeps whole what the instruction names as an element.
    chunk!(Two(u16) in reg: "ldrh {0:w}, [{1}]", "strh {0:w}, [{1}]");
    chunk!(Four(u32) in reg: "ldr {0:w}, [{1}]", "str {0:w}, [{1}]");
    chunk!(Eight(u64) in reg: "ldr {0}, [{1}]", "str {0}, [{1}]");
    chunk!(Twos(uint8x16_t) in vreg: "ld1 {{{0:v}.8h}}, [{1}]", "st1 {{{0:v}.8h}}, [{1}]");
    chunk!(Fours(uint8x16_t) in vreg: "ld1 {{{0:v}.4s}}, [{1}]", "st1 {{{0:v}.4s}}, [{1}]");
    chunk!(Eights(uint8x16_t) in vreg: "ld1 {{{0:v}.2d}}, [{1}]", "st1 {{{0:v}.2d}}, [{1}]");

    #[inline(always)]
    pub unsafe fn copy(from: *const u8, to: *mut u8, size: usize, unit: Unit) {
        // SAFETY: by the contract of the outer `copy`. A chunk is no larger than `size`, a multiple of the unit.
        unsafe {
            match (unit.0, size) {
                (_, 0) => {}
                (2, ..16) => copy_chunks::<Two>(from, to, size),
                (4, ..16) => copy_chunks::<Four>(from, to, size),
                (_, ..16) => copy_ends::<Eight>(from, to, size),
                (2, _) => copy_chunks::<Twos>(from, to, size),
                (4, _) => copy_chunks::<Fours>(from, to, size),
                _ => copy_chunks::<Eights>(from, to, size),
            }
        }
    }
}

/// # Safety
/// As for [`copy`], with a size of one to two chunks.
#[inline(always)]
unsafe fn copy_ends<C: Chunk>(from: *const u8, to: *mut u8, size: usize) {
    let last = size - size_of::<C>();
    // SAFETY: by the contract.
    unsafe {
        let (head, tail) = (C::load(from), C::load(from.add(last)));
        head.store(to);
        tail.store(to.add(last));
    }
}

/// # Safety
/// As for [`copy`], with a size of at least one chunk.
#[inline(always)]
unsafe fn copy_chunks<C: Chunk>(from: *const u8, to: *mut u8, size: usize) {
    let width = size_of::<C>();
    let last = size - width;
    // SAFETY: by the contract. Each chunk is read before any store can reach it, and the two ends before all.
    unsafe {
        let (head, tail) = (C::load(from), C::load(from.add(last)));
        let copy_one = |at: usize| C::load(from.add(at)).store(to.add(at));
        let copy_four = |at: usize| {
            let load = |index: usize| C::load(from.add(at + index * width));
            let chunks = [load(0), load(1), load(2), load(3)];
            for (index, chunk) in chunks.into_iter().enumerate() {
                chunk.store(to.add(at + index * width));
            }
        };
        // Between the ends, the stores are aligned.
        let mut low = width - to.addr() % width;
        let mut high = size - (to.addr() + size) % width;
        if to.addr().wrapping_sub(from.addr()) >= size {
            while low + 4 * width <= high {
                copy_four(low);
                low += 4 * width;
            }
            while low < last {
                copy_one(low);
                low += width;
            }
        } else {
            while low + 4 * width <= high {
                high -= 4 * width;
                copy_four(high);
            }
            while high > width {
                high -= width;
                copy_one(high);
            }
        }
        head.store(to);
        tail.store(to.add(last));
    }
}

/// Copies `size` bytes. The ranges may overlap.
///
/// # Safety
/// Both ranges are valid, and `unit` divides their addresses and their size.
#[inline(always)]
pub unsafe fn copy(from: *const u8, to: *mut u8, size: usize, unit: Unit) {
    // SAFETY: by the contract.
    unsafe { if unit.0 == 1 { to.copy_from(from, size) } else { cpu::copy(from, to, size, unit) } }
}

/// Sets `size` bytes to `byte`.
///
/// # Safety
/// The range is valid, and `unit` divides its address and its size.
pub unsafe fn fill(to: *mut u8, size: usize, byte: u8, unit: Unit) {
    const PATTERN_BYTES: usize = 512;
    if unit.0 == 1 {
        // SAFETY: by the contract.
        return unsafe { to.write_bytes(byte, size) };
    }
    let pattern = [u64::from_ne_bytes([byte; 8]); PATTERN_BYTES / 8];
    for at in (0..size).step_by(PATTERN_BYTES) {
        // SAFETY: by the contract, and the pattern is aligned for any unit.
        unsafe { copy(pattern.as_ptr().cast(), to.add(at), PATTERN_BYTES.min(size - at), unit) };
    }
}

#[test]
fn a_copy_equals_memmove_at_every_size_and_overlap() {
    let original: Vec<u64> = (1..=128u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
    for unit in [2, 4, 8] {
        for size in (0..400).step_by(unit) {
            for (from, to) in (0..72).step_by(unit).flat_map(|at| [(40, at), (at, 40), (at, 512), (512, at)]) {
                let (mut actual, mut expected) = (original.clone(), original.clone());
                let [actual_bytes, expected_bytes] =
                    [&mut actual, &mut expected].map(|it| it.as_mut_ptr().cast::<u8>());
                // SAFETY: the ranges lie within the vectors.
                unsafe {
                    copy(actual_bytes.add(from), actual_bytes.add(to), size, Unit(unit));
                    expected_bytes.add(to).copy_from(expected_bytes.add(from), size);
                }
                assert_eq!(actual, expected, "{size} bytes from {from} to {to}");
            }
        }
    }
}
