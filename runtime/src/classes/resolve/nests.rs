//! Access to members, and the nests that decide it for private ones (JVMS §5.4.4).

use super::classes;
use crate::classes::describe;
use crate::classes::namespace::access::rights_of;
use crate::classfile::{access, mutf8};
use crate::library::jdk;
use crate::model::Class;
use crate::thread::{Result, Thread};

/// Whether `from` may use a member of `declaring` that it reached through `named`.
pub fn may_use_member(
    t: &mut Thread,
    from: &'static Class,
    named: &Class,
    declaring: &'static Class,
    flags: u16,
) -> Result<bool> {
    if flags & access::PUBLIC != 0 || from == declaring || from.flags.accessor || rights_of(from) == declaring {
        return Ok(true);
    }
    if flags & access::PRIVATE != 0 {
        return Ok(jdk().has_nests && nest_host(t, from)? == nest_host(t, declaring)?);
    }
    let from_host = rights_of(from);
    let related = flags & access::STATIC != 0 || named.is_subtype_of(from_host) || from_host.is_subtype_of(named);
    // An interface does not inherit the protected methods of `Object`.
    let is_subclass = !from_host.is_interface() && from_host.is_subtype_of(declaring);
    let inherits = flags & access::PROTECTED != 0 && is_subclass && related;
    Ok(inherits || from.in_same_runtime_package(declaring) || from_host.in_same_runtime_package(declaring))
}

/// A class whose claim to a nest fails is its own host.
pub fn nest_host(t: &mut Thread, class: &'static Class) -> Result<&'static Class> {
    if let Some(host) = class.nest_host.get() {
        return Ok(host);
    }
    let claimed = claimed_host(t, class)?;
    let lists = |host: &&Class| {
        let Some(file) = host.file().filter(|_| host.in_same_runtime_package(class)) else { return false };
        file.nest_members().iter().any(|&index| file.pool.class_name(index) == Some(&class.name))
    };
    Ok(class.nest_host.get_or_init(|| claimed.filter(lists).unwrap_or(class)))
}

/// None if the class names no host, or one that cannot be resolved.
fn claimed_host(t: &mut Thread, class: &'static Class) -> Result<Option<&'static Class>> {
    let Some(index) = class.file().and_then(|file| file.nest_host()) else { return Ok(None) };
    classes::class_if_resolvable(t, class.first_definition(), index)
}

/// Why a class that claims a nest has been made its own host.
pub fn why_no_nest(t: &Thread, class: &'static Class) -> Option<String> {
    let definition = class.definition.as_ref().filter(|_| class.nest_host.get() == Some(&class))?;
    let index = definition.file.nest_host()?;
    if let Some(failure) = definition.resolved.failure(index) {
        let host = mutf8::to_string(definition.file.pool.class_name(index)?);
        let error = describe::throwable(t.root(failure.error)?);
        return Some(format!("Nest host resolution of {class} with host {host} failed: {error}"));
    }
    let host = definition.resolved.class(index)?;
    let reason = match host.in_same_runtime_package(class) {
        false => "types are in different packages",
        true if host.is_array() => "host is not an instance class",
        true => "current type is not listed as a nest member",
    };
    let (loader, host_loader) = (&class.loader.name_and_id, &host.loader.name_and_id);
    Some(format!(
        "Type {class} (loader: {loader}) is not a nest member of type {host} (loader: {host_loader}): {reason}"
    ))
}
