//! Rewrites an option from java's spelling into the long option that clap knows.

use std::ffi::{OsStr, OsString};

use super::text::{concat, strip_prefix};

#[derive(Debug, PartialEq)]
pub enum Meaning {
    Long(OsString),
    /// A flag without a long option, as it is written after `-XX:`.
    Flag(OsString),
    Ignored,
    /// Asks for the named feature, which rjit lacks, but the program can run without it.
    Dispensable(&'static str),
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
    ("-verbose:gc", "--log=verbose-gc"),
    ("-verbosegc", "--log=verbose-gc"),
    ("-Xfuture", "--verify-classes=all"),
    ("-Xdiag", "--define=sun.java.launcher.diag=true"),
];

/// Flags that `-XX:+` turns into a long option. With `-XX:-` they ask for nothing.
const REQUESTS: &[(&str, &str)] = &[
    ("TraceClassLoading", "--log=class+load"),
    ("TraceClassUnloading", "--log=class+unload"),
    ("PrintCompilation", "--print-compilation"),
    ("DumpPerfMapAtExit", "--perf-map"),
    ("AggressiveHeap", "--max-ram-percentage=50"),
];

/// Flags that give a share of the memory by its divisor.
const FRACTIONS: &[(&str, &str)] = &[
    ("MaxRAMFraction", "--max-ram-percentage"),
    ("DefaultMaxRAMFraction", "--max-ram-percentage"),
    ("MinRAMFraction", "--min-ram-percentage"),
    ("InitialRAMFraction", "--initial-ram-percentage"),
];

/// Older names for `-XX` flags. A value may follow.
const FLAG_PREFIXES: &[(&str, &str)] = &[
    ("-Xnoclassgc", "-ClassUnloading"),
    ("-noclassgc", "-ClassUnloading"),
    ("-Xmaxjitcodesize", "ReservedCodeCacheSize="),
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
    ("-agentlib:", "--native-agent=lib:"),
    ("-agentpath:", "--native-agent=path:"),
    ("-Xrun", "--native-agent=run:"),
    ("-Xbootclasspath/a:", "--boot-class-path-append="),
    ("-Xverify:", "--verify-classes="),
    ("-XshowSettings:", "--show-settings="),
    ("-Xlog:", "--log="),
    ("-Xloggc:", "--gc-log-file="),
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
    ("-XX:StartFlightRecording", "Java Flight Recorder (JFR)"),
    ("-Xbootclasspath:", "replacing the boot class path"),
    ("-Xbootclasspath/p:", "prepending to the boot class path"),
    ("-Xshare:dump", "writing HotSpot's class-data archive"),
    ("-XX:Flags=", "HotSpot's flag files"),
];

const DISPENSABLE_PREFIXES: &[(&str, &str)] = &[
    ("-Xcheck:jni", "checking JNI calls"),
    ("-verbose:jni", "logging JNI"),
    ("-verbose:module", "logging modules"),
    ("-splash:", "splash screens"),
];

const IGNORED: &str = "-server -client -d64 -Xdebug -Xincgc -Xnoagent -Xconcgc -Xnoconcgc";
/// Flight Recorder's settings do nothing until a recording starts.
const IGNORED_PREFIXES: &str = "-Xmn -Xmaxf -Xminf -Xoss -XX:FlightRecorderOptions";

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
    if let Some((_, feature)) = DISPENSABLE_PREFIXES.iter().find(|(prefix, _)| text.starts_with(prefix)) {
        return Meaning::Dispensable(feature);
    }
    if IGNORED.split(' ').any(|ignored| ignored == text)
        || IGNORED_PREFIXES.split(' ').any(|prefix| text.starts_with(prefix))
    {
        return Meaning::Ignored;
    }
    if let Some(flag) = FLAG_PREFIXES.iter().find_map(|(old, flag)| Some(concat(flag, strip_prefix(option, old)?))) {
        return Meaning::Flag(flag);
    }
    match strip_prefix(option, "-XX:") {
        Some(flag) => flag.to_str().and_then(flag_with_long_option).unwrap_or_else(|| Meaning::Flag(flag.into())),
        None => Meaning::Unknown,
    }
}

fn flag_with_long_option(flag: &str) -> Option<Meaning> {
    let long = match (flag.strip_prefix(['+', '-']), flag.split_once('=')) {
        (Some(name), _) => match (look_up(REQUESTS, name), flag.starts_with('+')) {
            (Some(long), true) => long.into(),
            (Some(_), false) => return Some(Meaning::Ignored),
            (None, on) => format!("{}={on}", look_up(SWITCHES, name)?),
        },
        // The unit is a kilobyte, so a suffix moves up a step.
        (None, Some(("ThreadStackSize", kilobytes))) => match kilobytes.strip_suffix(['k', 'K']) {
            Some(megabytes) => format!("--stack-size={megabytes}m"),
            None => format!("--stack-size={kilobytes}k"),
        },
        (None, Some((name, divisor))) => {
            format!("{}={}", look_up(FRACTIONS, name)?, 100.0 / divisor.parse().unwrap_or(0.0))
        }
        (None, None) => return None,
    };
    Some(Meaning::Long(long.into()))
}

fn look_up(table: &[(&str, &'static str)], key: &str) -> Option<&'static str> {
    table.iter().find(|(java, _)| *java == key).map(|(_, long)| *long)
}
