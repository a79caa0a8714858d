//! Finding a known class by its name.

use super::known::KnownClass;
use super::{
    cryptography, errors, internal, intrinsics, invoke, lang, management, reflect, stacks, threads, util, vectors,
};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Those of every JDK.
pub fn all_classes() -> impl Iterator<Item = &'static KnownClass> {
    let tables = [
        cryptography::CLASSES,
        errors::CLASSES,
        internal::CLASSES,
        intrinsics::CLASSES,
        invoke::CLASSES,
        lang::CLASSES,
        management::CLASSES,
        reflect::CLASSES,
        stacks::CLASSES,
        threads::CLASSES,
        util::CLASSES,
        vectors::CLASSES,
    ];
    tables.into_iter().flatten().copied()
}

/// For a name in internal form, of a class of the bootstrap loader.
pub fn class_named(name: &[u8]) -> Option<&'static KnownClass> {
    static BY_NAME: LazyLock<FxHashMap<&[u8], &KnownClass>> = LazyLock::new(|| {
        all_classes().filter(|class| class.exists()).map(|class| (class.name().as_bytes(), class)).collect()
    });
    BY_NAME.get(name).copied()
}
