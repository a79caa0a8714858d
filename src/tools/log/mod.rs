//! `-Xlog` and `-verbose`: class loading and collections, in the JDK's formats.

mod collections;
mod file;
mod request;

pub use request::GcFlags;

use file::LogFile;
use parking_lot::Mutex;
use request::{Request, Style, Target, Topics};
use rjit_runtime::classfile::mutf8;
use rjit_runtime::library::Jdk;
use rjit_runtime::model::event::{self, Event};
use rjit_runtime::model::{Class, Source};
use rjit_runtime::tooling::verbose::{self, Switches, Verbose};
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, AtomicU32, Ordering};
use std::time::{Instant, SystemTime};

struct Log {
    /// The bits of its `Topics`.
    topics: AtomicU8,
    output: Mutex<Box<dyn Write + Send>>,
    decorators: Vec<&'static str>,
    start: Instant,
    collections: AtomicU32,
    style: Style,
}

/// Starts the logs that `--log` options and the older flags ask for.
pub fn start(options: &[String], gc: GcFlags, jdk: &Jdk) -> Result<(), String> {
    let style = if jdk.has_unified_logging { Style::Unified } else { Style::Jdk8 };
    let stdout = Stdout { log: OnceLock::new(), start: Instant::now(), style };
    for Request { target, rotation, topics, decorators } in request::gather(options, gc, jdk)? {
        let is_stdout = target == Target::Stdout;
        let output: Box<dyn Write + Send> = match target {
            Target::Stdout => Box::new(std::io::stdout()),
            Target::Stderr => Box::new(std::io::stderr()),
            Target::File(pattern) => {
                let name = file_name(&pattern, style);
                match LogFile::create(name.clone(), rotation) {
                    Ok(file) => Box::new(file),
                    // JDK 8 goes on without its log.
                    Err(error) if style == Style::Jdk8 => {
                        _ = writeln!(std::io::stderr(), "rjit warning: Cannot open file {}: {error}", name.display());
                        continue;
                    }
                    Err(error) => return Err(format!("Error opening log file '{}': {error}", name.display())),
                }
            }
        };
        let log = Log::listen(topics, output, decorators, stdout.start, style);
        if is_stdout {
            stdout.log.get_or_init(|| log);
        }
    }
    verbose::SWITCHES.get_or_init(|| Box::new(stdout));
    Ok(())
}

/// The log that the management beans switch. If no option has asked for it, it starts when they first do.
struct Stdout {
    log: OnceLock<&'static Log>,
    start: Instant,
    style: Style,
}

impl Switches for Stdout {
    fn is_on(&self, which: Verbose) -> bool {
        self.log.get().is_some_and(|log| log.topics().intersects(Topics::of(which)))
    }

    fn set(&self, which: Verbose, is_on: bool) {
        let bits = Topics::of(which).bits();
        if is_on {
            let decorators = if self.style == Style::Unified { request::DEFAULT_DECORATORS.into() } else { Vec::new() };
            let start =
                || Log::listen(Topics::empty(), Box::new(std::io::stdout()), decorators, self.start, self.style);
            self.log.get_or_init(start).topics.fetch_or(bits, Ordering::Relaxed);
        } else if let Some(log) = self.log.get() {
            log.topics.fetch_and(!bits, Ordering::Relaxed);
        }
    }
}

/// Replaces the first `%p` by the process id, `%t` by the time and `%hn` by the host's name.
fn file_name(pattern: &OsStr, style: Style) -> PathBuf {
    let process = format!("{}{}", if style == Style::Jdk8 { "pid" } else { "" }, std::process::id());
    let now = jiff::Zoned::now().strftime("%F_%H-%M-%S").to_string();
    let mut name = pattern.as_bytes().to_vec();
    for (mark, text) in [("%p", process), ("%t", now), ("%hn", host_name())] {
        if let Some(at) = memchr::memmem::find(&name, mark.as_bytes()) {
            name.splice(at..at + mark.len(), text.bytes());
        }
    }
    OsString::from_vec(name).into()
}

fn host_name() -> String {
    std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default().trim().into()
}

impl Log {
    fn listen(
        topics: Topics,
        output: Box<dyn Write + Send>,
        decorators: Vec<&'static str>,
        start: Instant,
        style: Style,
    ) -> &'static Log {
        let (topics, output) = (topics.bits().into(), output.into());
        let log: &Log = Box::leak(Box::new(Log { topics, output, decorators, start, collections: 0.into(), style }));
        event::subscribe(|event| log.note(event));
        log
    }

    fn topics(&self) -> Topics {
        Topics::from_bits_truncate(self.topics.load(Ordering::Relaxed))
    }

    fn note(&self, event: &Event) {
        let is_old = self.style == Style::Jdk8;
        match *event {
            Event::ClassLoaded { class } if is_old => {
                self.write(Topics::CLASS_LOAD, || format!("[Loaded {class} from {}]", source(class)));
            }
            Event::ClassLoaded { class } => {
                self.write(Topics::CLASS_LOAD, || format!("{class} source: {}", source(class)));
            }
            Event::ClassUnloaded { class } if is_old => {
                self.write(Topics::CLASS_UNLOAD, || format!("[Unloading class {class} {:#018x}]", class.id()));
            }
            Event::ClassUnloaded { class } => {
                self.write(Topics::CLASS_UNLOAD, || format!("unloading class {class} {:#018x}", class.id()));
            }
            Event::Collected { kind, cause, before, after, capacity, pause, phases } => {
                let number = self.collections.fetch_add(1, Ordering::Relaxed);
                self.write(Topics::GC_PHASES, || collections::phases(number, &phases, pause));
                self.write(Topics::GC, || {
                    collections::pause(self.style, number, kind, cause, [before, after, capacity], pause)
                });
            }
            Event::WorkedConcurrently { phase, time } => {
                let number = self.collections.fetch_add(1, Ordering::Relaxed);
                self.write(Topics::GC, || collections::concurrent(self.style, number, phase, time));
            }
            _ => {}
        }
    }

    fn write(&self, topic: Topics, message: impl FnOnce() -> String) {
        if !self.topics().contains(topic) {
            return;
        }
        let decorations = self.decorators.iter().map(|decorator| self.decoration(decorator, topic.tags()));
        let mut line: String = match self.style {
            Style::Unified => decorations.map(|text| format!("[{text}]")).collect(),
            Style::Jdk8 if topic == Topics::GC => {
                decorations.map(|text| format!("{}: ", text.trim_end_matches('s'))).collect()
            }
            Style::Jdk8 => String::new(),
        };
        line += &format!("{}{}\n", if line.is_empty() || self.style == Style::Jdk8 { "" } else { " " }, message());
        // A log that cannot be written must not stop the program.
        self.output.lock().write_all(line.as_bytes()).ok();
    }

    fn decoration(&self, decorator: &str, topic: &str) -> String {
        const TIME: &str = "%FT%T%.3f%z";
        let uptime = self.start.elapsed();
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        match decorator {
            "time" => jiff::Zoned::now().strftime(TIME).to_string(),
            "utctime" => jiff::Timestamp::now().strftime(TIME).to_string(),
            "uptime" => format!("{:.3}s", uptime.as_secs_f64()),
            "timemillis" => format!("{}ms", since_epoch.as_millis()),
            "uptimemillis" => format!("{}ms", uptime.as_millis()),
            "timenanos" => format!("{}ns", since_epoch.as_nanos()),
            "uptimenanos" => format!("{}ns", uptime.as_nanos()),
            "hostname" => host_name(),
            "pid" => std::process::id().to_string(),
            // SAFETY: a query.
            "tid" => unsafe { libc::gettid() }.to_string(),
            "level" => "info".into(),
            _ => topic.into(),
        }
    }
}

fn source(class: &Class) -> String {
    match class.definition.as_ref().map(|definition| &definition.source) {
        Some(Source::Image(module)) => format!("jrt:/{}", mutf8::to_string(module)),
        Some(Source::Named(name)) => name.to_string(),
        _ => "__JVM_DefineClass__".into(),
    }
}
