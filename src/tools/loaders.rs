//! What the tools know of class loaders: names, and the places where they look.

use super::inspect;
use parking_lot::Mutex;
use rjit_runtime::classes::namespace::loaders;
use rjit_runtime::library::class_loader;
use rjit_runtime::model::{Class, Loader, ModuleId, Obj, Root, Source, Strength};
use rjit_runtime::thread::{Result, Thread};
use rjit_runtime::upcalls;
use rustc_hash::FxHashMap;
use std::sync::{Arc, LazyLock};

/// It outlives its loader, and does not keep it alive.
pub struct Seen {
    pub id: ModuleId,
    pub name: String,
    pub parent: Option<Arc<Seen>>,
    object: Option<Root>,
}

static SEEN: LazyLock<Mutex<FxHashMap<ModuleId, Arc<Seen>>>> = LazyLock::new(Mutex::default);

pub fn seen(t: &Thread, loader: &Loader) -> Arc<Seen> {
    let id = loader.unnamed_module.id;
    if let Some(known) = SEEN.lock().get(&id) {
        return known.clone();
    }
    let object = loader.object.and_then(|root| t.root(root));
    let parent = object.map(|object| t.nullable(object.get_ref(&class_loader::PARENT)));
    let parent = parent.map(|parent| seen(t, loaders::loader_of(t, parent)));
    let name = loader.name_and_id.clone();
    let object = object.map(|object| Root::new(Strength::Weak, Some(object)));
    SEEN.lock().entry(id).or_insert(Arc::new(Seen { id, name, parent, object })).clone()
}

pub fn all() -> Vec<Arc<Seen>> {
    SEEN.lock().values().cloned().collect()
}

impl Seen {
    pub fn object<'t>(&self, t: &'t Thread) -> Option<Obj<'t>> {
        t.root(self.object?)
    }

    pub fn is_closed(&self, t: &Thread) -> bool {
        self.object(t)
            .and_then(|loader| inspect::reference(loader, "ucp"))
            .is_some_and(|path| inspect::flag(path, "closed"))
    }

    /// The folders and jars of a loader that has a list of URLs, with those that manifests have added.
    pub fn places(&self, t: &Thread) -> Vec<String> {
        let Some(path) = self.object(t).and_then(|loader| inspect::reference(loader, "ucp")) else { return Vec::new() };
        let opened = inspect::list(inspect::reference(path, "loaders"));
        let opened =
            opened.filter_map(|loader| inspect::reference(loader, "csu").or(inspect::reference(loader, "base")));
        let mut places = Vec::new();
        for url in opened.chain(inspect::list(inspect::reference(path, "path"))) {
            let [protocol, file] = ["protocol", "file"].map(|part| inspect::text(url, part).unwrap_or_default());
            let place = as_path(&format!("{protocol}:{file}"));
            if !places.contains(&place) {
                places.push(place);
            }
        }
        places
    }
}

/// A `file:` URL as a path. Anything else stays as it is.
fn as_path(url: &str) -> String {
    match url.trim_start_matches("jar:").strip_prefix("file:") {
        Some(path) => {
            percent_encoding::percent_decode_str(path).decode_utf8_lossy().trim_end_matches(['/', '!']).into()
        }
        None => url.into(),
    }
}

pub fn source(class: &Class) -> String {
    match class.element_class().definition.as_ref().map(|definition| &definition.source) {
        Some(Source::Image(module)) => format!("jrt:/{}", String::from_utf8_lossy(module)),
        Some(Source::Named(name)) if class.flags.hidden => format!("generated for {name}"),
        Some(Source::Named(name)) => as_path(name),
        Some(Source::Unknown) | None => "bytes that its loader supplied".into(),
    }
}

/// The loader of the class path.
pub fn application(t: &mut Thread) -> Result<&'static Loader> {
    let loader = upcalls::system_class_loader(t)?;
    Ok(loaders::loader_of(t, loader))
}
