//! Turning the VM's notices into the agents' events.

use super::callbacks::Argument::{self, Jni, Object, Word};
use super::callbacks::{post, post_to};
use super::capabilities::Can;
use super::environment::{Environment, Phase};
use super::ids::{self, MethodId};
use super::records::{self, FramePop, Key, records};
use super::targets::View;
use super::{collections, watches};
use crate::classes::resolve;
use crate::jni::invocation;
use crate::jni::library::AGENT_LIBRARIES;
use crate::model::{Body, Class, Field};
use crate::thread::frames::Frame;
use crate::thread::notices::{self, Interest, Notice, Resource, Topic};
use crate::thread::{Handle, Ref, Thread, Value};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

pub struct Observer;

impl notices::Observer for Observer {
    fn notice(&self, t: &mut Thread, notice: Notice) {
        t.with_exception_aside(|t| dispatch(t, notice));
    }

    fn interest(&self, body: &Body) -> Interest {
        watches::interest(body)
    }
}

fn dispatch(t: &mut Thread, notice: Notice) {
    let thread = Object(t.nullable(t.mounted()));
    match notice {
        Notice::VmDeath => die(t),
        Notice::DataDumpRequest => post(t, Topic::DataDumpRequest, &[]),
        Notice::ThreadStart => {
            records::apply_own(t);
            post(t, Topic::ThreadStart, &[Jni, thread]);
        }
        Notice::ThreadEnd => {
            post(t, Topic::ThreadEnd, &[Jni, thread]);
            records().forget_thread(Key::of(t));
        }
        Notice::ClassLoad(class) => post(t, Topic::ClassLoad, &[Jni, thread, mirror(t, class)]),
        Notice::ClassPrepare(class) => post(t, Topic::ClassPrepare, &[Jni, thread, mirror(t, class)]),
        Notice::NativeMethodBind(method, function) => {
            for environment in Environment::all() {
                let addresses = [Word(function.get() as u64), Argument::address_of(function.as_ptr())];
                let arguments = [Jni, thread, Word(MethodId::of(method).0), addresses[0], addresses[1]];
                post_to(t, environment, Topic::NativeMethodBind, &arguments);
            }
        }
        Notice::ResourceExhausted(resource, message) => report_exhaustion(t, resource, message),
        _ if t.is_switching() => {}
        Notice::MonitorWait(monitor, timeout) => {
            let millis = Word(timeout.unwrap_or_default().as_millis() as u64);
            post(t, Topic::MonitorWait, &[Jni, thread, Object(Some(monitor)), millis]);
        }
        Notice::MonitorWaited { monitor, has_timed_out } => {
            post(t, Topic::MonitorWaited, &[Jni, thread, Object(Some(monitor)), Word(has_timed_out.into())]);
        }
        Notice::MonitorContendedEnter(it) => post(t, Topic::MonitorContendedEnter, &[Jni, thread, Object(Some(it))]),
        Notice::MonitorContendedEntered(it) => {
            post(t, Topic::MonitorContendedEntered, &[Jni, thread, Object(Some(it))])
        }
        Notice::SampledObjectAlloc(object) => report_sample(t, thread, object),
        _ => {
            let frame = t.frames().next();
            if let Some(frame) = frame {
                dispatch_in_frame(t, notice, Place { frame, thread });
            }
        }
    }
}

fn mirror<'s>(t: &Thread<'s>, class: &Class) -> Argument<'s> {
    // The first classes are loaded before there can be a mirror.
    Object(t.nullable(t.root(class.mirror)))
}

/// Where an event of running code happens.
#[derive(Clone, Copy)]
struct Place<'a> {
    frame: Frame,
    thread: Argument<'a>,
}

impl<'a> Place<'a> {
    fn in_method(self, more: &[Argument<'a>]) -> Vec<Argument<'a>> {
        [&[Jni, self.thread, Word(MethodId::of_frame(self.frame).0)], more].concat()
    }

    fn at_location(self, more: &[Argument<'a>]) -> Vec<Argument<'a>> {
        self.in_method(&[&[Word(ids::location(self.frame) as u64)], more].concat())
    }
}

fn dispatch_in_frame(t: &mut Thread, notice: Notice, place: Place) {
    match notice {
        Notice::SingleStep => post(t, Topic::SingleStep, &place.at_location(&[])),
        Notice::Breakpoint => {
            let here = place.frame.bci.map(|bci| (place.frame.method.id(), bci));
            for environment in Environment::all() {
                if here.is_some_and(|here| environment.watched.lock().breakpoints.contains(&here)) {
                    t.show_steps();
                    post_to(t, environment, Topic::Breakpoint, &place.at_location(&[]));
                }
            }
        }
        Notice::FieldAccess(field, object) => report_field(t, place, field, object, None),
        Notice::FieldModification(field, object, value) => report_field(t, place, field, object, Some(value)),
        Notice::MethodEntry => post(t, Topic::MethodEntry, &place.in_method(&[])),
        Notice::MethodExit(result) => {
            let has_thrown = Word(result.is_none().into());
            post(t, Topic::MethodExit, &place.in_method(&[has_thrown, result.map_or(Word(0), Argument::from)]));
            for environment in take_frame_pops(t, place.frame) {
                post_to(t, environment, Topic::FramePop, &place.in_method(&[has_thrown]));
            }
        }
        Notice::FrameDropped => _ = take_frame_pops(t, place.frame),
        Notice::Exception(exception) => {
            let catcher = find_catcher(t, exception);
            let method = Word(catcher.map(MethodId::of_frame).unwrap_or_default().0);
            let location = Word(catcher.map_or(0, ids::location) as u64);
            post(t, Topic::Exception, &place.at_location(&[Object(Some(exception)), method, location]));
        }
        Notice::ExceptionCatch(it) => post(t, Topic::ExceptionCatch, &place.at_location(&[Object(Some(it))])),
        _ => unreachable!("the others need no frame"),
    }
}

fn report_field(t: &mut Thread, place: Place, field: &'static Field, object: Ref, new: Option<Value>) {
    let topic = if new.is_some() { Topic::FieldModification } else { Topic::FieldAccess };
    let mut arguments = place.at_location(&[mirror(t, field.class), Object(object), Word(ids::field_id(field) as u64)]);
    let letter = if field.descriptor[0] == b'[' { b'L' } else { field.descriptor[0] };
    arguments.extend(new.into_iter().flat_map(|value| [Word(letter.into()), value.into()]));
    for environment in Environment::all() {
        if environment.watched.lock().fields.contains(&(field, topic)) {
            t.show_steps();
            post_to(t, environment, topic, &arguments);
        }
    }
}

/// The agents that wanted to hear of the end of the innermost frame.
fn take_frame_pops(t: &mut Thread, frame: Frame) -> Vec<&'static Environment> {
    let (key, method) = (Key::of(t), frame.method.id());
    let mut records = records();
    let mut agents = Environment::all().to_vec();
    agents.retain(|agent| {
        records.part(key, agent).is_some_and(|part| part.frame_pops.iter().any(|it| it.method == method))
    });
    if agents.is_empty() {
        return agents;
    }
    let ending = FramePop { height: View::of_current(t).frames.len(), method };
    agents.retain(|agent| records.part_mut(key, agent).frame_pops.extract_if(.., |pop| *pop == ending).count() > 0);
    records.publish_wanted();
    drop(records);
    if !agents.is_empty() {
        watches::refresh_method(t, frame.method);
    }
    agents
}

/// The start of the handler that will take the exception, unless a native method does.
fn find_catcher(t: &mut Thread, exception: Handle) -> Option<Frame> {
    let positions: Vec<_> = View::of_current(t).frames.iter().filter_map(|located| located.position).collect();
    for (body, pc) in positions {
        // A handler that translation has added, to release a lock, has the index of the first bytecode.
        let covering =
            body.parts.handlers().iter().filter(|it| it.start <= pc && pc < it.end && body.bci(it.target).0 != 0);
        for handler in covering {
            let caught = handler.class.map(|index| t.hiding_steps(|t| resolve::class(t, body.definition, index)));
            let takes =
                |caught| t.ok_or_discard(caught).is_some_and(|class| t.class_of(exception).is_subtype_of(class));
            if caught.is_none_or(takes) {
                return Some(Frame::at(body, handler.target));
            }
        }
    }
    None
}

fn report_exhaustion(t: &mut Thread, resource: Resource, message: &str) {
    const THROWS_ERROR: u64 = 1;
    let (flag, capability) = match resource {
        Resource::Heap => (2, Can::RESOURCE_EXHAUSTION_HEAP_EVENTS),
        Resource::Threads => (4, Can::RESOURCE_EXHAUSTION_THREADS_EVENTS),
        Resource::Other => (0, Can::NOTHING),
    };
    let message = [message.as_bytes(), &[0]].concat();
    let arguments = [Jni, Word(THROWS_ERROR | flag), Word(0), Argument::address_of(message.as_ptr())];
    for environment in Environment::all().into_iter().filter(|environment| environment.can(capability)) {
        post_to(t, environment, Topic::ResourceExhausted, &arguments);
    }
}

/// What the agents allocate meanwhile is not reported.
fn report_sample(t: &mut Thread, thread: Argument, object: Handle) {
    thread_local! {
        static IS_REPORTING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
    }
    if !IS_REPORTING.replace(true) {
        let (class, size) = (mirror(t, t.class_of(object)), Word(t.obj(object).size() as u64));
        post(t, Topic::SampledObjectAlloc, &[Jni, thread, Object(Some(object)), class, size]);
        IS_REPORTING.set(false);
    }
}

fn die(t: &mut Thread) {
    static IS_DYING: AtomicBool = AtomicBool::new(false);
    if IS_DYING.swap(true, SeqCst) {
        return;
    }
    collections::sweep(t);
    post(t, Topic::VmDeath, &[Jni]);
    Phase::Dead.begin();
    let libraries = AGENT_LIBRARIES.read().clone();
    for unload in libraries.into_iter().filter_map(|library| library.find(c"Agent_OnUnload")) {
        // SAFETY: that is the type which the specification gives the function.
        let unload = unsafe { std::mem::transmute::<usize, extern "C" fn(usize)>(unload) };
        t.c_frame(|t| t.at_rest(|| unload(invocation::java_vm())));
    }
}
