//! `--explain`, `verify`, `compare --bisect` and `--report`: each test plants a trouble and reads what is said of it.

pub mod support;

use std::fs;

use serde_json::Value;
use support::project::Project;

impl Project {
    /// Standard error, once it is known that the option changes nothing else.
    fn explain(&self, line: &str) -> String {
        let (plain, explained) = (self.rjit(line), self.rjit(&format!("--explain {line}")));
        assert_eq!((plain.status, plain.stdout), (explained.status, explained.stdout));
        assert!(explained.stderr.contains(&plain.stderr), "{}", explained.stderr);
        explained.stderr
    }
}

#[track_caller]
fn assert_in_order(text: &str, facts: &[&str]) {
    facts.iter().fold(text, |rest, fact| rest.split_once(fact).unwrap_or_else(|| panic!("no `{fact}` in:\n{text}")).1);
}

fn two_versions() -> Project {
    let project = Project::default();
    project.compile("old", ".", "class Library {} interface Task {} class Job implements Task {}");
    let library = "class Library { static int size; static void grow() {} }";
    project.compile(
        "new",
        ".",
        &format!("{library} interface Task {{ void go(); }} class Job implements Task {{ public void go() {{}} }}"),
    );
    let calls = ["Library.grow()", "Library.size++", "((Task) new Job()).go()"];
    project.main("new", "", &calls.map(|call| format!("try {{ {call}; }} catch (LinkageError e) {{}}")).concat());
    project
}

const LOADER: &str = "static URLClassLoader loader() throws Exception {
    return new URLClassLoader(new URL[] { new java.io.File(\"plugin.jar\").toURI().toURL() }, null); }";

#[test]
fn a_missing_member_is_traced_to_a_shadowed_jar() {
    let project = two_versions();
    fs::create_dir(project.path("api")).unwrap();
    fs::copy(project.path("new/Task.class"), project.path("api/Task.class")).unwrap();
    let text = project.explain("-cp app:api:old.jar:new.jar Main");
    for error in [
        "NoSuchMethodError for void Library.grow()",
        "NoSuchFieldError for int Library.size",
        "AbstractMethodError: Job",
    ] {
        assert_in_order(&text, &[error, "Main.main(Source.java:1)", "old.jar", "shadows", "new.jar", "Remove"]);
    }
}

#[test]
fn a_missing_class_shows_the_search_and_a_probe_shows_nothing() {
    let project = Project::default();
    let probe = "try { Class.forName(\"Optional\"); } catch (ClassNotFoundException e) {}";
    project.compile("lib", ".", "package acme; class Widget {}").main(
        ".",
        "",
        &format!("{probe} Class.forName(\"acme.Wdiget\");"),
    );
    let text = project.explain("-cp app:lib.jar:gone.jar Main");
    assert_in_order(
        &text,
        &["class acme.Wdiget", "'app'", "lib.jar", "'platform'", "'bootstrap'", "Near miss: acme.Widget"],
    );
    assert!(!text.contains("Optional"), "{text}");
    assert_in_order(&project.explain("-cp app Mian"), &["class Mian", "Near miss: Main"]);
}

#[test]
fn a_failed_initialiser_is_remembered() {
    let project = Project::default();
    let first = "Thread t = new Thread(() -> { try { Config.port++; } catch (Error e) {} }, \"early\\033\"); t.start(); t.join();";
    project.main(
        ".",
        "static class Config { static int port = Integer.parseInt(\"x\"); }",
        &format!("{first} try {{ Config.port++; }} catch (Error e) {{}}"),
    );
    let text = project.explain("-cp app Main");
    assert_in_order(
        &text,
        &["Main$Config could not be initialised", "early\\u{1b}", "NumberFormatException", "Main$Config.<clinit>"],
    );
}

#[test]
fn namesakes_are_told_apart() {
    let project = Project::default();
    let make = "var c = loader().loadClass(\"Plugin\").getDeclaredConstructor(); c.setAccessible(true);";
    project.compile("plugin", ".", "class Plugin {}");
    project.main(
        "plugin",
        LOADER,
        &format!("{make} try {{ Plugin p = (Plugin) c.newInstance(); }} catch (ClassCastException e) {{}}"),
    );
    let facts =
        ["ClassCastException between two classes named Plugin", "plugin.jar", "URLClassLoader", "/plugin,", "'app'"];
    assert_in_order(&project.explain("-cp app:plugin Main"), &facts);
}

#[test]
fn deadlocked_initialisers_are_reported_while_they_wait() {
    let project = Project::default();
    let class = |name, other| {
        format!("static class {name} {{ static int n; static {{ BOTH.arriveAndAwaitAdvance(); n = {other}.n; }} }}")
    };
    let members = format!("static final Phaser BOTH = new Phaser(2); {} {}", class("A", "B"), class("B", "A"));
    let start = |class| format!("new Thread(() -> {class}.n++, \"uses {class}\").start();");
    project.main(
        ".",
        &members,
        &format!("{} {} Thread.sleep(1000); Runtime.getRuntime().halt(0);", start("A"), start("B")),
    );
    let text = project.explain("-cp app Main");
    assert_in_order(&text, &["deadlock in the initialisation of Main$A and Main$B"]);
    assert_in_order(&text, &["Thread \"uses A\" waits", "for Main$B, which thread \"uses B\""]);
}

#[test]
fn a_leaked_loader_has_its_path() {
    let project = Project::default();
    let members = format!("{LOADER} static List<Object> cache = new ArrayList<>();");
    let body = "try (var l = loader()) { cache.add(l.loadClass(\"Plugin\")); } try (var l = loader()) { l.loadClass(\"Plugin\"); }";
    project.compile("plugin", ".", "class Plugin {}").main(".", &members, body);
    let text = project.explain("-cp app Main");
    assert_in_order(
        &text,
        &[
            "was closed",
            "static field Main.cache",
            "field elementData",
            "element 0 -> class Plugin",
            "field classLoader",
        ],
    );
    assert_eq!(text.matches("was closed").count(), 1, "{text}");
}

#[test]
fn a_class_tells_its_life() {
    let project = Project::default();
    project.main(
        ".",
        "static class Sum { static int n = 1; static void add() { n++; } void idle() {} }",
        "for (int i = 0; i < 9; i++) Sum.add();",
    );
    let text = project.rjit("-Xcomp --compile-only=Main$Sum::add --explain=Main$Sum -cp app Main").stderr;
    let loading =
        ["Main.main(Source.java:1)", "'app' -> 'platform' -> 'bootstrap'", "/app.", "invokestatic Main$Sum.add"];
    assert_in_order(&text, &[&loading[..], &["add()V is compiled", "at exit"]].concat());
    assert_in_order(&text, &["idle(): not compiled: it was never called"]);
}

#[test]
fn verify_finds_what_a_run_would() {
    let project = two_versions();
    assert_eq!(project.rjit("verify app.jar new.jar new").status.code(), Some(0));
    let run = project.rjit("verify --json app.jar old.jar new.jar");
    let verdict: Value = serde_json::from_slice(&run.stdout).unwrap();
    let findings = verdict["findings"].as_array().unwrap();
    let grow = findings.iter().find(|finding| finding["member"] == "Library.grow").unwrap();
    assert_eq!(
        [&grow["kind"], &grow["class"], &grow["source"], &grow["shadowed_source"]],
        ["NoSuchMethodError", "Main", "app.jar", "new.jar"]
    );
    assert_eq!(findings.iter().filter(|finding| finding["kind"] == "DuplicateClass").count(), 3);
    assert_eq!(run.status.code(), Some(1));

    fs::create_dir_all(project.path("web/WEB-INF/lib")).unwrap();
    fs::rename(project.path("app"), project.path("web/WEB-INF/classes")).unwrap();
    fs::copy(project.path("old.jar"), project.path("web/WEB-INF/lib/old.jar")).unwrap();
    fs::write(project.path("web/WEB-INF/lib/cut.jar"), "PK").unwrap();
    project.jdk_tool("jar", &["cf", "shop.war", "-C", "web", "."]);
    let run = project.rjit("verify shop.war");
    assert_in_order(&String::from_utf8_lossy(&run.stdout), &["shop.war!/WEB-INF/classes", "Library.grow"]);
    assert!(run.status.code() == Some(2) && run.stderr.contains("shop.war!/WEB-INF/lib/cut.jar"), "{}", run.stderr);
}

#[test]
fn verify_runs_nothing_and_names_a_bad_method() {
    let project = Project::default();
    project.main(".", "static { System.exit(7); } static int one() { return 1; }", "");
    let mut bytes = fs::read(project.path("app/Main.class")).unwrap();
    assert_eq!(project.rjit("verify app/Main.class").status.code(), Some(0));
    let at = bytes.windows(2).position(|code| code == [0x04, 0xac]).unwrap();
    bytes[at] = 0x01;
    fs::write(project.path("app/Main.class"), bytes).unwrap();
    assert_in_order(&String::from_utf8_lossy(&project.rjit("verify app").stdout), &["Main.one: VerifyError"]);
}

#[test]
fn bisecting_finds_a_planted_fault() {
    let project = Project::default();
    project.main(".", "static int sum(int a, int b) { return a + b; }", "System.out.println(sum(3, 4));");
    let run = project.rjit("compare --json --bisect --runs 1 --warmup 0 -Xcomp --plant-fault Main::sum -cp app Main");
    let report: Value = serde_json::from_slice(&run.stdout).unwrap();
    assert_eq!((run.status.code(), &report["culprits"]), (Some(1), &serde_json::json!(["Main::sum"])));
    assert_eq!([report.get("speedup"), report.get("speedup_uncertainty")], [Some(&Value::Null); 2]);
    assert!(report["jit"]["compiler_seconds"].as_f64() > Some(0.0));
}

#[test]
fn the_report_can_be_searched_in_a_browser() {
    let project = Project::default();
    let members = "static int mix(int n) { return n * 31 + 7; } static void spin() { int n = 0; for (long i = 0; i < 400_000_000; i++) n = mix(n); }";
    let hostile = "new URLClassLoader(\"</script><img src=x>\", new URL[] { new java.io.File(\"plugin.jar\").toURI().toURL() }, null)";
    project.compile("plugin", ".", "class Plugin {}");
    project.main(".", members, &format!("spin(); {hostile}.loadClass(\"Plugin\"); Runtime.getRuntime().halt(5);"));
    let run = project.rjit("--report page.html -cp app Main");
    assert_eq!((run.status.code(), run.stderr.as_str()), (Some(5), ""));
    let page = format!("file://{}#plugin", project.path("page.html").display());
    let profile = format!("--user-data-dir={}", project.path("profile").display());
    let browser =
        project.run("chromium", &["--headless", "--no-sandbox", "--disable-gpu", &profile, "--dump-dom", &page]);
    let document = String::from_utf8_lossy(&browser.stdout);
    assert_in_order(
        &document,
        &[
            "status 5",
            "<li>Plugin, from",
            "plugin.jar, loader '&lt;/script&gt;&lt;img",
            "class=\"compiled\" title=\"Main.spin",
        ],
    );
    assert!(document.contains("Main.mix is inlined") && !document.contains("<img") && !document.contains("é <b>"));
}
