//! `-javaagent`: starting agents, and what `java.lang.instrument` does for them.

pub mod locale;
mod manifest;
mod transform;

pub use transform::redefine;

use super::properties::platform_string;
use crate::heap::strings;
use crate::lifecycle::define::TRANSFORM;
use crate::lifecycle::{library, resolve};
use crate::model::{Root, Strength, known};
use crate::options::Options;
use crate::thread::{Handle, Result, Thread};
use manifest::Manifest;
use parking_lot::Mutex;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const INSTRUMENTATION: &str = "sun/instrument/InstrumentationImpl";

/// An agent has two lists of transformers.
#[derive(Clone, Copy, PartialEq)]
pub enum Transformers {
    Ordinary,
    Retransforming,
}

pub struct Agent {
    jar: PathBuf,
    options: Option<OsString>,
    manifest: Manifest,
    /// Present once the agent has been started.
    instrumentation: OnceLock<Root>,
    /// By `Transformers`.
    has_transformers: [AtomicBool; 2],
    /// The ids of the threads that are inside its transformers.
    transforming: Mutex<Vec<u64>>,
}

static AGENTS: OnceLock<Vec<Agent>> = OnceLock::new();

fn all() -> &'static [Agent] {
    AGENTS.get().map_or(&[], Vec::as_slice)
}

/// Reads the manifests, and extends the search paths. That comes before booting, when the library reads those paths
/// once and for all. A jar that is no agent ends the process.
pub fn prepare(options: &mut Options) {
    let mut agents = Vec::new();
    for (jar, text) in &options.agents {
        let manifest = Manifest::read(jar).unwrap_or_else(|cause| {
            eprintln!("{cause}");
            let step = if options.jdk_feature >= 21 { "Agent_OnLoad" } else { "to init" };
            println!("Error occurred during initialization of VM\nagent library failed {step}: instrument");
            std::process::exit(1)
        });
        options.boot_class_path_append.extend(manifest.boot_class_path.iter().cloned());
        let class_path = options.properties.iter_mut().rfind(|(key, _)| key == "java.class.path");
        if let Some((_, class_path)) = class_path.filter(|_| options.jdk_feature == 8) {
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
            let printed = library::call(t, exception, ("java/lang/Throwable", "printStackTrace", "()V"), &[]);
            printed.map_or_else(|throw| t.discard(throw), drop);
            crate::thread::halt(1);
        }
    }
}

impl Agent {
    /// By the number that its `Instrumentation` hands to the natives.
    pub fn numbered(t: &Thread, number: i64) -> Result<&'static Agent> {
        all().get(number as usize).ok_or_else(|| t.throw("java/lang/InternalError", "there is no such agent"))
    }

    pub fn can_retransform(&self) -> bool {
        self.manifest.can_retransform
    }

    pub fn set_has_transformers(&self, kind: Transformers, has: bool) {
        self.has_transformers[kind as usize].store(has, Relaxed);
    }

    fn start(&self, t: &mut Thread, number: usize) -> Result<()> {
        if known::jdk() > 8 {
            let path = platform_string(t, self.jar.as_os_str())?;
            append_to_class_path(t, t.non_null(path)?)?;
        }
        let (descriptor, count) = if known::jdk() >= 21 { ("(JZZZ)V", 4) } else { ("(JZZ)V", 3) };
        let arguments = [(number as i64).into(), self.manifest.can_redefine.into(), false.into(), false.into()];
        let instrumentation = library::construct(t, INSTRUMENTATION, descriptor, &arguments[..count])?;
        self.instrumentation.get_or_init(|| Root::new(Strength::Strong, Some(t.obj(instrumentation))));
        // JDK 8 does not tell when one is added.
        self.set_has_transformers(Transformers::Ordinary, known::jdk() == 8);
        TRANSFORM.get_or_init(|| transform::on_load);

        let class = strings::from_rust(t, &self.manifest.premain_class)?;
        // As in `java`, options in UTF-8 are understood in any locale.
        let options = match self.options.as_deref() {
            Some(options) if let Some(text) = options.to_str() => Some(strings::from_rust(t, text)?),
            Some(options) => platform_string(t, options)?,
            None => None,
        };
        let premain = (INSTRUMENTATION, "loadClassAndCallPremain", "(Ljava/lang/String;Ljava/lang/String;)V");
        library::call(t, instrumentation, premain, &[class.into(), options.into()]).map(drop)
    }
}

pub fn append_to_class_path(t: &mut Thread, path: Handle) -> Result<()> {
    let loader =
        library::call_static(t, "java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;", &[])?;
    let loader = t.non_null(loader.reference())?;
    let (name, descriptor) = (b"appendToClassPathForInstrumentation", b"(Ljava/lang/String;)V");
    let append = resolve::look_up_method(t.class_of(loader), name, descriptor)
        .ok_or_else(|| t.throw("java/lang/UnsupportedOperationException", "Not supported"))?;
    t.call(append, &[loader.into(), path.into()]).map(drop)
}
