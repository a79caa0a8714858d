//! Loading agents' libraries. `-javaagent` is the JDK's `libinstrument`, with the jar for its options.

use super::{home, properties};
use crate::heap::strings;
use crate::jni::general::ARE_AGENTS_STARTING;
use crate::jni::invocation;
use crate::jni::library::{AGENT_LIBRARIES, Library};
use crate::library::{self, jdk};
use crate::options::{Agent, AgentLibrary, options};
use crate::services::exit;
use crate::thread::Thread;
use crate::tooling::jvmti;
use crate::upcalls;
use std::ffi::{CStr, CString, OsStr, OsString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

pub fn install() {
    jvmti::install(jvmti::Host {
        properties: properties::all,
        is_fixed_property: properties::is_fixed,
        platform_string: properties::platform_string,
    });
}

/// Calls the `Agent_OnLoad` of each agent on the command line. A failure ends the process.
pub fn load(t: &mut Thread) {
    if options().agents.is_empty() {
        return;
    }
    jvmti::begin_loading();
    for agent in &options().agents {
        let failure = match call(t, agent, c"Agent_OnLoad") {
            Ok(0) => continue,
            Ok(_) => {
                format!("agent library failed {}: {}", jdk().failed_agent_step, agent.library.as_given().display())
            }
            Err(reason) => reason,
        };
        println!("Error occurred during initialization of VM\n{failure}");
        exit::halt(1);
    }
    jvmti::end_loading();
}

/// Tells the agents that the VM is ready. Each `premain` runs now.
pub fn start(t: &mut Thread) {
    ARE_AGENTS_STARTING.store(true, Relaxed);
    jvmti::announce_init(t);
    ARE_AGENTS_STARTING.store(false, Relaxed);
}

/// Loads an agent into the running VM. Gives what its `Agent_OnAttach` returns, or why that could not be called.
pub fn attach(t: &mut Thread, library: &OsStr, is_path: bool, options: Option<&OsStr>) -> Result<i32, String> {
    let library = if is_path { AgentLibrary::Path(library.into()) } else { AgentLibrary::Name(library.into()) };
    let agent = Agent { library, options: options.map(OsString::from) };
    if agent.is_java() && jdk().has_modules {
        let loaded = strings::from_rust(t, Agent::MODULE)
            .and_then(|name| upcalls::call_static(t, &library::modules::LOAD_MODULE, &[name.into()]));
        t.ok_or_discard(loaded).ok_or(format!("Could not load the module {}", Agent::MODULE))?;
    }
    call(t, &agent, c"Agent_OnAttach")
}

fn open(library: &AgentLibrary) -> Result<Library, String> {
    let (opened, place) = match library {
        AgentLibrary::Path(path) => (Library::open(path), "in absolute path"),
        AgentLibrary::Name(name) => {
            let file: OsString = [OsStr::new("lib"), name, OsStr::new(".so")].into_iter().collect();
            let homes = [&options().java_home].into_iter().chain(&options().own_home);
            let in_jdk = homes.map(|home| home::library_folder_in(home).join(&file)).find(|path| path.exists());
            (Library::open(in_jdk.as_deref().unwrap_or(Path::new(&file))), "on the library path")
        }
    };
    opened.map_err(|error| {
        format!("Could not find agent library {} {place}, with error: {error}", library.as_given().display())
    })
}

fn call(t: &mut Thread, agent: &Agent, entry: &CStr) -> Result<i32, String> {
    type Entry = extern "C" fn(usize, *mut c_char, usize) -> i32;
    let library = t.natively(|| open(&agent.library))?;
    let missing = || {
        format!(
            "Could not find {} function in the agent library: {}",
            entry.to_string_lossy(),
            agent.library.as_given().display()
        )
    };
    // SAFETY: that is the type which the specification gives both entries.
    let function = unsafe { std::mem::transmute::<usize, Entry>(library.find(entry).ok_or_else(missing)?) };
    // An agent may keep its options, and write to them.
    let options = agent.options.as_ref().and_then(|text| CString::new(text.as_bytes()).ok());
    let options = options.map_or(std::ptr::null_mut(), CString::into_raw);
    jvmti::expect_agent();
    let status = t.scope(|t| t.c_frame(|t| t.at_rest(|| function(invocation::java_vm(), options, 0))));
    t.discard(t.thrown());
    if status == 0 && !AGENT_LIBRARIES.read().contains(&library) {
        AGENT_LIBRARIES.write().push(library);
    }
    Ok(status)
}
