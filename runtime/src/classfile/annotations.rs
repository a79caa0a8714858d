//! The attributes that hold annotations (JVMS §4.7.16 to §4.7.22), as far as their constant-pool indexes go.

use super::CpIndex;
use super::reader::Reader;

/// Nesting beyond this counts as malformed, which bounds the recursion.
const MAX_DEPTH: u32 = 256;

#[derive(Clone, Copy)]
pub enum Annotations {
    Declaration,
    Parameters,
    Types,
    /// The default value of an annotation's element.
    Default,
}

impl Annotations {
    pub fn attribute_name(self) -> &'static [u8] {
        match self {
            Self::Declaration => b"RuntimeVisibleAnnotations",
            Self::Parameters => b"RuntimeVisibleParameterAnnotations",
            Self::Types => b"RuntimeVisibleTypeAnnotations",
            Self::Default => b"AnnotationDefault",
        }
    }

    /// A copy of such an attribute with each index replaced, up to the first fault in its format.
    pub fn renumber<E>(self, bytes: &[u8], mut map: impl FnMut(CpIndex) -> Result<CpIndex, E>) -> Result<Vec<u8>, E> {
        let mut walker = Walker { reader: Reader::new(bytes), indexes: Vec::new() };
        walker.attribute(self);
        let mut copy = bytes.to_vec();
        for (index, following) in walker.indexes {
            copy[bytes.len() - following - 2..][..2].copy_from_slice(&map(index)?.0.to_be_bytes());
        }
        Ok(copy)
    }
}

struct Walker<'a> {
    reader: Reader<'a>,
    /// Each with the number of bytes after it.
    indexes: Vec<(CpIndex, usize)>,
}

impl Walker<'_> {
    fn attribute(&mut self, kind: Annotations) -> Option<()> {
        match kind {
            Annotations::Declaration => (0..self.reader.u16()?).try_for_each(|_| self.annotation(0)),
            Annotations::Parameters => {
                (0..self.reader.u8()?).try_for_each(|_| self.attribute(Annotations::Declaration))
            }
            Annotations::Types => (0..self.reader.u16()?).try_for_each(|_| self.type_annotation()),
            Annotations::Default => self.element_value(0),
        }
    }

    fn index(&mut self) -> Option<()> {
        let index = self.reader.index()?;
        self.indexes.push((index, self.reader.rest().len()));
        Some(())
    }

    fn type_annotation(&mut self) -> Option<()> {
        // The other targets occur only in code, which reflection does not show.
        let target_length = match self.reader.u8()? {
            0x13..=0x15 => 0,
            0x00 | 0x01 | 0x16 => 1,
            0x10..=0x12 | 0x17 => 2,
            _ => return None,
        };
        self.reader.take(target_length)?;
        let path_length = self.reader.u8()?;
        self.reader.take(2 * usize::from(path_length))?;
        self.annotation(0)
    }

    fn annotation(&mut self, depth: u32) -> Option<()> {
        self.index()?;
        (0..self.reader.u16()?).try_for_each(|_| {
            self.index()?;
            self.element_value(depth)
        })
    }

    fn element_value(&mut self, depth: u32) -> Option<()> {
        if depth > MAX_DEPTH {
            return None;
        }
        match self.reader.u8()? {
            b'e' => (0..2).try_for_each(|_| self.index()),
            b'[' => (0..self.reader.u16()?).try_for_each(|_| self.element_value(depth + 1)),
            b'@' => self.annotation(depth + 1),
            _ => self.index(),
        }
    }
}
