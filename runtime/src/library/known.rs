//! The entries of the library's tables, and the macro in which those are written.
//!
//! An entry is *bound* when the bootstrap loader records its class: it then knows the class's id, or the field's place.

use super::jdks::{Jdk, jdk};
use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

/// A name or descriptor, from each JDK on in which it changed. It is empty for what has been removed.
#[derive(Clone, Copy)]
pub struct History(pub(super) &'static [(u16, &'static str)]);

impl History {
    fn in_jdk(self, jdk: &Jdk) -> Option<&'static str> {
        let (_, text) = self.0.iter().rfind(|(since, _)| *since <= jdk.feature)?;
        Some(*text).filter(|text| !text.is_empty())
    }

    /// In any JDK.
    fn texts(self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|(_, text)| *text).filter(|text| !text.is_empty())
    }
}

pub struct KnownClass {
    names: History,
    pub fields: &'static [&'static FieldEntry],
    pub methods: &'static [&'static KnownMethod],
    /// Those that the VM carries out or refuses. The others are C code of the JDK.
    pub natives: &'static [&'static KnownNative],
    id: AtomicU32,
}

impl KnownClass {
    pub(super) const fn new(
        names: History,
        fields: &'static [&'static FieldEntry],
        methods: &'static [&'static KnownMethod],
        natives: &'static [&'static KnownNative],
    ) -> KnownClass {
        KnownClass { names, fields, methods, natives, id: AtomicU32::new(0) }
    }

    pub fn name_in(&self, jdk: &Jdk) -> Option<&'static str> {
        self.names.in_jdk(jdk)
    }

    /// Whether the JDK in use has it.
    pub fn exists(&self) -> bool {
        self.name_in(jdk()).is_some()
    }

    /// In internal form. A class that the JDK lacks has its first name, under which it is then not found.
    pub fn name(&self) -> &'static str {
        self.name_in(jdk()).unwrap_or(self.names.0[0].1)
    }

    pub fn has_name(&self, name: &[u8]) -> bool {
        self.name().as_bytes() == name
    }

    /// The class's id, once it is loaded.
    #[inline(always)]
    pub fn id(&self) -> Option<u32> {
        Some(self.id.load(Ordering::Acquire)).filter(|&id| id != 0)
    }

    /// # Safety
    /// `id` is that of the bootstrap loader's class of this name.
    pub unsafe fn bind(&self, id: u32) {
        self.id.store(id, Ordering::Release);
    }
}

impl PartialEq for KnownClass {
    fn eq(&self, other: &KnownClass) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    Instance,
    Static,
    /// The VM adds it to the class, unless that declares it. Such fields are laid out first, in order.
    Injected,
}

/// Where a field lies, and how to tell that an object has it.
#[derive(Clone, Copy)]
pub struct Binding {
    /// The id of the declaring class, which subclasses have in their display at `depth`.
    pub holder: u32,
    pub depth: u8,
    pub offset: u16,
}

impl Binding {
    /// No display holds this id.
    const UNBOUND: Binding = Binding { holder: 1, depth: 0, offset: 0 };

    const fn pack(self) -> u64 {
        self.holder as u64 | (self.depth as u64) << 32 | (self.offset as u64) << 48
    }

    #[inline(always)]
    fn unpack(word: u64) -> Binding {
        Binding { holder: word as u32, depth: (word >> 32) as u8, offset: (word >> 48) as u16 }
    }
}

/// A field of any type.
pub struct FieldEntry {
    pub class: &'static KnownClass,
    pub name: &'static str,
    pub kind: FieldKind,
    descriptors: History,
    binding: AtomicU64,
}

impl FieldEntry {
    /// Fails to compile unless each descriptor is that of a `T`.
    const fn new<T: FieldType>(
        class: &'static KnownClass,
        name: &'static str,
        kind: FieldKind,
        descriptors: History,
    ) -> FieldEntry {
        let mut index = 0;
        while index < descriptors.0.len() {
            if let [first, ..] = descriptors.0[index].1.as_bytes() {
                assert!(*first == T::CODE || *first == b'[' && T::CODE == b'L', "the descriptor is of another type");
            }
            index += 1;
        }
        FieldEntry { class, name, kind, descriptors, binding: AtomicU64::new(Binding::UNBOUND.pack()) }
    }

    pub fn descriptor_in(&self, jdk: &Jdk) -> Option<&'static str> {
        self.class.name_in(jdk).and(self.descriptors.in_jdk(jdk))
    }

    #[inline(always)]
    pub fn binding(&self) -> Binding {
        Binding::unpack(self.binding.load(Ordering::Relaxed))
    }

    /// Whether the class has been loaded, and has the field.
    #[inline(always)]
    pub fn is_bound(&self) -> bool {
        self.binding().holder != Binding::UNBOUND.holder
    }

    /// # Safety
    /// The holder has a field of this kind and type at the offset, and the depth is its own.
    pub unsafe fn bind(&self, binding: Binding) {
        self.binding.store(binding.pack(), Ordering::Relaxed);
    }
}

impl fmt::Display for FieldEntry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.class.name(), self.name)
    }
}

/// What stands for the type of a field in Rust.
pub trait FieldType {
    /// The first byte of the descriptor.
    const CODE: u8;
}

/// The type of a field that holds an object or an array.
pub enum Reference {}

macro_rules! field_types {
    ($($type:ty = $code:literal),*) => { $(impl FieldType for $type { const CODE: u8 = $code; })* };
}
field_types!(Reference = b'L', bool = b'Z', u8 = b'B', u16 = b'C', i32 = b'I', u32 = b'I', i64 = b'J', u64 = b'J');

/// The type of a field that holds an address, an id or a size which the VM follows unchecked. No safe function writes it.
pub struct Trusted<T>(PhantomData<T>);

impl<T: FieldType> FieldType for Trusted<T> {
    const CODE: u8 = T::CODE;
}

/// A field of an instance.
pub struct KnownField<T>(FieldEntry, PhantomData<fn() -> T>);

pub struct KnownStatic<T>(FieldEntry, PhantomData<fn() -> T>);

macro_rules! typed_entries {
    ($($type:ident),*) => {$(
        impl<T: FieldType> $type<T> {
            pub(super) const fn new(
                class: &'static KnownClass,
                name: &'static str,
                kind: FieldKind,
                descriptors: History,
            ) -> Self {
                $type(FieldEntry::new::<T>(class, name, kind, descriptors), PhantomData)
            }

            #[inline(always)]
            pub const fn entry(&self) -> &FieldEntry {
                &self.0
            }

            /// Whether the JDK in use has it.
            #[inline]
            pub fn exists(&self) -> bool {
                self.0.descriptor_in(jdk()).is_some()
            }
        }
    )*};
}
typed_entries!(KnownField, KnownStatic);

pub struct KnownMethod {
    pub class: &'static KnownClass,
    pub name: &'static str,
    descriptors: History,
}

impl KnownMethod {
    pub(super) const fn new(class: &'static KnownClass, name: &'static str, descriptors: History) -> KnownMethod {
        KnownMethod { class, name, descriptors }
    }

    pub fn descriptor_in(&self, jdk: &Jdk) -> Option<&'static str> {
        self.class.name_in(jdk).and(self.descriptors.in_jdk(jdk))
    }

    /// Whether the JDK in use has it.
    pub fn exists(&self) -> bool {
        self.descriptor_in(jdk()).is_some()
    }

    /// A method that the JDK lacks has its first descriptor, under which it is then not found.
    pub fn descriptor(&self) -> &'static str {
        self.descriptor_in(jdk()).unwrap_or(self.descriptors.0[0].1)
    }

    /// Its class's name, its own, and its descriptor, as a class file has them.
    pub fn parts(&self) -> [&'static [u8]; 3] {
        [self.class.name(), self.name, self.descriptor()].map(str::as_bytes)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodKind {
    Instance,
    Static,
}

/// What a class file says of a native method.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Signature<'a> {
    pub kind: MethodKind,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

impl fmt::Display for Signature<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let modifier = if self.kind == MethodKind::Static { "static " } else { "" };
        write!(f, "{modifier}{}{}", String::from_utf8_lossy(self.name), String::from_utf8_lossy(self.descriptor))
    }
}

/// A native method. Forms that need different code are different entries.
pub struct KnownNative {
    pub class: &'static KnownClass,
    kind: MethodKind,
    names: History,
    descriptors: History,
}

impl KnownNative {
    pub(super) const fn new(
        class: &'static KnownClass,
        kind: MethodKind,
        names: History,
        descriptors: History,
    ) -> Self {
        KnownNative { class, kind, names, descriptors }
    }

    pub fn signature_in(&self, jdk: &Jdk) -> Option<Signature<'static>> {
        self.class.name_in(jdk)?;
        let name = self.names.in_jdk(jdk)?.as_bytes();
        let descriptor = self.descriptors.in_jdk(jdk)?.as_bytes();
        Some(Signature { kind: self.kind, name, descriptor })
    }

    /// Its signatures under this name in any JDK, since an update may have the natives of an earlier or a later one.
    pub fn forms_named<'a>(&self, name: &'a [u8]) -> impl Iterator<Item = Signature<'a>> {
        let has_name = self.names.texts().any(|known| known.as_bytes() == name);
        let descriptors = if has_name { self.descriptors } else { History(&[]) };
        descriptors.texts().map(move |descriptor| Signature {
            kind: self.kind,
            name,
            descriptor: descriptor.as_bytes(),
        })
    }

    pub fn has_form(&self, signature: Signature) -> bool {
        self.forms_named(signature.name).any(|form| form == signature)
    }
}

impl PartialEq for KnownNative {
    fn eq(&self, other: &KnownNative) -> bool {
        std::ptr::eq(self, other)
    }
}

/// `"text"` holds for every JDK, and `[11: "old", 17: "new", 25: GONE]` from each of those on.
macro_rules! history {
    (@text GONE) => { "" };
    (@text $text:literal) => { $text };
    ($text:literal) => { $crate::library::known::History(&[(0, $text)]) };
    ([$($since:literal: $text:tt),+ $(,)?]) => {
        $crate::library::known::History(&[$(($since, $crate::library::known::history!(@text $text))),+])
    };
}
pub(super) use history;

/// Makes a module of each class, with a static `CLASS` and one for each member.
macro_rules! classes {
    ($($module:ident = $names:tt {
        $(injected $injected:ident: $injected_type:ty = $injected_name:literal $injected_history:tt;)*
        $(field $field:ident: $field_type:ty = $field_name:literal $field_history:tt;)*
        $(static $static:ident: $static_type:ty = $static_name:literal $static_history:tt;)*
        $(method $method:ident = $method_name:literal $method_history:tt;)*
        $(native $native:ident = $native_names:tt $native_history:tt;)*
        $(static_native $static_native:ident = $static_native_names:tt $static_native_history:tt;)*
    })*) => {
        $(pub mod $module {
            use $crate::library::known::*;

            pub static CLASS: KnownClass = KnownClass::new(
                history!($names),
                &[$($injected.entry(),)* $($field.entry(),)* $($static.entry(),)*],
                &[$(&$method),*],
                &[$(&$native,)* $(&$static_native,)*],
            );
            $(pub static $injected: KnownField<$injected_type> =
                KnownField::new(&CLASS, $injected_name, FieldKind::Injected, history!($injected_history));)*
            $(pub static $field: KnownField<$field_type> =
                KnownField::new(&CLASS, $field_name, FieldKind::Instance, history!($field_history));)*
            $(pub static $static: KnownStatic<$static_type> =
                KnownStatic::new(&CLASS, $static_name, FieldKind::Static, history!($static_history));)*
            $(pub static $method: KnownMethod = KnownMethod::new(&CLASS, $method_name, history!($method_history));)*
            $(pub static $native: KnownNative =
                KnownNative::new(&CLASS, MethodKind::Instance, history!($native_names), history!($native_history));)*
            $(pub static $static_native: KnownNative = KnownNative::new(
                &CLASS,
                MethodKind::Static,
                history!($static_native_names),
                history!($static_native_history),
            );)*
        })*

        pub(super) static CLASSES: &[&$crate::library::known::KnownClass] = &[$(&$module::CLASS),*];
    };
}
pub(super) use classes;
