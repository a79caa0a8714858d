//! What may differ between the run that filled the cache and the next.

use std::collections::BTreeSet;
use std::fs::{self, File};

use crate::support::jdk::Jdk;
use crate::support::project::Project;
use crate::{LOGGED, SUM, run, text, used_saved_code};

const CALLER: &str = "static int hot(int i) { return Library.scale(i); }";
const UNSAFE: &str = "java.lang.reflect.Field field = sun.misc.Unsafe.class.getDeclaredField(\"theUnsafe\");
    field.setAccessible(true);
    sun.misc.Unsafe unsafe = (sun.misc.Unsafe) field.get(null);";

fn library(factor: u32) -> String {
    format!("class Library {{ static int scale(int i) {{ return i * {factor}; }} }}")
}

#[test]
fn a_class_that_keeps_its_size_and_time() {
    let project = Project::default();
    project.compile("lib", ".", &library(17)).main("lib", CALLER, SUM).warm_up("-cp app:lib Main");
    let class = project.path("lib/Library.class");
    let before = fs::metadata(&class).unwrap();
    project.compile("lib", ".", &library(19));
    File::open(&class).unwrap().set_modified(before.modified().unwrap()).unwrap();
    assert_eq!(fs::metadata(&class).unwrap().len(), before.len());
    assert!(!project.agrees("-cp app:lib Main"));
}

#[test]
fn the_order_of_jars() {
    let project = Project::default();
    project.compile("one", ".", &library(17)).compile("two", ".", &library(19)).main("one", CALLER, SUM);
    project.warm_up("-cp app.jar:one.jar:two.jar Main");
    assert!(!project.agrees("-cp app.jar:two.jar:one.jar Main"));
    assert!(project.agrees("-cp app.jar:one.jar:two.jar Main"));
}

#[test]
fn a_hierarchy_that_verification_relied_on() {
    let project = Project::default();
    project.compile("kin", ".", "class Parent {} class Child extends Parent {}");
    project.compile("strangers", ".", "class Parent {} class Child {}");
    let members =
        "static int hot(int i) { return i; } static class User { static Parent get() { return new Child(); } }";
    let call = "try { User.get(); } catch (LinkageError e) { System.out.println(e.getClass()); }";
    project.main("kin", members, &format!("{SUM} {call}")).warm_up("-cp app:kin Main");
    for line in ["-cp app:strangers Main", "-cp app Main", "-Xverify:none -cp app:strangers Main"] {
        project.agrees(line);
    }
    project.agrees("-cp app:strangers Main");
}

#[test]
fn an_override_that_comes_early_or_late() {
    let members = "static class Shape { int sides() { return 3; } }
        static class Square extends Shape { int sides() { return 4; } }
        static Shape shape = new Shape();
        static int hot(int i) { return shape.sides(); }";
    let change = "if (args[0].equals(when)) shape = (Shape) Class.forName(\"Main$Square\").newInstance();";
    let project = Project::default();
    project.main(".", members, &format!("for (String when : \"early late\".split(\" \")) {{ {change} {SUM} }}"));
    project.warm_up("-cp app Main never");
    project.agrees("-cp app Main late");
    project.agrees("-cp app Main early");
}

#[test]
fn constants_from_properties_and_assertions() {
    let members = "static final int SMALL = Integer.getInteger(\"small\", 3), LARGE = Integer.getInteger(\"large\", 5);
        static final String TEXT = System.getProperty(\"text\", \"abc\"), MAYBE = System.getProperty(\"maybe\");
        static final int[] TABLE = TEXT.chars().toArray();
        static final java.util.function.IntUnaryOperator STEP = Boolean.getBoolean(\"down\") ? i -> -i : i -> i;
        static int asserted;
        static int hot(int i) {
            assert ++asserted > 0;
            return STEP.applyAsInt(i) % SMALL + i % LARGE + TEXT.charAt(0) + TABLE[1] + TABLE.length
                + (MAYBE == null ? 0 : 1) + asserted;
        }";
    let project = Project::default();
    project.main(".", members, SUM).warm_up("-cp app Main");
    let options = "-Dsmall=7 -Dlarge=1000003 -Dlarge=77777 -Dtext=xyz -Dtext=longer -Dmaybe= -Ddown=true -ea -Xmx9g";
    for option in options.split(' ') {
        project.agrees(&format!("{option} -cp app Main"));
    }
}

#[test]
fn the_environment_time_and_randomness() {
    let members = "static final long NOW = System.nanoTime(), SEED = new Random().nextLong();
        static final int LENGTH = System.getenv(\"WORD\").length();
        static long now() { return NOW; }
        static long seed() { return SEED; }
        static int hot(int i) { return LENGTH; }";
    let body = "long now = 0, seed = 0;
        for (int i = 0; i < 15000; i++) { now = now(); seed = seed(); }
        System.out.println(now + \"\\n\" + seed + \"\\n\" + UUID.randomUUID() + \"\\n\" + Math.random());
        System.out.println(Set.of(java.util.stream.IntStream.range(0, 5000).mapToObj(i -> i).toArray()).iterator().next());";
    let project = Project::default();
    project.main(".", members, &format!("{SUM} {body}"));
    let runs = ["a", "a", "a", "abc"].map(|word| {
        let found = run(project.with_cache(&format!("{LOGGED} -cp app Main")).env("WORD", word));
        assert!(text(&found).starts_with(&format!("{}\n", 15000 * word.len())), "{}", found.stderr);
        found
    });
    assert!(used_saved_code(&runs[1]));
    let values = |line: usize| runs.iter().map(|run| text(run).lines().nth(line).unwrap().to_owned()).collect();
    let [now, seed, uuid, random, first]: [BTreeSet<String>; 5] = [1, 2, 3, 4, 5].map(values);
    assert_eq!([now.len(), seed.len(), uuid.len(), random.len()], [4; 4]);
    assert!(first.len() > 1, "`Set.of` has the same order in each run");
}

#[test]
fn a_static_final_that_only_this_run_changes() {
    let members = "static final int[] BOX = { 1 }; static int hot(int i) { return BOX[0]; }";
    let change = "for (int i = 0; i < 100; i++) hot(i);
        java.lang.reflect.Field box = Main.class.getDeclaredField(\"BOX\");
        if (args.length > 0) unsafe.putObject(unsafe.staticFieldBase(box), unsafe.staticFieldOffset(box), new int[] { 2 });";
    let project = Project::default();
    project.main(".", members, &format!("{UNSAFE} {change} {SUM}")).warm_up("-cp app Main");
    assert!(project.agrees("-cp app Main change"));
}

#[test]
fn identity_hashes() {
    let members = "static final java.lang.invoke.CallSite SITE =
            new java.lang.invoke.MutableCallSite(java.lang.invoke.MethodHandles.constant(int.class, 1));
        static int hot(int i) { return SITE.getTarget() == null ? 0 : 1; }";
    let print = "try { java.lang.invoke.MethodHandles.dropArguments(SITE.dynamicInvoker(), 0, long.class).invoke(1); }
        catch (Throwable e) { throw new Error(e); }
        Runnable print = () -> System.out.println(new Object()); print.run(); new Thread(print).start();";
    let project = Project::default();
    project.main(".", members, &format!("{SUM} {print}"));
    let [off, cold, warm] = ["off", "auto", "auto"]
        .map(|share| run(&mut project.with_cache(&format!("{LOGGED} -Xshare:{share} -cp app Main"))));
    assert!(used_saved_code(&warm));
    assert_eq!([text(&cold), text(&warm)], [text(&off), text(&off)]);
}

#[test]
fn threads_that_race_to_define_a_class() {
    let names =
        ["Duration", "Instant", "LocalDate", "LocalTime", "MonthDay", "OffsetTime", "Period", "Year", "YearMonth"];
    let each = |text: &str| names.map(|name| text.replace('#', name)).concat();
    let members = "static int hot(int i) { return i; }
        static final java.util.concurrent.atomic.AtomicInteger GATE = new java.util.concurrent.atomic.AtomicInteger();
        static void load(String name, int round, int threads) {
            for (GATE.incrementAndGet(); GATE.get() < round * threads; ) {}
            try { Class.forName(name, false, null); } catch (Exception e) { throw new Error(e); }
        }";
    let body = format!(
        "Runnable load = () -> {{ int round = 0; {} }};
        Thread other = new Thread(load);
        if (args.length == 2) other.start();
        load.run();
        other.join();
        {SUM} {UNSAFE} Object found = null; {}",
        each("load(\"java.time.#\", ++round, args.length);"),
        each(
            "{ java.time.# it = (java.time.#) unsafe.allocateInstance(java.time.#.class);
                for (int i = 0; i < 1500; i++) found = of#(it); }
            System.out.println(found == java.time.#.class);"
        ),
    );
    let project = Project::default();
    let getters = each("static Class<?> of#(java.time.# it) { return it.getClass(); }");
    project.main(".", &format!("{members} {getters}"), &body).warm_up("-cp app Main one");
    (0..3).for_each(|_| assert!(project.agrees("-cp app Main one two")));
}

#[test]
fn the_order_of_loading_and_initialising() {
    let plugin = "class Work implements java.util.function.IntUnaryOperator {
            static final int WHEN = Integer.getInteger(\"when\");
            public int applyAsInt(int i) { return i % 15000 >= WHEN ? Late.value + Later.get() + new Last().hashCode() : 1; }
        }
        class Late { static int value = 2; static { System.out.println(\"Late at \" + System.getProperty(\"at\")); } }
        class Later { static int get() { return 3; } static { System.out.println(\"Later\"); } }
        class Last { public int hashCode() { return 4; } static { if (Boolean.getBoolean(\"fail\")) throw new Error(); } }";
    let members = "static java.util.function.IntUnaryOperator work;
        static int hot(int i) { return i; }
        static class Loader extends URLClassLoader {
            Loader() throws Exception { super(new URL[] { new java.io.File(\"plugin.jar\").toURI().toURL() }, null); }
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                System.out.println(name + \" at \" + System.getProperty(\"at\"));
                return super.findClass(name);
            }
        }";
    let body = "for (int round = 0; round < 2; round++) {
            java.lang.reflect.Constructor<?> make = new Loader().loadClass(\"Work\").getDeclaredConstructor();
            make.setAccessible(true);
            work = (java.util.function.IntUnaryOperator) make.newInstance();
            long total = 0;
            try {
                for (int i = 0; i < 15000; i++) { System.setProperty(\"at\", \"\" + i); total += work.applyAsInt(i); }
            } catch (Error e) { System.out.println(e); }
            System.out.println(total);
        }";
    let project = Project::default();
    project.compile("plugin", ".", plugin).main(".", members, &format!("{SUM} {body}"));
    project.warm_up("-Dwhen=0 -cp app Main");
    for options in ["-Dwhen=9000", "-Dwhen=20000", "-Dwhen=500 -Dfail=true", "-Dwhen=0"] {
        project.agrees(&format!("{options} -cp app Main"));
    }
}

#[test]
fn classes_that_a_lambda_form_names() {
    let members = "static int hot(int i) { return i; }";
    let body = "java.lang.invoke.MethodHandle cast = java.lang.invoke.MethodHandles.identity(Object.class)
            .asType(java.lang.invoke.MethodType.methodType(Parent.class, Object.class));
        try { System.out.println(java.lang.invoke.MethodHandles.insertArguments(cast, 0, new Child()).invoke().getClass()); }
        catch (Throwable e) { System.out.println(e.getClass()); }";
    for jdk in Jdk::all().into_iter().filter(|jdk| jdk.feature > 8) {
        let is_saved = jdk.feature >= 17;
        let project = Project::on(jdk);
        project.compile("kin", ".", "class Parent {} class Child extends Parent {}");
        project.compile("strangers", ".", "class Parent {} class Child {}");
        project.main("kin", members, &format!("{SUM} {body}"));
        let spins = || {
            let log = text(&run(&mut project.with_cache("-verbose:class -cp app:kin Main")));
            log.contains("asm.ClassWriter") || log.contains("DirectClassBuilder")
        };
        assert_eq!([spins(), spins()], [true, !is_saved]);
        project.agrees("-cp app:kin Main");
        project.agrees("-cp app:strangers Main");
    }
}

#[test]
fn an_agent() {
    let agent = "import java.lang.instrument.*; import java.nio.file.*;
        public class Source implements ClassFileTransformer {
            public static void premain(String options, Instrumentation vm) { vm.addTransformer(new Source()); }
            public byte[] transform(ClassLoader l, String name, Class<?> c, java.security.ProtectionDomain d, byte[] old) {
                try { return name.equals(\"Library\") ? Files.readAllBytes(Paths.get(\"two/Library.class\")) : null; }
                catch (Exception e) { throw new Error(e); }
            }
        }";
    let project = Project::default();
    project.compile("agent", ".", agent).compile("one", ".", &library(17)).compile("two", ".", &library(19));
    fs::write(project.path("manifest"), "Premain-Class: Source\n").unwrap();
    project.jdk_tool("jar", &["ufm", "agent.jar", "manifest"]);
    project.main("one", CALLER, SUM).warm_up("-cp app:one Main");
    project.agrees("-javaagent:agent.jar -cp app:one Main");
    project.warm_up("-javaagent:agent.jar -cp app:one Main");
    assert!(project.agrees("-cp app:one Main"));
}

#[test]
fn module_options() {
    let body = "Module base = Object.class.getModule(), own = Main.class.getModule();
        System.out.println(base.isOpen(\"java.lang\", own) + \" \" + base.isExported(\"sun.nio.ch\", own));
        for (String name : List.of(\"java.sql\", \"java.se\", \"java.logging\")) {
            System.out.println(ModuleLayer.boot().findModule(name).map(it -> it.getClassLoader() + \"\").orElse(\"\").split(\"@\")[0]);
        }
        System.out.println(ModuleLayer.boot().parents().get(0) == ModuleLayer.empty());
        System.out.println(ModuleLayer.boot().configuration().parents().get(0) == java.lang.module.Configuration.empty());
        System.out.println(ServiceLoader.load(java.nio.file.spi.FileSystemProvider.class).stream().count());
        System.out.println(ClassLoader.getSystemResource(\"Main.class\").getProtocol());
        try { System.out.println(Class.forName(\"java.sql.Date\").getModule()); } catch (Exception e) { System.out.println(e); }";
    for jdk in Jdk::all().into_iter().filter(|jdk| jdk.feature > 8) {
        let is_saved = jdk.feature >= 17;
        let project = Project::on(jdk);
        project.main(".", "static int hot(int i) { return i; }", &format!("{SUM} {body}"));
        let builds_graph =
            || text(&run(&mut project.with_cache("-verbose:class -cp app Main"))).contains("SystemModules$");
        assert_eq!([builds_graph(), builds_graph()], [true, !is_saved]);
        for options in [
            "-cp app",
            "--add-opens java.base/java.lang=ALL-UNNAMED -cp app",
            "--add-exports java.base/sun.nio.ch=ALL-UNNAMED -cp app",
            "--limit-modules java.base -cp app",
            "--add-modules java.se -cp app",
            "-cp app.jar",
        ] {
            project.agrees(&format!("{options} Main"));
        }
    }
}

#[test]
fn a_jar_under_another_name() {
    let project = Project::default();
    project.compile("app", ".", &library(17)).main("app", CALLER, SUM).jdk_tool("jar", &["ufe", "app.jar", "Main"]);
    project.warm_up("-jar app.jar");
    let entries = || project.contents()["entries"].as_array().unwrap().len();
    let before = entries();
    fs::rename(project.path("app.jar"), project.path("booter-xk3.jar")).unwrap();
    assert!(project.agrees("-jar booter-xk3.jar"));
    assert_eq!(entries(), before);
}

#[test]
fn compile_commands_and_hints() {
    let project = Project::default();
    project.compile("app", ".", &library(17)).main("app", CALLER, SUM).warm_up("-cp app Main");
    let line = "-XX:CompileCommand=dontinline,Library::scale -cp app Main";
    assert!(!project.agrees(line) && project.agrees(line));
    fs::create_dir(project.path("app/META-INF")).unwrap();
    fs::write(project.path("app/META-INF/CompilerHints"), "# Hints\r\nexclude,Library.scale\r\n").unwrap();
    project.jdk_tool("jar", &["uf", "app.jar", "-C", "app", "META-INF"]);
    for class_path in ["app", "app.jar", "app"] {
        let hinted = run(&mut project.with_cache(&format!("{LOGGED} -cp {class_path} Main")));
        assert!(hinted.stderr.contains("not compiling Library::scale: a compile command"), "{}", hinted.stderr);
        assert!(!used_saved_code(&hinted));
    }
}
