//! `--explain`: says why a program failed, and what to do about it.

mod access;
mod explanations;
mod initialisation;
mod leaks;
mod life;
mod members;
mod memory;
mod missing;
mod natives;
mod surfacing;

pub use explanations::{Audience, Explanation, given};

use super::{background, loaders};
use leaks::Moment;
use rjit_runtime::heap;
use rjit_runtime::model::event::{self, Event};
use rjit_runtime::thread::Thread;
use std::time::Duration;
use surfacing::Kind;

const TICK: Duration = Duration::from_millis(200);

/// `classes` are those whose lives to tell.
pub fn start(audience: Audience, classes: Vec<String>) {
    explanations::address_to(audience);
    if !classes.is_empty() {
        life::follow(classes);
    }
    event::subscribe(|event| match *event {
        Event::Exit { status } => background::once(|t| {
            t.stop_the_world(|world| {
                if world.stacks.iter().any(|&stack| surfacing::is_launcher_giving_up(stack)) {
                    surfacing::launcher_gave_up(world.current);
                }
            });
            if status != 0 {
                surfacing::program_failed(t);
            }
            explain_surfaced(t, Duration::ZERO);
            t.stop_the_world(|world| leaks::search(world, Moment::Exit));
        }),
        _ => {
            // SAFETY: a listener has no other token of the thread.
            unsafe { Thread::observe(|t| observe(t, event)) };
        }
    });
    heap::AFTER_MARKING.get_or_init(|| |world| leaks::search(world, Moment::Marking));
    heap::ON_SHORTAGE.get_or_init(|| memory::ran_out);
    background::every(TICK, |t| {
        explain_surfaced(t, TICK);
        initialisation::look_for_stuck_threads(t);
    });
}

fn explain_surfaced(t: &mut Thread, delay: Duration) {
    for failure in surfacing::take_due(delay) {
        match failure.kind {
            Kind::MissingClass => missing::not_found(t, &failure),
            Kind::Access(exception) => access::refused(t, exception, &failure),
            Kind::OutOfMemory => memory::lacks_direct_memory(t, &failure),
            Kind::UnsatisfiedLink => natives::unsatisfied(t, &failure),
        }
    }
}

fn observe(t: &Thread, event: &Event) {
    match *event {
        Event::ClassLoaded { class } => {
            loaders::seen(t, class.loader);
            missing::found(&class.name);
        }
        Event::LoaderAsked { loader, name } => missing::asked(t, loader, name),
        Event::ThrowableMade { throwable } => surfacing::made(t, throwable),
        Event::BacktraceRead { backtrace } => surfacing::read(t, backtrace),
        Event::Uncaught { throwable } => surfacing::surfaced(throwable),
        Event::Unresolved { from, class, name, descriptor } => members::unresolved(t, from, class, name, descriptor),
        Event::Unimplemented { receiver, method } => members::unimplemented(t, receiver, method),
        Event::CastFailed { from, to } => members::cast_failed(t, from, to),
        Event::NameClash { classes } => members::namesakes(t, "LinkageError", classes),
        Event::InitialisationEnded { class, failure } => initialisation::ended(t, class, failure),
        Event::InitialisationAwaited { class, thread } => initialisation::awaited(t, class, thread),
        Event::ClassUnloaded { class } => initialisation::unloaded(class),
        Event::ErroneousClassUsed { class } => initialisation::erroneous(class),
        Event::LibraryOpened { path, failure } => natives::opened(t, path, failure),
        Event::NativeUnbound { method, symbols, message } => natives::unbound(t, method, symbols, message),
        Event::AllocationRefused { class, size } => memory::refused(class, size),
        _ => {}
    }
}
