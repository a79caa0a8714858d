//! Where the bootstrap loader finds bytes.

use super::modules;
use crate::arch::memory;
use crate::archive::{ClassPathEntry, Image};
use crate::library::jdk;
use crate::model::{Class, Source};
use crate::options::options;
use crate::thread::Thread;
use parking_lot::RwLock;
use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// An entry is opened when a search first reaches it.
struct Entry {
    path: Arc<str>,
    location: PathBuf,
    /// For `--patch-module`.
    module: Option<String>,
    opened: OnceLock<Option<ClassPathEntry>>,
}

static IMAGE: OnceLock<Image<'static>> = OnceLock::new();
static ENTRIES: RwLock<Vec<Entry>> = RwLock::new(Vec::new());

/// The boot class path of JDK 8.
pub fn boot_jars(java_home: &Path) -> Vec<PathBuf> {
    let jars = ["resources", "rt", "sunrsasign", "jsse", "jce", "charsets", "jfr"];
    let jars = jars.into_iter().map(|name| java_home.join(format!("lib/{name}.jar")));
    jars.chain([java_home.join("classes")]).collect()
}

pub fn open() -> Result<(), String> {
    let options = options();
    if !jdk().has_modules {
        // `resources.jar` holds no classes.
        boot_jars(&options.java_home).iter().skip(1).for_each(|jar| add(jar, None));
    } else {
        let path = options.java_home.join("lib/modules");
        let image = Image::open(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        IMAGE.get_or_init(|| image);
    }
    for (module, paths) in &options.patched_modules {
        paths.iter().for_each(|path| add(path, Some(module.clone())));
    }
    options.boot_class_path_append.iter().for_each(|path| add(path, None));
    Ok(())
}

/// The image's pages stop being resident until they are read again. The system maps many beside each one that is read.
pub fn release_image() {
    if let Some(image) = IMAGE.get() {
        // SAFETY: it is a read-only mapping of its file.
        unsafe { memory::release(image.addresses()) };
    }
}

/// It waits for searches in progress, so a running thread calls it natively.
pub fn add(path: &Path, module: Option<String>) {
    let entry = Entry { path: path.to_string_lossy().into(), location: path.into(), module, opened: OnceLock::new() };
    ENTRIES.write().push(entry);
}

fn search(module: Option<&str>, name: &[u8]) -> Option<(Cow<'static, [u8]>, Source)> {
    ENTRIES.read().iter().filter(|entry| entry.module.as_deref() == module).find_map(|entry| {
        let bytes =
            entry.opened.get_or_init(|| ClassPathEntry::open(&entry.location).ok()).as_ref()?.find_class(name)?;
        Some((bytes, Source::Named(entry.path.clone())))
    })
}

/// It reads and inflates files, so the thread counts as stopped meanwhile.
pub fn find(t: &mut Thread, name: &[u8]) -> Option<(Cow<'static, [u8]>, Source)> {
    t.natively(|| search_everywhere(name))
}

fn search_everywhere(name: &[u8]) -> Option<(Cow<'static, [u8]>, Source)> {
    let Some(image) = IMAGE.get() else { return search(None, name) };
    let in_module = |module: &'static str| {
        let from_image = || image.find(module.as_bytes(), &[name, b".class"].concat());
        search(Some(module), name).or_else(|| Some((from_image()?, Source::Image(module.as_bytes()))))
    };
    match modules::of_boot_package(Class::package_of(name)) {
        Some(module) => in_module(module.name.as_deref()?),
        None if modules::java_base_is_defined() => search(None, name),
        None => in_module("java.base"),
    }
}
