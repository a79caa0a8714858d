//! Links rjit as a shared library that can also be run, so that one file is both the command and `libjvm.so`.

use std::path::Path;
use std::{env, fs, io};

const EXPORTS: [&str; 3] = ["JVM_*", "JNI_*", "jio_*"];

fn main() -> io::Result<()> {
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    let script = Path::new(&out).join("jvm.map");
    fs::write(&script, format!("SUNWprivate_1.1 {{ global: {}; local: *; }};\n", EXPORTS.join("; ")))?;
    fs::write(Path::new(&out).join("dynamic-linker"), [dynamic_linker()?, vec![0]].concat())?;
    // `-Xlinker` rather than `-Wl,`, which would split a path at its commas.
    let link = |flag: &str| println!("cargo::rustc-link-arg-bins=-Xlinker\ncargo::rustc-link-arg-bins={flag}");
    // Only the linker is told, so the C compiler still adds an executable's start-up code.
    link("-no-pie");
    link("-shared");
    link("-Bsymbolic");
    link("--no-undefined");
    // The VM's threads and signal handlers outlive a host's `dlclose`.
    link("-znodelete");
    // It tells the cache and the home which files are copies of one build.
    link("--build-id=sha1");
    link("-soname=libjvm.so");
    link(&format!("--version-script={}", script.display()));
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}

/// The one that this script was linked for, since some systems keep it elsewhere. For another CPU, the ABI's.
fn dynamic_linker() -> io::Result<Vec<u8>> {
    if env::var_os("HOST") == env::var_os("TARGET") {
        let own = fs::read(env::current_exe()?)?;
        let is_linker = |text: &&[u8]| text.starts_with(b"/") && text.windows(9).any(|part| part == b"/ld-linux");
        if let Some(path) = own[..own.len().min(4096)].split(|&byte| byte == 0).find(is_linker) {
            return Ok(path.to_vec());
        }
    }
    let is_arm = env::var_os("CARGO_CFG_TARGET_ARCH").is_some_and(|cpu| cpu == "aarch64");
    Ok(if is_arm { "/lib/ld-linux-aarch64.so.1" } else { "/lib64/ld-linux-x86-64.so.2" }.into())
}
