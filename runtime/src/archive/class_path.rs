//! One element of the boot class path.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::jar::Jar;

/// A folder or jar that holds classes.
pub enum ClassPathEntry {
    Folder(PathBuf),
    Jar(Jar),
}

impl ClassPathEntry {
    /// Opens the folder or jar at `path`.
    pub fn open(path: &Path) -> io::Result<Self> {
        if path.is_dir() { Ok(Self::Folder(path.to_owned())) } else { Jar::open(path).map(Self::Jar) }
    }

    /// The class file for a name such as `java/lang/Object`.
    pub fn find_class(&self, name: &[u8]) -> Option<Cow<'static, [u8]>> {
        let path = [name, b".class"].concat();
        match self {
            Self::Jar(jar) => jar.find(&path),
            // No class has such a name, and as a path it could lead out of the folder.
            Self::Folder(_) if name.starts_with(b"/") || name.contains(&b'.') => None,
            Self::Folder(folder) => fs::read(folder.join(str::from_utf8(&path).ok()?)).ok().map(Cow::Owned),
        }
    }
}
