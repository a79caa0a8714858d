//! What to compile and when, and the threads that do it.

use super::compile::{Attempt, Job, Pipeline, Purpose};
use super::compiler_state::{self, CompilerState, Marks};
use super::natives::Natives;
use super::options::Options;
use super::second_tier::{self, SecondTier};
use super::tuning::{self, Tuning};
use super::vm::surveys::Survey;
use super::vm::{ExitReason, profiles};
use super::{commands, deoptimise, log, machine_code, sampling, saved};
use parking_lot::Mutex;
use rjit_runtime::arch::{futex, limits, os_thread};
use rjit_runtime::cache::Entry;
use rjit_runtime::code::Pc;
use rjit_runtime::installed::{self, CALL_STEP, Compiler, HOT_NATIVE};
use rjit_runtime::model::compiled::CompiledCode;
use rjit_runtime::model::{Body, Class, Method, Regime};
use rjit_runtime::options::options;
use rjit_runtime::thread::debugged::Opened;
use rjit_runtime::thread::located::MachineFrame;
use rjit_runtime::thread::{LOOP_STEP, Registered, Result, Thread};
use std::sync::atomic::Ordering::*;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};

/// How much more heat a method needs each time that its code is given up.
const REPROFILE: u32 = 300;
/// Starting the compiler costs a short program more than it saves, so the first method must be hotter.
const FIRST_HOT: u32 = 10_000;
/// How many loop iterations count as one call.
const ITERATIONS_PER_CALL: u32 = 16;
/// After this many attempts, a method's code covers every branch.
const PRUNED_ATTEMPTS: u32 = 6;
/// Code that is given up after serving so long starts the count of attempts anew.
const LONG_SERVICE: Duration = Duration::from_secs(20);
/// How often a method is compiled without what its survey has not seen.
const TRUSTING_ATTEMPTS: u32 = 2;
/// A thread gives back its working memory after so long without work, and after one piece of work as long as the other.
const REST: Duration = Duration::from_secs(1);
const LONG_WORK: Duration = Duration::from_millis(500);
/// Cranelift recurses on deep graphs.
const STACK_SIZE: usize = 64 << 20;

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
    fn mark(self) -> Marks {
        if self.osr.is_some() { Marks::LOOP_QUEUED } else { Marks::QUEUED }
    }
}

pub struct Policy {
    options: Options,
    /// Only locked by running threads.
    queue: Mutex<Vec<Request>>,
    natives: Natives,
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
            natives: Natives::default(),
            requested: 0.into(),
            finished: 0.into(),
            is_started: false.into(),
            lacks_threads: false.into(),
        }
    }

    fn is_hot(&self, body: &Body) -> bool {
        let state = CompilerState::of(body);
        let is_first = !self.is_started.load(Relaxed) && !self.options.wait_for_code && self.options.vary.is_none();
        let wanted = if is_first {
            FIRST_HOT
        } else if state.attempts == 0 {
            tuning::hot(self.options.vary, body)
        } else {
            REPROFILE << (state.attempts / 2).min(12)
        };
        !state.marks.intersects(Marks::QUEUED | Marks::REFUSED)
            && body.method.compiled().is_none()
            && !body.is_watched.load(Relaxed)
            && (self.options.compile_on_first_call || state.heat_gained(heat(body)) >= wanted)
    }

    fn restore(&self, t: &mut Thread, body: &'static Body, osr: Option<Pc>) -> Option<&'static CompiledCode> {
        let code = saved::restore(t, self.options.usable_cache()?, body, osr)?;
        if self.options.perf_map {
            log::add_to_perf_map(code);
        }
        Some(code)
    }

    fn request(&'static self, t: &mut Thread, body: &'static Body, osr: Option<Pc>) {
        let request = Request { body, osr, heat: heat(body) };
        let earlier = compiler_state::mark(body, request.mark());
        if earlier.contains(request.mark()) {
            return;
        }
        self.start(t);
        self.queue.lock().push(request);
        self.announce(t, || CompilerState::of(body).marks.contains(request.mark()));
    }

    fn start(&'static self, t: &mut Thread) {
        let was_started = self.is_started.swap(true, SeqCst);
        if !was_started {
            self.start_threads(t);
        }
    }

    /// Wakes the compiler for new work, and waits for that if the options say so.
    fn announce(&self, t: &mut Thread, is_pending: impl Fn() -> bool) {
        self.requested.fetch_add(1, SeqCst);
        futex::wake_all(&self.requested);
        if !self.options.wait_for_code {
            return;
        }
        loop {
            let seen = self.finished.load(SeqCst);
            if self.lacks_threads.load(SeqCst) || !is_pending() {
                return;
            }
            t.natively(|| futex::wait(&self.finished, seen, None));
        }
    }

    fn start_threads(&'static self, t: &mut Thread) {
        // Under a limit, their stacks would take room from the heap.
        let most = if limits::mappable_memory().is_some() { 1 } else { 4 };
        let mut has_any = false;
        for _ in 0..(options().processors / 2).clamp(1, most) {
            let Ok(registered) = Registered::new(0, Some(t)) else { continue };
            // One thread sees to the second compilations, and to the natives.
            let second_tier = (!has_any).then(SecondTier::new);
            let work = move || registered.attach().scope(|t| self.work(t, second_tier));
            has_any |= t.natively(|| os_thread::spawn("rjit compiler", STACK_SIZE, work)).is_ok();
        }
        if !has_any {
            // Methods stay interpreted, and nobody may wait for their code.
            self.lacks_threads.store(true, SeqCst);
            self.finished.fetch_add(1, SeqCst);
            futex::wake_all(&self.finished);
        }
    }

    /// The request that has grown hottest while it waited.
    fn take(&self) -> Option<Request> {
        let mut queue = self.queue.lock();
        let hottest = (0..queue.len()).max_by_key(|&index| heat(queue[index].body).wrapping_sub(queue[index].heat))?;
        Some(queue.swap_remove(hottest))
    }

    fn work(&self, t: &mut Thread, mut second_tier: Option<SecondTier>) {
        let mut pipeline = t.natively(|| Pipeline::new(&self.options));
        let mut last_work = None;
        loop {
            let seen = self.requested.load(SeqCst);
            let start = Instant::now();
            let patience = second_tier.as_mut().map(|second_tier| second_tier.sample(t));
            // Code that counts is slow, so the end of a survey comes first.
            if let Some(body) = second_tier.as_ref().and_then(SecondTier::take_surveyed) {
                t.scope(|t| self.replace(t, &mut pipeline, body, Purpose::Second));
            } else if let Some(method) = second_tier.as_ref().and_then(|_| self.natives.next()) {
                t.scope(|t| self.natives.serve(t, pipeline.backend(), &self.options, method));
            } else if let Some(request) = self.take() {
                t.scope(|t| self.serve(t, &mut pipeline, request));
            } else if let Some(second_tier) = &second_tier
                && let Some((body, purpose)) = second_tier.take_hot()
            {
                t.scope(|t| {
                    self.replace(t, &mut pipeline, body, purpose);
                    second_tier.survey_has_begun(body);
                });
            } else {
                t.natively(|| {
                    if last_work.take_if(|time: &mut Instant| time.elapsed() >= REST).is_some() {
                        pipeline.renew();
                    }
                    futex::wait(&self.requested, seen, patience.or(last_work.map(|_| REST)))
                });
                continue;
            }
            last_work = Some(Instant::now());
            self.finished.fetch_add(1, SeqCst);
            futex::wake_all(&self.finished);
            if start.elapsed() >= LONG_WORK {
                t.natively(|| pipeline.renew());
            }
            t.poll();
        }
    }

    fn compile(
        &self,
        t: &mut Thread,
        pipeline: &mut Pipeline,
        body: &'static Body,
        osr: Option<Pc>,
        mut purpose: Purpose,
    ) -> Attempt {
        let attempt = CompilerState::of(body).attempts;
        let usual = if purpose == Purpose::First { Tuning::USUAL } else { Tuning::SECOND };
        let mut tuning = self.options.vary.map_or(usual, |seed| Tuning::draw(seed, body, attempt));
        if Regime::DEBUGGING.holds() {
            // A trap keeps no variables.
            tuning.traps = false;
        }
        tuning.prunes &= attempt < PRUNED_ATTEMPTS;
        if let Some(survey) = Survey::of(body).filter(|_| purpose == Purpose::Second) {
            tuning.trusts_surveys &= survey.uses.fetch_add(1, Relaxed) < TRUSTING_ATTEMPTS;
        } else if purpose == Purpose::Survey {
            tuning.trusts_surveys = false;
        } else if tuning.survey_length.is_some() && osr.is_none() {
            purpose = Purpose::Survey;
        }
        pipeline.compile(t, Job { body, osr, purpose, tuning: &tuning })
    }

    /// Compiles a method that has no code.
    fn serve(&self, t: &mut Thread, pipeline: &mut Pipeline, request @ Request { body, osr, .. }: Request) {
        t.keep_loaded(body.method.class);
        let is_restored = osr.is_none() && body.method.compiled().is_some();
        if !is_restored {
            let purpose = if osr.is_none() && Survey::of(body).is_some() { Purpose::Second } else { Purpose::First };
            match (self.compile(t, pipeline, body, osr, purpose), purpose) {
                (Attempt::Made, _) => {}
                (Attempt::Refused, _) if body.is_watched.load(Relaxed) => {}
                (Attempt::Refused, Purpose::Second) => body.notes.lock().survey = None,
                (Attempt::Refused, _) => _ = compiler_state::mark(body, Marks::REFUSED),
            }
        }
        compiler_state::unmark(body, request.mark());
    }

    /// Compiles a method that has code, which stays in use meanwhile.
    fn replace(&self, t: &mut Thread, pipeline: &mut Pipeline, body: &'static Body, purpose: Purpose) {
        t.keep_loaded(body.method.class);
        if !compiler_state::mark(body, Marks::QUEUED).contains(Marks::QUEUED) {
            self.compile(t, pipeline, body, None, purpose);
            compiler_state::unmark(body, Marks::QUEUED);
        }
        // Code that counts must not stay, even if no other could be made.
        let counts =
            |code: &&CompiledCode| matches!(machine_code::private(code).tier, machine_code::Tier::Surveying(_));
        if let Some(code) = body.method.compiled().filter(counts).filter(|_| purpose == Purpose::Second) {
            installed::retire(code);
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
        if let Some(code) = installed().or_else(|| self.restore(t, body, Some(header))) {
            return Some(code);
        }
        let steps =
            if self.options.compile_on_first_call { 1 } else { tuning::hot_loop(self.options.vary, body, header) };
        let is_free = CompilerState::of(body).marks.is_empty() && !body.is_watched.load(Relaxed);
        if is_free && body.back_edges.load(Relaxed).is_multiple_of(steps) {
            self.request(t, body, Some(header));
        }
        installed()
    }

    fn called_native(&self, t: &mut Thread, method: &'static Method, calls: u16) {
        let is_hot = calls == if self.options.compile_on_first_call { 1 } else { HOT_NATIVE };
        if is_hot && self.options.may_compile(method) && !commands::forbid_compiling(method) {
            self.start(t);
            self.natives.add(method);
            self.announce(t, || self.natives.is_waiting(method));
        }
    }

    fn polled_at_door(&self, code: &'static CompiledCode, caller: Option<&'static CompiledCode>) {
        // The time since the last poll was the caller's too.
        [code].into_iter().chain(caller).for_each(sampling::count);
    }

    fn save_profiles(&self, entry: &Entry, class: &Class) {
        if self.options.usable_cache().is_some() {
            profiles::save(entry, class);
        }
    }

    fn forget_saved_code(&self, class: &Class) {
        class.bodies().for_each(saved::forget_waiting);
    }

    fn size_of_tables(&self, code: &CompiledCode) -> usize {
        machine_code::private(code).tables.allocated_bytes()
    }

    fn met_null(&self, code: &CompiledCode, body: &'static Body, pc: Pc) {
        deoptimise::blame(code, body, pc, ExitReason::NullCheck);
    }

    unsafe fn open(&self, t: &mut Thread, frame: MachineFrame) -> Result<Option<Opened>> {
        // SAFETY: by the contract.
        unsafe { deoptimise::open(t, frame) }
    }

    fn forget_dead_classes(&self) {
        second_tier::forget_dead_classes();
        self.natives.forget_dead_classes();
        self.queue.lock().retain(|request| request.body.method.class.owner.is_alive());
    }

    fn retired(&self, code: &CompiledCode) {
        let body = code.body;
        second_tier::finish_survey(code);
        if machine_code::private(code).installed.elapsed() > LONG_SERVICE {
            compiler_state::forgive(body);
        }
        let before = compiler_state::restart(body, heat(body));
        // The first code knew nothing of the method, so under `-Xcomp` the next call compiles it again.
        if self.options.compile_on_first_call && before.attempts < 2 {
            body.calls.fetch_or(CALL_STEP - 1, Relaxed);
        }
    }
}

/// For a method that has no compiled code.
pub fn why_interpreted(body: &Body) -> String {
    let state = CompilerState::of(body);
    if state.marks.contains(Marks::REFUSED) {
        "not compiled: the compiler refused it".into()
    } else if state.marks.intersects(Marks::QUEUED | Marks::LOOP_QUEUED) {
        "not compiled yet: it is hot, and in the compiler's queue".into()
    } else if state.attempts > 0 {
        "was compiled, but has been deoptimised".into()
    } else {
        let calls = body.calls.load(Relaxed);
        format!("not compiled on its own: {calls} interpreted calls are too few (it takes about {})", tuning::HOT)
    }
}
