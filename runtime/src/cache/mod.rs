//! What one run leaves for the next: a folder of entries, each a set of records under keys.
//!
//! Each JDK has an entry for its booted state, and each program one for its classes, profiles and code. An entry's
//! name covers the builds of rjit and the JDK and the options that matter; a record's key covers the content that it
//! was made from. What a record means, and what must be checked before it is used, is up to whoever wrote it. Any
//! failure here only means that a record is missing.

mod draft;
mod entry;
mod folder;
mod found;
mod key;
mod layout;

pub use entry::{Entry, was_used};
pub use folder::{Folder, Listing};
pub use key::Key;
pub use layout::Kind;

use crate::arch::own_file;
use crate::archive;
use crate::options::{Launch, Options};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::OnceLock;

struct Cache {
    folder: Folder,
    /// The builds of rjit and the JDK.
    platform: Key,
    program: Entry,
}

static CACHE: OnceLock<Cache> = OnceLock::new();

/// Tells one build from another. No tool can set a file's change time, so a rewritten file never keeps its stamp.
fn stamp(path: &Path) -> Option<Vec<u8>> {
    let file = File::open(path).and_then(|file| file.metadata()).ok()?;
    let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()].map(i64::cast_unsigned);
    Some([file.ino(), file.size()].into_iter().chain(times).flat_map(u64::to_le_bytes).collect())
}

/// `compiler` stands for all that saved machine code depends on, besides the builds.
pub fn open(folder: Folder, options: &Options, compiler: &[u8]) -> Option<()> {
    let library = options.java_home.join(if options.jdk.has_modules { "lib/modules" } else { "lib/rt.jar" });
    let builds = [own_file::build_id()?.to_vec(), stamp(&library)?];
    // Saved objects and machine code depend on the shift.
    let platform = Key::of(&[&builds[0], &builds[1], library.as_os_str().as_bytes(), &[options.reference_shift as u8]]);
    // The class path is left out: records are keyed by content, so they serve wherever their classes come from.
    let name = match &options.launch {
        Launch::Nothing => return None,
        // A jar's name may have a version in it, or be drawn anew for each run.
        Launch::Jar(path) => archive::start_class_of(path.as_ref())?.into(),
        Launch::Class(name) | Launch::Module(name) | Launch::Source(name) | Launch::Hosted(name) => name.clone(),
    };
    let key = Key::of(&[platform.as_bytes(), name.as_bytes(), compiler, &[options.enable_preview.into()]]);
    let program = Entry::open(&folder, key, format!("{} on JDK {}", name.display(), options.jdk.feature));
    CACHE.set(Cache { folder, platform, program }).ok()
}

/// The running program's entry, unless the cache is off.
pub fn program() -> Option<&'static Entry> {
    CACHE.get().map(|cache| &cache.program)
}

/// None if the cache is off.
pub fn folder() -> Option<&'static Folder> {
    CACHE.get().map(|cache| &cache.folder)
}

/// The entry that all programs on this JDK share.
pub fn booted_state(options: &Options) -> Option<Entry> {
    let label = format!("JDK {} at {}", options.jdk.feature, options.java_home.display());
    CACHE.get().map(|cache| Entry::open(&cache.folder, cache.platform, label))
}
