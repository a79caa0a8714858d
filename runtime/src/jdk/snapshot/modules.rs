//! The VM's own tables of modules, which the library does not fill when it finds its boot layer ready.

use super::graph::{Objects, Reference, Writer};
use crate::classes::namespace::modules::{self, Description};
use crate::model::{Exports, Loader, Module, ModuleId, Owner};
use crate::thread::{Result, Thread};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;

/// Other modules are named by their positions in the list.
#[derive(Serialize, Deserialize)]
pub struct SavedModule<'a> {
    object: Reference,
    open: bool,
    version: Option<String>,
    location: Option<String>,
    reads: Vec<usize>,
    reads_all_unnamed: bool,
    #[serde(borrow)]
    packages: Vec<SavedPackage<'a>>,
}

#[derive(Serialize, Deserialize)]
struct SavedPackage<'a> {
    #[serde(borrow, with = "serde_bytes")]
    name: Cow<'a, [u8]>,
    to_all: bool,
    to_all_unnamed: bool,
    to: Vec<usize>,
}

pub fn save<'t>(t: &'t Thread, writer: &mut Writer<'t>) -> Option<Vec<SavedModule<'static>>> {
    let others: Vec<&Loader> = Owner::all().lock().iter().filter_map(|owner| owner.loader.get().copied()).collect();
    let of_loader =
        |loader: &'static Loader| loader.modules.lock().clone().into_iter().map(move |module| (loader, module));
    let all: Vec<(&Loader, &Module)> = std::iter::once(Loader::bootstrap()).chain(others).flat_map(of_loader).collect();
    let position = |id: &ModuleId| all.iter().position(|(_, module)| module.id == *id);
    let save = |&(loader, module): &(&Loader, &Module)| {
        // The library warns of these in each run.
        module.name.as_ref().filter(|name| !name.starts_with("jdk.incubator."))?;
        let mut packages = Vec::new();
        for (name, package) in loader.packages.read().iter().filter(|(_, package)| package.module == module) {
            let Exports { to_all, to_all_unnamed, ref to } = package.exports;
            let to = to.iter().map(position).collect::<Option<_>>()?;
            packages.push(SavedPackage { name: name.to_vec().into(), to_all, to_all_unnamed, to });
        }
        Some(SavedModule {
            object: writer.add(t.root(module.object)?),
            open: module.open,
            version: module.version.get().cloned(),
            location: module.location.get().cloned(),
            reads: module.reads.lock().iter().map(position).collect::<Option<_>>()?,
            reads_all_unnamed: module.reads_all_unnamed.load(Relaxed),
            packages,
        })
    };
    all.iter().map(save).collect()
}

pub fn restore(t: &Thread, saved: &[SavedModule], objects: &Objects) -> Result<()> {
    let mut defined = Vec::new();
    for module in saved {
        let object = t.non_null(t.nullable(objects.get(module.object)))?;
        let version = module.version.clone();
        let location = module.location.clone();
        let packages = module.packages.iter().map(|package| package.name.to_vec()).collect();
        modules::define(t, object, Description { open: module.open, version, location, packages })?;
        defined.push((object, modules::of_object(t, object)));
    }
    let id = |&position: &usize| defined[position].1.id;
    for (saved, &(object, module)) in saved.iter().zip(&defined) {
        module.reads.lock().extend(saved.reads.iter().map(id));
        module.reads_all_unnamed.store(saved.reads_all_unnamed, Relaxed);
        for &SavedPackage { ref name, to_all, to_all_unnamed, ref to } in &saved.packages {
            let to = to.iter().map(id).collect();
            modules::export(t, object, name, |exports| *exports = Exports { to_all, to_all_unnamed, to })?;
        }
    }
    Ok(())
}
