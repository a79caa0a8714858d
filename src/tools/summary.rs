//! What a run tells `rjit compare` about itself.

use parking_lot::Mutex;
use rjit_runtime::model::event::{self, Event};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Default, Serialize, Deserialize)]
pub struct RunSummary {
    pub compiler_seconds: f64,
    pub collector_seconds: f64,
    pub cache_used: bool,
    /// As `--compile-only` names them.
    pub compiled: BTreeSet<String>,
}

pub fn start(path: PathBuf) {
    let summary = Mutex::new(RunSummary::default());
    event::subscribe(move |event| match *event {
        Event::Collected { pause, .. } => summary.lock().collector_seconds += pause.as_secs_f64(),
        Event::Compiled { method, time, .. } => {
            let mut summary = summary.lock();
            summary.compiler_seconds += time.as_secs_f64();
            summary.compiled.insert(crate::jit::name(method));
        }
        // A run that leaves no summary is shown without these figures.
        Event::Exit { .. } => {
            let mut summary = summary.lock();
            summary.cache_used = rjit_runtime::cache::was_used();
            if let Ok(text) = serde_json::to_vec(&*summary) {
                _ = std::fs::write(&path, text);
            }
        }
        _ => {}
    });
}
