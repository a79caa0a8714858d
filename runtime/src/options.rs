//! What the command line tells the runtime.

use crate::arch::hooks::{self, Stream};
use crate::library::Jdk;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;

/// What to run.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Launch {
    /// Boot, do what [`Options::queries`] asks, and end.
    #[default]
    Nothing,
    /// A class by its binary name.
    Class(OsString),
    Jar(OsString),
    /// `module` or `module/class`.
    Module(OsString),
    /// The library's source launcher, as `module/class`. The file is the first of [`Options::arguments`].
    Source(OsString),
    /// Whatever the host calls. The name is that of its main class, or else its own.
    Hosted(OsString),
}

/// What the library's launcher prints before the program runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    ShowSettings {
        /// As in `-XshowSettings:vm`.
        option: String,
        /// What was given for `-Xms`, `-Xmx` and `-Xss`, or zero.
        sizes: [usize; 3],
    },
    ShowResolvedModules,
    ListModules,
    DescribeModule(String),
    /// No program was named: this is printed on standard error, and the status is 1.
    Usage(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    pub library: AgentLibrary,
    pub options: Option<OsString>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AgentLibrary {
    /// Without `lib` and `.so`. It is the JDK's, or is on the system's path.
    Name(OsString),
    Path(PathBuf),
}

impl Agent {
    /// The library that runs agents written in Java, and the module that it needs.
    pub const INSTRUMENT: &str = "instrument";
    pub const MODULE: &str = "java.instrument";

    pub fn is_java(&self) -> bool {
        self.library == AgentLibrary::Name(Agent::INSTRUMENT.into())
    }
}

impl AgentLibrary {
    pub fn as_given(&self) -> &std::ffi::OsStr {
        match self {
            AgentLibrary::Name(name) => name,
            AgentLibrary::Path(path) => path.as_os_str(),
        }
    }
}

/// Which classes are verified.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Verification {
    None,
    /// All that the bootstrap loader does not define.
    #[default]
    Remote,
    All,
}

/// One `-ea` or `-da` option.
#[derive(Clone, Debug, PartialEq)]
pub enum Assertions {
    User(bool),
    System(bool),
    /// A package and its subpackages, without the trailing `...`.
    Package(String, bool),
    Class(String, bool),
}

/// Where the VM's own messages go.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Console {
    #[default]
    Stdout,
    Stderr,
    Nowhere,
}

impl Console {
    /// Nobody is there to tell if the stream is closed.
    pub fn print(self, text: &str) {
        match self {
            Console::Stdout if hooks::print(Stream::Stdout, text) => {}
            Console::Stderr if hooks::print(Stream::Stderr, text) => {}
            Console::Stdout => _ = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()),
            Console::Stderr => _ = io::stderr().write_all(text.as_bytes()),
            Console::Nowhere => {}
        }
    }
}

/// What is done about the first `OutOfMemoryError` of the heap or the metaspace, in this order.
#[derive(Clone, Debug, Default)]
pub struct OnOutOfMemory {
    /// For the shell, separated by semicolons. `%p` is the process id.
    pub commands: OsString,
    pub crash: bool,
    pub exit: bool,
}

/// What is done about a fatal error.
#[derive(Clone, Debug, Default)]
pub struct OnCrash {
    pub report: CrashReport,
    /// As [`OnOutOfMemory::commands`].
    pub commands: OsString,
    /// End with status 1, not with SIGABRT.
    pub without_core_dump: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum CrashReport {
    /// On standard error, and in `hs_err_pid%p.log`.
    #[default]
    DefaultFile,
    /// On standard error, and in this file. `%p` is the process id.
    File(OsString),
    Only(Console),
    /// No report, and no commands.
    Suppressed,
}

/// What tools in other processes may do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attach {
    pub listening: Listening,
    /// `-XX:-EnableDynamicAgentLoading`.
    pub refuse_agents: bool,
    /// There is no file by which `jps` finds the VM.
    pub hide_counters: bool,
}

/// When the VM listens for tools.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Listening {
    #[default]
    OnSignal,
    FromStart,
    Never,
}

/// What a `Throwable` records.
#[derive(Clone, Copy, Debug)]
pub struct StackTraces {
    pub max_depth: usize,
    /// The frames of lambdas' classes and of method handles are shown, to stack walkers too.
    pub show_hidden_frames: bool,
}

impl Default for StackTraces {
    fn default() -> Self {
        StackTraces { max_depth: 1024, show_hidden_frames: false }
    }
}

/// One of HotSpot's `-XX` flags, as programs and scripts can ask for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Flag {
    pub name: &'static str,
    pub value: FlagValue,
    pub origin: FlagOrigin,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FlagValue {
    Switch(bool),
    /// Some flags are signed, and others take all 64 bits.
    Integer(i128),
    Fraction(f64),
    Text(OsString),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FlagOrigin {
    Default,
    CommandLine,
    /// Worked out from the machine.
    Ergonomic,
    /// Set while the VM runs, through a bean or a diagnostic command.
    Management,
    /// The same, by `jinfo`.
    Attach,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The JDK's files: on JDK 8, its `jre` folder.
    pub java_home: PathBuf,
    /// The same folder in rjit's own home, which the program is told of instead.
    pub own_home: Option<PathBuf>,
    pub jdk: &'static Jdk,
    /// The JDK's `java.runtime.version`, as in `17.0.9+9`; empty if a JDK 8 does not tell.
    pub jdk_version: String,
    pub launch: Launch,
    /// A class file outside its package's folder, to define in the application loader before launching.
    pub main_class_file: Option<PathBuf>,
    /// Load the main class but do not run it.
    pub dry_run: bool,
    pub queries: Vec<Query>,
    /// The program's arguments.
    pub arguments: Vec<OsString>,
    /// System properties in order, later ones winning. The class path and module options arrive here.
    pub properties: Vec<(OsString, OsString)>,
    /// The VM's options as they were typed, for `RuntimeMXBean.getInputArguments`.
    pub input_arguments: Vec<OsString>,
    pub boot_class_path_append: Vec<PathBuf>,
    /// `--patch-module`: a module and its extra class path.
    pub patched_modules: Vec<(String, Vec<PathBuf>)>,
    pub agents: Vec<Agent>,
    pub assertions: Vec<Assertions>,
    pub verification: Verification,
    pub enable_preview: bool,
    /// Bytes; the launcher works out the default.
    pub max_heap: usize,
    /// Bytes, or 0 to start small.
    pub initial_heap: usize,
    /// How far an address is shifted to make a reference.
    pub reference_shift: u32,
    /// What a collection's pause should stay below.
    pub pause_target: std::time::Duration,
    /// The most that work in one pause.
    pub collector_threads: usize,
    /// Bytes, for threads that ask for no size.
    pub stack_size: usize,
    pub processors: usize,
    /// `-XX:-UseContainerSupport`.
    pub ignore_control_groups: bool,
    /// Bytes for all that is kept of classes.
    pub max_metaspace: Option<usize>,
    /// Bytes for the classes themselves, without their methods.
    pub max_class_space: Option<usize>,
    /// Bytes for compiled code.
    pub max_code_size: Option<usize>,
    /// How long an unused soft reference is kept, for each free megabyte of the heap.
    pub soft_reference_millis_per_megabyte: u64,
    pub disable_explicit_gc: bool,
    /// `System.gc()` waits for a concurrent cycle, and compacts nothing.
    pub explicit_gc_is_concurrent: bool,
    pub disable_class_unloading: bool,
    pub disable_finalization: bool,
    pub on_out_of_memory: OnOutOfMemory,
    pub on_crash: OnCrash,
    pub attach: Attach,
    /// Start the library's JMX agent, which the system properties configure.
    pub management_agent: bool,
    pub console: Console,
    pub stack_traces: StackTraces,
    /// The flags that hold for this run. The runtime only reports these, unless they are manageable.
    pub flags: Vec<Flag>,
    /// Whether a `NullPointerException` says what was null; unset, as the JDK's own VM does.
    pub explain_null_pointers: Option<bool>,
    /// `-Xrs`: leave signals alone.
    pub reduce_signals: bool,
    /// `-XX:-MaxFDLimit`: leave the soft limit on open files as it is.
    pub keep_open_file_limit: bool,
    /// Collect at every Nth allocation, run concurrent cycles back to back, and verify the heap.
    pub stress_gc: Option<u32>,
}

impl Options {
    /// Whether an agent or a patch may change classes that the cache takes for granted.
    pub fn may_alter_library(&self) -> bool {
        !self.agents.is_empty() || !self.patched_modules.is_empty()
    }
}

static OPTIONS: OnceLock<Options> = OnceLock::new();

/// Called once, before anything is loaded.
pub fn configure(options: Options) {
    OPTIONS.get_or_init(|| options);
}

/// Those of the running VM.
pub fn options() -> &'static Options {
    OPTIONS.get_or_init(Options::default)
}
