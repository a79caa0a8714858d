//! Making methods stop where debuggers want them to.

use super::environment::Environment;
use super::ids::Version;
use super::records::records;
use crate::model::compiled::Subject;
use crate::model::{Body, Class, Method, Owner, altered};
use crate::thread::notices::Interest;
use crate::thread::{Thread, World};
use crate::{installed, interpreter};
use std::sync::atomic::Ordering::Relaxed;

pub fn interest(body: &Body) -> Interest {
    let id = body.method.id();
    let mut interest = Interest::default();
    for environment in Environment::all() {
        let watched = environment.watched.lock();
        interest.breakpoints.extend(watched.breakpoints.iter().filter(|(method, _)| *method == id).map(|(_, bci)| bci));
        interest.fields.extend(watched.fields.iter().map(|&(field, _)| field));
    }
    if (Version { method: body.method, definition: body.definition }).is_obsolete() {
        interest.breakpoints.clear();
    }
    interest.has_frame_pops = records().parts().flat_map(|(_, part)| &part.frame_pops).any(|pop| pop.method == id);
    interest
}

/// A method that is watched leaves its compiled code, and so do those into which it has been inlined.
fn follow<'a>(world: &World, bodies: impl Iterator<Item = &'a Body>) {
    let mut subjects = Vec::new();
    for body in bodies {
        interpreter::watch(body);
        subjects.extend(body.is_watched.load(Relaxed).then(|| Subject::Method(body.method.id())));
    }
    installed::invalidate(world, &subjects);
}

pub fn refresh_method(t: &mut Thread, method: &'static Method) {
    t.stop_the_world(|world| follow(world, method.class.bodies().filter(|body| body.method == method)));
}

/// For a breakpoint, which no shortcut may pass.
pub fn refresh_with_callers(t: &mut Thread, method: &'static Method) {
    if method.intrinsic.is_some() {
        t.stop_the_world(|world| {
            altered::add(method);
            installed::invalidate(world, &[Subject::Method(method.id())]);
        });
    }
    refresh_method(t, method);
}

pub fn refresh_all(t: &mut Thread) {
    t.stop_the_world(|world| follow(world, Owner::all_classes().into_iter().flat_map(Class::bodies)));
}

/// For a class that is unloaded or redefined.
pub fn clear_breakpoints(class: &Class) {
    for environment in Environment::all() {
        let is_own = |id: u32| class.methods.all().as_ptr_range().contains(&(id as usize as *const Method));
        environment.watched.lock().breakpoints.retain(|&(method, _)| !is_own(method));
    }
}

pub fn forget(unloaded: &Class) {
    clear_breakpoints(unloaded);
    for environment in Environment::all() {
        environment.watched.lock().fields.retain(|(field, _)| field.class != unloaded);
    }
}
