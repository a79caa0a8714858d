//! What a client can ask for. Most of it is a diagnostic command under an older name.

use super::protocol::{self, Reply, Request};
use crate::jdk::diagnostics::{self, Needs, Outcome, actions};
use crate::library::jdk;
use crate::options::{Flag, options};
use crate::services::exit;
use crate::services::java_threads::{self, Role};
use crate::thread::{Registered, Thread};
use crate::tooling::flags;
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
        "datadump" => run("Thread.print").map(|dump| options().console.print(&dump)).map(|()| String::new()),
        "inspectheap" => inspect_heap(Path::new(second)),
        "properties" => run("VM.system_properties"),
        "agentProperties" => on_thread(Needs::Java, actions::agent_properties),
        "printflag" => Ok(flag(&text).map_or_else(|absent| absent, flags::as_option) + "\n"),
        "setflag" => flag(&text).and_then(|flag| Err(format!("flag '{}' cannot be changed", flag.name))),
        "load" => load(first, second == "true", third),
        "dumpheap" => Err("rjit does not support heap dumps".into()),
        _ => Err(format!("Operation {operation} not recognized!")),
    }
}

fn run(line: &str) -> Outcome {
    let call = diagnostics::parse(line).map_err(|fault| format!("java.lang.IllegalArgumentException: {fault}"))?;
    on_thread(call.needs(), |t| call.run(t))
}

/// JDK 11's client sends a number of threads in the file's place.
fn inspect_heap(file: &Path) -> Outcome {
    let histogram = run("GC.class_histogram")?;
    if !file.is_absolute() {
        return Ok(histogram);
    }
    std::fs::write(file, histogram).map_err(|error| format!("Cannot write {}: {error}", file.display()))?;
    Ok(format!("Heap inspection file created: {}\n", file.display()))
}

fn flag(name: &str) -> Result<&'static Flag, String> {
    options().flags.iter().find(|flag| flag.name == name).ok_or_else(|| format!("no such flag '{name}'"))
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
