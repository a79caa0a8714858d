//! Access to members, and the nests that decide it for private ones (JVMS §5.4.4).

use super::classes;
use crate::classes::describe;
use crate::classes::namespace::access::rights_of;
use crate::classfile::{CpIndex, access, mutf8};
use crate::library::{errors, jdk};
use crate::model::Class;
use crate::thread::{Result, Thread};

const OTHER_PACKAGE: &str = "types are in different packages";
const NOT_LISTED: &str = "current type is not listed as a nest member";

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

/// A class whose claim to a nest fails is its own host, unless the JDK makes that an error.
pub fn nest_host(t: &mut Thread, class: &'static Class) -> Result<&'static Class> {
    // An anonymous class has its host's rights, but does not join its nest.
    if class.flags.hidden && jdk().has_anonymous_classes {
        return Ok(class);
    }
    if let Some(host) = class.nest_host.get() {
        return Ok(host);
    }
    let host = match class.file().and_then(|file| file.nest_host()) {
        None => class,
        Some(index) if jdk().refuses_bad_nest_hosts => required_host(t, class, index)?,
        Some(index) => {
            let claimed = classes::class_if_resolvable(t, class.first_definition(), index)?;
            claimed.filter(|host| lists(host, class)).unwrap_or(class)
        }
    };
    Ok(class.nest_host.get_or_init(|| host))
}

fn lists(host: &Class, member: &Class) -> bool {
    let Some(file) = host.file().filter(|_| host.in_same_runtime_package(member)) else { return false };
    file.nest_members().iter().any(|&index| file.pool.class_name(index) == Some(&member.name))
}

/// The host that the class names at `index`, which must resolve and list it.
fn required_host(t: &mut Thread, class: &'static Class, index: CpIndex) -> Result<&'static Class> {
    let definition = class.first_definition();
    let host = match classes::class(t, definition, index) {
        Ok(host) => host,
        Err(throw) => {
            let error = t.catch(throw);
            if !t.is_instance(error, &errors::NO_CLASS_DEF_FOUND) {
                return Err(t.rethrow(error));
            }
            let host = mutf8::to_string(definition.file.pool.class_name(index).unwrap_or_default());
            let message = format!("Unable to load nest-host class ({host}) of {class}");
            return Err(t.throw_caused(&errors::NO_CLASS_DEF_FOUND, Some(message), Some(error)));
        }
    };
    if lists(host, class) {
        return Ok(host);
    }
    let reason = if host.in_same_runtime_package(class) { NOT_LISTED } else { OTHER_PACKAGE };
    Err(t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, format!("Type {class} is not a nest member of {host}: {reason}")))
}

/// The host of the class's nest, and then its members. Those that are listed in error are left out, unless the JDK
/// refuses them.
pub fn nest_members(t: &mut Thread, class: &'static Class) -> Result<Vec<&'static Class>> {
    let host = nest_host(t, class)?;
    let mut members = vec![host];
    for index in host.file().map(|file| file.nest_members()).unwrap_or_default() {
        if jdk().refuses_bad_nest_hosts {
            members.push(required_member(t, host, index)?);
        } else if let Some(member) = classes::class_if_resolvable(t, host.first_definition(), index)?
            && nest_host(t, member)? == host
        {
            members.push(member);
        }
    }
    Ok(members)
}

/// The member that the host lists at `index`, which must resolve and name it.
fn required_member(t: &mut Thread, host: &'static Class, index: CpIndex) -> Result<&'static Class> {
    let member = classes::class(t, host.first_definition(), index)?;
    let message = match nest_host(t, member)? {
        own_host if own_host == host => return Ok(member),
        _ if member.is_array() => format!("Class {member} can not be a nest member of {host}"),
        own_host => format!("Nest member {member} in {host} declares a different nest host of {own_host}"),
    };
    Err(t.throw(&errors::INCOMPATIBLE_CLASS_CHANGE, message))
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
        false => OTHER_PACKAGE,
        true if host.is_array() => "host is not an instance class",
        true => NOT_LISTED,
    };
    let (loader, host_loader) = (&class.loader.name_and_id, &host.loader.name_and_id);
    Some(format!(
        "Type {class} (loader: {loader}) is not a nest member of type {host} (loader: {host_loader}): {reason}"
    ))
}
