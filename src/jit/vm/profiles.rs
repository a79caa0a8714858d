//! Profiles that outlive their run. A method that starts in saved code gathers little profile of its own, so compiling
//! it again, or inlining it, draws on those of earlier runs.

use super::speculation::ExitReason;
use rjit_runtime::cache::{Entry, Kind};
use rjit_runtime::code::Pc;
use rjit_runtime::interpreter::Profile;
use rjit_runtime::model::{Body, Class, keys};
use rjit_runtime::thread::Thread;

/// A profile, and the speculations that have failed.
type Record = (Profile, Vec<(Pc, u8)>);

/// Exits that only mark how far a run had come.
const PASSING: [ExitReason; 4] =
    [ExitReason::Unlinked, ExitReason::ClassInitialised, ExitReason::UnusedHandler, ExitReason::Surveyed];

/// The saved profile, the first time that the compiler meets the body.
pub fn read_once(entry: &Entry, body: &Body) -> Option<Record> {
    let was_profiled = std::mem::replace(&mut body.notes.lock().is_profiled, true);
    if was_profiled {
        return None;
    }
    let bytes = entry.get(Kind::Profile, keys::of_body(body)?)?;
    postcard::from_bytes(&bytes).ok()
}

/// Adds a saved profile to the body's own.
pub fn restore(t: &Thread, body: &Body, (profile, failed): Record) {
    profile.add_to(t, body);
    let mut notes = body.notes.lock();
    let new: Vec<_> = failed.into_iter().filter(|failure| !notes.failed_speculations.contains(failure)).collect();
    notes.failed_speculations.extend(new);
}

/// Saves the profiles that the compiler has used, and keeps those of the other methods that ran.
pub fn save(entry: &Entry, class: &Class) {
    let bodies = class.methods.all().iter().filter_map(|method| method.body());
    for (body, key) in bodies.filter_map(|body| Some((body, keys::of_body(body)?))) {
        let notes = body.notes.if_used().map(|notes| notes.lock()).filter(|notes| notes.is_profiled);
        if let Some(mut failed) = notes.map(|notes| notes.failed_speculations.clone()) {
            failed.retain(|&(_, reason)| PASSING.iter().all(|&passing| passing as u8 != reason));
            failed.sort_unstable();
            failed.dedup();
            entry.put(Kind::Profile, key, &(Profile::of(body), failed));
        } else {
            entry.keep(Kind::Profile, key);
        }
    }
}
