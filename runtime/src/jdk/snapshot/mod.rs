//! The booted module graph, saved once for each JDK and handed back through the library's own archive hooks.
//!
//! The library keeps its boot layer and its three loaders in static fields that a VM may fill before their classes are
//! initialised, and then skips building them. The snapshot is taken before any of the program is loaded, and only in a
//! run without module options. `initPhase1` runs in every process, so properties, streams and seeds are never saved.

mod graph;
mod modules;

use crate::cache::{self, Entry, Key, Kind};
use crate::lifecycle::{initialise, library, load};
use crate::model::{Class, Field, Loader, known};
use crate::thread::{Result, Thread};
use graph::{Graph, Reference, Writer};
use modules::SavedModule;
use serde::{Deserialize, Serialize};
use std::os::unix::ffi::OsStrExt;

const BOOT_LAYER: &str = "jdk/internal/module/ArchivedBootLayer";
/// The static fields that the library looks in.
const HOOKS: [(&str, &str); 2] =
    [(BOOT_LAYER, "archivedBootLayer"), ("jdk/internal/loader/ArchivedClassLoaders", "archivedClassLoaders")];

#[derive(Serialize, Deserialize)]
struct Record<'a> {
    #[serde(borrow)]
    graph: Graph<'a>,
    hooks: Vec<Reference>,
    modules: Vec<SavedModule<'a>>,
}

/// The entry for this JDK, if this run's boot layer is the usual one.
pub fn entry() -> Option<Entry> {
    let options = known::options();
    let shapes_modules = |key: &[u8]| {
        [&b"jdk.module."[..], b"jdk.system.module.", b"jdk.boot.", b"sun.java.launcher.mode"]
            .iter()
            .any(|start| key.starts_with(start))
    };
    let is_usual = known::jdk() > 8
        && options.boot_class_path_append.is_empty()
        && !options.properties.iter().any(|(key, _)| shapes_modules(key.as_bytes()));
    is_usual.then(|| cache::booted_state(options))?
}

fn field<'c>(class: &'c Class, name: &str) -> Option<&'c Field> {
    class.fields.iter().find(|field| field.name == name.as_bytes())
}

/// Comes just after `initPhase2`. Nothing is saved if the graph is not as expected.
pub fn save(t: &mut Thread, entry: &Entry) -> Option<()> {
    // JDK 25 fills this hook by itself only in a dump, whose checks load hundreds of classes.
    let layer =
        t.field(t.mirror(known::loaded_class("java/lang/System")?), crate::field!("java/lang/System", "bootLayer"));
    let filled = library::call_static(t, BOOT_LAYER, "archive", "(Ljava/lang/ModuleLayer;)V", &[layer.into()]);
    filled.map_err(|throw| t.discard(throw)).ok()?;
    let mut writer = Writer::new(t);
    let mut hooks = Vec::new();
    for (class, name) in HOOKS {
        let class = known::loaded_class(class)?;
        hooks.push(writer.add(t.mirror_obj(class).get_ref(field(class, name)?.offset)?));
    }
    let modules = modules::save(t, &mut writer)?;
    entry.put(Kind::BootedState, Key::default(), &Record { graph: writer.finish()?, hooks, modules });
    entry.write().ok()
}

/// Comes just before `initPhase2`. If it gives false, the library builds its graph as usual.
pub fn restore(t: &mut Thread, entry: &Entry) -> Result<bool> {
    let bytes = entry.get(Kind::BootedState, Key::default()).unwrap_or_default();
    let Ok(record) = postcard::from_bytes::<Record>(&bytes) else { return Ok(false) };
    let holders = HOOKS.iter().map(|(class, _)| load::load(t, Loader::bootstrap(), class.as_bytes()));
    let holders = holders.collect::<Result<Vec<_>>>()?;
    let is_in_time = |_: &_| holders.iter().all(|class| !class.is_initialised());
    let Some(prepared) = record.graph.prepare(t)?.filter(is_in_time) else { return Ok(false) };
    let objects = prepared.copy_to_heap(t);
    for ((class, (_, name)), &reference) in holders.into_iter().zip(HOOKS).zip(&record.hooks) {
        t.mirror_obj(class)
            .set_ref(field(class, name).expect("it was saved from there").offset, objects.get(reference));
    }
    modules::restore(t, &record.modules, &objects)?;
    prepared.classes.into_iter().try_for_each(|class| initialise(t, class))?;
    entry.keep(Kind::BootedState, Key::default());
    Ok(true)
}
