//! The JNI methods that wait for a compiled wrapper, and the wrappers so far. One thread of the compiler makes them.

use super::code_heap::CodeBlock;
use super::log;
use super::lower::{Backend, Shape};
use super::options::Options;
use parking_lot::Mutex;
use rjit_runtime::installed;
use rjit_runtime::model::Method;
use rjit_runtime::model::event::{self, Event};
use rjit_runtime::thread::Thread;
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering;
use std::time::Instant;

/// Only running threads lock these, and pass no safepoint meanwhile.
#[derive(Default)]
pub struct Natives {
    waiting: Mutex<Vec<&'static Method>>,
    /// They name no class, and so are never freed.
    wrappers: Mutex<FxHashMap<Shape, [CodeBlock; 2]>>,
}

impl Natives {
    pub fn add(&self, method: &'static Method) {
        self.waiting.lock().push(method);
    }

    pub fn is_waiting(&self, method: &'static Method) -> bool {
        self.waiting.lock().contains(&method)
    }

    pub fn next(&self) -> Option<&'static Method> {
        self.waiting.lock().first().copied()
    }

    /// Gives the method its wrapper. Without one it is called as before.
    pub fn serve(&self, t: &mut Thread, backend: Option<&mut Backend>, options: &Options, method: &'static Method) {
        t.keep_loaded(method.class);
        let start = Instant::now();
        let shape = Shape::of(method);
        let is_new = !self.wrappers.lock().contains_key(&shape);
        if is_new && let Some(halves) = t.natively(|| backend?.wrapper(&shape)) {
            for half in &halves {
                installed::publish(t, &half.0);
                if options.perf_map {
                    log::name_for_perf(half.0.clone(), &format!("JNI wrapper, first for {}", log::name(method)));
                }
            }
            self.wrappers.lock().insert(shape.clone(), halves);
        }
        let made =
            self.wrappers.lock().get(&shape).map(|[outer, inner]| (outer.0.start, outer.0.len() + inner.0.len()));
        if let Some((entry, code_size)) = made {
            method.entry.store(entry, Ordering::Release);
            let (purpose, time) = (Some("to call its C function"), start.elapsed());
            event::emit(|| Event::Compiled {
                method,
                osr: None,
                cached: false,
                purpose,
                code_size,
                time,
                inlining: &[],
            });
        }
        self.waiting.lock().retain(|&other| other != method);
    }

    pub fn forget_dead_classes(&self) {
        self.waiting.lock().retain(|method| method.class.owner.is_alive());
    }
}
