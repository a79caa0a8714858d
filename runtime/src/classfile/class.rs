//! A parsed class and its members, with their attributes decoded on demand.

use super::reader::{Reader, rows};
use super::{Attributes, CodeAttribute, ConstantPool, CpIndex, Table, access};

/// A class file that has passed the format checks.
#[derive(Clone, Debug)]
pub struct ClassFile<'a> {
    pub bytes: &'a [u8],
    pub major: u16,
    pub minor: u16,
    pub pool: ConstantPool<'a>,
    pub access: u16,
    pub this_class: CpIndex,
    pub name: &'a [u8],
    pub super_name: Option<&'a [u8]>,
    pub interfaces: Vec<&'a [u8]>,
    pub fields: Table<'a, Member<'a>>,
    pub methods: Table<'a, Member<'a>>,
    pub attributes: Attributes<'a>,
    /// Where each entry of `BootstrapMethods` starts, so that linking a call site takes no search.
    pub(super) bootstrap_methods: Vec<Reader<'a>>,
}

/// A field, method or record component.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub access: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub attributes: Attributes<'a>,
}

/// An entry of the `InnerClasses` attribute.
#[derive(Clone, Copy, Debug)]
pub struct InnerClass<'a> {
    pub inner: CpIndex,
    pub outer: Option<CpIndex>,
    /// The simple name; an anonymous class has none.
    pub name: Option<&'a [u8]>,
    pub access: u16,
}

/// The `EnclosingMethod` attribute.
#[derive(Clone, Copy, Debug)]
pub struct EnclosingMethod<'a> {
    pub class: CpIndex,
    /// The name and descriptor; a class in an initialiser has none.
    pub method: Option<(&'a [u8], &'a [u8])>,
}

/// An entry of the `MethodParameters` attribute. Reflection checks the name, the parser does not.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: Option<CpIndex>,
    pub access: u16,
}

impl<'a> ClassFile<'a> {
    /// The name of the source file.
    pub fn source_file(&self) -> Option<&'a [u8]> {
        self.pool.utf8(self.open(b"SourceFile", 45)?.index()?)
    }

    /// The generic signature.
    pub fn signature(&self) -> Option<&'a [u8]> {
        self.attributes.signature(&self.pool)
    }

    /// The class that this one claims as its nest host.
    pub fn nest_host(&self) -> Option<CpIndex> {
        self.open(b"NestHost", 55)?.index()
    }

    /// The classes that may claim this one as their nest host.
    pub fn nest_members(&self) -> Vec<CpIndex> {
        self.open(b"NestMembers", 55).and_then(|mut reader| reader.indexes()).unwrap_or_default()
    }

    /// The permitted subclasses, if the class is sealed.
    pub fn permitted_subclasses(&self) -> Option<Vec<CpIndex>> {
        self.open(b"PermittedSubclasses", 61)?.indexes()
    }

    /// The entries of `InnerClasses`.
    pub fn inner_classes(&self) -> Vec<InnerClass<'a>> {
        let table = self.open(b"InnerClasses", 45).and_then(|mut reader| reader.table(8));
        rows(table.unwrap_or_default())
            .map(|[inner, outer, name, flags]| InnerClass {
                inner: CpIndex(inner),
                outer: CpIndex::optional(outer),
                name: self.pool.utf8(CpIndex(name)),
                access: class_access(flags, self.major),
            })
            .collect()
    }

    /// Where a local or anonymous class is declared.
    pub fn enclosing_method(&self) -> Option<EnclosingMethod<'a>> {
        let mut reader = self.open(b"EnclosingMethod", 49)?;
        Some(EnclosingMethod { class: reader.index()?, method: self.pool.name_and_type(reader.index()?) })
    }

    /// The components, if the class has a `Record` attribute. Their `access` is zero.
    pub fn record_components(&self) -> Option<Vec<Member<'a>>> {
        let mut reader = self.open(b"Record", 60)?;
        (0..reader.u16()?)
            .map(|_| {
                let (name, descriptor) = (self.pool.utf8(reader.index()?)?, self.pool.utf8(reader.index()?)?);
                Some(Member { access: 0, name, descriptor, attributes: Attributes::read(&mut reader)? })
            })
            .collect()
    }

    /// The method handle and static arguments of an entry of `BootstrapMethods`.
    pub fn bootstrap_method(&self, index: u16) -> Option<(CpIndex, Vec<CpIndex>)> {
        let mut reader = *self.bootstrap_methods.get(usize::from(index))?;
        Some((reader.index()?, reader.indexes()?))
    }

    fn open(&self, name: &[u8], since: u16) -> Option<Reader<'a>> {
        self.attributes.open(&self.pool, name, since)
    }
}

/// The flags of a class that have a meaning. Interfaces older than version 50 may omit `ABSTRACT`.
pub(super) fn class_access(flags: u16, major: u16) -> u16 {
    use access::*;
    const RECOGNISED: u16 =
        PUBLIC | PRIVATE | PROTECTED | STATIC | FINAL | SUPER | INTERFACE | ABSTRACT | SYNTHETIC | ANNOTATION | ENUM;
    let implied = if flags & INTERFACE != 0 && major < 50 { ABSTRACT } else { 0 };
    flags & RECOGNISED | implied
}

impl<'a> Member<'a> {
    /// A method's body. Native and abstract methods have none.
    pub fn code(&self, pool: &ConstantPool) -> Option<CodeAttribute<'a>> {
        CodeAttribute::read(self.attributes.open(pool, b"Code", 45)?)
    }

    /// A static field's initial value. The attribute means nothing on an instance field.
    pub fn constant_value(&self, pool: &ConstantPool) -> Option<CpIndex> {
        if self.access & access::STATIC == 0 {
            return None;
        }
        CpIndex::optional(self.attributes.open(pool, b"ConstantValue", 45)?.u16()?)
    }

    /// The classes in a method's `throws` clause.
    pub fn exceptions(&self, pool: &ConstantPool) -> Vec<CpIndex> {
        self.attributes.open(pool, b"Exceptions", 45).and_then(|mut reader| reader.indexes()).unwrap_or_default()
    }

    /// The generic signature.
    pub fn signature(&self, pool: &ConstantPool<'a>) -> Option<&'a [u8]> {
        self.attributes.signature(pool)
    }

    /// The entries of `MethodParameters`, if the method has that attribute.
    pub fn parameters(&self, pool: &ConstantPool) -> Option<Vec<Parameter>> {
        let mut reader = self.attributes.open(pool, b"MethodParameters", 45)?;
        let count = usize::from(reader.u8()?);
        Some(
            rows(reader.take(count * 4)?)
                .map(|[name, access]| Parameter { name: CpIndex::optional(name), access })
                .collect(),
        )
    }

    /// The descriptors of the run-time visible annotations.
    pub fn annotation_types<'p>(&self, pool: &'p ConstantPool<'a>) -> impl Iterator<Item = &'a [u8]> + use<'a, 'p> {
        self.attributes.annotation_types(pool)
    }
}
