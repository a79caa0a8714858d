//! The cache's folder: who may have written it, how large it grows, and what goes first.
//!
//! An entry is written under a temporary name and then renamed, so a reader sees all of one version or of another.
//! Files with other names are not ours, and are left alone.

use super::key::Key;
use crate::arch::private::{self, is_private};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::SystemTime;
use tempfile::NamedTempFile;

const ENTRY: &str = ".entry";
const UNFINISHED: &str = ".unfinished";
/// Each write lists the folder, which must stay quick.
const MOST_FILES: usize = 1000;

#[derive(Clone, Debug)]
pub struct Folder {
    pub path: PathBuf,
    /// In bytes.
    pub limit: u64,
}

/// One of the folder's files.
pub struct Listing {
    /// None for a file that a run is still writing, or was killed while writing.
    pub key: Option<Key>,
    pub size: u64,
    pub last_used: SystemTime,
    path: PathBuf,
}

impl Folder {
    /// Fails if the folder is absent, or is not this user's alone.
    pub fn check(&self) -> io::Result<()> {
        private::check(&self.path)
    }

    fn path_of(&self, key: Key) -> PathBuf {
        self.path.join(format!("{key}{ENTRY}"))
    }

    pub(super) fn open(&self, key: Key) -> Option<File> {
        self.check().ok()?;
        // Opening a pipe would block.
        let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
        let file = File::options().read(true).custom_flags(flags).open(self.path_of(key)).ok()?;
        file.metadata().is_ok_and(|metadata| metadata.is_file() && is_private(&metadata)).then_some(file)
    }

    pub(super) fn remove(&self, key: Key) {
        _ = fs::remove_file(self.path_of(key));
    }

    /// A file that only this user can read, for `finish` to name.
    pub(super) fn begin(&self) -> io::Result<NamedTempFile> {
        private::create(&self.path)?;
        tempfile::Builder::new().prefix("").suffix(UNFINISHED).tempfile_in(&self.path)
    }

    /// A file on a local disk that no other process can open. One in memory would spare nothing, and a mapping of one
    /// that a server holds could fault. It leaves a disk's last room to the program.
    pub fn nameless_file(&self) -> io::Result<File> {
        const RAMFS: u32 = 0x8584_58f6;
        const CIFS: u32 = 0xff53_4d42;
        const SMB2: u32 = 0xfe53_4d42;
        const UNFIT: [u32; 6] =
            [libc::TMPFS_MAGIC as u32, RAMFS, libc::NFS_SUPER_MAGIC as u32, libc::FUSE_SUPER_MAGIC as u32, CIFS, SMB2];
        private::create(&self.path)?;
        let disk = rustix::fs::statfs(&self.path)?;
        if UNFIT.contains(&(disk.f_type as u32)) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        if disk.f_bavail.saturating_mul(disk.f_bsize as u64) < self.limit.saturating_mul(2) {
            return Err(io::ErrorKind::StorageFull.into());
        }
        tempfile::tempfile_in(&self.path)
    }

    pub(super) fn finish(&self, file: NamedTempFile, key: Key) -> io::Result<()> {
        file.persist(self.path_of(key))?;
        let mut total = 0;
        for (count, file) in self.list()?.into_iter().enumerate() {
            total += file.size;
            if total > self.limit || count >= MOST_FILES {
                _ = fs::remove_file(file.path);
            }
        }
        Ok(())
    }

    /// The most recently used first.
    pub fn list(&self) -> io::Result<Vec<Listing>> {
        let listing = |file: fs::DirEntry| {
            let name = file.file_name().into_string().ok()?;
            let key = name.strip_suffix(ENTRY).and_then(Key::parse);
            if key.is_none() && !name.ends_with(UNFINISHED) {
                return None;
            }
            let metadata = file.metadata().ok()?;
            Some(Listing { key, size: metadata.len(), last_used: metadata.modified().ok()?, path: file.path() })
        };
        let mut files: Vec<Listing> = fs::read_dir(&self.path)?.flatten().filter_map(listing).collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.last_used));
        Ok(files)
    }

    pub fn clear(&self) -> io::Result<()> {
        for file in self.list()? {
            if let Err(error) = fs::remove_file(file.path)
                && error.kind() != io::ErrorKind::NotFound
            {
                return Err(error);
            }
        }
        Ok(())
    }
}
