//! `--report`: one page on a run, written when it ends.

mod allocations;
mod censuses;
mod charts;
mod memory;
mod page;
mod record;
mod samples;

use super::{background, explain};
use allocations::Site;
use parking_lot::Mutex;
use record::Record;
use rjit_runtime::heap;
use rjit_runtime::model::event::{self, Event};
use rjit_runtime::thread::Thread;
use samples::Samples;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

pub fn start(path: &Path, program: String) -> Result<(), String> {
    let name = path.display().to_string();
    let refusal = move |error| format!("Error: cannot write the report {name}: {error}");
    let file = Mutex::new(Some(std::fs::File::create(path).map_err(&refusal)?));
    let record = Mutex::new(Record::new(program));
    let samples = Arc::new(Mutex::new(Samples::default()));
    let sampled = samples.clone();
    let mut look_at_heap = censuses::as_heap_grows();
    background::every(samples::PERIOD, move |t| {
        samples::take(t, &sampled);
        look_at_heap(t);
    });
    heap::sample_for_tools();
    event::subscribe(move |event| match *event {
        Event::Exit { status } => {
            // Several threads may end the process at once, and all wait for the first.
            let mut file = file.lock();
            let Some(mut file) = file.take() else { return };
            censuses::at_exit();
            let text = page::render(&record.lock(), &samples.lock(), &explain::given(), status);
            if let Err(error) = file.write_all(text.as_bytes()) {
                eprintln!("{}", refusal(error));
            }
        }
        Event::AllocationSampled { object } => {
            // SAFETY: a listener has no other token of the thread.
            if let Some(site) = unsafe { Thread::observe(|t| Site::of(t, object)) } {
                record.lock().allocations.add(site, object.size());
            }
        }
        Event::Collected { after, .. } => {
            censuses::collected(after);
            record.lock().note(event);
        }
        Event::ClassUnloaded { .. } => {
            samples.lock().forget_ids();
            record.lock().note(event);
        }
        _ => record.lock().note(event),
    });
    Ok(())
}
