//! Snapshots of what the optimiser makes of `ir/Passes.java`. With `RJIT_BLESS` set, they are written anew.

pub mod support;

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use support::jdk::Jdk;
use support::process;

#[test]
fn each_pass_leaves_its_snapshot() {
    let (classes, jdk, limit) = (tempfile::tempdir().unwrap(), Jdk::primary(), Duration::from_secs(120));
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir");
    let mut javac = Command::new(jdk.home.join("bin/javac"));
    javac.arg("-d").arg(classes.path()).arg(folder.join("Passes.java"));
    assert!(process::run(&mut javac, limit).unwrap().status.success());
    let mut rjit = Command::new(&support::rjit()[0]);
    rjit.args(["-Xbatch", "--compile-only=Passes::*", "--print-ir", "Passes"]);
    let log = process::run(rjit.current_dir(&classes).env("JAVA_HOME", &jdk.home), limit).unwrap().stderr;
    for pass in ["simplify", "select", "deadCode", "escape", "hoist", "rangeChecks", "unroll", "vectorise"] {
        let graph = log.split("IR of Passes::").filter_map(|graph| graph.strip_prefix(pass)).last().expect(pass).trim();
        let snapshot = folder.join(pass).with_extension("txt");
        if env::var_os("RJIT_BLESS").is_some() {
            fs::write(&snapshot, format!("{graph}\n")).unwrap();
        }
        assert_eq!(graph, fs::read_to_string(snapshot).unwrap().trim(), "{pass}");
    }
}
