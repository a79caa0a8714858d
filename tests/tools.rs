//! `--explain`, `verify`, `compare --bisect` and `--report`: each test plants a trouble and reads what is said of it.

pub mod support;

use std::fs;

use serde_json::Value;
use support::project::{LIMIT, Project};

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
fn running_out_of_memory_shows_what_holds_it() {
    let project = Project::default();
    let members = format!(
        "{LOADER} static class Session {{ Map<String, Object> attributes = new HashMap<>(); }}
        static Map<Integer, Session> sessions = new HashMap<>(); static List<Object> plugins = new ArrayList<>(), buffers = new ArrayList<>();
        static void leak() {{ for (int i = 0;; i++) {{ var s = new Session(); s.attributes.put(\"cart\", new long[5000]); sessions.put(i, s); }} }}
        static class Maze {{ Object a, b, c, d, e, f, g, h, i, j; }} static class Turn extends Maze {{}} static Object maze;
        static Maze dig(int d) {{ if (d-- == 0) return null; Maze m = d % 2 == 0 ? new Maze() : new Turn();
            m.a = dig(d); m.b = dig(d); m.c = dig(d); m.d = dig(d); m.e = dig(d); m.f = dig(d); m.g = dig(d); m.h = dig(d); m.i = dig(d); m.j = dig(d); return m; }}
        static void probe() {{ var all = new ArrayList<byte[]>(); for (;;) all.add(new byte[3 << 20]); }}
        static void hoard() {{ maze = dig(6); var list = new LinkedList<int[]>(); for (;;) list.add(new int[10000]); }}"
    );
    let body = "try { args = new String[1 << 30]; } catch (OutOfMemoryError e) {}
        if (args[0].equals(\"leak\")) for (int i = 0; i < 2; i++) try { probe(); } catch (OutOfMemoryError e) {}
        try { if (args[0].equals(\"leak\")) leak(); if (args[0].equals(\"hoard\")) hoard();
        if (args[0].equals(\"direct\")) for (;;) buffers.add(java.nio.ByteBuffer.allocateDirect(1 << 16));
        if (args[0].equals(\"threads\")) for (int i = 0;; i++) { var t = new Thread(null, new Semaphore(0)::acquireUninterruptibly, \"idle-\" + i, 1 << 26); t.setDaemon(true); t.start(); }
        for (;;) plugins.add(loader().loadClass(\"Plugin\")); }
        catch (OutOfMemoryError e) { sessions = null; plugins = null; e.getStackTrace(); System.out.println(e.getMessage()); }";
    let methods: String = (0..500).map(|index| format!("void method{index}() {{}}")).collect();
    project.compile("plugin", ".", &format!("class Plugin {{ {methods} }}")).main(".", &members, body);
    let leak = project.explain("-Xmx8m -cp app Main leak");
    assert_in_order(
        &leak,
        &["for one huge array", "wanted 4.0 GB for a java.lang.String[], at Main.main", "of 8.0 MB"],
    );
    let chain = ["static field Main.sessions", "field value", "of Main$Session", "field attributes", "of long[]\n"];
    assert_in_order(
        &leak,
        &[
            &[
                "Java heap space\n",
                "at Main.probe",
                "Java heap space (case 2)\n",
                "at Main.leak",
                "take the most",
                "of long[]\n",
            ],
            &chain[..],
        ]
        .concat(),
    );
    assert_eq!(leak.matches("for a byte[], at Main.probe").count(), 1, "{leak}");
    let hoard = project.rjit("--explain -XX:+ExitOnOutOfMemoryError -Xmx16m -cp app Main hoard");
    assert!(hoard.status.code() == Some(3) && hoard.stderr.contains("for one huge array"), "{}", hoard.stderr);
    // The maze has more chains than one search follows.
    let hoard = project.rjit("--explain -Xmx12m -cp app Main hoard").stderr;
    assert_in_order(
        &hoard,
        &["thread \"main\", at Main.hoard", "LinkedList", "lead to one another", "field item", "int[]"],
    );
    let direct = project.rjit("--explain -Xmx16m -XX:MaxDirectMemorySize=1m -cp app Main direct").stderr;
    assert_in_order(&direct, &["direct buffer memory", "static field Main.buffers", "16 of java.nio.DirectByteBuffer"]);
    let threads = project.rjit_within("-v 4000000", "--explain -Xmx16m -cp app Main threads").stderr;
    assert_in_order(&threads, &["native thread", "Thread \"main\" ran out", "idle-#", "ulimit -u"]);
    let classes = project.rjit("--explain -Xmx200m -XX:MaxMetaspaceSize=12m -cp app Main load").stderr;
    assert_in_order(
        &classes,
        &[
            "Metaspace",
            "of java.net.URLClassLoader",
            "such as Plugin",
            "static field Main.plugins",
            "of java.net.URLClassLoader",
        ],
    );
}

#[test]
fn the_option_that_opens_a_package_works() {
    let project = Project::default();
    let probe = "try { ArrayList.class.getDeclaredField(\"size\").setAccessible(true); } catch (RuntimeException e) {}";
    let open = "try { String.class.getDeclaredField(\"hash\").setAccessible(true); } catch (RuntimeException e) {
        if (args.length == 0) throw new IllegalStateException(e); System.exit(4); }";
    project.main(".", "", &format!("{probe} {open}"));
    for line in ["-cp app.jar Main", "-cp app.jar Main quietly"] {
        let text = project.explain(line);
        assert_in_order(&text, &["explains: InaccessibleObjectException", "Main.main(Source.java:", "app.jar"]);
        assert!(!text.contains("java.base/java.util"), "{text}");
        let option = text.lines().map(str::trim).find(|line| line.starts_with("--add-opens")).unwrap();
        let mended = project.rjit(&format!("--explain {option} {line}"));
        assert_eq!((mended.status.code(), mended.stderr.as_str()), (Some(0), ""));
    }
}

#[test]
fn advice_on_access_fits_the_module() {
    let project = Project::default();
    fs::write(project.path("module-info.java"), "module plug { exports p; }").unwrap();
    let pry =
        "public static void pry() throws Exception { String.class.getDeclaredField(\"hash\").setAccessible(true); }";
    fs::write(project.path("P.java"), format!("package p; public class P {{ static int own; {pry} }}")).unwrap();
    project.jdk_tool("javac", &["-J-XX:TieredStopAtLevel=1", "-d", "plug", "module-info.java", "P.java"]);
    let members = "interface Step { void run() throws Exception; }
        static void show(Step step) { try { step.run(); } catch (Exception e) { e.printStackTrace(); } }";
    let body = r#"var lookup = java.lang.invoke.MethodHandles.lookup();
        var type = java.lang.invoke.MethodType.methodType(boolean.class);
        show(() -> lookup.findStatic(Class.forName("jdk.internal.misc.VM"), "isBooted", type));
        if (args.length > 0) return;
        show(() -> lookup.accessClass(Class.forName("sun.nio.ch.Net")));
        show(() -> lookup.unreflect(Class.forName("sun.security.util.Debug").getMethod("isOn", String.class)));
        show(() -> lookup.accessClass(Class.forName("sun.nio.fs.UnixPath")));
        show(() -> java.util.logging.Level.class.getDeclaredField("name").setAccessible(true));
        var finder = java.lang.module.ModuleFinder.of(java.nio.file.Path.of("plug"));
        var modules = ModuleLayer.boot().configuration().resolve(finder, finder, Set.of("plug"));
        var plug = ModuleLayer.boot().defineModulesWithOneLoader(modules, null).findLoader("plug").loadClass("p.P");
        show(() -> plug.getMethod("pry").invoke(null));
        show(() -> plug.getDeclaredField("own").setAccessible(true));
        var proxy = java.lang.reflect.Proxy.newProxyInstance(plug.getClassLoader(), new Class<?>[] { Runnable.class }, (p, m, a) -> null);
        show(() -> proxy.getClass().getDeclaredField("m0").setAccessible(true));"#;
    let text = project.main(".", members, body).rjit("--explain -cp app Main").stderr;
    let option = "--add-exports java.base/jdk.internal.misc=ALL-UNNAMED";
    for facts in [
        &["explains: IllegalAccessException", option][..],
        &["--add-exports java.base/sun.nio.ch=", "--add-exports java.base/sun.security.util="],
        &["--add-opens java.logging/java.util.logging=ALL-UNNAMED"],
        &["not open java.lang to module plug", "No option helps, since module plug", "to it with Module.addOpens"],
        &["module plug does not open p to", "No option helps, since module plug", "ModuleLayer.Controller.addOpens"],
        &["No option helps, since module jdk.proxy", "getInvocationHandler"],
    ] {
        assert_in_order(&text, facts);
    }
    // No export makes a class public.
    assert!(!text.contains("=plug") && !text.contains("java.base/sun.nio.fs="), "{text}");
    assert_eq!(project.rjit(&format!("--explain {option} -cp app Main first")).stderr, "");
}

#[test]
fn unsatisfied_links_are_told_apart() {
    let project = Project::default();
    let build = |name: &str, code: &str, options: &[&str]| {
        fs::write(project.path("code.c"), code).unwrap();
        let run = project.run("gcc", &[&["-shared", "-fPIC", "code.c", "-o", name], options].concat());
        assert!(run.status.success(), "{}", run.stderr);
    };
    fs::create_dir(project.path("native")).unwrap();
    build("native/libbase.so", "int base;", &[]);
    build("native/libneedy.so", "extern int base; int get() { return base; }", &["-Lnative", "-lbase"]);
    build("native/libloose.so", "extern int absent; int get() { return absent; }", &[]);
    build(
        "native/libgood.so",
        "void Java_old_Main_moved() {} static void Java_Main_hidden() {} void _Z13Java_Main_cppv() {}",
        &[],
    );
    let mut foreign = fs::read(project.path("native/libbase.so")).unwrap();
    foreign[18] = 243;
    fs::write(project.path("native/libforeign.so"), foreign).unwrap();
    fs::write(project.path("native/libtext.so"), "version https://git-lfs").unwrap();
    fs::write(project.path("native/libliberty.so"), "").unwrap();
    std::os::unix::fs::symlink("nowhere", project.path("native/libdangling.so")).unwrap();
    let members = "static native void moved(); static native void hidden(); static native void cpp();
        static void show(Runnable step) { try { step.run(); } catch (UnsatisfiedLinkError e) { e.getStackTrace(); } }";
    let body = "try { System.loadLibrary(\"optional\"); } catch (UnsatisfiedLinkError e) {}
        for (String name : args) show(() -> System.loadLibrary(name));
        show(Main::moved); show(Main::hidden); show(Main::cpp);";
    project.main(".", members, body);
    let names = "Good needy loose foreign text good libliberty library dangling";
    let text = project.explain(&format!("-Djava.library.path=gone:native -cp app Main {names}"));
    for facts in [
        &["no library Good", "libGood.so", "/gone (does not exist)", "/native\n", "Near miss", "native/libgood.so"][..],
        &["libneedy.so does not load", "It needs libbase.so", "/native. Add that to LD_LIBRARY_PATH"],
        &["no library libliberty", "try \"liberty\"", "no library library"],
        &["no library dangling", "native/libdangling.so is a broken link to nowhere"],
        &["libloose.so does not load", "the symbol absent"],
        &["libforeign.so does not load", "built for RISC-V"],
        &["libtext.so does not load", "no shared library"],
        &["void Main.moved()", "Java_Main_moved", "'app' has loaded", "libgood.so\n", "Java_old_Main_moved instead"],
        &["void Main.hidden()", "JNIEXPORT"],
        &["void Main.cpp()", "extern \"C\""],
    ] {
        assert_in_order(&text, facts);
    }
    assert!(!text.contains("optional") && !text.contains("not searched"), "{text}");
    assert_eq!(text.matches("so try").count(), 1, "{text}");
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

    let gate = "verify --baseline known -cp old.jar app.jar";
    assert_eq!(project.rjit(&format!("{gate} --update-baseline")).status.code(), Some(0));
    let known = fs::read_to_string(project.path("known")).unwrap();
    assert_in_order(&known, &["Main Library.size:I\n", "Main Library.grow()V\n"]);
    for (line, status) in [("grow()V", 0), ("grow(I)V", 1), ("grow", 0)] {
        fs::write(project.path("known"), known.replace("grow()V", line)).unwrap();
        assert_eq!(project.rjit(gate).status.code(), Some(status), "{line}");
    }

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
fn verify_gates_a_build() {
    let project = Project::default();
    project.compile("extra", ".", "package extra; interface Api { class Log {} class Trace {} }");
    let uses = "class User { Object log() { return new Api.Log(); } Object trace() { return Api.Trace.class; } }";
    project.compile("user", "extra", &format!("package extra; {uses}"));
    fs::create_dir(project.path("my lib")).unwrap();
    fs::create_dir(project.path("lib")).unwrap();
    fs::copy(project.path("user.jar"), project.path("lib/user.jar")).unwrap();
    project.main("user", "", "");
    let verify = |line: &str| {
        let run = project.rjit(&format!("verify {line}"));
        (run.status.code().unwrap(), String::from_utf8(run.stdout).unwrap() + &run.stderr)
    };
    for sound in ["-cp lib/*:gone app.jar", "-classpath app:lib/*:extra.jar", "app:lib/* extra", "-cp user:app ./app"] {
        assert_eq!(verify(sound).0, 0, "{sound}");
    }
    assert_eq!([verify("-cp app:gone").0, verify("--baseline gone app").0], [2, 2]);
    let (status, text) = verify("-cp app:lib/* lib/user.jar");
    assert_in_order(
        &text,
        &["Package extra lacks 2 classes", "extra.Api$Log, for extra.User.log in lib/user.jar", "1 classes"],
    );
    let verdict: Value = serde_json::from_str(&verify("--json lib/*").1).unwrap();
    assert_eq!(verdict["missing_packages"][0]["classes"], serde_json::json!(["extra.Api$Log", "extra.Api$Trace"]));
    assert_eq!((status, &verdict["findings"][0]["missing_class"]), (1, &"extra.Api$Log".into()));

    fs::write(project.path("mine"), "VerifyError my.Class\n").unwrap();
    assert_eq!(verify("-cp lib").0, 2);
    for (paths, cause) in [("-cp lib", "hold no class"), ("-cp typo user", "typo: it is on the class path")] {
        let (status, text) = verify(&format!("--baseline mine --update-baseline {paths}"));
        assert!(status == 2 && text.contains(cause), "{text}");
        assert_eq!(fs::read_to_string(project.path("mine")).unwrap(), "VerifyError my.Class\n");
    }
    // The project's folder has an accent.
    let run = support::process::run(project.rjit_command("verify app").env("LC_ALL", "C"), LIMIT).unwrap();
    assert!(run.status.code() == Some(2) && run.stderr.contains("the locale LC_ALL=C,"), "{}", run.stderr);
    assert_in_order(&String::from_utf8_lossy(&run.stdout), &[" 0 findings"]);

    // Users have such files, so this text must keep its meaning.
    let kept = "\u{feff}# Geprüft\r\n\r\n NoClassDefFoundError\textra.User extra.Api%24Log # optional\r\n";
    let file = project.path("my lib/bäse line.txt");
    std::os::unix::fs::symlink(&file, project.path("known")).unwrap();
    fs::write(&file, format!("{kept}VerifyError gone.Class\r\n")).unwrap();
    let (status, text) = verify("--baseline known lib/*");
    assert_in_order(&text, &["extra.Api$Trace", "drops them: 4.", "1 findings", "1 more that the baseline accepts"]);
    assert!(status == 1 && !text.contains("Api$Log"), "{text}");
    assert_eq!(verify("--baseline known --update-baseline lib/*").0, 0);
    let updated = format!("{}NoClassDefFoundError extra.User extra.Api$Trace\r\n", kept.trim_start_matches('\u{feff}'));
    assert_eq!(fs::read_to_string(&file).unwrap(), updated);
    for (text, expected) in
        [(&*updated, 0), ("* * extra.*", 0), ("NoClassDefFoundError extra.User", 1), ("\nextra.User", 2)]
    {
        fs::write(&file, text).unwrap();
        let (status, said) = verify("--baseline known lib/*");
        assert!(status == expected && said.contains("line 2") == (expected == 2), "{text}: {said}");
    }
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
    project.rjit("verify --baseline known --update-baseline app");
    assert_in_order(&fs::read_to_string(project.path("known")).unwrap(), &["VerifyError Main Main.one()I\n"]);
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
    let members = "static int mix(int n) { return n * 31 + 7; } static void spin() { int n = 0; for (long i = 0; i < 400_000_000; i++) n = mix(n); }
        static List<long[]> kept = new ArrayList<>(); static void fill() { while (kept.size() < 4000) kept.add(new long[1000]); }";
    let hostile = "new URLClassLoader(\"</script><img src=x>\", new URL[] { new java.io.File(\"plugin.jar\").toURI().toURL() }, null)";
    project.compile("plugin", ".", "class Plugin {}");
    project.main(
        ".",
        members,
        &format!("spin(); fill(); {hostile}.loadClass(\"Plugin\"); Runtime.getRuntime().halt(5);"),
    );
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
    let heap = ["<h2>Heap", "long[]", "static field Main.kept", "4,000 of long[]"];
    let allocation = ["<h2>Allocation by site", "<b>long[]</b> at Main.fill(Source.java:2)"];
    assert_in_order(
        &document,
        &[&["<h2>Hot methods", "<td>Main.", "<h2>Explanations"][..], &heap, &allocation].concat(),
    );
    assert!(document.contains("Main.mix is inlined") && !document.contains("<img") && !document.contains("é <b>"));
}
