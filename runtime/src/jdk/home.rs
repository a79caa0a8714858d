//! Where the JDK keeps its C libraries, and when the VM started.

use crate::library::jdk;
use crate::options::options;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Instant;

pub static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn library_folder() -> PathBuf {
    library_folder_in(&options().java_home)
}

pub fn library_folder_in(java_home: &Path) -> PathBuf {
    let lib = java_home.join("lib");
    if jdk().has_modules { lib } else { lib.join(if cfg!(target_arch = "x86_64") { "amd64" } else { "aarch64" }) }
}
