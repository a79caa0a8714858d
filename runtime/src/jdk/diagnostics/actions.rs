//! The work of the commands.

use super::command::Outcome;
use crate::classes::describe;
use crate::heap::{self, strings};
use crate::jdk::{agents, properties};
use crate::library::{self, KnownMethod, jdk};
use crate::model::metaspace;
use crate::options::options;
use crate::thread::{Result, Thread};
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

pub(super) fn heap_info() -> String {
    let (heap, classes) = (heap::statistics(), metaspace::usage());
    let [total, used, most] = [heap.capacity.max(heap.used), heap.used, heap::max_size()].map(|size| size >> 10);
    format!(
        " rjit Heap       total {total}K, used {used}K, max {most}K\n Metaspace       used {}K, committed {}K\n  \
         class space    used {}K\n",
        classes.total >> 10,
        (classes.total + classes.free) >> 10,
        classes.classes >> 10,
    )
}

/// An exception becomes the cause of the failure.
fn in_java(t: &mut Thread, action: impl FnOnce(&mut Thread) -> Result<String>) -> Outcome {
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
    in_java(t, |t| {
        let bytes = upcalls::call_static(t, store, &[])?.reference();
        Ok(String::from_utf8_lossy(t.obj(t.non_null(bytes)?).as_slice::<u8>()).into_owned())
    })
}

pub(super) fn start_local_management(t: &mut Thread) -> Outcome {
    in_java(t, |t| {
        if jdk().has_modules {
            let module = strings::from_rust(t, library::MANAGEMENT_AGENT_MODULE)?;
            upcalls::call_static(t, &library::modules::LOAD_MODULE, &[module.into()])?;
        }
        upcalls::call_static(t, &library::management_agent::START_LOCAL, &[]).map(|_| String::new())
    })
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
