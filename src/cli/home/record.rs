//! The file that marks a folder as a home, and says what it was made from.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

pub const FILE: &str = "rjit-home";
/// A home's first file, which shows that rjit has made the folder.
pub const LOCK: &str = ".rjit-lock";
const LARGEST: usize = 8192;

#[derive(Debug, PartialEq)]
pub struct Record {
    /// Of rjit.
    pub build: String,
    /// Changes with the files of the JDK and of the home.
    pub stamp: String,
    /// The JDK's top folder.
    pub jdk: PathBuf,
}

impl Record {
    pub fn read(home: &Path) -> Option<Record> {
        // Opening a pipe would block.
        let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(home.join(FILE)).ok()?;
        let mut bytes = Vec::with_capacity(LARGEST);
        file.take(LARGEST as u64).read_to_end(&mut bytes).ok()?;
        let mut lines = bytes.strip_suffix(b"\n")?.splitn(3, |&byte| byte == b'\n');
        let mut text = || String::from_utf8(lines.next()?.to_vec()).ok();
        let (build, stamp) = (text()?, text()?);
        Some(Record { build, stamp, jdk: OsStr::from_bytes(lines.next()?).into() })
    }

    /// The home that this folder is, or on JDK 8 is the `jre` of.
    pub fn around(folder: &Path) -> Option<(&Path, Record)> {
        let above = folder.parent().filter(|_| folder.ends_with("jre"));
        let found = [folder].into_iter().chain(above).find_map(|home| Some((home, Record::read(home)?)));
        // A copy that has followed the links, as `jpackage` makes, is a JDK in its own right.
        let is_file = |path: PathBuf| path.symlink_metadata().is_ok_and(|found| found.is_file());
        found.filter(|(home, _)| {
            !["lib/modules", "lib/rt.jar", "jre/lib/rt.jar"].iter().any(|classes| is_file(home.join(classes)))
        })
    }

    /// The path comes last, since it may have any bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        [format!("{}\n{}\n", self.build, self.stamp).as_bytes(), self.jdk.as_os_str().as_bytes(), b"\n"].concat()
    }
}
