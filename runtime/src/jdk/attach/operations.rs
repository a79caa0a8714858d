//! What a client can ask for. Most of it is a diagnostic command under an older name.

use super::protocol::{self, Reply, Request};
use crate::jdk::diagnostics::{self, Needs, Outcome, actions, dumps};
use crate::library::jdk;
use crate::options::{FlagOrigin, options};
use crate::services::exit;
use crate::services::java_threads::{self, Role};
use crate::thread::{Registered, Thread};
use crate::tooling::heap_dump::Objects;
use crate::tooling::{flags, histogram, manageable};
use parking_lot::Mutex;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Once;

static BOOTED: Once = Once::new();

/// Requests wait until the library has booted.
pub fn begin_serving() {
    BOOTED.call_once(|| ());
}

pub fn answer(request: &Request) -> Reply {
    if exit::is_destroyed() {
        return Reply::Failed("The VM has ended\n".into());
    }
    BOOTED.wait();
    match perform(request) {
        Ok(text) => Reply::Done(text),
        Err(cause) => Reply::Failed(cause + "\n"),
    }
}

fn perform(Request { operation, arguments: [first, second, third] }: &Request) -> Outcome {
    let text = first.to_string_lossy();
    match operation.as_str() {
        "getversion" => Ok(protocol::VERSION.into()),
        "jcmd" => run(&text),
        "threaddump" => run(&format!("Thread.print {text}")),
        "datadump" => on_thread(Needs::Vm, |t| Ok(actions::data_dump(t)))
            .map(|dump| options().console.print(&dump))
            .map(|()| String::new()),
        "inspectheap" => inspect_heap(objects(first), Path::new(second)),
        "properties" => run("VM.system_properties"),
        "agentProperties" => on_thread(Needs::Java, actions::agent_properties),
        "printflag" => Ok(manageable::find(&text).map_or_else(|absent| absent, |flag| flags::as_option(&flag)) + "\n"),
        "setflag" => manageable::set(&text, second, FlagOrigin::Attach).map(|()| String::new()),
        "load" => load(first, second == "true", third),
        "dumpheap" => on_thread(Needs::Vm, |t| {
            dumps::on_request(t, Path::new(first), objects(second), third.to_str().filter(|level| !level.is_empty()))
        }),
        _ => Err(format!("Operation {operation} not recognized!")),
    }
}

fn run(line: &str) -> Outcome {
    let call = diagnostics::parse(line).map_err(|fault| format!("java.lang.IllegalArgumentException: {fault}"))?;
    on_thread(call.command().needs, |t| call.run(t))
}

/// JDK 11's client sends a number of threads in the file's place.
fn inspect_heap(objects: Objects, file: &Path) -> Outcome {
    let histogram = on_thread(Needs::Vm, |t| Ok(histogram::text(t, objects)))?;
    if !file.is_absolute() {
        return Ok(histogram);
    }
    std::fs::write(file, histogram).map_err(|error| format!("Cannot write {}: {error}", file.display()))?;
    Ok(format!("Heap inspection file created: {}\n", file.display()))
}

/// As `jmap` asks for them.
fn objects(option: &OsStr) -> Objects {
    if option == "-all" { Objects::All } else { Objects::Live }
}

fn load(library: &OsStr, is_path: bool, text: &OsStr) -> Outcome {
    let text = Some(text).filter(|text| !text.is_empty());
    on_thread(Needs::Java, |t| {
        let code = actions::load_agent(t, library, is_path, text)?;
        Ok(format!("{}{code}\n", jdk().before_agent_result))
    })
}

fn on_thread(needs: Needs, action: impl FnOnce(&mut Thread) -> Outcome) -> Outcome {
    // Agents expect to be loaded one at a time.
    static JAVA: Mutex<()> = Mutex::new(());
    match needs {
        Needs::Vm => {
            let registered = Registered::new(0, None).map_err(|error| format!("The VM has no memory left: {error}"))?;
            let mut attached = registered.attach();
            let outcome = attached.scope(action);
            attached.detach();
            outcome
        }
        Needs::Java => {
            let _turn = JAVA.lock();
            let mut attached =
                java_threads::attach(Some("Attach Listener"), java_threads::system_group(), Role::Daemon)
                    .ok_or("The VM has no memory left for a Java thread")?;
            let outcome = attached.scope(action);
            java_threads::end(attached);
            outcome
        }
    }
}
