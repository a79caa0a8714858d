//! Selecting the method that a call runs (JVMS §5.4.6, and §6.5 for `invokespecial`).

use super::describe;
use super::resolve::{ILLEGAL_ACCESS, INCOMPATIBLE};
use crate::classfile::mutf8;
use crate::code::InvokeKind;
use crate::model::event::{self, Event};
use crate::model::{Class, Method, known};
use crate::thread::{Result, Thread, Throw};
use smallvec::SmallVec;

const ABSTRACT_METHOD: &str = "java/lang/AbstractMethodError";

pub enum Unselectable {
    NotImplemented,
    Abstract(Option<&'static Method>),
    Conflict,
    NotPublic,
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
        (Some(_), Some(_)) => Err(Unselectable::Conflict),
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
            Some(method) if !method.is_public() => return Err(Unselectable::NotPublic),
            Some(method) => method,
            None => default_method(receiver, resolved)?,
        }
    };
    if selected.is_abstract() { Err(Unselectable::Abstract(Some(selected))) } else { Ok(selected) }
}

/// For the kind of call that suits the method's class.
#[inline]
pub fn select(t: &Thread, receiver: &'static Class, resolved: &'static Method) -> Result<&'static Method> {
    let kind = if resolved.class.is_interface() { InvokeKind::Interface } else { InvokeKind::Virtual };
    select_for(t, receiver, resolved, kind)
}

/// The kind of call only decides the error.
#[inline]
pub fn select_for(
    t: &Thread,
    receiver: &'static Class,
    resolved: &'static Method,
    kind: InvokeKind,
) -> Result<&'static Method> {
    if !resolved.class.is_interface() {
        return try_select(receiver, resolved).map_err(|reason| refuse(t, receiver, resolved, kind, reason));
    }
    if let Some(id) = receiver.dispatch.get(resolved.id()) {
        // SAFETY: the cache holds methods of the receiver's supertypes.
        return Ok(unsafe { Method::from_id(id) });
    }
    let selected = try_select(receiver, resolved).map_err(|reason| refuse(t, receiver, resolved, kind, reason))?;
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
        Unselectable::Abstract(selected) if selected.is_some() || !start.flags.has_default_methods => {
            t.throw(ABSTRACT_METHOD, describe::method(named, resolved.name(), resolved.descriptor()))
        }
        reason => refuse(t, start, resolved, InvokeKind::Special, reason),
    })
}

pub fn not_implemented(t: &Thread, receiver: &Class, interface: &Class) -> Throw {
    t.throw(INCOMPATIBLE, format!("Class {receiver} does not implement the requested interface {interface}"))
}

/// For a call that did not look at its target first, as in compiled code.
pub fn called_abstract(t: &Thread, receiver: &Class, method: &'static Method) -> Throw {
    refuse(t, receiver, method, InvokeKind::Virtual, Unselectable::Abstract(Some(method)))
}

#[cold]
fn refuse(t: &Thread, receiver: &Class, resolved: &Method, kind: InvokeKind, reason: Unselectable) -> Throw {
    if let Unselectable::Abstract(_) = reason {
        event::emit(|| Event::Unimplemented { receiver, method: resolved });
    }
    let (name, descriptor) = (resolved.name(), resolved.descriptor());
    let slashed = |class: &Class| format!("{}.{}", describe::slashed(class), mutf8::to_string(name));
    // `java` gives a class that has default methods a stub for each that it cannot choose. Those of JDK 17 and 21 are
    // not reached through an interface.
    let has_stub =
        receiver.flags.has_default_methods && (kind != InvokeKind::Interface || !(9..25).contains(&known::jdk()));
    match reason {
        Unselectable::NotImplemented => not_implemented(t, receiver, resolved.class),
        Unselectable::NotPublic => t.throw(ILLEGAL_ACCESS, describe::method(receiver, name, descriptor)),
        Unselectable::Conflict if has_stub => {
            let candidates = maximally_specific(receiver, name, descriptor).into_iter();
            let names = Vec::from_iter(candidates.map(|method| slashed(method.class)));
            t.throw(INCOMPATIBLE, format!("Conflicting default methods: {}", names.join(" ")))
        }
        Unselectable::Abstract(None) if has_stub => {
            let message = format!("Method {}{} is abstract", slashed(receiver), mutf8::to_string(descriptor));
            t.throw(ABSTRACT_METHOD, message)
        }
        _ if known::jdk() == 8 => {
            let class = if resolved.class.is_interface() { receiver } else { resolved.class };
            t.throw(ABSTRACT_METHOD, describe::method(class, name, descriptor))
        }
        _ => {
            let mut message = format!(
                "Receiver class {receiver} does not define or inherit an implementation of the resolved method '{}{} \
                 of {} {}.",
                if resolved.is_abstract() { "abstract " } else { "" },
                describe::signature(name, descriptor).trim_start_matches('\''),
                describe::kind(resolved.class),
                resolved.class,
            );
            if let Unselectable::Abstract(Some(selected)) = reason
                && selected != resolved
            {
                message += &format!(" Selected method is 'abstract {}'.", selected.external_name());
            }
            t.throw(ABSTRACT_METHOD, message)
        }
    }
}
