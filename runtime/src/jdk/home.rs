//! Where the JDK keeps its C libraries, and when the VM started.

use crate::library::jdk;
use crate::options::options;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Instant;

pub static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn library_folder() -> PathBuf {
    let lib = options().java_home.join("lib");
    if jdk().has_modules { lib } else { lib.join(if cfg!(target_arch = "x86_64") { "amd64" } else { "aarch64" }) }
}
