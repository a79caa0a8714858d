//! What to compile and when, and the threads that do it.

use super::tuning::{self, Tuning};
use super::vm::profiles;
use super::{Options, compile, log, saved};
use parking_lot::Mutex;
use rjit_runtime::arch::{futex, limits, os_thread};
use rjit_runtime::code::Pc;
use rjit_runtime::model::compiled::CompiledCode;
use rjit_runtime::model::{Body, known};
use rjit_runtime::thread::installed::{CALL_STEP, Compiler, LOOP_STEP};
use rjit_runtime::thread::{Thread, ThreadState};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::*};

/// How much more heat a method needs each time that its code is given up.
const REPROFILE: u32 = 300;
/// Starting the compiler costs a short program more than it saves, so the first method must be hotter.
const FIRST_HOT: u32 = 10_000;
/// How many loop iterations count as one call.
const ITERATIONS_PER_CALL: u32 = 16;
/// After this many attempts, a method's code covers every branch.
const PRUNED_ATTEMPTS: u32 = 6;
/// Cranelift recurses on deep graphs.
const STACK_SIZE: usize = 64 << 20;

/// `Body::compiler_state`: flags, the number of attempts, and the heat that the last one started from.
const QUEUED: u32 = 1;
const LOOP_QUEUED: u32 = 2;
const REFUSED: u32 = 4;
const ATTEMPT_SHIFT: u32 = 3;
const HEAT_SHIFT: u32 = 8;

fn attempts(state: u32) -> u32 {
    (state & ((1 << HEAT_SHIFT) - 1)) >> ATTEMPT_SHIFT
}

fn heat(body: &Body) -> u32 {
    body.calls
        .load(Relaxed)
        .saturating_add(body.back_edges.load(Relaxed).saturating_mul(LOOP_STEP / ITERATIONS_PER_CALL))
}

#[derive(Clone, Copy)]
struct Request {
    body: &'static Body,
    osr: Option<Pc>,
    /// Its heat when it was queued.
    heat: u32,
}

impl Request {
    fn flag(self) -> u32 {
        if self.osr.is_some() { LOOP_QUEUED } else { QUEUED }
    }
}

pub struct Policy {
    options: Options,
    /// Only locked by running threads.
    queue: Mutex<Vec<Request>>,
    requested: AtomicU32,
    finished: AtomicU32,
    is_started: AtomicBool,
    lacks_threads: AtomicBool,
}

impl Policy {
    pub fn new(options: Options) -> Policy {
        Policy {
            options,
            queue: Mutex::default(),
            requested: 0.into(),
            finished: 0.into(),
            is_started: false.into(),
            lacks_threads: false.into(),
        }
    }

    fn is_hot(&self, body: &Body) -> bool {
        let state = body.compiler_state.load(Relaxed);
        let wanted = match attempts(state) {
            _ if !self.is_started.load(Relaxed) && !self.options.wait_for_code && self.options.vary.is_none() => {
                FIRST_HOT
            }
            0 => tuning::hot(self.options.vary, body),
            attempts => REPROFILE << (attempts / 2).min(12),
        };
        let since = heat(body).wrapping_sub(state >> HEAT_SHIFT) & u32::MAX >> HEAT_SHIFT;
        state & (QUEUED | REFUSED) == 0
            && body.method.compiled().is_none()
            && (self.options.compile_on_first_call || since >= wanted)
    }

    fn restore(&self, t: &mut Thread, body: &'static Body, osr: Option<Pc>) -> Option<&'static CompiledCode> {
        let code = saved::restore(t, self.options.cache?, body, osr)?;
        if self.options.perf_map {
            log::add_to_perf_map(code);
        }
        Some(code)
    }

    fn request(&'static self, t: &mut Thread, body: &'static Body, osr: Option<Pc>) {
        let request = Request { body, osr, heat: heat(body) };
        if body.compiler_state.fetch_or(request.flag(), SeqCst) & request.flag() != 0 {
            return;
        }
        if !self.is_started.swap(true, SeqCst) && !self.start_threads(t) {
            // Methods stay interpreted, and nobody may wait for their code.
            self.lacks_threads.store(true, SeqCst);
            self.finished.fetch_add(1, SeqCst);
            futex::wake_all(&self.finished);
        }
        self.queue.lock().push(request);
        self.requested.fetch_add(1, SeqCst);
        futex::wake_all(&self.requested);
        while let seen = self.finished.load(SeqCst)
            && self.options.wait_for_code
            && !self.lacks_threads.load(SeqCst)
            && body.compiler_state.load(SeqCst) & request.flag() != 0
        {
            t.natively(|| futex::wait(&self.finished, seen, None));
        }
    }

    /// Returns whether the system has given any.
    fn start_threads(&'static self, t: &mut Thread) -> bool {
        // Under a limit, their stacks would take room from the heap.
        let most = if limits::mappable_memory().is_some() { 1 } else { 4 };
        let mut start = || {
            let state = ThreadState::register(0, Some(t))?;
            let started = os_thread::spawn("rjit compiler", STACK_SIZE, move || self.work(Thread::attach(state)));
            started.inspect_err(|_| t.natively(|| state.unregister()))
        };
        (0..(known::options().processors / 2).clamp(1, most)).filter(|_| start().is_ok()).count() > 0
    }

    /// The request that has grown hottest while it waited.
    fn take(&self) -> Option<Request> {
        let mut queue = self.queue.lock();
        let hottest = (0..queue.len()).max_by_key(|&index| heat(queue[index].body).wrapping_sub(queue[index].heat))?;
        Some(queue.swap_remove(hottest))
    }

    fn work(&self, mut t: Thread) {
        let mut compiler = compile::Compiler::new(&self.options);
        loop {
            let seen = self.requested.load(SeqCst);
            let Some(request @ Request { body, osr, .. }) = self.take() else {
                t.natively(|| futex::wait(&self.requested, seen, None));
                continue;
            };
            t.scope(|t| {
                // The handle keeps the class loaded.
                t.mirror(body.method.class);
                let attempt = attempts(body.compiler_state.load(Relaxed));
                let mut tuning = self.options.vary.map_or(Tuning::USUAL, |seed| Tuning::draw(seed, body, attempt));
                tuning.prunes &= attempt < PRUNED_ATTEMPTS;
                let is_restored = osr.is_none() && body.method.compiled().is_some();
                if !is_restored && !compiler.compile(t, body, osr, &tuning) {
                    body.compiler_state.fetch_or(REFUSED, SeqCst);
                }
                body.compiler_state.fetch_and(!request.flag(), SeqCst);
            });
            self.finished.fetch_add(1, SeqCst);
            futex::wake_all(&self.finished);
            t.poll();
        }
    }
}

impl Compiler for &'static Policy {
    fn called(&self, t: &mut Thread, body: &'static Body) {
        // Most methods are called just once or twice, and are not worth looking up.
        if body.calls.load(Relaxed) > 1 && body.method.compiled().is_none() {
            self.restore(t, body, None);
        }
        if self.is_hot(body) {
            self.request(t, body, None);
        }
    }

    fn looped(&self, t: &mut Thread, body: &'static Body, header: Pc) -> Option<&'static CompiledCode> {
        // A method that is in its first run has a profile of no more than its beginning.
        if body.calls.load(Relaxed) > 1 && !self.options.compile_on_first_call {
            self.called(t, body);
        }
        let installed = || body.notes.lock().osr.iter().find(|(pc, _)| *pc == header).map(|(_, code)| *code);
        installed().or_else(|| self.restore(t, body, Some(header))).or_else(|| {
            let steps =
                if self.options.compile_on_first_call { 1 } else { tuning::hot_loop(self.options.vary, body, header) };
            let idle = body.compiler_state.load(Relaxed) & (QUEUED | LOOP_QUEUED | REFUSED) == 0;
            if idle && body.back_edges.load(Relaxed).is_multiple_of(steps) {
                self.request(t, body, Some(header));
            }
            installed()
        })
    }

    fn exiting(&self) {
        self.options.cache.inspect(|entry| profiles::save(entry));
    }

    fn forget_dead_classes(&self) {
        self.queue.lock().retain(|request| request.body.method.class.owner.is_alive());
    }

    fn retired(&self, code: &CompiledCode) {
        let body = code.body;
        let restart = |state: u32| {
            let attempts = (attempts(state) + 1).min(attempts(u32::MAX));
            Some(state & (QUEUED | LOOP_QUEUED | REFUSED) | attempts << ATTEMPT_SHIFT | heat(body) << HEAT_SHIFT)
        };
        let before = body.compiler_state.fetch_update(SeqCst, SeqCst, restart).unwrap_or_default();
        // The first code knew nothing of the method, so under `-Xcomp` the next call compiles it again.
        if self.options.compile_on_first_call && attempts(before) < 2 {
            body.calls.fetch_or(CALL_STEP - 1, Relaxed);
        }
    }
}

/// For a method that has no compiled code.
pub fn why_interpreted(body: &Body) -> String {
    let (state, calls) = (body.compiler_state.load(Relaxed), body.calls.load(Relaxed));
    match () {
        _ if state & REFUSED != 0 => "not compiled: the compiler refused it".into(),
        _ if state & (QUEUED | LOOP_QUEUED) != 0 => "not compiled yet: it is hot, and in the compiler's queue".into(),
        _ if attempts(state) > 0 => "was compiled, but has been deoptimised".into(),
        _ => format!("not compiled on its own: {calls} interpreted calls are too few (it takes about {})", tuning::HOT),
    }
}
