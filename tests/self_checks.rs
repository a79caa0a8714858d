//! The switches that find faults in the compiler find the faults that are planted for them.

pub mod support;

use std::fs;

use support::process;
use support::project::{LIMIT, Project};

/// Each method is compiled while its planted belief holds, and is then called so that it does not.
const VICTIMS: &str = "
    static class Base { int n; } static class Derived extends Base {}
    static int ofClass(Object o) { return o == null ? 0 : 1; }
    static int exactness(Base b) { return b.n; }
    static int nonNull(Object o) { return o == null ? 0 : 1; }
    static int range(int n) { return n + 1; }
    static int removedCheck(int[] a, int i) { return a[i]; }
    static int forwardedLoad(Base p, Base q) { p.n = 1; q.n = 2; return p.n; }";
const CALLS: &str = "
    for (int i = 0; i <= 3000; i++) {
        boolean last = i == 3000;
        if (last) System.out.println(\"so far, so good\");
        Base base = new Base();
        ofClass(last ? \"text\" : new Error());
        exactness(last ? new Derived() : base);
        nonNull(last ? null : base);
        range(last ? -5 : i);
        try { removedCheck(new int[2], last ? 2 : 1); } catch (ArrayIndexOutOfBoundsException e) {}
        forwardedLoad(base, last ? base : new Base());
    }";

#[test]
fn a_planted_belief_of_each_sort_is_caught_when_it_is_first_false() {
    let project = Project::default();
    project.main(".", VICTIMS, CALLS);
    assert!(project.rjit("-Xbatch --check-beliefs -cp app Main").status.success());
    for (kind, method, index, belief) in [
        ("class", "ofClass", 1, "class: the value is an instance of java.lang.Throwable, but it is a java.lang.String"),
        ("exactness", "exactness", 1, "exactness: the value's class is Main$Base, but it is Main$Derived"),
        ("non-null", "nonNull", 1, "non-null: "),
        ("range", "range", 2, "range: the value is from 0 to 2147483647, but it is -5"),
        ("removed-check", "removedCheck", 2, "removed check: index 2 is below length 2"),
        ("forwarded-load", "forwardedLoad", 11, "forwarded load: Main$Base.n still holds 0x1"),
    ] {
        let only = format!("--compile-only=Main::{method} --plant-fault=Main::{method} --fault-kind={kind}");
        let run = project.rjit(&format!("-Xbatch --check-beliefs {only} -cp app Main"));
        let message = format!("rjit: broken belief in Main::{method}, bytecode index {index}: {belief}");
        assert!(run.stderr.starts_with(&message), "{kind}: {}", run.stderr);
        assert_eq!((run.status.code(), run.stdout.as_slice()), (Some(70), &b"so far, so good\n"[..]), "{kind}");
    }
}

#[test]
fn a_seed_repeats_its_graphs_and_another_changes_them() {
    let project = Project::default();
    let work =
        "Map<Integer, String> map = new TreeMap<>(); for (int i = 0; i < 5000; i++) map.put(i * 7 % 999, \"\" + i);";
    project.main(".", "", work);
    let graphs = |seed: u32| {
        project
            .rjit(&format!(
                "-Xbatch --vary-compiler={seed} --compile-only=java.util.TreeMap::* --print-ir -cp app Main"
            ))
            .stderr
    };
    let first = graphs(1);
    assert!(first.contains("IR of java.util.TreeMap::"));
    assert_eq!(first, graphs(1));
    assert_ne!(first, graphs(2));
}

#[test]
fn only_a_failure_prints_its_seed() {
    let project = Project::default();
    project.main(".", "", "if (args.length > 0) throw new IllegalStateException();");
    assert_eq!(project.rjit("--vary-compiler=77 -cp app Main").stderr, "");
    assert!(project.rjit("--vary-compiler=77 -cp app Main fail").stderr.ends_with("--vary-compiler=77\n"));
}

#[test]
fn the_perf_map_has_only_methods_under_perf_record() {
    let project = Project::default();
    project.main(".", "", "System.out.print(new java.io.File(\"/proc/self\").getCanonicalFile().getName());");
    let mut command = project.rjit_command("-Xcomp --compile-only=java.io.* --perf-map -cp app Main");
    // `perf record` sets this.
    let run = process::run(command.env("PERF_BUILDID_DIR", project.path("")), LIMIT).unwrap();
    let path = format!("/tmp/perf-{}.map", String::from_utf8(run.stdout).unwrap());
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    assert!(map.lines().count() > 1 && map.lines().all(|line| line.contains(" java.io.")), "{map}");
}
