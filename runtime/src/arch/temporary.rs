//! The files in `/tmp` by which tools find a VM, and which go when it ends.

use parking_lot::Mutex;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io, process};

/// Tools look here, whatever `java.io.tmpdir` and `TMPDIR` say.
pub const FOLDER: &str = "/tmp";

struct Files {
    paths: Vec<PathBuf>,
    is_ending: bool,
}

/// Its holder never waits for the VM, which may have stopped that thread for good.
static FILES: Mutex<Files> = Mutex::new(Files { paths: Vec::new(), is_ending: false });
static OWNER: std::sync::OnceLock<u32> = std::sync::OnceLock::new();

/// Has `make` create the file, unless it is too late to remove that again.
pub fn create<T>(path: &Path, make: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    OWNER.get_or_init(process::id);
    let mut files = FILES.lock();
    // SAFETY: the function may run on any thread.
    if files.is_ending || files.paths.is_empty() && unsafe { libc::atexit(remove_all) } != 0 {
        return Err(io::Error::other("the process is ending"));
    }
    let made = make()?;
    files.paths.push(path.into());
    Ok(made)
}

/// Also runs at `exit`.
pub extern "C" fn remove_all() {
    // A child of `fork` inherits the handler.
    if OWNER.get() != Some(&process::id()) {
        return;
    }
    // Its holder may have crashed.
    let Some(mut files) = FILES.try_lock_for(Duration::from_secs(1)) else { return };
    files.is_ending = true;
    for path in files.paths.drain(..) {
        _ = fs::remove_file(path);
    }
}
