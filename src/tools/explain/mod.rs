//! `--explain`: says why class loading went wrong, and what to do about it.

mod explanations;
mod initialisation;
mod leaks;
mod life;
mod members;
mod missing;

pub use explanations::{Audience, Explanation, given};

use super::{background, loaders};
use leaks::Moment;
use rjit_runtime::heap;
use rjit_runtime::model::event::{self, Event};
use rjit_runtime::thread::Thread;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(200);

///  `classes` are those whose lives to tell.
pub fn start(audience: Audience, classes: Vec<String>) {
    explanations::address_to(audience);
    if !classes.is_empty() {
        life::follow(classes);
    }
    event::subscribe(|event| match *event {
        Event::Exit { .. } => background::once(|t| {
            t.stop_the_world(|world| {
                if world.stacks.iter().any(|&stack| missing::is_launcher_giving_up(stack)) {
                    missing::launcher_gave_up(world.current);
                }
                missing::explain_surfaced(world.current, Duration::ZERO);
                leaks::search(world, Moment::Exit);
            });
        }),
        _ => {
            // SAFETY: a listener has no other token of the thread.
            unsafe { Thread::observe(|t| observe(t, event)) };
        }
    });
    heap::AFTER_MARKING.get_or_init(|| |world| leaks::search(world, Moment::Marking));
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
