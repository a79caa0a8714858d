//! Attribute tables (JVMS 4.7) and the annotations in them.

use super::ConstantPool;
use super::reader::Reader;

/// A table of attributes, searched on demand.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes<'a> {
    /// The attributes, without their count.
    pub(super) bytes: &'a [u8],
}

impl<'a> Attributes<'a> {
    /// Steps over a counted table.
    #[inline]
    pub(super) fn read(reader: &mut Reader<'a>) -> Option<Self> {
        let count = reader.u16()?;
        let start = reader.rest();
        for _ in 0..count {
            reader.u16()?;
            let length = reader.u32()?;
            reader.take(length as usize)?;
        }
        Some(Attributes { bytes: &start[..start.len() - reader.rest().len()] })
    }

    /// The contents of the first attribute called `name`.
    pub fn find(&self, pool: &ConstantPool, name: &[u8]) -> Option<&'a [u8]> {
        self.find_all(pool, name).next()
    }

    /// The contents of every attribute called `name`.
    pub fn find_all(self, pool: &ConstantPool, name: &[u8]) -> impl Iterator<Item = &'a [u8]> {
        let mut reader = Reader::new(self.bytes);
        std::iter::from_fn(move || {
            loop {
                let (index, length) = (reader.index()?, reader.u32()?);
                let contents = reader.take(length as usize)?;
                if pool.utf8(index) == Some(name) {
                    return Some(contents);
                }
            }
        })
    }

    /// Opens the attribute `name`, which means nothing in class files older than `since`.
    pub(super) fn open(&self, pool: &ConstantPool, name: &[u8], since: u16) -> Option<Reader<'a>> {
        if pool.major < since { None } else { self.find(pool, name).map(Reader::new) }
    }

    /// The generic signature.
    pub(super) fn signature(&self, pool: &ConstantPool<'a>) -> Option<&'a [u8]> {
        pool.utf8(self.open(pool, b"Signature", 49)?.index()?)
    }

    /// The descriptors of the run-time visible annotations, up to the first malformed one.
    pub fn annotation_types<'p>(&self, pool: &'p ConstantPool<'a>) -> impl Iterator<Item = &'a [u8]> + use<'a, 'p> {
        let mut reader = self.open(pool, b"RuntimeVisibleAnnotations", 49).unwrap_or(Reader::new(&[]));
        (0..reader.u16().unwrap_or(0)).map_while(move |_| {
            let descriptor = pool.utf8(reader.index()?)?;
            skip_element_value_pairs(&mut reader, 0)?;
            Some(descriptor)
        })
    }
}

/// Nesting beyond this counts as malformed, which bounds the recursion.
const MAX_ANNOTATION_DEPTH: u32 = 64;

fn skip_element_value_pairs(reader: &mut Reader, depth: u32) -> Option<()> {
    (0..reader.u16()?).try_for_each(|_| {
        reader.index()?;
        skip_element_value(reader, depth)
    })
}

fn skip_element_value(reader: &mut Reader, depth: u32) -> Option<()> {
    if depth > MAX_ANNOTATION_DEPTH {
        return None;
    }
    match reader.u8()? {
        b'e' => reader.take(4).map(drop),
        b'[' => (0..reader.u16()?).try_for_each(|_| skip_element_value(reader, depth + 1)),
        b'@' => {
            reader.index()?;
            skip_element_value_pairs(reader, depth + 1)
        }
        _ => reader.index().map(drop),
    }
}
