//! `-Xlog` and `-verbose`: class loading and collections, in the JDK's formats.

use parking_lot::Mutex;
use rjit_runtime::classfile::mutf8;
use rjit_runtime::model::event::{self, Collection, CollectionCause, Event};
use rjit_runtime::model::{Class, Source};
use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Instant, SystemTime};

const TOPICS: [&str; 3] = ["class,load", "class,unload", "gc"];
const DECORATORS: [(&str, &str); 12] = [
    ("time", "t"),
    ("utctime", "utc"),
    ("uptime", "u"),
    ("timemillis", "tm"),
    ("uptimemillis", "um"),
    ("timenanos", "tn"),
    ("uptimenanos", "un"),
    ("hostname", "hn"),
    ("pid", "p"),
    ("tid", "ti"),
    ("level", "l"),
    ("tags", "tg"),
];

struct Log {
    topics: [bool; TOPICS.len()],
    output: Mutex<Box<dyn Write + Send>>,
    decorators: Vec<&'static str>,
    start: Instant,
    collections: AtomicU32,
    /// JDK 8's formats.
    old: bool,
}

/// Starts the logs that `--log` options ask for.
pub fn start(options: &[String], jdk: u32) -> Result<(), String> {
    for option in options.rsplit(|option| option == "disable").next().unwrap_or_default() {
        let log =
            Log::parse(option, jdk == 8).map_err(|fault| format!("Invalid -Xlog option '-Xlog:{option}': {fault}"))?;
        event::subscribe(move |event| log.write(event));
    }
    Ok(())
}

fn selects(selector: &str, topic: &str) -> bool {
    let tags = || selector.trim_end_matches('*').split('+');
    selector == "all"
        || tags().all(|tag| topic.split(',').any(|own| own == tag))
            && (selector.ends_with('*') || tags().count() == topic.split(',').count())
}

impl Log {
    fn parse(option: &str, old: bool) -> Result<Log, String> {
        let mut parts = option.split(':').map(|part| Some(part).filter(|part| !part.is_empty()));
        let mut topics = [false; TOPICS.len()];
        for selection in parts.next().flatten().unwrap_or("all").split(',') {
            let (selector, level) = selection.split_once('=').unwrap_or((selection, "info"));
            let on = match level {
                "trace" | "debug" | "info" => true,
                "warning" | "error" | "off" => false,
                _ => return Err(format!("there is no level '{level}'")),
            };
            topics
                .iter_mut()
                .zip(TOPICS)
                .filter(|(_, topic)| selects(selector, topic))
                .for_each(|(chosen, _)| *chosen = on);
        }
        let output: Box<dyn Write + Send> = match parts.next().flatten().unwrap_or("stdout") {
            "stdout" => Box::new(std::io::stdout()),
            "stderr" => Box::new(std::io::stderr()),
            file => {
                let now = jiff::Zoned::now().strftime("%F_%H-%M-%S").to_string();
                let name = file
                    .trim_start_matches("file=")
                    .trim_matches('"')
                    .replace("%p", &std::process::id().to_string())
                    .replace("%t", &now);
                Box::new(std::fs::File::create(&name).map_err(|error| format!("cannot write {name}: {error}"))?)
            }
        };
        let named: Vec<&str> =
            parts.next().flatten().unwrap_or("uptime,level,tags").split(',').filter(|&name| name != "none").collect();
        if let Some(unknown) =
            named.iter().find(|&&name| DECORATORS.iter().all(|&(long, short)| name != long && name != short))
        {
            return Err(format!("there is no decorator '{unknown}'"));
        }
        let chosen = DECORATORS.iter().filter(|(long, short)| !old && (named.contains(long) || named.contains(short)));
        Ok(Log {
            topics,
            output: output.into(),
            decorators: chosen.map(|(long, _)| *long).collect(),
            start: Instant::now(),
            collections: 0.into(),
            old,
        })
    }

    fn write(&self, event: &Event) {
        let Some((topic, message)) = self.describe(event) else { return };
        let mut line: String = self
            .decorators
            .iter()
            .map(|decorator| format!("[{}]", self.decoration(decorator, TOPICS[topic])))
            .collect();
        line += &format!("{}{message}\n", if line.is_empty() { "" } else { " " });
        // A log that cannot be written must not stop the program.
        self.output.lock().write_all(line.as_bytes()).ok();
    }

    fn describe(&self, event: &Event) -> Option<(usize, String)> {
        let topic = match event {
            Event::ClassLoaded { .. } => 0,
            Event::ClassUnloaded { .. } => 1,
            Event::Collected { .. } => 2,
            _ => return None,
        };
        let message = match *Some(event).filter(|_| self.topics[topic])? {
            Event::ClassLoaded { class } if self.old => format!("[Loaded {class} from {}]", source(class)),
            Event::ClassLoaded { class } => format!("{class} source: {}", source(class)),
            Event::ClassUnloaded { class } if self.old => format!("[Unloading class {class} {:#018x}]", class.id()),
            Event::ClassUnloaded { class } => format!("unloading class {class} {:#018x}", class.id()),
            Event::Collected { kind, cause, before, after, capacity, pause } => {
                let cause = match cause {
                    CollectionCause::AllocationFailure => "Allocation Failure",
                    CollectionCause::Explicit => "System.gc()",
                    CollectionCause::Metadata => "Metadata GC Threshold",
                    CollectionCause::Stress => "Stress",
                };
                let (unit, shift) = if self.old { ('K', 10) } else { ('M', 20) };
                let sizes = format!("{}{unit}->{}{unit}({}{unit})", before >> shift, after >> shift, capacity >> shift);
                let (number, full, seconds) =
                    (self.collections.fetch_add(1, Ordering::Relaxed), kind == Collection::Full, pause.as_secs_f64());
                match self.old {
                    true => format!("[{}GC ({cause})  {sizes}, {seconds:.7} secs]", if full { "Full " } else { "" }),
                    false => format!(
                        "GC({number}) Pause {} ({cause}) {sizes} {:.3}ms",
                        if full { "Full" } else { "Young" },
                        seconds * 1e3
                    ),
                }
            }
            _ => return None,
        };
        Some((topic, message))
    }

    fn decoration(&self, decorator: &str, topic: &str) -> String {
        const TIME: &str = "%FT%T%.3f%z";
        let (uptime, since_epoch) = (self.start.elapsed(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        match decorator {
            "time" => jiff::Zoned::now().strftime(TIME).to_string(),
            "utctime" => jiff::Timestamp::now().strftime(TIME).to_string(),
            "uptime" => format!("{:.3}s", uptime.as_secs_f64()),
            "timemillis" => format!("{}ms", since_epoch.as_millis()),
            "uptimemillis" => format!("{}ms", uptime.as_millis()),
            "timenanos" => format!("{}ns", since_epoch.as_nanos()),
            "uptimenanos" => format!("{}ns", uptime.as_nanos()),
            "hostname" => std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default().trim().into(),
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
