//! Access to classes (JVMS §5.4.4).

use super::modules;
use crate::classes::describe;
use crate::library::jdk;
use crate::model::{Class, Module};
use crate::thread::Thread;

/// An anonymous class has the rights of its host.
pub fn rights_of(class: &Class) -> &Class {
    if jdk().has_anonymous_classes && class.flags.hidden { class.nest_host.get().unwrap_or(&class) } else { class }
}

pub enum Inaccessible {
    NotPublic,
    /// With the reason.
    InAnotherModule(String),
}

pub fn check_class(t: &Thread, from: &Class, class: &Class) -> std::result::Result<(), Inaccessible> {
    let class = class.element_class();
    if class.is_primitive() || from.flags.accessor || rights_of(from).in_same_runtime_package(class) || from == class {
        return Ok(());
    }
    if !class.is_public() {
        return if from.in_same_runtime_package(class) { Ok(()) } else { Err(Inaccessible::NotPublic) };
    }
    if from.module == class.module || !jdk().has_modules {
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
    let package = describe::dotted(class.package());
    let cause = if reads {
        format!("{there} does not export {package} to {here}")
    } else {
        format!("{here} does not read {there}")
    };
    let reason = format!("class {from} (in {here}) cannot access class {class} (in {there}) because {cause}");
    Err(Inaccessible::InAnotherModule(reason))
}
