//! What the options ask to be logged, and where.

use super::file::Rotation;
use rjit_runtime::library::Jdk;
use rjit_runtime::tooling::verbose::Verbose;
use std::ffi::OsString;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Topics: u8 {
        const CLASS_LOAD = 1;
        const CLASS_UNLOAD = 2;
        const GC = 4;
        const GC_PHASES = 8;
    }
}

impl Topics {
    pub fn of(log: Verbose) -> Topics {
        match log {
            Verbose::Collections => Topics::GC,
            Verbose::Classes => Topics::CLASS_LOAD | Topics::CLASS_UNLOAD,
        }
    }

    /// Of a single topic.
    pub fn tags(self) -> &'static str {
        match self {
            Topics::CLASS_LOAD => "class,load",
            Topics::CLASS_UNLOAD => "class,unload",
            Topics::GC_PHASES => "gc,phases",
            _ => "gc",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Jdk8,
    Unified,
}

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
pub const DEFAULT_DECORATORS: [&str; 3] = ["uptime", "level", "tags"];
const DEFAULT_ARCHIVES: usize = 5;
const DEFAULT_SIZE: u64 = 20 << 20;
const DEFAULT_ROTATION: Rotation = Rotation::Archives { count: DEFAULT_ARCHIVES, size: DEFAULT_SIZE };
const MOST_ARCHIVES: usize = 1000;
/// JDK 8's smallest `GCLogFileSize`.
const SMALLEST_TURN: u64 = 8 << 10;

/// How `-verbose:gc` is spelt among the `-Xlog` options, of which later ones may undo it.
const VERBOSE_GC: &str = "verbose-gc";

/// The options for logging collections that are older than `-Xlog`.
#[derive(Default)]
pub struct GcFlags {
    /// `-XX:+PrintGC` or `-XX:+PrintGCDetails`.
    pub print: bool,
    /// `-Xloggc`.
    pub file: Option<OsString>,
    /// These count on JDK 8 alone.
    pub date_stamps: bool,
    pub time_stamps: bool,
    /// The number of files, and the size of each.
    pub rotation: Option<(usize, u64)>,
}

#[derive(Debug, PartialEq)]
pub enum Target {
    Stdout,
    Stderr,
    /// A name in which `%p` and the like are not yet replaced.
    File(OsString),
}

/// All that goes to one target.
#[derive(Debug)]
pub struct Request {
    pub target: Target,
    pub rotation: Rotation,
    pub topics: Topics,
    pub decorators: Vec<&'static str>,
}

pub fn gather(options: &[String], gc: GcFlags, jdk: &Jdk) -> Result<Vec<Request>, String> {
    let mut requests = Vec::new();
    for option in options.rsplit(|option| option == "disable").next().unwrap_or_default() {
        if option != VERBOSE_GC {
            add(&mut requests, option).map_err(|fault| format!("Invalid -Xlog option '-Xlog:{option}': {fault}"))?;
        } else if jdk.has_unified_logging || gc.file.is_none() {
            request_for(&mut requests, Target::Stdout, Rotation::None).topics.insert(Topics::GC);
        }
    }
    if gc.print && gc.file.is_none() {
        request_for(&mut requests, Target::Stdout, Rotation::None).topics.insert(Topics::GC);
    }
    if let Some(file) = gc.file {
        let rotation = match gc.rotation {
            _ if jdk.has_unified_logging => DEFAULT_ROTATION,
            Some((count, 0)) => Rotation::Turns { count, size: 0 },
            Some((count, size)) => Rotation::Turns { count, size: size.max(SMALLEST_TURN) },
            None => Rotation::None,
        };
        request_for(&mut requests, Target::File(file), rotation).topics.insert(Topics::GC);
    }
    if !jdk.has_unified_logging {
        let stamps = [gc.date_stamps.then_some("time"), gc.time_stamps.then_some("uptime")];
        for request in &mut requests {
            request.decorators = stamps.into_iter().flatten().collect();
        }
    }
    Ok(requests)
}

/// A target keeps the rotation with which it was first named.
fn request_for(requests: &mut Vec<Request>, target: Target, rotation: Rotation) -> &mut Request {
    match requests.iter().position(|request| request.target == target) {
        Some(index) => &mut requests[index],
        None => requests.push_mut(Request {
            target,
            rotation,
            topics: Topics::empty(),
            decorators: DEFAULT_DECORATORS.into(),
        }),
    }
}

/// Takes what follows `-Xlog:`.
fn add(requests: &mut Vec<Request>, option: &str) -> Result<(), String> {
    let mut is_quoted = false;
    let is_separator = |character| {
        is_quoted ^= character == '"';
        character == ':' && !is_quoted
    };
    let mut parts = option.split(is_separator).map(|part| Some(part).filter(|part| !part.is_empty()));
    let [selections, output, decorators, file_options] = std::array::from_fn(|_| parts.next().flatten());
    // This one says how all logs are written.
    if selections == Some("async") {
        return Ok(());
    }
    let target = match output.unwrap_or("stdout") {
        "stdout" => Target::Stdout,
        "stderr" => Target::Stderr,
        file => Target::File(file.strip_prefix("file=").unwrap_or(file).trim_matches('"').into()),
    };
    let request = request_for(requests, target, file_options.map_or(Ok(DEFAULT_ROTATION), rotation)?);
    request.decorators = decorators.map_or(Ok(DEFAULT_DECORATORS.into()), named_decorators)?;
    for selection in selections.unwrap_or("all").split(',') {
        let (selector, level) = selection.split_once('=').unwrap_or((selection, "info"));
        let on = match level {
            "trace" | "debug" | "info" => true,
            "warning" | "error" | "off" => false,
            _ => return Err(format!("there is no level '{level}'")),
        };
        for topic in Topics::all().iter().filter(|topic| selects(selector, topic.tags())) {
            request.topics.set(topic, on);
        }
    }
    Ok(())
}

fn selects(selector: &str, topic: &str) -> bool {
    let tags = || selector.trim_end_matches('*').split('+');
    selector == "all"
        || tags().all(|tag| topic.split(',').any(|own| own == tag))
            && (selector.ends_with('*') || tags().count() == topic.split(',').count())
}

/// In the order in which they are written, whatever the option's.
fn named_decorators(list: &str) -> Result<Vec<&'static str>, String> {
    let named: Vec<&str> = list.split(',').filter(|&name| name != "none").collect();
    let is_known = |name: &str| DECORATORS.iter().any(|&(long, short)| name == long || name == short);
    if let Some(unknown) = named.iter().find(|name| !is_known(name)) {
        return Err(format!("there is no decorator '{unknown}'"));
    }
    let chosen = DECORATORS.iter().filter(|(long, short)| named.contains(long) || named.contains(short));
    Ok(chosen.map(|(long, _)| *long).collect())
}

/// Bytes, or with a suffix kilobytes, megabytes or gigabytes.
fn parse_size(text: &str) -> Option<u64> {
    let mut units = [(['k', 'K'], 10), (['m', 'M'], 20), (['g', 'G'], 30)].into_iter();
    let (digits, shift) = units.find_map(|(unit, shift)| Some((text.strip_suffix(unit)?, shift))).unwrap_or((text, 0));
    digits.parse::<u64>().ok()?.checked_mul(1 << shift)
}

fn rotation(file_options: &str) -> Result<Rotation, String> {
    let mut count = DEFAULT_ARCHIVES;
    let mut size = DEFAULT_SIZE;
    for option in file_options.split(',') {
        match option.split_once('=') {
            Some(("filecount", text)) => {
                let number = text.parse().ok().filter(|&number| number <= MOST_ARCHIVES);
                count = number.ok_or(format!("filecount must be from 0 to {MOST_ARCHIVES}"))?;
            }
            Some(("filesize", text)) => size = parse_size(text).ok_or(format!("'{text}' is no size"))?,
            // No message of rjit's has several lines.
            Some(("foldmultilines", "true" | "false")) => {}
            _ => return Err(format!("there is no output option '{option}'")),
        }
    }
    Ok(if count == 0 { Rotation::None } else { Rotation::Archives { count, size } })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_for_one_file_add_up() {
        let options = [r#"gc*:file="a:b":time:filesize=1k"#, r#"class+load:"a:b":pid,u"#].map(String::from);
        let [request] = &gather(&options, GcFlags::default(), Jdk::newest()).unwrap()[..] else {
            panic!("not one request")
        };
        assert_eq!(request.target, Target::File("a:b".into()));
        assert_eq!(request.rotation, Rotation::Archives { count: 5, size: 1024 });
        assert_eq!(
            (request.topics, &request.decorators[..]),
            (Topics::CLASS_LOAD | Topics::GC | Topics::GC_PHASES, &["uptime", "pid"][..])
        );
    }

    #[test]
    fn bad_output_options_are_named() {
        for (option, word) in
            [("gc:f::filecount=1001", "filecount"), ("gc:f::filesize=x", "'x'"), ("gc:f::a=1", "'a=1'")]
        {
            let fault = gather(&[option.into()], GcFlags::default(), Jdk::newest()).unwrap_err();
            assert!(fault.rsplit("': ").next().unwrap().contains(word), "{fault}");
        }
    }
}
