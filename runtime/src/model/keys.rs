//! Names for classes that mean the same in every run.
//!
//! A class's key covers its class file, how the VM treats it, the keys of its supertypes, and which of its superclasses
//! share its loader. Classes that agree in all that are numbered in the order of their definition, so no two loaded
//! classes have one key. It follows that classes with the same keys in two runs have the same layouts, vtables and
//! subtype relations. What their constant pools resolve to is not covered.
//!
//! No class has a key while the cache is off.

use super::{Body, Class, ClassFlags, Loader};
use crate::cache::{self, Key};
use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Further copies of one class have no key.
const MOST_COPIES: u32 = 512;

/// A key is taken before its class exists.
static CLASSES: RwLock<FxHashMap<Key, Option<&'static Class>>> = RwLock::new(FxHashMap::with_hasher(FxBuildHasher));

fn take(parts: &[&[u8]]) -> Option<Key> {
    let shared = cache::program().map(|_| Key::of(parts))?;
    let mut classes = CLASSES.write();
    let key = (0..MOST_COPIES).map(|copy| shared.numbered(2, copy)).find(|key| !classes.contains_key(key))?;
    classes.insert(key, None);
    Some(key)
}

pub fn for_class(
    content: Key,
    loader: &Loader,
    flags: ClassFlags,
    superclass: Option<&'static Class>,
    interfaces: &[&'static Class],
) -> Option<Key> {
    let mut context = Vec::with_capacity(128);
    context.extend([loader.is_bootstrap(), flags.hidden, flags.privileged, flags.accessor].map(u8::from));
    for supertype in superclass.iter().chain(interfaces) {
        context.extend(supertype.key?.as_bytes());
    }
    context.extend(superclass.into_iter().flat_map(Class::ancestry).map(|class| u8::from(class.loader == loader)));
    take(&[content.as_bytes(), &context])
}

pub fn for_array(component: &Class) -> Option<Key> {
    take(&[component.key?.as_bytes()])
}

pub fn for_primitive(name: &str) -> Option<Key> {
    take(&[name.as_bytes()])
}

/// A class's key says nothing of the code that an agent has given it since.
pub fn of_body(body: &Body) -> Option<Key> {
    let key = body.method.class.key.filter(|_| body.definition.version() == 0)?;
    Some(key.numbered(1, body.method.index().into()))
}

pub fn register(class: &'static Class) {
    if let Some(key) = class.key {
        CLASSES.write().insert(key, Some(class));
    }
}

/// Comes after the living have forgotten these classes, and before they are freed.
pub fn unregister(dead: &[&Class]) {
    let mut classes = CLASSES.write();
    for key in dead.iter().filter_map(|class| class.key) {
        classes.remove(&key);
    }
}

/// The class stays valid until the next safepoint.
pub fn find(key: Key) -> Option<&'static Class> {
    CLASSES.read().get(&key).copied().flatten().filter(|class| !class.mirror.is_null())
}

pub fn all() -> Vec<Key> {
    CLASSES.read().keys().copied().collect()
}

/// Visits the classes that have keys. No class is freed meanwhile, so this needs no Java thread.
pub fn for_each(visit: impl FnMut(&'static Class)) {
    CLASSES.read().values().copied().flatten().for_each(visit);
}
