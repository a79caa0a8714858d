//! Rewrites an option from java's spelling into the long option that clap knows.

use std::ffi::{OsStr, OsString};

use super::text::{concat, strip_prefix};

#[derive(Debug, PartialEq)]
pub enum Meaning {
    Long(OsString),
    Ignored,
    /// Asks for the named feature, which rjit lacks.
    Unsupported(&'static str),
    Unknown,
}

/// Options that concern the launcher alone. A program does not find them among the VM's input arguments.
const LAUNCHER: &[(&str, &str)] = &[
    ("-cp", "--class-path"),
    ("-classpath", "--class-path"),
    ("-jar", "--jar"),
    ("-m", "--module"),
    ("-p", "--module-path"),
    ("-d", "--describe-module"),
    ("-version", "--version=stderr"),
    ("-showversion", "--show-version=stderr"),
    ("-fullversion", "--full-version=stderr"),
    ("-XshowSettings", "--show-settings=all"),
    ("-h", "--help"),
    ("-help", "--help"),
    ("-?", "--help"),
    ("-X", "--help"),
    ("--help-extra", "--help"),
];

const EXACT: &[(&str, &str)] = &[
    ("-ea", "--assertions=+"),
    ("-enableassertions", "--assertions=+"),
    ("-da", "--assertions=-"),
    ("-disableassertions", "--assertions=-"),
    ("-esa", "--assertions=+/system"),
    ("-enablesystemassertions", "--assertions=+/system"),
    ("-dsa", "--assertions=-/system"),
    ("-disablesystemassertions", "--assertions=-/system"),
    ("-Xint", "--mode=interpreted"),
    ("-Xmixed", "--mode=tiered"),
    ("-Xcomp", "--mode=compiled"),
    ("-Xbatch", "--batch"),
    ("-Xshare:off", "--cache=false"),
    ("-Xshare:auto", "--cache=true"),
    ("-Xshare:on", "--cache=true"),
    ("-Xrs", "--reduce-signals=true"),
    ("-Xverify", "--verify-classes=all"),
    ("-verify", "--verify-classes=all"),
    ("-noverify", "--verify-classes=none"),
    ("-verifyremote", "--verify-classes=remote"),
    ("-Xlog", "--log=all"),
    ("-verbose", "--log=class+load,class+unload"),
    ("-verbose:class", "--log=class+load,class+unload"),
    ("-verbose:gc", "--log=gc"),
    ("-verbosegc", "--log=gc"),
    ("-XX:+TraceClassLoading", "--log=class+load"),
    ("-XX:+TraceClassUnloading", "--log=class+unload"),
    ("-XX:+PrintGC", "--log=gc"),
    ("-XX:+PrintCompilation", "--print-compilation"),
];

/// Options whose value follows without a space.
const PREFIXES: &[(&str, &str)] = &[
    ("-Djava.class.path=", "--class-path="),
    ("-D", "--define="),
    ("-Xmx", "--max-heap="),
    ("-mx", "--max-heap="),
    ("-Xms", "--initial-heap="),
    ("-ms", "--initial-heap="),
    ("-Xss", "--stack-size="),
    ("-ss", "--stack-size="),
    ("-ea:", "--assertions=+"),
    ("-enableassertions:", "--assertions=+"),
    ("-da:", "--assertions=-"),
    ("-disableassertions:", "--assertions=-"),
    ("-javaagent:", "--java-agent="),
    ("-Xbootclasspath/a:", "--boot-class-path-append="),
    ("-Xverify:", "--verify-classes="),
    ("-XshowSettings:", "--show-settings="),
    ("-Xlog:", "--log="),
    ("-Xloggc:", "--log=gc:file="),
    ("-XX:MaxHeapSize=", "--max-heap="),
    ("-XX:InitialHeapSize=", "--initial-heap="),
    ("-XX:MaxDirectMemorySize=", "--max-direct-memory="),
    ("-XX:MaxRAM=", "--max-ram="),
    ("-XX:MaxRAMPercentage=", "--max-ram-percentage="),
    ("-XX:MinRAMPercentage=", "--min-ram-percentage="),
    ("-XX:InitialRAMPercentage=", "--initial-ram-percentage="),
    ("-XX:ActiveProcessorCount=", "--processors="),
];

/// Flags that `-XX:+` turns on and `-XX:-` off.
const SWITCHES: &[(&str, &str)] = &[
    ("UseContainerSupport", "--container-limits"),
    ("ExitOnOutOfMemoryError", "--exit-on-out-of-memory"),
    ("DisableExplicitGC", "--disable-explicit-gc"),
    ("ShowCodeDetailsInExceptionMessages", "--explain-null-pointers"),
    ("ReduceSignalUsage", "--reduce-signals"),
];

const UNSUPPORTED_PREFIXES: &[(&str, &str)] = &[
    ("-agentlib:jdwp", "debugging through JDWP"),
    ("-Xrunjdwp", "debugging through JDWP"),
    ("-agentlib:", "JVMTI agents"),
    ("-agentpath:", "JVMTI agents"),
    ("-Xrun", "JVMTI agents"),
    ("-XX:StartFlightRecording", "Java Flight Recorder (JFR)"),
    ("-XX:FlightRecorderOptions", "Java Flight Recorder (JFR)"),
    ("-XX:+FlightRecorder", "Java Flight Recorder (JFR)"),
    ("-Xbootclasspath:", "replacing the boot class path"),
    ("-Xbootclasspath/p:", "prepending to the boot class path"),
    ("-Xshare:dump", "writing HotSpot's class-data archive"),
    ("-XX:Flags=", "HotSpot's flag files"),
];

const IGNORED: &str = "-server -client -d64 -Xcheck:jni -Xdebug -Xdiag -Xfuture -Xincgc -Xnoagent -Xnoclassgc \
    -noclassgc -Xconcgc -Xnoconcgc -verbose:jni -verbose:module";
const IGNORED_PREFIXES: &str = "-Xmn -Xmaxf -Xminf -Xmaxjitcodesize -Xoss -splash: --illegal-access= --finalization=";

/// The name of every `-XX` flag that a supported JDK's `java` takes.
const TUNING_FLAGS: &str = include_str!("tuning_flags.txt");

pub fn launcher_option(option: &OsStr) -> Option<&'static str> {
    look_up(LAUNCHER, option.to_str()?)
}

/// What one of java's VM options means. Long options that clap knows by their own name are not asked about.
pub fn vm_option(option: &OsStr) -> Meaning {
    let text = option.to_string_lossy();
    if let Some(long) = look_up(EXACT, &text) {
        return Meaning::Long(long.into());
    }
    if let Some(long) = PREFIXES.iter().find_map(|(java, long)| Some(concat(long, strip_prefix(option, java)?))) {
        return Meaning::Long(long);
    }
    if let Some((_, feature)) = UNSUPPORTED_PREFIXES.iter().find(|(prefix, _)| text.starts_with(prefix)) {
        return Meaning::Unsupported(feature);
    }
    match text.strip_prefix("-XX:") {
        Some(flag) => tuning_flag(flag),
        None if IGNORED.split(' ').any(|ignored| ignored == text) => Meaning::Ignored,
        None if IGNORED_PREFIXES.split(' ').any(|prefix| text.starts_with(prefix)) => Meaning::Ignored,
        None => Meaning::Unknown,
    }
}

fn tuning_flag(flag: &str) -> Meaning {
    let name = match (flag.strip_prefix(['+', '-']), flag.split_once('=')) {
        (Some(name), _) => match look_up(SWITCHES, name) {
            Some(long) => return Meaning::Long(format!("{long}={}", flag.starts_with('+')).into()),
            None => name,
        },
        (None, Some(("ThreadStackSize", kilobytes))) => {
            // The unit is a kilobyte, so a suffix moves up a step.
            let size = match kilobytes.strip_suffix(['k', 'K']) {
                Some(megabytes) => format!("{megabytes}m"),
                None => format!("{kilobytes}k"),
            };
            return Meaning::Long(concat("--stack-size=", size));
        }
        (None, Some(("MaxRAMFraction", divisor))) => {
            let percent = 100.0 / divisor.parse().unwrap_or(0.0);
            return Meaning::Long(format!("--max-ram-percentage={percent}").into());
        }
        (None, Some((name, _))) => name,
        (None, None) => return Meaning::Unknown,
    };
    if TUNING_FLAGS.split_ascii_whitespace().any(|known| known == name) { Meaning::Ignored } else { Meaning::Unknown }
}

fn look_up(table: &[(&str, &'static str)], key: &str) -> Option<&'static str> {
    table.iter().find(|(java, _)| *java == key).map(|(_, long)| *long)
}
