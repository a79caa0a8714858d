//! Redefinition, for agents: new code for a class's methods. Frames in progress finish with the old.

use crate::classes::derive::Request;
use crate::classes::link::{link, verification};
use crate::classes::load;
use crate::classes::load::hooks::{Provenance, Transformed};
use crate::classfile::{ClassFile, Member, access};
use crate::installed;
use crate::library::{self, errors, jdk};
use crate::model::compiled::Subject;
use crate::model::known::{self, Essentials};
use crate::model::{Class, Definition, Owner, Redefinition, ResolvedPool, Source, altered};
use crate::options::{Verification, options};
use crate::thread::{Result, Thread, Throw, World};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

pub fn is_modifiable(class: &Class) -> bool {
    class.definition.is_some() && !class.flags.hidden && !class.is(&library::continuation::CLASS)
}

/// Why a new class file cannot replace the old.
#[derive(Clone, Copy)]
pub enum Refusal {
    OutOfMemory,
    UnsupportedVersion,
    Malformed,
    OtherName,
    Unverifiable,
    Hierarchy,
    ClassModifiers,
    ClassAttribute,
    Fields,
    MethodDeleted,
    MethodAdded,
    MethodModifiers,
}

/// Checks a new class file for the class, without using it yet.
pub fn prepare(t: &mut Thread, class: &'static Class, new: Transformed) -> std::result::Result<Definition, Refusal> {
    link(t, class).map_err(|throw| refusal(t, throw))?;
    let Transformed { bytes, untransformed, .. } = new;
    // SAFETY: `Definition` keeps the bytes, which do not move, for as long as what is parsed from them.
    let kept = unsafe { &*std::ptr::from_ref::<[u8]>(&bytes) };
    let parsed = load::parse(t, kept, Provenance::FromAgent, None, &Request::new(class.loader));
    let file = parsed.map_err(|throw| refusal(t, throw))?;
    if file.name != &*class.name {
        return Err(Refusal::OtherName);
    }
    forbidden_change(&class.first_definition().file, &file).map_or(Ok(()), Err)?;
    verify(t, class, &file).map_err(|throw| refusal(t, throw))?;
    let resolved = ResolvedPool::default();
    let source = Source::Named("__VM_RedefineClasses__".into());
    Ok(Definition { class, file, resolved, source, content: None, untransformed, next: Default::default(), bytes })
}

/// From JDK 25 on, `java` verifies an agent's code even for the library, apart from four classes. Agents rely on that.
fn verify(t: &mut Thread, class: &'static Class, file: &ClassFile) -> Result<()> {
    let Essentials { object, class: class_class, string, throwable, .. } = *known::classes();
    let is_checked = jdk().verifies_redefined_library
        && options().verification != Verification::None
        && ![object, class_class, string, throwable].contains(&class);
    if class.loader.is_bootstrap() && !class.flags.accessor && is_checked {
        verification::check(t, class, file)
    } else {
        verification::verify(t, class, Some(file))
    }
}

/// An agent learns only the kind of a fault.
fn refusal(t: &mut Thread, throw: Throw) -> Refusal {
    let kinds = [
        (&errors::UNSUPPORTED_CLASS_VERSION, Refusal::UnsupportedVersion),
        (&errors::CLASS_FORMAT, Refusal::Malformed),
        (&errors::OUT_OF_MEMORY, Refusal::OutOfMemory),
    ];
    let error = t.catch(throw);
    kinds.into_iter().find(|(kind, _)| t.is_instance(error, kind)).map_or(Refusal::Unverifiable, |(_, refusal)| refusal)
}

fn forbidden_change(old: &ClassFile, new: &ClassFile) -> Option<Refusal> {
    let describe = |member: &Member| ((member.name.to_vec(), member.descriptor.to_vec()), member.access);
    let [before, after] = [old, new].map(|file| file.methods.iter().map(describe).collect::<BTreeMap<_, _>>());
    let nest = |file: &ClassFile| {
        let classes = file.nest_host().into_iter().chain(file.nest_members());
        let classes = classes.chain(file.permitted_subclasses().unwrap_or_default());
        classes
            .filter_map(|index| file.pool.class_name(index).map(<[u8]>::to_vec))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let changes = [
        (old.super_name != new.super_name || old.interfaces != new.interfaces, Refusal::Hierarchy),
        ((old.access ^ new.access) & !access::SUPER != 0, Refusal::ClassModifiers),
        (nest(old) != nest(new), Refusal::ClassAttribute),
        (!old.fields.iter().map(describe).eq(new.fields.iter().map(describe)), Refusal::Fields),
        (before.keys().any(|method| !after.contains_key(method)), Refusal::MethodDeleted),
        (before.len() != after.len(), Refusal::MethodAdded),
        (before != after, Refusal::MethodModifiers),
    ];
    changes.into_iter().find_map(|(is_made, change)| is_made.then_some(change))
}

pub fn install(world: &World, definitions: Vec<Definition>) {
    let classes: FxHashSet<&Class> = definitions.iter().map(|definition| definition.class).collect();
    definitions.into_iter().for_each(replace);
    // The library drops what it has cached of a class when this count changes, and that includes what is inherited.
    let count = &library::class::CLASS_REDEFINED_COUNT;
    for class in Owner::all_classes() {
        let redefined = class.ancestry().filter(|ancestor| classes.contains(ancestor)).count() as i32;
        if let Some(mirror) = world.current.root(class.mirror).filter(|_| redefined > 0) {
            mirror.set(count, mirror.get(count).wrapping_add(redefined));
        }
    }
    let methods = classes.iter().flat_map(|class| class.methods.all());
    installed::invalidate(world, &methods.map(|method| Subject::Method(method.id())).collect::<Vec<_>>());
}

fn replace(definition: Definition) {
    let class = definition.class;
    let mut obsolete = Vec::new();
    let previous = class.first_definition().latest();
    if class.loader.is_bootstrap() {
        altered::note(&previous.file, &definition.file);
    }
    for method in class.methods.all() {
        method.interpreted.store(std::ptr::null_mut(), Relaxed);
        let body = method.body.swap(std::ptr::null_mut(), Relaxed);
        if !body.is_null() {
            // SAFETY: the method owned its body.
            obsolete.push(unsafe { Box::from_raw(body) });
        }
    }
    previous.next.get_or_init(|| Box::new(Redefinition { definition, obsolete, more_constants: Default::default() }));
}
