//! What the obeyed flags set in the runtime's options.

use super::values::Flags;
use crate::cli::definition::Cli;
use crate::tools::log::GcFlags;
use rjit_runtime::library::Jdk;
use rjit_runtime::options::{Attach, Console, CrashReport, Listening, OnCrash, Options, StackTraces, Verification};
use std::time::Duration;

const SHORTEST_PAUSE_TARGET: Duration = Duration::from_millis(1);
const LONGEST_PAUSE_TARGET: Duration = Duration::from_secs(3600);
/// A nursery holds too little work for more.
const MOST_DEFAULT_COLLECTOR_THREADS: usize = 16;
const MOST_COLLECTOR_THREADS: usize = 128;

impl Flags {
    /// `options` already has the JDK and what the long options say.
    pub fn apply(&self, options: &mut Options) {
        options.console = self.console();
        options.keep_open_file_limit = !self.is_on("MaxFDLimit");
        options.max_metaspace = self.size("MaxMetaspaceSize").filter(|&size| i64::try_from(size).is_ok());
        options.max_class_space =
            self.size("CompressedClassSpaceSize").map(|size| size.next_multiple_of(options.jdk.class_space_unit));
        options.max_code_size = self.size("ReservedCodeCacheSize");
        options.soft_reference_millis_per_megabyte = self.integer("SoftRefLRUPolicyMSPerMB") as u64;
        options.pause_target = Duration::from_millis(self.integer("MaxGCPauseMillis") as u64)
            .clamp(SHORTEST_PAUSE_TARGET, LONGEST_PAUSE_TARGET);
        options.collector_threads = match self.integer("ParallelGCThreads") as usize {
            0 => options.processors.min(MOST_DEFAULT_COLLECTOR_THREADS),
            count => count.min(MOST_COLLECTOR_THREADS),
        };
        options.explicit_gc_is_concurrent = self.is_on("ExplicitGCInvokesConcurrent");
        options.disable_class_unloading = !self.is_on("ClassUnloading");
        options.on_out_of_memory.commands = self.text("OnOutOfMemoryError");
        options.on_out_of_memory.crash = self.is_on("CrashOnOutOfMemoryError");
        options.on_crash = self.on_crash();
        options.attach = self.attach(options);
        options.management_agent = match self.is_given("ManagementServer") {
            true => self.is_on("ManagementServer"),
            false => {
                options.properties.iter().any(|(key, _)| key.as_encoded_bytes().starts_with(b"com.sun.management"))
            }
        };
        options.stack_traces = self.stack_traces(options.jdk);
        if self.is_on("BytecodeVerificationLocal") {
            options.verification = Verification::All;
        } else if !self.is_on("BytecodeVerificationRemote") {
            options.verification = Verification::None;
        }
        let aggressive = (options.jdk.has_aggressive_opts && self.is_on("AggressiveOpts")).then_some(20_000);
        if let Some(largest) = self.size("AutoBoxCacheMax").or(aggressive) {
            options.properties.push(("java.lang.Integer.IntegerCache.high".into(), largest.to_string().into()));
        }
    }

    pub fn console(&self) -> Console {
        match (self.is_on("DisplayVMOutput"), self.is_on("DisplayVMOutputToStderr")) {
            (false, _) => Console::Nowhere,
            (true, true) => Console::Stderr,
            (true, false) => Console::Stdout,
        }
    }

    fn attach(&self, options: &Options) -> Attach {
        let listening = if self.is_on("DisableAttachMechanism") {
            Listening::Never
        } else if self.is_on("StartAttachListener") || options.reduce_signals {
            Listening::FromStart
        } else {
            Listening::OnSignal
        };
        Attach {
            listening,
            refuse_agents: !self.is_on("EnableDynamicAgentLoading"),
            hide_counters: !self.is_on("UsePerfData") || self.is_on("PerfDisableSharedMem"),
        }
    }

    fn on_crash(&self) -> OnCrash {
        let report = match self.text("ErrorFile") {
            _ if self.is_on("SuppressFatalErrorMessage") => CrashReport::Suppressed,
            _ if self.is_on("ErrorFileToStdout") => CrashReport::Only(Console::Stdout),
            _ if self.is_on("ErrorFileToStderr") => CrashReport::Only(Console::Stderr),
            file if file.is_empty() => CrashReport::DefaultFile,
            file => CrashReport::File(file),
        };
        OnCrash { report, commands: self.text("OnError"), without_core_dump: !self.is_on("CreateCoredumpOnCrash") }
    }

    fn stack_traces(&self, jdk: &Jdk) -> StackTraces {
        let max_depth = match self.integer("MaxJavaStackTraceDepth") {
            _ if !self.is_on("StackTraceInThrowable") => 0,
            0 if jdk.takes_zero_depth_as_unlimited => usize::MAX,
            depth => depth.try_into().unwrap_or(usize::MAX),
        };
        StackTraces { max_depth, show_hidden_frames: self.is_on("ShowHiddenFrames") }
    }

    pub fn for_gc_log(&self, cli: &Cli) -> GcFlags {
        let file = cli.gc_log_file.clone();
        let count = self.size("NumberOfGCLogFiles").filter(|&count| count > 0 && self.is_on("UseGCLogFileRotation"));
        GcFlags {
            print: self.is_on("PrintGC") || self.is_on("PrintGCDetails"),
            date_stamps: self.is_on("PrintGCDateStamps"),
            time_stamps: self.is_on("PrintGCTimeStamps") || file.is_some() && !self.is_given("PrintGCTimeStamps"),
            rotation: count.map(|count| (count, self.integer("GCLogFileSize") as u64)),
            file,
        }
    }
}
