//! The `java.lang.Class` of a run-time class.

use crate::arch;
use crate::classfile::access;
use crate::heap;
use crate::library::{self, jdk};
use crate::model::{Class, Owner};
use crate::thread::{Ref, Result, Thread};
use std::sync::atomic::Ordering::Relaxed;

/// A mirror that stands for no class yet. There is none to be had until `java.lang.Class` is loaded.
pub fn allocate<'s>(t: &mut Thread<'s>, size: u32, static_references: u32) -> Result<Ref<'s>> {
    let Some(class) = library::class::CLASS.loaded() else { return Ok(None) };
    heap::ensure_roots(t)?;
    heap::new_mirror(t, class, size, static_references).map(Some)
}

pub fn attach(t: &Thread, class: &'static Class, mirror: Ref) {
    let Some(mirror) = t.get(mirror) else { return };
    // The marker may be scanning the object, and follows this word.
    arch::store_fence();
    // SAFETY: the class lasts as long as its mirror.
    unsafe { mirror.set_trusted(&library::class::VM_CLASS, class.id()) };
    mirror.set_ref(&library::class::CLASS_LOADER, class.loader.object.and_then(|root| t.root(root)));
    if jdk().has_modules {
        mirror.set_ref(&library::class::MODULE, t.root(class.module.object));
        mirror.set_ref(&library::class::COMPONENT_TYPE, class.component.map(|component| t.mirror_obj(component)));
    }
    if library::class::MODIFIERS.exists() {
        mirror.set(&library::class::MODIFIERS, modifiers(class));
        mirror.set(&library::class::PRIMITIVE, class.is_primitive());
    }
    class.mirror.set(Some(mirror));
}

/// Gives mirrors to the classes that were loaded before `java.lang.Class`.
pub fn attach_to_earliest(t: &mut Thread) -> Result<()> {
    for class in Owner::all_classes().into_iter().filter(|class| class.mirror.is_null()) {
        let mirror = allocate(t, class.mirror_size, class.static_references)?;
        attach(t, class, mirror);
    }
    Ok(())
}

/// `Class.getModifiers`.
pub fn modifiers(class: &Class) -> u16 {
    let mut modifiers = class.modifiers.load(Relaxed);
    if modifiers == Class::UNKNOWN_MODIFIERS {
        modifiers = find_modifiers(class);
        class.modifiers.store(modifiers, Relaxed);
    }
    modifiers
}

fn find_modifiers(class: &Class) -> u16 {
    const VISIBILITY: u16 = access::PUBLIC | access::PRIVATE | access::PROTECTED;
    if class.is_array() {
        return modifiers(class.element_class()) & VISIBILITY | access::ABSTRACT | access::FINAL;
    }
    let as_inner = class.file().and_then(|file| {
        file.inner_classes().into_iter().find(|entry| file.pool.class_name(entry.inner) == Some(file.name))
    });
    as_inner.map_or(class.access, |entry| entry.access) & !access::SUPER & 0x7fff
}
