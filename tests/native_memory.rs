//! `jcmd VM.native_memory`, against the system's own count and against memory whose place is known.

pub mod support;

use support::project::Project;

const PROGRAM: &str = r#"
    byte[] array = new byte[40 << 20];
    Arrays.fill(array, (byte) 1);
    java.nio.ByteBuffer direct = java.nio.ByteBuffer.allocateDirect(60 << 20);
    java.nio.file.Path file = java.nio.file.Files.write(java.nio.file.Paths.get("mapped"), new byte[8 << 20]);
    java.nio.MappedByteBuffer mapped = java.nio.channels.FileChannel.open(file).map(java.nio.channels.FileChannel.MapMode.READ_ONLY, 0, 8 << 20).load();
    for (String arguments : new String[] {"scale=parsecs", "summary scale=KB"}) {
        String pid = "" + ProcessHandle.current().pid();
        new ProcessBuilder(System.getenv("JAVA_HOME") + "/bin/jcmd", "-J-XX:TieredStopAtLevel=1", pid, "VM.native_memory " + arguments).inheritIO().start().waitFor();
    }
    System.out.println(java.nio.file.Files.readString(java.nio.file.Paths.get("/proc/self/smaps_rollup")));
    java.lang.ref.Reference.reachabilityFence(List.of(array, direct, mapped));"#;

#[test]
fn the_rows_add_up_to_the_resident_size() {
    let project = Project::default();
    let run = project.main(".", "", PROGRAM).rjit("-Xmx256m -cp app Main");
    let text = String::from_utf8(run.stdout).unwrap() + &run.stderr;
    assert!(run.status.success() && text.contains("The scale must be"), "{text}");
    let first_number = |line: &str| line.split_whitespace().find_map(|word| word.parse::<u64>().ok());
    let row = |name: &str| text.lines().find(|line| line.starts_with(name)).and_then(first_number).expect(&text);
    let rows =
        text.lines().skip_while(|line| !line.starts_with("Java heap")).take_while(|line| !line.starts_with("Total"));
    assert_eq!(
        rows.filter(|line| !line.starts_with(' ')).filter_map(first_number).sum::<u64>(),
        row("Total"),
        "{text}"
    );
    // The program goes on between the two readings.
    assert!(row("Total").abs_diff(row("Rss:")) < row("Rss:") / 20, "{text}");
    for (name, megabytes) in [("Java heap", 40), ("  Native code's", 60), ("Other mapped files", 8)] {
        assert!(row(name) >= megabytes << 10, "{name}\n{text}");
    }
    for name in
        ["Collector's", "Metaspace", "Thread stacks", "  Classes", "  Register code", "Runtime image", "rjit and"]
    {
        assert!(row(name) > 0, "{name}\n{text}");
    }
}
