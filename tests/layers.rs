//! Holds the source to its drawing: folders import only downward, and files do not import each other in a circle.
//!
//! These tests read the source as text, from the current folder, and use nothing of rjit.

mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use imports::{Import, Purpose};

const DRAWING: &str = "docs/architecture.md";
const SOURCE_FOLDERS: [&str; 2] = ["src", "runtime/src"];
/// Each crate's name and root file.
const CRATES: [(&str, &str); 2] = [("rjit", "src/lib.rs"), ("rjit_runtime", "runtime/src/lib.rs")];

/// Files that may import each other, because the specification itself recurses there.
struct AllowedCircle {
    /// All the files of the circle, by their paths from the project's root.
    files: &'static [&'static str],
    reason: &'static str,
}

const ALLOWED_CIRCLES: &[AllowedCircle] = &[
    AllowedCircle {
        files: &["runtime/src/classes/load/define.rs", "runtime/src/classes/load/find.rs"],
        reason: "JVMS §5.3.5: finding a class defines it, which finds its supertypes",
    },
    AllowedCircle {
        files: &[
            "runtime/src/model/body.rs",
            "runtime/src/model/class.rs",
            "runtime/src/model/compiled.rs",
            "runtime/src/model/field.rs",
            "runtime/src/model/loader.rs",
            "runtime/src/model/method.rs",
            "runtime/src/model/pool.rs",
            "runtime/src/model/redefinition.rs",
        ],
        reason: "JVMS §2.5.4 and §5.1: a class has a loader, members, code and a constant pool, and each refers to classes",
    },
];

#[test]
fn folders_import_only_downward() {
    let parts = drawn_parts();
    let present = present_parts();
    let mut findings = String::new();
    for part in present.iter().filter(|part| !parts.contains(part)) {
        writeln!(findings, "{part} is not in the table of {DRAWING}").unwrap();
    }
    for part in parts.iter().filter(|part| !present.contains(*part)) {
        writeln!(findings, "{part} is in the table of {DRAWING}, but does not exist").unwrap();
    }
    let depth = |file: &str| parts.iter().position(|part| Path::new(file).starts_with(part));
    let imports = imports::of_crates(&CRATES);
    let upward = imports.iter().filter(|import| match (depth(&import.from), depth(&import.to)) {
        (Some(from), Some(to)) => to < from,
        _ => false,
    });
    findings += &describe(upward);
    assert!(findings.is_empty(), "the folders do not follow the table:\n{findings}");
}

#[test]
fn files_form_no_circles() {
    let mut imports = imports::of_crates(&CRATES);
    imports.retain(|import| import.purpose == Purpose::Use);
    let circles = circles(&imports);
    let files_of = |allowed: &AllowedCircle| allowed.files.iter().copied().collect::<Files>();
    let mut findings = String::new();
    for circle in &circles {
        if ALLOWED_CIRCLES.iter().any(|allowed| files_of(allowed) == *circle) {
            continue;
        }
        writeln!(findings, "\na circle of {} files: {circle:?}", circle.len()).unwrap();
        let is_inside = |import: &&Import| circle.contains(&*import.from) && circle.contains(&*import.to);
        findings += &describe(imports.iter().filter(is_inside));
    }
    for allowed in ALLOWED_CIRCLES.iter().filter(|allowed| !circles.contains(&files_of(allowed))) {
        let AllowedCircle { files, reason } = allowed;
        writeln!(findings, "\nan allowed circle is gone or has other files now: {files:?} ({reason})").unwrap();
    }
    assert!(findings.is_empty(), "the circles are not the allowed ones:\n{findings}");
}

/// The paths in the first column of the table, from the top down. A row's later names are siblings of its first.
fn drawn_parts() -> Vec<String> {
    let page = fs::read_to_string(DRAWING).unwrap();
    let (_, section) = page.split_once("## The parts\n").expect("the page has no section `The parts`");
    let is_row = |line: &&str| line.starts_with('|');
    let mut parts = Vec::new();
    for row in section.lines().skip_while(|line| !is_row(line)).take_while(is_row) {
        let first_cell = row.split('|').nth(1).unwrap_or_default();
        let mut names = first_cell.split('`').skip(1).step_by(2);
        let Some(first) = names.next() else { continue };
        parts.push(first.to_owned());
        for sibling in names {
            parts.push(Path::new(first).with_file_name(sibling).display().to_string());
        }
    }
    parts
}

/// The folders and files beside the crates' roots.
fn present_parts() -> BTreeSet<String> {
    let entries = SOURCE_FOLDERS.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path().display().to_string());
    paths.filter(|path| CRATES.iter().all(|(_, root)| root != path)).collect()
}

type Files<'a> = BTreeSet<&'a str>;

/// The largest sets of files in which each reaches all the others.
fn circles(imports: &BTreeSet<Import>) -> BTreeSet<Files<'_>> {
    let mut imported = BTreeMap::<&str, Files>::new();
    for import in imports {
        imported.entry(&import.from).or_default().insert(&import.to);
    }
    let reached: BTreeMap<_, _> = imported.keys().map(|&file| (file, reached_from(file, &imported))).collect();
    let reaches = |from: &str, to: &str| reached.get(from).is_some_and(|files| files.contains(to));
    let circle_of = |file| reached[file].iter().copied().filter(|other| reaches(other, file)).collect();
    reached.keys().copied().filter(|file| reaches(file, file)).map(circle_of).collect()
}

fn reached_from<'a>(start: &'a str, imported: &BTreeMap<&str, Files<'a>>) -> Files<'a> {
    let mut reached = Files::new();
    let mut pending = vec![start];
    while let Some(file) = pending.pop() {
        for &next in imported.get(file).into_iter().flatten() {
            if reached.insert(next) {
                pending.push(next);
            }
        }
    }
    reached
}

/// A line for each pair of files, with the names that the one takes from the other.
fn describe<'a>(imports: impl Iterator<Item = &'a Import>) -> String {
    let mut edges = BTreeMap::<_, BTreeSet<&str>>::new();
    for import in imports {
        edges.entry((&import.from, &import.to)).or_default().insert(&import.name);
    }
    let mut text = String::new();
    for ((from, to), names) in edges {
        writeln!(text, "    {from} -> {to}: {}", Vec::from_iter(names).join(", ")).unwrap();
    }
    text
}
