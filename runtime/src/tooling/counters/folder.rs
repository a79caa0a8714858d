//! Each user's folder of counter files, which HotSpot shares.
//!
//! A VM keeps its file locked. Containers that share `/tmp` may have the same process ids, and only that lock tells them
//! that a file is in use.

use crate::arch::temporary;
use rustix::io::Errno;
use rustix::process::{Pid, geteuid, test_kill_process};
use std::ffi::CStr;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const PREFIX: &str = "hsperfdata_";

static OWN: LazyLock<PathBuf> = LazyLock::new(|| {
    let user = user_name().filter(|name| !name.contains('/')).unwrap_or_else(|| geteuid().as_raw().to_string());
    Path::new(temporary::FOLDER).join(format!("{PREFIX}{user}"))
});

fn user_name() -> Option<String> {
    let mut texts = [0; 4096];
    let mut found = std::ptr::null_mut();
    // SAFETY: all zeroes is a valid record, the buffer has that length, and a name that is found lies in the buffer.
    unsafe {
        let mut record: libc::passwd = std::mem::zeroed();
        libc::getpwuid_r(geteuid().as_raw(), &mut record, texts.as_mut_ptr(), texts.len(), &mut found);
        (!found.is_null()).then(|| CStr::from_ptr(record.pw_name).to_string_lossy().into_owned())
    }
}

/// A folder, and no link to one, that only its owner can change.
fn is_safe(folder: &Metadata) -> bool {
    folder.is_dir() && folder.mode() & (libc::S_IWGRP | libc::S_IWOTH) == 0
}

/// `/tmp` lets no other user replace what is ours, so the check lasts.
fn own_folder() -> io::Result<&'static Path> {
    let metadata = fs::symlink_metadata(&*OWN).or_else(|_| {
        // Another VM may be quicker.
        _ = DirBuilder::new().mode(0o755).create(&*OWN);
        fs::symlink_metadata(&*OWN)
    })?;
    if !is_safe(&metadata) || metadata.uid() != geteuid().as_raw() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    Ok(&OWN)
}

/// This process's file. The lock lasts as long as a mapping of it does.
pub(super) fn create(contents: &[u8]) -> io::Result<File> {
    let path = own_folder()?.join(std::process::id().to_string());
    remove_unless_locked(&path);
    temporary::create(&path, || {
        let mut file = File::options().read(true).write(true).create_new(true).mode(0o600).open(&path)?;
        _ = file.try_lock();
        // In a file with holes, a full disk would show only as a fault on a later store.
        file.write_all(contents).inspect_err(|_| _ = fs::remove_file(&path))?;
        Ok(file)
    })
}

fn open_plain_file(path: &Path) -> Option<File> {
    // Opening a pipe would block.
    let file = File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path).ok()?;
    file.metadata().ok()?.is_file().then_some(file)
}

fn remove_unless_locked(path: &Path) {
    if let Some(file) = open_plain_file(path)
        && file.try_lock().is_ok()
    {
        _ = fs::remove_file(path);
    }
}

fn is_alive(process: i32) -> bool {
    process > 0 && Pid::from_raw(process).is_some_and(|process| test_kill_process(process) != Err(Errno::SRCH))
}

/// Removes the files of this user's VMs that were killed.
pub fn remove_stale() {
    for file in own_folder().and_then(fs::read_dir).into_iter().flatten().flatten() {
        if file.file_name().to_str().and_then(|name| name.parse().ok()).is_some_and(|process| !is_alive(process)) {
            remove_unless_locked(&file.path());
        }
    }
}

/// The file of a VM that runs, also in a container. If several users have left one for that id, it is the newest.
pub fn open_of_process(process: i32) -> Option<File> {
    if !is_alive(process) {
        return None;
    }
    let (temporary, name) = match id_in_container(process) {
        Some(inner) => (format!("/proc/{process}/root{}", temporary::FOLDER), inner),
        None => (temporary::FOLDER.into(), process.to_string()),
    };
    let is_of_user = |folder: &fs::DirEntry| {
        folder.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && folder.metadata().is_ok_and(|metadata| is_safe(&metadata))
    };
    let folders = fs::read_dir(temporary).ok()?.flatten().filter(is_of_user);
    let files = folders.filter_map(|folder| open_plain_file(&folder.path().join(&name)));
    files.max_by_key(|file| file.metadata().map(|metadata| metadata.ctime()).ok())
}

fn id_in_container(process: i32) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let ids = status.lines().find_map(|line| line.strip_prefix("NSpid:"))?;
    ids.split_whitespace().skip(1).last().map(String::from)
}
