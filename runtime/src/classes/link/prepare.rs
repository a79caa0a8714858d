//! Verification, the loading constraints of overriding, and the facts that compiled code relies
//! on. A class can have no instance before this, so it is here that it joins the hierarchy.

use super::verification;
use crate::classes::namespace::{constraints, violations};
use crate::classes::turns;
use crate::installed;
use crate::library::{errors, jdk};
use crate::model::compiled::{self, Subject};
use crate::model::{Class, ClassState, Method, lookup};
use crate::thread::notices::{Notice, Topic};
use crate::thread::{Result, Thread};
use std::sync::atomic::Ordering;

#[inline]
pub fn link(t: &mut Thread, class: &'static Class) -> Result<()> {
    if class.state() == ClassState::Loaded { t.scope(|t| link_now(t, class)) } else { Ok(()) }
}

fn link_now(t: &mut Thread, class: &'static Class) -> Result<()> {
    t.check_stack()?;
    for supertype in class.superclass.iter().chain(&class.interfaces) {
        if jdk().refuses_to_link_erroneous && supertype.state() == ClassState::Erroneous {
            return Err(t.throw(&errors::NO_CLASS_DEF_FOUND, supertype.to_string()));
        }
        link(t, supertype)?;
    }
    verification::verify(t, class, class.file())?;
    impose_constraints(t, class)?;
    join_hierarchy(t, class);
    let mut guard = class.initialisation.lock();
    if class.state() != ClassState::Loaded {
        return Ok(());
    }
    class.set_state(ClassState::Linked);
    if Topic::ClassPrepare.is_wanted() {
        guard.announcer = Some(t.id());
        drop(guard);
        t.post(Notice::ClassPrepare(class));
        class.initialisation.lock().announcer = None;
        turns::end();
    }
    Ok(())
}

/// The methods of the superclass that the class's own replace, each with its replacement.
fn overridden(class: &'static Class) -> impl Iterator<Item = (&'static Method, &'static Method)> {
    class.superclass.into_iter().flat_map(move |superclass| {
        let changed =
            (0..superclass.vtable().len()).filter(move |&slot| superclass.vtable()[slot] != class.vtable()[slot]);
        changed.map(move |slot| (superclass.virtual_method(slot), class.virtual_method(slot)))
    })
}

fn impose_constraints(t: &Thread, class: &'static Class) -> Result<()> {
    if class.loader.is_bootstrap() || class.is_interface() {
        return Ok(());
    }
    let declared = class.superinterfaces().flat_map(|interface| interface.methods.all());
    let declared = declared.filter(|method| !method.is_static() && !method.is_private());
    let implemented = declared.filter_map(|method| Some((method, lookup::selected(class, method).ok()?)));
    for (inherited, selected) in overridden(class).chain(implemented) {
        if let Some(name) = constraints::impose_on_descriptor(inherited.descriptor(), inherited.class, selected.class) {
            return Err(violations::on_overriding(t, class, inherited, selected, &name));
        }
    }
    Ok(())
}

fn join_hierarchy(t: &mut Thread, class: &'static Class) {
    let dependents = compiled::dependents();
    // A racing thread may have changed the facts without having invalidated yet, so all of them count as changed.
    let mut subjects = Vec::new();
    for (inherited, _) in overridden(class) {
        inherited.overridden.store(true, Ordering::Release);
        subjects.push(Subject::Method(inherited.id()));
    }
    if !class.is_abstract() {
        for supertype in class.ancestry().chain(class.superinterfaces()) {
            let before = supertype.sole_concrete.load(Ordering::Relaxed);
            supertype
                .sole_concrete
                .store(if before == 0 || before == class.id() { class.id() } else { 1 }, Ordering::Release);
            subjects.push(Subject::Class(supertype.id()));
        }
    }
    installed::changed(t, dependents, &subjects);
}
