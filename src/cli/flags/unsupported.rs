//! The flags that ask for more than tuning, and that rjit cannot obey. Start scripts carry many of them, so they give a
//! warning and do not stop the program.

/// A feature, and the settings that ask for it. One that ends in `=` stands for any value.
const FEATURES: &[(&str, &str)] = &[
    ("heap dumps at each full collection", "+HeapDumpBeforeFullGC +HeapDumpAfterFullGC"),
    ("class histograms at each full collection", "+PrintClassHistogramBeforeFullGC +PrintClassHistogramAfterFullGC"),
    ("other forms of thread dump", "-JavaMonitorsInStackTrace +PrintExtendedThreadInfo"),
    ("carrier threads' frames in stack traces", "+ShowCarrierFrames"),
    ("saving performance counters", "+PerfDataSaveToFile PerfDataSaveFile="),
    (
        "HotSpot's class-data archives",
        "ArchiveClassesAtExit= DumpLoadedClassList= +DumpSharedSpaces +DynamicDumpSharedSpaces \
         +PrintSharedArchiveAndExit AOTCacheOutput= AOTMode=record AOTMode=create",
    ),
    (
        "aborting at an exception, a slow pause or a failed compilation",
        "AbortVMOnException= AbortVMOnExceptionMessage= +AbortVMOnSafepointTimeout +AbortVMOnVMOperationTimeout \
         +AbortVMOnCompilationFailure",
    ),
    ("ending after a set time", "SelfDestructTimer="),
    ("waiting for a debugger", "+PauseAtStartup +PauseAtExit +ShowMessageBoxOnError"),
    ("copying its messages to a file", "+LogVMOutput +LogCompilation"),
    ("this listing of flags", "+PrintFlagsInitial +PrintFlagsRanges"),
    ("limits on C memory", "MallocLimit= MallocMaxTestWords= MaxJNILocalCapacity="),
    ("a heap in a file", "AllocateHeapAt="),
    ("counting processors by their shares", "+UseContainerCpuShares -PreferContainerQuotaForCPUCount"),
    ("checking JNI calls", "+CheckJNICalls"),
    ("checking the extension folders", "+CheckEndorsedAndExtDirs"),
    ("diagnosing locks on value-based classes", "DiagnoseSyncOnValueBasedClasses=1 DiagnoseSyncOnValueBasedClasses=2"),
    ("other identity hashes", "hashCode=0 hashCode=1 hashCode=2 hashCode=3 hashCode=4"),
    (
        "other rules for loading and linking classes",
        "+AllowParallelDefineClass +AlwaysLockClassLoader +MustCallLoadClassInternal +UnsyncloadClass \
         +AllowNonVirtualCalls +RelaxAccessControlCheck -FailOverToOldVerifier -ReflectionWrapResolutionErrors \
         +UseLegacyJNINameEscaping -RegisterFinalizersAtInit",
    ),
    ("adding or deleting methods in a redefinition", "+AllowRedefinitionToAddDeleteMethods"),
    ("showing invisible annotations", "+PreserveAllAnnotations"),
    ("replacing the VM's own properties", "+OverrideVMProperties"),
    ("turning signal chaining off", "-UseSignalChaining"),
    ("virtual threads without continuations", "-VMContinuations"),
    ("DTrace probes", "+DTraceAllocProbes +DTraceMethodProbes +DTraceMonitorProbes +ExtendedDTraceProbes"),
    ("HotSpot's compiler and test interfaces", "+EnableJVMCI +WhiteBoxAPI"),
];

fn settings() -> impl Iterator<Item = (&'static str, &'static str)> {
    FEATURES.iter().flat_map(|&(feature, settings)| settings.split(' ').map(move |setting| (setting, feature)))
}

pub fn knows(name: &str) -> bool {
    settings().any(|(setting, _)| super::setting::split(setting.as_ref()).0 == name)
}

/// What a flag asks for, as it was written after `-XX:`.
pub fn feature(flag: &str) -> Option<&'static str> {
    let asks = |setting: &str| flag == setting || setting.ends_with('=') && flag.starts_with(setting);
    settings().find(|(setting, _)| asks(setting)).map(|(_, feature)| feature)
}
