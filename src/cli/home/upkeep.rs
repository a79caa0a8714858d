//! Makes a home, and renews it when rjit or the JDK has changed.
//!
//! A home's first file is its lock. Its record is written last, so the next run
//! completes what a killed one has left.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rjit_runtime::arch::{own_file, private};
use rjit_runtime::cache::Key;

use super::mirror;
use super::record::{self, LOCK, Record};
use crate::cli::jdk::Jdk;

/// For another run that is filling the home, and may have been stopped.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Home<'a> {
    /// It exists, and has no links in it.
    pub folder: PathBuf,
    jdk: &'a Jdk,
}

impl<'a> Home<'a> {
    pub fn at(folder: PathBuf, jdk: &'a Jdk) -> Self {
        Home { folder, jdk }
    }

    /// The value of `java.home`.
    pub fn runtime(&self) -> PathBuf {
        if self.jdk.top == self.jdk.home { self.folder.clone() } else { self.folder.join("jre") }
    }

    /// What its record would say if it had just been made.
    fn wanted(&self) -> Record {
        let (jdk, runtime) = (self.jdk, self.runtime());
        let libjvm = runtime.join(mirror::libjvm(jdk.library));
        // A folder's time changes when an entry comes or goes, as when a package is added or upgraded.
        let folders = [jdk.top.clone(), jdk.top.join("bin"), jdk.home.join("lib"), self.folder.join("bin")];
        // Users add their own extensions and C libraries to JDK 8.
        let of_users = [jdk.home.join("lib/ext"), jdk.home.join(mirror::native_libraries(jdk.library))];
        let stamps = folders
            .into_iter()
            .chain(of_users)
            .chain([jdk.top.join("bin/java"), runtime.join("lib"), libjvm])
            .map(|path| {
                fs::metadata(path).map_or([0; 3], |file| [file.mtime(), file.mtime_nsec(), file.size().cast_signed()])
            });
        let stamps: Vec<u8> = stamps.flatten().flat_map(i64::to_le_bytes).collect();
        let stamp = Key::of(&[&stamps, jdk.version.as_bytes()]).to_string();
        Record { build: build(), stamp, jdk: jdk.top.clone() }
    }

    fn is_current(&self) -> bool {
        Record::read(&self.folder).is_some_and(|record| record == self.wanted())
    }

    /// Whether it runs this build on this JDK, whatever has happened to the times of their files.
    pub fn is_of_this_build(&self) -> bool {
        Record::read(&self.folder).is_some_and(|record| record.build == build() && record.jdk == self.jdk.top)
    }

    pub fn make_current(&self) -> io::Result<()> {
        if self.is_current() {
            return Ok(());
        }
        self.check_place()?;
        let _lock = self.lock()?;
        if self.is_current() { Ok(()) } else { self.fill() }
    }

    /// Also mends what no stamp shows.
    pub fn make_anew(&self) -> io::Result<()> {
        self.check_place()?;
        let _lock = self.lock()?;
        self.fill()
    }

    fn fill(&self) -> io::Result<()> {
        let runtime = self.runtime();
        let runtime = runtime.strip_prefix(&self.folder).expect("it lies in the home");
        let mut vm_files =
            vec![runtime.join(mirror::libjvm(self.jdk.library)), "bin/java".into(), runtime.join("bin/java")];
        vm_files.dedup();
        mirror::fill(&self.jdk.top, &self.folder, &vm_files)?;
        mirror::write(&self.folder.join(record::FILE), 0o644, &mut &self.wanted().to_bytes()[..])
    }

    fn check_place(&self) -> io::Result<()> {
        let refuse = |why: &str| Err(io::Error::other(why.to_owned()));
        // In this order, since another run may be putting the lock there.
        if fs::read_dir(&self.folder)?.next().is_some() && !self.folder.join(LOCK).exists() {
            return refuse("it is not empty, and rjit has not made it");
        }
        if !private::is_ours(&fs::metadata(&self.folder)?) {
            return refuse("another user owns it");
        }
        if rustix::fs::statvfs(&self.folder)?.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC) {
            return refuse("its file system is mounted with noexec");
        }
        match Record::read(&self.folder) {
            Some(Record { jdk, .. }) if jdk != self.jdk.top => {
                refuse(&format!("it is the home for {}; remove it first", jdk.display()))
            }
            _ => Ok(()),
        }
    }

    fn lock(&self) -> io::Result<File> {
        let mut options = File::options();
        options.write(true).create(true).truncate(false).mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
        let file = options.open(self.folder.join(LOCK))?;
        let deadline = Instant::now() + PATIENCE;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if Instant::now() > deadline => {
                    return Err(io::Error::other("another process holds its lock"));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            }
        }
    }
}

fn build() -> String {
    Key::of(&[own_file::build_id().unwrap_or_default()]).to_string()
}
