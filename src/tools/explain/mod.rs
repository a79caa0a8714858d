//! `--explain`: says why class loading went wrong, and what to do about it.

mod initialisation;
mod leaks;
mod life;
mod members;
mod missing;

use super::{background, loaders, printable};
use parking_lot::Mutex;
use rjit_runtime::heap;
use rjit_runtime::model::event::{self, Event};
use rjit_runtime::thread::Thread;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

#[derive(Clone)]
pub struct Explanation {
    pub title: String,
    pub lines: Vec<String>,
}

static GIVEN: Mutex<Vec<Explanation>> = Mutex::new(Vec::new());
static ALOUD: AtomicBool = AtomicBool::new(false);
const TICK: Duration = Duration::from_millis(200);

/// Unless `aloud`, explanations are only kept for the report. `classes` are those whose lives to tell.
pub fn start(aloud: bool, classes: Vec<String>) {
    ALOUD.store(aloud, Relaxed);
    if !classes.is_empty() {
        life::follow(classes);
    }
    event::subscribe(|event| match *event {
        Event::Exit { .. } => background::once(|t| {
            t.stop_the_world(|world| {
                let by_launcher = world.threads.iter().any(|thread| missing::is_launcher_giving_up(thread));
                missing::at_exit(world.current, by_launcher);
                leaks::search(world, true);
            });
        }),
        _ => _ = Thread::observe(|t| observe(t, event)),
    });
    heap::AFTER_FULL_COLLECTION.get_or_init(|| |world| leaks::search(world, false));
    background::every(TICK, |t| {
        missing::explain_surfaced(t, TICK);
        initialisation::look_for_stuck_threads(t);
    });
}

fn observe(t: &Thread, event: &Event) {
    match *event {
        Event::ClassLoaded { class } => {
            loaders::seen(t, class.loader);
            missing::found(&class.name);
        }
        Event::LoaderAsked { loader, name } => missing::asked(t, loader, name),
        Event::ThrowableMade { throwable } => missing::made(t, throwable),
        Event::BacktraceRead { backtrace } => missing::read(t, backtrace),
        Event::Uncaught { throwable } => missing::surfaced(throwable),
        Event::Unresolved { from, class, name, descriptor } => members::unresolved(t, from, class, name, descriptor),
        Event::Unimplemented { receiver, method } => members::unimplemented(t, receiver, method),
        Event::CastFailed { from, to } => members::cast_failed(t, from, to),
        Event::NameClash { classes } => members::namesakes(t, "LinkageError", classes),
        Event::InitialisationEnded { class, failure } => initialisation::ended(t, class, failure),
        Event::InitialisationAwaited { class, thread } => initialisation::awaited(t, class, thread),
        Event::ClassUnloaded { class } => initialisation::unloaded(class),
        Event::ErroneousClassUsed { class } => initialisation::erroneous(class),
        _ => {}
    }
}

pub fn given() -> Vec<Explanation> {
    GIVEN.lock().clone()
}

/// Each title is explained once.
fn explain(title: String, lines: impl FnOnce() -> Vec<String>) {
    let mut given = GIVEN.lock();
    if given.iter().all(|earlier| earlier.title != title) {
        let explanation = given.push_mut(Explanation { title, lines: lines() });
        if ALOUD.load(Relaxed) {
            say(&explanation.title, &explanation.lines);
        }
    }
}

fn say(title: &str, lines: &[String]) {
    let lines: String = lines.iter().map(|line| format!("    {}\n", printable(line))).collect();
    _ = std::io::stderr().write_all(format!("rjit explains: {}\n{lines}", printable(title)).as_bytes());
}
