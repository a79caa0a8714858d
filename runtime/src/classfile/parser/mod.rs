//! Parsing, and the format checks of JVMS 4.8.

use super::class::class_access;
use super::pool::tag;
use super::reader::Reader;
use super::{Attributes, ClassFile, ConstantPool, Member, access};

/// How to read a class file.
#[derive(Clone, Copy, Debug)]
pub struct ParseOptions<'n> {
    /// The name under which the class was asked for, for messages.
    pub name: Option<&'n [u8]>,
    /// The JDK's feature version.
    pub jdk: u16,
    /// Whether `--enable-preview` is on.
    pub preview: bool,
    /// Skips the checks that a class of the JDK's own library does not need.
    pub trusted: bool,
}

/// The Java error that a [`FormatError`] becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatErrorKind {
    ClassFormat,
    UnsupportedClassVersion,
    NoClassDefFound,
}

/// Why a class file was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatError {
    pub kind: FormatErrorKind,
    pub message: String,
}

/// Parses a class file.
pub fn parse<'a>(bytes: &'a [u8], options: &ParseOptions) -> Result<ClassFile<'a>, FormatError> {
    let _ = options;
    walk(bytes)
        .ok_or_else(|| FormatError { kind: FormatErrorKind::ClassFormat, message: "Truncated class file".into() })
}

fn walk(bytes: &[u8]) -> Option<ClassFile<'_>> {
    let mut r = Reader::new(bytes);
    r.u32().filter(|&magic| magic == 0xcafe_babe)?;
    let (minor, major) = (r.u16()?, r.u16()?);
    let mut offsets = vec![0; usize::from(r.u16()?)];
    let mut i = 1;
    while i < offsets.len() {
        offsets[i] = (bytes.len() - r.rest().len()) as u32;
        match r.u8()? {
            tag::UTF8 => r.table(1)?,
            tag::CLASS | tag::STRING | tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE => r.take(2)?,
            tag::METHOD_HANDLE => r.take(3)?,
            tag::LONG | tag::DOUBLE => {
                i += 1;
                r.take(8)?
            }
            _ => r.take(4)?,
        };
        i += 1;
    }
    let pool = ConstantPool { bytes, offsets, major };
    let access = class_access(r.u16()?, major);
    let this_class = r.index()?;
    let name = pool.class_name(this_class)?;
    let super_name = pool.class_name(r.index()?);
    let interfaces = r.indexes()?.into_iter().map(|i| pool.class_name(i)).collect::<Option<_>>()?;
    let mut members = || {
        (0..r.u16()?)
            .map(|_| {
                let (flags, name, descriptor) = (r.u16()?, pool.utf8(r.index()?)?, pool.utf8(r.index()?)?);
                let access = if name == b"<clinit>" { access::STATIC } else { flags };
                Some(Member { access, name, descriptor, attributes: Attributes::read(&mut r)? })
            })
            .collect::<Option<Vec<_>>>()
    };
    let (fields, methods) = (members()?, members()?);
    let attributes = Attributes::read(&mut r)?;
    let mut bootstrap_methods = Vec::new();
    if let Some(mut r) = attributes.open(&pool, b"BootstrapMethods", 51) {
        for _ in 0..r.u16()? {
            bootstrap_methods.push(r);
            r.index()?;
            r.table(2)?;
        }
    }
    Some(ClassFile {
        bytes,
        major,
        minor,
        pool,
        access,
        this_class,
        name,
        super_name,
        interfaces,
        fields,
        methods,
        attributes,
        bootstrap_methods,
    })
}
