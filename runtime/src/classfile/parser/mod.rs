//! Parsing, and the format checks of JVMS 4.8.
//!
//! One pass reads the file from start to end. A file with several faults must give the error that `java` gives,
//! so the order of the checks matters. A trusted class is only walked: the accessors tolerate any fault in it.

mod class_attributes;
mod code_attribute;
mod constants;
mod flags;
mod members;
mod names;
mod version;

use rustc_hash::FxHashSet;

use super::reader::Reader;
use super::{Attributes, ClassFile, ConstantPool, CpIndex, access, mutf8};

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
    /// The class's own name and then its interfaces', as far as they were read. `java` acts on each as it reads it.
    pub names: Vec<Vec<u8>>,
}

/// Boxed, so that the results of the many small reads fit in registers.
type Parsed<T = ()> = Result<T, Box<FormatError>>;

/// Parses a class file and checks its format.
pub fn parse<'a>(bytes: &'a [u8], options: &ParseOptions) -> Result<ClassFile<'a>, FormatError> {
    let mut parser = Parser {
        reader: Reader::new(bytes),
        pool: ConstantPool { bytes, offsets: Vec::new(), major: 0 },
        options,
        major: 0,
        own_name: None,
        interfaces: Vec::new(),
        is_interface: false,
        legal_roles: Vec::new(),
        bootstrap_methods_used: 0,
        module_tag: None,
    };
    parser.class().map_err(|error| FormatError {
        names: parser.own_name.iter().chain(&parser.interfaces).map(|name| name.to_vec()).collect(),
        ..*error
    })
}

struct Parser<'a, 'o> {
    reader: Reader<'a>,
    pool: ConstantPool<'a>,
    options: &'o ParseOptions<'o>,
    major: u16,
    own_name: Option<&'a [u8]>,
    interfaces: Vec<&'a [u8]>,
    is_interface: bool,
    /// For each `Utf8` entry, the roles in which it has been found legal.
    legal_roles: Vec<u8>,
    /// How many entries the pool needs in `BootstrapMethods`.
    bootstrap_methods_used: usize,
    /// A tag that only `module-info` may have. It is reported after the class's flags.
    module_tag: Option<u8>,
}

/// Refuses the class unless the condition holds. The message goes on with "in class file NAME".
macro_rules! require {
    ($parser:expr, $condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($parser.fault(format_args!($($message)*)));
        }
    };
}
use require;

#[cold]
fn error(kind: FormatErrorKind, message: String) -> Box<FormatError> {
    Box::new(FormatError { kind, message, names: Vec::new() })
}

#[cold]
fn format_error(message: String) -> Box<FormatError> {
    error(FormatErrorKind::ClassFormat, message)
}

#[cold]
fn truncated() -> Box<FormatError> {
    format_error("Truncated class file".into())
}

/// The first item that equals an earlier one.
fn first_duplicate<T: Copy + Eq + std::hash::Hash>(mut items: impl ExactSizeIterator<Item = T>) -> Option<T> {
    if items.len() < 2 {
        return None;
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(items.len(), Default::default());
    items.find(|&item| !seen.insert(item))
}

impl<'a> Parser<'a, '_> {
    fn class(&mut self) -> Parsed<ClassFile<'a>> {
        let (magic, minor, major) = (self.u32()?, self.u16()?, self.u16()?);
        require!(self, magic == 0xcafe_babe, "Incompatible magic value {magic}");
        self.check_version(major, minor)?;
        (self.major, self.pool.major) = (major, major);
        self.constant_pool()?;

        let (flags, this_class, super_class, interface_count) =
            (self.u16()?, self.index()?, self.index()?, self.u16()?);
        // These only mean something in `InnerClasses`.
        let access = self.class_flags(flags & !(access::PRIVATE | access::PROTECTED | access::STATIC))?;
        self.is_interface = access & access::INTERFACE != 0;
        if let Some(tag) = self.module_tag {
            return Err(self.fault(format_args!("Unknown constant tag {tag}")));
        }
        let Some(name) = self.pool.class_name(this_class) else {
            return Err(self.fault(format_args!("Invalid this class index {} in constant pool", this_class.0)));
        };
        require!(self, !name.starts_with(b"["), "Bad class name");
        self.own_name = Some(name);

        let super_name = self.pool.class_name(super_class);
        let is_object = name == b"java/lang/Object";
        let is_root = is_object && super_class.0 == 0;
        require!(self, super_name.is_some() || is_root, "Invalid superclass index {}", super_class.0);
        require!(self, !super_name.is_some_and(|name| name.starts_with(b"[")), "Bad superclass name");
        self.read_interfaces(interface_count)?;
        let fields = self.members("field", Self::field)?;
        let methods = self.members("method", Self::method)?;
        let attributes = self.attributes(|parser| parser.class_attributes(access))?;
        if !self.reader.rest().is_empty() {
            return Err(format_error(format!("Extra bytes at the end of class file {}", self.name())));
        }
        require!(self, !is_object || self.interfaces.is_empty(), "java.lang.Object cannot implement an interface");
        let extends_object = super_name.is_none_or(|name| name == b"java/lang/Object");
        require!(self, !self.is_interface || extends_object, "Interfaces must have java.lang.Object as superclass");

        let bootstrap_methods = self.locate_bootstrap_methods(attributes).unwrap_or_default();
        let pool = ConstantPool { offsets: std::mem::take(&mut self.pool.offsets), ..self.pool };
        Ok(ClassFile {
            bytes: pool.bytes,
            major,
            minor,
            pool,
            access,
            this_class,
            name,
            super_name,
            interfaces: std::mem::take(&mut self.interfaces),
            fields,
            methods,
            attributes,
            bootstrap_methods,
        })
    }

    fn read_interfaces(&mut self, count: u16) -> Parsed {
        for _ in 0..count {
            let index = self.index()?;
            let Some(name) = self.pool.class_name(index) else {
                return Err(self.fault(format_args!("Interface name has bad constant pool index {}", index.0)));
            };
            require!(self, !name.starts_with(b"["), "Bad interface name");
            self.interfaces.push(name);
        }
        if let Some(name) = self.checks().then(|| first_duplicate(self.interfaces.iter())).flatten() {
            return Err(self.fault(format_args!("Duplicate interface name \"{}\"", mutf8::to_string(name))));
        }
        Ok(())
    }

    fn locate_bootstrap_methods(&self, attributes: Attributes<'a>) -> Option<Vec<Reader<'a>>> {
        if self.bootstrap_methods_used == 0 {
            return None;
        }
        let mut reader = attributes.open(&self.pool, b"BootstrapMethods", 51)?;
        let count = reader.u16()?;
        let entry = |_| {
            let start = reader;
            reader.index().and_then(|_| reader.table(2)).map(|_| start)
        };
        (0..count).map(entry).collect()
    }

    /// Reads a table of attributes, with `check` unless the class is trusted.
    #[inline]
    fn attributes(&mut self, check: impl FnOnce(&mut Self) -> Parsed) -> Parsed<Attributes<'a>> {
        if !self.checks() {
            return Attributes::read(&mut self.reader).ok_or_else(truncated);
        }
        let start = self.reader.rest();
        check(self)?;
        Ok(Attributes { bytes: &start[2..start.len() - self.reader.rest().len()] })
    }

    /// Reads an attribute's name and length. `bad_name` starts the message for a name that is no text.
    fn attribute_header(&mut self, bad_name: &str) -> Parsed<(&'a [u8], u32)> {
        let (index, length) = (self.index()?, self.u32()?);
        let name = self.pool.utf8(index).ok_or_else(|| self.fault(format_args!("{bad_name} {}", index.0)))?;
        Ok((name, length))
    }

    /// Refuses the second attribute called `name` in one table.
    fn require_single(&self, seen: &mut Seen<'a>, name: &'a [u8], owner: &str) -> Parsed {
        require!(self, !seen.contains(&name), "Multiple {} attributes{owner}", mutf8::to_string(name));
        seen.push(name);
        Ok(())
    }

    fn checks(&self) -> bool {
        !self.options.trusted
    }

    fn name(&self) -> String {
        self.options.name.or(self.own_name).map_or_else(|| "<Unknown>".into(), mutf8::to_string)
    }

    #[cold]
    fn fault(&self, what: std::fmt::Arguments) -> Box<FormatError> {
        format_error(format!("{what} in class file {}", self.name()))
    }

    #[inline]
    fn u8(&mut self) -> Parsed<u8> {
        self.reader.u8().ok_or_else(truncated)
    }

    #[inline]
    fn u16(&mut self) -> Parsed<u16> {
        self.reader.u16().ok_or_else(truncated)
    }

    #[inline]
    fn u32(&mut self) -> Parsed<u32> {
        self.reader.u32().ok_or_else(truncated)
    }

    #[inline]
    fn index(&mut self) -> Parsed<CpIndex> {
        self.u16().map(CpIndex)
    }

    #[inline]
    fn table(&mut self, row_size: usize) -> Parsed<&'a [u8]> {
        self.reader.table(row_size).ok_or_else(truncated)
    }

    #[inline]
    fn take(&mut self, length: u32) -> Parsed<&'a [u8]> {
        self.reader.take(length as usize).ok_or_else(truncated)
    }
}

/// The names of the attributes met so far in one table, of those that may appear only once.
type Seen<'a> = smallvec::SmallVec<[&'a [u8]; 4]>;

fn is_annotations(name: &[u8]) -> bool {
    matches!(
        name,
        b"RuntimeVisibleAnnotations"
            | b"RuntimeInvisibleAnnotations"
            | b"RuntimeVisibleTypeAnnotations"
            | b"RuntimeInvisibleTypeAnnotations"
    )
}
