//! The constant pool (JVMS 4.4), read in place.

use super::reader::Reader;
use super::{CpIndex, Table};

/// The first byte of a pool entry.
pub(crate) mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const LONG: u8 = 5;
    pub const DOUBLE: u8 = 6;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELD: u8 = 9;
    pub const METHOD: u8 = 10;
    pub const INTERFACE_METHOD: u8 = 11;
    pub const NAME_AND_TYPE: u8 = 12;
    pub const METHOD_HANDLE: u8 = 15;
    pub const METHOD_TYPE: u8 = 16;
    pub const DYNAMIC: u8 = 17;
    pub const INVOKE_DYNAMIC: u8 = 18;
    pub const MODULE: u8 = 19;
    pub const PACKAGE: u8 = 20;
}

/// What a method handle does (JVMS 5.4.3.5).
pub mod reference_kind {
    pub const GET_FIELD: u8 = 1;
    pub const GET_STATIC: u8 = 2;
    pub const PUT_FIELD: u8 = 3;
    pub const PUT_STATIC: u8 = 4;
    pub const INVOKE_VIRTUAL: u8 = 5;
    pub const INVOKE_STATIC: u8 = 6;
    pub const INVOKE_SPECIAL: u8 = 7;
    pub const NEW_INVOKE_SPECIAL: u8 = 8;
    pub const INVOKE_INTERFACE: u8 = 9;
}

/// A pool entry, with the names that it refers to looked up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'a> {
    /// Index zero, an index out of range, or the slot after a `long` or `double`.
    Invalid,
    Utf8(&'a [u8]),
    Integer(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class(&'a [u8]),
    String(&'a [u8]),
    Field(MemberRef<'a>),
    Method(MemberRef<'a>),
    InterfaceMethod(MemberRef<'a>),
    NameAndType {
        name: &'a [u8],
        descriptor: &'a [u8],
    },
    MethodHandle {
        kind: u8,
        reference: CpIndex,
    },
    MethodType(&'a [u8]),
    Dynamic(DynamicRef<'a>),
    InvokeDynamic(DynamicRef<'a>),
}

/// A symbolic reference to a field or method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberRef<'a> {
    pub class: CpIndex,
    pub name_and_type: CpIndex,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

/// A dynamically computed constant or call site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DynamicRef<'a> {
    /// An index into the `BootstrapMethods` attribute.
    pub bootstrap: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

/// The constant pool of a class file.
#[derive(Clone, Debug)]
pub struct ConstantPool<'a> {
    pub(super) bytes: &'a [u8],
    /// Where each entry's tag is in `bytes`. Zero marks an unusable slot.
    pub(super) offsets: Table<'a, u32>,
    /// The class file's version, which decides the attributes that count.
    pub(super) major: u16,
}

impl<'a> ConstantPool<'a> {
    /// The `constant_pool_count`: one more than the last index.
    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    /// Whether the pool has no entry.
    pub fn is_empty(&self) -> bool {
        self.offsets.len() <= 1
    }

    /// The entries as the class file has them.
    pub fn encoded(&self) -> &'a [u8] {
        const START: usize = 10;
        let Some(&last) = self.offsets.iter().rfind(|&&offset| offset != 0) else { return &[] };
        let size = match self.bytes[last as usize..] {
            [tag::UTF8, high, low, ..] => 3 + usize::from(u16::from_be_bytes([high, low])),
            [tag::LONG | tag::DOUBLE, ..] => 9,
            [tag::METHOD_HANDLE, ..] => 4,
            [tag::CLASS | tag::STRING | tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE, ..] => 3,
            _ => 5,
        };
        &self.bytes[START..last as usize + size]
    }

    /// The entry at `index`.
    pub fn get(&self, index: CpIndex) -> Constant<'a> {
        self.decode(index).unwrap_or(Constant::Invalid)
    }

    /// The text of a `Utf8` entry.
    #[inline]
    pub fn utf8(&self, index: CpIndex) -> Option<&'a [u8]> {
        self.body(index, tag::UTF8)?.table(1)
    }

    /// The name in a `Class` entry.
    #[inline]
    pub fn class_name(&self, index: CpIndex) -> Option<&'a [u8]> {
        self.utf8(self.body(index, tag::CLASS)?.index()?)
    }

    /// A `Fieldref`, `Methodref` or `InterfaceMethodref` entry.
    pub fn member(&self, index: CpIndex) -> Option<MemberRef<'a>> {
        let (tag::FIELD..=tag::INTERFACE_METHOD, mut body) = self.entry(index)? else { return None };
        let (class, name_and_type) = (body.index()?, body.index()?);
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Some(MemberRef { class, name_and_type, name, descriptor })
    }

    #[inline]
    pub fn is_field(&self, index: CpIndex) -> bool {
        self.tag(index) == tag::FIELD
    }

    #[inline]
    pub fn is_interface_method(&self, index: CpIndex) -> bool {
        self.tag(index) == tag::INTERFACE_METHOD
    }

    /// Whether the entry is more than a part of others.
    #[inline]
    pub fn is_resolvable(&self, index: CpIndex) -> bool {
        !matches!(self.tag(index), 0 | tag::UTF8 | tag::NAME_AND_TYPE)
    }

    /// The name and descriptor in a `NameAndType` entry.
    #[inline]
    pub fn name_and_type(&self, index: CpIndex) -> Option<(&'a [u8], &'a [u8])> {
        let mut body = self.body(index, tag::NAME_AND_TYPE)?;
        Some((self.utf8(body.index()?)?, self.utf8(body.index()?)?))
    }

    /// The `NameAndType` entry that a reference to a member or a call site uses.
    pub fn name_and_type_of(&self, index: CpIndex) -> Option<CpIndex> {
        let (tag::FIELD..=tag::INTERFACE_METHOD | tag::INVOKE_DYNAMIC, mut body) = self.entry(index)? else {
            return None;
        };
        let _class_or_bootstrap_method = body.u16()?;
        body.index()
    }

    /// The tag at `index`, or zero where there is no entry.
    #[inline]
    pub(crate) fn tag(&self, index: CpIndex) -> u8 {
        self.entry(index).map_or(0, |(tag, _)| tag)
    }

    #[inline]
    pub(super) fn entry(&self, index: CpIndex) -> Option<(u8, Reader<'a>)> {
        let offset = *self.offsets.get(usize::from(index.0)).filter(|&&offset| offset != 0)?;
        let mut reader = Reader::new(self.bytes.get(offset as usize..)?);
        Some((reader.u8()?, reader))
    }

    #[inline]
    fn body(&self, index: CpIndex, expected: u8) -> Option<Reader<'a>> {
        self.entry(index).and_then(|(tag, body)| (tag == expected).then_some(body))
    }

    fn dynamic(&self, mut body: Reader<'a>) -> Option<DynamicRef<'a>> {
        let bootstrap = body.u16()?;
        let (name, descriptor) = self.name_and_type(body.index()?)?;
        Some(DynamicRef { bootstrap, name, descriptor })
    }

    fn decode(&self, index: CpIndex) -> Option<Constant<'a>> {
        let (tag, mut body) = self.entry(index)?;
        Some(match tag {
            tag::UTF8 => Constant::Utf8(body.table(1)?),
            tag::INTEGER => Constant::Integer(body.u32()? as i32),
            tag::FLOAT => Constant::Float(f32::from_bits(body.u32()?)),
            tag::LONG => Constant::Long(body.u64()? as i64),
            tag::DOUBLE => Constant::Double(f64::from_bits(body.u64()?)),
            tag::CLASS => Constant::Class(self.utf8(body.index()?)?),
            tag::STRING => Constant::String(self.utf8(body.index()?)?),
            tag::FIELD => Constant::Field(self.member(index)?),
            tag::METHOD => Constant::Method(self.member(index)?),
            tag::INTERFACE_METHOD => Constant::InterfaceMethod(self.member(index)?),
            tag::NAME_AND_TYPE => {
                let (name, descriptor) = self.name_and_type(index)?;
                Constant::NameAndType { name, descriptor }
            }
            tag::METHOD_HANDLE => Constant::MethodHandle { kind: body.u8()?, reference: body.index()? },
            tag::METHOD_TYPE => Constant::MethodType(self.utf8(body.index()?)?),
            tag::DYNAMIC => Constant::Dynamic(self.dynamic(body)?),
            tag::INVOKE_DYNAMIC => Constant::InvokeDynamic(self.dynamic(body)?),
            _ => return None,
        })
    }
}
