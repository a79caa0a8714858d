//! Folders that only this user can write, for files that a later run will trust.

use std::fs::{self, DirBuilder, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::Path;

pub fn is_ours(metadata: &Metadata) -> bool {
    metadata.uid() == rustix::process::geteuid().as_raw()
}

/// Whether nobody but this user can have written it.
pub fn is_private(metadata: &Metadata) -> bool {
    is_ours(metadata) && metadata.mode() & (libc::S_IWGRP | libc::S_IWOTH) == 0
}

/// Fails if the folder is absent, or is not this user's alone.
pub fn check(folder: &Path) -> io::Result<()> {
    if !is_private(&fs::metadata(folder)?) {
        return Err(io::Error::other("another user owns it or can write to it"));
    }
    Ok(())
}

/// Makes the folder and those above it, unless they exist, and checks it.
pub fn create(folder: &Path) -> io::Result<()> {
    // Under `sudo`, the home may be another user's, who could then never use or remove what we made there.
    let nearest = folder.ancestors().find_map(|path| fs::metadata(path).ok());
    if nearest.is_some_and(|nearest| is_ours(&nearest) || nearest.uid() == 0) {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    }
    check(folder)
}
