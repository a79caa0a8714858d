//! The home's folder: where it lies, who may have made it, and when it is renewed. `tests/java/home` runs what is in it.

pub mod support;

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use support::process::{self, CACHE_HOME, DATA_HOME, Run};
use support::project::{LIMIT, Project};

const SETTINGS: &str = "-XshowSettings:properties -version";

fn run(command: &mut Command) -> Run {
    process::run(command, LIMIT).unwrap()
}

fn rjit(project: &Project, line: &str) -> Command {
    let mut command = project.rjit_command(line);
    command.env(DATA_HOME, project.path("data"));
    command
}

#[track_caller]
fn printed(command: &mut Command) -> PathBuf {
    let run = run(command);
    assert!(run.status.success(), "{}", run.stderr);
    String::from_utf8(run.stdout).unwrap().trim_end().into()
}

/// Of a command with [`SETTINGS`], which must run on rjit. On JDK 8, without its `jre`.
#[track_caller]
fn java_home(command: &mut Command) -> PathBuf {
    let Run { status, stderr, .. } = run(command);
    assert!(status.success() && stderr.contains("java.vm.name = rjit"), "{stderr}");
    stderr.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).unwrap().trim_end_matches("/jre").into()
}

#[track_caller]
fn assert_refused(command: &mut Command, cause: &str) {
    let Run { status, stdout, stderr, .. } = run(command);
    assert!(status.code() == Some(1) && stdout.is_empty() && stderr.contains(cause), "{status}: {stderr}");
}

fn java_of(project: &Project, home: &Path) -> Command {
    let mut command = project.command(home.join("bin/java"));
    command.args(SETTINGS.split(' ')).env_remove("JAVA_HOME").env(DATA_HOME, project.path("data"));
    command
}

/// A JDK that the test may change.
fn linked_jdk(project: &Project) -> PathBuf {
    let jdk = project.path("the jdk");
    fs::create_dir(&jdk).unwrap();
    for entry in fs::read_dir(&project.jdk.home).unwrap().flatten() {
        symlink(entry.path(), jdk.join(entry.file_name())).unwrap();
    }
    jdk
}

#[test]
fn it_is_private_and_leads_to_itself() {
    let project = Project::default();
    let home = printed(rjit(&project, "home").env(DATA_HOME, "relative").env("HOME", project.path("")));
    assert_eq!(home.parent().unwrap(), project.path(".local/share/rjit").canonicalize().unwrap());
    assert_eq!(fs::metadata(home.parent().unwrap()).unwrap().mode() & 0o777, 0o700);
    assert_eq!(printed(rjit(&project, "home").env("JAVA_HOME", &home)), home);
    assert_eq!(java_home(&mut java_of(&project, &home)), home);
    assert!(!project.path("data").exists());
}

#[test]
fn programs_run_without_one() {
    let project = Project::default();
    let jdk = project.jdk.home.canonicalize().unwrap();
    assert_eq!(java_home(&mut rjit(&project, &format!("--own-home=false {SETTINGS}"))), jdk);
    assert!(!project.path("data").exists());
    // The library could not spell the project's folder.
    assert_eq!(java_home(rjit(&project, SETTINGS).env("LC_ALL", "C")), jdk);
    fs::set_permissions(project.path("data/rjit"), Permissions::from_mode(0o777)).unwrap();
    fs::write(project.path("file"), "").unwrap();
    for (place, cause) in [("data", "can write to it"), ("file", "Not a directory"), ("a:b", "colon")] {
        assert_eq!(java_home(rjit(&project, SETTINGS).env(DATA_HOME, project.path(place))), jdk);
        assert_refused(rjit(&project, "home").env(DATA_HOME, project.path(place)), cause);
    }
    assert_refused(rjit(&project, "home").env(DATA_HOME, "").env_remove("HOME"), "XDG_DATA_HOME");
}

#[test]
fn other_folders_are_left_alone() {
    let project = Project::default();
    let jdk = linked_jdk(&project);
    fs::create_dir(project.path("mine")).unwrap();
    fs::write(project.path("mine/notes"), "").unwrap();
    assert_refused(&mut rjit(&project, "home mine"), "rjit has not made it");
    assert_eq!(fs::read_dir(project.path("mine")).unwrap().count(), 1);
    assert_refused(rjit(&project, "home").arg(jdk.join("new")).env("JAVA_HOME", &jdk), "inside the JDK");
    assert_refused(rjit(&project, "home").arg("absent/../the jdk/new").env("JAVA_HOME", &jdk), "does not exist");
    assert!(!jdk.join("new").exists());
    printed(rjit(&project, "home made").env("JAVA_HOME", &jdk));
    assert_refused(&mut rjit(&project, "home made"), "it is the home for");
}

#[test]
fn it_follows_its_jdk() {
    let project = Project::default();
    let jdk = linked_jdk(&project);
    let home = printed(rjit(&project, "home made").env("JAVA_HOME", &jdk));
    fs::write(home.join("notes"), "").unwrap();
    fs::write(jdk.join("added"), "").unwrap();
    fs::remove_file(jdk.join("include")).unwrap();
    assert_eq!(java_home(&mut java_of(&project, &home)), home);
    let has = |name| home.join(name).symlink_metadata().is_ok();
    assert_eq!(["added", "include", "notes"].map(has), [true, false, true]);
    fs::remove_dir_all(&jdk).unwrap();
    assert_refused(&mut java_of(&project, &home), "rjit's home for");
}

#[test]
fn renewal_mends_links_and_keeps_what_the_user_saved() {
    let project = Project::default();
    let jdk = linked_jdk(&project);
    fs::write(jdk.join("settings"), "of the JDK").unwrap();
    let make = || printed(rjit(&project, "home made").env("JAVA_HOME", &jdk));
    let home = make();
    for link in ["settings", "include"] {
        fs::remove_file(home.join(link)).unwrap();
    }
    fs::write(home.join("settings"), "edited").unwrap();
    make();
    assert_eq!(fs::read_to_string(home.join("settings")).unwrap(), "edited");
    assert!(home.join("include/jni.h").exists());
    assert!(!home.join("jmods").is_symlink());
}

#[test]
fn a_copy_with_its_own_classes_needs_no_other_jdk() {
    let project = Project::default();
    let jdk = linked_jdk(&project);
    let copy = printed(rjit(&project, "home made").env("JAVA_HOME", &jdk));
    for entry in ["", "lib"].into_iter().flat_map(|folder| fs::read_dir(copy.join(folder)).unwrap().flatten()) {
        let (path, Ok(real)) = (entry.path(), entry.path().canonicalize()) else { continue };
        if path.is_symlink() {
            fs::remove_file(&path).unwrap();
            if path.ends_with("modules") { fs::copy(real, path).map(drop) } else { symlink(real, path) }.unwrap();
        }
    }
    fs::remove_dir_all(&jdk).unwrap();
    assert!(java_home(&mut java_of(&project, &copy)).join("lib/modules").exists());
}

#[test]
fn it_is_renewed_by_runs_that_race() {
    let project = Project::default();
    let race = || {
        let start = || java_home(&mut rjit(&project, SETTINGS));
        let homes = thread::scope(|scope| [(); 4].map(|()| scope.spawn(start)).map(|run| run.join().unwrap()));
        assert!(homes.iter().all(|home| *home == printed(&mut rjit(&project, "home"))), "{homes:?}");
        assert_eq!(java_home(&mut java_of(&project, &homes[0])), homes[0]);
        homes[0].clone()
    };
    let home = race();
    let inode = || fs::metadata(home.join("bin/java")).unwrap().ino();
    let (record, first) = (home.join("rjit-home"), inode());
    race();
    assert_eq!(inode(), first);
    fs::write(&record, format!("another build{}", fs::read_to_string(&record).unwrap())).unwrap();
    race();
    assert_ne!(inode(), first);
    fs::remove_file(home.join("bin/java")).unwrap();
    race();
}

#[test]
fn its_java_shares_the_cache() {
    let project = Project::default();
    project.main(".", "static int hot(int i) { return i % 7; }", "for (int i = 0; i < 15000; i++) hot(i);");
    let line = "-Xbatch --print-compilation -cp app Main";
    let mut java = project.command(printed(&mut rjit(&project, "home")).join("bin/java"));
    let is_warm =
        |command: &mut Command| run(command.env(CACHE_HOME, project.path("cache"))).stderr.contains("from the cache");
    assert_eq!([is_warm(&mut rjit(&project, line)), is_warm(java.args(line.split(' ')))], [false, true]);
}
