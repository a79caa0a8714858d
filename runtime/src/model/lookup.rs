//! The searches of JVMS §5.4.3 and §5.4.6 among classes that are loaded. They need no thread and have no effect that a
//! program could see, so the compiler can ask too.

use super::{Class, DISPLAY_SIZE, Field, Loader, Method, known};
use crate::classfile::{BasicType, access};
use crate::library;
use smallvec::SmallVec;

/// JVMS §5.4.3.2.
pub fn field(class: &'static Class, name: &[u8], descriptor: &[u8]) -> Option<&'static Field> {
    class.ancestry().find_map(|class| {
        // The secondary supertypes start with the direct superinterfaces, each followed by its own.
        let inherited = class.superclass.map_or(&[][..], |superclass| &superclass.secondary_supers);
        let new = |interface: &&Class| class.interfaces.iter().any(|direct| direct.is_subtype_of(interface));
        let interfaces = class.superinterfaces().filter(|interface| inherited.is_empty() || new(interface));
        std::iter::once(class).chain(interfaces).find_map(|class| class.declared_field(name, descriptor))
    })
}

/// JVMS §5.4.3.3 and §5.4.3.4.
pub fn method(class: &'static Class, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
    let hash = Method::hash_of(name, descriptor);
    let inherited =
        |method: &&Method| !class.is_interface() || method.class == class || method.is_public() && !method.is_static();
    let in_classes =
        class.ancestry().find_map(|class| class.methods.find_hashed(hash, name, descriptor).filter(inherited));
    in_classes.or_else(|| {
        let candidates = maximally_specific(class, name, descriptor);
        candidates.iter().find(|method| !method.is_abstract()).or(candidates.first()).copied()
    })
}

/// JVMS §2.9.3.
pub fn is_signature_polymorphic(method: &Method) -> bool {
    const FLAGS: u16 = access::NATIVE | access::VARARGS;
    method.access & FLAGS == FLAGS && declares_polymorphic_methods(method.class)
}

fn declares_polymorphic_methods(class: &Class) -> bool {
    class.is(&library::method_handle::CLASS) || class.is(&library::var_handle::CLASS)
}

pub fn signature_polymorphic(class: &'static Class, name: &[u8]) -> Option<&'static Method> {
    let class = class.ancestry().find(|class| declares_polymorphic_methods(class))?;
    class.methods.all().iter().find(|method| method.name() == name && is_signature_polymorphic(method))
}

/// Whether a signature polymorphic method is a way to dispatch, which the VM links. The library links the others.
pub fn is_linker(method: &Method) -> bool {
    method.name() == b"invokeBasic" || method.name().starts_with(b"linkTo")
}

/// The instance methods of superinterfaces that no other such method overrides.
pub fn maximally_specific(class: &Class, name: &[u8], descriptor: &[u8]) -> SmallVec<[&'static Method; 4]> {
    let hash = Method::hash_of(name, descriptor);
    let declared =
        class.superinterfaces().filter_map(|interface| interface.methods.find_hashed(hash, name, descriptor));
    let all: SmallVec<[&Method; 4]> = declared.filter(|method| !method.is_static() && !method.is_private()).collect();
    let hidden = |method: &Method| all.iter().any(|other| *other != method && other.class.is_subtype_of(method.class));
    all.iter().copied().filter(|method| !hidden(method)).collect()
}

pub enum Unselectable {
    NotImplemented,
    /// With the method that was selected, if there was one.
    Abstract(Option<&'static Method>),
    Conflict,
    NotPublic,
}

pub fn default_method(class: &Class, resolved: &Method) -> Result<&'static Method, Unselectable> {
    let candidates = maximally_specific(class, resolved.name(), resolved.descriptor());
    let mut concrete = candidates.into_iter().filter(|method| !method.is_abstract());
    match (concrete.next(), concrete.next()) {
        (Some(method), None) => Ok(method),
        (Some(_), Some(_)) => Err(Unselectable::Conflict),
        (None, _) => Err(Unselectable::Abstract(None)),
    }
}

/// JVMS §5.4.6.
pub fn selected(receiver: &'static Class, resolved: &'static Method) -> Result<&'static Method, Unselectable> {
    if !receiver.is_subtype_of(resolved.class) {
        return Err(Unselectable::NotImplemented);
    }
    let selected = if resolved.vtable_index != Method::NO_VTABLE_INDEX {
        receiver.virtual_method(resolved.vtable_index as usize)
    } else if resolved.is_statically_bound() {
        resolved
    } else {
        let overrides = |method: &&Method| !method.is_static() && !method.is_private();
        match receiver.ancestry().find_map(|class| class.methods.find_like(resolved).filter(overrides)) {
            Some(method) if !method.is_public() => return Err(Unselectable::NotPublic),
            Some(method) => method,
            None => default_method(receiver, resolved)?,
        }
    };
    if selected.is_abstract() { Err(Unselectable::Abstract(Some(selected))) } else { Ok(selected) }
}

/// A subtype test that remembers what it had to search for.
#[inline]
pub fn is_subtype(class: &Class, of: &Class) -> bool {
    if usize::from(of.depth) < DISPLAY_SIZE {
        return class.is_subtype_of(of);
    }
    if let Some(answer) = class.dispatch.get(of.id()) {
        return answer != 0;
    }
    let answer = class.is_subtype_of(of);
    class.dispatch.insert(of.id(), answer.into());
    answer
}

/// The class that a field descriptor names, among those that `loader` has been asked for already.
pub fn descriptor(loader: &Loader, text: &[u8]) -> Option<&'static Class> {
    match text {
        [b'[', component @ ..] => descriptor(loader, component)?.existing_array_class(),
        [b'L', name @ .., b';'] => loader.find_loaded(name),
        [code] => Some(known::primitive_class(BasicType::from_descriptor(*code))),
        _ => None,
    }
}
