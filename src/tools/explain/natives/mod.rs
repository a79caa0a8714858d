//! `UnsatisfiedLinkError`: a library that is not found, one that does not load, or a method without a function.
//!
//! The facts are gathered as the failure happens, since a program may delete a library that it has unpacked.

mod dependencies;
mod search;
mod shared_object;
mod symbols;

use super::explanations::explain;
use super::surfacing::Failure;
use crate::tools::loaders::{self, Seen};
use parking_lot::Mutex;
use rjit_runtime::model::{Loader, Method};
use rjit_runtime::thread::Thread;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use symbols::Unbound;

const REMEMBERED: usize = 256;

enum Fault {
    /// With the lines that explain it.
    Unloadable(PathBuf, Vec<String>),
    Unbound(Unbound),
}

struct State {
    /// Each with the loader of the class that asked for it.
    loaded: Vec<(PathBuf, Arc<Seen>)>,
    /// The latest, each with the message of its error.
    faults: VecDeque<(String, Fault)>,
}

static STATE: Mutex<State> = Mutex::new(State { loaded: Vec::new(), faults: VecDeque::new() });

fn note(message: String, fault: impl FnOnce() -> Fault) {
    let faults = &mut STATE.lock().faults;
    if faults.iter().all(|(earlier, _)| *earlier != message) {
        faults.push_back((message, fault()));
        faults.drain(..faults.len().saturating_sub(REMEMBERED));
    }
}

pub fn opened(t: &Thread, path: &Path, failure: Option<&str>) {
    match failure {
        // The search tries each folder.
        Some(_) if !path.exists() => {}
        Some(failure) => {
            let fault = || Fault::Unloadable(path.into(), dependencies::diagnose(path, failure));
            note(format!("{}: {failure}", path.display()), fault);
        }
        None => {
            let is_plumbing = |package: &[u8]| matches!(package, b"java/lang" | b"jdk/internal/loader");
            let caller = t.frames().map(|frame| frame.method.class).find(|class| !is_plumbing(class.package()));
            let loader = loaders::seen(t, caller.map_or(Loader::bootstrap(), |class| class.loader));
            let loaded = &mut STATE.lock().loaded;
            loaded.retain(|(earlier, _)| earlier != path);
            loaded.push((path.into(), loader));
        }
    }
}

pub fn unbound(t: &Thread, method: &Method, symbols: &[String], message: &str) {
    let loader = loaders::seen(t, method.class.loader);
    note(message.into(), || Fault::Unbound(Unbound::new(method, symbols, loader)));
}

pub fn unsatisfied(t: &Thread, failure: &Failure) {
    let State { loaded, faults } = &*STATE.lock();
    let give = |title: String, lines: &dyn Fn() -> Vec<String>| {
        explain(format!("UnsatisfiedLinkError: {title}"), || [failure.origin(), lines()].concat());
    };
    let message = failure.message.as_str();
    let between = |start: &str, end: &str| Some(message.strip_prefix(start)?.split_once(end)?.0);
    if let Some((_, fault)) = faults.iter().find(|(of, _)| of == message) {
        match fault {
            Fault::Unloadable(path, lines) => give(format!("{} does not load", path.display()), &|| lines.clone()),
            Fault::Unbound(unbound) => {
                give(format!("no function for {}", unbound.method), &|| unbound.diagnose(loaded))
            }
        }
    } else if let Some(name) = between("no ", " in java.library.path") {
        give(format!("no library {name} was found"), &|| search::diagnose(t, name));
    } else if let Some(path) = message.strip_prefix("Can't load library: ").filter(|path| !Path::new(path).exists()) {
        give(format!("{path} does not exist"), &|| search::diagnose_path(t, path.as_ref()));
    } else if let Some(path) = between("Native Library ", " already loaded in another classloader")
        && let Some((_, loader)) = loaded.iter().find(|(loaded, _)| loaded == Path::new(path))
    {
        let remedy =
            "A library belongs to one loader. Load it in a parent that both share, or load a copy of the file.";
        give(format!("{path} is loaded already"), &|| vec![format!("Loader {} has it.", loader.name), remedy.into()]);
    }
}
