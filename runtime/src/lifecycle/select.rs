//! Selecting the method that a call runs (JVMS §5.4.6, and §6.5 for `invokespecial`).

use super::describe;
use super::resolve::{ILLEGAL_ACCESS, INCOMPATIBLE};
use crate::classfile::mutf8;
use crate::model::event::{self, Event};
use crate::model::{Class, Method, known};
use crate::thread::{Result, Thread, Throw};
use smallvec::SmallVec;

pub enum Unselectable {
    NotImplemented,
    Abstract(Option<&'static Method>),
    Conflict(&'static Method, &'static Method),
    NotPublic(&'static Method),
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

fn default_method(class: &Class, resolved: &Method) -> std::result::Result<&'static Method, Unselectable> {
    let candidates = maximally_specific(class, resolved.name(), resolved.descriptor());
    let mut concrete = candidates.into_iter().filter(|method| !method.is_abstract());
    match (concrete.next(), concrete.next()) {
        (Some(method), None) => Ok(method),
        (Some(first), Some(second)) => Err(Unselectable::Conflict(first, second)),
        (None, _) => Err(Unselectable::Abstract(None)),
    }
}

/// Needs no thread, so the compiler can ask too.
pub fn try_select(
    receiver: &'static Class,
    resolved: &'static Method,
) -> std::result::Result<&'static Method, Unselectable> {
    let selected = if !receiver.is_subtype_of(resolved.class) {
        return Err(Unselectable::NotImplemented);
    } else if resolved.vtable_index != Method::NO_VTABLE_INDEX {
        receiver.virtual_method(resolved.vtable_index as usize)
    } else if resolved.is_statically_bound() {
        resolved
    } else {
        let overrides = |method: &&Method| !method.is_static() && !method.is_private();
        match receiver.ancestry().find_map(|class| class.methods.find_like(resolved).filter(overrides)) {
            Some(method) if !method.is_public() => return Err(Unselectable::NotPublic(method)),
            Some(method) => method,
            None => default_method(receiver, resolved)?,
        }
    };
    if selected.is_abstract() { Err(Unselectable::Abstract(Some(selected))) } else { Ok(selected) }
}

#[inline]
pub fn select(t: &Thread, receiver: &'static Class, resolved: &'static Method) -> Result<&'static Method> {
    if !resolved.class.is_interface() {
        return try_select(receiver, resolved).map_err(|reason| refuse(t, receiver, resolved, reason));
    }
    if let Some(id) = receiver.dispatch.get(resolved.id()) {
        // SAFETY: the cache holds methods of the receiver's supertypes.
        return Ok(unsafe { Method::from_id(id) });
    }
    let selected = try_select(receiver, resolved).map_err(|reason| refuse(t, receiver, resolved, reason))?;
    receiver.dispatch.insert(resolved.id(), selected.id());
    Ok(selected)
}

/// A subtype test that remembers what it had to search for.
#[inline]
pub fn is_subtype(class: &Class, of: &Class) -> bool {
    if usize::from(of.depth) < crate::model::DISPLAY_SIZE {
        return class.is_subtype_of(of);
    }
    let search = || {
        let answer = class.is_subtype_of(of).into();
        class.dispatch.insert(of.id(), answer);
        answer
    };
    class.dispatch.get(of.id()).unwrap_or_else(search) != 0
}

/// What `invokespecial` in `from` runs, for a reference through `named`.
pub fn select_special(
    t: &Thread,
    from: &'static Class,
    named: &'static Class,
    resolved: &'static Method,
) -> Result<&'static Method> {
    let is_super_call =
        !resolved.is_constructor() && !named.is_interface() && named != from && from.is_subtype_of(named);
    let start = from.superclass.filter(|_| is_super_call && !from.flags.accessor).unwrap_or(named);
    let inherited = |method: &&Method| {
        !method.is_static() && (!start.is_interface() || method.class == start || method.is_public())
    };
    let selected = match start.ancestry().find_map(|class| class.methods.find_like(resolved).filter(inherited)) {
        Some(method) if method.is_abstract() => Err(Unselectable::Abstract(Some(method))),
        Some(method) => Ok(method),
        None => default_method(start, resolved),
    };
    selected.map_err(|reason| match reason {
        Unselectable::Abstract(_) if known::jdk() > 8 => {
            let name = Method::external_name_of(named, resolved.name(), resolved.descriptor());
            t.throw("java/lang/AbstractMethodError", format!("'{name}'"))
        }
        reason => refuse(t, start, resolved, reason),
    })
}

pub fn not_implemented(t: &Thread, receiver: &Class, interface: &Class) -> Throw {
    t.throw(INCOMPATIBLE, format!("Class {receiver} does not implement the requested interface {interface}"))
}

#[cold]
pub fn refuse(t: &Thread, receiver: &Class, resolved: &Method, reason: Unselectable) -> Throw {
    if let Unselectable::Abstract(_) = reason {
        event::emit(|| Event::Unimplemented { receiver, method: resolved });
    }
    let slashed =
        |method: &Method| format!("{}.{}", mutf8::to_string(&method.class.name), mutf8::to_string(method.name()));
    match reason {
        Unselectable::NotImplemented => not_implemented(t, receiver, resolved.class),
        Unselectable::Conflict(first, second) => {
            t.throw(INCOMPATIBLE, format!("Conflicting default methods: {} {}", slashed(first), slashed(second)))
        }
        Unselectable::NotPublic(method) => t.throw(
            ILLEGAL_ACCESS,
            format!("'{}'", Method::external_name_of(receiver, method.name(), method.descriptor())),
        ),
        Unselectable::Abstract(_) if known::jdk() == 8 => {
            let (name, descriptor) = (mutf8::to_string(resolved.name()), mutf8::to_string(resolved.descriptor()));
            t.throw("java/lang/AbstractMethodError", format!("{receiver}.{name}{descriptor}"))
        }
        Unselectable::Abstract(selected) => {
            let signature = resolved.external_name().replacen(&format!(" {}.", resolved.class), " ", 1);
            let mut message = format!(
                "Receiver class {receiver} does not define or inherit an implementation of the resolved method \
                 '{}{signature}' of {} {}.",
                if resolved.is_abstract() { "abstract " } else { "" },
                describe::kind(resolved.class),
                resolved.class,
            );
            if let Some(selected) = selected.filter(|&selected| selected != resolved) {
                message += &format!(" Selected method is 'abstract {}'.", selected.external_name());
            }
            t.throw("java/lang/AbstractMethodError", message)
        }
    }
}
