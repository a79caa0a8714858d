//! Heap dumps, as the parser of JDK 8's `jhat` reads them.

pub mod support;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use support::jdk::Jdk;
use support::process::Run;
use support::project::Project;

fn source(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/heap-dump").join(name).display().to_string()
}

#[track_caller]
fn output(run: Run) -> String {
    assert!(run.status.success(), "{}", run.stderr);
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn jhat_finds_the_same_as_in_a_dump_of_java() {
    let Some(old) = Jdk::all().into_iter().find(|jdk| jdk.feature == 8) else {
        return eprintln!("left out, since RJIT_JDKS has no JDK 8");
    };
    let project = Project::default();
    let class_path = format!(".:{}", old.home.join("lib/tools.jar").display());
    let on_old = |tool: &str, arguments: &[&str]| {
        output(project.run(old.home.join("bin").join(tool), &[&["-cp", &class_path], arguments].concat()))
    };
    on_old("javac", &["-d", ".", &source("Subject.java"), &source("Inspect.java")]);
    let expected = output(project.run(&project.jdk.java()[0], &["-cp", ".", "Subject", "j1.hprof", "j2.hprof"]));
    assert_eq!(output(project.rjit("-cp . Subject live.hprof all.hprof")), expected);
    let read = on_old("java", &["Inspect", "live.hprof", "all.hprof"]);
    assert!(!read.to_lowercase().contains("warning"), "{read}");
    let facts = |text: &str| text.lines().filter(|line| line.starts_with('>')).collect::<Vec<_>>().join("\n");
    assert_eq!(facts(&read), facts(&on_old("java", &["Inspect", "j1.hprof", "j2.hprof"])));
    assert!(["> dead: 0", "> dead: 1", "in Subject.main:"].iter().all(|fact| read.contains(fact)), "{read}");
    assert_eq!(project.path("live.hprof").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_dump_that_cannot_be_written_harms_nothing() {
    let project = Project::default();
    project.jdk_tool("javac", &["-J-XX:TieredStopAtLevel=1", "-d", ".", &source("Subject.java")]);
    fs::write(project.path("mine.hprof"), "mine").unwrap();
    std::os::unix::fs::symlink("elsewhere", project.path("link.hprof")).unwrap();
    // To the writer, a limit on a file's size is a disk that fills up.
    let line = "-Xshare:off --own-home=false -cp . Subject full.hprof mine.hprof link.hprof";
    let text = output(project.rjit_within("-f 2000", line));
    let lines: Vec<&str> = text.lines().collect();
    let expected = ["File too large", "File exists", "File exists", "still has Subject$Local"];
    assert!(lines.len() == expected.len() && lines.iter().zip(expected).all(|(line, it)| line.contains(it)), "{text}");
    assert!(!project.path("full.hprof").exists() && !project.path("elsewhere").exists());
    assert_eq!(fs::read(project.path("mine.hprof")).unwrap(), b"mine");
}
