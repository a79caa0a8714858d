//! The class that is verified.

use crate::classfile::ClassFile;
use crate::library::Jdk;

/// How a class file was made a class.
#[derive(Clone, Copy)]
pub enum Identity<'a> {
    /// Its loader knows it by the name in the file.
    Named,
    /// Only its `this_class` entry denotes it. Anywhere else, the name in the file is another class's.
    Hidden { name: &'a [u8] },
    /// From `Unsafe.defineAnonymousClass`. Its `invokespecial` is that of its host.
    Anonymous { host: &'a [u8] },
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub file: &'a ClassFile<'a>,
    pub identity: Identity<'a>,
    /// The JDK whose checks and words apply.
    pub jdk: &'static Jdk,
}
