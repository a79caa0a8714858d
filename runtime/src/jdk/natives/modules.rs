//! Modules, and the bootstrap loader's packages.

use super::binding::{Native, native};
use super::loading::internal_name;
use crate::classes::namespace::modules::{self, Description};
use crate::classfile::mutf8;
use crate::heap::strings;
use crate::library;
use crate::model::{Class, Exports, Loader, Source};
use crate::thread::{Handle, Ref, Result, Thread};
use crate::upcalls;
use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

pub static NATIVES: &[Native] = &[
    native!(module::DEFINE_MODULE, |t, module: Handle, open: bool, version: Ref, location: Ref, packages: Ref| {
        let version = t.get(version).map(strings::to_rust);
        let location = t.get(location).map(strings::to_rust);
        let packages = packages.map(|packages| internal_names(t, packages)).unwrap_or_default();
        modules::define(t, module, Description { open, version, location, packages })?
    }),
    native!(module::ADD_READS, |t, from: Handle, to: Ref| add_reads(t, from, to)),
    native!(module::ADD_EXPORTS, |t, from: Handle, package: Ref, to: Handle| {
        let to = modules::of_object(t, to).id;
        export(t, from, package, |exports| exports.to.push(to))?
    }),
    native!(module::ADD_EXPORTS_TO_ALL, |t, from: Handle, package: Ref| {
        export(t, from, package, |exports| exports.to_all = true)?
    }),
    native!(module::ADD_EXPORTS_TO_ALL_UNNAMED, |t, from: Handle, package: Ref| {
        export(t, from, package, |exports| exports.to_all_unnamed = true)?
    }),
    native!(boot_loader::SET_BOOT_LOADER_UNNAMED_MODULE, |t, module: Handle| {
        modules::set_object(t, &Loader::bootstrap().unnamed_module, module)
    }),
    native!(boot_loader::GET_SYSTEM_PACKAGE_LOCATION | package::GET_SYSTEM_PACKAGE, |t, name: Handle| {
        package_location(t, name)?
    }),
    native!(boot_loader::GET_SYSTEM_PACKAGE_NAMES, |t| package_names(t, b"")?),
    native!(package::GET_SYSTEM_PACKAGES, |t| package_names(t, b"/")?),
];

fn internal_names(t: &Thread, names: Handle) -> Vec<Vec<u8>> {
    (0..t.obj(names).length()).filter_map(|index| internal_name(t, t.element(names, index))).collect()
}

/// Null stands for all unnamed modules.
fn add_reads(t: &Thread, from: Handle, to: Ref) {
    let from = modules::of_object(t, from);
    if let Some(to) = to {
        from.reads.lock().insert(modules::of_object(t, to).id);
    } else {
        from.reads_all_unnamed.store(true, Ordering::Relaxed);
    }
}

fn export(t: &Thread, from: Handle, package: Ref, change: impl FnOnce(&mut Exports)) -> Result<()> {
    modules::export(t, from, &internal_name(t, package).ok_or_else(|| t.null_pointer())?, change)
}

fn boot_classes() -> Vec<&'static Class> {
    Loader::bootstrap().classes.read().values().copied().collect()
}

fn package_names<'s>(t: &mut Thread<'s>, suffix: &[u8]) -> Result<Handle<'s>> {
    let names: BTreeSet<_> = boot_classes().iter().map(|class| [class.package(), suffix].concat()).collect();
    upcalls::make_array(t, &library::string::CLASS, names, |t, name| strings::from_mutf8(t, &name).map(Some))
}

fn package_location<'s>(t: &mut Thread<'s>, name: Handle) -> Result<Ref<'s>> {
    let name = strings::to_mutf8(t.obj(name));
    let name = name.strip_suffix(b"/").unwrap_or(&name);
    let class = boot_classes().into_iter().find(|class| class.package() == name);
    class.and_then(location).map(|location| strings::from_rust(t, &location)).transpose()
}

fn location(class: &Class) -> Option<String> {
    match &class.definition.as_ref()?.source {
        Source::Image(module) => Some(format!("jrt:/{}", mutf8::to_string(module))),
        Source::Named(path) => Some(class.module.location.get().cloned().unwrap_or_else(|| path.to_string())),
        Source::Unknown => None,
    }
}
