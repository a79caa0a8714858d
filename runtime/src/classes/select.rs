//! Selecting the method that a call runs (JVMS §5.4.6, and §6.5 for `invokespecial`).

use super::describe;
use crate::classfile::mutf8;
use crate::code::InvokeKind;
use crate::library::{KnownMethod, errors, jdk};
use crate::model::event::{self, Event};
use crate::model::lookup::{self, Unselectable};
use crate::model::{Class, Method};
use crate::thread::{Handle, Result, Thread, Throw, Value};
use smallvec::SmallVec;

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
        return lookup::selected(receiver, resolved).map_err(|reason| refuse(t, receiver, resolved, kind, reason));
    }
    if let Some(id) = receiver.dispatch.get(resolved.id()) {
        // SAFETY: the cache holds methods of the receiver's supertypes.
        return Ok(unsafe { Method::from_id(id) });
    }
    let selected =
        lookup::selected(receiver, resolved).map_err(|reason| refuse(t, receiver, resolved, kind, reason))?;
    receiver.dispatch.insert(resolved.id(), selected.id());
    Ok(selected)
}

/// Calls the receiver's form of a method of the library, which may be private. It is an instance of the method's class.
pub fn call_virtual<'s>(
    t: &mut Thread<'s>,
    receiver: Handle,
    method: &KnownMethod,
    arguments: &[Value],
) -> Result<Value<'s>> {
    let class = t.class_of(receiver);
    let missing = || describe::no_such_method(t, class, method.name.as_bytes(), method.descriptor().as_bytes());
    let selected = select(t, class, method.loaded().ok_or_else(missing)?)?;
    let arguments: SmallVec<[Value; 8]> = std::iter::once(receiver.into()).chain(arguments.iter().copied()).collect();
    t.call(selected, &arguments)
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
        None => lookup::default_method(start, resolved),
    };
    selected.map_err(|reason| match reason {
        Unselectable::Abstract(selected) if selected.is_some() || !start.flags.has_default_methods => {
            t.throw(&errors::ABSTRACT_METHOD, describe::method(named, resolved.name(), resolved.descriptor()))
        }
        reason => refuse(t, start, resolved, InvokeKind::Special, reason),
    })
}

pub fn not_implemented(t: &Thread, receiver: &Class, interface: &Class) -> Throw {
    t.throw(
        &errors::INCOMPATIBLE_CLASS_CHANGE,
        format!("Class {receiver} does not implement the requested interface {interface}"),
    )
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
    let name = resolved.name();
    let descriptor = resolved.descriptor();
    let slashed = |class: &Class| format!("{}.{}", describe::slashed(class), mutf8::to_string(name));
    // `java` gives a class that has default methods a stub for each that it cannot choose.
    let has_stub = receiver.flags.has_default_methods
        && (kind != InvokeKind::Interface || jdk().reaches_overpasses_through_interfaces);
    match reason {
        Unselectable::NotImplemented => not_implemented(t, receiver, resolved.class),
        Unselectable::NotPublic => t.throw(&errors::ILLEGAL_ACCESS_ERROR, describe::method(receiver, name, descriptor)),
        Unselectable::Conflict if has_stub => {
            let candidates = lookup::maximally_specific(receiver, name, descriptor).into_iter();
            let names = Vec::from_iter(candidates.map(|method| slashed(method.class)));
            t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, format!("Conflicting default methods: {}", names.join(" ")))
        }
        Unselectable::Abstract(None) if has_stub => {
            let message = format!("Method {}{} is abstract", slashed(receiver), mutf8::to_string(descriptor));
            t.throw(&errors::ABSTRACT_METHOD, message)
        }
        _ if jdk().has_terse_errors => {
            let class = if resolved.class.is_interface() { receiver } else { resolved.class };
            t.throw(&errors::ABSTRACT_METHOD, describe::method(class, name, descriptor))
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
            t.throw(&errors::ABSTRACT_METHOD, message)
        }
    }
}
