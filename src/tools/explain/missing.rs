//! Classes that no loader found.

use super::explanations::explain;
use super::surfacing::Failure;
use crate::tools::loaders::{self, Seen};
use crate::tools::sources::Place;
use crate::tools::text::dotted;
use parking_lot::Mutex;
use rjit_runtime::classfile::mutf8;
use rjit_runtime::library;
use rjit_runtime::model::Loader;
use rjit_runtime::thread::Thread;
use rustc_hash::FxHashMap;
use std::sync::{Arc, LazyLock};

const REMEMBERED_SEARCHES: usize = 50_000;
/// In loaders.
const LONGEST_SEARCH: usize = 64;
const SHOWN_PLACES: usize = 12;

type Searches = FxHashMap<Box<[u8]>, Vec<Arc<Seen>>>;

/// By name, the loaders asked for a class that none has defined since.
static SEARCHES: LazyLock<Mutex<Searches>> = LazyLock::new(Mutex::default);

pub fn asked(t: &Thread, loader: &Loader, name: &[u8]) {
    let loader = loaders::seen(t, loader);
    let searches = &mut *SEARCHES.lock();
    if searches.len() > REMEMBERED_SEARCHES {
        searches.clear();
    }
    let path = searches.entry(name.into()).or_default();
    if path.len() < LONGEST_SEARCH && path.iter().all(|earlier| earlier.id != loader.id) {
        path.push(loader);
    }
}

pub fn found(name: &[u8]) {
    SEARCHES.lock().remove(name);
}

/// The loaders that the search for a class has reached so far.
pub fn path(name: &[u8]) -> Vec<Arc<Seen>> {
    SEARCHES.lock().get(name).cloned().unwrap_or_default()
}

pub fn not_found(t: &Thread, failure: &Failure) {
    let message = failure.message.replace('/', ".");
    // The second is the name in a file that was found in the class's place.
    let (name, wrong_name) = match message.trim_end_matches(')').split_once(" (wrong name: ") {
        Some((found, wanted)) if library::jdk().swaps_wrong_names => (wanted, Some(found)),
        Some((wanted, found)) => (wanted, Some(found)),
        None => (message.as_str(), None),
    };
    let path = path(&mutf8::from_str(&name.replace('.', "/")));
    if path.is_empty() {
        return;
    }
    explain(format!("no loader found class {name}"), || {
        let mut lines: Vec<String> = failure.place.iter().map(|place| format!("It was wanted at {place}.")).collect();
        lines.push("These loaders were asked, in this order:".into());
        for loader in &path {
            describe_search(t, loader, &mut lines);
        }
        if let Some(found) = wrong_name {
            lines.push(format!(
                "The file at its path holds {found}: the class path must name the folder above the package."
            ));
        }
        lines.extend(near_misses(t, name, &path));
        lines.push("Check the name, or add the jar or folder that has the class to one of these loaders.".into());
        lines
    });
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
