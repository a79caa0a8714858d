//! `Vm` itself: what one compilation keeps alive and relies on, and the queries about methods and classes.

use super::handles::{Body, Class, Method};
use super::premises::Recorder;
use super::profiles;
use rjit_runtime::cache::Entry;
use rjit_runtime::model::compiled::Assumption;
use rjit_runtime::model::event::{self, Inlining};
use rjit_runtime::model::{self, Regime, Root};
use rjit_runtime::thread::Thread;
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::Relaxed;

/// What installed code must keep, and what it relies on.
#[derive(Default)]
pub struct Dependencies {
    pub constants: Vec<Root>,
    pub classes: Vec<&'static model::Class>,
    pub assumptions: Vec<Assumption>,
    pub regime: Regime,
    /// Only kept for a listener.
    pub inlining: Vec<Inlining>,
}

impl Dependencies {
    /// Ties the code's life to that of the class.
    pub fn keep(&mut self, class: &'static model::Class) {
        if !class.owner.permanent && !self.classes.contains(&class) {
            self.classes.push(class);
        }
    }
}

impl Drop for Dependencies {
    fn drop(&mut self) {
        for root in &self.constants {
            root.free();
        }
    }
}

/// The thread's local handles keep what it has given alive, so their scope must outlast the compilation.
pub struct Vm<'t> {
    pub(super) t: Thread<'t>,
    cache: Option<&'t Entry>,
    pub(super) record: Recorder,
    pub(super) dependencies: Dependencies,
    /// The roots of the constants, by the addresses that their objects have had since the last safepoint.
    pub(super) roots: FxHashMap<usize, Root>,
}

impl<'t> Vm<'t> {
    pub fn new(t: &'t mut Thread, cache: Option<&'t Entry>) -> Vm<'t> {
        let record = Recorder::new(cache);
        let mut dependencies = Dependencies::default();
        dependencies.regime = Regime::current();
        Vm { t: t.lend(), cache, record, dependencies, roots: FxHashMap::default() }
    }

    pub fn finish(self) -> (Dependencies, Recorder) {
        (self.dependencies, self.record)
    }

    /// The handle of the method to compile, whose class the caller keeps loaded.
    pub fn root(&self, body: &'static model::Body) -> Body {
        Body(body)
    }

    /// Stops here if a safepoint is wanted.
    pub fn poll(&mut self) {
        if self.t.poll_requested() {
            self.t.poll();
            self.find_roots_again();
        }
    }

    /// Does long work that makes no query, while safepoints pass.
    pub fn natively<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let result = self.t.natively(work);
        self.find_roots_again();
        result
    }

    /// A collection may have moved the constants.
    fn find_roots_again(&mut self) {
        let address = |&root: &Root| Some((self.t.root(root)?.address(), root));
        self.roots = self.dependencies.constants.iter().filter_map(address).collect();
    }

    /// The code that a call of the method runs now, if it has ever run and no debugger waits in it. Relying on it takes `enter`.
    pub fn body(&self, method: Method) -> Option<Body> {
        method.0.body().filter(|body| !body.is_watched.load(Relaxed)).map(Body)
    }

    /// Adds the profile of earlier runs to that of this one.
    pub fn complete_profile(&mut self, body: Body) {
        let Some(cache) = self.cache else { return };
        if let Some(record) = self.natively(|| profiles::read_once(cache, body.0)) {
            profiles::restore(&self.t, body.0, record);
        }
    }

    /// Makes the body part of the code, at this depth of inlining. It comes before any query about its instructions.
    pub fn enter(&mut self, body: Body, depth: usize) {
        self.keep(body.0.method.class);
        self.record.enter(body.0, depth);
        if self.dependencies.regime.contains(Regime::REDEFINITION) {
            self.assume(Assumption::Current(body.0));
        }
    }

    pub fn is_debuggable(&self) -> bool {
        self.dependencies.regime.contains(Regime::DEBUGGING)
    }

    /// Whether the interpreter must see every exception thrown, and every frame that it passes.
    pub fn are_exceptions_watched(&self) -> bool {
        self.dependencies.regime.contains(Regime::EXCEPTIONS)
    }

    /// Whether the compiler may rely on what it knows of a library method, rather than on its code.
    pub fn is_unaltered(&mut self, method: Method) -> bool {
        if method.is_native() || !method.0.class.loader.is_bootstrap() {
            return true;
        }
        let assumption = Assumption::Unaltered(method.0);
        if !assumption.holds() {
            return false;
        }
        if self.dependencies.regime.contains(Regime::REDEFINITION) {
            self.assume(assumption);
        } else {
            // A later run may have an agent.
            self.record.assumed(assumption);
        }
        true
    }

    /// Tells listeners that a call was inlined, or why not.
    pub fn log_inlining(&mut self, method: Method, depth: usize, refusal: Option<&'static str>) {
        if event::listening() {
            self.dependencies.inlining.push(Inlining { depth, method: method.0, refusal });
        }
    }

    pub fn is_initialised(&mut self, class: Class) -> bool {
        self.record.initialised(class.0)
    }

    /// Keeps the class loaded for the rest of the compilation.
    pub(super) fn hold(&self, class: &'static model::Class) -> Class {
        if !class.owner.permanent {
            self.t.mirror(class);
        }
        Class(class)
    }

    pub(super) fn hold_method(&self, method: &'static model::Method) -> Method {
        self.hold(method.class);
        Method(method)
    }

    pub(super) fn keep(&mut self, class: &'static model::Class) {
        self.hold(class);
        self.dependencies.keep(class);
    }

    pub(super) fn assume(&mut self, assumption: Assumption) {
        if !self.dependencies.assumptions.contains(&assumption) {
            self.dependencies.assumptions.push(assumption);
            self.record.assumed(assumption);
        }
    }
}
