//! The VM's side of a `java.lang.ClassLoader`.

use crate::arch;
use crate::classfile::mutf8;
use crate::heap::strings;
use crate::library::{application_class_loader, class_loader, jdk, platform_class_loader};
use crate::model::{Loader, Obj, Owner};
use crate::thread::{Ref, Thread};
use parking_lot::Mutex;
use std::sync::atomic::{Ordering, fence};

/// It is made on first use. Null stands for the bootstrap loader.
pub fn loader_of(t: &Thread, object: Ref) -> &'static Loader {
    static CREATING: Mutex<()> = Mutex::new(());
    let Some(object) = t.get(object) else { return Loader::bootstrap() };
    object.as_loader().unwrap_or_else(|| {
        let _guard = CREATING.lock();
        object.as_loader().unwrap_or_else(|| create(object))
    })
}

fn create(object: Obj) -> &'static Loader {
    let class = object.class();
    let is_platform = class.is(&platform_class_loader::CLASS);
    let is_permanent = is_platform || class.is(&application_class_loader::CLASS);
    let name = class_loader::NAME_AND_ID.exists().then(|| object.get_ref(&class_loader::NAME_AND_ID)).flatten();
    let name = name.map_or_else(|| mutf8::to_string(&class.name), strings::to_rust);
    let owner = if is_permanent { Owner::permanent() } else { Owner::mortal() };
    let mut loader = Loader::new(owner, Some(owner.root(Some(object))), name);
    loader.platform = is_platform;
    loader.parallel_capable = object.get_ref(&class_loader::PARALLEL_LOCK_MAP).is_some();
    if jdk().has_modules {
        loader.unnamed_module.object.set(object.get_ref(&class_loader::UNNAMED_MODULE));
    }
    let loader: &'static Loader = Box::leak(Box::new(loader));
    owner.loader.get_or_init(|| loader);
    fence(Ordering::Release);
    // The marker may be scanning the object, and follows this word.
    arch::store_fence();
    // SAFETY: the loader lasts as long as its object.
    unsafe { object.set_trusted(&class_loader::VM_LOADER, std::ptr::from_ref(loader) as u64) };
    loader
}

pub fn object_of<'s>(t: &Thread<'s>, loader: &Loader) -> Ref<'s> {
    t.nullable(t.root(loader.object?))
}
