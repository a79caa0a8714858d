//! The barriers in compiled code. Running cannot show them: x86-64 and emulators forgive their absence.

pub mod support;

use std::fs;
use std::process::Command;
use std::time::Duration;

use support::jdk::Jdk;
use support::process;

const PROGRAM: &str = "
public class Barriers {
    static Object kept;
    volatile int flag;
    final int fixed;

    Barriers(int n) { fixed = n; }
    int read() { return flag + flag; }
    void write(int n) { flag = n; }
    synchronized void lock() {}

    public static void main(String[] args) {
        for (int i = 0; i < 200; i++) {
            Barriers made = new Barriers(i);
            made.write(made.read());
            made.lock();
            kept = made;
        }
    }
}";

/// For each method, instructions that its code must have in this order. Alternatives are separated by `|`.
fn expected() -> &'static [(&'static str, &'static [&'static str])] {
    if cfg!(target_arch = "aarch64") || support::rjit()[0].contains("aarch64") {
        &[
            ("read", &["ldar ", "ldar "]),
            ("write", &["stlr "]),
            ("<init>", &["str w", "dmb ish"]),
            ("lock", &["casal |atomic_cas_loop", "ldaddal |atomic_rmw_loop"]),
        ]
    } else {
        // x86-64 keeps loads in order, and stores too. So a constructor needs no barrier, and all that shows of a volatile
        // load is that each one reads `flag`, at offset 8, anew.
        &[("read", &["l 8(%r", "l 8(%r"]), ("write", &["xchg"]), ("lock", &["lock cmpxchg", "lock xadd"])]
    }
}

#[test]
fn volatiles_final_fields_and_locks_have_their_barriers() {
    let (folder, jdk, limit) = (tempfile::tempdir().unwrap(), Jdk::primary(), Duration::from_secs(300));
    fs::write(folder.path().join("Barriers.java"), PROGRAM).unwrap();
    let mut javac = Command::new(jdk.home.join("bin/javac"));
    assert!(process::run(javac.arg("Barriers.java").current_dir(&folder), limit).unwrap().status.success());
    let words = support::rjit();
    let mut rjit = Command::new(&words[0]);
    rjit.args(&words[1..]).args(["-Xcomp", "--compile-only=Barriers::*", "--print-machine-code", "Barriers"]);
    let run = process::run(rjit.current_dir(&folder).env("JAVA_HOME", jdk.home_for_rjit()), limit).unwrap();
    assert!(run.status.success(), "{}", run.stderr);
    for &(method, instructions) in expected() {
        let listings = run.stderr.split("machine code of Barriers::");
        let listing = listings.filter_map(|listing| listing.strip_prefix(method)).last().expect(method);
        let mut rest = listing;
        for wanted in instructions {
            let after = wanted.split('|').find_map(|instruction| Some(rest.split_once(instruction)?.1));
            rest = after.unwrap_or_else(|| panic!("{method} lacks `{wanted}`:{listing}"));
        }
    }
}
