//! What the parser has read so far, and its simplest reads. Each of the other files adds the checks of one structure.

use super::error::{FormatError, Parsed, format_error, truncated};
use crate::classfile::reader::Reader;
use crate::classfile::{ConstantPool, CpIndex, mutf8};
use crate::library::Jdk;
use rustc_hash::FxHashSet;

/// How to read a class file.
#[derive(Clone, Copy, Debug)]
pub struct ParseOptions<'n> {
    /// The name under which the class was asked for, for messages.
    pub name: Option<&'n [u8]>,
    /// The JDK whose checks and words apply.
    pub jdk: &'static Jdk,
    /// Whether `--enable-preview` is on.
    pub preview: bool,
    /// Skips the checks that a class of the JDK's own library does not need.
    pub trusted: bool,
}

pub(super) struct Parser<'a, 'o> {
    pub reader: Reader<'a>,
    pub pool: ConstantPool<'a>,
    pub options: &'o ParseOptions<'o>,
    pub major: u16,
    pub own_name: Option<&'a [u8]>,
    pub interfaces: Vec<&'a [u8]>,
    pub is_interface: bool,
    /// For each `Utf8` entry, the roles in which it has been found legal.
    pub legal_roles: Vec<u8>,
    /// How many entries the pool needs in `BootstrapMethods`.
    pub bootstrap_methods_used: usize,
    /// A tag that only `module-info` may have. It is reported after the class's flags.
    pub module_tag: Option<u8>,
}

impl<'a, 'o> Parser<'a, 'o> {
    pub(super) fn new(bytes: &'a [u8], options: &'o ParseOptions<'o>) -> Self {
        Parser {
            reader: Reader::new(bytes),
            pool: ConstantPool { bytes, offsets: Default::default(), major: 0 },
            options,
            major: 0,
            own_name: None,
            interfaces: Vec::new(),
            is_interface: false,
            legal_roles: Vec::new(),
            bootstrap_methods_used: 0,
            module_tag: None,
        }
    }

    pub(super) fn checks(&self) -> bool {
        !self.options.trusted
    }

    pub(super) fn name(&self) -> String {
        self.options.name.or(self.own_name).map_or_else(|| "<Unknown>".into(), mutf8::to_string)
    }

    #[cold]
    pub(super) fn fault(&self, what: std::fmt::Arguments) -> Box<FormatError> {
        format_error(format!("{what} in class file {}", self.name()))
    }

    #[inline]
    pub(super) fn u8(&mut self) -> Parsed<u8> {
        self.reader.u8().ok_or_else(truncated)
    }

    #[inline]
    pub(super) fn u16(&mut self) -> Parsed<u16> {
        self.reader.u16().ok_or_else(truncated)
    }

    #[inline]
    pub(super) fn u32(&mut self) -> Parsed<u32> {
        self.reader.u32().ok_or_else(truncated)
    }

    #[inline]
    pub(super) fn index(&mut self) -> Parsed<CpIndex> {
        self.u16().map(CpIndex)
    }

    #[inline]
    pub(super) fn table(&mut self, row_size: usize) -> Parsed<&'a [u8]> {
        self.reader.table(row_size).ok_or_else(truncated)
    }

    #[inline]
    pub(super) fn take(&mut self, length: u32) -> Parsed<&'a [u8]> {
        self.reader.take(length as usize).ok_or_else(truncated)
    }
}

/// The first item that equals an earlier one.
pub(super) fn first_duplicate<T: Copy + Eq + std::hash::Hash>(
    mut items: impl ExactSizeIterator<Item = T>,
) -> Option<T> {
    if items.len() < 2 {
        return None;
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(items.len(), Default::default());
    items.find(|&item| !seen.insert(item))
}
