//! The commands that JMH leaves on the class path. It passes them on only to VMs that it knows by name.

use rjit_runtime::archive::read_from_jar;
use rjit_runtime::options::{Launch, Options};
use std::{env, fs};

const RESOURCE: &str = "META-INF/CompilerHints";
const HARNESS_PACKAGE: &str = "org.openjdk.jmh.";
/// JMH adds such commands to those of the resource. Were its sink inlined, an object put there might never be made.
const HARNESS_HINTS: &str = "dontinline,org/openjdk/jmh/infra/Blackhole.consume
dontinline,org/openjdk/jmh/infra/Blackhole.consumeCPU
";

/// Empty if there are none.
///
/// A jar's directory takes time to read, and the library may never open it. So only the first jar is searched, unless the
/// program is JMH's own.
pub fn on_class_path(options: &Options) -> String {
    let Some((_, class_path)) = options.properties.iter().rfind(|(key, _)| key == "java.class.path") else {
        return String::new();
    };
    let is_harness =
        matches!(&options.launch, Launch::Class(name) if name.to_string_lossy().starts_with(HARNESS_PACKAGE));
    let mut jars_left = if is_harness { usize::MAX } else { 1 };
    let mut hints = String::new();
    for entry in env::split_paths(class_path) {
        let text = if entry.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar")) {
            let Some(left) = jars_left.checked_sub(1) else { continue };
            jars_left = left;
            read_from_jar(&entry, RESOURCE)
        } else {
            Some(entry.join(RESOURCE)).filter(|file| file.is_file()).and_then(|file| fs::read(file).ok())
        };
        if let Some(text) = text {
            hints += &String::from_utf8_lossy(&text);
            hints += "\n";
        }
    }
    if hints.is_empty() { hints } else { format!("{HARNESS_HINTS}{hints}") }
}
