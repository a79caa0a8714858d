//! What may happen to the cache's files, and what they may hold.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use serde_json::Value;

use crate::support::process::CACHE_HOME;
use crate::support::project::{LIMIT, Project};
use crate::{LOGGED, SUM, run, text, used_saved_code};

const LINE: &str = "-cp app Main";
const QUIET: &str = "-Xbatch -cp app Main";

fn project() -> Project {
    let project = Project::default();
    project.main(".", "static int hot(int i) { return 2; }", SUM);
    project
}

fn files(project: &Project) -> Vec<PathBuf> {
    fs::read_dir(project.path("cache/rjit")).into_iter().flatten().map(|file| file.unwrap().path()).collect()
}

#[track_caller]
fn assert_undisturbed(command: &mut Command) {
    let found = run(command);
    assert_eq!((found.status.code(), &*text(&found), &*found.stderr), (Some(0), "30000\n", ""));
}

#[test]
fn the_command_shows_and_clears_it() {
    let project = project();
    assert!(text(&run(&mut project.with_cache("cache"))).contains("empty"));
    project.warm_up(LINE);
    let contents = project.contents();
    let size: u64 = files(&project).iter().map(|file| fs::metadata(file).unwrap().len()).sum();
    assert_eq!(
        (&contents["path"], &contents["size_bytes"]),
        (&project.path("cache/rjit").to_str().into(), &size.into())
    );
    let mut entries = contents["entries"].as_array().unwrap().iter();
    let own = entries.find(|entry| entry["name"].as_str().unwrap().starts_with("Main on JDK")).unwrap();
    assert!(
        ["verified_classes", "profiles", "compiled_methods"].iter().all(|key| own[key].as_u64() > Some(0)),
        "{own}"
    );
    fs::write(project.path("cache/rjit/notes.txt"), "not rjit's").unwrap();
    assert!(run(&mut project.with_cache("cache clear")).status.success());
    assert_eq!(files(&project), [project.path("cache/rjit/notes.txt")]);
    assert!(!project.agrees(LINE));
}

#[test]
fn it_lies_in_the_home_by_default() {
    let project = project();
    assert_undisturbed(project.with_cache(QUIET).env_remove(CACHE_HOME).env("HOME", project.path("home")));
    assert_eq!(fs::metadata(project.path("home/.cache/rjit")).unwrap().mode() & 0o777, 0o700);
}

#[test]
fn sharing_can_be_turned_off() {
    let project = project();
    project.agrees(&format!("-Xshare:off {LINE}"));
    assert!(!project.path("cache").exists());
    project.warm_up(LINE);
    assert!(!project.agrees(&format!("-Xshare:off {LINE}")));
}

#[test]
fn compare_says_whether_it_was_used() {
    let project = project();
    for (option, is_used) in [("-Xshare:off", false), ("-Xshare:auto", true)] {
        let found = run(&mut project.with_cache(&format!("compare --json --runs 1 {option} {LINE}")));
        assert_eq!(serde_json::from_slice::<Value>(&found.stdout).unwrap()["cache_used"], is_used);
    }
}

#[test]
fn it_keeps_to_its_limit() {
    let project = project();
    for copy in 0..4 {
        // Each has an entry of its own.
        let line = format!("-Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=exclude,Absent.m{copy} -cp app Main");
        assert_undisturbed(project.with_cache(&line).env("RJIT_CACHE_LIMIT", "2k"));
        assert!((1..=2048).contains(&project.contents()["size_bytes"].as_u64().unwrap()));
    }
    let refused = run(project.with_cache(LINE).env("RJIT_CACHE_LIMIT", "plenty"));
    assert!(refused.status.code() == Some(1) && refused.stderr.contains("RJIT_CACHE_LIMIT is \"plenty\""));
}

#[test]
fn a_damaged_entry_is_replaced() {
    let project = project();
    let damages: [fn(&mut Vec<u8>); 5] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.extend([0; 100]),
        |bytes| bytes.iter_mut().step_by(50).for_each(|byte| *byte ^= 1),
        |bytes| (0..bytes.len() / 2).step_by(7).for_each(|at| bytes[at] ^= 0x40),
    ];
    project.warm_up(LINE);
    for damage in damages {
        for file in files(&project) {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(&file, bytes).unwrap();
        }
        assert_undisturbed(&mut project.with_cache(QUIET));
        assert!(project.agrees(LINE));
    }
}

#[test]
fn another_build_does_not_use_an_entry() {
    let project = project();
    project.warm_up(LINE);
    let mut words = crate::support::rjit();
    let copy = project.path("rjit").display().to_string();
    assert!(project.run("cp", &[&words.pop().unwrap(), &copy]).status.success());
    // Builds are told apart by the linker's note. A child writes it, so that no fork of this process holds the file open.
    let note = memchr::memmem::find(&fs::read(&copy).unwrap(), b"\x14\0\0\0\x03\0\0\0GNU\0").unwrap();
    let patch = format!("printf 'another build' | dd of=rjit bs=1 seek={} conv=notrunc", note + 12);
    assert!(project.run("sh", &["-c", &patch]).status.success());
    words.push(copy);
    let mut command = project.command(&words[0]);
    command
        .args(&words[1..])
        .args(format!("--own-home=false {LOGGED} {LINE}").split(' '))
        .env(CACHE_HOME, project.path("cache"));
    assert_eq!([(); 2].map(|()| used_saved_code(&run(&mut command))), [false, true]);
}

#[test]
fn runs_may_race() {
    let project = project();
    thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| (0..3).for_each(|_| assert_undisturbed(&mut project.with_cache(QUIET))));
        }
        scope.spawn(|| assert!(run(&mut project.with_cache("cache clear")).status.success()));
    });
    project.warm_up(LINE);
}

#[test]
fn a_run_may_be_killed_while_it_writes() {
    let project = project();
    let is_writing = || files(&project).iter().any(|file| file.extension().is_some_and(|it| it == "unfinished"));
    // `javac` fills the buffer of records, so its file is begun long before it ends.
    let line = "-Xbatch -m jdk.compiler/com.sun.tools.javac.Main -d again Source.java";
    let mut child = project.with_cache(line).stdout(Stdio::null()).spawn().unwrap();
    let start = Instant::now();
    while !is_writing() && child.try_wait().unwrap().is_none() && start.elapsed() < LIMIT {
        thread::sleep(Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(is_writing());
    assert!(run(&mut project.with_cache(line)).status.success());
    assert_undisturbed(&mut project.with_cache("-cp again Main"));
    assert!(run(&mut project.with_cache("cache clear")).status.success() && !is_writing());
}

#[test]
fn the_disk_may_be_full() {
    let project = project();
    let mut command = project.with_cache(QUIET);
    // Room for the output, and for the files in which qemu fakes `/proc`, but for no entry.
    let limit = libc::rlimit { rlim_cur: 8192, rlim_max: 8192 };
    let limit_files = move || {
        // SAFETY: the pointer is to a local.
        let status = unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &limit) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    };
    // SAFETY: the closure makes one system call, which is allowed between `fork` and `exec`.
    assert_undisturbed(unsafe { command.pre_exec(limit_files) });
    assert_eq!(files(&project), [] as [PathBuf; 0]);
}

#[test]
fn there_may_be_no_place_for_it() {
    let project = project();
    fs::create_dir(project.path("sealed")).unwrap();
    fs::set_permissions(project.path("sealed"), Permissions::from_mode(0o500)).unwrap();
    for place in ["sealed", "app.jar", "app.jar/below"] {
        assert_undisturbed(project.with_cache(QUIET).env(CACHE_HOME, project.path(place)));
    }
    assert_undisturbed(project.with_cache(QUIET).env(CACHE_HOME, "relative").env_remove("HOME"));
    assert!(!project.path("relative").exists());
}

#[test]
fn what_others_can_write_is_not_read() {
    let project = project();
    let folder = project.path("cache/rjit");
    project.warm_up(LINE);
    assert!(files(&project).iter().all(|file| fs::metadata(file).unwrap().mode() & 0o777 == 0o600));
    for (mode, is_read) in [(0o770, false), (0o707, false), (0o700, true)] {
        fs::set_permissions(&folder, Permissions::from_mode(mode)).unwrap();
        assert_eq!(project.agrees(LINE), is_read, "{mode:o}");
    }
    files(&project).iter().for_each(|file| fs::set_permissions(file, Permissions::from_mode(0o620)).unwrap());
    assert_eq!([project.agrees(LINE), project.agrees(LINE)], [false, true]);
    // Only root can give a file away.
    if files(&project).iter().all(|file| chown(file, Some(54321), None).is_ok()) {
        assert_eq!([project.agrees(LINE), project.agrees(LINE)], [false, true]);
        chown(&folder, Some(54321), None).unwrap();
        assert!(!project.agrees(LINE));
    }
}

#[test]
fn it_holds_no_strings_or_arrays_of_the_program() {
    let members = "static final String TEXT = System.getProperty(\"secret\"), INTERNED = (TEXT + \"!\").intern();
        static final byte[] BYTES = TEXT.getBytes();
        static final char[] CHARS = TEXT.toCharArray();
        static final long[] LONGS = { java.nio.ByteBuffer.wrap(BYTES).order(java.nio.ByteOrder.LITTLE_ENDIAN).getLong() };
        static final long NUMBER = LONGS[0];
        static final List<String> LIST = List.of(TEXT);
        static final List<Character> BOXES = List.of(CHARS[0], CHARS[1], CHARS[2]);
        static long number(int i) { return NUMBER ^ i; }
        static int hot(int i) {
            return (TEXT + i).length() + INTERNED.hashCode() + BYTES[i & 7] + CHARS[i & 7] + (int) (LONGS[0] >> i)
                + LIST.get(0).charAt(1) + BOXES.get(2) + (TEXT.equals(args) ? 1 : 0);
        }
        static String args = \"\";";
    let project = Project::default();
    project.main(".", members, &format!("{SUM} for (int i = 0; i < 15000; i++) number(i);"));
    let secret = "Zq7vKx2Wp9Lm4Tg8";
    project.warm_up(&format!("-Dsecret={secret} {LINE} {secret}"));
    // Saved code that fits another secret holds no part of the first.
    assert!(project.agrees(&format!("-Dsecret={} {LINE}", "-".repeat(secret.len()))));
    let wide: Vec<u8> = secret.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for stored in files(&project).iter().map(|file| fs::read(file).unwrap()) {
        let mut pieces = secret.as_bytes().windows(5).chain(wide.windows(10));
        assert!(pieces.all(|piece| stored.windows(piece.len()).all(|window| window != piece)));
    }
}
