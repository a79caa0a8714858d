//! A cursor over big-endian data.

use super::CpIndex;

/// Each read gives `None` at the end of the data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Reader { rest: bytes }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(*taken)
    }

    #[inline]
    pub fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_be_bytes)
    }

    #[inline]
    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_be_bytes)
    }

    #[inline]
    pub fn index(&mut self) -> Option<CpIndex> {
        self.u16().map(CpIndex)
    }

    /// A 16-bit count, then that many rows of `row_size` bytes.
    #[inline]
    pub fn table(&mut self, row_size: usize) -> Option<&'a [u8]> {
        let count = self.u16()?;
        self.take(usize::from(count) * row_size)
    }

    /// A 16-bit count, then that many pool indexes.
    pub fn indexes(&mut self) -> Option<Vec<CpIndex>> {
        Some(rows(self.table(2)?).map(|[index]| CpIndex(index)).collect())
    }
}

/// The rows of a table with `N` 16-bit columns.
pub(crate) fn rows<const N: usize>(table: &[u8]) -> impl ExactSizeIterator<Item = [u16; N]> + Clone {
    table.chunks_exact(2 * N).map(|row| std::array::from_fn(|i| u16::from_be_bytes([row[2 * i], row[2 * i + 1]])))
}
