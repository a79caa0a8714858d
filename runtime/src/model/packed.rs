//! Tables of small numbers that never change, in as few bits as they need.

use serde::{Deserialize, Serialize};

/// Each number is read as part of a whole word, which may reach so far past the last.
const PADDING: usize = size_of::<u64>();

/// Rows of `N` numbers, each found without a search. A column has the width of its largest number.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(serialize = "[u8; N]: Serialize", deserialize = "[u8; N]: Deserialize<'de>"))]
pub struct Packed<const N: usize> {
    #[serde(with = "serde_bytes")]
    bits: Box<[u8]>,
    length: u32,
    /// The bit after each column, within a row.
    ends: [u8; N],
}

impl<const N: usize> Packed<N> {
    pub fn new(rows: &[[u32; N]]) -> Self {
        const { assert!(0 < N && 32 * N <= u8::MAX as usize) };
        let mut width = 0;
        let ends = std::array::from_fn(|column| {
            width += (u32::BITS - rows.iter().fold(0, |all, row| all | row[column]).leading_zeros()) as u8;
            width
        });
        let size = if rows.is_empty() { 0 } else { rows.len() * usize::from(width) / 8 + PADDING };
        let length = rows.len().try_into().expect("a method's tables are far shorter");
        let mut table = Packed { bits: vec![0; size].into(), length, ends };
        for (index, row) in rows.iter().enumerate() {
            for (column, &number) in row.iter().enumerate() {
                let (bit, _) = table.place(index, column);
                let word = table.word_at(bit) | u64::from(number) << (bit % 8);
                table.bits[bit / 8..][..PADDING].copy_from_slice(&word.to_le_bytes());
            }
        }
        table
    }

    /// The first bit of a number, and its width.
    #[inline(always)]
    fn place(&self, index: usize, column: usize) -> (usize, u8) {
        let start = if column == 0 { 0 } else { self.ends[column - 1] };
        (index * usize::from(self.ends[N - 1]) + usize::from(start), self.ends[column] - start)
    }

    #[inline(always)]
    fn word_at(&self, bit: usize) -> u64 {
        u64::from_le_bytes(*self.bits[bit / 8..].first_chunk().expect("the table is padded"))
    }

    #[inline(always)]
    fn number(&self, index: usize, column: usize) -> u32 {
        let (bit, width) = self.place(index, column);
        (self.word_at(bit) >> (bit % 8) & ((1 << width) - 1)) as u32
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<[u32; N]> {
        (index < self.length as usize).then(|| std::array::from_fn(|column| self.number(index, column)))
    }

    /// The row that begins with `key`, in a table that is sorted by its first column.
    #[inline]
    pub fn find(&self, key: u32) -> Option<[u32; N]> {
        let (mut first, mut count) = (0, self.length as usize);
        while count > 1 {
            let middle = first + count / 2;
            first = std::hint::select_unpredictable(self.number(middle, 0) <= key, middle, first);
            count -= count / 2;
        }
        self.get(first).filter(|row| row[0] == key)
    }

    pub fn allocated_bytes(&self) -> usize {
        self.bits.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_of_any_widths_come_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in (0..40).cycle().take(4000) {
            let masks = [(); 4].map(|()| u32::MAX.unbounded_shr(random.u32(0..=32)));
            let rows: Vec<[u32; 4]> = (0..length).map(|_| masks.map(|mask| random.u32(..) & mask)).collect();
            let saved = postcard::to_stdvec(&Packed::new(&rows)).unwrap();
            let table: Packed<4> = postcard::from_bytes(&saved).unwrap();
            assert!((0..=length).all(|index| table.get(index) == rows.get(index).copied()), "{rows:?}");
        }
    }

    #[test]
    fn only_the_keys_that_are_there_are_found() {
        for length in 0..40 {
            let rows: Vec<[u32; 2]> = (0..length).map(|index| [3 * index + 1, index]).collect();
            let table = Packed::new(&rows);
            assert!((0..130).all(|key| table.find(key) == rows.iter().copied().find(|row| row[0] == key)));
        }
    }
}
