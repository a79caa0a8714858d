//! The methods of the class library whose code an agent has changed. The VM knows what some library methods do, and
//! takes shortcuts past them; each shortcut asks here first.
//!
//! They are kept by name, since a transformer runs before its class exists. None is ever taken off the list.

use super::Method;
use crate::classfile::ClassFile;
use parking_lot::RwLock;
use std::collections::{BTreeMap, BTreeSet};

/// For each class, the hashes of those methods.
static ALTERED: RwLock<BTreeMap<Box<[u8]>, BTreeSet<u32>>> = RwLock::new(BTreeMap::new());

/// Lists the methods whose code differs between two files of a bootstrap class.
pub fn note(old: &ClassFile, new: &ClassFile) {
    for method in &new.methods {
        let before = old.methods.iter().find(|it| it.name == method.name && it.descriptor == method.descriptor);
        let is_same = match (before.map(|before| before.code(&old.pool)), method.code(&new.pool)) {
            (Some(Some(before)), Some(after)) => before.does_the_same(&old.pool, &after, &new.pool),
            (Some(None), None) => true,
            _ => false,
        };
        if !is_same {
            ALTERED.write().entry(new.name.into()).or_default().insert(Method::hash_of(method.name, method.descriptor));
        }
    }
}

/// For a method of a bootstrap class in which a debugger wants to stop.
pub fn add(method: &Method) {
    ALTERED.write().entry((*method.class.name).into()).or_default().insert(method.hash);
}

pub fn contains(method: &Method) -> bool {
    method.class.loader.is_bootstrap()
        && ALTERED.read().get(&*method.class.name).is_some_and(|hashes| hashes.contains(&method.hash))
}

/// Whether any is of a class whose name starts like this.
pub fn any_in(prefix: &[u8]) -> bool {
    ALTERED.read().keys().any(|class| class.starts_with(prefix))
}

pub fn count() -> usize {
    ALTERED.read().values().map(BTreeSet::len).sum()
}
