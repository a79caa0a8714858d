//! Reading the agents' jars, and running their `premain` methods.

use super::agent::{AGENTS, Agent, Transformers, all};
use super::manifest::Manifest;
use super::transform;
use crate::classes::load::hooks::TRANSFORM;
use crate::classfile::descriptor;
use crate::heap::strings;
use crate::jdk::properties::platform_string;
use crate::library::{self, errors, instrumentation, jdk};
use crate::model::Strength;
use crate::model::{Root, lookup};
use crate::options::Options;
use crate::services::exit;
use crate::thread::{Handle, Result, Thread};
use crate::upcalls;
use parking_lot::Mutex;
use std::ffi::OsStr;
use std::sync::OnceLock;

/// Reads the manifests, and extends the search paths. That comes before booting, when the library reads those paths
/// once and for all. A jar that is no agent ends the process.
pub fn prepare(options: &mut Options) {
    let mut agents = Vec::new();
    for (jar, text) in &options.agents {
        let manifest = Manifest::read(jar).unwrap_or_else(|cause| {
            eprintln!("{cause}");
            let step = jdk().failed_agent_step;
            println!("Error occurred during initialization of VM\nagent library failed {step}: instrument");
            std::process::exit(1)
        });
        options.boot_class_path_append.extend(manifest.boot_class_path.iter().cloned());
        let class_path = options.properties.iter_mut().rfind(|(key, _)| key == "java.class.path");
        if let Some((_, class_path)) = class_path.filter(|_| !jdk().has_modules) {
            class_path.extend([OsStr::new(":"), jar.as_os_str()]);
        }
        agents.push(Agent {
            jar: jar.clone(),
            options: text.clone(),
            manifest,
            instrumentation: OnceLock::new(),
            has_transformers: Default::default(),
            transforming: Mutex::default(),
        });
    }
    AGENTS.get_or_init(|| agents);
}

/// Runs each agent's `premain`. A failure ends the process, whatever threads the agents have started.
pub fn start(t: &mut Thread) {
    for (number, agent) in all().iter().enumerate() {
        if let Err(throw) = t.scope(|t| agent.start(t, number)) {
            let exception = t.catch(throw);
            eprint!("Processing of -javaagent:{} failed: ", agent.jar.display());
            let printed = upcalls::call_virtual(t, exception, &library::throwable::PRINT_STACK_TRACE, &[]);
            t.ok_or_discard(printed);
            exit::halt(1);
        }
    }
}

impl Agent {
    fn start(&self, t: &mut Thread, number: usize) -> Result<()> {
        if jdk().has_modules {
            let path = platform_string(t, self.jar.as_os_str())?;
            append_to_class_path(t, t.non_null(path)?)?;
        }
        let can_prefix_natives = false.into();
        // Only JDK 21 and later take this.
        let should_warn = false.into();
        let count = descriptor::parameters(instrumentation::CONSTRUCTOR.descriptor().as_bytes()).count();
        let arguments = [(number as i64).into(), self.manifest.can_redefine.into(), can_prefix_natives, should_warn];
        let instrumentation = upcalls::construct(t, &instrumentation::CONSTRUCTOR, &arguments[..count])?;
        self.instrumentation.get_or_init(|| Root::new(Strength::Strong, Some(t.obj(instrumentation))));
        self.set_has_transformers(Transformers::Ordinary, !jdk().announces_transformers);
        TRANSFORM.get_or_init(|| transform::on_load);

        let class = strings::from_rust(t, &self.manifest.premain_class)?;
        // As in `java`, options in UTF-8 are understood in any locale.
        let options = match self.options.as_deref() {
            Some(options) if let Some(text) = options.to_str() => Some(strings::from_rust(t, text)?),
            Some(options) => platform_string(t, options)?,
            None => None,
        };
        let premain = &instrumentation::LOAD_CLASS_AND_CALL_PREMAIN;
        upcalls::call_virtual(t, instrumentation, premain, &[class.into(), options.into()]).map(drop)
    }
}

pub fn append_to_class_path(t: &mut Thread, path: Handle) -> Result<()> {
    let loader = upcalls::system_class_loader(t)?;
    let loader = t.non_null(loader)?;
    // Any system class loader may have a method like the built-in one's.
    let [_, name, descriptor] = library::application_class_loader::APPEND_TO_CLASS_PATH.parts();
    let append = lookup::method(t.class_of(loader), name, descriptor)
        .filter(|method| !method.is_static())
        .ok_or_else(|| t.throw(&errors::UNSUPPORTED_OPERATION, "Not supported"))?;
    t.call(append, &[loader.into(), path.into()]).map(drop)
}
