//! What a run does with the cache before its end.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::support::process::{CACHE_HOME, DATA_HOME};
use crate::support::project::Project;
use crate::{SUM, text};

/// It has printed its first line, and waits for input.
fn start(project: &Project, cache: &std::path::Path, line: &str) -> (Child, impl Iterator<Item = String> + use<>) {
    let mut command = project.rjit_command(line);
    command.env(CACHE_HOME, cache).env(DATA_HOME, concat!(env!("CARGO_TARGET_TMPDIR"), "/data"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap).peekable();
    assert!(lines.peek().is_some());
    (child, lines)
}

fn comes_true(condition: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !condition() && start.elapsed() < Duration::from_secs(120) {
        thread::sleep(Duration::from_millis(250));
    }
    condition()
}

#[test]
fn a_second_process_starts_warm_while_the_first_runs_and_after_it_is_killed() {
    let project = Project::default();
    project.main(".", "static int hot(int i) { return 2; }", &format!("{SUM} if (args.length > 0) System.in.read();"));
    let (mut first, _) = start(&project, &project.path("cache"), "-Xbatch -cp app Main wait");
    let has_code = |entry: &serde_json::Value| entry["compiled_methods"].as_u64() > Some(0);
    assert!(comes_true(|| project.contents()["entries"].as_array().unwrap().iter().any(has_code)));
    assert!(project.agrees("-cp app Main"));
    assert!(first.try_wait().unwrap().is_none());
    first.kill().and_then(|()| first.wait()).unwrap();
    assert!(project.agrees("-cp app Main"));
}

#[test]
fn classes_work_after_their_files_have_left_memory() {
    // It defines a copy of javac's classes, and only later links, runs and reflects on them.
    let members = r#"static class Copies extends ClassLoader {
        java.nio.file.Path root = java.nio.file.Paths.get(URI.create("jrt:/jdk.compiler"));
        protected Class<?> loadClass(String name, boolean link) throws ClassNotFoundException {
            if (!name.startsWith("com.sun.tools.javac.")) return super.loadClass(name, link);
            if (findLoadedClass(name) != null) return findLoadedClass(name);
            try {
                byte[] bytes = java.nio.file.Files.readAllBytes(root.resolve(name.replace('.', '/') + ".class"));
                return defineClass(name, bytes, 0, bytes.length);
            } catch (java.io.IOException e) { throw new ClassNotFoundException(name); }
        }
    }"#;
    let body = r#"Copies copies = new Copies();
        List<Class<?>> classes = new ArrayList<>();
        for (String part : new String[] {"comp", "code", "tree", "util"}) {
            for (Object file : java.nio.file.Files.list(copies.root.resolve("com/sun/tools/javac/" + part)).sorted().toArray()) {
                classes.add(copies.loadClass(file.toString().replaceAll("^.*/jdk.compiler/|.class$", "").replace('/', '.')));
            }
        }
        System.out.println(classes.size());
        System.in.read();
        int digest = 0;
        for (Class<?> type : classes) {
            for (Object field : type.getDeclaredFields()) digest += field.toString().hashCode();
        }
        System.out.println(digest);
        Class<?> list = copies.loadClass("com.sun.tools.javac.util.List");
        System.out.println(list.getMethod("reverse").invoke(list.getMethod("from", Iterable.class).invoke(null, Arrays.asList(1, 2, 3))));"#;
    let project = Project::default();
    project.main(".", members, body);
    // A folder in memory would not be used.
    let cache = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (mut child, lines) = start(&project, cache.path(), "-cp app Main");
    let (maps, folder) = (format!("/proc/{}/maps", child.id()), cache.path().canonicalize().unwrap());
    assert!(comes_true(|| fs::read_to_string(&maps).unwrap().contains(folder.to_str().unwrap())));
    child.stdin.take().unwrap().write_all(b"\n").unwrap();
    assert_eq!(lines.collect::<Vec<_>>(), text(&project.java("-cp app Main")).lines().collect::<Vec<_>>());
    assert!(child.wait().unwrap().success());
}
