//! The work of the commands.

use super::command::{Arguments, Outcome};
use crate::classes::describe;
use crate::heap::{self, Pool, strings};
use crate::jdk::{agents, home, properties};
use crate::library::{self, KnownMethod, jdk};
use crate::model::Obj;
use crate::options::options;
use crate::thread::{Result, Thread, Value};
use crate::tooling::heap_dump::Objects;
use crate::tooling::histogram;
use crate::tooling::manageable::Manageable;
use crate::tooling::snapshots::Synchronizers;
use crate::tooling::thread_dump::{self, Heading};
use crate::upcalls;
use std::ffi::OsStr;

pub(super) fn version() -> String {
    let jdk_version = options().jdk_version.split('+').next().filter(|version| !version.is_empty());
    let jdk_version = jdk_version.unwrap_or(jdk().specification_version);
    format!("{} version {}\nJDK {jdk_version}\n", properties::VM_NAME, env!("CARGO_PKG_VERSION"))
}

pub(super) fn command_line() -> String {
    let arguments = match properties::vm_arguments() {
        none if none.is_empty() => none,
        arguments => format!("jvm_args: {arguments} \n"),
    };
    let or = |key, absent: &str| Some(properties::given(key)).filter(|it| !it.is_empty()).unwrap_or(absent.into());
    format!(
        "VM Arguments:\n{arguments}java_command: {}\njava_class_path (initial): {}\nLauncher Type: {}\n",
        or("sun.java.command", "<unknown>"),
        properties::given("java.class.path"),
        or("sun.java.launcher", "generic"),
    )
}

pub(super) fn uptime(arguments: &Arguments) -> String {
    let date = arguments.is_on("-date").then(|| jiff::Zoned::now().strftime("%FT%T%.3f%z: ").to_string());
    format!("{}{:.3} s\n", date.unwrap_or_default(), home::STARTED.elapsed().as_secs_f64())
}

pub(super) fn heap_info() -> String {
    let (heap, pools) = (heap::statistics(), heap::usages());
    let [total, used, most] = [heap.capacity.max(heap.used), heap.used, heap::max_size()].map(|size| size >> 10);
    let line = |label: &str, pool: Pool| {
        format!("{label:<16} used {}K, committed {}K\n", pools[pool].used >> 10, pools[pool].committed >> 10)
    };
    [
        format!(" rjit Heap       total {total}K, used {used}K, max {most}K\n"),
        line("  eden", Pool::Eden),
        line("  survivors", Pool::Survivors),
        line("  old space", Pool::Old),
        format!("  cycles         {}, in {} ms beside the program\n", heap.cycles.count, heap.cycles.time.as_millis()),
        line(" Metaspace", Pool::Metaspace),
        line("  class space", Pool::Classes),
        line(" Code", Pool::Code),
    ]
    .concat()
}

/// What SIGQUIT prints.
pub fn data_dump(t: &mut Thread) -> String {
    let threads =
        thread_dump::text(t, Synchronizers::shown_if(Manageable::PrintConcurrentLocks.is_on()), Heading::Plain);
    if Manageable::PrintClassHistogram.is_on() { threads + "\n" + &histogram::text(t, Objects::Live) } else { threads }
}

/// The library writes it, and has the virtual threads too.
pub(super) fn dump_threads_to_file(t: &mut Thread, arguments: &Arguments) -> Outcome {
    let dump = match arguments.setting("-format") {
        None | Some("plain") => &library::thread_dumper::AS_TEXT,
        Some("json") => &library::thread_dumper::AS_JSON,
        Some(other) => return Err(format!("The format must be plain or json, not '{other}'.")),
    };
    in_java(t, |t| {
        let file = strings::from_rust(t, arguments.at(0).unwrap_or_default())?;
        call_for_bytes(t, dump, &[file.into(), arguments.is_on("-overwrite").into()])
    })
}

pub(super) fn finalizer_info(t: &mut Thread) -> Outcome {
    use library::finalizer_histogram_entry::{CLASS_NAME, INSTANCE_COUNT};
    in_java(t, |t| {
        let entries = upcalls::call_static(t, &library::finalizer_histogram::GET, &[])?.reference();
        let entries = t.obj(t.non_null(entries)?);
        let row = |entry: Obj| {
            let name = entry.get_ref(&CLASS_NAME).map(strings::to_rust).unwrap_or_default();
            format!("{:10}  {name}\n", entry.get(&INSTANCE_COUNT))
        };
        let rows: String = (0..entries.length()).filter_map(|index| entries.element(index)).map(row).collect();
        let heading = if rows.is_empty() { "No object awaits its finalizer" } else { "#instances  class name" };
        Ok(format!("{heading}\n{rows}"))
    })
}

/// An exception becomes the cause of the failure.
pub(super) fn in_java(t: &mut Thread, action: impl FnOnce(&mut Thread) -> Result<String>) -> Outcome {
    action(t).map_err(|throw| {
        let exception = t.catch(throw);
        describe::throwable(t.obj(exception))
    })
}

/// Runs a static method that takes and gives nothing.
pub(super) fn call(t: &mut Thread, method: &KnownMethod) -> Outcome {
    in_java(t, |t| upcalls::call_static(t, method, &[]).map(|_| String::new()))
}

pub(super) fn system_properties(t: &mut Thread) -> Outcome {
    stored_properties(t, &library::vm_support::SERIALIZE_PROPERTIES)
}

pub fn agent_properties(t: &mut Thread) -> Outcome {
    stored_properties(t, &library::vm_support::SERIALIZE_AGENT_PROPERTIES)
}

/// The library escapes all that is not ASCII.
fn stored_properties(t: &mut Thread, store: &KnownMethod) -> Outcome {
    in_java(t, |t| call_for_bytes(t, store, &[]))
}

/// For a static method that gives a text in UTF-8.
fn call_for_bytes(t: &mut Thread, method: &KnownMethod, arguments: &[Value]) -> Result<String> {
    let bytes = upcalls::call_static(t, method, arguments)?.reference();
    Ok(String::from_utf8_lossy(t.obj(t.non_null(bytes)?).as_slice::<u8>()).into_owned())
}

pub(super) fn load_agent_file(t: &mut Thread, path: &str, text: Option<&str>) -> Outcome {
    let code = if path.ends_with(".jar") {
        let jar_and_text = text.map_or(path.into(), |text| format!("{path}={text}"));
        load_agent(t, "instrument".as_ref(), false, Some(jar_and_text.as_ref()))
    } else {
        load_agent(t, path.as_ref(), true, text.map(OsStr::new))
    };
    code.map(|code| format!("return code: {code}\n"))
}

/// Gives what the agent has returned.
pub fn load_agent(
    t: &mut Thread,
    library: &OsStr,
    is_path: bool,
    text: Option<&OsStr>,
) -> std::result::Result<i32, String> {
    if options().attach.refuse_agents {
        return Err(
            "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM.".into()
        );
    }
    agents::attach(t, library, is_path, text)
}
