//! The command as a user meets it: help, version, and what it says about bad input.

pub mod support;

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use support::jdk::Jdk;
use support::process::{self, Run};

fn rjit(arguments: &[&str]) -> Command {
    let words = support::rjit();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).args(arguments).env("JAVA_HOME", Jdk::primary().home_for_rjit());
    command
}

fn run(command: &mut Command) -> Run {
    process::run(command, Duration::from_secs(120)).unwrap()
}

fn assert_refused(command: &mut Command, facts: &[&str]) {
    let Run { status, stdout, stderr, .. } = run(command);
    assert_eq!((status.code(), stdout.len()), (Some(1), 0), "{stderr}");
    for fact in facts {
        assert!(stderr.contains(fact), "no `{fact}` in: {stderr}");
    }
}

#[test]
fn a_bad_class_file_is_named_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("Plain.java"), "class Plain {}").unwrap();
    let mut javac = Command::new(Jdk::primary().home.join("bin/javac"));
    assert!(run(javac.arg("Plain.java").current_dir(&folder)).status.success());
    let class = fs::read(folder.path().join("Plain.class")).unwrap();
    let future = [&class[..7], &[99], &class[8..]].concat();
    for (file, bytes, cause) in [
        ("Absent.class", None, "No such file"),
        ("Empty.class", Some(&[][..]), "empty"),
        ("cut short.class", Some(&class[..class.len() / 2]), "truncated"),
        ("Text.class", Some(b"class Text {}"), "not a class file"),
        ("app.jar", Some(b"PK\x03\x04"), "-jar"),
        ("Future.class", Some(&future), "Java 55 (class file version 99), which is newer"),
        ("Plain.class", None, "no main method"),
    ] {
        if let Some(bytes) = bytes {
            fs::write(folder.path().join(file), bytes).unwrap();
        }
        assert_refused(rjit(&[file]).env_remove("CLASSPATH").current_dir(&folder), &[file, cause]);
    }
    assert_refused(rjit(&["compare", "Empty.class"]).current_dir(&folder), &["Empty.class", "empty"]);
}

#[test]
fn a_java_home_without_a_jdk_is_not_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    let name = folder.path().to_str().unwrap();
    assert_refused(rjit(&["Main"]).env("JAVA_HOME", name), &["JAVA_HOME is", name, "no JDK"]);
    assert_refused(&mut rjit(&["--java-home", name, "Main"]), &["--java-home is", name, "no JDK"]);
}

#[test]
fn rjit_on_the_path_as_java_is_no_jdk() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_rjit"), folder.path().join("java")).unwrap();
    let name = folder.path().to_str().unwrap();
    assert_refused(rjit(&["Main"]).env_remove("JAVA_HOME").env("PATH", name), &["found no JDK", name, "apt install"]);
}

#[test]
fn the_version_starts_as_javas_does() {
    for jdk in Jdk::all() {
        let ours = run(rjit(&["-version"]).env("JAVA_HOME", &jdk.home)).stderr;
        let theirs = run(Command::new(&jdk.java()[0]).arg("-version")).stderr;
        assert_eq!(ours.lines().next(), theirs.lines().next());
        assert!(ours.contains("rjit") && ours.contains(env!("CARGO_PKG_VERSION")), "{ours}");
        assert!(ours.contains(jdk.home.canonicalize().unwrap().to_str().unwrap()), "{ours}");
    }
}

#[test]
fn the_manual_names_every_option_in_the_help() {
    let page = |name| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name)).unwrap();
    let manual = page("manual.md") + &page("tools.md");
    for arguments in [&["--help"][..], &["compare", "--help"], &["verify", "--help"]] {
        let help = String::from_utf8(run(&mut rjit(arguments)).stdout).unwrap();
        let options = help.split(|c: char| c != '-' && !c.is_alphanumeric()).filter(|word| word.starts_with("--"));
        let options: Vec<_> = options.collect();
        assert!(options.contains(&"--java-home"), "{help}");
        assert_eq!(options.iter().find(|&&option| !manual.contains(option)), None);
    }
}

#[test]
fn a_flag_that_cannot_be_obeyed_is_named_and_tuning_is_not() {
    let warnings = |flags: &[&str]| {
        let stderr = run(rjit(flags).arg("Absent")).stderr;
        assert!(stderr.contains("Could not find or load main class Absent"), "{stderr}");
        stderr.lines().filter(|line| line.contains("warning")).map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(
        warnings(&["-XX:+UseG1GC", "-XX:+CheckJNICalls", "-XX:HeapDumpPath=."]),
        ["rjit warning: Ignoring option -XX:+CheckJNICalls; rjit does not support checking JNI calls"]
    );
    assert!(warnings(&["-Xcheck:jni", "-XX:-PrintWarnings"]).is_empty());
}

#[test]
fn usage_errors_end_with_1() {
    assert_refused(&mut rjit(&[]), &["Usage:", "--help"]);
    assert_refused(&mut rjit(&["-jar"]), &["Error: -jar requires jar file specification"]);
    assert_refused(&mut rjit(&["-jar", "absent.jar"]), &["Error: Unable to access jarfile absent.jar"]);
    assert_refused(&mut rjit(&["-Xnosuch", "Main"]), &["Unrecognized option: -Xnosuch"]);
}
