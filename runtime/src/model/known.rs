//! Ties the entries of the library's tables to the classes that have been loaded.

use super::{Class, DISPLAY_SIZE, Field, Method, Obj};
use crate::classfile::BasicType;
use crate::library::{self, Binding, FieldEntry, FieldKind, KnownClass, KnownMethod, jdk};
use std::sync::OnceLock;

/// For a class of the bootstrap loader, before any other thread can find it. A field that is not as the table says stays
/// unbound, and its first use names it.
pub fn bind(class: &'static Class) {
    let Some(known) = library::class_named(&class.name) else { return };
    for entry in known.fields {
        if let Some(binding) = find_field(class, entry).and_then(binding_of) {
            // SAFETY: the field is the class's, and has the entry's kind and type.
            unsafe { entry.bind(binding) };
        }
    }
    // SAFETY: the class has that name.
    unsafe { known.bind(class.id()) };
}

fn find_field(class: &'static Class, entry: &FieldEntry) -> Option<&'static Field> {
    let ty = BasicType::from_descriptor(entry.descriptor_in(jdk())?.as_bytes()[0]);
    let field = class.fields.iter().find(|field| field.name == entry.name.as_bytes())?;
    (field.ty == ty && field.is_static() == (entry.kind == FieldKind::Static)).then_some(field)
}

fn binding_of(field: &Field) -> Option<Binding> {
    let Class { depth, .. } = *field.class;
    let is_checkable = field.is_static() || usize::from(depth) < DISPLAY_SIZE;
    is_checkable.then_some(Binding { holder: field.class.id(), depth, offset: field.offset.0.try_into().ok()? })
}

impl KnownClass {
    #[inline]
    pub fn loaded(&self) -> Option<&'static Class> {
        // SAFETY: the bootstrap loader's classes stay.
        self.id().map(|id| unsafe { Class::from_id(id) })
    }
}

impl KnownMethod {
    /// The method, if its class is loaded and declares it.
    pub fn loaded(&self) -> Option<&'static Method> {
        self.class.loaded()?.declared_method(self.name.as_bytes(), self.descriptor().as_bytes())
    }
}

impl Class {
    #[inline]
    pub fn is(&self, known: &KnownClass) -> bool {
        known.id() == Some(self.id())
    }

    /// Whether this is the class or a subtype.
    #[inline]
    pub fn is_a(&self, known: &KnownClass) -> bool {
        known.loaded().is_some_and(|class| self.is_subtype_of(class))
    }
}

impl Method {
    /// Whether this is the method or an overload of it.
    #[inline]
    pub fn is_named_as(&self, known: &KnownMethod) -> bool {
        self.class.is(known.class) && self.name() == known.name.as_bytes()
    }
}

impl Field {
    pub fn is(&self, known: &FieldEntry) -> bool {
        self.class.is(known.class) && self.name == known.name.as_bytes()
    }
}

impl Obj<'_> {
    pub fn is_instance(self, known: &KnownClass) -> bool {
        self.class().is_a(known)
    }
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
