//! Saving what the library's archive hooks hold, and filling them in a later run.

use super::graph::{Graph, Reference, Writer};
use super::modules::{self, SavedModule};
use crate::cache::{self, Entry, Key, Kind};
use crate::classes::initialise::initialise;
use crate::classes::load;
use crate::library::{self, KnownStatic};
use crate::options::options;
use crate::thread::{Result, Thread};
use crate::upcalls;
use serde::{Deserialize, Serialize};
use std::os::unix::ffi::OsStrExt;

/// The static fields that the library looks in.
static HOOKS: [&KnownStatic<library::Reference>; 2] =
    [&library::archived_boot_layer::INSTANCE, &library::archived_class_loaders::INSTANCE];

#[derive(Serialize, Deserialize)]
struct Record<'a> {
    #[serde(borrow)]
    graph: Graph<'a>,
    hooks: Vec<Reference>,
    modules: Vec<SavedModule<'a>>,
}

/// The entry for this JDK, if this run's boot layer is the usual one.
pub fn entry() -> Option<Entry> {
    let options = options();
    let shapes_modules = |key: &[u8]| {
        [&b"jdk.module."[..], b"jdk.system.module.", b"jdk.boot.", b"sun.java.launcher.mode"]
            .iter()
            .any(|start| key.starts_with(start))
    };
    let is_usual = HOOKS.iter().all(|hook| hook.exists())
        && options.agents.is_empty()
        && options.boot_class_path_append.is_empty()
        && !options.properties.iter().any(|(key, _)| shapes_modules(key.as_bytes()));
    is_usual.then(|| cache::booted_state(options))?
}

/// Comes just after `initPhase2`. Nothing is saved if the graph is not as expected.
pub fn save(t: &mut Thread, entry: &Entry) -> Option<()> {
    // JDK 25 fills this hook by itself only in a dump, whose checks load hundreds of classes.
    let layer = t.mirror_obj(library::system::CLASS.loaded()?).static_slot(&library::system::BOOT_LAYER).load();
    let filled = upcalls::call_static(t, &library::archived_boot_layer::ARCHIVE, &[t.nullable(layer).into()]);
    t.ok_or_discard(filled)?;
    let mut writer = Writer::new(t);
    let mut hooks = Vec::new();
    for hook in HOOKS {
        hooks.push(writer.add(t.mirror_obj(hook.entry().class.loaded()?).static_slot(hook).load()?));
    }
    let modules = modules::save(t, &mut writer)?;
    entry.put(Kind::BootedState, Key::default(), &Record { graph: writer.finish()?, hooks, modules });
    entry.write().ok()
}

/// Comes just before `initPhase2`. If it gives false, the library builds its graph as usual.
pub fn restore(t: &mut Thread, entry: &Entry) -> Result<bool> {
    let bytes = entry.get(Kind::BootedState, Key::default()).unwrap_or_default();
    let Ok(record) = postcard::from_bytes::<Record>(&bytes) else { return Ok(false) };
    let holders = HOOKS.iter().map(|hook| load::load_known(t, hook.entry().class));
    let holders = holders.collect::<Result<Vec<_>>>()?;
    let is_in_time = |_: &_| holders.iter().all(|class| !class.is_initialised());
    let Some(prepared) = record.graph.prepare(t)?.filter(is_in_time) else { return Ok(false) };
    let objects = prepared.copy_to_heap(t);
    for ((class, hook), &reference) in holders.into_iter().zip(HOOKS).zip(&record.hooks) {
        t.mirror_obj(class).static_slot(hook).store(objects.get(reference));
    }
    modules::restore(t, &record.modules, &objects)?;
    for class in prepared.classes {
        initialise(t, class)?;
    }
    entry.keep(Kind::BootedState, Key::default());
    Ok(true)
}
