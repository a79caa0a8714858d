//! Classes that no loader found. Programs probe for optional classes all the time, so a failure is only explained
//! once it surfaces: nothing catches it, or its stack trace is read.

use super::explanations::explain;
use crate::tools::inspect;
use crate::tools::loaders::{self, Seen};
use crate::tools::sources::Place;
use crate::tools::text::dotted;
use parking_lot::Mutex;
use rjit_runtime::library::{self, errors};
use rjit_runtime::model::{Loader, Obj, Root, Strength};
use rjit_runtime::services::backtrace;
use rjit_runtime::thread::frames::Frame;
use rjit_runtime::thread::{Stack, Thread};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

const REMEMBERED_FAILURES: usize = 256;
const REMEMBERED_SEARCHES: usize = 50_000;
/// In loaders.
const LONGEST_SEARCH: usize = 64;
const SHOWN_PLACES: usize = 12;

struct Surfaced {
    name: String,
    place: Option<String>,
    /// The name in a file that was found in the class's place.
    wrong_name: Option<String>,
    at: Instant,
}

#[derive(Default)]
struct State {
    /// By name, the loaders asked for a class that none has defined since.
    searches: FxHashMap<Box<[u8]>, Vec<Arc<Seen>>>,
    /// Weak roots of the latest exceptions.
    failures: VecDeque<Root>,
    surfaced: Vec<Surfaced>,
    /// The launcher reports a missing main class without a trace.
    in_launcher: Option<Root>,
}

static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);

pub fn asked(t: &Thread, loader: &Loader, name: &[u8]) {
    let loader = loaders::seen(t, loader);
    let searches = &mut STATE.lock().searches;
    if searches.len() > REMEMBERED_SEARCHES {
        searches.clear();
    }
    let path = searches.entry(name.into()).or_default();
    if path.len() < LONGEST_SEARCH && path.iter().all(|earlier| earlier.id != loader.id) {
        path.push(loader);
    }
}

pub fn found(name: &[u8]) {
    STATE.lock().searches.remove(name);
}

/// The loaders that the search for a class has reached so far.
pub fn path(name: &[u8]) -> Vec<Arc<Seen>> {
    STATE.lock().searches.get(name).cloned().unwrap_or_default()
}

fn is_failure(throwable: Obj) -> bool {
    throwable.class().is(&errors::CLASS_NOT_FOUND) || throwable.class().is(&errors::NO_CLASS_DEF_FOUND)
}

fn is_launcher(frame: Frame) -> bool {
    frame.method.class.is(&library::launcher_helper::CLASS)
}

pub fn is_launcher_giving_up(stack: Stack) -> bool {
    stack.frames().any(|frame| frame.method.name() == b"abort" && is_launcher(frame))
}

pub fn made(t: &Thread, throwable: Obj) {
    if !is_failure(throwable) {
        return;
    }
    let root = Root::new(Strength::Weak, Some(throwable));
    let mut state = STATE.lock();
    state.failures.push_back(root);
    if state.failures.len() > REMEMBERED_FAILURES {
        let oldest = state.failures.pop_front().expect("there are too many");
        oldest.free();
    }
    if t.frames().last().is_some_and(is_launcher) && !is_launcher_giving_up(t.stack()) {
        state.in_launcher.get_or_insert_with(|| Root::new(Strength::Strong, None)).set(Some(throwable));
    }
}

pub fn read(t: &Thread, trace: Obj) {
    let owns = |throwable: &Obj| backtrace::of(*throwable) == Some(trace);
    let throwable = STATE.lock().failures.iter().filter_map(|&root| t.root(root)).find(owns);
    if let Some(throwable) = throwable {
        surfaced(throwable);
    }
}

pub fn surfaced(throwable: Obj) {
    for failure in inspect::causes(throwable).filter(|&cause| is_failure(cause)) {
        let message = inspect::message(failure).unwrap_or_default().replace('/', ".");
        let mut name = message.as_str();
        let mut wrong_name = None;
        if let Some((first, second)) = message.trim_end_matches(')').split_once(" (wrong name: ") {
            let [wanted, found] = if library::jdk().swaps_wrong_names { [second, first] } else { [first, second] };
            name = wanted;
            wrong_name = Some(found.into());
        }
        let frames = backtrace::frames(backtrace::of(failure));
        let place = inspect::culprit(frames.into_iter()).map(|frame| inspect::location(&frame));
        STATE.lock().surfaced.push(Surfaced { name: name.into(), place, wrong_name, at: Instant::now() });
    }
}

pub fn launcher_gave_up(t: &Thread) {
    let in_launcher = STATE.lock().in_launcher.and_then(|root| t.root(root));
    if let Some(failure) = in_launcher {
        surfaced(failure);
    }
}

/// Waiting for `delay` keeps an explanation out of the middle of a stack trace.
pub fn explain_surfaced(t: &Thread, delay: Duration) {
    let due: Vec<_> = STATE.lock().surfaced.extract_if(.., |failure| failure.at.elapsed() >= delay).collect();
    for Surfaced { name, place, wrong_name, .. } in due {
        let path = path(&rjit_runtime::classfile::mutf8::from_str(&name.replace('.', "/")));
        if !path.is_empty() {
            explain(format!("no loader found class {name}"), || {
                let mut lines: Vec<String> = place.iter().map(|place| format!("It was wanted at {place}.")).collect();
                lines.push("These loaders were asked, in this order:".into());
                for loader in &path {
                    describe_search(t, loader, &mut lines);
                }
                if let Some(found) = wrong_name {
                    lines.push(format!(
                        "The file at its path holds {found}: the class path must name the folder above the package."
                    ));
                }
                lines.extend(near_misses(t, &name, &path));
                lines.push(
                    "Check the name, or add the jar or folder that has the class to one of these loaders.".into(),
                );
                lines
            });
        }
    }
}

fn describe_search(t: &Thread, loader: &Seen, lines: &mut Vec<String>) {
    let places = loader.places(t);
    let summary = if !places.is_empty() {
        if loader.is_closed(t) { "has been closed, and so no longer looks in" } else { "looked in" }
    } else if loader.parent.is_none() || loader.name == "'platform'" {
        "looked in the JDK's own classes"
    } else {
        "looks in places that only its own code knows"
    };
    lines.push(format!("  {} {summary}", loader.name));
    let (absent, present): (Vec<_>, Vec<_>) =
        places.iter().partition(|place| place.starts_with('/') && !std::path::Path::new(place).exists());
    lines.extend(present.iter().take(SHOWN_PLACES).map(|place| format!("    {place}")));
    if present.len() > SHOWN_PLACES {
        lines.push(format!("    and {} more", present.len() - SHOWN_PLACES));
    }
    lines.extend(absent.iter().take(SHOWN_PLACES).map(|place| format!("    {place} (does not exist)")));
}

/// Classes with nearly the name, or the same simple name, and the class itself where another loader has it.
fn near_misses(t: &Thread, name: &str, asked: &[Arc<Seen>]) -> Vec<String> {
    let simple = |name: &str| name.rsplit(['.', '$']).next().unwrap_or_default().to_lowercase();
    let mut misses = Vec::new();
    let wanted = simple(name);
    for loader in loaders::all() {
        let was_asked = asked.iter().any(|other| other.id == loader.id);
        for place in loader.places(t).into_iter().filter_map(|path| Place::open(path.clone(), path.as_ref()).ok()) {
            for candidate in place.classes().iter().map(|class| dotted(class)) {
                let distance = if candidate.len().abs_diff(name.len()) > 2 {
                    3
                } else {
                    strsim::osa_distance(&candidate, name).min(3)
                };
                if distance == 0 && !was_asked {
                    misses.push((0, format!("It is in {}, but loader {} was not asked.", place.name, loader.name)));
                } else if distance > 0 && was_asked && (distance < 3 || simple(&candidate) == wanted) {
                    misses.push((distance, format!("Near miss: {candidate} in {}.", place.name)));
                }
            }
        }
    }
    misses.sort();
    misses.dedup();
    misses.into_iter().take(4).map(|(_, line)| line).collect()
}
