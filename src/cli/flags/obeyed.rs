//! The flags that rjit obeys and that have no long option.

use std::ffi::OsString;
use std::ops::RangeInclusive;

use rjit_runtime::options::FlagValue;

pub enum Kind {
    /// With its default.
    Switch(bool),
    Integer(i128, RangeInclusive<i128>),
    Text,
    /// A text to which each use of the flag adds a line.
    Commands,
}

impl Kind {
    pub fn default_value(&self) -> FlagValue {
        match self {
            Kind::Switch(on) => FlagValue::Switch(*on),
            Kind::Integer(number, _) => FlagValue::Integer(*number),
            Kind::Text | Kind::Commands => FlagValue::Text(OsString::new()),
        }
    }
}

const ON: Kind = Kind::Switch(true);
const OFF: Kind = Kind::Switch(false);
const MB: i128 = 1 << 20;
const LARGEST_INT: i128 = i32::MAX as i128;
const LARGEST_SIZE: i128 = u64::MAX as i128;

pub const FLAGS: &[(&str, Kind)] = &[
    ("AggressiveOpts", OFF),
    ("AutoBoxCacheMax", Kind::Integer(128, 0..=LARGEST_INT)),
    ("BytecodeVerificationLocal", OFF),
    ("BytecodeVerificationRemote", ON),
    ("ClassUnloading", ON),
    ("CompileCommand", Kind::Commands),
    ("CompileCommandFile", Kind::Text),
    ("CompressedClassSpaceSize", Kind::Integer(1024 * MB, MB..=4096 * MB)),
    ("CrashOnOutOfMemoryError", OFF),
    ("CreateCoredumpOnCrash", ON),
    ("DisableAttachMechanism", OFF),
    ("DisplayVMOutput", ON),
    ("DisplayVMOutputToStderr", OFF),
    ("DisplayVMOutputToStdout", OFF),
    ("EnableDynamicAgentLoading", ON),
    ("ErgoHeapSizeLimit", Kind::Integer(0, 0..=LARGEST_SIZE)),
    ("ErrorFile", Kind::Text),
    ("ErrorFileToStderr", OFF),
    ("ErrorFileToStdout", OFF),
    ("ExplicitGCInvokesConcurrent", OFF),
    ("GCLogFileSize", Kind::Integer(8 << 10, 0..=LARGEST_SIZE)),
    ("HeapDumpGzipLevel", Kind::Integer(0, 0..=9)),
    ("HeapDumpOnOutOfMemoryError", OFF),
    ("HeapDumpPath", Kind::Text),
    ("IgnoreUnrecognizedVMOptions", OFF),
    ("ManagementServer", OFF),
    ("MaxFDLimit", ON),
    ("MaxGCPauseMillis", Kind::Integer(10, 0..=LARGEST_SIZE)),
    ("MaxJavaStackTraceDepth", Kind::Integer(1024, -LARGEST_INT..=LARGEST_INT)),
    ("MaxMetaspaceSize", Kind::Integer(LARGEST_SIZE, 0..=LARGEST_SIZE)),
    ("NumberOfGCLogFiles", Kind::Integer(0, 0..=LARGEST_INT)),
    ("OnError", Kind::Commands),
    ("OnOutOfMemoryError", Kind::Commands),
    ("ParallelGCThreads", Kind::Integer(0, 0..=LARGEST_INT)),
    ("PerfDisableSharedMem", OFF),
    ("PrintClassHistogram", OFF),
    ("PrintCommandLineFlags", OFF),
    ("PrintConcurrentLocks", OFF),
    ("PrintFlagsFinal", OFF),
    ("PrintGC", OFF),
    ("PrintGCDateStamps", OFF),
    ("PrintGCDetails", OFF),
    ("PrintGCTimeStamps", OFF),
    ("PrintVMOptions", OFF),
    ("PrintWarnings", ON),
    ("ReservedCodeCacheSize", Kind::Integer(LARGEST_SIZE, 0..=LARGEST_SIZE)),
    ("ShowHiddenFrames", OFF),
    ("SoftRefLRUPolicyMSPerMB", Kind::Integer(1000, 0..=i64::MAX as i128)),
    ("StackTraceInThrowable", ON),
    ("StartAttachListener", OFF),
    ("SuppressFatalErrorMessage", OFF),
    ("UseGCLogFileRotation", OFF),
    ("UsePerfData", ON),
];
