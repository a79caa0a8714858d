//! Samples of the objects that are made, by class and place.

use crate::tools::{inspect, links};
use rjit_runtime::heap;
use rjit_runtime::model::Obj;
use rjit_runtime::services::backtrace;
use rjit_runtime::thread::Thread;
use rustc_hash::FxHashMap;

const MOST_SITES: usize = 100_000;
/// How far below the library's frames the program's own is looked for.
const DEPTH: usize = 64;

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub class: String,
    pub place: String,
    /// The frame of the program's own code, if the place is in the library.
    pub caller: Option<String>,
}

/// Of all that the samples stand for.
#[derive(Clone, Copy, Default)]
pub struct Estimate {
    pub bytes: f64,
    pub objects: f64,
}

#[derive(Default)]
pub struct Allocations {
    pub samples: usize,
    pub bytes: f64,
    pub sites: FxHashMap<Site, Estimate>,
}

impl Site {
    pub fn of(t: &Thread, object: Obj) -> Site {
        let mut frames = t.frames().filter(|frame| !backtrace::is_hidden(frame)).take(DEPTH).enumerate().peekable();
        let place = frames.peek().map_or("the VM".into(), |(_, frame)| inspect::location(frame));
        let own = frames.find(|(_, frame)| !frame.method.class.loader.is_bootstrap());
        let caller = own.filter(|&(depth, _)| depth > 0).map(|(_, frame)| inspect::location(&frame));
        Site { class: links::type_name(object.class()), place, caller }
    }
}

impl Allocations {
    pub fn add(&mut self, site: Site, size: usize) {
        let bytes = heap::weight_of_sample(size);
        self.samples += 1;
        self.bytes += bytes;
        if self.sites.len() < MOST_SITES || self.sites.contains_key(&site) {
            let estimate = self.sites.entry(site).or_default();
            estimate.bytes += bytes;
            estimate.objects += bytes / size as f64;
        }
    }
}
