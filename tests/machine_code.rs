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
    int read() { return flag; }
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
fn expected() -> [(&'static str, &'static [&'static str]); 4] {
    if cfg!(target_arch = "aarch64") || support::rjit()[0].contains("aarch64") {
        [
            ("read", &["ldar "]),
            ("write", &["stlr "]),
            ("<init>", &["str w", "dmb ish"]),
            ("lock", &["casal |atomic_cas_loop", "ldaddal |atomic_rmw_loop"]),
        ]
    } else {
        [("read", &["movl"]), ("write", &["xchg"]), ("<init>", &["movl"]), ("lock", &["lock cmpxchg", "lock xadd"])]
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
    for (method, instructions) in expected() {
        let listings = run.stderr.split("machine code of Barriers::");
        let listing = listings.filter_map(|listing| listing.strip_prefix(method)).last().expect(method);
        instructions.iter().fold(listing, |rest, wanted| {
            let at = wanted.split('|').find_map(|instruction| rest.find(instruction));
            &rest[at.unwrap_or_else(|| panic!("{method} lacks `{wanted}`:{listing}"))..]
        });
    }
}
