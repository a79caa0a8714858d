//! HPROF's records and values. Numbers are big-endian.
//!
//! ```text
//! file:    "JAVA PROFILE 1.0.2\0", size of an identifier (4), milliseconds since 1970 (8), records
//! record:  tag (1), microseconds since that time (4), length of the body (4), body
//! ```
//!
//! The body of a segment is a run of *items*, which have a tag and no length. None spans two segments.

use crate::classfile::BasicType;
use crate::model::Obj;
use rustc_hash::FxHashMap;
use std::io::{self, BufWriter, Write};
use std::time::UNIX_EPOCH;

const ID_SIZE: usize = size_of::<u64>();
/// A segment ends with the first item that takes it beyond this.
const SEGMENT_SIZE: usize = 1 << 20;
pub const LARGEST_ITEM: usize = u32::MAX as usize;

/// The stack trace without frames. Each object names it as the place where it was made.
pub const EMPTY_TRACE: u32 = 1;

#[derive(Clone, Copy)]
pub enum Record {
    Utf8 = 0x01,
    LoadClass = 0x02,
    Frame = 0x04,
    Trace = 0x05,
    Segment = 0x1c,
    End = 0x2c,
}

#[derive(Clone, Copy)]
pub enum Item {
    RootJniGlobal = 0x01,
    RootJniLocal = 0x02,
    RootJavaFrame = 0x03,
    RootStickyClass = 0x05,
    RootMonitorUsed = 0x07,
    RootThread = 0x08,
    Class = 0x20,
    Instance = 0x21,
    ObjectArray = 0x22,
    PrimitiveArray = 0x23,
    RootUnknown = 0xff,
}

/// Of an object, a text or a frame. Zero is null.
#[derive(Clone, Copy, Default)]
pub struct Id(pub u64);

impl Id {
    pub fn of<'t>(object: impl Into<Option<Obj<'t>>>) -> Id {
        Id(Obj::bits(object.into()))
    }
}

pub fn size_of_value(ty: BasicType) -> usize {
    if ty == BasicType::Reference { ID_SIZE } else { 1 << crate::model::layout::size_shift(ty) }
}

#[derive(Default)]
pub struct Body(Vec<u8>);

impl Body {
    pub fn u2(&mut self, value: u16) -> &mut Body {
        self.bytes(&value.to_be_bytes())
    }

    pub fn u4(&mut self, value: u32) -> &mut Body {
        self.bytes(&value.to_be_bytes())
    }

    pub fn id(&mut self, id: Id) -> &mut Body {
        self.bytes(&id.0.to_be_bytes())
    }

    /// Primitive types have the codes of `newarray`.
    pub fn ty(&mut self, ty: BasicType) -> &mut Body {
        self.bytes(&[if ty == BasicType::Reference { 2 } else { ty as u8 }])
    }

    /// `bits` are a `Variable`'s.
    #[inline]
    pub fn value(&mut self, ty: BasicType, bits: u64) -> &mut Body {
        self.bytes(&bits.to_be_bytes()[ID_SIZE - size_of_value(ty)..])
    }

    pub fn append(&mut self, other: &Body) -> &mut Body {
        self.bytes(&other.0)
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Body {
        self.0.extend_from_slice(bytes);
        self
    }
}

pub struct Writer<'f> {
    file: BufWriter<&'f mut dyn Write>,
    segment: Body,
    texts: FxHashMap<Vec<u8>, Id>,
}

impl<'f> Writer<'f> {
    pub fn start(file: &'f mut dyn Write) -> io::Result<Writer<'f>> {
        let mut out = Writer { file: BufWriter::new(file), segment: Body::default(), texts: <_>::default() };
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        out.put(&Body::default().bytes(b"JAVA PROFILE 1.0.2\0").u4(ID_SIZE as u32).bytes(&now.to_be_bytes()).0)?;
        out.record(Record::Trace, Body::default().u4(EMPTY_TRACE).u4(0).u4(0))?;
        Ok(out)
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)
    }

    fn header(&mut self, record: Record, length: usize) -> io::Result<()> {
        let length = u32::try_from(length).map_err(|_| io::Error::other("a record is too long for HPROF"))?;
        self.put(&Body::default().bytes(&[record as u8]).u4(0).u4(length).0)
    }

    /// It comes before the segment that is being filled.
    pub fn record(&mut self, record: Record, body: &Body) -> io::Result<()> {
        self.header(record, body.0.len())?;
        self.put(&body.0)
    }

    /// Writes each text once.
    pub fn text(&mut self, text: &[u8]) -> io::Result<Id> {
        if let Some(&id) = self.texts.get(text) {
            return Ok(id);
        }
        let id = Id(self.texts.len() as u64 + 1);
        self.texts.insert(text.to_vec(), id);
        self.record(Record::Utf8, Body::default().id(id).bytes(text)).map(|()| id)
    }

    /// Begins an item, whose rest the caller adds.
    pub fn item(&mut self, item: Item, id: Id) -> io::Result<&mut Body> {
        if self.segment.0.len() >= SEGMENT_SIZE {
            self.end_segment()?;
        }
        Ok(self.segment.bytes(&[item as u8]).id(id))
    }

    /// An item of `head` and then `size` more bytes, which `add_part` adds bit by bit until it has none left. A long one
    /// gets a segment of its own, and is never all in memory.
    pub fn long_item(
        &mut self,
        item: Item,
        head: impl FnOnce(&mut Body),
        size: usize,
        mut add_part: impl FnMut(&mut Body) -> Option<()>,
    ) -> io::Result<()> {
        if self.segment.0.len() + size >= SEGMENT_SIZE {
            self.end_segment()?;
        }
        head(self.segment.bytes(&[item as u8]));
        if size < SEGMENT_SIZE {
            while add_part(&mut self.segment).is_some() {}
            return Ok(());
        }
        self.header(Record::Segment, self.segment.0.len() + size)?;
        while add_part(&mut self.segment).is_some() {
            self.drain()?;
        }
        Ok(())
    }

    fn drain(&mut self) -> io::Result<()> {
        self.file.write_all(&self.segment.0).map(|()| self.segment.0.clear())
    }

    fn end_segment(&mut self) -> io::Result<()> {
        if !self.segment.0.is_empty() {
            self.header(Record::Segment, self.segment.0.len())?;
        }
        self.drain()
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.end_segment()?;
        self.header(Record::End, 0)?;
        self.file.flush()
    }
}
