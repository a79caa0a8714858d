//! A bit for each granule, or each block, of the old space.

use crate::arch::{self, memory::Mapping};
use crate::model::layout::OLD_SPACE;
use std::io;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const WORD: usize = u64::BITS as usize;

/// Bits are named by the addresses that they stand for, which are multiples of the unit. Any thread may read a word, but
/// only one at a time may write it.
#[derive(Clone, Copy)]
pub struct Bitmap {
    words: &'static [AtomicU64],
    /// The base-2 logarithm of the unit.
    shift: u32,
}

impl Bitmap {
    /// All clear, for the first `size` bytes of the old space. It is never freed.
    pub fn new(size: usize, shift: u32) -> io::Result<Bitmap> {
        let words = (size >> shift) / WORD + 1;
        // SAFETY: an atomic integer may be zero.
        Ok(Bitmap { words: unsafe { Mapping::new(words * size_of::<u64>())?.into_table() }, shift })
    }

    #[inline(always)]
    fn bit(self, address: usize) -> usize {
        (address - OLD_SPACE) >> self.shift
    }

    #[inline(always)]
    fn address(self, bit: usize) -> usize {
        OLD_SPACE + (bit << self.shift)
    }

    #[inline(always)]
    pub fn is_set(self, address: usize) -> bool {
        let bit = self.bit(address);
        self.words[bit / WORD].load(Relaxed) >> (bit % WORD) & 1 != 0
    }

    #[inline(always)]
    pub fn prefetch(self, address: usize) {
        arch::prefetch(self.words.as_ptr().wrapping_add(self.bit(address) / WORD).addr());
    }

    /// Visits each word with the mask of its bits that lie in the range.
    #[inline(always)]
    fn for_each_word(self, range: Range<usize>, mut visit: impl FnMut(&AtomicU64, u64)) {
        if range.is_empty() {
            return;
        }
        let (first, last) = (self.bit(range.start), self.bit(range.end - 1));
        let (head, tail) = (!0 << (first % WORD), !0 >> (WORD - 1 - last % WORD));
        if first / WORD == last / WORD {
            return visit(&self.words[first / WORD], head & tail);
        }
        visit(&self.words[first / WORD], head);
        for word in &self.words[first / WORD + 1..last / WORD] {
            visit(word, !0);
        }
        visit(&self.words[last / WORD], tail);
    }

    #[inline(always)]
    pub fn set(self, range: Range<usize>) {
        self.for_each_word(range, |word, mask| word.store(word.load(Relaxed) | mask, Relaxed));
    }

    /// Words that are clear already are not written, and so take no memory.
    pub fn clear(self, range: Range<usize>) {
        self.for_each_word(range, |word, mask| {
            let bits = word.load(Relaxed);
            if bits & mask != 0 {
                word.store(bits & !mask, Relaxed);
            }
        });
    }

    /// The bytes that the set bits in the range stand for.
    #[inline(always)]
    pub fn bytes_set(self, range: Range<usize>) -> usize {
        let mut count = 0;
        self.for_each_word(range, |word, mask| count += (word.load(Relaxed) & mask).count_ones() as usize);
        count << self.shift
    }

    /// The word of 64 bits in which that of the address lies.
    #[inline(always)]
    pub fn word_at(self, address: usize) -> u64 {
        self.words[self.bit(address) / WORD].load(Relaxed)
    }

    #[inline(always)]
    pub fn next_set(self, range: Range<usize>) -> Option<usize> {
        self.next_unlike(0, range)
    }

    #[inline(always)]
    pub fn next_clear(self, range: Range<usize>) -> Option<usize> {
        self.next_unlike(!0, range)
    }

    #[inline(always)]
    fn next_unlike(self, pattern: u64, range: Range<usize>) -> Option<usize> {
        if range.is_empty() {
            return None;
        }
        let (first, last) = (self.bit(range.start), self.bit(range.end - 1));
        let mut index = first / WORD;
        let mut bits = (self.words[index].load(Relaxed) ^ pattern) & !0 << (first % WORD);
        while bits == 0 {
            if index == last / WORD {
                return None;
            }
            index += 1;
            bits = self.words[index].load(Relaxed) ^ pattern;
        }
        let found = index * WORD + bits.trailing_zeros() as usize;
        (found <= last).then(|| self.address(found))
    }

    /// The first run of clear bits in the range.
    #[inline]
    pub fn next_gap(self, range: Range<usize>) -> Option<Range<usize>> {
        let start = self.next_clear(range.clone())?;
        Some(start..self.next_set(start..range.end).unwrap_or(range.end))
    }

    /// Gives back the memory of the bits for the range.
    ///
    /// # Safety
    /// They are clear, and nobody sets one meanwhile.
    pub unsafe fn release(self, range: Range<usize>) {
        let words = &self.words[self.bit(range.start).div_ceil(WORD)..];
        let count = (self.bit(range.end) / WORD).saturating_sub(self.bit(range.start).div_ceil(WORD));
        let memory = words[..count].as_ptr_range();
        // SAFETY: by the contract, the words read the same afterwards.
        unsafe { arch::memory::release(memory.start.addr()..memory.end.addr()) };
    }
}
