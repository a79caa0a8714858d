//! Unloading (JLS §12.7): freeing the classes and loaders that a marking has found dead.

use crate::classes::namespace::constraints;
use crate::installed::{self, COMPILER};
use crate::model::event::{self, Event};
use crate::model::{Class, Owner, keys, metaspace, totals};
use crate::thread::World;
use std::sync::atomic::Ordering::Relaxed;

/// Returns the bytes of the class files that could still be unloaded.
pub fn unload(world: &World) -> usize {
    let dead: Vec<&Owner> = Owner::all().lock().extract_if(.., |owner| !owner.is_alive()).collect();
    let living: Vec<&Class> = Owner::all().lock().iter().flat_map(|owner| owner.classes.lock().clone()).collect();
    if !dead.is_empty() {
        if let Some(compiler) = COMPILER.get() {
            compiler.forget_dead_classes();
        }
        installed::forget_receivers(world);
        constraints::forget_dead();
        for class in &living {
            class.dispatch.clear();
            class.bodies().for_each(|body| body.forget_dead_classes());
            if class.sole_concrete_subtype().is_some_and(|subtype| !subtype.owner.is_alive()) {
                class.sole_concrete.store(0, Relaxed);
            }
        }
        let classes: Vec<&Class> = dead.iter().flat_map(|owner| std::mem::take(&mut *owner.classes.lock())).collect();
        keys::unregister(&classes);
        for (class, definition) in classes.iter().filter_map(|&class| Some((class, class.definition.as_ref()?))) {
            totals::UNLOADED.add(definition.bytes.len());
            event::emit(|| Event::ClassUnloaded { class });
        }
        // SAFETY: nothing alive refers to these any more.
        unsafe {
            classes.into_iter().for_each(|class| free_class(class));
            dead.into_iter().for_each(|owner| free_owner(owner));
        }
    }
    let mortal = living.iter().filter(|class| !class.owner.permanent).filter_map(|class| class.file());
    mortal.map(|file| file.bytes.len() + 2048).sum()
}

unsafe fn free_class(class: &'static Class) {
    let address = class.id() as usize;
    let size = Class::block_size(class.vtable_length);
    class.dispatch.clear();
    // SAFETY: the caller vouches that the class is dead; `Draft` allocated this block.
    unsafe {
        (address as *mut Class).drop_in_place();
        metaspace::free(address, size);
    }
}

unsafe fn free_owner(owner: &'static Owner) {
    /// Undoes `Box::leak`.
    unsafe fn free<T>(leaked: &T) {
        // SAFETY: by the caller's contract.
        drop(unsafe { Box::from_raw(std::ptr::from_ref(leaked).cast_mut()) });
    }
    owner.roots.lock().iter().for_each(|root| root.free());
    // SAFETY: the caller vouches that the owner is dead, and with it its loader and that loader's modules.
    unsafe {
        if let Some(&loader) = owner.loader.get() {
            loader.modules.lock().iter().for_each(|&module| free(module));
            free(loader);
        }
        free(owner);
    }
}
