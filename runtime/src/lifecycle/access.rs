//! Access control (JVMS §5.4.4).

use super::{library, modules, resolve};
use crate::classfile::{access, mutf8};
use crate::field;
use crate::heap::strings;
use crate::model::{Class, Module, known};
use crate::thread::{Result, Thread};

/// A JDK 8 anonymous class has the rights of its host.
pub fn rights_of(class: &Class) -> &Class {
    if known::jdk() == 8 && class.flags.hidden { class.nest_host.get().unwrap_or(&class) } else { class }
}

/// A refusal has a reason if modules are the cause.
pub fn check_class(t: &Thread, from: &Class, class: &Class) -> std::result::Result<(), Option<String>> {
    let class = class.element_class();
    if class.is_primitive() || from.flags.accessor || rights_of(from).in_same_runtime_package(class) || from == class {
        return Ok(());
    }
    if !class.is_public() {
        return if from.in_same_runtime_package(class) { Ok(()) } else { Err(None) };
    }
    if from.module == class.module || known::jdk() == 8 {
        return Ok(());
    }
    let reads = modules::reads(from.module, class.module);
    if reads && modules::is_exported(class, from.module) {
        return Ok(());
    }
    let name = |module: &Module| match &module.name {
        Some(name) => format!("module {name}"),
        None => format!("unnamed module @{:#x}", t.root(module.object).map_or(0, |object| object.hash_for_vm())),
    };
    let (here, there) = (name(from.module), name(class.module));
    let package = mutf8::to_string(class.package()).replace('/', ".");
    let cause = if reads {
        format!("{there} does not export {package} to {here}")
    } else {
        format!("{here} does not read {there}")
    };
    Err(Some(format!("class {from} (in {here}) cannot access class {class} (in {there}) because {cause}")))
}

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
        return Ok(known::jdk() > 8 && nest_host(t, from)? == nest_host(t, declaring)?);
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
    let claimed = match class
        .file()
        .and_then(|file| file.nest_host())
        .map(|index| resolve::class(t, resolve::definition(class), index))
    {
        Some(Err(throw)) => {
            let error = t.catch(throw);
            if library::is_instance(t, error, "java/lang/VirtualMachineError") {
                return Err(t.rethrow(error));
            }
            None
        }
        claimed => claimed.and_then(Result::ok),
    };
    let lists = |host: &&Class| {
        let Some(file) = host.file().filter(|_| host.in_same_runtime_package(class)) else { return false };
        file.nest_members().iter().any(|&index| file.pool.class_name(index) == Some(&class.name))
    };
    Ok(class.nest_host.get_or_init(|| claimed.filter(lists).unwrap_or(class)))
}

/// Why a class that claims a nest has been made its own host.
pub fn why_no_nest(t: &Thread, class: &'static Class) -> Option<String> {
    let definition = class.definition.as_ref().filter(|_| class.nest_host.get() == Some(&class))?;
    let index = definition.file.nest_host()?;
    if let Some(failure) = definition.resolved.failure(index) {
        let (host, error) = (mutf8::to_string(definition.file.pool.class_name(index)?), t.root(failure.error)?);
        let message = error.get_ref(field!("java/lang/Throwable", "detailMessage")).map(strings::to_rust);
        let message = message.map(|message| format!(": {message}")).unwrap_or_default();
        return Some(format!("Nest host resolution of {class} with host {host} failed: {}{message}", error.class()));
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
