//! Makes the executable stand in for `libjvm.so`, which the JDK's native libraries name as a dependency.

use std::{env, fs, io, path::Path};

const EXPORTS: [&str; 3] = ["JVM_*", "JNI_*", "jio_*"];

fn main() -> io::Result<()> {
    let script = Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("jvm.map");
    fs::write(&script, format!("SUNWprivate_1.1 {{ global: {}; }};\n", EXPORTS.join("; ")))?;
    // `-Xlinker` rather than `-Wl,`, which would split a path at its commas.
    let link = |flag: &str| println!("cargo::rustc-link-arg-bins=-Xlinker\ncargo::rustc-link-arg-bins={flag}");
    link("-soname=libjvm.so");
    link(&format!("--version-script={}", script.display()));
    for pattern in EXPORTS {
        link(&format!("--export-dynamic-symbol={pattern}"));
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
