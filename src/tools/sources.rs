//! Searching folders and jars for what a loader did not take from them.

use rjit_runtime::archive::ClassPathEntry;
use rjit_runtime::classfile::{self, ClassFile, ParseOptions};
use rjit_runtime::library::{Jdk, jdk};
use rjit_runtime::model::Class;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub struct Place {
    pub name: String,
    pub path: std::path::PathBuf,
    pub entry: ClassPathEntry,
}

impl Place {
    pub fn open(name: String, path: &Path) -> std::io::Result<Place> {
        Ok(Place { name, path: path.into(), entry: ClassPathEntry::open(path)? })
    }

    /// The internal names of the classes in it, going by their paths.
    pub fn classes(&self) -> Vec<Vec<u8>> {
        self.list_classes(drop)
    }

    /// `unreadable` is told of each part of a folder that may hide some.
    pub fn list_classes(&self, mut unreadable: impl FnMut(String)) -> Vec<Vec<u8>> {
        let paths: Vec<Vec<u8>> = match &self.entry {
            ClassPathEntry::Jar(jar) => jar.entries().map(<[u8]>::to_vec).collect(),
            ClassPathEntry::Folder(folder) => {
                let mut note = |error: walkdir::Error| {
                    let (Some(path), Some(cause)) = (error.path(), error.io_error()) else { return };
                    if cause.kind() != ErrorKind::NotFound || path.extension().is_some_and(|it| it == "class") {
                        unreadable(format!("{}: {cause}", path.display()));
                    }
                };
                let files = walkdir::WalkDir::new(folder).follow_links(true).into_iter().take(MOST_FILES);
                files
                    .filter_map(|file| file.map_err(&mut note).ok())
                    .filter_map(|file| Some(file.path().strip_prefix(folder).ok()?.as_os_str().as_bytes().into()))
                    .collect()
            }
        };
        let is_class = |name: &&[u8]| !name.starts_with(b"META-INF/") && !name.ends_with(b"module-info");
        let mut names: Vec<_> =
            paths.iter().filter_map(|path| path.strip_suffix(b".class")).filter(is_class).map(<[u8]>::to_vec).collect();
        names.sort();
        names
    }
}

/// A class path that names a home folder must not hold an explanation up for long.
const MOST_FILES: usize = 1_000_000;

pub fn parse<'a>(bytes: &'a [u8], jdk: &'static Jdk) -> Result<ClassFile<'a>, classfile::FormatError> {
    classfile::parse(bytes, &ParseOptions { name: None, jdk, preview: true, trusted: false })
}

/// The first place whose copy of the class, or of one of its supertypes, declares a member that the loaded one lacks.
pub fn shadowed<'p>(
    places: &'p [Place],
    class: &'static Class,
    name: &[u8],
    descriptor: &[u8],
) -> Option<(&'p Place, &'static Class)> {
    let declares = |file: &ClassFile| {
        file.methods.iter().chain(&file.fields).any(|member| member.name == name && member.descriptor == descriptor)
    };
    let lacking = class.ancestry().chain(class.superinterfaces()).filter(|class| !class.file().is_some_and(declares));
    lacking.into_iter().find_map(|class| {
        let has_it = |place: &&Place| {
            place
                .entry
                .find_class(&class.name)
                .is_some_and(|bytes| parse(&bytes, jdk()).is_ok_and(|file| declares(&file)))
        };
        places.iter().find(has_it).map(|place| (place, class))
    })
}
