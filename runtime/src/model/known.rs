//! What the VM knows of the class library: its version, the fields that it reads, and those that it adds.

use super::{Class, Loader, Offset};
use crate::classfile::BasicType;
use crate::options::Options;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU16, AtomicU32, Ordering};

static JDK: AtomicU16 = AtomicU16::new(0);
static OPTIONS: OnceLock<Options> = OnceLock::new();

/// Called once, before anything is loaded.
pub fn configure(jdk: u16, options: Options) {
    JDK.store(jdk, Ordering::Relaxed);
    OPTIONS.get_or_init(|| options);
}

/// The feature version of the class library: 8, 17, 21 or 25.
#[inline]
pub fn jdk() -> u16 {
    JDK.load(Ordering::Relaxed)
}

pub fn options() -> &'static Options {
    OPTIONS.get_or_init(Options::default)
}

/// The fields that the VM adds to a bootstrap class, unless it declares them. They are laid out first, in order.
pub fn injected_fields(class: &[u8]) -> &'static [(&'static str, &'static str)] {
    const OBJECT: &str = "Ljava/lang/Object;";
    match class {
        b"java/lang/Class" => {
            &[("vmclass", "I"), ("vmsize", "I"), ("vmstatics", "I"), ("protectionDomain", OBJECT), ("signers", OBJECT)]
        }
        b"java/lang/ClassLoader" => &[("vmloader", "J")],
        b"java/lang/Module" => &[("vmmodule", "J")],
        b"java/lang/Thread" => &[("interrupted", "Z")],
        b"java/lang/VirtualThread" => &[("queued", "Z")],
        b"java/lang/StackFrameInfo" => &[("version", "I")],
        b"jdk/internal/vm/StackChunk" => &[("words", OBJECT), ("references", OBJECT)],
        b"java/lang/invoke/MemberName" if jdk() == 8 => &[("vmindex", "I"), ("vmtarget", "I"), ("vmholder", OBJECT)],
        b"java/lang/invoke/MemberName" => &[("vmindex", "I"), ("vmtarget", "I")],
        b"java/lang/invoke/ResolvedMethodName" => &[("vmtarget", "I"), ("vmholder", OBJECT)],
        _ => &[],
    }
}

/// A field of a bootstrap class, found by name on first use. The class must be loaded by then.
pub struct KnownField {
    class: &'static str,
    name: &'static str,
    offset: AtomicU32,
}

impl KnownField {
    pub const fn new(class: &'static str, name: &'static str) -> KnownField {
        KnownField { class, name, offset: AtomicU32::new(0) }
    }

    #[inline(always)]
    pub fn offset(&self) -> Offset {
        match self.offset.load(Ordering::Relaxed) {
            0 => self.find(),
            offset => Offset(offset),
        }
    }

    #[cold]
    fn find(&self) -> Offset {
        let fields = loaded_class(self.class).map_or(&[][..], |class| &class.fields);
        let Some(field) = fields.iter().find(|field| field.name == self.name.as_bytes()) else {
            panic!("this JDK has no field {}.{}", self.class, self.name)
        };
        self.offset.store(field.offset.0, Ordering::Relaxed);
        field.offset
    }
}

/// The offset of a field of a loaded bootstrap class: `field!("java/lang/String", "value")`.
#[macro_export]
macro_rules! field {
    ($class:expr, $name:expr) => {{
        static KNOWN_FIELD: $crate::model::known::KnownField = $crate::model::known::KnownField::new($class, $name);
        KNOWN_FIELD.offset()
    }};
}

pub fn loaded_class(name: &str) -> Option<&'static Class> {
    Loader::bootstrap().find_loaded(name.as_bytes())
}

/// The classes that exist before any Java code runs.
pub struct Essentials {
    pub object: &'static Class,
    pub class: &'static Class,
    pub string: &'static Class,
    pub throwable: &'static Class,
    pub object_array: &'static Class,
    /// By `BasicType`; `Object` for references.
    pub primitives: [&'static Class; 15],
}

pub static ESSENTIALS: OnceLock<Essentials> = OnceLock::new();

#[inline]
pub fn classes() -> &'static Essentials {
    ESSENTIALS.get().expect("the essential classes are loaded first")
}

pub fn primitive_class(ty: BasicType) -> &'static Class {
    classes().primitives[ty as usize]
}

/// The class of arrays of a primitive type, or `Object[]`.
#[inline]
pub fn array_class(element: BasicType) -> &'static Class {
    primitive_class(element).existing_array_class().expect("made with the essential classes")
}
