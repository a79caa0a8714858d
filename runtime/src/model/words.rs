//! A row of words that grows without limit, and never moves one.

/// The length of the first chunk. Each of the others is twice as long as the one before.
const FIRST_CHUNK: usize = 128;

/// Words are zero until written, and are reached only through their addresses.
#[derive(Default)]
pub struct Words {
    chunks: Vec<Vec<usize>>,
}

/// The chunk of an index, and the place in it.
#[inline(always)]
fn locate(index: usize) -> (usize, usize) {
    let magnitude = (index + FIRST_CHUNK).ilog2();
    ((magnitude - FIRST_CHUNK.ilog2()) as usize, index + FIRST_CHUNK - (1 << magnitude))
}

impl Words {
    pub const fn new() -> Words {
        Words { chunks: Vec::new() }
    }

    /// The address of a word, which is valid until `shrink_to` drops it.
    #[inline(always)]
    pub fn at(&mut self, index: usize) -> *mut usize {
        let (chunk, offset) = locate(index);
        if chunk >= self.chunks.len() {
            self.grow(chunk);
        }
        self.chunks[chunk].as_mut_ptr().wrapping_add(offset)
    }

    #[cold]
    fn grow(&mut self, last: usize) {
        for chunk in self.chunks.len()..=last {
            self.chunks.push(vec![0; FIRST_CHUNK << chunk]);
        }
    }

    /// The index of the word at `address`, if that is one of these.
    pub fn index_of(&self, address: usize) -> Option<usize> {
        self.chunks.iter().find_map(|chunk| {
            let offset = address.wrapping_sub(chunk.as_ptr() as usize) / size_of::<usize>();
            (offset < chunk.len()).then(|| chunk.len() - FIRST_CHUNK + offset)
        })
    }

    /// Frees the chunks that lie well beyond the first `length` words.
    pub fn shrink_to(&mut self, length: usize) {
        self.chunks.truncate(locate(length).0 + 2);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_outlasts_growth_and_gives_its_index() {
        let mut words = Words::new();
        let addresses: Vec<usize> = (0..40 * FIRST_CHUNK).map(|index| words.at(index) as usize).collect();
        for (index, &address) in addresses.iter().enumerate() {
            assert_eq!(words.at(index) as usize, address);
            assert_eq!(words.index_of(address), Some(index));
        }
        assert_eq!(words.index_of(addresses.as_ptr() as usize), None);
    }
}
